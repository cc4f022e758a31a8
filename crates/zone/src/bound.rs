//! Bounds on differences of clocks.

/// `< c`, `<= c` or no bound, ordered from tightest to loosest.
///
/// It is stored as `2c` or `2c + 1`, so that this order is the order of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound(pub(crate) i64);

impl Bound {
    /// No bound.
    pub const NONE: Self = Self(i64::MAX);
    /// `<= 0`
    pub const ZERO: Self = Self::weak(0);

    /// `< value` if `strict`, else `<= value`.
    #[inline]
    pub const fn new(value: i64, strict: bool) -> Self {
        Self(2 * value + !strict as i64)
    }

    /// `<= value`
    #[inline]
    pub const fn weak(value: i64) -> Self {
        Self::new(value, false)
    }

    /// `< value`
    #[inline]
    pub const fn strict(value: i64) -> Self {
        Self::new(value, true)
    }

    /// Whether it bounds anything.
    #[inline]
    pub fn is_finite(self) -> bool {
        self != Self::NONE
    }

    /// The `c` of a finite bound.
    #[inline]
    pub fn value(self) -> i64 {
        self.0 >> 1
    }

    /// Whether it is `<`.
    #[inline]
    pub fn is_strict(self) -> bool {
        self.0 & 1 == 0
    }

    /// The bound on a sum of two differences.
    #[inline]
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        if self.is_finite() && other.is_finite() {
            Self(self.0 + other.0 - ((self.0 | other.0) & 1))
        } else {
            Self::NONE
        }
    }
}

/// `left - right` is within a finite `bound`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    /// The clock bounded from above.
    pub left: u32,
    /// The clock bounded from below.
    pub right: u32,
    /// The bound.
    pub bound: Bound,
}

impl Constraint {
    /// `left - right` is within `bound`.
    #[inline]
    pub const fn new(left: u32, right: u32, bound: Bound) -> Self {
        Self { left, right, bound }
    }

    /// The constraint that holds exactly where this one does not.
    #[inline]
    #[must_use]
    pub fn negated(self) -> Self {
        Self::new(self.right, self.left, Bound(1 - self.bound.0))
    }

    /// This constraint with its boundary included.
    #[must_use]
    pub fn weakened(self) -> Self {
        Self { bound: Bound::weak(self.bound.value()), ..self }
    }
}
