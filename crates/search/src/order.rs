//! The order of exploration.
//!
//! Breadth-first search explores a small zone in vain whenever a longer path brings a larger one
//! to the same locations later. Herbreteau and Tran ("Improving search order for reachability
//! testing in timed automata") therefore follow a topological order of each process. Here that order
//! becomes a length for each edge, such that all ways between two locations within one round of a
//! process are equally long. Their zones then meet before any of them is explored.

use tockwise_ir::{Id, Process};
use tockwise_semantics::Program;

/// For each edge, by its number: its length, and whether it begins a new round.
#[derive(Debug)]
pub(crate) struct Weights(Vec<(u32, bool)>);

impl Weights {
    pub(crate) fn new(program: &Program) -> Self {
        let network = program.network();
        let depths: Vec<Vec<u32>> = network.processes.iter().map(depths).collect();
        let rounds: Vec<u32> =
            depths.iter().map(|own| 1 + own.iter().max().unwrap_or(&0)).collect();
        let weight = |number| {
            let at = program.jump(number).edge;
            let (edge, depths) = (network.edge(at), &depths[at.process.index()]);
            let (source, target) = (depths[edge.source.index()], depths[edge.target.index()]);
            let next_round = if target > source { 0 } else { rounds[at.process.index()] };
            (next_round + target - source, next_round > 0)
        };
        Self((0..program.edge_count()).map(weight).collect())
    }

    /// The length of a move.
    #[inline]
    pub(crate) fn of(&self, edges: &[u32]) -> u32 {
        edges.iter().fold(0, |sum, &edge| sum.saturating_add(self.0[edge as usize].0))
    }

    /// Whether a move takes some process into a new round. Every cycle has such a move.
    pub(crate) fn begins_round(&self, edges: &[u32]) -> bool {
        edges.iter().any(|&edge| self.0[edge as usize].1)
    }
}

/// The longest path to each location, without the edges that close a cycle in a depth-first search.
fn depths(process: &Process) -> Vec<u32> {
    let mut graph = petgraph::graph::DiGraph::<(), ()>::with_capacity(process.locations.len(), 0);
    let nodes: Vec<_> = process.locations.iter().map(|_| graph.add_node(())).collect();
    for edge in &process.edges {
        graph.add_edge(nodes[edge.source.index()], nodes[edge.target.index()], ());
    }
    let mut search = petgraph::visit::DfsPostOrder::empty(&graph);
    let mut finished = Vec::new();
    for start in &process.initial {
        search.move_to(nodes[start.index()]);
        finished.extend(std::iter::from_fn(|| search.next(&graph)));
    }
    let (mut depths, mut placed) = (vec![0; nodes.len()], vec![false; nodes.len()]);
    for source in finished.into_iter().rev() {
        placed[source.index()] = true;
        for target in graph.neighbors(source).filter(|target| !placed[target.index()]) {
            depths[target.index()] = depths[target.index()].max(depths[source.index()] + 1);
        }
    }
    depths
}
