//! One thread's successors, sorted by the shard that they are bound for.

use tockwise_zone::Width;

use super::batch::hash_key;
use super::folding::Folder;
use super::store::{HIDDEN, Inbox, Receipts, TRANSIENT};
use super::{NodeId, Search};
use crate::graph::{Leg, Sink, Successor};
use crate::order::Weights;
use crate::{Keep, Order, Representation};

/// An outbox is sent to its shard when it has this many states or bytes.
const STATES: usize = 64;
const BYTES: usize = 16 << 10;

pub(super) struct Outboxes<'a, W> {
    pub(super) search: &'a Search<'a, W>,
    weights: &'a Weights,
    /// Which states stay in the store; none under bit-state hashing.
    keep: Option<Keep>,
    by_shard: Vec<Inbox>,
    flat: bool,
    pub(super) folder: Option<Folder<'a>>,
    pub(super) receipts: Receipts,
    shuffler: fastrand::Rng,
    parent: NodeId,
    position: u32,
    turn: u32,
}

impl<'a, W: Width> Outboxes<'a, W> {
    pub(super) fn new(search: &'a Search<'a, W>, weights: &'a Weights, links: bool) -> Self {
        let settings = &search.session.settings;
        let hashed = matches!(settings.representation, Representation::BitState(_));
        Self {
            search,
            weights,
            keep: (!hashed).then_some(settings.keep),
            by_shard: (0..search.store.shards())
                .map(|_| Inbox::new(search.store.key_words))
                .collect(),
            flat: search.store.is_flat(),
            folder: search.store.folder(),
            receipts: Receipts { added: Vec::new(), links: links.then(Vec::new) },
            shuffler: fastrand::Rng::with_seed(if let Order::Random(seed) = search.order {
                seed
            } else {
                0
            }),
            parent: NodeId::START,
            position: 0,
            turn: 0,
        }
    }

    /// Gets ready for the successors of `parent`, whose turn it is.
    #[inline]
    pub(super) fn begin(&mut self, parent: NodeId, turn: u32) {
        (self.parent, self.position, self.turn) = (parent, 0, turn);
    }

    fn send(&mut self, shard: usize, patient: bool) {
        let outbox = &mut self.by_shard[shard];
        if outbox.len() == 0 {
            return;
        }
        // One state alone can have more successors than the memory limit allows for.
        let allowed = if outbox.bytes() >= BYTES { self.search.session.poll() } else { Ok(()) };
        let store = &self.search.store;
        if let Err(halt) =
            allowed.and_then(|()| store.insert(shard, outbox, patient, &mut self.receipts))
        {
            outbox.clear();
            self.search.stop(Some(halt));
        }
    }

    pub(super) fn send_all(&mut self) {
        for patient in [false, true] {
            (0..self.by_shard.len()).for_each(|shard| self.send(shard, patient));
        }
    }

    #[inline(always)]
    fn turn_of(&mut self, edges: &[u32]) -> u32 {
        match self.search.order {
            Order::Topological => self.turn.saturating_add(self.weights.of(edges)),
            Order::BreadthFirst => self.turn.saturating_add(u32::from(!edges.is_empty())),
            Order::DepthFirst => self.position,
            Order::Random(_) => self.shuffler.u32(..),
        }
    }

    #[inline(always)]
    fn keeps(&self, successor: &Successor<W>) -> bool {
        let edges = successor.label.edges;
        self.keep.is_some_and(|keep| {
            keep == Keep::All
                || keep == Keep::Stable && successor.may_delay
                || edges.is_empty()
                || self.weights.begins_round(edges)
        })
    }
}

impl<W: Width> Sink<W> for Outboxes<'_, W> {
    #[inline(always)]
    fn accept(&mut self, successor: Successor<W>, _: impl FnOnce() -> Vec<Leg>) {
        let root;
        let key = match self.folder.as_mut().map(|folder| folder.fold(successor.key)) {
            None => successor.key,
            Some(Ok(folded)) => {
                root = folded;
                &root
            }
            Some(Err(halt)) => return self.search.stop(Some(halt)),
        };
        let hash = hash_key(key);
        let shard = self.search.store.shard_of((hash >> 32) as u32);
        let (parent, turn) = (self.parent.0, self.turn_of(successor.label.edges));
        let header = |position| [hash as u32, parent, position, turn, successor.label.marks];
        if self.flat {
            self.by_shard[shard].push_key(header(if successor.hidden { HIDDEN } else { 0 }), key);
        } else {
            let transient = if self.keeps(&successor) { 0 } else { TRANSIENT };
            self.by_shard[shard].pack(header(self.position | transient), &successor);
        }
        let outbox = &self.by_shard[shard];
        self.position += 1;
        if outbox.len() >= STATES || outbox.bytes() >= BYTES {
            let overdue = outbox.bytes() >= 4 * BYTES;
            self.send(shard, overdue);
        }
    }

    fn fault(&mut self, _: impl FnOnce() -> Leg) {
        self.search.fault.get_or_init(|| self.parent);
    }
}
