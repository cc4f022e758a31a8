//! Clock bounds that depend on variables, as one edge for each value that they can have.
//!
//! `tck-reach` abstracts no clock that is compared with a variable. Under an upper bound it still
//! ends, since a later zone lies within an earlier one. Under a lower bound it need not.

use std::collections::BTreeSet;

use tockwise_ir::{
    ClockConstraint, Edge, Expr, Guard, Id, Network, Overflow, Process, Relation, Statement, Test,
};

use super::{draft, guards};
use crate::flatten::build::{self, conjunct, is};
use crate::flatten::walk;

/// The most values that are told apart, and the most edges that one becomes.
const MOST_VALUES: usize = 32;
/// The most passes over all stores.
const MOST_ROUNDS: usize = 2 * MOST_VALUES;

/// None stands for too many.
type Values = Option<BTreeSet<i32>>;

/// Whether a constraint in the guard of an edge should have a number for its bound.
pub type Wanted = fn(&ClockConstraint, &Edge, &Process) -> bool;

pub fn is_difference(constraint: &ClockConstraint, _: &Edge, _: &Process) -> bool {
    constraint.minus.is_some()
}

/// Whether `constraint` bounds a clock from below that may have grown without end.
pub fn is_open_lower_bound(constraint: &ClockConstraint, edge: &Edge, process: &Process) -> bool {
    let is_upper =
        |it: &ClockConstraint| matches!(it.relation, Relation::Less | Relation::LessOrEqual);
    let mut invariant = process.locations[edge.source].invariant.iter();
    let is_capped = invariant.any(
        |it| matches!(&it.test, Test::Clock(it) if it.clock == constraint.clock && is_upper(it)),
    );
    let sets =
        |it: &Statement| matches!(it, Statement::SetClock(set) if set.clock == constraint.clock);
    let mut arrivals =
        process.edges.iter().filter(|it| it.target == edge.source && it.source != it.target);
    !(is_upper(constraint) || is_capped && arrivals.all(|it| it.update.iter().any(sets)))
}

/// Splits edges on the bounds that are `wanted`, where those have few values.
pub fn split(network: &mut Network, wanted: Wanted) {
    let mut known = None;
    let mut split = |edge: &Edge, process: &Process| -> Option<Vec<Guard>> {
        let mut ways = vec![Guard::new()];
        for part in &edge.guard {
            let (Test::Clock(constraint), true) = (&part.test, varies(&part.test)) else {
                ways.iter_mut().for_each(|way| way.push(part.clone()));
                continue;
            };
            let values = wanted(constraint, edge, process)
                .then(|| of(&constraint.bound, known.get_or_insert_with(|| of_slots(network))))
                .flatten()
                .filter(|values| (1..=MOST_VALUES).contains(&(values.len() * ways.len())));
            let case = |value| {
                let fixed = ClockConstraint { bound: Expr::Const(value), ..constraint.clone() };
                vec![conjunct(is(&constraint.bound, value)), guards::timed(fixed)]
            };
            let cases =
                values.map_or(vec![vec![part.clone()]], |it| it.into_iter().map(case).collect());
            ways = guards::both(&ways, &cases, &network.slots).ok()?;
        }
        Some(ways)
    };
    let mut edges_of = |process: &Process| {
        let ways = |edge: &Edge| split(edge, process).unwrap_or_else(|| vec![edge.guard.clone()]);
        let ways: Vec<_> = process.edges.iter().map(ways).collect();
        process.edges.iter().zip(ways).flat_map(|(edge, ways)| guards::copies(edge, ways)).collect()
    };
    let edges: Vec<Vec<Edge>> = network.processes.iter().map(&mut edges_of).collect();
    for (process, edges) in network.processes.iter_mut().zip(edges) {
        process.edges = edges;
    }
}

fn varies(test: &Test) -> bool {
    matches!(test, Test::Clock(it) if it.bound.constant().is_none())
}

/// The values that each slot can hold.
fn of_slots(network: &Network) -> Vec<Values> {
    let mut known: Vec<_> = network.slots.iter().map(|it| Some([it.initial].into())).collect();
    let statements = draft::edges(network).flat_map(|edge| walk::statements(&edge.update));
    let stores: Vec<_> = statements.filter_map(build::as_store).collect();
    for _ in 0..MOST_ROUNDS {
        let before = known.clone();
        for store in &stores {
            let stored = of(&store.value, &known);
            for id in walk::reach(&store.target) {
                let (slot, held) = (&network.slots[id], known[id.index()].take());
                let fitted = |&value: &i32| match slot.overflow {
                    Overflow::Wrap => Some(slot.range.wrap(value)),
                    _ => slot.range.contains(value).then_some(value),
                };
                known[id.index()] = match (held, &stored) {
                    (Some(held), Some(stored)) => few(stored.iter().filter_map(fitted).chain(held)),
                    _ => few(slot.range.values()),
                };
            }
        }
        if known == before {
            return known;
        }
    }
    vec![None; known.len()]
}

/// The values that `expr` can have, given those of the slots.
fn of(expr: &Expr, slots: &[Values]) -> Values {
    match expr {
        Expr::Const(value) => few([*value]),
        Expr::Load(place) => {
            let each = walk::reach(place).into_iter().map(|id| slots[id.index()].as_ref());
            few(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().copied())
        }
        _ if expr.is_truth() => few([0, 1]),
        Expr::Unary(op, inner, _) => {
            few(of(inner, slots)?.into_iter().filter_map(|it| op.apply(it).ok()))
        }
        Expr::Binary(op, parts, _) => {
            let (left, right) = (of(&parts[0], slots)?, of(&parts[1], slots)?);
            few(left.iter().flat_map(|&a| right.iter().filter_map(move |&b| op.apply(a, b).ok())))
        }
        Expr::Conditional(parts) => {
            few(of(&parts[1], slots)?.into_iter().chain(of(&parts[2], slots)?))
        }
        // A fault has no value.
        _ => few([]),
    }
}

fn few(values: impl IntoIterator<Item = i32>) -> Values {
    values.into_iter().try_fold(BTreeSet::new(), |mut set, value| {
        set.insert(value);
        (set.len() <= MOST_VALUES).then_some(set)
    })
}
