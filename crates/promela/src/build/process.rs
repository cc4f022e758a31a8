//! The locations and edges of one process.

use tockwise_ir::{
    Conjunct, Edge, Expr, Id, Location, LocationId, Place, Precedence, Process, Statement, Sync,
    Urgency,
};

use super::Builder;
use super::code::{self, TRUE, all, any, conjunct, not, number};
use super::sites::Mode;
use super::step::{BLOCKED, Way, holds};
use crate::ast::ProcessKind;
use crate::flow::{Graph, Node, Transition};
use crate::program::Action;

impl Builder<'_> {
    pub(super) fn process(&mut self) -> Process {
        let instance = self.current();
        let (about, graph) = (self.instances[instance].clone(), self.graph(instance));
        let (mut locations, mut edges) = (Vec::new(), Vec::new());
        for (index, (at, mode)) in self.sites(instance).all.clone().into_iter().enumerate() {
            let (source, node) = (LocationId::new(index), &graph.nodes[at]);
            locations.push(self.location(node, mode));
            match mode {
                _ if about.pid.is_none() => edges.extend(self.claim_edges(source, node, mode)),
                Mode::Ticking => edges.push(self.tick_edge(source, at)),
                Mode::Waiting => edges.extend(self.edges(source, node, mode)),
                Mode::Holding => {
                    edges.extend(self.edges(source, node, mode));
                    edges.extend(self.last_resort(source, at));
                }
            }
        }
        if about.spawned {
            edges.push(self.birth());
        }
        let initial = match about.initial {
            true => LocationId::new(0),
            false => self.sites(instance).get(Graph::DORMANT, Mode::Waiting),
        };
        let (priority, span) = (self.process_priority(), self.program[about.proctype].name.span);
        Process {
            must_leave: Vec::new(),
            name: about.name,
            locations,
            initial: vec![initial],
            edges,
            priority,
            span,
        }
    }

    fn location(&mut self, node: &Node, mode: Mode) -> Location {
        let (suffix, urgency) = match mode {
            Mode::Waiting => ("", Urgency::Normal),
            Mode::Holding => (" (in control)", Urgency::Transient),
            Mode::Ticking => (" (arriving)", Urgency::Transient),
        };
        let invariant = node.invariant.iter().map(|bound| self.condition(bound)).collect();
        Location {
            assertion: None,
            name: format!("{}{suffix}", node.name),
            invariant,
            rates: Vec::new(),
            urgency,
            span: node.span,
        }
    }

    /// A step that reads `timeout` is built for both its values. In control, it can only be false.
    fn edges(&mut self, source: LocationId, node: &Node, mode: Mode) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (index, transition) in node.transitions.iter().enumerate() {
            self.saw_timeout = false;
            for timeout in [false, true] {
                if timeout && !(self.saw_timeout && mode == Mode::Waiting) {
                    break;
                }
                self.context.timeout = timeout;
                for way in self.process_ways(node, index) {
                    if !matches!(way.sync, Sync::Receive(_)) || mode == Mode::Waiting && !timeout {
                        let target = self.target(transition, &way);
                        edges.push(edge(source, target, transition, way, timeout.into()));
                    }
                }
            }
            self.context.timeout = false;
        }
        edges
    }

    /// The ways of one transition of `node`, with all that the process adds to each statement.
    fn process_ways(&mut self, node: &Node, index: usize) -> Vec<Way> {
        let transition = &node.transitions[index];
        let span = transition.step.span;
        let mut guard = if node.in_d_step { Vec::new() } else { self.permission() };
        guard.extend(self.restrictions(node, transition));
        let check = self.determinism(node, index);
        let last = self
            .last
            .filter(|_| !transition.step.text.is_empty())
            .zip(self.pid())
            .map(|(last, pid)| code::set(last, number(pid)));
        let mut ways = self.ways(&transition.step);
        for way in &mut ways {
            way.guard.splice(0..0, guard.iter().cloned());
            let first = usize::from(matches!(way.update.first(), Some(Statement::Require(_))));
            way.update.splice(first..first, check.iter().cloned());
            way.update.extend(last.clone());
            if transition.in_d_step && is_offer(transition, way) {
                *way = Way::alone(
                    way.guard.clone(),
                    vec![self.fail("a `d_step` cannot send on a rendezvous channel", span)],
                );
            }
        }
        ways.into_iter().filter_map(Way::tidied).collect()
    }

    /// That the gate of `transition` is open, and that none of its rivals can be taken.
    pub(super) fn restrictions(&mut self, node: &Node, transition: &Transition) -> [Conjunct; 2] {
        let (rivals, span) = (&node.transitions[transition.rivals.clone()], transition.step.span);
        for rival in rivals {
            let offers = self.first_ways(&rival.step).iter().any(|way| is_offer(rival, way));
            let bounded = !self.graph(self.current()).nodes[rival.target].invariant.is_empty();
            if offers && !rival.in_d_step || bounded || rival.step.tests_clocks() {
                self.refuse(span, "an option of a nested choice that both waits itself and gives way to a clock constraint or a rendezvous");
            }
        }
        let taken = any(rivals.iter().map(|rival| self.can_take(rival)));
        [
            conjunct(self.is_open(transition), "an option with a guard is executable", span),
            conjunct(not(taken), "no earlier option is executable", span),
        ]
    }

    /// No guard can tell whether a rendezvous is possible, so a gate with one is always open.
    fn is_open(&mut self, transition: &Transition) -> Expr {
        let ways: Vec<_> = transition.gate.iter().flat_map(|step| self.first_ways(step)).collect();
        match transition.gate.is_empty() || ways.iter().any(|way| way.sync != Sync::Internal) {
            true => TRUE,
            false => any(ways.iter().map(|way| holds(&way.guard))),
        }
    }

    /// Whether the present process can take `transition` without a rendezvous.
    pub(super) fn can_take(&mut self, transition: &Transition) -> Expr {
        all([self.is_open(transition), self.executable(&transition.step)])
    }

    /// It is a fault if a `D_proctype` has a choice.
    fn determinism(&mut self, node: &Node, index: usize) -> Vec<Statement> {
        let transition = &node.transitions[index];
        if self.program[self.instances[self.current()].proctype].kind
            != ProcessKind::DeterministicProctype
        {
            return Vec::new();
        }
        let earlier =
            node.transitions[..index].iter().filter(|other| other.rank == transition.rank);
        let earlier: Vec<_> = earlier.collect();
        let span = transition.step.span;
        if !earlier.is_empty() && earlier.iter().any(|other| other.step.tests_clocks()) {
            self.refuse(span, "a choice by clocks in a `D_proctype`");
        }
        let other = any(earlier.into_iter().map(|other| self.can_take(other)));
        code::only_if(
            other,
            vec![self.fail("a `D_proctype` has more than one executable option", span)],
        )
    }

    /// The sender of a rendezvous hands control to the receiver, which also tells the claim.
    fn target(&self, transition: &Transition, way: &Way) -> LocationId {
        let sites = self.sites(self.current());
        match transition.keeps_control {
            _ if is_offer(transition, way) => sites.get(transition.target, Mode::Waiting),
            true => sites.get(transition.target, Mode::Holding),
            false => sites.released(transition.target),
        }
    }

    /// What a process that is in control does if it can do nothing else.
    fn last_resort(&mut self, source: LocationId, at: usize) -> Option<Edge> {
        let (node, sites) = (&self.graph(self.current()).nodes[at], self.sites(self.current()));
        if !sites.can_block(node) {
            return None;
        }
        let edge = match node.in_d_step {
            true => Edge {
                update: vec![self.fail(BLOCKED, node.span)],
                ..Edge::new(source, source, node.span)
            },
            false => Edge::new(source, sites.released(at), node.span),
        };
        let rank = node.transitions.last().map_or(0, |last| last.rank - 1);
        Some(Edge {
            precedence: Precedence { patience: 0, rank },
            text: Some(String::new()),
            ..edge
        })
    }

    fn tick_edge(&self, source: LocationId, at: usize) -> Edge {
        let span = self.graph(self.current()).nodes[at].span;
        let edge = Edge::new(source, self.sites(self.current()).get(at, Mode::Waiting), span);
        let sync = self.tick.map_or(Sync::Internal, |tick| Sync::Send(Place::fixed(tick)));
        Edge { sync, text: Some(String::new()), ..edge }
    }
}

/// Whether `way` sends on a rendezvous channel.
fn is_offer(transition: &Transition, way: &Way) -> bool {
    matches!((&transition.step.action, &way.sync), (Action::Send { .. }, Sync::Send(_)))
}

pub(super) fn edge(
    source: LocationId,
    target: LocationId,
    transition: &Transition,
    way: Way,
    patience: u8,
) -> Edge {
    Edge {
        guard: way.guard,
        sync: way.sync,
        update: way.update,
        precedence: Precedence { patience, rank: transition.rank },
        text: Some(transition.step.text.clone()),
        ..Edge::new(source, target, transition.step.span)
    }
}
