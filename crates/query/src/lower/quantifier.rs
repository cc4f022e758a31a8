//! `forall`, `exists` and `sum`: unrolled where that is needed or cheap, and loops otherwise.

use tockwise_ir::{BinaryOp, Expr, Fold, Interval, Quantified, Span};

use super::condition::Junction;
use super::{Lowered, Lowerer, Value};
use crate::Symbol;
use crate::ast::{BaseType, Binder, Expression, Kind};
use crate::types::Type;

/// Up to this many copies of a body are faster than a loop, since each folds its own constants.
const CHEAP_COPIES: u64 = 64;

impl Lowerer<'_> {
    pub(super) fn quantified(
        &mut self,
        fold: Fold,
        binder: &Binder,
        body: &Expression,
        span: Span,
    ) -> Lowered<Value> {
        if let BaseType::Named(name) = &binder.domain.base
            && let Some(Symbol::Opaque(_)) = self.find(&name.text)
        {
            return Ok(self.dynamic(span));
        }
        let (ty, range) = self.domain(&binder.domain)?;
        if self.copies.saturating_mul(range.count()) > CHEAP_COPIES
            && !self.needs_constant(binder, body)
        {
            return self.quantifier_loop(fold, binder, &ty, body, span);
        }
        let parts = self.unroll(binder, &ty, range, |this| Ok((this.value(body)?, body.span)))?;
        match fold {
            Fold::All => self.junction(Junction::And, parts),
            Fold::Any => self.junction(Junction::Or, parts),
            Fold::Sum => {
                let zero = (Value::integer(Expr::Const(0)), span);
                let add = |a, b| Ok((self.binary(BinaryOp::Add, [a, b], span)?, span));
                Ok(balanced(zero, parts, add)?.0)
            }
        }
    }

    /// Walks once for each value of a bound variable.
    pub(super) fn unroll<T>(
        &mut self,
        binder: &Binder,
        ty: &Type,
        range: Interval,
        mut walk: impl FnMut(&mut Self) -> Lowered<T>,
    ) -> Lowered<Vec<T>> {
        self.spend(range.count(), binder.domain.span)?;
        let outer = self.copies;
        self.copies = outer.saturating_mul(range.count());
        let copy =
            |value| self.with_name(&binder.name, Symbol::Constant(value, ty.clone()), &mut walk);
        let copies = range.values().map(copy).collect();
        self.copies = outer;
        copies
    }

    /// Whether the body names a process or clock, or has a range that depends on the variable.
    fn needs_constant(&self, binder: &Binder, body: &Expression) -> bool {
        let is_bound = |part: &Expression| matches!(&part.kind, Kind::Name(name) if name.text == binder.name.text);
        body.any(&|part| match &part.kind {
            Kind::Name(name) => match self.find(&name.text) {
                Some(Symbol::Object(object)) => object.ty.size().clocks > 0,
                Some(symbol) => matches!(symbol, Symbol::Process(_) | Symbol::Family(_)),
                None => name.text == "deadlock",
            },
            Kind::Member(_) => self.scope.has_dotted_names,
            Kind::Quantified(_, inner) => match &inner.domain.base {
                BaseType::Int(Some(bounds)) => bounds.iter().any(|bound| bound.any(&is_bound)),
                _ => false,
            },
            _ => false,
        })
    }

    fn quantifier_loop(
        &mut self,
        fold: Fold,
        binder: &Binder,
        ty: &Type,
        body: &Expression,
        span: Span,
    ) -> Lowered<Value> {
        let (slot, variable) = self.counter(&binder.name.text, ty, span)?;
        let range = self.network.slots[slot].range;
        let value =
            self.with_name(&binder.name, Symbol::Object(variable.read_only_if(true)), |this| {
                this.value(body)
            })?;
        let body = match self.read(value) {
            Value::Ignored(cause, effects) if effects.is_empty() => {
                return Ok(Value::Ignored(cause, effects));
            }
            value => self.number(value, body.span)?,
        };
        let ty = if fold == Fold::Sum { Type::ANY_INT } else { Type::Bool };
        Ok(Value::Data(
            Expr::Quantified(Box::new(Quantified { fold, slot, range, body, span })),
            ty,
        ))
    }
}

/// Joins `first` and `rest` in order, into a tree whose depth is the logarithm of their number.
pub(super) fn balanced<T>(
    first: T,
    mut rest: Vec<T>,
    mut join: impl FnMut(T, T) -> Lowered<T>,
) -> Lowered<T> {
    rest.insert(0, first);
    while rest.len() > 1 {
        let mut parts = std::mem::take(&mut rest).into_iter();
        while let Some(left) = parts.next() {
            rest.push(match parts.next() {
                Some(right) => join(left, right)?,
                None => left,
            });
        }
    }
    Ok(rest.remove(0))
}
