//! The process that turns a test of variables and clocks into a location, which can carry a label.
//!
//! It moves at most twice and changes nothing, so the model goes on as it would without it.

use std::collections::BTreeMap;

use tockwise_ir::{
    Attendance, BinaryOp, Edge, EventId, Expr, Guard, Id, LocationId, Participant, Predicate,
    Process, ProcessId, Slot, Sync, Urgency,
};

use super::draft::{self, Draft, location, required};
use super::guards::{self, Ways};
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{any, conjunct, not};
use crate::flatten::walk;
use crate::{Refusable, Refusal};

pub struct Observer {
    pub process: ProcessId,
    watching: LocationId,
    /// The event by which it moves, for whether it does so in hidden states too.
    events: BTreeMap<bool, EventId>,
}

/// The guards on which the observer finds `sought`, unless they are too many.
pub fn ways(sought: &Predicate, slots: &[Slot]) -> Option<Ways> {
    of_predicate(sought, true, slots).ok()
}

/// `ways` where reading them is valid. A fault here would be the model's, and spoil other queries.
fn valid(ways: Ways, slots: &[Slot]) -> Refusable<Ways> {
    let faults = any(ways.iter().flatten().map(|it| guards::faults(it, &Bounds::new(slots))));
    let mut wraps = false;
    walk::each(&faults, &mut |it| {
        wraps |= matches!(it, Expr::Binary(BinaryOp::WrappingMultiply, ..))
    });
    if wraps {
        return Err(Refusal::new("a product that may overflow", None));
    }
    Ok(ways.into_iter().map(|way| [vec![conjunct(not(faults.clone()))], way].concat()).collect())
}

fn of_predicate(predicate: &Predicate, truth: bool, slots: &[Slot]) -> Refusable<Ways> {
    let always = || vec![Guard::new()];
    let ways = match predicate {
        Predicate::Data(test) => valid(
            vec![vec![conjunct(if truth { test.clone() } else { not(test.clone()) })]],
            slots,
        )?,
        Predicate::Clock(it) if truth => valid(vec![vec![guards::timed(it.clone())]], slots)?,
        Predicate::Clock(it) => valid(guards::failures(it), slots)?,
        Predicate::Deadlock => return Err(Refusal::new("`deadlock`", None)),
        Predicate::Not(inner) => return of_predicate(inner, !truth, slots),
        Predicate::And(parts) | Predicate::Or(parts) => {
            let mut each = parts.iter().map(|part| of_predicate(part, truth, slots));
            match matches!(predicate, Predicate::And(_)) == truth {
                true => each.try_fold(always(), |all, part| guards::both(&all, &part?, slots))?,
                false => each.collect::<Refusable<Vec<_>>>()?.concat(),
            }
        }
    };
    guards::both(&always(), &ways, slots)
}

impl Observer {
    pub fn new(draft: &mut Draft) -> Self {
        let is_unsure = draft.network.processes.iter().any(|process| process.initial.len() > 1);
        let purpose = "Moves to a labelled location in a state that a query looks for.";
        let process = draft.add_process("Query", purpose, Vec::new());
        let mut this = Self { process, watching: LocationId::new(0), events: BTreeMap::new() };
        this.add_start(draft, if is_unsure { "starting" } else { "watching" });
        if is_unsure {
            // This move sets the flags of the locations at which the processes have started.
            this.watching = this.add_goal(draft, "watching", vec![Guard::new()], false);
        }
        this
    }

    /// A new initial location.
    pub fn add_start(&self, draft: &mut Draft, name: &str) -> LocationId {
        let start = self.add_location(draft, name);
        draft.network.processes[self.process].initial.push(start);
        start
    }

    /// A new location, which it can enter on each of `ways`.
    pub fn add_goal(
        &mut self,
        draft: &mut Draft,
        name: &str,
        ways: Ways,
        sees_hidden: bool,
    ) -> LocationId {
        let goal = self.add_location(draft, name);
        let event = *self
            .events
            .entry(sees_hidden)
            .or_insert_with(|| add_event(draft, self.process, sees_hidden));
        let edge = draft::edge(self.watching, goal, Sync::Event(event));
        draft.network.processes[self.process].edges.extend(guards::copies(&edge, ways));
        goal
    }

    fn add_location(&self, draft: &mut Draft, name: &str) -> LocationId {
        let locations = &mut draft.network.processes[self.process].locations;
        locations.push(location(name, Guard::new(), Urgency::Normal));
        LocationId::new(locations.len() - 1)
    }
}

/// Only a move with a committed process in it gets past one, so each lends the observer a loop.
fn add_event(draft: &mut Draft, observer: ProcessId, sees_hidden: bool) -> EventId {
    let event = draft.add_event(if sees_hidden { "peek" } else { "look" });
    let needs_loop = |process: &Process, at: LocationId| match process.locations[at].urgency {
        Urgency::Transient => sees_hidden,
        Urgency::Committed => true,
        _ => process.initial.len() > 1 && process.initial.contains(&at),
    };
    let mut line = vec![required(observer, event)];
    for (id, process) in draft.network.processes[..observer.index()].iter_mut().enumerate() {
        let places = (0..process.locations.len()).map(LocationId::new);
        let places = places.filter(|&at| needs_loop(process, at));
        let loops: Vec<Edge> = places.map(|at| draft::edge(at, at, Sync::Event(event))).collect();
        if !loops.is_empty() {
            line.push(Participant {
                process: Id::new(id),
                event,
                attendance: Attendance::IfPresent,
            });
        }
        process.edges.extend(loops);
    }
    if line.len() > 1 {
        draft.add_sync(line);
    }
    event
}
