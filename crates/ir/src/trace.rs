//! Evidence as an engine hands it over: only the choices, from which `audit` works out the rest.

use crate::{EdgeRef, LocationId};

/// An exact amount of time.
pub type Time = num_rational::Ratio<i128>;

/// The choices that make up one run of a network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The location in which each process starts.
    pub initial: Vec<LocationId>,
    /// Its delays and moves.
    pub steps: Vec<Step>,
    /// The delay after the last move.
    pub final_delay: Time,
    /// What it shows.
    pub ending: Ending,
}

/// A delay, perhaps of 0, and then a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The time that passes first.
    pub delay: Time,
    /// The edges of the move, in the order in which their updates run.
    pub edges: Vec<EdgeRef>,
}

/// What a trace claims of its last state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It settles the query: it satisfies the `p` of `E<> p`, or breaks that of `A[] p`.
    Witness,
    /// These edges make a faulty move that nothing blocks.
    FaultyMove(Vec<EdgeRef>),
    /// Evaluating the query there is invalid or, with no steps, the initial invariants or rates.
    FaultyState,
}
