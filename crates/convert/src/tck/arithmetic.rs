//! The operators that TChecker lacks, in terms of `+ - * / %`.
//!
//! No result here overflows on the way, and an operand is only read, so it may be repeated.

use tockwise_ir::{BinaryOp, Expr, FaultKind, Interval, Span, UnaryOp};

use crate::flatten::build::{self, FALSE, apply, conditional, with};
use crate::{Refusable, Refusal};
use BinaryOp::{Add, Divide, Greater, GreaterOrEqual, Less, Multiply, Remainder, Subtract};

/// An expression in TChecker's operators, and the values that it can have.
#[derive(Clone)]
pub struct Operand {
    pub expr: Expr,
    pub range: Interval,
}

pub fn invalid() -> Expr {
    build::fault(FaultKind::NoResult, Span::default())
}

/// What `leaf` gives for the value of `selector`, which is in `range`, found by halving.
pub fn by_value<T: PartialEq>(
    selector: &Expr,
    Interval { low, high }: Interval,
    leaf: &mut dyn FnMut(i32) -> T,
    fork: fn(Expr, T, T) -> T,
) -> T {
    if low == high {
        return leaf(low);
    }
    let middle = low + (high - low) / 2;
    let below = by_value(selector, Interval::new(low, middle), leaf, fork);
    let above = by_value(selector, Interval::new(middle + 1, high), leaf, fork);
    let op = if low == middle { BinaryOp::Equal } else { BinaryOp::LessOrEqual };
    if below == above { below } else { fork(with(selector, op, middle), below, above) }
}

pub fn absolute(operand: Operand) -> Expr {
    let negated = Expr::unary(UnaryOp::Negate, operand.expr.clone(), Span::default());
    operand.by_sign(operand.expr.clone(), negated)
}

/// `a op b`
pub fn binary(op: BinaryOp, a: Operand, b: Operand) -> Refusable<Expr> {
    let compared = |op| apply(op, a.expr.clone(), b.expr.clone());
    Ok(match op {
        BinaryOp::Min => conditional(compared(Less), a.expr, b.expr),
        BinaryOp::Max => conditional(compared(Greater), a.expr, b.expr),
        BinaryOp::BitAnd => and(&a, &b),
        BinaryOp::BitOr => apply(Add, apply(Subtract, a.expr.clone(), and(&a, &b)), b.expr),
        BinaryOp::BitXor => {
            let [a, b] = [&a, &b].map(|it| apply(Subtract, it.expr.clone(), and(&a, &b)));
            apply(Add, a, b)
        }
        BinaryOp::ShiftLeft => shift(&b, &mut |count| a.shifted_left(count)),
        BinaryOp::ShiftRight => shift(&b, &mut |count| a.shifted_right(count).expr),
        BinaryOp::WrappingAdd => wrapping_sum(Add, a, b),
        BinaryOp::WrappingSubtract => wrapping_sum(Subtract, a, b),
        BinaryOp::WrappingMultiply if fits(Multiply, a.range, b.range) => compared(Multiply),
        BinaryOp::WrappingMultiply | BinaryOp::Power => {
            return Err(Refusal::new("a product that may wrap around at 32 bits", None));
        }
        _ => apply(op, a.expr, b.expr),
    })
}

/// Whether `op`, which is monotonic, has a result for all operands.
fn fits(op: BinaryOp, a: Interval, b: Interval) -> bool {
    [a.low, a.high].iter().all(|&a| [b.low, b.high].iter().all(|&b| op.apply(a, b).is_ok()))
}

fn wrapping_sum(op: BinaryOp, a: Operand, b: Operand) -> Expr {
    let plain = apply(op, a.expr.clone(), b.expr.clone());
    let adds = op == Add;
    let undo = if adds { Subtract } else { Add };
    // `a` is moved by 2³¹ before the operation, and the result again after it.
    let side = |end: i32, beyond, back, extreme: (i32, i32)| {
        if op.apply(extreme.0, extreme.1).is_ok() {
            return plain.clone();
        }
        let limit = apply(undo, Expr::Const(end), b.expr.clone());
        let wrapped =
            with(&apply(op, with(&a.expr, back, i32::MIN), b.expr.clone()), back, i32::MIN);
        conditional(apply(beyond, a.expr.clone(), limit), wrapped, plain.clone())
    };
    let (raising, lowering) =
        if adds { (b.range.high, b.range.low) } else { (b.range.low, b.range.high) };
    let up = || side(i32::MAX, Greater, Add, (a.range.high, raising));
    let down = || side(i32::MIN, Less, Subtract, (a.range.low, lowering));
    match (fits(op, a.range, b.range), adds) {
        (true, _) => plain.clone(),
        (false, true) => b.by_sign(up(), down()),
        (false, false) => b.by_sign(down(), up()),
    }
}

fn shift(count: &Operand, by: &mut dyn FnMut(i32) -> Expr) -> Expr {
    // The counts next to the valid ones stand for all that are not.
    let range = Interval::new(count.range.low.clamp(-1, 32), count.range.high.clamp(-1, 32));
    let leaf = &mut |count| if (0..32).contains(&count) { by(count) } else { invalid() };
    let fork = |test, below, above| match (test, &below) {
        (Expr::Binary(BinaryOp::Equal, operands, span), low) if *low == invalid() => {
            conditional(Expr::Binary(BinaryOp::LessOrEqual, operands, span), below, above)
        }
        (test, _) => conditional(test, below, above),
    };
    by_value(&count.expr, range, leaf, fork)
}

fn and(a: &Operand, b: &Operand) -> Expr {
    match (a.expr.constant(), b.expr.constant()) {
        (Some(_), None) => return and(b, a),
        (_, Some(mask)) if mask < 0 => {
            let cleared = Operand { expr: Expr::Const(!mask), range: Interval::new(!mask, !mask) };
            return apply(Subtract, a.expr.clone(), and(a, &cleared));
        }
        (_, Some(mask)) if mask.trailing_ones() == mask.count_ones() => {
            return a.low_bits(mask.count_ones() as i32);
        }
        _ => {}
    }
    let unsigned = [a, b].into_iter().filter(|it| it.range.low >= 0).map(Operand::width).min();
    let width = unsigned.unwrap_or_else(|| a.width().max(b.width()));
    // Above `width`, all bits are the sign.
    let weights =
        (0..width).map(|at| (at, 1 << at)).chain(unsigned.is_none().then_some((31, -1 << width)));
    weights.fold(FALSE, |sum, (at, weight)| match [a.bit(at), b.bit(at)] {
        bits if bits.contains(&FALSE) => sum,
        [a, b] => apply(Add, sum, with(&apply(Multiply, a, b), Multiply, weight)),
    })
}

impl Operand {
    /// `natural` where it is not negative, else `negative`.
    fn by_sign(&self, natural: Expr, negative: Expr) -> Expr {
        match (self.range.low >= 0, self.range.high < 0) {
            (true, _) => natural,
            (_, true) => negative,
            _ => conditional(with(&self.expr, GreaterOrEqual, 0), natural, negative),
        }
    }

    /// How many bits it has besides its sign.
    fn width(&self) -> i32 {
        32 - self.range.high.max(!self.range.low).max(0).leading_zeros() as i32
    }

    fn shifted_right(&self, count: i32) -> Self {
        let expr = match count {
            0 => self.expr.clone(),
            31 => self.by_sign(FALSE, Expr::Const(-1)),
            _ => {
                let rounded_down =
                    with(&with(&with(&self.expr, Add, 1), Divide, 1 << count), Subtract, 1);
                self.by_sign(with(&self.expr, Divide, 1 << count), rounded_down)
            }
        };
        Self { expr, range: Interval::new(self.range.low >> count, self.range.high >> count) }
    }

    fn low_bits(&self, count: i32) -> Expr {
        if self.range.low >= 0 && self.width() <= count {
            return self.expr.clone();
        }
        if count == 31 {
            return self.by_sign(self.expr.clone(), with(&self.expr, Subtract, i32::MIN));
        }
        let remainder = with(&self.expr, Remainder, 1 << count);
        match self.range.low >= 0 {
            true => remainder,
            false => with(&with(&remainder, Add, 1 << count), Remainder, 1 << count),
        }
    }

    fn bit(&self, at: i32) -> Expr {
        self.shifted_right(at).low_bits(1)
    }

    fn shifted_left(&self, count: i32) -> Expr {
        if count < 31 && fits(Multiply, self.range, Interval::new(1 << count, 1 << count)) {
            return with(&self.expr, Multiply, 1 << count);
        }
        let sign = with(&self.bit(31 - count), Multiply, i32::MIN);
        if count == 31 {
            sign
        } else {
            apply(Add, with(&self.low_bits(31 - count), Multiply, 1 << count), sign)
        }
    }
}
