//! Works out expressions while a model loads: those that read only constants and their own scratch.

use tockwise_ir::{
    Argument, Assignment, Base, BinaryOp, Call, Expr, Fault, FaultKind, Fold, Id, Network, Place,
    Quantified, SlotId, Span, Statement, Storage, Yield,
};

/// Why an expression has no value yet.
#[derive(Debug)]
pub(crate) enum Stuck {
    /// It needs the state: this slot, if one is to blame.
    Variable(Option<SlotId>),
    Fault(Fault),
    OutOfSteps,
}

type Outcome<T> = Result<T, Stuck>;

/// How a list of statements ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Onward,
    Break,
    Continue,
    Return,
}

pub(crate) struct Evaluator<'a> {
    network: &'a Network,
    scratch: foldhash::HashMap<SlotId, i32>,
    pub steps_left: u64,
}

fn at(span: Span) -> impl Fn(FaultKind) -> Stuck {
    move |kind| Stuck::Fault(Fault { kind, span })
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, steps: u64) -> Self {
        Self { network, scratch: foldhash::HashMap::default(), steps_left: steps }
    }

    pub fn value(&mut self, expr: &Expr) -> Outcome<i32> {
        self.step()?;
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Load(place) => self.locate(place).and_then(|slot| self.read(slot)),
            Expr::SlotAddress(place) => Ok(self.locate(place)?.index() as i32),
            Expr::ClockAddress(_) | Expr::At(..) => Err(Stuck::Variable(None)),
            Expr::Unary(op, operand, span) => op.apply(self.value(operand)?).map_err(at(*span)),
            Expr::Binary(op, pair, span) => {
                op.apply(self.value(&pair[0])?, self.value(&pair[1])?).map_err(at(*span))
            }
            Expr::And(parts) => Ok(i32::from(!self.any_is(false, parts)?)),
            Expr::Or(parts) => Ok(i32::from(self.any_is(true, parts)?)),
            Expr::Conditional(parts) => {
                let chosen = if self.holds(&parts[0])? { 1 } else { 2 };
                self.value(&parts[chosen])
            }
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Call(call) => self.call(call),
            Expr::Quantified(quantified) => self.quantify(quantified),
            Expr::SameSlots(pair, len) => {
                Ok(i32::from(self.values(&pair[0], *len)? == self.values(&pair[1], *len)?))
            }
            Expr::After(statements, result) => {
                self.run(statements).and_then(|_| self.value(result))
            }
        }
    }

    /// The values of `len` slots from `first` on.
    pub fn values(&mut self, first: &Place<SlotId>, len: u32) -> Outcome<Vec<i32>> {
        let first = self.locate(first)?;
        (0..len as usize)
            .map(|offset| self.step().and_then(|()| self.read(first.plus(offset))))
            .collect()
    }

    fn step(&mut self) -> Outcome<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Stuck::OutOfSteps)?;
        Ok(())
    }

    fn holds(&mut self, expr: &Expr) -> Outcome<bool> {
        Ok(self.value(expr)? != 0)
    }

    fn any_is(&mut self, wanted: bool, parts: &[Expr]) -> Outcome<bool> {
        for part in parts {
            if self.holds(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn locate(&mut self, place: &Place<SlotId>) -> Outcome<SlotId> {
        let mut slot = match &place.base {
            Base::Fixed(slot) => *slot,
            Base::Computed(address, offset) => {
                SlotId::new(self.value(address)? as usize + *offset as usize)
            }
        };
        for index in &place.indices {
            let (value, range) = (self.value(&index.value)?, index.range);
            if !range.contains(value) {
                return Err(at(index.span)(FaultKind::BadIndex { value, range }));
            }
            slot = slot.plus((value.abs_diff(range.low) * index.stride) as usize);
        }
        Ok(slot)
    }

    fn read(&self, id: SlotId) -> Outcome<i32> {
        let slot = &self.network.slots[id];
        match slot.storage {
            Storage::Constant => Ok(slot.initial),
            _ => self.scratch.get(&id).copied().ok_or(Stuck::Variable(Some(id))),
        }
    }

    fn write(&mut self, first: SlotId, values: &[i32], span: Span) -> Outcome<()> {
        for (offset, &value) in values.iter().enumerate() {
            let slot = first.plus(offset);
            if self.network.slots[slot].storage != Storage::Scratch {
                return Err(Stuck::Variable(Some(slot)));
            }
            if !self.network.slots[slot].range.contains(value) {
                return Err(at(span)(FaultKind::OutOfRange { slot, value }));
            }
            self.scratch.insert(slot, value);
        }
        Ok(())
    }

    fn assign(&mut self, assignment: &Assignment) -> Outcome<i32> {
        let slot = self.locate(&assignment.target)?;
        let mut new = self.value(&assignment.value)?;
        if let Some(op) = assignment.op {
            new = op.apply(self.read(slot)?, new).map_err(at(assignment.span))?;
        }
        let result = match assignment.yields {
            Yield::New => new,
            Yield::Old => self.read(slot)?,
        };
        self.write(slot, &[new], assignment.span)?;
        Ok(result)
    }

    fn call(&mut self, call: &Call) -> Outcome<i32> {
        let function = &self.network.functions[call.function];
        let mut passed = Vec::new();
        for (argument, parameter) in call.arguments.iter().zip(&function.parameters) {
            passed.push(match argument {
                Argument::Value(value) => vec![self.value(value)?],
                Argument::Copy(source) => self.values(source, parameter.len)?,
            });
        }
        for (values, parameter) in passed.iter().zip(&function.parameters) {
            self.write(parameter.first, values, call.span)?;
        }
        match (self.run(&function.body)?, function.result) {
            (_, None) => Ok(0),
            (Flow::Return, Some(result)) => self.read(result),
            _ => Err(at(function.span)(FaultKind::NoResult)),
        }
    }

    fn quantify(&mut self, quantified: &Quantified) -> Outcome<i32> {
        let mut total = i32::from(quantified.fold == Fold::All);
        for bound in quantified.range.values() {
            self.scratch.insert(quantified.slot, bound);
            match (quantified.fold, self.value(&quantified.body)?) {
                (Fold::All, 0) => return Ok(0),
                (Fold::Any, value) if value != 0 => return Ok(1),
                (Fold::Sum, value) => {
                    total = BinaryOp::Add.apply(total, value).map_err(at(quantified.span))?
                }
                _ => {}
            }
        }
        Ok(total)
    }

    fn run(&mut self, statements: &[Statement]) -> Outcome<Flow> {
        self.step()?;
        for statement in statements {
            let flow = self.execute(statement)?;
            if flow != Flow::Onward {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    fn execute(&mut self, statement: &Statement) -> Outcome<Flow> {
        match statement {
            Statement::Eval(expr) => drop(self.value(expr)?),
            Statement::Copy { target, source, len, span } => {
                let target = self.locate(target)?;
                let values = self.values(source, *len)?;
                self.write(target, &values, *span)?;
            }
            Statement::SetClock(_)
            | Statement::Expect(..)
            | Statement::Require(_)
            | Statement::Fail(..)
            | Statement::Print(_) => return Err(Stuck::Variable(None)),
            Statement::If(condition, then, otherwise) => {
                let chosen = if self.holds(condition)? { then } else { otherwise };
                return self.run(chosen);
            }
            Statement::Loop { condition, skip_first_test, body, step, .. } => {
                let mut untested = *skip_first_test;
                while std::mem::take(&mut untested) || self.holds(condition)? {
                    if let Some(exit) = self.round(body)? {
                        return Ok(exit);
                    }
                    self.run(step)?;
                }
            }
            Statement::ForEach { slot, range, body, .. } => {
                for value in range.values() {
                    self.scratch.insert(*slot, value);
                    if let Some(exit) = self.round(body)? {
                        return Ok(exit);
                    }
                }
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return => return Ok(Flow::Return),
            Statement::Assert(condition, span) => {
                if !self.holds(condition)? {
                    return Err(at(*span)(FaultKind::Assertion));
                }
            }
        }
        Ok(Flow::Onward)
    }

    /// Runs the body of a loop once, and says how the loop ends if it does.
    fn round(&mut self, body: &[Statement]) -> Outcome<Option<Flow>> {
        Ok(match self.run(body)? {
            Flow::Break => Some(Flow::Onward),
            Flow::Return => Some(Flow::Return),
            Flow::Onward | Flow::Continue => None,
        })
    }
}
