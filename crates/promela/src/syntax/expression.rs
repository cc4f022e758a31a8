//! Builds expressions, and gives a run of operands and operators its shape.
//!
//! Operators bind as in Spin, with one exception. Spin reads `[] x < 2` as `([] x) < 2` and then
//! checks nonsense, so here a temporal prefix takes in every operator on numbers.

use std::iter::Peekable;

use tockwise_ir::{Diagnostic, Span};
use tockwise_query::limits;
use tockwise_query::syntax::{child, children, next, too_deep};

use super::builder::{Builder, Pair, Rule, keyword};
use crate::ast::{Binary, Expr, ExprKind, Pattern, Probe, Receive, Reference, Selector, Unary};
use crate::preprocess::{Kind, Outcome, operator, stretch};

/// The operands and operators that are still to be joined.
type Parts<'a, 'b> = Peekable<&'b mut dyn Iterator<Item = Pair<'a>>>;

/// The variable that `expr` is. Where there is none, `what` was expected.
pub fn into_reference(expr: Expr, what: &str) -> Outcome<Reference> {
    match expr.kind {
        ExprKind::Reference(reference) => Ok(reference),
        _ => Err(Diagnostic::error(expr.span, format!("expected {what}"))),
    }
}

impl<'a> Builder<'a> {
    /// An `expression`, or any other rule whose parts are operands and operators.
    pub fn expression(&mut self, pair: Pair<'a>) -> Outcome<Expr> {
        self.chain(&mut pair.into_inner())
    }

    /// The one expression among the parts of `pair`.
    pub fn argument(&mut self, pair: &Pair<'a>) -> Outcome<Expr> {
        self.expression(child(pair, Rule::expression))
    }

    /// The expressions among the parts of `pair`.
    pub fn expressions(&mut self, pair: &Pair<'a>) -> Outcome<Vec<Expr>> {
        self.each(pair, Rule::expression, Self::expression)
    }

    /// The same, where the grammar has fixed their number.
    pub fn fixed<const N: usize>(&mut self, pair: &Pair<'a>) -> Outcome<[Expr; N]> {
        Ok(self.expressions(pair)?.try_into().expect("the grammar fixes their number"))
    }

    /// Operands with an operator between each two.
    pub fn chain(&mut self, parts: &mut dyn Iterator<Item = Pair<'a>>) -> Outcome<Expr> {
        self.binding_above(0, &mut Iterator::peekable(parts))
    }

    /// Builds the longest expression whose operators bind more tightly than `floor`.
    fn binding_above(&mut self, floor: u8, parts: &mut Parts<'a, '_>) -> Outcome<Expr> {
        let beside = std::mem::take(&mut self.height);
        let first = self.prefixed(parts)?;
        let whole = self.extend(first, floor, parts)?;
        self.height = self.height.max(beside);
        Ok(whole)
    }

    /// Joins to `left` all that follows it by operators that bind more tightly than `floor`.
    fn extend(&mut self, mut left: Expr, floor: u8, parts: &mut Parts<'a, '_>) -> Outcome<Expr> {
        while let Some((operator, level)) = operator_above(floor, parts) {
            let right = self.binding_above(level, parts)?;
            let span = stretch(left.span, right.span);
            left = self.node(ExprKind::Binary(operator, Box::new(left), Box::new(right)), span)?;
        }
        Ok(left)
    }

    /// An expression one level above all that have been built for its parts.
    fn node(&mut self, kind: ExprKind, span: Span) -> Outcome<Expr> {
        self.height += 1;
        if self.height > limits::NESTING { Err(too_deep(span)) } else { Ok(Expr { kind, span }) }
    }

    /// The next operand with its prefixes, and with all that a temporal one takes in.
    fn prefixed(&mut self, parts: &mut Parts<'a, '_>) -> Outcome<Expr> {
        let mut operand = parts.next().expect("an operand follows each operator");
        let prefixes: Vec<_> = children(&operand, Rule::prefix).collect();
        if !prefixes.is_empty() {
            operand = child(&operand, Rule::operand);
        }
        let mut expr = self.operand(operand)?;
        for prefix in prefixes.iter().rev() {
            let operator = match keyword(prefix) {
                "-" => Unary::Negate,
                "~" => Unary::Complement,
                "!" | "!!" => Unary::Not,
                temporal => {
                    expr = self.widen(expr, prefix, parts)?;
                    match temporal {
                        "always" => Unary::Always,
                        "eventually" => Unary::Eventually,
                        _ => Unary::Next,
                    }
                }
            };
            let span = stretch(self.span(prefix), expr.span);
            for _ in 0..if keyword(prefix) == "!!" { 2 } else { 1 } {
                expr = self.node(ExprKind::Unary(operator, Box::new(expr)), span)?;
            }
        }
        Ok(expr)
    }

    /// Extends the operand of a temporal prefix over the operators on numbers that follow it.
    fn widen(&mut self, operand: Expr, prefix: &Pair, parts: &mut Parts<'a, '_>) -> Outcome<Expr> {
        let height = self.height;
        if self.widening >= limits::NESTING {
            return Err(too_deep(operand.span));
        }
        self.widening += 1;
        let whole = self.extend(operand, operator::UNTIL, parts)?;
        self.widening -= 1;
        if self.height > height {
            let prefix = self.token(prefix).quoted();
            let message = format!("{prefix} applies to all of this, which Spin misreads");
            let help = "put it in parentheses".to_owned();
            self.warnings.push(Diagnostic::warning(whole.span, message).with_help(help));
        }
        Ok(whole)
    }

    fn operand(&mut self, pair: Pair<'a>) -> Outcome<Expr> {
        let span = self.span(&pair);
        let mut parts = pair.into_inner();
        let pair = next(&mut parts);
        let kind = match pair.as_rule() {
            Rule::number => ExprKind::Number(self.number(&pair)?),
            Rule::reference => {
                let reference = self.reference(pair)?;
                match parts.next() {
                    Some(suffix) => self.suffixed(reference, &suffix)?,
                    None => ExprKind::Reference(reference),
                }
            }
            Rule::group if children(&pair, Rule::colon).next().is_none() => {
                return Ok(Expr { span, ..self.argument(&pair)? });
            }
            Rule::group => {
                let [test, then, otherwise] = self.fixed(&pair)?.map(Box::new);
                ExprKind::Conditional(test, then, otherwise)
            }
            Rule::remote => self.remote(&pair)?,
            Rule::function => self.function(&pair)?,
            Rule::run => ExprKind::Run {
                proctype: self.name(&child(&pair, Rule::proctype_name)),
                arguments: self.expressions(&pair)?,
                priority: self.each(&pair, Rule::priority, Self::expression)?.pop().map(Box::new),
            },
            _ => match keyword(&pair) {
                "timeout" => ExprKind::Timeout,
                "np_" => ExprKind::NonProgress,
                _ => ExprKind::EmbeddedC,
            },
        };
        self.node(kind, span)
    }

    fn number(&mut self, pair: &Pair<'a>) -> Outcome<i32> {
        let token = self.token(pair);
        let refusal = |why| Diagnostic::error(token.span, format!("{} {why}", token.quoted()));
        match token.kind {
            Kind::Word => Ok((!token.is("false")).into()),
            Kind::Character => token
                .character()
                .map(i32::from)
                .ok_or_else(|| refusal("is not one ASCII character")),
            _ if !token.text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Err(refusal("is not a decimal number, and Promela has no others"))
            }
            _ => {
                let written: i64 = token.text.parse().map_err(|_| refusal("is too large"))?;
                let wrapped = written as i32;
                // 2147483648 is how the least `int` is written, after a minus sign.
                if written > 1 << 31 {
                    let message = format!("{written} does not fit in 32 bits, and means {wrapped}");
                    self.warnings.push(Diagnostic::warning(token.span, message));
                }
                Ok(wrapped)
            }
        }
    }

    pub fn reference(&mut self, pair: Pair<'a>) -> Outcome<Reference> {
        let (span, mut path) = (self.span(&pair), Vec::with_capacity(1));
        let mut parts = pair.into_inner().peekable();
        while let Some(name) = parts.next() {
            path.push(self.selector(&name, parts.next_if(|part| part.as_rule() == Rule::index))?);
        }
        Ok(Reference { path, span })
    }

    fn selector(&mut self, name: &Pair<'a>, index: Option<Pair<'a>>) -> Outcome<Selector> {
        let index = index.map(|index| self.argument(&index)).transpose()?;
        Ok(Selector { name: self.name(name), index: index.map(Box::new) })
    }

    /// A poll, or a label of a proctype that is declared further down.
    fn suffixed(&mut self, reference: Reference, suffix: &Pair<'a>) -> Outcome<ExprKind> {
        if suffix.as_rule() == Rule::poll {
            return Ok(ExprKind::Poll(self.receive(reference, suffix)?));
        }
        let [process] = reference.path.try_into().map_err(|_| {
            Diagnostic::error(reference.span, "expected the name of a proctype before `@`")
        })?;
        Ok(ExprKind::RemoteLabel(process, self.name(&child(suffix, Rule::name))))
    }

    fn remote(&mut self, pair: &Pair<'a>) -> Outcome<ExprKind> {
        let process = self.selector(pair, children(pair, Rule::index).next())?;
        Ok(match children(pair, Rule::at_label).next() {
            Some(label) => ExprKind::RemoteLabel(process, self.name(&child(&label, Rule::name))),
            None => {
                ExprKind::RemoteVariable(process, self.reference(child(pair, Rule::reference))?)
            }
        })
    }

    fn function(&mut self, pair: &Pair<'a>) -> Outcome<ExprKind> {
        let argument = self.argument(pair)?;
        let probe = match keyword(pair) {
            "enabled" => return Ok(ExprKind::Enabled(Box::new(argument))),
            "pc_value" => return Ok(ExprKind::PcValue(Box::new(argument))),
            "get_priority" => return Ok(ExprKind::GetPriority(Box::new(argument))),
            "len" => Probe::Len,
            "empty" => Probe::Empty,
            "nempty" => Probe::NotEmpty,
            "full" => Probe::Full,
            _ => Probe::NotFull,
        };
        Ok(ExprKind::Probe(probe, into_reference(argument, "a channel")?))
    }

    /// A `receive` or a `poll`.
    pub fn receive(&mut self, channel: Reference, pair: &Pair<'a>) -> Outcome<Receive> {
        let mut arguments = Vec::new();
        self.patterns(pair, &mut arguments)?;
        Ok(Receive { channel, random: keyword(pair) == "??", arguments })
    }

    fn patterns(&mut self, owner: &Pair<'a>, found: &mut Vec<Pattern>) -> Outcome<()> {
        for pattern in children(owner, Rule::pattern) {
            match keyword(&pattern) {
                "(" => self.patterns(&pattern, found)?,
                "eval" => found.push(Pattern::Match(self.argument(&pattern)?)),
                "0" | "-" => found.push(Pattern::Match(self.expression(pattern)?)),
                _ if pattern.as_str() == "$_ " => found.push(Pattern::Discard(self.span(&pattern))),
                _ => found
                    .push(Pattern::Reference(self.reference(child(&pattern, Rule::reference))?)),
            }
        }
        Ok(())
    }
}

/// Takes the next operator, if it binds more tightly than `floor`.
fn operator_above<'a>(floor: u8, parts: &mut Parts<'a, '_>) -> Option<(Binary, u8)> {
    let found = operator::binary(keyword(parts.peek()?)).filter(|&(_, level)| level > floor)?;
    parts.next();
    Some(found)
}
