//! Couvreur's search for an accepting component ("On-the-fly verification of linear temporal
//! logic"), on exact zones, and able to pause.
//!
//! The one subsumption that is sound here is by a state that is *spent*: all that it leads to has
//! been searched in vain, and a smaller zone leads to no more (Laarman, Olesen, Dalsgaard, Larsen
//! and van de Pol, "Multi-core emptiness checking of timed Büchi automata using inclusion
//! abstraction").

use tockwise_zone::Width;

use super::known::{Arc, Credit, Known};
use crate::graph::Graph;
use crate::halt::Halt;
use crate::resources::Holding;
use crate::session::Session;
use crate::space::Space;
use crate::watch::{Watch, WatchedGraph, marks};

/// The number of a state that has not been visited; of one that is spent; and of one that is
/// finished, but leads to the goal. A state of an open component has its place in `open`, plus 1.
const UNSEEN: u32 = 0;
const SPENT: u32 = u32::MAX;
const LEADS_TO_GOAL: u32 = u32::MAX - 1;

/// How a search stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Paused,
    /// There is no accepting cycle from where it started.
    Exhausted,
    Found,
}

pub(crate) struct CycleSearch<'s, W: Width> {
    session: &'s Session<'s>,
    pub(super) known: Known<'s, W>,
    pub(super) needed: Credit,
    /// Whether a cycle counts only if it leads to a step marked as the goal.
    has_goal: bool,
    numbers: Vec<u32>,
    /// The states whose components are still open, oldest first.
    open: Vec<u32>,
    roots: Vec<Root>,
    /// How many of `roots` are known to lead to the goal, and the first that is accepting.
    leading: usize,
    accepting: Option<usize>,
    /// The depth-first path: each state's number, and how many of `pending` are not its own.
    path: Vec<(u32, usize)>,
    pending: Vec<Arc>,
    /// The steps from where it started.
    pub(super) entrances: Vec<Arc>,
    pub(crate) explored: u64,
    holding: Holding<'s>,
    bytes: usize,
}

/// The oldest state of an open component.
struct Root {
    number: u32,
    /// That of the step into it, and that of the steps within the component.
    entering: Credit,
    inner: Credit,
}

impl<'s, W: Width> CycleSearch<'s, W> {
    pub(crate) fn new(
        session: &'s Session<'s>,
        space: &'s Space<'s>,
        watch: &'s Watch<'s>,
    ) -> Self {
        let mut graph = WatchedGraph::new(space, watch);
        graph.become_strict();
        let processes = if watch.runs.fair { session.network.processes.len() } else { 0 };
        let words = processes.div_ceil(64);
        Self {
            session,
            known: Known::new(graph, words),
            needed: Credit::new(watch.needed_marks(true), words, 0..processes),
            has_goal: watch.growing.is_some(),
            numbers: Vec::new(),
            open: Vec::new(),
            roots: Vec::new(),
            leading: 0,
            accepting: None,
            path: Vec::new(),
            pending: Vec::new(),
            entrances: Vec::new(),
            explored: 0,
            holding: session.resources.holding(),
            bytes: 0,
        }
    }

    /// Starts again, keeping what is spent: from the successors of a state, or else from the roots.
    pub(crate) fn start(&mut self, state: Option<(&[u32], &[u32])>) -> Result<(), Halt> {
        if let Some((key, zone)) = state {
            self.known.graph.load(key, zone)?;
        }
        self.push_steps(state.is_none())?;
        self.entrances = self.pending.iter().rev().cloned().collect();
        Ok(())
    }

    /// Goes on for at most `budget` more states.
    pub(crate) fn run(&mut self, mut budget: u64) -> Result<Status, Halt> {
        while !self.has_found() {
            if self.path.last().is_some_and(|&(_, others)| self.pending.len() == others) {
                self.finish();
                continue;
            }
            if budget == 0 {
                return Ok(Status::Paused);
            }
            let Some(arc) = self.pending.pop() else {
                return Ok(Status::Exhausted);
            };
            if arc.credit.marks & marks::GOAL != 0 {
                self.leading = self.roots.len();
            }
            match self.numbers[arc.target as usize] {
                SPENT => {}
                LEADS_TO_GOAL => self.leading = self.roots.len(),
                UNSEEN => {
                    budget -= 1;
                    self.visit(arc)?;
                }
                number => self.merge(number, arc.credit),
            }
        }
        Ok(Status::Found)
    }

    fn has_found(&self) -> bool {
        self.accepting.is_some_and(|root| !self.has_goal || root < self.leading)
    }

    fn visit(&mut self, arc: Arc) -> Result<(), Halt> {
        self.explored += 1;
        if self.explored.is_multiple_of(16) {
            self.account()?;
        }
        self.open.push(arc.target);
        let number = self.open.len() as u32;
        self.numbers[arc.target as usize] = number;
        self.roots.push(Root { number, entering: arc.credit, inner: Credit::default() });
        self.path.push((number, self.pending.len()));
        self.known.load(arc.target)?;
        self.push_steps(false)
    }

    /// The first successor goes on top.
    fn push_steps(&mut self, from_start: bool) -> Result<(), Halt> {
        let (others, subsumption) =
            (self.pending.len(), self.session.settings.techniques.subsumption);
        let is_spent = |node: u32| subsumption && self.numbers.get(node as usize) == Some(&SPENT);
        self.known.steps(from_start, is_spent, &mut self.pending)?;
        self.pending[others..].reverse();
        self.numbers.resize(self.known.shard.nodes.len(), UNSEEN);
        Ok(())
    }

    /// A step back to the open state `number` makes one component of all since.
    fn merge(&mut self, number: u32, mut credit: Credit) {
        while let Some(root) = self.roots.pop_if(|root| root.number > number) {
            credit.add(&root.entering);
            credit.add(&root.inner);
        }
        let top = self.roots.len() - 1;
        self.leading = self.leading.min(top + 1);
        self.roots[top].inner.add(&credit);
        if self.roots[top].inner.covers(&self.needed) {
            self.accepting = Some(self.accepting.map_or(top, |first| first.min(top)));
        }
    }

    /// Backs out of the last state of the path, and closes its component if it is the oldest there.
    fn finish(&mut self) {
        let Some((number, _)) = self.path.pop() else {
            return;
        };
        if self.roots.pop_if(|root| root.number == number).is_some() {
            let closed = if self.roots.len() < self.leading { LEADS_TO_GOAL } else { SPENT };
            self.open
                .drain(number as usize - 1..)
                .for_each(|node| self.numbers[node as usize] = closed);
            self.leading = self.leading.min(self.roots.len());
            self.accepting = self.accepting.filter(|&root| root < self.roots.len());
        }
    }

    fn account(&mut self) -> Result<(), Halt> {
        let stacks = size_of_val(&self.roots[..])
            + size_of_val(&self.path[..])
            + size_of_val(&self.pending[..]);
        let bytes = self.known.shard.bytes() + 4 * (self.numbers.len() + self.open.len()) + stacks;
        self.holding.resize(std::mem::replace(&mut self.bytes, bytes), bytes);
        self.session.poll()
    }

    /// Whether a state's component is open, and whether it is the accepting one that was found.
    pub(super) fn place(&self, node: u32) -> Option<bool> {
        let number =
            *self.numbers.get(node as usize).filter(|&&n| UNSEEN < n && n < LEADS_TO_GOAL)?;
        Some(number >= self.roots[self.accepting?].number)
    }
}
