//! The parser, with its trees and errors placed in their file.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use tockwise_ir::{Diagnostic, FileId, Sources, Span};

#[derive(pest_derive::Parser)]
#[grammar = "../tchecker.pest"]
struct Grammar;

/// The deepest nesting of brackets and blocks. The parser recurses on them.
const MOST_NESTING: usize = 100;

/// A stretch of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text<'a> {
    pub source: &'a str,
    file: FileId,
    offset: usize,
}

impl<'a> Text<'a> {
    pub fn whole(sources: &'a Sources, file: FileId) -> Self {
        Self { source: &sources.file(file).text, file, offset: 0 }
    }

    pub fn span(self) -> Span {
        Span::new(self.file, self.offset..self.offset + self.source.len())
    }

    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        Self { offset: self.offset + range.start, source: &self.source[range], ..self }
    }

    pub fn after(self, len: usize) -> Self {
        self.slice(len..self.source.len())
    }

    pub fn trim(self) -> Self {
        let start = self.source.len() - self.source.trim_start().len();
        self.slice(start..start + self.source.trim().len())
    }

    /// The word or the single character that it starts with, unless its line ends there.
    pub fn first_token(self) -> Self {
        let word = self.source.find(|c| !is_name_part(c)).unwrap_or(self.source.len());
        let other = self.source.chars().next().filter(|c| !matches!(c, '\r' | '\n'));
        self.slice(0..word.max(other.map_or(0, char::len_utf8)))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    pub fn integer(self) -> Result<i32, Diagnostic> {
        self.source.parse().map_err(|_| self.error("this number does not fit in 32 bits"))
    }

    /// The longest start of the text that is a `rule`.
    pub fn parse(self, rule: Rule) -> Result<Node<'a>, Diagnostic> {
        match Grammar::parse(rule, self.source) {
            Ok(mut pairs) => {
                let pair = pairs.next().expect("a rule that is not silent gives a pair");
                Ok(Node { pair, within: self })
            }
            Err(error) => {
                let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
                let expected = match &error.variant {
                    ErrorVariant::ParsingError { positives, .. } => alternatives(positives),
                    ErrorVariant::CustomError { message } => message.clone(),
                };
                let rest = self.after(at);
                let found = rest
                    .after(rest.source.len() - rest.source.trim_start_matches([' ', '\t']).len())
                    .first_token();
                Err(found.error(match found.source {
                    "" => format!("expected {expected}"),
                    token => format!("expected {expected}, found `{token}`"),
                }))
            }
        }
    }

    /// The value of an attribute as a `condition` or a `program`, without that wrapper.
    pub fn parse_code(self, rule: Rule) -> Result<Node<'a>, Diagnostic> {
        let (mut rest, mut depth) = (self, 0_usize);
        while !rest.source.is_empty() {
            let token = rest.first_token();
            // The `if` of `(if … else …)` has no `end`, and its bracket counts already.
            let is_term = || self.source[..token.offset - self.offset].trim_end().ends_with('(');
            match token.source.trim_start_matches(|c: char| c.is_ascii_digit()) {
                "if" if is_term() => {}
                "(" | "[" | "if" | "while" => depth += 1,
                ")" | "]" | "end" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MOST_NESTING {
                return Err(token.error(format!("this is nested more than {MOST_NESTING} deep")));
            }
            rest = rest.after(token.source.len().max(1));
        }
        Ok(self.parse(rule)?.parts().required())
    }
}

pub(crate) fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

/// A parsed piece of a file.
#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    pair: Pair<'a, Rule>,
    within: Text<'a>,
}

impl<'a> Node<'a> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    /// How many bytes it took, counting white space at its ends.
    pub fn len(&self) -> usize {
        self.pair.as_str().len()
    }

    pub fn text(&self) -> Text<'a> {
        let span = self.pair.as_span();
        self.within.slice(span.start()..span.end()).trim()
    }

    /// From its start to the end of `last`, which was parsed with it.
    pub fn through(&self, last: &Self) -> Text<'a> {
        self.within.slice(self.pair.as_span().start()..last.pair.as_span().end()).trim()
    }

    /// Its children, without punctuation.
    pub fn parts(&self) -> Parts<'a> {
        Parts { pairs: self.pair.clone().into_inner(), within: self.within }
    }
}

/// See [`Node::parts`].
#[derive(Clone)]
pub(crate) struct Parts<'a> {
    pairs: pest::iterators::Pairs<'a, Rule>,
    within: Text<'a>,
}

impl<'a> Parts<'a> {
    /// The next one, which the grammar guarantees.
    pub fn required(&mut self) -> Node<'a> {
        self.next().expect("the grammar requires this part")
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let pair = self.pairs.find(|pair| punctuation(pair.as_rule()).is_none())?;
        Some(Node { pair, within: self.within })
    }
}

/// What an error calls a token that carries no meaning of its own.
fn punctuation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::colon => "`:`",
        Rule::at => "`@`",
        Rule::semicolon => "`;`",
        Rule::equals => "`=`",
        Rule::close_paren => "`)`",
        Rule::close_bracket => "`]`",
        Rule::close_brace => "`}`",
        Rule::then_word => "`then`",
        Rule::else_word => "`else`",
        Rule::end_word => "`end`",
        Rule::do_word => "`do`",
        Rule::if_word => "`if`",
        Rule::while_word | Rule::local_word => "a statement",
        Rule::and => "an operator",
        Rule::line_end => "the end of the line",
        Rule::EOI => "the end of the attribute",
        _ => return None,
    })
}

/// `a, b or c`, for the rules that could have come next.
fn alternatives(rules: &[Rule]) -> String {
    let mut names: Vec<_> = rules
        .iter()
        .filter_map(|&rule| match rule {
            // These never come alone, and what they come with says enough.
            Rule::if_word | Rule::size | Rule::attributes | Rule::weak => None,
            Rule::name | Rule::attribute | Rule::participant | Rule::variable => Some("a name"),
            Rule::integer => Some("a number"),
            Rule::relation | Rule::additive | Rule::multiplicative => Some("an operator"),
            Rule::program
            | Rule::block
            | Rule::branch
            | Rule::repetition
            | Rule::local
            | Rule::nop
            | Rule::assignment => Some("a statement"),
            Rule::declaration
            | Rule::system
            | Rule::process
            | Rule::event
            | Rule::clock
            | Rule::int
            | Rule::location
            | Rule::edge
            | Rule::sync => Some("a declaration"),
            other => punctuation(other).or(Some("an expression")),
        })
        .collect();
    if names.contains(&"a statement") {
        names.retain(|&name| name != "an expression");
    }
    names.sort_unstable();
    names.dedup();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
