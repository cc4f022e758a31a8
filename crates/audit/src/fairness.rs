//! Weak fairness of a loop.

use std::collections::BTreeSet;

use tockwise_ir::{ProcessId, State};

use crate::path::Path;
use crate::time::advance;
use crate::{Flaw, Limit};

/// A state of a loop in which some process that does not move in the loop could not.
pub(crate) struct Excuse {
    /// The number of moves before it.
    pub moves: usize,
    pub state: State,
}

impl Path<'_> {
    /// An excuse for each process that does not move from the step at `start` on.
    pub fn excuses(&self, start: usize) -> Result<Vec<Excuse>, Flaw> {
        let interpreter = self.interpreter;
        let mut neglected: BTreeSet<_> = interpreter.processes().collect();
        for at in self.steps_from(start).flat_map(|(_, step)| &step.edges) {
            neglected.remove(&at.process);
        }
        let mut excuses = Vec::new();
        for (moves, (state, step)) in (start..).zip(self.steps_from(start)) {
            if neglected.is_empty() {
                break;
            }
            let wait = interpreter.sweep(state, Some(step.delay), |later, watch| {
                let moves = interpreter.watched_moves(later, Some(watch))?;
                let edges = moves.iter().flat_map(|ready| &ready.edges);
                Ok::<BTreeSet<ProcessId>, Limit>(edges.map(|at| at.process).collect())
            })?;
            for (stretch, ready) in wait.stretches {
                if !neglected.is_subset(&ready) {
                    neglected = &neglected & &ready;
                    let state = advance(state, &interpreter.running(state)?, stretch.sample)?;
                    excuses.push(Excuse { moves, state });
                }
            }
        }
        match neglected.first() {
            Some(&process) => Err(Flaw::Unfair(interpreter.name(process))),
            None => Ok(excuses),
        }
    }
}
