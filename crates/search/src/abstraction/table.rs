//! The limits of a state, and how a move changes them, from tables made once.

use tockwise_ir::{Id, LocationId};
use tockwise_semantics::{Jump, Program};
use tockwise_zone::{ClockLimit, Limits, Width};

use super::Bounds;

/// Clock bounds and fixed invariants, by the number of the location.
#[derive(Debug)]
pub(crate) struct LimitTable {
    global: Vec<ClockLimit>,
    /// What each location says about the clocks that it says anything about.
    by_location: Vec<Vec<(u32, ClockLimit)>>,
    /// For each clock, the processes that say anything about it.
    by_clock: Vec<Vec<Column>>,
    by_edge: Vec<Vec<Change>>,
}

/// What one process says about one clock, in each of its locations.
#[derive(Clone, Debug)]
struct Column {
    process: usize,
    first_location: i32,
    limits: Vec<ClockLimit>,
}

/// A clock whose limits an edge may change.
#[derive(Clone, Copy, Debug)]
enum Change {
    /// No other process has a say.
    Own(u32, ClockLimit),
    Shared(u32),
}

impl LimitTable {
    pub(crate) fn new(program: &Program, bounds: &Bounds) -> Self {
        let mut table = Self {
            global: bounds.global.clone(),
            by_location: Vec::new(),
            by_clock: vec![Vec::new(); bounds.global.len()],
            by_edge: Vec::new(),
        };
        for ((id, process), local) in program.network().processes().zip(&bounds.local) {
            let first = program.location_number(id, LocationId::new(0));
            table.by_location.resize(first as usize + process.locations.len(), Vec::new());
            for (&clock, limits) in local {
                let mut limits = limits.clone();
                for (location, limit) in (first..).zip(&mut limits) {
                    let ceilings = program.ceilings(location).iter().filter(|c| c.left == clock);
                    limit.ceiling = ceilings.fold(limit.ceiling, |least, c| least.min(c.bound));
                    if *limit != ClockLimit::INACTIVE {
                        table.by_location[location as usize].push((clock, *limit));
                    }
                }
                let column = Column { process: id.index(), first_location: first as i32, limits };
                table.by_clock[clock as usize].push(column);
            }
        }
        table.by_edge =
            (0..program.edge_count()).map(|edge| table.changes(program.jump(edge))).collect();
        table
    }

    fn changes(&self, jump: Jump) -> Vec<Change> {
        let [source, target] = [jump.source, jump.target].map(|l| &self.by_location[l as usize]);
        let limit_in = |location: &[(u32, ClockLimit)], clock| {
            let found = location.binary_search_by_key(&clock, |&(clock, _)| clock);
            found.map_or(ClockLimit::INACTIVE, |index| location[index].1)
        };
        let mut clocks: Vec<u32> = source.iter().chain(target).map(|&(clock, _)| clock).collect();
        clocks.retain(|&clock| limit_in(source, clock) != limit_in(target, clock));
        clocks.sort_unstable();
        clocks.dedup();
        let change = |clock: u32| match self.by_clock[clock as usize].len() {
            1 => Change::Own(clock, self.global[clock as usize].and(limit_in(target, clock))),
            _ => Change::Shared(clock),
        };
        clocks.into_iter().map(change).collect()
    }

    /// The limits that hold in every state.
    pub(crate) fn base<W: Width>(&self, clocks: usize) -> Limits<W> {
        let mut limits = Limits::new(clocks);
        (1..).zip(&self.global[1..]).for_each(|(clock, &limit)| limits.set(clock, limit));
        limits
    }

    /// Adds what `locations` say to `limits`.
    #[inline]
    pub(crate) fn add<W: Width>(&self, locations: &[i32], limits: &mut Limits<W>) {
        for &location in locations {
            for &(clock, limit) in &self.by_location[location as usize] {
                limits.add(clock, limit);
            }
        }
    }

    /// Turns the limits of the source of a move with `edge` into those of its target, `locations`.
    #[inline]
    pub(crate) fn follow<W: Width>(&self, edge: u32, locations: &[i32], limits: &mut Limits<W>) {
        for &change in &self.by_edge[edge as usize] {
            match change {
                Change::Own(clock, limit) => limits.set(clock, limit),
                Change::Shared(clock) => {
                    let said = self.by_clock[clock as usize].iter().map(|column| {
                        column.limits[(locations[column.process] - column.first_location) as usize]
                    });
                    limits.set(clock, said.fold(self.global[clock as usize], ClockLimit::and));
                }
            }
        }
    }
}
