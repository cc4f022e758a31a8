//! Whether any move is possible, now or after any delay.
//!
//! Clocks steer an evaluation only through comparisons, and each side of one is linear in the
//! delay, also after resets and copies. So trying one delay tells, for each comparison that it
//! makes, at which *critical* delay that would turn. Once every critical delay and one point in
//! each gap have been tried without finding another, all delays in a gap fare like its point.

use std::collections::BTreeSet;

use num_traits::CheckedDiv;
use tockwise_ir::{State, Time};

use crate::eval::{Evaluator, Watch, settle};
use crate::interpreter::combinations;
use crate::moves::Attempt;
use crate::time::{add, advance};
use crate::{Interpreter, Limit};

/// Delays that stand for all that are possible in a deadlock.
pub(crate) struct Wait {
    /// The permitted ones, rising from 0.
    pub permitted: Vec<Time>,
    /// A delay that breaks just the invariants that are the first to break.
    pub too_long: Option<Time>,
}

enum Trial {
    TooLong,
    Stuck,
    Moves,
}

impl Interpreter<'_> {
    /// Whether no move is possible in `state`, now or after any delay.
    pub fn is_deadlock(&self, state: &State) -> Result<bool, Limit> {
        Ok(self.vain_wait(state)?.is_some())
    }

    /// The delays that were tried, unless one of them leads to a move.
    pub(crate) fn vain_wait(&self, state: &State) -> Result<Option<Wait>, Limit> {
        let running = self.running(state)?;
        let halted = self.halt(state)?.is_some();
        let mut critical = BTreeSet::from([Time::ZERO]);
        loop {
            let known = critical.len();
            let delays = if halted {
                vec![Time::ZERO]
            } else {
                samples(&critical)?
            };
            let mut wait = Wait {
                permitted: Vec::new(),
                too_long: None,
            };
            for delay in delays {
                let mut crossings = Vec::new();
                let trial =
                    self.trial(&advance(state, &running, delay)?, &running, &mut crossings)?;
                for crossing in crossings {
                    critical.insert(add(delay, crossing)?.max(Time::ZERO));
                }
                match trial {
                    Trial::Moves => return Ok(None),
                    Trial::Stuck => wait.permitted.push(delay),
                    Trial::TooLong => {
                        wait.too_long = Some(delay);
                        break;
                    }
                }
            }
            if halted || critical.len() == known {
                return Ok(Some(wait));
            }
        }
    }

    /// Priorities do not matter here: a move is blocked only by another move.
    fn trial(
        &self,
        state: &State,
        running: &[bool],
        crossings: &mut Vec<Time>,
    ) -> Result<Trial, Limit> {
        let watch = Watch {
            running: running.to_vec(),
            crossings,
        };
        let mut evaluator = Evaluator::watched(self.network, state, Some(watch));
        if !matches!(settle(self.first_breach(&mut evaluator))?, Ok(None)) {
            return Ok(Trial::TooLong);
        }
        let offers = self.offers(&mut evaluator, self.edges(state))?;
        for family in self.permitted(state, &offers) {
            for candidate in combinations(&family.choices) {
                let watch = Watch {
                    running: running.to_vec(),
                    crossings,
                };
                if let Attempt::Move(_) = self.attempt(state, &candidate, Some(watch))? {
                    return Ok(Trial::Moves);
                }
            }
        }
        Ok(Trial::Stuck)
    }
}

/// Each critical delay, and a point after it but before the next.
fn samples(critical: &BTreeSet<Time>) -> Result<Vec<Time>, Limit> {
    let mut samples = Vec::new();
    let mut rising = critical.iter().copied().peekable();
    while let Some(delay) = rising.next() {
        let beyond = match rising.peek() {
            Some(&next) => add(delay, next)?
                .checked_div(&Time::from_integer(2))
                .ok_or(Limit::Precision)?,
            None => add(delay, Time::ONE)?,
        };
        samples.extend([delay, beyond]);
    }
    Ok(samples)
}
