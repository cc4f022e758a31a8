//! Zones as they are stored: only the rows and columns that the limits of their state need.
//!
//! Zones of one discrete state share that shape, so inclusion compares two runs of memory. Kernels
//! read and write whole vectors, so every buffer has [`PACKED_SLACK`] spare words at its end.

use std::marker::PhantomData;

use fearless_simd::{Bytes, Level, Simd, dispatch, prelude::*, u8x32};

use crate::width::{BLOCK_BYTES, Lanes, Mask, Width};
use crate::{Limits, Zone};

/// How many words, of any value, must follow a packed zone in the slice that holds it.
pub const PACKED_SLACK: usize = BLOCK_BYTES / 4;

/// How a stored zone relates to a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// They are the same.
    Equal,
    /// The stored one has all of the new one, and more.
    Larger,
    /// The new one has all of the stored one, and more.
    Smaller,
}

/// Compares packed zones of one width.
#[derive(Clone, Copy, Debug)]
pub struct Packed<W>(Level, PhantomData<W>);

impl<W: Width> Default for Packed<W> {
    fn default() -> Self {
        Self(Level::new(), PhantomData)
    }
}

impl<W: Width> Packed<W> {
    /// The first of `count` stored zones that includes `new` or is included in it.
    ///
    /// All have `len` words, and the stored ones start `stride` words apart.
    #[inline]
    pub fn find_related(
        self,
        new: &[u32],
        len: usize,
        stored: &[u32],
        stride: usize,
        count: usize,
    ) -> Option<(usize, Inclusion)> {
        let (new, stored) = (bytemuck::cast_slice(new), bytemuck::cast_slice(stored));
        dispatch!(self.0, simd => {
            let lanes = Lanes::<W, _>::new(simd);
            for index in 0..count {
                if let Some(found) = compare(lanes, new, &stored[4 * index * stride..], 4 * len) {
                    return Some((index, found));
                }
            }
            None
        })
    }

    /// Makes the first `len` words of `zone` the least zone that includes both it and `other`.
    pub fn widen(self, zone: &mut [u32], len: usize, other: &[u32]) {
        let (zone, other): (&mut [u8], _) =
            (bytemuck::cast_slice_mut(zone), bytemuck::cast_slice(other));
        dispatch!(self.0, simd => {
            let lanes = Lanes::<W, _>::new(simd);
            for at in (0..4 * len).step_by(BLOCK_BYTES) {
                let looser = read(lanes, zone, at).max(read(lanes, other, at)).to_bytes();
                let bytes = (4 * len - at).min(BLOCK_BYTES);
                zone[at..at + bytes].copy_from_slice(&looser.as_slice()[..bytes]);
            }
        });
    }
}

#[inline(always)]
fn read<W: Width, S: Simd>(lanes: Lanes<W, S>, bytes: &[u8], at: usize) -> W::Vector<S> {
    Bytes::from_bytes(u8x32::from_slice(lanes.0, &bytes[at..at + BLOCK_BYTES]))
}

/// Most unrelated zones differ both ways within their first vector, which so acts as a signature.
#[inline(always)]
fn compare<W: Width, S: Simd>(
    lanes: Lanes<W, S>,
    new: &[u8],
    stored: &[u8],
    bytes: usize,
) -> Option<Inclusion> {
    let (mut new_is_looser, mut stored_is_looser) = (0, 0);
    let mut at = 0;
    while at < bytes {
        let (new, stored) = (read(lanes, new, at), read(lanes, stored, at));
        let counted = (1 << ((bytes - at).min(BLOCK_BYTES) / size_of::<W>())) - 1;
        new_is_looser |= new.simd_gt(stored).to_bitmask() & counted;
        stored_is_looser |= stored.simd_gt(new).to_bitmask() & counted;
        if new_is_looser != 0 && stored_is_looser != 0 {
            return None;
        }
        at += BLOCK_BYTES;
    }
    Some(match (new_is_looser, stored_is_looser) {
        (0, 0) => Inclusion::Equal,
        (0, _) => Inclusion::Larger,
        _ => Inclusion::Smaller,
    })
}

/// The columns in one block that `limits` needs, and how many bytes their cells take.
#[inline(always)]
fn columns<W: Width, S: Simd>(
    lanes: Lanes<W, S>,
    limits: &Limits<W>,
    block: usize,
) -> (Mask<W, S>, usize) {
    let needed = lanes.load(&limits.blocks[block].upper).simd_gt(lanes.splat(W::from(0)));
    (needed, needed.to_bitmask().count_ones() as usize * size_of::<W>())
}

impl<W: Width> Zone<W> {
    /// The most words that [`pack`](Self::pack) writes under `limits`, slack included.
    #[inline]
    pub fn packed_room(&self, limits: &Limits<W>) -> usize {
        (limits.rows.len() * self.matrix.stride + 1) * PACKED_SLACK
    }

    /// Writes a zone that was [extrapolated](Self::extrapolate) under `limits` to the start of
    /// `out`, and gives its length in words. That is 0 if `limits` has no use for any clock.
    #[inline]
    pub fn pack(&self, limits: &Limits<W>, out: &mut [u32]) -> usize {
        let out: &mut [u8] = bytemuck::cast_slice_mut(out);
        let bytes = dispatch!(self.level, simd => self.pack_with(Lanes::new(simd), limits, out));
        if bytes == size_of::<W>() {
            return 0;
        }
        out[bytes..bytes + 2].fill(0);
        bytes.div_ceil(4)
    }

    #[inline(always)]
    fn pack_with<S: Simd>(&self, lanes: Lanes<W, S>, limits: &Limits<W>, out: &mut [u8]) -> usize {
        let mut at = 0;
        for block in 0..self.matrix.stride {
            let (needed, bytes) = columns(lanes, limits, block);
            if bytes == 0 {
                continue;
            }
            for row in limits.rows.iter() {
                let cells = lanes.load(self.matrix.block(row, block)).compress(needed);
                cells.to_bytes().store_slice(&mut out[at..at + BLOCK_BYTES]);
                at += bytes;
            }
        }
        at
    }

    /// Becomes the zone that was packed under `limits`.
    #[inline]
    pub fn unpack(&mut self, limits: &Limits<W>, packed: &[u32]) {
        let packed = bytemuck::cast_slice(packed);
        self.rows.copy_from(&limits.rows);
        dispatch!(self.level, simd => self.unpack_with(Lanes::new(simd), limits, packed));
    }

    #[inline(always)]
    fn unpack_with<S: Simd>(&mut self, lanes: Lanes<W, S>, limits: &Limits<W>, packed: &[u8]) {
        let mut at = 0;
        for block in 0..self.matrix.stride {
            let (needed, bytes) = columns(lanes, limits, block);
            for row in limits.rows.iter() {
                let cells = read(lanes, packed, at).expand_merge(needed, lanes.infinite());
                let cells = lanes.with(cells, block, row, W::from(1));
                lanes.store(self.matrix.block_mut(row, block), cells);
                at += bytes;
            }
        }
    }
}
