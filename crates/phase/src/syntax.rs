//! From the text of a `.dc` file to its declarations.

use pest::Parser;
use pest::iterators::Pair;
use tockwise_ir::Span;
use tockwise_query::Excerpt;
use tockwise_query::ast::{Expression, Name, Part};
use tockwise_query::syntax::{Parsed, Reader, child, children, next, syntax_error};

use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/expression.pest"]
    #[grammar = "grammars/phase.pest"]
    pub struct Grammar;
}

#[derive(Default)]
pub struct File {
    pub observables: Vec<(Vec<Name>, SortSpec)>,
    pub parameters: Vec<Name>,
    pub assumptions: Vec<Expression>,
    pub components: Vec<Component>,
}

pub enum SortSpec {
    Bool,
    Named(Vec<Name>),
    Int(Option<Box<[Expression; 2]>>),
    Real,
}

/// A formula or an automaton.
pub struct Component {
    pub name: Name,
    pub role: Role,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Role {
    Premise,
    /// `requirement` or `counterexample`.
    Requirement,
}

pub enum Body {
    Formula(Vec<Part>),
    Automaton(Drawing),
}

#[derive(Default)]
pub struct Drawing {
    pub phases: Vec<Phase>,
    pub scopes: Vec<ClockScope>,
    pub edges: Vec<(Name, Name)>,
}

pub struct Phase {
    pub name: Name,
    pub initial: bool,
    pub assertion: Expression,
}

/// `clock c in interval over phases`, or the `for interval` of one phase, which has no name.
pub struct ClockScope {
    pub name: Option<Name>,
    pub interval: Interval,
    pub phases: Vec<Name>,
}

pub struct Interval {
    pub low: End,
    pub high: End,
    pub span: Span,
}

pub struct End {
    pub value: Expression,
    pub closed: bool,
}

/// The expression that is all of `text`.
pub fn expression(text: &Excerpt) -> Parsed<Expression> {
    Reader::default().expression(text, 0..text.text().len())
}

pub fn file(text: &Excerpt) -> Parsed<File> {
    let pairs = Grammar::parse(Rule::file, text.text())
        .map_err(|error| syntax_error(text, 0..text.text().len(), &error))?;
    let source = Source(text);
    let mut file = File::default();
    for declaration in pairs.filter(|pair| pair.as_rule() == Rule::declaration) {
        let pair = next(&mut declaration.into_inner());
        match pair.as_rule() {
            Rule::observables => {
                file.observables
                    .push((source.names(&child(&pair, Rule::names)), source.sort(&pair)?));
            }
            Rule::parameters => file.parameters.extend(source.names(&child(&pair, Rule::names))),
            Rule::assumption => {
                file.assumptions.push(source.expression(&child(&pair, Rule::expression))?);
            }
            _ => file.components.push(source.component(&pair)?),
        }
    }
    Ok(file)
}

fn has(pair: &Pair<Rule>, rule: Rule) -> bool {
    children(pair, rule).next().is_some()
}

fn range(pair: &Pair<Rule>) -> std::ops::Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}

struct Source<'a>(&'a Excerpt);

impl Source<'_> {
    /// The names directly within `pair`.
    fn names(&self, pair: &Pair<Rule>) -> Vec<Name> {
        let parts = pair.clone().into_inner();
        parts
            .filter(|part| matches!(part.as_rule(), Rule::name | Rule::word))
            .map(|part| Name { text: part.as_str().to_owned(), span: self.0.span(range(&part)) })
            .collect()
    }

    fn first_name(&self, pair: &Pair<Rule>) -> (Name, Vec<Name>) {
        let mut names = self.names(pair);
        (names.remove(0), names)
    }

    fn expression(&self, pair: &Pair<Rule>) -> Parsed<Expression> {
        Reader::default().expression(self.0, range(pair))
    }

    fn two_expressions(&self, pair: &Pair<Rule>) -> Parsed<Option<[Expression; 2]>> {
        let all = children(pair, Rule::expression).map(|part| self.expression(&part));
        Ok(all.collect::<Parsed<Vec<_>>>()?.try_into().ok())
    }

    fn sort(&self, declaration: &Pair<Rule>) -> Parsed<SortSpec> {
        Ok(if let Some(values) = children(declaration, Rule::names).nth(1) {
            SortSpec::Named(self.names(&values))
        } else if let Some(integers) = children(declaration, Rule::integer_type).next() {
            SortSpec::Int(self.two_expressions(&integers)?.map(Box::new))
        } else if has(declaration, Rule::bool_word) {
            SortSpec::Bool
        } else {
            SortSpec::Real
        })
    }

    fn component(&self, pair: &Pair<Rule>) -> Parsed<Component> {
        let is_premise = has(pair, Rule::formula_word) || has(pair, Rule::automaton_word);
        let body = match children(pair, Rule::formula_body).next() {
            Some(body) => Body::Formula(Reader::default().countertrace(self.0, range(&body))?),
            None => Body::Automaton(self.drawing(pair)?),
        };
        let role = if is_premise { Role::Premise } else { Role::Requirement };
        Ok(Component { name: self.first_name(pair).0, role, body })
    }

    fn drawing(&self, pair: &Pair<Rule>) -> Parsed<Drawing> {
        let mut drawing = Drawing::default();
        for item in pair.clone().into_inner() {
            let rule = item.as_rule();
            if !matches!(rule, Rule::phase | Rule::clock | Rule::edge) {
                continue;
            }
            let (name, others) = self.first_name(&item);
            if let Some(interval) = children(&item, Rule::interval).next() {
                let (name, phases) = match rule {
                    Rule::clock => (Some(name.clone()), others.clone()),
                    _ => (None, vec![name.clone()]),
                };
                drawing.scopes.push(ClockScope {
                    name,
                    interval: self.interval(&interval)?,
                    phases,
                });
            }
            if rule == Rule::phase {
                let assertion = self.expression(&child(&item, Rule::expression))?;
                drawing.phases.push(Phase {
                    name,
                    initial: has(&item, Rule::initial_word),
                    assertion,
                });
            } else if rule == Rule::edge {
                drawing.edges.extend(others.into_iter().map(|target| (name.clone(), target)));
            }
        }
        Ok(drawing)
    }

    fn interval(&self, pair: &Pair<Rule>) -> Parsed<Interval> {
        let [low, high] = self.two_expressions(pair)?.expect("an interval has two ends");
        Ok(Interval {
            low: End { value: low, closed: pair.as_str().starts_with('[') },
            high: End { value: high, closed: has(pair, Rule::close_bracket) },
            span: self.0.span(range(pair)),
        })
    }
}
