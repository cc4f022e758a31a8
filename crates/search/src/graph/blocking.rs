//! Where in a zone each move can be taken without another blocking it.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use tockwise_semantics::Move;
use tockwise_zone::{Constraint, Width, Zone};

use super::deadlock::after_some_delay;
use super::{Conjunctions, Source};

impl<W: Width> Source<'_, W> {
    /// Calls `take` for each move, with `scratch` as each convex part of the zone in which nothing
    /// blocks it, and with the constraints besides its guard that make up that part.
    #[inline(always)]
    pub(crate) fn for_each_unblocked(
        &self,
        scratch: &mut Zone<W>,
        mut take: impl FnMut(Move, &mut Zone<W>, &[Constraint]),
    ) {
        if self.moves.are_contested() {
            return self.for_each_by_level(scratch, &mut take);
        }
        for next in self.moves.iter() {
            if self.cut_to_guard(next, scratch) {
                take(next, scratch, &[]);
            }
        }
    }

    #[inline(always)]
    fn cut_to_guard(&self, next: Move, scratch: &mut Zone<W>) -> bool {
        if self.space.clocks == 0 {
            return true;
        }
        scratch.copy_from(&self.zone);
        scratch.constrain_all(next.guard().iter().copied())
    }

    /// A level is the moves of one patience and priority.
    fn for_each_by_level(
        &self,
        scratch: &mut Zone<W>,
        take: &mut impl FnMut(Move, &mut Zone<W>, &[Constraint]),
    ) {
        let program = &self.space.program;
        let level_of = |next: &Move| (program.patience(*next), Reverse(next.priority()));
        let mut moves: Vec<Move> = self.moves.iter().collect();
        moves.sort_unstable_by_key(level_of);
        let (mut above, mut patience) = (Conjunctions::default(), 0);
        for level in moves.chunk_by(|a, b| level_of(a) == level_of(b)) {
            if std::mem::replace(&mut patience, program.patience(level[0])) != patience {
                above = self.sooner_or_later(&above);
            }
            if above.iter().any(|hole| hole.iter().all(|&side| self.zone.entails(side))) {
                return;
            }
            for &next in level {
                if !self.cut_to_guard(next, scratch) {
                    continue;
                }
                let mut rivals = Conjunctions::default();
                if self.space.has_precedence {
                    let stronger = level.iter().filter(|&&other| program.outranks(other, next));
                    stronger.for_each(|&other| self.add_region(other, &mut rivals));
                }
                let holes: Vec<&[Constraint]> = above.iter().chain(rivals.iter()).collect();
                if holes.is_empty() {
                    take(next, scratch, &[]);
                    continue;
                }
                _ = scratch.clone().outside::<()>(&holes, &mut |part, cuts| {
                    scratch.copy_from(part);
                    take(next, scratch, cuts);
                    ControlFlow::Continue(())
                });
            }
            level.iter().for_each(|&next| self.add_region(next, &mut above));
        }
    }

    /// Adds the valuations in which a move is possible.
    fn add_region(&self, next: Move, regions: &mut Conjunctions) {
        let (program, locations) = (&self.space.program, self.stepper.locations());
        let possible = next.enabling(program, locations, &mut regions.constraints);
        regions.close(possible);
    }

    /// The valuations that can wait until they are in one of `regions`.
    fn sooner_or_later(&self, regions: &Conjunctions) -> Conjunctions {
        let (here, invariants) = (self.here().1, Vec::from_iter(self.invariants().copied()));
        let mut ahead = Conjunctions::default();
        for region in regions.iter() {
            let possible = after_some_delay(region, &invariants, &here, &mut ahead.constraints);
            ahead.close(possible);
        }
        ahead
    }
}
