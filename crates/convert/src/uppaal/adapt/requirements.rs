//! Updates that can disable their move.

use std::collections::HashMap;

use tockwise_ir::{
    Channel, ChannelKind, Edge, Expr, Id, Network, SlotId, Statement, Storage, Sync,
};
use tockwise_passes::footprint::{Footprint, Footprints};

use super::build::{self, affects, only_if, set};
use crate::flatten::build::{conjunct, not};
use crate::uppaal::walk::{Node, any_in};

fn can_disable(edge: &Edge) -> bool {
    any_in(&edge.update, |node| matches!(node, Node::Statement(Statement::Require(_))))
}

/// Moves a requirement to the guard, where nothing that runs before it can change it or fail.
pub fn lift(network: &mut Network) {
    if !network.processes.iter().flat_map(|process| &process.edges).any(can_disable) {
        return;
    }
    let original = network.clone();
    let footprints = Footprints::new(&original);
    let mut sent = HashMap::<usize, Footprint>::new();
    for edge in original.processes.iter().flat_map(|process| &process.edges) {
        if let Sync::Send(channel) = &edge.sync {
            let update = build::footprint(&footprints, &edge.update);
            for channel in channel.extent().into_iter().flatten() {
                sent.entry(channel).or_default().include(&update);
            }
        }
    }
    // On any other channel, being enabled means more than being able to move.
    let is_plain = |id| {
        original.channels[..]
            .get(id)
            .is_some_and(|it: &Channel| !it.urgent && it.kind == ChannelKind::Binary)
    };
    for edge in network.edges_mut() {
        let mut before = match &edge.sync {
            Sync::Internal => Footprint::default(),
            Sync::Send(channel) if channel.as_fixed().is_some_and(|it| is_plain(it.index())) => {
                Footprint::default()
            }
            Sync::Receive(channel)
                if let Some(id) = channel.as_fixed().filter(|it| is_plain(it.index())) =>
            {
                sent.get(&id.index()).cloned().unwrap_or_default()
            }
            _ => continue,
        };
        for statement in std::mem::take(&mut edge.update) {
            let own = footprints.of_statement(&statement);
            let is_free = !(before.can_fault || own.can_fault || affects(&before, &own))
                && own.scratch_reads.is_empty();
            match statement {
                Statement::Require(test) if is_free => edge.guard.push(conjunct(test)),
                statement => {
                    before.include(&own);
                    edge.update.push(statement);
                }
            }
        }
    }
}

/// Has each other requirement raise a flag, which an invariant forbids, and end the updates.
pub fn flag(network: &mut Network) {
    let edges = || network.processes.iter().flat_map(|process| &process.edges);
    if !edges().any(can_disable) {
        return;
    }
    let footprints = Footprints::new(network);
    let is_broadcast = network.channels.iter().any(|it| it.kind == ChannelKind::Broadcast);
    let runs_before_others = |edge: &Edge| match edge.sync {
        Sync::Send(_) => true,
        Sync::Receive(_) => is_broadcast,
        _ => false,
    };
    let may_come_late = edges().any(|edge| runs_before_others(edge) && can_disable(edge));
    let must_look: Vec<_> = edges()
        .map(|edge| {
            may_come_late
                && matches!(edge.sync, Sync::Receive(_))
                && build::footprint(&footprints, &edge.update).can_fault
        })
        .collect();
    let disabled = build::add_slot(network, "disabled", 1, Storage::State);
    for (edge, must_look) in network.edges_mut().zip(must_look) {
        raise(disabled, &mut edge.update);
        if must_look {
            edge.update.insert(0, only_if(Expr::slot(disabled), vec![Statement::Return]));
        }
    }
    build::require_after_each_move(network, &not(Expr::slot(disabled)));
}

/// The update becomes a function, from which it can return.
fn raise(disabled: SlotId, block: &mut [Statement]) {
    for statement in block {
        build::blocks_mut(statement).into_iter().for_each(|inner| raise(disabled, inner));
        if let Statement::Require(test) = statement {
            *statement = only_if(not(test.clone()), vec![set(disabled, 1), Statement::Return]);
        }
    }
}
