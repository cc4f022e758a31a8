//! The loop of product, minimise and emptiness test, and all that it remembers.

use std::rc::Rc;

use foldhash::HashMap;
use tockwise_ir::{Network, ProcessId, Region, Time};

use super::Table;
use super::assertions::{Assertion, Assertions};
use super::automaton::{Automaton, Phase, Test, sorted};
use super::concrete::{Point, Search, Timed};
use super::limits::{Limits, Stop};
use super::minimise::minimise;
use super::parametric::{Effort, Estimate, Parametric};
use super::product::product;

/// One process.
pub(super) struct Component {
    pub(super) automaton: Automaton,
    /// Those that it mentions, rising.
    pub(super) observables: Vec<usize>,
    pub(super) is_parametric: bool,
    pub(super) clocks: usize,
}

/// Values of the parameters, and each process with those values.
pub(super) struct Sample {
    pub(super) point: Point,
    timed: HashMap<ProcessId, Timed>,
}

impl Sample {
    pub(super) fn automata(&self, processes: impl IntoIterator<Item = ProcessId>) -> Vec<&Timed> {
        processes.into_iter().map(|process| &self.timed[&process]).collect()
    }
}

/// Some processes, on the behaviours in which an assertion always holds.
type Factors = (Assertion, Vec<ProcessId>);

pub(super) struct Session<'a> {
    pub(super) network: &'a Network,
    pub(super) limits: Limits<'a>,
    pub(super) assertions: Assertions<'a>,
    pub(super) parametric: Parametric<'a>,
    pub(super) components: HashMap<ProcessId, Component>,
    tests: Table<Test>,
    products: HashMap<Factors, Rc<Automaton>>,
    estimates: HashMap<Factors, (Effort, Estimate)>,
    /// The phases and edges of all cached products.
    cached: usize,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        network: &'a Network,
        processes: impl IntoIterator<Item = ProcessId>,
        limits: Limits<'a>,
    ) -> Result<Self, Stop> {
        limits.poll()?;
        let parametric = Parametric::new(network, limits)?;
        let mut assertions = Assertions::new(network, limits)?;
        let mut tests = Table::default();
        let mut components = HashMap::default();
        for process in processes {
            limits.poll()?;
            let automaton = Automaton::read(network, process, &mut assertions, &mut tests)?;
            let phases = || automaton.phases.iter();
            let observables = sorted(phases().flat_map(|it| assertions.observables(it.assertion)));
            let is_parametric =
                phases().flat_map(Phase::tests).any(|it| tests[it].limit.as_constant().is_none());
            let clocks = automaton.clocks(&tests).len();
            let component = Component { automaton, observables, is_parametric, clocks };
            components.insert(process, component);
        }
        let (products, estimates, cached) = Default::default();
        Ok(Self {
            network,
            limits,
            assertions,
            parametric,
            components,
            tests,
            products,
            estimates,
            cached,
        })
    }

    pub(super) fn names(&self, processes: &[ProcessId]) -> String {
        let names = processes.iter().map(|&process| self.network.processes[process].name.as_str());
        names.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn sample(&self, values: Vec<Time>) -> Result<Rc<Sample>, Stop> {
        let point = Point::new(values, &self.tests)?;
        let timed = (self.components.iter())
            .map(|(&id, component)| (id, Timed::new(&component.automaton, &self.tests, &point)));
        Ok(Rc::new(Sample { timed: timed.collect(), point }))
    }

    pub(super) fn search<'s>(
        &'s mut self,
        automata: &'s [&'s Timed],
        fuel: usize,
    ) -> Search<'s, 'a> {
        Search { automata, fuel, assertions: &mut self.assertions, limits: self.limits }
    }

    /// The processes in an order that keeps products small, and lets sets share them.
    pub(super) fn arranged(
        &self,
        subject: Option<ProcessId>,
        premises: &[ProcessId],
    ) -> Vec<ProcessId> {
        let mut premises = premises.to_vec();
        premises.sort_by_key(|premise| (self.components[premise].clocks, *premise));
        subject.into_iter().chain(premises).collect()
    }

    /// The minimised product of `processes` in that order, where `always` holds.
    pub(super) fn product(
        &mut self,
        always: Assertion,
        processes: &[ProcessId],
        effort: Effort,
    ) -> Result<Rc<Automaton>, Stop> {
        let key = |count: usize| (always, processes[..count].to_vec());
        let known = (1..=processes.len()).rev().find_map(|count| {
            self.products.get(&key(count)).map(|automaton| (count, Rc::clone(automaton)))
        });
        let (done, mut automaton) = known.unwrap_or_else(|| (0, Automaton::always(always).into()));
        for (count, process) in processes.iter().enumerate().skip(done) {
            let component = &self.components[process];
            if automaton.clocks(&self.tests).len() + component.clocks > effort.clocks() {
                return Err(Stop::TooLarge);
            }
            let (factors, has_clocks) = ([&automaton, &component.automaton], component.clocks > 0);
            let plain = product(factors, effort.room(), &mut self.assertions, self.limits)?;
            let small = self.minimised(&plain)?;
            automaton = Rc::new(if has_clocks { self.possible(small)? } else { small });
            if always == Assertion::TRUE {
                let names = self.names(&processes[..=count]);
                let (before, after) = (self.describe(&plain), self.describe(&automaton));
                tracing::info!("product of {names}: {before}; minimised: {after}");
            }
            self.remember(key(count + 1), &automaton)?;
        }
        Ok(automaton)
    }

    /// Where that product has a behaviour.
    pub(super) fn estimate(
        &mut self,
        always: Assertion,
        processes: &[ProcessId],
        effort: Effort,
    ) -> Result<Estimate, Stop> {
        let key = (always, processes.to_vec());
        if let Some((spent, estimate)) = self.estimates.get(&key)
            && (*spent >= effort || estimate.doubt.is_none())
        {
            return Ok(estimate.clone());
        }
        let automaton = self.product(always, processes, effort)?;
        let estimate = self.survey(&automaton, effort)?;
        self.estimates.insert(key, (effort, estimate.clone()));
        Ok(estimate)
    }

    /// `automaton` without the phases and edges that no values of the parameters let a run reach.
    fn possible(&mut self, automaton: Automaton) -> Result<Automaton, Stop> {
        let network = automaton.to_network(&self.tests, self.network);
        let Some(usable) = self.parametric.usable(&network) else {
            return Ok(automaton);
        };
        if !usable.locations.contains(&false) && !usable.edges.contains(&false) {
            return Ok(automaton);
        }
        let (mut possible, mut edges) = (automaton, usable.edges.into_iter());
        for phase in &mut possible.phases {
            phase.edges.retain(|_| edges.next() == Some(true));
        }
        self.minimised(&possible.restricted(&usable.locations))
    }

    /// Where `automaton` has a behaviour in which `assertion` holds at some time.
    pub(super) fn estimate_visit(
        &mut self,
        automaton: &Automaton,
        assertion: Assertion,
        effort: Effort,
    ) -> Result<Estimate, Stop> {
        let factors = [automaton, &Automaton::eventually(assertion)];
        let visiting = product(factors, 8 * effort.room(), &mut self.assertions, self.limits)?;
        self.survey(&self.minimised(&visiting)?, effort)
    }

    /// The emptiness test.
    fn survey(&mut self, automaton: &Automaton, effort: Effort) -> Result<Estimate, Stop> {
        let rests = |&phase: &usize| {
            let Phase { invariant, must_leave, .. } = &automaton.phases[phase];
            invariant.is_empty() && must_leave.is_empty()
        };
        if automaton.phases.is_empty() {
            Ok(Estimate::exactly(Region::default()))
        } else if automaton.initial.iter().any(rests) {
            Ok(Estimate::exactly(self.parametric.allowed.clone()))
        } else {
            self.parametric.behaviours(&automaton.to_network(&self.tests, self.network), effort)
        }
    }

    fn minimised(&self, automaton: &Automaton) -> Result<Automaton, Stop> {
        minimise(automaton, &self.tests, self.limits)
    }

    fn remember(&mut self, key: Factors, automaton: &Rc<Automaton>) -> Result<(), Stop> {
        self.cached += size(automaton);
        self.products.insert(key, Rc::clone(automaton));
        self.limits.hold(self.cached * 2 * size_of::<Phase>())
    }

    fn describe(&self, automaton: &Automaton) -> String {
        let (phases, edges) = (automaton.phases.len(), automaton.edges().count());
        format!("{phases} phases, {edges} edges, {} clocks", automaton.clocks(&self.tests).len())
    }
}

fn size(automaton: &Automaton) -> usize {
    automaton.phases.len() + automaton.edges().count()
}
