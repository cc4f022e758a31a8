//! `sup` and `inf`.
//!
//! Extrapolation keeps a measured clock exact up to a *reach*. An answer beyond it starts a new
//! exploration with a longer one. For `sup` that would never end if the clock is unbounded, which it
//! is exactly if some cycle takes time, leaves the clock alone, and leads to a state that counts.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tockwise_ir::{
    Answer, BinaryOp, ClockConstraint, Direction, Expr, Extreme, Measure, Place, Predicate,
    Quantity, Query, Relation, Span, Statistics, Trace, Verdict,
};
use tockwise_semantics::{Condition, clock_number};
use tockwise_zone::ClockLimit;

use super::Goal;
use super::gauges::{Gauge, Gauging, Probe};
use super::liveness::{self, Question};
use crate::abstraction::{Interest, Precision};
use crate::explore::Search;
use crate::halt::Halt;
use crate::session::Session;
use crate::space::{Space, with_width};

/// How much a reach grows, and how often where nothing can tell that a clock is unbounded.
const GROWTH: i64 = 4;
const BLIND_GROWTHS: u32 = 3;
const LONGEST_REACH: i64 = 1 << 44;

/// How far the search for one quantity has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Reaching {
        reach: i64,
        growths: u32,
    },
    Unbounded,
    /// No bound was found, and none was ruled out.
    Abandoned,
}

pub(super) fn answer(session: &Session, measure: &Measure) -> Answer<Trace> {
    let mut session = session.plain();
    if Goal::new(&measure.among, true).mentions_deadlock() {
        session.precision = Precision::Maximal;
    }
    let mut survey = Survey { measure, progress: Vec::new(), statistics: Statistics::default() };
    let result = survey.run(&mut session);
    let answer = result.unwrap_or_else(|halt| Answer::bare(halt.verdict(session.network)));
    Answer {
        statistics: Statistics {
            elapsed: session.resources.started.elapsed(),
            ..survey.statistics
        },
        ..answer
    }
}

struct Survey<'q> {
    measure: &'q Measure,
    progress: Vec<Progress>,
    statistics: Statistics,
}

impl Survey<'_> {
    fn run(&mut self, session: &mut Session) -> Result<Answer<Trace>, Halt> {
        let space = Space::new(session, &[Interest::new(&self.measure.among, Some(true))], &[])?;
        let reach = GROWTH * space.constants.iter().copied().fold(1, i64::max);
        self.progress =
            vec![Progress::Reaching { reach, growths: 0 }; self.measure.quantities.len()];
        loop {
            let (extremes, faulty) = session.persist(|session| self.explore(session))?;
            let beyond: Vec<usize> =
                (0..extremes.len()).filter(|&index| extremes[index].is_none()).collect();
            if beyond.is_empty() {
                let fault = faulty
                    .then(|| self.trace_fault(session))
                    .filter(|answer| answer.verdict != Verdict::Violated);
                return Ok(fault.unwrap_or_else(|| {
                    self.confirm(session, extremes.into_iter().flatten().collect())
                }));
            }
            for index in beyond {
                if let Some(setback) = self.extend(session, &space, index) {
                    return Ok(setback);
                }
            }
        }
    }

    /// Decides how to go on with a clock that was beyond its reach. Gives the answer if it cannot.
    fn extend(&mut self, session: &Session, space: &Space, index: usize) -> Option<Answer<Trace>> {
        let (Progress::Reaching { reach, growths }, Quantity::Clock(clock)) =
            (self.progress[index], &self.measure.quantities[index].1)
        else {
            return None;
        };
        let may_be_unbounded = self.measure.direction == Direction::Supremum;
        let blind =
            may_be_unbounded && (session.network.has_stopwatches() || space.copies.contains(clock));
        self.progress[index] = match reach < LONGEST_REACH && !(blind && growths == BLIND_GROWTHS) {
            true => Progress::Reaching { reach: reach * GROWTH, growths: growths + 1 },
            false => Progress::Abandoned,
        };
        if may_be_unbounded && !blind && growths == 0 {
            let growing = Some((clock_number(*clock), Goal::new(&self.measure.among, true)));
            let anywhere = Predicate::TRUE;
            let question = Question {
                trigger: Some(Goal::new(&anywhere, true)),
                growing,
                ..Question::default()
            };
            match liveness::answer(session, &question, true) {
                Answer { verdict: Verdict::Satisfied, .. } => {
                    self.progress[index] = Progress::Unbounded
                }
                Answer { verdict: Verdict::Violated, .. } => {}
                setback => return Some(setback),
            }
        }
        None
    }

    /// Each extreme, unless it is beyond its reach; and whether an evaluation may be invalid.
    fn explore(&mut self, session: &Session) -> Result<(Vec<Option<Extreme>>, bool), Halt> {
        let sup = self.measure.direction == Direction::Supremum;
        let (mut data, mut measured) = (Vec::new(), Vec::new());
        for ((_, quantity), progress) in self.measure.quantities.iter().zip(&self.progress) {
            match (quantity, *progress) {
                (Quantity::Data(expr), _) => data.push(Predicate::Data(expr.clone())),
                (Quantity::Clock(clock), Progress::Reaching { reach, .. }) => {
                    let (lower, upper) = if sup { (reach, -1) } else { (-1, reach) };
                    measured.push((
                        clock_number(*clock),
                        ClockLimit { lower, upper, ..ClockLimit::INACTIVE },
                    ));
                }
                _ => {}
            }
        }
        let among =
            Interest { measured: &measured, ..Interest::new(&self.measure.among, Some(true)) };
        let interests: Vec<Interest> = std::iter::once(among)
            .chain(data.iter().map(|data| Interest::new(data, None)))
            .collect();
        let space = Space::new(session, &interests, &[])?;
        let mut codes = space.conditions[1..].iter().filter_map(Condition::as_atom);
        let gauges =
            self.measure.quantities.iter().zip(&self.progress).map(|((_, quantity), progress)| {
                let probe = match (quantity, *progress) {
                    (Quantity::Data(_), _) => codes.next().map(Probe::Data),
                    (Quantity::Clock(clock), Progress::Reaching { reach, .. }) => {
                        Some(Probe::Clock(clock_number(*clock), reach))
                    }
                    _ => None,
                };
                Gauge::new(probe)
            });
        let gauging = Gauging {
            space: &space,
            sup,
            gauges: gauges.collect(),
            faulty: AtomicBool::new(false),
        };
        let faulty = with_width!(space, W => {
            let search = Search::<W>::run(session, &gauging)?;
            self.statistics = search.statistics();
            search.halt().cloned().map_or(Ok(()), Err)?;
            search.fault().is_some()
        });
        Ok((
            gauging.gauges.iter().map(|gauge| gauge.extreme(sup)).collect(),
            faulty || gauging.faulty.load(Relaxed),
        ))
    }

    /// The answer to an `E<>` that evaluates all that this query does, and never holds.
    fn trace_fault(&self, session: &Session) -> Answer<Trace> {
        let evaluations =
            self.measure.quantities.iter().filter_map(|(_, quantity)| match quantity {
                Quantity::Data(expr) => Some(Expr::Or(vec![expr.clone(), Expr::Const(1)])),
                Quantity::Clock(_) => None,
            });
        let never = Expr::And(evaluations.chain([Expr::Const(0)]).collect());
        let predicate = Predicate::And(vec![self.measure.among.clone(), Predicate::Data(never)]);
        super::safety::answer(session, &[Goal::new(&predicate, true)]).remove(0)
    }

    /// The zones may hold more states than count: with stopped clocks, or if time has to diverge.
    /// Each bound is then safe, and is tight if a run that counts attains it.
    fn confirm(&self, session: &Session, extremes: Vec<Extreme>) -> Answer<Trace> {
        let unknown = |reason: &str| Verdict::Unknown(reason.to_owned());
        let mut answer = Answer { extremes, ..Answer::bare(Verdict::Satisfied) };
        let stopwatches = session.network.has_stopwatches();
        if self.progress.contains(&Progress::Abandoned) {
            answer.verdict = unknown("a clock outgrew every bound that was tried");
        } else if stopwatches || session.settings.runs.non_zeno {
            let bounded = self
                .measure
                .quantities
                .iter()
                .zip(&answer.extremes)
                .filter(|(_, extreme)| **extreme != Extreme::Empty);
            let attained = |((_, quantity), extreme): (&(String, Quantity), &Extreme)| {
                Some(Predicate::And(vec![
                    self.measure.among.clone(),
                    attainment(quantity, *extreme, stopwatches)?,
                ]))
            };
            let predicates: Option<Vec<Predicate>> = bounded.map(attained).collect();
            let support = predicates.and_then(|predicates| {
                let goals: Vec<Goal> =
                    predicates.iter().map(|predicate| Goal::new(predicate, true)).collect();
                let witness = |answer: Answer<Trace>| {
                    answer.evidence.filter(|_| answer.verdict == Verdict::Satisfied)
                };
                let traces: Option<Vec<Trace>> =
                    super::reach(session, &goals).into_iter().map(witness).collect();
                Some(predicates.into_iter().map(Query::Reachable).zip(traces?).collect())
            });
            match support {
                Some(support) => answer.support = support,
                None => {
                    answer.verdict = unknown("no run that counts was found to attain each bound")
                }
            }
        }
        answer
    }
}

/// What a state has to meet to show that a safe bound is tight, if one state can show that.
fn attainment(quantity: &Quantity, extreme: Extreme, stopwatches: bool) -> Option<Predicate> {
    let Extreme::Bound(relation, value) = extreme else {
        return None;
    };
    // Without stopped clocks every extreme is a whole number, so coming within 1 of it will do.
    let (relation, value) = match relation {
        Relation::Less | Relation::Greater if stopwatches => return None,
        Relation::Less => (Relation::Greater, value - 1),
        Relation::Greater => (Relation::Less, value + 1),
        Relation::LessOrEqual => (Relation::GreaterOrEqual, value),
        Relation::GreaterOrEqual | Relation::Equal => (Relation::LessOrEqual, value),
    };
    let bound = Expr::Const(value.try_into().ok()?);
    Some(match quantity {
        Quantity::Data(expr) => {
            Predicate::Data(Expr::binary(BinaryOp::Equal, expr.clone(), bound, Span::default()))
        }
        Quantity::Clock(clock) => Predicate::Clock(ClockConstraint {
            clock: Place::fixed(*clock),
            minus: None,
            relation,
            bound,
        }),
    })
}
