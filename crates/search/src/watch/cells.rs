//! Where in a discrete state a predicate has the wanted value, as disjoint convex cells.
//!
//! A run that keeps to the predicate while time passes goes from cell to adjoining cell. Within one
//! cell, its constraints are just more invariants.

use tockwise_semantics::Abort;
use tockwise_zone::{Constraint, Width, Zone};

use super::Test;
use crate::graph::{Glance, Source};
use crate::space::Space;

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub(super) sides: Vec<Constraint>,
    /// False where evaluating the predicate is invalid. A run that gets there ends.
    pub(super) valid: bool,
}

impl Cell {
    pub(super) const WHOLE: &'static Self = &Self { sides: Vec::new(), valid: true };
}

/// Evaluates the predicate in any discrete state, for all valuations.
pub(super) struct Cutter<'s, W: Width> {
    within: Option<(Test<'s>, Source<'s, W>)>,
}

impl<'s, W: Width> Cutter<'s, W> {
    pub(super) fn new(space: &'s Space<'s>, within: Option<Test<'s>>) -> Self {
        let everywhere = |test| {
            let mut source = Source::new(space);
            source.zone = Zone::unbounded(space.clocks);
            (test, source)
        };
        Self { within: within.map(everywhere) }
    }

    pub(super) fn may_cut(&self) -> bool {
        self.within.is_some()
    }

    /// Appends the cells of the discrete state `key`, always in the same order.
    pub(super) fn cells(&mut self, key: &[u32], cells: &mut Vec<Cell>) -> Result<(), Abort> {
        let Some((test, source)) = &mut self.within else {
            cells.push(Cell::WHOLE.clone());
            return Ok(());
        };
        source.stepper.peek(key);
        if let Glance::Always(truth) = source.glance(test.condition)? {
            cells.extend((truth == test.truth).then(|| Cell::WHOLE.clone()));
            return Ok(());
        }
        let mut parts = source.partition(test.condition, vec![source.zone.clone()])?;
        for (zones, valid) in [(parts.take(test.truth), true), (parts.invalid, false)] {
            cells.extend(
                zones.iter().map(|zone| Cell { sides: zone.constraints().collect(), valid }),
            );
        }
        Ok(())
    }
}
