//! Proves a property of a network from a few of its processes.

mod open;
mod phases;

pub use open::prove_invariant;
pub use phases::{check_phases, hollow};
