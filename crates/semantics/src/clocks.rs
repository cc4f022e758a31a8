//! Clock constraints and assignments with their data worked out.

use tockwise_ir::{ClockId, Id, Relation};
use tockwise_zone::{Bound, Constraint};

/// The number of a clock in constraints; 0 is the reference clock.
#[inline]
pub fn clock_number(clock: ClockId) -> u32 {
    clock.index() as u32 + 1
}

/// `clock = from + offset`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset {
    /// The clock written.
    pub clock: u32,
    /// The clock copied, or the reference clock.
    pub from: u32,
    /// Not negative.
    pub offset: i32,
}

/// Lets a clock domain cut short the listing of moves that it could not take.
pub trait ClockFilter {
    /// Whether it stands for a settled program, for which all work on clocks is left out.
    const SETTLED: bool = false;

    /// False only if no valuation meets all of `constraints`. The first `passed` passed before.
    fn may_hold(&self, constraints: &[Constraint], passed: usize) -> bool;
}

/// Lets every move through.
pub(crate) struct Unfiltered<const SETTLED: bool>;

impl<const SETTLED: bool> ClockFilter for Unfiltered<SETTLED> {
    const SETTLED: bool = SETTLED;

    fn may_hold(&self, _: &[Constraint], _: usize) -> bool {
        true
    }
}

/// The one or two constraints that make up `clock - minus ~ value`.
#[inline]
pub fn sides(
    clock: u32,
    minus: u32,
    relation: Relation,
    value: i64,
) -> impl Iterator<Item = Constraint> {
    use Relation::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let upper = Constraint::new(clock, minus, Bound::new(value, relation == Less));
    let lower = Constraint::new(minus, clock, Bound::new(-value, relation == Greater));
    let upper = (!matches!(relation, Greater | GreaterOrEqual)).then_some(upper);
    let lower = (!matches!(relation, Less | LessOrEqual)).then_some(lower);
    upper.into_iter().chain(lower)
}

/// Appends `constraint` unless all valuations meet it. Gives false if none does.
///
/// This keeps constants that mean nothing, as in `x > -99999`, away from narrow zones.
#[inline]
#[must_use]
pub(crate) fn require(out: &mut Vec<Constraint>, constraint: Constraint) -> bool {
    let holds_at_zero = constraint.bound >= Bound::ZERO;
    let settled = constraint.left == constraint.right
        || if holds_at_zero { constraint.left == 0 } else { constraint.right == 0 };
    if !settled {
        out.push(constraint);
    }
    !settled || holds_at_zero
}

/// The constraint that holds before `resets` exactly if `after` holds after them.
#[inline]
pub(crate) fn before(resets: &[Reset], after: Constraint) -> Constraint {
    resets.iter().rev().fold(after, |Constraint { mut left, mut right, mut bound }, reset| {
        if left == reset.clock {
            (left, bound) = (reset.from, bound.plus(Bound::weak(-i64::from(reset.offset))));
        }
        if right == reset.clock {
            (right, bound) = (reset.from, bound.plus(Bound::weak(reset.offset.into())));
        }
        Constraint { left, right, bound }
    })
}
