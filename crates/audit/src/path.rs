//! A replayed trace as a whole: whether it is a maximal path that counts.

use tockwise_ir::{Ending, Predicate, Query, RunEnd, Runs, State, Step, Time, Trace};

use crate::eval::settle;
use crate::sweep::{Stretch, Sweep};
use crate::time::add;
use crate::{Flaw, Interpreter, Limit};

/// A trace whose delays and moves are valid.
pub(crate) struct Path<'a> {
    pub interpreter: &'a Interpreter<'a>,
    /// The initial state, and that after each move.
    pub states: &'a [State],
    pub trace: &'a Trace,
}

/// A stretch of a path, in time since its start, on which some predicates do not change.
pub(crate) struct Phase<const N: usize> {
    /// The number of moves before it.
    pub moves: usize,
    pub stretch: Stretch,
    /// A predicate whose evaluation is invalid is neither true nor false.
    pub truths: [Option<bool>; N],
}

impl Path<'_> {
    pub fn idles(&self, query: &Query, runs: Runs) -> Result<RunEnd, Flaw> {
        let interpreter = self.interpreter;
        let wait = interpreter.sweep(self.after_last_move(), None, |later, watch| {
            if !needs_fairness(query, runs) {
                return Ok(None);
            }
            let moves = interpreter.watched_moves(later, Some(watch))?;
            Ok::<_, Limit>(moves.first().map(|ready| ready.edges[0].process))
        })?;
        if let Some(process) = wait.in_the_end().ok_or(Flaw::CannotIdle)? {
            return Err(Flaw::Unfair(interpreter.name(*process)));
        }
        self.settles(query, runs)?;
        Ok(RunEnd::Idle)
    }

    /// `last` is the state after the final delay.
    pub fn is_stuck(&self, last: &State, query: &Query) -> Result<RunEnd, Flaw> {
        let wait = self.interpreter.vain_wait(last)?;
        let wait = wait.filter(|wait| wait.in_the_end().is_none());
        let blocked = self.interpreter.obstacles(last, &wait.ok_or(Flaw::NotStuck)?)?;
        self.settles(query, Runs::default())?;
        Ok(RunEnd::Stuck(blocked))
    }

    pub fn after_last_move(&self) -> &State {
        &self.states[self.trace.steps.len()]
    }

    /// Each step from the one at `start` on, with the state before its delay.
    pub fn steps_from(&self, start: usize) -> impl Iterator<Item = (&State, &Step)> {
        self.states.iter().zip(&self.trace.steps).skip(start)
    }

    /// How `predicates` fare at every moment. Of a loop, that is one round.
    pub fn phases<const N: usize>(
        &self,
        predicates: [&Predicate; N],
    ) -> Result<Vec<Phase<N>>, Limit> {
        let goes_on = matches!(self.trace.ending, Ending::Idle | Ending::Stuck);
        let delays = self.trace.steps.iter().map(|step| Some(step.delay));
        let delays = delays.chain([(!goes_on).then_some(self.trace.final_delay)]);
        let mut phases = Vec::new();
        let mut now = Time::ZERO;
        for (moves, (state, delay)) in self.states.iter().zip(delays).enumerate() {
            for (stretch, truths) in self.interpreter.follow(state, delay, predicates)?.stretches {
                let stretch = stretch.later_by(now)?;
                phases.push(Phase { moves, stretch, truths });
            }
            now = add(now, delay.unwrap_or_default())?;
        }
        Ok(phases)
    }
}

impl Interpreter<'_> {
    /// How `predicates` fare during one [`sweep`](Self::sweep).
    pub(crate) fn follow<const N: usize>(
        &self,
        state: &State,
        length: Option<Time>,
        predicates: [&Predicate; N],
    ) -> Result<Sweep<[Option<bool>; N]>, Limit> {
        self.sweep(state, length, |later, watch| {
            let mut truths = [None; N];
            for (truth, predicate) in truths.iter_mut().zip(predicates) {
                *truth =
                    settle(self.decide(&mut self.watched(later, Some(watch)), predicate))?.ok();
            }
            Ok(truths)
        })
    }
}

/// Fairness matters only to queries about whole paths.
pub(crate) fn needs_fairness(query: &Query, runs: Runs) -> bool {
    runs.fair
        && !matches!(query, Query::Reachable(_) | Query::Invariant(_) | Query::BoundedResponse(..))
}
