//! One thread of an exploration: takes waiting states, expands them, and stores what is new.

use std::sync::atomic::Ordering::Relaxed;
use std::thread::Scope;

use tockwise_zone::Width;

use super::batch::{Batch, hash_key};
use super::frontier::Work;
use super::shard::Inbox;
use super::{NodeId, Search, Visitor};
use crate::Progress;
use crate::graph::{Graph, Leg, Sink, Successor};
use crate::session::Halt;

/// An outbox is sent to its shard when it has this many states or bytes.
const OUTBOX_STATES: usize = 64;
const OUTBOX_BYTES: usize = 16 << 10;
/// More threads start once a turn has this many states to spare.
const WORTH_THREADS: usize = 64;
/// Predicates are evaluated recursively.
const STACK_BYTES: usize = 64 << 20;

pub(super) struct Worker<'a, W: Width, V: Visitor<W>> {
    visitor: &'a V,
    graph: V::Graph,
    work: Work,
    states: Batch<1>,
    outboxes: Outboxes<'a, W>,
}

/// Successors, sorted by the shard that they are bound for.
struct Outboxes<'a, W> {
    search: &'a Search<'a, W>,
    by_shard: Vec<Inbox>,
    /// The states that the store has taken and the frontier has not, each with its turn.
    added: Vec<(u32, NodeId)>,
    parent: NodeId,
    position: u32,
    turn: u32,
}

impl<'a, W: Width, V: Visitor<W>> Worker<'a, W, V> {
    pub(super) fn new(search: &'a Search<'a, W>, visitor: &'a V, graph: V::Graph) -> Self {
        let key_words = graph.key_words();
        let outboxes = Outboxes {
            search,
            by_shard: (0..search.store.shards())
                .map(|_| Inbox::new(key_words))
                .collect(),
            added: Vec::new(),
            parent: NodeId::START,
            position: 0,
            turn: 0,
        };
        search.frontier.enlist();
        Self {
            visitor,
            graph,
            work: Work::default(),
            states: Batch::new(key_words),
            outboxes,
        }
    }

    /// Starts from the roots, and calls in the other threads when there is enough to share.
    pub(super) fn lead<'scope>(mut self, scope: &'scope Scope<'scope, 'a>) {
        let (search, visitor) = (self.outboxes.search, self.visitor);
        if let Err(abort) = self.graph.roots(&mut self.outboxes) {
            search.stop(Some(abort.into()));
        }
        let mut helpers = search.session.settings.threads.get() - 1;
        self.run(|| {
            for _ in 0..std::mem::take(&mut helpers) {
                let help = move || Worker::new(search, visitor, visitor.graph()).run(|| {});
                // A thread that cannot start only costs time.
                _ = std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, help);
            }
        });
    }

    fn run(mut self, mut on_surplus: impl FnMut()) {
        let search = self.outboxes.search;
        loop {
            if !search
                .frontier
                .exchange(&mut self.outboxes.added, &mut self.work)
            {
                self.outboxes.send_all();
                if !search
                    .frontier
                    .rest(&mut self.outboxes.added, &mut self.work)
                {
                    return;
                }
            }
            if self.work.left_in_turn >= WORTH_THREADS {
                on_surplus();
            }
            if let Err(halt) = self.expand() {
                search.stop(Some(halt));
            }
        }
    }

    fn expand(&mut self) -> Result<(), Halt> {
        let search = self.outboxes.search;
        self.states.clear();
        search.store.fetch(&self.work.nodes, &mut self.states);
        let count = self.states.len() as u64;
        let explored = search.explored.fetch_add(count, Relaxed) + count;
        let waiting = self.work.waiting as u64;
        let bytes = search.store.bytes() + waiting * size_of::<NodeId>() as u64;
        search.session.monitor.publish(Progress {
            explored,
            waiting,
            bytes,
        });
        for (index, state) in self.states.iter().enumerate() {
            if index % 16 == 0 {
                search.session.poll(bytes)?;
            }
            let node = NodeId(state.header[0]);
            self.graph.load(state.key, state.zone)?;
            if self
                .visitor
                .visit(&mut self.graph, node, search)?
                .is_break()
                || search.stopping.load(Relaxed)
            {
                search.stop(None);
                break;
            }
            (self.outboxes.parent, self.outboxes.position) = (node, 0);
            self.outboxes.turn = self.work.turn;
            self.graph.successors(&mut self.outboxes)?;
        }
        Ok(())
    }
}

impl<W: Width, V: Visitor<W>> Drop for Worker<'_, W, V> {
    /// The others would wait for ever for a thread that has panicked.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.outboxes.search.stop(None);
        }
    }
}

impl<W: Width> Outboxes<'_, W> {
    fn send(&mut self, shard: usize, patient: bool) {
        let outbox = &mut self.by_shard[shard];
        if outbox.len() > 0
            && let Err(halt) = self
                .search
                .store
                .insert(shard, outbox, patient, &mut self.added)
        {
            outbox.clear();
            self.search.stop(Some(halt));
        }
    }

    fn send_all(&mut self) {
        for patient in [false, true] {
            (0..self.by_shard.len()).for_each(|shard| self.send(shard, patient));
        }
    }
}

impl<W: Width> Sink<W> for Outboxes<'_, W> {
    #[inline(always)]
    fn accept(&mut self, successor: Successor<W>, _: impl FnOnce() -> Vec<Leg>) {
        let hash = hash_key(successor.key);
        let shard = self.search.store.shard_of((hash >> 32) as u32);
        let turn = self
            .turn
            .wrapping_add(self.search.weights.of(successor.edges));
        let outbox = &mut self.by_shard[shard];
        outbox.pack(
            [hash as u32, self.parent.0, self.position, turn],
            &successor,
        );
        self.position += 1;
        if outbox.len() >= OUTBOX_STATES || outbox.bytes() >= OUTBOX_BYTES {
            let overdue = outbox.bytes() >= 4 * OUTBOX_BYTES;
            self.send(shard, overdue);
        }
    }

    fn fault(&mut self, _: impl FnOnce() -> Leg) {
        self.search.fault.get_or_init(|| self.parent);
    }
}
