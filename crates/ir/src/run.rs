//! Evidence as users see it: a replayed trace, with the values that each step changed.

use crate::{
    ChannelId, ClockId, EdgeRef, Fault, Id, LocationId, Network, ProcessId, SlotId, Span, Time,
};

/// A state with concrete clock values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// The location of each process.
    pub locations: Vec<LocationId>,
    /// The value of each slot. Those of scratch slots mean nothing.
    pub values: Vec<i32>,
    /// The value of each clock.
    pub clocks: Vec<Time>,
}

impl State {
    /// Makes `step` on the locations and values, but not on the clocks.
    pub fn advance(&mut self, network: &Network, step: &RunStep) {
        for &at in &step.edges {
            self.locations[at.process.index()] = network.edge(at).target;
        }
        for change in &step.changes {
            if let Change::Slot(slot, value) = *change {
                self.values[slot.index()] = value;
            }
        }
    }
}

/// A trace that has been replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Where it starts.
    pub initial: State,
    /// Its delays and moves.
    pub steps: Vec<RunStep>,
    /// The delay after the last move.
    pub final_delay: Time,
    /// The state after that delay.
    pub last: State,
    /// What it shows.
    pub end: RunEnd,
}

/// A delay, a move, and what the move changed besides locations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunStep {
    /// The time that passes first.
    pub delay: Time,
    /// The edges of the move, in the order in which their updates run.
    pub edges: Vec<EdgeRef>,
    /// The channel that they used.
    pub channel: Option<ChannelId>,
    /// The slots and clocks that differ afterwards; scratch slots are left out.
    pub changes: Vec<Change>,
    /// What its updates printed.
    pub output: String,
}

/// A new value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Of a slot.
    Slot(SlotId, i32),
    /// Of a clock.
    Clock(ClockId, Time),
}

/// What the last state of a run shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunEnd {
    /// It settles the query.
    Witness,
    /// It settles a query that mentions `deadlock`, and is one. Each process is listed.
    Deadlock(Vec<Blocked>),
    /// The steps from `start` on repeat for ever.
    Loop {
        /// The first step of the loop.
        start: usize,
        /// Whether the very same delays repeat. Otherwise the moves do, with delays that shift.
        periodic: bool,
        /// Whether repeating the loop as shown takes only a bounded time.
        zeno: bool,
    },
    /// Time passes for ever.
    Idle,
    /// A timelock: nothing can move any more, and time cannot pass for ever. Each process is listed.
    Stuck(Vec<Blocked>),
    /// An evaluation is invalid there: in the move with these edges or, with none, of the state.
    Fault(Vec<EdgeRef>, Fault),
}

/// Why a process of a deadlocked state cannot move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocked {
    /// The process.
    pub process: ProcessId,
    /// Each edge that leaves its location, with what stops it.
    pub edges: Vec<(EdgeRef, Obstacle)>,
    /// The text and place of the conjunct of its invariant that ends the wait, if it is the first to.
    pub time_limit: Option<(String, Span)>,
}

/// What stops an edge for as long as time can pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// This conjunct of its guard, given by its text and place.
    Guard(String, Span),
    /// This conjunct of the invariant of this process would be false afterwards.
    Invariant(ProcessId, String, Span),
    /// A store would be outside the range of this slot.
    Range(SlotId),
    /// A [`Require`](crate::Statement::Require) in the updates would be false.
    Unmet,
    /// No other process is ready on this channel.
    NoPartner(ChannelId),
    /// This participant of its interaction is not ready.
    Absent(ProcessId),
    /// This other process is committed.
    Committed(ProcessId),
}
