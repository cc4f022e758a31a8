//! Small systems of linear inequalities, solved exactly by Fourier and Motzkin's elimination.
//!
//! For a handful of parameters that takes microseconds, where loading Z3 takes many milliseconds.
//! Every function gives `None` where the numbers or the system grow too large.

use num_integer::Integer;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};
use tockwise_ir::Time;

use super::bound::narrow;

/// The most rows that eliminating one variable may make.
const MOST_ROWS: usize = 600;
/// The whole numbers tried for one variable, and the dead ends allowed in all.
const WHOLE_TRIES: (i128, u32) = (12, 2000);

/// The sum of the constant and of each factor times its variable is at least 0, or above 0.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) factors: Vec<i64>,
    pub(crate) constant: i64,
    pub(crate) strict: bool,
}

impl Row {
    /// What follows from this lower bound on `variable` and an upper one.
    fn resolve(&self, upper: &Self, variable: usize) -> Option<Self> {
        let weights = [-upper.factors[variable], self.factors[variable]].map(i128::from);
        let mix = |a: i64, b: i64| narrow(weights[0] * i128::from(a) + weights[1] * i128::from(b));
        let factors = self.factors.iter().zip(&upper.factors).map(|(&a, &b)| mix(a, b).ok());
        let mut factors: Vec<i64> = factors.collect::<Option<_>>()?;
        let constant = mix(self.constant, upper.constant).ok()?;
        let divisor = factors.iter().fold(constant, |gcd, factor| gcd.gcd(factor)).max(1);
        factors.iter_mut().for_each(|factor| *factor /= divisor);
        Some(Self { factors, constant: constant / divisor, strict: self.strict || upper.strict })
    }
}

/// A system with solutions: each variable with its rows, in which only later variables occur.
#[derive(Debug)]
pub(crate) struct Triangle(Vec<(usize, Vec<Row>)>);

/// Gives `Some(None)` if there is no solution. Adds the number of rows handled to `work`.
pub(crate) fn eliminate(
    mut rows: Vec<Row>,
    variables: usize,
    work: &mut u64,
) -> Option<Option<Triangle>> {
    let mut left: Vec<usize> = (0..variables).collect();
    let mut levels = Vec::with_capacity(variables);
    loop {
        *work += rows.len() as u64;
        let is_flat = |row: &mut Row| row.factors.iter().all(|&factor| factor == 0);
        if rows.extract_if(.., is_flat).any(|row| row.constant < i64::from(row.strict)) {
            return Some(None);
        }
        rows.sort_unstable_by(|a, b| {
            (&a.factors, a.constant, !a.strict).cmp(&(&b.factors, b.constant, !b.strict))
        });
        rows.dedup_by(|looser, tighter| looser.factors == tighter.factors);

        let count = |variable: usize, sign: i64| {
            rows.iter().filter(|row| row.factors[variable].signum() == sign).count()
        };
        let pairs = left.iter().map(|&variable| count(variable, 1) * count(variable, -1));
        let Some((position, pairs)) = pairs.enumerate().rev().min_by_key(|&(_, pairs)| pairs)
        else {
            return Some(Some(Triangle(levels)));
        };
        if pairs > MOST_ROWS {
            return None;
        }
        let variable = left.remove(position);
        let own: Vec<Row> = rows.extract_if(.., |row| row.factors[variable] != 0).collect();
        for lower in own.iter().filter(|row| row.factors[variable] > 0) {
            for upper in own.iter().filter(|row| row.factors[variable] < 0) {
                rows.push(lower.resolve(upper, variable)?);
            }
        }
        levels.push((variable, own));
    }
}

impl Triangle {
    /// A solution, each value as simple as the earlier ones allow.
    pub(crate) fn solution(&self) -> Option<Vec<Time>> {
        let mut values = vec![Time::default(); self.0.len()];
        for (variable, rows) in self.0.iter().rev() {
            values[*variable] = Range::of(*variable, rows, &values)?.simplest()?;
        }
        Some(values)
    }

    /// A solution in small whole numbers, if a short search finds one.
    pub(crate) fn whole_solution(&self) -> Option<Vec<Time>> {
        let mut values = vec![Time::default(); self.0.len()];
        let mut choices: Vec<std::vec::IntoIter<Time>> = Vec::new();
        let mut dead_ends = 0;
        while let Some((variable, rows)) = self.0.iter().rev().nth(choices.len()) {
            let range = Range::of(*variable, rows, &values)?;
            choices.push(range.whole_numbers().collect::<Vec<_>>().into_iter());
            let value = loop {
                match choices.last_mut()?.next() {
                    Some(value) => break value,
                    None if dead_ends == WHOLE_TRIES.1 => return None,
                    None => choices.pop(),
                };
                dead_ends += 1;
            };
            values[self.0[self.0.len() - choices.len()].0] = value;
        }
        Some(values)
    }
}

/// The values left to one variable. Each end comes with whether it is left out.
struct Range {
    low: Option<(Time, bool)>,
    high: Option<(Time, bool)>,
}

impl Range {
    fn of(variable: usize, rows: &[Row], values: &[Time]) -> Option<Self> {
        let mut range = Self { low: None, high: None };
        for row in rows {
            let mut rest = Time::from(i128::from(row.constant));
            for (other, &factor) in row.factors.iter().enumerate() {
                if other != variable && factor != 0 {
                    rest =
                        rest.checked_add(&values[other].checked_mul(&i128::from(factor).into())?)?;
                }
            }
            let factor = row.factors[variable];
            let end = rest.checked_div(&i128::from(-factor).into())?;
            narrow(*end.numer()).and(narrow(*end.denom())).ok()?;
            if factor > 0 {
                range.low = range.low.max(Some((end, row.strict)));
            } else if range.high.is_none_or(|(high, _)| end < high || end == high && row.strict) {
                range.high = Some((end, row.strict));
            }
        }
        Some(range)
    }

    fn has(&self, value: Time) -> bool {
        self.low.is_none_or(|(low, open)| low < value || low == value && !open)
            && self.high.is_none_or(|(high, open)| value < high || value == high && !open)
    }

    /// Some of its whole numbers, starting near 1: a duration of 0 makes a poor example.
    fn whole_numbers(&self) -> impl Iterator<Item = Time> {
        let raised = self.low.map_or(1, |(low, _)| low.floor().to_integer().max(1));
        let start = self.high.map_or(raised, |(high, _)| high.ceil().to_integer().min(raised));
        let tries = 0..WHOLE_TRIES.0;
        let near = tries.clone().map(move |n| start + n).chain(tries.map(move |n| start - 1 - n));
        near.map(Time::from).filter(|&value| self.has(value))
    }

    fn simplest(&self) -> Option<Time> {
        if let Some(whole) = self.whole_numbers().next() {
            return Some(whole);
        }
        let (low, high) = (self.low?.0, self.high?.0);
        let above_low = |parts: i128| Time::new((low * parts).floor().to_integer() + 1, parts);
        let middle = || low.checked_add(&high.checked_sub(&low)?.checked_div(&2.into())?);
        (2..=12).map(above_low).find(|&value| self.has(value)).or_else(middle)
    }
}
