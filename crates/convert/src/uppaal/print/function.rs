//! Functions: the model's own, and helpers for the statements that a label has no room for.

use std::collections::HashMap;
use std::mem;

use tockwise_ir::{Expr, FaultKind, FunctionId, Id, Interval, Span, Statement, Storage};
use tockwise_query::lower::Passing;

use super::expression::Definition;
use super::statement::{Line, join, list};
use super::types::initialiser;
use super::{Frame, Local, Printer, Subject};
use crate::code::Code;
use crate::expression::Dialect;
use crate::uppaal::plan::{Home, Object, ObjectId, Role, Shape, Table};
use crate::uppaal::roll::hole;
use crate::{Refusable, Refusal};

/// A printed function.
#[derive(Clone, Debug)]
pub struct Routine {
    pub name: String,
    /// All before the braces.
    pub head: String,
    pub body: String,
}

/// The names of the helpers of one template, by their source text and by their number within it.
///
/// Like processes so get like names, and can share their helpers.
#[derive(Default)]
pub struct Helpers {
    names: HashMap<(Span, String, usize), String>,
}

impl Printer<'_> {
    /// Adds a function of the model to the routines.
    pub fn function(&mut self, index: usize) -> Refusable<()> {
        let plan = self.plan;
        let (function, interface) =
            (&plan.network.functions[FunctionId::new(index)], &plan.objects.interfaces[index]);
        let (name, result) = (&plan.function_names[index], interface.result);
        let mut used = plan.names_of(&plan.usage.of_functions[index], |home| home != Home::Frame);
        used.push(name.clone());
        self.frame = Frame { used: Some(used.into_iter().collect()), result, ..Frame::default() };
        interface.parameters.iter().for_each(|&(id, _)| self.local(id).is_given = true);
        let body = self.within(function.span, |this| this.body(&function.body))?;

        let parameters: Vec<_> =
            interface.parameters.iter().map(|&(id, _)| self.parameter(id)).collect();
        let head = match result.map(|id| &plan.objects.all[id].shape) {
            Some(shape) if shape.any(&mut |it| matches!(it, Shape::Array(..))) => {
                return Err(Refusal::new("a function that returns an array", function.span));
            }
            Some(shape) => self.common.declarator(shape, name, false),
            None => format!("void {name}"),
        };
        let head = format!("{head}({})", parameters.join(", "));
        self.routines.push(Routine { name: name.clone(), head, body });
        Ok(())
    }

    /// The label for an update: its own expressions, or the call of a helper.
    pub(super) fn update(&mut self, statements: &[Statement]) -> Refusable<String> {
        self.frame = Frame::default();
        let lines = self.block(statements)?;
        if let Some(label) = list(&lines).filter(|_| self.frame.locals.is_empty()) {
            return Ok(label);
        }
        let body = self.with_declarations(&lines);
        Ok(format!("{}()", self.helper("void", "update", "", body)?))
    }

    /// Statements within an expression, as the call of a helper that borrows the locals around it.
    pub(super) fn outline(&mut self, statements: &[Statement], value: &Expr) -> Refusable<Code> {
        let mut enclosing = self.frame.enclosing.clone();
        enclosing.extend(self.frame.locals.clone());
        let inner = Frame { enclosing, used: self.frame.used.clone(), ..Frame::default() };
        let outer = mem::replace(&mut self.frame, inner);
        let mut lines = self.block(statements)?;
        lines.push(Line::Other(format!("return {};", self.value(value)?)));
        let body = self.with_declarations(&lines);

        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (id, local) in mem::replace(&mut self.frame, outer).locals {
            if local.is_given {
                let shape = &self.plan.objects.all[id].shape;
                let is_constant = !local.is_written && shape.size(Table::Clocks) == 0;
                parameters.push(self.common.declarator(
                    shape,
                    &format!("&{}", local.name),
                    is_constant,
                ));
                self.local(id).is_written |= local.is_written;
                arguments.push(local.name);
            }
        }
        let name = self.helper("int32_t", "evaluate", &parameters.join(", "), body)?;
        Ok(Code::atom(format!("{name}({})", arguments.join(", "))))
    }

    /// The name of a helper with this head and body, which is added unless it is there.
    fn helper(
        &mut self,
        result: &str,
        stem: &str,
        parameters: &str,
        body: String,
    ) -> Refusable<String> {
        let Subject::Model(_, helpers) = &mut self.subject else {
            return Err(Refusal::new("a query that takes statements to evaluate", None));
        };
        let head = |name: &str| format!("{result} {name}({parameters})");
        if let Some(same) =
            self.routines.iter().find(|it| it.body == body && it.head == head(&it.name))
        {
            return Ok(same.name.clone());
        }
        let name = (0..).find_map(|number| {
            let name = helpers.names.entry((self.span, head(stem), number));
            let name = name.or_insert_with(|| self.common.words.fresh(stem));
            self.routines.iter().all(|it| it.name != *name).then(|| name.clone())
        });
        let name = name.expect("some number is free");
        self.routines.push(Routine { head: head(&name), name: name.clone(), body });
        Ok(name)
    }

    fn body(&mut self, mut statements: &[Statement]) -> Refusable<String> {
        while let [first, rest @ ..] = statements
            && self.declare_with(first)?
        {
            statements = rest;
        }
        let mut lines = self.block(statements)?;
        // UPPAAL wants to see a `return` at the end.
        if let Some(result) = self.frame.result.filter(|_| !ends_in_return(statements)) {
            lines.push(self.fail(FaultKind::NoResult));
            lines.push(Line::Other(format!("return {};", self.local(result).name)));
        }
        Ok(self.with_declarations(&lines))
    }

    /// Makes `store` part of the declaration of a new local, if it can be. Tells whether it could.
    fn declare_with(&mut self, store: &Statement) -> Refusable<bool> {
        let target = match store {
            Statement::Eval(Expr::Assign(assignment)) => &assignment.target,
            Statement::Copy { target, .. } => target,
            _ => return Ok(false),
        };
        let is_new = |&id: &ObjectId| {
            self.plan.usage.object_homes[id] == Home::Frame
                && self.plan.objects.all[id].role == Role::Auxiliary
                && !self.frame.locals.contains_key(&id)
        };
        let Some(id) = self.object_of(target).filter(is_new) else { return Ok(false) };
        let start = match self.filling(id, store) {
            Some((Definition::Value(value), span)) if !self.has_effects(value) => {
                Some(self.within(span, |this| this.defined(id, Definition::Value(value)))?.text)
            }
            // This is how a frontend gives a local array or struct the values that it starts with anyway.
            Some((Definition::Copy(source), _))
                if self.object_of(source).is_some_and(|it| self.is_blank(it, id)) =>
            {
                None
            }
            _ => return Ok(false),
        };
        self.local(id).start = start;
        Ok(true)
    }

    fn is_blank(&self, table: ObjectId, local: ObjectId) -> bool {
        let [table, local] = [table, local].map(|id| &self.plan.objects.all[id]);
        table.storage == Storage::Constant
            && self.initial_values(table) == self.initial_values(local)
    }

    fn initial_values(&self, object: &Object) -> Vec<i32> {
        self.plan.network.slots[..][object.extent(Table::Slots)]
            .iter()
            .map(|it| it.initial)
            .collect()
    }

    /// The values that an object starts with, as an initialiser with a hole for each.
    pub fn start_of(&self, object: &Object) -> String {
        let mut values = self.initial_values(object).into_iter();
        initialiser(&object.shape, &mut |shape| match (values.next().unwrap_or_default(), shape) {
            (value, Shape::Bool) => self.truth_value(value),
            (i32::MIN, _) => Code::number(i32::MIN),
            (value, _) => hole(value, &[]),
        })
    }

    fn with_declarations(&mut self, lines: &[Line]) -> String {
        let mut text = String::new();
        for (id, Local { name, start, .. }) in
            self.frame.locals.clone().into_iter().filter(|it| !it.1.is_given)
        {
            let object = &self.plan.objects.all[id];
            let is_constant = object.storage == Storage::Constant;
            let needs_start = is_constant || self.initial_values(object).iter().any(|&it| it != 0);
            let start = start.or_else(|| needs_start.then(|| self.start_of(object)));
            text += &self.common.declarator(&object.shape, &name, is_constant);
            text.extend(start.map(|start| format!(" = {start}")));
            text += ";\n";
        }
        text + &join(lines)
    }

    fn parameter(&mut self, id: ObjectId) -> String {
        let (object, local) = (&self.plan.objects.all[id], &self.frame.locals[&id]);
        let (mark, is_constant) = match object.role {
            Role::Parameter(Passing::Reference) => ("&", false),
            Role::Parameter(Passing::ConstReference) => ("&", true),
            _ => ("", !local.is_written && *object.shape.element() == Shape::Int(Interval::ALL)),
        };
        self.common.declarator(&object.shape, &format!("{mark}{}", local.name), is_constant)
    }
}

/// By UPPAAL's own rule, for which no loop returns.
fn ends_in_return(block: &[Statement]) -> bool {
    match block.last() {
        Some(Statement::Return) => true,
        Some(Statement::If(_, then, otherwise)) => {
            ends_in_return(then) && ends_in_return(otherwise)
        }
        _ => false,
    }
}
