//! Finds when each leg of a path can be taken.
//!
//! A clock is the time since some leg, plus a constant. So every constraint bounds the difference of
//! two moments, and the earliest solution is a longest path. Strict bounds count in multiples of an
//! infinitesimal, which in the end becomes the largest `1/n` that is small enough.

use tockwise_ir::Time;
use tockwise_zone::{Bound, Constraint};

use crate::graph::Leg;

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
pub(super) fn earliest_delays(legs: &[Leg], clocks: usize) -> Option<Vec<Time>> {
    if legs
        .iter()
        .any(|leg| leg.may_delay && !leg.stopped.is_empty())
    {
        return None;
    }
    let links = links(legs, clocks);
    let moments = earliest(&links, legs.len() + 1)?;
    let fine_enough = |link: &Link| {
        let ((whole, tiny), (later_whole, later_tiny)) =
            (moments[link.earlier], moments[link.later]);
        let (room, excess) = (
            i128::from(link.bound.value()) - (whole - later_whole),
            tiny - later_tiny,
        );
        if room > 0 {
            (excess - i128::from(!link.bound.is_strict())) / room + 1
        } else {
            1
        }
    };
    let parts = links.iter().map(fine_enough).fold(1, i128::max);
    let scaled = |&(whole, tiny): &Moment| whole * parts + tiny;
    Some(
        moments
            .windows(2)
            .map(|pair| Time::new(scaled(&pair[1]) - scaled(&pair[0]), parts))
            .collect(),
    )
}

/// Leg `n` begins at moment `n` and ends at moment `n + 1`.
fn links(legs: &[Leg], clocks: usize) -> Vec<Link> {
    let mut links = Vec::new();
    // For each clock, the moment that it counts from and its value then. Entry 0 is the present.
    let mut origins = vec![(0, 0); clocks + 1];
    let require = |links: &mut Vec<Link>, origins: &[(usize, i64)], constraints: &[Constraint]| {
        links.extend(constraints.iter().map(|constraint| {
            let (left, right) = (
                origins[constraint.left as usize],
                origins[constraint.right as usize],
            );
            Link {
                earlier: right.0,
                later: left.0,
                bound: constraint.bound.plus(Bound::weak(right.1 - left.1)),
            }
        }));
    };
    for (now, leg) in legs.iter().enumerate() {
        require(&mut links, &origins, &leg.guard);
        for reset in &leg.resets {
            let (moment, value) = origins[reset.from as usize];
            origins[reset.clock as usize] = (moment, value + i64::from(reset.offset));
        }
        require(&mut links, &origins, &leg.entry);
        links.push(Link {
            earlier: now,
            later: now + 1,
            bound: Bound::ZERO,
        });
        if !leg.may_delay {
            links.push(Link {
                earlier: now + 1,
                later: now,
                bound: Bound::ZERO,
            });
        }
        origins[0] = (now + 1, 0);
        require(&mut links, &origins, &leg.exit);
    }
    links
}

/// Bellman and Ford in Yen's order: forwards along the path, then backwards, until nothing moves.
fn earliest(links: &[Link], count: usize) -> Option<Vec<Moment>> {
    let (mut forwards, mut backwards): (Vec<Link>, Vec<Link>) =
        links.iter().partition(|link| link.earlier < link.later);
    forwards.sort_by_key(|link| link.earlier);
    backwards.sort_by_key(|link| std::cmp::Reverse(link.earlier));
    let mut moments: Vec<Moment> = vec![(0, 0); count];
    for _ in 0..count + 2 {
        let mut moved = false;
        for link in forwards.iter().chain(&backwards) {
            let (whole, tiny) = moments[link.earlier];
            let least = (
                whole - i128::from(link.bound.value()),
                tiny + i128::from(link.bound.is_strict()),
            );
            if moments[link.later] < least {
                (moments[link.later], moved) = (least, true);
            }
        }
        if moments[0] != (0, 0) {
            return None;
        }
        if !moved {
            return Some(moments);
        }
    }
    None
}
