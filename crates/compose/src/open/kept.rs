//! The kept processes, rewritten so that they read no unknown cell.

use std::collections::BTreeMap;
use std::rc::Rc;

use tockwise_ir::{ChannelId, Edge, EdgeRef, Id, Location, LocationId, Place, ProcessId, Sync};

use super::foreign::{Foreign, Subset, Unknown};
use super::survey::{Survey, edges, sends};
use super::weaken::Weakener;

/// What has become of one edge.
pub(super) struct KeptEdge {
    /// The edges that stand for it.
    pub variants: Vec<Edge>,
    /// Whether they may be enabled, or be on a channel, where the original is not.
    pub has_lax_guard: bool,
    /// The same, or their update may go through where that of the original does not.
    pub is_lax: bool,
    pub suspects: Subset,
}

/// What has become of one location.
pub(super) struct KeptLocation {
    pub location: Location,
    /// Whether its invariant may hold where the original does not.
    pub is_lax: bool,
    pub suspects: Subset,
}

pub(super) struct Kept {
    pub edges: BTreeMap<EdgeRef, KeptEdge>,
    pub locations: BTreeMap<(ProcessId, LocationId), KeptLocation>,
    /// The foreign cells that are not tracked, and all that depends on them.
    pub unknown: Unknown,
    /// The edges that each edge can meet.
    pub partners: BTreeMap<EdgeRef, Vec<EdgeRef>>,
    /// The scratch slots that each edge has lost, and that a partner may go on to read.
    leaks: BTreeMap<EdgeRef, Unknown>,
}

impl Kept {
    pub fn new(survey: &Survey, kept: &Subset, foreign: &Foreign) -> Self {
        let all = Vec::from_iter(kept.iter().flat_map(|&it| edges(survey.network, it)));
        let mut this = Self {
            edges: BTreeMap::new(),
            locations: BTreeMap::new(),
            unknown: foreign.unknown.clone(),
            partners: all.iter().map(|&(at, _)| (at, survey.partners(at))).collect(),
            leaks: BTreeMap::new(),
        };
        // Only a round in which nothing more is lost has been done on the right assumptions.
        loop {
            let before = this.losses();
            all.iter().for_each(|&(at, _)| this.rewrite_edge(survey, kept, foreign, at));
            kept.iter().for_each(|&process| this.rewrite_locations(survey, foreign, process));
            if this.losses() == before {
                return this;
            }
        }
    }

    fn losses(&self) -> usize {
        self.unknown.len() + self.leaks.values().map(Unknown::len).sum::<usize>()
    }

    fn rewrite_edge(&mut self, survey: &Survey, kept: &Subset, foreign: &Foreign, at: EdgeRef) {
        let edge = survey.network.edge(at);
        let mut weakener = Weakener::new(survey, &self.unknown, survey.footprints.of_edge(edge));
        let guard = weakener.guard(&edge.guard);
        let syncs = match &edge.sync {
            Sync::Send(place) | Sync::Receive(place)
                if place.indices.iter().any(|index| weakener.drops_test(&index.value)) =>
            {
                let role = if sends(edge) { Sync::Send } else { Sync::Receive };
                edge.channels().map(|it| role(Place::fixed(ChannelId::new(it)))).collect()
            }
            sync => vec![sync.clone()],
        };
        let has_lax_guard = weakener.is_lax;
        if !sends(edge) {
            weakener.late = self.written_by_partners(survey, kept, &foreign.wanted, at);
        }
        let bare = Edge { guard, ..Edge::new(edge.source, edge.source, edge.span) };
        let moving =
            Edge { target: edge.target, update: weakener.update(&edge.update), ..bare.clone() };
        // An enabled receiver has to join a broadcast, but this one may not really be enabled.
        let may_miss = has_lax_guard && !sends(edge) && survey.is_broadcast(edge);
        let shapes = Vec::from_iter([moving].into_iter().chain(may_miss.then_some(bare)));
        let variants = syncs.iter().flat_map(|sync| {
            shapes.iter().map(|shape| Edge { sync: sync.clone(), ..shape.clone() })
        });
        let Weakener { lost, suspects, is_lax, .. } = weakener;
        let variants = variants.collect();
        self.edges.insert(at, KeptEdge { variants, has_lax_guard, is_lax, suspects });
        for (cell, reason) in lost {
            let among = match survey.lasts(cell) {
                true => &mut self.unknown,
                false => self.leaks.entry(at).or_default(),
            };
            among.entry(cell).or_insert(reason);
        }
    }

    /// What can change between the guard of an edge and its update, unseen by the abstraction.
    fn written_by_partners(
        &self,
        survey: &Survey,
        kept: &Subset,
        wanted: &[bool],
        at: EdgeRef,
    ) -> Unknown {
        let mut late: BTreeMap<usize, Subset> = BTreeMap::new();
        for &partner in &self.partners[&at] {
            if kept.contains(&partner.process) {
                for (&cell, reason) in self.leaks.get(&partner).into_iter().flatten() {
                    late.entry(cell).or_default().extend(reason.iter());
                }
            } else {
                for cell in survey.of_edge(partner).written_cells().filter(|&it| wanted[it]) {
                    late.entry(cell).or_default().insert(partner.process);
                }
            }
        }
        late.into_iter().map(|(cell, reason)| (cell, Rc::new(reason))).collect()
    }

    /// The environment makes the writes of one move one after another, and after the kept edges.
    /// An invariant would be judged in between, so it may not read even a tracked cell.
    fn rewrite_locations(&mut self, survey: &Survey, foreign: &Foreign, process: ProcessId) {
        for (index, original) in survey.network.processes[process].locations.iter().enumerate() {
            let code = survey.footprints.of_location(original);
            let mut weakener = Weakener::new(survey, &self.unknown, code);
            let rates = weakener.rates(&original.rates);
            let tracked = foreign.tracked.keys();
            weakener.late = tracked.map(|&cell| (cell, Rc::clone(&foreign.all[&cell]))).collect();
            let invariant = weakener.guard(&original.invariant);
            let Weakener { lost, suspects, is_lax, .. } = weakener;
            let location = Location { invariant, rates, ..original.clone() };
            let rewritten = KeptLocation { location, is_lax, suspects };
            self.locations.insert((process, LocationId::new(index)), rewritten);
            for (cell, reason) in lost.into_iter().filter(|&(cell, _)| survey.lasts(cell)) {
                self.unknown.entry(cell).or_insert(reason);
            }
        }
    }
}
