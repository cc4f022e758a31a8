//! Which move gives way to which, and how a move through hidden states falls into steps.

use crate::{Move, Program};

impl Program<'_> {
    /// The patience of a move.
    #[inline]
    pub fn patience(&self, next: Move) -> u8 {
        next.edges().first().map_or(0, |&edge| self.edges[edge as usize].precedence.patience)
    }

    /// Whether `one` outranks `other`.
    pub fn outranks(&self, one: Move, other: Move) -> bool {
        let fork = one.edges().iter().zip(other.edges()).find(|(a, b)| a != b);
        fork.is_some_and(|(&a, &b)| self.edge_outranks(a, b))
    }

    #[inline(always)]
    pub(crate) fn edge_outranks(&self, one: u32, other: u32) -> bool {
        let (one, other) = (&self.edges[one as usize], &self.edges[other as usize]);
        one.location_register == other.location_register
            && one.precedence.rank > other.precedence.rank
    }

    /// The moves of the network that make up `edges`: several, if they lead through hidden states.
    pub fn steps<'e>(&self, edges: &'e [u32]) -> impl Iterator<Item = &'e [u32]> {
        edges.chunk_by(|_, &next| !self.edges[next as usize].initiates)
    }

    /// The processes that weak fairness takes to be able to make a move.
    pub fn able(&self, next: Move) -> impl Iterator<Item = usize> {
        let passive = self.network().conventions.passive_receivers;
        let first = self.steps(next.edges()).take(1).flatten();
        let edges = first.map(|&edge| &self.edges[edge as usize]);
        edges
            .filter(move |edge| !passive || edge.initiates || edge.channels.is_empty())
            .map(|edge| tockwise_ir::Id::index(edge.jump.edge.process))
    }
}
