//! The symbolic states found so far, in shards.
//!
//! A discrete state belongs to the shard that its hash picks, and only the thread that holds a
//! shard touches it. Threads bring it states in batches, so locks are few and misses overlap.

use std::sync::{Mutex, MutexGuard};

use tockwise_ir::Statistics;
use tockwise_zone::{Inclusion, Width};

use super::batch::Batch;
use super::bits::BitTable;
use super::shard::{Candidate, Interned, Overlap, Shard};
use crate::halt::Halt;
use crate::resources::Holding;
use crate::session::Session;
use crate::{Representation, TraceKind};

/// New states. Each comes with its hash, parent, position, turn and marks.
pub(super) type Inbox = Batch<5>;

/// Added to the position of a state that is dropped once it has been explored.
pub(super) const TRANSIENT: u32 = 1 << 31;

/// A stored symbolic state, or one that was stored once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(pub(crate) u32);

impl NodeId {
    /// The parent of the roots.
    pub(crate) const START: Self = Self(u32::MAX);
}

/// A step with marks, to the node that stands for its target. Without marks, `to` replaced `from`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) from: NodeId,
    pub(crate) to: NodeId,
    pub(crate) marks: u32,
}

/// What came of the states that one thread brought.
#[derive(Debug, Default)]
pub(super) struct Receipts {
    /// The new ones, each with its turn.
    pub(super) added: Vec<(u32, NodeId)>,
    /// Kept only by a search that asks for them.
    pub(super) links: Option<Vec<Link>>,
}

#[derive(Debug)]
pub(crate) struct Store<'a, W> {
    shards: Vec<Aligned<Mutex<Shard<W>>>>,
    shard_bits: u32,
    /// What becomes of a stored zone that is larger than a new one, and of one that is smaller.
    overlaps: [Overlap; 2],
    merges: bool,
    forgets: bool,
    bits: Option<BitTable>,
    pub(super) holding: Holding<'a>,
}

/// Keeps neighbours off each other's cache lines.
#[derive(Debug)]
#[repr(align(128))]
struct Aligned<T>(T);

impl<'a, W: Width> Store<'a, W> {
    pub(super) fn new(session: &Session<'a>, key_words: usize) -> Result<Self, Halt> {
        let (settings, holding) = (&session.settings, session.resources.holding());
        let count = settings.threads.get().clamp(2, 128).next_power_of_two() * 8;
        let merges = settings.representation == Representation::ConvexHull;
        let overlaps = match settings.trace {
            _ if !settings.techniques.subsumption && !merges => [Overlap::KeepBoth; 2],
            // The smaller zone is nearer to the start, and may still be waiting.
            TraceKind::Shortest if !merges => [Overlap::Absorb, Overlap::KeepBoth],
            _ => [Overlap::Absorb, Overlap::Replace],
        };
        let bits = match settings.representation {
            Representation::BitState(bytes) => Some(BitTable::new(bytes, session, &holding)?),
            _ => None,
        };
        Ok(Self {
            shards: (0..count).map(|_| Aligned(Mutex::new(Shard::new(key_words)))).collect(),
            shard_bits: count.ilog2(),
            overlaps,
            merges,
            forgets: !merges && (bits.is_some() || settings.keep != crate::Keep::All),
            bits,
            holding,
        })
    }

    pub(super) fn shards(&self) -> usize {
        self.shards.len()
    }

    /// The shard of a node, or of the upper half of a hash.
    #[inline(always)]
    pub(super) fn shard_of(&self, number: u32) -> usize {
        number as usize & (self.shards.len() - 1)
    }

    /// Waits for a shard by spinning at first: it is held for microseconds, less than a sleep takes.
    fn lock(&self, shard: usize) -> MutexGuard<'_, Shard<W>> {
        let mutex = &self.shards[shard].0;
        for _ in 0..200 {
            if let Ok(guard) = mutex.try_lock() {
                return guard;
            }
            (0..8).for_each(|_| std::hint::spin_loop());
        }
        mutex.lock().expect("no thread has panicked")
    }

    /// Empties `inbox` into a shard, unless another thread holds that and `patient` is false.
    pub(super) fn insert(
        &self,
        number: usize,
        inbox: &mut Inbox,
        patient: bool,
        receipts: &mut Receipts,
    ) -> Result<(), Halt> {
        let shard =
            if patient { Some(self.lock(number)) } else { self.shards[number].0.try_lock().ok() };
        let Some(mut shard) = shard else {
            return Ok(());
        };
        if shard.is_full()
            || shard.nodes.len() + inbox.len() >= (u32::MAX >> self.shard_bits) as usize
        {
            return Err(Halt::StoreFull);
        }
        let id = |node: u32| NodeId(node << self.shard_bits | number as u32);
        let held = |shard: &Shard<W>, receipts: &Receipts| {
            // A search for cycles later makes a second copy of the links.
            shard.bytes() + 2 * receipts.links.as_deref().map_or(0, size_of_val)
        };
        let before = held(&shard, receipts);
        shard.prefetch(inbox.iter().map(|state| state.header[0]));
        for state in inbox.iter() {
            let &[hash, parent, position, turn, marks] = state.header;
            let candidate = Candidate {
                hash,
                parent,
                position,
                key: state.key,
                zone: state.zone,
                zone_len: state.zone_len,
            };
            if self
                .bits
                .as_ref()
                .is_some_and(|bits| !bits.insert(state.key, &state.zone[..state.zone_len]))
            {
                continue;
            }
            let next = id(shard.nodes.len() as u32);
            let decide = |stored: u32, inclusion| {
                let overlap = self.overlaps[usize::from(inclusion == Inclusion::Smaller)];
                if let (Overlap::Replace, Some(links)) = (overlap, &mut receipts.links) {
                    links.push(Link { from: id(stored), to: next, marks: 0 });
                }
                overlap
            };
            let to = match shard.intern(candidate, decide) {
                Interned::Known(node) => id(node),
                Interned::New(node) => {
                    if self.merges {
                        shard.merge(node);
                    }
                    receipts.added.push((turn, next));
                    next
                }
            };
            if let (1.., Some(links)) = (marks, &mut receipts.links) {
                links.push(Link { from: NodeId(parent), to, marks });
            }
        }
        inbox.clear();
        self.holding.resize(before, held(&shard, receipts));
        Ok(())
    }

    /// Adds to `out` those of `nodes` that have not been replaced, each headed by its id.
    pub(crate) fn fetch(&self, nodes: &[NodeId], out: &mut Batch<1>) {
        for run in nodes.chunk_by(|a, b| self.shard_of(a.0) == self.shard_of(b.0)) {
            let mut shard = self.lock(self.shard_of(run[0].0));
            run.iter().for_each(|node| shard.prefetch_state(node.0 >> self.shard_bits));
            for (id, node) in run.iter().map(|id| (id.0, id.0 >> self.shard_bits)) {
                if let Some((key, zone)) = shard.state(node) {
                    out.push([id], key, zone);
                }
                if self.forgets && shard.nodes[node as usize].position & TRANSIENT != 0 {
                    shard.forget(node);
                }
            }
        }
    }

    /// The position of each step, from the roots on, of the path that first reached `node`.
    pub(crate) fn path_to(&self, mut node: NodeId) -> Vec<u32> {
        let mut positions = Vec::new();
        while node != NodeId::START {
            let entry =
                self.lock(self.shard_of(node.0)).nodes[(node.0 >> self.shard_bits) as usize];
            positions.push(entry.position & !TRANSIENT);
            node = NodeId(entry.parent);
        }
        positions.reverse();
        positions
    }

    /// The counts of what is stored.
    pub(super) fn statistics(&self) -> Statistics {
        let mut statistics = Statistics::default();
        for shard in (0..self.shards.len()).map(|shard| self.lock(shard)) {
            statistics.discrete_states += shard.discrete_states() as u64;
            statistics.stored_states += shard.zones as u64;
        }
        statistics
    }
}
