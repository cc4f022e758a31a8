//! Builds the bodies of functions.

use tockwise_query::syntax::{Parsed, child};

use super::{Builder, Pair, Rule, range};
use crate::ast::{Loop, Statement, StatementKind};

impl Builder<'_> {
    pub(super) fn block(&mut self, pair: &Pair) -> Parsed<Vec<Statement>> {
        self.all(pair, Rule::statement, Self::statement)
    }

    fn statement(&mut self, pair: &Pair) -> Parsed<Statement> {
        let kind = match pair.clone().into_inner().next() {
            Some(inner) => self.nested(pair, |this| this.statement_kind(&inner))?,
            None => StatementKind::Block(Vec::new()),
        };
        let start = range(pair).start;
        let word = pair.as_str().find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(0);
        Ok(Statement { kind, span: self.text.span(start..start + word.max(1)) })
    }

    fn statement_kind(&mut self, pair: &Pair) -> Parsed<StatementKind> {
        Ok(match pair.as_rule() {
            Rule::block => StatementKind::Block(self.block(pair)?),
            Rule::expressions => StatementKind::Expressions(self.expressions(pair)?),
            Rule::branch => {
                let test = self.list(pair)?;
                let mut branches = self.block(pair)?;
                StatementKind::If(test, Box::new(branches.remove(0)), branches.pop().map(Box::new))
            }
            Rule::for_each => {
                StatementKind::ForEach(self.binder(&child(pair, Rule::binder))?, self.body(pair)?)
            }
            Rule::for_loop => {
                let mut parts = self.all(pair, Rule::loop_part, Self::list)?;
                let [start, condition, step] = std::array::from_fn(|_| parts.remove(0));
                StatementKind::Loop(Loop {
                    start,
                    condition,
                    skip_first_test: false,
                    step,
                    body: self.body(pair)?,
                })
            }
            Rule::while_loop | Rule::do_loop => StatementKind::Loop(Loop {
                start: Vec::new(),
                condition: self.list(pair)?,
                skip_first_test: pair.as_rule() == Rule::do_loop,
                step: Vec::new(),
                body: self.body(pair)?,
            }),
            Rule::return_statement => StatementKind::Return(self.expressions(pair)?.pop()),
            Rule::assertion => {
                StatementKind::Assert(self.expression(&child(pair, Rule::expression))?)
            }
            Rule::jump if pair.as_str() == "break" => StatementKind::Break,
            Rule::jump => StatementKind::Continue,
            _ => StatementKind::Declaration(self.local(pair)?),
        })
    }

    fn body(&mut self, parent: &Pair) -> Parsed<Box<Statement>> {
        self.statement(&child(parent, Rule::statement)).map(Box::new)
    }
}
