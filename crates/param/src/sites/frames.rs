//! For each location, the terms that each clock may be tested against before it is reset.
//!
//! A test counts at its own location and at each one from which the same process can get there
//! without certainly resetting the clock. Those of a predicate count everywhere.

use std::rc::Rc;

use foldhash::HashMap;
use tockwise_ir::{
    ChannelKind, ClockConstraint, Edge, Guard, Id, Network, Predicate, Process, Statement, Sync,
};
use tockwise_semantics::{Ranges, clock_number, sides};

use super::clocks::Clocks;
use crate::algebra::{Algebra, Bound};
use crate::zone::{Frame, Line, Side};
use crate::{Halt, IndexSet};

/// One test of one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Test {
    from_above: bool,
    clock: u32,
    /// As in [`Line::limits`].
    limit: Bound,
}

#[derive(Debug, Default)]
pub(super) struct Frames {
    tests: IndexSet<Test>,
    /// The numbers of the tests that count in each location, by its number.
    local: Vec<Vec<u32>>,
    global: Vec<u32>,
    made: HashMap<Vec<u32>, Rc<Frame>>,
}

struct Analysis<'s, 'a> {
    network: &'s Network,
    ranges: &'s Ranges<'s>,
    clocks: &'s Clocks,
    algebra: &'s mut Algebra<'a>,
    frames: Frames,
}

impl Frames {
    pub(super) fn new(
        network: &Network,
        ranges: &Ranges,
        clocks: &Clocks,
        predicate: Option<&Predicate>,
        algebra: &mut Algebra,
    ) -> Result<Self, Halt> {
        let mut analysis = Analysis { network, ranges, clocks, algebra, frames: Self::default() };
        network.processes.iter().try_for_each(|process| analysis.process(process))?;
        let mut global = Vec::new();
        predicate.map_or(Ok(()), |predicate| analysis.predicate(predicate, &mut global))?;
        Ok(Self { global, ..analysis.frames })
    }

    /// Whether two running clocks are ever compared.
    pub(super) fn have_differences(&self) -> bool {
        self.tests.iter().any(|test| !test.limit.is_finite())
    }

    /// Minus each term that some clock is tested against, and 0.
    pub(super) fn limits(&self) -> IndexSet<Bound> {
        let limits = self.tests.iter().map(|test| test.limit).filter(|limit| limit.is_finite());
        [Bound::ZERO].into_iter().chain(limits).collect()
    }

    /// The frame of a state with these locations.
    pub(super) fn at(&mut self, locations: &[i32]) -> Rc<Frame> {
        let local = locations.iter().flat_map(|&location| &self.local[location as usize]);
        let mut numbers: Vec<u32> = local.chain(&self.global).copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        let make =
            |numbers: &Vec<u32>| frame(numbers.iter().map(|&it| self.tests[it as usize]).collect());
        Rc::clone(self.made.entry(numbers).or_insert_with_key(make))
    }
}

fn frame(mut tests: Vec<Test>) -> Rc<Frame> {
    // Of two terms that differ by a constant, the greater comes first and is enough.
    tests.sort_unstable();
    tests.dedup_by_key(|test| (test.from_above, test.clock, test.limit.slope));
    let reference = || vec![Line { clock: 0, limits: vec![Bound::ZERO] }];
    let mut frame = Frame { rows: reference(), columns: reference() };
    for line in tests.chunk_by(|a, b| (a.from_above, a.clock) == (b.from_above, b.clock)) {
        let lines = if line[0].from_above { &mut frame.columns } else { &mut frame.rows };
        lines.push(Line { clock: line[0].clock, limits: line.iter().map(|it| it.limit).collect() });
    }
    Rc::new(frame)
}

fn resets(edge: &Edge, clock: u32) -> bool {
    edge.update.iter().any(|statement| {
        matches!(statement, Statement::SetClock(set) if set.clock.as_fixed().map(clock_number) == Some(clock))
    })
}

impl Analysis<'_, '_> {
    fn process(&mut self, process: &Process) -> Result<(), Halt> {
        let mut local = vec![Vec::new(); process.locations.len()];
        let mut incoming = vec![Vec::new(); process.locations.len()];
        for (location, tests) in process.locations.iter().zip(&mut local) {
            self.guard(&location.invariant, false, tests)?;
        }
        for edge in &process.edges {
            // A broadcast also goes ahead where a receiver's guard is false.
            let is_broadcast =
                |channel: usize| self.network.channels[channel].kind == ChannelKind::Broadcast;
            let negated = matches!(&edge.sync, Sync::Receive(place) if place.extent().into_iter().flatten().any(is_broadcast));
            self.guard(&edge.guard, negated, &mut local[edge.source.index()])?;
            incoming[edge.target.index()].push(edge);
        }
        let seeds =
            local.iter().enumerate().flat_map(|(at, tests)| tests.iter().map(move |&it| (at, it)));
        let mut pending: Vec<(usize, u32)> = seeds.collect();
        while let Some((target, test)) = pending.pop() {
            let clock = self.frames.tests[test as usize].clock;
            for edge in &incoming[target] {
                let tests = &mut local[edge.source.index()];
                if !tests.contains(&test) && !resets(edge, clock) {
                    tests.push(test);
                    pending.push((edge.source.index(), test));
                }
            }
        }
        self.frames.local.extend(local);
        Ok(())
    }

    fn guard(&mut self, guard: &Guard, negated: bool, tests: &mut Vec<u32>) -> Result<(), Halt> {
        guard.iter().try_for_each(|conjunct| match &conjunct.test {
            tockwise_ir::Test::Clock(constraint) => self.constraint(constraint, negated, tests),
            tockwise_ir::Test::Data(_) => Ok(()),
        })
    }

    fn predicate(&mut self, predicate: &Predicate, tests: &mut Vec<u32>) -> Result<(), Halt> {
        match predicate {
            Predicate::Data(_) | Predicate::Deadlock => Ok(()),
            Predicate::Clock(constraint) => self.constraint(constraint, true, tests),
            Predicate::Not(inner) => self.predicate(inner, tests),
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter().try_for_each(|part| self.predicate(part, tests))
            }
        }
    }

    /// Adds the tests of `constraint`, and those of its opposite if it may be `negated`.
    fn constraint(
        &mut self,
        constraint: &ClockConstraint,
        negated: bool,
        tests: &mut Vec<u32>,
    ) -> Result<(), Halt> {
        let Some(values) = self.ranges.of(&constraint.bound) else { return Ok(()) };
        let numbers =
            |place| self.ranges.clocks(place).into_iter().map(clock_number).collect::<Vec<_>>();
        let others = constraint.minus.as_ref().map_or(vec![0], numbers);
        for clock in numbers(&constraint.clock) {
            for (&minus, value) in
                others.iter().flat_map(|it| [(it, values.low), (it, values.high)])
            {
                for side in sides(clock, minus, constraint.relation, value.into()) {
                    for side in [side].into_iter().chain(negated.then(|| side.negated())) {
                        let side = self.clocks.side(side, self.algebra)?;
                        self.side(side, tests)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn side(
        &mut self,
        Side { left, right, bound }: Side,
        tests: &mut Vec<u32>,
    ) -> Result<(), Halt> {
        let limit = match (left, right) {
            _ if left == right => return Ok(()),
            (_, 0) => self.algebra.terms.opposite(bound)?.with_strictness(false),
            (0, _) => bound.with_strictness(false),
            _ => Bound::NONE,
        };
        for (from_above, clock) in [(true, left), (false, right)].into_iter().filter(|it| it.1 != 0)
        {
            let number = self.frames.tests.insert_full(Test { from_above, clock, limit }).0 as u32;
            tests.extend((!tests.contains(&number)).then_some(number));
        }
        Ok(())
    }
}
