//! Values of parameters and observables, and the conditions on them.

use num_traits::CheckedMul;
use tockwise_ir::{Affine, Formula, FreeVariable, Network, Sort, Time};

use crate::time::{add, relates};
use crate::{Flaw, Limit};

/// Checks that `values` are one for each parameter of `network`, and meet its assumption.
pub fn check_parameters(network: &Network, values: &[Time]) -> Result<(), Flaw> {
    check_sorts(&network.parameters, values)?;
    holds(&network.assumption, values)?.then_some(()).ok_or(Flaw::Assumption)
}

/// Checks that each variable has one value, which is of its sort.
pub(super) fn check_sorts(variables: &[FreeVariable], values: &[Time]) -> Result<(), Flaw> {
    if variables.len() != values.len() {
        return Err(Flaw::ValueCount);
    }
    match variables.iter().zip(values).find(|(variable, value)| !has_sort(value, &variable.sort)) {
        Some((variable, _)) => Err(Flaw::WrongSort(variable.name.clone())),
        None => Ok(()),
    }
}

fn has_sort(value: &Time, sort: &Sort) -> bool {
    let within = |low: i128, high: i128| value.is_integer() && (low..=high).contains(value.numer());
    match sort {
        Sort::Bool => within(0, 1),
        Sort::Named(names) => within(0, names.len() as i128 - 1),
        Sort::Int(Some(range)) => within(range.low.into(), range.high.into()),
        Sort::Int(None) => value.is_integer(),
        Sort::Real => *value.denom() > 0,
    }
}

pub(super) fn holds(formula: &Formula, values: &[Time]) -> Result<bool, Flaw> {
    let any_is = |wanted: bool, parts: &[Formula]| {
        let mut truths = parts.iter().map(|part| holds(part, values));
        let decisive = truths.find(|truth| *truth != Ok(!wanted));
        decisive.transpose().map(|found| found.is_some())
    };
    Ok(match formula {
        Formula::Compare(term, relation) => relates(value(term, values)?, *relation, Time::ZERO),
        Formula::Not(inner) => !holds(inner, values)?,
        Formula::And(parts) => !any_is(false, parts)?,
        Formula::Or(parts) => any_is(true, parts)?,
    })
}

pub(super) fn value(term: &Affine, values: &[Time]) -> Result<Time, Flaw> {
    term.factors.iter().try_fold(term.constant, |sum, (&variable, factor)| {
        let value = values.get(variable).ok_or(Flaw::WrongNetwork)?;
        Ok(add(sum, factor.checked_mul(value).ok_or(Limit::Precision)?)?)
    })
}
