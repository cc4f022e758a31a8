//! Replays traces of small networks that are built in place.

mod bad_traces;
mod behaviours;
mod blocking;
mod build;
mod conventions;
mod deadlocks;
mod fairness;
mod formulas;
mod hidden;
mod loops;
mod paths;
mod responses;
mod runs;
mod statements;
