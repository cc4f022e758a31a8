//! A network as one flat timed automaton, worked out a discrete state at a time.
//!
//! This is for callers that keep clock values themselves, as zones or as numbers. Priorities and
//! patience are already turned into guards, so each [`Departure`] is possible just where its guard
//! holds and the invariant of its target does afterwards.

use tockwise_ir::{Expr, Fault, LocationId, Network, Predicate, Verdict};
use tockwise_semantics::{Abort, Reading};
use tockwise_zone::{ClockLimit, Constraint, Zone};

use super::{Leg, Source};
use crate::Allowance;
use crate::abstraction::Interest;
use crate::halt::Halt;
use crate::space::Space;

/// A compiled network without stopwatches. Threads can share it.
#[derive(Debug)]
pub struct Unfolding<'a> {
    space: Space<'a>,
}

/// What holds while a network is in one discrete state.
#[derive(Clone, Debug)]
pub struct Standing {
    /// All its invariants.
    pub invariant: Vec<Constraint>,
    /// The value of each observed expression, if time may pass here.
    pub observed: Option<Vec<Result<i32, Fault>>>,
    /// How each clock may be tested before it is reset, from clock 1 on.
    pub limits: Vec<ClockLimit>,
}

/// A move, for a convex part of the valuations in which nothing blocks it.
#[derive(Clone, Debug)]
pub struct Departure {
    /// Its guard, edges and resets.
    pub leg: Leg,
    /// The key of the state that it leads to, or the invalid evaluation that it makes.
    pub target: Result<Vec<u32>, Fault>,
}

impl<'a> Unfolding<'a> {
    /// Compiles `network`, and some expressions to evaluate in its states.
    pub fn new(
        network: &'a Network,
        observed: &[Expr],
        allowance: &'a Allowance,
    ) -> Result<Self, Verdict> {
        if network.has_stopwatches() {
            return Err(Verdict::Unknown("zones cannot follow stopped clocks exactly".to_owned()));
        }
        let predicates: Vec<_> = observed.iter().cloned().map(Predicate::Data).collect();
        let interests: Vec<_> = predicates.iter().map(|it| Interest::new(it, None)).collect();
        let space = Space::new(&allowance.session(network).keeping_all(), &interests, &[]);
        Ok(Self { space: space.map_err(|halt| halt.verdict(network))? })
    }

    /// The key and the locations of each initial state, whether or not its invariants hold.
    pub fn starts(&self) -> impl Iterator<Item = (Vec<u32>, Vec<LocationId>)> {
        let mut source = Source::<i64>::new(&self.space);
        self.space.program.initial_keys().map(move |key| {
            source.enter(&key);
            (key, source.locations())
        })
    }

    /// The greatest constant that any clock is tested against, or 0.
    pub fn greatest_constant(&self) -> i64 {
        self.space.constants.iter().copied().fold(0, i64::max)
    }

    /// The tests on differences of clocks, each of whose answers extrapolation has to keep.
    pub fn diagonals(&self) -> impl Iterator<Item = Constraint> {
        self.space.diagonals.tests()
    }

    /// One thread's means of looking at states.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor(Source::new(&self.space))
    }
}

/// Looks at the states of an [`Unfolding`].
pub struct Cursor<'a>(Source<'a, i64>);

impl Cursor<'_> {
    /// What holds in the state with this key; nothing if its invariants are plainly false.
    pub fn standing(&mut self, key: &[u32]) -> Result<Option<Standing>, Verdict> {
        self.go_to(key)?;
        let source = &self.0;
        let may_delay = match source.here.iter().next().map(|stay| stay.target()) {
            None => return Ok(None),
            Some(Ok(here)) => here.may_delay,
            Some(Err(fault)) => return Err(Verdict::Error(fault.kind.describe(self.network()))),
        };
        let invariant = source.invariants().copied().collect();
        let limits = (1..=source.space.clocks as u32).map(|x| source.limits.get(x)).collect();
        let observed = may_delay.then(|| self.observe()).transpose();
        Ok(Some(Standing { invariant, observed: observed.map_err(|it| self.verdict(it))?, limits }))
    }

    /// The ways out of a state that some run reaches.
    pub fn departures(&mut self, key: &[u32]) -> Result<Vec<Departure>, Verdict> {
        self.go_to(key)?;
        self.0.list_everywhere().map_err(|abort| self.verdict(abort))?;
        let (source, mut departures) = (&self.0, Vec::new());
        source.for_each_unblocked(&mut Zone::unbounded(source.space.clocks), |next, _, cuts| {
            let target = next.target().map(|target| target.key.to_vec());
            departures.push(Departure { leg: source.departure(next, cuts), target });
        });
        Ok(departures)
    }

    fn go_to(&mut self, key: &[u32]) -> Result<(), Verdict> {
        self.0.enter(key);
        self.0.look_around().map_err(|abort| self.verdict(abort))
    }

    fn observe(&mut self) -> Result<Vec<Result<i32, Fault>>, Abort> {
        let codes = self.0.space.conditions.iter().filter_map(|condition| condition.as_atom());
        let read = |code| match self.0.stepper.read(code)? {
            Reading::Value(value, _) => Ok(Ok(value)),
            Reading::Invalid(fault) => Ok(Err(fault)),
        };
        codes.map(read).collect()
    }

    fn network(&self) -> &Network {
        self.0.space.program.network()
    }

    fn verdict(&self, abort: Abort) -> Verdict {
        Halt::from(abort).verdict(self.network())
    }
}
