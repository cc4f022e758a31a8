//! Evaluates a predicate on all the valuations of a zone at once.

use tockwise_semantics::{Abort, Condition, Reading};
use tockwise_zone::{Width, Zone};

use super::Source;

/// What a quick look says about a predicate in the current state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Glance {
    Always(bool),
    /// It may vary, and is valid throughout.
    Varies,
    MayBeInvalid,
}

/// A zone, cut up by the value of a predicate. Without `deadlock`, the parts are disjoint.
#[derive(Debug)]
pub(crate) struct Parts<W: Width> {
    /// Where it is false and where it is true.
    by_truth: [Vec<Zone<W>>; 2],
    pub(crate) invalid: Vec<Zone<W>>,
}

impl<W: Width> Parts<W> {
    fn new() -> Self {
        Self { by_truth: [Vec::new(), Vec::new()], invalid: Vec::new() }
    }

    pub(crate) fn take(&mut self, truth: bool) -> Vec<Zone<W>> {
        std::mem::take(&mut self.by_truth[usize::from(truth)])
    }
}

/// What a state has to offer to a search for one truth value of a predicate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    pub(crate) witness: bool,
    pub(crate) fault: bool,
}

impl<W: Width> Source<'_, W> {
    /// Whether `condition` is `sought` for some valuation of the current state, or invalid.
    #[inline]
    pub(crate) fn offers(&mut self, condition: &Condition, sought: bool) -> Result<Offer, Abort> {
        if self.stepper.is_hidden() {
            return Ok(Offer { witness: false, fault: false });
        }
        if let Glance::Always(truth) = self.glance(condition)? {
            return Ok(Offer { witness: truth == sought, fault: false });
        }
        let mut parts = self.partition(condition, vec![self.zone.clone()])?;
        Ok(Offer { witness: !parts.take(sought).is_empty(), fault: !parts.invalid.is_empty() })
    }

    pub(crate) fn glance(&mut self, condition: &Condition) -> Result<Glance, Abort> {
        Ok(match condition {
            Condition::Atom(code) => match self.stepper.read(*code)? {
                Reading::Invalid(_) => Glance::MayBeInvalid,
                Reading::Value(0, _) => Glance::Always(false),
                Reading::Value(_, sides) if sides.iter().all(|&side| self.zone.entails(side)) => {
                    Glance::Always(true)
                }
                Reading::Value(_, sides) if sides.iter().all(|&side| self.zone.admits(side)) => {
                    Glance::Varies
                }
                Reading::Value(..) => Glance::Always(false),
            },
            Condition::Deadlock if self.has_deadlock()? => Glance::Varies,
            Condition::Deadlock => Glance::Always(false),
            Condition::Not(inner) => match self.glance(inner)? {
                Glance::Always(truth) => Glance::Always(!truth),
                other => other,
            },
            Condition::Chain(decisive, parts) => {
                let mut result = Glance::Always(!decisive);
                for part in parts {
                    match self.glance(part)? {
                        Glance::Always(truth) if truth != *decisive => {}
                        Glance::Varies => result = Glance::Varies,
                        settled => return Ok(settled),
                    }
                }
                result
            }
        })
    }

    /// Cuts up `zones`, which lie in the current state, by the value of `condition`.
    pub(crate) fn partition<V: Width>(
        &mut self,
        condition: &Condition,
        zones: Vec<Zone<V>>,
    ) -> Result<Parts<V>, Abort> {
        let mut parts = Parts::new();
        let [no, yes] = &mut parts.by_truth;
        match condition {
            _ if zones.is_empty() => {}
            Condition::Atom(code) => match self.stepper.read(*code)? {
                Reading::Invalid(_) => parts.invalid = zones,
                Reading::Value(0, _) => *no = zones,
                Reading::Value(_, sides) => {
                    for mut zone in zones {
                        let holds = sides.iter().all(|&side| {
                            if zone.admits(side.negated()) {
                                let mut beyond = zone.clone();
                                no.extend(beyond.constrain(side.negated()).then_some(beyond));
                            }
                            zone.constrain(side)
                        });
                        yes.extend(holds.then_some(zone));
                    }
                }
            },
            Condition::Deadlock => {
                self.has_deadlock()?;
                zones.into_iter().for_each(|zone| self.escapes.split(zone, yes, no));
            }
            Condition::Not(inner) => {
                parts = self.partition(inner, zones)?;
                parts.by_truth.reverse();
            }
            Condition::Chain(decisive, chain) => {
                let mut undecided = zones;
                for part in chain {
                    let mut cut = self.partition(part, undecided)?;
                    parts.by_truth[usize::from(*decisive)].extend(cut.take(*decisive));
                    undecided = cut.take(!decisive);
                    parts.invalid.extend(cut.invalid);
                    let count = undecided.len() + parts.by_truth[usize::from(*decisive)].len();
                    if count + parts.invalid.len() > self.space.most_parts() {
                        return Err(Abort::TooManyParts);
                    }
                }
                parts.by_truth[usize::from(!decisive)] = undecided;
            }
        }
        Ok(parts)
    }
}
