//! Zeroed memory for a table that is probed at random.

use memmap2::MmapMut;
use tockwise_semantics::Abort;

/// The size of a huge page on most systems.
const HUGE: usize = 2 << 20;

/// Words that start on a page, and lie in huge pages where the system has them. In small pages,
/// nearly every probe of a large table would also miss the cache of addresses.
#[derive(Debug)]
pub(super) struct Pages(MmapMut);

impl Pages {
    /// At least `words` zeros.
    pub(super) fn new(words: usize) -> Result<Self, Abort> {
        let unit = if 4 * words >= 3 * HUGE / 4 { HUGE } else { 4096 };
        let map = MmapMut::map_anon((4 * words).next_multiple_of(unit));
        let map = map.map_err(|_| Abort::MemoryLimit)?;
        #[cfg(target_os = "linux")]
        if unit == HUGE {
            // It is only a wish.
            _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self(map))
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub(super) fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
