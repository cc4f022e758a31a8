//! Flat code in TChecker's operators and variables, with a test wherever the model has one built in.
//!
//! In the result, the one index of a place is a position in the variable that its base lies in.

use tockwise_ir::{
    Assignment, BinaryOp, ClockConstraint, ClockId, Conjunct, Expr, FaultKind, Guard, Id, Index,
    Interval, Overflow, Place, SetClock, SlotId, Span, Statement, Storage, Test, UnaryOp,
};

use super::arithmetic::{self, Operand, by_value, invalid};
use super::layout::Layout;
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, any, apply, conditional, with};
use crate::flatten::walk;
use crate::{Locate, Refusable, Refusal};

/// The most operators and operands that one expression may grow to.
const LARGEST: usize = 50_000;

/// Lowers the code at one point, of which `bounds` is true.
#[derive(Clone)]
pub struct Lower<'a> {
    pub integers: &'a Layout<SlotId>,
    pub clocks: &'a Layout<ClockId>,
    pub bounds: Bounds<'a>,
}

/// The valid values that an index can have, and the index itself.
type Choice<'i> = (Interval, Expr, &'i Index);

impl Lower<'_> {
    fn given(&self, test: &Expr, truth: bool) -> Self {
        Self { bounds: self.bounds.given(test, truth), ..*self }
    }

    pub fn expr(&self, expr: &Expr) -> Refusable<Expr> {
        let operand = |it| Ok(Operand { expr: self.expr(it)?, range: self.bounds.of(it) });
        let lowered = match expr {
            Expr::Load(place) => self.load(place)?,
            Expr::Unary(UnaryOp::Abs, inner, _) => arithmetic::absolute(operand(inner)?),
            Expr::Unary(op, inner, span) => Expr::unary(*op, self.expr(inner)?, *span),
            Expr::Binary(op, parts, span) => {
                arithmetic::binary(*op, operand(&parts[0])?, operand(&parts[1])?).at(*span)?
            }
            Expr::And(parts) => Expr::And(self.clone().junction(parts, true)?),
            Expr::Or(parts) => Expr::Or(self.clone().junction(parts, false)?),
            Expr::Conditional(parts) => {
                let [test, then, otherwise] = &**parts;
                let (then, otherwise) =
                    (self.given(test, true).expr(then)?, self.given(test, false).expr(otherwise)?);
                conditional(self.expr(test)?, then, otherwise)
            }
            _ => return Ok(expr.clone()),
        };
        if walk::size(&lowered) > LARGEST {
            return Err(Refusal::new(
                format!("an expression that grows beyond {LARGEST} operations"),
                None,
            ));
        }
        Ok(lowered)
    }

    /// Each part is read only where those before it are `passing`.
    fn junction(mut self, parts: &[Expr], passing: bool) -> Refusable<Vec<Expr>> {
        const REMEMBERED: usize = 16;
        let mut lowered = Vec::new();
        for part in parts {
            lowered.push(self.expr(part)?);
            if lowered.len() < REMEMBERED {
                self.bounds.assume(part, passing);
            }
        }
        Ok(lowered)
    }

    fn load(&self, place: &Place<SlotId>) -> Refusable<Expr> {
        if let Some(place) = self.element(place, self.integers)? {
            return Ok(Expr::Load(place));
        }
        let (misses, choices) = self.choices(place)?;
        let mut leaf = |id: SlotId| match &self.bounds.slots[id.index()] {
            slot if slot.storage == Storage::Constant => Expr::Const(slot.initial),
            _ => Expr::slot(id),
        };
        Ok(conditional(
            misses,
            invalid(),
            choose(build::base(place), &choices, &mut leaf, conditional),
        ))
    }

    /// `place` within one variable, if it lies in one.
    fn element<I: Id>(&self, place: &Place<I>, layout: &Layout<I>) -> Refusable<Option<Place<I>>> {
        let Some(selection) = layout.selection(place) else { return Ok(None) };
        let Some(first) = place.indices.first() else { return Ok(Some(place.clone())) };
        let (misses, choices) = self.choices(place)?;
        let mut value = FALSE;
        for ((_, index, Index { range, .. }), stride) in choices.into_iter().zip(selection.strides)
        {
            let step =
                with(&with(&index, BinaryOp::Subtract, range.low), BinaryOp::Multiply, stride);
            value = apply(BinaryOp::Add, value, step);
        }
        value = with(&value, BinaryOp::Add, selection.start);
        if !selection.is_checked {
            value = conditional(misses, invalid(), value);
        }
        Ok(Some(Place { base: place.base.clone(), indices: vec![Index { value, ..*first }] }))
    }

    /// The test that an index of `place` is invalid, and each index.
    fn choices<'i, I>(&self, place: &'i Place<I>) -> Refusable<(Expr, Vec<Choice<'i>>)> {
        let (mut misses, mut choices) = (Vec::new(), Vec::new());
        for index @ Index { value, range, .. } in &place.indices {
            // A test that is left out because both ways agree must not take a fault with it.
            let values = self.bounds.of(value);
            let outside = match self.bounds.outside(value, *range) {
                FALSE if self.bounds.may_fault(value) => with(value, BinaryOp::Less, range.low),
                outside => outside,
            };
            misses.push(self.expr(&outside)?);
            let [low, high] = [values.low, values.high].map(|end| end.clamp(range.low, range.high));
            choices.push((Interval::new(low, high), self.expr(value)?, index));
        }
        Ok((any(misses), choices))
    }

    fn clock(&self, place: &Place<ClockId>) -> Refusable<Place<ClockId>> {
        let refusal = || Refusal::new("a choice among clocks that are not in one array", None);
        self.element(place, self.clocks)?.ok_or_else(refusal)
    }

    pub fn constraint(&self, it: &ClockConstraint) -> Refusable<ClockConstraint> {
        let minus = it.minus.as_ref().map(|minus| self.clock(minus)).transpose()?;
        Ok(ClockConstraint {
            clock: self.clock(&it.clock)?,
            minus,
            relation: it.relation,
            bound: self.expr(&it.bound)?,
        })
    }

    /// What `guard` says is known afterwards.
    pub fn guard(&mut self, guard: &[Conjunct]) -> Refusable<Guard> {
        let mut lowered = Guard::new();
        for conjunct in guard {
            let test = match &conjunct.test {
                Test::Clock(constraint) => self.constraint(constraint).map(Test::Clock),
                Test::Data(test) => {
                    self.expr(test).map(Test::Data).inspect(|_| self.bounds.assume(test, true))
                }
            };
            lowered.push(Conjunct { test: test.at(conjunct.span)?, ..conjunct.clone() });
        }
        Ok(lowered)
    }

    /// The result has stores, `SetClock`, `If`, `Loop` and `Fail`.
    pub fn statements(&mut self, list: &[Statement]) -> Refusable<Vec<Statement>> {
        let mut lowered = Vec::new();
        for statement in list {
            let written = walk::writes(std::slice::from_ref(statement));
            if matches!(statement, Statement::Loop { .. }) {
                self.bounds.forget(&written);
            }
            lowered.extend(self.statement(statement)?);
            let stored = build::as_store(statement)
                .and_then(|it| Some((it.target.as_fixed()?, self.bounds.of(&it.value))));
            self.bounds.forget(&written);
            if let Some((slot, values)) =
                stored.filter(|it| self.bounds.slots[it.0.index()].overflow != Overflow::Wrap)
            {
                self.bounds
                    .assume(&with(&Expr::slot(slot), BinaryOp::GreaterOrEqual, values.low), true);
                self.bounds
                    .assume(&with(&Expr::slot(slot), BinaryOp::LessOrEqual, values.high), true);
            }
        }
        Ok(lowered)
    }

    fn statement(&self, statement: &Statement) -> Refusable<Vec<Statement>> {
        Ok(match statement {
            Statement::Eval(Expr::Assign(store)) => self.store(store).at(store.span)?,
            Statement::SetClock(set) => {
                let from = set.from.as_ref().map(|from| self.clock(from)).transpose()?;
                let (clock, value) = (self.clock(&set.clock).at(set.span)?, self.expr(&set.value)?);
                // TChecker does not look at the sign.
                let mut code =
                    self.fail_if(&self.bounds.outside(&set.value, Interval::new(0, i32::MAX)))?;
                code.push(Statement::SetClock(Box::new(SetClock {
                    clock,
                    from,
                    value,
                    span: set.span,
                })));
                code
            }
            Statement::If(test, then, otherwise) => {
                let then = self.given(test, true).statements(then)?;
                let otherwise = self.given(test, false).statements(otherwise)?;
                match then.is_empty() && otherwise.is_empty() && !self.bounds.may_fault(test) {
                    true => Vec::new(),
                    false => build::branch(self.expr(test)?, then, otherwise),
                }
            }
            Statement::Loop { condition, body, span, .. } => build::repeat(
                self.expr(condition)?,
                self.given(condition, true).statements(body)?,
                *span,
            ),
            Statement::Fail(..) => vec![statement.clone()],
            // Of what is printed, or asserted without anyone asking, only the faults remain.
            _ => self.fail_if(&any(walk::heads(statement)
                .into_iter()
                .map(|it| self.bounds.faults(it))))?,
        })
    }

    fn fail_if(&self, test: &Expr) -> Refusable<Vec<Statement>> {
        Ok(build::only_if(self.expr(test)?, fail()))
    }

    fn store(
        &self,
        Assignment { target, value, span, .. }: &Assignment,
    ) -> Refusable<Vec<Statement>> {
        let leaf = |place: Place<SlotId>| {
            let slot = &self.bounds.slots[build::base(&place).index()];
            let (mut code, value) = match slot.overflow {
                _ if self.bounds.fits(value, slot.range) => (Vec::new(), value.clone()),
                Overflow::Disable => (Vec::new(), value.clone()),
                Overflow::Fault => {
                    (self.fail_if(&self.bounds.outside(value, slot.range))?, value.clone())
                }
                Overflow::Wrap => (Vec::new(), build::wrapped(value.clone(), slot.range)),
            };
            code.push(build::store(place, self.expr(&value)?, *span));
            Ok(code)
        };
        if let Some(place) = self.element(target, self.integers)? {
            return leaf(place);
        }
        let (misses, choices) = self.choices(target)?;
        let fork = |test, then: Refusable<_>, otherwise: Refusable<_>| {
            Ok(build::branch(test, then?, otherwise?))
        };
        let stores = choose(build::base(target), &choices, &mut |id| leaf(Place::fixed(id)), fork)?;
        Ok([build::only_if(misses, fail()), stores].concat())
    }
}

fn fail() -> Vec<Statement> {
    vec![Statement::Fail(FaultKind::NoResult, Span::default())]
}

/// What `leaf` gives for the slot that valid `choices` select, counting from `first`.
fn choose<T: PartialEq>(
    first: SlotId,
    choices: &[Choice],
    leaf: &mut dyn FnMut(SlotId) -> T,
    fork: fn(Expr, T, T) -> T,
) -> T {
    let [(values, selector, index), rest @ ..] = choices else { return leaf(first) };
    let mut deeper = |value: i32| {
        let offset = value.abs_diff(index.range.low) as usize * index.stride as usize;
        choose(first.plus(offset), rest, leaf, fork)
    };
    by_value(selector, *values, &mut deeper, fork)
}
