//! For which values is there an accepted cycle on which time can diverge?
//!
//! Each stay lasts a positive time, so no clock is ever tested for 0, and time can diverge on a cycle
//! exactly if that resets each clock that it bounds from above. A component that does not loses the
//! links with such bounds and is split again (Herbreteau, Srivathsan and Walukiewicz, "Efficient
//! emptiness check for timed Büchi automata"). A link exists only for some values, so those are split
//! too, until the links that make a difference exist for all of a part or for none of it.

use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Ledger;
use super::graph::{Graph, Link};
use crate::algebra::Algebra;
use crate::{Halt, IndexSet};

/// Links with their sources.
type Links<'g> = Vec<(usize, &'g Link)>;

impl Graph {
    /// Credits the open values for which the links that are `eligible` make such a cycle. Gives both
    /// ends of each link near those cycles that is not real.
    pub(super) fn credit_cycles(
        &self,
        algebra: &mut Algebra,
        ledger: &mut Ledger,
        eligible: impl Fn(&Link) -> bool,
    ) -> Result<Vec<(usize, usize)>, Halt> {
        let nodes = self.nodes.iter().enumerate();
        let all =
            nodes.flat_map(|(source, node)| node.links.iter().map(move |link| (source, link)));
        let mut doubtful = Vec::new();
        for component in
            self.accepting(algebra, all.filter(|(_, link)| eligible(link)).collect())?
        {
            let mut pending: Vec<_> =
                ledger.open.iter().map(|&part| (part, component.clone())).collect();
            while let Some((values, links)) = pending.pop() {
                if ledger.is_done() || !ledger.cares_for(algebra, values)? {
                    continue;
                }
                let possible = select(links, |link| algebra.meets(link.values, values))?;
                for links in self.accepting(algebra, possible)? {
                    let certain =
                        select(links.clone(), |link| algebra.includes(link.values, values))?;
                    if certain.len() == links.len() || !self.accepting(algebra, certain)?.is_empty()
                    {
                        ledger.credit(algebra, values)?;
                        let unreal = links.iter().filter(|(_, link)| !link.real);
                        doubtful.extend(unreal.map(|&(source, link)| (source, link.target)));
                        continue;
                    }
                    let partial =
                        select(links.clone(), |link| Ok(!algebra.includes(link.values, values)?))?;
                    let half = algebra
                        .separating(partial[0].1.values, values)?
                        .expect("it lacks some values");
                    let parts = algebra.split(values, half)?.into_iter().flatten();
                    pending.extend(parts.map(|part| (part, links.clone())));
                }
            }
        }
        Ok(doubtful)
    }

    /// The greatest strongly connected sets of `links` that are accepted and block no clock.
    fn accepting<'g>(
        &self,
        algebra: &mut Algebra,
        links: Links<'g>,
    ) -> Result<Vec<Links<'g>>, Halt> {
        let (mut pending, mut accepting) = (vec![links], Vec::new());
        while let Some(links) = pending.pop() {
            algebra.meter.charge(2 * links.len() as u64)?;
            for mut component in components(links).into_iter().filter(|it| self.escapes(it)) {
                let steps = component.iter().flat_map(|(_, link)| &link.step);
                let reset: HashSet<u32> =
                    steps.flat_map(|step| &step.resets).map(|it| it.0).collect();
                let count = component.len();
                component.retain(|(_, link)| {
                    let steps =
                        link.step.iter().chain(link.repeated.as_deref().unwrap_or_default());
                    steps.flat_map(|step| step.bounded()).all(|clock| reset.contains(&clock))
                });
                if component.len() == count { &mut accepting } else { &mut pending }
                    .push(component);
            }
        }
        Ok(accepting)
    }

    /// Whether `component` passes outside each `must_leave` set.
    fn escapes(&self, component: &Links) -> bool {
        let confines = |&(source, _): &(usize, &Link)| &self.nodes[source].site.confines;
        confines(&component[0])
            .iter()
            .all(|set| component.iter().any(|it| !confines(it).contains(set)))
    }
}

fn select<'g>(
    links: Links<'g>,
    mut test: impl FnMut(&Link) -> Result<bool, Halt>,
) -> Result<Links<'g>, Halt> {
    links
        .into_iter()
        .filter_map(|it| test(it.1).map(|keep| keep.then_some(it)).transpose())
        .collect()
}

/// The links within each strongly connected component that has any.
fn components(links: Links) -> Vec<Links> {
    let mut nodes = IndexSet::default();
    let mut number = |node: usize| nodes.insert_full(node).0 as u32;
    let ends: Vec<_> =
        links.iter().map(|&(source, link)| (number(source), number(link.target))).collect();
    let members = kosaraju_scc(&DiGraph::<(), ()>::from_edges(&ends));
    let mut component_of = vec![0; nodes.len()];
    for (component, members) in members.iter().enumerate() {
        members.iter().for_each(|node| component_of[node.index()] = component);
    }
    let mut components = vec![Vec::new(); members.len()];
    for (link, (source, target)) in links.into_iter().zip(ends) {
        if component_of[source as usize] == component_of[target as usize] {
            components[component_of[source as usize]].push(link);
        }
    }
    components.retain(|links| !links.is_empty());
    components
}
