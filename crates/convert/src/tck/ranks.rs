//! Edges that give way to others, as `else` and `timeout` do, say so in their guards.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tockwise_ir::{
    ChannelKind, Conjunct, Edge, Expr, Guard, Network, Precedence, ProcessId, Relation, Statement,
    Sync, Test,
};

use super::draft;
use super::guards::{self, Ways};
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, all, any, conjunct, not};
use crate::flatten::stop::Stop;
use crate::flatten::symbolic::Effect;
use crate::flatten::walk;
use crate::{Locate, Refusable, Refusal};

/// Leaves no precedence. Every channel is a fixed one by now.
pub fn resolve(network: &mut Network) -> Refusable<()> {
    if !network.has_precedence() {
        return Ok(());
    }
    let has_plain_time = has_plain_time(network);
    let patient = draft::edges(network).find(|edge| edge.precedence.patience > 0);
    let stuck = patient.map(|edge| is_stuck(network).at(edge.span)).transpose()?;
    let mut resolved = Vec::new();
    for (id, process) in network.processes() {
        let mut edges = Vec::new();
        for edge in &process.edges {
            let waited = stuck.clone().filter(|_| edge.precedence.patience > 0).map(conjunct);
            let mut ways = vec![Guard::from_iter(waited)];
            // What is blocked makes no fault, so each guard is read after those that can block it.
            let mut rivals: Vec<_> = process.edges.iter().filter(|it| outranks(it, edge)).collect();
            rivals.sort_by_key(|rival| Reverse(rival.precedence.rank));
            for rival in rivals {
                if !has_plain_time {
                    return Err(refusal("invariants other than constant deadlines")).at(edge.span);
                }
                for possible in possibilities(network, id, rival).at(edge.span)? {
                    ways = guards::both(&ways, &guards::complement(&possible), &network.slots)
                        .at(edge.span)?;
                }
            }
            ways.iter_mut().for_each(|way| way.extend_from_slice(&edge.guard));
            let plain = Edge { precedence: Precedence::default(), ..edge.clone() };
            edges.extend(guards::copies(&plain, ways));
        }
        resolved.push(edges);
    }
    for (process, edges) in network.processes.iter_mut().zip(resolved) {
        process.edges = edges;
    }
    Ok(())
}

/// The test that no move is possible but those that wait for this.
fn is_stuck(network: &Network) -> Refusable<Expr> {
    let mut locations = network.processes.iter().flat_map(|process| &process.locations);
    let mut conjuncts = draft::edges(network).flat_map(|edge| &edge.guard);
    if locations.any(|it| !it.invariant.is_empty())
        || conjuncts.any(|it| matches!(it.test, Test::Clock(_)))
    {
        return Err(Refusal::new("`timeout` together with clock constraints", None));
    }
    let mut moves = Vec::new();
    for (id, process) in network.processes() {
        let mut from = BTreeMap::<_, Vec<_>>::new();
        for edge in &process.edges {
            // While a process is committed, no other can take a step at all.
            let is_free = !process.locations[edge.source].urgency.is_committed();
            if is_free && edge.precedence.patience == 0 && !matches!(edge.sync, Sync::Receive(_)) {
                let ways = possibilities(network, id, edge)?;
                let tests = ways.iter().map(|way| all(guards::data(way).cloned()));
                from.entry(edge.source).or_default().extend(tests);
            }
        }
        let cases = from.into_iter().map(|(source, tests)| (source, any(tests)));
        let cases = cases.filter(|(_, test)| *test != build::FALSE);
        moves.extend(cases.map(|(source, test)| all([Expr::At(id, source), test])));
    }
    Ok(not(any(moves)))
}

fn refusal(circumstance: &str) -> Refusal {
    Refusal::new(format!("a step that gives way to another, together with {circumstance},"), None)
}

/// Two moves are compared where they first differ, and a receiver never comes first in its move.
fn outranks(rival: &Edge, edge: &Edge) -> bool {
    let receives = |edge: &Edge| matches!(edge.sync, Sync::Receive(_));
    rival.source == edge.source
        && rival.precedence.patience == edge.precedence.patience
        && rival.precedence.rank > edge.precedence.rank
        && (rival.sync == edge.sync || !receives(rival) && !receives(edge))
}

/// Whether a move can break only the invariants of the locations that it enters.
fn has_plain_time(network: &Network) -> bool {
    let is_deadline = |conjunct: &Conjunct| {
        matches!(&conjunct.test, Test::Clock(it) if conjunct.when.is_none()
            && matches!(it.relation, Relation::Less | Relation::LessOrEqual)
            && it.clock.as_fixed().is_some()
            && it.minus.is_none()
            && it.bound.constant().is_some_and(|bound| it.relation.relates(0, bound)))
    };
    let locations = network.processes.iter().flat_map(|process| &process.locations);
    let mut writes = draft::edges(network).flat_map(|edge| walk::clock_writes(&edge.update));
    locations.flat_map(|location| &location.invariant).all(is_deadline)
        && writes.all(|set| set.from.is_none() && set.value == build::FALSE)
}

/// The ways in which `rival` is part of a move.
fn possibilities(network: &Network, process: ProcessId, rival: &Edge) -> Refusable<Ways> {
    let channel = match &rival.sync {
        Sync::Internal => return Ok(vec![possibility(network, &[(process, rival)])?]),
        Sync::Send(it) if network.channels[build::base(it)].kind == ChannelKind::Binary => it,
        _ => return Err(refusal("a choice between receives")),
    };
    let mut ways = Ways::new();
    for (partner, other) in network.processes().filter(|it| it.0 != process) {
        for edge in
            other.edges.iter().filter(|it| matches!(&it.sync, Sync::Receive(it) if it == channel))
        {
            ways.push(possibility(network, &[(process, rival), (partner, edge)])?);
        }
    }
    Ok(ways)
}

/// When these edges are a move, given that the process of the first is at its source.
fn possibility(network: &Network, edges: &[(ProcessId, &Edge)]) -> Refusable<Guard> {
    let mut guard = edges[0].1.guard.clone();
    for &(partner, edge) in &edges[1..] {
        guard.push(conjunct(Expr::At(partner, edge.source)));
        guard.extend_from_slice(&edge.guard);
    }
    let update: Vec<_> = edges.iter().flat_map(|(_, edge)| edge.update.clone()).collect();
    let bounds = Bounds::new(&network.slots);
    if bounds.may_stop(&update, Stop::Disable) {
        let mut effect = Effect::new(bounds);
        effect.run(&update);
        guard.push(conjunct(not(effect.disables.ok_or_else(|| refusal("so large a message"))?)));
    }
    let entered =
        edges.iter().map(|&(process, edge)| &network.processes[process].locations[edge.target]);
    for deadline in entered.flat_map(|location| &location.invariant) {
        let Test::Clock(it) = &deadline.test else { continue };
        let is_reset = |statement: &Statement| matches!(statement, Statement::SetClock(set) if set.clock == it.clock);
        if update.iter().any(is_reset) {
            continue;
        }
        if walk::clock_writes(&update)
            .any(|set| walk::reach(&set.clock).contains(&build::base(&it.clock)))
        {
            return Err(refusal("a reset that depends on a variable"));
        }
        guard.push(deadline.clone());
    }
    Ok(guard)
}
