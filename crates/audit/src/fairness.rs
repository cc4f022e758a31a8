//! Weak fairness of a loop.

use std::collections::BTreeSet;

use tockwise_ir::{EdgeRef, ProcessId, Query, Runs, State, Sync, Time};

use crate::eval::Watch;
use crate::path::Path;
use crate::time::advance;
use crate::{Flaw, Interpreter, Limit};

/// A state of a loop in which some process that does not move in the loop could not.
pub(crate) struct Excuse {
    /// The number of moves before it.
    pub moves: usize,
    pub state: State,
}

impl Path<'_> {
    /// Fairness matters only to claims about the whole path.
    pub fn needs_fairness(&self, query: &Query, runs: Runs) -> Result<bool, Flaw> {
        Ok(runs.fair
            && match query {
                Query::Reachable(_) | Query::Invariant(_) | Query::BoundedResponse(..) => false,
                Query::Never { reached, .. } => !self.somewhere(reached, true, 0)?,
                _ => true,
            })
    }

    /// An excuse for each process that does not move from the step at `start` on.
    pub fn excuses(&self, start: usize) -> Result<Vec<Excuse>, Flaw> {
        let interpreter = self.interpreter;
        let mut neglected: BTreeSet<_> = interpreter.processes().collect();
        for at in self.steps[start..].iter().flat_map(|step| &step.edges) {
            neglected.remove(&at.process);
        }
        let mut excuses = Vec::new();
        let repeated = self.first_repeated()?;
        self.each_step(repeated, |moves, state, step| {
            if neglected.is_empty() || interpreter.is_hidden(state) {
                return Ok(());
            }
            // Of a state before the loop, only the last moment repeats.
            let lead = if moves < start { step.delay } else { Time::ZERO };
            let running = interpreter.running(state)?;
            let state = advance(state, &running, lead)?;
            let ready = |later: &State, watch: &Watch| interpreter.ready(later, watch);
            let wait = interpreter.sweep(&state, Some(step.delay - lead), ready)?;
            for (stretch, ready) in wait.stretches {
                if !neglected.is_subset(&ready) {
                    neglected = &neglected & &ready;
                    let state = advance(&state, &running, stretch.sample)?.into_owned();
                    excuses.push(Excuse { moves, state });
                }
            }
            Ok(())
        })?;
        match neglected.first() {
            Some(&process) => Err(Flaw::Unfair(interpreter.name(process))),
            None => Ok(excuses),
        }
    }
}

impl Interpreter<'_> {
    /// The processes that can move, in the eyes of weak fairness.
    fn ready(&self, state: &State, watch: &Watch) -> Result<BTreeSet<ProcessId>, Limit> {
        let is_passive = |at: EdgeRef| {
            self.network.conventions.passive_receivers
                && matches!(self.network.edge(at).sync, Sync::Receive(_))
        };
        let edges = self.watched_moves(state, Some(watch))?.into_iter().flat_map(|it| it.edges);
        Ok(edges.filter(|&at| !is_passive(at)).map(|at| at.process).collect())
    }
}
