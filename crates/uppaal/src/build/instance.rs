//! The system line: from templates, through any partial instances, to processes.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use tockwise_ir::{Diagnostic, Expr, Id, Interval, ProcessId, Span};
use tockwise_query::ast::Name;
use tockwise_query::lower::{Lowered, Lowerer, Value, all};
use tockwise_query::types::{Qualified, Type};
use tockwise_query::{Family, Members, Symbol};

use super::function::parameter_type;
use super::graph::Graph;
use super::variable::{Owner, Start};
use super::{Builder, process};
use crate::ast::{Instance, Parameter, System, Template};
use crate::context;

const MAX_PROCESSES: u64 = 100_000;

/// Something that processes can be made from.
#[derive(Clone)]
pub struct Blueprint<'a> {
    name: &'a Name,
    parameters: &'a [Parameter],
    /// How many global names were declared before it.
    horizon: usize,
    body: Body<'a>,
    used: bool,
}

#[derive(Clone)]
enum Body<'a> {
    Template(&'a Template, Rc<Graph>),
    /// With the number of the blueprint that it instantiates.
    Instance(&'a Instance, usize),
}

/// `None` on trial, where each parameter gets a made-up argument.
type Arguments = Option<Vec<(Value, Span)>>;

impl<'a> Builder<'a> {
    pub(super) fn note_template(&mut self, lower: &mut Lowerer, template: &'a Template) {
        // The body of a dynamic template, which has been refused already.
        if let Some(Symbol::Opaque(_)) = lower.find(&template.name.text) {
            return;
        }
        let body =
            Graph::new(lower, template).map(|graph| Body::Template(template, Rc::new(graph)));
        self.note(lower, &template.name, &template.parameters, body);
    }

    pub(super) fn note_instance(&mut self, lower: &mut Lowerer, instance: &'a Instance) {
        if let Some(&Symbol::Opaque(what)) = lower.find(&instance.template.text) {
            return lower.declare(&instance.name, Ok(Symbol::Opaque(what)));
        }
        let body = blueprint(lower, &instance.template).and_then(|of| {
            lower.check_arity(
                self.blueprints[of].parameters.len(),
                instance.arguments.len(),
                instance.template.span,
            )?;
            Ok(Body::Instance(instance, of))
        });
        self.note(lower, &instance.name, &instance.parameters, body);
    }

    fn note(
        &mut self,
        lower: &mut Lowerer,
        name: &'a Name,
        parameters: &'a [Parameter],
        body: Lowered<Body<'a>>,
    ) {
        let horizon = lower.scope.count();
        let symbol = body.map(|body| {
            self.blueprints.push(Blueprint { name, parameters, horizon, body, used: false });
            Symbol::Template(self.blueprints.len() - 1)
        });
        lower.declare(name, symbol);
    }

    pub(super) fn system(&mut self, lower: &mut Lowerer, system: &System) {
        let mut listed = HashSet::default();
        let mut made = Vec::new();
        for (priority, level) in (0..).zip(&system.levels) {
            for name in level {
                if !listed.insert(&name.text) {
                    lower.report(Diagnostic::error(
                        name.span,
                        format!("`{}` is already in the system", name.text),
                    ));
                } else if !matches!(lower.find(&name.text), Some(Symbol::Opaque(_))) {
                    made.push((name, self.processes(lower, name, priority)));
                }
            }
        }
        // Backwards, so that a template is tried with the arguments of an instance if it has one.
        for number in (0..self.blueprints.len()).rev() {
            if !self.blueprints[number].used {
                let name = self.blueprints[number].name;
                lower.on_trial(|lower| {
                    self.instantiate(lower, number, None, name.text.clone(), 0).ok()
                });
            }
        }
        for (name, symbol) in made {
            lower.scope.set(&name.text, symbol.unwrap_or(Symbol::Invalid));
        }
    }

    /// Makes one process for each combination of values of the free parameters.
    fn processes(&mut self, lower: &mut Lowerer, name: &Name, priority: i32) -> Lowered<Symbol> {
        let number = blueprint(lower, name)?;
        let Blueprint { parameters, horizon, .. } = self.blueprints[number];
        let free = lower
            .in_block_at(horizon, |lower| {
                all(parameters.iter().map(|parameter| free_parameter(lower, parameter, name)))
            })
            .0?;
        let ranges: Vec<Interval> = free.iter().map(|(_, range)| *range).collect();
        let count = ranges.iter().fold(1, |count: u64, range| count.saturating_mul(range.count()));
        if count.saturating_add(lower.network.processes.len() as u64) > MAX_PROCESSES {
            return lower.error(
                name.span,
                format!("this makes more than the limit of {MAX_PROCESSES} processes"),
            );
        }
        let mut processes = Vec::new();
        for values in combinations(&ranges) {
            let arguments = values
                .iter()
                .zip(&free)
                .map(|(&value, (ty, _))| (Value::Data(Expr::Const(value), ty.clone()), name.span));
            let process = process_name(&name.text, &values);
            processes.push(Arc::new(self.instantiate(
                lower,
                number,
                Some(arguments.collect()),
                process,
                priority,
            )?));
        }
        Ok(if ranges.is_empty() {
            Symbol::Process(processes.remove(0))
        } else {
            Symbol::Family(Arc::new(Family { ranges, processes }))
        })
    }

    fn instantiate(
        &mut self,
        lower: &mut Lowerer,
        mut number: usize,
        mut arguments: Arguments,
        name: String,
        priority: i32,
    ) -> Lowered<Members> {
        let id = ProcessId::new(lower.network.processes.len());
        let span = self.blueprints[number].name.span;
        loop {
            lower.spend(1, span)?;
            self.blueprints[number].used = true;
            let Blueprint { parameters, horizon, body, .. } = self.blueprints[number].clone();
            let mut owner = Owner {
                overrides: &self.overrides,
                process: Some(id),
                template: None,
                prefix: format!("{name}."),
            };
            match body {
                Body::Instance(instance, of) => {
                    let pass_on = |lower: &mut Lowerer| {
                        self.bind(lower, &owner, parameters, arguments, true)?;
                        let value = |argument| Ok((lower.value(argument)?, argument.span));
                        all(instance.arguments.iter().map(value))
                    };
                    arguments = Some(
                        lower
                            .in_block_at(horizon, |lower| lower.purely("an argument", pass_on))
                            .0?,
                    );
                    number = of;
                }
                Body::Template(template, graph) => {
                    owner.template = Some(&template.name.text);
                    let build = |lower: &mut Lowerer| {
                        let bound = self.bind(lower, &owner, parameters, arguments, false);
                        let process = process::build(lower, &owner, template, &graph);
                        bound.and(process)
                    };
                    let (process, locals) = lower.within(
                        || context::template(&template.name.text),
                        |lower| lower.in_block_at(horizon, build),
                    );
                    let process = tockwise_ir::Process { name, priority, span, ..process? };
                    let members = Members::new(id, &process, locals);
                    lower.network.processes.push(process);
                    return Ok(members);
                }
            }
        }
    }

    /// Declares `parameters`. Those of a `partial` instance only pass values on, so are constants.
    fn bind(
        &self,
        lower: &mut Lowerer,
        owner: &Owner,
        parameters: &[Parameter],
        arguments: Arguments,
        partial: bool,
    ) -> Lowered<()> {
        let mut arguments = arguments.into_iter().flatten();
        let bind = |parameter: &Parameter| {
            let argument = arguments.next();
            let symbol = parameter_type(lower, parameter, self.implicit_references).and_then(|mut declared| {
                let name = &parameter.declarator.name;
                let variable = matches!(&argument, Some((Value::Object(object), _)) if !object.is_read_only());
                let implied = self.implicit_references && !declared.constant && (variable || declared.ty.has_identity());
                let shared = implied || parameter.by_reference && (variable || !declared.constant);
                declared.constant |= partial && !shared;
                match argument {
                    Some((value, span)) if shared => share(lower, value, &declared, span),
                    Some((value, span)) => owner.define(lower, name, &declared, Start::Given(value, span)),
                    None => owner.define(lower, name, &declared, Start::Zero),
                }
            });
            lower.declare(&parameter.declarator.name, symbol.clone());
            symbol.map(drop)
        };
        all(parameters.iter().map(bind)).map(drop)
    }
}

/// Makes a reference parameter another name for its argument.
fn share(
    lower: &mut Lowerer,
    argument: Value,
    declared: &Qualified,
    span: Span,
) -> Lowered<Symbol> {
    let object = match (argument, &declared.ty) {
        (Value::Object(hybrid), Type::Clock) if matches!(hybrid.ty, Type::Ignored(_)) => hybrid,
        (Value::Object(clock), Type::Ignored(_)) if matches!(clock.ty, Type::Clock) => clock,
        (argument, ty) => lower.variable(argument, ty, span)?,
    };
    Ok(Symbol::Object(lower.settle(object, span)?.read_only_if(declared.constant)))
}

fn blueprint(lower: &mut Lowerer, name: &Name) -> Lowered<usize> {
    match lower.lookup(name, "template")? {
        Symbol::Template(number) => Ok(number),
        _ => lower
            .error(name.span, format!("`{}` is not a template or an instance of one", name.text)),
    }
}

/// The type and values of a parameter that the system line leaves open.
fn free_parameter(
    lower: &mut Lowerer,
    parameter: &Parameter,
    listed: &Name,
) -> Lowered<(Type, Interval)> {
    let ty = parameter_type(lower, parameter, true)?.ty;
    match (ty.range(), &ty) {
        (Some(range), Type::Int { declared: true, .. } | Type::Scalar { .. } | Type::Bool)
            if !parameter.by_reference =>
        {
            Ok((ty, range))
        }
        _ => {
            let (template, name) = (&listed.text, &parameter.declarator.name.text);
            let message = format!(
                "`{template}` needs an argument for `{name}`, which is not a bounded integer or scalar passed by value"
            );
            let help =
                format!("declare an instance, as in `{template}1 = {template}(…);`, and list that");
            Err(lower.report(Diagnostic::error(listed.span, message).with_help(help)))
        }
    }
}

fn process_name(template: &str, values: &[i32]) -> String {
    let values: Vec<String> = values.iter().map(i32::to_string).collect();
    if values.is_empty() {
        template.to_owned()
    } else {
        format!("{template}({})", values.join(","))
    }
}

/// Each way to take one value from every range, the last changing fastest.
fn combinations(ranges: &[Interval]) -> impl Iterator<Item = Vec<i32>> {
    let first = ranges.iter().map(|range| range.values().next()).collect::<Option<Vec<i32>>>();
    std::iter::successors(first, move |values| {
        let rising =
            (0..values.len()).rfind(|&position| values[position] < ranges[position].high)?;
        let lows = ranges[rising + 1..].iter().map(|range| range.low);
        Some(values[..rising].iter().copied().chain([values[rising] + 1]).chain(lows).collect())
    })
}
