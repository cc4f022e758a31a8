//! Integer expressions. Parts are evaluated in the order in which their fields stand here.
//!
//! Any value but 0 counts as true. Only the expressions of an update may write anything but
//! scratch slots; frontends see to that.

use crate::{
    BinaryOp, ClockId, FunctionId, Id, Interval, LocationId, ProcessId, SlotId, Span, Statement,
    UnaryOp,
};

/// An expression with a 32-bit value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// A number.
    Const(i32),
    /// The value in a slot.
    Load(Place<SlotId>),
    /// The number of a slot, to pass as a reference.
    SlotAddress(Place<SlotId>),
    /// The number of a clock, to pass as a reference.
    ClockAddress(Place<ClockId>),
    /// 1 if the process is at the location, else 0. An update sees the source locations.
    At(ProcessId, LocationId),
    /// An operator with one operand.
    Unary(UnaryOp, Box<Expr>, Span),
    /// An operator with two operands.
    Binary(BinaryOp, Box<[Expr; 2]>, Span),
    /// 1 if all are true, else 0. Stops at the first false one.
    And(Vec<Expr>),
    /// 1 if any is true, else 0. Stops at the first true one.
    Or(Vec<Expr>),
    /// `a ? b : c`
    Conditional(Box<[Expr; 3]>),
    /// A store.
    Assign(Box<Assignment>),
    /// A call.
    Call(Box<Call>),
    /// A loop over the values of a bound variable.
    Quantified(Box<Quantified>),
    /// 1 if the two runs of this many slots hold the same values, else 0.
    SameSlots(Box<[Place<SlotId>; 2]>, u32),
    /// Runs the statements, none of which leaves them by a jump, and then evaluates the expression.
    After(Vec<Statement>, Box<Expr>),
}

impl Expr {
    /// The value in one fixed slot.
    pub fn slot(slot: SlotId) -> Self {
        Self::Load(Place::fixed(slot))
    }

    /// `left op right`, worked out now where both are numbers and the result is valid.
    pub fn binary(op: BinaryOp, left: Self, right: Self, span: Span) -> Self {
        match left.constant().zip(right.constant()).map(|(a, b)| op.apply(a, b)) {
            Some(Ok(value)) => Self::Const(value),
            _ => Self::Binary(op, Box::new([left, right]), span),
        }
    }

    /// `op operand`, worked out now where that is a number and the result is valid.
    pub fn unary(op: UnaryOp, operand: Self, span: Span) -> Self {
        match operand.constant().map(|value| op.apply(value)) {
            Some(Ok(value)) => Self::Const(value),
            _ => Self::Unary(op, Box::new(operand), span),
        }
    }

    /// Whether its form shows that its value is 0 or 1.
    pub fn is_truth(&self) -> bool {
        match self {
            Self::Binary(op, ..) => op.opposite().is_some(),
            Self::Unary(op, ..) => *op == UnaryOp::Not,
            _ => matches!(self, Self::Const(0 | 1) | Self::At(..) | Self::And(_) | Self::Or(_)),
        }
    }

    /// Its value, if it is a plain number.
    pub fn constant(&self) -> Option<i32> {
        match *self {
            Self::Const(value) => Some(value),
            _ => None,
        }
    }
}

/// A slot, clock or channel: its number is the base plus what each index adds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place<I> {
    /// Where counting starts.
    pub base: Base<I>,
    /// The indices that are known only at run time. Frontends fold the others into the base.
    pub indices: Vec<Index>,
}

/// Where a place starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base<I> {
    /// At a known id. A channel's base always is one.
    Fixed(I),
    /// This far past the id that the expression gives: behind a reference, say. That id comes
    /// unchanged from an [`Expr::SlotAddress`] or [`Expr::ClockAddress`]; nothing computes with it.
    Computed(Box<Expr>, u32),
}

impl<I: Id> Place<I> {
    /// Exactly `id`.
    pub fn fixed(id: I) -> Self {
        Self { base: Base::Fixed(id), indices: Vec::new() }
    }

    /// The one id that it names, if that is known before running.
    pub fn as_fixed(&self) -> Option<I> {
        match self.base {
            Base::Fixed(id) if self.indices.is_empty() => Some(id),
            _ => None,
        }
    }

    /// The numbers from its base to the last id that its indices can reach, if the base is fixed.
    pub fn extent(&self) -> Option<std::ops::RangeInclusive<usize>> {
        let Base::Fixed(first) = self.base else {
            return None;
        };
        let reach = |index: &Index| (index.range.count() as usize - 1) * index.stride as usize;
        Some(first.index()..=first.index() + self.indices.iter().map(reach).sum::<usize>())
    }
}

/// Adds `(value - range.low) * stride` to a place. A value outside `range` is a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    /// The index.
    pub value: Expr,
    /// The valid indices; never empty.
    pub range: Interval,
    /// The size of one element.
    pub stride: u32,
    /// The text of the access.
    pub span: Span,
}

/// `target = value`, or `target op= value`, which reads the target after evaluating `value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// The slot written.
    pub target: Place<SlotId>,
    /// How the old value and `value` are combined.
    pub op: Option<BinaryOp>,
    /// The right-hand side.
    pub value: Expr,
    /// The value of the whole expression.
    pub yields: Yield,
    /// Its text.
    pub span: Span,
}

/// Which value of its target an assignment has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// The one stored.
    New,
    /// The one replaced, as in `i++`.
    Old,
}

/// Evaluates all arguments, then stores them in the parameters, then runs the body.
///
/// Its value is that of the function's result slot, or 0 if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The function called.
    pub function: FunctionId,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Its text.
    pub span: Span,
}

/// What is passed for one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// One integer, which may be an address.
    Value(Expr),
    /// As many slots as the parameter has, from this place on.
    Copy(Place<SlotId>),
}

/// Evaluates `body` with each value of `range` in `slot`, rising.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantified {
    /// How the results are combined.
    pub fold: Fold,
    /// The scratch slot of the bound variable.
    pub slot: SlotId,
    /// Its values.
    pub range: Interval,
    /// The expression.
    pub body: Expr,
    /// Its text.
    pub span: Span,
}

/// How a quantifier combines its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// As [`Expr::And`].
    All,
    /// As [`Expr::Or`].
    Any,
    /// By adding.
    Sum,
}
