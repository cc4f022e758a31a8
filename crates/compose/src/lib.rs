//! Proves a property of a network from a few of its processes.

mod open;
mod phases;

pub use open::prove_invariant;
pub use phases::{
    Test, check_phases, clock_reset, clock_test, finite_range, hollow, representatives,
};
