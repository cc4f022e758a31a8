//! The exact states that a search for cycles has met, numbered, and the steps between them.

use tockwise_ir::Id;
use tockwise_semantics::Program;
use tockwise_zone::{Inclusion, Width};

use crate::explore::{Batch, Candidate, Interned, Overlap, Shard, hash_key};
use crate::graph::{Graph, Leg, Sink, Successor};
use crate::halt::Halt;
use crate::watch::WatchedGraph;

/// What a step, or a set of steps, contributes to a cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Credit {
    pub(super) marks: u32,
    /// One bit for each process that has had its due, or none at all without fairness.
    pub(super) served: Box<[u64]>,
}

impl Credit {
    pub(super) fn add(&mut self, other: &Self) {
        self.marks |= other.marks;
        if self.served.is_empty() {
            self.served.clone_from(&other.served);
        }
        self.served.iter_mut().zip(&other.served).for_each(|(own, other)| *own |= other);
    }

    pub(super) fn covers(&self, needed: &Self) -> bool {
        let word = |index: usize| self.served.get(index).copied().unwrap_or(0);
        self.marks & needed.marks == needed.marks
            && needed.served.iter().enumerate().all(|(index, &bits)| word(index) & bits == bits)
    }

    /// Whether `other` has something `needed` that this lacks.
    pub(super) fn gains(&self, other: &Self, needed: &Self) -> bool {
        let word = |index: usize| self.served.get(index).copied().unwrap_or(0);
        other.marks & needed.marks & !self.marks != 0
            || other.served.iter().enumerate().any(|(index, bits)| bits & !word(index) != 0)
    }

    /// With these marks, and these of `words * 64` processes served.
    pub(super) fn new(marks: u32, words: usize, processes: impl Iterator<Item = usize>) -> Self {
        let mut served: Box<[u64]> = vec![0; words].into();
        if words > 0 {
            processes.for_each(|process| served[process / 64] |= 1 << (process % 64));
        }
        Self { marks, served }
    }
}

/// A step to a numbered state.
#[derive(Clone, Debug)]
pub(super) struct Arc {
    pub(super) target: u32,
    pub(super) credit: Credit,
}

pub(super) struct Known<'s, W: Width> {
    pub(super) graph: WatchedGraph<'s, W>,
    pub(super) shard: Shard<W>,
    /// The state being expanded.
    current: Batch<0>,
    collector: Collector<'s>,
}

struct Collector<'s> {
    program: &'s Program<'s>,
    words: usize,
    states: Batch<0>,
    credits: Vec<Credit>,
}

impl<W: Width> Sink<W> for Collector<'_> {
    fn accept(&mut self, successor: Successor<W>, _: impl FnOnce() -> Vec<Leg>) {
        let label = successor.label;
        let movers = label.edges.iter().map(|&edge| self.program.jump(edge).edge.process.index());
        let served = movers.chain(label.excused.iter().map(|&process| process as usize));
        self.credits.push(Credit::new(label.marks, self.words, served));
        self.states.pack([], &successor);
    }

    /// The exploration that goes with every search for cycles reports faults.
    fn fault(&mut self, _: impl FnOnce() -> Leg) {}
}

impl<'s, W: Width> Known<'s, W> {
    /// `words` is the length of [`Credit::served`].
    pub(super) fn new(graph: WatchedGraph<'s, W>, words: usize) -> Self {
        let (key_words, program) = (graph.key_words(), &graph.source.space.program);
        let collector =
            Collector { program, words, states: Batch::new(key_words), credits: Vec::new() };
        Self { graph, shard: Shard::new(key_words), current: Batch::new(key_words), collector }
    }

    /// Goes to a numbered state.
    pub(super) fn load(&mut self, node: u32) -> Result<(), Halt> {
        let (key, zone) = self.shard.state(node).expect("exact states are never replaced");
        self.current.clear();
        self.current.push([], key, zone);
        Ok(self.current.iter().try_for_each(|state| self.graph.load(state.key, state.zone))?)
    }

    /// Appends the steps from the current state, or from before the roots, in order. A larger
    /// state for which `is_spent` holds stands for a target.
    pub(super) fn steps(
        &mut self,
        from_start: bool,
        is_spent: impl Fn(u32) -> bool,
        arcs: &mut Vec<Arc>,
    ) -> Result<(), Halt> {
        self.collector.states.clear();
        if from_start {
            self.graph.roots(&mut self.collector)?;
        } else {
            self.graph.successors(&mut self.collector)?;
        }
        if self.shard.is_full() {
            return Err(Halt::StoreFull);
        }
        for (state, credit) in self.collector.states.iter().zip(self.collector.credits.drain(..)) {
            let (key, zone, zone_len) = (state.key, state.zone, state.zone_len);
            let candidate = Candidate {
                hash: hash_key(key) as u32,
                parent: 0,
                position: 0,
                key,
                zone,
                zone_len,
            };
            let decide = |stored, inclusion| match inclusion {
                Inclusion::Larger if is_spent(stored) => Overlap::Absorb,
                _ => Overlap::KeepBoth,
            };
            let (Interned::New(target) | Interned::Known(target)) =
                self.shard.intern(candidate, decide);
            arcs.push(Arc { target, credit });
        }
        Ok(())
    }
}
