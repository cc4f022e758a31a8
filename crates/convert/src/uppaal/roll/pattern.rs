//! Code with holes for its numbers. Copies that differ only in those share a skeleton.

use crate::code::{Code, Level};

/// No name or operator has these characters.
const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

/// A number that another copy may have another value for. Each of `names` stands for it here.
pub fn hole(value: i32, names: &[&str]) -> Code {
    let level = if value < 0 { Level::Prefix } else { Level::Atom };
    Code::new(format!("{OPEN}{value} {}{CLOSE}", names.join(" ")), level)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hole {
    pub value: i32,
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The text before each hole, and then that after the last.
    pub skeleton: Vec<String>,
    pub holes: Vec<Hole>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let mut pattern = Self { skeleton: Vec::new(), holes: Vec::new() };
        for (position, piece) in text.split([OPEN, CLOSE]).enumerate() {
            if position % 2 == 0 {
                pattern.skeleton.push(piece.to_owned());
                continue;
            }
            let mut words = piece.split_whitespace();
            let value = words.next().and_then(|it| it.parse().ok()).expect("a hole has a number");
            pattern.holes.push(Hole { value, names: words.map(str::to_owned).collect() });
        }
        pattern
    }

    /// The text with `filling(position)` in each hole. A filling binds at least as a sum does.
    pub fn fill(&self, mut filling: impl FnMut(usize) -> Code) -> String {
        let mut text = self.skeleton[0].clone();
        for (position, after) in self.skeleton[1..].iter().enumerate() {
            let is_last = position + 1 == self.holes.len();
            let is_alone = opens(&text) && (closes(after) || after.is_empty() && is_last);
            let least = match self.holes[position].value {
                _ if is_alone => Level::Sum,
                ..0 => Level::Prefix,
                _ => Level::Atom,
            };
            text.extend([&filling(position).at_least(least), after.as_str()]);
        }
        text
    }
}

/// The names that stand for the number at `position` in all of `patterns`.
pub fn common_names<'a>(patterns: &[&'a Pattern], position: usize) -> Vec<&'a str> {
    let names = patterns[0].holes[position].names.iter();
    let is_common =
        |name: &&String| patterns.iter().all(|it| it.holes[position].names.contains(name));
    names.filter(is_common).map(String::as_str).collect()
}

/// Whether a sum after `text` needs no brackets on that account.
fn opens(text: &str) -> bool {
    text.is_empty()
        || ["(", "[", "{", ", ", "= ", " < ", " > ", "return "].iter().any(|it| text.ends_with(it))
}

fn closes(text: &str) -> bool {
    text.starts_with([')', ']', '}', ',', ';', '\n'])
        || [" && ", " || ", " == ", " != ", " < ", " <= ", " > ", " >= "]
            .iter()
            .any(|it| text.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_gets_brackets_only_beside_a_tighter_operator() {
        let pattern = Pattern::new(&format!("a[{0}] * {0} == {0}", hole(1, &[])));
        let sum = |_| Code::new("id + 1", Level::Sum);
        assert_eq!(pattern.fill(sum), "a[id + 1] * (id + 1) == id + 1");
    }
}
