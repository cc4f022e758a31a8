//! Delays.

use std::borrow::Cow;

use num_traits::CheckedAdd;
use tockwise_ir::{ChannelId, ProcessId, Relation, State, Time, Urgency};

use crate::candidate::extent;
use crate::eval::settle;
use crate::{Flaw, Interpreter, Limit};

pub(crate) fn add(a: Time, b: Time) -> Result<Time, Limit> {
    // Most times are whole, and reducing a fraction costs more than all the rest of a step.
    let sum = if a.is_integer() && b.is_integer() {
        i128::checked_add(*a.numer(), *b.numer()).map(Time::from_integer)
    } else {
        a.checked_add(&b)
    };
    sum.ok_or(Limit::Precision)
}

pub(crate) fn relates(left: Time, relation: Relation, right: Time) -> bool {
    match relation {
        Relation::Less => left < right,
        Relation::LessOrEqual => left <= right,
        Relation::Equal => left == right,
        Relation::GreaterOrEqual => left >= right,
        Relation::Greater => left > right,
    }
}

/// `state` after `delay`, whether or not that is allowed.
pub(crate) fn advance<'s>(
    state: &'s State,
    running: &[bool],
    delay: Time,
) -> Result<Cow<'s, State>, Limit> {
    let mut later = Cow::Borrowed(state);
    for clock in (0..running.len()).filter(|&clock| running[clock] && *delay.numer() != 0) {
        later.to_mut().clocks[clock] = add(state.clocks[clock], delay)?;
    }
    Ok(later)
}

/// What keeps time from passing at all.
pub(crate) enum Halt {
    Location(ProcessId),
    Channel(ChannelId),
}

impl Interpreter<'_> {
    /// The state after `delay`, if that much time may pass.
    pub fn delay(&self, state: &State, delay: Time) -> Result<State, Flaw> {
        self.after(state, delay).map(Cow::into_owned)
    }

    /// As [`delay`](Self::delay), without a copy if no clock advances.
    pub(crate) fn after<'s>(&self, state: &'s State, delay: Time) -> Result<Cow<'s, State>, Flaw> {
        if *delay.numer() < 0 || *delay.denom() <= 0 {
            return Err(Flaw::BadDelay);
        }
        if *delay.numer() == 0 {
            return Ok(Cow::Borrowed(state));
        }
        match self.halt(state)? {
            Some(Halt::Location(process)) => return Err(Flaw::UrgentLocation(self.name(process))),
            Some(Halt::Channel(channel)) => {
                return Err(Flaw::UrgentChannel(self.network.channels[channel].name.clone()));
            }
            None => {}
        }
        let later = advance(state, &self.running(state)?, delay)?;
        // Invariants are convex and clocks move in a straight line, so the two ends speak for all.
        match settle(self.first_breach(&mut self.evaluator(&later)))? {
            Ok(None) => Ok(later),
            Ok(Some(breach)) => Err(self.broken(breach)),
            Err(fault) => Err(self.unclaimed(fault)),
        }
    }

    /// As [`delay`](Self::delay), in place.
    pub(crate) fn wait(&self, state: &mut State, delay: Time) -> Result<(), Flaw> {
        if let Cow::Owned(later) = self.after(state, delay)? {
            *state = later;
        }
        Ok(())
    }

    /// For each clock, whether it advances while time passes in `state`.
    ///
    /// # Panics
    ///
    /// If a rate is faulty, which it is in no state.
    pub fn running(&self, state: &State) -> Result<Vec<bool>, Limit> {
        let running = settle(self.running_clocks(&mut self.evaluator(state)))?;
        Ok(running.expect("rates are read on entering a state, and depend on no clock"))
    }

    pub(crate) fn halt(&self, state: &State) -> Result<Option<Halt>, Limit> {
        let hurries = |&process: &_| self.location(state, process).urgency != Urgency::Normal;
        if let Some(process) = self.processes().find(hurries) {
            return Ok(Some(Halt::Location(process)));
        }
        if !self.has_urgent_channels {
            return Ok(None);
        }
        let urgent = self.edges(state).filter(|&at| {
            extent(self.network.edge(at))
                .is_some_and(|channels| self.network.channels[*channels.start()].urgent)
        });
        let offers = self.offers(&mut self.evaluator(state), urgent)?;
        let families = self.families(state, &offers);
        Ok(families.first().and_then(|family| family.channel).map(Halt::Channel))
    }
}
