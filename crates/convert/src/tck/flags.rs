//! No expression can ask where a process is, so each location that one asks about gets a flag.

use std::collections::BTreeMap;

use tockwise_ir::{Expr, Id, Interval, LocationId, ProcessId, Sync};

use super::draft::{self, Draft};
use crate::flatten::build::{FALSE, TRUE, set};
use crate::flatten::walk;
use crate::{Refusable, Refusal};

/// The flag of one of several initial locations is right only once its process has taken an edge.
pub fn track(draft: &mut Draft) -> Refusable<()> {
    let mut processes = draft.network.processes.clone();
    let mut flags = BTreeMap::new();
    let mut flag = |process: ProcessId, location: LocationId| {
        *flags.entry((process, location)).or_insert_with(|| {
            let owner = &draft.network.processes[process];
            let name = format!("{}.at.{}", owner.name, owner.locations[location].name);
            let initial = owner.initial == [location];
            draft.add_variable(name, Interval::BOOL, initial.into())
        })
    };
    let mut rewrite = |expr: &Expr| match walk::has_location(expr) {
        true => walk::substitute(expr, &mut |leaf| match leaf {
            Expr::At(process, location) => Expr::slot(flag(process, location)),
            other => other,
        }),
        false => expr.clone(),
    };
    for conjunct in draft::conditions_mut(&mut processes).flatten() {
        *conjunct = walk::map_conjunct(conjunct, &mut rewrite);
    }
    for edge in processes.iter_mut().flat_map(|process| &mut process.edges) {
        if walk::expressions(&edge.update).any(walk::has_location) {
            // The sender's flags would have changed already.
            if matches!(edge.sync, Sync::Receive(_) | Sync::Event(_)) {
                return Err(Refusal::new(
                    "a receiver's update that asks where a process is",
                    edge.span,
                ));
            }
            edge.update = walk::map_statements(&edge.update, &mut rewrite);
        }
    }
    for (id, process) in processes.iter_mut().enumerate() {
        let flag = |location| flags.get(&(ProcessId::new(id), location)).copied();
        for edge in &mut process.edges {
            let moves = edge.source != edge.target;
            edge.update.extend(flag(edge.source).filter(|_| moves).map(|it| set(it, FALSE)));
            let entered = flag(edge.target).filter(|_| moves || process.initial.len() > 1);
            edge.update.extend(entered.map(|it| set(it, TRUE)));
        }
    }
    draft.network.processes = processes;
    Ok(())
}
