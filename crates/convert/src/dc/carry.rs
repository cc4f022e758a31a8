//! The queries on timed automata that have the same answer on their signals.
//!
//! A signal shows no state in which no time passes, and none from which time cannot diverge. The
//! tests here are sufficient: they may turn down a query whose answer would have been kept.

use std::collections::BTreeSet;

use tockwise_ir::phases::Chop;
use tockwise_ir::{
    Affine, Expr, Formula, Id, Network, Predicate, Query, Relation, Time, UnaryOp, Urgency,
};

use super::machine::{Limit, Step};
use super::syntax;
use super::timed::{Timed, is_satisfiable};
use crate::code::Level;
use crate::{Refusable, Refusal};

/// The text of `query` over the observables of `signals`, which are the `automata` in order.
pub fn query(query: &Query, automata: &[Timed], signals: &Network) -> Refusable<String> {
    let show = |formula: &Formula| syntax::condition(formula, &signals.observables);
    let text = match query {
        Query::Reachable(p) => {
            let p = predicate(p)?;
            check_lasting(&p, automata)?;
            format!("E<> {}", show(&p))
        }
        Query::Invariant(p) => {
            let p = predicate(p)?;
            check_lasting(&p.clone().negated(), automata)?;
            format!("A[] {}", show(&p))
        }
        Query::BoundedResponse(p, time, q) => {
            let (p, q) = (predicate(p)?, predicate(q)?);
            if only_process(&[&p, &q])?.is_some_and(|process| automata[process].is_hasty()) {
                return refuse(
                    "a bounded response of a process that can pass a location in no time",
                );
            }
            let [p, q] = [p, q].map(|it| show(&it).at_least(Level::Or));
            format!("{p} -->[<={time}] {q}")
        }
        Query::Countertrace(parts) => {
            let chops = parts.iter().map(|part| {
                let state = part.state.as_ref().map(formula).transpose()?;
                let length = part.length.map(|(how, bound)| (how, Affine::integer(bound.into())));
                Ok(Chop { state, length })
            });
            let chops = chops.collect::<Refusable<Vec<_>>>()?;
            format!("dc {{ {} }}", syntax::formula(&chops, signals))
        }
        _ => return refuse("a query other than `E<>`, `A[]`, a bounded response or `dc`"),
    };
    match automata.iter().find(|automaton| !lets_time_diverge(automaton)) {
        Some(it) => {
            refuse(format!("a query on a model in which `{}` may stop time", it.process.name))
        }
        None => Ok(text),
    }
}

fn refuse<T>(construct: impl Into<String>) -> Refusable<T> {
    Err(Refusal::new(construct, None))
}

fn predicate(p: &Predicate) -> Refusable<Formula> {
    let each = |parts: &[Predicate]| parts.iter().map(predicate).collect::<Refusable<Vec<_>>>();
    match p {
        Predicate::Data(expr) => formula(expr),
        Predicate::Clock(_) => refuse("a query about a clock"),
        Predicate::Deadlock => refuse("a query about `deadlock`"),
        Predicate::Not(inner) => Ok(predicate(inner)?.negated()),
        Predicate::And(parts) => each(parts).map(Formula::all),
        Predicate::Or(parts) => each(parts).map(Formula::any),
    }
}

fn formula(expr: &Expr) -> Refusable<Formula> {
    let each = |parts: &[Expr]| parts.iter().map(formula).collect::<Refusable<Vec<_>>>();
    match expr {
        Expr::Const(value) => Ok(Formula::truth(*value != 0)),
        Expr::At(process, location) => {
            let constant = -Time::from(location.index() as i128);
            let term = Affine { constant, ..Affine::variable(process.index()) };
            Ok(Formula::Compare(term, Relation::Equal))
        }
        Expr::Unary(UnaryOp::Not, inner, _) => Ok(formula(inner)?.negated()),
        Expr::And(parts) => each(parts).map(Formula::all),
        Expr::Or(parts) => each(parts).map(Formula::any),
        _ => refuse("a query about anything but locations"),
    }
}

/// One process can leave a location at the instant at which another arrives. No signal shows that.
fn only_process(formulas: &[&Formula]) -> Refusable<Option<usize>> {
    let mut processes = BTreeSet::<usize>::new();
    for formula in formulas {
        formula.for_each_comparison(&mut |term, _| processes.extend(term.factors.keys()));
    }
    match processes.len() {
        0 | 1 => Ok(processes.first().copied()),
        _ => refuse("a query other than `dc` about several processes"),
    }
}

/// Refuses unless time can pass, on every arrival, at each location at which `sought` holds.
fn check_lasting(sought: &Formula, automata: &[Timed]) -> Refusable<()> {
    let Some(automaton) = only_process(&[sought])?.map(|process| &automata[process]) else {
        return Ok(());
    };
    for (index, location) in automaton.process.locations.iter().enumerate() {
        let values = vec![Time::from(index as i128); automata.len()];
        let leaves_room = |step: &Step| {
            automaton.ceilings[index].iter().all(|ceiling| {
                let short = Limit { is_closed: false, ..ceiling.clone() };
                let mut known = step.guard.iter().chain(&automaton.ceilings[step.source]);
                !ceiling.is_closed
                    || step.resets.contains(&ceiling.clock)
                    || known.any(|it| it.implies(&short))
            })
        };
        let mut arrivals =
            automaton.steps.iter().filter(|it| it.target == index && it.source != index);
        let lasts = automaton.can_last(index) && arrivals.all(leaves_room);
        if !lasts && sought.holds(&values) != Some(false) {
            let name = format!("{}.{}", automaton.process.name, location.name);
            return refuse(format!("a query that an instant at `{name}` may decide"));
        }
    }
    Ok(())
}

/// Whether, from every location, sure steps lead again and again to where half a unit can pass.
fn lets_time_diverge(automaton: &Timed) -> bool {
    let ceilings = &automaton.ceilings;
    let is_restful = |at: usize| automaton.can_last(at) && ceilings[at].is_empty();
    let gains_time = |step: &Step| {
        automaton.can_last(step.target)
            && ceilings[step.target].iter().all(|it| step.resets.contains(&it.clock))
    };
    let sure: Vec<_> = automaton.steps.iter().filter(|step| is_sure(automaton, step)).collect();
    let mut safe: Vec<_> = (0..ceilings.len()).map(is_restful).collect();
    while let Some(step) =
        sure.iter().find(|step| !safe[step.source] && (gains_time(step) || safe[step.target]))
    {
        safe[step.source] = true;
    }
    let starts = |at: usize| ceilings[at].iter().all(|it| it.admits(Time::ZERO));
    safe.iter().all(|&it| it) && automaton.process.initial.iter().all(|it| starts(it.index()))
}

/// Whether `step` can be taken, perhaps after a delay, from every state of its source.
fn is_sure(automaton: &Timed, step: &Step) -> bool {
    let invariant = &automaton.ceilings[step.source];
    let is_given = |limit: &Limit| invariant.iter().any(|it| it.implies(limit));
    let can_wait_for = |limit: &Limit| {
        automaton.process.locations[step.source].urgency == Urgency::Normal
            && invariant.iter().all(|it| it.clock == limit.clock && is_satisfiable([it, limit]))
    };
    let is_met = |limit: &Limit| match limit.is_upper {
        true => is_given(limit),
        false => limit.admits(Time::ZERO) || can_wait_for(limit),
    };
    let is_kept = |limit: &Limit| match step.resets.contains(&limit.clock) {
        true => limit.admits(Time::ZERO),
        false => is_given(limit),
    };
    step.guard.iter().all(is_met) && automaton.ceilings[step.target].iter().all(is_kept)
}
