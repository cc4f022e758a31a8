//! What a piece of code can read, write and do. Every answer errs towards more.

mod bounds;
mod walk;

use std::ops::Range;

use tockwise_ir::{
    ClockConstraint, Edge, Expr, Interval, Location, LocationId, Network, Predicate, ProcessId,
    Rate, SlotId, Statement, Sync,
};

use walk::{Reach, Walk};

/// The clocks that some accesses can reach, or the slots other than scratch slots and constants.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// The extent of each access with a fixed base. They may overlap.
    pub direct: Vec<Range<usize>>,
    /// If some go through a reference: how far past its address they can reach.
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
    /// Each direct store, also in scratch slots, with an interval around what it is given.
    pub stores: Vec<(Range<usize>, Interval)>,
    /// The scratch slots whose values beforehand can matter.
    pub scratch_reads: Vec<Range<usize>>,
    /// The clocks that it can test or copy.
    pub clock_reads: Accesses,
    /// The clocks that it can set or stop.
    pub clock_writes: Accesses,
    /// Whether it can do more to those than reset them to 0.
    pub skews_clocks: bool,
    /// The slots whose addresses it can take.
    pub addresses: Vec<Range<usize>>,
    /// The clocks whose addresses it can take.
    pub clock_addresses: Vec<Range<usize>>,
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
    /// Whether it can ask for a [larger network](tockwise_ir::FaultKind::Outgrown).
    pub can_outgrow: bool,
}

/// Works out footprints within one network.
pub struct Footprints<'a> {
    network: &'a Network,
    functions: Vec<Footprint>,
}

impl<'a> Footprints<'a> {
    /// Works out those of the functions.
    pub fn new(network: &'a Network) -> Self {
        let mut this = Self { network, functions: Vec::new() };
        for function in &network.functions {
            let mut footprint = this.of(|walk| walk.function(function));
            // A function sets each of its locals before reading it.
            let Footprint { scratch_reads, stores, .. } = &mut footprint;
            scratch_reads.retain(|read| !stores.iter().any(|(stored, _)| overlap(read, stored)));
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

    /// Of one rate.
    pub fn of_rate(&self, rate: &Rate) -> Footprint {
        self.of(|walk| walk.rate(rate))
    }

    /// Of one statement of an update.
    pub fn of_statement(&self, statement: &Statement) -> Footprint {
        self.of(|walk| walk.statements(std::slice::from_ref(statement)))
    }

    /// Of testing a clock constraint.
    pub fn of_constraint(&self, constraint: &ClockConstraint) -> Footprint {
        self.of(|walk| walk.constraint(constraint))
    }

    /// Of testing a predicate.
    pub fn of_predicate(&self, predicate: &Predicate) -> Footprint {
        self.of(|walk| walk.predicate(predicate))
    }

    /// Of evaluating an expression.
    pub fn of_expression(&self, expr: &Expr) -> Footprint {
        self.of(|walk| _ = walk.value(expr))
    }

    /// An interval around all values of an expression.
    pub fn values_of(&self, expr: &Expr) -> Interval {
        Walk::new(self.network, &self.functions).value(expr)
    }

    fn of(&self, code: impl FnOnce(&mut Walk)) -> Footprint {
        let mut walk = Walk::new(self.network, &self.functions);
        code(&mut walk);
        let mut footprint = walk.finish();
        footprint.drop_repeats();
        footprint
    }
}

/// Whether two extents have a member in common.
pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// What lies at `addresses` or up to `past` places further on, in a table of `count`.
pub fn behind(
    addresses: &[Range<usize>],
    past: usize,
    count: usize,
) -> impl Iterator<Item = Range<usize>> {
    addresses.iter().map(move |extent| extent.start..extent.end.saturating_add(past).min(count))
}

impl Accesses {
    fn add(&mut self, reach: Reach) {
        match reach {
            Reach::Direct(extent) => self.direct.push(extent),
            Reach::Indirect(past) => self.indirect = self.indirect.max(Some(past)),
        }
    }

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
        self.stores.extend_from_slice(&other.stores);
        self.scratch_reads.extend_from_slice(&other.scratch_reads);
        self.clock_reads.include(&other.clock_reads);
        self.clock_writes.include(&other.clock_writes);
        self.skews_clocks |= other.skews_clocks;
        self.addresses.extend_from_slice(&other.addresses);
        self.clock_addresses.extend_from_slice(&other.clock_addresses);
        self.drift = self.drift.saturating_add(other.drift);
        self.locations.extend_from_slice(&other.locations);
        self.timed |= other.timed;
        self.can_fault |= other.can_fault;
        self.can_disable |= other.can_disable;
        self.can_outgrow |= other.can_outgrow;
    }

    /// Keeps a footprint from doubling with each level of calls.
    pub fn drop_repeats(&mut self) {
        for extents in [
            &mut self.reads.direct,
            &mut self.writes.direct,
            &mut self.scratch_reads,
            &mut self.clock_reads.direct,
            &mut self.clock_writes.direct,
            &mut self.addresses,
            &mut self.clock_addresses,
        ] {
            extents.sort_unstable_by_key(|extent| (extent.start, extent.end));
            extents.dedup();
        }
        self.stores
            .sort_unstable_by_key(|(to, values)| (to.start, to.end, values.low, values.high));
        self.stores.dedup();
        self.locations.sort_unstable();
        self.locations.dedup();
    }
}
