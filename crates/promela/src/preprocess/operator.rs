//! The binary operators, which bind alike in conditions of directives, in Promela and in LTL.

use crate::ast::Binary;

/// How tightly `until` binds. Every operator that binds more tightly takes numbers.
pub const UNTIL: u8 = 4;

/// The operator with this spelling, and how tightly it binds. All associate to the left.
pub fn binary(spelling: &str) -> Option<(Binary, u8)> {
    Some(match spelling {
        "implies" => (Binary::Implies, 1),
        "equivalent" => (Binary::Equivalent, 1),
        "||" => (Binary::Or, 2),
        "&&" => (Binary::And, 3),
        "until" => (Binary::Until, UNTIL),
        "weakuntil" => (Binary::WeakUntil, UNTIL),
        "release" => (Binary::Release, UNTIL),
        "|" => (Binary::BitOr, 5),
        "^" => (Binary::BitXor, 6),
        "&" => (Binary::BitAnd, 7),
        "==" => (Binary::Equal, 8),
        "!=" => (Binary::NotEqual, 8),
        "<" => (Binary::Less, 9),
        "<=" => (Binary::LessEqual, 9),
        ">" => (Binary::Greater, 9),
        ">=" => (Binary::GreaterEqual, 9),
        "<<" => (Binary::ShiftLeft, 10),
        ">>" => (Binary::ShiftRight, 10),
        "+" => (Binary::Add, 11),
        "-" => (Binary::Subtract, 11),
        "*" => (Binary::Multiply, 12),
        "/" => (Binary::Divide, 12),
        "%" => (Binary::Remainder, 12),
        _ => return None,
    })
}
