//! The zone graph of a few automata side by side, built as far as it is needed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tockwise_zone::{Bound, Constraint, Limits as ClockLimits, Zone};

use super::timed::{Timed, TimedEdge, TimedPhase};
use crate::phases::Table;
use crate::phases::assertions::{Assertion, Assertions};
use crate::phases::limits::{Limits, Stop};

/// The clock that measures the current piece. Those of the automata follow it.
const PIECE: u32 = 1;

/// Some automata, and where the clocks of each start.
pub(super) struct Parts<'a> {
    pub(super) list: Vec<(&'a Timed, u32)>,
    /// The number of clocks in all.
    pub(super) clocks: usize,
}

impl<'a> Parts<'a> {
    pub(super) fn new(automata: &[&'a Timed]) -> Self {
        let mut clocks = PIECE;
        let list = automata.iter().map(|&automaton| {
            clocks += automaton.clocks;
            (automaton, clocks - automaton.clocks)
        });
        Self { list: list.collect(), clocks: clocks as usize }
    }

    /// The phase of each, with the offset of its clocks.
    pub(super) fn phases(&self, at: &[usize]) -> impl Iterator<Item = (&'a TimedPhase, u32)> {
        self.list.iter().zip(at).map(|(&(part, offset), &phase)| (&part.phases[phase], offset))
    }

    pub(super) fn invariant(&self, at: &[usize]) -> impl Iterator<Item = Constraint> {
        self.phases(at).flat_map(|(phase, offset)| shifted(&phase.invariant, offset))
    }
}

pub(super) fn shifted(tests: &[Constraint], offset: u32) -> impl Iterator<Item = Constraint> {
    let shift = move |clock| if clock == 0 { 0 } else { clock + offset };
    tests.iter().map(move |test| Constraint::new(shift(test.left), shift(test.right), test.bound))
}

/// The edges taken at one instant, each with the offset of its clocks.
pub(super) type Taken<'a> = Vec<(&'a TimedEdge, u32)>;

pub(super) struct Node {
    /// The number of its phases in [`Graph::states`].
    pub(super) state: usize,
    zone: Zone<i64>,
    /// The arc by which it was found.
    parent: Option<usize>,
    pub(super) depth: usize,
}

/// A move to a node whose zone is the successor or, if zones cover others, includes it.
pub(super) struct Arc<'a> {
    pub(super) source: usize,
    pub(super) target: usize,
    pub(super) taken: Taken<'a>,
}

/// What is known of one phase for each part.
pub(super) struct State {
    pub(super) assertion: Assertion,
    pub(super) nodes: Vec<usize>,
    limits: ClockLimits<i64>,
}

pub(super) struct Graph<'a> {
    pub(super) parts: &'a Parts<'a>,
    limits: Limits<'a>,
    /// Whether a zone stands for those that it includes. Its cycles may then be spurious.
    covering: bool,
    /// How many more steps it may take.
    fuel: usize,
    phases: Table<Vec<usize>>,
    pub(super) states: Vec<State>,
    pub(super) nodes: Vec<Node>,
    pub(super) arcs: Vec<Arc<'a>>,
    /// The nodes in which all parts can stay for ever.
    pub(super) resting: Vec<usize>,
    /// First the nodes with new phases, of those the nearest to rest, and then the shallowest.
    waiting: BinaryHeap<Reverse<[usize; 4]>>,
}

/// A move of the first few parts.
struct Move<'a> {
    source: Option<usize>,
    phases: Vec<usize>,
    taken: Taken<'a>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(parts: &'a Parts, covering: bool, fuel: usize, limits: Limits<'a>) -> Self {
        let (phases, states, nodes, arcs, resting, waiting) = Default::default();
        Self { parts, limits, covering, fuel, phases, states, nodes, arcs, resting, waiting }
    }

    pub(super) fn phases(&self, node: usize) -> &[usize] {
        &self.phases[self.nodes[node].state]
    }

    /// Whether some move was left out for want of fuel.
    pub(super) fn ran_dry(&self) -> bool {
        self.fuel == 0
    }

    /// The arcs from an initial node to `node`, and that initial node.
    pub(super) fn path_to(&self, mut node: usize) -> (usize, Vec<usize>) {
        let mut path = Vec::new();
        while let Some(arc) = self.nodes[node].parent {
            path.push(arc);
            node = self.arcs[arc].source;
        }
        path.reverse();
        (node, path)
    }

    /// Adds the initial nodes.
    pub(super) fn start(&mut self, assertions: &mut Assertions) -> Result<(), Stop> {
        if self.parts.clocks > Zone::<i64>::MAX_CLOCKS {
            return Err(Stop::TooLarge);
        }
        self.expand(None, &Zone::origin(self.parts.clocks), assertions)
    }

    /// Adds the successors of one more node. Gives false if it cannot.
    pub(super) fn advance(&mut self, assertions: &mut Assertions) -> Result<bool, Stop> {
        let Some(Reverse([.., node])) = self.waiting.pop().filter(|_| !self.ran_dry()) else {
            return Ok(false);
        };
        self.expand(Some(node), &self.nodes[node].zone.clone(), assertions)?;
        Ok(true)
    }

    fn expand(
        &mut self,
        source: Option<usize>,
        zone: &Zone<i64>,
        assertions: &mut Assertions,
    ) -> Result<(), Stop> {
        let mut partial = Move { source, phases: Vec::new(), taken: Vec::new() };
        self.complete(&mut partial, Assertion::TRUE, zone, assertions)
    }

    /// Tries each way for the remaining parts to stay or move.
    fn complete(
        &mut self,
        partial: &mut Move<'a>,
        assertion: Assertion,
        zone: &Zone<i64>,
        assertions: &mut Assertions,
    ) -> Result<(), Stop> {
        if self.ran_dry() {
            return Ok(());
        }
        self.fuel -= 1;
        if self.fuel.is_multiple_of(256) {
            let per_node = 8 * (self.parts.clocks + 4).pow(2) + size_of::<Node>();
            self.limits
                .hold(self.nodes.len() * per_node + self.arcs.len() * 4 * size_of::<Arc>())?;
        }
        let Some(&(part, offset)) = self.parts.list.get(partial.phases.len()) else {
            if partial.source.is_none() || !partial.taken.is_empty() {
                self.arrive(partial, assertion, zone.clone());
            }
            return Ok(());
        };
        let current = partial.source.map(|node| self.phases(node)[partial.phases.len()]);
        let initial = part.initial.iter().filter(|_| current.is_none()).map(|(phase, _)| *phase);
        let edges = current.into_iter().flat_map(|phase| &part.phases[phase].edges);
        let staying = initial.chain(current).map(|phase| (phase, None));
        for (target, edge) in staying.chain(edges.map(|edge| (edge.target, Some(edge)))) {
            let Some(assertion) = assertions.and(assertion, part.phases[target].assertion)? else {
                continue;
            };
            let mut narrowed = None;
            if let Some(edge) = edge.filter(|edge| !edge.guard.is_empty())
                && !narrowed.insert(zone.clone()).constrain_all(shifted(&edge.guard, offset))
            {
                continue;
            }
            let taken_before = partial.taken.len();
            partial.taken.extend(edge.map(|edge| (edge, offset)));
            partial.phases.push(target);
            self.complete(partial, assertion, narrowed.as_ref().unwrap_or(zone), assertions)?;
            partial.phases.pop();
            partial.taken.truncate(taken_before);
        }
        Ok(())
    }

    /// Finishes a move whose guards hold in `zone`, and lets a positive time pass.
    fn arrive(&mut self, whole: &Move<'a>, assertion: Assertion, mut zone: Zone<i64>) {
        let Move { source, phases, taken } = whole;
        for clock in resets(taken).chain([PIECE]) {
            zone.assign(clock, 0, 0);
        }
        if !zone.constrain_all(self.parts.invariant(phases)) {
            return;
        }
        zone.elapse(&[]);
        let positive = Constraint::new(0, PIECE, Bound::strict(0));
        if !zone.constrain_all(self.parts.invariant(phases).chain([positive])) {
            return;
        }
        let number = self.state(phases, assertion);
        let state = &mut self.states[number];
        if !zone.settle(&state.limits, false) {
            return;
        }
        zone.extrapolate(&state.limits);
        let known = state.nodes.iter().copied().find(|&node| {
            let other = &self.nodes[node].zone;
            other.includes(&zone) && (self.covering || zone.includes(other))
        });
        self.fuel = self.fuel.saturating_sub(state.nodes.len() / 16);
        let target = known.unwrap_or(self.nodes.len());
        if known.is_none() {
            let depth = source.map_or(0, |source| self.nodes[source].depth + 1);
            let distance = self.parts.phases(phases).map(|(phase, _)| phase.distance).sum();
            self.waiting.push(Reverse([state.nodes.len(), distance, depth, target]));
            state.nodes.push(target);
            let parent = source.map(|_| self.arcs.len());
            self.nodes.push(Node { state: number, zone, parent, depth });
            if self.parts.phases(phases).all(|(phase, _)| phase.can_rest()) {
                self.resting.push(target);
            }
        }
        self.arcs.extend(source.map(|source| Arc { source, target, taken: taken.clone() }));
    }

    fn state(&mut self, phases: &[usize], assertion: Assertion) -> usize {
        self.phases.get_index_of(phases).unwrap_or_else(|| {
            let mut limits = ClockLimits::new(self.parts.clocks);
            for (phase, offset) in self.parts.phases(phases) {
                (offset + 1..).zip(&phase.limits).for_each(|(at, &limit)| limits.set(at, limit));
            }
            self.states.push(State { assertion, nodes: Vec::new(), limits });
            self.phases.insert_full(phases.to_vec()).0
        })
    }
}

pub(super) fn guard(taken: &Taken) -> impl Iterator<Item = Constraint> {
    taken.iter().flat_map(|&(edge, offset)| shifted(&edge.guard, offset))
}

pub(super) fn resets(taken: &Taken) -> impl Iterator<Item = u32> {
    taken.iter().flat_map(|&(edge, offset)| edge.resets.iter().map(move |clock| clock + offset))
}
