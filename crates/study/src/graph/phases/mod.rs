//! The states and moves of a [network of phases](tockwise_ir::phases).
//!
//! A state is a phase for each premise and what the study sees, in that order in its key. A move
//! chooses the values of the next piece, and lets each premise stay or take an edge. One more clock
//! keeps pieces from being empty.

mod assertion;
mod premises;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use tockwise_ir::{Id, LocationId, Time, Verdict};
use tockwise_semantics::Reset;
use tockwise_zone::{Bound, ClockLimit, Constraint};

pub(super) use self::premises::Premises;
use self::premises::{Choice, Phase};
use super::{Cause, Outline, Plan, Settled, Unfold, Way, too_fine};
use crate::observer::Sight;

/// The most values and moves that are tried in one state.
const MOST_TRIES: usize = 1 << 20;

pub(super) struct Product<'a> {
    plan: &'a Plan<'a>,
    premises: &'a Premises,
    /// The clock that measures the current piece.
    dwell: u32,
    sights: IndexSet<Sight, foldhash::fast::RandomState>,
    /// For values of the model's observables by position, the number of their sight and themselves.
    letters: HashMap<Vec<u32>, (u32, Rc<[Time]>)>,
}

/// The search for the ways out of one state.
struct Listing<'a> {
    /// For each premise, what it may do.
    choices: Vec<&'a [Choice]>,
    /// The number of what is seen in the state, if there is one.
    sight: Option<u32>,
    tries: usize,
    /// A target and the choices that lead there. Hidden observables make many of them alike.
    seen: HashSet<(u32, Vec<u32>)>,
    ways: Vec<Way>,
}

impl Listing<'_> {
    fn count(&mut self, tries: usize) -> Settled<()> {
        self.tries = self.tries.saturating_add(tries);
        match self.tries > MOST_TRIES {
            true => Err(Verdict::Unknown("the premises can go on in too many ways".to_owned())),
            false => Ok(()),
        }
    }
}

impl<'a> Product<'a> {
    pub fn new(plan: &'a Plan<'a>, premises: &'a Premises) -> Self {
        let (dwell, (sights, letters)) = (plan.network.clocks.len() as u32 + 1, Default::default());
        Self { plan, premises, dwell, sights, letters }
    }

    fn phases(&self, key: &[u32]) -> impl Iterator<Item = &'a Phase> + Clone {
        self.premises.list.iter().zip(key).map(|(premise, &phase)| &premise.phases[phase as usize])
    }

    /// Whether the values `chosen` meet the phase that `choice` leads to, if they settle that.
    fn admits(&self, premise: usize, choice: &Choice, chosen: &[u32]) -> Option<bool> {
        let Premises { list, domains, .. } = self.premises;
        domains.judge(&list[premise].phases[choice.target].assertion, chosen)
    }

    /// Tries each value for the observables after those `chosen` that leaves every premise a choice.
    fn choose_values(&mut self, chosen: &mut Vec<u32>, listing: &mut Listing<'a>) -> Settled<()> {
        let Some(domain) = self.premises.domains.0.get(chosen.len()) else {
            return self.choose_moves(chosen, listing);
        };
        listing.count(domain.len())?;
        let readers = &self.premises.readers[chosen.len()];
        for position in 0..domain.len() as u32 {
            chosen.push(position);
            let can_go_on = |&premise: &usize| {
                let mut choices = listing.choices[premise].iter();
                choices.any(|choice| self.admits(premise, choice, chosen) != Some(false))
            };
            if readers.iter().all(can_go_on) {
                self.choose_values(chosen, listing)?;
            }
            chosen.pop();
        }
        Ok(())
    }

    /// Adds a way for each combination of choices that admit the values `chosen`.
    fn choose_moves(&mut self, chosen: &[u32], listing: &mut Listing<'a>) -> Settled<()> {
        let mut combinations = vec![Vec::new()];
        for (premise, choices) in listing.choices.clone().into_iter().enumerate() {
            let mut fitting = Vec::new();
            for (number, choice) in (0..).zip(choices) {
                let admits = self.admits(premise, choice, chosen).ok_or_else(too_fine)?;
                fitting.extend(admits.then_some(number));
            }
            let Some((&first, others)) = fitting.split_first() else { return Ok(()) };
            listing.count(combinations.len().saturating_mul(others.len()))?;
            let before = combinations.len();
            for &other in others {
                combinations.extend_from_within(..before);
                combinations.iter_mut().rev().take(before).for_each(|it| it.push(other));
            }
            combinations[..before].iter_mut().for_each(|it| it.push(first));
        }
        let (sight, signals) = self.letter(chosen);
        for numbers in combinations {
            let is_idle = listing.sight == Some(sight) && numbers.iter().all(|&it| it == 0);
            if !is_idle && listing.seen.insert((sight, numbers.clone())) {
                let made = listing.choices.iter().zip(numbers).map(|(all, it)| &all[it as usize]);
                let way = self.way(&made.collect::<Vec<_>>(), sight, &signals, listing.sight);
                listing.ways.push(way);
            }
        }
        Ok(())
    }

    fn letter(&mut self, chosen: &[u32]) -> (u32, Rc<[Time]>) {
        if !self.letters.contains_key(chosen) {
            let values: Rc<[Time]> = self.premises.domains.values(chosen).collect();
            let sight = self.sights.insert_full(self.plan.observer.sight_of_signals(&values)).0;
            self.letters.insert(chosen.to_vec(), (sight as u32, values));
        }
        self.letters[chosen].clone()
    }

    fn way(&self, made: &[&Choice], sight: u32, signals: &Rc<[Time]>, before: Option<u32>) -> Way {
        let targets = || made.iter().map(|choice| choice.target);
        let mut cause = Cause { signals: Rc::clone(signals), ..Cause::default() };
        let mut guard: Vec<_> = made.iter().flat_map(|choice| &choice.guard).copied().collect();
        if before.is_some() {
            guard.push(Constraint::new(0, self.dwell, Bound::strict(0)));
            cause.steps = vec![made.iter().filter_map(|choice| choice.edge).collect()];
        } else {
            cause.initial = targets().map(LocationId::new).collect();
        }
        let resets = made.iter().flat_map(|choice| &choice.resets).chain([&self.dwell]);
        let resets = resets.map(|&clock| Reset { clock, from: 0, offset: 0 }).collect();
        let key = targets().map(|target| target as u32).chain([sight]).collect();
        Way { guard, resets, target: Ok(key), cause }
    }
}

impl Unfold for Product<'_> {
    fn outline(&mut self, key: &[u32]) -> Settled<Option<Outline>> {
        let phases = self.phases(key);
        let own = phases.clone().flat_map(|phase| &phase.limits).map(|(&clock, &it)| (clock, it));
        let dwell = (self.dwell, ClockLimit { lower: 0, ..ClockLimit::INACTIVE });
        let mut limits: Vec<_> = own.chain([dwell]).collect();
        limits.sort_unstable_by_key(|&(clock, _)| clock);
        Ok(Some(Outline {
            sight: key.last().map(|&sight| self.sights[sight as usize].clone()),
            invariant: phases.clone().flat_map(|phase| &phase.invariant).copied().collect(),
            limits,
            diagonals: Vec::new(),
            debts: phases.flat_map(|phase| &phase.debts).copied().collect(),
            dwells: true,
        }))
    }

    fn ways(&mut self, key: Option<&[u32]>) -> Settled<Vec<Way>> {
        let choices = match key {
            Some(key) => self.phases(key).map(|phase| phase.choices.as_slice()).collect(),
            None => self.premises.list.iter().map(|premise| premise.starts.as_slice()).collect(),
        };
        let (sight, (tries, seen, ways)) = (key.and_then(<[_]>::last).copied(), Default::default());
        let mut listing = Listing { choices, sight, tries, seen, ways };
        self.choose_values(&mut Vec::new(), &mut listing)?;
        Ok(listing.ways)
    }
}
