//! Linear terms over the parameters with whole coefficients, as bounds and as half-spaces.

use foldhash::HashMap;
use num_integer::Integer;

use crate::{Halt, IndexSet};

/// The part of a term that depends on parameters, interned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slope(u32);

impl Slope {
    pub(crate) const FLAT: Self = Self(0);
    const INFINITE: Self = Self(u32::MAX);
}

/// `< term`, `<= term` or no bound. As a *half-space* it says that 0 is within the bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bound {
    pub(crate) slope: Slope,
    pub(crate) constant: i64,
    pub(crate) strict: bool,
}

impl Bound {
    /// No bound, and the half-space that is everything.
    pub(crate) const NONE: Self = Self { slope: Slope::INFINITE, constant: 0, strict: true };
    pub(crate) const ZERO: Self = Self::weak(0);
    const NOWHERE: Self = Self::ZERO.with_strictness(true);

    pub(crate) const fn weak(constant: i64) -> Self {
        Self { slope: Slope::FLAT, constant, strict: false }
    }

    pub(crate) fn is_finite(self) -> bool {
        self.slope != Slope::INFINITE
    }

    pub(crate) const fn with_strictness(self, strict: bool) -> Self {
        if self.slope.0 == Slope::INFINITE.0 { self } else { Self { strict, ..self } }
    }

    /// Whether the half-space is everything or nothing, if it is either.
    pub(crate) fn truth(self) -> Option<bool> {
        match self.slope {
            Slope::INFINITE => Some(true),
            Slope::FLAT => Some(self.constant >= i64::from(self.strict)),
            _ => None,
        }
    }
}

/// Parameters by rising index, each with a factor other than 0.
pub(crate) type Factors = [(usize, i64)];

/// All slopes, and arithmetic on bounds.
#[derive(Debug)]
pub(crate) struct Terms {
    slopes: IndexSet<Box<Factors>>,
    /// The first plus or minus the second.
    combined: HashMap<(Slope, i8, Slope), Slope>,
}

/// Leaves out the least integer, so that every number has an opposite.
pub(crate) fn narrow(value: i128) -> Result<i64, Halt> {
    i64::try_from(value).ok().filter(|&value| value != i64::MIN).ok_or(Halt::Overflow)
}

impl Terms {
    pub(crate) fn new() -> Self {
        Self { slopes: [Box::default()].into_iter().collect(), combined: HashMap::default() }
    }

    pub(crate) fn slope(&mut self, factors: Box<Factors>) -> Slope {
        Slope(self.slopes.insert_full(factors).0 as u32)
    }

    pub(crate) fn factors(&self, slope: Slope) -> &Factors {
        &self.slopes[slope.0 as usize]
    }

    /// The bound on a sum of two differences.
    #[inline]
    pub(crate) fn plus(&mut self, a: Bound, b: Bound) -> Result<Bound, Halt> {
        if !a.is_finite() || !b.is_finite() {
            return Ok(Bound::NONE);
        }
        self.combine(a, 1, b, a.strict || b.strict)
    }

    /// The half-space in which `a` is tighter than `b`.
    #[inline]
    pub(crate) fn below(&mut self, a: Bound, b: Bound) -> Result<Bound, Halt> {
        match (a.is_finite(), b.is_finite()) {
            (false, _) => Ok(Bound::NOWHERE),
            (true, false) => Ok(Bound::NONE),
            (true, true) => self.combine(b, -1, a, !a.strict || b.strict),
        }
    }

    /// The other half-space.
    pub(crate) fn opposite(&mut self, half: Bound) -> Result<Bound, Halt> {
        if !half.is_finite() {
            return Ok(Bound::NOWHERE);
        }
        self.combine(Bound::ZERO, -1, half, !half.strict)
    }

    /// The same half-space with the least coefficients.
    pub(crate) fn reduced(&mut self, half: Bound) -> Bound {
        let factors = self.factors(half.slope);
        let divisor = factors.iter().fold(half.constant, |gcd, (_, factor)| gcd.gcd(factor));
        if divisor <= 1 {
            return half;
        }
        let factors = factors.iter().map(|&(index, factor)| (index, factor / divisor)).collect();
        Bound { slope: self.slope(factors), constant: half.constant / divisor, ..half }
    }

    /// `a + sign * b`, both of which are finite.
    #[inline]
    pub(crate) fn combine(
        &mut self,
        a: Bound,
        sign: i8,
        b: Bound,
        strict: bool,
    ) -> Result<Bound, Halt> {
        let constant = narrow(i128::from(a.constant) + i128::from(sign) * i128::from(b.constant))?;
        let slope = match (a.slope, sign, b.slope) {
            (slope, _, Slope::FLAT) | (Slope::FLAT, 1, slope) => slope,
            (a, -1, b) if a == b => Slope::FLAT,
            key if let Some(&known) = self.combined.get(&key) => known,
            key => self.combine_slopes(key)?,
        };
        Ok(Bound { slope, constant, strict })
    }

    #[cold]
    fn combine_slopes(&mut self, key @ (a, sign, b): (Slope, i8, Slope)) -> Result<Slope, Halt> {
        let mut sum = self.factors(a).to_vec();
        for &(index, factor) in self.factors(b) {
            let factor = i64::from(sign) * factor;
            match sum.binary_search_by_key(&index, |&(index, _)| index) {
                Ok(at) => sum[at].1 = narrow(i128::from(sum[at].1) + i128::from(factor))?,
                Err(at) => sum.insert(at, (index, factor)),
            }
        }
        sum.retain(|&(_, factor)| factor != 0);
        let slope = self.slope(sum.into());
        self.combined.insert(key, slope);
        Ok(slope)
    }
}
