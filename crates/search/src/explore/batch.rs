//! Symbolic states on their way into or out of the store, one after another in one buffer.

use std::hash::{BuildHasher, Hasher};

use tockwise_zone::{PACKED_SLACK, Width};

use crate::graph::Successor;

/// A list of states, each with `N` words of its own.
#[derive(Debug)]
pub(crate) struct Batch<const N: usize> {
    /// For each state: its own words, the length of its zone, its key and its zone. Slack follows.
    words: Vec<u32>,
    used: usize,
    count: usize,
    key_words: usize,
}

/// One state of a batch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item<'b, const N: usize> {
    pub(crate) header: &'b [u32; N],
    pub(crate) key: &'b [u32],
    /// The packed zone, and whatever follows it.
    pub(crate) zone: &'b [u32],
    pub(crate) zone_len: usize,
}

impl<const N: usize> Batch<N> {
    pub(crate) fn new(key_words: usize) -> Self {
        Self { words: Vec::new(), used: 0, count: 0, key_words }
    }

    pub(crate) fn clear(&mut self) {
        (self.used, self.count) = (0, 0);
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * self.used
    }

    /// Adds a state whose zone `write` puts into at most `room` words, giving its length.
    #[inline(always)]
    fn push_with(
        &mut self,
        header: [u32; N],
        key: &[u32],
        room: usize,
        write: impl FnOnce(&mut [u32]) -> usize,
    ) {
        let before_zone = N + 1 + key.len();
        let end = self.used + before_zone + room + PACKED_SLACK;
        if self.words.len() < end {
            self.words.resize(end.next_multiple_of(256), 0);
        }
        let (front, zone) = self.words[self.used..end].split_at_mut(before_zone);
        let zone_len = write(zone);
        front[..N].copy_from_slice(&header);
        front[N] = zone_len as u32;
        copy_words(&mut front[N + 1..], key);
        self.used += before_zone + zone_len;
        self.count += 1;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, header: [u32; N], key: &[u32], zone: &[u32]) {
        self.push_with(header, key, zone.len(), |room| {
            room[..zone.len()].copy_from_slice(zone);
            zone.len()
        });
    }

    /// Adds a state without a zone.
    #[inline(always)]
    pub(crate) fn push_key(&mut self, header: [u32; N], key: &[u32]) {
        self.push_with(header, key, 0, |_| 0);
    }

    #[inline(always)]
    pub(crate) fn pack<W: Width>(&mut self, header: [u32; N], successor: &Successor<W>) {
        let Successor { key, zone, limits, .. } = successor;
        self.push_with(header, key, zone.packed_room(limits), |room| zone.pack(limits, room));
    }

    /// The words and the key of each state, where none has a zone.
    #[inline(always)]
    pub(crate) fn keys(&self) -> impl Iterator<Item = (&[u32; N], &[u32])> + Clone {
        self.words[..self.used].chunks_exact(N + 1 + self.key_words).map(|state| {
            let (header, rest) = state.split_first_chunk().expect("each state has a header");
            (header, &rest[1..])
        })
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Item<'_, N>> + Clone {
        let mut rest = self.words.as_slice();
        (0..self.count).map(move |_| {
            let (header, tail) = rest.split_first_chunk().expect("each state has a header");
            let (zone_len, (key, zone)) = (tail[0] as usize, tail[1..].split_at(self.key_words));
            rest = &zone[zone_len..];
            Item { header, key, zone, zone_len }
        })
    }
}

/// Most keys are too short to be worth a call of `memcpy`.
#[inline(always)]
fn copy_words(to: &mut [u32], from: &[u32]) {
    match (to, from) {
        ([a], [x]) => *a = *x,
        ([a, b], [x, y]) => (*a, *b) = (*x, *y),
        ([a, b, c], [x, y, z]) => (*a, *b, *c) = (*x, *y, *z),
        (to, from) => to.copy_from_slice(from),
    }
}

#[inline(always)]
pub(crate) fn hash_key(key: &[u32]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::with_seed(0).build_hasher();
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    // Words that were just written one by one are slow to read as a run of bytes.
    match *key {
        [a] => hasher.write_u32(a),
        [a, b] => hasher.write_u64(join(a, b)),
        [a, b, c] => hasher.write_u128(u128::from(c) << 64 | u128::from(join(a, b))),
        [a, b, c, d] => hasher.write_u128(u128::from(join(c, d)) << 64 | u128::from(join(a, b))),
        _ => hasher.write(bytemuck::cast_slice(key)),
    }
    hasher.finish()
}
