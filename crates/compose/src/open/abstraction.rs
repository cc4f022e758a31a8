//! A network in which some processes can do all that they can do among the others.
//!
//! All ids keep their meaning, except those of edges. Each run of the original is matched by one in
//! which the kept processes pass the same locations at the same times, and agree on all cells that
//! they still read. Priorities and patience are gone, since what they block depends on everybody.

use tockwise_ir::{Edge, EdgeRef, Ending, Id, Network, Predicate, Process, Trace};

use super::environment::Environment;
use super::foreign::{Foreign, Subset};
use super::kept::Kept;
use super::ranks::ranks;
use super::survey::Survey;
use super::weaken::Weakener;

pub(super) struct Abstraction {
    pub network: Network,
    /// It implies the invariant of the original.
    pub invariant: Predicate,
    /// For each process and edge, the absent processes without which it would not be as it is.
    suspects: Vec<Vec<Subset>>,
    /// The same for the invariant.
    observed: Subset,
}

impl Abstraction {
    pub fn new(survey: &Survey, subset: &Subset) -> Self {
        let foreign = Foreign::new(survey, subset);
        let kept = Kept::new(survey, subset, &foreign);
        let mut network = frozen(survey.network, &Subset::new());
        (network.default_priority, network.progress) = Default::default();
        network.channels.iter_mut().for_each(|channel| channel.priority = 0);
        network.processes.iter_mut().for_each(make_harmless);
        for (&(process, location), rewritten) in &kept.locations {
            network.processes[process].locations[location] = rewritten.location.clone();
        }
        for &process in subset {
            network.processes[process].initial = survey.network.processes[process].initial.clone();
        }
        let mut suspects = add_edges(&mut network, survey, &kept);
        calm_channels(&mut network, survey, &kept);
        suspects.push(Environment::new(survey, &kept, &foreign).join(&mut network, subset));

        let code = survey.footprints.of_predicate(survey.invariant);
        let mut weakener = Weakener::new(survey, &kept.unknown, code);
        let invariant = weakener.predicate(survey.invariant, false);
        Self { network, invariant, suspects, observed: weakener.suspects }
    }

    /// For each liberty that `trace` takes, in order, the absent processes behind it.
    pub fn liberties(&self, trace: &Trace) -> Vec<&Subset> {
        let last = match &trace.ending {
            Ending::FaultyMove(edges) => &edges[..],
            _ => &[],
        };
        let edges = trace.steps.iter().flat_map(|step| &step.edges).chain(last);
        let of_edge = |at: &EdgeRef| self.suspects[at.process.index()].get(at.edge.index());
        edges.filter_map(of_edge).chain([&self.observed]).filter(|it| !it.is_empty()).collect()
    }
}

/// `network` with only the processes of `moving` able to move.
pub(super) fn frozen(network: &Network, moving: &Subset) -> Network {
    let mut frozen = network.clone();
    for (id, _) in network.processes().filter(|(id, _)| !moving.contains(id)) {
        frozen.processes[id].edges = Vec::new();
        frozen.processes[id].initial.truncate(1);
    }
    frozen
}

fn make_harmless(process: &mut Process) {
    process.priority = 0;
    for location in &mut process.locations {
        (location.invariant, location.rates, location.urgency) = Default::default();
    }
}

/// Gives the suspects of each edge, among them those of the invariants at its ends.
fn add_edges(network: &mut Network, survey: &Survey, kept: &Kept) -> Vec<Vec<Subset>> {
    let mut suspects = vec![Vec::new(); network.processes.len()];
    for (at, rank) in ranks(survey, kept) {
        let (original, rewritten) = (survey.network.edge(at), &kept.edges[&at]);
        let ends = [original.source, original.target].map(|it| &kept.locations[&(at.process, it)]);
        let blamed = &(&rewritten.suspects | &ends[0].suspects) | &ends[1].suspects;
        for variant in &rewritten.variants {
            let mut edge: Edge = variant.clone();
            edge.precedence.rank = rank;
            network.processes[at.process].edges.push(edge);
            suspects[at.process.index()].push(blamed.clone());
        }
    }
    suspects
}

/// An edge that may not really be enabled must not stop time. The channels that one edge can use
/// stay alike.
fn calm_channels(network: &mut Network, survey: &Survey, kept: &Kept) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (&at, rewritten) in &kept.edges {
            let used = &mut network.channels[survey.network.edge(at).channels()];
            if rewritten.has_lax_guard || used.iter().any(|channel| !channel.urgent) {
                used.iter_mut().for_each(|channel| changed |= std::mem::take(&mut channel.urgent));
            }
        }
    }
}
