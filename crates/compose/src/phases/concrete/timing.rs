//! Finds times for the moves of a lasso, so that its loop repeats exactly.
//!
//! Every test is a bound on the difference of two times, plus perhaps the period. For one period,
//! the earliest solution is a matter of longest paths. Where a cycle of bounds is contradictory, it
//! says how much longer the period has to be.

use num_integer::Integer;
use tockwise_zone::Constraint;

use super::graph::{Graph, guard, resets};
use super::signal::{Piece, Signal};
use super::timed::MAX_TICKS;
use crate::phases::limits::{Limits, Stop};

/// A walk in a zone graph. Arcs need only meet in their phases, not in their zones.
pub(super) struct Lasso {
    pub(super) start: usize,
    pub(super) arcs: Vec<usize>,
    /// The first arc of its loop. Without one, it rests at its end.
    pub(super) repeat_from: Option<usize>,
}

/// The time of the move with this number, plus this many periods. Move 0 is the start.
type Instant = (usize, i64);

/// `later >= earlier + ticks + periods * period`, and if `strict` one step of the grid more.
struct Gap {
    earlier: usize,
    later: usize,
    ticks: i64,
    periods: i64,
    strict: bool,
}

impl Gap {
    fn new(earlier: Instant, later: Instant, ticks: i64, strict: bool) -> Self {
        Self { earlier: earlier.0, later: later.0, ticks, periods: earlier.1 - later.1, strict }
    }

    fn fixed_part(&self, grid: i64) -> i128 {
        (self.ticks + if self.strict { grid } else { 0 }).into()
    }
}

impl Lasso {
    /// The run along it with the roundest times, if there is one. `unit` is a round number.
    pub(super) fn time(
        &self,
        graph: &Graph,
        unit: i64,
        limits: Limits,
    ) -> Result<Option<Signal>, Stop> {
        let gaps = self.gaps(graph);
        let solve = |grid| earliest(&gaps, self.arcs.len() + 1, grid, limits);
        let Some(mut times) = solve(1)? else {
            return Ok(None);
        };
        let common = gaps.iter().fold(unit, |common, gap| common.gcd(&gap.ticks));
        let finer = std::iter::successors(Some(common), |grid| Some(grid / 2).filter(|it| *it > 1));
        for grid in [unit].into_iter().chain(finer) {
            if let Some(rounder) = solve(grid)? {
                times = rounder;
                break;
            }
        }
        let assertion = |node: usize| graph.states[graph.nodes[node].state].assertion;
        let pieces = self.arcs.iter().zip(times.windows(2)).map(|(&arc, ends)| Piece {
            assertion: assertion(graph.arcs[arc].source),
            ticks: ends[1] - ends[0],
            taken: graph.arcs[arc]
                .taken
                .iter()
                .flat_map(|(edge, _)| &edge.taken)
                .copied()
                .collect(),
        });
        let rest = Piece { assertion: assertion(self.end(graph)), ticks: unit, taken: Vec::new() };
        let pieces = pieces.chain(self.repeat_from.is_none().then_some(rest)).collect();
        let parts = graph.parts.list.iter().zip(graph.phases(self.start));
        let starts = parts.filter_map(|((part, _), at)| part.initial.iter().find(|it| it.0 == *at));
        let initial = starts.flat_map(|(_, locations)| locations).copied().collect();
        Ok(Some(Signal { initial, pieces, repeat_from: self.repeat_from }))
    }

    fn end(&self, graph: &Graph) -> usize {
        self.arcs.last().map_or(self.start, |&arc| graph.arcs[arc].target)
    }

    /// What the walk and a second round of its loop ask. Later rounds ask no more, since the loop
    /// resets each clock that it bounds from above.
    fn gaps(&self, graph: &Graph) -> Vec<Gap> {
        let mut gaps = Vec::new();
        let mut reset_at: Vec<Instant> = vec![(0, 0); graph.parts.clocks + 1];
        let gap = |reset_at: &[Instant], now: Instant, test: Constraint| {
            let [left, right] = [test.left, test.right]
                .map(|clock| if clock == 0 { now } else { reset_at[clock as usize] });
            Gap::new(right, left, -test.bound.value(), test.bound.is_strict())
        };
        let count = self.arcs.len();
        let again = (self.repeat_from.unwrap_or(count)..count).map(|at| (at, 1));
        for (at, round) in (0..count).map(|at| (at, 0)).chain(again) {
            let (arc, start, end) = (&graph.arcs[self.arcs[at]], (at, round), (at + 1, round));
            gaps.push(Gap::new(start, end, 0, true));
            for test in graph.parts.invariant(graph.phases(arc.source)) {
                gaps.push(gap(&reset_at, if test.left == 0 { start } else { end }, test));
            }
            gaps.extend(guard(&arc.taken).map(|test| gap(&reset_at, end, test)));
            resets(&arc.taken).for_each(|clock| reset_at[clock as usize] = end);
        }
        if let Some(first) = self.repeat_from {
            let (first, last) = ((first, 1), (count, 0));
            gaps.extend([Gap::new(first, last, 0, false), Gap::new(last, first, 0, false)]);
        } else {
            let invariant = graph.parts.invariant(graph.phases(self.end(graph)));
            gaps.extend(invariant.map(|test| gap(&reset_at, (count, 0), test)));
        }
        gaps
    }
}

/// The earliest times for `count` moves, with the shortest period.
fn earliest(
    gaps: &[Gap],
    count: usize,
    grid: i64,
    limits: Limits,
) -> Result<Option<Vec<i64>>, Stop> {
    let step = i128::from(gaps.iter().fold(grid, |step, gap| step.gcd(&gap.ticks)));
    let mut period = step;
    'periods: loop {
        let mut times = vec![0; count];
        let mut causes: Vec<Option<&Gap>> = vec![None; count];
        loop {
            limits.poll()?;
            let mut changed = None;
            for gap in gaps.iter().chain(gaps.iter().rev()) {
                let least =
                    times[gap.earlier] + gap.fixed_part(grid) + i128::from(gap.periods) * period;
                if least > times[gap.later] {
                    (times[gap.later], causes[gap.later]) = (least, Some(gap));
                    changed = Some(gap.later);
                }
            }
            let Some(last) = changed else {
                let fits = times.windows(2).all(|ends| ends[1] - ends[0] <= MAX_TICKS.into());
                let times = times.into_iter().map(|time| i64::try_from(time).ok());
                return Ok(times.collect::<Option<_>>().filter(|_| fits));
            };
            if let Some((ticks, periods)) = contradiction(&causes, last, grid) {
                if periods >= 0 {
                    return Ok(None);
                }
                period = Integer::div_ceil(&ticks, &(-periods * step)) * step;
                continue 'periods;
            }
        }
    }
}

/// The ticks and periods in all of the cycle that the causes of the time `from` run into, if any.
fn contradiction(causes: &[Option<&Gap>], from: usize, grid: i64) -> Option<(i128, i128)> {
    let on_cycle = causes.iter().try_fold(from, |at, _| Some(causes[at]?.earlier))?;
    let (mut at, mut ticks, mut periods) = (on_cycle, 0, 0);
    loop {
        let gap = causes[at]?;
        ticks += gap.fixed_part(grid);
        periods += i128::from(gap.periods);
        at = gap.earlier;
        if at == on_cycle {
            return Some((ticks, periods));
        }
    }
}
