//! Questions about plain graphs with a number on each arc.

use petgraph::algo::{dijkstra, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

/// The cost of a walk that can be made as costly as one likes.
pub const ENDLESS: u64 = u64::MAX;

/// Vertices `0..len`, and one more from which all walks start.
pub struct Digraph(DiGraph<(), u64, usize>);

impl Digraph {
    pub fn new(len: usize) -> Self {
        let mut graph = DiGraph::default();
        for _ in 0..=len {
            graph.add_node(());
        }
        Self(graph)
    }

    fn root(&self) -> usize {
        self.0.node_count() - 1
    }

    pub fn add(&mut self, from: usize, to: usize, label: u64) {
        self.0.add_edge(from.into(), to.into(), label);
    }

    /// Lets walks start at `vertex`, at this cost.
    pub fn start(&mut self, vertex: usize, cost: u64) {
        self.add(self.root(), vertex, cost);
    }

    fn arcs<'a>(&'a self, from: &'a [NodeIndex<usize>]) -> impl Iterator<Item = (usize, u64)> {
        let arcs = from.iter().flat_map(|&vertex| self.0.edges(vertex));
        arcs.map(|arc| (arc.target().index(), *arc.weight()))
    }

    /// The strongly connected components, each after all that it leads to, and each vertex's own.
    fn components(&self) -> (Vec<Vec<NodeIndex<usize>>>, Vec<usize>) {
        let components = kosaraju_scc(&self.0);
        let mut home = vec![0; self.0.node_count()];
        for (number, component) in components.iter().enumerate() {
            for vertex in component {
                home[vertex.index()] = number;
            }
        }
        (components, home)
    }

    /// For each vertex, whether an infinite walk from it meets each bit of `marks` again and again.
    pub fn lasting(&self, marks: u64) -> Vec<bool> {
        let (components, home) = self.components();
        let mut lasts = vec![false; components.len()];
        for (number, component) in components.iter().enumerate() {
            let inner = self.arcs(component).filter(|&(to, _)| home[to] == number);
            let met = inner.map(|(_, label)| label).reduce(|a, b| a | b);
            lasts[number] = met.is_some_and(|met| met & marks == marks)
                || self.arcs(component).any(|(to, _)| lasts[home[to]]);
        }
        home.iter().map(|&number| lasts[number]).collect()
    }

    /// For each vertex, the least cost of a walk to it.
    pub fn least(&self) -> Vec<Option<u64>> {
        let costs = dijkstra(&self.0, self.root().into(), None, |arc| *arc.weight());
        let cost = |vertex| costs.get(&NodeIndex::new(vertex)).copied();
        (0..self.root()).map(cost).collect()
    }

    /// For each vertex, the greatest cost of a walk to it.
    pub fn greatest(&self) -> Vec<Option<u64>> {
        let (components, home) = self.components();
        let mut costs = vec![None; components.len()];
        costs[home[self.root()]] = Some(0);
        for (number, component) in components.iter().enumerate().rev() {
            let Some(mut cost) = costs[number] else {
                continue;
            };
            if (self.arcs(component)).any(|(to, step)| home[to] == number && step > 0) {
                cost = ENDLESS;
            }
            for (to, step) in self.arcs(component) {
                costs[home[to]] = costs[home[to]].max(Some(cost.saturating_add(step)));
            }
        }
        (0..self.root()).map(|vertex| costs[home[vertex]]).collect()
    }
}
