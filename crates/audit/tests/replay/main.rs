//! Replays traces of small networks that are built in place.

mod bad_traces;
mod build;
mod deadlocks;
mod fairness;
mod formulas;
mod loops;
mod paths;
mod responses;
mod runs;
