//! The product of two phase automata: either moves, or both do at one instant.

use super::Table;
use super::assertions::{Assertion, Assertions};
use super::automaton::{Automaton, Edge, Phase, sorted};
use super::limits::{Limits, Stop};

/// The reachable pairs of phases whose assertions can hold together.
///
/// Gives [`Stop::TooLarge`] once it has more than `room` phases and edges.
pub(super) fn product(
    [left, right]: [&Automaton; 2],
    room: usize,
    assertions: &mut Assertions,
    limits: Limits,
) -> Result<Automaton, Stop> {
    let mut pairs: Table<(usize, usize, Assertion)> = Table::default();
    let mut number = |pairs: &mut Table<_>, a: usize, b: usize| {
        let both = assertions.and(left.phases[a].assertion, right.phases[b].assertion)?;
        Ok::<_, Stop>(both.map(|both| pairs.insert_full((a, b, both)).0))
    };
    let mut result = Automaton::default();
    let mut edge_count = 0;
    let check = |size: usize| {
        limits.hold(size * 2 * size_of::<Phase>())?;
        if size > room { Err(Stop::TooLarge) } else { Ok(()) }
    };
    for &a in &left.initial {
        for &b in &right.initial {
            result.initial.extend(number(&mut pairs, a, b)?);
        }
        check(pairs.len())?;
    }
    while let Some(&(a, b, assertion)) = pairs.get_index(result.phases.len()) {
        let stay = [a, b].map(|target| Edge { target, ..Edge::default() });
        let (a, b) = (&left.phases[a], &right.phases[b]);
        let mut edges = Vec::new();
        for (index, first) in [&stay[0]].into_iter().chain(&a.edges).enumerate() {
            for second in [&stay[1]].into_iter().chain(&b.edges).skip(usize::from(index == 0)) {
                if let Some(target) = number(&mut pairs, first.target, second.target)? {
                    let guard = union(&first.guard, &second.guard);
                    let resets = union(&first.resets, &second.resets);
                    edges.push(Edge { target, guard, resets, origin: None });
                }
            }
            check(pairs.len() + edge_count + edges.len())?;
        }
        edge_count += edges.len();
        let invariant = union(&a.invariant, &b.invariant);
        let must_leave = union(&a.must_leave, &b.must_leave);
        result.phases.push(Phase { assertion, invariant, must_leave, edges, origin: None });
    }
    Ok(result)
}

fn union<T: Copy + Ord>(first: &[T], second: &[T]) -> Vec<T> {
    sorted(first.iter().chain(second).copied())
}
