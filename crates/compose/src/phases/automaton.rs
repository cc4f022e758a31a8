//! Phase automata in the form in which they are multiplied, from the IR and back to it.

use foldhash::HashMap;
use tockwise_ir::{
    self as ir, Affine, Clock, ClockConstraint, ClockId, Conjunct, EdgeId, EdgeRef, Expr, Id,
    Location, LocationId, Network, Place, Process, ProcessId, Relation, SetClock, Span, Statement,
    Time, Urgency,
};

use super::Table;
use super::assertions::{Assertion, Assertions};
use super::limits::Stop;

/// `clock ~ limit` or, without a clock, `0 ~ limit`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    /// The running clock that is tested.
    pub clock: Option<ClockId>,
    /// The comparison.
    pub relation: Relation,
    /// A term over the parameters.
    pub limit: Affine,
}

impl Test {
    /// The clock, if it cannot grow for ever and pass.
    pub(super) fn bounded(&self) -> Option<ClockId> {
        self.clock
            .filter(|_| !matches!(self.relation, Relation::Greater | Relation::GreaterOrEqual))
    }
}

/// A conjunction of tests by their numbers, rising.
pub(super) type Guard = Vec<usize>;

/// A set of phases that has to be left: its process, and its place in that one's list.
pub(super) type MustLeave = (Option<ProcessId>, usize);

/// A process, or the product of some. Every phase has a satisfiable assertion.
#[derive(Clone, Debug, Default)]
pub(super) struct Automaton {
    pub(super) initial: Vec<usize>,
    pub(super) phases: Vec<Phase>,
}

#[derive(Clone, Debug)]
pub(super) struct Phase {
    pub(super) assertion: Assertion,
    pub(super) invariant: Guard,
    /// The sets that it belongs to, rising.
    pub(super) must_leave: Vec<MustLeave>,
    pub(super) edges: Vec<Edge>,
    /// What it stands for, unless it is part of a product.
    pub(super) origin: Option<(ProcessId, LocationId)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub(super) target: usize,
    pub(super) guard: Guard,
    /// Rising.
    pub(super) resets: Vec<ClockId>,
    /// What it stands for, unless it is part of a product.
    pub(super) origin: Option<EdgeRef>,
}

impl Phase {
    /// A phase that can last for ever, and cannot be left.
    pub(super) fn new(assertion: Assertion) -> Self {
        let (invariant, must_leave, edges) = Default::default();
        Self { assertion, invariant, must_leave, edges, origin: None }
    }

    /// The tests of its invariant and of its guards.
    pub(super) fn tests(&self) -> impl Iterator<Item = usize> {
        self.invariant.iter().chain(self.edges.iter().flat_map(|edge| &edge.guard)).copied()
    }
}

/// The items, rising and each once.
pub(super) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl Automaton {
    /// Admits the behaviours in which `assertion` always holds.
    pub(super) fn always(assertion: Assertion) -> Self {
        Self { initial: vec![0], phases: vec![Phase::new(assertion)] }
    }

    /// Admits the behaviours in which `assertion` holds at some time.
    pub(super) fn eventually(assertion: Assertion) -> Self {
        let to = |target| vec![Edge { target, ..Edge::default() }];
        let free = Phase::new(Assertion::TRUE);
        let before = Phase { must_leave: vec![(None, 0)], edges: to(1), ..free.clone() };
        let during = Phase { edges: to(2), ..Phase::new(assertion) };
        Self { initial: vec![0, 1], phases: vec![before, during, free] }
    }

    pub(super) fn read(
        network: &Network,
        id: ProcessId,
        assertions: &mut Assertions,
        tests: &mut Table<Test>,
    ) -> Result<Self, Stop> {
        let process = &network.processes[id];
        let refusal = || Stop::Unsupported(format!("`{}` is not a phase automaton", process.name));
        let mut guard = |guard: &ir::Guard| {
            let numbers =
                guard.iter().map(|it| Some(tests.insert_full(clock_test(network, it)?).0));
            numbers.collect::<Option<Vec<_>>>().map(sorted).ok_or_else(refusal)
        };
        let mut phases = Vec::new();
        let mut satisfiable = Vec::new();
        for (at, location) in process.locations.iter().enumerate() {
            let assertion = assertions.read(location.assertion.as_ref().ok_or_else(refusal)?)?;
            satisfiable.push(assertion.is_some());
            phases.push(Phase {
                invariant: guard(&location.invariant)?,
                origin: Some((id, LocationId::new(at))),
                ..Phase::new(assertion.unwrap_or(Assertion::TRUE))
            });
        }
        for (number, set) in process.must_leave.iter().enumerate() {
            for phase in sorted(set) {
                phases[phase.index()].must_leave.push((Some(id), number));
            }
        }
        for (number, edge) in process.edges.iter().enumerate() {
            let resets = edge.update.iter().map(clock_reset).collect::<Option<Vec<_>>>();
            phases[edge.source.index()].edges.push(Edge {
                target: edge.target.index(),
                guard: guard(&edge.guard)?,
                resets: sorted(resets.ok_or_else(refusal)?),
                origin: Some(EdgeRef { process: id, edge: EdgeId::new(number) }),
            });
        }
        let initial = sorted(process.initial.iter().map(|phase| phase.index()));
        Ok(Self { initial, phases }.restricted(&satisfiable))
    }

    /// Each edge with its source, in the order that [`to_network`](Self::to_network) keeps.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let phases = self.phases.iter().enumerate();
        phases.flat_map(|(source, phase)| phase.edges.iter().map(move |edge| (source, edge)))
    }

    /// The clocks that it tests or resets, rising.
    pub(super) fn clocks(&self, tests: &Table<Test>) -> Vec<ClockId> {
        let tested = self.phases.iter().flat_map(Phase::tests).filter_map(|test| tests[test].clock);
        sorted(tested.chain(self.edges().flat_map(|(_, edge)| edge.resets.iter().copied())))
    }

    /// What can be reached through the phases that are `kept`.
    pub(super) fn restricted(&self, kept: &[bool]) -> Self {
        let mut reached: Table<usize> =
            self.initial.iter().copied().filter(|&phase| kept[phase]).collect();
        let initial = (0..reached.len()).collect();
        let mut phases = Vec::new();
        while let Some(&next) = reached.get_index(phases.len()) {
            let mut phase = self.phases[next].clone();
            phase.edges.retain(|edge| kept[edge.target]);
            phase
                .edges
                .iter_mut()
                .for_each(|edge| edge.target = reached.insert_full(edge.target).0);
            phases.push(phase);
        }
        Self { initial, phases }
    }

    /// A network of one process with its runs, and with the parameters of `like`.
    pub(super) fn to_network(&self, tests: &Table<Test>, like: &Network) -> Network {
        let mut clocks = Clocks::default();
        let mut locations = Vec::new();
        let mut sets: Table<MustLeave> = Table::default();
        let mut must_leave: Vec<Vec<LocationId>> = Vec::new();
        for (at, phase) in self.phases.iter().enumerate() {
            locations.push(Location {
                name: format!("p{at}"),
                invariant: clocks.guard(&phase.invariant, tests),
                rates: Vec::new(),
                urgency: Urgency::Normal,
                assertion: None,
                span: Span::default(),
            });
            for &set in &phase.must_leave {
                let set = sets.insert_full(set).0;
                must_leave.resize_with(sets.len(), Vec::new);
                must_leave[set].push(LocationId::new(at));
            }
        }
        let edges = self.edges().map(|(source, edge)| ir::Edge {
            guard: clocks.guard(&edge.guard, tests),
            update: edge.resets.iter().map(|&clock| clocks.reset(clock)).collect(),
            ..ir::Edge::new(LocationId::new(source), LocationId::new(edge.target), Span::default())
        });
        let product = Process {
            name: "product".to_owned(),
            locations,
            initial: self.initial.iter().map(|&phase| LocationId::new(phase)).collect(),
            edges: edges.collect(),
            priority: 0,
            must_leave,
            span: Span::default(),
        };
        Network {
            clocks: clocks.list,
            processes: vec![product],
            parameters: like.parameters.clone(),
            assumption: like.assumption.clone(),
            ..Network::default()
        }
    }
}

/// What a conjunct tests, if it is one of a network of phases.
pub fn clock_test(network: &Network, conjunct: &Conjunct) -> Option<Test> {
    let (None, ir::Test::Clock(constraint)) = (&conjunct.when, &conjunct.test) else {
        return None;
    };
    // A clock as the running one that it is, if any, and the value that it is fixed at.
    let side = |place: &Place<ClockId>| {
        let clock = place.as_fixed()?;
        let fixed = network.clocks[clock].fixed.clone();
        Some((fixed.is_none().then_some(clock), fixed.unwrap_or_default()))
    };
    let (left, added) = side(&constraint.clock)?;
    let (right, taken) = constraint.minus.as_ref().map_or(Some(Default::default()), side)?;
    let limit = Affine::integer(constraint.bound.constant()?.into()).minus(&added)?.plus(&taken)?;
    let relation = constraint.relation;
    match (left, right) {
        (clock, None) => Some(Test { clock, relation, limit }),
        (None, clock) => {
            Some(Test { clock, relation: relation.mirrored(), limit: limit.times(-Time::ONE)? })
        }
        (Some(_), Some(_)) => None,
    }
}

/// The clock that a statement resets, if it is one of a network of phases.
pub fn clock_reset(statement: &Statement) -> Option<ClockId> {
    match statement {
        Statement::SetClock(set) if set.from.is_none() && set.value == Expr::Const(0) => {
            set.clock.as_fixed()
        }
        _ => None,
    }
}

/// The clocks of a new network, each made when it is first needed.
#[derive(Default)]
struct Clocks {
    list: Vec<Clock>,
    numbers: HashMap<(Option<ClockId>, Option<Affine>), ClockId>,
}

impl Clocks {
    fn place(&mut self, running: Option<ClockId>, fixed: Option<Affine>) -> Place<ClockId> {
        Place::fixed(*self.numbers.entry((running, fixed.clone())).or_insert_with(|| {
            let name = format!("c{}", self.list.len());
            let owner = running.map(|_| ProcessId::new(0));
            self.list.push(Clock { name, owner, fixed, span: Span::default() });
            ClockId::new(self.list.len() - 1)
        }))
    }

    fn reset(&mut self, clock: ClockId) -> Statement {
        let (clock, value) = (self.place(Some(clock), None), Expr::Const(0));
        Statement::SetClock(Box::new(SetClock { clock, from: None, value, span: Span::default() }))
    }

    fn guard(&mut self, guard: &Guard, tests: &Table<Test>) -> ir::Guard {
        guard.iter().map(|&test| self.conjunct(&tests[test])).collect()
    }

    fn conjunct(&mut self, test: &Test) -> Conjunct {
        let whole = test.limit.as_constant().filter(|it| it.is_integer() && test.clock.is_some());
        let whole = whole.and_then(|limit| i32::try_from(limit.to_integer()).ok());
        let constraint = ClockConstraint {
            clock: self.place(test.clock, test.clock.is_none().then(Affine::default)),
            minus: whole.is_none().then(|| self.place(None, Some(test.limit.clone()))),
            relation: test.relation,
            bound: Expr::Const(whole.unwrap_or(0)),
        };
        let test = ir::Test::Clock(constraint);
        Conjunct { when: None, test, text: String::new(), span: Span::default() }
    }
}
