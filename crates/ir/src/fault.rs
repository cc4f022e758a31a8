//! Invalid evaluations.

use crate::{ClockId, Interval, Network, SlotId, Span};

/// An invalid evaluation, and the text that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// Where.
    pub span: Span,
}

/// The ways in which an evaluation can be invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A store outside the range of a slot.
    OutOfRange {
        /// The slot.
        slot: SlotId,
        /// The value that did not fit.
        value: i32,
    },
    /// An index outside its array.
    BadIndex {
        /// The index.
        value: i32,
        /// The valid indices.
        range: Interval,
    },
    /// Division or remainder by zero.
    DivisionByZero,
    /// A result beyond 32 bits.
    Overflow,
    /// A shift by a count outside `0..32`.
    ShiftCount(i32),
    /// A power with a negative exponent.
    NegativeExponent(i32),
    /// A clock set to a value below zero.
    NegativeClock(ClockId),
    /// A clock rate other than 0 or 1.
    Rate(i32),
    /// A function with a result that ends without returning one.
    NoResult,
    /// An assertion that does not hold.
    Assertion,
    /// What the [message](Network::messages) with this number says.
    Stated(u32),
    /// The model needs more than Tockwise allows, as the message with this number says. What would
    /// otherwise be an `error` is then `unknown`.
    Limit(u32),
    /// The network has no room for the process that the frontend knows by this number. A search
    /// stops with [`Answer::outgrown`](crate::Answer::outgrown), so that a larger one can be built.
    Outgrown(u32),
}

impl FaultKind {
    /// Whether [`Query::Assertions`](crate::Query::Assertions) counts it as a failed assertion.
    pub fn is_assertion(self) -> bool {
        matches!(self, Self::Assertion | Self::BadIndex { .. })
    }

    /// One sentence, in the names of `network`.
    pub fn describe(self, network: &Network) -> String {
        match self {
            Self::OutOfRange { slot, value } => {
                let slot = &network.slots[slot];
                format!("{value} is outside the range {} of `{}`", slot.range, slot.name)
            }
            Self::BadIndex { value, range } => {
                format!("index {value} is outside the array's range {range}")
            }
            Self::DivisionByZero => "division by zero".to_owned(),
            Self::Overflow => "the result does not fit in 32 bits".to_owned(),
            Self::ShiftCount(count) => format!("shift count {count} is outside [0, 31]"),
            Self::NegativeExponent(exponent) => format!("exponent {exponent} is negative"),
            Self::NegativeClock(clock) => {
                format!("clock `{}` is set to a negative value", network.clocks[clock].name)
            }
            Self::Rate(rate) => format!("clock rate {rate} is neither 0 nor 1"),
            Self::NoResult => "the function ends without returning a value".to_owned(),
            Self::Assertion => "the assertion does not hold".to_owned(),
            Self::Stated(message) | Self::Limit(message) => {
                network.messages[message as usize].clone()
            }
            Self::Outgrown(_) => "there is no room for another process".to_owned(),
        }
    }
}
