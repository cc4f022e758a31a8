//! Makes a cycle of the zone graph into a run that can go round for ever.
//!
//! No one valuation need come back to itself, but some region must. So the loop is unrolled, timed,
//! and cut between two rounds that end in the same region. Time is made to diverge if it can.

use foldhash::HashMap;
use tockwise_ir::{Ending, Relation, Time, Trace};
use tockwise_semantics::Reset;
use tockwise_zone::{Bound, Constraint};

use super::Path;
use super::linear::{Reading, Timeline};
use crate::graph::{Follower, Leg};

/// The rounds of the first attempt, which has the plainest delays.
const FIRST_ROUNDS: usize = 2;
/// Unrolling stops at this many legs, if it has got to a few rounds.
const MOST_LEGS: usize = 1 << 16;

/// A path as a stem, and a loop whose last leg is a move.
struct Lasso {
    stem: Vec<Leg>,
    cycle: Vec<Leg>,
    /// For each clock, the greatest constant that matters in the loop, or a negative number.
    constants: Vec<i64>,
}

impl Path<'_> {
    /// A run along the stem and round the loop for ever, if one is found.
    pub(crate) fn trace_round(&self) -> Option<Trace> {
        let lasso = self.lasso()?;
        // The most rounds in which one unit of time has to pass; then with no such demand.
        [Some(1), Some(4), None].into_iter().find_map(|pace| {
            let paced = lasso.paced(pace, self.space.clocks as u32 + 1);
            let stops = |legs: &[Leg]| legs.iter().any(Leg::stops_clocks);
            let needs_solver = stops(&paced.stem) || stops(&paced.cycle);
            let mut ways = [true, false].into_iter().filter(|_| needs_solver);
            let exact = ways.find_map(|beyond| self.repeat_exactly(&paced, beyond));
            if exact.is_some() || stops(&paced.cycle) {
                return exact;
            }
            let mut rounds = FIRST_ROUNDS;
            loop {
                if let Some(trace) = self.unroll(&paced, rounds)? {
                    return Some(trace);
                }
                rounds *= 4;
                if rounds > 32 && (needs_solver || rounds * paced.cycle.len() > MOST_LEGS) {
                    return None;
                }
            }
        })
    }

    fn lasso(&self) -> Option<Lasso> {
        let (stem, cycle) = self.legs.split_at(self.loop_start?);
        let (mut stem, mut cycle) = (stem.to_vec(), cycle.to_vec());
        let end = cycle.iter().rposition(|leg| !leg.edges.is_empty())? + 1;
        // The stem has to end with a move as well, so that a round starts where a step of a trace does.
        if end < cycle.len() || stem.len() > 1 && stem.last()?.edges.is_empty() {
            stem.extend_from_slice(&cycle[..end]);
            cycle.rotate_left(end);
        }
        let everything_counts =
            self.session.settings.runs.fair || self.space.program.lists_blocked_moves();
        // Legs leave out `x >= 0`, which still makes 0 a constant of `x`.
        let mut constants: Vec<i64> = (self.two_sided.iter().zip(&self.space.constants))
            .map(|(&two_sided, &anywhere)| two_sided.max(anywhere.min(0)))
            .collect();
        if everything_counts {
            let of_network = self.session.network.clocks.len() + 1;
            constants[..of_network].copy_from_slice(&self.space.constants[..of_network]);
        }
        for side in cycle.iter().flat_map(|leg| leg.guard.iter().chain(&leg.entry).chain(&leg.exit))
        {
            for clock in [side.left, side.right] {
                constants[clock as usize] = constants[clock as usize].max(side.bound.value().abs());
            }
        }
        if cycle.iter().flat_map(|leg| &leg.resets).any(|reset| reset.from != 0) {
            let greatest = *constants.iter().max()?;
            constants.fill(greatest);
        }
        Some(Lasso { stem, cycle, constants })
    }

    /// `None` if there is no run of this many rounds; `Some(None)` if no two of them end alike.
    fn unroll(&self, lasso: &Lasso, rounds: usize) -> Option<Option<Trace>> {
        let legs = lasso.unrolled(rounds);
        let delays = self.delays(&legs, self.space.clocks + 1, rounds > FIRST_ROUNDS)?;
        let mut clocks =
            Valuation { values: vec![Time::ZERO; self.space.clocks + 2], delays: delays.iter() };
        let mut seen = HashMap::default();
        for (index, leg) in legs.iter().enumerate() {
            leg.enter(&mut clocks);
            let ends_round = (index + 1)
                .checked_sub(lasso.stem.len())
                .is_some_and(|into| into % lasso.cycle.len() == 0);
            if ends_round
                && let Some(first) =
                    seen.insert(self.region(&clocks.values, &lasso.constants), index)
            {
                return Some(Some(self.write_loop(&legs[..=index], &delays, first)));
            }
            leg.leave(&mut clocks);
        }
        Some(None)
    }

    /// What tells the region of a valuation from all others, tested differences included.
    fn region(&self, values: &[Time], constants: &[i64]) -> Vec<(i128, usize)> {
        let counted = |clock: &usize| values[*clock] <= Time::from(i128::from(constants[*clock]));
        let mut fractions: Vec<Time> =
            (0..constants.len()).filter(counted).map(|clock| values[clock].fract()).collect();
        fractions.push(Time::ZERO);
        fractions.sort_unstable();
        fractions.dedup();
        let place = |clock| match counted(&clock) {
            true => (
                values[clock].to_integer(),
                fractions.partition_point(|&less| less < values[clock].fract()),
            ),
            false => (-1, 0),
        };
        let difference = |(x, y): (u32, u32)| {
            let beyond =
                Time::from(i128::from(constants[x as usize].min(constants[y as usize]) + 1));
            let difference = (values[x as usize] - values[y as usize]).clamp(-beyond, beyond);
            (difference.floor().to_integer(), usize::from(difference.is_integer()))
        };
        (1..constants.len())
            .map(place)
            .chain(self.space.diagonals.pairs().map(difference))
            .collect()
    }

    /// Regions mean nothing once clocks stop. So asks for a round after which each clock is as it
    /// was or, if `beyond` and the loop only lets it run, beyond its constant.
    fn repeat_exactly(&self, lasso: &Lasso, beyond: bool) -> Option<Trace> {
        let legs = lasso.unrolled(2);
        let first = legs.len() - 1 - lasso.cycle.len();
        let after_entering = |index: usize| {
            let mut timeline = Timeline::along(&legs[..index], self.space.clocks + 1);
            legs[index].enter(&mut timeline);
            timeline.clocks
        };
        let (before, after) = (after_entering(first), after_entering(legs.len() - 1));
        let mut timeline = Timeline::along(&legs, self.space.clocks + 1);
        for (clock, &constant) in
            lasso.constants.iter().enumerate().skip(1).filter(|(_, constant)| **constant >= 0)
        {
            let number = clock as u32;
            let written =
                lasso.cycle.iter().flat_map(|leg| &leg.resets).any(|reset| reset.clock == number);
            let in_difference =
                self.space.diagonals.pairs().any(|(x, y)| x == number || y == number);
            if beyond
                && !written
                && !in_difference
                && lasso.cycle.iter().any(|leg| leg.runs(number))
            {
                timeline.relate(&before[clock], &Reading::default(), Relation::Greater, constant);
            } else {
                timeline.relate(&before[clock], &after[clock], Relation::Equal, 0);
            }
        }
        Some(self.write_loop(&legs, &timeline.solve(self.session)?, first))
    }

    /// The run up to the move of the last leg, whose loop begins after the move of leg `first`.
    fn write_loop(&self, legs: &[Leg], delays: &[Time], first: usize) -> Trace {
        let start = legs[..=first].iter().filter(|leg| !leg.edges.is_empty()).count();
        Trace { final_delay: Time::ZERO, ..self.write(legs, delays, Ending::Loop(start)) }
    }
}

impl Lasso {
    /// With a `pace`, that many rounds become one, which the spare clock `timer` makes last a unit.
    fn paced(&self, pace: Option<usize>, timer: u32) -> Self {
        let mut stem = self.stem.clone();
        let mut cycle: Vec<Leg> =
            (0..pace.unwrap_or(1)).flat_map(|_| self.cycle.iter().cloned()).collect();
        if let (Some(_), Some(entry), Some(last)) = (pace, stem.last_mut(), cycle.last_mut()) {
            last.guard.push(Constraint::new(0, timer, Bound::weak(-1)));
            [entry, last]
                .into_iter()
                .for_each(|leg| leg.resets.push(Reset { clock: timer, from: 0, offset: 0 }));
        }
        Self { stem, cycle, constants: self.constants.clone() }
    }

    fn unrolled(&self, rounds: usize) -> Vec<Leg> {
        let cycles = self.cycle.iter().cycle().take(rounds * self.cycle.len());
        self.stem.iter().chain(cycles).cloned().collect()
    }
}

/// The clocks along a run whose delays are known.
struct Valuation<'d> {
    values: Vec<Time>,
    delays: std::slice::Iter<'d, Time>,
}

impl Follower for Valuation<'_> {
    fn require(&mut self, _: &[Constraint]) {}

    fn reset(&mut self, reset: Reset) {
        self.values[reset.clock as usize] =
            self.values[reset.from as usize] + i128::from(reset.offset);
    }

    fn pass(&mut self, leg: &Leg) {
        let delay = self.delays.next().filter(|&&delay| delay != Time::ZERO);
        for (_, value) in
            (0..).zip(&mut self.values).filter(|(clock, _)| delay.is_some() && leg.runs(*clock))
        {
            *value += delay.unwrap_or(&Time::ZERO);
        }
    }
}
