//! Conjunctions of linear constraints over the rationals.

use std::time::{Duration, Instant};

use tockwise_ir::{Linear, Relation, Solution, Time};
use z3::Solver;
use z3::ast::{Bool, Real};

use crate::context::{ANY_EFFORT, solver};
use crate::timeout::check_within;

/// The work, in Z3's own units, that whole numbers are worth: some tens of milliseconds.
const EFFORT_FOR_WHOLE_NUMBERS: u32 = 100_000;

/// Prefers whole numbers, which are easier to read, where they are quick to find.
pub(crate) fn solve(variables: usize, constraints: &[Linear], timeout: Duration) -> Solution {
    let start = Instant::now();
    let unknowns: Vec<Real> = (0..variables).map(|n| Real::new_const(format!("x{n}"))).collect();
    let mut facts: Vec<Bool> = constraints.iter().map(|it| fact(it, &unknowns)).collect();
    let any = decide(&solver(ANY_EFFORT), &facts, &unknowns, timeout);
    if !matches!(&any, Solution::Found(values) if !values.iter().all(Time::is_integer)) {
        return any;
    }
    facts.extend(unknowns.iter().map(Real::is_int));
    let left = timeout.saturating_sub(start.elapsed());
    match decide(&solver(EFFORT_FOR_WHOLE_NUMBERS), &facts, &unknowns, left) {
        whole @ Solution::Found(_) => whole,
        _ => any,
    }
}

fn fact(constraint: &Linear, unknowns: &[Real]) -> Bool {
    let term = |&(factor, variable): &(i64, usize)| {
        Real::mul(&[&number(i128::from(factor)), &unknowns[variable]])
    };
    // Z3 has no empty sum.
    let terms: Vec<Real> = constraint.terms.iter().map(term).chain([number(0)]).collect();
    compare(&Real::add(&terms), constraint.relation, number(i128::from(constraint.bound)))
}

pub(crate) fn compare(sum: &Real, relation: Relation, bound: Real) -> Bool {
    match relation {
        Relation::Less => sum.lt(bound),
        Relation::LessOrEqual => sum.le(bound),
        Relation::Equal => sum.eq(bound),
        Relation::GreaterOrEqual => sum.ge(bound),
        Relation::Greater => sum.gt(bound),
    }
}

pub(crate) fn number(value: impl Into<Time>) -> Real {
    let (numerator, denominator) = value.into().into_raw();
    Real::from_rational_str(&numerator.to_string(), &denominator.to_string())
        .expect("a fraction is a numeral")
}

pub(crate) fn decide(
    solver: &Solver,
    facts: &[Bool],
    unknowns: &[Real],
    timeout: Duration,
) -> Solution {
    facts.iter().for_each(|fact| solver.assert(fact));
    match check_within(solver, timeout) {
        Err(reason) => Solution::Unknown(format!("Z3 gave up: {reason}")),
        Ok(false) => Solution::Impossible,
        Ok(true) => values(solver, unknowns).map_or_else(
            || Solution::Unknown("the values that Z3 found do not fit in 128 bits".to_owned()),
            Solution::Found,
        ),
    }
}

fn values(solver: &Solver, unknowns: &[Real]) -> Option<Vec<Time>> {
    let model = solver.get_model()?;
    let value = |unknown: &Real| rational(&model.eval(unknown, true)?.to_string());
    unknowns.iter().map(value).collect()
}

/// Reads a numeral of SMT-LIB, such as `(- (/ 7.0 2.0))`. Z3's own accessor stops at 64 bits.
fn rational(numeral: &str) -> Option<Time> {
    let bare = numeral.replace(['(', ')', '/', '-'], " ");
    let integer = |word: &str| word.strip_suffix(".0")?.parse::<i128>().ok();
    let mut words = bare.split_whitespace();
    let (numerator, denominator) =
        (integer(words.next()?)?, words.next().map_or(Some(1), integer)?);
    let sign = if numeral.contains('-') { -1 } else { 1 };
    Some(Time::new(sign * numerator, denominator))
}
