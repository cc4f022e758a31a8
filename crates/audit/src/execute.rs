//! Statements and calls.

use tockwise_ir::{
    Argument, Assignment, Base, Call, Expr, FaultKind, Id, Piece, SetClock, SlotId, Span,
    Statement, Time,
};

use crate::eval::{Evaluator, Stop, at};
use crate::{print, time};

/// Where control goes after a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl Flow {
    /// Where control goes after a loop, if a round that ended in this way is its last.
    fn leaves_loop(self) -> Option<Self> {
        match self {
            Self::Next | Self::Continue => None,
            Self::Break => Some(Self::Next),
            Self::Return => Some(Self::Return),
        }
    }
}

impl Evaluator<'_> {
    pub fn run(&mut self, statements: &[Statement]) -> Result<Flow, Stop> {
        for statement in statements {
            let flow = self.execute(statement)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn execute(&mut self, statement: &Statement) -> Result<Flow, Stop> {
        match statement {
            Statement::Eval(Expr::Assign(assignment)) => self.update(assignment)?,
            Statement::Eval(expr) => _ = self.value(expr)?,
            Statement::Copy { target, source, len, span } => {
                let (target, source) = (self.place(target)?, self.place(source)?);
                for offset in 0..*len as usize {
                    let value = self.load(source.plus(offset));
                    self.store(target.plus(offset), value, *span)?;
                }
            }
            Statement::SetClock(set) => self.set_clock(set)?,
            Statement::If(condition, then, otherwise) => {
                let holds = self.truth(condition)?;
                return self.run(if holds { then } else { otherwise });
            }
            Statement::Loop { condition, skip_first_test, body, step, .. } => {
                let mut untested = *skip_first_test;
                while std::mem::take(&mut untested) || self.truth(condition)? {
                    self.count_round()?;
                    if let Some(flow) = self.run(body)?.leaves_loop() {
                        return Ok(flow);
                    }
                    self.run(step)?;
                }
            }
            Statement::ForEach { slot, range, body, .. } => {
                for value in range.low..=range.high {
                    self.bind(*slot, value)?;
                    if let Some(flow) = self.run(body)?.leaves_loop() {
                        return Ok(flow);
                    }
                }
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return => return Ok(Flow::Return),
            Statement::Assert(condition, span) => {
                if !self.truth(condition)? {
                    return Err(at(*span)(FaultKind::Assertion));
                }
            }
            Statement::Expect(condition, span) => {
                if !self.truth(condition)? {
                    self.disappointed.get_or_insert(*span);
                }
            }
            Statement::Require(condition) => {
                if !self.truth(condition)? {
                    return Err(Stop::Unmet);
                }
            }
            Statement::Fail(kind, span) => return Err(at(*span)(*kind)),
            Statement::Print(pieces) => self.print(pieces)?,
        }
        Ok(Flow::Next)
    }

    /// Makes an assignment whose result is not used.
    fn update(&mut self, assignment: &Assignment) -> Result<(), Stop> {
        let slot = self.place(&assignment.target)?;
        self.record(|recorder| {
            if writes_nothing(&assignment.value) {
                recorder.begin_own_update(slot);
            }
        });
        let outcome = self.assign(slot, assignment);
        self.record(|recorder| recorder.end_own_update());
        outcome.map(drop)
    }

    fn print(&mut self, pieces: &[Piece]) -> Result<(), Stop> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.output += text,
                Piece::Value(expr, notation) => {
                    let value = self.value(expr)?;
                    self.output += &print::written(value, notation);
                }
            }
        }
        Ok(())
    }

    fn set_clock(&mut self, set: &SetClock) -> Result<(), Stop> {
        let clock = self.place(&set.clock)?;
        let from = set.from.as_ref().map(|from| self.place(from)).transpose()?;
        let value = self.value(&set.value)?;
        if value < 0 {
            return Err(at(set.span)(FaultKind::NegativeClock(clock)));
        }
        let copied = from.map_or(Time::ZERO, |from| self.state.clocks[from.index()]);
        self.state.to_mut().clocks[clock.index()] =
            time::add(copied, Time::from_integer(value.into()))?;
        self.record(|recorder| recorder.set_clock(clock.index(), from.map(Id::index), value));
        if let Some(watch) = &mut self.watch {
            watch.running[clock.index()] = from.is_some_and(|from| watch.running[from.index()]);
        }
        Ok(())
    }

    pub fn call(&mut self, call: &Call) -> Result<i32, Stop> {
        let function = &self.network.functions[call.function];
        let mut arguments = Vec::new();
        for (argument, parameter) in call.arguments.iter().zip(&function.parameters) {
            arguments.push(match argument {
                Argument::Value(expr) => vec![self.value(expr)?],
                Argument::Copy(place) => {
                    let first = self.place(place)?;
                    self.load_run(first, parameter.len)
                }
            });
        }
        for (values, parameter) in arguments.iter().zip(&function.parameters) {
            self.store_run(parameter.first, values, call.span)?;
        }
        match (self.run(&function.body)?, function.result) {
            (_, None) => Ok(0),
            (Flow::Return, Some(result)) => Ok(self.load(result)),
            (_, Some(_)) => Err(at(function.span)(FaultKind::NoResult)),
        }
    }

    fn store_run(&mut self, first: SlotId, values: &[i32], span: Span) -> Result<(), Stop> {
        for (offset, &value) in values.iter().enumerate() {
            self.store(first.plus(offset), value, span)?;
        }
        Ok(())
    }
}

/// Whether `expr` is plain arithmetic, so that what it reads reaches only its value.
fn writes_nothing(expr: &Expr) -> bool {
    match expr {
        Expr::Const(_) | Expr::At(..) => true,
        Expr::Load(place) => {
            let mut indices = place.indices.iter();
            indices.all(|index| writes_nothing(&index.value))
                && match &place.base {
                    Base::Fixed(_) => true,
                    Base::Computed(address, _) => writes_nothing(address),
                }
        }
        Expr::Unary(_, operand, _) => writes_nothing(operand),
        Expr::Binary(_, parts, _) => parts.iter().all(writes_nothing),
        Expr::Conditional(parts) => parts.iter().all(writes_nothing),
        Expr::And(parts) | Expr::Or(parts) => parts.iter().all(writes_nothing),
        _ => false,
    }
}
