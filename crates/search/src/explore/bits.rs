//! Holzmann's bit-state hashing: a state is remembered as two bits, so a new one may be taken for
//! old. What such a search finds is real; that it finds nothing proves nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tockwise_semantics::Abort;

use super::batch::hash_key;
use crate::halt::Halt;
use crate::resources::Holding;
use crate::session::Session;

#[derive(Debug)]
pub(super) struct BitTable(Vec<AtomicU64>);

impl BitTable {
    pub(super) fn new(bytes: u64, session: &Session, holding: &Holding) -> Result<Self, Halt> {
        let words = usize::try_from(bytes / 8).unwrap_or(usize::MAX).clamp(1, usize::MAX / 16);
        holding.resize(0, 8 * words);
        session.poll()?;
        let mut table = Vec::new();
        table.try_reserve_exact(words).map_err(|_| Abort::MemoryLimit)?;
        table.resize_with(words, AtomicU64::default);
        Ok(Self(table))
    }

    /// Sets the bits of a state, and gives whether it is certainly new.
    pub(super) fn insert(&self, key: &[u32], zone: &[u32]) -> bool {
        let hash = hash_key(key).wrapping_add(hash_key(zone).rotate_left(17));
        let word = ((u128::from(hash) * self.0.len() as u128) >> 64) as usize;
        let bits = 1 << (hash & 63) | 1 << (hash >> 6 & 63);
        self.0[word].fetch_or(bits, Relaxed) & bits != bits
    }
}
