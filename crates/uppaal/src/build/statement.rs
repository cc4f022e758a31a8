//! The statements of functions and the updates of edges.

use tockwise_ir::{
    self as ir, Assignment, Diagnostic, Expr, ProcessId, SlotId, Span, Statement, Storage,
};
use tockwise_query::Symbol;
use tockwise_query::ast::{Binder, Expression, Name};
use tockwise_query::lower::{Home, Lowered, Lowerer, Object, Value, all};
use tockwise_query::types::{Qualified, Type};

use super::initialiser;
use super::variable::{declare_types, excludes_zero, missing_value};
use crate::ast::{self, Local, Loop, StatementKind, Variable};

/// Lowers a comma-separated list for its effects.
pub fn effects(lower: &mut Lowerer, expressions: &[Expression]) -> Lowered<Vec<Statement>> {
    flatten(expressions.iter().map(|expression| lower.statement(expression)))
}

fn flatten(lists: impl Iterator<Item = Lowered<Vec<Statement>>>) -> Lowered<Vec<Statement>> {
    Ok(all(lists)?.into_iter().flatten().collect())
}

/// The function whose statements are being lowered.
pub struct Body<'a> {
    pub function: &'a str,
    pub owner: Option<ProcessId>,
    pub result: &'a Object,
    /// How many loops enclose the present statement.
    pub loops: u32,
}

impl Body<'_> {
    pub fn full_name(&self, local: &Name) -> String {
        format!("{}.{}", self.function, local.text)
    }

    pub fn block(
        &mut self,
        lower: &mut Lowerer,
        statements: &[ast::Statement],
    ) -> Lowered<Vec<Statement>> {
        flatten(statements.iter().map(|statement| {
            lower.nested(statement.span, |lower| self.statement(lower, statement))
        }))
    }

    /// A statement within another. What it declares ends with it.
    fn inner(
        &mut self,
        lower: &mut Lowerer,
        statement: &ast::Statement,
    ) -> Lowered<Vec<Statement>> {
        lower.in_block(|lower| self.block(lower, std::slice::from_ref(statement))).0
    }

    fn round(
        &mut self,
        lower: &mut Lowerer,
        statement: &ast::Statement,
    ) -> Lowered<Vec<Statement>> {
        self.loops += 1;
        let body = self.inner(lower, statement);
        self.loops -= 1;
        body
    }

    fn statement(
        &mut self,
        lower: &mut Lowerer,
        statement: &ast::Statement,
    ) -> Lowered<Vec<Statement>> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Block(statements) => {
                lower.in_block(|lower| self.block(lower, statements)).0
            }
            StatementKind::Declaration(local) => self.declaration(lower, local),
            StatementKind::Expressions(expressions) => effects(lower, expressions),
            StatementKind::If(test, then, otherwise) => {
                let test = last_value(lower, test, span);
                let then = self.inner(lower, then);
                let otherwise = otherwise
                    .as_ref()
                    .map_or(Ok(Vec::new()), |otherwise| self.inner(lower, otherwise));
                let (mut statements, test, span) = test?;
                statements.append(&mut lower.branch(test, then?, otherwise?, span)?);
                Ok(statements)
            }
            StatementKind::Loop(repeated) => self.repeat(lower, repeated, span),
            StatementKind::ForEach(binder, body) => self.for_each(lower, binder, body, span),
            StatementKind::Return(value) => self.leave(lower, value.as_ref(), span),
            StatementKind::Assert(test) => {
                Ok(vec![Statement::Assert(lower.boolean(test)?, test.span)])
            }
            StatementKind::Break | StatementKind::Continue if self.loops == 0 => {
                lower.error(span, "this is not within a loop")
            }
            StatementKind::Break => Ok(vec![Statement::Break]),
            StatementKind::Continue => Ok(vec![Statement::Continue]),
        }
    }

    fn repeat(
        &mut self,
        lower: &mut Lowerer,
        repeated: &Loop,
        span: Span,
    ) -> Lowered<Vec<Statement>> {
        let start = effects(lower, &repeated.start);
        let condition =
            last_value(lower, &repeated.condition, span).and_then(|(before, test, span)| {
                let test = lower.truth(test, span)?;
                Ok(if before.is_empty() { test } else { Expr::After(before, Box::new(test)) })
            });
        let (step, body) = (effects(lower, &repeated.step), self.round(lower, &repeated.body));
        let mut statements = start?;
        statements.push(Statement::Loop {
            condition: condition?,
            skip_first_test: repeated.skip_first_test,
            body: body?,
            step: step?,
            span,
        });
        Ok(statements)
    }

    fn for_each(
        &mut self,
        lower: &mut Lowerer,
        binder: &Binder,
        body: &ast::Statement,
        span: Span,
    ) -> Lowered<Vec<Statement>> {
        let (ty, range) = lower.domain(&binder.domain)?;
        let runs = range.count() > 0;
        let (slot, variable) = lower.counter(
            &self.full_name(&binder.name),
            if runs { &ty } else { &Type::INT },
            span,
        )?;
        let body = lower
            .with_name(&binder.name, Symbol::Object(variable), |lower| self.round(lower, body))?;
        Ok(Vec::from_iter(runs.then_some(Statement::ForEach { slot, range, body, span })))
    }

    fn leave(
        &self,
        lower: &mut Lowerer,
        value: Option<&Expression>,
        span: Span,
    ) -> Lowered<Vec<Statement>> {
        let mut statements = match (value, &self.result.ty) {
            (None, Type::Void) => Vec::new(),
            (None, ty) => return lower.error(span, format!("this function must return {ty}")),
            (Some(expression), ty) => match (lower.value(expression)?, ty) {
                (Value::Void(statements), Type::Void) => statements,
                (_, Type::Void) => {
                    return lower.error(expression.span, "a `void` function cannot return a value");
                }
                (value, _) => lower.initialise(self.result.clone(), value, expression.span)?,
            },
        };
        statements.push(Statement::Return);
        Ok(statements)
    }

    fn declaration(&self, lower: &mut Lowerer, local: &Local) -> Lowered<Vec<Statement>> {
        match local {
            Local::Types(spec, declarators) => declare_types(lower, spec, declarators),
            Local::Function(_) => unreachable!("the grammar has no function within another"),
            Local::Variables(spec, variables) => {
                let base = lower.type_spec(spec);
                return flatten(variables.iter().map(|variable| {
                    let made = base.clone().and_then(|base| self.variable(lower, &base, variable));
                    lower.declare(
                        &variable.declarator.name,
                        made.as_ref()
                            .map(|(object, _)| Symbol::Object(object.clone()))
                            .map_err(|&failed| failed),
                    );
                    Ok(made?.1)
                }));
            }
        }
        Ok(Vec::new())
    }

    /// A local, and the statements that set it on each entry.
    fn variable(
        &self,
        lower: &mut Lowerer,
        base: &Qualified,
        variable: &Variable,
    ) -> Lowered<(Object, Vec<Statement>)> {
        let name = &variable.declarator.name;
        let Qualified { ty, constant, .. } = lower.declared_type(base, &variable.declarator)?;
        if ty.has_identity() {
            return lower.error(name.span, "a function cannot declare clocks or channels");
        }
        let home = Home { name: &self.full_name(name), owner: self.owner, span: name.span };
        let first = lower.next_slot();
        let object = lower.allocate(home, &ty, Storage::Scratch)?;
        let mut statements = match &variable.initialiser {
            Some(written) => {
                flatten(initialiser::parts(lower, object.clone(), written)?.into_iter().map(
                    |(part, expression)| {
                        let value = lower.value(expression)?;
                        lower.initialise(part, value, expression.span)
                    },
                ))?
            }
            None if constant => return missing_value(lower, name),
            None => {
                if let Some(slot) = excludes_zero(lower, first) {
                    let message = format!(
                        "`{}` cannot start at 0, so it starts at {}",
                        name.text, slot.initial
                    );
                    lower.report(
                        Diagnostic::warning(name.span, message)
                            .with_help("give it an initial value".to_owned()),
                    );
                }
                let zeros = match ty.range() {
                    Some(_) => {
                        Value::Data(Expr::Const(lower.network.slots[first].initial), ty.clone())
                    }
                    None => Value::Object(lower.allocate(home, &ty, Storage::Constant)?),
                };
                lower.initialise(object.clone(), zeros, name.span)?
            }
        };
        if constant && freeze(lower.network, first, &statements) {
            statements.clear();
        }
        Ok((object.read_only_if(constant), statements))
    }
}

/// Makes the local at `first` constant, if `stores` only give it numbers within its ranges.
fn freeze(network: &mut ir::Network, first: SlotId, stores: &[Statement]) -> bool {
    let known = |store: &Statement| {
        let Statement::Eval(Expr::Assign(assignment)) = store else {
            return None;
        };
        let Assignment { target, value, .. } = &**assignment;
        target
            .as_fixed()
            .zip(value.constant())
            .filter(|&(slot, value)| slot >= first && network.slots[slot].range.contains(value))
    };
    let Some(values) = stores.iter().map(known).collect::<Option<Vec<_>>>() else {
        return false;
    };
    for (slot, value) in values {
        network.slots[slot].storage = Storage::Constant;
        network.slots[slot].initial = value;
    }
    true
}

/// The effects of all of a list but the last, and that one's value and place. An empty list is true.
fn last_value(
    lower: &mut Lowerer,
    list: &[Expression],
    span: Span,
) -> Lowered<(Vec<Statement>, Value, Span)> {
    match list.split_last() {
        Some((last, before)) => Ok((effects(lower, before)?, lower.value(last)?, last.span)),
        None => Ok((Vec::new(), Value::Data(Expr::Const(1), Type::Bool), span)),
    }
}
