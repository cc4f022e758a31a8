//! Rewrites a network into one with the same moves and only what UPPAAL has.
//!
//! What is added has a name in brackets, so that it gives way to every name of the model.

mod build;
mod effects;
mod interactions;
mod jumps;
mod precedence;
mod requirements;

use tockwise_ir::{
    Conventions, Edge, Expr, Id, Location, LocationId, Network, Overflow, SlotId, Urgency,
};

use crate::{Refusable, Refusal};

pub struct Adapted {
    pub network: Network,
    /// Whether the original could have been an UPPAAL model.
    pub is_native: bool,
    /// True in the states that queries must not see, if there are any.
    pub hidden: Option<Expr>,
    /// Set once a `Statement::Expect` has been false, if there is one.
    pub failure: Option<SlotId>,
    /// What the original takes for granted about paths, and UPPAAL does not.
    pub conventions: Conventions,
}

pub fn adapt(original: &Network) -> Refusable<Adapted> {
    refuse_what_cannot_be_rewritten(original)?;
    let is_native = original.conventions == Conventions::default()
        && original.events.is_empty()
        && original.slots.iter().all(|slot| slot.overflow == Overflow::Fault)
        && original.processes.iter().all(|process| process.initial.len() == 1);
    let mut network = original.clone();
    add_starts(&mut network)?;
    interactions::replace(&mut network)?;
    let failure = effects::spell_out(&mut network)?;
    jumps::remove(&mut network);
    requirements::lift(&mut network);
    precedence::remove(&mut network)?;
    requirements::flag(&mut network);
    let hidden = reveal(&mut network);
    let conventions = stop_idling(&mut network);
    Ok(Adapted { network, is_native, hidden, failure, conventions })
}

fn refuse_what_cannot_be_rewritten(network: &Network) -> Refusable<()> {
    for process in &network.processes {
        if process.locations.iter().any(|location| location.assertion.is_some()) {
            let construct = format!("the phase automaton `{}`", process.name);
            return Err(Refusal::new(construct, process.span));
        }
    }
    if let Some(clock) = network.clocks.iter().find(|clock| clock.fixed.is_some()) {
        return Err(Refusal::new("a bound that is parametric or not whole", clock.span));
    }
    if network.processes.is_empty() {
        return Err(Refusal::new("a model without processes", None));
    }
    if let Some(pair) = network.processes.windows(2).find(|it| it[0].priority > it[1].priority) {
        return Err(Refusal::new(
            "a process with a lower priority than the one before it",
            pair[1].span,
        ));
    }
    Ok(())
}

/// A process with several initial locations starts in a hidden one, from which it chooses.
fn add_starts(network: &mut Network) -> Refusable<()> {
    let starts_committed = network.processes.iter().any(|process| {
        process.initial.iter().any(|&at| process.locations[at].urgency.is_committed())
    });
    for process in network.processes.iter_mut().filter(|process| process.initial.len() > 1) {
        if starts_committed {
            let construct = "a choice of initial locations while some process starts committed";
            return Err(Refusal::new(construct, process.span));
        }
        // With no initial state the original is an error, while the output would just be stuck.
        let can_start = |&at: &LocationId| {
            process.locations[at].invariant.iter().all(|it| precedence::deadline(it).is_some())
        };
        if !process.initial.iter().any(can_start) {
            let construct = "a choice of initial locations whose invariants may all be false";
            return Err(Refusal::new(construct, process.span));
        }
        let (start, span) = (LocationId::new(process.locations.len()), process.span);
        process.locations.push(Location {
            name: "(start)".to_owned(),
            invariant: Vec::new(),
            rates: Vec::new(),
            urgency: Urgency::Transient,
            assertion: None,
            span,
        });
        let initial = std::mem::replace(&mut process.initial, vec![start]);
        process.edges.extend(initial.into_iter().map(|target| Edge::new(start, target, span)));
    }
    Ok(())
}

/// Makes transient locations committed, and gives the test that some process is at one.
fn reveal(network: &mut Network) -> Option<Expr> {
    let mut tests = Vec::new();
    for (index, process) in network.processes.iter_mut().enumerate() {
        for (at, location) in process.locations.iter_mut().enumerate() {
            if location.urgency == Urgency::Transient {
                location.urgency = Urgency::Committed;
                tests.push(Expr::At(Id::new(index), Id::new(at)));
            }
        }
    }
    (!tests.is_empty()).then_some(Expr::Or(tests))
}

/// Without clocks, urgent locations are what keeps a path from idling while it could move.
fn stop_idling(network: &mut Network) -> Conventions {
    let mut conventions = network.conventions;
    if conventions.restless && network.clocks.is_empty() {
        for location in network.processes.iter_mut().flat_map(|process| &mut process.locations) {
            location.urgency = location.urgency.max(Urgency::Urgent);
        }
        conventions.restless = false;
    }
    conventions
}
