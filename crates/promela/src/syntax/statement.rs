//! Builds statements and their time parts.

use tockwise_ir::Diagnostic;
use tockwise_query::syntax::{child, children, next};

use super::builder::{Builder, Pair, Rule, keyword};
use super::expression::into_reference;
use super::layout::{Piece, quote, span_of};
use crate::ast::{
    Constraint, Direction, Domain, Expr, ExprKind, Sequence, Statement, StatementKind, TimeParts,
};
use crate::preprocess::Outcome;

/// Tokens after which the text of a statement is cut short.
const QUOTED_TOKENS: usize = 500;

impl<'a> Builder<'a> {
    /// The statements of a block or an option.
    pub fn sequence(&mut self, pair: Pair<'a>) -> Outcome<Sequence> {
        self.each(&pair, Rule::step, Self::step)
    }

    fn step(&mut self, pair: Pair<'a>) -> Outcome<Statement> {
        let mut parts = pair.clone().into_inner();
        let first = next(&mut parts);
        let kind = match (first.as_rule(), parts.next()) {
            (Rule::declaration, _) => StatementKind::Declaration(self.declaration(first)?),
            (Rule::exclusive, _) => StatementKind::Exclusive(
                if keyword(&first) == "xr" { Direction::Receive } else { Direction::Send },
                self.each(&first, Rule::reference, Self::reference)?,
            ),
            (_, Some(escape)) => StatementKind::Unless {
                body: Box::new(self.statement(first)?),
                escape: Box::new(self.statement(escape)?),
            },
            (_, None) => return self.statement(first),
        };
        Ok(unlabelled(kind, self.pieces(&pair)))
    }

    fn statement(&mut self, pair: Pair<'a>) -> Outcome<Statement> {
        let (mut labels, mut time, mut first_time_part) = (Vec::new(), TimeParts::default(), None);
        for part in pair.clone().into_inner() {
            match part.as_rule() {
                Rule::label => labels.push(self.name(&part)),
                Rule::time_part => {
                    self.time_part(&part, &mut time)?;
                    first_time_part.get_or_insert(part);
                }
                _ => {
                    let pieces = self.pieces_from(first_time_part.as_ref().unwrap_or(&part), &part);
                    let kind = self.action(part)?;
                    if let Some(first) = first_time_part.filter(|_| takes_several_steps(&kind)) {
                        let message = "a time part belongs to one simple statement";
                        let help = "put it on the first statement inside, or on a `true` before";
                        return Err(Diagnostic::error(self.span(&first), message)
                            .with_help(help.to_owned()));
                    }
                    return Ok(Statement { labels, time, ..unlabelled(kind, pieces) });
                }
            }
        }
        let span = self.span(&pair);
        let kind = StatementKind::Condition(Expr { kind: ExprKind::Number(1), span });
        Ok(Statement { labels, kind, time, span, text: "skip".to_owned() })
    }

    fn time_part(&mut self, pair: &Pair<'a>, time: &mut TimeParts) -> Outcome<()> {
        for item in children(pair, Rule::expression) {
            match keyword(pair) {
                "when" => self.conjuncts(item, &mut time.when)?,
                "within" => self.conjuncts(item, &mut time.within)?,
                _ => time.reset.push(into_reference(self.expression(item)?, "a clock to reset")?),
            }
        }
        Ok(())
    }

    /// Splits an expression at each `&&` that joins it at the top, looking into brackets.
    fn conjuncts(&mut self, pair: Pair<'a>, found: &mut Vec<Constraint>) -> Outcome<()> {
        let parts: Vec<_> = pair.into_inner().collect();
        let splits = parts.iter().all(|part| part.as_str() != "|| ");
        for conjunct in parts.split(|part| splits && part.as_str() == "&& ") {
            let (first, last) = (&conjunct[0], &conjunct[conjunct.len() - 1]);
            let inside: Vec<_> = children(first, Rule::group)
                .flat_map(|group| children(&group, Rule::expression))
                .collect();
            if let ([_], [inner]) = (conjunct, &inside[..]) {
                self.conjuncts(inner.clone(), found)?;
            } else {
                let text = quote(self.pieces_from(first, last));
                found.push(Constraint { expr: self.chain(&mut conjunct.iter().cloned())?, text });
            }
        }
        Ok(())
    }

    fn action(&mut self, pair: Pair<'a>) -> Outcome<StatementKind> {
        let mut parts = pair.into_inner();
        let pair = next(&mut parts);
        let word = keyword(&pair);
        Ok(match pair.as_rule() {
            Rule::expression => {
                let subject = self.expression(pair)?;
                match parts.next() {
                    Some(effect) => self.effect(subject, effect)?,
                    None => StatementKind::Condition(subject),
                }
            }
            Rule::block => StatementKind::Block(self.sequence(pair)?),
            Rule::if_fi => StatementKind::If(self.each(&pair, Rule::option, Self::sequence)?),
            Rule::do_od => StatementKind::Do(self.each(&pair, Rule::option, Self::sequence)?),
            Rule::atomic => {
                let body = self.sequence(child(&pair, Rule::block))?;
                if word == "atomic" {
                    StatementKind::Atomic(body)
                } else {
                    StatementKind::DStep(body)
                }
            }
            Rule::for_loop => self.for_loop(&pair)?,
            _ => self.simple(&pair, word)?,
        })
    }

    /// The statements that start with a keyword and hold no others.
    fn simple(&mut self, pair: &Pair<'a>, word: &str) -> Outcome<StatementKind> {
        Ok(match word {
            "else" => StatementKind::Else,
            "break" => StatementKind::Break,
            "goto" => StatementKind::Goto(self.name(&child(pair, Rule::name))),
            "assert" => StatementKind::Assert(self.argument(pair)?),
            "printf" | "printm" => {
                let string = children(pair, Rule::string).next().map(|s| &self.token(&s).text);
                let format = string.map_or("%e", |text| &text[1..text.len() - 1]).to_owned();
                StatementKind::Print { format, arguments: self.expressions(pair)? }
            }
            "select" => {
                let variable = self.reference(child(pair, Rule::reference))?;
                let [low, high] = self.fixed(pair)?;
                StatementKind::Select { variable, low, high }
            }
            "set_priority" => {
                let [process, priority] = self.fixed(pair)?;
                StatementKind::SetPriority(process, priority)
            }
            _ => StatementKind::EmbeddedC,
        })
    }

    /// The statements that start with a variable.
    fn effect(&mut self, subject: Expr, pair: Pair<'a>) -> Outcome<StatementKind> {
        let operator = keyword(&pair);
        let what = if matches!(operator, "=" | "++" | "--") { "a variable" } else { "a channel" };
        let subject = into_reference(subject, &format!("{what} before `{operator}`"))?;
        Ok(match operator {
            "=" => StatementKind::Assign(subject, self.argument(&pair)?),
            "++" => StatementKind::Increment(subject),
            "--" => StatementKind::Decrement(subject),
            "!" | "!!" => StatementKind::Send {
                channel: subject,
                sorted: operator == "!!",
                arguments: self.expressions(&pair)?,
            },
            _ => StatementKind::Receive {
                keep: children(&pair, Rule::close_angle).next().is_some(),
                receive: self.receive(subject, &pair)?,
            },
        })
    }

    fn for_loop(&mut self, pair: &Pair<'a>) -> Outcome<StatementKind> {
        let variable = self.reference(child(pair, Rule::reference))?;
        let domain = match children(pair, Rule::reference).nth(1) {
            Some(collection) => Domain::In(self.reference(collection)?),
            None => self.fixed(pair).map(|[low, high]| Domain::Range(low, high))?,
        };
        Ok(StatementKind::For { variable, domain, body: self.sequence(child(pair, Rule::block))? })
    }
}

fn unlabelled(kind: StatementKind, pieces: &[Piece]) -> Statement {
    let is_quoted = !takes_several_steps(&kind)
        || matches!(kind, StatementKind::DStep(_) | StatementKind::Select { .. });
    let text = match pieces.get(..QUOTED_TOKENS) {
        _ if !is_quoted => String::new(),
        Some(start) => format!("{} …", quote(start)),
        None => quote(pieces),
    };
    Statement { labels: Vec::new(), kind, time: TimeParts::default(), span: span_of(pieces), text }
}

fn takes_several_steps(kind: &StatementKind) -> bool {
    use StatementKind::{Atomic, Block, DStep, Do, For, If, Select, Unless};
    matches!(
        kind,
        If(_)
            | Do(_)
            | For { .. }
            | Select { .. }
            | Atomic(_)
            | DStep(_)
            | Block(_)
            | Unless { .. }
    )
}
