//! Arithmetic and comparison, on integers, clocks, arrays and structs.

use tockwise_ir::{
    BinaryOp, ClockConstraint, ClockId, Expr, Place, Rate, Relation, Span, Statement, UnaryOp,
};

use super::condition::Condition;
use super::inspect::{is_comparison, may_write};
use super::value::after;
use super::{Lowered, Lowerer, Object, Value};
use crate::types::Type;

pub(super) const CLOCK_ARITHMETIC: &str = "arithmetic on clocks other than a difference of two";

/// `plus - minus + offset`
#[derive(Clone, Debug)]
pub struct ClockSum {
    pub(super) plus: Vec<Place<ClockId>>,
    pub(super) minus: Vec<Place<ClockId>>,
    pub(super) offset: Expr,
}

impl ClockSum {
    pub(super) fn of(clock: Place<ClockId>) -> Self {
        Self { plus: vec![clock], minus: Vec::new(), offset: Expr::Const(0) }
    }

    /// All that a constraint reads.
    pub(super) fn within(constraint: ClockConstraint) -> Self {
        Self {
            plus: vec![constraint.clock],
            minus: Vec::from_iter(constraint.minus),
            offset: constraint.bound,
        }
    }

    pub(super) fn into_effects(self) -> Vec<Statement> {
        let clocks = self.plus.into_iter().chain(self.minus).map(Expr::ClockAddress);
        clocks.chain([self.offset]).filter(may_write).map(Statement::Eval).collect()
    }

    /// Adds or subtracts the clocks of `other`, and gives back its offset.
    fn absorb(&mut self, op: BinaryOp, mut other: Self) -> Expr {
        if op == BinaryOp::Subtract {
            std::mem::swap(&mut other.plus, &mut other.minus);
        }
        let add = |clock: Place<ClockId>, same: &mut Vec<_>, opposite: &mut Vec<_>| match opposite
            .iter()
            .position(|other| clock.as_fixed().is_some() && *other == clock)
        {
            Some(cancelled) => drop(opposite.remove(cancelled)),
            None => same.push(clock),
        };
        other.plus.into_iter().for_each(|clock| add(clock, &mut self.plus, &mut self.minus));
        other.minus.into_iter().for_each(|clock| add(clock, &mut self.minus, &mut self.plus));
        other.offset
    }
}

/// `left + right` or `left - right`, without an operand that is 0.
fn offset(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    match (left, right) {
        (left, Expr::Const(0)) => left,
        (Expr::Const(0), right) if op == BinaryOp::Add => right,
        (left, right) => Expr::binary(op, left, right, span),
    }
}

fn compare_clocks(op: BinaryOp, mut left: ClockSum, right: ClockSum, span: Span) -> Value {
    let right_offset = left.absorb(BinaryOp::Subtract, right);
    let ClockSum { mut plus, mut minus, offset: left_offset } = left;
    if plus.len() > 1 || minus.len() > 1 {
        return Value::ignoring(
            CLOCK_ARITHMETIC,
            [
                Value::Clocks(ClockSum { plus, minus, offset: left_offset }),
                Value::integer(right_offset),
            ],
        );
    }
    let (relation, mirrored) = match op {
        BinaryOp::Less => (Relation::Less, Relation::Greater),
        BinaryOp::LessOrEqual => (Relation::LessOrEqual, Relation::GreaterOrEqual),
        BinaryOp::Greater => (Relation::Greater, Relation::Less),
        BinaryOp::GreaterOrEqual => (Relation::GreaterOrEqual, Relation::LessOrEqual),
        _ => (Relation::Equal, Relation::Equal),
    };
    let constraint = match (plus.pop(), minus.pop()) {
        (None, None) => return Value::boolean(Expr::binary(op, left_offset, right_offset, span)),
        (Some(clock), minus) => {
            let bound = offset(BinaryOp::Subtract, right_offset, left_offset, span);
            ClockConstraint { clock, minus, relation, bound }
        }
        (None, Some(clock)) => {
            let bound = offset(BinaryOp::Subtract, left_offset, right_offset, span);
            ClockConstraint { clock, minus: None, relation: mirrored, bound }
        }
    };
    let condition = Condition::Clock(Box::new(constraint));
    Value::Condition(if op == BinaryOp::NotEqual { condition.negated(span) } else { condition })
}

impl Lowerer<'_> {
    /// `-value` or `abs(value)`
    pub(super) fn sign(&mut self, op: UnaryOp, value: Value, span: Span) -> Lowered<Value> {
        if let Value::Real(number) = value {
            let negate = op == UnaryOp::Negate;
            return Ok(Value::Real(if negate { -number } else { number.abs() }));
        }
        Ok(match self.read(value) {
            ignored @ Value::Ignored(..) => ignored,
            Value::Clocks(sum) if op == UnaryOp::Negate => Value::Clocks(ClockSum {
                plus: sum.minus,
                minus: sum.plus,
                offset: Expr::unary(op, sum.offset, span),
            }),
            clocks @ Value::Clocks(_) => Value::ignoring(CLOCK_ARITHMETIC, [clocks]),
            other => Value::integer(Expr::unary(op, self.number(other, span)?, span)),
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        operands: [(Value, Span); 2],
        span: Span,
    ) -> Lowered<Value> {
        let [(left, left_span), (right, right_span)] = operands;
        let equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if let Some(known) = self.real_binary(op, &left, &right) {
            return Ok(known);
        }
        let (left, right) = (self.read(left), self.read(right));
        let cause = left.cause().or(right.cause());
        let (left, right) = match (left, right, cause) {
            (Value::Rate(clock), rate, _) | (rate, Value::Rate(clock), _)
                if op == BinaryOp::Equal =>
            {
                return self.rate(clock, rate, span);
            }
            (left, right, Some(cause)) => return Ok(Value::ignoring(cause, [left, right])),
            (left @ Value::Clocks(_), right, _) | (left, right @ Value::Clocks(_), _) => {
                let (left, right) =
                    (self.clock_sum(left, left_span), self.clock_sum(right, right_span));
                return Ok(clock_operation(op, left?, right?, span));
            }
            (Value::Object(left), Value::Object(right), _) if equality => {
                let same = self.same_contents(left, right, span)?;
                return if op == BinaryOp::Equal { Ok(same) } else { self.not(same, span) };
            }
            (Value::Data(left, ty @ Type::Scalar { .. }), right, _) if equality => {
                (left, self.convert(right, &ty, right_span)?)
            }
            (left, right, _) => {
                let (left, right) = (self.number(left, left_span), self.number(right, right_span));
                (left?, right?)
            }
        };
        let ty = if is_comparison(op) { Type::Bool } else { Type::ANY_INT };
        Ok(Value::Data(Expr::binary(op, left, right, span), ty))
    }

    fn clock_sum(&mut self, value: Value, span: Span) -> Lowered<ClockSum> {
        match value {
            Value::Clocks(sum) => Ok(sum),
            other => Ok(ClockSum {
                plus: Vec::new(),
                minus: Vec::new(),
                offset: self.number(other, span)?,
            }),
        }
    }

    fn rate(&mut self, clock: Option<Place<ClockId>>, rate: Value, span: Span) -> Lowered<Value> {
        let Some(clock) = clock else {
            return Ok(Value::boolean(Expr::Const(1)));
        };
        let value = match rate {
            Value::Clocks(_) => self.steered("a clock rate that is read from a clock", span),
            other => self.number(other, span)?,
        };
        if value.constant().is_some_and(|rate| rate != 0 && rate != 1) {
            self.refuse(span, "a clock rate other than 0 or 1");
        }
        Ok(Value::Condition(Condition::Rate(Box::new(Rate { clock, value, span }))))
    }

    fn same_contents(&mut self, left: Object, mut right: Object, span: Span) -> Lowered<Value> {
        let layout = left.ty.layout();
        if !left.ty.same_shape(&right.ty) {
            return self.mismatch(&left.ty, &right.ty, span);
        }
        if layout.size.channels > 0 {
            return self.error(span, "channels cannot be compared");
        }
        if layout.leaves != u64::from(layout.size.slots) {
            let cause = "a comparison of arrays or structs that hold clocks or doubles";
            return Ok(Value::ignoring(cause, [Value::Object(left), Value::Object(right)]));
        }
        let prelude =
            if left.start().is_some() { std::mem::take(&mut right.prelude) } else { Vec::new() };
        let same =
            Expr::SameSlots(Box::new([left.slot_place(), right.slot_place()]), layout.size.slots);
        Ok(Value::boolean(after(prelude, same)))
    }
}

fn clock_operation(op: BinaryOp, mut left: ClockSum, right: ClockSum, span: Span) -> Value {
    if is_comparison(op) {
        return compare_clocks(op, left, right, span);
    }
    if !matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
        return Value::ignoring(CLOCK_ARITHMETIC, [Value::Clocks(left), Value::Clocks(right)]);
    }
    let right_offset = left.absorb(op, right);
    left.offset = offset(op, left.offset, right_offset, span);
    Value::Clocks(left)
}
