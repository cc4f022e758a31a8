//! The clocks of a network of phases.

use num_traits::CheckedSub;
use tockwise_ir::{
    ClockId, Conjunct, Edge, Expr, Id, Network, Place, Relation, Statement, Test, Time,
};

use super::values::value;
use crate::time::{add, relates};
use crate::{Flaw, Limit};

pub(super) struct Clocks<'a> {
    network: &'a Network,
    now: Time,
    /// The value of each fixed clock, and the time at which each other one was last 0.
    marks: Vec<Time>,
    /// Once the behaviour is known to repeat, whether each clock grows without bound.
    growing: Option<Vec<bool>>,
}

impl<'a> Clocks<'a> {
    pub fn new(network: &'a Network, parameters: &[Time]) -> Result<Self, Flaw> {
        let terms = network.clocks.iter().map(|clock| clock.fixed.as_ref());
        let marks = terms.map(|term| term.map_or(Ok(Time::ZERO), |term| value(term, parameters)));
        let marks = marks.collect::<Result<_, _>>()?;
        Ok(Self { network, now: Time::ZERO, marks, growing: None })
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn wait(&mut self, length: Time) -> Result<(), Limit> {
        self.now = add(self.now, length)?;
        Ok(())
    }

    pub fn reset_by(&mut self, edge: &Edge) -> Result<(), Flaw> {
        for statement in &edge.update {
            let clock = match statement {
                Statement::SetClock(set) if set.from.is_none() && set.value == Expr::Const(0) => {
                    id(&set.clock)?
                }
                _ => return Err(Flaw::WrongNetwork),
            };
            if self.is_fixed(clock) {
                return Err(Flaw::WrongNetwork);
            }
            self.marks[clock.index()] = self.now;
        }
        Ok(())
    }

    /// What has happened `since` goes on for ever, so a clock that it did not reset never is.
    pub fn repeat(&mut self, since: Time) {
        let grows = |(at, mark): (usize, &Time)| !self.is_fixed(ClockId::new(at)) && *mark <= since;
        self.growing = Some(self.marks.iter().enumerate().map(grows).collect());
    }

    /// The first conjunct that is false now or, after [`repeat`](Self::repeat), at this point of
    /// any later round.
    pub fn first_false<'g>(&self, guard: &'g [Conjunct]) -> Result<Option<&'g Conjunct>, Flaw> {
        for conjunct in guard {
            if !self.holds(conjunct)? {
                return Ok(Some(conjunct));
            }
        }
        Ok(None)
    }

    fn holds(&self, conjunct: &Conjunct) -> Result<bool, Flaw> {
        let test = match (&conjunct.when, &conjunct.test) {
            (None, Test::Clock(test)) => test,
            (None, &Test::Data(Expr::Const(truth))) => return Ok(truth != 0),
            _ => return Err(Flaw::WrongNetwork),
        };
        let bound = test.bound.constant().ok_or(Flaw::WrongNetwork)?;
        let (clock, minus) = (id(&test.clock)?, test.minus.as_ref().map(id).transpose()?);
        let subtracted = minus.map_or(Ok(Time::ZERO), |minus| self.read(minus))?;
        let left = subtract(self.read(clock)?, subtracted)?;
        if !relates(left, test.relation, Time::from_integer(bound.into())) {
            return Ok(false);
        }
        let grows = |clock: &ClockId| self.growing.as_ref().is_some_and(|all| all[clock.index()]);
        let drifting = match (Some(clock).filter(grows), minus.filter(grows), test.relation) {
            (Some(_), None, Relation::Greater | Relation::GreaterOrEqual)
            | (None, Some(_), Relation::Less | Relation::LessOrEqual) => None,
            (up, down, _) => up.xor(down),
        };
        let name = |clock: ClockId| self.network.clocks[clock].name.clone();
        drifting.map_or(Ok(true), |clock| Err(Flaw::LoopDrifts(name(clock))))
    }

    fn read(&self, clock: ClockId) -> Result<Time, Limit> {
        let mark = self.marks[clock.index()];
        if self.is_fixed(clock) { Ok(mark) } else { subtract(self.now, mark) }
    }

    fn is_fixed(&self, clock: ClockId) -> bool {
        self.network.clocks[clock].fixed.is_some()
    }
}

fn id(clock: &Place<ClockId>) -> Result<ClockId, Flaw> {
    clock.as_fixed().ok_or(Flaw::WrongNetwork)
}

fn subtract(a: Time, b: Time) -> Result<Time, Limit> {
    a.checked_sub(&b).ok_or(Limit::Precision)
}
