//! The cycles of a zone graph that a behaviour might repeat.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

use super::graph::{Graph, guard, resets};
use super::timing::Lasso;
use crate::phases::automaton::sorted;
use crate::phases::debts::{Account, Debt, keep_recurrent, nodes};

/// From how many nodes a cycle is tried.
const STARTS: usize = 12;

type Step<'a> = EdgeReference<'a, (Account, usize)>;

/// The recurrent arcs of a zone graph, each with its number there.
pub(super) struct Cycles(DiGraph<(), (Account, usize)>);

impl Cycles {
    pub(super) fn of(graph: &Graph) -> Self {
        let mut cycles = nodes(graph.nodes.len());
        for (number, arc) in graph.arcs.iter().enumerate() {
            let [from, to] = [arc.source, arc.target].map(|node| {
                let phases = graph.parts.phases(graph.phases(node));
                phases.flat_map(|(phase, _)| &phase.must_leave).copied().collect::<Vec<_>>()
            });
            let tests = graph.parts.invariant(graph.phases(arc.source)).chain(guard(&arc.taken));
            let mut account = Account::default();
            account.book(
                [&from, &to],
                tests.filter(|test| test.left != 0).map(|test| test.left as usize),
                resets(&arc.taken).map(|clock| clock as usize),
            );
            let [source, target] = [arc.source, arc.target].map(NodeIndex::new);
            cycles.add_edge(source, target, (account, number));
        }
        keep_recurrent(&mut cycles);
        Self(cycles)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.edge_count() == 0
    }

    /// Some lassos through them, the likely short ones first.
    pub(super) fn lassos(&self, graph: &Graph) -> impl Iterator<Item = Lasso> {
        let starts = sorted(self.0.edge_references().map(|step| step.source()));
        let stride = starts.len().div_ceil(STARTS).max(1);
        let cycles = starts.into_iter().step_by(stride).filter_map(|start| self.cycle(start));
        cycles.flat_map(|cycle| {
            // Its phases are often reached long before its zones are.
            let first_seen =
                |at: usize| graph.states[graph.nodes[graph.arcs[cycle[at]].source].state].nodes[0];
            let turn = (0..cycle.len()).min_by_key(|&at| graph.nodes[first_seen(at)].depth);
            let turn = turn.expect("a cycle has an arc");
            let lasso = |entry, turn, rounds: usize| {
                let (start, mut arcs) = graph.path_to(entry);
                let repeat_from = Some(arcs.len() + (rounds - 1) * cycle.len());
                arcs.extend(cycle.iter().cycle().skip(turn).take(rounds * cycle.len()));
                Lasso { start, arcs, repeat_from }
            };
            let entry = graph.arcs[cycle[0]].source;
            [lasso(first_seen(turn), turn, 1), lasso(entry, 0, 1), lasso(entry, 0, 2)]
        })
    }

    /// The arcs of a short closed walk from `start` that pays all that it owes.
    fn cycle(&self, start: NodeIndex) -> Option<Vec<usize>> {
        let mut due: HashSet<Debt> = HashSet::default();
        loop {
            let mut walk: Vec<Step> = Vec::new();
            let mut unpaid = due.clone();
            loop {
                let at = walk.last().map_or(start, |step| step.target());
                if unpaid.is_empty() && at == start && !walk.is_empty() {
                    break;
                }
                let leg = self.shortest(at, |step| {
                    step.weight().0.pays.iter().any(|debt| unpaid.contains(debt))
                        || unpaid.is_empty() && step.target() == start
                })?;
                for debt in leg.iter().flat_map(|step| &step.weight().0.pays) {
                    unpaid.remove(debt);
                }
                walk.extend(leg);
            }
            let accounts = || walk.iter().map(|step| &step.weight().0);
            let paid: HashSet<&Debt> = accounts().flat_map(|account| &account.pays).collect();
            let before = due.len();
            due.extend(accounts().flat_map(|it| &it.owes).filter(|debt| !paid.contains(debt)));
            if due.len() == before {
                return Some(walk.iter().map(|step| step.weight().1).collect());
            }
        }
    }

    /// The shortest walk from `start` whose last step is `wanted`.
    fn shortest(&self, start: NodeIndex, wanted: impl Fn(Step) -> bool) -> Option<Vec<Step<'_>>> {
        let mut reached_by: HashMap<NodeIndex, Step> = HashMap::default();
        let mut waiting = VecDeque::from([start]);
        while let Some(node) = waiting.pop_front() {
            // In the order in which they were found, which has those with few moves first.
            for step in self.0.edges(node).collect::<Vec<_>>().into_iter().rev() {
                if wanted(step) {
                    let before = |step: &Step| reached_by.get(&step.source()).copied();
                    let mut walk: Vec<_> = std::iter::successors(Some(step), before).collect();
                    walk.reverse();
                    return Some(walk);
                }
                if step.target() != start && !reached_by.contains_key(&step.target()) {
                    reached_by.insert(step.target(), step);
                    waiting.push_back(step.target());
                }
            }
        }
        None
    }
}
