//! Legal, unique names that stay close to the originals.

use std::collections::{HashMap, HashSet};

/// Hands out the names of one scope. A clone is a nested scope that shadows nothing.
#[derive(Clone, Debug, Default)]
pub struct Namer {
    taken: HashSet<String>,
    /// The last number that each stem was given, so that many equal wishes take linear time.
    numbers: HashMap<String, u32>,
}

impl Namer {
    /// A scope in which the words of `reserved`, separated by white space, are taken.
    pub fn new(reserved: &str) -> Self {
        let taken = reserved.split_whitespace().map(str::to_owned).collect();
        Self { taken, numbers: HashMap::new() }
    }

    /// Whether `name` is reserved or has been handed out.
    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Keeps `name` from being handed out, and tells whether it was free.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_owned())
    }

    /// A free [identifier] like `wish`: that itself, else with `_2`, `_3` and so on.
    pub fn claim(&mut self, wish: &str) -> String {
        let stem = identifier(wish);
        let mut name = stem.clone();
        while !self.reserve(&name) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// A name for each wish. Those that can be kept as they are choose first.
    pub fn claim_all(&mut self, wishes: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
        let keep = |wish: &str| is_identifier(wish) && self.reserve(wish);
        let wishes: Vec<_> = wishes.into_iter().collect();
        let kept: Vec<bool> = wishes.iter().map(AsRef::as_ref).map(keep).collect();
        let name = |(wish, kept): (&str, _)| if kept { wish.to_owned() } else { self.claim(wish) };
        wishes.iter().map(AsRef::as_ref).zip(kept).map(name).collect()
    }
}

/// Whether `name` is an identifier of C.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_character)
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `name` as an identifier of C: `Train(2).queue[-1]` becomes `Train_2_queue_m1`.
pub fn identifier(name: &str) -> String {
    let name = name.replace("(-", "(m").replace("[-", "[m").replace(",-", ",m");
    let words: Vec<_> = name.split(|c| !is_word_character(c)).filter(|it| !it.is_empty()).collect();
    let joined = words.join("_");
    if is_identifier(&joined) { joined } else { format!("n{joined}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_becomes_underscores_and_a_name_starts_with_a_letter() {
        let names = ["Train(2).queue[-1]", "(dormant)", "12:3", "å", "_x"].map(identifier);
        assert_eq!(names, ["Train_2_queue_m1", "dormant", "n12_3", "n", "_x"]);
    }

    #[test]
    fn a_legal_name_is_kept_even_if_an_earlier_wish_would_become_it() {
        let names = Namer::new("if int").claim_all(["a.b", "a_b", "int", "int_2"]);
        assert_eq!(names, ["a_b_2", "a_b", "int_3", "int_2"]);
    }
}
