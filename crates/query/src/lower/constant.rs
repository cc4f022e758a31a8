//! Expressions whose values are needed while the model loads.

use tockwise_ir::{Diagnostic, Expr, Span};

use super::{Lowered, Lowerer, Reported, Value};
use crate::ast::Expression;
use crate::evaluate::{Evaluator, Stuck};
use crate::limits;
use crate::types::Type;

impl Lowerer<'_> {
    /// The value of an integer expression that must be constant.
    pub fn constant(&mut self, expression: &Expression) -> Lowered<i32> {
        let expr = self.integer(expression)?;
        self.evaluate(&expr, expression.span)
    }

    /// What the slots of a `ty` hold once given `value`, which must be constant.
    pub fn constant_slots(&mut self, value: Value, ty: &Type, span: Span) -> Lowered<Vec<i32>> {
        if let Type::Ignored(_) = ty {
            return Ok(Vec::new());
        }
        if ty.range().is_some() {
            let expr = self.convert(value, ty, span)?;
            return Ok(vec![self.evaluate(&expr, span)?]);
        }
        let source = self.aggregate(value, ty, span)?.slot_place();
        self.work_out(span, |evaluator| evaluator.values(&source, ty.size().slots))
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, span: Span) -> Lowered<i32> {
        self.work_out(span, |evaluator| evaluator.value(expr))
    }

    fn work_out<T>(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Evaluator) -> Result<T, Stuck>,
    ) -> Lowered<T> {
        let limit = limits::CONSTANT_STEPS;
        let mut evaluator = Evaluator::new(self.network, limit);
        let outcome = run(&mut evaluator);
        // Steps take no memory, so they count for less than what is built.
        self.spend((limit - evaluator.steps_left) / 16, span)?;
        match outcome {
            Ok(value) => Ok(value),
            Err(Stuck::Fault(fault)) => {
                self.bad_value(fault.span, fault.kind.describe(self.network))
            }
            Err(Stuck::OutOfSteps) => self.bad_value(
                span,
                format!("this constant takes more than the limit of {limit} steps to work out"),
            ),
            Err(Stuck::Variable(slot)) => {
                Err(self.not_constant(slot.map(|slot| self.network.slots[slot].name.clone()), span))
            }
        }
    }

    fn not_constant(&mut self, variable: Option<String>, span: Span) -> Reported {
        let cause =
            variable.map_or("the state".to_owned(), |name| format!("the variable `{name}`"));
        self.report(Diagnostic::error(
            span,
            format!("this must be a constant, but it depends on {cause}"),
        ))
    }
}
