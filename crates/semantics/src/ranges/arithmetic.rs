//! Operators on intervals. A result covers every valid result of the operator on members.

use tockwise_ir::{BinaryOp, Interval, Overflow, Slot, UnaryOp};

pub(super) const EMPTY: Interval = Interval::new(i32::MAX, i32::MIN);

pub(super) fn is_empty(a: Interval) -> bool {
    a.low > a.high
}

pub(super) fn exactly(value: i32) -> Interval {
    Interval::new(value, value)
}

pub(super) fn join(a: Interval, b: Interval) -> Interval {
    Interval::new(a.low.min(b.low), a.high.max(b.high))
}

pub(super) fn meet(a: Interval, b: Interval) -> Interval {
    clipped(a.low.max(b.low).into(), a.high.min(b.high).into())
}

/// The 32-bit integers from `low` to `high`: any other result is a fault and goes nowhere.
pub(super) fn clipped(low: i64, high: i64) -> Interval {
    let (low, high) = (low.max(i32::MIN.into()), high.min(i32::MAX.into()));
    if low > high { EMPTY } else { Interval::new(low as i32, high as i32) }
}

fn ends(a: Interval) -> (i64, i64) {
    (a.low.into(), a.high.into())
}

fn magnitude(a: Interval) -> i64 {
    i64::from(a.low).abs().max(i64::from(a.high).abs())
}

/// The least and greatest result of an operator that is monotone in each operand.
fn corners(a: Interval, b: Interval, op: impl Fn(i64, i64) -> i64) -> (i64, i64) {
    let ((a0, a1), (b0, b1)) = (ends(a), ends(b));
    let results = [op(a0, b0), op(a0, b1), op(a1, b0), op(a1, b1)];
    results.iter().fold((i64::MAX, i64::MIN), |(low, high), &r| (low.min(r), high.max(r)))
}

/// What exact results come to when only their low 32 bits are kept.
fn wrapping(exact: (i64, i64)) -> (i64, i64) {
    if ends(clipped(exact.0, exact.1)) == exact { exact } else { ends(Interval::ALL) }
}

/// What `slot` can hold after a store of one of `values`.
pub(super) fn stored(values: Interval, slot: &Slot) -> Interval {
    let fitting = meet(values, slot.range);
    if slot.overflow != Overflow::Wrap || is_empty(values) || fitting == values {
        return fitting;
    }
    let wrapped = Interval::new(slot.range.wrap(values.low), slot.range.wrap(values.high));
    if wrapped.count() == values.count() { wrapped } else { slot.range }
}

pub(super) fn unary(op: UnaryOp, a: Interval) -> Interval {
    let (low, high) = ends(a);
    match op {
        _ if is_empty(a) => EMPTY,
        UnaryOp::Negate => clipped(-high, -low),
        UnaryOp::Not => Interval::BOOL,
        UnaryOp::Abs => clipped(0, magnitude(a)),
    }
}

pub(super) fn binary(op: BinaryOp, a: Interval, b: Interval) -> Interval {
    use BinaryOp::*;
    let b = if matches!(op, ShiftLeft | ShiftRight) { meet(b, Interval::new(0, 31)) } else { b };
    if is_empty(a) || is_empty(b) {
        return EMPTY;
    }
    if a.low == a.high && b.low == b.high {
        return op.apply(a.low, b.low).map_or(EMPTY, exactly);
    }
    let (low, high) = match op {
        Add => corners(a, b, |a, b| a + b),
        Subtract => corners(a, b, |a, b| a - b),
        Multiply => corners(a, b, |a, b| a * b),
        Min => corners(a, b, i64::min),
        Max => corners(a, b, i64::max),
        ShiftRight => corners(a, b, |a, b| a >> b),
        WrappingAdd => wrapping(corners(a, b, |a, b| a + b)),
        WrappingSubtract => wrapping(corners(a, b, |a, b| a - b)),
        WrappingMultiply => wrapping(corners(a, b, |a, b| a * b)),
        ShiftLeft => wrapping(corners(a, b, |a, b| a << b)),
        Divide if !b.contains(0) => corners(a, b, |a, b| a / b),
        Divide => (if a.low >= 0 && b.low >= 0 { 0 } else { -magnitude(a) }, magnitude(a)),
        Remainder => {
            let most = magnitude(b) - 1;
            (i64::from(a.low.min(0)).max(-most), i64::from(a.high.max(0)).min(most))
        }
        Power if a.low >= 0 && b.high >= 0 => {
            (0, i64::from(a.high).saturating_pow(b.high.unsigned_abs()).max(1))
        }
        BitAnd if a.low >= 0 && b.low >= 0 => (0, a.high.min(b.high).into()),
        BitAnd if a.low >= 0 => (0, a.high.into()),
        BitAnd if b.low >= 0 => (0, b.high.into()),
        BitOr | BitXor if a.low >= 0 && b.low >= 0 => {
            (0, (a.high.max(b.high) as u64 + 1).next_power_of_two() as i64 - 1)
        }
        Power | BitAnd | BitOr | BitXor => ends(Interval::ALL),
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => (0, 1),
    };
    clipped(low, high)
}

/// The members of `a` that can stand in one of `orders` to a member of `b`.
pub(super) fn narrowed(a: Interval, orders: crate::code::Orders, b: Interval) -> Interval {
    let (low, high) = ends(b);
    let parts = [
        (orders.less(), clipped(i64::MIN, high - 1)),
        (orders.equal(), b),
        (orders.greater(), clipped(low + 1, i64::MAX)),
    ];
    let allowed = parts.into_iter().filter(|&(allowed, _)| allowed);
    allowed.fold(EMPTY, |hull, (_, part)| join(hull, meet(a, part)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use BinaryOp::*;

    #[test]
    fn every_valid_result_lies_in_the_interval() {
        let ends = [i32::MIN, -33, -3, -1, 0, 1, 2, 5, 31, 40, i32::MAX];
        let intervals = || {
            let pairs = ends.iter().flat_map(|&low| ends.map(|high| Interval::new(low, high)));
            pairs.filter(|&interval| !is_empty(interval))
        };
        let members = |a: Interval| ends.into_iter().filter(move |&value| a.contains(value));
        let ops = [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            Power,
            ShiftLeft,
            ShiftRight,
            BitAnd,
            BitOr,
            BitXor,
            Min,
            Max,
            Less,
            WrappingAdd,
            WrappingSubtract,
            WrappingMultiply,
        ];
        for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
            for op in ops {
                let range = binary(op, a, b);
                let pairs = members(a).flat_map(|x| members(b).map(move |y| (x, y)));
                for result in pairs.filter_map(|(x, y)| op.apply(x, y).ok()) {
                    assert!(range.contains(result), "{a} {op:?} {b} gives {result}");
                }
            }
        }
    }
}
