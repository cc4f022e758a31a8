//! Processes in queries: `P.cs`, `P(2).x`, and `P(turn).cs` where `turn` is a variable.

use std::sync::Arc;

use tockwise_ir::{BinaryOp, Diagnostic, Expr, Span, Statement};

use super::expression::Meaning;
use super::value::after;
use super::{Lowered, Lowerer, Value, all};
use crate::ast::{Expression, Name};
use crate::types::Type;
use crate::{Family, Members, Symbol, did_you_mean};

/// One of `candidates`: after `prelude`, `position` says which.
pub(super) struct Selection {
    prelude: Vec<Statement>,
    position: Expr,
    candidates: Vec<Arc<Members>>,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn process_member(&mut self, members: &Members, name: &Name) -> Lowered<Symbol> {
        members.names.get(&name.text).cloned().ok_or_else(|| {
            let message =
                format!("`{}` has no location or variable `{}`", members.process, name.text);
            let help = did_you_mean(&name.text, members.names.keys().map(String::as_str));
            self.report(Diagnostic::error(name.span, message).with_help(help))
        })
    }

    /// `P(arguments)`
    pub(super) fn select(
        &mut self,
        family: &Family,
        arguments: &[Expression],
        span: Span,
    ) -> Lowered<Meaning> {
        self.check_arity(family.ranges.len(), arguments.len(), span)?;
        let mut prelude = Vec::new();
        let mut position = Expr::Const(0);
        let mut exists = true;
        let binary = |op, left, right| Expr::binary(op, left, Expr::Const(right), span);
        for (argument, range) in arguments.iter().zip(&family.ranges) {
            let index = match self.value(argument).map(|value| self.read(value))? {
                Value::Data(index, Type::Scalar { .. }) => index,
                other => self.number(other, argument.span)?,
            };
            match index.constant() {
                Some(value) if range.contains(value) => {}
                // Under a quantifier, a test such as `i < N imply` may keep it from being read.
                Some(value) if self.frames.is_empty() => {
                    return self.error(
                        argument.span,
                        format!("there is no such process: {value} is outside the range {range}"),
                    );
                }
                constant => exists &= constant.is_none(),
            }
            let index = self.spill(index, span, &mut prelude);
            for bound in [
                binary(BinaryOp::GreaterOrEqual, index.clone(), range.low),
                binary(BinaryOp::LessOrEqual, index.clone(), range.high),
            ] {
                if bound != Expr::Const(1) {
                    prelude.push(Statement::Assert(bound, argument.span));
                }
            }
            let earlier = binary(BinaryOp::Multiply, position, range.count() as i32);
            position = Expr::binary(
                BinaryOp::Add,
                earlier,
                binary(BinaryOp::Subtract, index, range.low),
                span,
            );
        }
        let candidates = match position.constant() {
            _ if !exists => family.processes[..1].to_vec(),
            Some(position) => {
                return Ok(Meaning::Symbol(Symbol::Process(
                    family.processes[position as usize].clone(),
                )));
            }
            None => family.processes.clone(),
        };
        Ok(Meaning::Selection(Selection { prelude, position, candidates, span }))
    }

    pub(super) fn selected_member(&mut self, selection: Selection, name: &Name) -> Lowered<Value> {
        let Selection { mut prelude, position, candidates, span } = selection;
        self.spend(candidates.len() as u64, span)?;
        let position = self.spill(position, span, &mut prelude);
        let members =
            all(candidates.iter().map(|members| match self.process_member(members, name)? {
                Symbol::Function(_) => self
                    .error(span, "to call a function of a process, name the process by constants"),
                symbol => self.value_of(Meaning::Symbol(symbol), name.span),
            }))?;
        Ok(match self.pick(&position, 0, members, span)? {
            Value::Data(expr, ty) => Value::Data(after(prelude, expr), ty),
            Value::Object(object) => Value::Object(object.after(prelude)),
            other => other,
        })
    }

    /// The one of `values`, numbered from `first`, that is at `position`: a search by halves.
    fn pick(
        &mut self,
        position: &Expr,
        first: usize,
        mut values: Vec<Value>,
        span: Span,
    ) -> Lowered<Value> {
        if values.len() == 1 {
            return Ok(values.remove(0));
        }
        let upper = values.split_off(values.len() / 2);
        let middle = first + values.len();
        let test = Value::boolean(Expr::binary(
            BinaryOp::Less,
            position.clone(),
            Expr::Const(middle as i32),
            span,
        ));
        let parts = [
            test,
            self.pick(position, first, values, span)?,
            self.pick(position, middle, upper, span)?,
        ];
        self.conditional(parts.map(|part| (part, span)), span)
    }
}
