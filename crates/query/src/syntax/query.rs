//! Builds queries, and names the kinds that Tockwise does not answer.

use pest::Parser;
use pest::iterators::Pair;
use tockwise_ir::{Diagnostic, Direction};

use super::duration::with_forms;
use super::{Builder, Grammar, Parsed, Reader, Rule, child, children, next};
use crate::Excerpt;
use crate::ast::{Expression, Path, Query};

impl Reader {
    /// The query that is all of `text`.
    pub fn query(&mut self, text: &Excerpt) -> Parsed<Query> {
        match self.parse(Rule::whole_query, text, 0..text.text().len()) {
            Ok((mut builder, pair)) => builder.query(&next(&mut pair.into_inner())),
            Err(error) if Grammar::parse(Rule::duration_start, text.text()).is_ok() => {
                Err(with_forms(error))
            }
            Err(error) => Err(foreign_query(text).unwrap_or(error)),
        }
    }
}

impl Builder<'_> {
    fn query(&mut self, pair: &Pair<Rule>) -> Parsed<Query> {
        let parts = children(pair, Rule::expression).map(|part| self.checked_expression(part));
        let mut parts = parts.collect::<Parsed<Vec<_>>>()?;
        Ok(match pair.as_rule() {
            Rule::path_query => {
                Query::Path(path_kind(child(pair, Rule::path_quantifier).as_str()), parts.remove(0))
            }
            Rule::leads_to => Query::LeadsTo {
                trigger: parts.remove(0),
                deadline: self.option(pair, Rule::deadline)?,
                response: parts.remove(0),
            },
            Rule::measure => Query::Measure {
                direction: match child(pair, Rule::direction).as_str() {
                    "sup" => Direction::Supremum,
                    _ => Direction::Infimum,
                },
                among: self.option(pair, Rule::among)?,
                quantities: parts,
            },
            Rule::duration => {
                Query::Countertrace(self.countertrace(&child(pair, Rule::duration_formula))?)
            }
            _ => Query::Ltl(parts.remove(0)),
        })
    }

    /// The expression within the optional part `rule`.
    fn option(&mut self, pair: &Pair<Rule>, rule: Rule) -> Parsed<Option<Expression>> {
        let part = children(pair, rule).next();
        part.map(|part| self.checked_expression(child(&part, Rule::expression))).transpose()
    }
}

fn path_kind(quantifier: &str) -> Path {
    match crate::excerpt::one_line(quantifier).replace(' ', "").as_str() {
        "E<>" => Path::Reachable,
        "A[]" => Path::Invariant,
        "E[]" => Path::PotentiallyAlways,
        "A<>" => Path::Inevitable,
        _ => Path::Recurrent,
    }
}

fn foreign_query(text: &Excerpt) -> Option<Diagnostic> {
    let pair = Grammar::parse(Rule::foreign_query, text.text()).ok()?.next()?;
    let kind = match pair.as_rule() {
        Rule::probability => "statistical queries (`Pr`)",
        Rule::simulation => "statistical queries (`simulate`)",
        Rule::expectation => "statistical queries (`E[…]`)",
        Rule::strategy => "strategy queries",
        Rule::game => "game queries (`control`)",
        Rule::bounds => "`bounds` queries",
        Rule::scenario => "scenario queries (`sat`)",
        _ => "game queries (`A[p U q]`)",
    };
    let span = text.span(pair.as_span().start()..text.text().trim_end().len());
    Some(Diagnostic::unsupported(span, format!("{kind} are not supported")))
}
