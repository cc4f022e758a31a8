//! Who reads and writes what in a network, and which edges can meet in one move.
//!
//! A *cell* is a slot, a clock or the location of a process. They are numbered in that order.

use std::collections::BTreeMap;
use std::ops::Range;

use tockwise_ir::{
    ChannelKind, ClockId, Edge, EdgeId, EdgeRef, EventId, Id, Interval, Network, Predicate,
    ProcessId, SlotId, Storage, Sync,
};
use tockwise_passes::footprint::{Footprint, Footprints, behind};
use tockwise_semantics::Ranges;

/// What a cell stands for.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Slot(SlotId),
    Clock(ClockId),
    Location(ProcessId),
}

/// The cells that some code can touch.
#[derive(Default)]
pub(super) struct Access {
    pub reads: Vec<Range<usize>>,
    /// Each with an interval around what is stored. That of a clock is 0 only for a reset.
    pub writes: Vec<(Range<usize>, Interval)>,
}

impl Access {
    pub fn read_cells(&self) -> impl Iterator<Item = usize> {
        self.reads.iter().cloned().flatten()
    }

    pub fn written_cells(&self) -> impl Iterator<Item = usize> {
        self.writes.iter().flat_map(|(cells, _)| cells.clone())
    }
}

/// The code of one process.
pub(super) struct Member {
    pub edges: Vec<Access>,
    /// Of its invariants and rates.
    pub locations: Vec<Access>,
    pub can_outgrow: bool,
}

impl Member {
    pub fn code(&self) -> impl Iterator<Item = &Access> {
        self.edges.iter().chain(&self.locations)
    }
}

pub(super) struct Survey<'n> {
    pub network: &'n Network,
    pub invariant: &'n Predicate,
    pub footprints: Footprints<'n>,
    /// What holds of the whole network.
    pub ranges: Ranges<'n>,
    pub members: Vec<Member>,
    /// Of the invariant.
    pub observed: Access,
    on_channel: Vec<Vec<EdgeRef>>,
    with_event: BTreeMap<(ProcessId, EventId), Vec<EdgeRef>>,
}

impl<'n> Survey<'n> {
    pub fn new(network: &'n Network, invariant: &'n Predicate) -> Self {
        let mut this = Self {
            network,
            invariant,
            footprints: Footprints::new(network),
            ranges: Ranges::new(network, &[invariant], true),
            members: Vec::new(),
            observed: Access::default(),
            on_channel: vec![Vec::new(); network.channels.len()],
            with_event: BTreeMap::new(),
        };
        let observed = this.footprints.of_predicate(invariant);
        this.observed = this.access(&observed, &observed);
        for (process, _) in network.processes() {
            this.members.push(this.member(process));
            for (at, edge) in edges(network, process) {
                edge.channels().for_each(|channel| this.on_channel[channel].push(at));
                if let Sync::Event(event) = edge.sync {
                    this.with_event.entry((process, event)).or_default().push(at);
                }
            }
        }
        this
    }

    fn member(&self, process: ProcessId) -> Member {
        let process = &self.network.processes[process];
        let edges = Vec::from_iter(process.edges.iter().map(|it| self.footprints.of_edge(it)));
        let locations = process.locations.iter().map(|it| self.footprints.of_location(it));
        Member {
            can_outgrow: edges.iter().any(|code| code.can_outgrow),
            edges: edges.iter().map(|code| self.access(code, code)).collect(),
            locations: locations.map(|code| self.access(&code, &code)).collect(),
        }
    }

    /// What `code` touches, as part of `whole`. A reference lives for one evaluation, so it holds
    /// an address that `whole` takes.
    pub fn access(&self, code: &Footprint, whole: &Footprint) -> Access {
        let [slots, clocks] = [self.network.slots.len(), self.network.clocks.len()];
        let referenced = |addresses, past: Option<usize>, count| {
            let past = past.map(|past| past.saturating_add(whole.drift));
            past.into_iter().flat_map(move |past| behind(addresses, past, count))
        };
        let of_slots = |past| referenced(&whole.addresses, past, slots);
        let of_clocks = |accesses: &tockwise_passes::footprint::Accesses| {
            let indirect = referenced(&whole.clock_addresses, accesses.indirect, clocks);
            let all = accesses.direct.iter().cloned().chain(indirect);
            Vec::from_iter(all.map(|it| slots + it.start..slots + it.end.min(clocks)))
        };
        let locations = code.locations.iter().map(|&(process, _)| self.location_cell(process));

        let mut reads = code.reads.direct.clone();
        reads.extend(code.scratch_reads.iter().map(|it| it.start..it.end.min(slots)));
        reads.extend(of_slots(code.reads.indirect).chain(of_clocks(&code.clock_reads)));
        reads.extend(locations.map(|cell| cell..cell + 1));

        let stores = code.stores.iter().map(|(to, values)| (to.start..to.end.min(slots), *values));
        let set_to = if code.skews_clocks { Interval::ALL } else { Interval::new(0, 0) };
        let writes = stores
            .chain(of_slots(code.writes.indirect).map(|cells| (cells, Interval::ALL)))
            .chain(of_clocks(&code.clock_writes).into_iter().map(|cells| (cells, set_to)));
        Access { reads, writes: writes.collect() }
    }

    pub fn of_edge(&self, at: EdgeRef) -> &Access {
        &self.members[at.process.index()].edges[at.edge.index()]
    }

    pub fn cell_count(&self) -> usize {
        self.location_cell(ProcessId::new(self.network.processes.len()))
    }

    pub fn location_cell(&self, process: ProcessId) -> usize {
        self.network.slots.len() + self.network.clocks.len() + process.index()
    }

    pub fn cell(&self, number: usize) -> Cell {
        let [slots, clocks] = [self.network.slots.len(), self.network.clocks.len()];
        match number.checked_sub(slots) {
            None => Cell::Slot(SlotId::new(number)),
            Some(clock) if clock < clocks => Cell::Clock(ClockId::new(clock)),
            Some(beyond) => Cell::Location(ProcessId::new(beyond - clocks)),
        }
    }

    /// Whether one move can leave something in the cell for another.
    pub fn lasts(&self, cell: usize) -> bool {
        let slot = self.network.slots.get(cell);
        slot.is_none_or(|slot| matches!(slot.storage, Storage::State | Storage::Meta))
    }

    /// Whether `edge` sends or receives on broadcast channels.
    pub fn is_broadcast(&self, edge: &Edge) -> bool {
        edge.channels().any(|channel| self.network.channels[channel].kind == ChannelKind::Broadcast)
    }

    /// The edges of other processes that can be in one move with the edge `at`.
    pub fn partners(&self, at: EdgeRef) -> Vec<EdgeRef> {
        let edge = self.network.edge(at);
        let mut found: Vec<EdgeRef> = match edge.sync {
            Sync::Event(event) => {
                let parties = self.network.interactions.iter().map(|it| &it.participants);
                let joined = parties.filter(|all| {
                    all.iter().any(|it| (it.process, it.event) == (at.process, event))
                });
                let offers =
                    joined.flatten().flat_map(|it| self.with_event.get(&(it.process, it.event)));
                offers.flatten().copied().collect()
            }
            _ => {
                let broadcast = self.is_broadcast(edge);
                let fits = |&other: &EdgeRef| match [edge, self.network.edge(other)].map(sends) {
                    [false, false] => broadcast,
                    [one, other] => one != other,
                };
                let users = edge.channels().flat_map(|channel| &self.on_channel[channel]);
                users.copied().filter(fits).collect()
            }
        };
        found.retain(|other| other.process != at.process);
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Each edge of a process with its id.
pub(super) fn edges(
    network: &Network,
    process: ProcessId,
) -> impl Iterator<Item = (EdgeRef, &Edge)> {
    let edges = network.processes[process].edges.iter().enumerate();
    edges.map(move |(index, edge)| (EdgeRef { process, edge: EdgeId::new(index) }, edge))
}

pub(super) fn sends(edge: &Edge) -> bool {
    matches!(edge.sync, Sync::Send(_))
}
