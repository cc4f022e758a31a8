//! Shapes a flat run of operands and operators into a tree, by precedence climbing.

use std::iter::Peekable;

use pest::iterators::{Pair, Pairs};
use tockwise_ir::{Diagnostic, Fold, Span};

use super::precedence::{self, Level};
use super::{Binding, Builder, Parsed, Rule, child, children, next, too_deep};
use crate::ast::{Binder, Expression, Kind};
use crate::limits;

/// The operators and operands of one expression that are still to be read.
type Run<'a> = Peekable<Pairs<'a, Rule>>;

impl Builder<'_> {
    /// Builds an outermost expression, and warns if the other binding would shape it differently.
    pub(super) fn checked_expression(&mut self, pair: Pair<Rule>) -> Parsed<Expression> {
        self.saw_word_operator = false;
        let expression = self.expression(pair.clone())?;
        if !self.saw_word_operator {
            return Ok(expression);
        }
        let binding = self.binding;
        let (other, reading) = match binding {
            Binding::Tight => (
                Binding::Loose,
                "bind like `!`, `&&` and `||` here, but more loosely in older versions of UPPAAL",
            ),
            Binding::Loose => (
                Binding::Tight,
                "bind loosely in this 3.x model, but like `!`, `&&` and `||` in today's UPPAAL",
            ),
        };
        self.binding = other;
        let alternative = self.expression(pair);
        self.binding = binding;
        if alternative.is_ok_and(|alternative| alternative != expression) {
            let message = format!("`not`, `and`, `or` and `imply` {reading}");
            let help = "that changes the meaning of this expression; add brackets".to_owned();
            self.reader
                .warnings
                .push(Diagnostic::warning(expression.span, message).with_help(help));
        }
        Ok(expression)
    }

    pub(super) fn expression(&mut self, pair: Pair<Rule>) -> Parsed<Expression> {
        let mut run = pair.into_inner().peekable();
        self.next_operand(&mut run, Level::Quantifier)
    }

    fn next_operand(&mut self, run: &mut Run, above: Level) -> Parsed<Expression> {
        let operand = run.next().expect("an operand follows each operator");
        self.climb(operand.into_inner(), run, above)
    }

    /// Reads `parts`, the rest of an operand, and then the operators that bind above a level.
    fn climb(&mut self, mut parts: Pairs<Rule>, run: &mut Run, above: Level) -> Parsed<Expression> {
        let first = next(&mut parts);
        self.nested(self.span(&first), |this| {
            let mut left = match first.as_rule() {
                Rule::prefix | Rule::quantifier => this.prefixed(&first, parts, run)?,
                _ => {
                    let primary = this.primary(&first)?;
                    parts.try_fold(primary, |operand, suffix| this.suffixed(operand, &suffix))?
                }
            };
            while let Some((kind, level)) = run.peek().map(|operator| this.infix(operator))
                && level > above
                && let Some(operator) = run.next()
            {
                let mut operands = vec![left];
                if kind == Kind::Conditional {
                    operands.push(this.expression(child(&operator, Rule::expression))?);
                }
                let right = this.next_operand(run, level.right())?;
                let span = operands[0].span.through(right.span);
                operands.push(right);
                left = node(kind, operands, span)?;
            }
            Ok(left)
        })
    }

    fn infix(&mut self, operator: &Pair<Rule>) -> (Kind, Level) {
        if operator.as_rule() == Rule::conditional {
            return (Kind::Conditional, Level::Conditional);
        }
        let symbol = operator.as_str();
        self.saw_word_operator |= matches!(symbol, "and" | "or" | "imply");
        self.reader.saw_old_operator |= matches!(symbol, "=<" | "=>");
        precedence::infix(symbol, self.binding)
    }

    fn prefixed(
        &mut self,
        prefix: &Pair<Rule>,
        parts: Pairs<Rule>,
        run: &mut Run,
    ) -> Parsed<Expression> {
        let (kind, level) = if prefix.as_rule() == Rule::quantifier {
            (Some(self.quantifier(prefix)?), Level::Quantifier)
        } else {
            self.saw_word_operator |= prefix.as_str() == "not";
            precedence::prefix(prefix.as_str(), self.binding)
        };
        let operand = self.climb(parts, run, level)?;
        let span = self.span(prefix).through(operand.span);
        match kind {
            Some(kind) => node(kind, vec![operand], span),
            None => Ok(Expression { span, ..operand }),
        }
    }

    fn quantifier(&mut self, pair: &Pair<Rule>) -> Parsed<Kind> {
        let fold = match child(pair, Rule::fold).as_str() {
            "exists" => Fold::Any,
            "sum" => Fold::Sum,
            _ => Fold::All,
        };
        let binder = child(pair, Rule::binder);
        let name = self.name(&child(&binder, Rule::name));
        let domain = self.type_spec(child(&binder, Rule::type_spec))?;
        Ok(Kind::Quantified(fold, Box::new(Binder { name, domain })))
    }

    fn primary(&mut self, pair: &Pair<Rule>) -> Parsed<Expression> {
        let (text, span) = (pair.as_str(), self.span(pair));
        let kind = match pair.as_rule() {
            Rule::group => {
                let inner = self.expression(child(pair, Rule::expression))?;
                return Ok(Expression { span, ..inner });
            }
            Rule::name => Kind::Name(self.name(pair)),
            Rule::boolean => Kind::Boolean(text == "true"),
            Rule::string => Kind::String,
            _ if text.contains(['.', 'e', 'E']) => Kind::Real(text.to_owned()),
            _ => Kind::Integer(text.parse().unwrap_or(i64::MAX)),
        };
        Ok(Expression::leaf(kind, span))
    }

    fn suffixed(&mut self, operand: Expression, suffix: &Pair<Rule>) -> Parsed<Expression> {
        let kind = match suffix.as_rule() {
            Rule::index => Kind::Index,
            Rule::call => Kind::Call,
            Rule::member => Kind::Member(self.name(&child(suffix, Rule::word))),
            _ => precedence::postfix(suffix.as_str()),
        };
        let span = operand.span.through(self.span(suffix));
        let mut operands = vec![operand];
        for inner in children(suffix, Rule::expression) {
            operands.push(self.expression(inner)?);
        }
        node(kind, operands, span)
    }
}

/// Joins operands. A chain of `&&` or of `||` becomes one node, so its length has no limit.
pub(super) fn node(kind: Kind, parts: Vec<Expression>, span: Span) -> Parsed<Expression> {
    let chains = matches!(kind, Kind::And | Kind::Or);
    let mut joined = Expression::leaf(kind, span);
    for mut part in parts {
        if chains && part.kind == joined.kind {
            joined.height = joined.height.max(part.height);
            if joined.operands.is_empty() {
                joined.operands = part.operands;
            } else {
                joined.operands.append(&mut part.operands);
            }
        } else {
            joined.height = joined.height.max(part.height + 1);
            joined.operands.push(part);
        }
    }
    if joined.height > limits::NESTING {
        return Err(too_deep(span));
    }
    Ok(joined)
}
