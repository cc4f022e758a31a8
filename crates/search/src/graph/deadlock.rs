//! Which valuations of a state can take no move, now or after any delay.
//!
//! The valuations that can wait for one move are convex: eliminating the delay from its guard and
//! the invariants pairs each lower bound with each upper bound. The deadlocks are what is left.
//! Blocking plays no part, since a move is blocked only while another is possible.

use std::ops::ControlFlow;

use tockwise_semantics::{Abort, Target};
use tockwise_zone::{Bound, Constraint, Width, Zone};

use super::Source;
use super::source::Conjunctions;

/// The ways out of the current state, worked out when they are first asked for.
pub(super) struct Escapes<W: Width> {
    /// Whether some valuation of the zone may have none.
    verdict: Option<bool>,
    /// Whether `ways` may be too few, which takes a tested difference of a stopped and a running clock.
    doubtful: bool,
    /// The invariants, and that no clock is negative.
    valid: Vec<Constraint>,
    /// For each move, the valid valuations that can wait for it.
    ways: Conjunctions,
    enabling: Vec<Constraint>,
    zone: Zone<W>,
}

impl<W: Width> Escapes<W> {
    pub(super) fn new(clocks: usize) -> Self {
        Self {
            verdict: None,
            doubtful: false,
            valid: Vec::new(),
            ways: Conjunctions::default(),
            enabling: Vec::new(),
            zone: Zone::unbounded(clocks),
        }
    }

    #[inline]
    pub(super) fn forget(&mut self) {
        self.verdict = None;
    }

    /// Splits the valid part of `zone`. The zones that can move may overlap.
    pub(super) fn split<V: Width>(
        &self,
        mut zone: Zone<V>,
        stuck: &mut Vec<Zone<V>>,
        free: &mut Vec<Zone<V>>,
    ) {
        if self.verdict == Some(false) {
            return free.push(zone);
        }
        if !zone.constrain_all(self.valid.iter().copied()) {
            return;
        }
        let ways: Vec<&[Constraint]> = self.ways.iter().collect();
        stuck.extend(zone.parts_outside(&ways));
        if self.doubtful {
            return free.push(zone);
        }
        for way in ways {
            let mut part = zone.clone();
            if part.constrain_all(way.iter().copied()) {
                free.push(part);
            }
        }
    }
}

impl<W: Width> Source<'_, W> {
    /// Whether some valuation of the zone is a deadlock.
    #[inline]
    pub(crate) fn has_deadlock(&mut self) -> Result<bool, Abort> {
        if self.escapes.verdict.is_none() {
            self.escapes.verdict = Some(!self.can_always_move_now() && self.cannot_always_wait()?);
        }
        Ok(self.escapes.verdict == Some(true))
    }

    /// Whether deadlocks were sought in the current state, and could not be told exactly. A valuation
    /// in doubt then counts both as one and as none.
    pub(crate) fn deadlocks_are_doubtful(&self) -> bool {
        self.escapes.verdict == Some(true) && self.escapes.doubtful
    }

    fn can_always_move_now(&mut self) -> bool {
        let enabling = &mut self.escapes.enabling;
        self.moves.iter().any(|next| {
            enabling.clear();
            next.enabling(&self.space.program, self.stepper.locations(), enabling)
                && enabling.iter().all(|&side| {
                    self.zone.entails(side)
                        || self.limits.get(side.left).ceiling <= side.bound && side.right == 0
                })
        })
    }

    /// The deadlocks of `zone`, part of the current state, that no delay takes out of `cell`.
    pub(crate) fn deadlocks_within<V: Width>(
        &mut self,
        zone: &Zone<V>,
        cell: &[Constraint],
    ) -> Result<Vec<Zone<V>>, Abort> {
        let (mut stuck, mut confined) = (Vec::new(), Vec::new());
        if !self.has_deadlock()? {
            return Ok(confined);
        }
        self.escapes.split(zone.clone(), &mut stuck, &mut Vec::new());
        let (here, invariants) = (self.here().1, Vec::from_iter(self.invariants().copied()));
        let mut exits = Conjunctions::default();
        for side in cell.iter().filter(|side| here.outlasts(side)) {
            let possible =
                after_some_delay(&[side.negated()], &invariants, &here, &mut exits.constraints);
            exits.close(possible);
        }
        let exits: Vec<&[Constraint]> = exits.iter().collect();
        stuck.iter().for_each(|zone| confined.extend(zone.parts_outside(&exits)));
        Ok(confined)
    }

    fn cannot_always_wait(&mut self) -> Result<bool, Abort> {
        self.look_around()?;
        let mut valid = std::mem::take(&mut self.escapes.valid);
        valid.clear();
        valid.extend(self.invariants());
        self.escapes.valid = valid;
        let here = self.here().1;
        self.escapes.doubtful =
            self.space.diagonals.pairs().any(|(x, y)| here.runs(x) != here.runs(y));
        let Escapes { valid, ways, enabling, zone, .. } = &mut self.escapes;
        let Some(Ok(here)) = self.here.iter().next().map(|stay| stay.target()) else {
            return Ok(false);
        };
        let (program, locations) = (&self.space.program, self.stepper.locations());
        let invariants = valid.len();
        let tested_from_below =
            (1..=self.space.clocks as u32).filter(|&clock| self.limits.get(clock).lower >= 0);
        valid.extend(tested_from_below.map(|clock| Constraint::new(0, clock, Bound::ZERO)));
        zone.copy_from(&self.zone);
        if !zone.constrain_all(valid.iter().copied()) {
            return Ok(false);
        }
        ways.clear();
        for next in self.moves.iter() {
            enabling.clear();
            if !next.enabling(program, locations, enabling) {
                continue;
            }
            let possible =
                after_some_delay(enabling, &valid[..invariants], &here, &mut ways.constraints);
            ways.close(possible);
            if ways.iter().next_back().is_some_and(|way| way.iter().all(|&side| zone.entails(side)))
            {
                return Ok(false);
            }
        }
        let ways: Vec<&[Constraint]> = ways.iter().collect();
        Ok(zone.outside(&ways, &mut |_, _| ControlFlow::Break(())).is_break())
    }
}

/// Appends the constraints under which `goal` holds after a delay that keeps `invariants`, or gives
/// false if it never does. Where stopped clocks make that no zone, it errs towards too few.
pub(super) fn after_some_delay(
    goal: &[Constraint],
    invariants: &[Constraint],
    here: &Target,
    out: &mut Vec<Constraint>,
) -> bool {
    let deadlines = || goal.iter().chain(invariants).filter(|side| here.outlasts(side));
    for &wanted in goal {
        let ripens = here.outlasts(&wanted.negated());
        if !ripens || deadlines().any(|deadline| deadline.right != wanted.left) {
            out.push(wanted);
            continue;
        }
        for deadline in deadlines() {
            let in_time =
                Constraint::new(deadline.left, wanted.right, deadline.bound.plus(wanted.bound));
            if in_time.left != in_time.right {
                out.push(in_time);
            } else if in_time.bound < Bound::ZERO {
                return false;
            }
        }
    }
    true
}
