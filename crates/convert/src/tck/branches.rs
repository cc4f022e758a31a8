//! Branches as loops of one round, in an update that has many.
//!
//! To find its clock bounds, `tck-reach` lists every path through an update, and runs out of memory
//! at some thirty branches in a row. It takes a loop for one path.

use tockwise_ir::{Expr, SlotId, Span, Statement};

use crate::flatten::build::{self, is, set};
use crate::flatten::walk;

/// The most paths through an update that is left as it is.
const MOST_PATHS: u64 = 1 << 10;

/// `update` with few paths, if it has too many. `branch` is a scratch slot of its own.
pub fn straightened(update: &[Statement], branch: SlotId) -> Option<Vec<Statement>> {
    (paths(update) > MOST_PATHS).then(|| as_loops(update, branch))
}

fn paths(list: &[Statement]) -> u64 {
    let each = list.iter().map(|statement| match statement {
        Statement::If(_, then, otherwise) => paths(then).saturating_add(paths(otherwise)),
        Statement::Loop { body, .. } => paths(body),
        _ => 1,
    });
    each.fold(1, u64::saturating_mul)
}

fn as_loops(list: &[Statement], branch: SlotId) -> Vec<Statement> {
    // Each round ends by clearing `branch`, so those within it can use the same slot.
    let round = |number, body: &[Statement]| {
        let body = [as_loops(body, branch), vec![set(branch, build::FALSE)]].concat();
        build::repeat(is(&Expr::slot(branch), number), body, Span::default())
    };
    let rewrite = |statement: &Statement| match statement {
        // Within a loop, it knows only what setting a clock to a number does.
        Statement::If(test, then, otherwise) if sets_clock(statement) => {
            build::branch(test.clone(), as_loops(then, branch), as_loops(otherwise, branch))
        }
        Statement::If(test, then, otherwise) => {
            let number =
                Expr::Conditional(Box::new([test.clone(), Expr::Const(1), Expr::Const(2)]));
            let bodies = [(1, then), (2, otherwise)].into_iter().filter(|it| !it.1.is_empty());
            let rounds = bodies.flat_map(|(number, body)| round(number, body));
            std::iter::once(set(branch, number)).chain(rounds).collect()
        }
        Statement::Loop { condition, body, span, .. } => {
            build::repeat(condition.clone(), as_loops(body, branch), *span)
        }
        simple => vec![simple.clone()],
    };
    list.iter().flat_map(rewrite).collect()
}

fn sets_clock(statement: &Statement) -> bool {
    walk::clock_writes(std::slice::from_ref(statement)).next().is_some()
}
