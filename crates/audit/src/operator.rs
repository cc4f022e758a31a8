//! Operators, worked out in 64 bits and then narrowed, unlike those that the engine uses.

use tockwise_ir::{BinaryOp, FaultKind, UnaryOp};

pub(crate) fn unary(op: UnaryOp, operand: i32) -> Result<i32, FaultKind> {
    let a = i64::from(operand);
    narrow(match op {
        UnaryOp::Negate => -a,
        UnaryOp::Not => (a == 0).into(),
        UnaryOp::Abs => a.abs(),
    })
}

pub(crate) fn binary(op: BinaryOp, left: i32, right: i32) -> Result<i32, FaultKind> {
    let (a, b) = (i64::from(left), i64::from(right));
    narrow(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::WrappingAdd => low_bits(a + b),
        BinaryOp::WrappingSubtract => low_bits(a - b),
        BinaryOp::WrappingMultiply => low_bits(a * b),
        BinaryOp::Divide => a.checked_div(b).ok_or(FaultKind::DivisionByZero)?,
        BinaryOp::Remainder => a.checked_rem(b).ok_or(FaultKind::DivisionByZero)?,
        BinaryOp::Power => {
            let exponent = u32::try_from(b).map_err(|_| FaultKind::NegativeExponent(right))?;
            a.saturating_pow(exponent)
        }
        BinaryOp::ShiftLeft => low_bits(a * power_of_two(right)?),
        BinaryOp::ShiftRight => a.div_euclid(power_of_two(right)?),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessOrEqual => (a <= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::GreaterOrEqual => (a >= b).into(),
    })
}

fn power_of_two(count: i32) -> Result<i64, FaultKind> {
    match count {
        0..32 => Ok(1 << count),
        _ => Err(FaultKind::ShiftCount(count)),
    }
}

fn low_bits(value: i64) -> i64 {
    (value as i32).into()
}

fn narrow(value: i64) -> Result<i32, FaultKind> {
    i32::try_from(value).map_err(|_| FaultKind::Overflow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_agree_with_those_of_the_engine_at_the_limits() {
        use BinaryOp::*;
        let (min, max) = (i32::MIN, i32::MAX);
        let values = [min, min + 1, -7, -2, -1, 0, 1, 2, 3, 31, 32, 46341, max];
        let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max];
        let bits = [ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor];
        let wrapping = [WrappingAdd, WrappingSubtract, WrappingMultiply];
        let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        for a in values {
            for op in [UnaryOp::Negate, UnaryOp::Not, UnaryOp::Abs] {
                assert_eq!(unary(op, a), op.apply(a), "{op:?} {a}");
            }
            for b in values {
                for &op in arithmetic.iter().chain(&bits).chain(&wrapping).chain(&comparisons) {
                    assert_eq!(binary(op, a, b), op.apply(a, b), "{a} {op:?} {b}");
                }
            }
        }
    }
}
