//! A hash table from hashes to offsets, whose buckets can be fetched ahead of time.

/// Open addressing with linear probing. A bucket holds a hash and an offset that is never 0.
#[derive(Debug)]
pub(super) struct Table {
    buckets: Vec<Bucket>,
    len: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Bucket {
    hash: u32,
    offset: u32,
}

impl Table {
    pub(super) fn new() -> Self {
        Self { buckets: vec![Bucket::default(); 8], len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.buckets.as_slice())
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u32) {
        prefetch(&self.buckets, self.home(hash));
    }

    /// The bucket and offset of the entry with this hash that `matches`, or else a free bucket.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: u32,
        matches: impl Fn(usize) -> bool,
    ) -> (usize, Option<usize>) {
        let mut index = self.home(hash);
        loop {
            let bucket = self.buckets[index];
            if bucket.offset == 0 {
                return (index, None);
            }
            if bucket.hash == hash && matches(bucket.offset as usize) {
                return (index, Some(bucket.offset as usize));
            }
            index = if index + 1 == self.buckets.len() { 0 } else { index + 1 };
        }
    }

    /// Fills or updates the bucket that [`find`](Self::find) gave.
    #[inline]
    pub(super) fn set(&mut self, index: usize, hash: u32, offset: usize) {
        let old =
            std::mem::replace(&mut self.buckets[index], Bucket { hash, offset: offset as u32 });
        self.len += usize::from(old.offset == 0);
        if 4 * self.len > 3 * self.buckets.len() {
            self.grow();
        }
    }

    /// Empties a bucket, and moves up the later ones that would otherwise be cut off.
    pub(super) fn remove(&mut self, mut hole: usize) {
        let size = self.buckets.len();
        let mut next = (hole + 1) % size;
        while self.buckets[next].offset != 0 {
            let behind = |index: usize| (next + size - index) % size;
            if behind(self.home(self.buckets[next].hash)) >= behind(hole) {
                (self.buckets[hole], hole) = (self.buckets[next], next);
            }
            next = (next + 1) % size;
        }
        self.buckets[hole] = Bucket::default();
        self.len -= 1;
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Bucket::default(); 2 * self.buckets.len()];
        for bucket in std::mem::replace(&mut self.buckets, larger) {
            if bucket.offset != 0 {
                let (free, _) = self.find(bucket.hash, |_| false);
                self.buckets[free] = bucket;
            }
        }
    }
}

/// Asks the processor to fetch `items[index]`, which need not exist.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(super) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}
