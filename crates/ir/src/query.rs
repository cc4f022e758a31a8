//! Questions about a network.

use crate::{ClockId, Expr, Predicate};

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
    /// `ltl { f }`: every run satisfies `f`.
    Ltl(Ltl),
    /// `sup{p}: e, …` or `inf{p}: e, …`.
    Extremes(Measure),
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
