//! Follows a trace, and checks what its ending claims.

use tockwise_ir::{
    Change, ClockId, EdgeRef, Ending, Fault, FaultKind, Id, Network, Predicate, Query, Run, RunEnd,
    RunStep, Runs, SlotId, State, Step, Time, Trace,
};

use crate::eval::settle;
use crate::path::Path;
use crate::{Flaw, Interpreter, Rejection, time};

/// The run that `trace` describes, if it is one of `network` and shows what it claims of `query`,
/// where only `runs` count.
///
/// The delays of an accepted run can be added up without overflow.
pub fn replay(
    network: &Network,
    query: &Query,
    runs: Runs,
    trace: &Trace,
) -> Result<Run, Rejection> {
    let after = |steps| move |flaw| Rejection { steps, flaw };
    if network.has_phases() || network.has_fixed_clocks() {
        return Err(after(0)(Flaw::WrongNetwork));
    }
    let interpreter = Interpreter::new(network);
    let (initial, initial_fault) = start(&interpreter, trace).map_err(after(0))?;
    let mut walk = Walk { interpreter: &interpreter, state: initial.clone(), elapsed: Time::ZERO };
    let mut steps = Vec::with_capacity(trace.steps.len());
    for step in &trace.steps {
        steps.push(walk.step(step).map_err(after(steps.len()))?);
    }
    let path = Path { interpreter: &interpreter, initial: &initial, steps: &steps, trace };
    let end = walk.wait(trace.final_delay).and_then(|()| match initial_fault {
        Some(fault) => Ok(RunEnd::Fault(Vec::new(), fault)),
        None => walk.end(query, runs, &path),
    });
    Ok(Run {
        end: end.map_err(after(steps.len()))?,
        initial,
        steps,
        final_delay: trace.final_delay,
        last: walk.state,
    })
}

/// The initial state, and the fault in its invariants or rates if that is all that the trace shows.
fn start(interpreter: &Interpreter, trace: &Trace) -> Result<(State, Option<Fault>), Flaw> {
    let processes = &interpreter.network.processes;
    let mut pairs = processes.iter().zip(&trace.initial);
    if processes.len() != trace.initial.len()
        || !pairs.all(|(process, location)| process.initial.contains(location))
    {
        return Err(Flaw::NotInitial);
    }
    let state = interpreter.start(&trace.initial);
    let claims_fault = trace.ending == Ending::FaultyState
        && trace.steps.is_empty()
        && *trace.final_delay.numer() == 0;
    match settle(interpreter.enter(&mut interpreter.evaluator(&state)))? {
        Ok(None) => Ok((state, None)),
        Ok(Some(breach)) => Err(interpreter.broken(breach)),
        Err(fault) if claims_fault => Ok((state, Some(fault))),
        Err(fault) => Err(interpreter.unclaimed(fault)),
    }
}

/// How far a replay has come.
struct Walk<'a> {
    interpreter: &'a Interpreter<'a>,
    state: State,
    elapsed: Time,
}

impl Walk<'_> {
    fn wait(&mut self, delay: Time) -> Result<(), Flaw> {
        self.interpreter.wait(&mut self.state, delay)?;
        self.elapsed = time::add(self.elapsed, delay)?;
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<RunStep, Flaw> {
        self.wait(step.delay)?;
        let taken = self.interpreter.step(&self.state, &step.edges)?;
        let next = taken.successor.map_err(|fault| self.interpreter.unclaimed(fault))?;
        let slots = differences(&self.state.values, &next.values)
            .map(|(at, value)| Change::Slot(SlotId::new(at), value));
        let clocks = differences(&self.state.clocks, &next.clocks)
            .map(|(at, value)| Change::Clock(ClockId::new(at), value));
        let changes = slots.chain(clocks).collect();
        self.state = next;
        Ok(RunStep {
            delay: step.delay,
            edges: taken.edges,
            channel: taken.channel,
            changes,
            output: taken.output,
        })
    }

    fn end(&self, query: &Query, runs: Runs, path: &Path) -> Result<RunEnd, Flaw> {
        let faulty =
            |edges, fault: Option<_>| Ok(RunEnd::Fault(edges, fault.ok_or(Flaw::NoFault)?));
        match (&path.trace.ending, query) {
            (Ending::FaultyMove(edges), _) => {
                faulty(edges.clone(), self.fault_in_move(edges, query)?)
            }
            (Ending::FaultyState | Ending::Witness | Ending::Stuck, _)
                if self.interpreter.is_hidden(&self.state) =>
            {
                Err(Flaw::Hidden)
            }
            (Ending::FaultyState, _) => {
                faulty(Vec::new(), self.interpreter.fault_in_query(&self.state, query)?)
            }
            (Ending::Witness | Ending::Stuck, _) if runs.non_zeno => Err(Flaw::Zeno),
            (Ending::Witness, Query::Reachable(p) | Query::Never { reached: p, .. }) => {
                self.witness(p, true)
            }
            (Ending::Witness, Query::Invariant(p)) => self.witness(p, false),
            (Ending::Witness, Query::BoundedResponse(p, limit, q)) => path.ends_late(p, *limit, q),
            (Ending::Witness, Query::Countertrace(parts)) => {
                path.matches(parts)?.then_some(RunEnd::Witness).ok_or(Flaw::NotAWitness)
            }
            (Ending::Witness, _) => Err(Flaw::WrongEnding),
            (Ending::Loop(start), _) => path.repeats(*start, query, runs),
            (Ending::Idle, _) => path.idles(query, runs),
            (Ending::Stuck, _) => path.is_stuck(&self.state, query),
        }
    }

    /// What is wrong with a move. A false expectation comes before any fault, which ends the move.
    fn fault_in_move(&self, edges: &[EdgeRef], query: &Query) -> Result<Option<Fault>, Flaw> {
        let made = self.interpreter.step(&self.state, edges)?;
        let disappointed = made.disappointed.filter(|_| *query == Query::Assertions);
        let failed = disappointed.map(|span| Fault { kind: FaultKind::Assertion, span });
        Ok(failed.or(made.successor.err()))
    }

    fn witness(&self, predicate: &Predicate, wanted: bool) -> Result<RunEnd, Flaw> {
        let holds = self.interpreter.holds(&self.state, predicate)?;
        if holds.map_err(|fault| self.interpreter.unclaimed(fault))? != wanted {
            return Err(Flaw::NotAWitness);
        }
        if predicate.any_atom(&|atom| *atom == Predicate::Deadlock)
            && let Some(blocked) = self.interpreter.explain_deadlock(&self.state)?
        {
            return Ok(RunEnd::Deadlock(blocked));
        }
        Ok(RunEnd::Witness)
    }
}

/// The positions at which `new` differs from `old`, with the new values.
fn differences<T: Copy + PartialEq>(old: &[T], new: &[T]) -> impl Iterator<Item = (usize, T)> {
    // Most of a large state stays the same, and whole blocks of it are compared fastest.
    const BLOCK: usize = 64;
    let blocks = old.chunks(BLOCK).zip(new.chunks(BLOCK)).enumerate();
    let changed = blocks.filter(|(_, (old, new))| old != new);
    let values = changed.flat_map(|(block, (_, new))| (block * BLOCK..).zip(new.iter().copied()));
    values.filter(|(at, value)| old[*at] != *value)
}
