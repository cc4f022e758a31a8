//! What the updates of one move tell each other: a message, and that the move does not exist.

use tockwise_ir::{Expr, Interval, Statement, Storage, Sync};

use super::draft::{self, Draft};
use crate::flatten::build::{self, TRUE, conjunct, not, set};
use crate::flatten::walk::{self, Slots};
use crate::{Refusable, Refusal};

/// A `local` lasts for one edge, so a scratch slot that a sender may fill for a receiver cannot be one.
pub fn hand_over(draft: &mut Draft) {
    let (mut sent, mut received) = (Slots::new(), Slots::new());
    for edge in draft::edges(&draft.network) {
        match edge.sync {
            Sync::Send(_) => sent.extend(walk::writes(&edge.update)),
            Sync::Receive(_) => note_early_reads(&edge.update, &mut Slots::new(), &mut received),
            _ => {}
        }
    }
    for &slot in sent.intersection(&received) {
        if draft.network.slots[slot].storage == Storage::Scratch {
            draft.make_passing(slot);
        }
    }
}

/// Adds to `early` what `list` may read before it is surely `written`.
fn note_early_reads(list: &[Statement], written: &mut Slots, early: &mut Slots) {
    for statement in list {
        early.extend(walk::reads(walk::heads(statement)).difference(written));
        match statement {
            Statement::If(_, then, otherwise) => {
                let mut other = written.clone();
                note_early_reads(then, written, early);
                note_early_reads(otherwise, &mut other, early);
                written.retain(|slot| other.contains(slot));
            }
            Statement::Loop { body, .. } => note_early_reads(body, &mut written.clone(), early),
            _ => written.extend(build::as_store(statement).and_then(|it| it.target.as_fixed())),
        }
    }
}

/// An update that finds its move impossible sets a flag, which the invariant of its target forbids.
pub fn block_by_invariant(draft: &mut Draft) -> Refusable<()> {
    let requires = |list: &[Statement]| {
        walk::statements(list).iter().any(|it| matches!(it, Statement::Require(_)))
    };
    if !draft::edges(&draft.network).any(|edge| requires(&edge.update)) {
        return Ok(());
    }
    let blocked = draft.add_variable("blocked", Interval::BOOL, 0);
    let forbidden = conjunct(not(Expr::slot(blocked)));
    for process in &mut draft.network.processes {
        for edge in process.edges.iter_mut().filter(|edge| requires(&edge.update)) {
            while let Some(at) =
                edge.update.iter().rposition(|it| matches!(it, Statement::Require(_)))
            {
                let rest = edge.update.split_off(at + 1);
                if let Some(Statement::Require(test)) = edge.update.pop() {
                    edge.update.extend(build::branch(test, rest, vec![set(blocked, TRUE)]));
                }
            }
            if requires(&edge.update) {
                return Err(Refusal::new("a step that blocks within a branch", edge.span));
            }
            let invariant = &mut process.locations[edge.target].invariant;
            if !invariant.contains(&forbidden) {
                invariant.insert(0, forbidden.clone());
            }
        }
    }
    Ok(())
}
