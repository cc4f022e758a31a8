//! Edges that give way to others: ranks become guards, and patience a low channel priority.

use std::collections::HashSet;

use tockwise_ir::{
    ChannelKind, ClockConstraint, Conjunct, Edge, Expr, Guard, Id, LocationId, Network, Precedence,
    Process, Relation, Statement, Sync, Test,
};
use tockwise_passes::footprint::Footprints;

use super::build;
use crate::flatten::build::{TRUE, all, conjunct, not};
use crate::{Refusable, Refusal};

/// The most edges that one edge is split into by the clock guards that it gives way to.
const MOST_CASES: usize = 64;

pub fn remove(network: &mut Network) -> Refusable<()> {
    if !network.has_precedence() {
        return Ok(());
    }
    let ranking = Ranking {
        footprints: Footprints::new(network),
        has_one_in_control: has_one_in_control(network),
        has_plain_invariants: (network.processes.iter().flat_map(|process| &process.locations))
            .all(|location| location.invariant.iter().all(|it| deadline(it).is_some())),
    };
    let edges = network.processes.iter().map(|process| ranking.edges(process));
    let edges = edges.collect::<Refusable<Vec<_>>>()?;
    network.processes.iter_mut().zip(edges).for_each(|(process, edges)| process.edges = edges);
    remove_patience(network)
}

/// Where no time can pass or none matters, what is not possible now is not possible later.
fn remove_patience(network: &mut Network) -> Refusable<()> {
    let (is_timed, mut channel) = (!network.clocks.is_empty(), None);
    let mut processes = std::mem::take(&mut network.processes);
    let edges = processes.iter_mut().flat_map(|Process { locations, edges, .. }| {
        edges.iter_mut().map(|edge| (locations[edge.source].urgency.is_committed(), edge))
    });
    for (is_at_once, edge) in edges {
        match std::mem::take(&mut edge.precedence) {
            Precedence { patience: 0, .. } => {}
            Precedence { patience: 1, .. }
                if (is_at_once || !is_timed) && edge.sync == Sync::Internal =>
            {
                let lowest = network
                    .channels
                    .iter()
                    .map(|it| it.priority)
                    .fold(network.default_priority, i32::min);
                let add = || {
                    build::add_channel(network, "last_resort", ChannelKind::Broadcast, lowest - 1)
                };
                edge.sync = Sync::Send(channel.get_or_insert_with(add).clone());
            }
            _ => {
                return Err(Refusal::new(
                    "a `timeout` with clocks or with a rendezvous",
                    edge.span,
                ));
            }
        }
    }
    network.processes = processes;
    Ok(())
}

struct Ranking<'a> {
    footprints: Footprints<'a>,
    /// Whether all invariants are [deadlines](deadline), which no other process can break.
    has_plain_invariants: bool,
    has_one_in_control: bool,
}

/// Whether, while a process is at a transient location, it is the first in every move.
fn has_one_in_control(network: &Network) -> bool {
    let (mut sent, mut received) = (HashSet::new(), HashSet::new());
    for process in &network.processes {
        let holds = |at: LocationId| process.locations[at].urgency.is_committed();
        for edge in &process.edges {
            match &edge.sync {
                Sync::Receive(_) if holds(edge.source) => return false,
                Sync::Send(to) if holds(edge.target) => {
                    sent.extend(to.extent().into_iter().flatten())
                }
                Sync::Receive(from) if holds(edge.target) => {
                    received.extend(from.extent().into_iter().flatten())
                }
                _ => {}
            }
        }
        if process.initial.iter().any(|&at| holds(at)) {
            return false;
        }
    }
    sent.is_disjoint(&received) && network.channels.iter().all(|it| it.kind == ChannelKind::Binary)
}

impl Ranking<'_> {
    fn edges(&self, process: &Process) -> Refusable<Vec<Edge>> {
        let mut leaving = vec![Vec::new(); process.locations.len()];
        let source = |edge: &Edge| edge.source.index();
        process.edges.iter().for_each(|edge| leaving[source(edge)].push(edge));
        let mut edges = Vec::new();
        for edge in &process.edges {
            let leaving = &leaving[source(edge)];
            match self.permissions(process, edge, leaving) {
                Ok(guards) => edges.extend(guards.into_iter().map(|guard| Edge {
                    guard: [&edge.guard[..], &guard].concat(),
                    ..edge.clone()
                })),
                Err(_) if self.is_last_resort(process, edge, leaving) => {
                    let precedence = Precedence { patience: 1, ..edge.precedence };
                    edges.push(Edge { precedence, ..edge.clone() });
                }
                Err(what) => {
                    return Err(Refusal::new(
                        format!("an option that gives way to {what}"),
                        edge.span,
                    ));
                }
            }
        }
        Ok(edges)
    }

    /// Whether to give way to its rivals is for `edge` to give way to every other move.
    fn is_last_resort(&self, process: &Process, edge: &Edge, leaving: &[&Edge]) -> bool {
        self.has_one_in_control
            && process.locations[edge.source].urgency.is_committed()
            && edge.sync == Sync::Internal
            && leaving.iter().filter(|rival| !outranks(rival, edge)).count() == 1
    }

    /// Guards of which one holds exactly when no move outranks `edge`, or why there are none.
    fn permissions(
        &self,
        process: &Process,
        edge: &Edge,
        leaving: &[&Edge],
    ) -> Result<Vec<Guard>, &'static str> {
        let mut guards = vec![Guard::new()];
        for rival in leaving.iter().filter(|rival| outranks(rival, edge)) {
            let cases = self.ways_to_fail(process, rival)?;
            let joined = guards
                .iter()
                .flat_map(|guard| cases.iter().map(move |it| [&guard[..], it].concat()));
            guards = joined.collect();
            if guards.len() > MOST_CASES {
                return Err("so many clock constraints");
            }
        }
        Ok(guards)
    }

    /// Guards of which one holds exactly when `rival` makes no move, or why there are none.
    fn ways_to_fail(&self, process: &Process, rival: &Edge) -> Result<Vec<Guard>, &'static str> {
        if rival.sync != Sync::Internal {
            return Err("a rendezvous");
        }
        let update = build::footprint(&self.footprints, &rival.update);
        let mut bounds = process.locations[rival.target].invariant.iter();
        let arrives = self.has_plain_invariants
            && !update.skews_clocks
            && bounds.all(|it| is_met(process, rival, it));
        if update.can_disable || !arrives {
            return Err("a step that an invariant can rule out");
        }
        let (mut data, mut clocks) = (Vec::new(), Vec::new());
        for conjunct in &rival.guard {
            match (&conjunct.when, &conjunct.test) {
                (None, Test::Data(test)) => data.push(test.clone()),
                (None, Test::Clock(constraint)) => clocks.push(constraint),
                (Some(_), _) => return Err("a conditional guard"),
            }
        }
        let holds: Guard = data.iter().cloned().map(conjunct).collect();
        let mut cases = Vec::from_iter((!data.is_empty()).then(|| vec![conjunct(not(all(data)))]));
        for constraint in clocks {
            for &relation in opposites(constraint.relation) {
                let test = Test::Clock(ClockConstraint { relation, ..constraint.clone() });
                cases.push([&holds[..], &[Conjunct { test, ..conjunct(TRUE) }]].concat());
            }
        }
        Ok(cases)
    }
}

/// Moves are compared where their edges first differ, so a receiver competes only with receivers.
fn outranks(rival: &Edge, edge: &Edge) -> bool {
    let competes = match (&rival.sync, &edge.sync) {
        (Sync::Receive(a), Sync::Receive(b)) => a
            .extent()
            .zip(b.extent())
            .is_none_or(|(a, b)| a.start() <= b.end() && b.start() <= a.end()),
        (Sync::Receive(_), _) | (_, Sync::Receive(_)) => false,
        _ => true,
    };
    competes
        && rival.precedence.patience == edge.precedence.patience
        && rival.precedence.rank > edge.precedence.rank
}

/// An upper bound on one clock, by a number that a reset clock meets.
pub fn deadline(conjunct: &Conjunct) -> Option<&ClockConstraint> {
    let Test::Clock(constraint) = &conjunct.test else { return None };
    let is_met_at_zero = match (constraint.relation, constraint.bound.constant()?) {
        (Relation::Less, bound) => bound > 0,
        (Relation::LessOrEqual, bound) => bound >= 0,
        _ => false,
    };
    let is_plain = conjunct.when.is_none()
        && constraint.minus.is_none()
        && constraint.clock.as_fixed().is_some();
    (is_met_at_zero && is_plain).then_some(constraint)
}

/// Whether a deadline holds after `edge`, which resets its clock or comes from within it.
fn is_met(process: &Process, edge: &Edge, conjunct: &Conjunct) -> bool {
    let Some(bound) = deadline(conjunct) else { return false };
    let resets = |statement: &Statement| matches!(statement, Statement::SetClock(set) if set.clock == bound.clock && set.value == Expr::Const(0));
    let mut before = process.locations[edge.source].invariant.iter();
    edge.update.iter().any(resets) || before.any(|it| deadline(it) == Some(bound))
}

fn opposites(relation: Relation) -> &'static [Relation] {
    match relation {
        Relation::Less => &[Relation::GreaterOrEqual],
        Relation::LessOrEqual => &[Relation::Greater],
        Relation::Equal => &[Relation::Less, Relation::Greater],
        Relation::GreaterOrEqual => &[Relation::Less],
        Relation::Greater => &[Relation::LessOrEqual],
    }
}
