//! States, and what holds in them.

use std::cell::RefCell;

use tockwise_ir::{
    Conjunct, EdgeId, EdgeRef, Expr, Fault, FaultKind, Id, Location, LocationId, Network,
    Predicate, ProcessId, SlotId, State, Storage, Time, Urgency,
};

use crate::candidate::Priority;
use crate::eval::{Evaluator, Stop, Watch, at, settle};
use crate::log::{Log, Recorder};
use crate::{Flaw, Limit};

/// A result of the model's own making: a value, or the invalid evaluation that took its place.
pub type Evaluated<T> = Result<T, Fault>;

/// The meaning of a network, one concrete state at a time.
///
/// Its methods expect states that came from it, or that at least meet their invariants. In those
/// that it returns, scratch slots have their initial values, so equal states compare equal.
pub struct Interpreter<'a> {
    pub(crate) network: &'a Network,
    /// For each process and location, the edges that leave it.
    leaving: Vec<Vec<Vec<EdgeId>>>,
    pub(crate) scratch: Vec<SlotId>,
    /// No move has a higher priority than this.
    pub(crate) top_priority: Priority,
    pub(crate) has_urgent_channels: bool,
    has_hidden_states: bool,
    /// Where evaluations are recorded, while going round a loop.
    pub(crate) log: Option<&'a RefCell<Log>>,
}

/// A false conjunct of the invariant of a process.
#[derive(Clone, Copy)]
pub(crate) struct Breach<'a> {
    pub process: ProcessId,
    pub conjunct: &'a Conjunct,
}

impl<'a> Interpreter<'a> {
    /// Prepares to interpret `network`.
    pub fn new(network: &'a Network) -> Self {
        let leaving = network.processes.iter().map(|process| {
            let mut leaving = vec![Vec::new(); process.locations.len()];
            for (index, edge) in process.edges.iter().enumerate() {
                leaving[edge.source.index()].push(EdgeId::new(index));
            }
            leaving
        });
        let slots = (0..network.slots.len()).map(SlotId::new);
        Self {
            network,
            leaving: leaving.collect(),
            scratch: slots
                .filter(|&slot| network.slots[slot].storage == Storage::Scratch)
                .collect(),
            top_priority: Priority::top(network),
            has_urgent_channels: network.channels.iter().any(|channel| channel.urgent),
            has_hidden_states: network.has_hidden_states(),
            log: None,
        }
    }

    pub(crate) fn logging(network: &'a Network, log: &'a RefCell<Log>) -> Self {
        Self { log: Some(log), ..Self::new(network) }
    }

    pub(crate) fn evaluator<'s>(&'s self, state: &'s State) -> Evaluator<'s> {
        self.watched(state, None)
    }

    pub(crate) fn watched<'s>(
        &'s self,
        state: &'s State,
        watch: Option<&Watch<'s>>,
    ) -> Evaluator<'s> {
        Evaluator::new(self.network, state, watch.cloned(), self.log.map(Recorder::new))
    }

    /// Every initial state, or the fault that its invariants or rates make.
    pub fn initial_states(&self) -> Result<Vec<Evaluated<State>>, Limit> {
        let choices: Vec<_> = self.network.processes.iter().map(|p| p.initial.clone()).collect();
        let mut states = Vec::new();
        for locations in combinations(&choices) {
            let state = self.start(&locations);
            match settle(self.enter(&mut self.evaluator(&state)))? {
                Ok(None) => states.push(Ok(state)),
                Ok(Some(_)) => {}
                Err(fault) => states.push(Err(fault)),
            }
        }
        Ok(states)
    }

    /// Whether `predicate` holds in `state`.
    pub fn holds(&self, state: &State, predicate: &Predicate) -> Result<Evaluated<bool>, Limit> {
        settle(self.decide(&mut self.evaluator(state), predicate))
    }

    /// The value of `expr` in `state`.
    pub fn value(&self, state: &State, expr: &Expr) -> Result<Evaluated<i32>, Limit> {
        settle(self.evaluator(state).value(expr))
    }

    /// Whether no query sees `state`.
    pub fn is_hidden(&self, state: &State) -> bool {
        self.has_hidden_states
            && self
                .processes()
                .any(|process| self.location(state, process).urgency == Urgency::Transient)
    }

    pub(crate) fn decide(
        &self,
        evaluator: &mut Evaluator,
        predicate: &Predicate,
    ) -> Result<bool, Stop> {
        let (parts, decisive) = match predicate {
            Predicate::Data(expr) => return evaluator.truth(expr),
            Predicate::Clock(constraint) => return evaluator.compare(constraint),
            // A move lies ahead of each state of a loop, whatever the other edges test.
            Predicate::Deadlock if self.log.is_some() => return Ok(false),
            Predicate::Deadlock => {
                // Only where the first turns can the second, so watching the first is enough.
                let (state, watch) = (&evaluator.state, evaluator.watch.as_ref());
                return Ok(
                    !self.has_move(state, watch, |_| true, |_| true)? && self.is_deadlock(state)?
                );
            }
            Predicate::Not(inner) => return Ok(!self.decide(evaluator, inner)?),
            Predicate::And(parts) => (parts, false),
            Predicate::Or(parts) => (parts, true),
        };
        for part in parts {
            if self.decide(evaluator, part)? == decisive {
                return Ok(decisive);
            }
        }
        Ok(!decisive)
    }

    /// These locations with initial values and clocks, whether or not that makes a state.
    pub(crate) fn start(&self, locations: &[LocationId]) -> State {
        State {
            locations: locations.to_vec(),
            values: self.network.slots.iter().map(|slot| slot.initial).collect(),
            clocks: vec![Time::ZERO; self.network.clocks.len()],
        }
    }

    pub(crate) fn location(&self, state: &State, process: ProcessId) -> &'a Location {
        &self.network.processes[process].locations[state.locations[process.index()]]
    }

    pub(crate) fn processes(&self) -> impl Iterator<Item = ProcessId> + use<> {
        (0..self.network.processes.len()).map(ProcessId::new)
    }

    pub(crate) fn name(&self, process: ProcessId) -> String {
        self.network.processes[process].name.clone()
    }

    /// The edges that leave the location of `process`.
    pub(crate) fn edges_of(
        &self,
        state: &State,
        process: ProcessId,
    ) -> impl Iterator<Item = EdgeRef> {
        let edges = &self.leaving[process.index()][state.locations[process.index()].index()];
        edges.iter().map(move |&edge| EdgeRef { process, edge })
    }

    /// The edges that leave any current location, in process order.
    pub(crate) fn edges(&self, state: &State) -> impl Iterator<Item = EdgeRef> {
        self.processes().flat_map(|process| self.edges_of(state, process))
    }

    /// Reads what makes locations, values and clocks a state: the invariants, and then the rates.
    pub(crate) fn enter(&self, evaluator: &mut Evaluator) -> Result<Option<Breach<'a>>, Stop> {
        let breach = self.first_breach(evaluator)?;
        if breach.is_none() {
            self.running_clocks(evaluator)?;
        }
        Ok(breach)
    }

    pub(crate) fn first_breach(
        &self,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Breach<'a>>, Stop> {
        self.processes().find_map(|process| self.breach(evaluator, process).transpose()).transpose()
    }

    pub(crate) fn breach(
        &self,
        evaluator: &mut Evaluator,
        process: ProcessId,
    ) -> Result<Option<Breach<'a>>, Stop> {
        let invariant = &self.location(&evaluator.state, process).invariant;
        let position = evaluator.afresh().first_false(invariant)?;
        Ok(position.map(|position| Breach { process, conjunct: &invariant[position] }))
    }

    /// For each clock, whether it advances with time.
    pub(crate) fn running_clocks(&self, evaluator: &mut Evaluator) -> Result<Vec<bool>, Stop> {
        let mut running = vec![true; self.network.clocks.len()];
        for process in self.processes() {
            for rate in &self.location(&evaluator.state, process).rates {
                let clock = evaluator.afresh().place(&rate.clock)?;
                match evaluator.value(&rate.value)? {
                    0 => running[clock.index()] = false,
                    1 => {}
                    other => return Err(at(rate.span)(FaultKind::Rate(other))),
                }
            }
        }
        Ok(running)
    }

    pub(crate) fn broken(&self, breach: Breach) -> Flaw {
        Flaw::Invariant { process: self.name(breach.process), text: breach.conjunct.text.clone() }
    }

    /// The flaw in evidence that runs into `fault` without saying so.
    pub(crate) fn unclaimed(&self, fault: Fault) -> Flaw {
        Flaw::Fault(fault.kind.describe(self.network))
    }
}

/// Each way to take one item from every list, made only when it is asked for.
pub(crate) fn combinations<T: Clone>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> {
    let first = lists.iter().all(|list| !list.is_empty()).then(|| vec![0; lists.len()]);
    let next = |picks: &Vec<usize>| {
        let turning = (0..lists.len()).rfind(|&at| picks[at] + 1 < lists[at].len())?;
        let mut picks = picks.clone();
        picks[turning] += 1;
        picks[turning + 1..].fill(0);
        Some(picks)
    };
    std::iter::successors(first, next)
        .map(|picks| lists.iter().zip(picks).map(|(list, pick)| list[pick].clone()).collect())
}
