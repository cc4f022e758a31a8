//! The assertions of phases, made quick to judge while the observables get their values one by one.

use std::collections::BTreeSet;

use num_traits::CheckedDiv;
use tockwise_ir::{Affine, Formula, FreeVariable, Relation, Time, Verdict};

use crate::graph::{Settled, too_fine};
use crate::observer::Signal;
use crate::word::finite_values;

/// The most values of an observable that are tried one by one.
const MOST_VALUES: usize = 4_096;

/// For each observable of a model, enough of its values to stand for all.
pub(super) struct Domains(pub Vec<Vec<Time>>);

/// A condition on observables that are given as positions in their [`Domains`].
pub(super) enum Assertion {
    /// Whether it holds, for each value of one observable.
    Among(usize, Vec<bool>),
    Linear(Affine, Relation),
    Not(Box<Assertion>),
    /// The flag is the truth value of a part that settles the whole.
    Chain(bool, Vec<Assertion>),
}

impl Domains {
    /// Values that neither `assertions` nor `signals` tell apart count as one.
    pub fn new<'f>(
        observables: &[FreeVariable],
        assertions: impl Iterator<Item = &'f Formula>,
        signals: &'f [Signal],
    ) -> Settled<Self> {
        // An observable without constants is one whose every value matters.
        let mut constants = vec![Some(BTreeSet::new()); observables.len()];
        let mut note = |term: &Affine, is_compared: bool| {
            for (&observable, factor) in &term.factors {
                let is_alone = is_compared && term.factors.len() == 1;
                let root = term.constant.checked_div(&-factor).filter(|_| is_alone);
                match (root, &mut constants[observable]) {
                    (Some(root), Some(known)) => _ = known.insert(root),
                    (_, known) => *known = None,
                }
            }
        };
        assertions.for_each(|it| it.for_each_comparison(&mut |term, _| note(term, true)));
        for signal in signals {
            match signal {
                Signal::Number(term) => note(term, false),
                Signal::Condition(it) => it.for_each_comparison(&mut |term, _| note(term, true)),
            }
        }
        let domains = observables.iter().zip(constants).map(|(it, known)| domain(it, known));
        domains.collect::<Settled<_>>().map(Self)
    }

    pub fn compile(&self, formula: &Formula) -> Settled<Assertion> {
        Ok(match formula {
            Formula::Compare(term, relation) => match Vec::from_iter(term.factors.keys())[..] {
                [&only] => {
                    let holds = |&value: &Time| {
                        let value = term.substitute(&|_| value.into()).ok_or_else(too_fine)?;
                        Ok(relation.relates(value.constant, Time::ZERO))
                    };
                    Assertion::Among(only, self.0[only].iter().map(holds).collect::<Settled<_>>()?)
                }
                _ => Assertion::Linear(term.clone(), *relation),
            },
            Formula::Not(inner) => Assertion::Not(Box::new(self.compile(inner)?)),
            Formula::And(parts) | Formula::Or(parts) => Assertion::Chain(
                matches!(formula, Formula::Or(_)),
                parts.iter().map(|part| self.compile(part)).collect::<Settled<_>>()?,
            ),
        })
    }

    /// The values at these positions, for the first few observables.
    pub fn values(&self, chosen: &[u32]) -> impl Iterator<Item = Time> {
        self.0.iter().zip(chosen).map(|(domain, &position)| domain[position as usize])
    }

    /// The truth of `assertion`, if the values `chosen` for the first few observables settle it.
    pub fn judge(&self, assertion: &Assertion, chosen: &[u32]) -> Option<bool> {
        match assertion {
            Assertion::Among(observable, holds) => Some(holds[*chosen.get(*observable)? as usize]),
            Assertion::Linear(term, relation) => {
                term.factors.keys().all(|&observable| observable < chosen.len()).then_some(())?;
                let value = term.value(&Vec::from_iter(self.values(chosen)))?;
                Some(relation.relates(value, Time::ZERO))
            }
            Assertion::Not(inner) => self.judge(inner, chosen).map(|truth| !truth),
            Assertion::Chain(decisive, parts) => {
                let mut is_open = false;
                for truth in parts.iter().map(|part| self.judge(part, chosen)) {
                    if truth == Some(*decisive) {
                        return truth;
                    }
                    is_open |= truth.is_none();
                }
                (!is_open).then_some(!decisive)
            }
        }
    }
}

fn domain(observable: &FreeVariable, constants: Option<BTreeSet<Time>>) -> Settled<Vec<Time>> {
    if let Some(constants) = constants {
        let kept = if constants.is_empty() { 1 } else { usize::MAX };
        let values = tockwise_compose::representatives(&observable.sort, constants);
        return Ok(values.ok_or_else(too_fine)?.into_iter().take(kept).collect());
    }
    let values = finite_values(&observable.sort).filter(|it| it.size_hint().0 <= MOST_VALUES);
    let values = values.ok_or_else(|| {
        Verdict::Unsupported(format!(
            "`{}` has more than {MOST_VALUES} values, and is not only compared with numbers",
            observable.name
        ))
    })?;
    Ok(values.map(|value| i128::from(value).into()).collect())
}
