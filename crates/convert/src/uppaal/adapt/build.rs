//! Small pieces of IR for the rewrites.

use tockwise_ir::{
    Channel, ChannelId, ChannelKind, Expr, Id, Interval, Network, Overflow, Place, Slot, SlotId,
    Span, Statement, Storage, Type, Variable,
};
use tockwise_passes::footprint::{Footprint, Footprints, overlap};

use crate::flatten::build::{self, conjunct};

pub fn set(slot: SlotId, value: i32) -> Statement {
    build::set(slot, Expr::Const(value))
}

pub fn only_if(test: Expr, then: Vec<Statement>) -> Statement {
    Statement::If(test, then, Vec::new())
}

/// An integer from 0 to `high` that starts at 0. Unless it is scratch, it is a global variable.
pub fn add_slot(network: &mut Network, name: &str, high: i32, storage: Storage) -> SlotId {
    let (name, range, boolean) = (format!("({name})"), Interval::new(0, high), high == 1);
    let slot =
        Slot { name: name.clone(), range, initial: 0, boolean, storage, overflow: Overflow::Fault };
    let first = network.add_slot(slot);
    if storage != Storage::Scratch {
        let (ty, span) = (Type::Int(range), Span::default());
        network.variables.push(Variable { name, owner: None, ty, first, span });
    }
    first
}

pub fn add_channel(
    network: &mut Network,
    name: &str,
    kind: ChannelKind,
    priority: i32,
) -> Place<ChannelId> {
    network.channels.push(Channel { name: format!("({name})"), kind, urgent: false, priority });
    Place::fixed(ChannelId::new(network.channels.len() - 1))
}

/// Rules out every move after which `test` is false. It is read before any other invariant.
pub fn require_after_each_move(network: &mut Network, test: &Expr) {
    for location in &mut network.processes[..][0].locations {
        location.invariant.insert(0, conjunct(test.clone()));
    }
}

/// The blocks directly within a statement.
pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Vec<Statement>> {
    match statement {
        Statement::If(_, first, second) | Statement::Loop { body: first, step: second, .. } => {
            vec![first, second]
        }
        Statement::ForEach { body, .. } => vec![body],
        _ => Vec::new(),
    }
}

/// What running any of `statements` can involve.
pub fn footprint<'a>(
    footprints: &Footprints,
    statements: impl IntoIterator<Item = &'a Statement>,
) -> Footprint {
    let mut whole = Footprint::default();
    statements.into_iter().for_each(|it| whole.include(&footprints.of_statement(it)));
    whole.drop_repeats();
    whole
}

/// Whether `writer` can change an integer that `reader` reads.
pub fn affects(writer: &Footprint, reader: &Footprint) -> bool {
    let mut reads = reader.reads.direct.iter().chain(&reader.scratch_reads);
    writer.writes.indirect.or(reader.reads.indirect).is_some()
        || reads.any(|read| writer.stores.iter().any(|(stored, _)| overlap(read, stored)))
}
