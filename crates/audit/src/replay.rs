//! Follows a trace, and checks what it claims of its last state.

use tockwise_ir::{
    Change, ClockId, Ending, Fault, Id, Ltl, Network, Predicate, Quantity, Query, Run, RunEnd,
    RunStep, Runs, SlotId, State, Step, Time, Trace,
};

use crate::eval::{Evaluator, settle};
use crate::{Flaw, Interpreter, Limit, Rejection, time};

/// The run that `trace` describes, if it is one of `network` and shows what it claims of `query`.
///
/// The delays of an accepted run can be added up without overflow.
pub fn replay(
    network: &Network,
    query: &Query,
    runs: Runs,
    trace: &Trace,
) -> Result<Run, Rejection> {
    let interpreter = Interpreter::new(network);
    let after = |steps| move |flaw| Rejection { steps, flaw };
    let (initial, initial_fault) = start(&interpreter, trace).map_err(after(0))?;
    let mut walk = Walk {
        interpreter: &interpreter,
        state: initial.clone(),
        elapsed: Time::ZERO,
    };
    let mut steps = Vec::with_capacity(trace.steps.len());
    for step in &trace.steps {
        steps.push(walk.step(step).map_err(after(steps.len()))?);
    }
    let end = walk
        .wait(trace.final_delay)
        .and_then(|()| match initial_fault {
            Some(fault) => Ok(RunEnd::Fault(Vec::new(), fault)),
            None => walk.end(query, runs, &trace.ending),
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
    match settle(interpreter.enter(&mut Evaluator::new(interpreter.network, &state)))? {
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
        self.state = self.interpreter.delay(&self.state, delay)?;
        self.elapsed = time::add(self.elapsed, delay)?;
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<RunStep, Flaw> {
        self.wait(step.delay)?;
        let taken = self.interpreter.step(&self.state, &step.edges)?;
        let next = taken
            .successor
            .map_err(|fault| self.interpreter.unclaimed(fault))?;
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
        })
    }

    fn end(&self, query: &Query, runs: Runs, ending: &Ending) -> Result<RunEnd, Flaw> {
        let (edges, fault) = match (ending, query) {
            (Ending::Witness, _) if runs.non_zeno => return Err(Flaw::WrongEnding),
            (Ending::Witness, Query::Reachable(predicate)) => return self.witness(predicate, true),
            (Ending::Witness, Query::Invariant(predicate)) => {
                return self.witness(predicate, false);
            }
            (Ending::Witness | Ending::Loop(_) | Ending::Idle | Ending::Stuck, _) => {
                return Err(Flaw::WrongEnding);
            }
            (Ending::FaultyMove(edges), _) => (
                edges.clone(),
                self.interpreter.step(&self.state, edges)?.successor.err(),
            ),
            (Ending::FaultyState, _) => (Vec::new(), self.fault_in_query(query)?),
        };
        Ok(RunEnd::Fault(edges, fault.ok_or(Flaw::NoFault)?))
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

    fn fault_in_query(&self, query: &Query) -> Result<Option<Fault>, Limit> {
        let holds = |predicate| self.interpreter.holds(&self.state, predicate);
        match query {
            Query::Reachable(p)
            | Query::Invariant(p)
            | Query::PotentiallyAlways(p)
            | Query::Inevitable(p)
            | Query::Recurrent(p) => Ok(holds(p)?.err()),
            Query::LeadsTo(p, q) | Query::BoundedResponse(p, _, q) => {
                first_fault([p, q], |predicate| Ok(holds(predicate)?.err()))
            }
            Query::Ltl(formula, _) => self.fault_in_formula(formula),
            Query::Extremes(measure) => match holds(&measure.among)? {
                Ok(true) => first_fault(&measure.quantities, |(_, quantity)| match quantity {
                    Quantity::Data(expr) => Ok(self.interpreter.value(&self.state, expr)?.err()),
                    Quantity::Clock(_) => Ok(None),
                }),
                uncounted => Ok(uncounted.err()),
            },
        }
    }

    fn fault_in_formula(&self, formula: &Ltl) -> Result<Option<Fault>, Limit> {
        match formula {
            Ltl::Atom(expr) => Ok(self.interpreter.value(&self.state, expr)?.err()),
            Ltl::Not(inner) | Ltl::Next(inner) | Ltl::Eventually(inner) | Ltl::Always(inner) => {
                self.fault_in_formula(inner)
            }
            Ltl::And(parts)
            | Ltl::Or(parts)
            | Ltl::Equivalent(parts)
            | Ltl::Until(parts)
            | Ltl::WeakUntil(parts)
            | Ltl::Release(parts) => first_fault(parts.iter(), |part| self.fault_in_formula(part)),
        }
    }
}

fn first_fault<T>(
    parts: impl IntoIterator<Item = T>,
    fault_in: impl Fn(T) -> Result<Option<Fault>, Limit>,
) -> Result<Option<Fault>, Limit> {
    parts
        .into_iter()
        .find_map(|part| fault_in(part).transpose())
        .transpose()
}

/// The positions at which `new` differs from `old`, with the new values.
fn differences<T: Copy + PartialEq>(old: &[T], new: &[T]) -> impl Iterator<Item = (usize, T)> {
    new.iter()
        .copied()
        .enumerate()
        .filter(|(at, value)| old[*at] != *value)
}
