//! Statement merging: a location becomes transient, so that its process leaves it at once.
//!
//! Any run can be made one of the reduced network by taking such a step right after the move that
//! enabled it. No query can tell the two apart if all of this holds:
//!
//! - **The step can always be taken.** Each edge of the location is internal, has no patience and
//!   cannot fault, since a forced fault would end the path before another process had shown its
//!   witness. One of them has no guard and cannot be disabled: it moves unless a sibling does.
//! - **It commutes with everything.** The edges touch no clock, write only local slots, and read
//!   only those or slots that never change. No priorities differ.
//! - **Nobody sees it.** No query or other process tests the location or a successor. A test that is
//!   made only in deadlocks does not count, since a process that can move is in none. No query
//!   counts steps, or asks for a state that is not a deadlock, which the step could turn into one.
//! - **Arriving early takes nothing away.** Neither the location nor a successor has an invariant
//!   or a rate. A successor is not committed, is urgent only if the location is, and offers no
//!   synchronisation whose absence matters ([`partners`]).
//! - **Fairness excuses the same processes.** With patience it would not: a process that waits for
//!   all others to stop is excused in just the states that would be hidden.
//! - **The others get their turn.** Every cycle keeps a location that is not merged.
//!
//! And a run of the reduced network is one of the original, since no process arrives at a merged
//! location while another is committed.
//!
//! Hidden states are not stored, so each way through them is walked. To keep those few, no initial
//! location is merged, nor one that many processes can enter in one move, nor one with many ways on.

mod partners;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use tockwise_ir::{
    Edge, Expr, Id, Location, LocationId, Network, Process, ProcessId, Runs, Sync, Test, Urgency,
};

use crate::footprint::Footprint;
use crate::usage::Usage;
use partners::Partners;

/// The most ways from a merged location to those that are not.
const MOST_WAYS: u32 = 64;

/// The locations that can become transient.
pub fn locations(network: &Network, usage: &Usage, runs: Runs) -> Vec<(ProcessId, LocationId)> {
    let observed = &usage.observed;
    let fair = runs.fair && observed.whole_paths;
    let mut edges = network.processes.iter().flat_map(|process| &process.edges);
    if observed.counts_steps
        || observed.sees_activity
        || network.has_priorities()
        || fair && edges.any(|edge| edge.precedence.patience > 0)
    {
        return Vec::new();
    }
    let merger = Merger { usage, partners: Partners::new(network, fair) };
    let mut merged = Vec::new();
    for ((id, process), tested) in network.processes().zip(tested_locations(network, usage)) {
        let chosen = keep_ways_few(process, merger.sound_locations(id, process, &tested));
        merged.extend(chosen.into_iter().map(|location| (id, location)));
    }
    merged
}

/// For each location of each process, whether something else can tell that the process is there.
fn tested_locations(network: &Network, usage: &Usage) -> Vec<Vec<bool>> {
    let mut tested: Vec<_> =
        network.processes.iter().map(|process| vec![false; process.locations.len()]).collect();
    // A committed process that cannot move makes a deadlock wherever the others are.
    let mut locations = network.processes.iter().flat_map(|process| &process.locations);
    let by_queries = match locations.any(|location| location.urgency == Urgency::Committed) {
        true => &usage.observed.footprint.locations,
        false => &usage.observed.locations,
    };
    let by_processes = usage.processes.iter().enumerate().flat_map(|(tester, code)| {
        code.whole.locations.iter().filter(move |(process, _)| process.index() != tester)
    });
    for (process, location) in by_queries.iter().chain(by_processes) {
        tested[process.index()][location.index()] = true;
    }
    tested
}

struct Merger<'a> {
    usage: &'a Usage,
    partners: Partners<'a>,
}

impl Merger<'_> {
    /// For each location, whether it could be merged if it were on no cycle.
    fn sound_locations(&self, id: ProcessId, process: &Process, tested: &[bool]) -> Vec<bool> {
        let is_plain = |(location, &tested): (&Location, &bool)| {
            let timeless = location.invariant.is_empty() && location.rates.is_empty();
            timeless && !tested && !location.urgency.is_committed()
        };
        let mut harmless: Vec<_> = process.locations.iter().zip(tested).map(is_plain).collect();
        for edge in &process.edges {
            harmless[edge.source.index()] &= self.partners.can_offer_early(id, edge);
        }
        let mut sound = harmless.clone();
        let mut can_move = vec![false; sound.len()];
        let urgency = |location: LocationId| process.locations[location].urgency;
        for (edge, code) in process.edges.iter().zip(&self.usage.processes[id.index()].edges) {
            let (source, target) = (edge.source.index(), edge.target.index());
            sound[source] = sound[source]
                && harmless[target]
                && urgency(edge.target) <= urgency(edge.source)
                && self.is_local_step(edge, code);
            can_move[source] |= is_unguarded(edge) && !code.can_disable;
            sound[target] &= self.partners.can_go_on_after(id, edge);
        }
        process.initial.iter().for_each(|location| sound[location.index()] = false);
        sound.iter().zip(can_move).map(|(&sound, can_move)| sound && can_move).collect()
    }

    fn is_local_step(&self, edge: &Edge, code: &Footprint) -> bool {
        edge.sync == Sync::Internal
            && edge.precedence.patience == 0
            && !(code.timed || code.can_fault)
            && code.locations.is_empty()
            && self.usage.is_private(code)
    }
}

fn is_unguarded(edge: &Edge) -> bool {
    edge.guard.iter().all(|it| matches!(it.test, Test::Data(Expr::Const(value)) if value != 0))
}

/// Those of the `sound` locations that leave no cycle, and few ways through them.
fn keep_ways_few(process: &Process, mut sound: Vec<bool>) -> Vec<LocationId> {
    let mut graph = DiGraph::<(), ()>::with_capacity(sound.len(), process.edges.len());
    sound.iter().for_each(|_| _ = graph.add_node(()));
    let node = |location: LocationId| NodeIndex::new(location.index());
    for edge in process.edges.iter().filter(|edge| sound[edge.source.index()]) {
        graph.add_edge(node(edge.source), node(edge.target), ());
    }
    // Every cycle has an edge to a location that does not come earlier in this order.
    let mut order = Vec::new();
    let mut search = DfsPostOrder::empty(&graph);
    for start in graph.node_indices() {
        search.move_to(start);
        order.extend(std::iter::from_fn(|| search.next(&graph)));
    }
    let mut ways = vec![None; sound.len()];
    for location in order {
        let mut total = 0;
        for next in graph.neighbors(location) {
            // A successor without a count yet heads a cycle, and is kept.
            sound[next.index()] &= ways[next.index()].is_some();
            total += ways[next.index()].unwrap_or(1);
        }
        sound[location.index()] &= total <= MOST_WAYS;
        ways[location.index()] = Some(if sound[location.index()] { total } else { 1 });
    }
    (0..sound.len()).filter(|&location| sound[location]).map(LocationId::new).collect()
}
