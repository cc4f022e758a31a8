//! Whether the clocks at the two ends of a loop are alike, for the tests that were logged.
//!
//! Valuations in one region can pass through the same regions, so a round that ends in the region
//! where it began can be followed by another, with other delays. That fails if a clock stands
//! still, or if copies shift a difference without end; then only the very same delays will do.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tockwise_ir::Time;

use crate::Limit;
use crate::log::{Difference, Log};
use crate::time::{add, relates};

/// The clocks before and after one round.
pub(crate) struct Ends<'a> {
    first: &'a [Time],
    last: &'a [Time],
    log: &'a Log,
    /// For each clock that matters, a number above which its value does not.
    constants: BTreeMap<usize, i64>,
    /// The clocks whose values reach a difference, directly or through copies.
    subtracted: BTreeSet<usize>,
    /// The differences tested, and those that copies turn into them, unless there is no end to them.
    differences: Option<HashSet<Difference>>,
}

impl<'a> Ends<'a> {
    pub fn new(first: &'a [Time], last: &'a [Time], log: &'a Log) -> Self {
        let mut ends = Self {
            first,
            last,
            log,
            constants: log.constants.clone(),
            subtracted: BTreeSet::new(),
            differences: before_copies(log, first.len()),
        };
        // Once one of its clocks is set, a difference is a test of the other.
        let origins = log.assignments.iter().map(|(_, origin)| origin);
        let numbers = origins.filter(|origin| origin.from.is_none());
        let assigned = numbers.map(|origin| origin.offset).max().unwrap_or(0);
        for difference in ends.differences.clone().unwrap_or_else(|| log.differences.clone()) {
            for clock in [difference.clock, difference.minus] {
                ends.raise(clock, difference.bound.abs() + assigned);
                ends.subtracted.insert(clock);
            }
        }
        while ends.inherit() {}
        ends
    }

    /// A clock that may keep the loop from repeating.
    pub fn drifting_clock(&self) -> Result<Option<usize>, Limit> {
        let stands_still = self.clocks().any(|clock| self.log.stopped.contains(&clock));
        let Some(differences) = self.differences.as_ref().filter(|_| !stands_still) else {
            return Ok(self.clocks().find(|&clock| !self.recurs(clock)));
        };
        let mut turned = BTreeSet::new();
        for difference in differences {
            if holds(difference, self.first)? != holds(difference, self.last)? {
                turned.insert(difference.clock);
            }
        }
        Ok(self.clocks().find(|clock| turned.contains(clock) || !self.keeps_region(*clock)))
    }

    /// Whether the very same delays can repeat.
    pub fn are_periodic(&self) -> bool {
        self.clocks().all(|clock| self.recurs(clock))
    }

    /// Whether a loop that takes time and keeps its region can be given delays that diverge.
    ///
    /// It can if each clock that is not above its constant derives from a number assigned at most
    /// `n` rounds ago. Take any way to repeat it. If time converges, then from some round on those
    /// clocks stay within 1 of the numbers assigned, so their regions depend only on the order of
    /// events. Keeping that order, each round can be stretched to `1 / (n + 2)`.
    ///
    /// A value that is never renewed, or only handed from clock to clock, bounds the total time.
    pub fn leave_room(&self) -> bool {
        let parent = |clock: &usize| self.log.lineage.get(clock).copied().unwrap_or(Some(*clock));
        self.clocks().all(|clock| {
            let mut ancestors = std::iter::successors(Some(clock), parent);
            self.stays_above(clock) || ancestors.nth(self.constants.len()).is_none()
        })
    }

    fn clocks(&self) -> impl Iterator<Item = usize> {
        self.constants.keys().copied()
    }

    /// Each clock that is set from another, with that.
    fn copies(&self) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let assignments = self.log.assignments.iter();
        assignments.filter_map(|(copy, origin)| Some((*copy, origin.from?)))
    }

    /// Whether that was news.
    fn raise(&mut self, clock: usize, constant: i64) -> bool {
        let is_news = self.constants.get(&clock) < Some(&constant);
        if is_news {
            self.constants.insert(clock, constant);
        }
        is_news
    }

    /// Hands what is asked of each copy on to its source, and tells whether that was news.
    fn inherit(&mut self) -> bool {
        let mut news = false;
        for (copy, source) in self.copies() {
            if let Some(&constant) = self.constants.get(&copy) {
                news |= self.raise(source, constant);
            }
            news |= self.subtracted.contains(&copy) && self.subtracted.insert(source);
        }
        news
    }

    fn stays_above(&self, clock: usize) -> bool {
        self.first[clock].min(self.last[clock]) > Time::from_integer(self.constants[&clock].into())
    }

    /// Whether the same delays give each test of `clock` the same result in every round.
    fn recurs(&self, clock: usize) -> bool {
        let only_grows = !self.log.lineage.contains_key(&clock);
        self.first[clock] == self.last[clock]
            || (only_grows && self.stays_above(clock) && !self.subtracted.contains(&clock))
    }

    fn keeps_region(&self, clock: usize) -> bool {
        let cell = |value: Time| (value.to_integer(), value.is_integer());
        let keeps_order = |other: usize| {
            let order = |clocks: &[Time]| clocks[clock].fract().cmp(&clocks[other].fract());
            self.stays_above(other) || order(self.first) == order(self.last)
        };
        self.stays_above(clock)
            || (cell(self.first[clock]) == cell(self.last[clock]) && self.clocks().all(keeps_order))
    }
}

/// After `x = y + d`, a test of `x - z` against `c` was one of `y - z` against `c - d`. Unless that
/// goes on for ever, each of the two clocks of a test is traced back through each clock at most once.
fn before_copies(log: &Log, clocks: usize) -> Option<HashSet<Difference>> {
    let copies = log
        .assignments
        .iter()
        .filter_map(|(copy, origin)| Some((*copy, origin.from?, origin.offset)));
    let copies: BTreeSet<_> = copies.collect();
    let mut all = log.differences.clone();
    for _ in 0..=2 * clocks {
        let known = all.len();
        for test in all.clone() {
            for &(copy, source, offset) in &copies {
                let left = Difference { clock: source, bound: test.bound - offset, ..test };
                let right = Difference { minus: source, bound: test.bound + offset, ..test };
                let earlier = [(test.clock, left), (test.minus, right)].into_iter();
                let earlier =
                    earlier.filter(|(written, test)| *written == copy && test.clock != test.minus);
                all.extend(earlier.map(|(_, test)| test));
            }
        }
        if all.len() == known {
            return Some(all);
        }
    }
    None
}

fn holds(difference: &Difference, clocks: &[Time]) -> Result<bool, Limit> {
    let left = add(clocks[difference.clock], -clocks[difference.minus])?;
    Ok(relates(left, difference.relation, Time::from_integer(difference.bound.into())))
}
