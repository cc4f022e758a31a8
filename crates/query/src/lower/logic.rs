//! The operators that read their operands only as far as they need.

use tockwise_ir::{Expr, Span, Statement};

use super::condition::{Condition, Junction};
use super::{Lowered, Lowerer, Value, all};
use crate::types::Type;

const CLOCK_AS_NUMBER: &str = "a clock used as a number";

impl Lowerer<'_> {
    pub(super) fn condition(&mut self, value: Value, span: Span) -> Lowered<Condition> {
        match value {
            Value::Condition(condition) => Ok(condition),
            other => self.truth(other, span).map(Condition::Data),
        }
    }

    pub(super) fn not(&mut self, value: Value, span: Span) -> Lowered<Value> {
        match self.read(value) {
            ignored @ Value::Ignored(..) => Ok(ignored),
            Value::Data(expr, Type::Int { .. }) => Ok(Condition::Data(expr).negated(span).into()),
            other => Ok(self.condition(other, span)?.negated(span).into()),
        }
    }

    pub(super) fn junction(
        &mut self,
        junction: Junction,
        parts: Vec<(Value, Span)>,
    ) -> Lowered<Value> {
        if let Some(cause) = parts.iter().find_map(|(part, _)| part.cause())
            && parts.iter().all(|(part, _)| is_inert(part))
        {
            return Ok(Value::Ignored(cause, Vec::new()));
        }
        let parts = all(parts.into_iter().map(|(part, span)| self.condition(part, span)))?;
        Ok(Condition::junction(junction, parts).into())
    }

    /// `test ? then : otherwise`
    pub(super) fn conditional(&mut self, parts: [(Value, Span); 3], span: Span) -> Lowered<Value> {
        let [(test, test_span), (then, then_span), (otherwise, other_span)] = parts;
        let test = self.read(test);
        let clock_test =
            matches!(test, Value::Condition(_)).then_some("a choice by a clock constraint");
        if let Some(cause) = test.cause().or(clock_test)
            && is_inert(&then)
            && is_inert(&otherwise)
        {
            return Ok(Value::ignoring(cause, [test]));
        }
        let test = self.truth(test, test_span)?;
        let (then, otherwise) = match (then, otherwise) {
            (Value::Object(a), Value::Object(b))
                if a.ty.range().is_none() && a.ty.same_shape(&b.ty) =>
            {
                return self.either(test, a, b, span).map(Value::Object);
            }
            (then, otherwise) => (self.read(then), self.read(otherwise)),
        };
        let clocks = [&then, &otherwise].iter().any(|part| matches!(part, Value::Clocks(_)));
        if let Some(cause) =
            then.cause().or(otherwise.cause()).or(clocks.then_some(CLOCK_AS_NUMBER))
        {
            return Ok(Value::Ignored(
                cause,
                branch(test, then.into_effects(), otherwise.into_effects()),
            ));
        }
        match (then, otherwise) {
            (then @ Value::Void(_), otherwise) | (then, otherwise @ Value::Void(_)) => {
                Ok(Value::Void(branch(test, then.into_statements(), otherwise.into_statements())))
            }
            (then @ Value::Condition(_), otherwise) | (then, otherwise @ Value::Condition(_)) => {
                let (then, otherwise) =
                    (self.condition(then, then_span)?, self.condition(otherwise, other_span)?);
                let test = Condition::Data(test);
                let cases = [[test.clone().negated(span), then], [test, otherwise]];
                Ok(Condition::junction(
                    Junction::And,
                    cases.map(|case| Condition::junction(Junction::Or, case)),
                )
                .into())
            }
            (Value::Data(a, a_type), Value::Data(b, b_type)) => {
                let ty = match (a_type, b_type) {
                    (Type::Bool, Type::Bool) => Type::Bool,
                    (Type::Bool | Type::Int { .. }, Type::Bool | Type::Int { .. }) => Type::ANY_INT,
                    (a, b) if a.same_shape(&b) => a,
                    (a, b) => return self.unlike_branches(a, b, span),
                };
                Ok(Value::Data(choice(test, a, b), ty))
            }
            (then, otherwise) => self.unlike_branches(then, otherwise, span),
        }
    }

    pub(super) fn unlike_branches<T>(
        &mut self,
        a: impl std::fmt::Display,
        b: impl std::fmt::Display,
        span: Span,
    ) -> Lowered<T> {
        self.error(span, format!("the branches have different types: {a} and {b}"))
    }

    /// The statements of an `if`. A test that chooses between doing nothing and nothing may be an ignored one.
    pub fn branch(
        &mut self,
        test: Value,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
        span: Span,
    ) -> Lowered<Vec<Statement>> {
        let test = self.read(test);
        if then.is_empty()
            && otherwise.is_empty()
            && matches!(test, Value::Ignored(..) | Value::Condition(_))
        {
            return Ok(test.into_effects());
        }
        Ok(branch(self.truth(test, span)?, then, otherwise))
    }
}

/// Whether it makes no difference if the value is computed or not.
fn is_inert(value: &Value) -> bool {
    value.clone().into_effects().is_empty()
}

fn choice(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    match test.constant() {
        Some(0) => otherwise,
        Some(_) => then,
        None => Expr::Conditional(Box::new([test, then, otherwise])),
    }
}

fn branch(test: Expr, then: Vec<Statement>, otherwise: Vec<Statement>) -> Vec<Statement> {
    match test.constant() {
        Some(0) => otherwise,
        Some(_) => then,
        None if then.is_empty() && otherwise.is_empty() && super::inspect::is_harmless(&test) => {
            Vec::new()
        }
        None => vec![Statement::If(test, then, otherwise)],
    }
}
