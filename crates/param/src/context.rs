//! The questions that can be asked.

use std::time::Instant;

use tockwise_ir::{Formula, Network, Predicate, Region, Sort, Statistics, Time};
use tockwise_search::{Monitor, Settings};

use crate::algebra::{Algebra, Polyhedron};
use crate::meter::{Meter, Overseer};
use crate::search::{Ledger, Search};
use crate::sites::{Sought, with_sites};
use crate::{Halt, Scope, Survey, Usable};

/// The most work for one operation on regions.
const REGION_EFFORT: u64 = 10 * Scope::EFFORT;

/// An assumption on some parameters, the limits on work, and all that has been worked out so far.
///
/// Every network given to it must have the same parameters; its own assumption is not read.
/// All regions that it gives lie within the assumption, say so themselves, and are simplified.
#[derive(Debug)]
pub struct Context<'a> {
    algebra: Algebra<'a>,
    settings: &'a Settings,
    assumption: Result<Vec<Polyhedron>, Halt>,
}

impl<'a> Context<'a> {
    /// For the parameters and the assumption of `network`. Of `settings` it heeds the solver, the
    /// deadline, the memory limit, the budget and the switch for subsumption.
    pub fn new(network: &Network, settings: &'a Settings, monitor: &'a Monitor) -> Self {
        let meter = Meter::new(Overseer { monitor, deadline: settings.deadline });
        let mut algebra = Algebra::new(network.parameters.len(), settings.solver.as_deref(), meter);
        algebra.meter.restart(REGION_EFFORT);
        let assumption = if network.parameters.iter().all(|it| it.sort == Sort::Real) {
            algebra.select(vec![Polyhedron::EVERYTHING], &network.assumption, true)
        } else {
            Err(Halt::Unsupported("parameters that are not reals"))
        };
        let assumption = assumption.and_then(|parts| algebra.simplified(&parts));
        Self { algebra, settings, assumption }
    }

    /// Has it stop at `deadline`, whatever the settings say.
    #[must_use]
    pub fn ending_at(mut self, deadline: Instant) -> Self {
        self.algebra.meter.overseer.deadline = Some(deadline);
        self
    }

    /// For which values has `network` a run on which time diverges, and that stays in none of the
    /// `must_leave` sets for ever? It has one process, each stay of which lasts a positive time.
    pub fn behaviours(&mut self, network: &Network, scope: Scope) -> Survey {
        self.survey(network, Sought::Behaviour, scope)
    }

    /// For which values can `network` reach a state that satisfies `predicate`?
    pub fn reach(&mut self, network: &Network, predicate: &Predicate, scope: Scope) -> Survey {
        self.survey(network, Sought::State(predicate), scope)
    }

    /// What runs may use of the one process of `network`, each stay of which lasts a positive time.
    /// It makes a short search, and errs on the side of too much.
    pub fn usable(&mut self, network: &Network) -> Result<Usable, Halt> {
        let mut ledger = Ledger::new(self.select(&Formula::TRUE)?, false);
        let Self { algebra, settings, .. } = self;
        algebra.meter.restart(REGION_EFFORT);
        with_sites(network, Sought::Nothing, algebra, |sites, algebra| {
            Search::new(algebra, sites, &mut ledger, settings).usable(&network.processes[0])
        })
    }

    fn survey(&mut self, network: &Network, sought: Sought, scope: Scope) -> Survey {
        let (started, mut statistics) = (Instant::now(), Statistics::default());
        let open = self.select(&scope.within.map_or(Formula::TRUE, Region::to_formula));
        let mut ledger =
            Ledger::new(open.clone().unwrap_or(vec![Polyhedron::EVERYTHING]), scope.first);
        let Self { algebra, settings, .. } = self;
        let outcome = open.and_then(|_| {
            with_sites(network, sought, algebra, |sites, algebra| {
                let mut search = Search::new(algebra, sites, &mut ledger, settings);
                let outcome = search.run(scope.effort);
                statistics = search.statistics();
                outcome
            })
        });
        tracing::debug!(work = algebra.meter.work(), ?statistics, ?outcome, "surveyed");

        let is_exact = ledger.open.is_empty();
        algebra.meter.restart(Scope::EFFORT);
        let [inner, outer] = match is_exact {
            true => [ledger.found, Vec::new()],
            false => ledger.enclosure(algebra),
        };
        let mut tidy = |parts: &[Polyhedron]| {
            algebra.meter.restart(Scope::EFFORT);
            let simplified = algebra.simplified(parts);
            algebra.region(simplified.as_deref().unwrap_or(parts))
        };
        let inner = tidy(&inner);
        let outer = if is_exact { inner.clone() } else { tidy(&outer) };
        let halt = outcome.err().filter(|halt| !is_exact || matches!(halt, Halt::Unsupported(_)));
        statistics.elapsed = started.elapsed();
        Survey { inner, outer, halt, fault: ledger.fault, statistics }
    }

    /// The values that meet the assumption and `formula`. This is how regions are made and simplified.
    pub fn region(&mut self, formula: &Formula) -> Result<Region, Halt> {
        let parts = self.select(formula)?;
        self.tidy(&parts)
    }

    /// The values that meet the assumption.
    pub fn assumption(&mut self) -> Result<Region, Halt> {
        self.region(&Formula::TRUE)
    }

    /// The values that meet the assumption and lie outside `region`.
    pub fn complement(&mut self, region: &Region) -> Result<Region, Halt> {
        self.difference(&Region(vec![Vec::new()]), region)
    }

    /// The values in `a` and not in `b`.
    pub fn difference(&mut self, a: &Region, b: &Region) -> Result<Region, Halt> {
        let (a, b) = (self.select(&a.to_formula())?, self.select(&b.to_formula())?);
        let parts = self.algebra.without(&a, &b)?;
        self.tidy(&parts)
    }

    /// The values in either.
    pub fn union(&mut self, a: &Region, b: &Region) -> Result<Region, Halt> {
        self.region(&Formula::any([a.to_formula(), b.to_formula()]))
    }

    /// The values in both.
    pub fn intersection(&mut self, a: &Region, b: &Region) -> Result<Region, Halt> {
        self.region(&Formula::all([a.to_formula(), b.to_formula()]))
    }

    /// Values in `region` that meet the assumption, if there are any: small, whole and not 0 where
    /// it can.
    pub fn sample(&mut self, region: &Region) -> Result<Option<Vec<Time>>, Halt> {
        let parts = self.select(&region.to_formula())?;
        let points = parts.into_iter().map(|part| self.algebra.pleasant_point(part));
        let awkwardness = |point: &Vec<Time>| {
            let sizes =
                point.iter().map(|it| (it.numer() - 1).abs() + i128::from(*it.numer() == 0));
            (point.iter().map(|it| *it.denom()).max(), sizes.sum::<i128>())
        };
        Ok(points.collect::<Result<Vec<_>, _>>()?.into_iter().min_by_key(awkwardness))
    }

    fn select(&mut self, formula: &Formula) -> Result<Vec<Polyhedron>, Halt> {
        self.algebra.meter.restart(REGION_EFFORT);
        self.algebra.select(self.assumption.clone()?, formula, true)
    }

    fn tidy(&mut self, parts: &[Polyhedron]) -> Result<Region, Halt> {
        let parts = self.algebra.simplified(parts)?;
        Ok(self.algebra.region(&parts))
    }
}
