//! For each location and clock, the greatest constants that the clock may still be compared with.
//!
//! A test counts at its own location and at each one from which the same process can get there
//! without certainly resetting the clock. The bound of a state is the greatest of its locations':
//! resets by other processes are ignored, which can only raise it. After Behrmann, Bouyer, Fleury
//! and Larsen, "Static guard analysis in timed automata verification".

use std::collections::BTreeMap;

use tockwise_ir::{
    ChannelKind, ClockConstraint, Expr, Guard, Id, LocationId, Network, Predicate, Process,
    ProcessId, Relation, Sync, Test, UnaryOp,
};
use tockwise_semantics::{Ranges, clock_number};
use tockwise_zone::ClockLimit;

use super::Diagonals;
use super::resets::ResetAnalysis;

/// How much of a zone extrapolation keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// An added valuation can do no more than some real one. It may do less: deadlock, say.
    LowerUpper,
    /// An added valuation behaves exactly as some real one.
    Maximal,
}

/// A predicate that a search looks at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interest<'q> {
    pub(crate) predicate: &'q Predicate,
    /// The truth value that it looks for, unless both matter.
    pub(crate) sought: Option<bool>,
    /// Clocks that are read where it is true, each with the constants up to which that must be exact.
    pub(crate) measured: &'q [(u32, ClockLimit)],
}

impl<'q> Interest<'q> {
    pub(crate) fn new(predicate: &'q Predicate, sought: Option<bool>) -> Self {
        Self { predicate, sought, measured: &[] }
    }
}

/// The limits of each clock, ceilings apart.
#[derive(Debug)]
pub(crate) struct Bounds {
    /// For each process, the clocks that it tests, each with its limit in each location.
    pub(super) local: Vec<BTreeMap<u32, Vec<ClockLimit>>>,
    /// What holds everywhere, by clock number.
    pub(super) global: Vec<ClockLimit>,
    pub(crate) diagonals: Diagonals,
    /// The least magnitude other than 0 that any test compares with.
    pub(crate) finest: Option<i64>,
}

type Site = Option<(ProcessId, LocationId)>;

struct Analysis<'a> {
    network: &'a Network,
    ranges: &'a Ranges<'a>,
    symmetric: bool,
    /// Whether a move may outrank another.
    ranked: bool,
    bounds: Bounds,
}

impl Bounds {
    /// The bounds of `network` and `interests`, or why no finite ones are known.
    pub(crate) fn new(
        network: &Network,
        ranges: &Ranges,
        interests: &[Interest],
        precision: Precision,
        local: bool,
    ) -> Result<Self, String> {
        let bounds = Self {
            local: vec![BTreeMap::new(); network.processes.len()],
            global: vec![ClockLimit::INACTIVE; network.clocks.len() + 1],
            diagonals: Diagonals::default(),
            finest: None,
        };
        // A move that can block is negated, target invariants and all.
        let mut edges = network.processes.iter().flat_map(|process| &process.edges);
        let symmetric = precision == Precision::Maximal
            || network.has_priorities()
            || edges.any(|edge| edge.precedence.patience > 0);
        let ranked = network.has_precedence();
        let mut analysis = Analysis { network, ranges, symmetric, ranked, bounds };
        network.processes().for_each(|(id, process)| analysis.process(id, process));
        for interest in interests {
            let sought = interest.sought.filter(|_| precision == Precision::LowerUpper);
            analysis.predicate(interest.predicate, sought, None);
            for &(clock, limit) in interest.measured {
                let limit = if symmetric { both_ways(limit.lower.max(limit.upper)) } else { limit };
                analysis.seed(clock, limit, site_of(interest.predicate, true));
            }
        }
        let mut bounds = analysis.bounds;
        bounds.diagonals.follow_copies(network, ranges)?;
        bounds.diagonals.check_size()?;
        bounds.cover_diagonals(ranges);
        bounds.cover_copies(ranges);
        if !local {
            bounds.global = bounds.greatest();
        }
        let resets = ResetAnalysis::new(network, ranges);
        for (process, limits) in network.processes.iter().zip(&mut bounds.local) {
            propagate(process, &resets, limits);
        }
        Ok(bounds)
    }

    /// Makes `clock` count as tested everywhere against the constants of `limit`.
    fn raise(&mut self, clock: u32, limit: ClockLimit) {
        self.global[clock as usize] = self.global[clock as usize].and(limit);
    }

    /// Adds clocks that only a query uses, each with the limits that it has everywhere.
    pub(crate) fn extend(&mut self, clocks: &[ClockLimit]) {
        self.global.extend(clocks);
    }

    /// The greatest limits of each clock anywhere, by clock number.
    pub(crate) fn greatest(&self) -> Vec<ClockLimit> {
        let mut greatest = self.global.clone();
        for (&clock, limits) in self.local.iter().flatten() {
            let most = &mut greatest[clock as usize];
            *most = limits.iter().fold(*most, |most, &limit| most.and(limit));
        }
        greatest
    }

    /// Resetting `x` to `k` turns a test of `x - y` against `c` into one of `y` against `k - c`.
    /// So a clock of a difference has that limit both ways wherever it is active at all.
    fn cover_diagonals(&mut self, ranges: &Ranges) {
        let offset = greatest_offset(ranges);
        for (clock, magnitude) in self.diagonals.magnitudes() {
            let floor = both_ways(magnitude + offset);
            let local = self.local.iter_mut().filter_map(|limits| limits.get_mut(&clock)).flatten();
            for limit in local.chain([&mut self.global[clock as usize]]) {
                if *limit != ClockLimit::INACTIVE {
                    *limit = both_ways(limit.lower.max(limit.upper)).and(floor);
                }
            }
        }
    }

    /// A clock that is copied will meet the tests of its copy, at any time and in any process.
    fn cover_copies(&mut self, ranges: &Ranges) {
        let copies = || ranges.clock_writes().iter().filter(|write| !write.from.is_empty());
        let mut changed = copies().next().is_some();
        while std::mem::take(&mut changed) {
            let greatest = self.greatest();
            for write in copies() {
                let needed =
                    write.clocks.iter().map(|&clock| greatest[clock_number(clock) as usize]);
                let needed = needed.fold(ClockLimit::INACTIVE, ClockLimit::and);
                for from in write.from.iter().map(|&from| clock_number(from)) {
                    let before = self.global[from as usize];
                    self.raise(from, needed);
                    changed |= self.global[from as usize] != before;
                }
            }
            self.cover_diagonals(ranges);
        }
    }
}

/// The greatest value that is assigned or added to any clock.
pub(crate) fn greatest_offset(ranges: &Ranges) -> i64 {
    ranges.clock_writes().iter().map(|write| write.offset.high.into()).max().unwrap_or(0)
}

fn both_ways(constant: i64) -> ClockLimit {
    ClockLimit { lower: constant, upper: constant, ..ClockLimit::INACTIVE }
}

impl Analysis<'_> {
    fn process(&mut self, id: ProcessId, process: &Process) {
        for (index, location) in process.locations.iter().enumerate() {
            let sought = (!self.ranked).then_some(true);
            self.guard(&location.invariant, sought, (id, LocationId::new(index)));
        }
        let mut least_ranks = vec![i32::MAX; process.locations.len()];
        for edge in &process.edges {
            let least = &mut least_ranks[edge.source.index()];
            *least = edge.precedence.rank.min(*least);
        }
        for edge in &process.edges {
            let is_broadcast =
                |channel: usize| self.network.channels[channel].kind == ChannelKind::Broadcast;
            // A broadcast also goes ahead where a receiver's guard is false.
            let negated = matches!(&edge.sync, Sync::Receive(place) if place.extent().is_some_and(|extent| is_broadcast(*extent.start())));
            let may_outrank = edge.precedence.rank > least_ranks[edge.source.index()]
                || self.ranked && edge.sync != Sync::Internal;
            self.guard(&edge.guard, (!negated && !may_outrank).then_some(true), (id, edge.source));
        }
    }

    fn guard(&mut self, guard: &Guard, sought: Option<bool>, site: (ProcessId, LocationId)) {
        for conjunct in guard {
            if let Test::Clock(constraint) = &conjunct.test {
                self.constraint(constraint, sought, Some(site));
            }
        }
    }

    /// `site` is a location outside which this part of the predicate does not matter.
    fn predicate(&mut self, predicate: &Predicate, sought: Option<bool>, site: Site) {
        match predicate {
            Predicate::Data(_) | Predicate::Deadlock => {}
            Predicate::Clock(constraint) => self.constraint(constraint, sought, site),
            Predicate::Not(inner) => self.predicate(inner, sought.map(|truth| !truth), site),
            Predicate::And(parts) | Predicate::Or(parts) => {
                let undecided = matches!(predicate, Predicate::And(_));
                let site = site.or_else(|| sought.and_then(|_| site_of(predicate, undecided)));
                parts.iter().for_each(|part| self.predicate(part, sought, site));
            }
        }
    }

    fn constraint(&mut self, constraint: &ClockConstraint, sought: Option<bool>, site: Site) {
        let Some(values) = self.ranges.of(&constraint.bound) else {
            return;
        };
        let magnitude = i64::from(values.high).abs().max(i64::from(values.low).abs());
        let known = self.bounds.finest.into_iter();
        self.bounds.finest = known.chain((magnitude > 0).then_some(magnitude)).min();
        let numbers =
            |place| self.ranges.clocks(place).into_iter().map(clock_number).collect::<Vec<_>>();
        let clocks = numbers(&constraint.clock);
        if let Some(others) = constraint.minus.as_ref().map(numbers) {
            for (&clock, &minus) in
                clocks.iter().flat_map(|clock| others.iter().map(move |minus| (clock, minus)))
            {
                self.bounds.diagonals.add(clock, minus, constraint.relation, values);
                [clock, minus].into_iter().for_each(|clock| self.seed(clock, both_ways(0), site));
            }
            return;
        }
        let from_below =
            matches!(constraint.relation, Relation::Greater | Relation::GreaterOrEqual);
        let mut limit = both_ways(values.high.max(0).into());
        match sought.filter(|_| !self.symmetric && constraint.relation != Relation::Equal) {
            Some(truth) if truth == from_below => limit.upper = ClockLimit::INACTIVE.upper,
            Some(_) => limit.lower = ClockLimit::INACTIVE.lower,
            None => {}
        }
        clocks.into_iter().for_each(|clock| self.seed(clock, limit, site));
    }

    fn seed(&mut self, clock: u32, limit: ClockLimit, site: Site) {
        let Some((process, location)) = site else {
            return self.bounds.raise(clock, limit);
        };
        let locations = self.network.processes[process].locations.len();
        let limits = self.bounds.local[process.index()].entry(clock);
        let limits = limits.or_insert_with(|| vec![ClockLimit::INACTIVE; locations]);
        limits[location.index()] = limits[location.index()].and(limit);
    }
}

/// A location that some process is in whenever `predicate` is `truth`.
fn site_of(predicate: &Predicate, truth: bool) -> Site {
    fn of_data(expr: &Expr, truth: bool) -> Site {
        match expr {
            Expr::At(process, location) if truth => Some((*process, *location)),
            Expr::Unary(UnaryOp::Not, inner, _) => of_data(inner, !truth),
            Expr::And(parts) if truth => parts.iter().find_map(|part| of_data(part, truth)),
            Expr::Or(parts) if !truth => parts.iter().find_map(|part| of_data(part, truth)),
            _ => None,
        }
    }
    match predicate {
        Predicate::Data(expr) => of_data(expr, truth),
        Predicate::Not(inner) => site_of(inner, !truth),
        Predicate::And(parts) if truth => parts.iter().find_map(|part| site_of(part, truth)),
        Predicate::Or(parts) if !truth => parts.iter().find_map(|part| site_of(part, truth)),
        _ => None,
    }
}

/// Carries each limit back along the edges that may leave its clock alone.
fn propagate(
    process: &Process,
    resets: &ResetAnalysis,
    limits: &mut BTreeMap<u32, Vec<ClockLimit>>,
) {
    let mut incoming = vec![Vec::new(); process.locations.len()];
    for edge in &process.edges {
        incoming[edge.target.index()].push((edge.source.index(), resets.certain(&edge.update)));
    }
    for (clock, limits) in limits {
        let mut pending: Vec<usize> = (0..limits.len()).collect();
        pending
            .sort_unstable_by_key(|&location| limits[location].lower.max(limits[location].upper));
        while let Some(target) = pending.pop() {
            for &(source, _) in incoming[target].iter().filter(|(_, reset)| !reset.contains(clock))
            {
                let raised = limits[source].and(limits[target]);
                if std::mem::replace(&mut limits[source], raised) != raised {
                    pending.push(source);
                }
            }
        }
    }
}
