//! Questions about a network.
//!
//! A *maximal path* starts in an initial state, and is one of these:
//!
//! - it has infinitely many moves, whether or not time diverges;
//! - after its last move, it lets time pass for ever: it *idles*;
//! - after its last move, it comes to a state from which no move is possible, now or after any
//!   delay, while the invariants or urgency bound time: it is *stuck*. All the delays that are
//!   possible from there count as part of it.
//!
//! A predicate is judged in every state of a path, also during delays. A path that runs into an
//! invalid evaluation is not maximal. The [`Conventions`](crate::Conventions) of a network can rule
//! out more paths.
//!
//! No query sees a [hidden](crate::Urgency::Transient) state, and nothing is evaluated there: a path
//! is judged as if such states were left out. One that goes on for ever in hidden states repeats
//! its last visible state, except that it does not pass the `p` of `E[]<> p` again. One that is
//! stuck in a hidden state is not maximal. No hidden state excuses a process from moving fairly.

use crate::{Buchi, ClockId, Expr, PhaseQuery, Predicate, Relation};

/// A question about a network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// `E<> p`: some reachable state satisfies `p`.
    Reachable(Predicate),
    /// `A[] p`: every reachable state satisfies `p`.
    Invariant(Predicate),
    /// `E[] p`: `p` holds all along some maximal path.
    PotentiallyAlways(Predicate),
    /// `A<> p`: `p` holds somewhere on every maximal path.
    Inevitable(Predicate),
    /// `p --> q`: `A<> q` holds in every reachable state that satisfies `p`.
    LeadsTo(Predicate, Predicate),
    /// `p -->[<=t] q`: never does more than `t` pass after `p` without `q`. `t` is not negative.
    BoundedResponse(Predicate, i32, Predicate),
    /// `E[]<> p`: some run of infinitely many moves passes `p` infinitely often.
    Recurrent(Predicate),
    /// `ltl { f }`: every maximal path satisfies `f`, reading the last state again and again if it
    /// has only finitely many moves. The automaton accepts exactly what does not satisfy `f`.
    Ltl(Ltl, Buchi),
    /// `sup{p}: e, …` or `inf{p}: e, …`.
    Extremes(Measure),
    /// No unblocked move from a reachable state meets a false [`Statement::Expect`], or has a fault
    /// that [is an assertion](crate::FaultKind::is_assertion). Hidden states count here.
    ///
    /// [`Statement::Expect`]: crate::Statement::Expect
    Assertions,
    /// Every run of infinitely many moves passes `p` infinitely often. `p` is `Predicate::Data`.
    Progress(Predicate),
    /// Neither `E<> reached` nor `E[]<> repeated` holds. Both are `Predicate::Data`.
    Never {
        /// What no state may satisfy.
        reached: Predicate,
        /// What no run may pass infinitely often.
        repeated: Predicate,
    },
    /// `dc { not (part; …) }`: no initial stretch of time of any run can be chopped into these parts.
    /// States in which no time passes play no role.
    Countertrace(Vec<Part>),
    /// The only kind of query on a [network of phases](crate::phases).
    Phases(PhaseQuery),
}

/// One interval of a [`Query::Countertrace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What is true throughout; the interval is then not a point. With none it may be anything.
    pub state: Option<Expr>,
    /// A bound on its length, other than `Equal`.
    pub length: Option<(Relation, i32)>,
}

/// Which maximal paths count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// Only weakly fair ones: each process moves again and again, or again and again passes a state
    /// in which it is part of no unblocked move. A stuck path is fair. Every finite run can go on
    /// fairly, so this matters only to queries about whole paths.
    pub fair: bool,
    /// Only those on which time diverges. Then a state counts as reachable only if it lies on one.
    pub non_zeno: bool,
}

/// The extreme values of some quantities over the reachable states that satisfy a predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measure {
    /// Which extreme.
    pub direction: Direction,
    /// The states that count.
    pub among: Predicate,
    /// What is measured, each with its text.
    pub quantities: Vec<(String, Quantity)>,
}

/// Which extreme is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The least upper bound.
    Supremum,
    /// The greatest lower bound.
    Infimum,
}

/// Something with a value in each state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// An integer.
    Data(Expr),
    /// A clock.
    Clock(ClockId),
}

/// A formula of linear temporal logic over the initial state and the state after each move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ltl {
    /// An expression is true now.
    Atom(Expr),
    /// `!f`
    Not(Box<Ltl>),
    /// `f && g`
    And(Box<[Ltl; 2]>),
    /// `f || g`
    Or(Box<[Ltl; 2]>),
    /// `f <-> g`
    Equivalent(Box<[Ltl; 2]>),
    /// `X f`
    Next(Box<Ltl>),
    /// `<> f`
    Eventually(Box<Ltl>),
    /// `[] f`
    Always(Box<Ltl>),
    /// `f U g`
    Until(Box<[Ltl; 2]>),
    /// `f W g`: as `U`, or `f` for ever.
    WeakUntil(Box<[Ltl; 2]>),
    /// `f V g`: `g` up to and including the first `f`, or for ever.
    Release(Box<[Ltl; 2]>),
}

impl Ltl {
    /// Whether it has an `X`, and so can tell how often a state repeats.
    pub fn has_next(&self) -> bool {
        match self {
            Self::Atom(_) => false,
            Self::Next(_) => true,
            Self::Not(inner) | Self::Eventually(inner) | Self::Always(inner) => inner.has_next(),
            Self::And(pair)
            | Self::Or(pair)
            | Self::Equivalent(pair)
            | Self::Until(pair)
            | Self::WeakUntil(pair)
            | Self::Release(pair) => pair.iter().any(Self::has_next),
        }
    }
}
