//! Folds a long key into two words, by numbering pairs of words, then pairs of those, and so on.
//!
//! States are mostly new combinations of old parts, so the pairs take little room beside the roots.
//! A successor differs from its source in a few words, and only the pairs above those are looked up.
//! After Laarman, van de Pol and Weber, "Parallel recursive state compression for free".
//!
//! Threads read the pairs without a lock, each through its own handle on a table. A full table is
//! replaced and never written again, so a thread that misses a pair looks for a newer table.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::halt::Halt;
use crate::resources::Holding;

/// Keys of up to this many words are stored as they are.
const SHORT: usize = 3;

/// The pairs that all threads share, and the tree in which they stand.
#[derive(Debug)]
pub(crate) struct Folding {
    key_words: usize,
    /// The two parts of each pair, lower pairs first. The parts are the words, and then the pairs.
    tree: Vec<[usize; 2]>,
    root: [usize; 2],
    newest: Mutex<(Arc<Pairs>, u32)>,
}

#[derive(Debug)]
struct Pairs {
    by_number: Box<[AtomicU64]>,
    /// Open addressing. A bucket holds the number of a pair plus 1, or 0.
    buckets: Box<[AtomicU32]>,
}

impl Pairs {
    fn new(capacity: usize) -> Self {
        Self {
            by_number: (0..capacity).map(|_| AtomicU64::new(0)).collect(),
            buckets: (0..2 * capacity).map(|_| AtomicU32::new(0)).collect(),
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.by_number) + size_of_val(&*self.buckets)
    }

    /// The number of `pair`, or else a free bucket.
    #[inline(always)]
    fn find(&self, pair: u64) -> Result<u32, usize> {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (pair ^ pair >> 29).wrapping_mul(GOLDEN) >> 32;
        let mut bucket = ((hash * self.buckets.len() as u64) >> 32) as usize;
        while let Some(number) = self.buckets[bucket].load(Ordering::Acquire).checked_sub(1) {
            if self.by_number[number as usize].load(Ordering::Relaxed) == pair {
                return Ok(number);
            }
            bucket = if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 };
        }
        Err(bucket)
    }

    fn insert(&self, pair: u64, number: u32) {
        let free = self.find(pair).expect_err("the pair is new");
        self.by_number[number as usize].store(pair, Ordering::Relaxed);
        self.buckets[free].store(number + 1, Ordering::Release);
    }
}

impl Folding {
    /// A folding, if keys of this length gain from one.
    pub(super) fn new(key_words: usize) -> Option<Self> {
        (key_words > SHORT).then(|| {
            // All zeros is pair 0 at every level, so a folder can start from nothing but zeros.
            let pairs = Pairs::new(256);
            pairs.insert(0, 0);
            let newest = Mutex::new((Arc::new(pairs), 1));
            let mut folding = Self { key_words, tree: Vec::new(), root: [0; 2], newest };
            folding.root = folding.halves(0, key_words);
            folding
        })
    }

    fn halves(&mut self, start: usize, end: usize) -> [usize; 2] {
        let middle = start.midpoint(end);
        [(start, middle), (middle, end)].map(|(start, end)| {
            if end - start == 1 {
                return start;
            }
            let parts = self.halves(start, end);
            self.tree.push(parts);
            self.key_words + self.tree.len() - 1
        })
    }

    fn lock(&self) -> MutexGuard<'_, (Arc<Pairs>, u32)> {
        self.newest.lock().expect("no thread has panicked")
    }
}

/// One thread's means of folding and unfolding.
pub(crate) struct Folder<'a> {
    folding: &'a Folding,
    holding: &'a Holding<'a>,
    pairs: Arc<Pairs>,
    /// The parts of the key last unfolded, and of the one being folded.
    source: Vec<u32>,
    target: Vec<u32>,
}

impl<'a> Folder<'a> {
    pub(super) fn new(folding: &'a Folding, holding: &'a Holding<'a>) -> Self {
        let parts = vec![0; folding.key_words + folding.tree.len()];
        let pairs = folding.lock().0.clone();
        Self { folding, holding, pairs, source: parts.clone(), target: parts }
    }

    /// It is quickest for a key that is much like the one last unfolded.
    #[inline]
    pub(super) fn fold(&mut self, key: &[u32]) -> Result<[u32; 2], Halt> {
        let folding = self.folding;
        self.target[..key.len()].copy_from_slice(key);
        for (part, &[left, right]) in (key.len()..).zip(&folding.tree) {
            let pair = |parts: &[u32]| u64::from(parts[left]) << 32 | u64::from(parts[right]);
            let new = pair(&self.target);
            self.target[part] = match new == pair(&self.source) {
                true => self.source[part],
                false => self.pairs.find(new).or_else(|_| self.add(new))?,
            };
        }
        Ok(folding.root.map(|part| self.target[part]))
    }

    #[inline(never)]
    fn add(&mut self, pair: u64) -> Result<u32, Halt> {
        let (pairs, len) = &mut *self.folding.lock();
        let number = match pairs.find(pair) {
            Ok(number) => number,
            Err(_) if *len >= 1 << 30 => return Err(Halt::StoreFull),
            Err(_) => {
                if *len as usize == pairs.by_number.len() {
                    let larger = Pairs::new(*len as usize / 2 * 3);
                    for (number, pair) in (0..).zip(&pairs.by_number) {
                        larger.insert(pair.load(Ordering::Relaxed), number);
                    }
                    self.holding.resize(pairs.bytes(), larger.bytes());
                    *pairs = Arc::new(larger);
                }
                pairs.insert(pair, *len);
                *len += 1;
                *len - 1
            }
        };
        if !Arc::ptr_eq(&self.pairs, pairs) {
            self.pairs = pairs.clone();
        }
        Ok(number)
    }

    /// The key that was folded into `root`.
    #[inline]
    pub(crate) fn unfold(&mut self, root: &[u32]) -> &[u32] {
        let folding = self.folding;
        folding.root.iter().zip(root).for_each(|(&part, &value)| self.target[part] = value);
        for (index, &[left, right]) in folding.tree.iter().enumerate().rev() {
            let part = folding.key_words + index;
            let number = self.target[part];
            (self.target[left], self.target[right]) = if number == self.source[part] {
                (self.source[left], self.source[right])
            } else {
                if number as usize >= self.pairs.by_number.len() {
                    self.pairs = folding.lock().0.clone();
                }
                let pair = self.pairs.by_number[number as usize].load(Ordering::Relaxed);
                ((pair >> 32) as u32, pair as u32)
            };
        }
        std::mem::swap(&mut self.source, &mut self.target);
        &self.source[..folding.key_words]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::resources::Resources;

    #[test]
    fn threads_agree_on_the_root_of_each_key_and_get_the_key_back() {
        for words in [4, 5, 7, 16] {
            let (folding, resources) =
                (Folding::new(words).unwrap(), Resources::new(&Settings::default()));
            let (holding, mut random) = (resources.holding(), fastrand::Rng::with_seed(1));
            let mut key = vec![0; words];
            let next_key = || {
                key[random.usize(..words)] = random.u32(..40);
                key.clone()
            };
            let keys: Vec<Vec<u32>> = std::iter::repeat_with(next_key).take(5000).collect();
            let mut latecomer = Folder::new(&folding, &holding);
            let fold_all = || {
                let mut folder = Folder::new(&folding, &holding);
                let fold = |key: &Vec<u32>| {
                    let root = folder.fold(key).unwrap();
                    assert_eq!(folder.unfold(&root), key);
                    root
                };
                keys.iter().map(fold).collect::<Vec<_>>()
            };
            let [one, other] = std::thread::scope(|scope| {
                [scope.spawn(fold_all), scope.spawn(fold_all)].map(|it| it.join().unwrap())
            });
            assert_eq!(one, other);
            for (root, key) in one.iter().zip(&keys) {
                assert_eq!(latecomer.unfold(root), key);
            }
        }
    }
}
