//! The expression over parameters and selects that gives a number in each copy.

use std::collections::{BTreeSet, HashMap};

use super::{Axis, Point, Tables};
use crate::code::{Code, Level};

/// Greater numbers are left to a table, so that no term can overflow.
const MOST: i64 = 1 << 28;

/// An expression that has each value at its point. What it gives elsewhere is never used.
pub fn fit(axes: &[Axis], samples: &[(&Point, i32)], tables: &mut Tables) -> Code {
    if samples.iter().all(|(_, value)| *value == samples[0].1) {
        return Code::number(samples[0].1);
    }
    let alone = |at: usize| Some((&axes[at], as_function_of(at, samples)?));
    let functions: Vec<_> = (0..axes.len()).rev().filter_map(alone).collect();
    let offsets = functions.iter().find_map(|(axis, values)| offset(axis, values));
    let known = || functions.iter().find_map(|(axis, values)| tables.known(axis, values));
    let rotations = || functions.iter().find_map(|(axis, values)| rotation(axis, values));
    if let Some(code) = offsets.or_else(known).or_else(rotations).or_else(|| affine(axes, samples))
    {
        return code;
    }
    match functions.first() {
        Some((axis, values)) => {
            let values = values.iter().map(|&(at, value)| (vec![at], value)).collect();
            tables.add(std::slice::from_ref(axis), &values, samples[0].1)
        }
        None => {
            let values = samples.iter().map(|&(point, value)| (point.clone(), value)).collect();
            tables.add(axes, &values, samples[0].1)
        }
    }
}

/// The value for each coordinate on one axis, rising, if that alone settles it.
fn as_function_of(axis: usize, samples: &[(&Point, i32)]) -> Option<Vec<(i32, i32)>> {
    let pairs: BTreeSet<_> = samples.iter().map(|&(point, value)| (point[axis], value)).collect();
    let pairs = Vec::from_iter(pairs);
    pairs.is_sorted_by(|a, b| a.0 < b.0).then_some(pairs)
}

/// `id + 1`
fn offset(axis: &Axis, values: &[(i32, i32)]) -> Option<Code> {
    let gap = |&(at, value): &(i32, i32)| i64::from(value) - i64::from(at);
    let first = gap(&values[0]);
    (first.abs() < MOST && values.iter().all(|it| gap(it) == first))
        .then(|| sum(&[(1, axis)], first))
}

/// `(id + 1) % 5`
fn rotation(axis: &Axis, values: &[(i32, i32)]) -> Option<Code> {
    let (count, low) = (axis.range.count() as i64, i64::from(axis.range.low));
    let shift = (i64::from(values[0].1) - low - i64::from(values[0].0)).rem_euclid(count);
    let fits =
        |&(at, value): &(i32, i32)| (i64::from(at) + shift) % count + low == i64::from(value);
    if !(0..MOST).contains(&low) || !values.iter().all(fits) {
        return None;
    }
    let turned =
        Code::infix(sum(&[(1, axis)], shift), "%", Level::Product, Code::number(count as i32));
    Some(plus(turned, low))
}

/// `2 * id + e - 1`. Any two points lie on a line, so it takes three to mean something.
fn affine(axes: &[Axis], samples: &[(&Point, i32)]) -> Option<Code> {
    let values: HashMap<_, _> =
        samples.iter().map(|&(point, value)| (point, i64::from(value))).collect();
    let slope = |axis: usize| {
        let step = |&(point, value): &(&Point, i32)| {
            let mut next = point.clone();
            next[axis] = next[axis].checked_add(1)?;
            Some(values.get(&next)? - i64::from(value))
        };
        samples.iter().find_map(step).unwrap_or(0)
    };
    let slopes: Vec<_> = (0..axes.len()).map(slope).collect();
    let rest = |&(point, value): &(&Point, i32)| {
        let terms = slopes.iter().zip(point).map(|(slope, &at)| slope.saturating_mul(at.into()));
        let size =
            terms.clone().fold(0, |size: i64, term| size.saturating_add(term.saturating_abs()));
        (size < MOST).then(|| i64::from(value) - terms.sum::<i64>())
    };
    let constant = rest(&samples[0]).filter(|it| it.abs() < MOST)?;
    let is_small = slopes.iter().all(|slope| slope.abs() < MOST);
    let terms: Vec<_> = slopes.iter().copied().zip(axes).filter(|(slope, _)| *slope != 0).collect();
    let is_telling = samples.len() > 2 || slopes.iter().all(|slope| slope.abs() <= 1);
    (is_small && is_telling && samples.iter().all(|it| rest(it) == Some(constant)))
        .then(|| sum(&terms, constant))
}

fn sum(terms: &[(i64, &Axis)], constant: i64) -> Code {
    let term = |factor: i64, axis: &Axis| match factor.abs() {
        1 => Code::atom(&axis.name),
        size => Code::new(format!("{size} * {}", axis.name), Level::Product),
    };
    let join = |sum, &(factor, axis): &(i64, &Axis)| {
        Code::infix(sum, if factor < 0 { "-" } else { "+" }, Level::Sum, term(factor, axis))
    };
    match terms.split_first() {
        Some((&(factor @ 1.., axis), rest)) => {
            plus(rest.iter().fold(term(factor, axis), join), constant)
        }
        _ => terms.iter().fold(Code::number(constant as i32), join),
    }
}

fn plus(code: Code, constant: i64) -> Code {
    let (symbol, size) =
        (if constant < 0 { "-" } else { "+" }, Code::number(constant.abs() as i32));
    if constant == 0 { code } else { Code::infix(code, symbol, Level::Sum, size) }
}
