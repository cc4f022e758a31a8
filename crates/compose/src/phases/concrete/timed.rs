//! Phase automata with values for the parameters, and with bounds in whole ticks.

use std::collections::VecDeque;

use num_integer::Integer;
use num_traits::CheckedMul;
use tockwise_ir::{ClockId, EdgeRef, LocationId, ProcessId, Relation, Time};
use tockwise_zone::{Bound, ClockLimit, Constraint};

use crate::phases::Table;
use crate::phases::assertions::Assertion;
use crate::phases::automaton::{Automaton, Guard, MustLeave, Test, sorted};
use crate::phases::limits::Stop;

/// No bound or length has more ticks, so that sums of thousands still fit in a zone.
pub(super) const MAX_TICKS: i64 = 1 << 48;

/// The ticks between two neighbouring multiples of all bounds, where there is room for that many.
const FINENESS: i128 = 1 << 12;

/// Values of the parameters, and what the tests of a network come to with them.
#[derive(Debug)]
pub(in crate::phases) struct Point {
    pub(in crate::phases) values: Vec<Time>,
    /// The ticks in one unit of time.
    pub(super) unit: i64,
    /// Whether no bound had to be tightened to a whole tick, which loses behaviours.
    pub(in crate::phases) exact: bool,
    limits: Vec<Time>,
}

impl Point {
    pub(in crate::phases) fn new(values: Vec<Time>, tests: &Table<Test>) -> Result<Self, Stop> {
        let limits = tests.iter().map(|test| test.limit.value(&values));
        let limits: Vec<Time> = limits.collect::<Option<_>>().ok_or(Stop::Overflow)?;
        let greatest = limits.iter().map(|limit| limit.ceil().to_integer()).fold(1, i128::max);
        let room = i128::from(MAX_TICKS >> 4) / greatest;
        if room == 0 {
            return Err(Stop::Overflow);
        }
        let (mut unit, mut exact) = (1, true);
        for denominator in sorted(limits.iter().map(|limit| *limit.denom())) {
            if denominator <= room && unit.lcm(&denominator) <= (room / 16).max(1) {
                unit = unit.lcm(&denominator);
            } else {
                exact = false;
            }
        }
        unit *= FINENESS.min(1 << (room / unit).ilog2());
        Ok(Self { values, unit: unit as i64, exact, limits })
    }

    /// What `guard` asks of `clocks`, which count from 1, unless it is plainly false.
    fn constraints(
        &self,
        guard: &Guard,
        tests: &Table<Test>,
        clocks: &[ClockId],
    ) -> Option<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for &number in guard {
            let (Test { clock, relation, .. }, limit) = (&tests[number], self.limits[number]);
            let Some(clock) = clock.filter(|_| limit >= Time::ZERO) else {
                relation.relates(Time::ZERO, limit).then_some(())?;
                continue;
            };
            let clock = local(clocks, clock);
            let ticks = limit.checked_mul(&i128::from(self.unit).into());
            // A numerator too long to be multiplied: whole units are a safe stand-in.
            let in_units = |whole: Time| whole.to_integer() as i64 * self.unit;
            let [below, above] = ticks.map_or([limit.floor(), limit.ceil()].map(in_units), |it| {
                [it.floor(), it.ceil()].map(|whole| whole.to_integer() as i64)
            });
            let strict = matches!(relation, Relation::Less | Relation::Greater);
            if !matches!(relation, Relation::Greater | Relation::GreaterOrEqual) {
                constraints.push(Constraint::new(clock, 0, Bound::new(below, strict)));
            }
            if !matches!(relation, Relation::Less | Relation::LessOrEqual) {
                constraints.push(Constraint::new(0, clock, Bound::new(-above, strict)));
            }
        }
        Some(constraints)
    }
}

fn local(clocks: &[ClockId], clock: ClockId) -> u32 {
    clocks.partition_point(|other| *other < clock) as u32 + 1
}

/// An automaton whose clocks are numbered from 1.
#[derive(Debug)]
pub(in crate::phases) struct Timed {
    pub(super) clocks: u32,
    /// Each initial phase, with where the processes that it stands for start.
    pub(super) initial: Vec<(usize, Vec<(ProcessId, LocationId)>)>,
    pub(super) phases: Vec<TimedPhase>,
}

#[derive(Debug)]
pub(super) struct TimedPhase {
    pub(super) assertion: Assertion,
    pub(super) invariant: Vec<Constraint>,
    pub(super) must_leave: Vec<MustLeave>,
    pub(super) edges: Vec<TimedEdge>,
    /// How each clock will be tested before it is reset.
    pub(super) limits: Vec<ClockLimit>,
    /// A guess at how far it is from coming to rest.
    pub(super) distance: usize,
}

#[derive(Debug)]
pub(super) struct TimedEdge {
    pub(super) target: usize,
    pub(super) guard: Vec<Constraint>,
    pub(super) resets: Vec<u32>,
    /// The edges of the network that it stands for.
    pub(super) taken: Vec<EdgeRef>,
}

impl TimedPhase {
    pub(super) fn can_rest(&self) -> bool {
        self.must_leave.is_empty() && self.invariant.iter().all(|it| it.left == 0)
    }
}

impl Timed {
    pub(in crate::phases) fn new(automaton: &Automaton, tests: &Table<Test>, at: &Point) -> Self {
        let clocks = automaton.clocks(tests);
        let invariants = automaton.phases.iter();
        let invariants: Vec<_> =
            invariants.map(|phase| at.constraints(&phase.invariant, tests, &clocks)).collect();
        let phases = automaton.phases.iter().zip(&invariants).map(|(phase, invariant)| {
            let edges = phase.edges.iter().filter(|edge| invariants[edge.target].is_some());
            let edges = edges.filter_map(|edge| {
                Some(TimedEdge {
                    target: edge.target,
                    guard: at.constraints(&edge.guard, tests, &clocks)?,
                    resets: edge.resets.iter().map(|&clock| local(&clocks, clock)).collect(),
                    taken: edge.origin.into_iter().collect(),
                })
            });
            TimedPhase {
                assertion: phase.assertion,
                invariant: invariant.clone().unwrap_or_default(),
                must_leave: phase.must_leave.clone(),
                edges: edges.collect(),
                limits: vec![ClockLimit::INACTIVE; clocks.len()],
                distance: 0,
            }
        });
        let initial = automaton.initial.iter().filter(|&&phase| invariants[phase].is_some());
        let initial = initial.map(|&at| (at, automaton.phases[at].origin.into_iter().collect()));
        let mut timed = Self {
            clocks: clocks.len() as u32,
            initial: initial.collect(),
            phases: phases.collect(),
        };
        timed.find_limits();
        timed.find_distances();
        timed
    }

    pub(super) fn find_limits(&mut self) {
        for TimedPhase { invariant, edges, limits, .. } in &mut self.phases {
            for test in invariant.iter().chain(edges.iter().flat_map(|edge| &edge.guard)) {
                let limit = &mut limits[test.left.max(test.right) as usize - 1];
                let side = if test.left == 0 { &mut limit.lower } else { &mut limit.upper };
                *side = test.bound.value().abs().max(*side);
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for at in (0..self.phases.len()).rev() {
                let mut limits = self.phases[at].limits.clone();
                for edge in &self.phases[at].edges {
                    let later = limits.iter_mut().zip(&self.phases[edge.target].limits).zip(1..);
                    for ((limit, later), _) in later.filter(|(_, it)| !edge.resets.contains(it)) {
                        *limit = limit.and(*later);
                    }
                }
                changed |= limits != self.phases[at].limits;
                self.phases[at].limits = limits;
            }
        }
    }

    /// Counts 2 for each move to a phase that need not be left, and 1 for a bound on the stay.
    fn find_distances(&mut self) {
        let mut sources = vec![Vec::new(); self.phases.len()];
        for (source, phase) in self.phases.iter().enumerate() {
            phase.edges.iter().for_each(|edge| sources[edge.target].push(source));
        }
        let goals = (0..self.phases.len()).filter(|&at| self.phases[at].must_leave.is_empty());
        let mut waiting: VecDeque<_> = goals.map(|goal| (goal, 0)).collect();
        let mut seen = vec![false; self.phases.len()];
        while let Some((at, moves)) = waiting.pop_front() {
            if !std::mem::replace(&mut seen[at], true) {
                self.phases[at].distance = 2 * moves + usize::from(!self.phases[at].can_rest());
                waiting.extend(sources[at].iter().map(|&source| (source, moves + 1)));
            }
        }
    }
}
