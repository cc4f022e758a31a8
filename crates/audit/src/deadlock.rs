//! Whether any move is possible, now or after any delay.

use tockwise_ir::State;

use crate::eval::Watch;
use crate::interpreter::combinations;
use crate::moves::Attempt;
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
        let wait = self.sweep(state, None, |later, watch| {
            if self.can_move(later, Some(watch))? {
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

    /// Priorities do not matter here: a move is blocked only by another move.
    pub(crate) fn can_move(&self, state: &State, watch: Option<&Watch>) -> Result<bool, Limit> {
        let offers = self.offers(&mut self.watched(state, watch), self.edges(state))?;
        for family in self.permitted(state, &offers) {
            for candidate in combinations(&family.choices) {
                if let Attempt::Move(_) = self.attempt(state, &candidate, watch)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
