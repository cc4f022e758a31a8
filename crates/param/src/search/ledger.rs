//! What is known so far about the values of the parameters.

use tockwise_ir::Fault;

use crate::Halt;
use crate::algebra::{Algebra, Polyhedron};

/// The most parts found, and the most refuted, that an answer which is not exact is made of. A search
/// without end can find any number, and regions of many parts are slow to work with and hard to read.
const MOST_PARTS: usize = 8;

/// Values that are neither found nor open have no run.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    /// Those that have a run.
    pub(crate) found: Vec<Polyhedron>,
    /// Those that may have one.
    pub(crate) open: Vec<Polyhedron>,
    /// Those that have been shown to have none, in the order of the proofs.
    refuted: Vec<Polyhedron>,
    /// Those that were open at the start.
    all: Vec<Polyhedron>,
    pub(crate) fault: Option<Fault>,
    /// Whether to find any is enough.
    first: bool,
}

impl Ledger {
    pub(crate) fn new(open: Vec<Polyhedron>, first: bool) -> Self {
        Self { found: Vec::new(), refuted: Vec::new(), all: open.clone(), open, fault: None, first }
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

    /// Records that `parts` have no run.
    pub(super) fn refute(
        &mut self,
        algebra: &mut Algebra,
        parts: &[Polyhedron],
    ) -> Result<(), Halt> {
        self.refuted.extend(parts);
        self.close(algebra, parts)
    }

    /// Some values that surely have a run, and all that may have one.
    pub(crate) fn enclosure(&self, algebra: &mut Algebra) -> [Vec<Polyhedron>; 2] {
        let few = |algebra: &mut Algebra, parts: &[Polyhedron]| {
            let first = &parts[..parts.len().min(4 * MOST_PARTS)];
            let mut few = algebra.simplified(first).unwrap_or_else(|_| first.to_vec());
            few.truncate(MOST_PARTS);
            few
        };
        let (found, refuted) = (few(algebra, &self.found), few(algebra, &self.refuted));
        [found, algebra.without(&self.all, &refuted).unwrap_or_else(|_| self.all.clone())]
    }

    fn close(&mut self, algebra: &mut Algebra, parts: &[Polyhedron]) -> Result<(), Halt> {
        self.open = algebra.without(&self.open, parts)?;
        Ok(())
    }
}
