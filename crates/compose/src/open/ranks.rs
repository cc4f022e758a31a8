//! Which edges may still block others by their rank, as an option blocks an `else`.
//!
//! An edge is *sure* if each move that it makes in the abstraction is also one of the network, in
//! every context. Only those may block. At each location, all ranks up to the highest of an edge
//! that is not sure become equal.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{EdgeRef, Id, LocationId, ProcessId, Sync};

use super::kept::Kept;
use super::survey::Survey;

/// The rank of each kept edge in the abstraction.
pub(super) fn ranks(survey: &Survey, kept: &Kept) -> BTreeMap<EdgeRef, i32> {
    let network = survey.network;
    let exact = exact_edges(survey, kept);
    // Ranks settle only what priorities leave open, and those are gone.
    let has_priorities = network.has_priorities();
    let is_sure = |at: &EdgeRef| {
        !has_priorities
            && exact.contains(at)
            && kept.partners[at].iter().all(|partner| exact.contains(partner))
    };
    let mut floors: BTreeMap<(ProcessId, LocationId), i32> = BTreeMap::new();
    for &at in kept.edges.keys().filter(|at| !is_sure(at)) {
        let edge = network.edge(at);
        let floor = floors.entry((at.process, edge.source)).or_insert(i32::MIN);
        *floor = edge.precedence.rank.max(*floor);
    }
    let rank = |&at: &EdgeRef| {
        let edge = network.edge(at);
        let floor = floors.get(&(at.process, edge.source)).copied();
        (at, edge.precedence.rank.max(floor.unwrap_or(i32::MIN)))
    };
    kept.edges.keys().map(rank).collect()
}

/// The kept edges that nothing can hold up which the abstraction lacks.
fn exact_edges(survey: &Survey, kept: &Kept) -> BTreeSet<EdgeRef> {
    // What the invariants read that are gone or weakened.
    let mut guarded = vec![false; survey.cell_count()];
    for (process, member) in survey.members.iter().enumerate() {
        for (location, code) in member.locations.iter().enumerate() {
            let at = (ProcessId::new(process), LocationId::new(location));
            if kept.locations.get(&at).is_none_or(|it| it.is_lax) {
                code.read_cells().for_each(|cell| guarded[cell] = true);
            }
        }
    }
    let is_exact = |at: &EdgeRef| {
        let edge = survey.network.edge(*at);
        let mut changed =
            survey.of_edge(*at).written_cells().chain([survey.location_cell(at.process)]);
        !kept.edges[at].is_lax
            && !kept.locations[&(at.process, edge.target)].is_lax
            && edge.precedence.patience == 0
            && !matches!(edge.sync, Sync::Event(_))
            && !changed.any(|cell| guarded[cell])
    };
    kept.edges.keys().copied().filter(is_exact).collect()
}
