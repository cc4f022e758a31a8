//! Whether any move is possible, now or after any delay.
//!
//! Blocking does not matter here: a move is blocked only by another, now or after some delay.

use tockwise_ir::State;

use crate::candidate::Family;
use crate::sweep::Sweep;
use crate::{Interpreter, Limit};

/// What cuts a wait short.
enum Interruption {
    Move,
    Limit(Limit),
}

impl From<Limit> for Interruption {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Interpreter<'_> {
    /// Whether no move is possible in `state`, now or after any delay.
    pub fn is_deadlock(&self, state: &State) -> Result<bool, Limit> {
        Ok(self.vain_wait(state)?.is_some())
    }

    /// All possible delays, unless one of them leads to a move.
    pub(crate) fn vain_wait(&self, state: &State) -> Result<Option<Sweep<()>>, Limit> {
        self.vain_wait_for(state, |_| true)
    }

    /// All possible delays, unless one of them leads to a move of a `wanted` family.
    pub(crate) fn vain_wait_for(
        &self,
        state: &State,
        wanted: impl Fn(&Family) -> bool,
    ) -> Result<Option<Sweep<()>>, Limit> {
        let wait = self.sweep(state, None, |later, watch| {
            if self.has_move(later, Some(watch), &wanted, |_| true)? {
                return Err(Interruption::Move);
            }
            Ok(())
        });
        match wait {
            Ok(sweep) => Ok(Some(sweep)),
            Err(Interruption::Move) => Ok(None),
            Err(Interruption::Limit(limit)) => Err(limit),
        }
    }
}
