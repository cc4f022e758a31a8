//! What the terminal and JSON both call things.

use tockwise_ir::{
    Change, ClockId, Extreme, Id, Location, LocationId, Network, ProcessId, SlotId, Span, State,
    Storage, Verdict,
};

/// The word for a verdict, and its reason.
pub fn verdict(verdict: &Verdict) -> (&'static str, Option<&str>) {
    match verdict {
        Verdict::Satisfied => ("satisfied", None),
        Verdict::Violated => ("violated", None),
        Verdict::Unknown(reason) => ("unknown", Some(reason)),
        Verdict::Unsupported(reason) => ("unsupported", Some(reason)),
        Verdict::Error(reason) => ("error", Some(reason)),
    }
}

/// Whether the bounds that come with `verdict` are the tightest, and not merely safe.
pub(crate) fn bounds_are_tight(verdict: &Verdict) -> bool {
    !matches!(verdict, Verdict::Unknown(_))
}

pub(crate) fn bound(extreme: Extreme) -> String {
    match extreme {
        Extreme::Empty => "empty".to_owned(),
        Extreme::Unbounded => "unbounded".to_owned(),
        Extreme::Bound(relation, value) => format!("{} {value}", relation.symbol()),
    }
}

/// `span`, unless it is the one that stands for nowhere.
pub(crate) fn located(span: Span) -> Option<Span> {
    (span != Span::default()).then_some(span)
}

/// Whether `network` was written as statements, which its traces then show in place of locations.
pub(crate) fn has_statements(network: &Network) -> bool {
    network.processes.iter().flat_map(|process| &process.edges).any(|edge| edge.text.is_some())
}

/// Whether time means anything to the author of `network`.
pub(crate) fn is_timed(network: &Network) -> bool {
    !network.clocks.is_empty() || !has_statements(network)
}

pub(crate) fn is_dormant(network: &Network, process: ProcessId, location: LocationId) -> bool {
    network.processes[process].locations[location].name == Location::DORMANT
}

pub(crate) fn exists(network: &Network, state: &State, process: ProcessId) -> bool {
    !is_dormant(network, process, state.locations[process.index()])
}

/// The name of each process, with that of its location.
pub(crate) fn locations<'a>(
    network: &'a Network,
    state: &State,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pairs = network.processes.iter().zip(&state.locations);
    pairs.map(|(process, &location)| (&*process.name, &*process.locations[location].name))
}

/// Every variable and clock of `state`, as if it had just been set.
pub(crate) fn contents(network: &Network, state: &State) -> Vec<Change> {
    let slots = network.slots.iter().zip(&state.values).enumerate();
    let variables = slots
        .filter(|(_, (slot, _))| matches!(slot.storage, Storage::State | Storage::Meta))
        .map(|(index, (_, &value))| Change::Slot(SlotId::new(index), value));
    let clocks = state.clocks.iter().enumerate();
    variables
        .chain(clocks.map(|(index, &value)| Change::Clock(ClockId::new(index), value)))
        .collect()
}
