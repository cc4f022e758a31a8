//! Takes out of kept code whatever reads an unknown cell.
//!
//! A test that does gets the outcome which allows more. A statement that does is left out, and
//! what it could write is *lost*: it is unknown as well.

use std::rc::Rc;

use tockwise_ir::{
    Conjunct, Expr, FaultKind, Guard, Interval, Predicate, Rate, Span, Statement, Test, UnaryOp,
};
use tockwise_passes::footprint::Footprint;

use super::foreign::{Subset, Unknown};
use super::survey::{Access, Survey};

/// Weakens the code of one edge, location or predicate, in the order of its evaluation.
pub(super) struct Weakener<'a> {
    survey: &'a Survey<'a>,
    unknown: &'a Unknown,
    /// Of all that code.
    whole: Footprint,
    /// What is unknown only here, since a partner has just written it.
    pub late: Unknown,
    pub lost: Unknown,
    /// The absent processes behind the tests that were taken out.
    pub suspects: Subset,
    /// Whether a test was taken out, so that the result may allow what the original does not.
    pub is_lax: bool,
}

impl<'a> Weakener<'a> {
    pub fn new(survey: &'a Survey<'a>, unknown: &'a Unknown, whole: Footprint) -> Self {
        let (late, lost, suspects) = Default::default();
        Self { survey, unknown, whole, late, lost, suspects, is_lax: false }
    }

    /// The absent processes that keep the reads of some code from being known, if any do.
    fn doubt(&self, access: &Access) -> Option<Subset> {
        let maps = [self.unknown, &self.late, &self.lost];
        let reasons = access.reads.iter().flat_map(|cells| maps.map(|it| it.range(cells.clone())));
        let mut reasons = reasons.flatten().peekable();
        reasons.peek()?;
        Some(reasons.flat_map(|(_, processes)| processes.iter().copied()).collect())
    }

    /// Whether `code` has to go. If so, its writes are lost.
    fn drops(&mut self, code: &Footprint, is_test: bool) -> bool {
        let access = self.survey.access(code, &self.whole);
        let Some(reason) = self.doubt(&access) else { return false };
        if is_test {
            self.is_lax = true;
            self.suspects.extend(&reason);
        }
        let reason = Rc::new(reason);
        self.lost.extend(access.written_cells().map(|cell| (cell, Rc::clone(&reason))));
        true
    }

    fn knows(&self, expr: &Expr) -> bool {
        let code = self.survey.footprints.of_expression(expr);
        self.doubt(&self.survey.access(&code, &self.whole)).is_none()
    }

    /// Whether `expr`, on which it depends what happens, has to go.
    pub fn drops_test(&mut self, expr: &Expr) -> bool {
        self.drops(&self.survey.footprints.of_expression(expr), true)
    }

    /// A test that is `truth` wherever `expr` is.
    fn test(&mut self, expr: &Expr, truth: bool) -> Expr {
        match expr {
            _ if self.knows(expr) => expr.clone(),
            Expr::Unary(UnaryOp::Not, inner, span) => {
                Expr::unary(UnaryOp::Not, self.test(inner, !truth), *span)
            }
            Expr::And(parts) => Expr::And(parts.iter().map(|it| self.test(it, truth)).collect()),
            Expr::Or(parts) => Expr::Or(parts.iter().map(|it| self.test(it, truth)).collect()),
            _ => {
                self.drops_test(expr);
                Expr::Const(self.constant_truth(expr).unwrap_or(truth).into())
            }
        }
    }

    /// The truth of `expr`, if the values that variables can take leave it no choice.
    fn constant_truth(&self, expr: &Expr) -> Option<bool> {
        let values = self.survey.ranges.of(expr)?;
        (!values.contains(0) || values == Interval::new(0, 0)).then_some(!values.contains(0))
    }

    /// A predicate that is `truth` wherever `predicate` is.
    pub fn predicate(&mut self, predicate: &Predicate, truth: bool) -> Predicate {
        let mut each =
            |parts: &[Predicate]| parts.iter().map(|it| self.predicate(it, truth)).collect();
        match predicate {
            Predicate::And(parts) => Predicate::And(each(parts)),
            Predicate::Or(parts) => Predicate::Or(each(parts)),
            Predicate::Not(inner) => self.predicate(inner, !truth).negated(),
            Predicate::Data(expr) => Predicate::Data(self.test(expr, truth)),
            Predicate::Clock(it)
                if !self.drops(&self.survey.footprints.of_constraint(it), true) =>
            {
                predicate.clone()
            }
            Predicate::Clock(_) | Predicate::Deadlock => Predicate::Data(Expr::Const(truth.into())),
        }
    }

    /// A guard that holds wherever `guard` does.
    pub fn guard(&mut self, guard: &Guard) -> Guard {
        let conjunct = |it: &Conjunct| {
            let when = it.when.as_ref().map(|when| self.test(when, false));
            let test = match &it.test {
                Test::Data(expr) => Test::Data(self.test(expr, true)),
                Test::Clock(constraint) => {
                    let code = self.survey.footprints.of_constraint(constraint);
                    (!self.drops(&code, true)).then(|| it.test.clone())?
                }
            };
            Some(Conjunct { when, test, text: it.text.clone(), span: it.span })
        };
        guard.iter().filter_map(conjunct).collect()
    }

    pub fn rates(&mut self, rates: &[Rate]) -> Vec<Rate> {
        let stays = |rate: &&Rate| !self.drops(&self.survey.footprints.of_rate(rate), false);
        rates.iter().filter(stays).cloned().collect()
    }

    pub fn update(&mut self, statements: &[Statement]) -> Vec<Statement> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Option<Statement> {
        match statement {
            Statement::If(test, then, otherwise) if self.knows(test) => {
                return Some(Statement::If(
                    test.clone(),
                    self.update(then),
                    self.update(otherwise),
                ));
            }
            Statement::Require(test) => return Some(Statement::Require(self.test(test, true))),
            _ => {}
        }
        let code = self.survey.footprints.of_statement(statement);
        if self.drops(&code, code.can_disable || code.can_outgrow) {
            // It may have asked for room, and then there must be no proof.
            return code
                .can_outgrow
                .then(|| Statement::Fail(FaultKind::Assertion, Span::default()));
        }
        let access = self.survey.access(&code, &self.whole);
        let is_idle = !code.can_disable
            && !code.can_fault
            && access.written_cells().all(|cell| self.unknown.contains_key(&cell));
        (!is_idle).then(|| statement.clone())
    }
}
