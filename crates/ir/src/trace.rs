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
///
/// `Loop`, `Idle` and `Stuck` make it a maximal path that counts, and that settles the query: it
/// shows an `E` query, or refutes any other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It settles the query: it satisfies the `p` of `E<> p`, breaks that of `A[] p`, is what a
    /// `Never` rules out, or comes more than `t` after a `p` of `p -->[<=t] q` with no `q` since.
    /// Never under `Runs::non_zeno`.
    Witness,
    /// The steps from this one on, at least one, can repeat for ever; the final delay is 0.
    ///
    /// The last state has the locations and values of the state before that step's delay, and its
    /// clocks are the same or differ in no way that a test within the loop can tell.
    Loop(usize),
    /// Time can pass for ever, and the path does that.
    Idle,
    /// The path is stuck there.
    Stuck,
    /// These edges make a move that nothing blocks, and that is faulty or, for
    /// [`Query::Assertions`](crate::Query::Assertions), fails an assertion.
    FaultyMove(Vec<EdgeRef>),
    /// Evaluating the query there is invalid or, with no steps, the initial invariants or rates.
    FaultyState,
}
