//! Decides whether phase automata have a behaviour in common, for all values of their parameters.
//!
//! `session` runs the loop of Dierks and Tapken's MOBY/DC: `product`, `minimise`, and a test for
//! emptiness in `parametric`. Unlike theirs, minimising is exact, and the premises need not come in
//! a good order: `choose` picks them from witnesses, which `concrete` finds at sample values.
//! `inquiry` alternates the two, and `cores` shrinks the proof.

mod assertions;
mod automaton;
mod check;
mod choose;
mod concrete;
mod cores;
mod debts;
mod groups;
mod hollow;
mod inquiry;
mod limits;
mod minimise;
mod parametric;
mod product;
mod session;

pub use assertions::{finite_range, representatives};
pub use automaton::{Test, clock_reset, clock_test};
pub use check::check_phases;
pub use hollow::hollow;

/// Numbers its items in the order in which they are first added.
type Table<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
