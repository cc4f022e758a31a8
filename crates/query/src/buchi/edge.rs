//! Edges under construction, and which of them an automaton can do without.

use std::collections::BTreeSet;

use super::{Budget, TooLarge};

/// One way to read a state of a run, and go on to `next`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge<Next> {
    /// The atoms that must be true, a bit each.
    pub(super) positive: u64,
    /// The atoms that must be false.
    pub(super) negative: u64,
    pub(super) next: Next,
    /// The eventualities that it puts off. An accepting run puts off none for ever.
    pub(super) promises: BTreeSet<usize>,
}

impl<Next> Edge<Next> {
    pub(super) fn leading_to<Other>(&self, next: Other) -> Edge<Other> {
        Edge {
            positive: self.positive,
            negative: self.negative,
            next,
            promises: self.promises.clone(),
        }
    }

    fn is_enabled_with(&self, other: &Self) -> bool {
        self.positive & !other.positive == 0 && self.negative & !other.negative == 0
    }
}

/// Where an edge leads.
pub(super) trait Target: Ord {
    /// Whether it is known to accept all that `other` does.
    fn is_as_good_as(&self, other: &Self) -> bool;
    /// The steps that such a comparison takes.
    fn size(&self) -> usize;
}

/// Drops each edge for which others can stand in: they are enabled whenever it is, lead somewhere
/// as good, and between them put off no more.
///
/// No single one need be as good, since a run can take turns among them. That leaves n + 1 edges
/// for n fairness conditions, not 2ⁿ.
pub(super) fn drop_redundant<Next: Target>(
    edges: &mut Vec<Edge<Next>>,
    budget: &Budget,
) -> Result<(), TooLarge> {
    edges.sort_unstable();
    edges.dedup();
    for index in (0..edges.len()).rev() {
        let edge = edges.swap_remove(index);
        if !can_stand_in(edges, &edge, budget)? {
            edges.push(edge);
        }
    }
    edges.sort_unstable();
    Ok(())
}

fn can_stand_in<Next: Target>(
    others: &[Edge<Next>],
    edge: &Edge<Next>,
    budget: &Budget,
) -> Result<bool, TooLarge> {
    budget.spend(others.len())?;
    let mut excess: Option<Vec<usize>> = None;
    for other in others.iter().filter(|other| other.is_enabled_with(edge)) {
        budget.spend(4 * (other.next.size() + other.promises.len()))?;
        if other.next.is_as_good_as(&edge.next) {
            let excess = excess.get_or_insert_with(|| {
                other.promises.difference(&edge.promises).copied().collect()
            });
            excess.retain(|promise| other.promises.contains(promise));
            if excess.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
