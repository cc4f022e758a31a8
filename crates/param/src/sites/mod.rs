//! The discrete states of a network, worked out as a search comes to them.
//!
//! One discrete state has many parametric zones, so its moves are listed once and kept.

mod clocks;
mod frames;
mod goals;
mod step;

use std::rc::Rc;

use tockwise_ir::{Fault, Id, Network, Predicate};
use tockwise_semantics::{ClockFilter, Condition, Moves, Program, Ranges, Stepper};
use tockwise_zone::Constraint;

use clocks::Clocks;
use frames::Frames;
use step::Dwell;
pub(crate) use step::{Exits, Site, Step};

use crate::algebra::{Algebra, Bound};
use crate::zone::Side;
use crate::{Halt, IndexSet};

/// What a search is after. Except for a state, each stay lasts a positive time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sought<'q> {
    State(&'q Predicate),
    Behaviour,
    Nothing,
}

pub(crate) struct Sites<'p> {
    pub(crate) sought: Sought<'p>,
    program: &'p Program<'p>,
    condition: Option<Condition>,
    stepper: Stepper<'p>,
    clocks: Clocks,
    frames: Frames,
    /// The `must_leave` sets of each location of the first process.
    confines: Vec<Vec<usize>>,
    keys: IndexSet<Box<[u32]>>,
    known: Vec<Entry>,
    /// Buffers for the moves of a state, and for the one that stays put.
    moves: Moves,
    here: Moves,
}

struct Entry {
    site: Rc<Site>,
    /// The invalid evaluations of the predicate.
    faults: Vec<(Vec<Side>, Fault)>,
    exits: Option<Rc<Exits>>,
}

struct Unfiltered;

impl ClockFilter for Unfiltered {
    fn may_hold(&self, _: &[Constraint], _: usize) -> bool {
        true
    }
}

/// Compiles `network` for `work`, or refuses it.
pub(crate) fn with_sites<'a, T>(
    network: &Network,
    sought: Sought,
    algebra: &mut Algebra<'a>,
    work: impl FnOnce(Sites, &mut Algebra<'a>) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let predicate = if let Sought::State(predicate) = sought { Some(predicate) } else { None };
    let ranges = Ranges::new(network, predicate.as_slice(), true);
    let mut program = Program::new(network, &ranges, |_| true);
    let clocks = Clocks::new(network, algebra)?;
    let frames = Frames::new(network, &ranges, &clocks, predicate, algebra)?;
    let is_deadlock = |atom: &Predicate| *atom == Predicate::Deadlock;
    let refusals = [
        (network.has_phases(), "assertions on observables"),
        (program.lists_blocked_moves(), "priorities or other moves that block moves"),
        (network.has_stopwatches(), "stopwatches"),
        (ranges.clock_writes().iter().any(|write| !write.from.is_empty()), "copies of clocks"),
        (predicate.is_some_and(|it| it.any_atom(&is_deadlock)), "`deadlock`"),
        (
            predicate.is_none() && network.processes.len() != 1,
            "behaviours of other than one process",
        ),
        (predicate.is_none() && frames.have_differences(), "behaviours with differences of clocks"),
    ];
    if let Some(&(_, construct)) = refusals.iter().find(|(applies, _)| *applies) {
        return Err(Halt::Unsupported(construct));
    }

    let mut confines = Vec::new();
    if let Sought::Behaviour = sought {
        confines.resize(network.processes[0].locations.len(), Vec::new());
        for (number, set) in network.processes[0].must_leave.iter().enumerate() {
            set.iter().for_each(|location| confines[location.index()].push(number));
        }
    }
    let (condition, overseer) = (predicate.map(|it| program.condition(it)), algebra.meter.overseer);
    let sites = Sites {
        sought,
        program: &program,
        condition,
        stepper: Stepper::new(&program, &overseer),
        clocks,
        frames,
        confines,
        keys: IndexSet::default(),
        known: Vec::new(),
        moves: Moves::default(),
        here: Moves::default(),
    };
    work(sites, algebra)
}

impl<'p> Sites<'p> {
    pub(crate) fn edge_count(&self) -> u64 {
        self.program.edge_count().into()
    }

    /// Whether some bound depends on a parameter.
    pub(crate) fn are_parametric(&self) -> bool {
        self.clocks.are_parametric()
    }

    /// Minus each term that some clock is tested against, and 0.
    pub(crate) fn limits(&self) -> IndexSet<Bound> {
        self.frames.limits()
    }

    pub(crate) fn initial_keys(&self) -> impl Iterator<Item = Vec<u32>> + use<'p> {
        self.program.initial_keys()
    }

    /// The discrete state with this key, unless its invariants are false or invalid.
    pub(crate) fn site(
        &mut self,
        key: &[u32],
        algebra: &mut Algebra,
    ) -> Result<Result<Rc<Site>, Option<Fault>>, Halt> {
        if let Some(number) = self.keys.get_index_of(key) {
            return Ok(Ok(Rc::clone(&self.known[number].site)));
        }
        algebra.meter.charge(10)?;
        self.stepper.enter(key);
        self.stepper.stay(&mut self.here)?;
        let here = match self.here.iter().next().map(|stay| stay.target()) {
            Some(Ok(here)) => here,
            other => return Ok(Err(other.and_then(Result::err))),
        };
        let locations = self.stepper.locations();
        let ceilings = locations.iter().flat_map(|&it| self.program.ceilings(it as u32));
        let invariant = self.clocks.sides(ceilings.chain(here.invariant), algebra)?;
        let (ceilings, floors) = invariant.into_iter().partition(Side::is_ceiling);
        let location = locations.first().map_or(0, |&it| it as usize);
        let mut site = Site {
            number: self.known.len(),
            location,
            frame: self.frames.at(locations),
            floors,
            ceilings,
            dwell: match (self.sought, here.may_delay) {
                (Sought::State(_), false) => Dwell::Zero,
                (Sought::State(_), true) => Dwell::Any,
                (_, false) => Dwell::Impossible,
                (_, true) => Dwell::Positive,
            },
            confines: self.confines.get(location).cloned().unwrap_or_default(),
            goals: Vec::new(),
        };
        let faults = self.add_goals(&mut site, algebra)?;
        let site = Rc::new(site);
        self.keys.insert(key.into());
        self.known.push(Entry { site: Rc::clone(&site), faults, exits: None });
        Ok(Ok(site))
    }

    /// Gives the invalid evaluations that looking for the goals of the current state makes.
    fn add_goals(
        &mut self,
        site: &mut Site,
        algebra: &mut Algebra,
    ) -> Result<Vec<(Vec<Side>, Fault)>, Halt> {
        let mut invalid = Vec::new();
        if let Sought::Behaviour = self.sought {
            let may_rest = site.ceilings.is_empty() && site.confines.is_empty();
            site.goals.extend(may_rest.then(Vec::new));
        } else if let Some(condition) =
            self.condition.as_ref().filter(|_| !self.stepper.is_hidden())
        {
            let [_, goals] =
                goals::partition(&mut self.stepper, condition, vec![Vec::new()], &mut invalid)?;
            site.goals =
                goals.iter().map(|it| self.clocks.sides(it, algebra)).collect::<Result<_, _>>()?;
        }
        invalid
            .iter()
            .map(|(sides, fault)| Ok((self.clocks.sides(sides, algebra)?, *fault)))
            .collect()
    }

    pub(crate) fn exits(&mut self, site: &Site, algebra: &mut Algebra) -> Result<Rc<Exits>, Halt> {
        if let Some(exits) = &self.known[site.number].exits {
            return Ok(Rc::clone(exits));
        }
        let mut moves = std::mem::take(&mut self.moves);
        self.stepper.enter(&self.keys[site.number]);
        self.stepper.list(&Unfiltered, &mut moves)?;
        let mut exits = Exits { steps: Vec::new(), faults: self.known[site.number].faults.clone() };
        for next in moves.iter() {
            let guard = self.clocks.sides(next.guard(), algebra)?;
            let target = match next.target() {
                Ok(target) => self.site(target.key, algebra)?.map_err(|_| Halt::Internal)?,
                Err(fault) => {
                    exits.faults.push((guard, fault));
                    continue;
                }
            };
            let resets = next
                .resets()
                .iter()
                .map(|it| Ok((it.clock, self.clocks.scaled(it.offset.into())?)));
            let (resets, edge) = (
                resets.collect::<Result<_, Halt>>()?,
                self.program.jump(next.edges()[0]).edge.edge,
            );
            exits.steps.push(Rc::new(Step { edge, guard, resets, target }));
        }
        self.moves = moves;
        Ok(Rc::clone(self.known[site.number].exits.insert(Rc::new(exits))))
    }
}
