//! Networks from a terse notation, over the parameters `p`, `q` and `t` and the clocks `x`, `y` and `z`.

use std::sync::Arc;

use tockwise_ir::{
    Affine, Clock, ClockConstraint, ClockId, Conjunct, Edge, Expr, Formula, FreeVariable, Guard,
    Id, Location, Network, Place, Predicate, Process, Relation, SetClock, Sort, Span, Statement,
    Test, Time, Urgency,
};
use tockwise_param::{Context, Scope, Survey};
use tockwise_search::{Monitor, Settings};

const PARAMETERS: [&str; 3] = ["p", "q", "t"];
const CLOCKS: [&str; 4] = ["x", "y", "z", "dwell"];

/// Reads `2*p+q+-1/2`.
pub fn term(text: &str) -> Affine {
    let summand = |text: &str| {
        let (factor, last) = text.split_once('*').unwrap_or(("1", text));
        let last = match PARAMETERS.iter().position(|&name| name == last) {
            Some(index) => Affine::variable(index),
            None => last.parse::<Time>().unwrap().into(),
        };
        last.times(factor.parse().unwrap()).unwrap()
    };
    text.split('+').map(summand).reduce(|sum, next| sum.plus(&next).unwrap()).unwrap()
}

fn comparison(text: &str) -> (&str, Relation, &str) {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let split =
        |relation: Relation| text.split_once(relation.symbol()).map(|(a, b)| (a, relation, b));
    [LessOrEqual, GreaterOrEqual, Equal, Less, Greater].into_iter().find_map(split).unwrap()
}

/// Reads `p>0 q<=t | p==2*q`.
pub fn formula(text: &str) -> Formula {
    let atom = |text| {
        let (left, relation, right) = comparison(text);
        Formula::compare(term(left).minus(&term(right)).unwrap(), relation)
    };
    Formula::any(text.split('|').map(|part| Formula::all(part.split_whitespace().map(atom))))
}

fn clock(name: &str) -> Option<Place<ClockId>> {
    CLOCKS.iter().position(|&it| it == name).map(|index| Place::fixed(ClockId::new(index)))
}

fn add_clock(network: &mut Network, name: &str, fixed: Option<Affine>) -> Place<ClockId> {
    network.clocks.push(Clock { name: name.into(), owner: None, fixed, span: Span::default() });
    Place::fixed(ClockId::new(network.clocks.len() - 1))
}

/// Reads `x<=p+1`, `p<x`, `p<q` or `x-y<3`.
pub fn constraint(network: &mut Network, text: &str) -> ClockConstraint {
    let (left, relation, right) = comparison(text);
    let mut place =
        |text| clock(text).unwrap_or_else(|| add_clock(network, text, Some(term(text))));
    let (clock, minus, bound) = match (left.split_once('-'), right.parse()) {
        (Some((left, minus)), Ok(bound)) => (place(left), Some(place(minus)), bound),
        (None, Ok(bound)) if clock(left).is_some() => (place(left), None, bound),
        _ => (place(left), Some(place(right)), 0),
    };
    ClockConstraint { clock, minus, relation, bound: Expr::Const(bound) }
}

/// Reads constraints, and resets such as `x:=0`.
pub fn labels(network: &mut Network, text: &str) -> (Guard, Vec<Statement>) {
    let (mut guard, mut update, span) = (Vec::new(), Vec::new(), Span::default());
    for word in text.split_whitespace() {
        if let Some((name, value)) = word.split_once(":=") {
            let (from, value) = (clock(value), Expr::Const(value.parse().unwrap_or(0)));
            let set = SetClock { clock: clock(name).unwrap(), from, value, span };
            update.push(Statement::SetClock(Box::new(set)));
        } else {
            let test = Test::Clock(constraint(network, word));
            guard.push(Conjunct { when: None, test, text: word.into(), span });
        }
    }
    (guard, update)
}

/// A network without processes.
pub fn assuming(assumption: &str) -> Network {
    let parameter =
        |name: &str| FreeVariable { name: name.into(), sort: Sort::Real, span: Span::default() };
    let mut network = Network {
        parameters: PARAMETERS.map(parameter).into(),
        assumption: formula(assumption),
        ..Network::default()
    };
    CLOCKS.iter().for_each(|name| drop(add_clock(&mut network, name, None)));
    network
}

/// Adds a process that starts in location 0, from the invariant of each location and its edges.
pub fn add_process(
    network: &mut Network,
    invariants: &[impl AsRef<str>],
    edges: &[(usize, usize, impl AsRef<str>)],
) {
    let span = Span::default();
    let location = |(number, invariant): (usize, &str)| Location {
        name: format!("l{number}"),
        invariant: labels(network, invariant).0,
        rates: Vec::new(),
        urgency: Urgency::Normal,
        assertion: None,
        span,
    };
    let locations = invariants.iter().map(AsRef::as_ref).enumerate().map(location).collect();
    let edges = edges.iter().map(|(source, target, text)| {
        let (guard, update) = labels(network, text.as_ref());
        Edge { guard, update, ..Edge::new(Id::new(*source), Id::new(*target), span) }
    });
    let (edges, initial, must_leave) = (edges.collect(), vec![Id::new(0)], Vec::new());
    let name = format!("P{}", network.processes.len());
    network.processes.push(Process {
        name,
        locations,
        initial,
        edges,
        priority: 0,
        must_leave,
        span,
    });
}

/// A network of one process.
pub fn automaton(assumption: &str, invariants: &[&str], edges: &[(usize, usize, &str)]) -> Network {
    let mut network = assuming(assumption);
    add_process(&mut network, invariants, edges);
    network
}

pub fn must_leave(mut network: Network, sets: &[&[usize]]) -> Network {
    network.processes[0].must_leave =
        sets.iter().map(|set| set.iter().map(|&it| Id::new(it)).collect()).collect();
    network
}

pub fn at(process: usize, location: usize) -> Predicate {
    Predicate::Data(Expr::At(Id::new(process), Id::new(location)))
}

pub fn settings() -> Settings {
    let threads = std::num::NonZeroUsize::MIN;
    Settings { solver: Some(Arc::new(tockwise_smt::Z3)), threads, ..Settings::default() }
}

pub fn ask<T>(network: &Network, question: impl FnOnce(&mut Context) -> T) -> T {
    question(&mut Context::new(network, &settings(), &Monitor::default()))
}

pub fn behaviours(network: &Network) -> Survey {
    ask(network, |context| context.behaviours(network, Scope::ALL))
}

pub fn reach(network: &Network, predicate: &Predicate) -> Survey {
    ask(network, |context| context.reach(network, predicate, Scope::ALL))
}

/// The region, which must be exact, as text.
#[track_caller]
pub fn exact(survey: &Survey) -> String {
    let parameters = assuming("").parameters;
    let [inner, outer] =
        [&survey.inner, &survey.outer].map(|it| it.display(&parameters).to_string());
    assert_eq!((&inner, &survey.halt), (&outer, &None));
    inner
}
