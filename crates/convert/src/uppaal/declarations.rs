//! The declarations of variables, and the global declarations as a whole.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use tockwise_ir::{ChannelId, Id, Place, Storage};
use tockwise_query::Symbol;
use tockwise_query::types::Size;

use super::document::wrap;
use super::plan::{Constant, Home, ObjectId, Part, Plan, Shape, Table, words};
use super::print::{Common, Helpers, Printer, Routine, Subject, braced, initialiser};
use super::roll::{Tables, hole, settle};
use crate::code::{Code, comment_text};
use crate::names::identifier;
use crate::{Refusable, Refusal};

const LINE: usize = 96;

/// A variable, a constant, a clock or a channel.
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    /// Its type, name and sizes.
    pub declarator: String,
    /// Its initialiser, with holes. Empty if it has none.
    pub start: String,
}

/// The global declarations that do not depend on the templates.
pub struct Globals {
    constants: String,
    variables: String,
    priorities: String,
    functions: Vec<String>,
}

impl Declaration {
    pub fn of_constant(constant: &Constant) -> Self {
        let Constant { name, value, is_boolean, .. } = constant;
        let start = match *value {
            i32::MIN => Code::number(*value),
            _ if *is_boolean => hole(*value, &[&(*value != 0).to_string()]),
            _ => hole(*value, &[]),
        };
        let declarator = format!("const {} {name}", if *is_boolean { "bool" } else { "int" });
        Self { name: name.clone(), declarator, start: start.text }
    }

    pub fn of_object(plan: &Plan, printer: &mut Printer, id: ObjectId) -> Refusable<Self> {
        let (object, name) = (&plan.objects.all[id], plan.object_names[id].clone());
        let has = |table| object.shape.size(table) > 0;
        if has(Table::Channels) && matches!(object.shape.element(), Shape::Record(_)) {
            return Err(Refusal::new(
                format!("a channel within the struct `{}`", object.name),
                object.span,
            ));
        }
        let declarator =
            printer.common.declarator(&object.shape, &name, object.storage == Storage::Constant);
        let is_meta = matches!(object.storage, Storage::Meta | Storage::Scratch);
        Ok(Self {
            declarator: if is_meta { format!("meta {declarator}") } else { declarator },
            start: if has(Table::Slots) && !plan.unset.contains(&object.span) {
                printer.start_of(object)
            } else {
                String::new()
            },
            name,
        })
    }

    /// Its lines, given `start` with the holes filled.
    pub fn text(&self, start: &str) -> String {
        statement(&self.declarator, start)
    }
}

fn statement(declarator: &str, start: &str) -> String {
    let is_zero = words(start).all(|word| word == "0" || word == "false");
    match is_zero && !declarator.starts_with("const ") {
        true => format!("{declarator};\n"),
        false => statement_lines(&format!("{declarator} = {start};")),
    }
}

pub fn function(head: &str, body: &str) -> String {
    format!("{head} {}\n", braced(body))
}

/// No tables yet, but for those of the model that every process can see.
pub fn tables(plan: &Plan) -> Tables {
    let own = plan.global.objects.iter().filter_map(|&id| {
        let (object, name) = (&plan.objects.all[id], &plan.object_names[id]);
        let Shape::Array(range, element) = &object.shape else { return None };
        let slots = &plan.network.slots[..][object.extent(Table::Slots)];
        let is_table = object.storage == Storage::Constant
            && element.is_simple()
            && !plan.inner_names.contains(name);
        is_table.then(|| (name.clone(), *range, slots.iter().map(|it| it.initial).collect()))
    });
    let mut stem = "table".to_owned();
    while plan.wishes().any(|name| identifier(name).starts_with(&stem)) {
        stem.push('_');
    }
    Tables::new(stem, own.collect())
}

pub fn globals(plan: &Plan, common: &mut Common) -> Refusable<Globals> {
    let mut helpers = Helpers::default();
    let mut printer = Printer::new(plan, common, Subject::Model(None, &mut helpers));
    let text = |declaration: Declaration| declaration.text(&settle(&declaration.start));
    let constants = plan.global.constants.iter().map(Declaration::of_constant).map(text).collect();
    let variables = plan
        .global
        .objects
        .iter()
        .map(|&id| Declaration::of_object(plan, &mut printer, id).map(text));
    let variables = variables.collect::<Refusable<_>>()?;
    let priorities = priorities(plan, &mut printer)?;
    plan.global.functions.iter().try_for_each(|&id| printer.function(id))?;
    let text = |Routine { head, body, .. }: &Routine| function(head, &settle(body));
    Ok(Globals {
        constants,
        variables,
        priorities,
        functions: printer.routines.iter().map(text).collect(),
    })
}

/// `chan priority a < default < b;`
fn priorities(plan: &Plan, printer: &mut Printer) -> Refusable<String> {
    let (channels, default) = (&plan.network.channels[..], plan.network.default_priority);
    let mut levels = BTreeMap::from([(default, vec!["default".to_owned()])]);
    for id in plan.objects.ids() {
        let (object, name) = (&plan.objects.all[id], &plan.object_names[id]);
        let extent = object.extent(Table::Channels);
        let ranked: Vec<_> =
            extent.clone().filter(|&at| channels[at].priority != default).collect();
        let Some(&first) = ranked.first() else { continue };
        if plan.usage.object_homes[id] != Home::Global {
            return Err(Refusal::new(
                format!("a priority on the local channel `{}`", object.name),
                object.span,
            ));
        }
        if channels[extent].iter().all(|it| it.priority == channels[first].priority) {
            levels.entry(channels[first].priority).or_default().push(name.clone());
            continue;
        }
        for at in ranked {
            let (element, _) = printer.place(
                Table::Channels,
                &Place::fixed(ChannelId::new(at)),
                Part::Sized(1),
            )?;
            levels.entry(channels[at].priority).or_default().push(settle(&element.text));
        }
    }
    let levels: Vec<_> = levels.values().map(|level| level.join(", ")).collect();
    Ok(if levels.len() > 1 {
        statement_lines(&format!("chan priority {};", levels.join(" < ")))
    } else {
        String::new()
    })
}

fn statement_lines(text: &str) -> String {
    wrap(text, LINE).join("\n    ") + "\n"
}

/// The comment that the model starts with. It names what no symbolic query can depend on.
pub fn heading(plan: &Plan, name: &str) -> String {
    let is_left_out = |symbol: &Symbol| match symbol {
        Symbol::Real(_) => true,
        Symbol::Object(object) => object.ty.size() == Size::default(),
        Symbol::Function(signature) => !signature.effects.is_supported(),
        _ => false,
    };
    let left_out: IndexSet<_> =
        plan.symbols.all().filter(|it| is_left_out(it.2)).map(|it| it.1).collect();
    let mut lines = vec![format!("{name}, converted by Tockwise.")];
    if !left_out.is_empty() {
        let names = Vec::from_iter(left_out).join(", ");
        lines.extend(wrap(&format!("Left out, since verification ignores them: {names}."), LINE));
    }
    lines.iter().map(|line| format!("// {}\n", comment_text(line))).collect()
}

/// All global declarations, each after what it uses.
pub fn assemble(heading: String, globals: Globals, common: &mut Common, tables: &Tables) -> String {
    let Globals { mut constants, variables, priorities, functions } = globals;
    if !constants.is_empty() {
        constants.insert_str(0, "// Sizes and ranges are worked out, so change these in the original and convert again.\n");
    }
    let table = |((shape, values), name): (&(Shape, Vec<i32>), &String)| {
        let mut values = values.iter().copied();
        let start = initialiser(shape, &mut |_| Code::number(values.next().unwrap_or_default()));
        statement(&common.declarator(shape, name, true), &start)
    };
    let tables = tables.added.iter().map(table).collect();
    let lines = |parts: &[String]| parts.iter().map(|part| format!("{part}\n")).collect::<Vec<_>>();
    let parts = [
        vec![heading],
        lines(&common.wrapping.declarations()),
        vec![constants, lines(&common.typedefs).concat(), variables + &priorities, tables],
        functions,
    ];
    paragraphs(parts.concat())
}

/// The texts that are not empty, with a blank line between each two.
pub fn paragraphs(mut texts: Vec<String>) -> String {
    texts.retain(|text| !text.is_empty());
    texts.join("\n")
}
