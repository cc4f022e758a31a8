//! The zone graph: symbolic states and their successors.
//!
//! A symbolic state is the key of a discrete state and a packed zone that is closed under delay.

mod arrival;
mod blocking;
mod deadlock;
mod leg;
mod plain;
mod predicate;
mod source;
mod unfolding;

use tockwise_semantics::Abort;
use tockwise_zone::{Limits, Width, Zone};

pub(crate) use arrival::{Arrival, Label};
pub(crate) use leg::Follower;
pub use leg::Leg;
pub(crate) use plain::PlainGraph;
pub(crate) use predicate::{Glance, Offer};
pub(crate) use source::{Conjunctions, Source, for_each_start};
pub use unfolding::{Cursor, Departure, Standing, Unfolding};

use crate::halt::Halt;

/// A graph of symbolic states, as one thread sees it.
///
/// Successors come in an order that depends only on their state, so a path is a list of positions.
pub(crate) trait Graph<W: Width> {
    /// The length of a key.
    fn key_words(&self) -> usize;

    /// Hands over the states to start from.
    fn roots(&mut self, sink: &mut impl Sink<W>) -> Result<(), Halt>;

    /// Goes to a state. `zone` is followed by slack.
    fn load(&mut self, key: &[u32], zone: &[u32]) -> Result<(), Abort>;

    /// The current state.
    fn source(&self) -> &Source<'_, W>;

    /// Hands over the successors of the current state.
    fn successors(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort>;
}

/// A state on its way to a [`Sink`].
pub(crate) struct Successor<'a, W: Width> {
    pub(crate) key: &'a [u32],
    pub(crate) zone: &'a Zone<W>,
    pub(crate) limits: &'a Limits<W>,
    pub(crate) may_delay: bool,
    pub(crate) hidden: bool,
    pub(crate) label: Label<'a>,
}

/// Takes the successors of a state. `explain` is for the rare sink that is after a trace.
pub(crate) trait Sink<W: Width> {
    fn accept(&mut self, successor: Successor<W>, explain: impl FnOnce() -> Vec<Leg>);

    /// A faulty move can be taken or, from no state, an initial state is faulty.
    fn fault(&mut self, explain: impl FnOnce() -> Leg);
}
