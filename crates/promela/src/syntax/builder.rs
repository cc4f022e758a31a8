//! Runs the grammar, and leads from what it matched back to the user's tokens.

use pest::Parser;
use pest::iterators::Pairs;
use tockwise_ir::{Diagnostic, Span};

use super::error::syntax_error;
use super::layout::{Layout, Piece, quote, span_of};
use crate::ast::Name;
use crate::preprocess::{Outcome, Token};
pub use grammar::Rule;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/promela.pest"]
    pub struct Grammar;
}

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Turns the pairs of one parse into trees.
pub struct Builder<'a> {
    layout: &'a Layout<'a>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a `typedef` has taken the name `clock`.
    pub clock_is_typedef: bool,
    /// The levels of the tallest expression in the part of an expression that is being built.
    pub height: u32,
    /// The temporal prefixes whose operands are being built within each other, without brackets.
    pub widening: u32,
}

/// Parses `tokens`, whose text stops at `end`, as `rule`. Gives the tree and what was noticed.
pub fn build<T>(
    rule: Rule,
    tokens: &[Token],
    proctypes: &[String],
    end: Span,
    tree: impl for<'a> FnOnce(&mut Builder<'a>, Pairs<'a, Rule>) -> Outcome<T>,
) -> Outcome<(T, Vec<Diagnostic>)> {
    let mut layout = Layout::new(tokens, proctypes)?;
    let warnings = std::mem::take(&mut layout.diagnostics);
    let pairs = grammar::Grammar::parse(rule, &layout.text)
        .map_err(|error| syntax_error(&layout, &error, end))?;
    let mut builder =
        Builder { layout: &layout, warnings, clock_is_typedef: false, height: 0, widening: 0 };
    Ok((tree(&mut builder, pairs)?, builder.warnings))
}

pub fn name(token: &Token) -> Name {
    Name { text: token.text.to_string(), span: token.span }
}

/// The first token of `pair`, as the grammar spells it.
pub fn keyword<'a>(pair: &Pair<'a>) -> &'a str {
    pair.as_str().split(' ').next().unwrap_or_default()
}

impl<'a> Builder<'a> {
    pub fn pieces(&self, pair: &Pair) -> &'a [Piece<'a>] {
        self.pieces_from(pair, pair)
    }

    pub fn pieces_from(&self, first: &Pair, last: &Pair) -> &'a [Piece<'a>] {
        self.layout.pieces_in(first.as_span().start()..last.as_span().end())
    }

    /// The tokens from after `pair` to the end of the braces around it.
    pub fn rest_of_block(&self, pair: &Pair) -> &'a [Piece<'a>] {
        let rest = &self.layout.pieces[self.layout.index(pair.as_span().end())..];
        let mut depth = 0;
        let is_end = |piece: &Piece| {
            if !piece.implied {
                depth += i32::from(piece.token.is("{")) - i32::from(piece.token.is("}"));
            }
            depth < 0
        };
        &rest[..rest.iter().position(is_end).unwrap_or(rest.len())]
    }

    /// The first token of `pair`.
    pub fn token(&self, pair: &Pair) -> &'a Token {
        self.layout.pieces[self.layout.index(pair.as_span().start())].token
    }

    pub fn name(&self, pair: &Pair) -> Name {
        name(self.token(pair))
    }

    pub fn span(&self, pair: &Pair) -> Span {
        span_of(self.pieces(pair))
    }

    pub fn text(&self, pair: &Pair) -> String {
        quote(self.pieces(pair))
    }

    /// Builds each part of `pair` that `rule` matched.
    pub fn each<T>(
        &mut self,
        pair: &Pair<'a>,
        rule: Rule,
        build: impl Fn(&mut Self, Pair<'a>) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        tockwise_query::syntax::children(pair, rule).map(|part| build(self, part)).collect()
    }
}
