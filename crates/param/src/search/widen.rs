//! Ends an exploration early, with more states than are reachable.
//!
//! All further successors in one discrete state are summed up in one node, which keeps only the bounds
//! and half-spaces that hold of them all. Each change drops one, so there are few changes.

use std::rc::Rc;

use super::Search;
use super::graph::Node;
use crate::Halt;
use crate::algebra::{Bound, Polyhedron};

/// The most terms that are compared pairwise.
const MOST_TERMS: usize = 10;

impl Search<'_, '_> {
    /// The half-spaces that a summary may keep though no polyhedron lists them: those round the open
    /// values, and comparisons of the terms that clocks are tested against.
    pub(super) fn vocabulary(&mut self) -> Result<Vec<Bound>, Halt> {
        let walls = self.ledger.open.iter().flat_map(|&part| self.algebra.halves(part));
        let mut halves: Vec<Bound> = walls.copied().collect();
        let limits = self.sites.limits();
        for &a in limits.iter().take(MOST_TERMS) {
            for &b in limits.iter().take(MOST_TERMS).filter(|b| b.slope != a.slope) {
                let half = self.algebra.terms.below(a, b)?;
                halves.extend([half, half.with_strictness(false)]);
            }
        }
        halves.sort_unstable();
        halves.dedup();
        Ok(halves)
    }

    /// Adds a summary that covers `new` and the one before.
    pub(super) fn widen(&mut self, new: &Node) -> Result<usize, Halt> {
        let mut zone = (*new.zone).clone();
        zone.tight = false;
        let halves = match self.shelf(&new.site).summary.take() {
            None => {
                [self.algebra.halves(new.values), self.vocabulary.as_deref().unwrap_or_default()]
                    .concat()
            }
            Some((summary, halves)) => {
                for (bound, &old) in
                    zone.bounds.iter_mut().zip(&self.graph.nodes[summary].zone.bounds)
                {
                    let is_exceeded = self.algebra.may_be_below(new.values, old, *bound)?;
                    *bound = if is_exceeded { Bound::NONE } else { old };
                }
                halves
            }
        };
        let halves = self.algebra.valid_halves(new.values, &halves)?;
        let values =
            self.algebra.cut_all(Polyhedron::EVERYTHING, &halves)?.expect("they hold of `new`");
        let number = self.store(Node { values, zone: Rc::new(zone), ..new.clone() })?;
        self.shelf(&new.site).summary = Some((number, halves));
        Ok(number)
    }
}
