//! From text to the trees of [`crate::ast`].

mod declaration;
mod statement;
mod template;

use std::ops::Range;
use std::rc::Rc;

use pest::Parser;
use tockwise_ir::{Diagnostic, Span};
use tockwise_query::ast::{Binder, Declarator, Expression, Name, TypeSpec};
use tockwise_query::syntax::{
    Binding, Parsed, Reader, child, children, next, syntax_error, too_deep,
};
use tockwise_query::{Excerpt, limits};

use crate::ast::{Conjunction, Document, Local, Parameter, Synchronisation};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/expression.pest"]
    #[grammar = "grammars/uppaal.pest"]
    pub struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Reads the texts of one model, and works out from them which version's syntax it is in.
pub struct Syntax {
    reader: Reader,
    /// It has met something that only version 3 has.
    old: bool,
    /// It has met something that version 3 lacks.
    modern: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Syntax {
    pub fn new(binding: Binding) -> Self {
        Self { reader: Reader::new(binding), old: false, modern: false, diagnostics: Vec::new() }
    }

    pub fn is_modern(&self) -> bool {
        self.modern
    }

    pub fn binding_of_version(&self) -> Binding {
        let old = self.old || self.reader.saw_old_operator;
        if old && !self.modern { Binding::Loose } else { Binding::Tight }
    }

    /// Whether the other binding would have given other trees.
    pub fn binding_matters(&self) -> bool {
        !self.reader.warnings.is_empty()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Keeps the error of a failed parse, so that reading can go on.
    pub fn recover<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        parsed.map_err(|error| self.report(error)).ok()
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.append(&mut self.reader.warnings);
        self.diagnostics
    }

    /// Adds global declarations and perhaps a system line to `document`.
    pub fn model(&mut self, text: &Rc<Excerpt>, document: &mut Document) -> Parsed<()> {
        self.each(Rule::whole_model, text, |builder, pair| builder.global(pair, document)).map(drop)
    }

    pub fn locals(&mut self, text: &Rc<Excerpt>) -> Parsed<Vec<Local>> {
        self.each(Rule::whole_locals, text, |builder, pair| builder.local(&only(pair)))
    }

    pub fn parameters(&mut self, text: &Rc<Excerpt>) -> Parsed<Vec<Parameter>> {
        self.optional(Rule::whole_parameters, text, Builder::parameters)
            .map(Option::unwrap_or_default)
    }

    pub fn selects(&mut self, text: &Rc<Excerpt>) -> Parsed<Vec<Binder>> {
        self.optional(Rule::whole_selects, text, Builder::selects).map(Option::unwrap_or_default)
    }

    pub fn update(&mut self, text: &Rc<Excerpt>) -> Parsed<Vec<Expression>> {
        self.optional(Rule::whole_expressions, text, Builder::expressions)
            .map(Option::unwrap_or_default)
    }

    pub fn conjunction(&mut self, text: &Rc<Excerpt>) -> Parsed<Option<Conjunction>> {
        self.optional(Rule::whole_expressions, text, Builder::conjunction)
    }

    pub fn synchronisation(&mut self, text: &Rc<Excerpt>) -> Parsed<Option<Synchronisation>> {
        self.optional(Rule::whole_sync, text, Builder::synchronisation)
    }

    /// Builds the one part of a text, unless that is blank.
    fn optional<'a, T>(
        &'a mut self,
        rule: Rule,
        text: &'a Rc<Excerpt>,
        build: fn(&mut Builder<'a>, &Pair) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        Ok(self.each(rule, text, build)?.pop())
    }

    fn each<'a, T>(
        &'a mut self,
        rule: Rule,
        text: &'a Rc<Excerpt>,
        mut build: impl FnMut(&mut Builder<'a>, &Pair) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let pairs = Grammar::parse(rule, text.text())
            .map_err(|error| syntax_error(text, 0..text.text().len(), &error))?;
        let mut builder = Builder { syntax: self, text, depth: 0 };
        pairs
            .filter(|pair| pair.as_rule() != Rule::EOI)
            .map(|pair| build(&mut builder, &pair))
            .collect()
    }
}

/// Turns the pairs of one text into trees.
struct Builder<'a> {
    syntax: &'a mut Syntax,
    text: &'a Rc<Excerpt>,
    depth: u32,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair) -> Span {
        self.text.span(range(pair))
    }

    fn name(&self, pair: &Pair) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair) }
    }

    fn names(&self, parent: &Pair) -> Vec<Name> {
        children(parent, Rule::name).map(|name| self.name(&name)).collect()
    }

    fn first_name(&self, parent: &Pair) -> Name {
        self.name(&child(parent, Rule::name))
    }

    fn expression(&mut self, pair: &Pair) -> Parsed<Expression> {
        self.syntax.reader.expression(self.text, range(pair))
    }

    fn expressions(&mut self, parent: &Pair) -> Parsed<Vec<Expression>> {
        self.all(parent, Rule::expression, Self::expression)
    }

    /// The type within `parent`.
    fn type_of(&mut self, parent: &Pair) -> Parsed<TypeSpec> {
        self.syntax.reader.type_spec(self.text, range(&child(parent, Rule::type_spec)))
    }

    fn declarator(&mut self, pair: &Pair) -> Parsed<Declarator> {
        self.syntax.reader.declarator(self.text, range(pair))
    }

    fn binder(&mut self, pair: &Pair) -> Parsed<Binder> {
        Ok(Binder { name: self.first_name(pair), domain: self.type_of(pair)? })
    }

    /// Builds each part of `parent` that `rule` matched.
    fn all<T>(
        &mut self,
        parent: &Pair,
        rule: Rule,
        build: fn(&mut Self, &Pair) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        children(parent, rule).map(|pair| build(self, &pair)).collect()
    }

    /// Builds the part of `parent` that `rule` matched, if it has one.
    fn maybe<T>(
        &mut self,
        parent: &Pair,
        rule: Rule,
        build: fn(&mut Self, &Pair) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        Ok(self.all(parent, rule, build)?.pop())
    }

    /// The comma-separated list within `parent`, or an empty one.
    fn list(&mut self, parent: &Pair) -> Parsed<Vec<Expression>> {
        self.maybe(parent, Rule::expressions, Self::expressions).map(Option::unwrap_or_default)
    }

    fn nested<T>(&mut self, pair: &Pair, build: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.span(pair)));
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }
}

fn range(pair: &Pair) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}

/// The part of a rule that is a choice of others.
fn only<'a>(pair: &Pair<'a>) -> Pair<'a> {
    next(&mut pair.clone().into_inner())
}

fn has(parent: &Pair, rule: Rule) -> bool {
    children(parent, rule).next().is_some()
}
