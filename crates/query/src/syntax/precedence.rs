//! What each operator means and how tightly it binds.

use tockwise_ir::{BinaryOp, UnaryOp, Yield};

use super::Binding;
use crate::ast::{Kind, Temporal};

/// From the loosest to the tightest. The temporal operators stand where Spin has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Quantifier,
    LooseOr,
    LooseAnd,
    LooseNot,
    /// Just below `Assignment`: a right operand read above it groups assignments to the right.
    AssignedValue,
    Assignment,
    Conditional,
    Arrow,
    Or,
    And,
    Until,
    /// `[]`, `<>` and `X`. Unlike in Spin, the operand may be a comparison without brackets.
    Modal,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Extreme,
    Shift,
    Sum,
    Product,
    Power,
    Prefix,
}

impl Level {
    /// The level that the operators within the right operand must exceed.
    pub(super) fn right(self) -> Self {
        match self {
            Self::Assignment | Self::Conditional => Self::AssignedValue,
            other => other,
        }
    }
}

/// A prefix operator. `+` has no kind, since it does nothing.
pub(super) fn prefix(symbol: &str, binding: Binding) -> (Option<Kind>, Level) {
    let (kind, level) = match symbol {
        "+" => return (None, Level::Prefix),
        "not" if binding == Binding::Loose => (Kind::Unary(UnaryOp::Not), Level::LooseNot),
        "!" | "not" => (Kind::Unary(UnaryOp::Not), Level::Prefix),
        "-" => (Kind::Unary(UnaryOp::Negate), Level::Prefix),
        "++" => (Kind::Step(BinaryOp::Add, Yield::New), Level::Prefix),
        "--" => (Kind::Step(BinaryOp::Subtract, Yield::New), Level::Prefix),
        "spawn" => (Kind::Spawn, Level::Prefix),
        "[]" => (Kind::Temporal(Temporal::Always), Level::Modal),
        "<>" => (Kind::Temporal(Temporal::Eventually), Level::Modal),
        "X" => (Kind::Temporal(Temporal::Next), Level::Modal),
        _ => unreachable!("the grammar has no prefix `{symbol}`"),
    };
    (Some(kind), level)
}

pub(super) fn postfix(symbol: &str) -> Kind {
    match symbol {
        "++" => Kind::Step(BinaryOp::Add, Yield::Old),
        "--" => Kind::Step(BinaryOp::Subtract, Yield::Old),
        _ => Kind::Rate,
    }
}

pub(super) fn infix(symbol: &str, binding: Binding) -> (Kind, Level) {
    let (or, and) = match binding {
        Binding::Tight => (Level::Or, Level::And),
        Binding::Loose => (Level::LooseOr, Level::LooseAnd),
    };
    if let Some((op, level)) = binary(symbol) {
        return (Kind::Binary(op), level);
    }
    match symbol {
        "&&" => (Kind::And, Level::And),
        "||" => (Kind::Or, Level::Or),
        "and" => (Kind::And, and),
        "or" => (Kind::Or, or),
        "imply" => (Kind::Imply, or),
        "xor" => (Kind::Xor, or),
        "->" => (Kind::Imply, Level::Arrow),
        "<->" => (Kind::Temporal(Temporal::Equivalent), Level::Arrow),
        "U" => (Kind::Temporal(Temporal::Until), Level::Until),
        "W" => (Kind::Temporal(Temporal::WeakUntil), Level::Until),
        "V" | "R" => (Kind::Temporal(Temporal::Release), Level::Until),
        _ => {
            let op = binary(symbol.trim_end_matches('=')).map(|(op, _)| op);
            (Kind::Assign(op), Level::Assignment)
        }
    }
}

fn binary(symbol: &str) -> Option<(BinaryOp, Level)> {
    Some(match symbol {
        "|" => (BinaryOp::BitOr, Level::BitOr),
        "^" => (BinaryOp::BitXor, Level::BitXor),
        "&" => (BinaryOp::BitAnd, Level::BitAnd),
        "==" => (BinaryOp::Equal, Level::Equality),
        "!=" => (BinaryOp::NotEqual, Level::Equality),
        "<" => (BinaryOp::Less, Level::Order),
        "<=" | "=<" => (BinaryOp::LessOrEqual, Level::Order),
        ">" => (BinaryOp::Greater, Level::Order),
        ">=" | "=>" => (BinaryOp::GreaterOrEqual, Level::Order),
        "<?" => (BinaryOp::Min, Level::Extreme),
        ">?" => (BinaryOp::Max, Level::Extreme),
        "<<" => (BinaryOp::ShiftLeft, Level::Shift),
        ">>" => (BinaryOp::ShiftRight, Level::Shift),
        "+" => (BinaryOp::Add, Level::Sum),
        "-" => (BinaryOp::Subtract, Level::Sum),
        "*" => (BinaryOp::Multiply, Level::Product),
        "/" => (BinaryOp::Divide, Level::Product),
        "%" => (BinaryOp::Remainder, Level::Product),
        "**" => (BinaryOp::Power, Level::Power),
        _ => return None,
    })
}
