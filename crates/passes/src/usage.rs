//! Who touches what, in a whole network and its queries.
//!
//! A reference is taken to point at any slot whose address is taken anywhere. Such slots are never
//! local, so a pass that keeps to local slots can go by direct accesses alone.

use std::ops::Range;

use tockwise_ir::{Id, Network, Process, ProcessId, Query, Runs};

use crate::footprint::{Footprint, Footprints, behind};
use crate::observed::Observed;

pub struct Usage {
    pub processes: Vec<ProcessUsage>,
    pub observed: Observed,
    users: Vec<Users>,
    written: Vec<bool>,
}

/// The footprints of one process.
pub struct ProcessUsage {
    pub edges: Vec<Footprint>,
    pub locations: Vec<Footprint>,
    /// All of those together.
    pub whole: Footprint,
}

#[derive(Clone, Copy, PartialEq)]
enum Users {
    Nobody,
    Only(ProcessId),
    /// Several processes, a query or a reference.
    Shared,
}

impl Usage {
    pub fn new(network: &Network, queries: &[Query], runs: Runs) -> Self {
        let footprints = Footprints::new(network);
        let observed = Observed::new(&footprints, queries, runs);
        let processes: Vec<_> =
            network.processes.iter().map(|it| ProcessUsage::new(&footprints, it)).collect();
        let mut users = vec![Users::Nobody; network.slots.len()];
        let mut written = vec![false; network.slots.len()];
        for (index, ProcessUsage { whole, .. }) in processes.iter().enumerate() {
            let alone = Users::Only(ProcessId::new(index));
            for extent in whole.reads.direct.iter().chain(&whole.writes.direct) {
                for user in &mut users[extent.clone()] {
                    *user =
                        if [Users::Nobody, alone].contains(user) { alone } else { Users::Shared };
                }
            }
            whole.writes.direct.iter().for_each(|extent| written[extent.clone()].fill(true));
        }
        for extent in &observed.footprint.reads.direct {
            users[extent.clone()].fill(Users::Shared);
        }
        let wholes = processes.iter().map(|it| &it.whole).chain([&observed.footprint]);
        for extent in behind_references(&Vec::from_iter(wholes), users.len()) {
            users[extent.clone()].fill(Users::Shared);
            written[extent].fill(true);
        }
        Self { processes, observed, users, written }
    }

    /// Whether only one process can touch the slot, and no query reads it.
    pub fn is_local(&self, slot: usize) -> bool {
        self.users[slot] != Users::Shared
    }

    /// Whether nothing else can change what the code reads, or see what it writes.
    pub fn is_private(&self, code: &Footprint) -> bool {
        let slots = |extents: &[Range<usize>], test: &dyn Fn(usize) -> bool| {
            extents.iter().cloned().flatten().all(test)
        };
        code.reads.indirect.or(code.writes.indirect).is_none()
            && slots(&code.writes.direct, &|slot| self.is_local(slot))
            && slots(&code.reads.direct, &|slot| self.is_local(slot) || !self.written[slot])
    }
}

impl ProcessUsage {
    fn new(footprints: &Footprints, process: &Process) -> Self {
        let edges: Vec<_> = process.edges.iter().map(|it| footprints.of_edge(it)).collect();
        let locations: Vec<_> =
            process.locations.iter().map(|it| footprints.of_location(it)).collect();
        let mut whole = Footprint::default();
        edges.iter().chain(&locations).for_each(|part| whole.include(part));
        whole.drop_repeats();
        Self { edges, locations, whole }
    }
}

/// What any of `code` can reach through a reference, out of `count` slots.
fn behind_references(code: &[&Footprint], count: usize) -> Vec<Range<usize>> {
    let reaches = code.iter().flat_map(|it| it.reads.indirect.max(it.writes.indirect));
    let Some(reach) = reaches.max() else {
        return Vec::new();
    };
    let past = code.iter().map(|it| it.drift).max().unwrap_or(0).saturating_add(reach);
    code.iter().flat_map(|it| behind(&it.addresses, past, count)).collect()
}
