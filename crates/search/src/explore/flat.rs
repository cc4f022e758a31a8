//! One part of the store of a model without clocks: a set of short keys, numbered as they come.
//!
//! A state is its key and its parent in one list, and four bytes in a table. A bucket of the table is
//! one cache line. The bits of an entry that its number does not need hold some of the hash, so
//! a key is compared only with keys that are most likely the same.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};
use tockwise_semantics::Abort;

use super::batch::hash_key;
use super::pages::Pages;
use super::shard::{Interned, make_room};
use super::store::Inbox;
use super::table::prefetch;

/// The entries of one bucket. They fill from the first.
const WAYS: usize = 16;

#[derive(Debug)]
pub(super) struct FlatShard {
    level: Level,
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
            level: Level::new(),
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
    fn reserve(&mut self, additional: usize) -> Result<(), Abort> {
        make_room(&mut self.records, additional * self.stride);
        if self.len + additional > self.buckets * WAYS / 8 * 7 {
            self.grow(self.len + additional)?;
        }
        Ok(())
    }

    /// The entries come from the records again, so the old table can go first.
    #[cold]
    fn grow(&mut self, states: usize) -> Result<(), Abort> {
        let factor = if states < 1 << 17 { 8 } else { 3 };
        self.table = Pages::new(states / 7 * 4 * factor)?;
        self.measure_table();
        dispatch!(self.level, simd => self.refill(simd));
        Ok(())
    }

    #[inline(always)]
    fn refill(&mut self, simd: impl Simd) {
        const AHEAD: usize = 64;
        for first in (0..self.len).step_by(AHEAD) {
            let numbers = first as u32..self.len.min(first + AHEAD) as u32;
            let mut hashes = [0; AHEAD];
            for (number, hash) in numbers.clone().zip(&mut hashes) {
                *hash = hash_key(self.record(number).1) as u32;
                prefetch(self.table.words(), self.home(*hash) * WAYS);
            }
            for (number, hash) in numbers.zip(hashes) {
                let free = self.probe(simd, hash, |_| false).expect_err("nothing matches");
                self.table.words_mut()[free] = self.tag(hash) | (number + 1);
            }
        }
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

    /// The entries of a bucket; one bit for each that has `tag`; and one for each that is free.
    #[inline(always)]
    fn scan(&self, simd: impl Simd, bucket: usize, tag: u32) -> (&[u32; WAYS], u32, u32) {
        let entries = &self.table.words().as_chunks().0[bucket];
        let (lanes, all) = (u32x16::from_slice(simd, entries), |it| u32x16::splat(simd, it));
        let free = lanes.simd_eq(all(0)).to_bitmask() as u32;
        let tagged = (lanes & all(!self.number_mask)).simd_eq(all(tag)).to_bitmask() as u32;
        (entries, tagged & !free, free)
    }

    /// The state with this hash that `matches`, or else the place of a free entry.
    #[inline(always)]
    fn probe(
        &self,
        simd: impl Simd,
        hash: u32,
        matches: impl Fn(u32) -> bool,
    ) -> Result<u32, usize> {
        let (mut bucket, tag) = (self.home(hash), self.tag(hash));
        loop {
            let (entries, mut tagged, free) = self.scan(simd, bucket, tag);
            while tagged != 0 {
                let number = entries[tagged.trailing_zeros() as usize % WAYS] - tag - 1;
                if matches(number) {
                    return Ok(number);
                }
                tagged &= tagged - 1;
            }
            if free != 0 {
                return Err(bucket * WAYS + free.trailing_zeros() as usize);
            }
            bucket = if bucket + 1 == self.buckets { 0 } else { bucket + 1 };
        }
    }

    /// Stores the states of `inbox` that are new, and tells `receive` what became of each.
    pub(super) fn intern_all(
        &mut self,
        inbox: &Inbox,
        mut receive: impl FnMut(&[u32; 5], Interned),
    ) -> Result<(), Abort> {
        self.reserve(inbox.len())?;
        dispatch!(self.level, simd => {
            self.prefetch(simd, inbox.keys().map(|(header, _)| header[0]));
            for (header @ &[hash, parent, ..], key) in inbox.keys() {
                receive(header, self.intern(simd, hash, parent, key));
            }
        });
        Ok(())
    }

    /// Fetches the buckets of some hashes, and then their records, so that the misses overlap.
    #[inline(always)]
    fn prefetch(&self, simd: impl Simd, hashes: impl Iterator<Item = u32> + Clone) {
        for hash in hashes.clone() {
            prefetch(self.table.words(), self.home(hash) * WAYS);
        }
        for hash in hashes {
            let home = self.home(hash);
            let (entries, tagged, free) = self.scan(simd, home, self.tag(hash));
            let entry = entries[tagged.trailing_zeros() as usize % WAYS];
            let number = select_unpredictable(tagged == 0, 1, entry & self.number_mask);
            prefetch(&self.records, (number as usize - 1) * self.stride + 1);
            prefetch(self.table.words(), (home + usize::from(tagged | free == 0)) * WAYS);
        }
    }

    #[inline(always)]
    fn intern(&mut self, simd: impl Simd, hash: u32, parent: u32, key: &[u32]) -> Interned {
        let same = |number| self.record(number).1.iter().zip(key).all(|(a, b)| a == b);
        let free = match self.probe(simd, hash, same) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_keeps_the_number_that_it_first_got() {
        let (mut shard, mut random) = (FlatShard::new(2).unwrap(), fastrand::Rng::with_seed(1));
        let mut numbers = foldhash::HashMap::default();
        for _ in 0..500 {
            let keys: Vec<[u32; 2]> =
                (0..99).map(|_| [(); 2].map(|()| random.u32(..200))).collect();
            let mut inbox = Inbox::new(2);
            keys.iter().for_each(|key| inbox.push_key([hash_key(key) as u32, 0, 0, 0, 0], key));
            let mut keys = keys.into_iter();
            let check = |_: &_, interned| {
                let fresh = numbers.len() as u32;
                let expected = *numbers.entry(keys.next()).or_insert(fresh);
                let (Interned::New(number) | Interned::Known(number)) = interned;
                assert_eq!(number, expected);
                assert_eq!(matches!(interned, Interned::New(_)), expected == fresh);
            };
            shard.intern_all(&inbox, check).unwrap();
        }
        assert_eq!(shard.len(), numbers.len());
    }
}
