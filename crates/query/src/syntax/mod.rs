//! From text to trees.
//!
//! A frontend's grammar includes `expression.pest` to find where each expression, type and
//! declarator ends, and hands that stretch to a [`Reader`].

mod duration;
mod error;
mod expression;
mod precedence;
mod query;
mod types;

use std::ops::Range;

use pest::iterators::{Pair, Pairs};
use pest::{Parser, RuleType};
use tockwise_ir::{Diagnostic, Span};

use crate::ast::{Declarator, Expression, Name, TypeSpec};
use crate::{Excerpt, limits};

pub use error::{syntax_error, too_deep};
pub(crate) use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/expression.pest"]
    #[grammar = "grammars/query.pest"]
    pub struct Grammar;
}

/// How tightly `not`, `and`, `or` and `imply` bind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// As `!`, `&&` and `||` do.
    #[default]
    Tight,
    /// More loosely than any other operator, as in UPPAAL 3.
    Loose,
}

/// Reads the parts of texts, and keeps what it noticed on the way.
#[derive(Debug, Default)]
pub struct Reader {
    binding: Binding,
    /// One for each expression that the other [`Binding`] would read differently.
    pub warnings: Vec<Diagnostic>,
    /// Whether it has met `=<` or `=>`, which only UPPAAL 3 has.
    pub saw_old_operator: bool,
}

impl Reader {
    /// A reader for texts with this binding.
    pub fn new(binding: Binding) -> Self {
        Self { binding, ..Self::default() }
    }

    /// The expression in `range`.
    pub fn expression(&mut self, text: &Excerpt, range: Range<usize>) -> Parsed<Expression> {
        let (mut builder, pair) = self.parse(Rule::whole_expression, text, range)?;
        builder.checked_expression(pair)
    }

    /// The type in `range`.
    pub fn type_spec(&mut self, text: &Excerpt, range: Range<usize>) -> Parsed<TypeSpec> {
        let (mut builder, pair) = self.parse(Rule::whole_type, text, range)?;
        builder.type_spec(pair)
    }

    /// The name and dimensions in `range`.
    pub fn declarator(&mut self, text: &Excerpt, range: Range<usize>) -> Parsed<Declarator> {
        let (mut builder, pair) = self.parse(Rule::whole_declarator, text, range)?;
        builder.declarator(pair)
    }

    fn parse<'a>(
        &'a mut self,
        rule: Rule,
        text: &'a Excerpt,
        range: Range<usize>,
    ) -> Parsed<(Builder<'a>, Pair<'a, Rule>)> {
        let offset = range.start;
        let mut pairs = Grammar::parse(rule, &text.text()[range.clone()])
            .map_err(|error| syntax_error(text, range, &error))?;
        let builder = Builder {
            binding: self.binding,
            reader: self,
            text,
            offset,
            depth: 0,
            saw_word_operator: false,
        };
        Ok((builder, next(&mut pairs)))
    }
}

/// A tree, or the first fault in its text.
pub type Parsed<T> = Result<T, Diagnostic>;

/// Turns the pairs of one parse into a tree.
struct Builder<'a> {
    reader: &'a mut Reader,
    text: &'a Excerpt,
    /// Where in `text` the parse began.
    offset: usize,
    binding: Binding,
    depth: u32,
    saw_word_operator: bool,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = self.offset + pair.as_span().start();
        self.text.span(start..start + pair.as_str().trim_end().len())
    }

    fn name(&self, pair: &Pair<Rule>) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair) }
    }

    fn nested<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }
}

/// The next pair, where the grammar guarantees one.
pub fn next<'a, R: RuleType>(pairs: &mut Pairs<'a, R>) -> Pair<'a, R> {
    pairs.next().expect("the grammar guarantees this part")
}

/// The parts of `pair` that `rule` matched.
pub fn children<'a, R: RuleType>(
    pair: &Pair<'a, R>,
    rule: R,
) -> impl Iterator<Item = Pair<'a, R>> + use<'a, R> {
    pair.clone().into_inner().filter(move |part| part.as_rule() == rule)
}

/// The first part of `pair` that `rule` matched, where the grammar guarantees one.
pub fn child<'a, R: RuleType>(pair: &Pair<'a, R>, rule: R) -> Pair<'a, R> {
    children(pair, rule).next().expect("the grammar guarantees this part")
}
