//! Why a trace is not evidence.

use thiserror::Error;

/// The first flaw in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("after {steps} valid steps, {flaw}")]
pub struct Rejection {
    /// How many steps replayed before it.
    pub steps: usize,
    /// What is wrong.
    pub flaw: Flaw,
}

/// What the interpreter cannot work out. It says nothing about the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Limit {
    /// See [`Network::MAX_LOOP_ROUNDS`](tockwise_ir::Network::MAX_LOOP_ROUNDS).
    #[error("an evaluation takes too many loop rounds")]
    LoopRounds,
    /// A time outgrew [`Time`](tockwise_ir::Time).
    #[error("a time does not fit in a fraction of 128-bit integers")]
    Precision,
    /// The network breaks the rule of [`Require`](tockwise_ir::Statement::Require).
    #[error("a requirement stands outside the update of an edge")]
    StrayRequirement,
}

/// A way in which a start, a delay, a move or an ending is not what it claims to be.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Flaw {
    /// A trace is given for a network with phases or fixed clocks, or a behaviour for one that is
    /// not a network of phases.
    #[error("evidence of this kind says nothing about such a network")]
    WrongNetwork,
    /// The start is not one initial location for each process.
    #[error("the processes are not in initial locations")]
    NotInitial,
    /// A delay is negative, or has no positive denominator.
    #[error("a delay is not a non-negative fraction")]
    BadDelay,
    /// Time passes in an urgent or committed location of this process.
    #[error("time passes while `{0}` is in an urgent or committed location")]
    UrgentLocation(String),
    /// Time passes while this urgent channel can be used.
    #[error("time passes while the urgent channel `{0}` can be used")]
    UrgentChannel(String),
    /// An invariant is false at the start, after a delay or after a move.
    #[error("the invariant `{text}` of `{process}` does not hold")]
    Invariant {
        /// Whose it is.
        process: String,
        /// The false conjunct.
        text: String,
    },
    /// A process or edge number is beyond its table.
    #[error("a move names an edge that does not exist")]
    NoSuchEdge,
    /// An edge of this process does not leave its location.
    #[error("`{0}` takes an edge that does not leave its location")]
    WrongSource(String),
    /// A guard is false.
    #[error("the guard `{text}` of `{process}` does not hold")]
    Guard {
        /// Whose it is.
        process: String,
        /// The false conjunct.
        text: String,
    },
    /// The edges are enabled, but one is missing, surplus, out of order or on another channel.
    #[error("the edges do not make up a whole synchronisation")]
    NotACandidate,
    /// The move passes over this committed process.
    #[error("`{0}` is committed, but the move includes no committed process")]
    Committed(String),
    /// A store outside the range of this slot disables the move.
    #[error("the move is disabled by a store outside the range of `{0}`")]
    Disabled(String),
    /// A requirement in its updates disables the move.
    #[error("the move is disabled by a requirement that does not hold")]
    Unmet,
    /// A move with less patience is possible, now or after some delay.
    #[error("the move has to wait for one with less patience")]
    Impatient,
    /// Another move has an edge of higher rank.
    #[error("the move is blocked by one of higher rank")]
    Outranked,
    /// Another move has a higher priority.
    #[error("the move is blocked by one of higher priority")]
    Blocked,
    /// An evaluation is invalid where the trace does not say so.
    #[error("an evaluation is invalid: {0}")]
    Fault(String),
    /// Every evaluation is valid where the trace says that one is not.
    #[error("the claimed invalid evaluation does not occur")]
    NoFault,
    /// The last state does not settle the query.
    #[error("the last state does not settle the query")]
    NotAWitness,
    /// The ending is a claim about a state that no query sees.
    #[error("the last state is hidden")]
    Hidden,
    /// No ending of this kind settles a query of this kind.
    #[error("a trace with such an ending cannot settle this kind of query")]
    WrongEnding,
    /// The path is one that counts, but does not show what is asked.
    #[error("the path does not settle the query")]
    Unsettled,
    /// A loop has no steps, or a delay after them.
    #[error("the loop does not end with a move of its own")]
    BadLoop,
    /// The location of this process, or the value of this slot, differs between the ends of a loop.
    #[error("`{0}` is not the same at both ends of the loop")]
    LoopOpen(String),
    /// This clock differs between the ends of a loop in a way that may keep it from repeating.
    #[error("the clock `{0}` is not equivalent at both ends of the loop")]
    LoopDrifts(String),
    /// An invariant or urgency bounds time where the trace says that it passes for ever.
    #[error("time cannot pass for ever")]
    CannotIdle,
    /// The network lets a path idle only once nothing can move, and this process always can.
    #[error("the path idles although `{0}` can move")]
    Restless(String),
    /// A move is possible, or time can pass for ever, where the trace says that it is stuck.
    #[error("the last state is not a timelock")]
    NotStuck,
    /// Only fair paths count, and this process could move all along.
    #[error("the path is unfair to `{0}`")]
    Unfair(String),
    /// Only paths on which time diverges count, and the trace does not show that it does.
    #[error("time does not diverge")]
    Zeno,
    /// A behaviour has more or fewer values than there are parameters, or observables.
    #[error("there is not one value for each parameter and observable")]
    ValueCount,
    /// This parameter or observable has a value that is not of its sort.
    #[error("`{0}` has a value outside its type")]
    WrongSort(String),
    /// The parameters do not meet the assumption.
    #[error("the parameters break the assumption")]
    Assumption,
    /// A behaviour does not say how this process of the query admits it.
    #[error("`{0}` is left out")]
    LeftOut(String),
    /// A piece of a behaviour does not last a positive time.
    #[error("a piece has no positive length")]
    EmptyPiece,
    /// The observables do not meet the assertion of a phase.
    #[error("the assertion of `{process}.{phase}` does not hold")]
    Assertion {
        /// Whose it is.
        process: String,
        /// The phase.
        phase: String,
    },
    /// This process takes several edges between two pieces.
    #[error("`{0}` takes two edges at once")]
    MovesTwice(String),
    /// This process stays for ever in a set of phases that it must leave.
    #[error("`{0}` stays for ever in phases that it must leave")]
    NeverLeaves(String),
    /// The replay could not be finished.
    #[error(transparent)]
    Limit(#[from] Limit),
}
