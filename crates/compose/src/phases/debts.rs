//! Which edges of a graph a time-divergent, accepted run can take again and again.
//!
//! Each time round it must reset every clock that it bounds from above, and leave every set of
//! phases that has to be left. Both are debts that some edges run up and others pay.

use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::automaton::MustLeave;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Debt {
    Reset(usize),
    Leave(MustLeave),
}

/// What taking one edge owes and pays.
#[derive(Clone, Debug, Default)]
pub(super) struct Account {
    pub(super) owes: Vec<Debt>,
    pub(super) pays: Vec<Debt>,
}

impl Account {
    /// Books a move from a phase in the sets `from` to one in the sets `to`.
    pub(super) fn book(
        &mut self,
        [from, to]: [&[MustLeave]; 2],
        bounded: impl Iterator<Item = usize>,
        reset: impl Iterator<Item = usize>,
    ) {
        self.owes.extend(from.iter().copied().map(Debt::Leave).chain(bounded.map(Debt::Reset)));
        let left = from.iter().copied().filter(|set| !to.contains(set));
        self.pays.extend(left.map(Debt::Leave).chain(reset.map(Debt::Reset)));
    }
}

/// Keeps the nodes, and just the edges that lie on a closed walk which pays all that it owes.
pub(super) fn keep_recurrent<Label>(graph: &mut DiGraph<(), (Account, Label)>) {
    let mut component = vec![0; graph.node_count()];
    loop {
        for (number, nodes) in kosaraju_scc(&*graph).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| component[node.index()] = number);
        }
        let within = |edge: &petgraph::graph::Edge<(Account, Label)>| {
            let number = component[edge.source().index()];
            (number == component[edge.target().index()]).then_some(number)
        };
        let mut paid = HashSet::default();
        for edge in graph.raw_edges() {
            if let Some(number) = within(edge) {
                paid.extend(edge.weight.0.pays.iter().map(|&debt| (number, debt)));
            }
        }
        let (_, edges) = std::mem::replace(graph, nodes(component.len())).into_nodes_edges();
        let mut settled = true;
        for edge in edges {
            let Some(number) = within(&edge) else { continue };
            if edge.weight.0.owes.iter().all(|&debt| paid.contains(&(number, debt))) {
                graph.add_edge(edge.source(), edge.target(), edge.weight);
            } else {
                settled = false;
            }
        }
        if settled {
            return;
        }
    }
}

/// A graph of this many nodes and no edges.
pub(super) fn nodes<Weight>(count: usize) -> DiGraph<(), Weight> {
    let mut graph = DiGraph::with_capacity(count, 0);
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph
}
