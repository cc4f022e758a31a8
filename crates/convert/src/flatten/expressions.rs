//! Takes the effects out of an expression: they go to `out`, and what is left gives the value.

use tockwise_ir::{
    Assignment, Base, BinaryOp, Expr, FaultKind, Fold, Id, Index, Interval, Place, Quantified,
    Span, Statement, UnaryOp, Yield,
};

use super::build::{self, FALSE, TRUE, all, branch, not, only_if, repeat, set, with};
use super::inliner::Inliner;
use super::target::{Target, cast};
use super::walk;
use crate::Refusable;

/// The most values for which a quantifier is written out.
const UNROLLED: u64 = 64;

pub(super) type Out<'a> = &'a mut Vec<Statement>;

impl Inliner<'_> {
    pub fn expr(&mut self, expr: &Expr, out: Out) -> Refusable<Expr> {
        self.spend(1)?;
        if self.pure && needs_statements(expr) {
            return self.purified(describe(self, expr), |this, out| this.expr(expr, out));
        }
        Ok(match expr {
            Expr::Const(_) | Expr::At(..) => expr.clone(),
            Expr::Load(place) => match place.as_fixed().and_then(|slot| self.bound.get(&slot)) {
                Some(&value) => Expr::Const(value),
                None => self.target(place, out)?.load(),
            },
            Expr::SlotAddress(_) | Expr::ClockAddress(_) => {
                let target = self.address(expr, out)?;
                self.discard_target(&target, out);
                FALSE
            }
            Expr::Unary(UnaryOp::Not, operand, _) => not(self.expr(operand, out)?),
            Expr::Unary(op, operand, span) => Expr::unary(*op, self.expr(operand, out)?, *span),
            Expr::Binary(op, parts, span) => {
                let mut left = self.expr(&parts[0], out)?;
                let right = self.then([&mut left], out, |this, out| this.expr(&parts[1], out))?;
                self.operation(*op, left, right, *span, out)
            }
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                self.junction(decisive, parts, out, |this, part, out| this.expr(part, out))?
            }
            Expr::Conditional(parts) => self.conditional(parts, out)?,
            Expr::Assign(assignment) => self.assign(assignment, true, out)?,
            Expr::Call(call) => self.call(call, true, out)?,
            Expr::Quantified(quantified) => self.quantify(quantified, out)?,
            Expr::SameSlots(places, len) => {
                let [left, right] = self.targets(&places[0], &places[1], out)?;
                self.spend(*len as usize)?;
                all((0..*len as usize).map(|at| {
                    build::apply(BinaryOp::Equal, left.further(at).load(), right.further(at).load())
                }))
            }
            Expr::After(..) if build::as_fault(expr).is_some() => expr.clone(),
            Expr::After(statements, value) => {
                self.block(statements, out)?;
                self.expr(value, out)?
            }
        })
    }

    fn operation(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span, out: Out) -> Expr {
        let (mut factor, exponent) = match build::binary(op, left, right, span) {
            Expr::Binary(BinaryOp::Power, parts, _) => (*parts).into(),
            other => return other,
        };
        let result = self.temporary("power", Interval::ALL);
        let left = self.temporary("exponent", Interval::new(0, i32::MAX));
        self.spill(&mut factor, out);
        out.extend([set(left, exponent), set(result, TRUE)]);
        let round = vec![
            set(result, build::binary(BinaryOp::Multiply, Expr::slot(result), factor, span)),
            set(left, with(&Expr::slot(left), BinaryOp::Subtract, 1)),
        ];
        out.extend(repeat(with(&Expr::slot(left), BinaryOp::Greater, 0), round, span));
        Expr::slot(result)
    }

    /// `||` over what `each` gives if a true operand is `decisive`, else `&&`.
    fn junction<T>(
        &mut self,
        decisive: bool,
        items: impl IntoIterator<Item = T>,
        out: Out,
        mut each: impl FnMut(&mut Self, T, Out) -> Refusable<Expr>,
    ) -> Refusable<Expr> {
        let mut parts = Vec::new();
        for item in items {
            let mut code = Vec::new();
            let part = each(self, item, &mut code)?;
            if code.is_empty() || parts.is_empty() {
                out.append(&mut code);
                let settles = part.constant().is_some_and(|value| (value != 0) == decisive);
                parts.push(part);
                if settles {
                    break;
                }
                continue;
            }
            let so_far = self.temporary("test", Interval::BOOL);
            out.push(set(so_far, build::junction(decisive, parts)));
            code.push(set(so_far, all([part])));
            let open = if decisive { not(Expr::slot(so_far)) } else { Expr::slot(so_far) };
            out.extend(only_if(open, code));
            parts = vec![Expr::slot(so_far)];
        }
        Ok(build::junction(decisive, parts))
    }

    fn conditional(&mut self, parts: &[Expr; 3], out: Out) -> Refusable<Expr> {
        let test = self.expr(&parts[0], out)?;
        if let Some(test) = test.constant() {
            return self.expr(&parts[if test == 0 { 2 } else { 1 }], out);
        }
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let values = (self.expr(&parts[1], &mut first)?, self.expr(&parts[2], &mut second)?);
        if first.is_empty() && second.is_empty() {
            return Ok(build::conditional(test, values.0, values.1));
        }
        let (a, b) = (self.bounds().of(&values.0), self.bounds().of(&values.1));
        let result = self.temporary("temp", Interval::new(a.low.min(b.low), a.high.max(b.high)));
        first.push(set(result, values.0));
        second.push(set(result, values.1));
        out.extend(branch(test, first, second));
        Ok(Expr::slot(result))
    }

    /// The value is meaningless unless it is `wanted`.
    pub fn assign(&mut self, assignment: &Assignment, wanted: bool, out: Out) -> Refusable<Expr> {
        let Assignment { target, op, value, yields, span } = assignment;
        if let Some(slot) = target.as_fixed().filter(|_| self.is_address(value)) {
            let mut target = self.address(value, out)?;
            self.fix(&mut target, out);
            self.references.insert(slot, target);
            return Ok(FALSE);
        }
        let mut target = self.target(target, out)?;
        let mut value = self.then(target.indices(), out, |this, out| this.expr(value, out))?;
        if wanted {
            let written = target.places().iter().flat_map(walk::reach).collect();
            self.protect(target.indices(), &written, out);
        }
        let mut result = target.load();
        if let Some(op) = op {
            value = self.operation(*op, result.clone(), value, *span, out);
        }
        if wanted && *yields == Yield::Old {
            self.spill(&mut result, out);
        }
        out.extend(target.code(|place| vec![build::store(place.clone(), value.clone(), *span)]));
        Ok(result)
    }

    fn quantify(&mut self, quantified: &Quantified, out: Out) -> Refusable<Expr> {
        let &Quantified { fold, slot, range, ref body, span } = quantified;
        let mut code = Vec::new();
        if !self.pure {
            let value = self.expr(body, &mut code)?;
            if !code.is_empty() || range.count() > UNROLLED {
                return self.quantify_by_loop(quantified, code, value, out);
            }
        }
        let instance = |this: &mut Self, value, out: Out| {
            this.bound.insert(slot, value);
            let instance = this.expr(body, out);
            this.bound.remove(&slot);
            instance
        };
        if fold != Fold::Sum {
            return self.junction(fold == Fold::Any, range.values(), out, instance);
        }
        range.values().try_fold(FALSE, |mut sum, value| {
            let term = self.then([&mut sum], out, |this, out| instance(this, value, out))?;
            Ok(build::binary(BinaryOp::Add, sum, term, span))
        })
    }

    /// `code` and `value` are the body.
    fn quantify_by_loop(
        &mut self,
        &Quantified { fold, slot, range, span, .. }: &Quantified,
        mut code: Vec<Statement>,
        value: Expr,
        out: Out,
    ) -> Refusable<Expr> {
        let result = match fold {
            Fold::Sum => self.temporary("total", Interval::ALL),
            _ => self.temporary("test", Interval::BOOL),
        };
        let so_far = Expr::slot(result);
        let (start, open, next) = match fold {
            Fold::All => (TRUE, so_far.clone(), all([value])),
            Fold::Any => (FALSE, not(so_far.clone()), all([value])),
            Fold::Sum => (FALSE, TRUE, build::binary(BinaryOp::Add, so_far.clone(), value, span)),
        };
        out.push(set(result, start));
        code.push(set(result, next));
        out.extend(self.counted(slot, range, open, code, span)?);
        Ok(so_far)
    }

    pub fn target<I: Id>(&mut self, place: &Place<I>, out: Out) -> Refusable<Target> {
        let mut target = match &place.base {
            Base::Fixed(id) => Target::Place(cast(Place::fixed(*id))),
            Base::Computed(address, offset) => {
                self.address(address, out)?.further(*offset as usize)
            }
        };
        for index in &place.indices {
            let value = self.then(target.indices(), out, |it, out| it.expr(&index.value, out))?;
            target = target.element(&Index { value, ..*index });
        }
        Ok(target)
    }

    pub fn targets<I: Id>(
        &mut self,
        a: &Place<I>,
        b: &Place<I>,
        out: Out,
    ) -> Refusable<[Target; 2]> {
        let mut first = self.target(a, out)?;
        let second = self.then(first.indices(), out, |this, out| this.target(b, out))?;
        Ok([first, second])
    }

    pub fn is_address(&self, expr: &Expr) -> bool {
        match expr {
            Expr::SlotAddress(_) | Expr::ClockAddress(_) => true,
            Expr::Load(place) => {
                place.as_fixed().is_some_and(|it| self.references.contains_key(&it))
            }
            Expr::Conditional(parts) => self.is_address(&parts[1]),
            Expr::After(statements, value) => {
                let stores = statements.iter().filter_map(build::as_store);
                let mut own = stores.filter(|it| Expr::Load(it.target.clone()) == **value);
                own.any(|store| self.is_address(&store.value)) || self.is_address(value)
            }
            _ => false,
        }
    }

    pub fn address(&mut self, expr: &Expr, out: Out) -> Refusable<Target> {
        match expr {
            Expr::SlotAddress(place) => {
                let bound = place.as_fixed().and_then(|it| Some((it, *self.bound.get(&it)?)));
                out.extend(bound.map(|(slot, value)| set(slot, Expr::Const(value))));
                self.target(place, out)
            }
            Expr::ClockAddress(place) => self.target(place, out),
            Expr::Load(place) if self.is_address(expr) => {
                Ok(self.references[&build::base(place)].clone())
            }
            Expr::After(statements, value) => {
                self.block(statements, out)?;
                self.address(value, out)
            }
            Expr::Conditional(parts) => {
                let mut test = all([self.expr(&parts[0], out)?]);
                if let Some(test) = test.constant() {
                    return self.address(&parts[if test == 0 { 2 } else { 1 }], out);
                }
                self.spill(&mut test, out);
                let mut way = |part| {
                    let mut code = Vec::new();
                    let mut target = self.address(part, &mut code)?;
                    self.fix(&mut target, &mut code);
                    Refusable::Ok((code, target))
                };
                let (then, otherwise) = (way(&parts[1])?, way(&parts[2])?);
                if !then.0.is_empty() || !otherwise.0.is_empty() {
                    out.extend(branch(test.clone(), then.0, otherwise.0));
                }
                Ok(Target::Choice(test, Box::new([then.1, otherwise.1])))
            }
            _ => Err(crate::Refusal::new("a computed reference", None)),
        }
    }

    /// Has `out` find `target` now, and makes it stay the same whatever is written later.
    pub fn fix(&mut self, target: &mut Target, out: Out) {
        target.indices().into_iter().for_each(|index| self.spill(index, out));
        self.discard_target(target, out);
    }

    /// Has `out` fault where finding `target` would.
    pub fn discard_target(&self, target: &Target, out: Out) {
        let check = |place: &Place<_>| match place.indices.first() {
            Some(index) => {
                let fail = Statement::Fail(FaultKind::Assertion, index.span);
                only_if(self.bounds().misses(place), vec![fail])
            }
            None => Vec::new(),
        };
        if target.places().iter().any(|place| !check(place).is_empty()) {
            out.extend(target.code(check));
        }
    }
}

fn needs_statements(expr: &Expr) -> bool {
    match expr {
        Expr::Load(place) => matches!(place.base, Base::Computed(..)),
        Expr::Binary(op, ..) => *op == BinaryOp::Power,
        Expr::Quantified(quantified) => quantified.range.count() > UNROLLED,
        Expr::After(..) => build::as_fault(expr).is_none(),
        Expr::Assign(_) | Expr::Call(_) | Expr::SameSlots(..) => true,
        Expr::SlotAddress(_) | Expr::ClockAddress(_) => true,
        _ => false,
    }
}

/// A name for the value of `expr`.
fn describe<'n>(inliner: &Inliner<'n>, expr: &Expr) -> &'n str {
    match expr {
        Expr::Call(call) => &inliner.network.functions[call.function].name,
        _ => "value",
    }
}
