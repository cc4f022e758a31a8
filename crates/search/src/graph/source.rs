//! The state being expanded: its zone, its moves, and where in the zone each move can be taken.

use tockwise_ir::{Id, LocationId, ProcessId};
use tockwise_semantics::{Abort, ClockFilter, Move, Moves, Stepper, Target};
use tockwise_zone::{Bound, Constraint, Limits, Width, Zone};

use super::Leg;
use super::deadlock::Escapes;
use crate::halt::Halt;
use crate::space::Space;

pub(crate) struct Source<'s, W: Width> {
    pub(crate) space: &'s Space<'s>,
    pub(crate) stepper: Stepper<'s>,
    pub(crate) zone: Zone<W>,
    pub(crate) limits: Limits<W>,
    base: Limits<W>,
    pub(crate) moves: Moves,
    /// The move that stays put, once it has been asked for.
    pub(super) here: Moves,
    here_is_known: bool,
    pub(super) escapes: Escapes<W>,
}

/// Conjunctions of constraints, one after another in one buffer.
#[derive(Debug, Default)]
pub(crate) struct Conjunctions {
    pub(crate) constraints: Vec<Constraint>,
    ends: Vec<usize>,
}

impl Conjunctions {
    pub(crate) fn clear(&mut self) {
        self.constraints.clear();
        self.ends.clear();
    }

    /// Ends the conjunction of the constraints added since the last, or drops them unless `keep`.
    pub(crate) fn close(&mut self, keep: bool) {
        if keep {
            self.ends.push(self.constraints.len());
        } else {
            self.constraints.truncate(self.ends.last().copied().unwrap_or(0));
        }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &[Constraint]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        (0..self.ends.len()).map(move |index| &self.constraints[start(index)..self.ends[index]])
    }
}

impl<'s, W: Width> Source<'s, W> {
    pub(crate) fn new(space: &'s Space<'s>) -> Self {
        let base = space.limits.base(space.clocks);
        let mut stepper = Stepper::new(&space.program, &space.governor);
        if space.remembers_moves {
            stepper.remember_moves();
        }
        Self {
            space,
            stepper,
            zone: Zone::origin(space.clocks),
            limits: base.clone(),
            base,
            moves: Moves::default(),
            here: Moves::default(),
            here_is_known: false,
            escapes: Escapes::new(space.clocks),
        }
    }

    /// Goes to a discrete state, and works out its limits.
    #[inline]
    pub(crate) fn enter(&mut self, key: &[u32]) {
        self.stepper.enter(key);
        if self.space.clocks > 0 {
            self.limits.copy_from(&self.base);
            self.space.limits.add(self.stepper.locations(), &mut self.limits);
        }
        self.here_is_known = false;
        self.escapes.forget();
    }

    /// Stands before an initial state, whose one move is to enter it with all clocks at 0.
    /// Gives whether that move exists.
    fn start(&mut self, key: &[u32]) -> Result<bool, Abort> {
        self.enter(key);
        self.zone = Zone::origin(self.space.clocks);
        self.stepper.stay(&mut self.moves)?;
        let holds =
            |constraints: &[Constraint]| constraints.iter().all(|&side| self.zone.entails(side));
        Ok(self.moves.iter().any(|enter| {
            holds(enter.guard()) && enter.target().map_or(true, |target| holds(target.invariant))
        }))
    }

    /// Evaluates the invariants and rates of the current state, for [`here`](Self::here).
    #[inline]
    pub(crate) fn look_around(&mut self) -> Result<(), Abort> {
        if !std::mem::replace(&mut self.here_is_known, true) {
            self.stepper.stay(&mut self.here)?;
        }
        Ok(())
    }

    /// Whether the locations alone keep time from passing for ever.
    #[inline]
    pub(crate) fn is_surely_bounded(&self) -> bool {
        let has_ceiling =
            |&location: &i32| !self.space.program.ceilings(location as u32).is_empty();
        self.stepper.is_timeless()
            || !self.space.has_stopwatches && self.stepper.locations().iter().any(has_ceiling)
    }

    /// The move of no edges, and how time behaves in the current state.
    pub(crate) fn here(&self) -> (Move<'_>, Target<'_>) {
        debug_assert!(self.here_is_known);
        let stay = self.here.iter().next().expect("a state that was reached meets its invariants");
        (stay, stay.target().expect("and has evaluated them before"))
    }

    /// All the invariants of the current state, after [`look_around`](Self::look_around).
    pub(crate) fn invariants(&self) -> impl Iterator<Item = &Constraint> {
        let locations = self.stepper.locations().iter();
        let ceilings = locations.flat_map(|&location| self.space.program.ceilings(location as u32));
        ceilings.chain(self.here().1.invariant)
    }

    /// Takes the zone of the state just entered, and lists its moves.
    #[inline]
    pub(crate) fn unpack(&mut self, zone: &[u32]) -> Result<(), Abort> {
        if self.space.clocks > 0 {
            self.zone.unpack(&self.limits, zone);
        }
        if !self.space.looks_ahead {
            return self.stepper.list(&Filter(Some(&self.zone)), &mut self.moves);
        }
        // A watcher may have cut off the part of the zone in which a blocking move is possible.
        self.stepper.list(&Filter::<W>(None), &mut self.moves)?;
        if self.moves.are_contested() { self.look_around() } else { Ok(()) }
    }

    /// Takes every valuation that the state just entered admits, and lists its moves.
    pub(crate) fn list_everywhere(&mut self) -> Result<(), Abort> {
        self.look_around()?;
        let mut zone = Zone::unbounded(self.space.clocks);
        let signs = (1..=self.space.clocks as u32).map(|x| Constraint::new(0, x, Bound::ZERO));
        let is_habitable = zone.constrain_all(signs.chain(self.invariants().copied()));
        assert!(is_habitable, "a state that was reached meets its invariants");
        self.zone = zone;
        self.stepper.list(&Filter::<W>(None), &mut self.moves)
    }

    /// The leg of an unblocked move that fails an assertion, if there is one.
    #[inline]
    pub(crate) fn failing_move(&self) -> Option<Leg> {
        if !self.moves.fail_assertion() {
            return None;
        }
        let mut found = None;
        self.for_each_unblocked(&mut self.zone.clone(), |next, zone, cuts| {
            let mut needs = cuts.to_vec();
            if found.is_none()
                && next.fails_assertion()
                && next.enabling(&self.space.program, self.stepper.locations(), &mut needs)
                && zone.constrain_all(needs.iter().copied())
            {
                found = Some(Leg { resets: Vec::new(), ..self.departure(next, &needs) });
            }
        });
        found
    }

    /// The location of each process in the current state.
    pub(crate) fn locations(&self) -> Vec<LocationId> {
        let program = &self.space.program;
        let local = |(process, &number): (usize, &i32)| {
            let first = program.location_number(ProcessId::new(process), LocationId::new(0));
            LocationId::new((number as u32 - first) as usize)
        };
        self.stepper.locations().iter().enumerate().map(local).collect()
    }

    /// The first half of the leg of a move: up to its resets, unless it is faulty.
    pub(crate) fn departure(&self, next: Move, cuts: &[Constraint]) -> Leg {
        let program = &self.space.program;
        let named = |step: &[u32]| step.iter().map(|&edge| program.jump(edge).edge).collect();
        let mut steps: Vec<_> = program.steps(next.edges()).map(named).collect();
        Leg {
            initial: if next.edges().is_empty() { self.locations() } else { Vec::new() },
            edges: steps.pop().unwrap_or_default(),
            earlier: steps,
            resets: if next.target().is_ok() { next.resets().to_vec() } else { Vec::new() },
            ..Leg::requiring(next.guard().iter().chain(cuts).copied())
        }
    }
}

/// Runs `visit` with the source of `graph` standing before each initial state in turn.
pub(crate) fn for_each_start<'s, W: Width, G>(
    graph: &mut G,
    source: impl Fn(&mut G) -> &mut Source<'s, W>,
    mut visit: impl FnMut(&mut G) -> Result<(), Abort>,
) -> Result<(), Halt> {
    let mut any = false;
    for key in source(graph).space.program.initial_keys() {
        if source(graph).start(&key)? {
            any = true;
            visit(graph)?;
        }
    }
    if any { Ok(()) } else { Err(Halt::NoInitialState) }
}

/// Looks for a negative cycle through one or two new constraints. Bounds on single clocks all meet
/// at the reference clock, so for them that is exact.
struct Filter<'z, W: Width>(Option<&'z Zone<W>>);

impl<W: Width> ClockFilter for Filter<'_, W> {
    #[inline]
    fn may_hold(&self, constraints: &[Constraint], passed: usize) -> bool {
        let Some(zone) = self.0 else { return true };
        let clash = |a: &Constraint, b: &Constraint| {
            let joins = zone.bound(a.right, b.left).plus(zone.bound(b.right, a.left));
            a.bound.plus(b.bound).plus(joins) < Bound::ZERO
        };
        (passed..constraints.len()).all(|index| {
            let new = &constraints[index];
            let mut earlier = constraints[..index]
                .iter()
                .filter(|old| old.left != new.left && old.right != new.right);
            zone.admits(*new) && !earlier.any(|old| clash(new, old))
        })
    }
}
