//! A network of timed automata, and what it means.
//!
//! A *state* gives each process a location, each slot a value and each clock a non-negative real,
//! and meets the invariants of all its locations. An initial state has initial locations, initial
//! values and all clocks at 0.
//!
//! # Moves
//!
//! An edge is *enabled* if it leaves the location of its process and its guard holds. Its channel
//! is evaluated after the guard. A *candidate* is one of these, its edges in the order given:
//!
//! - an enabled [`Sync::Internal`] edge;
//! - on a binary channel, an enabled sender and an enabled receiver in another process;
//! - on a broadcast channel, an enabled sender and then, in process order, one enabled receiver
//!   from each other process that has any;
//! - for an [`Interaction`], one enabled edge with the right event from each participant that
//!   attends, provided that somebody does.
//!
//! While any process is in a committed or transient location, a candidate must include such a
//! process. Its updates run in order, and then its processes move. It is a *move* if nothing in its
//! updates disabled it and the invariants of all processes, read in process order, hold afterwards.
//!
//! # Blocking
//!
//! A move is *blocked* in a state if one of these is so:
//!
//! - a move with less [patience](Precedence::patience) is possible, now or after some delay;
//! - a move with the same patience has a higher priority. A priority is a pair: first that of the
//!   channel, or [`Network::default_priority`] without one; then the highest of the processes;
//! - a move with the same patience and priority *outranks* it: at the first position where their
//!   edges differ, both edges belong to one process, and its own has the lower
//!   [rank](Precedence::rank).
//!
//! # Time
//!
//! Time may pass while the invariants hold, unless a location is not [`Urgency::Normal`], or there
//! is a candidate on an urgent channel. Guards on urgent channels have no clocks. Clocks advance at
//! rate 1, except that a clock stands still if any current location gives it a [`Rate`] of 0.
//!
//! # Faults
//!
//! A move whose updates, target invariants or target rates make an invalid evaluation is *faulty*.
//! It has no successor, but is otherwise a move: it blocks, can be blocked, and rules out deadlock.
//!
//! An edge whose guard or channel makes an invalid evaluation counts as enabled, on all channels of
//! the place's [extent](Place::extent), and makes each candidate that includes it a faulty move.
//! Such a sender needs no partner: it is a candidate alone, on the first of those channels, and
//! meets the committed rule also if a committed process has an edge whose receiving extent overlaps
//! its own.

use crate::{
    Affine, ChannelId, ClockId, EdgeId, EventId, Expr, Formula, FreeVariable, Function, Guard, Id,
    LocationId, Place, ProcessId, Slot, SlotId, Span, Statement, Variable,
};

/// A closed system of timed automata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Network {
    /// All integers.
    pub slots: Vec<Slot>,
    /// The declared variables and constant tables, other than those of functions.
    pub variables: Vec<Variable>,
    /// All clocks.
    pub clocks: Vec<Clock>,
    /// All channels.
    pub channels: Vec<Channel>,
    /// The events that interactions are made of.
    pub events: Vec<Event>,
    /// Synchronisations among any number of processes.
    pub interactions: Vec<Interaction>,
    /// All functions; one local to a template stands here once for each process.
    pub functions: Vec<Function>,
    /// The automata.
    pub processes: Vec<Process>,
    /// The channel priority of a move without a channel.
    pub default_priority: i32,
    /// Expressions that mostly grow along runs. They are hints, and change no verdict.
    pub progress: Vec<Expr>,
    /// The sentences that [`FaultKind::Stated`](crate::FaultKind::Stated) and its like refer to.
    pub messages: Vec<String>,
    /// Which paths count.
    pub conventions: Conventions,
    /// Reals that are fixed for a whole run, and that clocks can [stand for](Clock::fixed).
    pub parameters: Vec<FreeVariable>,
    /// What the parameters meet, the demand that none is negative included.
    pub assumption: Formula,
    /// The signals of a [network of phases](crate::phases).
    pub observables: Vec<FreeVariable>,
}

/// What a language takes for granted about whole paths. None of it matters to reachability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    /// A path idles only from a state in which no move is possible, now or after any delay.
    pub restless: bool,
    /// A path with infinitely many moves counts only if time diverges on it.
    pub divergent_cycles: bool,
    /// To weak fairness, a process that could only receive is one that cannot move.
    pub passive_receivers: bool,
}

impl Network {
    /// The most loop rounds that one guard, update or predicate may take. More gives no verdict.
    pub const MAX_LOOP_ROUNDS: u32 = 50_000_000;

    /// Adds a slot.
    pub fn add_slot(&mut self, slot: Slot) -> SlotId {
        self.slots.push(slot);
        SlotId::new(self.slots.len() - 1)
    }

    /// The edge that `at` names.
    pub fn edge(&self, at: EdgeRef) -> &Edge {
        &self.processes[at.process].edges[at.edge]
    }

    /// The edges of all processes.
    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        self.processes.iter_mut().flat_map(|process| &mut process.edges)
    }

    /// Each process with its id.
    pub fn processes(&self) -> impl Iterator<Item = (ProcessId, &Process)> {
        self.processes.iter().enumerate().map(|(index, process)| (ProcessId::new(index), process))
    }

    /// Whether two moves can differ in priority.
    pub fn has_priorities(&self) -> bool {
        self.channels.iter().any(|channel| channel.priority != self.default_priority)
            || self.processes.windows(2).any(|pair| pair[0].priority != pair[1].priority)
    }

    /// Whether some edge has another [`Precedence`] than the default.
    pub fn has_precedence(&self) -> bool {
        let mut edges = self.processes.iter().flat_map(|process| &process.edges);
        edges.any(|edge| edge.precedence != Precedence::default())
    }

    /// Whether some location is [transient](Urgency::Transient).
    pub fn has_hidden_states(&self) -> bool {
        let mut locations = self.processes.iter().flat_map(|process| &process.locations);
        locations.any(|location| location.urgency == Urgency::Transient)
    }

    /// Whether some location is a [phase](crate::phases).
    pub fn has_phases(&self) -> bool {
        let mut locations = self.processes.iter().flat_map(|process| &process.locations);
        locations.any(|location| location.assertion.is_some())
    }

    /// Whether some clock is [fixed](Clock::fixed).
    pub fn has_fixed_clocks(&self) -> bool {
        self.clocks.iter().any(|clock| clock.fixed.is_some())
    }

    /// Whether some location can stop a clock.
    pub fn has_stopwatches(&self) -> bool {
        let locations = self.processes.iter().flat_map(|process| &process.locations);
        locations.flat_map(|location| &location.rates).any(|rate| rate.value != Expr::Const(1))
    }
}

/// A clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    /// The full name, as a query would write it.
    pub name: String,
    /// The process that it is local to.
    pub owner: Option<ProcessId>,
    /// With a term over the parameters, the clock always has that value, which may be negative. It
    /// occurs only in differences: that is how a bound is parametric or not a whole number.
    pub fixed: Option<Affine>,
    /// Its declaration.
    pub span: Span,
}

/// A channel. Those of one array are consecutive and differ only in name and priority.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    /// The full name: `go[2]`.
    pub name: String,
    /// Who takes part.
    pub kind: ChannelKind,
    /// Whether time stops while it can be used.
    pub urgent: bool,
    /// Higher blocks lower.
    pub priority: i32,
}

/// Who takes part in a synchronisation on a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    /// A sender and one receiver.
    Binary,
    /// A sender and every process that can receive, perhaps none.
    Broadcast,
}

/// A name that edges carry in order to take part in interactions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The name.
    pub name: String,
}

/// A joint move of distinct processes. Updates run in the order of the participants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interaction {
    /// Who takes part.
    pub participants: Vec<Participant>,
    /// Its declaration.
    pub span: Span,
}

/// One process's part in an interaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Participant {
    /// The process.
    pub process: ProcessId,
    /// The event that its edge carries.
    pub event: EventId,
    /// When it has to take part.
    pub attendance: Attendance,
}

/// When a participant has to take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// Always.
    Required,
    /// If an edge with its event leaves its location, enabled or not.
    IfPresent,
}

/// One automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// The name, as a query would write it: `Train(2)`.
    pub name: String,
    /// Its locations.
    pub locations: Vec<Location>,
    /// Where it may start; never empty.
    pub initial: Vec<LocationId>,
    /// Its edges.
    pub edges: Vec<Edge>,
    /// Higher blocks lower, where channel priorities are equal.
    pub priority: i32,
    /// Sets of [phases](crate::phases) in none of which it may stay for ever.
    pub must_leave: Vec<Vec<LocationId>>,
    /// Its declaration.
    pub span: Span,
}

/// A control state of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// What traces call it. Frontends make one up where the model gives none.
    pub name: String,
    /// What holds while the process is here.
    pub invariant: Guard,
    /// The clocks that may stand still here.
    pub rates: Vec<Rate>,
    /// Whether time may pass here.
    pub urgency: Urgency,
    /// What the observables meet here, if it is a [phase](crate::phases).
    pub assertion: Option<Formula>,
    /// Its declaration.
    pub span: Span,
}

impl Location {
    /// The name of the location in which a process does not exist: not yet, or not any more. It
    /// means nothing special, but traces leave such a process out.
    pub const DORMANT: &str = "(dormant)";
}

/// How fast a clock runs in a location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rate {
    /// The clock.
    pub clock: Place<ClockId>,
    /// 0 or 1; anything else is a fault.
    pub value: Expr,
    /// Its text.
    pub span: Span,
}

/// What a location does to time and to other processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Time may pass.
    #[default]
    Normal,
    /// Time stands still.
    Urgent,
    /// Time stands still, and the next move includes a committed process.
    Committed,
    /// Committed, and the state is *hidden*: [queries](crate::Query) do not see it.
    Transient,
}

impl Urgency {
    /// Whether the committed rule applies to it.
    #[inline]
    pub fn is_committed(self) -> bool {
        self >= Self::Committed
    }
}

/// What makes the moves of an edge give way to others, besides priorities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Precedence {
    /// A move has that of its first edge. Above 0, it waits until nothing else will ever happen.
    pub patience: u8,
    /// Settles the choice among the edges of one process: higher blocks lower.
    pub rank: i32,
}

/// A transition of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Where it starts.
    pub source: LocationId,
    /// Where it ends.
    pub target: LocationId,
    /// When it is enabled.
    pub guard: Guard,
    /// With whom it moves.
    pub sync: Sync,
    /// What it changes. There is no `Return` outside functions.
    pub update: Vec<Statement>,
    /// What blocks it.
    pub precedence: Precedence,
    /// The statement that it stands for, on one line, in a language of statements. A trace then
    /// shows this in place of locations. Empty for an edge that is not worth showing.
    pub text: Option<String>,
    /// What else a trace says of it: the values of a `select`, or the name of a lone event.
    pub note: Option<String>,
    /// Its declaration.
    pub span: Span,
}

impl Edge {
    /// The numbers of the channels that it may use.
    pub fn channels(&self) -> std::ops::Range<usize> {
        match &self.sync {
            Sync::Send(place) | Sync::Receive(place) => {
                let extent = place.extent().expect("a channel has a fixed base");
                *extent.start()..extent.end() + 1
            }
            Sync::Internal | Sync::Event(_) => 0..0,
        }
    }

    /// An internal edge that is always enabled and changes nothing.
    pub fn new(source: LocationId, target: LocationId, span: Span) -> Self {
        Self {
            source,
            target,
            guard: Vec::new(),
            sync: Sync::Internal,
            update: Vec::new(),
            precedence: Precedence::default(),
            text: None,
            note: None,
            span,
        }
    }
}

/// With whom an edge moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sync {
    /// Alone.
    Internal,
    /// As the sender on a channel.
    Send(Place<ChannelId>),
    /// As a receiver on a channel.
    Receive(Place<ChannelId>),
    /// In the interactions that list its process with this event.
    Event(EventId),
}

/// An edge of a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeRef {
    /// Its process.
    pub process: ProcessId,
    /// The edge within that.
    pub edge: EdgeId,
}
