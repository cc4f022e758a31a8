//! Conditions as choices among plain conjunctions, which is all that a guard can be.

use tockwise_ir::{ClockConstraint, Conjunct, Edge, Expr, Guard, Network, Relation, Slot, Test};

use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, all, any, not};
use crate::flatten::walk;
use crate::{Locate, Refusable, Refusal};

/// The most edges that one may become.
const MOST_WAYS: usize = 512;

/// At least one of these holds.
pub type Ways = Vec<Guard>;

pub fn timed(constraint: ClockConstraint) -> Conjunct {
    Conjunct { test: Test::Clock(constraint), ..build::conjunct(build::TRUE) }
}

/// The tests on data in `guard`.
pub fn data(guard: &[Conjunct]) -> impl Iterator<Item = &Expr> {
    guard.iter().filter_map(|conjunct| match (&conjunct.when, &conjunct.test) {
        (None, Test::Data(test)) => Some(test),
        _ => None,
    })
}

/// What is known where `guard` holds.
pub fn knowing<'n>(guard: &[Conjunct], slots: &'n [Slot]) -> Bounds<'n> {
    let mut bounds = Bounds::new(slots);
    data(guard).for_each(|test| bounds.assume(test, true));
    bounds
}

/// Whether reading `guard` can be a fault.
pub fn may_fault(guard: &[Conjunct], slots: &[Slot]) -> bool {
    guard.iter().enumerate().any(|(position, it)| is_risky(it, &knowing(&guard[..position], slots)))
}

fn is_risky(conjunct: &Conjunct, bounds: &Bounds) -> bool {
    faults(conjunct, bounds) != build::FALSE
}

/// The test that reading `conjunct` is a fault.
pub fn faults(conjunct: &Conjunct, bounds: &Bounds) -> Expr {
    match &conjunct.test {
        Test::Data(test) => bounds.faults(test),
        Test::Clock(it) => {
            any(walk::clocks(it).map(|it| bounds.misses(it)).chain([bounds.faults(&it.bound)]))
        }
    }
}

/// The ways in which `constraint` fails.
pub fn failures(constraint: &ClockConstraint) -> Ways {
    let relations = match constraint.relation.negated() {
        Some(opposite) => vec![opposite],
        None => vec![Relation::Less, Relation::Greater],
    };
    let way = |relation| vec![timed(ClockConstraint { relation, ..constraint.clone() })];
    relations.into_iter().map(way).collect()
}

/// The ways in which `guard` fails, each of which reads no more of it than it does itself.
pub fn complement(guard: &[Conjunct]) -> Ways {
    let is_data = |it: &Conjunct| matches!(it.test, Test::Data(_));
    let (mut ways, mut passed) = (Ways::new(), Guard::new());
    for run in guard.chunk_by(|a, b| is_data(a) && is_data(b)) {
        let own = match &run[0].test {
            Test::Data(_) => vec![vec![build::conjunct(not(all(data(run).cloned())))]],
            Test::Clock(constraint) => failures(constraint),
        };
        ways.extend(own.into_iter().map(|way| [&passed[..], &way].concat()));
        passed.extend_from_slice(run);
    }
    ways
}

/// One of `first` and then one of `second`, without what is plainly impossible or already said.
pub fn both(first: &[Guard], second: &[Guard], slots: &[Slot]) -> Refusable<Ways> {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let ways =
        pairs.filter_map(|(a, b)| b.iter().try_fold(a.clone(), |way, it| extend(way, it, slots)));
    let ways: Ways = ways.take(MOST_WAYS + 1).collect();
    match ways.len() > MOST_WAYS {
        true => Err(Refusal::new(format!("a condition with more than {MOST_WAYS} cases"), None)),
        false => Ok(ways),
    }
}

fn extend(mut guard: Guard, conjunct: &Conjunct, slots: &[Slot]) -> Option<Guard> {
    let bounds = knowing(&guard, slots);
    let known = match &conjunct.test {
        _ if is_risky(conjunct, &bounds) => None,
        Test::Data(test) => bounds.decide(test),
        Test::Clock(constraint) => decide(constraint, &guard),
    };
    match known {
        // A fault on the way to a false conjunct still has to happen.
        Some(false) if !may_fault(&guard, slots) => return None,
        Some(true) => {}
        _ => guard.push(conjunct.clone()),
    }
    Some(guard)
}

/// Whether `constraint` holds where `guard` does, if numbers alone tell.
fn decide(constraint: &ClockConstraint, guard: &[Conjunct]) -> Option<bool> {
    let (low, high) = halves(constraint)?;
    let mut known = (if constraint.minus.is_none() { 0 } else { i64::MIN }, i64::MAX);
    for conjunct in guard {
        if let Test::Clock(other) = &conjunct.test
            && (&other.clock, &other.minus) == (&constraint.clock, &constraint.minus)
            && let Some(other) = halves(other)
        {
            known = (known.0.max(other.0), known.1.min(other.1));
        }
    }
    match known.0.max(low) > known.1.min(high) {
        true => Some(false),
        false => (low <= known.0 && known.1 <= high).then_some(true),
    }
}

/// The least and the greatest number of half units that meet `constraint`.
fn halves(constraint: &ClockConstraint) -> Option<(i64, i64)> {
    let bound = 2 * i64::from(constraint.bound.constant()?);
    Some(match constraint.relation {
        Relation::Less => (i64::MIN, bound - 1),
        Relation::LessOrEqual => (i64::MIN, bound),
        Relation::Equal => (bound, bound),
        Relation::GreaterOrEqual => (bound, i64::MAX),
        Relation::Greater => (bound + 1, i64::MAX),
    })
}

/// A copy of `edge` for each of `ways`.
pub fn copies(edge: &Edge, ways: Ways) -> impl Iterator<Item = Edge> {
    ways.into_iter().map(|guard| Edge { guard, ..edge.clone() })
}

/// Leaves a `when` only on the clock constraints of invariants.
pub fn split_conditional(network: &mut Network) -> Refusable<()> {
    for conjunct in super::draft::conditions_mut(&mut network.processes).flatten() {
        if let Test::Data(test) = &mut conjunct.test
            && let Some(when) = conjunct.when.take()
        {
            *test = any([not(when), test.clone()]);
        }
    }
    for process in &mut network.processes {
        for edge in std::mem::take(&mut process.edges) {
            let mut ways = vec![Guard::new()];
            for conjunct in &edge.guard {
                let plain = Conjunct { when: None, ..conjunct.clone() };
                let Some(when) = conjunct.when.clone() else {
                    ways.iter_mut().for_each(|way| way.push(plain.clone()));
                    continue;
                };
                let cases =
                    [vec![build::conjunct(not(when.clone()))], vec![build::conjunct(when), plain]];
                ways = both(&ways, &cases, &network.slots).at(edge.span)?;
            }
            process.edges.extend(copies(&edge, ways));
        }
    }
    Ok(())
}
