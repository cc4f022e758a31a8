//! The symbolic states found so far, in shards.
//!
//! A discrete state belongs to the shard that its hash picks, and only the thread that holds a
//! shard touches it. Threads bring it states in batches, so locks are few and misses overlap.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use tockwise_ir::Statistics;
use tockwise_zone::Width;

use super::batch::Batch;
use super::shard::{Inbox, Shard};
use crate::session::Halt;

/// A stored symbolic state, or one that was stored once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(pub(super) u32);

impl NodeId {
    /// The parent of the roots.
    pub(crate) const START: Self = Self(u32::MAX);
}

#[derive(Debug)]
pub(crate) struct Store<W> {
    shards: Vec<Aligned<Mutex<Shard<W>>>>,
    shard_bits: u32,
    bytes: AtomicU64,
}

/// Keeps neighbours off each other's cache lines.
#[derive(Debug)]
#[repr(align(128))]
struct Aligned<T>(T);

impl<W: Width> Store<W> {
    pub(super) fn new(key_words: usize, threads: usize, subsumption: bool) -> Self {
        let count = (8 * threads).next_power_of_two().clamp(16, 1024);
        let shard = |_| Aligned(Mutex::new(Shard::new(key_words, subsumption)));
        Self {
            shards: (0..count).map(shard).collect(),
            shard_bits: count.ilog2(),
            bytes: AtomicU64::new(0),
        }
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

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Empties `inbox` into a shard, unless another thread holds that and `patient` is false.
    /// Each state that is new goes to `added`, with its turn.
    pub(super) fn insert(
        &self,
        number: usize,
        inbox: &mut Inbox,
        patient: bool,
        added: &mut Vec<(u32, NodeId)>,
    ) -> Result<(), Halt> {
        let shard = if patient {
            Some(self.lock(number))
        } else {
            self.shards[number].0.try_lock().ok()
        };
        let Some(mut shard) = shard else {
            return Ok(());
        };
        if shard.is_full()
            || shard.nodes.len() + inbox.len() >= (u32::MAX >> self.shard_bits) as usize
        {
            return Err(Halt::StoreFull);
        }
        let before = shard.bytes();
        shard.insert(inbox, |node, turn| {
            added.push((turn, NodeId(node << self.shard_bits | number as u32)))
        });
        inbox.clear();
        self.bytes
            .fetch_add((shard.bytes() - before) as u64, Relaxed);
        Ok(())
    }

    /// Adds to `out` those of `nodes` that have not been replaced, each headed by its id.
    pub(super) fn fetch(&self, nodes: &[NodeId], out: &mut Batch<1>) {
        for run in nodes.chunk_by(|a, b| self.shard_of(a.0) == self.shard_of(b.0)) {
            let shard = self.lock(self.shard_of(run[0].0));
            run.iter()
                .for_each(|node| shard.prefetch_state(node.0 >> self.shard_bits));
            for node in run {
                if let Some((key, zone)) = shard.state(node.0 >> self.shard_bits) {
                    out.push([node.0], key, zone);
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
            positions.push(entry.position);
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
