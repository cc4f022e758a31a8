//! What one discrete state says about each clock: how it will be tested, and how far it may run.

use crate::Bound;
use crate::clock_set::ClockSet;
use crate::width::{Block, BlockOf, Width, narrow, widen};

/// The limits of one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockLimit {
    /// The greatest `c` of any `x > c` or `x >= c` ahead, or a negative number if there is none.
    pub lower: i64,
    /// The greatest `c` of any `x < c` or `x <= c` ahead, or a negative number if there is none.
    pub upper: i64,
    /// The upper bound that invariants put on it now.
    pub ceiling: Bound,
}

impl ClockLimit {
    /// A clock that nothing tests or bounds.
    pub const INACTIVE: Self = Self { lower: -1, upper: -1, ceiling: Bound::NONE };

    /// The limits when both apply.
    #[inline]
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            lower: self.lower.max(other.lower),
            upper: self.upper.max(other.upper),
            ceiling: self.ceiling.min(other.ceiling),
        }
    }
}

/// A [`ClockLimit`] for each clock, laid out for the kernels.
///
/// Only clocks with a lower limit need a row in a zone, and only those with an upper one a column.
#[derive(Clone, Debug)]
pub struct Limits<W: Width> {
    /// For each block of a row: the upper limits as `<= c`, the lower ones, and the ceilings.
    pub(crate) blocks: Box<[LimitBlock<W>]>,
    pub(crate) rows: ClockSet,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LimitBlock<W: Width> {
    pub(crate) lower: BlockOf<W>,
    pub(crate) upper: BlockOf<W>,
    pub(crate) ceiling: BlockOf<W>,
}

impl<W: Width> Limits<W> {
    /// Limits under which each of this many clocks is inactive.
    pub fn new(clocks: usize) -> Self {
        let none = Block(W::filled(W::from(-1)));
        let block = LimitBlock { lower: none, upper: none, ceiling: Block(W::filled(W::INFINITE)) };
        let mut limits = Self {
            blocks: vec![block; (clocks + 1).div_ceil(W::LANES)].into(),
            rows: ClockSet::empty(clocks + 1),
        };
        limits.set(0, ClockLimit { lower: 0, upper: 0, ceiling: Bound::NONE });
        limits
    }

    /// Becomes a copy of `other`, which has as many clocks.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        match (&mut *self.blocks, &*other.blocks) {
            ([only], [from]) => *only = *from,
            (blocks, from) => blocks.copy_from_slice(from),
        }
        self.rows.copy_from(&other.rows);
    }

    /// Replaces the limits of one clock. Their constants must be within [`Width::LIMIT`].
    #[inline(always)]
    pub fn set(&mut self, clock: u32, limit: ClockLimit) {
        self.update(clock, limit, |new, _| new);
    }

    /// Makes `limit` apply to one clock as well as what did.
    #[inline(always)]
    pub fn add(&mut self, clock: u32, limit: ClockLimit) {
        self.update(clock, limit, |[lower, upper, ceiling], old| {
            [lower.max(old[0]), upper.max(old[1]), ceiling.min(old[2])]
        });
    }

    #[inline(always)]
    fn update(&mut self, clock: u32, limit: ClockLimit, merge: impl Fn([W; 3], [W; 3]) -> [W; 3]) {
        debug_assert!(limit.lower.max(limit.upper) <= W::LIMIT);
        let new = [Bound::weak(limit.lower), Bound::weak(limit.upper), limit.ceiling];
        let new = new.map(|bound| W::truncate(bound.0.min(W::INFINITE.into())));
        let LimitBlock { lower, upper, ceiling } = &mut self.blocks[clock as usize / W::LANES];
        let [lower, upper, ceiling] =
            [lower, upper, ceiling].map(|block| &mut block.0.as_mut()[clock as usize % W::LANES]);
        [*lower, *upper, *ceiling] = merge(new, [*lower, *upper, *ceiling]);
        self.rows.set(clock as usize, *lower > W::from(0));
    }

    /// The limits of one clock.
    #[inline]
    pub fn get(&self, clock: u32) -> ClockLimit {
        let (block, lane) = (clock as usize / W::LANES, clock as usize % W::LANES);
        let block = &self.blocks[block];
        ClockLimit {
            lower: widen(block.lower.0.as_ref()[lane]).value(),
            upper: widen(block.upper.0.as_ref()[lane]).value(),
            ceiling: widen(block.ceiling.0.as_ref()[lane]),
        }
    }

    /// Lowers the ceiling of one clock to `bound`, unless it is lower already.
    #[inline]
    pub fn lower_ceiling(&mut self, clock: u32, bound: Bound) {
        let (block, lane) = (clock as usize / W::LANES, clock as usize % W::LANES);
        let cell = &mut self.blocks[block].ceiling.0.as_mut()[lane];
        *cell = narrow::<W>(bound).min(*cell);
    }
}
