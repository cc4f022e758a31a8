//! Judges every moment of a delay by trying finitely many.
//!
//! Clocks steer an evaluation only through comparisons, and each side of one is linear in the
//! delay, also after resets and copies. So trying one delay tells, for each comparison that it
//! makes, at which *critical* delay that would turn. Once every critical delay and one point in
//! each gap have been tried without finding another, all delays in a gap fare like its point.

use std::cell::RefCell;
use std::collections::BTreeSet;

use num_traits::CheckedDiv;
use tockwise_ir::{State, Time};

use crate::eval::{Watch, settle};
use crate::time::{add, advance};
use crate::{Interpreter, Limit};

/// One moment if both ends are the same, or else all that lie strictly between them.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub from: Time,
    /// None for ever.
    pub to: Option<Time>,
    /// The moment that stands for all.
    pub sample: Time,
}

impl Stretch {
    fn moment(at: Time) -> Self {
        Self { from: at, to: Some(at), sample: at }
    }

    fn gap(from: Time, to: Option<Time>) -> Result<Self, Limit> {
        let sample = match to {
            Some(to) => {
                add(from, to)?.checked_div(&Time::from_integer(2)).ok_or(Limit::Precision)?
            }
            None => add(from, Time::ONE)?,
        };
        Ok(Self { from, to, sample })
    }

    pub fn later_by(self, delay: Time) -> Result<Self, Limit> {
        Ok(Self {
            from: add(self.from, delay)?,
            to: self.to.map(|to| add(to, delay)).transpose()?,
            sample: add(self.sample, delay)?,
        })
    }
}

/// A delay, cut into stretches on each of which a judgement is the same.
pub(crate) struct Sweep<T> {
    /// They rise from 0, and leave nothing out.
    pub stretches: Vec<(Stretch, T)>,
    /// A delay that breaks just the invariants that are the first to break.
    pub too_long: Option<Time>,
}

impl<T> Sweep<T> {
    /// The judgement that stands for ever, unless time is bounded.
    pub fn in_the_end(&self) -> Option<&T> {
        let (stretch, judgement) = self.stretches.last()?;
        stretch.to.is_none().then_some(judgement)
    }
}

impl Interpreter<'_> {
    /// Judges `state` after each delay up to the permitted `length`, or after each possible one.
    ///
    /// `judge` must make its comparisons under the watch that it is given.
    pub(crate) fn sweep<T, E: From<Limit>>(
        &self,
        state: &State,
        length: Option<Time>,
        mut judge: impl FnMut(&State, &Watch) -> Result<T, E>,
    ) -> Result<Sweep<T>, E> {
        let length = match length {
            None if self.halt(state)?.is_some() => Some(Time::ZERO),
            length => length,
        };
        let crossings = RefCell::default();
        let watch = Watch { running: self.running(state)?, crossings: &crossings };
        let within = |delay: &Time| *delay > Time::ZERO && length.is_none_or(|end| *delay < end);
        let mut critical: BTreeSet<_> = [Time::ZERO].into_iter().chain(length).collect();
        loop {
            let known = critical.len();
            let mut sweep = Sweep { stretches: Vec::new(), too_long: None };
            for stretch in stretches(&critical, length.is_none())? {
                let later = advance(state, &watch.running, stretch.sample)?;
                if length.is_some() || self.meets_invariants(&later, &watch)? {
                    sweep.stretches.push((stretch, judge(&later, &watch)?));
                } else {
                    sweep.too_long = Some(stretch.sample);
                }
                for crossing in crossings.take() {
                    critical.extend(Some(add(stretch.sample, crossing)?).filter(within));
                }
                if sweep.too_long.is_some() {
                    break;
                }
            }
            if critical.len() == known {
                return Ok(sweep);
            }
        }
    }

    fn meets_invariants(&self, state: &State, watch: &Watch) -> Result<bool, Limit> {
        let breach = settle(self.first_breach(&mut self.watched(state, Some(watch))))?;
        Ok(matches!(breach, Ok(None)))
    }
}

/// Each critical delay and each gap between two; also that after the last, if `endless`.
fn stretches(critical: &BTreeSet<Time>, endless: bool) -> Result<Vec<Stretch>, Limit> {
    let mut stretches = Vec::new();
    let mut rising = critical.iter().copied().peekable();
    while let Some(delay) = rising.next() {
        stretches.push(Stretch::moment(delay));
        let next = rising.peek().copied();
        if next.is_some() || endless {
            stretches.push(Stretch::gap(delay, next)?);
        }
    }
    Ok(stretches)
}
