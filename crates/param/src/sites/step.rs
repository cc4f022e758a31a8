//! Discrete states, the steps between them, and what those do to zones.

use std::rc::Rc;

use tockwise_ir::{EdgeId, Fault};

use crate::Halt;
use crate::algebra::{Bound, Case};
use crate::zone::{Frame, Side, Zone};

/// How long a stay in a discrete state can last, as far as its invariants allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dwell {
    Zero,
    Any,
    Positive,
    /// It must be positive, but time cannot pass.
    Impossible,
}

/// A discrete state.
#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) number: usize,
    /// Where its first process is.
    pub(crate) location: usize,
    pub(crate) frame: Rc<Frame>,
    /// The invariants that waiting cannot break.
    pub(crate) floors: Vec<Side>,
    /// The other invariants.
    pub(crate) ceilings: Vec<Side>,
    pub(crate) dwell: Dwell,
    /// The `must_leave` sets that it is in.
    pub(crate) confines: Vec<usize>,
    /// To reach it with clocks that meet any of these is what is sought.
    pub(crate) goals: Vec<Vec<Side>>,
}

/// A move that is not faulty, with the stay that follows.
#[derive(Debug)]
pub(crate) struct Step {
    /// Its first edge.
    pub(crate) edge: EdgeId,
    pub(crate) guard: Vec<Side>,
    pub(crate) resets: Vec<(u32, i64)>,
    pub(crate) target: Rc<Site>,
}

/// The ways out of a discrete state.
#[derive(Debug, Default)]
pub(crate) struct Exits {
    pub(crate) steps: Vec<Rc<Step>>,
    /// The invalid evaluations, each with where it is made.
    pub(crate) faults: Vec<(Vec<Side>, Fault)>,
}

impl Site {
    /// The valuations with which a first stay here can end.
    pub(crate) fn start(&self, case: &mut Case) -> Result<Option<Zone>, Halt> {
        self.stay(case, self.frame.filled(Bound::ZERO))
    }

    /// The valuations with which a stay that begins in `zone` can end.
    fn stay(&self, case: &mut Case, mut zone: Zone) -> Result<Option<Zone>, Halt> {
        if self.dwell == Dwell::Impossible
            || !self.frame.constrain(case, &mut zone, &self.floors)?
        {
            return Ok(None);
        }
        if self.dwell != Dwell::Zero {
            self.frame.elapse(&mut zone, self.dwell == Dwell::Positive);
        }
        Ok(self.frame.constrain(case, &mut zone, &self.ceilings)?.then_some(zone))
    }

    /// A copy of `zone` to work on. What widening lost of the invariants is put back.
    fn resume(&self, case: &mut Case, zone: &Zone) -> Result<Option<Zone>, Halt> {
        let mut zone = zone.clone();
        Ok((zone.tight || self.frame.constrain(case, &mut zone, &self.ceilings)?).then_some(zone))
    }

    /// `Some` if a valuation of `zone` meets `sides`.
    pub(crate) fn test(
        &self,
        case: &mut Case,
        zone: &Zone,
        sides: &[Side],
    ) -> Result<Option<()>, Halt> {
        let Some(mut zone) = self.resume(case, zone)? else { return Ok(None) };
        Ok(self.frame.constrain_for(case, &mut zone, sides, |_| false, |_| false)?.then_some(()))
    }

    /// Where one of its steps leads from `zone`.
    pub(crate) fn take(
        &self,
        case: &mut Case,
        zone: &Zone,
        step: &Step,
    ) -> Result<Option<Zone>, Halt> {
        let Some(zone) = self.resume(case, zone)? else { return Ok(None) };
        let entered =
            self.frame.cross(case, zone, &step.guard, &step.resets, &step.target.frame)?;
        entered.map_or(Ok(None), |zone| step.target.stay(case, zone))
    }
}

impl Step {
    /// The clocks that it bounds from above.
    pub(crate) fn bounded(&self) -> impl Iterator<Item = u32> {
        let sides = self.guard.iter().chain(&self.target.ceilings);
        sides.filter(|side| side.is_ceiling()).map(|side| side.left)
    }
}
