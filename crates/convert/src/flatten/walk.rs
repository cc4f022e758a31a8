//! Looks through flat code, and rebuilds it.

use std::collections::BTreeSet;

use tockwise_ir::{
    ClockConstraint, ClockId, Conjunct, Expr, Id, Index, Piece, Place, SetClock, SlotId, Statement,
    Test, UnaryOp,
};

use super::build::{self, base};

/// A set of slots.
pub type Slots = BTreeSet<SlotId>;

/// Gives what stands in place of a `Load` or an `At`.
pub type Leaves<'a> = &'a mut dyn FnMut(Expr) -> Expr;

/// Each id that `place` can name.
pub fn reach<I: Id>(place: &Place<I>) -> Vec<I> {
    place.indices.iter().fold(vec![base(place)], |ids, index| {
        let offsets = (0..index.range.count() as usize).map(|at| at * index.stride as usize);
        ids.into_iter().flat_map(|id| offsets.clone().map(move |it| id.plus(it))).collect()
    })
}

/// The values of the indices of `place`.
pub fn indices<I>(place: &Place<I>) -> impl Iterator<Item = &Expr> {
    place.indices.iter().map(|index| &index.value)
}

/// The expressions directly within `expr`.
pub fn operands(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Load(place) => indices(place).collect(),
        Expr::Unary(_, operand, _) => vec![operand],
        Expr::Binary(_, parts, _) => parts.iter().collect(),
        Expr::Conditional(parts) => parts.iter().collect(),
        Expr::And(parts) | Expr::Or(parts) => parts.iter().collect(),
        _ => Vec::new(),
    }
}

/// Visits `expr` and every expression within it.
pub fn each<'e>(expr: &'e Expr, visit: &mut dyn FnMut(&'e Expr)) {
    visit(expr);
    operands(expr).into_iter().for_each(|operand| each(operand, visit));
}

/// How many operators and operands it has.
pub fn size(expr: &Expr) -> usize {
    let mut count = 0;
    each(expr, &mut |_| count += 1);
    count
}

/// Whether it asks where a process is.
pub fn has_location(expr: &Expr) -> bool {
    let mut found = false;
    each(expr, &mut |part| found |= matches!(part, Expr::At(..)));
    found
}

/// The slots that any of `exprs` may read.
pub fn reads<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Slots {
    let mut slots = Slots::new();
    for expr in exprs {
        each(expr, &mut |part| {
            if let Expr::Load(place) = part {
                slots.extend(reach(place));
            }
        });
    }
    slots
}

/// `statements` and all within them.
pub fn statements(list: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in list {
        all.push(statement);
        match statement {
            Statement::If(_, then, otherwise) => {
                all.extend(statements(then).into_iter().chain(statements(otherwise)));
            }
            Statement::Loop { body, .. } => all.extend(statements(body)),
            _ => {}
        }
    }
    all
}

/// The expressions of `statement` itself, without those of the statements within it.
pub fn heads(statement: &Statement) -> Vec<&Expr> {
    match statement {
        Statement::Eval(Expr::Assign(store)) => {
            indices(&store.target).chain([&store.value]).collect()
        }
        Statement::SetClock(set) => {
            let clocks = [&set.clock].into_iter().chain(&set.from);
            clocks.flat_map(indices).chain([&set.value]).collect()
        }
        Statement::If(test, ..)
        | Statement::Loop { condition: test, .. }
        | Statement::Expect(test, _)
        | Statement::Require(test) => vec![test],
        Statement::Print(pieces) => (pieces.iter())
            .filter_map(|piece| if let Piece::Value(value, _) = piece { Some(value) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

/// Every outermost expression of `list` and of the statements within it.
pub fn expressions(list: &[Statement]) -> impl Iterator<Item = &Expr> {
    statements(list).into_iter().flat_map(heads)
}

/// The slots that `list` may write.
pub fn writes(list: &[Statement]) -> Slots {
    let stores = statements(list).into_iter().filter_map(build::as_store);
    stores.flat_map(|store| reach(&store.target)).collect()
}

/// The assignments to clocks in `list` and in the statements within it.
pub fn clock_writes(list: &[Statement]) -> impl Iterator<Item = &SetClock> {
    statements(list).into_iter().filter_map(|statement| match statement {
        Statement::SetClock(set) => Some(&**set),
        _ => None,
    })
}

/// The one or two clocks of `constraint`.
pub fn clocks(constraint: &ClockConstraint) -> impl Iterator<Item = &Place<ClockId>> {
    [&constraint.clock].into_iter().chain(&constraint.minus)
}

/// The outermost expressions of `conjunct`.
pub fn parts(conjunct: &Conjunct) -> Vec<&Expr> {
    let mut parts = Vec::from_iter(&conjunct.when);
    match &conjunct.test {
        Test::Data(test) => parts.push(test),
        Test::Clock(it) => parts.extend(clocks(it).flat_map(indices).chain([&it.bound])),
    }
    parts
}

/// `expr` with `map` applied to each expression directly within it.
pub fn map_operands(expr: &Expr, map: &mut dyn FnMut(&Expr) -> Expr) -> Expr {
    match expr {
        Expr::Load(place) => Expr::Load(map_place(place, map)),
        Expr::Unary(UnaryOp::Not, operand, _) => build::not(map(operand)),
        Expr::Unary(op, operand, span) => Expr::unary(*op, map(operand), *span),
        Expr::Binary(op, parts, span) => build::binary(*op, map(&parts[0]), map(&parts[1]), *span),
        Expr::And(parts) => build::all(parts.iter().map(map)),
        Expr::Or(parts) => build::any(parts.iter().map(map)),
        Expr::Conditional(parts) => match map(&parts[0]) {
            Expr::Const(test) => map(&parts[if test == 0 { 2 } else { 1 }]),
            test => build::conditional(test, map(&parts[1]), map(&parts[2])),
        },
        _ => expr.clone(),
    }
}

/// `expr` with other leaves.
pub fn substitute(expr: &Expr, leaves: Leaves) -> Expr {
    let rebuilt = map_operands(expr, &mut |operand| substitute(operand, leaves));
    if matches!(expr, Expr::Load(_) | Expr::At(..)) { leaves(rebuilt) } else { rebuilt }
}

/// `expr` with `value` in place of the one in `slot`.
pub fn replace(expr: &Expr, slot: SlotId, value: &Expr) -> Expr {
    substitute(expr, &mut |leaf| if leaf == Expr::slot(slot) { value.clone() } else { leaf })
}

/// `place` with `map` applied to its indices.
pub fn map_place<I: Id>(place: &Place<I>, map: &mut dyn FnMut(&Expr) -> Expr) -> Place<I> {
    place.indices.iter().fold(Place::fixed(base(place)), |place, index| {
        build::element(place, Index { value: map(&index.value), ..*index })
    })
}

/// `constraint` with `map` applied to its outermost expressions.
pub fn map_constraint(
    constraint: &ClockConstraint,
    map: &mut dyn FnMut(&Expr) -> Expr,
) -> ClockConstraint {
    ClockConstraint {
        clock: map_place(&constraint.clock, map),
        minus: constraint.minus.as_ref().map(|minus| map_place(minus, map)),
        relation: constraint.relation,
        bound: map(&constraint.bound),
    }
}

/// `conjunct` with `map` applied to its outermost expressions.
pub fn map_conjunct(conjunct: &Conjunct, map: &mut dyn FnMut(&Expr) -> Expr) -> Conjunct {
    let when = conjunct.when.as_ref().map(&mut *map);
    let test = match &conjunct.test {
        Test::Data(test) => Test::Data(map(test)),
        Test::Clock(constraint) => Test::Clock(map_constraint(constraint, map)),
    };
    Conjunct { when, test, text: conjunct.text.clone(), span: conjunct.span }
}

/// `list` with `map` applied to the outermost expressions of all its statements.
pub fn map_statements(list: &[Statement], map: &mut dyn FnMut(&Expr) -> Expr) -> Vec<Statement> {
    let mut rebuild = |statement: &Statement| match statement {
        Statement::Eval(Expr::Assign(it)) => {
            vec![build::store(map_place(&it.target, map), map(&it.value), it.span)]
        }
        Statement::SetClock(it) => vec![Statement::SetClock(Box::new(SetClock {
            clock: map_place(&it.clock, map),
            from: it.from.as_ref().map(|from| map_place(from, map)),
            value: map(&it.value),
            span: it.span,
        }))],
        Statement::If(test, then, otherwise) => {
            build::branch(map(test), map_statements(then, map), map_statements(otherwise, map))
        }
        Statement::Loop { condition, body, span, .. } => {
            build::repeat(map(condition), map_statements(body, map), *span)
        }
        Statement::Expect(test, span) => vec![Statement::Expect(map(test), *span)],
        Statement::Require(test) => vec![Statement::Require(map(test))],
        Statement::Print(pieces) => {
            let piece = |piece: &Piece| match piece {
                Piece::Value(value, notation) => Piece::Value(map(value), notation.clone()),
                text => text.clone(),
            };
            vec![Statement::Print(pieces.iter().map(piece).collect())]
        }
        other => vec![other.clone()],
    };
    list.iter().flat_map(&mut rebuild).collect()
}

/// `list` with what `map` gives in place of each statement that has none within it.
pub fn map_simple(
    list: &[Statement],
    map: &mut dyn FnMut(&Statement) -> Vec<Statement>,
) -> Vec<Statement> {
    let mut rebuild = |statement: &Statement| match statement {
        Statement::If(test, then, otherwise) => {
            build::branch(test.clone(), map_simple(then, map), map_simple(otherwise, map))
        }
        Statement::Loop { condition, body, span, .. } => {
            build::repeat(condition.clone(), map_simple(body, map), *span)
        }
        simple => map(simple),
    };
    list.iter().flat_map(&mut rebuild).collect()
}

/// The part of `list` that the clocks and the slots that are `wanted` depend on.
pub fn slice(list: &[Statement], mut wanted: Slots) -> Vec<Statement> {
    loop {
        let (kept, before) = (keep(list, &wanted), wanted.len());
        wanted.extend(reads(expressions(&kept)));
        if wanted.len() == before {
            return kept;
        }
    }
}

fn keep(list: &[Statement], wanted: &Slots) -> Vec<Statement> {
    let kept = |statement: &Statement| match statement {
        Statement::If(test, then, otherwise) => match (keep(then, wanted), keep(otherwise, wanted))
        {
            (then, otherwise) if then.is_empty() && otherwise.is_empty() => Vec::new(),
            (then, otherwise) => build::branch(test.clone(), then, otherwise),
        },
        Statement::Loop { condition, body, span, .. } => match keep(body, wanted) {
            body if body.is_empty() => body,
            body => build::repeat(condition.clone(), body, *span),
        },
        Statement::SetClock(_) => vec![statement.clone()],
        _ if writes(std::slice::from_ref(statement)).is_disjoint(wanted) => Vec::new(),
        _ => vec![statement.clone()],
    };
    list.iter().flat_map(kept).collect()
}
