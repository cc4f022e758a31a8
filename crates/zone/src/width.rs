//! The three sizes of a stored bound, and their 256-bit vectors.

use fearless_simd::{Simd, SimdInt, i16x16, i32x8, i64x4, prelude::*, u8x32};

use crate::Bound;

/// The bytes of one vector.
pub(crate) const BLOCK_BYTES: usize = 32;

/// One vector's worth of bounds in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct Block<A>(pub(crate) A);

/// An integer type in which a zone keeps its bounds: `i16`, `i32` or `i64`.
///
/// A width is enough if no bound of any zone passes [`LIMIT`](Self::LIMIT) either way. Sums of two
/// bounds may: they saturate, and then lose to the true bound.
pub trait Width:
    fearless_simd::SimdIntElement + From<i8> + Into<i64> + TryFrom<i64> + Send + Sync
{
    /// The greatest constant of a finite bound.
    const LIMIT: i64;
    #[doc(hidden)]
    const INFINITE: Self;
    #[doc(hidden)]
    const LANES: usize = BLOCK_BYTES / size_of::<Self>();
    #[doc(hidden)]
    type Array: Copy + Eq + std::fmt::Debug + AsRef<[Self]> + AsMut<[Self]> + Send + Sync;
    #[doc(hidden)]
    type Vector<S: Simd>: SimdInt<S, Element = Self, Array = Self::Array, ByteVector = u8x32<S>>;
    #[doc(hidden)]
    const LANE_NUMBERS: Self::Array;
    #[doc(hidden)]
    fn filled(value: Self) -> Self::Array;
    #[doc(hidden)]
    fn truncate(value: i64) -> Self;
}

macro_rules! width {
    ($type:ty, $vector:ident, $lanes:literal) => {
        impl Width for $type {
            const LIMIT: i64 = (<$type>::MAX as i64 >> 1) - 1;
            const INFINITE: Self = <$type>::MAX;
            type Array = [$type; $lanes];
            type Vector<S: Simd> = $vector<S>;
            const LANE_NUMBERS: Self::Array = {
                let (mut numbers, mut lane) = ([0; $lanes], 0);
                while lane < $lanes {
                    numbers[lane] = lane as $type;
                    lane += 1;
                }
                numbers
            };

            #[inline(always)]
            fn filled(value: Self) -> Self::Array {
                [value; $lanes]
            }

            #[inline(always)]
            fn truncate(value: i64) -> Self {
                value as $type
            }
        }
    };
}

width!(i16, i16x16, 16);
width!(i32, i32x8, 8);
width!(i64, i64x4, 4);

/// A block of the width `W`.
pub(crate) type BlockOf<W> = Block<<W as Width>::Array>;
/// A mask over the vectors of the width `W`.
pub(crate) type Mask<W, S> = <<W as Width>::Vector<S> as SimdBase<S>>::Mask;

/// A bound as it is stored.
///
/// # Panics
/// If it does not fit: a wrong choice of width must never become a wrong zone.
#[inline(always)]
pub(crate) fn narrow<W: Width>(bound: Bound) -> W {
    if !bound.is_finite() {
        return W::INFINITE;
    }
    assert!(bound.value().abs() <= W::LIMIT, "a clock bound is too large for its width");
    W::truncate(bound.0)
}

/// A stored bound.
#[inline(always)]
pub(crate) fn widen<W: Width>(cell: W) -> Bound {
    if cell == W::INFINITE { Bound::NONE } else { Bound(cell.into()) }
}

/// The vector operations that the kernels share, for one instruction set and one width.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<W, S>(pub(crate) S, std::marker::PhantomData<W>);

impl<W: Width, S: Simd> Lanes<W, S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(simd, std::marker::PhantomData)
    }

    #[inline(always)]
    pub(crate) fn load(self, block: &BlockOf<W>) -> W::Vector<S> {
        W::Vector::<S>::load_array_ref(self.0, &block.0)
    }

    #[inline(always)]
    pub(crate) fn store(self, block: &mut BlockOf<W>, vector: W::Vector<S>) {
        vector.store_array(&mut block.0);
    }

    #[inline(always)]
    pub(crate) fn splat(self, value: W) -> W::Vector<S> {
        W::Vector::<S>::splat(self.0, value)
    }

    #[inline(always)]
    pub(crate) fn infinite(self) -> W::Vector<S> {
        self.splat(W::INFINITE)
    }

    /// The lane of `column` in block number `block` of a row, or no lane if it lies in another.
    #[inline(always)]
    pub(crate) fn column(self, column: usize, block: usize) -> Mask<W, S> {
        let lane = W::truncate(column as i64 - (block * W::LANES) as i64);
        W::Vector::<S>::load_array(self.0, W::LANE_NUMBERS).simd_eq(self.splat(lane))
    }

    /// `vector` with `value` in `column`. A scalar store would stall the next load of the row.
    #[inline(always)]
    pub(crate) fn with(
        self,
        vector: W::Vector<S>,
        block: usize,
        column: usize,
        value: W,
    ) -> W::Vector<S> {
        self.column(column, block).select(self.splat(value), vector)
    }

    /// The sums of bounds, lane by lane, where those of `finite` are known to be finite.
    #[inline(always)]
    pub(crate) fn add_finite(self, finite: W::Vector<S>, any: W::Vector<S>) -> W::Vector<S> {
        let even = self.splat(W::from(-2));
        let sum = (finite & even).saturating_add(any & (finite | even));
        any.simd_eq(self.infinite()).select(any, sum)
    }

    /// The sums of bounds, lane by lane.
    #[inline(always)]
    pub(crate) fn add(self, a: W::Vector<S>, b: W::Vector<S>) -> W::Vector<S> {
        a.simd_eq(self.infinite()).select(a, self.add_finite(a, b))
    }
}
