//! Expressions and conditions.

use std::borrow::Cow;
use std::cell::RefCell;

use tockwise_ir::{
    Assignment, Base, BinaryOp, ClockConstraint, Conjunct, Expr, Fault, FaultKind, Fold, Id,
    Network, Overflow, Place, Quantified, Slot, SlotId, Span, State, Test, Time, Yield,
};

use crate::log::Recorder;
use crate::{Evaluated, Limit, operator, time};

/// Why an evaluation has no result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    Fault(Fault),
    /// A requirement is false.
    Unmet,
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Turns what went wrong into a fault at `span`.
pub(crate) fn at(span: Span) -> impl Fn(FaultKind) -> Stop {
    move |kind| Stop::Fault(Fault { kind, span })
}

/// Tells the model's own faults from the limits of the interpreter.
pub(crate) fn settle<T>(result: Result<T, Stop>) -> Result<Evaluated<T>, Limit> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Fault(fault)) => Ok(Err(fault)),
        Err(Stop::Unmet) => Err(Limit::StrayRequirement),
        Err(Stop::Limit(limit)) => Err(limit),
    }
}

/// Finds out how much longer or shorter a delay would have to be to change a comparison.
#[derive(Clone)]
pub(crate) struct Watch<'a> {
    /// Whether each clock would be greater after a longer delay.
    pub running: Vec<bool>,
    /// The changes of the delay at which some comparison made so far has equal sides.
    pub crossings: &'a RefCell<Vec<Time>>,
}

/// Reads a state, and writes to a copy of it.
pub(crate) struct Evaluator<'a> {
    pub network: &'a Network,
    pub state: Cow<'a, State>,
    pub watch: Option<Watch<'a>>,
    pub recorder: Option<Recorder<'a>>,
    /// What has been printed.
    pub output: String,
    /// The first expectation that was false.
    pub disappointed: Option<Span>,
    rounds: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        network: &'a Network,
        state: &'a State,
        watch: Option<Watch<'a>>,
        recorder: Option<Recorder<'a>>,
    ) -> Self {
        Self {
            network,
            state: Cow::Borrowed(state),
            watch,
            recorder,
            output: String::new(),
            disappointed: None,
            rounds: 0,
        }
    }

    /// Starts a guard, update or predicate, each of which may take the full number of rounds.
    pub fn afresh(&mut self) -> &mut Self {
        self.rounds = 0;
        self
    }

    pub fn record(&mut self, note: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &mut self.recorder {
            note(recorder);
        }
    }

    pub fn count_round(&mut self) -> Result<(), Limit> {
        self.rounds += 1;
        if self.rounds > Network::MAX_LOOP_ROUNDS {
            return Err(Limit::LoopRounds);
        }
        Ok(())
    }

    /// The position of the first conjunct that does not hold.
    pub fn first_false(&mut self, guard: &[Conjunct]) -> Result<Option<usize>, Stop> {
        for (position, conjunct) in guard.iter().enumerate() {
            if let Some(when) = &conjunct.when
                && !self.truth(when)?
            {
                continue;
            }
            let holds = match &conjunct.test {
                Test::Data(expr) => self.truth(expr)?,
                Test::Clock(constraint) => self.compare(constraint)?,
            };
            if !holds {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    pub fn compare(&mut self, constraint: &ClockConstraint) -> Result<bool, Stop> {
        let clock = self.place(&constraint.clock)?.index();
        let minus = constraint.minus.as_ref().map(|minus| self.place(minus));
        let minus = minus.transpose()?.map(Id::index);
        let bound = self.value(&constraint.bound)?;
        self.record(|recorder| recorder.compare(clock, minus, constraint.relation, bound));
        let bound = Time::from_integer(bound.into());
        let mut left = self.state.clocks[clock];
        if let Some(minus) = minus {
            left = time::add(left, -self.state.clocks[minus])?;
        }
        if let Some(watch) = &self.watch {
            let falls = minus.is_some_and(|minus| watch.running[minus]);
            match (watch.running[clock], falls) {
                (true, false) => watch.crossings.borrow_mut().push(time::add(bound, -left)?),
                (false, true) => watch.crossings.borrow_mut().push(time::add(left, -bound)?),
                _ => {}
            }
        }
        Ok(time::relates(left, constraint.relation, bound))
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<bool, Stop> {
        Ok(self.value(expr)? != 0)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<i32, Stop> {
        Ok(match expr {
            Expr::Const(value) => *value,
            Expr::Load(place) => {
                let slot = self.place(place)?;
                self.load(slot)
            }
            Expr::SlotAddress(place) => self.place(place)?.index() as i32,
            Expr::ClockAddress(place) => self.place(place)?.index() as i32,
            Expr::At(process, location) => {
                (self.state.locations[process.index()] == *location).into()
            }
            Expr::Unary(op, operand, span) => {
                operator::unary(*op, self.value(operand)?).map_err(at(*span))?
            }
            Expr::Binary(op, operands, span) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                operator::binary(*op, left, right).map_err(at(*span))?
            }
            Expr::And(parts) => (!self.any_is(false, parts)?).into(),
            Expr::Or(parts) => self.any_is(true, parts)?.into(),
            Expr::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = self.truth(condition)?;
                self.value(if holds { then } else { otherwise })?
            }
            Expr::Assign(assignment) => {
                let slot = self.place(&assignment.target)?;
                if assignment.yields == Yield::Old {
                    self.record(|recorder| recorder.read(slot));
                }
                self.assign(slot, assignment)?
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Quantified(quantified) => self.quantify(quantified)?,
            Expr::SameSlots(places, len) => {
                let (left, right) = (self.place(&places[0])?, self.place(&places[1])?);
                (self.load_run(left, *len) == self.load_run(right, *len)).into()
            }
            Expr::After(statements, result) => {
                self.run(statements)?;
                self.value(result)?
            }
        })
    }

    pub fn place<I: Id>(&mut self, place: &Place<I>) -> Result<I, Stop> {
        let mut id = match &place.base {
            Base::Fixed(id) => *id,
            Base::Computed(address, offset) => {
                I::new(self.value(address)? as usize).plus(*offset as usize)
            }
        };
        for index in &place.indices {
            let (value, range) = (self.value(&index.value)?, index.range);
            if value < range.low || value > range.high {
                return Err(at(index.span)(FaultKind::BadIndex { value, range }));
            }
            id = id.plus(value.abs_diff(range.low) as usize * index.stride as usize);
        }
        Ok(id)
    }

    pub fn load(&mut self, slot: SlotId) -> i32 {
        self.record(|recorder| recorder.read(slot));
        self.state.values[slot.index()]
    }

    pub fn load_run(&mut self, first: SlotId, len: u32) -> Vec<i32> {
        (0..len as usize).map(|offset| self.load(first.plus(offset))).collect()
    }

    /// Starts a round of a loop over a bound variable.
    pub fn bind(&mut self, slot: SlotId, value: i32) -> Result<(), Limit> {
        self.state.to_mut().values[slot.index()] = value;
        self.count_round()
    }

    /// Gives what was stored. A value out of range that does not wrap stops the evaluation;
    /// [`disabling_slot`] tells what that means.
    pub fn store(&mut self, slot: SlotId, mut value: i32, span: Span) -> Result<i32, Stop> {
        let Slot { range, overflow, .. } = self.network.slots[slot];
        if value < range.low || value > range.high {
            if overflow != Overflow::Wrap {
                return Err(at(span)(FaultKind::OutOfRange { slot, value }));
            }
            let (low, high) = (i64::from(range.low), i64::from(range.high));
            value = (high - (high - i64::from(value)).rem_euclid(high - low + 1)) as i32;
        }
        self.record(|recorder| recorder.write(slot));
        self.state.to_mut().values[slot.index()] = value;
        Ok(value)
    }

    fn any_is(&mut self, wanted: bool, parts: &[Expr]) -> Result<bool, Stop> {
        for part in parts {
            if self.truth(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes an assignment whose target is `slot`.
    pub fn assign(&mut self, slot: SlotId, assignment: &Assignment) -> Result<i32, Stop> {
        let mut new = self.value(&assignment.value)?;
        let old = self.state.values[slot.index()];
        if let Some(op) = assignment.op {
            new = operator::binary(op, self.load(slot), new).map_err(at(assignment.span))?;
        }
        let stored = self.store(slot, new, assignment.span)?;
        Ok(match assignment.yields {
            Yield::New => stored,
            Yield::Old => old,
        })
    }

    fn quantify(&mut self, quantified: &Quantified) -> Result<i32, Stop> {
        let mut sum = 0;
        for bound in quantified.range.low..=quantified.range.high {
            self.bind(quantified.slot, bound)?;
            match (quantified.fold, self.value(&quantified.body)?) {
                (Fold::All, 0) => return Ok(0),
                (Fold::All, _) | (Fold::Any, 0) => {}
                (Fold::Any, _) => return Ok(1),
                (Fold::Sum, term) => {
                    sum =
                        operator::binary(BinaryOp::Add, sum, term).map_err(at(quantified.span))?;
                }
            }
        }
        Ok(if quantified.fold == Fold::All { 1 } else { sum })
    }
}

/// The slot whose range `fault` broke, if that disables a move instead of making it faulty.
pub(crate) fn disabling_slot(network: &Network, fault: Fault) -> Option<SlotId> {
    match fault.kind {
        FaultKind::OutOfRange { slot, .. } if network.slots[slot].overflow == Overflow::Disable => {
            Some(slot)
        }
        _ => None,
    }
}
