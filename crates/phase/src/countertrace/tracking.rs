//! Follows all the partial matches of a countertrace at once.
//!
//! This is the idea of Hoenicke's power-set construction for phase event automata ("Combination of
//! Processes, Data, and Time"). Call a part *matched* at a time if the interval from 0 to then can be
//! chopped into the parts up to it. That depends only on its state, and on when the part before it
//! was matched. Of those times, within the present stretch of its state, a lower bound cares only for
//! the earliest and an upper bound only for the latest. A part has one bound, so one clock for each
//! is exact, whatever its neighbours are. What is needed besides is whether that earliest or latest
//! time is itself a match or only a limit of matches.
//!
//! Unlike there, a step may also take a part for matched when it is not. More matches can only add
//! to those of the last part, which are forbidden, so no wrong behaviour is admitted; and the exact
//! run is still among the choices. That saves every test for equality and most other guards.

use tockwise_ir::{Network, Relation};

use super::Part;
use crate::TooLarge;
use crate::literals::{Cube, Literals};

/// How far one part has got, throughout a piece of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// It is not under way.
    Off,
    /// It is under way, and its clock is short of its lower bound.
    Growing {
        /// Whether it is matched at the very instant when the clock meets the bound.
        inclusive: bool,
    },
    /// It is matched, whatever its clock says.
    Matched,
    /// It is matched until its clock meets its upper bound.
    Fading {
        /// As above.
        inclusive: bool,
    },
}

impl Mode {
    fn is_matched(self) -> bool {
        matches!(self, Self::Matched | Self::Fading { .. })
    }

    fn is_timed(self) -> bool {
        matches!(self, Self::Growing { .. } | Self::Fading { .. })
    }
}

/// One way from a piece of time to the next. Bit `n` stands for the clock of part `n`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The mode of each part on the next piece.
    pub modes: Vec<Mode>,
    /// What the observables meet there.
    pub cube: Cube,
    /// The clocks that must be below their bounds.
    pub below: u64,
    /// The clocks that must have reached them.
    pub reached: u64,
    pub resets: u64,
}

impl Step {
    /// Whether it does what `other` does, whenever that can.
    pub fn covers(&self, other: &Self) -> bool {
        self.resets == other.resets
            && self.below & !other.below == 0
            && self.reached & !other.reached == 0
            && other.cube.implies(self.cube)
            && self.modes == other.modes
    }
}

/// A step that has dealt with the parts before some part.
#[derive(Clone)]
struct Partial {
    step: Step,
    /// Whether the last of them is matched at the instant between the two pieces.
    now: bool,
}

impl Partial {
    /// Whether the last of them is matched on the next piece.
    fn next(&self) -> bool {
        self.step.modes.last().is_some_and(|mode| mode.is_matched())
    }

    /// Deals with one more part.
    fn with(&self, mode: Mode, now: bool, reset: bool) -> Self {
        let mut step = self.step.clone();
        step.resets |= u64::from(reset) << step.modes.len();
        step.modes.push(mode);
        Self { step, now }
    }
}

/// What becomes of a part at the end of a piece, unless it starts afresh or its state ends.
struct Ending {
    before: Partial,
    now: bool,
    mode: Mode,
    reset: bool,
}

/// Lists steps. It takes upper bounds to be positive, and `true && len > b` never to be a point.
pub struct Tracker<'a> {
    parts: &'a [Part],
    states: Vec<Option<Cube>>,
    /// For each part, whether it has a lower bound that may be 0 or less.
    may_be_prompt: Vec<bool>,
}

impl<'a> Tracker<'a> {
    pub fn new(parts: &'a [Part], literals: &mut Literals, network: &Network) -> Self {
        let is_prompt = |part: &Part| {
            let lower = part.limit(None).filter(|_| !part.has_upper_bound());
            lower.is_some_and(|limit| limit.with(Relation::GreaterOrEqual).may_hold(network))
        };
        Self {
            parts,
            states: parts.iter().map(|part| Some(literals.literal(part.state.as_ref()?))).collect(),
            may_be_prompt: parts.iter().map(is_prompt).collect(),
        }
    }

    /// The steps that match no last part, after a piece with these modes or else at time 0.
    pub fn steps(
        &self,
        from: Option<&[Mode]>,
        literals: &mut Literals,
    ) -> Result<Vec<Step>, TooLarge> {
        let mut steps: Vec<Step> = Vec::new();
        let mut waiting = vec![Partial { step: Step::default(), now: from.is_none() }];
        while let Some(partial) = waiting.pop() {
            literals.budget.spend(1)?;
            let index = partial.step.modes.len();
            if index < self.parts.len() {
                let mode = from.map_or(Mode::Off, |modes| modes[index]);
                for ending in self.endings(partial, mode) {
                    self.continue_part(ending, literals, &mut waiting)?;
                }
            } else if !partial.now && !partial.next() {
                literals.budget.spend(steps.len() / 16)?;
                let step = self.forget_the_irrelevant(partial.step);
                if !steps.iter().any(|known| known.covers(&step)) {
                    steps.retain(|known| !step.covers(known));
                    steps.push(step);
                }
            }
        }
        Ok(steps)
    }

    fn endings(&self, before: Partial, mode: Mode) -> Vec<Ending> {
        let index = before.step.modes.len();
        let ending = |now, mode| Ending { before: before.clone(), now, mode, reset: false };
        match mode {
            Mode::Off => vec![ending(false, mode)],
            // The part before it was matched up to this instant, which is thus only a limit.
            Mode::Matched if self.parts[index].has_upper_bound() => {
                vec![Ending { reset: true, ..ending(true, Mode::Fading { inclusive: false }) }]
            }
            Mode::Matched => vec![ending(true, mode)],
            Mode::Growing { inclusive } => {
                let mut early = ending(false, mode);
                early.before.step.below |= u64::from(inclusive) << index;
                vec![early, ending(inclusive, Mode::Matched)]
            }
            Mode::Fading { inclusive } => {
                let mut expired = ending(inclusive, Mode::Off);
                expired.before.step.reached |= 1 << index;
                vec![ending(true, mode), expired]
            }
        }
    }

    fn continue_part(
        &self,
        mut ending: Ending,
        literals: &mut Literals,
        found: &mut Vec<Partial>,
    ) -> Result<(), TooLarge> {
        let before = &mut ending.before;
        if ending.mode == Mode::Off && !before.now && !before.next() {
            found.push(before.with(Mode::Off, ending.now, false));
            return Ok(());
        }
        if let Some(state) = self.states[before.step.modes.len()] {
            let mut broken = before.with(Mode::Off, ending.now, false);
            broken.step.cube = broken.step.cube.and(state.opposite());
            if literals.may_hold(broken.step.cube)? {
                found.push(broken);
            }
            before.step.cube = before.step.cube.and(state);
            if !literals.may_hold(before.step.cube)? {
                return Ok(());
            }
        }
        self.go_on(ending, found);
        Ok(())
    }

    /// Deals with a part whose state holds on the next piece, and that is under way or can start.
    fn go_on(&self, Ending { before, now, mode, reset }: Ending, found: &mut Vec<Partial>) {
        let index = before.step.modes.len();
        let part = &self.parts[index];
        let or_as_point = now || before.now && part.state.is_none();
        let Some((relation, _)) = part.length else {
            return found.push(before.with(Mode::Matched, or_as_point, false));
        };
        let is_weak = matches!(relation, Relation::LessOrEqual | Relation::GreaterOrEqual);
        if part.has_upper_bound() {
            let (mode, reset) = match (before.next(), before.now) {
                (true, _) => (Mode::Matched, false),
                (false, true) => (Mode::Fading { inclusive: is_weak }, true),
                (false, false) => (mode, reset),
            };
            found.push(before.with(mode, or_as_point, reset));
        } else if mode == Mode::Off {
            found.push(before.with(Mode::Growing { inclusive: is_weak && before.now }, now, true));
            if self.may_be_prompt[index] {
                found.push(before.with(Mode::Matched, is_weak && or_as_point, false));
            }
        } else {
            let mut next = before.with(mode, now, false);
            // The invariant of the next piece says as much.
            next.step.below &= !(1 << index);
            found.push(next);
        }
    }

    /// Once an open-ended part is under way it stays so, and the parts before it no longer matter.
    fn forget_the_irrelevant(&self, mut step: Step) -> Step {
        let mut pairs = self.parts.iter().zip(&step.modes);
        if let Some(last) =
            pairs.rposition(|(part, mode)| part.is_open_ended() && *mode != Mode::Off)
        {
            step.modes[..last].fill(Mode::Off);
        }
        for (index, mode) in step.modes.iter().enumerate() {
            step.resets &= !(u64::from(!mode.is_timed()) << index);
        }
        step
    }
}
