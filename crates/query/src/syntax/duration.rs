//! Builds formulas of Duration Calculus, each as the countertrace that it forbids.

use std::ops::Range;

use pest::iterators::Pair;
use tockwise_ir::{Diagnostic, Relation, Span, UnaryOp};

use super::expression::node;
use super::{Builder, Parsed, Reader, Rule, child, children, next};
use crate::ast::{Expression, Kind, Part};
use crate::{Excerpt, limits};

impl Reader {
    /// The parts that the `{ formula }` in `range` forbids every initial interval to be chopped into.
    pub fn countertrace(&mut self, text: &Excerpt, range: Range<usize>) -> Parsed<Vec<Part>> {
        let (mut builder, pair) =
            self.parse(Rule::whole_duration, text, range).map_err(with_forms)?;
        builder.countertrace(&pair)
    }
}

/// Adds to a syntax error what a formula may look like.
pub(super) fn with_forms(error: Diagnostic) -> Diagnostic {
    let forms = "a formula is `not (F)`, `not <>(F)`, `F -> [Q]`, `initially [S]`, `[P] -t-> [Q]`, \
        `[R]; [P] -<=t-> [Q]` or `[]([P] => len <= t)`, where F is a sequence such as \
        `[P] && len > 2; true; [Q]`";
    error.with_help(forms.to_owned())
}

impl Builder<'_> {
    pub(super) fn countertrace(&mut self, formula: &Pair<Rule>) -> Parsed<Vec<Part>> {
        let form = next(&mut formula.clone().into_inner());
        let span = self.span(&form);
        let written = children(&form, Rule::duration_part).map(|part| self.part(&part));
        let mut parts = written.collect::<Parsed<Vec<_>>>()?;
        match form.as_rule() {
            Rule::negated if children(&form, Rule::somewhere).next().is_none() => {}
            Rule::negated => parts.insert(0, anything(span)),
            Rule::initially => parts.push(self.opposite(&form)?),
            Rule::progress => {
                let state = Some(self.state(&child(&form, Rule::throughout))?);
                let bound = self.checked_expression(child(&form, Rule::bound))?;
                let too_long = Part { state, length: Some((Relation::Greater, bound)), span };
                parts = vec![anything(span), too_long];
            }
            _ => {
                self.bound_by_arrow(&form, &mut parts)?;
                parts.insert(0, anything(span));
                parts.push(self.opposite(&form)?);
            }
        }
        let limit = limits::COUNTERTRACE_PARTS;
        if parts.len() > limit {
            let message = format!("this formula has more parts than the limit of {limit}");
            return Err(Diagnostic::error(span, message));
        }
        Ok(parts)
    }

    /// Puts the `t` of `-t->` or `-<=t->` on the part before the arrow.
    fn bound_by_arrow(&mut self, form: &Pair<Rule>, parts: &mut [Part]) -> Parsed<()> {
        let Some(bound) = children(form, Rule::bound).next() else {
            return Ok(());
        };
        let (count, relation, shape) = match children(form, Rule::at_most).next() {
            Some(_) => (2, Relation::Less, "[R]; [P] -<=t-> [Q]"),
            None => (1, Relation::GreaterOrEqual, "[P] -t-> [Q]"),
        };
        let plain = |part: &Part| part.state.is_some() && part.length.is_none();
        if parts.len() != count || !parts.iter().all(plain) {
            let span = parts[0].span.through(parts[parts.len() - 1].span);
            let help = "write any other sequence with its own bounds, followed by `-> [Q]`";
            let error = Diagnostic::error(span, format!("this arrow needs the form `{shape}`"));
            return Err(error.with_help(help.to_owned()));
        }
        parts[count - 1].length = Some((relation, self.checked_expression(bound)?));
        Ok(())
    }

    fn part(&mut self, pair: &Pair<Rule>) -> Parsed<Part> {
        let state = children(pair, Rule::throughout).next().map(|state| self.state(&state));
        let mut lengths = children(pair, Rule::length);
        let length = lengths.next().map(|length| self.length(&length));
        if let Some(second) = lengths.next() {
            return Err(Diagnostic::error(self.span(&second), "a part has at most one bound"));
        }
        Ok(Part { state: state.transpose()?, length: length.transpose()?, span: self.span(pair) })
    }

    fn length(&mut self, pair: &Pair<Rule>) -> Parsed<(Relation, Expression)> {
        let relation = match child(pair, Rule::comparison).as_str() {
            "<" => Relation::Less,
            "<=" => Relation::LessOrEqual,
            ">=" => Relation::GreaterOrEqual,
            ">" => Relation::Greater,
            other => {
                let message =
                    format!("a length is bounded by `<`, `<=`, `>` or `>=`, not `{other}`");
                return Err(Diagnostic::error(self.span(pair), message));
            }
        };
        Ok((relation, self.checked_expression(child(pair, Rule::bound))?))
    }

    fn state(&mut self, throughout: &Pair<Rule>) -> Parsed<Expression> {
        self.checked_expression(child(throughout, Rule::expression))
    }

    /// `[!Q]`, for the `[Q]` that ends `form`.
    fn opposite(&mut self, form: &Pair<Rule>) -> Parsed<Part> {
        let pair = child(form, Rule::throughout);
        let state = self.state(&pair)?;
        let span = state.span;
        let state = node(Kind::Unary(UnaryOp::Not), vec![state], span)?;
        Ok(Part { state: Some(state), length: None, span: self.span(&pair) })
    }
}

fn anything(span: Span) -> Part {
    Part { state: None, length: None, span }
}
