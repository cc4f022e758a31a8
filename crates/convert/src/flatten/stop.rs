//! When flat code faults, or disables its move, as tests that never fault themselves.

use tockwise_ir::{BinaryOp, Expr, Id, Interval, Overflow, Place, SlotId, Statement, UnaryOp};

use super::bounds::Bounds;
use super::build::{self, FALSE, TRUE, all, any, apply, is, not, only_if, set, with};
use super::walk;

/// The most operands of `&&` or `||` among which the earlier are used to clear the later.
const SHORT: usize = 16;

/// A way for an update not to come to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An invalid evaluation.
    Fault,
    /// The move does not exist.
    Disable,
}

impl Bounds<'_> {
    /// Whether evaluating `expr` can be a fault.
    pub fn may_fault(&self, expr: &Expr) -> bool {
        self.faults(expr) != FALSE
    }

    /// The test that evaluating `expr` is a fault.
    pub fn faults(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Load(place) => self.misses(place),
            Expr::And(parts) => self.junction_faults(false, parts),
            Expr::Or(parts) => self.junction_faults(true, parts),
            Expr::Conditional(parts) => {
                let [test, then, otherwise] = &**parts;
                let way = |truth, part| match self.decide(test) {
                    Some(known) if known != truth => FALSE,
                    _ => self.given(test, truth).faults(part),
                };
                let later = match (way(true, then), way(false, otherwise)) {
                    (then, otherwise) if then == otherwise => then,
                    (then, otherwise) => build::conditional(test.clone(), then, otherwise),
                };
                any([self.faults(test), later])
            }
            _ if build::as_fault(expr).is_some() => TRUE,
            _ => {
                let operands = walk::operands(expr).into_iter().map(|it| self.faults(it));
                any(operands.chain([self.operator_faults(expr)]))
            }
        }
    }

    fn junction_faults(&self, decisive: bool, parts: &[Expr]) -> Expr {
        let (mut bounds, mut own) = (self.clone(), Vec::new());
        for part in parts {
            own.push(bounds.faults(part));
            if bounds.decide(part) == Some(decisive) {
                break;
            }
            if parts.len() <= SHORT {
                bounds.assume(part, !decisive);
            }
        }
        own.into_iter().zip(parts).rfold(FALSE, |later, (own, part)| {
            let goes_on = if decisive { not(part.clone()) } else { part.clone() };
            if later == FALSE { own } else { any([own, all([goes_on, later])]) }
        })
    }

    /// The test that the outermost operator of `expr` has no result for its operands.
    pub fn operator_faults(&self, expr: &Expr) -> Expr {
        let (low, high) = match expr {
            Expr::Unary(..) | Expr::Binary(..) => self.ends(expr),
            _ => return FALSE,
        };
        let overflows = low < i32::MIN.into() || high > i32::MAX.into();
        match expr {
            Expr::Unary(UnaryOp::Negate | UnaryOp::Abs, operand, _) if overflows => {
                is(operand, i32::MIN)
            }
            Expr::Binary(op, parts, _) => {
                let [left, right] = &**parts;
                let own = match op {
                    BinaryOp::Divide | BinaryOp::Remainder => self.simplify_test(&is(right, 0)),
                    BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                        self.outside(right, Interval::new(0, 31))
                    }
                    _ => FALSE,
                };
                any([own, if overflows { self.overflow(*op, left, right) } else { FALSE }])
            }
            _ => FALSE,
        }
    }

    fn overflow(&self, op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
        use BinaryOp::{Divide, Greater, Less, NotEqual, WrappingAdd, WrappingSubtract};
        let beyond = |compare, limit, undo| {
            apply(compare, a.clone(), apply(undo, Expr::Const(limit), b.clone()))
        };
        let by_sign = |positive, negative| {
            build::conditional(self.simplify_test(&with(b, Greater, 0)), positive, negative)
        };
        match op {
            BinaryOp::Add => by_sign(
                beyond(Greater, i32::MAX, WrappingSubtract),
                beyond(Less, i32::MIN, WrappingSubtract),
            ),
            BinaryOp::Subtract => {
                by_sign(beyond(Less, i32::MIN, WrappingAdd), beyond(Greater, i32::MAX, WrappingAdd))
            }
            BinaryOp::Multiply => {
                let product = apply(BinaryOp::WrappingMultiply, a.clone(), b.clone());
                let lost = apply(NotEqual, apply(Divide, product, b.clone()), a.clone());
                let lost = all([self.simplify_test(&with(b, NotEqual, 0)), lost]);
                build::conditional(self.simplify_test(&is(b, -1)), is(a, i32::MIN), lost)
            }
            _ => self.simplify_test(&all([is(a, i32::MIN), is(b, -1)])),
        }
    }

    /// The test that `value`, which is valid, is not in `range`.
    pub fn outside(&self, value: &Expr, range: Interval) -> Expr {
        let sides = [(BinaryOp::Less, range.low), (BinaryOp::Greater, range.high)];
        any(sides.map(|(op, end)| {
            let test = with(value, op, end);
            self.decide(&test).map_or(test, |known| Expr::Const(known.into()))
        }))
    }

    /// The test that finding `place` is a fault.
    pub fn misses<I>(&self, place: &Place<I>) -> Expr {
        let indices = place.indices.iter();
        any(indices.flat_map(|it| [self.faults(&it.value), self.outside(&it.value, it.range)]))
    }

    /// The test that `statement` itself stops in that way. A fault comes before being disabled.
    pub fn stops(&self, statement: &Statement, stop: Stop) -> Expr {
        match (statement, stop) {
            (Statement::Eval(Expr::Assign(store)), _) => {
                let slot = &self.slots[build::base(&store.target).index()];
                let outside = |wanted| match slot.overflow == wanted {
                    true => self.outside(&store.value, slot.range),
                    false => FALSE,
                };
                match stop {
                    Stop::Disable => outside(Overflow::Disable),
                    Stop::Fault => any([
                        self.misses(&store.target),
                        self.faults(&store.value),
                        outside(Overflow::Fault),
                    ]),
                }
            }
            (Statement::Require(test), Stop::Disable) => not(test.clone()),
            (_, Stop::Disable) => FALSE,
            (Statement::Fail(..), _) => TRUE,
            (Statement::SetClock(set), _) => {
                let clocks = [&set.clock].into_iter().chain(&set.from).map(|it| self.misses(it));
                let negative = self.outside(&set.value, Interval::new(0, i32::MAX));
                any(clocks.chain([self.faults(&set.value), negative]))
            }
            _ => any(walk::heads(statement).into_iter().map(|head| self.faults(head))),
        }
    }

    /// Whether `list` can stop in that way.
    pub fn may_stop(&self, list: &[Statement], stop: Stop) -> bool {
        let unused = SlotId::new(self.slots.len());
        self.clone().flagging(list, stop, unused).1
    }

    /// `list`, such that where it would stop in that way it sets `flag` and skips the rest.
    pub fn flagged(&self, list: &[Statement], stop: Stop, flag: SlotId) -> Vec<Statement> {
        self.clone().flagging(list, stop, flag).0
    }

    /// Also tells whether the flag can be set.
    fn flagging(mut self, list: &[Statement], stop: Stop, flag: SlotId) -> (Vec<Statement>, bool) {
        let (mut done, mut run, mut flagged) = (Vec::new(), Vec::new(), false);
        let mut close = |run: &mut Vec<Statement>, flagged| {
            let goes_on = if flagged { not(Expr::slot(flag)) } else { TRUE };
            done.extend(only_if(goes_on, std::mem::take(run)));
        };
        for statement in list {
            let written = walk::writes(std::slice::from_ref(statement));
            if matches!(statement, Statement::Loop { .. }) {
                self.forget(&written);
            }
            let (code, stops) = self.flag_statement(statement, stop, flag);
            run.extend(code);
            if stops {
                close(&mut run, flagged);
                flagged = true;
            }
            self.forget(&written);
        }
        close(&mut run, flagged);
        (done, flagged)
    }

    fn flag_statement(&self, it: &Statement, stop: Stop, flag: SlotId) -> (Vec<Statement>, bool) {
        let (own, raise) = (self.stops(it, stop), || vec![set(flag, TRUE)]);
        let (code, inner) = match it {
            Statement::If(test, then, otherwise) => {
                let then = self.given(test, true).flagging(then, stop, flag);
                let otherwise = self.given(test, false).flagging(otherwise, stop, flag);
                (build::branch(test.clone(), then.0, otherwise.0), then.1 || otherwise.1)
            }
            Statement::Loop { condition, body, span, .. } => {
                let (body, inner) = self.given(condition, true).flagging(body, stop, flag);
                let goes_on = || if inner { not(Expr::slot(flag)) } else { TRUE };
                let condition = all([goes_on(), not(own.clone()), condition.clone()]);
                let mut code = build::repeat(condition, body, *span);
                if own != FALSE {
                    code.extend(only_if(all([goes_on(), own.clone()]), raise()));
                }
                return (code, inner || own != FALSE);
            }
            Statement::Require(_) if stop == Stop::Disable => (Vec::new(), false),
            simple => (vec![simple.clone()], false),
        };
        let stops = inner || own != FALSE;
        (build::branch(own, raise(), code), stops)
    }
}
