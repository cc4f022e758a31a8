//! A phase automaton with parametric bounds, and how it becomes a process of a network.

use tockwise_ir::{
    Affine, Clock, ClockConstraint, ClockId, Conjunct, Edge, Expr, Formula, Guard, Id, Location,
    LocationId, Network, Place, Process, ProcessId, Relation, SetClock, Span, Statement, Test,
    Urgency,
};

use crate::{TooLarge, limits};

/// A set of behaviours, ready to be [added](Self::add_to) to a network.
#[derive(Clone, Debug, Default)]
pub struct Automaton {
    pub(crate) clocks: Vec<String>,
    pub(crate) phases: Vec<Phase>,
    pub(crate) transitions: Vec<Transition>,
    pub(crate) must_leave: Vec<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Phase {
    pub name: String,
    pub assertion: Formula,
    pub invariant: Vec<Limit>,
    pub initial: bool,
    /// Without one, it stands where its automaton does.
    pub span: Option<Span>,
}

impl Phase {
    pub fn new(name: impl Into<String>, assertion: Formula, initial: bool) -> Self {
        Self { name: name.into(), assertion, invariant: Vec::new(), initial, span: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub source: usize,
    pub target: usize,
    pub guard: Vec<Limit>,
    pub resets: Vec<usize>,
    pub span: Option<Span>,
}

impl Transition {
    pub fn new(source: usize, target: usize) -> Self {
        Self { source, target, guard: Vec::new(), resets: Vec::new(), span: None }
    }
}

/// `clock ~ bound`, or without a clock `0 ~ bound`, which is a condition on the parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Limit {
    pub clock: Option<usize>,
    pub relation: Relation,
    pub bound: Affine,
    pub span: Span,
}

impl Limit {
    /// Whether it is a lower bound that every stay meets, since a phase lasts a positive time.
    pub fn is_idle(&self) -> bool {
        !is_upper(self.relation)
            && self.bound.as_constant().is_some_and(|bound| *bound.numer() <= 0)
    }
}

pub(crate) fn is_upper(relation: Relation) -> bool {
    matches!(relation, Relation::Less | Relation::LessOrEqual)
}

/// The value of `term`, if that is a 32-bit integer.
pub(crate) fn whole(term: &Affine) -> Option<i32> {
    term.as_constant().filter(|value| value.is_integer())?.to_integer().try_into().ok()
}

impl Automaton {
    pub(crate) fn add_phase(&mut self, phase: Phase) -> usize {
        self.phases.push(phase);
        self.phases.len() - 1
    }

    pub(crate) fn check_size(&self) -> Result<(), TooLarge> {
        if self.phases.len() > limits::PHASES {
            return Err(TooLarge::Phases);
        }
        if self.transitions.len() > limits::EDGES { Err(TooLarge::Edges) } else { Ok(()) }
    }

    /// Makes it a process of `network`, whose observables and parameters it speaks of.
    pub fn add_to(mut self, network: &mut Network, name: &str, span: Span) -> ProcessId {
        if !self.phases.iter().any(|phase| phase.initial) {
            self.add_phase(Phase::new("(no start)", Formula::FALSE, true));
        }
        let id = ProcessId::new(network.processes.len());
        let running = self.add_clocks(network, id, name, span);
        let mut clocks = Clocks { network, names: &self.clocks, running };
        let locations = self.phases.iter().map(|phase| Location {
            name: phase.name.clone(),
            invariant: clocks.guard(&phase.invariant),
            rates: Vec::new(),
            urgency: Urgency::Normal,
            assertion: Some(phase.assertion.clone()),
            span: phase.span.unwrap_or(span),
        });
        let locations = locations.collect();
        let edges =
            self.transitions.iter().map(|transition| clocks.edge(transition, span)).collect();
        let initial = (0..self.phases.len()).filter(|&phase| self.phases[phase].initial);
        let sets = self.must_leave.iter().filter(|set| !set.is_empty());
        network.processes.push(Process {
            name: name.to_owned(),
            locations,
            initial: initial.map(LocationId::new).collect(),
            edges,
            priority: 0,
            must_leave: sets
                .map(|set| set.iter().copied().map(LocationId::new).collect())
                .collect(),
            span,
        });
        id
    }

    /// Gives the network each clock that is tested.
    fn add_clocks(
        &self,
        network: &mut Network,
        owner: ProcessId,
        name: &str,
        span: Span,
    ) -> Vec<Option<ClockId>> {
        let invariants = self.phases.iter().flat_map(|phase| &phase.invariant);
        let guards = self.transitions.iter().flat_map(|transition| &transition.guard);
        let mut running = vec![None; self.clocks.len()];
        for clock in invariants.chain(guards).filter_map(|limit| limit.clock) {
            running[clock].get_or_insert_with(|| {
                let name = format!("{name}.{}", self.clocks[clock]);
                network.clocks.push(Clock { name, owner: Some(owner), fixed: None, span });
                ClockId::new(network.clocks.len() - 1)
            });
        }
        running
    }
}

/// Where the clocks and bounds of one automaton are in its network.
struct Clocks<'a> {
    network: &'a mut Network,
    names: &'a [String],
    running: Vec<Option<ClockId>>,
}

impl Clocks<'_> {
    fn edge(&mut self, transition: &Transition, automaton: Span) -> Edge {
        let span = transition.span.unwrap_or(automaton);
        let reset = |clock| {
            let set =
                SetClock { clock: Place::fixed(clock), from: None, value: Expr::Const(0), span };
            Statement::SetClock(Box::new(set))
        };
        Edge {
            guard: self.guard(&transition.guard),
            update: transition
                .resets
                .iter()
                .filter_map(|&clock| self.running[clock])
                .map(reset)
                .collect(),
            ..Edge::new(
                LocationId::new(transition.source),
                LocationId::new(transition.target),
                span,
            )
        }
    }

    fn guard(&mut self, limits: &[Limit]) -> Guard {
        limits.iter().map(|limit| self.conjunct(limit)).collect()
    }

    fn conjunct(&mut self, &Limit { clock, relation, ref bound, span }: &Limit) -> Conjunct {
        let shown = bound.display(&self.network.parameters).to_string();
        let text = match clock {
            Some(clock) => format!("{} {} {shown}", self.names[clock], relation.symbol()),
            None => format!("{shown} {} 0", relation.mirrored().symbol()),
        };
        let (clock, minus, bound) =
            match (clock.and_then(|clock| self.running[clock]), whole(bound)) {
                (Some(clock), Some(bound)) => (clock, None, bound),
                (Some(clock), None) => (clock, Some(self.fixed(bound, span)), 0),
                (None, _) => {
                    (self.fixed(&Affine::default(), span), Some(self.fixed(bound, span)), 0)
                }
            };
        let (clock, minus) = (Place::fixed(clock), minus.map(Place::fixed));
        let test =
            Test::Clock(ClockConstraint { clock, minus, relation, bound: Expr::Const(bound) });
        Conjunct { when: None, test, text, span }
    }

    /// The clock that always has the value of `term`.
    fn fixed(&mut self, term: &Affine, span: Span) -> ClockId {
        let clocks = &mut self.network.clocks;
        let known = clocks.iter().position(|clock| clock.fixed.as_ref() == Some(term));
        ClockId::new(known.unwrap_or_else(|| {
            let name = term.display(&self.network.parameters).to_string();
            clocks.push(Clock { name, owner: None, fixed: Some(term.clone()), span });
            clocks.len() - 1
        }))
    }
}
