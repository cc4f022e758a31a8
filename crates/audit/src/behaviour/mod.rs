//! Checks a behaviour by the definition in [`tockwise_ir::phases`].
//!
//! The repeating pieces are followed twice. From the second round on, a clock that they reset has
//! the same values in every round, and any other gains the length of a round each time. So a test
//! that holds in the second round holds for ever, unless such a gain works against it.

mod clocks;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{
    Behaviour, EdgeRef, Id, Location, LocationId, Network, PhaseQuery, ProcessId, Stretch, Sync,
    Urgency,
};

use crate::{Flaw, Rejection};
use clocks::Clocks;
pub use values::check_parameters;
use values::{check_sorts, holds};

/// Checks that every process of `query` admits `behaviour`, in the way that it states.
///
/// The lengths of an accepted behaviour can be added up without overflow.
pub fn check_behaviour(
    network: &Network,
    query: &PhaseQuery,
    behaviour: &Behaviour,
) -> Result<(), Rejection> {
    let mut walk =
        Walk::start(network, query, behaviour).map_err(|flaw| Rejection { steps: 0, flaw })?;
    walk.follow(behaviour).map_err(|flaw| Rejection { steps: walk.pieces, flaw })
}

/// Checks that every process of `query` admits the pieces of `behaviour` once, whatever follows.
pub fn check_beginning(
    network: &Network,
    query: &PhaseQuery,
    behaviour: &Behaviour,
) -> Result<(), Rejection> {
    let mut walk =
        Walk::start(network, query, behaviour).map_err(|flaw| Rejection { steps: 0, flaw })?;
    walk.pass(&behaviour.pieces).map_err(|flaw| Rejection { steps: walk.pieces, flaw })
}

/// How far the check has come.
struct Walk<'a> {
    network: &'a Network,
    phases: BTreeMap<ProcessId, LocationId>,
    clocks: Clocks<'a>,
    pieces: usize,
}

impl<'a> Walk<'a> {
    fn start(
        network: &'a Network,
        query: &PhaseQuery,
        behaviour: &Behaviour,
    ) -> Result<Self, Flaw> {
        check_parameters(network, &behaviour.parameters)?;
        let mut phases = BTreeMap::new();
        for &(process, phase) in &behaviour.initial {
            let declared = network.processes.get(process.index());
            if !declared.is_some_and(|process| process.initial.contains(&phase))
                || phases.insert(process, phase).is_some()
            {
                return Err(Flaw::NotInitial);
            }
        }
        let mut asked = query.premises.iter().chain(&query.subject);
        if let Some(&absent) = asked.find(|process| !phases.contains_key(process)) {
            return Err(Flaw::LeftOut(network.processes[absent].name.clone()));
        }
        let clocks = Clocks::new(network, &behaviour.parameters)?;
        Ok(Self { network, phases, clocks, pieces: 0 })
    }

    fn follow(&mut self, behaviour: &Behaviour) -> Result<(), Flaw> {
        let parts = behaviour.pieces.split_at_checked(behaviour.repeat_from);
        let (prefix, round) = parts.filter(|(_, round)| !round.is_empty()).ok_or(Flaw::Zeno)?;
        self.pass(prefix)?;
        let (before, since) = (self.phases.clone(), self.clocks.now());
        self.pass(round)?;
        if let Some((&process, _)) = before.iter().find(|(id, phase)| self.phases[id] != **phase) {
            return Err(Flaw::LoopOpen(self.name(process)));
        }
        self.clocks.repeat(since);
        self.pass(round)?;
        self.leave_in_the_end(round)
    }

    fn pass(&mut self, pieces: &[Stretch]) -> Result<(), Flaw> {
        for piece in pieces {
            if *piece.length.numer() <= 0 || *piece.length.denom() <= 0 {
                return Err(Flaw::EmptyPiece);
            }
            check_sorts(&self.network.observables, &piece.values)?;
            for (process, phase) in self.current() {
                let is_plain = phase.urgency == Urgency::Normal && phase.rates.is_empty();
                let assertion = phase.assertion.as_ref().filter(|_| is_plain);
                if !holds(assertion.ok_or(Flaw::WrongNetwork)?, &piece.values)? {
                    let phase = phase.name.clone();
                    return Err(Flaw::Assertion { process: self.name(process), phase });
                }
            }
            // Invariants are convex, so the two ends of a piece speak for all of it.
            self.keep_invariants()?;
            self.clocks.wait(piece.length)?;
            self.keep_invariants()?;
            self.take(&piece.edges)?;
            self.pieces += 1;
        }
        Ok(())
    }

    fn keep_invariants(&self) -> Result<(), Flaw> {
        for (process, phase) in self.current() {
            if let Some(broken) = self.clocks.first_false(&phase.invariant)? {
                let text = broken.text.clone();
                return Err(Flaw::Invariant { process: self.name(process), text });
            }
        }
        Ok(())
    }

    /// The edges are taken at one instant: all guards are read before any clock is reset.
    fn take(&mut self, edges: &[EdgeRef]) -> Result<(), Flaw> {
        let mut moved = BTreeSet::new();
        for &EdgeRef { process, edge } in edges {
            let &phase = self.phases.get(&process).ok_or(Flaw::NoSuchEdge)?;
            let declared = &self.network.processes[process].edges;
            let edge = declared.get(edge.index()).ok_or(Flaw::NoSuchEdge)?;
            if !moved.insert(process) {
                return Err(Flaw::MovesTwice(self.name(process)));
            }
            if edge.source != phase {
                return Err(Flaw::WrongSource(self.name(process)));
            }
            if edge.sync != Sync::Internal {
                return Err(Flaw::WrongNetwork);
            }
            if let Some(unmet) = self.clocks.first_false(&edge.guard)? {
                return Err(Flaw::Guard { process: self.name(process), text: unmet.text.clone() });
            }
        }
        for &at in edges {
            let edge = self.network.edge(at);
            self.clocks.reset_by(edge)?;
            self.phases.insert(at.process, edge.target);
        }
        Ok(())
    }

    /// Checks that in each `round`, each process is outside each of its `must_leave` sets.
    fn leave_in_the_end(&self, round: &[Stretch]) -> Result<(), Flaw> {
        for (&process, &first) in &self.phases {
            let edges = round.iter().flat_map(|piece| &piece.edges);
            let own = edges.filter(|at| at.process == process);
            let visited: Vec<_> =
                own.map(|&at| self.network.edge(at).target).chain([first]).collect();
            let mut sets = self.network.processes[process].must_leave.iter();
            if sets.any(|set| visited.iter().all(|phase| set.contains(phase))) {
                return Err(Flaw::NeverLeaves(self.name(process)));
            }
        }
        Ok(())
    }

    fn current(&self) -> impl Iterator<Item = (ProcessId, &'a Location)> {
        let processes = &self.network.processes;
        self.phases.iter().map(|(&id, &phase)| (id, &processes[id].locations[phase]))
    }

    fn name(&self, process: ProcessId) -> String {
        self.network.processes[process].name.clone()
    }
}
