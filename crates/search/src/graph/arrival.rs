//! The second half of a step: resets, the target's invariants, a delay, and extrapolation.

use tockwise_ir::Id;
use tockwise_semantics::{Abort, Move, Target};
use tockwise_zone::{Constraint, Limits, Width, Zone};

use super::{Leg, Sink, Source, Successor};
use crate::space::Space;

/// What a step does, as far as a search for cycles or an order of exploration cares.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Label<'a> {
    /// The edges of its move, if it is one.
    pub(crate) edges: &'a [u32],
    /// The [marks](crate::watch::marks) that it earns.
    pub(crate) marks: u32,
    /// Processes that cannot move at some point of it.
    pub(crate) excused: &'a [u32],
}

/// The locations and limits of the target at hand.
pub(crate) struct Arrival<'s, W: Width> {
    space: &'s Space<'s>,
    locations: Vec<i32>,
    pub(crate) limits: Limits<W>,
    /// An error once a successor could not be handed over.
    pub(crate) status: Result<(), Abort>,
}

impl<'s, W: Width> Arrival<'s, W> {
    pub(crate) fn new(space: &'s Space<'s>) -> Self {
        Self { space, status: Ok(()), locations: Vec::new(), limits: Limits::new(space.clocks) }
    }

    /// Gets ready for the moves of `source`.
    #[inline]
    pub(crate) fn begin(&mut self, source: &Source<W>) {
        if self.space.clocks > 0 {
            self.locations.clear();
            self.locations.extend_from_slice(source.stepper.locations());
        }
    }

    /// Applies the resets of a move to `zone`, and runs `visit` in its target.
    #[inline(always)]
    pub(crate) fn follow(
        &mut self,
        source: &Source<W>,
        next: Move,
        zone: &mut Zone<W>,
        visit: impl FnOnce(&mut Self, &mut Zone<W>),
    ) {
        let edges = if self.space.clocks > 0 { next.edges() } else { &[] };
        if self.space.clocks > 0 {
            self.enter(source, next, zone);
        }
        visit(self, zone);
        for &edge in edges.iter().rev() {
            let jump = self.space.program.jump(edge);
            self.locations[jump.edge.process.index()] = jump.source as i32;
        }
    }

    #[inline(always)]
    fn enter(&mut self, source: &Source<W>, next: Move, zone: &mut Zone<W>) {
        let jumps = next.edges().iter().map(|&edge| self.space.program.jump(edge));
        jumps.for_each(|jump| self.locations[jump.edge.process.index()] = jump.target as i32);
        self.limits.copy_from(&source.limits);
        for &edge in next.edges() {
            self.space.limits.follow(edge, &self.locations, &mut self.limits);
        }
        for reset in next.resets() {
            zone.assign(reset.clock, reset.from, reset.offset.into());
        }
    }

    /// Lets time pass in `target` from `zone` on, and hands over what comes of it.
    #[inline(always)]
    pub(crate) fn stay(
        &mut self,
        zone: &mut Zone<W>,
        target: Target,
        label: Label,
        sink: &mut impl Sink<W>,
        departure: impl Fn() -> Vec<Leg>,
    ) {
        let timed = self.space.clocks > 0;
        if self.status.is_err() || timed && !self.delay(zone, target) {
            return;
        }
        let limits = &self.limits;
        let mut hand_over = |zone: &Zone<W>, cuts: &[Constraint]| {
            let Target { key, may_delay, hidden, .. } = target;
            let successor = Successor { key, zone, limits, may_delay, hidden, label };
            sink.accept(successor, || self.complete(departure(), target, cuts));
        };
        if self.space.diagonals.is_empty() {
            if timed {
                zone.extrapolate(limits);
            }
            hand_over(zone, &[]);
        } else {
            self.status =
                self.space.diagonals.extrapolate(zone, limits, self.space.most_parts(), hand_over);
        }
    }

    #[inline(always)]
    fn delay(&mut self, zone: &mut Zone<W>, target: Target) -> bool {
        for &constraint in target.invariant {
            if constraint.right == 0 {
                self.limits.lower_ceiling(constraint.left, constraint.bound);
            } else if !zone.constrain(constraint) {
                return false;
            }
        }
        if target.stopped.is_empty() || !target.may_delay {
            return zone.settle(&self.limits, target.may_delay);
        }
        zone.elapse(target.stopped);
        zone.constrain_all(target.invariant.iter().copied()) && zone.settle(&self.limits, false)
    }

    fn complete(&self, mut legs: Vec<Leg>, target: Target, cuts: &[Constraint]) -> Vec<Leg> {
        let ceilings = self.locations.iter().flat_map(|&l| self.space.program.ceilings(l as u32));
        let leg = legs.last_mut().expect("a step has a leg");
        leg.entry.extend(target.invariant.iter().filter(|constraint| constraint.right != 0));
        (leg.may_delay, leg.stopped) = (target.may_delay, target.stopped.to_vec());
        leg.exit.extend(ceilings.chain(target.invariant).chain(cuts));
        legs
    }
}
