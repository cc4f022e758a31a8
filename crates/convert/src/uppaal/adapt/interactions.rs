//! Interactions as channels.
//!
//! Two who both must attend share a binary channel. More share a broadcast: the sender counts the
//! partners that it needs, each of those counts down, and an invariant allows the move only at 0.

use std::collections::HashMap;

use tockwise_ir::{
    Attendance, BinaryOp, ChannelKind, Edge, Expr, Interaction, Network, Participant, SlotId,
    Statement, Storage, Sync,
};
use tockwise_passes::footprint::{Footprint, Footprints, overlap};

use super::build::{self, affects, set};
use crate::flatten;
use crate::names::identifier;
use crate::{Refusable, Refusal};

pub fn replace(network: &mut Network) -> Refusable<()> {
    let interactions = std::mem::take(&mut network.interactions);
    let footprints = Footprints::new(network);
    let orders = interactions.iter().map(|it| order(network, &footprints, it));
    let orders = orders.collect::<Refusable<Vec<_>>>()?;
    let counted = orders.iter().filter(|order| kind(order) == ChannelKind::Broadcast);
    let most = counted.map(|order| needed(order)).max().unwrap_or(0);
    let missing =
        (most > 0).then(|| build::add_slot(network, "missing", most.max(2), Storage::State));

    let mut roles = HashMap::<_, Vec<_>>::new();
    for (order, name) in orders.iter().zip(channel_names(network, &orders)) {
        for (participant, role) in order.iter().zip(roles_in(network, order, &name, missing)) {
            roles.entry((participant.process, participant.event)).or_default().push(role);
        }
    }
    let ids: Vec<_> = network.processes().map(|(id, _)| id).collect();
    for (id, process) in ids.into_iter().zip(&mut network.processes) {
        for edge in std::mem::take(&mut process.edges) {
            let Sync::Event(event) = edge.sync else {
                process.edges.push(edge);
                continue;
            };
            for (sync, count) in roles.get(&(id, event)).into_iter().flatten() {
                let update = count.iter().chain(&edge.update).cloned().collect();
                process.edges.push(Edge { sync: sync.clone(), update, ..edge.clone() });
            }
        }
    }
    if let Some(missing) = missing {
        build::require_after_each_move(network, &flatten::build::is(&Expr::slot(missing), 0));
    }
    Ok(())
}

fn is_required(participant: &Participant) -> bool {
    participant.attendance == Attendance::Required
}

/// How many receivers must attend.
fn needed(order: &[Participant]) -> i32 {
    order[1..].iter().filter(|it| is_required(it)).count() as i32
}

fn kind(order: &[Participant]) -> ChannelKind {
    if order.len() == 2 && needed(order) == 1 {
        ChannelKind::Binary
    } else {
        ChannelKind::Broadcast
    }
}

/// For each participant, how it synchronises and how it counts.
fn roles_in(
    network: &mut Network,
    order: &[Participant],
    name: &str,
    missing: Option<SlotId>,
) -> Vec<(Sync, Option<Statement>)> {
    if order.len() == 1 {
        return vec![(Sync::Internal, None)];
    }
    let channel = build::add_channel(network, name, kind(order), network.default_priority);
    let missing = missing.filter(|_| kind(order) == ChannelKind::Broadcast && needed(order) > 0);
    let count_down = |slot| {
        flatten::build::set(slot, flatten::build::with(&Expr::slot(slot), BinaryOp::Subtract, 1))
    };
    let receiver =
        |it| (Sync::Receive(channel.clone()), missing.filter(|_| is_required(it)).map(count_down));
    let sender = (Sync::Send(channel.clone()), missing.map(|slot| set(slot, needed(order))));
    [sender].into_iter().chain(order[1..].iter().map(receiver)).collect()
}

/// The sender's event, after the names of the processes where that alone would not tell which.
fn channel_names(network: &Network, orders: &[Vec<Participant>]) -> Vec<String> {
    let mut uses = HashMap::new();
    orders.iter().for_each(|order| *uses.entry(order[0].event).or_insert(0) += 1);
    let name = |order: &Vec<Participant>| {
        let shown = if uses[&order[0].event] > 1 { order.len().min(2) } else { 0 };
        let processes = order[..shown].iter().map(|it| network.processes[it.process].name.as_str());
        let event = network.events[order[0].event].name.as_str();
        identifier(&[event].into_iter().chain(processes).collect::<Vec<_>>().join("_"))
    };
    orders.iter().map(name).collect()
}

/// The participants as UPPAAL runs their updates: a sender, and then the others in process order.
fn order(
    network: &Network,
    footprints: &Footprints,
    interaction: &Interaction,
) -> Refusable<Vec<Participant>> {
    let refuse = |construct| Refusal::new(construct, interaction.span);
    let participants = &interaction.participants;
    let edges = |it: &Participant| {
        let sync = Sync::Event(it.event);
        network.processes[it.process].edges.iter().filter(move |edge| edge.sync == sync)
    };
    if participants
        .iter()
        .filter(|it| !is_required(it))
        .flat_map(edges)
        .any(|it| !it.guard.is_empty())
        && participants.len() > 1
    {
        return Err(refuse("a weak synchronisation on an edge with a guard"));
    }
    let sender =
        participants.iter().position(is_required).or((participants.len() == 1).then_some(0));
    let sender = sender.ok_or_else(|| refuse("a synchronisation in which all take part weakly"))?;
    let mut positions: Vec<_> = (0..participants.len()).collect();
    positions.sort_by_key(|&at| (at != sender, participants[at].process));

    let update = |it| build::footprint(footprints, edges(it).flat_map(|edge| &edge.update));
    let updates: Vec<_> = participants.iter().map(update).collect();
    for (rank, &first) in positions.iter().enumerate() {
        let mut overtaken = positions[rank..].iter().filter(|&&later| later < first);
        if overtaken.any(|&later| !commute(&updates[first], &updates[later])) {
            return Err(refuse(
                "a synchronisation whose updates depend on an order other than that of the processes",
            ));
        }
    }
    Ok(positions.into_iter().map(|at| participants[at]).collect())
}

fn commute(a: &Footprint, b: &Footprint) -> bool {
    let meet = |a: &[_], b: &[_]| a.iter().any(|a| b.iter().any(|b| overlap(a, b)));
    let clocks_interfere = a.timed && b.timed && (a.skews_clocks || b.skews_clocks);
    !(affects(a, b)
        || affects(b, a)
        || meet(&a.writes.direct, &b.writes.direct)
        || clocks_interfere)
}
