//! Edges that give way to others: ranks become guards, and patience a low channel priority.

use tockwise_ir::{
    ChannelKind, ClockConstraint, Conjunct, Edge, Expr, Guard, Id, Network, Precedence, Process,
    Relation, Statement, Sync, Test,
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
        has_plain_invariants: (network.processes.iter().flat_map(|process| &process.locations))
            .all(|location| location.invariant.iter().all(|it| deadline(it).is_some())),
    };
    let edges = network.processes.iter().map(|process| ranking.edges(process));
    let edges = edges.collect::<Refusable<Vec<_>>>()?;
    network.processes.iter_mut().zip(edges).for_each(|(process, edges)| process.edges = edges);
    remove_patience(network)
}

/// Without clocks, what is not possible now is not possible after a delay either.
fn remove_patience(network: &mut Network) -> Refusable<()> {
    let (is_timed, mut channel) = (!network.clocks.is_empty(), None);
    let mut processes = std::mem::take(&mut network.processes);
    for edge in processes.iter_mut().flat_map(|process| &mut process.edges) {
        match std::mem::take(&mut edge.precedence) {
            Precedence { patience: 0, .. } => {}
            Precedence { patience: 1, .. } if !is_timed && edge.sync == Sync::Internal => {
                let lowest = network
                    .channels
                    .iter()
                    .map(|it| it.priority)
                    .fold(network.default_priority, i32::min);
                let add =
                    || build::add_channel(network, "timeout", ChannelKind::Broadcast, lowest - 1);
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
}

impl Ranking<'_> {
    fn edges(&self, process: &Process) -> Refusable<Vec<Edge>> {
        let mut leaving = vec![Vec::new(); process.locations.len()];
        let source = |edge: &Edge| edge.source.index();
        process.edges.iter().for_each(|edge| leaving[source(edge)].push(edge));
        let mut edges = Vec::new();
        for edge in &process.edges {
            let mut guards = vec![Guard::new()];
            for rival in leaving[source(edge)].iter().filter(|rival| outranks(rival, edge)) {
                let refuse =
                    |what| Refusal::new(format!("an option that gives way to {what}"), edge.span);
                let cases = self.ways_to_fail(process, rival).map_err(refuse)?;
                let joined = guards
                    .iter()
                    .flat_map(|guard| cases.iter().map(move |it| [&guard[..], it].concat()));
                guards = joined.collect();
                if guards.len() > MOST_CASES {
                    return Err(refuse("so many clock constraints"));
                }
            }
            let guarded =
                |guard: Guard| Edge { guard: [&edge.guard[..], &guard].concat(), ..edge.clone() };
            edges.extend(guards.into_iter().map(guarded));
        }
        Ok(edges)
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
fn deadline(conjunct: &Conjunct) -> Option<&ClockConstraint> {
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
