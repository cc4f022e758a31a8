//! Conditions on data and clocks: convex ones for the model, any Boolean mix for queries.

use crate::{ClockId, Expr, Place, Span};

/// How a clock is compared with its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `==`
    Equal,
    /// `>=`
    GreaterOrEqual,
    /// `>`
    Greater,
}

/// `clock ~ bound`, or `clock - minus ~ bound`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClockConstraint {
    /// The clock compared.
    pub clock: Place<ClockId>,
    /// The clock subtracted from it.
    pub minus: Option<Place<ClockId>>,
    /// The comparison.
    pub relation: Relation,
    /// Any data expression.
    pub bound: Expr,
}

/// A guard or an invariant: conjuncts read from left to right, up to the first false one.
pub type Guard = Vec<Conjunct>;

/// One part of a guard or invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conjunct {
    /// The conjunct holds, unread, where this is false. That is how `v == 0 || x > 2` is convex.
    pub when: Option<Expr>,
    /// What it requires.
    pub test: Test,
    /// How the model wrote it, on one line, to tell a user what blocks a process.
    pub text: String,
    /// Where the model wrote it.
    pub span: Span,
}

/// What a conjunct requires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// That an expression is true.
    Data(Expr),
    /// That a clock constraint holds.
    Clock(ClockConstraint),
}

/// A property of one state. Operands are read from left to right until the result is settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// An expression is true. Frontends put all that mentions no clock into as few as they can.
    Data(Expr),
    /// A clock constraint holds.
    Clock(ClockConstraint),
    /// No move is possible, now or after any delay.
    Deadlock,
    /// The opposite.
    Not(Box<Predicate>),
    /// All hold.
    And(Vec<Predicate>),
    /// At least one holds.
    Or(Vec<Predicate>),
}

impl Predicate {
    /// Holds everywhere.
    pub const TRUE: Self = Self::Data(Expr::Const(1));

    /// The opposite predicate.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Whether `test` is true of any `Data`, `Clock` or `Deadlock` in it.
    pub fn any_atom(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(inner) => inner.any_atom(test),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(|part| part.any_atom(test)),
            atom => test(atom),
        }
    }
}
