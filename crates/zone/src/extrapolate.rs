//! Widening a zone so that only finitely many arise: `Extra+` for lower and upper bounds, from
//! Behrmann, Bouyer, Larsen and Pelánek, "Lower and upper bounds in zone-based abstractions".
//!
//! Each valuation that it adds can do no more than one that was there, provided that the limits
//! cover every later test of a single clock. It says nothing of tests on differences. Unlike the
//! paper, a clock without an upper limit loses even its bound of 0: dropping a whole column, like
//! a whole row, leaves the matrix closed. Only rows that lost single cells are closed again.

use fearless_simd::{Simd, dispatch, prelude::*};

use crate::width::{Lanes, Width};
use crate::{Limits, Zone};

impl<W: Width> Zone<W> {
    /// Widens a zone that has been [settled](Self::settle) under `limits`.
    ///
    /// Gives false if it dropped nothing but the columns of clocks without an upper limit.
    #[inline]
    pub fn extrapolate(&mut self, limits: &Limits<W>) -> bool {
        debug_assert_eq!(self.rows, limits.rows);
        dispatch!(self.level, simd => self.extrapolate_with(Lanes::new(simd), limits))
    }

    #[inline(always)]
    fn extrapolate_with<S: Simd>(&mut self, lanes: Lanes<W, S>, limits: &Limits<W>) -> bool {
        let (mut widened, mut open) = (false, false);
        for row in self.rows.iter().skip(1) {
            let lower = limits.blocks[row / W::LANES].lower.0.as_ref()[row % W::LANES];
            if self.matrix.cell(0, row) <= W::from(1) - lower {
                self.matrix.free_row(lanes, row);
                widened = true;
                continue;
            }
            let mut lost = false;
            for (block, limit) in limits.blocks.iter().enumerate() {
                let upper = lanes.load(&limit.upper);
                let beyond = lanes.splat(W::from(1)) - upper;
                let past_upper = lanes.load(self.matrix.block(0, block)).simd_le(beyond);
                let unused = upper.simd_lt(lanes.splat(W::from(0)));
                let off_diagonal = !lanes.column(row, block);
                let cells = self.matrix.block_mut(row, block);
                let kept = (unused & off_diagonal).select(lanes.infinite(), lanes.load(cells));
                let dropped = (kept.simd_gt(lanes.splat(lower)) | past_upper) & off_diagonal;
                lost |= (dropped & kept.simd_lt(lanes.infinite())).any_true();
                lanes.store(cells, dropped.select(lanes.infinite(), kept));
            }
            self.loosened.set(row, lost);
            open |= lost;
        }
        widened |= self.extrapolate_lower_bounds(lanes, limits);
        if open {
            self.close_loosened_rows(lanes);
        }
        widened | open
    }

    #[inline(always)]
    fn extrapolate_lower_bounds<S: Simd>(
        &mut self,
        lanes: Lanes<W, S>,
        limits: &Limits<W>,
    ) -> bool {
        let mut widened = false;
        for (block, limit) in limits.blocks.iter().enumerate() {
            let upper = lanes.load(&limit.upper);
            let unused = upper.simd_lt(lanes.splat(W::from(0)));
            let beyond = lanes.splat(W::from(1)) - upper;
            let cells = self.matrix.block_mut(0, block);
            let kept = unused.select(lanes.infinite(), lanes.load(cells));
            widened |= kept.simd_lt(beyond).any_true();
            lanes.store(cells, kept.max(beyond));
        }
        widened
    }

    /// Floyd and Warshall on the loosened rows. The others were tight in a smaller zone, so still are.
    #[inline(always)]
    fn close_loosened_rows<S: Simd>(&mut self, lanes: Lanes<W, S>) {
        for through in self.rows.iter() {
            for row in self.loosened.iter() {
                let first = self.matrix.cell(row, through);
                if first != W::INFINITE && row != through {
                    self.matrix.relax(lanes, row, first, through);
                }
            }
        }
        self.loosened.clear();
    }
}
