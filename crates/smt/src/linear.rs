//! Conjunctions of linear constraints over the rationals.

use std::time::{Duration, Instant};

use tockwise_ir::{Linear, Relation, Solution, Time};
use z3::ast::{Bool, Real};
use z3::{Params, Solver};

use crate::timeout::check_within;

/// The work, in Z3's own units, that whole numbers are worth: some tens of milliseconds.
const EFFORT_FOR_WHOLE_NUMBERS: u32 = 100_000;

/// Z3's word for no limit on work.
const ANY_EFFORT: u32 = 0;

/// Prefers whole numbers, which are easier to read, where they are quick to find.
pub(crate) fn solve(variables: usize, constraints: &[Linear], timeout: Duration) -> Solution {
    let start = Instant::now();
    let unknowns: Vec<Real> = (0..variables).map(|n| Real::new_const(format!("x{n}"))).collect();
    let mut facts: Vec<Bool> = constraints.iter().map(|it| fact(it, &unknowns)).collect();
    let any = decide(&facts, &unknowns, timeout, ANY_EFFORT);
    if !matches!(&any, Solution::Found(values) if !values.iter().all(Time::is_integer)) {
        return any;
    }
    facts.extend(unknowns.iter().map(Real::is_int));
    let left = timeout.saturating_sub(start.elapsed());
    match decide(&facts, &unknowns, left, EFFORT_FOR_WHOLE_NUMBERS) {
        whole @ Solution::Found(_) => whole,
        _ => any,
    }
}

fn fact(constraint: &Linear, unknowns: &[Real]) -> Bool {
    let term =
        |&(factor, variable): &(i64, usize)| Real::mul(&[&number(factor), &unknowns[variable]]);
    // Z3 has no empty sum.
    let terms: Vec<Real> = constraint.terms.iter().map(term).chain([number(0)]).collect();
    let (sum, bound) = (Real::add(&terms), number(constraint.bound));
    match constraint.relation {
        Relation::Less => sum.lt(bound),
        Relation::LessOrEqual => sum.le(bound),
        Relation::Equal => sum.eq(bound),
        Relation::GreaterOrEqual => sum.ge(bound),
        Relation::Greater => sum.gt(bound),
    }
}

fn number(value: i64) -> Real {
    Real::from_rational_str(&value.to_string(), "1").expect("an integer is a numeral")
}

fn decide(facts: &[Bool], unknowns: &[Real], timeout: Duration, effort: u32) -> Solution {
    let mut parameters = Params::new();
    parameters.set_u32("rlimit", effort);
    // Otherwise Z3 replaces the program's handler while it works, and swallows the signal.
    parameters.set_bool("ctrl_c", false);
    let solver = Solver::new();
    solver.set_params(&parameters);
    facts.iter().for_each(|fact| solver.assert(fact));
    match check_within(&solver, timeout) {
        Err(reason) => Solution::Unknown(format!("Z3 gave up: {reason}")),
        Ok(false) => Solution::Impossible,
        Ok(true) => values(&solver, unknowns).map_or_else(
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
