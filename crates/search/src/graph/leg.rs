//! What a step of the zone graph asks of the clocks, spelt out for making a trace.

use tockwise_ir::{EdgeRef, LocationId};
use tockwise_semantics::Reset;
use tockwise_zone::Constraint;

/// Perhaps a move, and then perhaps a delay. The fields apply in the order given.
#[derive(Clone, Debug, Default)]
pub struct Leg {
    /// The location of each process, if this leg begins a run.
    pub initial: Vec<LocationId>,
    /// What holds before the move.
    pub guard: Vec<Constraint>,
    /// Moves that come first, each into a hidden state. They do nothing to clocks.
    pub earlier: Vec<Vec<EdgeRef>>,
    /// The move; none if the leg is only a wait.
    pub edges: Vec<EdgeRef>,
    /// What the move does to clocks, in order.
    pub resets: Vec<Reset>,
    /// What holds before the delay, besides the upper bounds of `exit`.
    pub entry: Vec<Constraint>,
    /// Whether time may pass after the move.
    pub may_delay: bool,
    /// The clocks that stand still meanwhile.
    pub stopped: Vec<u32>,
    /// What holds after the delay.
    pub exit: Vec<Constraint>,
}

/// Something that follows the clocks along legs.
pub(crate) trait Follower {
    fn require(&mut self, constraints: &[Constraint]);
    fn reset(&mut self, reset: Reset);
    /// Lets the delay of `leg` pass, even where that must be 0.
    fn pass(&mut self, leg: &Leg);
}

impl Leg {
    /// Takes `follower` up to the delay.
    pub(crate) fn enter(&self, follower: &mut impl Follower) {
        follower.require(&self.guard);
        self.resets.iter().for_each(|&reset| follower.reset(reset));
        follower.require(&self.entry);
    }

    /// Takes `follower` from there to the end.
    pub(crate) fn leave(&self, follower: &mut impl Follower) {
        follower.pass(self);
        follower.require(&self.exit);
    }

    /// Takes `follower` through all of `legs`.
    pub(crate) fn lead<F: Follower>(legs: &[Self], mut follower: F) -> F {
        for leg in legs {
            leg.enter(&mut follower);
            leg.leave(&mut follower);
        }
        follower
    }

    /// Clocks only grow, so an upper bound that still holds after `next` need not be said here.
    /// That keeps a long path of many processes small.
    pub(crate) fn drop_ceilings_kept_by(&mut self, next: &Self) {
        let is_reset = |clock| next.resets.iter().any(|reset| reset.clock == clock);
        let mut kept: Vec<_> =
            next.exit.iter().filter(|side| side.right == 0 && !is_reset(side.left)).collect();
        kept.sort_unstable();
        self.exit.retain(|side| kept.binary_search(&side).is_err());
        self.exit.shrink_to_fit();
    }

    /// Whether `clock` advances during its delay.
    pub(crate) fn runs(&self, clock: u32) -> bool {
        self.may_delay && clock != 0 && !self.stopped.contains(&clock)
    }

    pub(crate) fn stops_clocks(&self) -> bool {
        self.may_delay && !self.stopped.is_empty()
    }

    /// A leg that only requires `guard`.
    pub(crate) fn requiring(guard: impl IntoIterator<Item = Constraint>) -> Self {
        Self { guard: guard.into_iter().collect(), ..Self::default() }
    }
}
