//! Proves a property of a network from a few of its processes.

mod open;

pub use open::prove_invariant;
