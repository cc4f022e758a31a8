//! Timed automata that share nothing, as the signals of their time-divergent runs.
//!
//! A phase lasts a positive time and a location need not. So one step of the [`Machine`] stands for
//! all the edges that a process takes at one instant.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{ClockId, FreeVariable, Id, Network, Process, Sort, Sync, Time, Urgency};

use super::machine::{self, Limit, Machine, Phase, Step};
use crate::{Refusable, Refusal};

/// The most ways through one instant that are followed from one location.
const MOST_WAYS: usize = 2_000;

/// One process. Its steps are its edges.
pub struct Timed<'a> {
    pub process: &'a Process,
    /// By location.
    pub ceilings: Vec<BTreeSet<Limit>>,
    pub steps: Vec<Step>,
}

impl<'a> Timed<'a> {
    /// Every process of `network`, if none can tell that the others exist.
    pub fn all(network: &'a Network) -> Refusable<Vec<Self>> {
        if network.has_priorities() {
            return Err(Refusal::new("a priority", None));
        }
        let automata = network.processes.iter().map(|process| Self::new(process, network));
        let automata = automata.collect::<Refusable<Vec<_>>>()?;
        let mut resetters = BTreeMap::new();
        for (index, automaton) in automata.iter().enumerate() {
            resetters.extend(automaton.resets().map(|clock| (clock, index)));
        }
        for (index, automaton) in automata.iter().enumerate() {
            let mut used = automaton.tested().chain(automaton.resets());
            if let Some(clock) = used.find(|it| resetters.get(it).is_some_and(|&it| it != index)) {
                let clock = &network.clocks[clock];
                return Err(Refusal::new(format!("the shared clock `{}`", clock.name), clock.span));
            }
        }
        Ok(automata)
    }

    fn new(process: &'a Process, network: &Network) -> Refusable<Self> {
        for edge in &process.edges {
            if edge.sync != Sync::Internal {
                return Err(Refusal::new("a synchronisation", edge.span));
            }
            if edge.precedence != Default::default() {
                return Err(Refusal::new("a step that gives way to another", edge.span));
            }
        }
        let mut ceilings = Vec::new();
        for location in &process.locations {
            if let Some(rate) = location.rates.iter().find(|it| it.value.constant() != Some(1)) {
                return Err(Refusal::new("a stopwatch", rate.span));
            }
            if location.urgency == Urgency::Transient {
                return Err(Refusal::new("an atomic sequence", location.span));
            }
            ceilings.push(machine::ceilings(&location.invariant, network)?);
        }
        Ok(Self { process, ceilings, steps: machine::steps(process, network)? })
    }

    fn resets(&self) -> impl Iterator<Item = ClockId> {
        self.steps.iter().flat_map(|step| &step.resets).copied()
    }

    fn tested(&self) -> impl Iterator<Item = ClockId> {
        let guards = self.steps.iter().flat_map(|step| &step.guard);
        self.ceilings.iter().flatten().chain(guards).map(|limit| limit.clock)
    }

    /// Whether time can pass at `location` once all clocks are 0.
    pub fn can_last(&self, location: usize) -> bool {
        self.process.locations[location].urgency == Urgency::Normal
            && self.ceilings[location].iter().all(Limit::is_positive)
    }

    /// The machine that admits just the signals of `observable`, whose values are the locations.
    pub fn machine(&self, observable: &FreeVariable) -> Refusable<Machine> {
        let Sort::Named(values) = &observable.sort else {
            unreachable!("the values of such an observable are names")
        };
        let lasting: Vec<_> = (0..values.len()).filter(|&it| self.can_last(it)).collect();
        let phase_of = |location| lasting.binary_search(&location).ok();
        let starts = self.instant(self.starts())?;
        let mut steps = Vec::new();
        for (source, &location) in lasting.iter().enumerate() {
            let ways = self.instant(self.departures(location))?.into_iter();
            let ways =
                ways.filter_map(|way| Some(Step { source, target: phase_of(way.target)?, ..way }));
            steps.extend(self.weakest(ways.collect(), &lasting));
        }
        let phase = |&location: &usize| Phase {
            name: values[location].clone(),
            assertion: format!("{} == {}", observable.name, values[location]),
            initial: starts.iter().any(|way| way.target == location),
            ceilings: self.ceilings[location].clone(),
        };
        Ok(Machine { phases: lasting.iter().map(phase).collect(), steps, must_leave: Vec::new() })
    }

    /// Whether some location can be entered and left at one instant.
    pub fn is_hasty(&self) -> bool {
        let departures = (0..self.ceilings.len()).flat_map(|location| self.departures(location));
        self.starts().into_iter().chain(departures).any(|way| self.onward(&way).next().is_some())
    }

    /// The ways into an initial location, on which every clock is reset.
    fn starts(&self) -> Vec<Step> {
        let start = |at: usize| Step {
            source: at,
            target: at,
            guard: BTreeSet::new(),
            resets: self.tested().collect(),
        };
        self.process.initial.iter().map(|location| start(location.index())).collect()
    }

    /// The ways of one edge from `location`, after time has passed there.
    fn departures(&self, location: usize) -> Vec<Step> {
        let (guard, resets) = Default::default();
        self.onward(&Step { source: location, target: location, guard, resets }).collect()
    }

    /// `ways`, and all that they lead to without any time passing.
    fn instant(&self, mut ways: Vec<Step>) -> Refusable<BTreeSet<Step>> {
        let mut found = BTreeSet::new();
        while let Some(way) = ways.pop() {
            if !found.contains(&way) {
                ways.extend(self.onward(&way));
                found.insert(way);
            }
            if found.len() > MOST_WAYS {
                let construct = format!("an instant with more than {MOST_WAYS} ways through it");
                return Err(Refusal::new(construct, None));
            }
        }
        Ok(found)
    }

    /// `way` with one more edge. A clock that it has reset is 0, and any other is above that.
    fn onward(&self, way: &Step) -> impl Iterator<Item = Step> {
        let leaving = self.steps.iter().filter(|step| step.source == way.target);
        leaving.filter_map(|step| {
            let mut guard = way.guard.clone();
            for limit in self.ceilings[step.source].iter().chain(&step.guard) {
                let settled = match way.resets.contains(&limit.clock) {
                    true => Some(limit.admits(Time::ZERO)),
                    false => (!limit.is_positive()).then_some(!limit.is_upper),
                };
                match settled {
                    Some(false) => return None,
                    Some(true) => {}
                    None => _ = guard.insert(limit.clone()),
                }
            }
            let resets = &way.resets | &step.resets;
            is_satisfiable(&guard).then_some(Step {
                source: way.source,
                target: step.target,
                guard,
                resets,
            })
        })
    }

    /// `steps` without the limits that go without saying, and without those that add nothing.
    fn weakest(&self, mut steps: Vec<Step>, locations: &[usize]) -> Vec<Step> {
        for step in &mut steps {
            let kept = self.ceilings[locations[step.target]].iter();
            let kept = kept.filter(|it| !step.resets.contains(&it.clock));
            let given: Vec<_> = self.ceilings[locations[step.source]].iter().chain(kept).collect();
            let all = step.guard.clone();
            step.guard.retain(|limit| {
                let others = all.iter().filter(|&other| other != limit);
                !given.iter().copied().chain(others).any(|it| it.implies(limit))
            });
        }
        steps.sort();
        steps.dedup();
        let covers = |wide: &Step, narrow: &Step| {
            wide != narrow
                && (wide.target, &wide.resets) == (narrow.target, &narrow.resets)
                && wide.guard.iter().all(|limit| narrow.guard.iter().any(|it| it.implies(limit)))
        };
        let is_idle = |step: &Step| step.source == step.target && step.resets.is_empty();
        let adds = |step: &&Step| !is_idle(step) && !steps.iter().any(|wide| covers(wide, step));
        steps.iter().filter(adds).cloned().collect()
    }
}

/// Whether each clock has a value that meets its `limits`, whose bounds are numbers.
pub fn is_satisfiable<'l>(limits: impl IntoIterator<Item = &'l Limit> + Clone) -> bool {
    let excludes = |lower: &Limit, upper: &Limit| {
        let below = Limit { is_upper: true, is_closed: !lower.is_closed, ..lower.clone() };
        !lower.is_upper && upper.implies(&below)
    };
    let mut all = limits.clone().into_iter();
    !all.any(|lower| limits.clone().into_iter().any(|upper| excludes(lower, upper)))
}
