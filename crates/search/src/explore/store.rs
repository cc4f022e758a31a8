//! The symbolic states found so far, in shards.
//!
//! A discrete state belongs to the shard that its hash picks, and only the thread that holds a
//! shard touches it. Threads bring it states in batches, so locks are few and misses overlap.

use std::sync::{Mutex, MutexGuard};

use tockwise_ir::Statistics;
use tockwise_zone::{Inclusion, Width};

use super::batch::Batch;
use super::bits::BitTable;
use super::flat::FlatShard;
use super::folding::{Folder, Folding};
use super::shard::{Candidate, Interned, Overlap, Shard};
use crate::halt::Halt;
use crate::resources::Holding;
use crate::session::Session;
use crate::{Keep, Representation, TraceKind};

/// New states. Each comes with its hash, parent, position, turn and marks.
pub(super) type Inbox = Batch<5>;

/// Added to the position of a state that is dropped once it has been explored.
pub(super) const TRANSIENT: u32 = 1 << 31;
/// Added to the position of a hidden state without clocks.
pub(super) const HIDDEN: u32 = 1 << 30;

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

/// What tells one successor of a state from the others.
#[derive(Clone, Debug)]
pub(crate) enum Hop {
    Position(u32),
    /// Enough where there are no zones.
    Key(Box<[u32]>),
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
    shards: Shards<W>,
    folding: Option<Folding>,
    /// The length of a key as it is stored.
    pub(super) key_words: usize,
    shard_bits: u32,
    /// What becomes of a stored zone that is larger than a new one, and of one that is smaller.
    overlaps: [Overlap; 2],
    merges: bool,
    forgets: bool,
    bits: Option<BitTable>,
    pub(super) holding: Holding<'a>,
}

#[derive(Debug)]
enum Shards<W> {
    Zoned(Vec<Guarded<Shard<W>>>),
    Flat(Vec<Guarded<FlatShard>>),
}

/// Aligned to keep neighbours off each other's cache lines.
#[derive(Debug)]
#[repr(align(128))]
struct Guarded<T>(Mutex<T>);

impl<T> Guarded<T> {
    fn new(shard: T) -> Self {
        Self(Mutex::new(shard))
    }

    /// Waits by spinning at first: a shard is held for microseconds, less than a sleep takes.
    fn lock(&self) -> MutexGuard<'_, T> {
        for _ in 0..200 {
            if let Ok(guard) = self.0.try_lock() {
                return guard;
            }
            (0..8).for_each(|_| std::hint::spin_loop());
        }
        self.0.lock().expect("no thread has panicked")
    }

    fn take(&self, patient: bool) -> Option<MutexGuard<'_, T>> {
        if patient { Some(self.lock()) } else { self.0.try_lock().ok() }
    }
}

impl Receipts {
    /// A search for cycles later makes a second copy of the links.
    fn bytes(&self) -> usize {
        2 * self.links.as_deref().map_or(0, size_of_val)
    }

    #[inline(always)]
    fn link(&mut self, parent: u32, to: NodeId, marks: u32) {
        if let (1.., Some(links)) = (marks, &mut self.links) {
            links.push(Link { from: NodeId(parent), to, marks });
        }
    }
}

impl<'a, W: Width> Store<'a, W> {
    pub(super) fn new(
        session: &Session<'a>,
        key_words: usize,
        clocks: usize,
    ) -> Result<Self, Halt> {
        let (settings, holding) = (&session.settings, session.resources.holding());
        let flat = clocks == 0
            && settings.techniques.flat_store
            && (settings.representation, settings.keep) == (Representation::Exact, Keep::All);
        let folding = Folding::new(key_words).filter(|_| flat);
        let key_words = if folding.is_some() { 2 } else { key_words };
        let threads = settings.threads.get().min(128).next_power_of_two();
        let (count, shards);
        if flat {
            // Few, so that their tables soon fill huge pages.
            count = if threads == 1 { 1 } else { 4 * threads };
            let new = |_| FlatShard::new(key_words).map(Guarded::new);
            shards = Shards::Flat((0..count).map(new).collect::<Result<_, _>>()?);
        } else {
            count = 8 * threads.max(2);
            shards =
                Shards::Zoned((0..count).map(|_| Guarded::new(Shard::new(key_words))).collect());
        }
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
            shards,
            folding,
            key_words,
            shard_bits: count.ilog2(),
            overlaps,
            merges,
            forgets: !merges && (bits.is_some() || settings.keep != Keep::All),
            bits,
            holding,
        })
    }

    pub(super) fn shards(&self) -> usize {
        1 << self.shard_bits
    }

    pub(super) fn is_flat(&self) -> bool {
        matches!(self.shards, Shards::Flat(_))
    }

    /// What one thread needs to turn keys into what is stored and back, if those differ.
    pub(crate) fn folder(&self) -> Option<Folder<'_>> {
        self.folding.as_ref().map(|folding| Folder::new(folding, &self.holding))
    }

    /// The shard of a node, or of the upper half of a hash.
    #[inline(always)]
    pub(super) fn shard_of(&self, number: u32) -> usize {
        number as usize & (self.shards() - 1)
    }

    /// Empties `inbox` into a shard, unless another thread holds that and `patient` is false.
    pub(super) fn insert(
        &self,
        number: usize,
        inbox: &mut Inbox,
        patient: bool,
        receipts: &mut Receipts,
    ) -> Result<(), Halt> {
        match &self.shards {
            Shards::Zoned(shards) => shards[number]
                .take(patient)
                .map(|mut shard| self.insert_zones(&mut shard, number, inbox, receipts)),
            Shards::Flat(shards) => shards[number]
                .take(patient)
                .map(|mut shard| self.insert_keys(&mut shard, number, inbox, receipts)),
        }
        .map_or(Ok(()), |result| result.map(|()| inbox.clear()))
    }

    /// What makes ids of the nodes of a shard, which is about to have `nodes` of them.
    fn ids(&self, shard: usize, nodes: usize) -> Result<impl Fn(u32) -> NodeId + use<W>, Halt> {
        let bits = self.shard_bits;
        match nodes < (u32::MAX >> bits.max(1)) as usize {
            true => Ok(move |node: u32| NodeId(node << bits | shard as u32)),
            false => Err(Halt::StoreFull),
        }
    }

    fn insert_keys(
        &self,
        shard: &mut FlatShard,
        number: usize,
        inbox: &Inbox,
        receipts: &mut Receipts,
    ) -> Result<(), Halt> {
        let id = self.ids(number, shard.len() + inbox.len())?;
        let before = shard.bytes() + receipts.bytes();
        let mut hidden = 0;
        shard.intern_all(inbox, |&[_, parent, position, turn, marks], interned| {
            let (Interned::Known(node) | Interned::New(node)) = interned;
            if let Interned::New(_) = interned {
                hidden += usize::from(position & HIDDEN != 0);
                receipts.added.push((turn, id(node)));
            }
            receipts.link(parent, id(node), marks);
        })?;
        shard.hidden += hidden;
        self.holding.resize(before, shard.bytes() + receipts.bytes());
        Ok(())
    }

    fn insert_zones(
        &self,
        shard: &mut Shard<W>,
        number: usize,
        inbox: &Inbox,
        receipts: &mut Receipts,
    ) -> Result<(), Halt> {
        if shard.is_full() {
            return Err(Halt::StoreFull);
        }
        let id = self.ids(number, shard.nodes.len() + inbox.len())?;
        let before = shard.bytes() + receipts.bytes();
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
            receipts.link(parent, to, marks);
        }
        self.holding.resize(before, shard.bytes() + receipts.bytes());
        Ok(())
    }

    /// A batch for [`fetch`](Self::fetch).
    pub(crate) fn batch(&self) -> Batch<1> {
        Batch::new(self.key_words)
    }

    /// Adds to `out` those of `nodes` that have not been replaced, each headed by its id. Their keys
    /// have to be [unfolded](Self::folder).
    pub(crate) fn fetch(&self, nodes: &[NodeId], out: &mut Batch<1>) {
        for run in nodes.chunk_by(|a, b| self.shard_of(a.0) == self.shard_of(b.0)) {
            let (number, nodes) =
                (self.shard_of(run[0].0), run.iter().map(|id| (id.0, id.0 >> self.shard_bits)));
            match &self.shards {
                Shards::Flat(shards) => {
                    let shard = shards[number].lock();
                    nodes.for_each(|(id, node)| out.push_key([id], shard.record(node).1));
                }
                Shards::Zoned(shards) => {
                    let mut shard = shards[number].lock();
                    nodes.clone().for_each(|(_, node)| shard.prefetch_state(node));
                    for (id, node) in nodes {
                        if let Some((key, zone)) = shard.state(node) {
                            out.push([id], key, zone);
                        }
                        if self.forgets && shard.nodes[node as usize].position & TRANSIENT != 0 {
                            shard.forget(node);
                        }
                    }
                }
            }
        }
    }

    /// Each step, from the roots on, of the path that first reached `node`.
    pub(crate) fn path_to(&self, mut node: NodeId) -> Vec<Hop> {
        let (mut hops, mut folder) = (Vec::new(), self.folder());
        while node != NodeId::START {
            let (number, index) = (self.shard_of(node.0), node.0 >> self.shard_bits);
            let (parent, hop) = match &self.shards {
                Shards::Zoned(shards) => {
                    let entry = shards[number].lock().nodes[index as usize];
                    (entry.parent, Hop::Position(entry.position & !TRANSIENT))
                }
                Shards::Flat(shards) => {
                    let shard = shards[number].lock();
                    let (parent, key) = shard.record(index);
                    (parent, Hop::Key(folder.as_mut().map_or(key, |it| it.unfold(key)).into()))
                }
            };
            hops.push(hop);
            node = NodeId(parent);
        }
        hops.reverse();
        hops
    }

    /// The counts of what is stored.
    pub(super) fn statistics(&self) -> Statistics {
        let mut statistics = Statistics::default();
        for number in 0..self.shards() {
            let (discrete, stored) = match &self.shards {
                Shards::Zoned(shards) => {
                    let shard = shards[number].lock();
                    (shard.discrete_states(), shard.zones)
                }
                Shards::Flat(shards) => {
                    let shard = shards[number].lock();
                    (shard.len() - shard.hidden, shard.len())
                }
            };
            statistics.discrete_states += discrete as u64;
            statistics.stored_states += stored as u64;
        }
        statistics
    }
}
