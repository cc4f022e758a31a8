//! Shrinks the premises of a proof to a core, by trying to do without each.

use tockwise_ir::{Core, ProcessId};

use super::assertions::Assertion;
use super::choose::{Choice, Chooser, FUEL};
use super::concrete::Outcome;
use super::inquiry::Inquiry;
use super::limits::{Stop, if_small};
use super::parametric::{Effort, within};
use super::session::Sample;

/// With more premises, witnesses pick some out first.
const FEW: usize = 8;

impl Inquiry<'_, '_> {
    /// A core of `premises`, which leave no behaviour at `only` or, without that, for any values.
    ///
    /// It is a proof at every step, so a limit that is reached merely leaves it larger.
    pub(super) fn core(&mut self, mut premises: Vec<ProcessId>, only: Option<&Sample>) -> Core {
        let minimal = self.shrink(&mut premises, only) == Ok(true);
        premises.sort_unstable();
        Core { processes: premises, minimal }
    }

    /// Gives whether each premise that is left was shown to be needed.
    fn shrink(
        &mut self,
        premises: &mut Vec<ProcessId>,
        only: Option<&Sample>,
    ) -> Result<bool, Stop> {
        if self.samples.is_empty() {
            let allowed = self.session.parametric.allowed.clone();
            let values = self.session.parametric.sample(&allowed)?;
            self.samples.extend(values.and_then(|values| self.session.sample(values).ok()));
        }
        if let Some(first) = self.samples.first().cloned().filter(|_| premises.len() > FEW)
            && let Choice::Empty(fewer) =
                Chooser::new(self.subject, premises).choose(self.session, only.unwrap_or(&first))?
            && self.has_behaviour(&fewer, only)? == Some(false)
        {
            *premises = fewer;
        }
        let mut minimal = true;
        for candidate in self.session.arranged(None, premises).into_iter().rev() {
            let others: Vec<_> = premises.iter().copied().filter(|it| *it != candidate).collect();
            match self.has_behaviour(&others, only)? {
                Some(true) => {}
                Some(false) => *premises = others,
                None => minimal = false,
            }
        }
        Ok(minimal)
    }

    /// Whether the subject and `premises` have a behaviour, at `only` or anywhere, if that is known.
    fn has_behaviour(
        &mut self,
        premises: &[ProcessId],
        only: Option<&Sample>,
    ) -> Result<Option<bool>, Stop> {
        let factors = self.session.arranged(self.subject, premises);
        let is_one_point = only.is_some() || self.session.network.parameters.is_empty();
        let samples = self.samples.iter().rev().map(|sample| &**sample).filter(|_| only.is_none());
        for sample in only.into_iter().chain(samples) {
            let automata = sample.automata(factors.iter().copied());
            match self.session.search(&automata, 4 * FUEL).find(&sample.point)? {
                Outcome::Found(_) => return Ok(Some(true)),
                Outcome::Empty if is_one_point && sample.point.exact => return Ok(Some(false)),
                _ => {}
            }
        }
        let estimate = self.session.estimate(Assertion::TRUE, &factors, Effort::Full);
        let Some(estimate) = if_small(estimate)? else {
            return Ok(None);
        };
        let [surely, perhaps] = [estimate.inner, estimate.outer].map(|region| match only {
            Some(sample) => within(&region, &sample.point.values),
            None => Ok(!region.is_empty()),
        });
        let (surely, perhaps) = (surely?, perhaps?);
        Ok((surely == perhaps).then_some(surely))
    }
}
