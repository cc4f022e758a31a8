//! One part of the store: the discrete states with certain hashes, and the zones of each.
//!
//! A discrete state is one record in an arena: its key, and then its zones side by side, none of
//! which includes another. So a look-up touches one bucket and one run of memory. A record that
//! outgrows its room moves, and its old place is used again. The node of a zone outlives it, since
//! traces may lead through a zone that a larger one has since replaced.

use foldhash::HashMap;
use tockwise_zone::{Inclusion, PACKED_SLACK, Packed, Width};

use super::batch::hash_key;
use super::table::{Table, prefetch};

/// The words before the key of a record: how many zones it has, and its [`Shape`].
const HEADER: usize = 2;
/// The record of a node whose zone was replaced or forgotten.
const GONE: u32 = 0;

/// How a zone was first reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) parent: u32,
    /// Its position among the successors of the parent.
    pub(crate) position: u32,
    record: u32,
}

/// The length of each zone of a record, and how many it has room for.
#[derive(Clone, Copy)]
struct Shape(u32);

impl Shape {
    const CLASS_BITS: u32 = 6;

    fn new(zone_len: usize) -> Self {
        Self((zone_len as u32) << Self::CLASS_BITS)
    }

    fn zone_len(self) -> usize {
        (self.0 >> Self::CLASS_BITS) as usize
    }

    /// A zone comes after the number of its node.
    fn stride(self) -> usize {
        1 + self.zone_len()
    }

    /// 1, 2, 3, 4, 6, 8, 12, 16, …
    fn capacity(self) -> usize {
        let class = self.0 % (1 << Self::CLASS_BITS) + 1;
        (2 + class as usize % 2) << (class / 2) >> 1
    }

    fn larger(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Debug)]
pub(crate) struct Shard<W> {
    table: Table,
    /// Word 0 is unused, and slack follows the last record.
    arena: Vec<u32>,
    /// The places that records have left, by size.
    vacant: HashMap<usize, Vec<u32>>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) zones: usize,
    key_words: usize,
    packed: Packed<W>,
}

/// A state on its way in, and how it was reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate<'b> {
    pub(crate) hash: u32,
    pub(crate) parent: u32,
    pub(crate) position: u32,
    pub(crate) key: &'b [u32],
    /// The packed zone, and slack.
    pub(crate) zone: &'b [u32],
    pub(crate) zone_len: usize,
}

/// What to do about a stored zone that includes a candidate's, or is included in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlap {
    /// The stored one stands for both.
    Absorb,
    /// The candidate stands for both.
    Replace,
    KeepBoth,
}

/// The node that stands for a candidate.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Interned {
    New(u32),
    Known(u32),
}

impl<W: Width> Shard<W> {
    pub(crate) fn new(key_words: usize) -> Self {
        Self {
            table: Table::new(),
            arena: vec![0; 1 + PACKED_SLACK],
            vacant: HashMap::default(),
            nodes: Vec::new(),
            zones: 0,
            key_words,
            packed: Packed::default(),
        }
    }

    pub(crate) fn discrete_states(&self) -> usize {
        self.table.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.table.bytes() + size_of_val(self.arena.as_slice()) + size_of_val(self.nodes.as_slice())
    }

    /// Whether offsets could overflow soon.
    pub(crate) fn is_full(&self) -> bool {
        self.arena.len() > u32::MAX as usize / 2
    }

    /// Fetches the buckets of some hashes, and then their records, so that the misses overlap.
    #[inline]
    pub(crate) fn prefetch(&self, hashes: impl Iterator<Item = u32> + Clone) {
        hashes.clone().for_each(|hash| self.table.prefetch(hash));
        for record in hashes.filter_map(|hash| self.table.find(hash, |_| true).1) {
            prefetch(&self.arena, record);
            prefetch(&self.arena, record + 16);
        }
    }

    /// Stores `state`, unless an equal zone is there or `decide` lets a larger one absorb it.
    /// `decide` is told the node of each stored zone that is larger or smaller.
    #[inline(always)]
    pub(crate) fn intern(
        &mut self,
        state: Candidate,
        decide: impl FnMut(u32, Inclusion) -> Overlap,
    ) -> Interned {
        let Candidate { hash, parent, position, .. } = state;
        let has_key = |record: usize| {
            self.arena[record + HEADER..][..state.key.len()]
                .iter()
                .zip(state.key)
                .all(|(a, b)| a == b)
        };
        let (bucket, found) = self.table.find(hash, has_key);
        let record = match found {
            Some(record) if let Some(node) = self.compare(record, state, decide) => {
                return Interned::Known(node);
            }
            Some(record) if self.count(record) < self.shape(record).capacity() => record,
            _ => {
                let record = match found {
                    Some(full) => self.enlarge(full),
                    None => self.create(state),
                };
                self.table.set(bucket, hash, record);
                record
            }
        };
        let (node, entry) = (self.nodes.len() as u32, self.entry(record, self.count(record)));
        make_room(&mut self.nodes, 1);
        self.nodes.push(Node { parent, position, record: record as u32 });
        self.arena[record] += 1;
        self.arena[entry] = node;
        self.arena[entry + 1..][..state.zone_len].copy_from_slice(&state.zone[..state.zone_len]);
        self.zones += 1;
        Interned::New(node)
    }

    /// Widens the zone of a new node to include the other of its discrete state, and removes that.
    pub(crate) fn merge(&mut self, node: u32) {
        let record = self.nodes[node as usize].record as usize;
        if self.count(record) == 2 {
            let (old, new) = (self.entry(record, 0) + 1, self.entry(record, 1) + 1);
            let len = self.shape(record).zone_len();
            let other = self.arena[old..old + len + PACKED_SLACK].to_vec();
            self.packed.widen(&mut self.arena[new..], len, &other);
            self.remove(record, 0);
        }
    }

    /// Drops the zone of a node, and its discrete state with its last zone.
    pub(crate) fn forget(&mut self, node: u32) {
        let Some((record, index)) = self.locate(node) else {
            return;
        };
        self.remove(record, index);
        if self.count(record) == 0 {
            let hash = hash_key(&self.arena[record + HEADER..][..self.key_words]) as u32;
            self.table.remove(self.table.find(hash, |found| found == record).0);
            self.vacant.entry(self.size(self.shape(record))).or_default().push(record as u32);
        }
    }

    /// The node of `record` that absorbs `state`, if any does. Removes those that it replaces.
    #[inline(always)]
    fn compare(
        &mut self,
        record: usize,
        state: Candidate,
        mut decide: impl FnMut(u32, Inclusion) -> Overlap,
    ) -> Option<u32> {
        let stride = 1 + state.zone_len;
        let mut next = 0;
        loop {
            let (stored, left) =
                (&self.arena[self.entry(record, next) + 1..], self.count(record) - next);
            let (skipped, inclusion) =
                self.packed.find_related(state.zone, state.zone_len, stored, stride, left)?;
            next += skipped;
            let node = self.arena[self.entry(record, next)];
            match if inclusion == Inclusion::Equal {
                Overlap::Absorb
            } else {
                decide(node, inclusion)
            } {
                Overlap::Absorb => return Some(node),
                Overlap::Replace => self.remove(record, next),
                Overlap::KeepBoth => next += 1,
            }
        }
    }

    fn remove(&mut self, record: usize, index: usize) {
        self.arena[record] -= 1;
        let (entry, last) = (self.entry(record, index), self.entry(record, self.count(record)));
        self.nodes[self.arena[entry] as usize].record = GONE;
        let stride = self.shape(record).stride();
        self.arena.copy_within(last..last + stride, entry);
        self.zones -= 1;
    }

    #[inline(always)]
    fn count(&self, record: usize) -> usize {
        self.arena[record] as usize
    }

    #[inline(always)]
    fn shape(&self, record: usize) -> Shape {
        Shape(self.arena[record + 1])
    }

    #[inline(always)]
    fn entry(&self, record: usize, index: usize) -> usize {
        record + HEADER + self.key_words + index * self.shape(record).stride()
    }

    fn size(&self, shape: Shape) -> usize {
        HEADER + self.key_words + shape.capacity() * shape.stride()
    }

    fn allocate(&mut self, shape: Shape) -> usize {
        let size = self.size(shape);
        self.vacant.get_mut(&size).and_then(Vec::pop).map_or_else(
            || {
                let record = self.arena.len() - PACKED_SLACK;
                make_room(&mut self.arena, size);
                self.arena.resize(self.arena.len() + size, 0);
                record
            },
            |record| record as usize,
        )
    }

    fn create(&mut self, state: Candidate) -> usize {
        let shape = Shape::new(state.zone_len);
        let record = self.allocate(shape);
        self.arena[record..][..HEADER].copy_from_slice(&[0, shape.0]);
        self.arena[record + HEADER..][..state.key.len()].copy_from_slice(state.key);
        record
    }

    fn enlarge(&mut self, full: usize) -> usize {
        let shape = self.shape(full);
        let (size, record) = (self.size(shape), self.allocate(shape.larger()));
        self.arena.copy_within(full..full + size, record);
        self.arena[record + 1] = shape.larger().0;
        self.vacant.entry(size).or_default().push(full as u32);
        for index in 0..self.count(record) {
            let node = self.arena[self.entry(record, index)];
            self.nodes[node as usize].record = record as u32;
        }
        record
    }

    #[inline(always)]
    pub(crate) fn prefetch_state(&self, node: u32) {
        prefetch(&self.arena, self.nodes[node as usize].record as usize);
    }

    /// The record of a node and the index of its zone there, unless that is gone.
    #[inline]
    fn locate(&self, node: u32) -> Option<(usize, usize)> {
        let record = Some(self.nodes[node as usize].record).filter(|&r| r != GONE)? as usize;
        let index = (0..self.count(record))
            .rfind(|&index| self.arena[self.entry(record, index)] == node)?;
        Some((record, index))
    }

    /// The key and the zone of a node, unless it has been replaced or forgotten.
    #[inline]
    pub(crate) fn state(&self, node: u32) -> Option<(&[u32], &[u32])> {
        let (record, index) = self.locate(node)?;
        let key = &self.arena[record + HEADER..][..self.key_words];
        Some((key, &self.arena[self.entry(record, index) + 1..][..self.shape(record).zone_len()]))
    }
}

/// Once a list has outgrown a page, takes so much room at once that it gets pages of its own. Those
/// cost nothing until they are used, and growing further leaves no copies behind in the heap.
#[inline(always)]
pub(super) fn make_room<T>(list: &mut Vec<T>, additional: usize) {
    if list.capacity() - list.len() < additional && size_of_val(list.as_slice()) >= 4 << 10 {
        list.reserve(additional.max((1 << 20) / size_of::<T>()));
    }
}
