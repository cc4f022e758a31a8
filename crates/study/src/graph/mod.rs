//! Any model as one flat timed automaton, built as far as it is needed.
//!
//! `automata` and `phases` say what the states and moves are. Here their bounds become whole
//! *ticks*, and each state numbers just the clocks that still matter in it, so zones stay small
//! however many clocks a model has. Every zone also has the [`SPARE`] clock, for a search's own use.

mod automata;
mod divergence;
mod phases;
mod plan;
mod site;

use std::ops::Index;
use std::rc::Rc;

use foldhash::HashMap;
use tockwise_ir::{EdgeRef, LocationId, Time, Verdict};
use tockwise_search::Meter;
use tockwise_semantics::Reset;
use tockwise_zone::{Bound, ClockLimit, Constraint};

use self::divergence::Fates;
pub(crate) use self::plan::Plan;
pub(crate) use self::site::{Site, Spare, narrowed};
use crate::observer::Sight;

pub(crate) type Zone = tockwise_zone::Zone<i64>;

/// A result, or the verdict that takes its place: unknown, unsupported or an error.
pub(crate) type Settled<T> = Result<T, Verdict>;

pub(crate) const SPARE: u32 = 1;

/// No constant has more ticks, so that long sums of them still fit in a zone.
const MOST_TICKS: i64 = 1 << 44;

/// A discrete state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SiteId(u32);

impl SiteId {
    /// Where every run is before it enters an initial state.
    pub const START: Self = Self(0);
}

/// The states and moves of one kind of model. Clocks have the model's numbers, from 1.
trait Unfold {
    /// Nothing if no valuation meets the invariants.
    fn outline(&mut self, key: &[u32]) -> Settled<Option<Outline>>;

    /// The ways out of a state or, from none, into the initial states.
    fn ways(&mut self, key: Option<&[u32]>) -> Settled<Vec<Way>>;
}

#[derive(Default)]
struct Outline {
    /// What is seen here, if time may pass.
    sight: Option<Sight>,
    invariant: Vec<Constraint>,
    /// The clocks that may still be tested, rising.
    limits: Vec<(u32, ClockLimit)>,
    diagonals: Vec<Constraint>,
    /// The sets of states that it belongs to and that have to be left, rising.
    debts: Vec<u32>,
    /// Whether it can be left only after a positive time.
    dwells: bool,
}

struct Way {
    guard: Vec<Constraint>,
    resets: Vec<Reset>,
    /// Its key, or what invalid evaluation the move makes.
    target: Result<Vec<u32>, String>,
    cause: Cause,
}

/// What a move is in the model's own terms.
#[derive(Debug, Default)]
pub(crate) struct Cause {
    /// Where the processes start, if it enters an initial state.
    pub initial: Vec<LocationId>,
    /// The edges of each of its steps.
    pub steps: Vec<Vec<EdgeRef>>,
    /// In a network of phases, the values of its observables from then on.
    pub signals: Rc<[Time]>,
}

/// A move, in ticks and in the clocks of its source.
#[derive(Debug)]
pub(crate) struct Jump {
    pub guard: Vec<Constraint>,
    /// Each clock of the target, as one of the source plus an offset.
    pub carry: Vec<(u32, i64)>,
    target: Result<SiteId, String>,
    pub cause: Cause,
}

/// Where the jump with this number leads from some zone.
pub(crate) struct Arrival {
    pub via: u32,
    pub site: SiteId,
    pub zone: Zone,
}

/// One thread's graph of one model.
pub(crate) struct Graph<'a> {
    pub plan: &'a Plan<'a>,
    /// The ticks in one unit of time.
    pub unit: i64,
    model: Box<dyn Unfold + 'a>,
    numbers: HashMap<Rc<[u32]>, Option<SiteId>>,
    places: Vec<Place>,
    meter: Meter<'a>,
}

struct Place {
    key: Rc<[u32]>,
    site: Site,
    jumps: Option<Rc<[Jump]>>,
    fates: Fates,
}

impl Index<SiteId> for Graph<'_> {
    type Output = Site;

    fn index(&self, site: SiteId) -> &Site {
        &self.places[site.0 as usize].site
    }
}

impl<'a> Graph<'a> {
    /// `unit` is a multiple of the plan's denominator.
    pub fn new(plan: &'a Plan<'a>, unit: i64) -> Settled<Self> {
        let (numbers, places) = Default::default();
        let meter = plan.allowance.meter();
        let mut graph = Self { plan, unit, model: plan.unfold(), numbers, places, meter };
        graph.add(Rc::default(), Outline::default())?;
        Ok(graph)
    }

    /// The one valuation of [`SiteId::START`].
    pub fn origin() -> Zone {
        Zone::origin(SPARE as usize)
    }

    pub fn poll(&self) -> Settled<()> {
        self.meter.poll()
    }

    /// The moves of a state that some run reaches.
    pub fn jumps(&mut self, from: SiteId) -> Settled<Rc<[Jump]>> {
        let place = &self.places[from.0 as usize];
        if let Some(jumps) = &place.jumps {
            return Ok(Rc::clone(jumps));
        }
        let ways = self.model.ways((from != SiteId::START).then_some(&place.key))?;
        self.meter.add(ways.len() * 4 * size_of::<Jump>())?;
        let jumps = ways.into_iter().filter_map(|way| self.jump(from, way).transpose());
        let jumps: Rc<[Jump]> = jumps.collect::<Settled<_>>()?;
        self.places[from.0 as usize].jumps = Some(Rc::clone(&jumps));
        Ok(jumps)
    }

    /// Where moves lead from `zone`, among the states that are `wanted`. No time passes.
    pub fn arrivals(
        &mut self,
        from: SiteId,
        zone: &Zone,
        wanted: impl Fn(&Site) -> bool,
    ) -> Settled<Vec<Arrival>> {
        let mut arrivals = Vec::new();
        for (via, jump) in (0..).zip(&*self.jumps(from)?) {
            if jump.target.as_ref().map_or(true, |&target| wanted(&self[target])) {
                let taken = self.take(jump, zone)?;
                arrivals.extend(taken.map(|(site, zone)| Arrival { via, site, zone }));
            }
        }
        Ok(arrivals)
    }

    /// Where `jump` leads from `zone`, if it is possible there.
    pub fn take(&self, jump: &Jump, zone: &Zone) -> Settled<Option<(SiteId, Zone)>> {
        let Some(ready) = narrowed(zone, &jump.guard) else { return Ok(None) };
        let target = jump.target.clone().map_err(|fault| {
            Verdict::Error(format!("a move makes an invalid evaluation: {fault}"))
        })?;
        let mut zone = ready.project(&jump.carry);
        Ok(zone.constrain_all(self[target].invariant.iter().copied()).then_some((target, zone)))
    }

    fn jump(&mut self, from: SiteId, way: Way) -> Settled<Option<Jump>> {
        let target = match way.target {
            Ok(key) => match self.site(key)? {
                Some(target) => Ok(target),
                None => return Ok(None),
            },
            Err(fault) => Err(fault),
        };
        let before = &self[from].clocks;
        let mut carry = vec![(SPARE, 0)];
        for &clock in target.as_ref().map_or(&[][..], |&target| &self[target].clocks) {
            let (clock, offset) =
                way.resets.iter().rev().fold((clock, 0), |(clock, sum), reset| {
                    match reset.clock == clock {
                        true => (reset.from, sum + i64::from(reset.offset)),
                        false => (clock, sum),
                    }
                });
            let clock = if from == SiteId::START { 0 } else { local(before, clock)? };
            carry.push((clock, self.ticks(offset)?));
        }
        Ok(Some(Jump {
            guard: self.restated(before, &way.guard)?,
            carry,
            target,
            cause: way.cause,
        }))
    }

    fn site(&mut self, key: Vec<u32>) -> Settled<Option<SiteId>> {
        if let Some(&known) = self.numbers.get(key.as_slice()) {
            return Ok(known);
        }
        let (outline, key) = (self.model.outline(&key)?, Rc::<[u32]>::from(key));
        let site = outline.map(|outline| self.add(Rc::clone(&key), outline)).transpose()?;
        self.numbers.insert(key, site);
        Ok(site)
    }

    fn add(&mut self, key: Rc<[u32]>, outline: Outline) -> Settled<SiteId> {
        let clocks: Vec<u32> = outline.limits.iter().map(|&(clock, _)| clock).collect();
        let scaled = |constant| if constant < 0 { Ok(constant) } else { self.ticks(constant) };
        let limits = outline.limits.iter().map(|(_, limit)| {
            let (lower, upper) = (scaled(limit.lower)?, scaled(limit.upper)?);
            Ok(ClockLimit { lower, upper, ..ClockLimit::INACTIVE })
        });
        let site = Site {
            limits: site::limits(&limits.collect::<Settled<Vec<_>>>()?, self.beat()?),
            invariant: self.restated(&clocks, &outline.invariant)?,
            diagonals: self.restated(&clocks, &outline.diagonals)?,
            sight: outline.sight,
            debts: outline.debts,
            dwells: outline.dwells,
            clocks,
        };
        self.meter.add(size_of::<Place>() + 4 * key.len() + 128 * (site.clocks.len() + 4))?;
        self.places.push(Place { key, site, jumps: None, fates: Fates::default() });
        Ok(SiteId(self.places.len() as u32 - 1))
    }

    /// `constraints` in ticks, for a state with these `clocks`.
    fn restated(&self, clocks: &[u32], constraints: &[Constraint]) -> Settled<Vec<Constraint>> {
        let restate = |&Constraint { left, right, bound }: &Constraint| {
            let bound = Bound::new(self.ticks(bound.value())?, bound.is_strict());
            Ok(Constraint::new(local(clocks, left)?, local(clocks, right)?, bound))
        };
        constraints.iter().map(restate).collect()
    }

    /// A constant of the model in ticks.
    pub fn ticks(&self, constant: i64) -> Settled<i64> {
        let ticks = constant.checked_mul(self.unit / self.plan.denominator);
        ticks.filter(|ticks| ticks.abs() <= MOST_TICKS).ok_or_else(too_fine)
    }
}

pub(crate) fn too_fine() -> Verdict {
    Verdict::Unknown("the numbers grew too large".to_owned())
}

/// The number of a clock of the model in a state with these `clocks`.
fn local(clocks: &[u32], clock: u32) -> Settled<u32> {
    match clocks.binary_search(&clock) {
        _ if clock == 0 => Ok(0),
        Ok(position) => Ok(SPARE + 1 + position as u32),
        Err(_) => Err(Verdict::internal_error("a clock is read that was taken to be inactive")),
    }
}

/// About how many bytes it takes to keep a zone like this one.
pub(crate) fn size_of_zone(zone: &Zone) -> usize {
    2 * size_of::<Zone>() + 8 * (zone.clocks() + 1) * (zone.clocks() + 4)
}
