//! The walk over an expression, and the meaning of names, members and indices.

use tockwise_ir::{BinaryOp, Diagnostic, Expr, Span, UnaryOp};

use super::condition::{Condition, Junction};
use super::process::Selection;
use super::{Lowered, Lowerer, Object, Reported, Value, all};
use crate::ast::{Expression, Kind, Name};
use crate::types::{STRING, Type};
use crate::{Builtin, Symbol, did_you_mean};

pub(super) const DYNAMIC: &str = "a dynamic template";

/// What a name, a member or a call stands for, which need not be a value.
pub(super) enum Meaning {
    Symbol(Symbol),
    Value(Value),
    /// `P(i)`, where `i` is known only at run time.
    Selection(Selection),
}

impl Lowerer<'_> {
    /// Lowers any expression.
    pub fn value(&mut self, expression: &Expression) -> Lowered<Value> {
        self.nested(expression.span, |this| this.operation(expression))
    }

    /// Lowers an expression that must be a number.
    pub fn integer(&mut self, expression: &Expression) -> Lowered<Expr> {
        let value = self.value(expression)?;
        self.number(value, expression.span)
    }

    /// Lowers a test without clocks, to 0 or 1.
    pub fn boolean(&mut self, expression: &Expression) -> Lowered<Expr> {
        let value = self.value(expression)?;
        self.truth(value, expression.span)
    }

    pub(super) fn values(&mut self, expressions: &[Expression]) -> Lowered<Vec<(Value, Span)>> {
        all(expressions.iter().map(|part| Ok((self.value(part)?, part.span))))
    }

    fn operands<const N: usize>(&mut self, expression: &Expression) -> Lowered<[(Value, Span); N]> {
        let values = self.values(&expression.operands)?;
        Ok(values.try_into().expect("an operator has as many operands as its kind says"))
    }

    fn operation(&mut self, expression: &Expression) -> Lowered<Value> {
        let (operands, span) = (&expression.operands, expression.span);
        match &expression.kind {
            Kind::Integer(number) => self.literal(*number, span),
            Kind::Boolean(truth) => Ok(Value::boolean(Expr::Const(i32::from(*truth)))),
            Kind::Real(digits) => {
                Ok(Value::Real(digits.parse().expect("the grammar's numbers are Rust's too")))
            }
            Kind::String => Ok(Value::Ignored(STRING, Vec::new())),
            Kind::Name(_) | Kind::Member(_) | Kind::Call => {
                let meaning = self.meaning(expression)?;
                self.value_of(meaning, span)
            }
            Kind::Index => {
                let [(array, _), index] = self.operands(expression)?;
                self.element(array, index, span).map(Value::Object)
            }
            Kind::Rate => self.derivative(&operands[0]),
            Kind::Spawn => Ok(self.dynamic(span)),
            Kind::Unary(op) => self.unary(*op, &operands[0], span),
            Kind::Binary(op) => {
                self.operands(expression).and_then(|pair| self.binary(*op, pair, span))
            }
            Kind::And => {
                self.values(operands).and_then(|parts| self.junction(Junction::And, parts))
            }
            Kind::Or => self.values(operands).and_then(|parts| self.junction(Junction::Or, parts)),
            Kind::Imply => {
                let [(premise, premise_span), conclusion] = self.operands(expression)?;
                let denial = self.not(premise, premise_span)?;
                self.junction(Junction::Or, vec![(denial, premise_span), conclusion])
            }
            Kind::Xor => {
                let [a, b] =
                    self.operands(expression)?.map(|(part, at)| Ok((self.not(part, at)?, at)));
                self.binary(BinaryOp::NotEqual, [a?, b?], span)
            }
            Kind::Conditional => {
                self.operands(expression).and_then(|parts| self.conditional(parts, span))
            }
            Kind::Assign(_) | Kind::Step(..) => self.assignment(expression),
            Kind::Quantified(fold, binder) => self.quantified(*fold, binder, &operands[0], span),
            Kind::Temporal(_) => self.error(span, "a temporal formula cannot be used as a value"),
        }
    }

    fn literal(&mut self, number: i64, span: Span) -> Lowered<Value> {
        match i32::try_from(number) {
            Ok(number) => Ok(Value::integer(Expr::Const(number))),
            Err(_) => self.error(span, "this number does not fit in 32 bits"),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expression, span: Span) -> Lowered<Value> {
        match (op, &operand.kind) {
            // The least integer has no positive counterpart.
            (UnaryOp::Negate, Kind::Integer(number)) => self.literal(-number, span),
            (UnaryOp::Not, _) => {
                self.value(operand).and_then(|value| self.not(value, operand.span))
            }
            _ => self.value(operand).and_then(|value| self.sign(op, value, span)),
        }
    }

    fn derivative(&mut self, operand: &Expression) -> Lowered<Value> {
        match self.value(operand)? {
            Value::Object(clock @ Object { ty: Type::Clock, .. }) => {
                Ok(Value::Rate(Some(clock.clock_place())))
            }
            Value::Object(Object { ty: Type::Ignored(_), .. }) => Ok(Value::Rate(None)),
            other => self.mismatch(Type::Clock, other, operand.span),
        }
    }

    pub(super) fn dynamic(&mut self, span: Span) -> Value {
        self.refuse(span, DYNAMIC);
        Value::integer(Expr::Const(1))
    }

    pub(super) fn element(
        &mut self,
        array: Value,
        index: (Value, Span),
        span: Span,
    ) -> Lowered<Object> {
        let Value::Object(object) = array else {
            return self.mismatch("an array", array, span);
        };
        let Type::Array(shape) = object.ty.clone() else {
            return self.mismatch("an array", &object.ty, span);
        };
        let index = self.convert(index.0, &shape.index, index.1)?;
        Ok(object.element(&shape, index, span))
    }

    pub(super) fn meaning(&mut self, expression: &Expression) -> Lowered<Meaning> {
        match &expression.kind {
            Kind::Name(name) => self.lookup(name, "name").map(Meaning::Symbol),
            Kind::Member(name) => {
                if self.scope.has_dotted_names
                    && let Some(symbol) = dotted(expression).and_then(|flat| self.find(&flat))
                {
                    return Ok(Meaning::Symbol(symbol.clone()));
                }
                let owner = self.meaning(&expression.operands[0])?;
                self.member(owner, expression.operands[0].span, name)
            }
            Kind::Call => self.call(expression),
            _ => self.value(expression).map(Meaning::Value),
        }
    }

    fn member(&mut self, owner: Meaning, owner_span: Span, name: &Name) -> Lowered<Meaning> {
        let owner = match owner {
            Meaning::Symbol(Symbol::Process(members)) => {
                return self.process_member(&members, name).map(Meaning::Symbol);
            }
            Meaning::Selection(selection) => {
                return self.selected_member(selection, name).map(Meaning::Value);
            }
            other => self.value_of(other, owner_span)?,
        };
        let Value::Object(Object { ty: Type::Record(record), .. }) = &owner else {
            return self.mismatch("a struct or a process", owner, owner_span);
        };
        let record = record.clone();
        match (record.fields.iter().find(|field| field.name == name.text), owner) {
            (Some(field), Value::Object(object)) => {
                Ok(Meaning::Value(Value::Object(object.field(field))))
            }
            _ => {
                let help = did_you_mean(&name.text, record.fields.iter().map(|field| &*field.name));
                let error = Diagnostic::error(
                    name.span,
                    format!("this struct has no field `{}`", name.text),
                );
                Err(self.report(error.with_help(help)))
            }
        }
    }

    pub(super) fn value_of(&mut self, meaning: Meaning, span: Span) -> Lowered<Value> {
        let found = match meaning {
            Meaning::Value(value) => return Ok(value),
            Meaning::Selection(_) => "a process",
            Meaning::Symbol(symbol) => {
                match symbol {
                    Symbol::Constant(value, ty) => return Ok(Value::Data(Expr::Const(value), ty)),
                    Symbol::Real(number) => return Ok(Value::Real(number)),
                    Symbol::Object(object) => return Ok(Value::Object(object)),
                    Symbol::Proposition(test) => return Ok(Value::boolean(test)),
                    Symbol::Opaque(cause) => return Ok(Value::Ignored(cause, Vec::new())),
                    Symbol::Invalid => return Err(Reported),
                    Symbol::Builtin(Builtin::Deadlock) if self.in_query => {
                        return Ok(Value::Condition(Condition::Deadlock));
                    }
                    Symbol::Builtin(Builtin::Deadlock) => {
                        return self.error(span, "`deadlock` can be used only in a query");
                    }
                    Symbol::Type(_) => "a type",
                    Symbol::Function(_) | Symbol::Unfinished | Symbol::Builtin(_) => "a function",
                    Symbol::Template(_) => "a template that is not a process of the system",
                    Symbol::Process(_) => "a process",
                    Symbol::Family(family) => {
                        let example = &family.processes[0].process;
                        return self.error(span, format!("this template makes a family of processes; name one, as in `{example}`"));
                    }
                }
            }
        };
        self.mismatch("a value", found, span)
    }
}

/// The spelling of `a.b.c`.
fn dotted(expression: &Expression) -> Option<String> {
    match &expression.kind {
        Kind::Name(name) => Some(name.text.clone()),
        Kind::Member(name) => Some(dotted(&expression.operands[0])? + "." + &name.text),
        _ => None,
    }
}
