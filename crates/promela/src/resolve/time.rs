//! `when`, `reset` and `within`.

use tockwise_ir::{BinaryOp, Relation};

use super::expression::last_name;
use super::{Resolved, Resolver, error};
use crate::ast::{Binary, Constraint, Expr, ExprKind, Reference, TimeParts, Unary};
use crate::program::{Access, Condition, Meaning, Shape, Step, Term, Test};

const FORMS: &str = "a clock constraint is `x ~ e` or `x - y ~ e`, with one of `<`, `<=`, `==`, \
    `>=` and `>` for `~`";

/// A sum, with each part by itself and whether it is subtracted.
#[derive(Default)]
struct Sum {
    clocks: Vec<(Access, bool)>,
    data: Vec<(Term, bool)>,
}

impl Resolver<'_> {
    pub(super) fn time_parts(&mut self, parts: &TimeParts, step: &mut Step) -> Resolved<()> {
        for constraint in &parts.when {
            step.guard.push(self.constraint(constraint)?);
        }
        for clock in &parts.reset {
            step.reset.push(self.clock(clock)?);
        }
        for constraint in &parts.within {
            let condition = self.constraint(constraint)?;
            match condition.test {
                Test::Clock { relation: Relation::Less | Relation::LessOrEqual, .. }
                | Test::Clock { minus: Some(_), .. } => step.within.push(condition),
                _ => {
                    return error(
                        condition.span,
                        "`within` takes upper bounds on clocks, as in `x <= 5`",
                    );
                }
            }
        }
        Ok(())
    }

    fn clock(&mut self, reference: &Reference) -> Resolved<Access> {
        let fault = match self.part(reference)? {
            (access, Shape::Clock) => return Ok(access),
            (_, shape) if shape.is_clock() => "needs an index",
            _ => "is not a clock",
        };
        error(reference.span, format!("`{}` {fault}", last_name(reference)))
    }

    fn constraint(&mut self, Constraint { expr, text }: &Constraint) -> Resolved<Condition> {
        let test = match self.mentions_clock(expr) {
            true => self.comparison(expr)?,
            false => Test::Data(self.term(expr)?),
        };
        Ok(Condition { test, text: text.clone(), span: expr.span })
    }

    fn mentions_clock(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Reference(reference) => matches!(self.meaning(&reference.path[0].name),
                Some(Meaning::Variable(id)) if self.program[id].shape.is_clock()),
            ExprKind::Unary(_, operand) => self.mentions_clock(operand),
            ExprKind::Binary(_, left, right) => {
                self.mentions_clock(right) || self.mentions_clock(left)
            }
            _ => false,
        }
    }

    fn comparison(&mut self, expr: &Expr) -> Resolved<Test> {
        let ExprKind::Binary(op, left, right) = &expr.kind else { return error(expr.span, FORMS) };
        let (relation, mirrored) = match op {
            Binary::Less => (Relation::Less, Relation::Greater),
            Binary::LessEqual => (Relation::LessOrEqual, Relation::GreaterOrEqual),
            Binary::Equal => (Relation::Equal, Relation::Equal),
            Binary::GreaterEqual => (Relation::GreaterOrEqual, Relation::LessOrEqual),
            Binary::Greater => (Relation::Greater, Relation::Less),
            _ => return error(expr.span, FORMS),
        };
        let mut difference = Sum::default();
        self.add(left, false, &mut difference)?;
        self.add(right, true, &mut difference)?;
        let mut clocks = difference.clocks.into_iter();
        let (clock, turned, minus) = match (clocks.next(), clocks.next(), clocks.next()) {
            (Some((clock, turned)), None, _) => (clock, turned, None),
            (Some((clock, turned)), Some((minus, other)), None) if turned != other => {
                (clock, turned, Some(minus))
            }
            _ => return error(expr.span, FORMS),
        };
        // The data move to the other side of the comparison.
        let bound = difference.data.into_iter().fold(None, |sum, (term, subtracted)| {
            Some(match (sum, subtracted != turned) {
                (None, true) => term,
                (Some(sum), true) => Term::binary(BinaryOp::Add, sum, term, expr.span),
                (sum, false) => {
                    Term::binary(BinaryOp::Subtract, sum.unwrap_or(Term::Const(0)), term, expr.span)
                }
            })
        });
        let relation = if turned { mirrored } else { relation };
        Ok(Test::Clock { clock, minus, relation, bound: bound.unwrap_or(Term::Const(0)) })
    }

    fn add(&mut self, expr: &Expr, subtracted: bool, sum: &mut Sum) -> Resolved<()> {
        match &expr.kind {
            _ if !self.mentions_clock(expr) => sum.data.push((self.term(expr)?, subtracted)),
            ExprKind::Reference(clock) => sum.clocks.push((self.clock(clock)?, subtracted)),
            ExprKind::Unary(Unary::Negate, operand) => self.add(operand, !subtracted, sum)?,
            ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), left, right) => {
                self.add(left, subtracted, sum)?;
                self.add(right, subtracted != (*op == Binary::Subtract), sum)?;
            }
            _ => return error(expr.span, FORMS),
        }
        Ok(())
    }
}
