//! Parametric zones: matrices of bounds that are terms, after Hune, Romijn, Stoelinga and Vaandrager.
//!
//! How great a clock can be matters only if it will be tested from below, and how small only if it
//! will be tested from above. So a matrix has rows for the first kind and columns for the second; what
//! that forgets adds only valuations that can do no more than real ones. Nothing else is extrapolated,
//! since closing the matrix again would split cases. Zones are compared by simulation instead, with
//! the test of Herbreteau, Srivathsan and Walukiewicz, "Better abstractions for timed automata".

use crate::Halt;
use crate::algebra::{Algebra, Bound, Case, Polyhedron};

/// `left - right` is within `bound`. With the reference clock twice, it tests the parameters alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Side {
    pub(crate) left: u32,
    pub(crate) right: u32,
    pub(crate) bound: Bound,
}

impl Side {
    /// Whether waiting makes it false in the end.
    pub(crate) fn is_ceiling(&self) -> bool {
        self.left != 0 && self.right == 0
    }
}

/// A row or a column.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) clock: u32,
    /// Minus each term that the clock may yet be tested against. [`Bound::NONE`] stands for any.
    pub(crate) limits: Vec<Bound>,
}

/// The shape of the matrices of one discrete state. Both lists start with the reference clock and rise.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) rows: Vec<Line>,
    pub(crate) columns: Vec<Line>,
}

/// A bound on each row's clock minus each column's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Zone {
    pub(crate) bounds: Box<[Bound]>,
    /// Whether each bound is attained. Only widening makes a zone that is not tight.
    pub(crate) tight: bool,
}

fn position(lines: &[Line], clock: u32) -> Option<usize> {
    lines.binary_search_by_key(&clock, |line| line.clock).ok()
}

impl Frame {
    /// The two clocks of each bound.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows.iter().flat_map(|row| self.columns.iter().map(|column| (row.clock, column.clock)))
    }

    /// The zone with this bound on every difference of two clocks.
    pub(crate) fn filled(&self, bound: Bound) -> Zone {
        let bounds =
            self.pairs().map(|(left, right)| if left == right { Bound::ZERO } else { bound });
        Zone { bounds: bounds.collect(), tight: true }
    }

    fn bound(&self, zone: &Zone, left: u32, right: u32) -> Bound {
        match (position(&self.rows, left), position(&self.columns, right)) {
            (Some(row), Some(column)) => zone.bounds[row * self.columns.len() + column],
            _ if left == right => Bound::ZERO,
            _ => Bound::NONE,
        }
    }

    /// Keeps the valuations that meet `sides`, and gives whether there are any.
    pub(crate) fn constrain(
        &self,
        case: &mut Case,
        zone: &mut Zone,
        sides: &[Side],
    ) -> Result<bool, Halt> {
        self.constrain_for(case, zone, sides, |_| true, |_| true)
    }

    /// The same, but only the rows and columns of the clocks that are wanted come out tight. Working
    /// out the others could split cases to no purpose.
    pub(crate) fn constrain_for(
        &self,
        case: &mut Case,
        zone: &mut Zone,
        mut sides: &[Side],
        wants_row: impl Fn(u32) -> bool,
        wants_column: impl Fn(u32) -> bool,
    ) -> Result<bool, Halt> {
        while let Some(&Side { left, right, bound }) = sides.split_off_first() {
            let round_trip = case.algebra.terms.plus(bound, self.bound(zone, right, left))?;
            if !case.require(round_trip)? {
                return Ok(false);
            }
            let known = self.bound(zone, left, right);
            if left == right
                || zone.tight && !case.algebra.may_be_below(case.values, bound, known)?
            {
                continue;
            }
            case.algebra.meter.charge(zone.bounds.len() as u64 / 4)?;
            for (row, &Line { clock: from, .. }) in self.rows.iter().enumerate() {
                let start = case.algebra.terms.plus(self.bound(zone, from, left), bound)?;
                if !start.is_finite() || !wants_row(from) && sides.iter().all(|it| it.right != from)
                {
                    continue;
                }
                for (column, &Line { clock: to, .. }) in self.columns.iter().enumerate() {
                    if from != to && (wants_column(to) || sides.iter().any(|it| it.left == to)) {
                        let path = case.algebra.terms.plus(start, self.bound(zone, right, to))?;
                        let entry = &mut zone.bounds[row * self.columns.len() + column];
                        *entry = case.least(*entry, path)?;
                    }
                }
            }
        }
        Ok(true)
    }

    /// What is left of `zone`, in the frame `target`, after a move with this guard and these resets.
    pub(crate) fn cross(
        &self,
        case: &mut Case,
        mut zone: Zone,
        guard: &[Side],
        resets: &[(u32, i64)],
        target: &Self,
    ) -> Result<Option<Zone>, Halt> {
        let value = |clock| resets.iter().rfind(|reset| reset.0 == clock).map(|reset| reset.1);
        let lasts = |lines, clock| value(clock).is_none() && position(lines, clock).is_some();
        let (wants_row, wants_column) =
            (|it| lasts(&target.rows, it), |it| lasts(&target.columns, it));
        if !self.constrain_for(case, &mut zone, guard, wants_row, wants_column)? {
            return Ok(None);
        }
        let origin = |clock| value(clock).map_or((clock, 0), |value| (0, value));
        let mut bounds = Vec::with_capacity(target.rows.len() * target.columns.len());
        for (left, right) in target.pairs() {
            let ((left, added), (right, taken)) = (origin(left), origin(right));
            let before = self.bound(&zone, left, right);
            bounds.push(case.algebra.terms.plus(before, Bound::weak(added - taken))?);
        }
        Ok(Some(Zone { bounds: bounds.into(), ..zone }))
    }

    /// Lets any time pass, or any but none.
    pub(crate) fn elapse(&self, zone: &mut Zone, positive: bool) {
        let (first, others) = zone.bounds.split_at_mut(self.columns.len());
        others.iter_mut().step_by(self.columns.len()).for_each(|bound| *bound = Bound::NONE);
        if positive {
            first[1..].iter_mut().for_each(|bound| *bound = bound.with_strictness(true));
        }
    }

    /// Whether, for all of `values`, each valuation of `small` can do no more than some one of `large`.
    pub(crate) fn simulates(
        &self,
        algebra: &mut Algebra,
        values: Polyhedron,
        large: &Zone,
        small: &Zone,
    ) -> Result<bool, Halt> {
        algebra.meter.charge(1)?;
        for (at, (&wall, &reach)) in large.bounds.iter().zip(&small.bounds).enumerate() {
            if wall == reach {
                continue;
            }
            let beyond = algebra.terms.below(wall, reach)?;
            if algebra.admits(values, beyond)?
                && (!large.tight || self.can_tell(algebra, values, small, at, wall, beyond)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether tests can tell that `small` goes past the `wall` on one difference, as it does in `beyond`.
    fn can_tell(
        &self,
        algebra: &mut Algebra,
        values: Polyhedron,
        small: &Zone,
        at: usize,
        wall: Bound,
        beyond: Bound,
    ) -> Result<bool, Halt> {
        let (row, column) = (at / self.columns.len(), at % self.columns.len());
        let least = small.bounds[column];
        for &upper in &self.columns[column].limits {
            let mut may_pass = Bound::NONE;
            if upper.is_finite() {
                let has_passed = algebra.terms.below(least, upper)?;
                may_pass = algebra.terms.opposite(has_passed)?;
            }
            for &lower in &self.rows[row].limits {
                let mut falls_short = Bound::NONE;
                if lower.is_finite() {
                    let needed = algebra.terms.plus(wall, lower.with_strictness(true))?;
                    falls_short = algebra.terms.below(needed, least)?;
                }
                if algebra.admits_all(values, [beyond, may_pass, falls_short])? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
