//! Which answers agree with the truth.

use tockwise::ir::{Direction, Extreme, Predicate, Quantity, Query, Time};
use tockwise::{Answer, Representation, Run, Settings, TraceKind, Verdict};

use crate::extremes::is_safe;
use crate::truth::{Fault, Oracle, Truth};

/// One query as it was put to the engine.
pub struct Question<'a> {
    pub oracle: &'a Oracle<'a>,
    pub query: &'a Query,
    pub truth: &'a Truth,
    pub settings: &'a Settings,
    pub copies_clocks: bool,
    /// Then the oracle knows only some runs, and the engine need not be sure.
    pub stops_clocks: bool,
    /// How much longer a unit of time is for the engine.
    pub stretch: i64,
}

impl Question<'_> {
    /// What is wrong with `answer`, if anything.
    pub fn objection(&self, answer: &Answer<Run>) -> Option<String> {
        if self.stops_clocks {
            return self.objection_with_stopwatches(&answer.verdict);
        }
        if !self.admits(answer) {
            let (verdict, extremes) = (&answer.verdict, &answer.extremes);
            return Some(format!("got {verdict:?} {extremes:?}, but {:?}", self.truth));
        }
        if !self.truth.witnessed
            || !matches!(answer.verdict, Verdict::Satisfied | Verdict::Violated)
        {
            return None;
        }
        match &answer.evidence {
            Some(run) => self.objection_to_run(run),
            None => Some("a witness was found, but there is no trace".to_owned()),
        }
    }

    /// A run that the oracle knows must not be denied.
    fn objection_with_stopwatches(&self, verdict: &Verdict) -> Option<String> {
        let wrong = match (self.query, verdict) {
            (_, Verdict::Error(reason)) => reason.starts_with("internal error"),
            (Query::Reachable(_) | Query::Recurrent(_), Verdict::Violated)
            | (Query::Invariant(_), Verdict::Satisfied) => {
                self.truth.witnessed || self.truth.fault == Fault::Met
            }
            _ => false,
        };
        wrong.then(|| format!("got {verdict:?}, but with whole delays {:?}", self.truth))
    }

    /// The true bounds, in the engine's units.
    fn extremes(&self) -> Vec<Extreme> {
        let Query::Extremes(measure) = self.query else {
            return Vec::new();
        };
        let stretch = |((_, quantity), &extreme): (&(_, _), _)| match (quantity, extreme) {
            (Quantity::Clock(_), Extreme::Bound(relation, value)) => {
                Extreme::Bound(relation, value * self.stretch)
            }
            _ => extreme,
        };
        measure.quantities.iter().zip(&self.truth.extremes).map(stretch).collect()
    }

    fn admits(&self, answer: &Answer<Run>) -> bool {
        let truth = self.truth;
        let holds = match self.query {
            Query::Reachable(_) | Query::PotentiallyAlways(_) | Query::Recurrent(_) => {
                truth.witnessed
            }
            _ => !truth.witnessed,
        };
        match &answer.verdict {
            Verdict::Satisfied | Verdict::Violated => {
                (answer.verdict == Verdict::Satisfied) == holds
                    && (truth.witnessed || truth.fault != Fault::Met)
                    && answer.extremes == self.extremes()
            }
            Verdict::Error(reason) => {
                // Only a witness that was found wins over a fault, and bit states may miss one.
                let lossy = matches!(self.settings.representation, Representation::BitState(_))
                    && matches!(self.query, Query::Reachable(_) | Query::Invariant(_));
                !reason.starts_with("internal error")
                    && (!truth.witnessed || lossy)
                    && truth.fault != Fault::Absent
            }
            Verdict::Unknown(_) => {
                let mut bounds = answer.extremes.iter().zip(self.extremes());
                self.may_be_unknown() && bounds.all(|(&claimed, exact)| is_safe(claimed, exact))
            }
            Verdict::Unsupported(_) => self.may_be_unsupported(),
        }
    }

    fn may_be_unknown(&self) -> bool {
        match self.query {
            Query::Extremes(measure) => {
                self.settings.runs.non_zeno
                    || self.copies_clocks && measure.direction == Direction::Supremum
            }
            Query::Reachable(_) | Query::Invariant(_) => {
                self.settings.representation != Representation::Exact
            }
            _ => false,
        }
    }

    fn may_be_unsupported(&self) -> bool {
        match self.query {
            Query::PotentiallyAlways(p)
            | Query::Inevitable(p)
            | Query::Recurrent(p)
            | Query::LeadsTo(_, p)
            | Query::BoundedResponse(_, _, p) => p.any_atom(&|it| *it == Predicate::Deadlock),
            _ => false,
        }
    }

    /// The audit has replayed `run`, so it remains to see that it is as short or fast as promised.
    fn objection_to_run(&self, run: &Run) -> Option<String> {
        let goal = match self.query {
            Query::Reachable(p) => p.clone(),
            Query::Invariant(p) => p.clone().negated(),
            _ => return None,
        };
        if self.settings.runs.non_zeno || self.settings.representation != Representation::Exact {
            return None;
        }
        match self.settings.trace {
            TraceKind::Some => None,
            TraceKind::Shortest => {
                let (taken, fewest) = (run.steps.len() as u64, self.oracle.fewest_moves(&goal)?);
                (taken != fewest).then(|| format!("the trace has {taken} moves, not {fewest}"))
            }
            TraceKind::Fastest => {
                let taken = run.steps.iter().map(|it| it.delay).sum::<Time>() + run.final_delay;
                let halves = i128::from(self.oracle.least_time(&goal)?);
                let most = Time::from(halves / 2 * i128::from(self.stretch) + halves % 2);
                (taken > most).then(|| format!("the trace takes {taken}, more than {most}"))
            }
        }
    }
}
