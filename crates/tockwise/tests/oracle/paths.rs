//! The region graph as one whose infinite walks are the maximal paths, with marks on its steps.
//!
//! A path that idles is a cycle of delays, and a stuck region gets a loop. To see time diverge, a
//! region is paired with the *phase* of a metronome that ticks once in each unit of time: `2 * n`
//! if its fraction is the region's `n`th, counting from 0, and odd if it lies between two.

use tockwise::ir::{Buchi, Runs};

use crate::digraph::Digraph;
use crate::graph::{Graph, Node, Numbering};

/// The step is a move.
pub const MOVE: u64 = 1;
/// The metronome ticks at the end of the step.
pub const TICK: u64 = 2;
/// Free for a query to use.
pub const PASS: u64 = 4;
/// From this bit on, one for each process that the step treats fairly.
const FAIR: u32 = 3;
/// From this bit on, the acceptance sets of a Büchi automaton.
const SETS: u32 = 32;

pub struct Paths {
    /// How many vertices each region has, one after another.
    phases: usize,
    /// A bit for each process.
    everyone: u64,
    /// The targets and marks of the steps from each vertex.
    steps: Vec<Vec<(usize, u64)>>,
}

impl Paths {
    /// With one vertex for each region.
    pub fn untimed(graph: &Graph) -> Self {
        Self::new(graph, 1, |region, _| {
            let node = &graph.nodes[region];
            let moves = node.moves.iter().map(|it| (it.target, moving(it.movers)));
            moves.chain(node.later.map(|later| (later, 0))).collect()
        })
    }

    /// With a metronome.
    pub fn timed(graph: &Graph) -> Self {
        let scale = graph.scale;
        let phases = scale.unit as usize;
        Self::new(graph, phases, |region, phase| {
            let node = &graph.nodes[region];
            if phase > 2 * scale.fractions(&node.clocks).len() + 1 {
                return Vec::new();
            }
            let moves = node.moves.iter().map(|it| {
                let phase = phase_among(phase, &scale.fractions(&it.clocks));
                (it.target * phases + phase, moving(it.movers))
            });
            let delay = delay(graph, region, phase);
            let delay = delay.map(|(region, phase, marks)| (region * phases + phase, marks));
            moves.chain(delay).collect()
        })
    }

    fn new(graph: &Graph, phases: usize, from: impl Fn(usize, usize) -> Vec<(usize, u64)>) -> Self {
        let everyone = (1 << graph.processes) - 1;
        let steps = |vertex| {
            let node: &Node = &graph.nodes[vertex / phases];
            let mut steps = from(vertex / phases, vertex % phases);
            if node.enabled == 0 && node.later.is_none() {
                steps.push((vertex, 0));
            }
            for (_, marks) in &mut steps {
                *marks |= (everyone & !node.enabled) << FAIR;
            }
            steps
        };
        Self { phases, everyone, steps: (0..graph.nodes.len() * phases).map(steps).collect() }
    }

    /// The marks that a path which counts meets again and again.
    pub fn required(&self, runs: Runs) -> u64 {
        u64::from(runs.fair) * (self.everyone << FAIR) + u64::from(runs.non_zeno) * TICK
    }

    /// The steps that `label` keeps, given the regions at their ends and their marks.
    fn select(&self, label: impl Fn(usize, usize, u64) -> Option<u64>) -> Digraph {
        let mut selected = Digraph::new(self.steps.len());
        for (from, steps) in self.steps.iter().enumerate() {
            for &(to, marks) in steps {
                if let Some(label) = label(from / self.phases, to / self.phases, marks) {
                    selected.add(from, to, label);
                }
            }
        }
        selected
    }

    /// For each region, whether a path from it meets `required` again and again. `visit` gives the
    /// further marks of a region, or `None` for one that the path must avoid.
    pub fn lasting(&self, required: u64, visit: impl Fn(usize) -> Option<u64>) -> Vec<bool> {
        let selected = self.select(|from, _, marks| Some(marks | visit(from)?));
        let lasting = selected.lasting(required);
        let vertices = lasting[..self.steps.len()].iter();
        vertices.step_by(self.phases).copied().collect()
    }

    /// The walks from `starts` that stay `within` some regions, costing 1 for each step with `mark`.
    pub fn walks(
        &self,
        starts: impl IntoIterator<Item = usize>,
        within: impl Fn(usize) -> bool,
        mark: u64,
    ) -> Digraph {
        let mut walks =
            self.select(|_, to, marks| within(to).then_some((marks & mark != 0).into()));
        for region in starts.into_iter().filter(|&region| within(region)) {
            walks.start(region * self.phases, 0);
        }
        walks
    }

    /// Turns counts of ticks into regions, each with a time in halves: 5 is between 2 and 3.
    pub fn durations(&self, ticks: Vec<Option<u64>>) -> impl Iterator<Item = (usize, u64)> {
        ticks.into_iter().enumerate().filter_map(|(vertex, ticks)| {
            let halves = ticks?.saturating_mul(2) | u64::from(vertex % self.phases != 0);
            Some((vertex / self.phases, halves))
        })
    }

    /// Whether `buchi` accepts a path that counts. `letters` has the true atoms of each region.
    pub fn accepted(
        &self,
        initial: &[usize],
        buchi: &Buchi,
        letters: &[Option<u64>],
        runs: Runs,
    ) -> bool {
        let read = |state: u32, vertex: usize| {
            let letter = letters[vertex / self.phases];
            let edges = buchi.states[state as usize].iter();
            edges.filter(move |edge| letter.is_some_and(|letter| edge.admits(letter)))
        };
        // The flag says that the path has made its last move, so that each step reads a state.
        let mut product = Numbering::new();
        for vertex in initial.iter().map(|region| region * self.phases) {
            for edge in read(0, vertex) {
                product.number((vertex, edge.target, false));
            }
        }
        let mut arcs = Vec::new();
        let mut from = 0;
        while let Some(&(vertex, state, ended)) = product.met.get(from) {
            if !ended {
                arcs.push((from, product.number((vertex, state, true)), 0));
            }
            for &(to, marks) in &self.steps[vertex] {
                match (marks & MOVE != 0, ended) {
                    (false, false) => arcs.push((from, product.number((to, state, ended)), marks)),
                    (true, true) => {}
                    _ => arcs.extend(read(state, to).map(|edge| {
                        let marks = marks | PASS | u64::from(edge.marks) << SETS;
                        (from, product.number((to, edge.target, ended)), marks)
                    })),
                }
            }
            from += 1;
        }
        let mut graph = Digraph::new(product.met.len());
        for (from, to, marks) in arcs {
            graph.add(from, to, marks);
        }
        let sets = ((1 << buchi.sets) - 1) << SETS;
        (graph.lasting(self.required(runs) | PASS | sets)).contains(&true)
    }
}

fn moving(movers: u64) -> u64 {
    MOVE | movers << FAIR
}

/// The phase once only these fractions of the region are left.
fn phase_among(phase: usize, left: &[i64]) -> usize {
    match left.binary_search(&(phase as i64)) {
        _ if phase == 0 => 0,
        Ok(below) => 2 * below + 2,
        Err(below) => 2 * below + 1,
    }
}

/// The next region and phase that time leads to, with the marks of that step.
fn delay(graph: &Graph, region: usize, phase: usize) -> Option<(usize, usize, u64)> {
    let node = &graph.nodes[region];
    let last = 2 * graph.scale.fractions(&node.clocks).len();
    if node.clocks.iter().any(|it| it % graph.scale.unit == 0) {
        Some((node.later?, phase + 2, 0))
    } else if phase == 0 {
        node.waits.then_some((region, 1, 0))
    } else if phase > last {
        node.waits.then_some((region, 0, TICK))
    } else if phase == last {
        Some((node.later?, 0, TICK))
    } else {
        Some((node.later?, phase, 0))
    }
}
