//! Types and variables.

use std::ops::RangeInclusive;
use std::sync::Arc;

use tockwise_ir::{Diagnostic, Interval, Span};
use tockwise_query::did_you_mean;

use super::{Resolved, Resolver, error};
use crate::ast::{self, Initialiser, Name, TypeKind, Visibility};
use crate::limits;
use crate::program::{
    Access, Action, Format, FormatId, Initial, Meaning, MtypeSet, Record, Scalar, Shape, Start,
    Step, Term, Variable, VariableId,
};

const PREDEFINED: [&str; 5] = ["_", "_pid", "_nr_pr", "_last", "_priority"];

impl Resolver<'_> {
    /// The value of `expr`, which is `what` and has to be known before the model runs.
    pub(super) fn constant(
        &mut self,
        expr: &ast::Expr,
        what: &str,
        range: RangeInclusive<i32>,
    ) -> Resolved<i32> {
        let value = match self.term(expr)? {
            // Spin takes a plain variable for its first value.
            Term::Load(access) => match (
                &self.program[access.variable].shape,
                &self.program[access.variable].initial[..],
            ) {
                (Shape::Scalar(_), [Initial { value: Start::Value(term), .. }]) => term.value(None),
                _ => None,
            },
            term => term.value(None),
        };
        let (low, high) = (range.start(), range.end());
        match value {
            None => error(expr.span, format!("{what} must be a constant")),
            Some(value) if value < *low => {
                error(expr.span, format!("{what} must be at least {low}, but is {value}"))
            }
            Some(value) if value > *high => {
                error(expr.span, format!("{what} must be at most {high}, but is {value}"))
            }
            Some(value) => Ok(value),
        }
    }

    fn mtype_set(&mut self, name: Option<&Name>) -> usize {
        let Some(Name { text: name, .. }) = name else { return 0 };
        let sets = &mut self.program.mtypes;
        sets.iter().position(|set| set.name == *name).unwrap_or_else(|| {
            sets.push(MtypeSet { name: name.clone(), values: Arc::new([String::new()]) });
            sets.len() - 1
        })
    }

    /// Spin numbers the names of one declaration from the last to the first.
    pub(super) fn mtype(&mut self, set: Option<&Name>, names: &[Name]) -> Resolved<()> {
        let set = self.mtype_set(set);
        let mut values = self.program.mtypes[set].values.to_vec();
        for name in names.iter().rev() {
            if values.len() > limits::MTYPES {
                return error(
                    name.span,
                    format!("an `mtype` can have at most {} names", limits::MTYPES),
                );
            }
            self.name_global(name, Meaning::Mtype { set, value: values.len() as i32 })?;
            values.push(name.text.clone());
        }
        self.program.mtypes[set].values = values.into();
        Ok(())
    }

    pub(super) fn typedef(&mut self, name: &Name, fields: &[ast::Declaration]) -> Resolved<()> {
        let mut record = Record { fields: Vec::new(), size: 0, depth: 1 };
        for (declaration, written) in each_variable(fields) {
            let field = self.variable(declaration, written)?;
            if field.shape.is_clock() {
                return error(field.span, "a clock cannot be a field of a `typedef`");
            }
            if record.fields.iter().any(|(_, other)| other.name == field.name) {
                return error(field.span, format!("there is already a field `{}`", field.name));
            }
            if let Shape::Record(inner) = field.shape.element() {
                record.depth = record.depth.max(inner.depth + 1);
            }
            let offset = record.size;
            record.size = within_limit(offset + field.shape.size(), field.span)?;
            record.fields.push((offset, field));
        }
        if record.depth > limits::RECORD_DEPTH {
            return error(
                name.span,
                format!("records can be at most {} levels deep", limits::RECORD_DEPTH),
            );
        }
        match self.typedefs.insert(name.text.clone(), Arc::new(record)) {
            Some(_) => error(name.span, format!("there is already a type `{}`", name.text)),
            None => Ok(()),
        }
    }

    pub(super) fn parameters(&mut self, parameters: &[ast::Declaration]) -> Resolved<()> {
        let mut size = 0;
        for (declaration, written) in each_variable(parameters) {
            let mut parameter = self.variable(declaration, written)?;
            size += parameter.shape.size();
            let fault = match parameter.shape {
                Shape::Clock => "a parameter cannot be a clock".to_owned(),
                Shape::Array(..) => "a parameter cannot be an array".to_owned(),
                _ if written.initialiser.is_some() => {
                    "a parameter cannot have an initialiser".to_owned()
                }
                _ if size > limits::FIELDS => {
                    format!("a proctype can be passed at most {} values", limits::FIELDS)
                }
                _ => {
                    parameter.initial.clear();
                    self.declare(&written.name, parameter)?;
                    self.proctype().parameters += 1;
                    continue;
                }
            };
            return error(written.span, fault);
        }
        Ok(())
    }

    fn shape(&mut self, ty: &ast::Type, width: Option<&ast::Expr>) -> Resolved<Shape> {
        if let Some(width) = width.filter(|_| ty.kind != TypeKind::Unsigned) {
            return error(width.span, "only an `unsigned` has a width");
        }
        Ok(Shape::Scalar(match &ty.kind {
            TypeKind::Bit => Scalar::Bit,
            TypeKind::Bool => Scalar::Bool,
            TypeKind::Byte | TypeKind::Pid => Scalar::Int(Scalar::BYTE),
            TypeKind::Short => Scalar::Int(Interval::new(i16::MIN.into(), i16::MAX.into())),
            TypeKind::Int => Scalar::Int(Interval::ALL),
            TypeKind::Unsigned => {
                let Some(width) = width else {
                    return error(
                        ty.span,
                        "an `unsigned` is a variable with a width, as in `unsigned n : 3`",
                    );
                };
                match self.constant(width, "a width", 1..=32)? {
                    32 => Scalar::Int(Interval::ALL),
                    bits => Scalar::Int(Interval::new(0, i32::MAX >> (31 - bits))),
                }
            }
            TypeKind::Mtype(set) => Scalar::Mtype(self.mtype_set(set.as_ref())),
            TypeKind::Chan => Scalar::Channel,
            TypeKind::Clock => return Ok(Shape::Clock),
            TypeKind::Named(name) => {
                return self.typedefs.get(&name.text).cloned().map(Shape::Record).ok_or_else(
                    || {
                        let help =
                            did_you_mean(&name.text, self.typedefs.keys().map(String::as_str));
                        Diagnostic::error(name.span, format!("there is no type `{}`", name.text))
                            .with_help(help)
                    },
                );
            }
        }))
    }

    pub(super) fn variable(
        &mut self,
        declaration: &ast::Declaration,
        written: &ast::Variable,
    ) -> Resolved<Variable> {
        let mut shape = self.shape(&declaration.ty, written.width.as_ref())?;
        if let Some(length) = &written.length {
            let length =
                self.constant(length, "the length of an array", 1..=limits::VALUES as i32)?;
            if let Shape::Scalar(scalar @ (Scalar::Bit | Scalar::Bool)) = &mut shape {
                *scalar = Scalar::WideBit;
            }
            shape = Shape::Array(Box::new(shape), length as u32);
            within_limit(shape.size(), written.span)?;
        }
        let initial = self.initial(&shape, written)?;
        self.initials += initial.len();
        within_limit(self.initials as u32, written.span)?;
        Ok(Variable {
            name: written.name.text.clone(),
            initial,
            shape,
            hidden: declaration.visibility == Some(Visibility::Hidden),
            written: false,
            span: written.name.span,
        })
    }

    fn initial(&mut self, shape: &Shape, written: &ast::Variable) -> Resolved<Vec<Initial>> {
        let size = shape.size();
        let all = |value| Ok(vec![Initial { offset: 0, len: size, value }]);
        match (shape.element(), &written.initialiser) {
            (Shape::Record(record), None) => Ok(defaults(record, size)),
            (_, None) => Ok(Vec::new()),
            (Shape::Clock, _) => error(written.span, "a clock starts at 0, and has no initialiser"),
            (Shape::Record(_), _) => {
                error(written.span, "a record gets its first values from its `typedef`")
            }
            (Shape::Scalar(Scalar::Channel), Some(Initialiser::Channel { capacity, fields })) => {
                all(Start::Channel(self.format(capacity, fields)?))
            }
            (_, Some(Initialiser::Channel { .. })) => {
                error(written.span, "only a `chan` can be initialised with a channel")
            }
            (_, Some(Initialiser::Value(value))) => all(Start::Value(self.term(value)?)),
            (_, Some(Initialiser::List(_))) if written.length.is_none() => {
                error(written.span, "only an array can be initialised with a list")
            }
            (_, Some(Initialiser::List(values))) => {
                // As in Spin, the last value fills the array, and those beyond its end are left out.
                if let Some(surplus) = values.get(size as usize) {
                    self.diagnostics.push(Diagnostic::warning(
                        surplus.span,
                        "the array has no room for this value",
                    ));
                }
                let initial = |(offset, value)| {
                    let len = if offset as usize + 1 == values.len() { size - offset } else { 1 };
                    Ok(Initial { offset, len, value: Start::Value(self.term(value)?) })
                };
                (0..size).zip(values).map(initial).collect()
            }
        }
    }

    fn format(&mut self, capacity: &ast::Expr, types: &[ast::Type]) -> Resolved<FormatId> {
        let span = capacity.span;
        let capacity =
            self.constant(capacity, "the capacity of a channel", 0..=limits::VALUES as i32)?;
        let mut fields = Vec::new();
        for ty in types {
            let shape = self.shape(ty, None)?;
            if fields.len() as u32 + shape.size() > limits::FIELDS {
                return error(
                    ty.span,
                    format!("a message can hold at most {} values", limits::FIELDS),
                );
            }
            for (_, scalar) in shape.leaves("") {
                fields.push(match scalar {
                    None => return error(ty.span, "a clock cannot be sent"),
                    Some(Scalar::WideBit) => Scalar::Bit,
                    Some(scalar) => scalar,
                });
            }
        }
        if let [lone @ (Scalar::Bit | Scalar::Bool)] = &mut fields[..] {
            *lone = Scalar::WideBit;
        }
        let format = Format { capacity: capacity as u32, fields };
        within_limit(format.size(), span)?;
        let formats = &mut self.program.formats;
        Ok(FormatId(formats.iter().position(|known| *known == format).unwrap_or_else(|| {
            formats.push(format);
            formats.len() - 1
        })))
    }

    /// Adds a variable to the innermost block, or to the globals.
    pub(super) fn declare(&mut self, name: &Name, variable: Variable) -> Resolved<VariableId> {
        if PREDEFINED.contains(&name.text.as_str()) {
            return error(name.span, format!("`{}` is predefined", name.text));
        }
        let id = VariableId(self.program.variables.len());
        self.program.variables.push(variable);
        let Some(block) = self.blocks.last_mut() else {
            self.program.globals.push(id);
            return self.name_global(name, Meaning::Variable(id)).map(|()| id);
        };
        if block.variables.insert(name.text.clone(), id).is_some() {
            return error(name.span, format!("`{}` is already declared", name.text));
        }
        self.proctype().locals.push(id);
        Ok(id)
    }

    /// Declares a local variable, and gives the step that Spin makes of it after a statement.
    pub(super) fn local(
        &mut self,
        declaration: &ast::Declaration,
        written: &ast::Variable,
    ) -> Resolved<Option<Step>> {
        let variable = self.variable(declaration, written)?;
        let id = self.declare(&written.name, variable)?;
        if !self.open_body().begun
            || matches!(written.initialiser, Some(Initialiser::Channel { .. }))
        {
            return Ok(None);
        }
        let variable = &mut self.program.variables[id.0];
        let first = Access::first(id, written.span);
        let mut step = Step::new(Action::Nothing, &written.text, written.span);
        match variable.shape.element() {
            Shape::Record(_) => {}
            Shape::Clock => {
                step.reset = (0..variable.shape.size()).map(|at| first.plus(at)).collect()
            }
            _ => {
                let whole = matches!(written.initialiser, Some(Initialiser::List(_)));
                let mut stores = Vec::new();
                for Initial { offset, len, value } in std::mem::take(&mut variable.initial) {
                    let Start::Value(term) = value else { continue };
                    if len > 1 && !whole {
                        let message = "as in Spin, an array declared after a statement gets this value only in its first element";
                        self.diagnostics.push(Diagnostic::warning(written.span, message));
                    }
                    let offsets = offset..offset + if whole { len } else { 1 };
                    stores.extend(offsets.map(|at| (first.plus(at), None, term.clone())));
                }
                if stores.is_empty() {
                    stores.push((first, None, Term::Const(0)));
                }
                variable.written = true;
                step.action = Action::Assign(stores);
            }
        }
        Ok(Some(step))
    }
}

fn each_variable(
    declarations: &[ast::Declaration],
) -> impl Iterator<Item = (&ast::Declaration, &ast::Variable)> {
    declarations.iter().flat_map(|all| all.variables.iter().map(move |one| (all, one)))
}

fn within_limit(size: u32, span: Span) -> Resolved<u32> {
    match size > limits::VALUES {
        true => error(span, format!("this needs more than {} values", limits::VALUES)),
        false => Ok(size),
    }
}

/// The first values that a `typedef` gives to as many records as fill `size`.
fn defaults(record: &Record, size: u32) -> Vec<Initial> {
    let mut all = Vec::new();
    for start in (0..size).step_by(record.size.max(1) as usize) {
        for (offset, field) in &record.fields {
            let moved = |it: &Initial| Initial { offset: start + offset + it.offset, ..it.clone() };
            all.extend(field.initial.iter().map(moved));
        }
    }
    all
}
