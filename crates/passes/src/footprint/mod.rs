//! What a piece of code can read, write and do. Every answer errs towards more.

mod bounds;
mod walk;

use std::ops::Range;

use tockwise_ir::{Edge, Expr, Location, LocationId, Network, Predicate, ProcessId, SlotId, Sync};

use walk::Walk;

/// The slots that some accesses can reach, other than scratch slots and constants.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// The extent of each access with a fixed base. They may overlap.
    pub direct: Vec<Range<usize>>,
    /// If some go through a reference: how many slots past its address they can reach.
    pub indirect: Option<usize>,
}

/// What running some code, with all that it calls, can involve.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// The slots whose values beforehand can matter. What is merely printed does not.
    pub reads: Accesses,
    /// The slots that it can store in.
    pub writes: Accesses,
    /// The slots that it always stores in, if it ends.
    pub overwrites: Vec<SlotId>,
    /// The slots whose addresses it can take.
    pub addresses: Vec<Range<usize>>,
    /// How far past one of those it can get by taking the address of a part behind a reference.
    pub drift: usize,
    /// The locations that it tests.
    pub locations: Vec<(ProcessId, LocationId)>,
    /// Whether it tests, sets or stops a clock.
    pub timed: bool,
    /// Whether it can make an invalid evaluation, or fail to end.
    pub can_fault: bool,
    /// Whether it can disable a move whose guard holds.
    pub can_disable: bool,
}

/// Works out footprints within one network.
pub struct Footprints<'a> {
    network: &'a Network,
    functions: Vec<Footprint>,
}

impl<'a> Footprints<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut this = Self { network, functions: Vec::new() };
        for function in &network.functions {
            let footprint = this.of(|walk| walk.function(function));
            this.functions.push(footprint);
        }
        this
    }

    /// Of its guard, channel and update.
    pub fn of_edge(&self, edge: &Edge) -> Footprint {
        self.of(|walk| {
            walk.guard(&edge.guard);
            if let Sync::Send(channel) | Sync::Receive(channel) = &edge.sync {
                walk.place(channel);
            }
            walk.statements(&edge.update);
        })
    }

    /// Of its invariant and rates.
    pub fn of_location(&self, location: &Location) -> Footprint {
        self.of(|walk| {
            walk.guard(&location.invariant);
            location.rates.iter().for_each(|rate| walk.rate(rate));
        })
    }

    pub fn of_predicate(&self, predicate: &Predicate) -> Footprint {
        self.of(|walk| walk.predicate(predicate))
    }

    pub fn of_expression(&self, expr: &Expr) -> Footprint {
        self.of(|walk| _ = walk.value(expr))
    }

    fn of(&self, code: impl FnOnce(&mut Walk)) -> Footprint {
        let mut walk = Walk::new(self.network, &self.functions);
        code(&mut walk);
        let mut footprint = walk.finish();
        footprint.drop_repeats();
        footprint
    }
}

impl Accesses {
    fn include(&mut self, other: &Self) {
        self.direct.extend_from_slice(&other.direct);
        self.indirect = self.indirect.max(other.indirect);
    }
}

impl Footprint {
    /// Adds code that may or may not run.
    pub fn include(&mut self, other: &Self) {
        self.reads.include(&other.reads);
        self.writes.include(&other.writes);
        self.addresses.extend_from_slice(&other.addresses);
        self.drift = self.drift.saturating_add(other.drift);
        self.locations.extend_from_slice(&other.locations);
        self.timed |= other.timed;
        self.can_fault |= other.can_fault;
        self.can_disable |= other.can_disable;
    }

    /// Keeps a footprint from doubling with each level of calls.
    pub fn drop_repeats(&mut self) {
        for extents in [&mut self.reads.direct, &mut self.writes.direct, &mut self.addresses] {
            extents.sort_unstable_by_key(|extent| (extent.start, extent.end));
            extents.dedup();
        }
        self.locations.sort_unstable();
        self.locations.dedup();
    }
}
