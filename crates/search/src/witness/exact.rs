//! The zone at the end of a path, with no extrapolation.

use tockwise_semantics::Reset;
use tockwise_zone::{ClockLimit, Constraint, Limits, Zone};

use crate::graph::{Follower, Leg};

pub(super) fn zone_after(legs: &[Leg], clocks: usize) -> Option<Zone<i64>> {
    let mut all_rows = Limits::new(clocks);
    (1..=clocks as u32)
        .for_each(|clock| all_rows.set(clock, ClockLimit { lower: 0, ..ClockLimit::INACTIVE }));
    let exact = Leg::lead(legs, Exact { zone: Zone::origin(clocks), empty: false, all_rows });
    (!exact.empty).then_some(exact.zone)
}

struct Exact {
    zone: Zone<i64>,
    empty: bool,
    all_rows: Limits<i64>,
}

impl Follower for Exact {
    fn require(&mut self, constraints: &[Constraint]) {
        self.empty |= !self.zone.constrain_all(constraints.iter().copied());
    }

    fn reset(&mut self, reset: Reset) {
        self.zone.assign(reset.clock, reset.from, reset.offset.into());
    }

    /// Applies the upper bounds all at once, which is quicker than one by one afterwards.
    fn pass(&mut self, leg: &Leg) {
        if leg.may_delay {
            self.zone.elapse(&leg.stopped);
        }
        let mut limits = self.all_rows.clone();
        let ceilings = leg.exit.iter().filter(|constraint| constraint.right == 0);
        ceilings.for_each(|ceiling| limits.lower_ceiling(ceiling.left, ceiling.bound));
        self.empty |= !self.zone.settle(&limits, false);
    }
}
