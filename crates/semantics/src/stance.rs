//! How many processes of a state hold up time, or the other processes.

use tockwise_ir::Urgency;

/// Three counts in one word, so that a move changes them with one addition: the processes whose
/// locations are at least urgent, at least committed, and transient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stance(u64);

impl Stance {
    const BITS: u32 = 21;
    const MASK: u64 = (1 << Self::BITS) - 1;

    /// That of one process.
    pub(crate) fn of(urgency: Urgency) -> Self {
        let levels = [Urgency::Urgent, Urgency::Committed, Urgency::Transient];
        Self(
            levels.iter().rfold(0, |word, &level| word << Self::BITS | u64::from(urgency >= level)),
        )
    }

    /// What an edge adds.
    pub(crate) fn change(from: Urgency, to: Urgency) -> Self {
        Self(Self::of(to).0.wrapping_sub(Self::of(from).0))
    }

    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    pub(crate) fn is_timeless(self) -> bool {
        self.0 != 0
    }

    /// How many processes the committed rule applies to.
    #[inline(always)]
    pub(crate) fn committed(self) -> u64 {
        self.0 >> Self::BITS & Self::MASK
    }

    #[inline(always)]
    pub(crate) fn is_hidden(self) -> bool {
        self.0 >> (2 * Self::BITS) != 0
    }
}
