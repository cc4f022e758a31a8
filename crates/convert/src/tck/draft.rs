//! A flat network on its way to becoming a TChecker model.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{
    Attendance, Edge, Event, EventId, Expr, Guard, Id, Interaction, Interval, Location, LocationId,
    Network, Participant, Process, ProcessId, Slot, SlotId, Span, Statement, Storage, Sync,
    Urgency,
};

use super::labels::Label;
use crate::flatten::build::set;
use crate::flatten::new_slot;
use crate::flatten::walk::{self, Slots};

/// As in TChecker, a process takes an event alone if no interaction lists the two together.
pub struct Draft {
    pub network: Network,
    pub labels: Vec<Label>,
    /// What each process that the model does not have is for.
    pub purposes: BTreeMap<ProcessId, String>,
    /// What is done at the end of each move that writes a [passing](Self::make_passing) slot.
    pub aftermath: Vec<Statement>,
    /// The scratch slot for [`branches`](super::branches).
    pub branch: SlotId,
    passing: Slots,
    /// The processes whose invariants have to be kept true by their joining other moves.
    followers: Vec<ProcessId>,
}

pub fn location(name: impl Into<String>, invariant: Guard, urgency: Urgency) -> Location {
    let (name, rates, span) = (name.into(), Vec::new(), Span::default());
    Location { name, invariant, rates, urgency, assertion: None, span }
}

pub fn edge(source: LocationId, target: LocationId, sync: Sync) -> Edge {
    Edge { sync, ..Edge::new(source, target, Span::default()) }
}

pub fn edges(network: &Network) -> impl Iterator<Item = &Edge> {
    network.processes.iter().flat_map(|process| &process.edges)
}

/// Every invariant and every guard.
pub fn conditions_mut(processes: &mut [Process]) -> impl Iterator<Item = &mut Guard> {
    processes.iter_mut().flat_map(|Process { locations, edges, .. }| {
        let invariants = locations.iter_mut().map(|location| &mut location.invariant);
        invariants.chain(edges.iter_mut().map(|edge| &mut edge.guard))
    })
}

pub fn required(process: ProcessId, event: EventId) -> Participant {
    Participant { process, event, attendance: Attendance::Required }
}

impl Draft {
    pub fn new(mut network: Network, labels: Vec<Label>) -> Self {
        let branch =
            network.add_slot(new_slot("branch".to_owned(), Interval::new(0, 2), Storage::Scratch));
        let (purposes, aftermath, passing, followers) = Default::default();
        Self { network, labels, purposes, aftermath, branch, passing, followers }
    }

    pub fn add_event(&mut self, name: impl Into<String>) -> EventId {
        self.network.events.push(Event { name: name.into() });
        EventId::new(self.network.events.len() - 1)
    }

    pub fn add_sync(&mut self, participants: Vec<Participant>) {
        self.network.interactions.push(Interaction { participants, span: Span::default() });
    }

    pub fn add_variable(
        &mut self,
        name: impl Into<String>,
        range: Interval,
        initial: i32,
    ) -> SlotId {
        self.network.add_slot(Slot { initial, ..new_slot(name.into(), range, Storage::State) })
    }

    /// A process that has no edges and no initial location yet.
    pub fn add_process(
        &mut self,
        name: &str,
        purpose: &str,
        locations: Vec<Location>,
    ) -> ProcessId {
        let id = ProcessId::new(self.network.processes.len());
        let (initial, edges, must_leave, span) = Default::default();
        let name = name.to_owned();
        let process = Process { name, locations, initial, edges, priority: 0, must_leave, span };
        self.network.processes.push(process);
        self.purposes.insert(id, purpose.to_owned());
        id
    }

    /// Adds a process that is always at the one of `locations` whose invariant holds.
    pub fn add_follower(&mut self, name: &str, purpose: &str, locations: Vec<Location>) {
        let all: Vec<_> = (0..locations.len()).map(LocationId::new).collect();
        let id = self.add_process(name, purpose, locations);
        let process = &mut self.network.processes[id];
        let from = |&source| all.iter().map(move |&target| edge(source, target, Sync::Internal));
        process.edges = all.iter().flat_map(from).collect();
        process.initial = all;
        self.followers.push(id);
    }

    /// Lets `slot` carry a value from one edge of a move to a later one, and no further.
    pub fn make_passing(&mut self, slot: SlotId) {
        self.network.slots[slot].storage = Storage::State;
        self.passing.insert(slot);
    }

    /// Has each follower join the moves that concern it. Every edge has an event by now.
    pub fn attach_followers(&mut self) {
        let reads = |&id: &ProcessId| {
            let invariants = self.network.processes[id].locations.iter();
            (id, walk::reads(invariants.flat_map(|it| &it.invariant).flat_map(walk::parts)))
        };
        let mut concerns: Vec<_> = self.followers.iter().map(reads).collect();
        if !self.passing.is_empty() {
            concerns.push((self.add_tidier(), self.passing.clone()));
        }
        if concerns.is_empty() {
            return;
        }
        let follow = self.add_event("follow");
        let participants = self.network.interactions.iter().flat_map(|it| &it.participants);
        let mut needs: BTreeMap<_, _> =
            participants.map(|it| ((it.process, it.event), BTreeSet::new())).collect();
        let mut variants = BTreeMap::new();
        for process in (0..self.network.processes.len()).map(ProcessId::new) {
            let mut edges = std::mem::take(&mut self.network.processes[process].edges);
            for edge in &mut edges {
                let (written, Sync::Event(event)) = (walk::writes(&edge.update), &mut edge.sync)
                else {
                    unreachable!("channels have become events")
                };
                let concerned = concerns.iter().filter(|it| !it.1.is_disjoint(&written));
                let needed: BTreeSet<_> = concerned.map(|it| it.0).collect();
                if concerns.iter().any(|it| it.0 == process) {
                    *event = follow;
                } else if let Some(known) = needs.get_mut(&(process, *event)) {
                    known.extend(needed);
                } else if !needed.is_empty() {
                    *event = *variants.entry((*event, needed.clone())).or_insert_with(|| {
                        self.add_event(format!("{}_followed", self.network.events[*event].name))
                    });
                    if needs.insert((process, *event), needed).is_none() {
                        self.add_sync(vec![required(process, *event)]);
                    }
                }
            }
            self.network.processes[process].edges = edges;
        }
        for Interaction { participants, .. } in &mut self.network.interactions {
            let needed = participants.iter().flat_map(|it| &needs[&(it.process, it.event)]);
            let needed: BTreeSet<_> = needed.copied().collect();
            participants.extend(needed.into_iter().map(|follower| required(follower, follow)));
        }
        // Taken alone, a follower's edge would be a move that the model does not have.
        for (follower, _) in concerns {
            if !needs.values().any(|needed| needed.contains(&follower)) {
                self.network.processes[follower].edges.clear();
            }
        }
    }

    fn add_tidier(&mut self) -> ProcessId {
        let clear = |&slot: &SlotId| set(slot, Expr::Const(self.network.slots[slot].initial));
        let update = self.aftermath.iter().cloned().chain(self.passing.iter().map(clear)).collect();
        let purpose =
            "Comes last in a sync, and clears what its participants have told each other.";
        let id =
            self.add_process("Tidy", purpose, vec![location("ready", Vec::new(), Urgency::Normal)]);
        let (ready, event) = (LocationId::new(0), Sync::Event(EventId::default()));
        self.network.processes[id].initial.push(ready);
        self.network.processes[id].edges.push(Edge { update, ..edge(ready, ready, event) });
        id
    }
}
