//! Computations that branch on how terms compare.
//!
//! Where a comparison goes both ways, the computation goes on with the values for which it holds, and
//! is later run again from its start for the others. So code on zones reads as if bounds were numbers.

use super::{Algebra, Bound, Polyhedron};
use crate::Halt;

/// One run of such a computation.
pub(crate) struct Case<'c, 'a> {
    pub(crate) algebra: &'c mut Algebra<'a>,
    /// The values for which all has gone as in this run.
    pub(crate) values: Polyhedron,
    /// Whether some values have failed a [requirement](Self::require).
    pub(crate) has_lost: bool,
    postponed: Vec<Polyhedron>,
}

impl<'a> Algebra<'a> {
    /// Runs `compute` for each case of `within`, and lists the results with their values.
    pub(crate) fn cases<T>(
        &mut self,
        within: Polyhedron,
        mut compute: impl FnMut(&mut Case<'_, 'a>) -> Result<Option<T>, Halt>,
    ) -> Result<Vec<(Polyhedron, T)>, Halt> {
        let mut results = Vec::new();
        let mut case =
            Case { algebra: self, values: within, has_lost: false, postponed: Vec::new() };
        loop {
            case.algebra.meter.charge(8)?;
            results.extend(compute(&mut case)?.map(|result| (case.values, result)));
            let Some(next) = case.postponed.pop() else { return Ok(results) };
            (case.values, case.has_lost) = (next, false);
        }
    }

    /// The parts of `within` inside and outside `half`.
    pub(crate) fn split(
        &mut self,
        within: Polyhedron,
        half: Bound,
    ) -> Result<[Option<Polyhedron>; 2], Halt> {
        let opposite = self.terms.opposite(half)?;
        Ok([self.cut(within, half)?, self.cut(within, opposite)?])
    }

    /// Whether `a` is tighter than `b` for some values of `within`.
    #[inline]
    pub(crate) fn may_be_below(
        &mut self,
        within: Polyhedron,
        a: Bound,
        b: Bound,
    ) -> Result<bool, Halt> {
        let half = self.terms.below(a, b)?;
        self.admits(within, half)
    }
}

impl Case<'_, '_> {
    /// Drops the values outside `half`. Gives whether any are left.
    pub(crate) fn require(&mut self, half: Bound) -> Result<bool, Halt> {
        let part = self.algebra.cut(self.values, half)?;
        self.has_lost |= part != Some(self.values);
        self.values = part.unwrap_or(self.values);
        Ok(part.is_some())
    }

    /// The tighter bound.
    #[inline]
    pub(crate) fn least(&mut self, old: Bound, new: Bound) -> Result<Bound, Halt> {
        if !self.algebra.may_be_below(self.values, new, old)? {
            return Ok(old);
        }
        if self.algebra.may_be_below(self.values, old, new)? {
            let half = self.algebra.terms.below(new, old)?;
            let [inside, outside] = self.algebra.split(self.values, half)?;
            self.values = inside.expect("the new bound may be the tighter");
            self.postponed.extend(outside);
        }
        Ok(new)
    }
}
