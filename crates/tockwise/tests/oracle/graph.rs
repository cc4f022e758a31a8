//! The reachable regions of a network, and the moves and delays between them.
//!
//! Regions mean nothing once clocks stop. The graph then has only the runs whose delays are whole.

use std::collections::{HashMap, HashSet};

use tockwise::ir::{Expr, Id, Network, Predicate, State};
use tockwise_audit::{Interpreter, Move};

use crate::region::{Horizon, Region, Scale};

/// A reachable region.
pub struct Node {
    pub state: State,
    pub clocks: Vec<i64>,
    /// Its unblocked moves that are not faulty.
    pub moves: Vec<Jump>,
    /// Whether it has a faulty one too.
    pub faulty: bool,
    /// A bit for each process that is part of an unblocked move.
    pub enabled: u64,
    /// Whether any time can pass.
    pub waits: bool,
    /// The next region that time leads to.
    pub later: Option<usize>,
}

/// A move between regions.
pub struct Jump {
    pub target: usize,
    /// A bit for each process that takes part.
    pub movers: u64,
    /// The clocks afterwards, with the fractions of the source region.
    pub clocks: Vec<i64>,
}

pub struct Graph<'a> {
    interpreter: Interpreter<'a>,
    whole_delays: bool,
    pub scale: Scale,
    pub processes: usize,
    pub nodes: Vec<Node>,
    pub initial: Vec<usize>,
    pub starts_faulty: bool,
}

/// Numbers things in the order in which they are met.
pub struct Numbering<T> {
    numbers: HashMap<T, usize>,
    pub met: Vec<T>,
}

impl<T: Clone + Eq + std::hash::Hash> Numbering<T> {
    pub fn new() -> Self {
        Self { numbers: HashMap::new(), met: Vec::new() }
    }

    pub fn number(&mut self, thing: T) -> usize {
        *self.numbers.entry(thing).or_insert_with_key(|thing| {
            self.met.push(thing.clone());
            self.met.len() - 1
        })
    }
}

impl<'a> Graph<'a> {
    /// The graph of `network`, unless it has more than `most` regions or no way to start.
    pub fn explore(network: &'a Network, horizon: Horizon, most: usize) -> Option<Self> {
        let interpreter = Interpreter::new(network);
        let scale = Scale::new(network.clocks.len(), horizon);
        let starts = interpreter.initial_states().unwrap();
        let mut regions = Numbering::new();
        let mut graph = Self {
            interpreter,
            whole_delays: network.has_stopwatches(),
            scale,
            processes: network.processes.len(),
            nodes: Vec::new(),
            initial: (starts.iter().flatten())
                .map(|state| regions.number(scale.region(state.clone())))
                .collect(),
            starts_faulty: starts.iter().any(Result::is_err),
        };
        while let Some(region) = regions.met.get(graph.nodes.len()).cloned() {
            if regions.met.len() > most {
                return None;
            }
            let node = graph.expand(region, &mut regions);
            graph.nodes.push(node);
        }
        (!starts.is_empty()).then_some(graph)
    }

    fn expand(&self, region: Region, regions: &mut Numbering<Region>) -> Node {
        let scale = self.scale;
        let state = scale.state(&region);
        let moves = self.interpreter.moves(&state).unwrap();
        let movers = |it: &Move| it.edges.iter().map(|at| 1 << at.process.index()).sum::<u64>();
        let after = |steps| self.interpreter.delay(&state, scale.time(steps)).ok();
        let fractions = region.clocks.iter().map(|clock| clock % scale.unit);
        let to_next_region = match fractions.clone().min() {
            _ if self.whole_delays => scale.unit,
            Some(0) | None => 1,
            Some(_) => scale.unit - fractions.max().unwrap(),
        };
        Node {
            faulty: moves.iter().any(|it| it.successor.is_err()),
            enabled: moves.iter().fold(0, |all, it| all | movers(it)),
            waits: after(1).is_some(),
            later: after(to_next_region).map(|state| regions.number(scale.region(state))),
            moves: (moves.into_iter())
                .filter_map(|it| {
                    let movers = movers(&it);
                    let successor = it.successor.ok()?;
                    Some(Jump {
                        movers,
                        clocks: scale.steps(&successor),
                        target: regions.number(scale.region(successor)),
                    })
                })
                .collect(),
            clocks: region.clocks,
            state,
        }
    }

    pub fn discrete_states(&self) -> usize {
        let states = self.nodes.iter().map(|node| &node.state);
        let distinct: HashSet<_> = states.map(|it| (&it.locations, &it.values)).collect();
        distinct.len()
    }

    /// Whether `predicate` holds in each region; `None` where evaluating it is invalid.
    pub fn truth(&self, predicate: &Predicate) -> Vec<Option<bool>> {
        let holds = |node: &Node| self.interpreter.holds(&node.state, predicate).unwrap().ok();
        self.nodes.iter().map(holds).collect()
    }

    /// The value of `expr` in each region; `None` where evaluating it is invalid.
    pub fn values(&self, expr: &Expr) -> Vec<Option<i32>> {
        let value = |node: &Node| self.interpreter.value(&node.state, expr).unwrap().ok();
        self.nodes.iter().map(value).collect()
    }
}
