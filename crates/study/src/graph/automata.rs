//! The states and moves of a network of timed automata, as the engine has them.

use tockwise_ir::{Fault, Time, Verdict};
use tockwise_search::{Cursor, Departure, Standing, Unfolding};
use tockwise_zone::Constraint;

use super::{Cause, Outline, Plan, Settled, Unfold, Way};
use crate::observer::Sight;

/// The most tests on differences of clocks, at each of which zones are split.
const MOST_DIAGONALS: usize = 4_096;

pub(super) struct Automata<'a> {
    plan: &'a Plan<'a>,
    unfolding: &'a Unfolding<'a>,
    cursor: Cursor<'a>,
    diagonals: Vec<Constraint>,
}

impl<'a> Automata<'a> {
    pub fn new(plan: &'a Plan<'a>, unfolding: &'a Unfolding<'a>) -> Self {
        let diagonals = unfolding.diagonals().take(MOST_DIAGONALS + 1).collect();
        Self { plan, unfolding, cursor: unfolding.cursor(), diagonals }
    }

    fn describe(&self, fault: Fault) -> String {
        fault.kind.describe(self.plan.network)
    }

    fn sight(&self, observed: Vec<Result<i32, Fault>>) -> Sight {
        let values = observed.into_iter().map(|value| Ok(Time::from(i128::from(value?))));
        let values = values.collect::<Result<Vec<_>, Fault>>().map_err(|fault| {
            format!("an observable makes an invalid evaluation: {}", self.describe(fault))
        })?;
        self.plan.observer.sight(&values)
    }

    fn starts(&self) -> Settled<Vec<Way>> {
        let mut meter = self.plan.allowance.meter();
        let start = |(key, initial)| {
            meter.add(4 * size_of::<Way>())?;
            let (guard, resets, cause) = Default::default();
            Ok(Way { guard, resets, target: Ok(key), cause: Cause { initial, ..cause } })
        };
        self.unfolding.starts().map(start).collect()
    }
}

impl Unfold for Automata<'_> {
    fn outline(&mut self, key: &[u32]) -> Settled<Option<Outline>> {
        if self.diagonals.len() > MOST_DIAGONALS {
            let reason = format!("more than {MOST_DIAGONALS} tests on differences of clocks");
            return Err(Verdict::Unsupported(reason));
        }
        let Some(Standing { invariant, observed, limits }) = self.cursor.standing(key)? else {
            return Ok(None);
        };
        let is_active = |clock: u32| {
            let limit = limits[clock as usize - 1];
            limit.lower.max(limit.upper) >= 0
        };
        let diagonals =
            self.diagonals.iter().filter(|it| is_active(it.left) && is_active(it.right));
        Ok(Some(Outline {
            sight: observed.map(|observed| self.sight(observed)),
            invariant,
            limits: (1..).zip(limits.iter().copied()).filter(|it| is_active(it.0)).collect(),
            diagonals: diagonals.copied().collect(),
            ..Outline::default()
        }))
    }

    fn ways(&mut self, key: Option<&[u32]>) -> Settled<Vec<Way>> {
        let Some(key) = key else { return self.starts() };
        let departures = self.cursor.departures(key)?;
        let way = |Departure { leg, target }| {
            let steps = leg.earlier.into_iter().chain([leg.edges]).collect();
            let target = target.map_err(|fault| self.describe(fault));
            Way {
                guard: leg.guard,
                resets: leg.resets,
                target,
                cause: Cause { steps, ..Cause::default() },
            }
        };
        Ok(departures.into_iter().map(way).collect())
    }
}
