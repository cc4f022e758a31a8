//! Boolean combinations of linear constraints over variables of several sorts.

use std::time::Duration;

use tockwise_ir::{Affine, Formula, Solution, Sort};
use z3::Solver;
use z3::ast::{Bool, Int, Real};

use crate::linear::{compare, decide, number};

pub(crate) fn satisfy(
    solver: &Solver,
    sorts: &[Sort],
    formula: &Formula,
    timeout: Duration,
) -> Solution {
    let mut facts = Vec::new();
    let declare = |(index, sort): (usize, &Sort)| {
        let name = format!("x{index}");
        let range: Option<(i128, i128)> = match sort {
            Sort::Real => return Real::new_const(name),
            Sort::Bool => Some((0, 1)),
            Sort::Named(names) => Some((0, names.len() as i128 - 1)),
            Sort::Int(range) => range.map(|range| (range.low.into(), range.high.into())),
        };
        let unknown = Int::new_const(name).to_real();
        if let Some((low, high)) = range {
            facts.extend([unknown.ge(number(low)), unknown.le(number(high))]);
        }
        unknown
    };
    let unknowns: Vec<Real> = sorts.iter().enumerate().map(declare).collect();
    facts.push(fact(formula, &unknowns));
    decide(solver, &facts, &unknowns, timeout)
}

fn fact(formula: &Formula, unknowns: &[Real]) -> Bool {
    let all = |parts: &[Formula]| parts.iter().map(|it| fact(it, unknowns)).collect::<Vec<_>>();
    match formula {
        Formula::Compare(term, relation) => compare(&sum(term, unknowns), *relation, number(0)),
        Formula::Not(inner) => fact(inner, unknowns).not(),
        Formula::And(parts) | Formula::Or(parts) if parts.is_empty() => {
            Bool::from_bool(matches!(formula, Formula::And(_)))
        }
        Formula::And(parts) => Bool::and(&all(parts)),
        Formula::Or(parts) => Bool::or(&all(parts)),
    }
}

fn sum(term: &Affine, unknowns: &[Real]) -> Real {
    let multiples = term.factors.iter().map(|(&n, &it)| Real::mul(&[&number(it), &unknowns[n]]));
    Real::add(&multiples.chain([number(term.constant)]).collect::<Vec<_>>())
}
