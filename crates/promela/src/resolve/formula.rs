//! LTL formulas.

use tockwise_ir::Ltl;

use super::{Resolved, Resolver};
use crate::ast::{Binary, Expr, ExprKind, Unary};
use crate::program::Formula;

impl Resolver<'_> {
    /// Its atoms are the largest parts that have no temporal operator.
    pub(super) fn formula(&mut self, expr: &Expr) -> Resolved<Formula> {
        match &expr.kind {
            ExprKind::Unary(op, operand) if is_temporal(expr) => {
                let op = match op {
                    Unary::Always => Ltl::Always,
                    Unary::Eventually => Ltl::Eventually,
                    Unary::Next => Ltl::Next,
                    _ => Ltl::Not,
                };
                Ok(Formula::Unary(op, Box::new(self.formula(operand)?)))
            }
            ExprKind::Binary(op, left, right) if is_temporal(expr) => {
                let mut left = self.formula(left)?;
                if *op == Binary::Implies {
                    left = Formula::Unary(Ltl::Not, Box::new(left));
                }
                let op = match op {
                    Binary::Until => Ltl::Until,
                    Binary::WeakUntil => Ltl::WeakUntil,
                    Binary::Release => Ltl::Release,
                    Binary::Equivalent => Ltl::Equivalent,
                    Binary::And => Ltl::And,
                    _ => Ltl::Or,
                };
                Ok(Formula::Binary(op, Box::new([left, self.formula(right)?])))
            }
            _ => Ok(Formula::Atom(self.term(expr)?)),
        }
    }
}

/// Whether a temporal operator is reached from the top of `expr` through logical ones.
fn is_temporal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(Unary::Always | Unary::Eventually | Unary::Next, _)
        | ExprKind::Binary(Binary::Until | Binary::WeakUntil | Binary::Release, ..) => true,
        ExprKind::Unary(Unary::Not, operand) => is_temporal(operand),
        ExprKind::Binary(
            Binary::And | Binary::Or | Binary::Implies | Binary::Equivalent,
            left,
            right,
        ) => is_temporal(right) || is_temporal(left),
        _ => false,
    }
}
