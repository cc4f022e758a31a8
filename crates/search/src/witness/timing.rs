//! Finds when each leg of a path can be taken, where no clock stops.
//!
//! A clock is the time since some leg, plus a constant. So every constraint bounds the difference of
//! two moments, and the earliest solution is a longest path. Strict bounds count in multiples of an
//! infinitesimal, which in the end becomes the largest `1/n` that is small enough.

use tockwise_ir::Time;
use tockwise_semantics::Reset;
use tockwise_zone::{Bound, Constraint};

use crate::graph::{Follower, Leg};

/// The moment `earlier` is at most `bound` after the moment `later`.
#[derive(Clone, Copy)]
struct Link {
    earlier: usize,
    later: usize,
    bound: Bound,
}

/// Whole time units, and infinitesimals.
type Moment = (i128, i128);

/// The delay of each leg in the run that takes every leg as early as it can, if there is a run.
/// If `creeping`, the infinitesimals add up to less than one unit, so that they cross no region.
pub(super) fn earliest_delays(legs: &[Leg], clocks: usize, creeping: bool) -> Option<Vec<Time>> {
    let links =
        Leg::lead(legs, Links { links: Vec::new(), origins: vec![(0, 0); clocks + 1] }).links;
    let moments = earliest(&links, legs.len() + 1)?;
    let fine_enough = |link: &Link| {
        let ((whole, tiny), (later_whole, later_tiny)) =
            (moments[link.earlier], moments[link.later]);
        let (room, excess) =
            (i128::from(link.bound.value()) - (whole - later_whole), tiny - later_tiny);
        if room > 0 { (excess - i128::from(!link.bound.is_strict())) / room + 1 } else { 1 }
    };
    let crept = moments.iter().filter(|_| creeping).map(|&(_, tiny)| tiny + 1);
    let parts = links.iter().map(fine_enough).chain(crept).fold(1, i128::max);
    let scaled = |&(whole, tiny): &Moment| whole * parts + tiny;
    Some(
        moments
            .windows(2)
            .map(|pair| Time::new(scaled(&pair[1]) - scaled(&pair[0]), parts))
            .collect(),
    )
}

/// Leg `n` begins at moment `n` and ends at moment `n + 1`.
struct Links {
    links: Vec<Link>,
    /// For each clock, the moment that it counts from and its value then. Entry 0 is the present.
    origins: Vec<(usize, i64)>,
}

impl Follower for Links {
    fn require(&mut self, constraints: &[Constraint]) {
        self.links.extend(constraints.iter().map(|constraint| {
            let (left, right) =
                (self.origins[constraint.left as usize], self.origins[constraint.right as usize]);
            Link {
                earlier: right.0,
                later: left.0,
                bound: constraint.bound.plus(Bound::weak(right.1 - left.1)),
            }
        }));
    }

    fn reset(&mut self, reset: Reset) {
        let (moment, value) = self.origins[reset.from as usize];
        self.origins[reset.clock as usize] = (moment, value + i64::from(reset.offset));
    }

    fn pass(&mut self, leg: &Leg) {
        let (now, bound) = (self.origins[0].0, Bound::ZERO);
        self.links.push(Link { earlier: now, later: now + 1, bound });
        if !leg.may_delay {
            self.links.push(Link { earlier: now + 1, later: now, bound });
        }
        self.origins[0].0 = now + 1;
    }
}

/// Bellman and Ford in Yen's order: forwards along the path, then backwards, until nothing moves.
fn earliest(links: &[Link], count: usize) -> Option<Vec<Moment>> {
    let (mut forwards, mut backwards): (Vec<Link>, Vec<Link>) =
        links.iter().partition(|link| link.earlier < link.later);
    forwards.sort_unstable_by_key(|link| link.earlier);
    backwards.sort_unstable_by_key(|link| std::cmp::Reverse(link.earlier));
    let (mut moments, mut causes) = (vec![(0, 0); count], vec![0; count]);
    loop {
        let mut moved = false;
        for link in forwards.iter().chain(&backwards) {
            let (whole, tiny) = moments[link.earlier];
            let least =
                (whole - i128::from(link.bound.value()), tiny + i128::from(link.bound.is_strict()));
            if moments[link.later] < least {
                (moments[link.later], causes[link.later], moved) = (least, link.earlier, true);
            }
        }
        if !moved {
            return Some(moments);
        }
        if moments[0] != (0, 0) || is_circular(&causes) {
            return None;
        }
    }
}

/// Whether some moment was last pushed by itself, through others. It would be pushed for ever.
fn is_circular(causes: &[usize]) -> bool {
    let mut seen_from = vec![0; causes.len()];
    (1..causes.len()).any(|start| {
        let mut moment = start;
        while moment != 0 && seen_from[moment] == 0 {
            (seen_from[moment], moment) = (start, causes[moment]);
        }
        seen_from[moment] == start
    })
}
