//! Stores, and the expressions that can be stored to.

use tockwise_ir::{
    Assignment, BinaryOp, Diagnostic, Expr, Place, SetClock, SlotId, Span, Statement, Yield,
};

use super::arithmetic::{CLOCK_ARITHMETIC, ClockSum};
use super::object::Access;
use super::value::after;
use super::{Lowered, Lowerer, Object, Value};
use crate::ast::{Expression, Kind};
use crate::types::Type;

/// An assignment or step whose two sides have been lowered.
struct Store {
    target: Object,
    op: Option<BinaryOp>,
    value: Value,
    value_span: Span,
    yields: Yield,
    span: Span,
}

/// `target = value`
pub(super) fn set(target: Place<SlotId>, value: Expr, span: Span) -> Statement {
    Statement::Eval(Expr::Assign(Box::new(Assignment {
        target,
        op: None,
        value,
        yields: Yield::New,
        span,
    })))
}

impl Lowerer<'_> {
    /// Lowers an expression for its effects alone.
    pub fn statement(&mut self, expression: &Expression) -> Lowered<Vec<Statement>> {
        let acts =
            |part: &Expression| matches!(part.kind, Kind::Assign(_) | Kind::Step(..) | Kind::Call);
        // A lone `1` or `true` is the usual way to fill a place where nothing is to be done.
        if !expression.any(&acts)
            && !matches!(expression.kind, Kind::Integer(1) | Kind::Boolean(true))
        {
            self.report(Diagnostic::warning(expression.span, "this expression has no effect"));
        }
        match expression.kind {
            Kind::Assign(_) | Kind::Step(..) => {
                let store = self.sides(expression)?;
                self.perform(store)
            }
            _ => Ok(self.value(expression).map(|value| self.read(value))?.into_statements()),
        }
    }

    /// Gives a local, a parameter or a result its value, even if it is constant.
    pub fn initialise(
        &mut self,
        target: Object,
        value: Value,
        span: Span,
    ) -> Lowered<Vec<Statement>> {
        self.perform(Store { target, op: None, value, value_span: span, yields: Yield::New, span })
    }

    /// Lowers an expression whose address may be wanted, as a target or for a reference.
    pub fn reference(&mut self, expression: &Expression) -> Lowered<Value> {
        let (operands, span) = (&expression.operands, expression.span);
        self.nested(span, |this| match expression.kind {
            Kind::Assign(_) | Kind::Step(_, Yield::New) => {
                let store = this.sides(expression)?;
                this.stored_target(store).map(Value::Object)
            }
            Kind::Conditional => {
                let test = this.value(&operands[0]);
                let (then, otherwise) =
                    (this.reference(&operands[1]), this.reference(&operands[2]));
                match (test?, then?, otherwise?) {
                    (test, Value::Object(a), Value::Object(b)) if a.ty.same_shape(&b.ty) => {
                        let test = this.truth(test, operands[0].span)?;
                        this.either(test, a, b, span).map(Value::Object)
                    }
                    (test, then, otherwise) => {
                        this.conditional([test, then, otherwise].map(|part| (part, span)), span)
                    }
                }
            }
            _ => this.value(expression),
        })
    }

    /// Lowers an assignment or step whose value is used.
    pub(super) fn assignment(&mut self, expression: &Expression) -> Lowered<Value> {
        let mut store = self.sides(expression)?;
        store.value = self.read(store.value);
        match (&store.target.ty, &mut store.value) {
            (ty, _) if ty.range().is_some() => {
                let ty = ty.clone();
                Ok(Value::Data(self.store_integer(store)?, ty))
            }
            // `x = y = 0` sets both clocks to a number, which is simpler than copying a clock.
            (Type::Clock, Value::Data(value, ty)) => {
                let (mut statements, ty) = (Vec::new(), ty.clone());
                *value = self.spill(
                    std::mem::replace(value, Expr::Const(0)),
                    store.span,
                    &mut statements,
                );
                let value = value.clone();
                statements.append(&mut self.perform(store)?);
                Ok(Value::Data(after(statements, value), ty))
            }
            _ => self.stored_target(store).map(Value::Object),
        }
    }

    fn sides(&mut self, expression: &Expression) -> Lowered<Store> {
        let (operands, span) = (&expression.operands, expression.span);
        let target = self.reference(&operands[0]);
        let (op, yields, value, value_span) = match expression.kind {
            Kind::Step(op, yields) => (Some(op), yields, Value::integer(Expr::Const(1)), span),
            Kind::Assign(op) => (op, Yield::New, self.value(&operands[1])?, operands[1].span),
            _ => unreachable!("only assignments and steps have sides"),
        };
        let target = match target? {
            Value::Object(target) if !target.is_read_only() => target,
            Value::Object(_) | Value::Real(_) | Value::Data(Expr::Const(_), _) => {
                return self.error(operands[0].span, "a constant cannot be changed");
            }
            _ => return self.error(operands[0].span, "only a variable can be assigned to"),
        };
        self.note_store(&target, span)?;
        Ok(Store { target, op, value, value_span, yields, span })
    }

    pub(super) fn note_store(&mut self, target: &Object, span: Span) -> Lowered<()> {
        if target.ty.size() == Default::default() {
            return Ok(());
        }
        self.note_access(&target.access, span)
    }

    pub(super) fn note_access(&mut self, access: &Access, span: Span) -> Lowered<()> {
        if let Some(effects) = &mut self.function {
            effects.writes_state |= access.shared;
            effects.written_references.extend(&access.references);
        }
        match self.pure {
            Some(what) if access.shared => self.error(
                span,
                format!("{what} must not have side effects, but this changes a variable"),
            ),
            _ => Ok(()),
        }
    }

    /// The target of a store, as it is once the store has been made.
    fn stored_target(&mut self, mut store: Store) -> Lowered<Object> {
        let mut statements = self.pin(&mut store.target, store.span);
        let mut target = store.target.clone();
        statements.append(&mut self.perform(store)?);
        target.prelude = statements;
        Ok(target)
    }

    fn perform(&mut self, store: Store) -> Lowered<Vec<Statement>> {
        match &store.target.ty {
            ty if ty.range().is_some() => {
                Ok(Value::integer(self.store_integer(store)?).into_statements())
            }
            Type::Ignored(cause) => {
                Ok(Value::ignoring(cause, [Value::Object(store.target), store.value])
                    .into_statements())
            }
            ty if ty.size().channels > 0 => {
                self.error(store.span, "a channel cannot be assigned to")
            }
            ty if store.op.is_some() => {
                self.error(store.span, format!("{ty} can be changed only with `=`"))
            }
            Type::Clock => self.set_clock(store),
            _ => self.copy(store),
        }
    }

    fn store_integer(&mut self, store: Store) -> Lowered<Expr> {
        let Store { mut target, mut op, value, value_span, yields, span } = store;
        let mut statements = std::mem::take(&mut target.prelude);
        let value = match (&target.ty, op) {
            (ty, None) => self.convert(value, ty, value_span)?,
            (Type::Int { .. }, _) => self.number(value, value_span)?,
            (Type::Bool, Some(combine)) => {
                // The result has to become 0 or 1 before it is stored.
                statements.append(&mut self.pin(&mut target, span));
                let operand = self.number(value, value_span)?;
                let operand = self.spill(operand, span, &mut statements);
                op = None;
                let combined =
                    Expr::binary(combine, Expr::Load(target.clone().slot_place()), operand, span);
                self.truth(Value::integer(combined), span)?
            }
            (ty, _) => return self.error(span, format!("{ty} can be changed only with `=`")),
        };
        let assignment = Assignment { target: target.slot_place(), op, value, yields, span };
        Ok(after(statements, Expr::Assign(Box::new(assignment))))
    }

    fn set_clock(&mut self, store: Store) -> Lowered<Vec<Statement>> {
        let Store { target, value, value_span, span, .. } = store;
        let (from, value) = match self.read(value) {
            Value::Clocks(ClockSum { mut plus, minus, offset })
                if plus.len() == 1 && minus.is_empty() =>
            {
                if offset.constant().is_none_or(|offset| offset < 0) {
                    self.refuse(value_span, "copying a clock with an offset that may be negative");
                }
                (plus.pop(), offset)
            }
            Value::Clocks(_) => (None, self.steered(CLOCK_ARITHMETIC, value_span)),
            other => (None, self.number(other, value_span)?),
        };
        let (mut statements, value) = match value {
            Expr::After(statements, value) if target.start().is_some() && from.is_none() => {
                (statements, *value)
            }
            value => (Vec::new(), value),
        };
        statements.push(Statement::SetClock(Box::new(SetClock {
            clock: target.clock_place(),
            from,
            value,
            span,
        })));
        Ok(statements)
    }

    fn copy(&mut self, store: Store) -> Lowered<Vec<Statement>> {
        let Store { target, value, value_span, span, .. } = store;
        let mut source = self.aggregate(value, &target.ty, value_span)?;
        let size = target.ty.size();
        if size.clocks > 0 {
            self.refuse(span, "assigning an array or struct that holds clocks");
        }
        if size.slots == 0 {
            return Ok([target.into_effects(), source.into_effects()].concat());
        }
        let mut statements =
            if target.start().is_some() { std::mem::take(&mut source.prelude) } else { Vec::new() };
        statements.push(Statement::Copy {
            target: target.slot_place(),
            source: source.slot_place(),
            len: size.slots,
            span,
        });
        Ok(statements)
    }

    /// `value` as an object with the shape of `ty`.
    pub fn aggregate(&mut self, value: Value, ty: &Type, span: Span) -> Lowered<Object> {
        match value {
            Value::Object(object) if object.ty.same_shape(ty) => Ok(object),
            other => self.mismatch(ty, other, span),
        }
    }
}
