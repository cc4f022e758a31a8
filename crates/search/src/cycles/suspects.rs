//! Which states of a finished exploration lie on an accepting cycle of its links.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::explore::{Link, NodeId};
use crate::watch::{Watch, marks};

/// The nodes of each component whose inner links have all the marks that `watch` needs.
pub(crate) fn suspects(lists: Vec<Vec<Link>>, watch: &Watch) -> Vec<NodeId> {
    let needed = watch.needed_marks(false) | watch.growing.map_or(0, |_| marks::GOAL);
    if lists.iter().flatten().fold(0, |marks, link| marks | link.marks) & needed != needed {
        return Vec::new();
    }
    let steps = Steps::between_survivors(lists);
    let mut graph = DiGraph::<NodeId, u32>::new();
    let on_or_after_cycle = steps.candidates(watch.needed_marks(false));
    let add = |(node, kept)| {
        if kept { graph.add_node(NodeId(node)) } else { NodeIndex::end() }
    };
    let indices: Vec<NodeIndex> = (0..).zip(on_or_after_cycle).map(add).collect();
    for (node, &from) in indices.iter().enumerate().filter(|(_, index)| **index != NodeIndex::end())
    {
        steps
            .from(node)
            .iter()
            .for_each(|&(to, marks)| _ = graph.add_edge(from, indices[to as usize], marks));
    }
    let components = petgraph::algo::kosaraju_scc(&graph);
    let mut component_of = vec![0; graph.node_count()];
    for (number, component) in components.iter().enumerate() {
        component.iter().for_each(|node| component_of[node.index()] = number);
    }
    // Components come after those that they lead to. A goal counts for all that lead to it.
    let mut earned = vec![0; components.len()];
    for (from, component) in components.iter().enumerate() {
        for edge in component.iter().flat_map(|&node| graph.edges(node)) {
            let to = component_of[edge.target().index()];
            earned[from] |= if from == to {
                *edge.weight()
            } else {
                (edge.weight() | earned[to]) & marks::GOAL
            };
        }
    }
    let accepting =
        graph.node_indices().filter(|node| earned[component_of[node.index()]] & needed == needed);
    accepting.map(|node| graph[node]).collect()
}

/// The targets and marks of the steps from each node, one node after another.
struct Steps {
    starts: Vec<usize>,
    steps: Vec<(u32, u32)>,
}

impl Steps {
    /// Sends each step to the node that stands for its target in the end. Steps from replaced
    /// nodes go, since those of their replacements stand for them.
    fn between_survivors(lists: Vec<Vec<Link>>) -> Self {
        let links = || lists.iter().flatten();
        let count = links().map(|link| link.from.0.max(link.to.0) as usize + 1).max().unwrap_or(0);
        let mut survivor: Vec<u32> = (0..count as u32).collect();
        links()
            .filter(|link| link.marks == 0)
            .for_each(|link| survivor[link.from.0 as usize] = link.to.0);
        // A replacement is newer, so has a greater number.
        (0..count).rev().for_each(|node| survivor[node] = survivor[survivor[node] as usize]);
        let kept = || {
            links().filter(|link| link.marks != 0 && survivor[link.from.0 as usize] == link.from.0)
        };
        let mut starts = vec![0; count + 1];
        kept().for_each(|link| starts[link.from.0 as usize] += 1);
        (0..count).for_each(|node| starts[node + 1] += starts[node]);
        let mut steps = vec![(0, 0); starts[count]];
        for link in kept() {
            starts[link.from.0 as usize] -= 1;
            steps[starts[link.from.0 as usize]] = (survivor[link.to.0 as usize], link.marks);
        }
        Self { starts, steps }
    }

    fn from(&self, node: usize) -> &[(u32, u32)] {
        &self.steps[self.starts[node]..self.starts[node + 1]]
    }

    /// Some nodes, among which are all on or after a cycle with the `needed` marks, and all that
    /// any of them leads to. Two quick tests mostly leave none: such a node comes after a step with
    /// each mark from another such node, and so has a predecessor among them.
    fn candidates(&self, needed: u32) -> Vec<bool> {
        const ROUNDS: usize = 3;
        let mut kept = vec![true; self.starts.len() - 1];
        // Nearly every step has these two, so peeling says all that they would.
        let telling = needed & !(marks::WATCHED | marks::MOVE);
        for _ in 0..ROUNDS {
            let mut before = None;
            for mark in (0..u32::BITS).map(|bit| 1 << bit).filter(|mark| telling & mark != 0) {
                let after = self.after_mark(&kept, mark);
                before.get_or_insert(std::mem::replace(&mut kept, after));
            }
            if before.is_none_or(|before| before == kept) {
                break;
            }
        }
        self.peel(&mut kept);
        kept
    }

    fn leaving<'a>(&'a self, nodes: &'a [bool]) -> impl Iterator<Item = &'a (u32, u32)> {
        (0..nodes.len()).filter(|&node| nodes[node]).flat_map(|node| self.from(node))
    }

    /// What can be reached through a step with `mark` from one of `nodes`.
    fn after_mark(&self, nodes: &[bool], mark: u32) -> Vec<bool> {
        let mut reached = vec![false; nodes.len()];
        let marked = self.leaving(nodes).filter(|(_, marks)| marks & mark != 0);
        let mut queue: VecDeque<u32> = VecDeque::new();
        let mut reach = |queue: &mut VecDeque<u32>, to: u32| {
            if !std::mem::replace(&mut reached[to as usize], true) {
                queue.push_back(to);
            }
        };
        marked.for_each(|&(to, _)| reach(&mut queue, to));
        while let Some(node) = queue.pop_front() {
            self.from(node as usize).iter().for_each(|&(to, _)| reach(&mut queue, to));
        }
        reached
    }

    /// Drops the nodes that no kept one leads to, until there are none.
    fn peel(&self, kept: &mut [bool]) {
        let mut incoming = vec![0u32; kept.len()];
        self.leaving(kept).for_each(|&(to, _)| incoming[to as usize] += 1);
        let mut loose: VecDeque<usize> =
            (0..kept.len()).filter(|&node| kept[node] && incoming[node] == 0).collect();
        while let Some(node) = loose.pop_front() {
            kept[node] = false;
            for &(to, _) in self.from(node) {
                incoming[to as usize] -= 1;
                loose.extend((incoming[to as usize] == 0).then_some(to as usize));
            }
        }
    }
}
