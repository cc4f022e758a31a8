//! Looks for values of the parameters at which a proof from some premises says little.
//!
//! What some premises rule out, all of them do. So where their product has no room, the warnings
//! from a part of them still hold.

use std::time::Duration;

use tockwise_ir::{Network, ProcessId, Region, Sort, Time};
use tockwise_search::{Monitor, Settings};

use super::assertions::{Assertion, finite_range};
use super::automaton::sorted;
use super::choose::Chooser;
use super::groups::linked;
use super::inquiry::{Goal, Inquiry};
use super::limits::{Limits, Stop, if_small};
use super::parametric::{Effort, Estimate};
use super::session::Session;

/// The most time that the search may take. Its limits on work mostly end it far sooner.
const PATIENCE: Duration = Duration::from_millis(400);
/// The most premises in one product.
const MOST_FACTORS: usize = 16;

/// A warning for each way in which `premises` rule out more than was likely meant: all behaviours,
/// or a value of an observable. It takes little time, and a last warning says if that ran out.
pub fn hollow(
    network: &Network,
    premises: &[ProcessId],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<String> {
    let limits = Limits::new(settings, monitor, PATIENCE).at_most(PATIENCE);
    let premises = sorted(premises.iter().copied());
    let mut warnings = Vec::new();
    let complete = Session::new(network, premises.iter().copied(), limits).and_then(|session| {
        let consistent = session.parametric.allowed.clone();
        Review { session, warnings: &mut warnings, consistent, complete: true }.run(&premises)
    });
    let ending = match complete {
        Ok(true) => return warnings,
        Ok(false) | Err(Stop::Patience(_) | Stop::TooLarge) => "ran out of its budget".to_owned(),
        Err(stop) => format!("stopped: {stop}"),
    };
    warnings.push(format!(
        "the search for inconsistent premises and for values that never occur {ending}"
    ));
    warnings
}

struct Review<'w, 'a> {
    session: Session<'a>,
    warnings: &'w mut Vec<String>,
    /// Where the premises are not known to be inconsistent.
    consistent: Region,
    complete: bool,
}

impl Review<'_, '_> {
    /// Gives whether nothing was left out.
    fn run(mut self, premises: &[ProcessId]) -> Result<bool, Stop> {
        let observables = |process| self.session.components[process].observables.iter().copied();
        let mut products = Vec::new();
        for group in linked(premises.iter().map(observables)) {
            let factors = self.factors(group.iter().map(|&at| premises[at]).collect())?;
            let estimate = self.session.estimate(Assertion::TRUE, &factors, Effort::Glance)?;
            let outer = self.outer(estimate);
            self.consistent = self.session.parametric.intersection(&self.consistent, &outer)?;
            products.push(factors);
        }
        self.warn_of_inconsistency()?;
        for factors in products {
            self.warn_of_values(&factors)?;
        }
        if !self.complete && !self.consistent.is_empty() {
            self.try_all_at_a_sample(premises)?;
        }
        Ok(self.complete)
    }

    /// As many of `group` as a small product has room for; the parametric ones and the first ones
    /// rather than others.
    fn factors(&mut self, mut group: Vec<ProcessId>) -> Result<Vec<ProcessId>, Stop> {
        let count = group.len();
        group.sort_by_key(|premise| {
            let component = &self.session.components[premise];
            (component.clocks > 0, !component.is_parametric)
        });
        let mut factors = Vec::new();
        for premise in group.into_iter().take(MOST_FACTORS) {
            factors.push(premise);
            if if_small(self.session.product(Assertion::TRUE, &factors, Effort::Glance))?.is_none()
            {
                factors.pop();
                break;
            }
        }
        self.complete &= factors.len() == count;
        Ok(factors)
    }

    fn outer(&mut self, estimate: Estimate) -> Region {
        self.complete &= estimate.doubt.is_none();
        estimate.outer
    }

    fn warn_of_inconsistency(&mut self) -> Result<(), Stop> {
        let inconsistent = self.session.parametric.complement(&self.consistent)?;
        self.warn("the premises are inconsistent", &inconsistent)
    }

    fn warn_of_values(&mut self, factors: &[ProcessId]) -> Result<(), Stop> {
        let automaton = self.session.product(Assertion::TRUE, factors, Effort::Glance)?;
        let mentioned = factors.iter().flat_map(|it| &self.session.components[it].observables);
        for at in sorted(mentioned.copied()) {
            let observable = &self.session.network.observables[at];
            if finite_range(&observable.sort).is_none() || self.consistent.is_empty() {
                continue;
            }
            for value in self.session.assertions.classes(at) {
                let class = self.session.assertions.class_of(at, value).expect("it is a class");
                let estimate = self.session.estimate_visit(&automaton, class, Effort::Glance)?;
                let outer = self.outer(estimate);
                let never = self.session.parametric.without(&self.consistent, &outer)?;
                let value = spelled(&observable.sort, value);
                self.warn(&format!("`{}` is never `{value}`", observable.name), &never)?;
            }
        }
        Ok(())
    }

    /// Witnesses find a contradiction among many more premises than a product has room for.
    fn try_all_at_a_sample(&mut self, premises: &[ProcessId]) -> Result<(), Stop> {
        let values = self.session.parametric.sample(&self.consistent)?;
        let mut inquiry = Inquiry::new(&mut self.session, None, premises, Goal::Behaviour);
        inquiry.examine(&mut Chooser::new(None, premises), values.unwrap_or_default())?;
        let outer = inquiry.outer;
        let inconsistent = self.session.parametric.without(&self.consistent, &outer)?;
        self.warn("the premises are inconsistent", &inconsistent)
    }

    fn warn(&mut self, fact: &str, region: &Region) -> Result<(), Stop> {
        if !region.is_empty() {
            self.warnings.push(match self.session.parametric.condition(region)? {
                Some(when) => {
                    format!("{fact} when `{}`", when.display(&self.session.network.parameters))
                }
                None => fact.to_owned(),
            });
        }
        Ok(())
    }
}

fn spelled(sort: &Sort, value: Time) -> String {
    match sort {
        Sort::Bool => (value != Time::ZERO).to_string(),
        Sort::Named(names) => names[value.to_integer() as usize].clone(),
        Sort::Int(_) | Sort::Real => value.to_string(),
    }
}
