//! Networks of phase automata, and what they mean.
//!
//! A *phase* is a location with an [assertion](crate::Location::assertion) on the observables. In a
//! network of phases every location is one. Its edges are internal, its guards and invariants test
//! only clocks, its updates only reset clocks to 0, and each running clock belongs to one process.
//!
//! A *behaviour* gives the parameters values that meet the [assumption](crate::Network::assumption),
//! and cuts all of time into pieces of positive length, finitely many in any bounded stretch. Each
//! observable has one value on each piece. A process *admits* a behaviour if it can start in an
//! initial phase and take at most one edge between two pieces, such that:
//!
//! - the values on each piece meet the assertion of its phase;
//! - the invariant of its phase holds from the start of each piece to its end, both included;
//! - the guard of an edge holds when it is taken;
//! - it stays within none of its [`must_leave`](crate::Process::must_leave) sets for ever.
//!
//! A piece can be cut in two, so a process can also move while no observable changes.

use crate::{Affine, EdgeRef, Formula, LocationId, ProcessId, Region, Relation, Time};

/// What a model says beyond its network of phases. No verdict depends on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// One for each process, in order.
    pub components: Vec<Component>,
    /// The parameters that were given a value, and so are none of the network.
    pub constants: Vec<(String, Time)>,
}

/// How a model declares one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    /// Whether the process admits what breaks a requirement, and not what a premise allows.
    pub is_requirement: bool,
    /// The countertrace that it was compiled from, unless the model draws it.
    pub forbidden: Option<Vec<Chop>>,
}

/// One interval of a countertrace over the observables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chop {
    /// What holds throughout; the interval is then not a point.
    pub state: Option<Formula>,
    /// A bound on its length, over the parameters.
    pub length: Option<(Relation, Affine)>,
}

/// A question about the behaviours that some processes of a network of phases all admit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PhaseQuery {
    /// The processes that describe the system.
    pub premises: Vec<ProcessId>,
    /// Whether they are to be taken up in just that order.
    pub ordered: bool,
    /// One more process, which describes what is asked about: a negated requirement, say.
    pub subject: Option<ProcessId>,
    /// What is claimed for all values of the parameters that meet the assumption.
    pub claim: Claim,
}

/// What a [`PhaseQuery`] claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// There is no such behaviour.
    Impossible,
    /// There is one.
    Possible,
}

/// A behaviour, with the way in which each process of a query admits it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// The value of each parameter.
    pub parameters: Vec<Time>,
    /// Where each of those processes starts.
    pub initial: Vec<(ProcessId, LocationId)>,
    /// At least one piece.
    pub pieces: Vec<Stretch>,
    /// The pieces from this one on repeat for ever, with the same lengths and edges.
    pub repeat_from: usize,
}

/// One piece of a [`Behaviour`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The value of each observable.
    pub values: Vec<Time>,
    /// Its length.
    pub length: Time,
    /// The edges taken at its end.
    pub edges: Vec<EdgeRef>,
}

/// What a parametric or compositional engine has to add to a verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// A behaviour that refutes an `Impossible`, or is an example of a `Possible`.
    pub behaviour: Option<Behaviour>,
    /// Values of the parameters that refute a `Possible`.
    pub parameters: Option<Vec<Time>>,
    /// The processes that a proof of emptiness, or of `A[] p`, rests on.
    pub core: Option<Core>,
    /// Where the query holds, if that was asked.
    pub regions: Option<Regions>,
}

/// Some processes that are enough for a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Core {
    /// They, without the subject of the query.
    pub processes: Vec<ProcessId>,
    /// Whether the proof was refuted without each one of them.
    pub minimal: bool,
}

/// The values of the parameters for which a query holds, within the assumption.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Regions {
    /// Just these.
    Exact(Region),
    /// At least the first and at most the second.
    Between(Region, Region),
}
