//! The valuations that a model can show: for a positive time, on a run on which time diverges.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use foldhash::HashMap;
use tockwise_ir::Verdict;

use super::course::{Course, Hop};
use super::window::Window;
use crate::graph::{Graph, SPARE, Settled, SiteId, Spare, Zone, size_of_zone, too_fine};
use crate::word::{Valuation, Word};

struct Node {
    site: SiteId,
    /// Gone once another includes it.
    zone: Option<Zone>,
    parent: Option<(usize, u32)>,
}

/// All of them. A model whose observables can be without a valuation is an error.
pub(super) fn reachable(graph: &mut Graph) -> Settled<BTreeSet<Valuation>> {
    let mut found = BTreeSet::new();
    explore(graph, |graph, site, zone| {
        let is_new = graph[site].valuation().is_none_or(|shown| !found.contains(&shown));
        if is_new && graph.lasts(site, zone)? {
            let sight = graph[site].sight.clone().expect("time passes there");
            found.insert(sight.map_err(Verdict::Error)?);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(found)
}

/// A short word that the model allows and that ends in one of `wanted`, which it can show.
pub(super) fn word_to(graph: &mut Graph, wanted: &BTreeSet<Valuation>) -> Settled<Word> {
    let hops = explore(graph, |graph, site, zone| {
        let is_wanted = graph[site].valuation().is_some_and(|shown| wanted.contains(&shown));
        let is_found = is_wanted && graph.lasts(site, zone)?;
        Ok(if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    // Where a move waits for others to become impossible, real runs may take another part of it.
    let lost = || Verdict::Unknown("no word was found for one of its valuations".to_owned());
    let mut hops = hops.ok_or_else(lost)?;
    let (mut site, mut zone) = (SiteId::START, Graph::origin());
    for via in hops.iter().filter_map(|hop| hop.via) {
        let jumps = graph.jumps(site)?;
        (site, zone) = graph.take(&jumps[via as usize], &zone)?.ok_or_else(lost)?;
        graph[site].wait(&mut zone).then_some(()).ok_or_else(lost)?;
    }
    let zone = graph[site].after_a_while(&zone).ok_or_else(lost)?;
    let ends = live_point(graph, site, zone)?.constraints().collect();
    hops.push(Hop { via: None, site, waits: true, ends });
    Ok(Course::new(graph, hops)?.ok_or_else(lost)?.word(graph))
}

/// One valuation of `zone` from which time can diverge. There is one.
fn live_point(graph: &mut Graph, site: SiteId, mut zone: Zone) -> Settled<Zone> {
    for clock in SPARE..=zone.clocks() as u32 {
        let (unit, values) = (graph.unit, Window::of(&zone, clock).ok_or_else(too_fine)?);
        let value = values.pick(unit, |window| {
            window.cut(&zone, clock).map_or(Ok(false), |part| graph.is_live(site, &part))
        })?;
        let point = value.and_then(|value| Window::point(value).cut(&zone, clock));
        zone = point.ok_or_else(too_fine)?.into_owned();
    }
    Ok(zone)
}

/// Visits zones breadth first, and gives the path to the one at which `visit` breaks.
fn explore(
    graph: &mut Graph,
    mut visit: impl FnMut(&mut Graph, SiteId, &Zone) -> Settled<ControlFlow<()>>,
) -> Settled<Option<Vec<Hop>>> {
    let mut meter = graph.plan.allowance.meter();
    let mut nodes = vec![Node { site: SiteId::START, zone: Some(Graph::origin()), parent: None }];
    let mut by_site: HashMap<SiteId, Vec<usize>> = HashMap::default();
    for number in 0.. {
        let Some(Node { site, zone, .. }) = nodes.get(number) else { break };
        let Some(zone) = zone else { continue };
        if visit(graph, *site, zone)?.is_break() {
            return Ok(Some(path(graph, &nodes, number)));
        }
        for mut arrival in graph.arrivals(*site, zone, |_| true)? {
            let (site, known) = (&graph[arrival.site], by_site.entry(arrival.site).or_default());
            if !site.wait(&mut arrival.zone) {
                continue;
            }
            for zone in site.widen(arrival.zone, Spare::Unused) {
                if known.iter().flat_map(|&old| &nodes[old].zone).any(|old| old.includes(&zone)) {
                    continue;
                }
                known.retain(|&old| nodes[old].zone.take_if(|old| zone.includes(old)).is_none());
                known.push(nodes.len());
                meter.add(size_of_zone(&zone))?;
                let parent = Some((number, arrival.via));
                nodes.push(Node { site: arrival.site, zone: Some(zone), parent });
            }
        }
    }
    Ok(None)
}

fn path(graph: &Graph, nodes: &[Node], last: usize) -> Vec<Hop> {
    let back = std::iter::successors(Some(&nodes[last]), |node| Some(&nodes[node.parent?.0]));
    let hop = |node: &Node| Hop {
        via: node.parent.map(|(_, via)| via),
        site: node.site,
        waits: graph[node.site].sight.is_some(),
        ends: Vec::new(),
    };
    let mut hops: Vec<_> = back.map(hop).collect();
    hops.reverse();
    hops
}
