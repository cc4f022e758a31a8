//! A flat network, with the variables that stand for what Promela lacks.

use std::collections::{BTreeSet, HashMap};

use tockwise_ir::{
    Base, BinaryOp, Clock, ClockConstraint, ClockId, Conjunct, EdgeId, EdgeRef, Expr, Guard, Id,
    Interval, Location, LocationId, Network, Overflow, Place, ProcessId, Relation, SetClock,
    SlotId, Span, Statement, Storage, Sync, Test, Urgency,
};

use super::guards::{is_ceiling, timed};
use super::keepers::{self, Keeper};
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, TRUE, apply, is};
use crate::flatten::{new_slot, walk};
use crate::{Refusable, Refusal};

/// One conjunct of the invariant of one location.
pub type Clause = (ProcessId, LocationId, usize);

pub struct Automata {
    /// No invariant has `==`, no expression has `At`, and urgency is also said by invariants.
    pub network: Network,
    /// How many slots the model itself has.
    pub own_slots: usize,
    /// How many processes are in committed locations, if there are any such.
    pub committed: Option<SlotId>,
    /// Whether an update has disabled its move.
    pub disabled: SlotId,
    /// The clock that is 0 wherever time stands still.
    pub instant: Option<ClockId>,
    pub keepers: Vec<Keeper>,
    /// By clock: whether it can be set to another value than 0. It then has a [`Self::start`].
    pub shifted: Vec<bool>,
    /// The first of the slots that there is one of for each process or clock.
    at: SlotId,
    choice: SlotId,
    start: SlotId,
    due: SlotId,
    slot_readers: HashMap<SlotId, Vec<Clause>>,
    clock_readers: HashMap<ClockId, Vec<Clause>>,
}

impl Automata {
    pub fn new(mut network: Network, own_slots: usize) -> Refusable<Self> {
        let instant = stop_time(&mut network);
        let starts = starts(&network)?;
        let processes = network.processes.clone();
        let mut add = |slots: Vec<(String, i32, usize)>| {
            let first = SlotId::new(network.slots.len());
            network.slots.extend(slots.into_iter().map(|(name, high, initial)| {
                let slot = new_slot(name, Interval::new(0, high), Storage::State);
                tockwise_ir::Slot { initial: initial as i32, ..slot }
            }));
            first
        };
        let at = add(Vec::from_iter(processes.iter().map(|it| {
            (format!("{}.at", it.name), it.locations.len() as i32 - 1, it.initial[0].index())
        })));
        let choices =
            processes.iter().map(|it| (format!("{}.edge", it.name), it.edges.len() as i32, 0));
        let choice = add(choices.collect());
        let clocks = || network.clocks.iter().map(|clock| &clock.name);
        let start = add(clocks()
            .zip(&starts)
            .map(|(it, &most)| (format!("{it}_start"), most, 0))
            .collect());
        let due = add(clocks().map(|it| (format!("{it}_due"), 1, 0)).collect());
        let disabled = add(vec![("disabled".to_owned(), 1, 0)]);
        let count =
            processes.iter().filter(|it| is_committed(&it.locations[it.initial[0]])).count();
        let committed = (processes.iter().flat_map(|it| &it.locations).any(is_committed))
            .then(|| add(vec![("committed".to_owned(), u8::MAX.into(), count)]));
        committed.iter().for_each(|&slot| network.slots[slot].overflow = Overflow::Wrap);
        let (keepers, slot_readers, clock_readers) = Default::default();
        let shifted = starts.iter().map(|&most| most > 0).collect();
        let mut automata = Self {
            network,
            own_slots,
            committed,
            disabled,
            instant,
            keepers,
            shifted,
            at,
            choice,
            start,
            due,
            slot_readers,
            clock_readers,
        };
        automata.locate_by_slots()?;
        automata.index_invariants();
        automata.keepers = keepers::needed(&automata)?;
        Ok(automata)
    }

    fn locate_by_slots(&mut self) -> Refusable<()> {
        let first = self.at;
        let mut map = |expr: &Expr| {
            walk::substitute(expr, &mut |leaf| match leaf {
                Expr::At(process, at) => {
                    is(&Expr::slot(first.plus(process.index())), at.index() as i32)
                }
                leaf => leaf,
            })
        };
        for process in &mut self.network.processes {
            let mut invariants = process.locations.iter().flat_map(|it| &it.invariant);
            if let Some(it) =
                invariants.find(|it| walk::parts(it).into_iter().any(walk::has_location))
            {
                return Err(Refusal::new("an invariant that asks where a process is", it.span));
            }
            for edge in &mut process.edges {
                edge.guard = edge.guard.iter().map(|it| walk::map_conjunct(it, &mut map)).collect();
                edge.update = walk::map_statements(&edge.update, &mut map);
                if let Sync::Send(channel) | Sync::Receive(channel) = &mut edge.sync {
                    *channel = walk::map_place(channel, &mut map);
                }
            }
        }
        Ok(())
    }

    fn index_invariants(&mut self) {
        for clause in Vec::from_iter(self.clauses()) {
            let conjunct = self.clause(clause).clone();
            for slot in walk::reads(walk::parts(&conjunct)) {
                self.slot_readers.entry(slot).or_default().push(clause);
            }
            let Test::Clock(constraint) = &conjunct.test else { continue };
            for clock in walk::clocks(constraint).flat_map(walk::reach) {
                // Setting a clock to 0 breaks no upper bound.
                if self.shifted[clock.index()] || !is_ceiling(&conjunct) {
                    self.clock_readers.entry(clock).or_default().push(clause);
                }
            }
        }
    }

    pub fn is_timed(&self) -> bool {
        !self.network.clocks.is_empty()
    }

    pub fn bounds(&self) -> Bounds<'_> {
        Bounds::new(&self.network.slots)
    }

    pub fn edges(&self) -> impl Iterator<Item = EdgeRef> {
        self.network.processes().flat_map(|(process, it)| {
            (0..it.edges.len()).map(move |edge| EdgeRef { process, edge: EdgeId::new(edge) })
        })
    }

    pub fn source(&self, edge: EdgeRef) -> &Location {
        &self.network.processes[edge.process].locations[self.network.edge(edge).source]
    }

    pub fn target(&self, edge: EdgeRef) -> &Location {
        &self.network.processes[edge.process].locations[self.network.edge(edge).target]
    }

    pub fn clauses(&self) -> impl Iterator<Item = Clause> {
        self.network.processes().flat_map(|(process, it)| {
            it.locations.iter().enumerate().flat_map(move |(at, location)| {
                (0..location.invariant.len()).map(move |part| (process, LocationId::new(at), part))
            })
        })
    }

    pub fn clause(&self, (process, location, part): Clause) -> &Conjunct {
        &self.network.processes[process].locations[location].invariant[part]
    }

    /// The clauses that `update` can break.
    pub fn touched(&self, update: &[Statement]) -> BTreeSet<Clause> {
        let written = walk::writes(update);
        let by_slots = written.iter().filter_map(|slot| self.slot_readers.get(slot));
        let clocks = walk::clock_writes(update).flat_map(|set| walk::reach(&set.clock));
        let by_clocks = clocks.filter_map(|clock| self.clock_readers.get(&clock));
        by_slots.chain(by_clocks).flatten().copied().collect()
    }

    /// Holds the number of the location of `process`, if anything reads it.
    pub fn at(&self, process: ProcessId) -> SlotId {
        self.at.plus(process.index())
    }

    /// The process whose location `slot` holds.
    pub fn located_by(&self, slot: SlotId) -> Option<ProcessId> {
        (self.at..self.choice)
            .contains(&slot)
            .then(|| ProcessId::new(slot.index() - self.at.index()))
    }

    pub fn is_at(&self, process: ProcessId, location: LocationId) -> Expr {
        is(&Expr::slot(self.at(process)), location.index() as i32)
    }

    pub fn is_at_source(&self, edge: EdgeRef) -> Expr {
        self.is_at(edge.process, self.network.edge(edge).source)
    }

    /// The test that no process is in a committed location.
    pub fn is_free(&self) -> Expr {
        self.committed.map_or(TRUE, |count| is(&Expr::slot(count), 0))
    }

    /// During a broadcast, tells by which edge `process` takes part. Otherwise it is 0.
    pub fn choice(&self, process: ProcessId) -> SlotId {
        self.choice.plus(process.index())
    }

    /// What a clock was last set to, if that need not be 0. Promela's clock has the time since then.
    pub fn start(&self, clock: &Place<ClockId>) -> Option<Place<SlotId>> {
        let shifted = walk::reach(clock).iter().any(|clock| self.shifted[clock.index()]);
        shifted.then(|| parallel(self.start, clock))
    }

    /// During a move, tells that a clock is still to be reset.
    pub fn due(&self, clock: &Place<ClockId>) -> Place<SlotId> {
        parallel(self.due, clock)
    }

    /// `constraint` in terms of Promela's clocks.
    pub fn since_start(&self, constraint: &ClockConstraint) -> ClockConstraint {
        let start = |clock: Option<&Place<ClockId>>| {
            clock.and_then(|clock| self.start(clock)).map_or(FALSE, Expr::Load)
        };
        let bound = apply(
            BinaryOp::WrappingSubtract,
            constraint.bound.clone(),
            start(Some(&constraint.clock)),
        );
        let bound = apply(BinaryOp::WrappingAdd, bound, start(constraint.minus.as_ref()));
        ClockConstraint { bound, ..constraint.clone() }
    }
}

pub fn is_committed(location: &Location) -> bool {
    location.urgency == Urgency::Committed
}

pub fn is_urgent(location: &Location) -> bool {
    matches!(location.urgency, Urgency::Urgent | Urgency::Committed)
}

pub fn is_hidden(location: &Location) -> bool {
    location.urgency == Urgency::Transient
}

/// That `clock` is 0.
pub fn stands_still(clock: ClockId) -> ClockConstraint {
    let (clock, relation) = (Place::fixed(clock), Relation::LessOrEqual);
    ClockConstraint { clock, minus: None, relation, bound: FALSE }
}

fn parallel(first: SlotId, clock: &Place<ClockId>) -> Place<SlotId> {
    let base = Base::Fixed(first.plus(build::base(clock).index()));
    Place { base, indices: clock.indices.clone() }
}

/// Splits each `==` of an invariant, and has a new clock stop time in urgent locations.
fn stop_time(network: &mut Network) -> Option<ClockId> {
    let mut locations = network.processes.iter().flat_map(|it| &it.locations);
    let is_needed = locations.any(is_urgent) || network.channels.iter().any(|it| it.urgent);
    let instant = (is_needed && !network.clocks.is_empty()).then(|| {
        let (name, span) = ("instant".to_owned(), Span::default());
        network.clocks.push(Clock { name, owner: None, fixed: None, span });
        ClockId::new(network.clocks.len() - 1)
    });
    for process in &mut network.processes {
        for location in &mut process.locations {
            location.invariant = location.invariant.iter().flat_map(without_equality).collect();
            let stop = instant.filter(|_| is_urgent(location));
            location.invariant.extend(stop.map(|clock| timed(None, stands_still(clock))));
        }
        for edge in &mut process.edges {
            let clock = instant.filter(|_| is_urgent(&process.locations[edge.target]));
            edge.update.extend(clock.map(|clock| {
                let (clock, span) = (Place::fixed(clock), edge.span);
                Statement::SetClock(Box::new(SetClock { clock, from: None, value: FALSE, span }))
            }));
        }
    }
    instant
}

fn without_equality(conjunct: &Conjunct) -> Guard {
    match &conjunct.test {
        Test::Clock(constraint) if constraint.relation == Relation::Equal => {
            let side = |relation| Test::Clock(ClockConstraint { relation, ..constraint.clone() });
            let sides = [Relation::LessOrEqual, Relation::GreaterOrEqual].map(side);
            sides.map(|test| Conjunct { test, ..conjunct.clone() }).into()
        }
        _ => vec![conjunct.clone()],
    }
}

/// By clock: a value that it is never set above, which is 0 only if it is always set to 0.
fn starts(network: &Network) -> Refusable<Vec<i32>> {
    let (bounds, mut starts) = (Bounds::new(&network.slots), vec![0; network.clocks.len()]);
    let edges = network.processes.iter().flat_map(|process| &process.edges);
    for set in edges.flat_map(|edge| walk::clock_writes(&edge.update)) {
        if set.from.is_some() {
            return Err(Refusal::new("setting one clock from another", set.span));
        }
        if set.value != FALSE {
            let most = bounds.of(&set.value).high.max(1);
            for clock in walk::reach(&set.clock) {
                starts[clock.index()] = most.max(starts[clock.index()]);
            }
        }
    }
    // One store can reach any clock of an array, so all need the same range.
    let most = starts.iter().copied().max().unwrap_or(0);
    Ok(starts.into_iter().map(|start| if start > 0 { most } else { 0 }).collect())
}
