//! A replayed trace as a whole: whether it is a maximal path that counts.

use tockwise_ir::{
    Change, Conventions, Ending, Id, Predicate, Query, RunEnd, RunStep, Runs, State, Time, Trace,
};

use crate::eval::settle;
use crate::sweep::{Stretch, Sweep};
use crate::time::add;
use crate::{Flaw, Interpreter, Limit};

/// A trace whose delays and moves are valid.
///
/// A long one has too many states to keep, so they are made again from what each step changed.
pub(crate) struct Path<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub initial: &'a State,
    pub steps: &'a [RunStep],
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
        let (fair, restless) =
            (self.needs_fairness(query, runs)?, self.conventions(query).restless);
        let wait =
            interpreter.sweep(&self.state_after(self.steps.len())?, None, |later, watch| {
                if !fair && !restless {
                    return Ok(None);
                }
                let moves = interpreter.watched_moves(later, Some(watch))?;
                Ok::<_, Limit>(moves.first().map(|ready| ready.edges[0].process))
            })?;
        if let Some(process) = wait.in_the_end().ok_or(Flaw::CannotIdle)? {
            let flaw = if restless { Flaw::Restless } else { Flaw::Unfair };
            return Err(flaw(interpreter.name(*process)));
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

    /// Those of the network, unless the path only shows that time can diverge after some state.
    pub fn conventions(&self, query: &Query) -> Conventions {
        match query {
            Query::Reachable(_)
            | Query::Invariant(_)
            | Query::BoundedResponse(..)
            | Query::Countertrace(_) => Conventions::default(),
            _ => self.interpreter.network.conventions,
        }
    }

    pub fn loop_start(&self) -> Option<usize> {
        match self.trace.ending {
            Ending::Loop(start) => Some(start),
            _ => None,
        }
    }

    /// The number of moves before the first state that queries see again and again.
    ///
    /// That is where the loop starts, unless there is none or all of it is hidden. Then it is the
    /// last visible state, or the initial one for want of any.
    pub fn first_repeated(&self) -> Result<usize, Flaw> {
        let mut last_visible = 0;
        self.each_visible_state(|moves, _| {
            last_visible = moves;
            Ok(())
        })?;
        Ok(self.loop_start().map_or(last_visible, |start| start.min(last_visible)))
    }

    pub fn state_after(&self, moves: usize) -> Result<State, Flaw> {
        let mut state = self.initial.clone();
        self.steps[..moves].iter().try_for_each(|step| self.redo(&mut state, step))?;
        Ok(state)
    }

    /// Visits each step from the one at `start` on, with its position and the state before its
    /// delay. Gives the state after the last.
    pub fn each_step(
        &self,
        start: usize,
        mut visit: impl FnMut(usize, &State, &RunStep) -> Result<(), Flaw>,
    ) -> Result<State, Flaw> {
        let mut state = self.state_after(start)?;
        for (moves, step) in self.steps.iter().enumerate().skip(start) {
            visit(moves, &state, step)?;
            self.redo(&mut state, step)?;
        }
        Ok(state)
    }

    /// Visits the initial state and that after each move, with the number of moves before it,
    /// unless it is hidden.
    pub fn each_visible_state(
        &self,
        mut visit: impl FnMut(usize, &State) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        let mut look = |moves, state: &State| {
            if self.interpreter.is_hidden(state) { Ok(()) } else { visit(moves, state) }
        };
        let last = self.each_step(0, |moves, state, _| look(moves, state))?;
        look(self.steps.len(), &last)
    }

    fn redo(&self, state: &mut State, step: &RunStep) -> Result<(), Flaw> {
        self.interpreter.wait(state, step.delay)?;
        for &at in &step.edges {
            state.locations[at.process.index()] = self.interpreter.network.edge(at).target;
        }
        for change in &step.changes {
            match *change {
                Change::Slot(slot, value) => state.values[slot.index()] = value,
                Change::Clock(clock, value) => state.clocks[clock.index()] = value,
            }
        }
        Ok(())
    }

    /// How `predicates` fare at every visible moment. Of a loop, that is one round.
    pub fn phases<const N: usize>(
        &self,
        predicates: [&Predicate; N],
    ) -> Result<Vec<Phase<N>>, Flaw> {
        let goes_on = matches!(self.trace.ending, Ending::Idle | Ending::Stuck);
        let final_delay = (!goes_on).then_some(self.trace.final_delay);
        let mut phases = Vec::new();
        let mut now = Time::ZERO;
        // No time passes in a hidden state.
        self.each_visible_state(|moves, state| {
            let delay = self.steps.get(moves).map(|step| step.delay).or(final_delay);
            for (stretch, truths) in self.interpreter.follow(state, delay, predicates)?.stretches {
                let stretch = stretch.later_by(now)?;
                phases.push(Phase { moves, stretch, truths });
            }
            now = add(now, delay.unwrap_or_default())?;
            Ok(())
        })?;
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
