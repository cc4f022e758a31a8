//! One part of the store: the discrete states with certain hashes, and the zones of each.
//!
//! A discrete state is one record in an arena: its key, and then its zones side by side, none of
//! which includes another. So a look-up touches one bucket and one run of memory. A record that
//! outgrows its room moves, and its old place is used again. The node of a zone outlives it, since
//! traces may lead through a zone that a larger one has since replaced.

use foldhash::HashMap;
use tockwise_zone::{Inclusion, PACKED_SLACK, Packed, Width};

use super::batch::{Batch, Item};
use super::table::{Table, prefetch};

/// The words before the key of a record: how many zones it has, and its [`Shape`].
const HEADER: usize = 2;
/// The record of a node whose zone was replaced.
const REPLACED: u32 = 0;

/// How a zone was first reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) parent: u32,
    /// Its position among the successors of the parent.
    pub(super) position: u32,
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
pub(super) struct Shard<W> {
    table: Table,
    /// Word 0 is unused, and slack follows the last record.
    arena: Vec<u32>,
    /// The places that records have left, by size.
    vacant: HashMap<usize, Vec<u32>>,
    pub(super) nodes: Vec<Node>,
    pub(super) zones: usize,
    key_words: usize,
    subsumption: bool,
    packed: Packed<W>,
}

/// The words that come with a new state: its hash, its parent, its position, and its turn.
pub(super) type Inbox = Batch<4>;

impl<W: Width> Shard<W> {
    pub(super) fn new(key_words: usize, subsumption: bool) -> Self {
        Self {
            table: Table::new(),
            arena: vec![0; 1 + PACKED_SLACK],
            vacant: HashMap::default(),
            nodes: Vec::new(),
            zones: 0,
            key_words,
            subsumption,
            packed: Packed::default(),
        }
    }

    pub(super) fn discrete_states(&self) -> usize {
        self.table.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.table.bytes() + size_of_val(self.arena.as_slice()) + size_of_val(self.nodes.as_slice())
    }

    /// Whether offsets could overflow soon.
    pub(super) fn is_full(&self) -> bool {
        self.arena.len() > u32::MAX as usize / 2
    }

    /// Stores the states that no stored one includes, and tells `added` the node and turn of each.
    pub(super) fn insert(&mut self, inbox: &Inbox, mut added: impl FnMut(u32, u32)) {
        inbox
            .iter()
            .for_each(|state| self.table.prefetch(state.header[0]));
        for state in inbox.iter() {
            if let (_, Some(record)) = self.table.find(state.header[0], |_| true) {
                prefetch(&self.arena, record);
                prefetch(&self.arena, record + 16);
            }
        }
        for state in inbox.iter() {
            if let Some(node) = self.insert_one(state) {
                added(node, state.header[3]);
            }
        }
    }

    #[inline(always)]
    fn insert_one(&mut self, state: Item<4>) -> Option<u32> {
        let &[hash, parent, position, _] = state.header;
        let has_key = |record: usize| {
            self.arena[record + HEADER..][..state.key.len()]
                .iter()
                .zip(state.key)
                .all(|(a, b)| a == b)
        };
        let (bucket, found) = self.table.find(hash, has_key);
        let record = match found {
            Some(record) if self.covers(record, state) => return None,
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
        let (node, entry) = (
            self.nodes.len() as u32,
            self.entry(record, self.count(record)),
        );
        self.nodes.push(Node {
            parent,
            position,
            record: record as u32,
        });
        self.arena[record] += 1;
        self.arena[entry] = node;
        self.arena[entry + 1..][..state.zone_len].copy_from_slice(&state.zone[..state.zone_len]);
        self.zones += 1;
        Some(node)
    }

    /// Whether a zone of `record` includes the new one. If not, removes those that it includes.
    #[inline(always)]
    fn covers(&mut self, record: usize, state: Item<4>) -> bool {
        let stride = 1 + state.zone_len;
        let mut next = 0;
        loop {
            let (stored, left) = (
                &self.arena[self.entry(record, next) + 1..],
                self.count(record) - next,
            );
            match self
                .packed
                .find_related(state.zone, state.zone_len, stored, stride, left)
            {
                None => return false,
                Some((_, Inclusion::Equal)) => return true,
                Some((skipped, _)) if !self.subsumption => next += skipped + 1,
                Some((_, Inclusion::Larger)) => return true,
                Some((skipped, Inclusion::Smaller)) => {
                    next += skipped;
                    self.remove(record, next);
                }
            }
        }
    }

    fn remove(&mut self, record: usize, index: usize) {
        self.arena[record] -= 1;
        let (entry, last) = (
            self.entry(record, index),
            self.entry(record, self.count(record)),
        );
        self.nodes[self.arena[entry] as usize].record = REPLACED;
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
                self.arena.resize(self.arena.len() + size, 0);
                record
            },
            |record| record as usize,
        )
    }

    fn create(&mut self, state: Item<4>) -> usize {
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
    pub(super) fn prefetch_state(&self, node: u32) {
        prefetch(&self.arena, self.nodes[node as usize].record as usize);
    }

    /// The key and the zone of a node, unless a larger zone has replaced it.
    #[inline]
    pub(super) fn state(&self, node: u32) -> Option<(&[u32], &[u32])> {
        let record = Some(self.nodes[node as usize].record).filter(|&r| r != REPLACED)? as usize;
        let mut entries = (0..self.count(record))
            .rev()
            .map(|index| self.entry(record, index));
        let entry = entries.find(|&entry| self.arena[entry] == node)?;
        let key = &self.arena[record + HEADER..][..self.key_words];
        Some((
            key,
            &self.arena[entry + 1..][..self.shape(record).zone_len()],
        ))
    }
}
