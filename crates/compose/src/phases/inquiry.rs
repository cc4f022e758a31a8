//! Divides the values of the parameters into those with a behaviour and those without.
//!
//! It takes a sample from what is still open. A few premises that leave no behaviour there rule
//! out a whole region, which their product gives. A behaviour there is widened to a region too.

use std::rc::Rc;

use tockwise_ir::{Behaviour, ProcessId, Region, Time};

use super::assertions::Assertion;
use super::automaton::sorted;
use super::choose::{Choice, Chooser};
use super::groups::linked;
use super::limits::{Stop, if_small};
use super::parametric::{Effort, Estimate, point, within};
use super::session::{Sample, Session};

/// How many samples may lead nowhere before an inquiry gives up.
const ATTEMPTS: usize = 6;

/// What ends an inquiry before all is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    /// A behaviour.
    Behaviour,
    /// Values without a behaviour.
    Emptiness,
    Regions,
}

pub(super) struct Inquiry<'s, 'a> {
    pub(super) session: &'s mut Session<'a>,
    pub(super) subject: Option<ProcessId>,
    premises: &'s [ProcessId],
    goal: Goal,
    /// There is a behaviour here.
    pub(super) inner: Region,
    /// There is none outside this.
    pub(super) outer: Region,
    /// Each set of premises that has narrowed `outer`, with its own outer region.
    pub(super) proofs: Vec<(Vec<ProcessId>, Region)>,
    pub(super) example: Option<Behaviour>,
    pub(super) samples: Vec<Rc<Sample>>,
    /// Where the last product has a behaviour, so that a sample there teaches something new.
    promising: Region,
    /// Why the last estimate was not exact.
    doubt: Option<Stop>,
}

impl<'s, 'a> Inquiry<'s, 'a> {
    pub(super) fn new(
        session: &'s mut Session<'a>,
        subject: Option<ProcessId>,
        premises: &'s [ProcessId],
        goal: Goal,
    ) -> Self {
        let outer = session.parametric.allowed.clone();
        let (inner, proofs, example, samples, promising, doubt) = Default::default();
        Self {
            session,
            subject,
            premises,
            goal,
            inner,
            outer,
            proofs,
            example,
            samples,
            promising,
            doubt,
        }
    }

    /// Multiplies by each of `order` in turn, until the product is empty or outgrows its room.
    pub(super) fn take_up(&mut self, order: &[ProcessId], effort: Effort) -> Result<(), Stop> {
        for count in 0..=order.len() {
            let effort = if count == order.len() { effort } else { Effort::Glance };
            let factors: Vec<_> = self.subject.iter().chain(&order[..count]).copied().collect();
            if !self.survey(&order[..count], &factors, effort)? {
                tracing::info!("the product is too large to take up more premises in turn");
                break;
            } else if self.outer.is_empty() {
                tracing::info!("the product is empty");
                break;
            } else if self.is_refuted() {
                break;
            }
        }
        Ok(())
    }

    /// Goes on until the goal is reached or all is divided.
    pub(super) fn pursue(&mut self) -> Result<(), Stop> {
        let mut chooser = Chooser::new(self.subject, self.premises);
        let mut fruitless = Region::default();
        while let Some(open) = self.open()? {
            let parametric = &mut self.session.parametric;
            let untried = parametric.without(&open, &fruitless)?;
            let promising = parametric.intersection(&untried, &self.promising)?;
            let values =
                parametric.sample(if promising.is_empty() { &untried } else { &promising })?;
            let Some(values) = values.filter(|_| fruitless.0.len() < ATTEMPTS) else {
                let lacking = "no behaviour that repeats exactly was found, and no proof either";
                return Err(self.doubt.take().unwrap_or(Stop::Other(lacking.to_owned())));
            };
            if !self.examine(&mut chooser, values.clone())? {
                if fruitless.is_empty() && self.open()?.is_some() {
                    let all = self.session.arranged(None, self.premises);
                    self.take_up(&all, Effort::Full)?;
                }
                fruitless.0.extend(point(&values).0);
            }
        }
        Ok(())
    }

    /// Whether values without a behaviour were the goal, and some are known.
    fn is_refuted(&self) -> bool {
        self.goal == Goal::Emptiness && !self.proofs.is_empty()
    }

    /// Before a costly product: the first few of `premises` may rule out some values at a glance.
    fn is_soon_refuted(&mut self, premises: &[ProcessId]) -> Result<bool, Stop> {
        if self.goal == Goal::Emptiness {
            self.take_up(&self.session.arranged(None, premises), Effort::Glance)?;
        }
        Ok(self.is_refuted())
    }

    /// Where the next sample should come from, unless none is needed.
    fn open(&mut self) -> Result<Option<Region>, Stop> {
        let open = match self.goal {
            Goal::Behaviour if self.example.is_some() => return Ok(None),
            _ if self.is_refuted() => return Ok(None),
            Goal::Behaviour | Goal::Emptiness if self.example.is_none() => self.outer.clone(),
            _ => self.session.parametric.without(&self.outer, &self.inner)?,
        };
        Ok(Some(open).filter(|open| !open.is_empty()))
    }

    /// Learns what it can from one sample. Gives whether that settled a region around it.
    pub(super) fn examine(
        &mut self,
        chooser: &mut Chooser,
        values: Vec<Time>,
    ) -> Result<bool, Stop> {
        if !values.is_empty() {
            let shown = point(&values);
            tracing::info!("trying {}", shown.display(&self.session.network.parameters));
        }
        let sample = self.session.sample(values)?;
        self.samples.push(Rc::clone(&sample));
        let values = &sample.point.values;
        let choice = chooser.choose(self.session, &sample)?;
        match &choice {
            Choice::Behaviour(behaviour) => {
                self.example.get_or_insert_with(|| behaviour.clone());
                let settled = self.goal == Goal::Behaviour || self.widen(behaviour)?;
                if !settled {
                    self.inner = self.session.parametric.union(&self.inner, &point(values))?;
                }
                Ok(settled)
            }
            Choice::Empty(premises) | Choice::Suspects(premises) => {
                if matches!(choice, Choice::Suspects(_)) && self.is_soon_refuted(premises)? {
                    return Ok(true);
                }
                let factors = self.session.arranged(self.subject, premises);
                self.survey(premises, &factors, Effort::Full)?;
                let settled = !within(&self.outer, values)?;
                if !settled && matches!(choice, Choice::Empty(_)) {
                    let parametric = &mut self.session.parametric;
                    let elsewhere = parametric.complement(&point(values))?;
                    self.narrow(premises, &elsewhere)?;
                }
                Ok(settled)
            }
        }
    }

    /// Learns from the product of `factors`, which are the subject and `premises`, if it has room.
    fn survey(
        &mut self,
        premises: &[ProcessId],
        factors: &[ProcessId],
        effort: Effort,
    ) -> Result<bool, Stop> {
        let Some(Estimate { inner, outer, .. }) =
            self.estimate(Assertion::TRUE, factors, effort)?
        else {
            return Ok(false);
        };
        self.narrow(premises, &outer)?;
        if premises.len() == self.premises.len() {
            self.inner = self.session.parametric.union(&self.inner, &inner)?;
        }
        self.promising = inner;
        Ok(true)
    }

    fn estimate(
        &mut self,
        always: Assertion,
        factors: &[ProcessId],
        effort: Effort,
    ) -> Result<Option<Estimate>, Stop> {
        let estimate = if_small(self.session.estimate(always, factors, effort))?;
        let doubt = estimate.as_ref().map_or(Some(Stop::TooLarge), |it| it.doubt.clone());
        self.doubt = doubt.or(self.doubt.take());
        Ok(estimate)
    }

    /// Notes that the subject and `premises` have no behaviour outside `outer`.
    fn narrow(&mut self, premises: &[ProcessId], outer: &Region) -> Result<(), Stop> {
        let parametric = &mut self.session.parametric;
        if outer.is_empty() {
            self.proofs.clear();
        } else if parametric.without(&self.outer, outer)?.is_empty() {
            return Ok(());
        }
        self.outer = parametric.intersection(&self.outer, outer)?;
        self.proofs.push((premises.to_vec(), outer.clone()));
        Ok(())
    }

    /// Looks for a region of behaviours around that of `behaviour`, and gives whether there is one.
    ///
    /// Processes that share only observables which never change are independent of each other. So
    /// it holds still those that end up still, else those that are still throughout, else none.
    fn widen(&mut self, behaviour: &Behaviour) -> Result<bool, Stop> {
        let processes = self.session.arranged(self.subject, self.premises);
        let mut mentions = vec![0; self.session.network.observables.len()];
        for process in &processes {
            self.session.components[process].observables.iter().for_each(|&at| mentions[at] += 1);
        }
        let last = &behaviour.pieces[behaviour.pieces.len() - 1].values;
        let still_from = |first: usize| {
            let is_still = |&at: &usize| {
                mentions[at] > 1
                    && behaviour.pieces[first..].iter().all(|piece| piece.values[at] == last[at])
                    && !self.session.assertions.is_in_arithmetic(at)
            };
            (0..mentions.len()).filter(is_still).collect::<Vec<_>>()
        };
        let throughout = still_from(0);
        let mut attempts = vec![still_from(behaviour.repeat_from), throughout.clone(), Vec::new()];
        attempts.dedup();
        for still in attempts {
            let fits = still.len() <= throughout.len();
            if let Some(region) = self.holding_still(&processes, &still, behaviour, fits)? {
                self.inner = self.session.parametric.union(&self.inner, &region)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where there is a behaviour in which the observables `still` keep their last values in
    /// `behaviour`, if that includes its parameters. It `fits` if it is such a one itself.
    fn holding_still(
        &mut self,
        processes: &[ProcessId],
        still: &[usize],
        behaviour: &Behaviour,
        fits: bool,
    ) -> Result<Option<Region>, Stop> {
        let last = &behaviour.pieces[behaviour.pieces.len() - 1].values;
        let moving = |process| {
            let observables = self.session.components[process].observables.iter().copied();
            observables.filter(|at| still.binary_search(at).is_err())
        };
        let mut region = self.session.parametric.allowed.clone();
        for group in linked(processes.iter().map(moving)) {
            let factors: Vec<ProcessId> = group.iter().map(|&at| processes[at]).collect();
            let components = factors.iter().map(|process| &self.session.components[process]);
            if fits && components.clone().all(|component| !component.is_parametric) {
                continue;
            }
            let mut always = Assertion::TRUE;
            for at in sorted(components.flat_map(|component| &component.observables).copied()) {
                if still.binary_search(&at).is_ok() {
                    let assertions = &mut self.session.assertions;
                    let class = assertions.class_of(at, last[at]).expect("it stands for a class");
                    always = assertions.and(always, class)?.expect("the observables differ");
                }
            }
            let premises =
                Vec::from_iter(factors.iter().copied().filter(|it| Some(*it) != self.subject));
            if always == Assertion::TRUE && self.is_soon_refuted(&premises)? {
                return Ok(None);
            }
            let Some(estimate) = self.estimate(always, &factors, Effort::Full)? else {
                return Ok(None);
            };
            if always == Assertion::TRUE {
                self.narrow(&premises, &estimate.outer)?;
            }
            if !within(&estimate.inner, &behaviour.parameters)? {
                return Ok(None);
            }
            region = self.session.parametric.intersection(&region, &estimate.inner)?;
        }
        Ok(Some(region))
    }
}
