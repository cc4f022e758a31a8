//! The conditions of `#if` and `#elif`: C's integer expressions, in 64 bits.

use tockwise_ir::{Diagnostic, Span};
use tockwise_query::limits;
use tockwise_query::syntax::too_deep;

use super::token::{Kind, Token};
use super::{Outcome, operator};
use crate::ast::Binary;

/// Whether `tokens`, whose macros have been expanded, are other than zero.
pub fn holds(tokens: &[Token], line: Span) -> Outcome<bool> {
    let mut reader = Reader { rest: tokens, line, depth: 0 };
    let value = reader.conditional(true)?;
    if reader.rest.is_empty() { Ok(value.number != 0) } else { Err(reader.expected("an operator")) }
}

#[derive(Clone, Copy)]
struct Value {
    /// Within the range of its type.
    number: i128,
    unsigned: bool,
}

impl Value {
    fn new(number: i128, unsigned: bool) -> Self {
        let number = if unsigned { i128::from(number as u64) } else { i128::from(number as i64) };
        Self { number, unsigned }
    }

    fn truth(holds: bool) -> Self {
        Self::new(holds.into(), false)
    }
}

/// Its methods take `live`, which is false in an operand whose value does not matter.
struct Reader<'a> {
    rest: &'a [Token],
    line: Span,
    depth: u32,
}

impl Reader<'_> {
    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.rest.first().map_or("the end of the line".to_owned(), Token::quoted);
        Diagnostic::error(self.line, format!("expected {what} in this condition, found {found}"))
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest.first().is_some_and(|next| next.is(text)) && self.rest.split_off_first().is_some()
    }

    fn require(&mut self, text: &str) -> Outcome<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn nested(
        &mut self,
        read: fn(&mut Self, bool) -> Outcome<Value>,
        live: bool,
    ) -> Outcome<Value> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.line));
        }
        self.depth += 1;
        read(self, live).inspect(|_| self.depth -= 1)
    }

    fn conditional(&mut self, live: bool) -> Outcome<Value> {
        let test = self.binding_above(0, live)?;
        if !self.take("?") {
            return Ok(test);
        }
        let then = self.nested(Self::conditional, live && test.number != 0)?;
        self.require(":")?;
        let otherwise = self.nested(Self::conditional, live && test.number == 0)?;
        let chosen = if test.number != 0 { then } else { otherwise };
        Ok(Value::new(chosen.number, then.unsigned || otherwise.unsigned))
    }

    fn binding_above(&mut self, floor: u8, live: bool) -> Outcome<Value> {
        let mut left = self.operand(live)?;
        while let [next, rest @ ..] = self.rest
            && next.kind == Kind::Punctuation
            && let Some((operator, level)) = operator::binary(&next.text)
            && level > floor
        {
            self.rest = rest;
            let decided = operator == if left.number == 0 { Binary::And } else { Binary::Or };
            let right = self.binding_above(level, live && !decided)?;
            left = match apply(operator, left, right) {
                Some(value) => value,
                None if live => {
                    return Err(Diagnostic::error(self.line, "this condition divides by zero"));
                }
                None => left,
            };
        }
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Outcome<Value> {
        if self.take("(") {
            let value = self.nested(Self::conditional, live)?;
            return self.require(")").map(|()| value);
        }
        if let Some(prefix) = ["-", "+", "~", "!", "!!"].into_iter().find(|text| self.take(text)) {
            let Value { number, unsigned } = self.nested(Self::operand, live)?;
            return Ok(match prefix {
                "-" => Value::new(-number, unsigned),
                "+" => Value::new(number, unsigned),
                "~" => Value::new(!number, unsigned),
                _ => Value::truth((number == 0) == (prefix == "!")),
            });
        }
        let value = self.rest.first().and_then(literal).ok_or_else(|| self.expected("a number"))?;
        self.rest = &self.rest[1..];
        Ok(value)
    }
}

/// None for a division by zero.
fn apply(operator: Binary, left: Value, right: Value) -> Option<Value> {
    let unsigned = left.unsigned || right.unsigned;
    let [a, b] = [left, right].map(|value| Value::new(value.number, unsigned).number);
    let number = |number| Value::new(number, unsigned);
    Some(match operator {
        Binary::Multiply => number(a.wrapping_mul(b)),
        Binary::Divide => number(a.checked_div(b)?),
        Binary::Remainder => number(a.checked_rem(b)?),
        Binary::Add => number(a + b),
        Binary::Subtract => number(a - b),
        Binary::ShiftLeft | Binary::ShiftRight => {
            let places = right.number.abs().min(64);
            let leftwards = (operator == Binary::ShiftLeft) == (right.number >= 0);
            let shifted = if leftwards { left.number << places } else { left.number >> places };
            Value::new(shifted, left.unsigned)
        }
        Binary::BitAnd => number(a & b),
        Binary::BitXor => number(a ^ b),
        Binary::BitOr => number(a | b),
        Binary::Less => Value::truth(a < b),
        Binary::LessEqual => Value::truth(a <= b),
        Binary::Greater => Value::truth(a > b),
        Binary::GreaterEqual => Value::truth(a >= b),
        Binary::Equal => Value::truth(a == b),
        Binary::NotEqual => Value::truth(a != b),
        Binary::And => Value::truth(a != 0 && b != 0),
        Binary::Or => Value::truth(a != 0 || b != 0),
        _ => unreachable!("the other operators are words"),
    })
}

fn literal(token: &Token) -> Option<Value> {
    match token.kind {
        // A name that is no macro counts as zero, even `true`.
        Kind::Word => Some(Value::truth(false)),
        Kind::Character if token.is("'\\0'") => Some(Value::truth(false)),
        Kind::Character => token.character().map(|code| Value::new(code.into(), false)),
        Kind::Number => {
            let text = token.text.to_ascii_lowercase();
            let digits = text.trim_end_matches(['u', 'l']);
            let (digits, radix) = match digits.split_at_checked(2) {
                Some(("0x", digits)) => (digits, 16),
                Some(("0b", digits)) => (digits, 2),
                _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
            };
            let number = u64::from_str_radix(digits, radix).ok()?;
            Some(Value::new(number.into(), text.contains('u') || i64::try_from(number).is_err()))
        }
        _ => None,
    }
}
