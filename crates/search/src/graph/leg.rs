//! What a step of the zone graph asks of the clocks, spelt out for making a trace.

use tockwise_ir::{EdgeRef, LocationId};
use tockwise_semantics::Reset;
use tockwise_zone::Constraint;

/// Perhaps a move, and then perhaps a delay. The fields apply in the order given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leg {
    /// The location of each process, if this leg begins a run.
    pub(crate) initial: Vec<LocationId>,
    pub(crate) guard: Vec<Constraint>,
    /// The move; none if the leg is only a wait.
    pub(crate) edges: Vec<EdgeRef>,
    pub(crate) resets: Vec<Reset>,
    /// What holds before the delay, besides the upper bounds of `exit`.
    pub(crate) entry: Vec<Constraint>,
    pub(crate) may_delay: bool,
    pub(crate) stopped: Vec<u32>,
    /// What holds after the delay.
    pub(crate) exit: Vec<Constraint>,
}

impl Leg {
    /// A leg that only requires `guard`.
    pub(crate) fn requiring(guard: impl IntoIterator<Item = Constraint>) -> Self {
        Self {
            guard: guard.into_iter().collect(),
            ..Self::default()
        }
    }
}
