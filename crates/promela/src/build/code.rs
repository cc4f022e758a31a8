//! Short ways to write IR, which fold what is known.

use tockwise_ir::{
    Assignment, Base, BinaryOp, Conjunct, Expr, Id, Index, Interval, Place, SlotId, Span,
    Statement, Test, UnaryOp, Yield,
};

pub(super) const FALSE: Expr = Expr::Const(0);
pub(super) const TRUE: Expr = Expr::Const(1);

pub(super) fn number(value: impl TryInto<i32>) -> Expr {
    Expr::Const(value.try_into().unwrap_or(i32::MAX))
}

/// An operation that cannot fail, and so needs no place in the text.
pub(super) fn apply(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr::binary(op, left, right, Span::default())
}

pub(super) fn equal(left: Expr, right: Expr) -> Expr {
    apply(BinaryOp::Equal, left, right)
}

pub(super) fn less(left: Expr, right: Expr) -> Expr {
    apply(BinaryOp::Less, left, right)
}

pub(super) fn greater(left: Expr, right: Expr) -> Expr {
    apply(BinaryOp::Greater, left, right)
}

pub(super) fn between(value: &Expr, range: Interval) -> Expr {
    let compare = |op, bound| apply(op, value.clone(), Expr::Const(bound));
    match range.count() {
        1 => compare(BinaryOp::Equal, range.low),
        _ => all([
            compare(BinaryOp::GreaterOrEqual, range.low),
            compare(BinaryOp::LessOrEqual, range.high),
        ]),
    }
}

pub(crate) fn not(operand: Expr) -> Expr {
    match operand {
        Expr::Binary(op, operands, span) if let Some(op) = op.opposite() => {
            Expr::Binary(op, operands, span)
        }
        operand => Expr::unary(UnaryOp::Not, operand, Span::default()),
    }
}

pub(crate) fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
    junction(operands, false, Expr::And)
}

pub(crate) fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
    junction(operands, true, Expr::Or)
}

/// Takes `operands` up to the first that is known to be `decisive`.
fn junction(
    operands: impl IntoIterator<Item = Expr>,
    decisive: bool,
    join: fn(Vec<Expr>) -> Expr,
) -> Expr {
    let mut kept = Vec::new();
    for operand in operands {
        match operand.constant() {
            Some(value) if (value != 0) != decisive => {}
            Some(_) => {
                kept.push(number(decisive));
                break;
            }
            None => kept.push(operand),
        }
    }
    match &kept[..] {
        [] => number(!decisive),
        [only] if only.is_truth() => kept.remove(0),
        _ => join(kept),
    }
}

pub(super) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition.constant() {
        Some(0) => otherwise,
        Some(_) => then,
        None => Expr::Conditional(Box::new([condition, then, otherwise])),
    }
}

/// The value of the first case whose test holds.
pub(super) fn first_value(cases: Vec<(Expr, Expr)>, otherwise: Expr) -> Expr {
    cases.into_iter().rfold(otherwise, |rest, (test, value)| conditional(test, value, rest))
}

/// Runs the first case whose test holds.
pub(super) fn first_case(
    cases: Vec<(Expr, Vec<Statement>)>,
    otherwise: Vec<Statement>,
) -> Vec<Statement> {
    cases.into_iter().rfold(otherwise, |rest, (test, body)| match test.constant() {
        Some(0) => rest,
        Some(_) => body,
        None => vec![Statement::If(test, body, rest)],
    })
}

pub(super) fn only_if(test: Expr, body: Vec<Statement>) -> Vec<Statement> {
    first_case(vec![(test, body)], Vec::new())
}

pub(super) fn repeat(condition: Expr, body: Vec<Statement>, span: Span) -> Statement {
    Statement::Loop { condition, skip_first_test: false, body, step: Vec::new(), span }
}

pub(super) fn store(
    target: Place<SlotId>,
    op: Option<BinaryOp>,
    value: Expr,
    span: Span,
) -> Statement {
    Statement::Eval(Expr::Assign(Box::new(Assignment {
        target,
        op,
        value,
        yields: Yield::New,
        span,
    })))
}

/// A store that cannot fail.
pub(super) fn set(slot: SlotId, value: Expr) -> Statement {
    store(Place::fixed(slot), None, value, Span::default())
}

pub(super) fn add(target: Place<SlotId>, amount: i32) -> Statement {
    let op = if amount < 0 { BinaryOp::Subtract } else { BinaryOp::Add };
    store(target, Some(op), Expr::Const(amount.abs()), Span::default())
}

/// The place `count` further on.
pub(super) fn further<I: Id>(mut place: Place<I>, count: usize) -> Place<I> {
    if let Base::Fixed(first) = &mut place.base {
        *first = first.plus(count);
    }
    place
}

/// Element `value` of the array at `place`.
pub(super) fn element<I: Id>(
    mut place: Place<I>,
    value: Expr,
    range: Interval,
    stride: u32,
    span: Span,
) -> Place<I> {
    match value.constant() {
        Some(index) if range.contains(index) => {
            further(place, (index - range.low) as usize * stride as usize)
        }
        _ => {
            place.indices.push(Index { value, range, stride, span });
            place
        }
    }
}

/// The indices of an array of `length` elements.
pub(crate) fn indices(length: u32) -> Interval {
    Interval::new(0, length as i32 - 1)
}

pub(super) fn conjunct(test: Expr, text: impl Into<String>, span: Span) -> Conjunct {
    Conjunct { when: None, test: Test::Data(test), text: text.into(), span }
}
