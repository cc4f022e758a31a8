//! Whether a move that has begun will turn out to exist, said in terms of the state before it.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{
    BinaryOp, ClockConstraint, ClockId, Conjunct, EdgeRef, Expr, Guard, Place, ProcessId, Relation,
    Statement, Test,
};

use super::automata::{Automata, Clause};
use super::guards::{self, compare, is_ceiling, timed};
use super::moves::{self, Part};
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, TRUE, all, any, apply, conjunct, is, not};
use crate::flatten::stop::Stop;
use crate::flatten::symbolic::{Effect, Value};
use crate::flatten::walk;

pub struct Arrival {
    /// Holds before the move just where the updates disable nothing and all invariants hold after
    /// them, and faults where those do. It is empty if the move always exists, and none if unknown.
    pub ahead: Option<Guard>,
    /// The invariants that are in doubt, to be read after the move.
    pub checks: Guard,
}

/// What has to hold of one process in one case.
struct Demand<'a> {
    /// The case. It has one value before and after the move.
    case: Expr,
    /// What is then known to hold before the move.
    known: Vec<&'a Conjunct>,
    conjuncts: Vec<&'a Conjunct>,
}

/// A clock after the move.
#[derive(Clone)]
enum Reading {
    Unchanged(Place<ClockId>),
    Set(Expr),
}

/// How much of the updates is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// What the invariants depend on. That is quick, but a guard that is not empty lacks the faults.
    Invariants,
    Full,
}

/// `run` gives the effect of some of the updates of `parts`.
pub fn arrival<'n>(
    automata: &Automata,
    parts: &[Part],
    depth: Depth,
    run: impl FnOnce(&[Statement]) -> Effect<'n>,
) -> Arrival {
    let mut update = moves::update(automata, parts);
    let demands = Vec::from_iter(demands(automata, parts, &automata.touched(&update)));
    if depth == Depth::Invariants && !automata.bounds().may_stop(&update, Stop::Disable) {
        let conjuncts = demands.iter().flat_map(|it| it.conjuncts.iter().copied());
        let read = walk::reads(conjuncts.flat_map(walk::parts));
        update = if demands.is_empty() { Vec::new() } else { walk::slice(&update, read) };
    }
    let effect = run(&update);
    let (mut ahead, mut checks) = (Some(Guard::new()), Guard::new());
    for Demand { case, known, conjuncts } in demands {
        let mut effect = effect.clone();
        effect.bounds.assume(&case, true);
        known.iter().for_each(|it| learn(&mut effect.bounds, it));
        let in_case = |it: Conjunct| {
            let when = Some(all([case.clone()].into_iter().chain(it.when)));
            Conjunct { when: when.filter(|when| *when != TRUE), ..it }
        };
        for demanded in conjuncts {
            let needs = before(&effect, &known, demanded);
            if needs.as_ref().is_none_or(|needs| !needs.is_empty()) {
                add_check(&mut checks, in_case(demanded.clone()));
            }
            ahead = ahead.zip(needs).map(|(mut ahead, needs)| {
                ahead.extend(needs.into_iter().map(in_case));
                ahead
            });
        }
    }
    // A faulty update makes a faulty move, whatever would have come after.
    let ahead = ahead.zip(effect.disables.clone()).and_then(|(ahead, disables)| {
        if ahead.is_empty() && disables == FALSE {
            return Some(ahead);
        }
        let first = [guards::faulting(effect.faults.clone()?), conjunct(not(disables))];
        Some(first.into_iter().filter(|it| it.test != Test::Data(TRUE)).chain(ahead).collect())
    });
    Arrival { ahead, checks }
}

/// Tests what many cases have in common just once.
fn add_check(checks: &mut Guard, check: Conjunct) {
    match checks.last_mut().filter(|last| last.test == check.test) {
        Some(last) => last.when = last.when.take().zip(check.when).map(|(a, b)| any([a, b])),
        None => checks.push(check),
    }
}

/// In the order in which invariants are read.
fn demands<'a>(
    automata: &'a Automata,
    parts: &[Part],
    touched: &BTreeSet<Clause>,
) -> impl Iterator<Item = Demand<'a>> + use<'a> {
    let network = &automata.network;
    let facts = |at: EdgeRef| network.edge(at).guard.iter().chain(&automata.source(at).invariant);
    let sure = parts.iter().filter_map(|it| if let Part::Sure(at) = it { Some(*at) } else { None });
    let common: Vec<_> = sure.flat_map(facts).collect();
    let mut demands = BTreeMap::<ProcessId, Vec<Demand>>::new();
    for (case, at) in parts.iter().flat_map(|part| part.cases(automata)) {
        let edge = network.edge(at);
        let is_new =
            |part| edge.source != edge.target || touched.contains(&(at.process, edge.target, part));
        let conjuncts = automata.target(at).invariant.iter().enumerate();
        let conjuncts: Vec<_> =
            conjuncts.filter(|&(part, _)| is_new(part)).map(|it| it.1).collect();
        if !conjuncts.is_empty() {
            let known = common.iter().copied().chain(facts(at)).collect();
            demands.entry(at.process).or_default().push(Demand { case, known, conjuncts });
        }
    }
    for &clause @ (process, location, _) in touched {
        let stays = match parts.iter().find(|part| part.process() == process) {
            Some(Part::Sure(_)) => continue,
            Some(Part::Open(..)) => is(&Expr::slot(automata.choice(process)), 0),
            None => TRUE,
        };
        let case = all([stays, automata.is_at(process, location)]);
        let invariant = &network.processes[process].locations[location].invariant;
        let known = common.iter().copied().chain(invariant).collect();
        let conjuncts = vec![automata.clause(clause)];
        demands.entry(process).or_default().push(Demand { case, known, conjuncts });
    }
    demands.into_values().flatten()
}

fn learn(bounds: &mut Bounds, known: &Conjunct) {
    match &known.test {
        Test::Data(_) => bounds.assume(&guards::data(std::slice::from_ref(known)), true),
        Test::Clock(it) if is_ceiling(known) && known.when.is_none() => {
            bounds.assume(&compare(FALSE, it.relation, it.bound.clone()), true);
        }
        Test::Clock(_) => {}
    }
}

/// What has to hold before `effect`, beyond what is `known`, for `demanded` to hold after it.
fn before(effect: &Effect, known: &[&Conjunct], demanded: &Conjunct) -> Option<Guard> {
    let faults = effect.value(&guards::faults(&Bounds::new(effect.bounds.slots), demanded))?;
    let mut needs = Vec::from_iter((faults != FALSE).then(|| guards::faulting(faults)));
    let when = demanded.when.as_ref().map_or(Some(TRUE), |when| effect.value(when))?;
    if when == FALSE {
        return Some(needs);
    }
    let cases = match &demanded.test {
        Test::Data(test) => vec![(Some(TRUE), Test::Data(effect.value(test)?))],
        Test::Clock(constraint) => constraints(effect, constraint)?,
    };
    for (case, test) in cases {
        let mut bounds = effect.bounds.given(&when, true);
        case.iter().for_each(|case| bounds.assume(case, true));
        let when = || Some(all([when.clone(), case.clone()?]));
        match test {
            Test::Data(test) if bounds.decide(&test) == Some(true) => {}
            Test::Data(test) => {
                needs.push(conjunct(any([not(when()?), bounds.simplify_test(&test)])))
            }
            Test::Clock(constraint) => {
                let constraint = walk::map_constraint(&constraint, &mut |it| bounds.simplify(it));
                if !is_implied(&bounds, known, &constraint) {
                    needs.push(timed(Some(when()?).filter(|it| *it != TRUE), constraint));
                }
            }
        }
    }
    Some(needs)
}

/// What `constraint` says after `effect`, in each case. A case may be unknown.
fn constraints(effect: &Effect, constraint: &ClockConstraint) -> Option<Vec<(Value, Test)>> {
    let (relation, bound) = (constraint.relation, effect.value(&constraint.bound)?);
    let subtracted = match &constraint.minus {
        Some(minus) => readings(effect, minus)?,
        None => vec![(Some(TRUE), Reading::Set(FALSE))],
    };
    let mut cases = Vec::new();
    for (first, reading) in readings(effect, &constraint.clock)? {
        for (second, minus) in subtracted.iter().cloned() {
            let (bound, plus) = (bound.clone(), BinaryOp::WrappingAdd);
            let on = |clock, minus, relation, bound| {
                Test::Clock(ClockConstraint { clock, minus, relation, bound })
            };
            let test = match (reading.clone(), minus) {
                (Reading::Unchanged(x), Reading::Unchanged(y)) => on(x, Some(y), relation, bound),
                (Reading::Unchanged(x), Reading::Set(y)) => {
                    on(x, None, relation, apply(plus, bound, y))
                }
                (Reading::Set(x), Reading::Unchanged(y)) => {
                    on(y, None, mirrored(relation), apply(BinaryOp::WrappingSubtract, x, bound))
                }
                (Reading::Set(x), Reading::Set(y)) => {
                    Test::Data(compare(x, relation, apply(plus, bound, y)))
                }
            };
            cases.push((first.clone().zip(second).map(|(a, b)| all([a, b])), test));
        }
    }
    Some(cases)
}

fn readings(effect: &Effect, place: &Place<ClockId>) -> Option<Vec<(Value, Reading)>> {
    let place = effect
        .substitute(|map| walk::map_place(place, &mut |it| effect.bounds.simplify(&map(it))))?;
    if walk::reach(&place).into_iter().all(|clock| effect.clock(clock)[0] == Some(FALSE)) {
        return Some(vec![(Some(TRUE), Reading::Unchanged(place))]);
    }
    let mut readings = Vec::new();
    for (is_it, clock) in build::cases(&place) {
        let [is_set, value] = effect.clock(clock);
        let case =
            |test: Value| test.map(|test| effect.bounds.simplify_test(&all([is_it.clone(), test])));
        readings
            .push((case(is_set.clone().map(not)), Some(Reading::Unchanged(Place::fixed(clock)))));
        readings.push((case(is_set), value.map(Reading::Set)));
    }
    let possible = readings.into_iter().filter(|(case, _)| *case != Some(FALSE));
    possible.map(|(case, reading)| Some((case, reading?))).collect()
}

fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Greater,
        Relation::LessOrEqual => Relation::GreaterOrEqual,
        Relation::Equal => Relation::Equal,
        Relation::GreaterOrEqual => Relation::LessOrEqual,
        Relation::Greater => Relation::Less,
    }
}

fn is_implied(bounds: &Bounds, known: &[&Conjunct], wanted: &ClockConstraint) -> bool {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let implies = |relation, bound: &Expr| {
        let needed = match (relation, wanted.relation) {
            (Less, Less) | (Less | LessOrEqual | Equal, LessOrEqual) => LessOrEqual,
            (Greater, Greater) | (Greater | GreaterOrEqual | Equal, GreaterOrEqual) => {
                GreaterOrEqual
            }
            (LessOrEqual | Equal, Less) | (GreaterOrEqual | Equal, Greater) => wanted.relation,
            _ => return false,
        };
        *bound == wanted.bound && matches!(needed, LessOrEqual | GreaterOrEqual)
            || bounds.decide(&compare(bound.clone(), needed, wanted.bound.clone())) == Some(true)
    };
    let holds =
        |it: &Conjunct| it.when.as_ref().is_none_or(|when| bounds.decide(when) == Some(true));
    wanted.minus.is_none() && implies(GreaterOrEqual, &FALSE)
        || known.iter().any(|known| match &known.test {
            Test::Clock(it) if (&it.clock, &it.minus) == (&wanted.clock, &wanted.minus) => {
                holds(known) && implies(it.relation, &it.bound)
            }
            _ => false,
        })
}
