//! What is known so far about the values of the parameters.

use tockwise_ir::Fault;

use crate::Halt;
use crate::algebra::{Algebra, Polyhedron};

/// Values that are neither found nor open have no run.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    /// Those that have a run.
    pub(crate) found: Vec<Polyhedron>,
    /// Those that may have one.
    pub(crate) open: Vec<Polyhedron>,
    pub(crate) fault: Option<Fault>,
    /// Whether to find any is enough.
    first: bool,
}

impl Ledger {
    pub(crate) fn new(open: Vec<Polyhedron>, first: bool) -> Self {
        Self { found: Vec::new(), open, fault: None, first }
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.is_empty() || self.first && !self.found.is_empty()
    }

    /// Whether some of `values` are open. If not, no state with them can add anything.
    pub(super) fn cares_for(
        &self,
        algebra: &mut Algebra,
        values: Polyhedron,
    ) -> Result<bool, Halt> {
        algebra.meter.charge(self.open.len() as u64)?;
        algebra.meets_any(values, &self.open)
    }

    /// Records that all of `values` have a run.
    pub(super) fn credit(&mut self, algebra: &mut Algebra, values: Polyhedron) -> Result<(), Halt> {
        if self.cares_for(algebra, values)? {
            self.found.push(values);
            self.close(algebra, &[values])?;
        }
        Ok(())
    }

    /// Records that `parts` are not open.
    pub(super) fn close(
        &mut self,
        algebra: &mut Algebra,
        parts: &[Polyhedron],
    ) -> Result<(), Halt> {
        self.open = algebra.without(&self.open, parts)?;
        Ok(())
    }
}
