//! The bounds of clocks and integers.
//!
//! A region knows whether a clock is whole, but forgets its whole part beyond the horizon. That is
//! the number of whole values passed since it was last known, so its bounds are costs of walks.

use tockwise::ir::{ClockId, Direction, Extreme, Id, Relation};

use crate::digraph::{Digraph, ENDLESS};
use crate::graph::Graph;

/// A vertex for each region and clock, to which each walk costs a whole part that it can have.
fn whole_parts(graph: &Graph, clocks: usize) -> Digraph {
    let scale = graph.scale;
    let mut walks = Digraph::new(graph.nodes.len() * clocks);
    for (region, node) in graph.nodes.iter().enumerate() {
        for (clock, &value) in node.clocks.iter().enumerate() {
            let forgotten = |region: usize| graph.nodes[region].clocks[clock] > scale.exact;
            if !forgotten(region) {
                walks.start(region * clocks + clock, (value / scale.unit) as u64);
            }
            if let Some(later) = node.later.filter(|&later| forgotten(later)) {
                let passes = graph.nodes[later].clocks[clock] % scale.unit == 0;
                walks.add(region * clocks + clock, later * clocks + clock, passes.into());
            }
            for jump in node.moves.iter().filter(|jump| forgotten(jump.target)) {
                let mut origins = std::iter::once(clock).chain(0..clocks);
                // Only `x = y + n` has none, and no query measures a clock that is set so.
                if let Some(origin) = origins.find(|&it| node.clocks[it] == jump.clocks[clock]) {
                    walks.add(region * clocks + origin, jump.target * clocks + clock, 0);
                }
            }
        }
    }
    walks
}

/// The bound of a clock over some regions.
pub fn of_clock(graph: &Graph, clock: ClockId, direction: Direction, among: &[usize]) -> Extreme {
    let Some(&first) = among.first() else {
        return Extreme::Empty;
    };
    let clocks = graph.nodes[first].clocks.len();
    let wholes = match direction {
        Direction::Supremum => whole_parts(graph, clocks).greatest(),
        Direction::Infimum => whole_parts(graph, clocks).least(),
    };
    let values = among.iter().map(|&region| {
        let broken = graph.nodes[region].clocks[clock.index()] % graph.scale.unit != 0;
        (wholes[region * clocks + clock.index()].unwrap(), broken)
    });
    match direction {
        Direction::Supremum => match values.max().unwrap() {
            (ENDLESS, _) => Extreme::Unbounded,
            (whole, true) => Extreme::Bound(Relation::Less, whole as i64 + 1),
            (whole, false) => Extreme::Bound(Relation::LessOrEqual, whole as i64),
        },
        Direction::Infimum => match values.min().unwrap() {
            (whole, true) => Extreme::Bound(Relation::Greater, whole as i64),
            (whole, false) => Extreme::Bound(Relation::GreaterOrEqual, whole as i64),
        },
    }
}

/// The bound of some integers.
pub fn of_integers(values: impl Iterator<Item = i32>, direction: Direction) -> Extreme {
    let (relation, value) = match direction {
        Direction::Supremum => (Relation::LessOrEqual, values.max()),
        Direction::Infimum => (Relation::GreaterOrEqual, values.min()),
    };
    value.map_or(Extreme::Empty, |it| Extreme::Bound(relation, it.into()))
}

/// Whether `claimed` admits every value that `exact` does.
pub fn is_safe(claimed: Extreme, exact: Extreme) -> bool {
    let width = |extreme| match extreme {
        Extreme::Empty => i64::MIN,
        Extreme::Unbounded => i64::MAX,
        Extreme::Bound(Relation::Less, value) => 2 * value - 1,
        Extreme::Bound(Relation::LessOrEqual, value) => 2 * value,
        Extreme::Bound(Relation::GreaterOrEqual, value) => -2 * value,
        Extreme::Bound(Relation::Greater, value) => -2 * value - 1,
        Extreme::Bound(Relation::Equal, _) => panic!("`==` is not a bound"),
    };
    width(claimed) >= width(exact)
}
