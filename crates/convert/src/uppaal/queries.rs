//! Queries on the new model. One whose names all stayed keeps its own wording.

use std::collections::HashSet;

use tockwise_ir::{Conventions, Expr, Id, Measure, Predicate, ProcessId, Query};
use tockwise_query::Symbol;
use tockwise_query::syntax::Binding;

use super::adapt::Adapted;
use super::plan::{Home, Plan, Role, Table, words};
use super::print::{Common, Printer, Subject};
use crate::expression::Dialect;
use crate::{Question, Refusable, Refusal, Source, query};

pub fn translate(
    source: &Source,
    adapted: &Adapted,
    plan: &Plan,
    common: &mut Common,
    processes: &[String],
) -> Vec<Refusable<String>> {
    let keeps_wording = adapted.is_native && source.scope.binding == Binding::Tight;
    let mut changed = changed_words(plan, processes);
    changed.extend(
        plan.inner_names.iter().map(String::as_str).filter(|name| !common.words.is_legal(name)),
    );
    let translate = |question: &Question| {
        let asked = question.query()?;
        if keeps_wording && words(question.text).all(|word| !changed.contains(word)) {
            return Ok(question.text.to_owned());
        }
        let asked = restated(asked, source.network.conventions, adapted)?;
        query::text(&mut Printer::new(plan, common, Subject::Queries(processes)), &asked)
    };
    source.questions.iter().map(translate).collect()
}

/// The `progress` section, or nothing.
pub fn progress(plan: &Plan, common: &mut Common, processes: &[String]) -> Refusable<String> {
    let mut printer = Printer::new(plan, common, Subject::Queries(processes));
    let measures =
        plan.network.progress.iter().map(|it| Ok(format!("    {};\n", printer.value(it)?)));
    let measures = measures.collect::<Refusable<String>>()?;
    Ok(if measures.is_empty() { measures } else { format!("\nprogress {{\n{measures}}}\n") })
}

/// The query that has the same answer on the adapted network.
fn restated(query: &Query, original: Conventions, adapted: &Adapted) -> Refusable<Query> {
    let hidden = || adapted.hidden.clone().map(Predicate::Data);
    let visible = |p: &Predicate| match hidden() {
        Some(hidden) => Predicate::And(vec![hidden.negated(), p.clone()]),
        None => p.clone(),
    };
    let refuse =
        |what| Err(Refusal::new(format!("a query about whole runs of a model {what}"), None));
    Ok(match query {
        Query::Reachable(p) => Query::Reachable(visible(p)),
        Query::Invariant(p) => Query::Invariant(
            hidden().map_or_else(|| p.clone(), |it| Predicate::Or(vec![it, p.clone()])),
        ),
        Query::Extremes(measure) => {
            Query::Extremes(Measure { among: visible(&measure.among), ..measure.clone() })
        }
        Query::Assertions => Query::Invariant(match adapted.failure {
            Some(flag) => Predicate::Data(Expr::slot(flag)).negated(),
            None => Predicate::TRUE,
        }),
        Query::Progress(_) | Query::Never { .. } | Query::Phases(_) => query.clone(),
        _ if original.divergent_cycles => return refuse("in which time must diverge"),
        Query::Recurrent(p) => Query::Recurrent(visible(p)),
        _ if adapted.hidden.is_some() => return refuse("with hidden states"),
        Query::BoundedResponse(..) | Query::Countertrace(_) if original.restless => {
            return refuse("that never idles");
        }
        _ if adapted.conventions.restless => return refuse("that never idles"),
        _ => query.clone(),
    })
}

/// The words of all names that a query on the new model cannot use as they are.
fn changed_words<'a>(plan: &Plan<'a>, processes: &[String]) -> HashSet<&'a str> {
    let renamed =
        plan.network.processes.iter().zip(processes).filter(|(old, new)| old.name != **new);
    let stems = renamed.filter_map(|(process, _)| words(&process.name).next());
    let symbols =
        plan.symbols.all().filter(|&(owner, name, symbol)| !is_kept(plan, owner, name, symbol));
    symbols.flat_map(|(_, name, _)| words(name)).chain(stems).collect()
}

fn is_kept(plan: &Plan, owner: Option<ProcessId>, name: &str, symbol: &Symbol) -> bool {
    let (space, home) = (plan.space(owner), owner.map_or(Home::Global, Home::Process));
    match symbol {
        Symbol::Constant(..) => {
            space.constants.iter().any(|it| it.original == name && it.name == name)
        }
        Symbol::Type(_) => {
            owner.is_some() || plan.types.iter().any(|it| it.0 == name && it.1 == name)
        }
        Symbol::Object(object) => {
            let (size, start) = (object.ty.size(), object.start().unwrap_or_default());
            let (table, first) = match (size.slots, size.clocks) {
                (0, 0) => return false,
                (0, _) => (Table::Clocks, start.clocks),
                _ => (Table::Slots, start.slots),
            };
            let id = plan.objects.at(table, first as usize);
            plan.objects.all[id].role == Role::Declared
                && plan.usage.object_homes[id] == home
                && plan.object_names[id] == name
        }
        Symbol::Function(signature) => {
            let id = signature.id.index();
            plan.usage.function_homes[id] == home && plan.function_names[id] == name
        }
        Symbol::Proposition(Expr::At(_, location)) => {
            space.locations.get(location.index()).is_some_and(|it| it == name)
        }
        Symbol::Process(_) | Symbol::Family(_) | Symbol::Template(_) => true,
        _ => false,
    }
}
