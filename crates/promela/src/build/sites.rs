//! The locations of a proctype: one for each way in which a process can be at a node.

use tockwise_ir::{Id, LocationId};

use crate::ast::ProcessKind;
use crate::flow::{Graph, Node};
use crate::program::{Action, ProctypeId, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// Any process may move.
    Waiting,
    /// No other process may move. It is also how a never claim reads the initial state.
    Holding,
    /// The never claim is about to read the state.
    Ticking,
}

#[derive(Debug)]
pub(super) struct Sites {
    /// The node and the mode of each location.
    pub all: Vec<(usize, Mode)>,
    /// By node and mode.
    locations: Vec<[Option<LocationId>; 3]>,
    /// Whether something besides its statements can block a process.
    restrained: bool,
}

impl Sites {
    /// The first is where a process starts.
    pub fn new(program: &Program, id: ProctypeId, graph: &Graph, watched: bool) -> Self {
        let proctype = &program[id];
        let bounded = program.steps().any(|step| !step.within.is_empty());
        let restrained =
            bounded || proctype.provided.is_some() || program.uses.priorities.is_some();
        let mut sites =
            Self { all: Vec::new(), locations: vec![[None; 3]; graph.nodes.len()], restrained };
        let is_claim = proctype.kind == ProcessKind::Never;
        if is_claim && graph.entry != Graph::END {
            sites.add(graph.entry, Mode::Holding);
        } else {
            sites.add(graph.entry, Mode::Waiting);
        }
        if is_claim {
            sites.add(Graph::END, Mode::Waiting);
        } else if program.runs().any(|run| run.proctype == id) {
            sites.add(Graph::DORMANT, Mode::Waiting);
        }
        let mut done = 0;
        while let Some(&(at, mode)) = sites.all.get(done) {
            done += 1;
            let node = &graph.nodes[at];
            for transition in &node.transitions {
                let hands_over = program.has_rendezvous()
                    && !transition.in_d_step
                    && matches!(transition.step.action, Action::Send { .. });
                if transition.keeps_control {
                    sites.add(transition.target, Mode::Holding);
                }
                if !transition.keeps_control || hands_over {
                    sites.add(transition.target, Mode::Waiting);
                }
            }
            if mode == Mode::Holding && !is_claim && !node.in_d_step && sites.can_block(node) {
                sites.add(at, Mode::Waiting);
            }
        }
        if watched && !is_claim {
            let waiting = sites.all.clone().into_iter().filter(|&(_, mode)| mode == Mode::Waiting);
            waiting.for_each(|(node, _)| sites.add(node, Mode::Ticking));
        }
        sites
    }

    fn add(&mut self, node: usize, mode: Mode) {
        self.locations[node][mode as usize].get_or_insert_with(|| {
            self.all.push((node, mode));
            LocationId::new(self.all.len() - 1)
        });
    }

    pub fn can_block(&self, node: &Node) -> bool {
        self.restrained
            || !node.transitions.iter().any(|it| it.step.never_blocks() && it.gate.is_empty())
    }

    pub fn find(&self, node: usize, mode: Mode) -> Option<LocationId> {
        self.locations[node][mode as usize]
    }

    pub fn get(&self, node: usize, mode: Mode) -> LocationId {
        self.find(node, mode).expect("each site that an edge leads to has a location")
    }

    /// Where a step ends that lets go of control.
    pub fn released(&self, node: usize) -> LocationId {
        self.find(node, Mode::Ticking).unwrap_or_else(|| self.get(node, Mode::Waiting))
    }

    /// Every location of `node`.
    pub fn copies(&self, node: usize) -> impl Iterator<Item = LocationId> {
        self.locations[node].into_iter().flatten()
    }
}
