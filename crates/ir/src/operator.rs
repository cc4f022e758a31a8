//! Operators on 32-bit integers. A result that does not fit is an invalid evaluation, unless it wraps.

use crate::FaultKind;

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-a`
    Negate,
    /// 1 if the operand is 0, else 0.
    Not,
    /// The absolute value.
    Abs,
}

impl UnaryOp {
    /// The result, or why there is none.
    #[inline]
    pub fn apply(self, value: i32) -> Result<i32, FaultKind> {
        match self {
            Self::Negate => value.checked_neg(),
            Self::Not => Some(i32::from(value == 0)),
            Self::Abs => value.checked_abs(),
        }
        .ok_or(FaultKind::Overflow)
    }
}

/// An operator that evaluates both operands, the left one first. Comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a + b` modulo 2³²
    WrappingAdd,
    /// `a - b` modulo 2³²
    WrappingSubtract,
    /// `a * b` modulo 2³²
    WrappingMultiply,
    /// Rounds towards zero.
    Divide,
    /// Has the sign of the left operand.
    Remainder,
    /// The exponent must not be negative.
    Power,
    /// The count must be in `0..32`. Bits shifted out are lost, which is no fault.
    ShiftLeft,
    /// The count must be in `0..32`. Keeps the sign.
    ShiftRight,
    /// `a & b`
    BitAnd,
    /// `a | b`
    BitOr,
    /// `a ^ b`
    BitXor,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterOrEqual,
}

impl BinaryOp {
    /// The comparison that is true where this one is false, if it is a comparison.
    pub fn opposite(self) -> Option<Self> {
        Some(match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            _ => return None,
        })
    }

    /// The result, or why there is none.
    #[inline(always)]
    pub fn apply(self, a: i32, b: i32) -> Result<i32, FaultKind> {
        let fits = |result: Option<i32>| result.ok_or(FaultKind::Overflow);
        match self {
            Self::Add => fits(a.checked_add(b)),
            Self::Subtract => fits(a.checked_sub(b)),
            Self::Multiply => fits(a.checked_mul(b)),
            Self::WrappingAdd => Ok(a.wrapping_add(b)),
            Self::WrappingSubtract => Ok(a.wrapping_sub(b)),
            Self::WrappingMultiply => Ok(a.wrapping_mul(b)),
            Self::Divide | Self::Remainder if b == 0 => Err(FaultKind::DivisionByZero),
            Self::Divide => fits(a.checked_div(b)),
            Self::Remainder => Ok(a.wrapping_rem(b)),
            Self::Power if b < 0 => Err(FaultKind::NegativeExponent(b)),
            Self::Power => fits(a.checked_pow(b.unsigned_abs())),
            Self::ShiftLeft | Self::ShiftRight if !(0..32).contains(&b) => {
                Err(FaultKind::ShiftCount(b))
            }
            Self::ShiftLeft => Ok(a << b),
            Self::ShiftRight => Ok(a >> b),
            Self::BitAnd => Ok(a & b),
            Self::BitOr => Ok(a | b),
            Self::BitXor => Ok(a ^ b),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
            Self::Equal => Ok(i32::from(a == b)),
            Self::NotEqual => Ok(i32::from(a != b)),
            Self::Less => Ok(i32::from(a < b)),
            Self::LessOrEqual => Ok(i32::from(a <= b)),
            Self::Greater => Ok(i32::from(a > b)),
            Self::GreaterOrEqual => Ok(i32::from(a >= b)),
        }
    }
}
