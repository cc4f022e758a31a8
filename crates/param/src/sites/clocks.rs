//! Turns constraints on fixed clocks into parametric bounds.

use tockwise_ir::Network;
use tockwise_zone::Constraint;

use crate::Halt;
use crate::algebra::{Algebra, Bound, Slope, common_denominator, narrow};
use crate::zone::Side;

/// The values of the fixed clocks, in a unit of time in which their coefficients are whole.
#[derive(Debug)]
pub(super) struct Clocks {
    scale: i64,
    /// By clock number.
    fixed: Vec<Option<Bound>>,
}

impl Clocks {
    pub(super) fn new(network: &Network, algebra: &mut Algebra) -> Result<Self, Halt> {
        let terms = network.clocks.iter().map(|clock| clock.fixed.as_ref());
        let scale = common_denominator(terms.clone().flatten())?;
        let mut fixed = vec![None];
        for term in terms {
            fixed.push(term.map(|term| algebra.scaled(term, scale)).transpose()?);
        }
        Ok(Self { scale, fixed })
    }

    pub(super) fn are_parametric(&self) -> bool {
        self.fixed.iter().flatten().any(|term| term.slope != Slope::FLAT)
    }

    pub(super) fn scaled(&self, value: i64) -> Result<i64, Halt> {
        narrow(i128::from(value) * i128::from(self.scale))
    }

    pub(super) fn side(&self, constraint: Constraint, algebra: &mut Algebra) -> Result<Side, Halt> {
        let Constraint { mut left, mut right, bound } = constraint;
        let strict = bound.is_strict();
        let mut bound = Bound::weak(self.scaled(bound.value())?).with_strictness(strict);
        for (clock, sign) in [(&mut left, -1), (&mut right, 1)] {
            if let Some(term) = self.fixed[*clock as usize] {
                (*clock, bound) = (0, algebra.terms.combine(bound, sign, term, strict)?);
            }
        }
        Ok(Side { left, right, bound })
    }

    pub(super) fn sides<'c>(
        &self,
        constraints: impl IntoIterator<Item = &'c Constraint>,
        algebra: &mut Algebra,
    ) -> Result<Vec<Side>, Halt> {
        constraints.into_iter().map(|&constraint| self.side(constraint, algebra)).collect()
    }
}
