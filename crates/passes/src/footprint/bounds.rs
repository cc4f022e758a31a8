//! Whether an operator is valid on all members of two intervals.

use tockwise_ir::{BinaryOp, Interval};

pub fn exactly(value: i32) -> Interval {
    Interval::new(value, value)
}

pub fn hull(a: Interval, b: Interval) -> Interval {
    Interval::new(a.low.min(b.low), a.high.max(b.high))
}

pub fn within(inner: Interval, outer: Interval) -> bool {
    outer.low <= inner.low && inner.high <= outer.high
}

/// An interval around all results, or `None` if some evaluation may be invalid.
pub fn if_always_valid(op: BinaryOp, a: Interval, b: Interval) -> Option<Interval> {
    use BinaryOp::*;
    // An operator that is monotone in each operand has its extremes, and its faults, at a corner.
    let corners = |op: BinaryOp| {
        let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        let [p, q, r, s] = pairs.map(|(x, y)| op.apply(x, y).ok().map(exactly));
        Some(hull(hull(p?, q?), hull(r?, s?)))
    };
    match op {
        Divide | Remainder if b.contains(0) => None,
        Add | Subtract | Multiply | Divide | ShiftRight | Min | Max => corners(op),
        WrappingAdd => corners(Add).or(Some(Interval::ALL)),
        WrappingSubtract => corners(Subtract).or(Some(Interval::ALL)),
        WrappingMultiply => corners(Multiply).or(Some(Interval::ALL)),
        Remainder if a.low >= 0 && b.low > 0 => Some(Interval::new(0, a.high.min(b.high - 1))),
        BitAnd if b.low >= 0 => Some(Interval::new(0, b.high)),
        Remainder | BitAnd | BitOr | BitXor => Some(Interval::ALL),
        ShiftLeft => corners(op).and(Some(Interval::ALL)),
        Power => None,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => Some(Interval::BOOL),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use BinaryOp::*;

    #[test]
    fn what_is_called_valid_is_valid_and_within_its_bounds() {
        const VALUES: [i32; 9] = [i32::MIN, -7, -1, 0, 1, 3, 31, 32, i32::MAX];
        let pairs = VALUES.iter().flat_map(|&low| VALUES.map(|high| Interval::new(low, high)));
        let intervals: Vec<_> = pairs.filter(|it| it.count() > 0).collect();
        let members = |of: Interval| VALUES.into_iter().filter(move |&it| of.contains(it));
        let plain = [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max, Less];
        let bits = [ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor];
        for op in [&plain[..], &bits, &[WrappingAdd, WrappingSubtract, WrappingMultiply]].concat() {
            for (a, b) in intervals.iter().flat_map(|&a| intervals.iter().map(move |&b| (a, b))) {
                let Some(bounds) = if_always_valid(op, a, b) else { continue };
                for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
                    assert!(op.apply(x, y).is_ok_and(|it| bounds.contains(it)), "{x} {op:?} {y}");
                }
            }
        }
    }
}
