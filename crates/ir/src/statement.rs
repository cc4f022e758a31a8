//! Updates and function bodies.

use std::sync::Arc;

use crate::{ClockId, Expr, FaultKind, Interval, Place, SlotId, Span};

/// One step of an update or of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Evaluates an expression for its effects.
    Eval(Expr),
    /// Stores `len` consecutive slots one by one from the first, each within its own range.
    Copy {
        /// The first slot written.
        target: Place<SlotId>,
        /// The first slot read. Where the two runs overlap, it is not before `target`.
        source: Place<SlotId>,
        /// How many.
        len: u32,
        /// Its text.
        span: Span,
    },
    /// Gives a clock a value.
    SetClock(Box<SetClock>),
    /// Runs the first list if the condition is true, else the second.
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// Repeats `body` and then `step` while `condition` is true.
    Loop {
        /// Tested before each round.
        condition: Expr,
        /// Whether the first round goes untested, as in `do … while`.
        skip_first_test: bool,
        /// What `Continue` cuts short.
        body: Vec<Statement>,
        /// What ends each round, as the third part of a C `for`. It has no jumps.
        step: Vec<Statement>,
        /// Its text.
        span: Span,
    },
    /// Runs `body` with each value of `range` in `slot`, rising, whatever `body` stores there.
    ForEach {
        /// The scratch slot of the loop variable.
        slot: SlotId,
        /// Its values.
        range: Interval,
        /// One round.
        body: Vec<Statement>,
        /// Its text.
        span: Span,
    },
    /// Leaves the nearest loop.
    Break,
    /// Ends the round of the nearest loop.
    Continue,
    /// Leaves the function. A result is stored in its slots beforehand.
    Return,
    /// A fault unless the expression is true.
    Assert(Expr, Span),
    /// An assertion that only [`Query::Assertions`](crate::Query::Assertions) asks about. Whatever
    /// the value, the update goes on.
    Expect(Expr, Span),
    /// The move does not exist unless the expression is true. Only in the update of an edge.
    Require(Expr),
    /// A fault.
    Fail(FaultKind, Span),
    /// Evaluates the values among the pieces, and adds the text to what a trace shows of the move.
    Print(Vec<Piece>),
}

/// Part of what a model prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// This text.
    Text(String),
    /// A value.
    Value(Expr, Notation),
}

/// How a value is printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notation {
    /// In decimal, with its sign.
    Signed,
    /// Its 32 bits as a number in this base: 8, 10 or 16.
    Unsigned(u32),
    /// As the character with that code.
    Character,
    /// As a value of [`Type::Named`](crate::Type::Named).
    Named(Arc<[String]>),
}

/// `clock = value`, or `clock = from + value`. A negative `value` is a fault in both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetClock {
    /// The clock written.
    pub clock: Place<ClockId>,
    /// The clock copied.
    pub from: Option<Place<ClockId>>,
    /// The value, or what is added to the copy.
    pub value: Expr,
    /// Its text.
    pub span: Span,
}

/// A function. It calls only functions that stand before it in the network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The full name, as a query would write it.
    pub name: String,
    /// Where arguments go.
    pub parameters: Vec<Parameter>,
    /// The first scratch slot of its result. With one, reaching the end of `body` is a fault.
    pub result: Option<SlotId>,
    /// Its statements. They set each local before reading it.
    pub body: Vec<Statement>,
    /// Its name in its declaration.
    pub span: Span,
}

/// The scratch slots that receive one argument. A reference is one slot holding an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The first.
    pub first: SlotId,
    /// How many.
    pub len: u32,
}
