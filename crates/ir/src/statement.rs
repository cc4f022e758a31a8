//! Updates and function bodies.

use crate::{ClockId, Expr, Interval, Place, SlotId, Span};

/// One step of an update or of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Evaluates an expression for its effects.
    Eval(Expr),
    /// Stores `len` consecutive slots one by one, each within its own range.
    Copy {
        /// The first slot written.
        target: Place<SlotId>,
        /// The first slot read. The two runs are the same or do not overlap.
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
