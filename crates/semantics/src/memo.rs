//! Remembers the moves that begin at one location, in a network without clocks.
//!
//! They depend on only a few bits of the key, and flip only some of those. Each location has a
//! *window*: all the bits that listing its moves has ever touched. A state that looks the same
//! through the window as an earlier one has the same moves, and none of them needs to be run again.
//! The idea is the transition cache of LTSmin, but the window is observed instead of inferred, so an
//! array index or a channel in a variable costs only the elements that are really used.
//!
//! It is sound where no process is urgent, committed or transient, and where no invariant or urgent
//! channel makes a move look at the processes that stay put.

use crate::moves::{Entry, Moves, Stretch};

/// The most words of records, so that they stay near the processor.
const CAPACITY: usize = 1 << 17;
/// The most words of one record.
const LONGEST_RECORD: usize = 1 << 9;
/// A hit earns a location one unit of credit, up to this, and a miss costs two.
const CREDIT: i32 = 1 << 13;
/// For how many states a location without credit does without.
const REST: i32 = 1 << 20;

const MAY_DELAY: u32 = 1;
const HIDDEN: u32 = 2;
const FAILS_ASSERTION: u32 = 4;
const FLAG_BITS: u32 = 3;

#[derive(Debug)]
pub(crate) struct Memo {
    /// By location.
    windows: Vec<Window>,
    next_name: u32,
    /// Open addressing. A bucket holds the position of a record, or 0.
    buckets: Vec<u32>,
    count: usize,
    /// Each has the name of its window, what shows through that, and the number of its moves. Each
    /// move has its flags and the number of its edges, those edges, and the bits that it flips.
    records: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Window {
    /// It changes when the window grows, which orphans the old records. At first it is 0.
    name: u32,
    /// Words of the key, each with a mask.
    panes: Vec<(u32, u32)>,
    /// Below 0, minus the rest that is left.
    credit: i32,
}

/// What came of a look at the memo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recall {
    /// The moves have been added.
    Hit,
    /// They should be listed and then [stored](Memo::store).
    Miss,
    /// They should just be listed.
    Skip,
}

impl Window {
    #[inline(always)]
    fn view<'a>(&'a self, key: &'a [u32]) -> impl Iterator<Item = u32> {
        self.panes.iter().map(|&(word, mask)| key[word as usize] & mask)
    }

    #[inline(always)]
    fn home(&self, key: &[u32], buckets: usize) -> usize {
        let mix = |hash: u64, word: u32| {
            (hash.rotate_left(32) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = self.view(key).fold(mix(0, self.name), mix);
        (((hash >> 32) * buckets as u64) >> 32) as usize
    }

    /// Takes in the bits that are set in `touched`. Gives whether any were new.
    fn widen(&mut self, touched: impl Iterator<Item = u32>) -> bool {
        let mut has_grown = false;
        for (word, mask) in (0..).zip(touched).filter(|&(_, mask)| mask != 0) {
            let position = self.panes.iter().position(|pane| pane.0 == word).unwrap_or_else(|| {
                self.panes.push((word, 0));
                self.panes.len() - 1
            });
            has_grown |= mask & !self.panes[position].1 != 0;
            self.panes[position].1 |= mask;
        }
        has_grown
    }
}

impl Memo {
    pub(crate) fn new(locations: usize) -> Self {
        let windows = vec![Window { credit: CREDIT, ..Window::default() }; locations];
        Self { windows, next_name: 1, buckets: vec![0; 256], count: 0, records: vec![0] }
    }

    /// Adds to `moves` those that begin at `location` in the state `key`, if it knows them.
    #[inline(always)]
    pub(crate) fn recall(&mut self, location: usize, key: &[u32], moves: &mut Moves) -> Recall {
        let window = &mut self.windows[location];
        if window.credit < 0 {
            window.credit = if window.credit == -1 { CREDIT } else { window.credit + 1 };
            return Recall::Skip;
        }
        let mut bucket = window.home(key, self.buckets.len());
        while let position @ 1.. = self.buckets[bucket] as usize {
            if self.records[position] == window.name {
                let (view, rest) = self.records[position + 1..].split_at(window.panes.len());
                if window.view(key).zip(view).all(|(now, &then)| now == then) {
                    window.credit = CREDIT.min(window.credit + 1);
                    replay(rest, &window.panes, key, moves);
                    return Recall::Hit;
                }
            }
            bucket = (bucket + 1) & (self.buckets.len() - 1);
        }
        window.credit = if window.credit < 2 { -REST } else { window.credit - 2 };
        Recall::Miss
    }

    /// Notes that the `moves` from `first` on are those of `location` in the state `key`, and that
    /// listing them read or wrote only the bits that are set in `touched`.
    #[inline(never)]
    pub(crate) fn store(
        &mut self,
        location: usize,
        key: &[u32],
        touched: impl Iterator<Item = u32>,
        moves: &Moves,
        first: usize,
    ) {
        self.make_room();
        let (window, entries) = (&mut self.windows[location], &moves.entries[first..]);
        if window.widen(touched) || window.name == 0 {
            window.name = self.next_name;
            self.next_name += 1;
        }
        let position = self.records.len();
        self.records.push(window.name);
        self.records.extend(window.view(key));
        self.records.push(entries.len() as u32);
        for entry in entries {
            let (edges, target) =
                (&moves.words[entry.edges.range()], &moves.words[entry.key.range()]);
            if entry.fault.is_some() || self.records.len() - position > LONGEST_RECORD {
                return self.records.truncate(position);
            }
            let flags = (u32::from(entry.may_delay) * MAY_DELAY)
                | (u32::from(entry.hidden) * HIDDEN)
                | (u32::from(entry.fails_assertion) * FAILS_ASSERTION);
            self.records.push((edges.len() as u32) << FLAG_BITS | flags);
            self.records.extend_from_slice(edges);
            let pairs = window.view(key).zip(window.view(target));
            self.records.extend(pairs.map(|(before, after)| before ^ after));
        }
        let mut bucket = window.home(key, self.buckets.len());
        while self.buckets[bucket] != 0 {
            bucket = (bucket + 1) & (self.buckets.len() - 1);
        }
        self.buckets[bucket] = position as u32;
        self.count += 1;
    }

    /// Forgets all when it is full, which costs less than to find out what is still in use.
    fn make_room(&mut self) {
        let is_crowded = 8 * self.count >= self.buckets.len();
        if is_crowded || self.records.len() >= CAPACITY {
            let buckets = self.buckets.len() * if is_crowded { 4 } else { 1 };
            self.buckets.clear();
            self.buckets.resize(buckets.min(CAPACITY / 2), 0);
            self.records.truncate(1);
            self.count = 0;
        }
    }
}

/// Adds the moves of a record, from their number on.
#[inline(always)]
fn replay(record: &[u32], panes: &[(u32, u32)], key: &[u32], moves: &mut Moves) {
    let mut rest = &record[1..];
    for _ in 0..record[0] {
        let head = rest[0];
        let (edges, flips) = rest[1..].split_at((head >> FLAG_BITS) as usize);
        let target = Stretch::append_key(&mut moves.words, key);
        let words = &mut moves.words[target.range()];
        panes.iter().zip(flips).for_each(|(&(word, _), flip)| words[word as usize] ^= flip);
        rest = &flips[panes.len()..];
        moves.fail_assertion |= head & FAILS_ASSERTION != 0;
        moves.entries.push(Entry {
            edges: Stretch::append(&mut moves.words, edges),
            key: target,
            may_delay: head & MAY_DELAY != 0,
            hidden: head & HIDDEN != 0,
            fails_assertion: head & FAILS_ASSERTION != 0,
            ..Entry::default()
        });
    }
}
