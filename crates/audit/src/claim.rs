//! Whether a path settles a query.

use tockwise_ir::{Expr, Predicate, Query, RunEnd, Runs, Time};

use crate::ltl::{self, Word};
use crate::path::{Path, Phase};
use crate::time::add;
use crate::{Flaw, Limit};

/// What has to fare in every round of a loop as it does in the first.
pub(crate) enum Recurring<'q> {
    Nothing,
    Predicate(&'q Predicate),
    Atoms(Vec<&'q Expr>),
}

impl Path<'_> {
    /// Checks that a maximal path shows an `E` query, or refutes another, given that it counts.
    pub fn settles<'q>(&self, query: &'q Query, runs: Runs) -> Result<Recurring<'q>, Flaw> {
        let (settled, recurring) = match query {
            Query::Reachable(p) => (self.somewhere(p, true, 0)?, Recurring::Nothing),
            Query::Invariant(p) => (self.somewhere(p, false, 0)?, Recurring::Nothing),
            Query::PotentiallyAlways(p) => (self.throughout(p, true)?, Recurring::Predicate(p)),
            Query::Inevitable(p) => (self.throughout(p, false)?, Recurring::Predicate(p)),
            Query::LeadsTo(p, q) => {
                (self.never_responds(&self.phases([p, q])?), Recurring::Predicate(q))
            }
            Query::BoundedResponse(p, limit, q) => {
                let phases = self.phases([p, q])?;
                if lateness(&phases, *limit)?.contains(&true) {
                    return Ok(Recurring::Nothing);
                }
                // Where time diverges, a later round of the loop passes the limit.
                (runs.non_zeno && self.never_responds(&phases), Recurring::Predicate(q))
            }
            Query::Recurrent(p) => {
                let start = self.loop_start().ok_or(Flaw::WrongEnding)?;
                (self.somewhere(p, true, start)?, Recurring::Predicate(p))
            }
            Query::Ltl(formula, _) => (
                !Word::read(self, formula)?.satisfies(formula),
                Recurring::Atoms(ltl::atoms(formula)),
            ),
            Query::Progress(p) => {
                self.loop_start().ok_or(Flaw::WrongEnding)?;
                let (repeated, phases) = (self.first_repeated()?, self.phases([p])?);
                let mut recurring = phases.iter().filter(|phase| phase.moves >= repeated);
                (recurring.all(|phase| phase.truths == [Some(false)]), Recurring::Predicate(p))
            }
            Query::Never { reached, repeated } => match self.loop_start() {
                Some(start) if !self.somewhere(reached, true, 0)? => {
                    (self.somewhere(repeated, true, start)?, Recurring::Predicate(repeated))
                }
                _ => (self.somewhere(reached, true, 0)?, Recurring::Nothing),
            },
            Query::Countertrace(parts) => (self.matches(parts)?, Recurring::Nothing),
            Query::Extremes(_) | Query::Assertions | Query::Phases(_) => {
                return Err(Flaw::WrongEnding);
            }
        };
        settled.then_some(recurring).ok_or(Flaw::Unsettled)
    }

    /// Checks that the last state comes more than `limit` after a `p`, with no `q` since.
    pub fn ends_late(&self, p: &Predicate, limit: i32, q: &Predicate) -> Result<RunEnd, Flaw> {
        match lateness(&self.phases([p, q])?, limit)?.last() {
            Some(true) => Ok(RunEnd::Witness),
            _ => Err(Flaw::NotAWitness),
        }
    }

    /// Whether `p` is as `wanted` at some moment after this many `moves`.
    pub fn somewhere(&self, p: &Predicate, wanted: bool, moves: usize) -> Result<bool, Flaw> {
        let mut phases = self.phases([p])?.into_iter();
        Ok(phases.any(|phase| phase.moves >= moves && phase.truths == [Some(wanted)]))
    }

    fn throughout(&self, p: &Predicate, wanted: bool) -> Result<bool, Flaw> {
        Ok(self.phases([p])?.iter().all(|phase| phase.truths == [Some(wanted)]))
    }

    /// Whether the first predicate holds at some moment, and the second never from then on.
    fn never_responds(&self, phases: &[Phase<2>]) -> bool {
        let response = phases.iter().rposition(|phase| phase.truths[1] != Some(false));
        let recurs = |at: usize| self.loop_start().is_some_and(|start| phases[at].moves >= start);
        let quiet = &phases[response.map_or(0, |at| at + 1)..];
        !response.is_some_and(recurs) && quiet.iter().any(|phase| phase.truths[0] == Some(true))
    }
}

/// For each phase, whether a moment of it comes more than `limit` after one with the first
/// predicate, and the second has been false all the way.
///
/// The inequality is strict, so it holds of the ends of two stretches just if it holds of some
/// moments in them, whether or not the ends belong to them.
fn lateness(phases: &[Phase<2>], limit: i32) -> Result<Vec<bool>, Limit> {
    let limit = Time::from_integer(limit.into());
    let mut deadline = None;
    let late = phases.iter().map(|Phase { stretch, truths: [p, q], .. }| {
        if *q != Some(false) {
            deadline = None;
        } else if *p == Some(true) && deadline.is_none() {
            deadline = Some(add(stretch.from, limit)?);
        }
        Ok(deadline.is_some_and(|deadline| stretch.to.is_none_or(|end| end > deadline)))
    });
    late.collect()
}
