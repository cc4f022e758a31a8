//! Short ways to write flat code. They fold what is known, but drop nothing that can fault.

use tockwise_ir::{
    Assignment, Base, BinaryOp, Conjunct, Expr, FaultKind, Id, Index, Interval, Place, SlotId,
    Span, Statement, Test, UnaryOp, Yield,
};

/// 0
pub const FALSE: Expr = Expr::Const(0);
/// 1
pub const TRUE: Expr = Expr::Const(1);

/// An expression whose evaluation is a fault.
pub fn fault(kind: FaultKind, span: Span) -> Expr {
    Expr::After(vec![Statement::Fail(kind, span)], Box::new(FALSE))
}

/// What goes wrong, if `expr` is a [`fault`].
pub fn as_fault(expr: &Expr) -> Option<FaultKind> {
    match expr {
        Expr::After(statements, _) if let [Statement::Fail(kind, _)] = statements[..] => Some(kind),
        _ => None,
    }
}

/// `left op right`, for an operation that needs no place in the text.
pub fn apply(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    binary(op, left, right, Span::default())
}

/// `left op right`
pub fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    use BinaryOp::{Add, Multiply, Subtract, WrappingAdd, WrappingMultiply, WrappingSubtract};
    match (op, left.constant(), right.constant()) {
        (Add | WrappingAdd, Some(0), _) | (Multiply | WrappingMultiply, Some(1), _) => right,
        (Add | WrappingAdd | Subtract | WrappingSubtract, _, Some(0))
        | (Multiply | WrappingMultiply, _, Some(1)) => left,
        _ => Expr::binary(op, left, right, span),
    }
}

/// `value op number`
pub fn with(value: &Expr, op: BinaryOp, number: i32) -> Expr {
    apply(op, value.clone(), Expr::Const(number))
}

/// `value == number`
pub fn is(value: &Expr, number: i32) -> Expr {
    with(value, BinaryOp::Equal, number)
}

/// `!operand`
pub fn not(operand: Expr) -> Expr {
    match operand {
        Expr::Binary(op, operands, span) if let Some(op) = op.opposite() => {
            Expr::Binary(op, operands, span)
        }
        Expr::Unary(UnaryOp::Not, inner, _) => all([*inner]),
        Expr::And(mut parts) | Expr::Or(mut parts) if parts.len() == 1 => not(parts.remove(0)),
        operand => Expr::unary(UnaryOp::Not, operand, Span::default()),
    }
}

/// `a && b && …`, which is 0 or 1 also with one operand.
pub fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
    junction(false, operands)
}

/// `a || b || …`, which is 0 or 1 also with one operand.
pub fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
    junction(true, operands)
}

/// [`any`] if a true operand is `decisive`, else [`all`].
pub fn junction(decisive: bool, operands: impl IntoIterator<Item = Expr>) -> Expr {
    let mut kept = Vec::new();
    for operand in operands {
        match operand {
            Expr::Const(value) if (value != 0) != decisive => {}
            Expr::Const(_) => {
                kept.push(Expr::Const(decisive.into()));
                break;
            }
            Expr::And(parts) if !decisive || parts.len() == 1 => kept.extend(parts),
            Expr::Or(parts) if decisive || parts.len() == 1 => kept.extend(parts),
            operand => kept.push(operand),
        }
    }
    match &kept[..] {
        [] => Expr::Const((!decisive).into()),
        [only] if only.is_truth() => kept.remove(0),
        [_, _, ..] if decisive => Expr::Or(kept),
        _ => Expr::And(kept),
    }
}

/// `test ? then : otherwise`
pub fn conditional(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    let truths = then.is_truth() && otherwise.is_truth();
    match (test.constant(), then.constant(), otherwise.constant()) {
        (Some(0), ..) => otherwise,
        (Some(_), ..) => then,
        (_, Some(1), _) if truths => any([test, otherwise]),
        (_, Some(0), _) if truths => all([not(test), otherwise]),
        (_, _, Some(0)) if truths => all([test, then]),
        (_, _, Some(1)) if truths => any([not(test), then]),
        _ => Expr::Conditional(Box::new([test, then, otherwise])),
    }
}

/// What a slot that wraps holds after `value` is stored in it.
pub fn wrapped(value: Expr, range: Interval) -> Expr {
    let Ok(count) = i32::try_from(range.count()) else { return value };
    let above = with(&value, BinaryOp::WrappingSubtract, range.low);
    let offset = if count.count_ones() == 1 {
        with(&above, BinaryOp::BitAnd, count - 1)
    } else {
        let positive = with(&with(&above, BinaryOp::Remainder, count), BinaryOp::Add, count);
        with(&positive, BinaryOp::Remainder, count)
    };
    with(&offset, BinaryOp::Add, range.low)
}

/// `target = value`
pub fn store(target: Place<SlotId>, value: Expr, span: Span) -> Statement {
    let assignment = Assignment { target, op: None, value, yields: Yield::New, span };
    Statement::Eval(Expr::Assign(Box::new(assignment)))
}

/// `slot = value`, for a store that needs no place in the text.
pub fn set(slot: SlotId, value: Expr) -> Statement {
    store(Place::fixed(slot), value, Span::default())
}

/// The store that a flat statement is, if it is one.
pub fn as_store(statement: &Statement) -> Option<&Assignment> {
    match statement {
        Statement::Eval(Expr::Assign(assignment)) => Some(assignment),
        _ => None,
    }
}

/// `if (test) then else otherwise`
pub fn branch(test: Expr, then: Vec<Statement>, otherwise: Vec<Statement>) -> Vec<Statement> {
    match test.constant() {
        Some(0) => otherwise,
        Some(_) => then,
        None if then.is_empty() && !otherwise.is_empty() => {
            vec![Statement::If(not(test), otherwise, then)]
        }
        None => vec![Statement::If(test, then, otherwise)],
    }
}

/// `if (test) body`, for a test that cannot fault.
pub fn only_if(test: Expr, body: Vec<Statement>) -> Vec<Statement> {
    if body.is_empty() { body } else { branch(test, body, Vec::new()) }
}

/// `while (condition) body`
pub fn repeat(condition: Expr, body: Vec<Statement>, span: Span) -> Vec<Statement> {
    if condition == FALSE {
        return Vec::new();
    }
    vec![Statement::Loop { condition, skip_first_test: false, body, step: Vec::new(), span }]
}

/// A part of a guard that no model has written.
pub fn conjunct(test: Expr) -> Conjunct {
    Conjunct { when: None, test: Test::Data(test), text: String::new(), span: Span::default() }
}

/// Where a flat place starts.
pub fn base<I: Id>(place: &Place<I>) -> I {
    match place.base {
        Base::Fixed(id) => id,
        Base::Computed(..) => unreachable!("a flat place has a fixed base"),
    }
}

/// The flat place `count` further on.
pub fn further<I: Id>(place: Place<I>, count: usize) -> Place<I> {
    Place { base: Base::Fixed(base(&place).plus(count)), indices: place.indices }
}

/// A flat place with one more index.
pub fn element<I: Id>(mut place: Place<I>, index: Index) -> Place<I> {
    match index.value.constant().filter(|&value| index.range.contains(value)) {
        Some(value) => {
            further(place, value.abs_diff(index.range.low) as usize * index.stride as usize)
        }
        None => {
            place.indices.push(index);
            place
        }
    }
}

/// The number of what a flat place names, provided that its indices are valid.
pub fn address<I: Id>(place: &Place<I>) -> Expr {
    place.indices.iter().fold(Expr::Const(base(place).index() as i32), |sum, index| {
        let position = with(&index.value, BinaryOp::WrappingSubtract, index.range.low);
        let offset = with(&position, BinaryOp::WrappingMultiply, index.stride as i32);
        apply(BinaryOp::WrappingAdd, sum, offset)
    })
}

/// Each id that a flat place can name, with the test of whether it does.
pub fn cases<I: Id>(place: &Place<I>) -> Vec<(Expr, I)> {
    place.indices.iter().fold(vec![(TRUE, base(place))], |cases, index| {
        let spread = |(test, id): (Expr, I)| {
            index.range.values().enumerate().map(move |(position, value)| {
                let test = all([test.clone(), is(&index.value, value)]);
                (test, id.plus(position * index.stride as usize))
            })
        };
        cases.into_iter().flat_map(spread).collect()
    })
}
