//! Finds when each leg of a path can be taken, where clocks stop.
//!
//! A clock is then a sum of stretches of time, so the constraints are linear but no longer
//! differences. A solver decides them exactly.

use std::time::{Duration, Instant};

use tockwise_ir::{Linear, Relation, Solution, Time};
use tockwise_semantics::Reset;
use tockwise_zone::Constraint;

use crate::graph::{Follower, Leg};
use crate::session::Session;

/// The longest that one path is given.
const PATIENCE: Duration = Duration::from_secs(20);

/// The value of a clock: a constant, and stretches from one moment to another.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    constant: i64,
    stretches: Vec<(usize, usize)>,
}

/// Constraints on moments. Leg `n` begins at moment `n` and ends at moment `n + 1`.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    constraints: Vec<Linear>,
    pub(super) clocks: Vec<Reading>,
    now: usize,
}

impl Timeline {
    pub(super) fn along(legs: &[Leg], clocks: usize) -> Self {
        Leg::lead(
            legs,
            Self { constraints: Vec::new(), clocks: vec![Reading::default(); clocks + 1], now: 0 },
        )
    }

    /// Requires `left - right ~ bound`.
    pub(super) fn relate(
        &mut self,
        left: &Reading,
        right: &Reading,
        relation: Relation,
        bound: i64,
    ) {
        self.constraints.push(difference(left, right, relation, bound));
    }

    /// The delay of each leg, if the solver finds any.
    pub(super) fn solve(self, session: &Session) -> Option<Vec<Time>> {
        let left = session
            .settings
            .deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left.map_or(PATIENCE, |left| left.min(PATIENCE));
        match session.settings.solver.as_ref()?.solve(self.now + 1, &self.constraints, timeout) {
            Solution::Found(moments) => {
                Some(moments.windows(2).map(|pair| pair[1] - pair[0]).collect())
            }
            Solution::Impossible => None,
            Solution::Unknown(reason) => {
                tracing::debug!(reason, "the solver gave up on a path");
                None
            }
        }
    }
}

fn difference(left: &Reading, right: &Reading, relation: Relation, bound: i64) -> Linear {
    let signed = [(1, left), (-1, right)].into_iter();
    let stretches = signed
        .flat_map(|(sign, reading)| reading.stretches.iter().map(move |&stretch| (sign, stretch)));
    let terms = stretches.flat_map(|(sign, (from, to))| [(sign, to), (-sign, from)]).collect();
    Linear { terms, relation, bound: bound - left.constant + right.constant }
}

impl Follower for Timeline {
    fn require(&mut self, constraints: &[Constraint]) {
        self.constraints.extend(constraints.iter().map(|Constraint { left, right, bound }| {
            let relation = if bound.is_strict() { Relation::Less } else { Relation::LessOrEqual };
            difference(
                &self.clocks[*left as usize],
                &self.clocks[*right as usize],
                relation,
                bound.value(),
            )
        }));
    }

    fn reset(&mut self, reset: Reset) {
        let mut reading = self.clocks[reset.from as usize].clone();
        reading.constant += i64::from(reset.offset);
        self.clocks[reset.clock as usize] = reading;
    }

    fn pass(&mut self, leg: &Leg) {
        let (from, to) = (self.now, self.now + 1);
        let relation = if leg.may_delay { Relation::GreaterOrEqual } else { Relation::Equal };
        self.constraints.push(Linear { terms: vec![(1, to), (-1, from)], relation, bound: 0 });
        for (clock, reading) in (0..).zip(&mut self.clocks) {
            match reading.stretches.last_mut() {
                // A delay that must be 0 may as well count, which keeps the stretch in one piece.
                Some((_, end)) if *end == from && (leg.runs(clock) || !leg.may_delay) => *end = to,
                _ if leg.runs(clock) => reading.stretches.push((from, to)),
                _ => {}
            }
        }
        self.now = to;
    }
}
