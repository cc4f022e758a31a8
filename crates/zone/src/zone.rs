//! The matrix, and the operations that keep it canonical one step at a time.
//!
//! The cell in row `i` and column `j` bounds `x_i - x_j`. Every cell is the tightest bound that the
//! others imply. A row without bounds is not kept at all, so work grows with the clocks that are
//! bounded from above and not with all clocks. Nothing keeps a clock from being negative but a
//! bound in row 0, which extrapolation drops where no later test can tell.

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use crate::clock_set::ClockSet;
use crate::width::{Block, BlockOf, Lanes, Width, narrow, widen};
use crate::{Bound, Constraint, Limits};

/// A non-empty convex set of clock valuations, in canonical form.
#[derive(Clone, Debug)]
pub struct Zone<W: Width> {
    pub(crate) level: Level,
    /// The number of clocks, the reference included.
    size: usize,
    /// The rows that are kept. Row 0 always is; the cells of the others are stale.
    pub(crate) rows: ClockSet,
    /// The rows that the operation in progress loosens; empty between operations.
    pub(crate) loosened: ClockSet,
    pub(crate) matrix: Matrix<W>,
}

/// Rows of whole blocks. Lanes past the last clock hold no bound.
#[derive(Clone, Debug)]
pub(crate) struct Matrix<W: Width> {
    pub(crate) stride: usize,
    blocks: Box<[BlockOf<W>]>,
}

impl<W: Width> Matrix<W> {
    #[inline(always)]
    pub(crate) fn cell(&self, row: usize, column: usize) -> W {
        self.block(row, column / W::LANES).0.as_ref()[column % W::LANES]
    }

    #[inline(always)]
    pub(crate) fn block(&self, row: usize, block: usize) -> &BlockOf<W> {
        &self.blocks[row * self.stride + block]
    }

    #[inline(always)]
    pub(crate) fn block_mut(&mut self, row: usize, block: usize) -> &mut BlockOf<W> {
        &mut self.blocks[row * self.stride + block]
    }

    /// Leaves `row` with no bound but its diagonal.
    #[inline(always)]
    pub(crate) fn free_row<S: Simd>(&mut self, lanes: Lanes<W, S>, row: usize) {
        for block in 0..self.stride {
            let free = lanes.with(lanes.infinite(), block, row, W::from(1));
            lanes.store(self.block_mut(row, block), free);
        }
    }

    /// Tightens `row` with the paths that reach `through` within the finite bound `first`.
    #[inline(always)]
    pub(crate) fn relax<S: Simd>(
        &mut self,
        lanes: Lanes<W, S>,
        row: usize,
        first: W,
        through: usize,
    ) {
        for block in 0..self.stride {
            let path = lanes.add_finite(lanes.splat(first), lanes.load(self.block(through, block)));
            let cells = self.block_mut(row, block);
            lanes.store(cells, lanes.load(cells).min(path));
        }
    }

    #[inline(always)]
    fn put<S: Simd>(&mut self, lanes: Lanes<W, S>, row: usize, column: usize, value: W) {
        let block = column / W::LANES;
        let cells = self.block_mut(row, block);
        lanes.store(cells, lanes.with(lanes.load(cells), block, column, value));
    }
}

impl<W: Width> Zone<W> {
    /// The most clocks that a zone can have.
    pub const MAX_CLOCKS: usize = 5_000;

    /// The one valuation in which each of this many clocks is 0.
    pub fn origin(clocks: usize) -> Self {
        let mut zone = Self::unbounded(clocks);
        for row in 0..zone.size {
            zone.rows.set(row, true);
            for column in 0..zone.size {
                let block = zone.matrix.block_mut(row, column / W::LANES);
                block.0.as_mut()[column % W::LANES] = W::from(1);
            }
        }
        zone
    }

    /// Every valuation of this many clocks, negative ones included.
    ///
    /// # Panics
    /// With more than [`MAX_CLOCKS`](Self::MAX_CLOCKS).
    pub fn unbounded(clocks: usize) -> Self {
        assert!(clocks <= Self::MAX_CLOCKS);
        let size = clocks + 1;
        let stride = size.div_ceil(W::LANES);
        let mut blocks: Box<[_]> = vec![Block(W::filled(W::INFINITE)); size * stride].into();
        blocks[0].0.as_mut()[0] = W::from(1);
        let mut rows = ClockSet::empty(size);
        rows.set(0, true);
        let matrix = Matrix { stride, blocks };
        Self { level: Level::new(), size, rows, loosened: ClockSet::empty(size), matrix }
    }

    /// The number of clocks, without the reference.
    pub fn clocks(&self) -> usize {
        self.size - 1
    }

    /// The tightest bound on `left - right`.
    #[inline(always)]
    pub fn bound(&self, left: u32, right: u32) -> Bound {
        if self.rows.contains(left as usize) {
            widen(self.matrix.cell(left as usize, right as usize))
        } else if left == right {
            Bound::ZERO
        } else {
            Bound::NONE
        }
    }

    /// Its finite bounds, which together define it.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let columns = |left| (0..self.size as u32).map(move |right| (left as u32, right));
        let cells = self.rows.iter().flat_map(columns).filter(|(left, right)| left != right);
        cells
            .map(|(left, right)| Constraint::new(left, right, self.bound(left, right)))
            .filter(|constraint| constraint.bound.is_finite())
    }

    /// Whether every valuation meets `constraint`.
    #[inline(always)]
    pub fn entails(&self, constraint: Constraint) -> bool {
        self.bound(constraint.left, constraint.right) <= constraint.bound
    }

    /// Whether some valuation meets `constraint`.
    #[inline(always)]
    pub fn admits(&self, constraint: Constraint) -> bool {
        !self.entails(constraint.negated())
    }

    /// Whether each valuation of `other` is one of these.
    pub fn includes(&self, other: &Self) -> bool {
        self.constraints().all(|constraint| other.entails(constraint))
    }

    /// Becomes a copy of `other`, which has as many clocks.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.rows.copy_from(&other.rows);
        let (to, from) = (&mut self.matrix, &other.matrix);
        for row in other.rows.iter() {
            let cells = row * from.stride..(row + 1) * from.stride;
            match (&mut to.blocks[cells.clone()], &from.blocks[cells]) {
                ([only], [block]) => *only = *block,
                ([a, b], [first, second]) => (*a, *b) = (*first, *second),
                (blocks, from) => blocks.copy_from_slice(from),
            }
        }
    }

    /// Keeps the valuations that meet `constraint`. If none does, changes nothing and gives false.
    #[inline]
    #[must_use]
    pub fn constrain(&mut self, constraint: Constraint) -> bool {
        if self.entails(constraint) {
            return true;
        }
        let admitted = self.admits(constraint);
        if admitted {
            dispatch!(self.level, simd => self.tighten(Lanes::new(simd), constraint));
        }
        admitted
    }

    /// [`constrain`](Self::constrain) with each in turn, up to the first that no valuation meets.
    #[inline]
    #[must_use]
    pub fn constrain_all(&mut self, constraints: impl IntoIterator<Item = Constraint>) -> bool {
        constraints.into_iter().all(|constraint| self.constrain(constraint))
    }

    #[inline(always)]
    fn tighten<S: Simd>(&mut self, lanes: Lanes<W, S>, constraint: Constraint) {
        let (left, right) = (constraint.left as usize, constraint.right as usize);
        self.keep_row(lanes, left);
        self.keep_row(lanes, right);
        for row in self.rows.iter() {
            let path = widen(self.matrix.cell(row, left)).plus(constraint.bound);
            if path < widen(self.matrix.cell(row, right)) {
                self.matrix.relax(lanes, row, narrow(path), right);
            }
        }
    }

    #[inline(always)]
    fn keep_row<S: Simd>(&mut self, lanes: Lanes<W, S>, row: usize) {
        if !self.rows.contains(row) {
            self.rows.set(row, true);
            self.matrix.free_row(lanes, row);
        }
    }

    /// Sets `clock` to `from + offset`. With the reference clock as `from`, that is a reset.
    #[inline]
    pub fn assign(&mut self, clock: u32, from: u32, offset: i64) {
        let (clock, from) = (clock as usize, from as usize);
        dispatch!(self.level, simd => self.assign_with(Lanes::new(simd), clock, from, offset));
    }

    #[inline(always)]
    fn assign_with<S: Simd>(&mut self, lanes: Lanes<W, S>, clock: usize, from: usize, offset: i64) {
        self.keep_row(lanes, from);
        for row in self.rows.iter() {
            if row != clock {
                let bound = widen(self.matrix.cell(row, from)).plus(Bound::weak(-offset));
                self.matrix.put(lanes, row, clock, narrow(bound));
            }
        }
        let ahead = lanes.splat(narrow(Bound::weak(offset)));
        for block in 0..self.matrix.stride {
            let cells = lanes.add_finite(ahead, lanes.load(self.matrix.block(from, block)));
            let cells = lanes.with(cells, block, clock, W::from(1));
            lanes.store(self.matrix.block_mut(clock, block), cells);
        }
        self.rows.set(clock, true);
    }

    /// The zone of other clocks, of which number `n + 1` is `from + offset` for the `n`th of `clocks`.
    pub fn project(&self, clocks: &[(u32, i64)]) -> Self {
        let mut zone = Self::unbounded(clocks.len());
        let all = || [(0, 0)].iter().chain(clocks).enumerate();
        for (row, &(left, added)) in all() {
            zone.rows.set(row, true);
            for (column, &(right, taken)) in all() {
                let bound = self.bound(left, right).plus(Bound::weak(added - taken));
                let block = zone.matrix.block_mut(row, column / W::LANES);
                block.0.as_mut()[column % W::LANES] = narrow(bound);
            }
        }
        zone
    }

    /// Lets any amount of time pass for the clocks that are not `stopped`.
    ///
    /// With a stopped clock the true result need not be a zone; this is the least zone around it.
    pub fn elapse(&mut self, stopped: &[u32]) {
        dispatch!(self.level, simd => self.elapse_with(Lanes::new(simd), stopped));
    }

    #[inline(always)]
    fn elapse_with<S: Simd>(&mut self, lanes: Lanes<W, S>, stopped: &[u32]) {
        self.loosened.copy_from(&self.rows);
        let still = || stopped.iter().map(|&clock| clock as usize).chain([0]);
        still().for_each(|clock| self.loosened.set(clock, false));
        for block in 0..if stopped.is_empty() { 1 } else { self.matrix.stride } {
            let mut freed = lanes.column(0, block);
            for clock in still() {
                freed |= lanes.column(clock, block);
            }
            for row in self.loosened.iter() {
                let cells = self.matrix.block_mut(row, block);
                lanes.store(cells, freed.select(lanes.infinite(), lanes.load(cells)));
            }
        }
        self.loosened.clear();
    }

    /// Lets time pass if `elapse`, keeps the valuations under the ceilings of `limits`, and forgets
    /// the rows that `limits` has no use for. If no valuation is left, changes nothing and gives
    /// false.
    ///
    /// A shortest path uses at most one ceiling, since all of them end at the reference clock. So
    /// one pass over each row applies them all.
    #[inline]
    #[must_use]
    pub fn settle(&mut self, limits: &Limits<W>, elapse: bool) -> bool {
        dispatch!(self.level, simd => self.settle_with(Lanes::new(simd), limits, elapse))
    }

    #[inline(always)]
    fn settle_with<S: Simd>(
        &mut self,
        lanes: Lanes<W, S>,
        limits: &Limits<W>,
        elapse: bool,
    ) -> bool {
        if self.ceiling_of(lanes, limits, 0) < W::from(1) {
            return false;
        }
        for row in limits.rows.iter().skip(1) {
            self.keep_row(lanes, row);
            let ceiling = self.ceiling_of(lanes, limits, row);
            if elapse {
                self.matrix.put(lanes, row, 0, W::INFINITE);
            }
            if ceiling != W::INFINITE {
                self.matrix.relax(lanes, row, ceiling, 0);
            }
        }
        self.rows.copy_from(&limits.rows);
        true
    }

    /// The upper bound that the ceilings imply for the clock of `row`.
    #[inline(always)]
    fn ceiling_of<S: Simd>(&self, lanes: Lanes<W, S>, limits: &Limits<W>, row: usize) -> W {
        let mut least = lanes.infinite();
        for (block, limit) in limits.blocks.iter().enumerate() {
            let cells = lanes.load(self.matrix.block(row, block));
            least = least.min(lanes.add(cells, lanes.load(&limit.ceiling)));
        }
        least.reduce_min()
    }
}
