//! Shrinks an automaton without changing what it accepts.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use tockwise_ir::{Buchi, BuchiEdge, Expr};

use super::edge::{Edge, Target, drop_redundant};
use super::{Budget, TooLarge};

/// The edges that leave each state. It starts in state 0.
pub(super) struct Automaton {
    pub(super) states: Vec<Vec<Edge<usize>>>,
}

impl Target for usize {
    fn is_as_good_as(&self, other: &Self) -> bool {
        self == other
    }

    fn size(&self) -> usize {
        1
    }
}

impl Automaton {
    /// Replaces it by its quotient under bisimulation.
    pub(super) fn merge_equivalent_states(&mut self, budget: &Budget) -> Result<(), TooLarge> {
        let mut class_of = vec![0; self.states.len()];
        loop {
            let (mut classes, mut numbers) = (Vec::new(), HashMap::default());
            let mut finer = Vec::new();
            for (state, edges) in self.states.iter().enumerate() {
                budget.spend_on_building(edges.iter().map(|it| 1 + it.promises.len()).sum())?;
                let redirected = edges.iter().map(|it| it.leading_to(class_of[it.next]));
                let mut edges: Vec<_> = redirected.collect();
                drop_redundant(&mut edges, budget)?;
                let signature = (class_of[state], edges);
                finer.push(*numbers.entry(signature).or_insert_with_key(|(_, edges)| {
                    classes.push(edges.clone());
                    classes.len() - 1
                }));
            }
            if finer == class_of {
                self.states = classes;
                return Ok(());
            }
            class_of = finer;
        }
    }

    /// Removes the states from which nothing is accepted, and numbers the promises from 0 within
    /// each strongly connected component, since a run stays in one in the end.
    ///
    /// An edge that is on no accepting cycle puts off promise 0.
    pub(super) fn keep_what_can_accept(&mut self) -> Result<(), TooLarge> {
        let mut useful = vec![false; self.states.len()];
        for component in self.components() {
            let edges = || component.iter().flat_map(|&state| &self.states[state]);
            let inner = edges().filter(|edge| component.contains(&edge.next));
            let promises = promises_if_accepting(inner)?;
            let can_accept = promises.is_some() || edges().any(|edge| useful[edge.next]);
            for &state in &component {
                useful[state] = can_accept;
                for edge in &mut self.states[state] {
                    edge.promises = match &promises {
                        Some(promises) if component.contains(&edge.next) => (0..promises.len())
                            .filter(|&number| edge.promises.contains(&promises[number]))
                            .collect(),
                        _ => BTreeSet::from([0]),
                    };
                }
            }
        }
        let kept: Vec<usize> = (0..useful.len()).filter(|&state| useful[state]).collect();
        let renumber = |edge: &Edge<_>| Some(edge.leading_to(kept.binary_search(&edge.next).ok()?));
        let edges_of = |&state: &usize| self.states[state].iter().filter_map(renumber).collect();
        self.states = kept.iter().map(edges_of).collect();
        if self.states.is_empty() {
            self.states.push(Vec::new());
        }
        Ok(())
    }

    /// The strongly connected components, each after all that it leads to.
    fn components(&self) -> Vec<BTreeSet<usize>> {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = self.states.iter().map(|_| graph.add_node(())).collect();
        for (source, edges) in nodes.iter().zip(&self.states) {
            graph.extend_with_edges(edges.iter().map(|edge| (*source, nodes[edge.next])));
        }
        let states = |nodes: Vec<NodeIndex>| nodes.into_iter().map(NodeIndex::index).collect();
        kosaraju_scc(&graph).into_iter().map(states).collect()
    }

    /// Acceptance set `n` has the edges that do not put off promise `n`.
    pub(super) fn finish(self, atoms: Vec<Expr>) -> Buchi {
        let promises = self.states.iter().flatten().flat_map(|it| &it.promises);
        let sets = promises.max().map_or(0, |last| last + 1);
        let finish = |edge: &Edge<usize>| {
            let kept = (0..sets).filter(|set| !edge.promises.contains(set));
            BuchiEdge {
                positive: edge.positive,
                negative: edge.negative,
                target: edge.next as u32,
                marks: kept.map(|set| 1 << set).sum(),
            }
        };
        let states = self.states.iter();
        Buchi {
            atoms,
            states: states.map(|it| it.iter().map(finish).collect()).collect(),
            sets: sets as u32,
        }
    }
}

/// What the edges within a component put off, unless there is no edge or all put off the same thing.
fn promises_if_accepting<'a>(
    edges: impl Iterator<Item = &'a Edge<usize>> + Clone,
) -> Result<Option<Vec<usize>>, TooLarge> {
    let Some(first) = edges.clone().next() else {
        return Ok(None);
    };
    let never_kept = |promise| edges.clone().all(|edge| edge.promises.contains(promise));
    if first.promises.iter().any(never_kept) {
        return Ok(None);
    }
    let promises: BTreeSet<usize> = edges.flat_map(|edge| &edge.promises).copied().collect();
    if promises.len() > Buchi::MAX_SETS as usize {
        return Err(TooLarge::Sets);
    }
    Ok(Some(promises.into_iter().collect()))
}
