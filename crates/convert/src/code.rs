//! Printed expressions, which know when they need brackets.

use std::fmt;

/// How tightly an expression binds, from the loosest to the tightest. The order is C's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A quantifier, or anything else that needs brackets wherever it is an operand.
    Loosest,
    /// `=`
    Assignment,
    /// `?:`
    Conditional,
    /// `||`
    Or,
    /// `&&`
    And,
    /// `&`, `|`, `^`, shifts, `<?`, `>?` and `**`, whose order few readers know by heart.
    Exotic,
    /// `==`, `<` and their like.
    Comparison,
    /// `+` and `-`
    Sum,
    /// `*`, `/` and `%`
    Product,
    /// `!a`, `-a` and negative numbers.
    Prefix,
    /// A name, a number, a call, or anything in brackets.
    Atom,
}

/// The text of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// It, without outer brackets.
    pub text: String,
    /// How tightly its outermost operator binds.
    pub level: Level,
}

impl Code {
    /// A text whose outermost operator is of `level`.
    pub fn new(text: impl Into<String>, level: Level) -> Self {
        Self { text: text.into(), level }
    }

    /// A text that never needs brackets.
    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text, Level::Atom)
    }

    /// A number. The least has no literal, since its digits do not fit.
    pub fn number(value: i32) -> Self {
        match value {
            i32::MIN => Self::new(format!("{} - 1", value + 1), Level::Sum),
            _ if value < 0 => Self::new(value.to_string(), Level::Prefix),
            _ => Self::atom(value.to_string()),
        }
    }

    /// The text, in brackets unless it binds at least as tightly as `level`.
    pub fn at_least(self, level: Level) -> String {
        if self.level >= level { self.text } else { format!("({})", self.text) }
    }

    /// The text, in brackets unless it binds more tightly than `level`.
    pub fn above(self, level: Level) -> String {
        if self.level > level { self.text } else { format!("({})", self.text) }
    }

    /// `symbol operand`. Two prefixes are kept apart, since `--` and `!!` can be operators.
    pub fn prefix(symbol: &str, operand: Self) -> Self {
        Self::new(format!("{symbol}{}", operand.above(Level::Prefix)), Level::Prefix)
    }

    /// `left symbol right`, grouping to the left. Comparisons and exotic operators do not chain.
    pub fn infix(left: Self, symbol: &str, level: Level, right: Self) -> Self {
        let (mut text, right) = match level {
            Level::Exotic => (left.above(Level::Product), right.above(Level::Product)),
            Level::Comparison => (left.above(level), right.above(level)),
            Level::Assignment => (left.above(Level::Conditional), right.at_least(level)),
            _ => (left.at_least(level), right.above(level)),
        };
        text.extend([" ", symbol, " ", &right]);
        Self::new(text, level)
    }

    /// `parts` joined by `&&`, or none if there are none. One part stays as it is.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::chain(parts, " && ", Level::And)
    }

    /// `parts` joined by `||`, or none if there are none. One part stays as it is.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::chain(parts, " || ", Level::Or)
    }

    fn chain(parts: impl IntoIterator<Item = Self>, symbol: &str, level: Level) -> Option<Self> {
        let mut parts: Vec<_> = parts.into_iter().collect();
        if parts.len() < 2 {
            return parts.pop();
        }
        let operands: Vec<_> = parts.into_iter().map(|part| part.at_least(level)).collect();
        Some(Self::new(operands.join(symbol), level))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// `text` on one line, without control characters, and unable to end or extend a C comment.
pub fn comment_text(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ").replace("*/", "* /").replace("/*", "/ *");
    line.trim_end_matches(['\\', ' ']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_right_operand_of_a_subtraction_needs_brackets() {
        let minus = |left, right| Code::infix(left, "-", Level::Sum, right);
        let difference = || minus(Code::atom("a"), Code::number(-1));
        assert_eq!(minus(difference(), difference()).text, "a - -1 - (a - -1)");
        assert_eq!(Code::prefix("-", Code::number(-1)).text, "-(-1)");
    }

    #[test]
    fn a_comment_cannot_be_left_from_within() {
        assert_eq!(comment_text("a */*/ b\n\u{0}c \\"), "a * / * / b c");
    }
}
