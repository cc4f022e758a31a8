//! Folds a long key into two words, by numbering groups of words, then groups of those, and so on.
//!
//! States are mostly new combinations of old parts, so the groups take little room beside the roots.
//! A successor differs from its source in a few words, and only the groups above those are looked up.
//! After Laarman, van de Pol and Weber, "Parallel recursive state compression for free", but with
//! groups of four, which halves the look-ups.
//!
//! Each node of the tree has its own table, so the many small ones stay in the cache. Threads read
//! without a lock, each through its own handles on the tables. A full table is replaced and never
//! written again, so a thread that misses a group looks for a newer table.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::batch::hash_key;
use crate::halt::Halt;
use crate::resources::Holding;

/// Keys of up to this many words are stored as they are.
const SHORT: usize = 3;

type Group = [u32; 4];

/// The groups that all threads share, and the tree in which they stand.
///
/// The *parts* of a key are its words, then a word that is always 0, then the number of each node.
#[derive(Debug)]
pub(crate) struct Folding {
    key_words: usize,
    /// The parts that make up each node, lower nodes first.
    tree: Vec<[u32; 4]>,
    root: [u32; 2],
    /// For each node, its newest table and how many groups that has.
    newest: Vec<Mutex<(Arc<Groups>, u32)>>,
}

#[derive(Debug)]
struct Groups {
    by_number: Box<[[AtomicU64; 2]]>,
    /// Open addressing. A bucket holds the number of a group plus 1, or 0.
    buckets: Box<[AtomicU32]>,
}

impl Groups {
    fn new(capacity: usize) -> Self {
        // A small table has room to spare, so that a first probe mostly settles it.
        let buckets = (8 * capacity).min(1 << 14).max(2 * capacity);
        Self {
            by_number: (0..capacity).map(|_| Default::default()).collect(),
            buckets: (0..buckets).map(|_| AtomicU32::new(0)).collect(),
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.by_number) + size_of_val(&*self.buckets)
    }

    #[inline(always)]
    fn get(&self, number: u32) -> Group {
        bytemuck::cast(
            self.by_number[number as usize].each_ref().map(|it| it.load(Ordering::Relaxed)),
        )
    }

    /// The number of `group`, or else a free bucket.
    #[inline(always)]
    fn find(&self, group: Group) -> Result<u32, usize> {
        let mut bucket = (((hash_key(&group) >> 32) * self.buckets.len() as u64) >> 32) as usize;
        while let Some(number) = self.buckets[bucket].load(Ordering::Acquire).checked_sub(1) {
            if self.get(number) == group {
                return Ok(number);
            }
            bucket = if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 };
        }
        Err(bucket)
    }

    fn insert(&self, group: Group, number: u32) {
        let free = self.find(group).expect_err("the group is new");
        let halves: [u64; 2] = bytemuck::cast(group);
        for (place, half) in self.by_number[number as usize].iter().zip(halves) {
            place.store(half, Ordering::Relaxed);
        }
        self.buckets[free].store(number + 1, Ordering::Release);
    }
}

impl Folding {
    /// A folding, if keys of this length gain from one.
    pub(super) fn new(key_words: usize) -> Option<Self> {
        (key_words > SHORT).then(|| {
            let mut folding =
                Self { key_words, tree: Vec::new(), root: [0; 2], newest: Vec::new() };
            let middle = key_words / 2;
            folding.root = [folding.add(0, middle), folding.add(middle, key_words)];
            folding
        })
    }

    /// The part that stands for the words from `start` to `end`.
    fn add(&mut self, start: usize, end: usize) -> u32 {
        let (len, mut parts) = (end - start, [self.key_words as u32; 4]);
        if len == 1 {
            return start as u32;
        }
        let count = if len <= 4 { len } else { len.div_ceil(4).min(4) };
        for (index, part) in parts[..count].iter_mut().enumerate() {
            *part = self.add(start + len * index / count, start + len * (index + 1) / count);
        }
        self.tree.push(parts);
        // Zeros are group 0 of every node, so a folder can start from nothing but zeros.
        let groups = Groups::new(4);
        groups.insert([0; 4], 0);
        self.newest.push(Mutex::new((Arc::new(groups), 1)));
        (self.key_words + self.tree.len()) as u32
    }

    fn lock(&self, node: usize) -> MutexGuard<'_, (Arc<Groups>, u32)> {
        self.newest[node].lock().expect("no thread has panicked")
    }
}

/// One thread's means of folding and unfolding.
pub(crate) struct Folder<'a> {
    folding: &'a Folding,
    holding: &'a Holding<'a>,
    nodes: Vec<Node>,
    parts: Vec<u32>,
}

struct Node {
    parts: [u32; 4],
    table: Arc<Groups>,
    /// What it was in the key last unfolded.
    group: Group,
    number: u32,
}

impl<'a> Folder<'a> {
    pub(super) fn new(folding: &'a Folding, holding: &'a Holding<'a>) -> Self {
        let node = |(index, &parts)| Node {
            parts,
            table: folding.lock(index).0.clone(),
            group: [0; 4],
            number: 0,
        };
        let nodes = folding.tree.iter().enumerate().map(node).collect();
        Self { folding, holding, nodes, parts: vec![0; folding.key_words + 1 + folding.tree.len()] }
    }

    /// It is quickest for a key that is much like the one last unfolded.
    #[inline]
    pub(super) fn fold(&mut self, key: &[u32]) -> Result<[u32; 2], Halt> {
        self.parts[..key.len()].copy_from_slice(key);
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let group = node.parts.map(|part| self.parts[part as usize]);
            self.parts[key.len() + 1 + index] = match group == node.group {
                true => node.number,
                false => node.table.find(group).or_else(|_| self.add(index, group))?,
            };
        }
        Ok(self.folding.root.map(|part| self.parts[part as usize]))
    }

    #[inline(never)]
    fn add(&mut self, index: usize, group: Group) -> Result<u32, Halt> {
        let (table, len) = &mut *self.folding.lock(index);
        let number = match table.find(group) {
            Ok(number) => number,
            Err(_) if *len >= 1 << 30 => return Err(Halt::StoreFull),
            Err(_) => {
                if *len as usize == table.by_number.len() {
                    let larger = Groups::new(*len as usize / 2 * 3);
                    (0..*len).for_each(|number| larger.insert(table.get(number), number));
                    self.holding.resize(table.bytes(), larger.bytes());
                    *table = Arc::new(larger);
                }
                table.insert(group, *len);
                *len += 1;
                *len - 1
            }
        };
        if !Arc::ptr_eq(&self.nodes[index].table, table) {
            self.nodes[index].table = table.clone();
        }
        Ok(number)
    }

    /// The key that was folded into `root`.
    #[inline]
    pub(crate) fn unfold(&mut self, root: &[u32]) -> &[u32] {
        let (folding, parts) = (self.folding, &mut self.parts);
        folding.root.iter().zip(root).for_each(|(&part, &value)| parts[part as usize] = value);
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            node.number = parts[folding.key_words + 1 + index];
            if node.number as usize >= node.table.by_number.len() {
                node.table = folding.lock(index).0.clone();
            }
            node.group = node.table.get(node.number);
            node.parts
                .iter()
                .zip(node.group)
                .for_each(|(&part, value)| parts[part as usize] = value);
        }
        &parts[..folding.key_words]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::resources::Resources;

    #[test]
    fn threads_agree_on_the_root_of_each_key_and_get_the_key_back() {
        for words in [4, 5, 11, 70] {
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
