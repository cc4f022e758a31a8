//! From a formula of linear temporal logic to an automaton for its negation.
//!
//! `formula` simplifies it, `tableau` unfolds it into states, and `automaton` shrinks the result.

mod atoms;
mod automaton;
mod edge;
mod formula;
mod tableau;

use tockwise_ir::{Buchi, Ltl};

use crate::limits;

/// The limit that a formula passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    /// [`Buchi::MAX_ATOMS`]
    #[error("an `ltl` formula with more than {} different atoms", Buchi::MAX_ATOMS)]
    Atoms,
    /// [`Buchi::MAX_SETS`]
    #[error("an `ltl` formula that needs more than {} acceptance sets", Buchi::MAX_SETS)]
    Sets,
    /// [`limits::LTL_STATES`]
    #[error("an `ltl` formula whose automaton has more than {} states", limits::LTL_STATES)]
    States,
    /// [`limits::LTL_STEPS`]
    #[error("an `ltl` formula that takes more than {} steps to translate", limits::LTL_STEPS)]
    Steps,
}

/// The automaton that accepts exactly the sequences of states that do not satisfy `formula`.
///
/// It lists every atom that is not a constant, also one that cannot matter, so that whether an
/// evaluation is invalid does not depend on how well the formula was simplified.
pub fn refuting(formula: &Ltl) -> Result<Buchi, TooLarge> {
    let budget = &Budget(limits::LTL_STEPS.into());
    let mut formulas = formula::Formulas::new(budget);
    let negation = formulas.read(formula)?.fails;
    let mut automaton = tableau::unfold(&formulas, negation, budget)?;
    // Before the promises are renumbered, a state can still merge with one of another component.
    automaton.merge_equivalent_states(budget)?;
    automaton.keep_what_can_accept()?;
    automaton.merge_equivalent_states(budget)?;
    Ok(automaton.finish(formulas.into_atoms()))
}

/// What is left of [`limits::LTL_STEPS`].
struct Budget(std::cell::Cell<usize>);

impl Budget {
    fn spend(&self, steps: usize) -> Result<(), TooLarge> {
        let left = self.0.get().checked_sub(steps).ok_or(TooLarge::Steps)?;
        self.0.set(left);
        Ok(())
    }

    /// Building something takes longer than looking at it, and takes memory too.
    fn spend_on_building(&self, parts: usize) -> Result<(), TooLarge> {
        self.spend(16 * (parts + 4))
    }
}
