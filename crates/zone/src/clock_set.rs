//! Sets of clock numbers. The first 64 stand inline, as most models have no more.

/// A set of numbers below a fixed size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ClockSet {
    first: u64,
    rest: Box<[u64]>,
}

impl ClockSet {
    pub(crate) fn empty(size: usize) -> Self {
        Self { first: 0, rest: vec![0; size.saturating_sub(1) / 64].into() }
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        if index == 0 { self.first } else { self.rest[index - 1] }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, clock: usize) -> bool {
        self.word(clock / 64) >> (clock % 64) & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, clock: usize, member: bool) {
        let word = if clock < 64 { &mut self.first } else { &mut self.rest[clock / 64 - 1] };
        *word = *word & !(1 << (clock % 64)) | u64::from(member) << (clock % 64);
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.first = 0;
        if !self.rest.is_empty() {
            self.rest.fill(0);
        }
    }

    #[inline(always)]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.first = other.first;
        if !self.rest.is_empty() {
            self.rest.copy_from_slice(&other.rest);
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.rest.iter().fold(self.first.count_ones(), |sum, word| sum + word.count_ones()) as usize
    }

    /// The members, rising.
    #[inline(always)]
    pub(crate) fn iter(&self) -> Members<'_> {
        Members { word: self.first, base: 0, rest: &self.rest }
    }
}

pub(crate) struct Members<'a> {
    word: u64,
    base: usize,
    rest: &'a [u64],
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            let (&word, rest) = self.rest.split_first()?;
            *self = Self { word, base: self.base + 64, rest };
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(self.base + bit)
    }
}
