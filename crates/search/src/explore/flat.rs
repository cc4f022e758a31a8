//! One part of the store of a model without clocks: a set of short keys, numbered as they come.
//!
//! A state is its key and its parent in one list, and four bytes in a table. A bucket of the table is
//! one cache line. The bits of an entry that its number does not need hold some of the hash, so
//! a key is compared only with keys that are most likely the same.

use tockwise_semantics::Abort;

use super::batch::hash_key;
use super::pages::Pages;
use super::shard::{Interned, make_room};
use super::table::prefetch;

/// The entries of one bucket. They fill from the first.
const WAYS: usize = 16;

#[derive(Debug)]
pub(super) struct FlatShard {
    table: Pages,
    buckets: usize,
    /// The low bits of an entry, which hold the number of a state plus 1.
    number_mask: u32,
    /// For each state, its parent and then its key.
    records: Vec<u32>,
    stride: usize,
    len: usize,
    /// How many of the states are hidden.
    pub(super) hidden: usize,
}

impl FlatShard {
    pub(super) fn new(key_words: usize) -> Result<Self, Abort> {
        let mut shard = Self {
            table: Pages::new(1)?,
            buckets: 0,
            number_mask: 0,
            records: Vec::new(),
            stride: 1 + key_words,
            len: 0,
            hidden: 0,
        };
        shard.measure_table();
        Ok(shard)
    }

    fn measure_table(&mut self) {
        let entries = self.table.words().len();
        self.buckets = entries / WAYS;
        self.number_mask = (entries.next_power_of_two() - 1) as u32;
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.table.words()) + size_of_val(self.records.as_slice())
    }

    /// The parent and the key of a state.
    #[inline(always)]
    pub(super) fn record(&self, number: u32) -> (u32, &[u32]) {
        let record = &self.records[number as usize * self.stride..][..self.stride];
        (record[0], &record[1..])
    }

    /// Makes sure that `additional` more states fit.
    #[inline]
    pub(super) fn reserve(&mut self, additional: usize) -> Result<(), Abort> {
        make_room(&mut self.records, additional * self.stride);
        if self.len + additional > self.buckets * WAYS / 8 * 7 {
            self.grow(self.len + additional)?;
        }
        Ok(())
    }

    /// The entries come from the records again, so the old table can go first.
    #[cold]
    fn grow(&mut self, states: usize) -> Result<(), Abort> {
        const AHEAD: usize = 32;
        let factor = if states < 1 << 17 { 8 } else { 3 };
        self.table = Pages::new(states / 7 * 4 * factor)?;
        self.measure_table();
        for first in (0..self.len).step_by(AHEAD) {
            let numbers = first as u32..self.len.min(first + AHEAD) as u32;
            let mut hashes = [0; AHEAD];
            for (number, hash) in numbers.clone().zip(&mut hashes) {
                *hash = hash_key(self.record(number).1) as u32;
                prefetch(self.table.words(), self.home(*hash) * WAYS);
            }
            for (number, hash) in numbers.zip(hashes) {
                let free = self.probe(hash, |_| false).expect_err("nothing matches");
                self.table.words_mut()[free] = self.tag(hash) | (number + 1);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets as u64) >> 32) as usize
    }

    /// The low bits of the hash, since its high ones pick the bucket.
    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        hash.wrapping_mul(self.number_mask.wrapping_add(1))
    }

    /// The entries of a bucket, and one bit for each that has `tag`.
    #[inline(always)]
    fn scan(&self, bucket: usize, tag: u32) -> (&[u32; WAYS], u32) {
        let entries = &self.table.words().as_chunks().0[bucket];
        (entries, bits(entries, |entry| entry.wrapping_sub(tag + 1) < self.number_mask))
    }

    /// The state with this hash that `matches`, or else the place of a free entry.
    #[inline(always)]
    fn probe(&self, hash: u32, matches: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let (mut bucket, tag) = (self.home(hash), self.tag(hash));
        loop {
            let (entries, mut tagged) = self.scan(bucket, tag);
            while tagged != 0 {
                let number = entries[tagged.trailing_zeros() as usize % WAYS] - tag - 1;
                if matches(number) {
                    return Ok(number);
                }
                tagged &= tagged - 1;
            }
            if entries[WAYS - 1] == 0 {
                let used = bits(entries, |entry| entry == 0).trailing_zeros();
                return Err(bucket * WAYS + used as usize);
            }
            bucket = if bucket + 1 == self.buckets { 0 } else { bucket + 1 };
        }
    }

    /// Fetches the buckets of some hashes, and then their records, so that the misses overlap.
    #[inline]
    pub(super) fn prefetch(&self, hashes: impl Iterator<Item = u32> + Clone) {
        hashes.clone().for_each(|hash| prefetch(self.table.words(), self.home(hash) * WAYS));
        for hash in hashes {
            let (entries, tagged) = self.scan(self.home(hash), self.tag(hash));
            let entry = entries[tagged.trailing_zeros() as usize % WAYS];
            let number = if tagged == 0 { 1 } else { entry & self.number_mask };
            prefetch(&self.records, (number as usize - 1) * self.stride + 1);
        }
    }

    /// Stores a state unless it is there. Room has been [reserved](Self::reserve).
    #[inline(always)]
    pub(super) fn intern(&mut self, hash: u32, parent: u32, key: &[u32]) -> Interned {
        let same = |number| self.record(number).1.iter().zip(key).all(|(a, b)| a == b);
        let free = match self.probe(hash, same) {
            Ok(number) => return Interned::Known(number),
            Err(free) => free,
        };
        self.len += 1;
        self.table.words_mut()[free] = self.tag(hash) | self.len as u32;
        self.records.push(parent);
        key.iter().for_each(|&word| self.records.push(word));
        Interned::New(self.len as u32 - 1)
    }
}

/// One bit for each entry that passes `test`. It compiles to a few vector instructions.
#[inline(always)]
fn bits(entries: &[u32; WAYS], test: impl Fn(u32) -> bool) -> u32 {
    (0..WAYS).fold(0, |bits, way| bits | u32::from(test(entries[way])) << way)
}
