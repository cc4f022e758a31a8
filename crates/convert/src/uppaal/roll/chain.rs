//! Quantifiers, from the runs of like operands that unrolling them left.

use super::pattern::{Pattern, common_names, hole};
use crate::code::{Code, Level};

/// Fewer operands read better as they are.
const SHORTEST: usize = 4;

/// `parts`, with each long run in which only a counter rises put under `quantifier`.
pub fn quantify(
    parts: Vec<Code>,
    quantifier: &str,
    mut variable: impl FnMut(&str) -> String,
) -> Vec<Code> {
    if parts.len() < SHORTEST {
        return parts;
    }
    let patterns: Vec<_> = parts.iter().map(|part| Pattern::new(&part.text)).collect();
    let (mut rolled, mut start) = (Vec::new(), 0);
    while start < parts.len() {
        let rest = &patterns[start..];
        let Some((low, counters, len)) = run(rest).filter(|&(.., len)| len >= SHORTEST) else {
            rolled.push(parts[start].clone());
            start += 1;
            continue;
        };
        let (name, run) = (variable(&parts[start].text), Vec::from_iter(&rest[..len]));
        let body = rest[0].fill(|at| match counters[at] {
            true => Code::atom(&name),
            false => hole(rest[0].holes[at].value, &common_names(&run, at)),
        });
        let high = low + (len - 1) as i32;
        rolled.push(Code::new(
            format!("{quantifier} ({name} : int[{low},{high}]) {body}"),
            Level::Loosest,
        ));
        start += len;
    }
    rolled
}

/// Of the run that `patterns` start with: the first count, the holes that count, and its length.
fn run(patterns: &[Pattern]) -> Option<(i32, Vec<bool>, usize)> {
    let (first, second) = (&patterns[0], patterns.get(1)?);
    let counters: Vec<_> =
        first.holes.iter().zip(&second.holes).map(|(a, b)| a.value != b.value).collect();
    let low = first.holes[counters.iter().position(|&counts| counts)?].value;
    let follows = |&(count, pattern): &(i64, &Pattern)| {
        let expected = |at: usize| if counters[at] { count } else { first.holes[at].value.into() };
        pattern.skeleton == first.skeleton
            && first.skeleton == second.skeleton
            && pattern.holes.iter().enumerate().all(|(at, it)| i64::from(it.value) == expected(at))
    };
    let len = (i64::from(low)..).zip(patterns).take_while(follows).count();
    Some((low, counters, len))
}
