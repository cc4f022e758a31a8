//! Whether a loop can repeat for ever.
//!
//! One round is gone through again with a [`Log`], making just the evaluations that justify it. If
//! those cannot tell its two ends apart, they justify another round, and so on.

use std::cell::RefCell;

use tockwise_ir::{EdgeRef, Id, ProcessId, Query, RunEnd, Runs, SlotId, State, Storage, Time};

use crate::claim::Recurring;
use crate::eval::settle;
use crate::fairness::Excuse;
use crate::log::{Log, Writes};
use crate::path::Path;
use crate::region::Ends;
use crate::{Flaw, Interpreter, Limit};

impl Path<'_> {
    pub fn repeats(&self, start: usize, query: &Query, runs: Runs) -> Result<RunEnd, Flaw> {
        if start >= self.trace.steps.len() || self.trace.final_delay != Time::ZERO {
            return Err(Flaw::BadLoop);
        }
        let recurring = self.settles(query, runs)?;
        let excuses =
            if self.needs_fairness(query, runs)? { self.excuses(start)? } else { Vec::new() };
        let log = self.log_round(start, &recurring, &excuses)?;
        let (first, last) = (&self.state_after(start)?, &self.state_after(self.steps.len())?);
        if let Some(name) = self.interpreter.discrete_difference(first, last, &log) {
            return Err(Flaw::LoopOpen(name));
        }
        let ends = Ends::new(&first.clocks, &last.clocks, &log);
        if let Some(clock) = ends.drifting_clock()? {
            return Err(Flaw::LoopDrifts(self.interpreter.network.clocks[clock].name.clone()));
        }
        let periodic = ends.are_periodic();
        let takes_time = self.steps[start..].iter().any(|step| step.delay > Time::ZERO);
        let zeno = !(takes_time && (periodic || ends.leave_room()));
        if zeno && (runs.non_zeno || self.interpreter.network.conventions.divergent_cycles) {
            return Err(Flaw::Zeno);
        }
        Ok(RunEnd::Loop { start, periodic, zeno })
    }

    fn log_round(
        &self,
        start: usize,
        recurring: &Recurring,
        excuses: &[Excuse],
    ) -> Result<Log, Flaw> {
        let log = RefCell::default();
        let interpreter = Interpreter::logging(self.interpreter.network, &log);
        self.each_step(start, |moves, state, step| {
            match recurring {
                _ if interpreter.is_hidden(state) => {}
                Recurring::Nothing => {}
                Recurring::Predicate(p) => _ = interpreter.follow(state, Some(step.delay), [p])?,
                Recurring::Atoms(atoms) => {
                    _ = interpreter.first_fault(state, atoms.iter().copied())?
                }
            }
            for excuse in excuses.iter().filter(|excuse| excuse.moves == moves) {
                interpreter.moves(&excuse.state)?;
            }
            if step.delay > Time::ZERO {
                interpreter.log_stopped_clocks(state)?;
            }
            let later = interpreter.after(state, step.delay)?;
            interpreter.step(&later, &step.edges)?;
            let writes = interpreter.writes(&later, &step.edges)?;
            log.borrow_mut().commit(writes);
            Ok(())
        })?;
        Ok(log.take())
    }
}

impl Interpreter<'_> {
    /// Notes, if there is a log, the clocks that stand still while time passes in `state`.
    pub(crate) fn log_stopped_clocks(&self, state: &State) -> Result<(), Limit> {
        if let Some(log) = self.log {
            let running = self.running(state)?;
            log.borrow_mut().stopped.extend((0..running.len()).filter(|&clock| !running[clock]));
        }
        Ok(())
    }

    /// What the updates of a move write, as far as that is logged.
    fn writes(&self, state: &State, edges: &[EdgeRef]) -> Result<Writes, Flaw> {
        let mut evaluator = self.evaluator(state);
        for &at in edges {
            settle(evaluator.afresh().run(&self.network.edge(at).update))?
                .map_err(|fault| self.unclaimed(fault))?;
        }
        Ok(evaluator.recorder.map(|recorder| recorder.writes).unwrap_or_default())
    }

    /// The name of a process or slot that tells the ends of a loop apart.
    fn discrete_difference(&self, first: &State, last: &State, log: &Log) -> Option<String> {
        let moved = |process: &ProcessId| {
            first.locations[process.index()] != last.locations[process.index()]
        };
        if let Some(process) = self.processes().find(moved) {
            return Some(self.name(process));
        }
        let mut slots = self.network.slots.iter().enumerate();
        let changed = slots.find(|&(at, slot)| {
            let matters = match slot.storage {
                Storage::State => true,
                Storage::Meta => log.read.contains(&SlotId::new(at)),
                Storage::Constant | Storage::Scratch => false,
            };
            matters && first.values[at] != last.values[at]
        });
        changed.map(|(_, slot)| slot.name.clone())
    }
}
