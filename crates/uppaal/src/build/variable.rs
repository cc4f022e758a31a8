//! The variables, constants, clocks, channels and types of the model and of its processes.

use tockwise_ir::{
    self as ir, Diagnostic, Expr, Id, Interval, ProcessId, Severity, Slot, SlotId, Span, Storage,
};
use tockwise_query::Symbol;
use tockwise_query::ast::{Declarator, Name, TypeSpec};
use tockwise_query::lower::{Home, Lowered, Lowerer, Object, Value, all};
use tockwise_query::types::{Qualified, Type};

use super::definitions::Overrides;
use super::{function, initialiser};
use crate::ast::{Initialiser, Local, Variable};

/// Whose declarations are being lowered.
pub struct Owner<'a> {
    pub overrides: &'a Overrides<'a>,
    pub process: Option<ProcessId>,
    /// The template of the process.
    pub template: Option<&'a str>,
    /// What full names start with, such as `Train(2).`.
    pub prefix: String,
}

/// Where a first value comes from.
pub enum Start<'a> {
    /// 0, or for a constant of a template on trial a likely value.
    Zero,
    Written(&'a Initialiser),
    Given(Value, Span),
}

impl<'a> Owner<'a> {
    pub fn model(overrides: &'a Overrides<'a>) -> Self {
        Self { overrides, process: None, template: None, prefix: String::new() }
    }

    pub fn declare(&self, lower: &mut Lowerer, local: &Local) {
        match local {
            Local::Types(spec, declarators) => declare_types(lower, spec, declarators),
            Local::Function(definition) => function::declare(lower, self, definition),
            Local::Variables(spec, variables) => {
                let base = lower.type_spec(spec);
                for variable in variables {
                    let symbol =
                        base.clone().and_then(|base| self.variable(lower, &base, variable));
                    lower.declare(&variable.declarator.name, symbol);
                }
            }
        }
    }

    fn variable(
        &self,
        lower: &mut Lowerer,
        base: &Qualified,
        variable: &Variable,
    ) -> Lowered<Symbol> {
        let name = &variable.declarator.name;
        let declared = lower.declared_type(base, &variable.declarator)?;
        let simple = declared.constant && matches!(declared.ty, Type::Bool | Type::Int { .. });
        let given = simple.then(|| self.overrides.value(self.template, &name.text)).flatten();
        let start = match (given, &variable.initialiser) {
            (Some(value), _) => {
                Start::Given(Value::Data(Expr::Const(value), Type::ANY_INT), name.span)
            }
            (None, Some(initialiser)) => Start::Written(initialiser),
            (None, None) if declared.constant => return missing_value(lower, name),
            (None, None) => Start::Zero,
        };
        self.define(lower, name, &declared, start)
    }

    /// Makes a variable or constant.
    pub fn define(
        &self,
        lower: &mut Lowerer,
        name: &Name,
        declared: &Qualified,
        mut start: Start,
    ) -> Lowered<Symbol> {
        let ty = &declared.ty;
        if let Some(range) = ty.range().filter(|_| declared.constant) {
            let (value, span) = match start {
                Start::Given(value, span) => (value, span),
                Start::Written(Initialiser::Expression(expression)) => {
                    (lower.value(expression)?, expression.span)
                }
                Start::Written(Initialiser::List(_, span)) => {
                    return lower.mismatch(ty, "a list", *span);
                }
                Start::Zero => {
                    return Ok(Symbol::Constant(1.clamp(range.low, range.high), ty.clone()));
                }
            };
            let value = lower.constant_slots(value, ty, span)?[0];
            check_range(lower, value, range, &name.text, span)?;
            return Ok(Symbol::Constant(value, ty.clone()));
        }
        if declared.constant && ty.is_double() {
            if let Start::Written(Initialiser::Expression(expression)) = start {
                let value = lower.purely("an initial value", |lower| lower.value(expression))?;
                start = Start::Given(value, expression.span);
            }
            if let Start::Given(value, _) = &start
                && let Some(number) = lower.known_real(value)
            {
                return Ok(Symbol::Real(number));
            }
        }
        let storage = match declared {
            Qualified { constant: true, .. } => Storage::Constant,
            Qualified { meta: true, .. } => Storage::Meta,
            _ => Storage::State,
        };
        let first = lower.next_slot();
        let home = Home {
            name: &format!("{}{}", self.prefix, name.text),
            owner: self.process,
            span: name.span,
        };
        let object = lower.allocate(home, ty, storage)?;
        let variable = |ty| ir::Variable {
            name: name.text.clone(),
            owner: self.process,
            ty,
            first,
            span: name.span,
        };
        lower.network.variables.extend(ty.to_ir().map(variable));
        match start {
            Start::Zero => {
                if let Some(slot) = excludes_zero(lower, first) {
                    let message = format!(
                        "`{}` starts at 0, which is outside its range {}",
                        slot.name, slot.range
                    );
                    lower.report(
                        Diagnostic::new(Severity::Unsound, name.span, message)
                            .with_help("give it an initial value".to_owned()),
                    );
                }
                Ok(())
            }
            Start::Given(value, span) => set_initial(lower, &object, value, span),
            Start::Written(written) => {
                initialiser::parts(lower, object.clone(), written).and_then(|parts| {
                    let set = |(part, expression): &(Object, &_)| {
                        let value =
                            lower.purely("an initial value", |lower| lower.value(expression))?;
                        set_initial(lower, part, value, expression.span)
                    };
                    all(parts.iter().map(set)).map(drop)
                })
            }
        }?;
        Ok(Symbol::Object(object.read_only_if(declared.constant)))
    }
}

pub fn declare_types(lower: &mut Lowerer, spec: &TypeSpec, declarators: &[Declarator]) {
    let base = lower.type_spec(spec);
    for declarator in declarators {
        let declared = base.clone().and_then(|base| lower.declared_type(&base, declarator));
        lower.declare(&declarator.name, declared.map(Symbol::Type));
    }
}

pub fn missing_value<T>(lower: &mut Lowerer, constant: &Name) -> Lowered<T> {
    lower.error(constant.span, format!("the constant `{}` needs a value", constant.text))
}

/// The first slot from `first` on that cannot start at 0.
pub fn excludes_zero<'a>(lower: &'a Lowerer, first: SlotId) -> Option<&'a Slot> {
    lower.network.slots[..][first.index()..].iter().find(|slot| !slot.range.contains(0))
}

fn set_initial(lower: &mut Lowerer, part: &Object, value: Value, span: Span) -> Lowered<()> {
    if part.ty.size().channels > 0 {
        return lower.error(span, "a channel has no value");
    }
    if let Type::Clock = part.ty {
        if lower.constant_slots(value, &Type::ANY_INT, span)? != [0] {
            lower.refuse(span, "a clock that does not start at 0");
        }
        return Ok(());
    }
    let first = SlotId::new(
        part.start().expect("a part of a new object has a fixed address").slots as usize,
    );
    for (offset, value) in lower.constant_slots(value, &part.ty, span)?.into_iter().enumerate() {
        let id = first.plus(offset);
        let Slot { name, range, .. } = lower.network.slots[id].clone();
        check_range(lower, value, range, &name, span)?;
        lower.network.slots[id].initial = value;
    }
    Ok(())
}

fn check_range(
    lower: &mut Lowerer,
    value: i32,
    range: Interval,
    name: &str,
    span: Span,
) -> Lowered<()> {
    if range.contains(value) {
        return Ok(());
    }
    lower.bad_value(span, format!("{value} is outside the range {range} of `{name}`"))
}
