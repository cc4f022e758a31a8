//! What a search is asked, and what it finds.

use tockwise_ir::{Fault, Region, Statistics};

use crate::Halt;

/// How far a search goes.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'r> {
    /// Only these values are looked at; with none, all that meet the assumption.
    pub within: Option<&'r Region>,
    /// Whether to stop as soon as some values are known to have a run.
    pub first: bool,
    /// The work after which it gives up, besides an allowance for each edge. A network without
    /// parametric bounds, on which the search always ends, gets many times this.
    pub effort: u64,
}

impl Scope<'_> {
    /// The default effort: some tenths of a second.
    pub const EFFORT: u64 = 3_000_000;
    /// Asks for the whole region.
    pub const ALL: Self = Self { within: None, first: false, effort: Self::EFFORT };
    /// Asks for any part of it.
    pub const ANY: Self = Self { first: true, ..Self::ALL };
}

/// The values within a [`Scope`] for which there is a run. Both regions are simplified, unless a limit
/// prevented that, and have no empty parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    /// There is one for all of these.
    pub inner: Region,
    /// There is none for any others.
    pub outer: Region,
    /// Why the two differ. It is `None` if they do not, or if the search stopped as
    /// [asked](Scope::first) with something in `inner`.
    pub halt: Option<Halt>,
    /// An invalid evaluation that some values lead to. It ends its path. Without one, there is none for
    /// any values outside `outer`.
    pub fault: Option<Fault>,
    /// The work done.
    pub statistics: Statistics,
}

impl Survey {
    /// The region, if it is known exactly.
    pub fn exact(&self) -> Option<&Region> {
        (self.inner == self.outer).then_some(&self.inner)
    }
}

/// The parts of one process that a run may use, by index. No run uses any other, for any values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usable {
    /// For each location, whether a positive time may be spent there.
    pub locations: Vec<bool>,
    /// For each edge, whether it may lead from one such stay to the next.
    pub edges: Vec<bool>,
}
