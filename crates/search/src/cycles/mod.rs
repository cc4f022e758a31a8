//! Finds a cycle of a watched graph that has all the marks it needs.
//!
//! Letting a larger zone stand for a smaller one can close a cycle that no run follows, but loses
//! none. So the parallel exploration, with all its subsumption, is a proof whenever the links that it
//! kept have no accepting cycle (`suspects`). Only otherwise does a depth-first search for strongly
//! connected components (`components`) follow exact zones, from the states under suspicion.

mod components;
mod known;
mod route;
mod suspects;

pub(crate) use components::{CycleSearch, Status};
pub(crate) use suspects::suspects;
