//! Generalised Büchi automata, with acceptance on their edges.

use crate::Expr;

/// Reads one state of a run with each edge, from its state 0 on. It accepts if it can go on for
/// ever and pass each acceptance set again and again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buchi {
    /// What it tests; at most [`MAX_ATOMS`](Self::MAX_ATOMS). All are evaluated in each state read.
    pub atoms: Vec<Expr>,
    /// The edges that leave each state; there is at least one state.
    pub states: Vec<Vec<BuchiEdge>>,
    /// The number of acceptance sets; at most [`MAX_SETS`](Self::MAX_SETS), and perhaps 0.
    pub sets: u32,
}

impl Buchi {
    /// The most atoms.
    pub const MAX_ATOMS: usize = 64;
    /// The most acceptance sets.
    pub const MAX_SETS: u32 = 28;
}

/// An edge of a [`Buchi`] automaton. Bit `n` stands for atom `n`, or for acceptance set `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuchiEdge {
    /// The atoms that must be true.
    pub positive: u64,
    /// The atoms that must be false.
    pub negative: u64,
    /// The next state.
    pub target: u32,
    /// The acceptance sets that it is in.
    pub marks: u32,
}

impl BuchiEdge {
    /// Whether it can be taken where exactly the atoms of `valuation` are true.
    #[inline]
    pub fn admits(self, valuation: u64) -> bool {
        self.positive & !valuation == 0 && self.negative & valuation == 0
    }
}
