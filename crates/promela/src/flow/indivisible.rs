//! Makes one step of a `d_step` wherever an update can do all of it.

use std::sync::Arc;

use tockwise_ir::Span;

use crate::program::{Action, Kind, Program, Statement, Step};

/// The step that does all of `body`, unless it has labels, jumps, partners, or time parts other than
/// on its first statement.
pub(super) fn merged(
    program: &Program,
    body: &[Statement],
    text: &str,
    span: Span,
) -> Option<Step> {
    if !is_plain(body, false, true) {
        return None;
    }
    let mut all = Vec::new();
    unbrace(body, &mut all);
    let first = all.remove(0);
    let mut step = match first.step() {
        Some(step) => step.clone(),
        // Each rendezvous needs an edge of its own.
        None if program.has_rendezvous() && begins_with_message(&first) => return None,
        None => Step::new(Action::Choose(Box::new(first)), "", span),
    };
    if program.has_rendezvous() && matches!(step.action, Action::Send { .. }) {
        return None;
    }
    (step.text, step.span, step.rest) = (text.to_owned(), span, all);
    Some(step)
}

/// Spin's verifier enters a `d_step` that begins with a choice only if an option that begins with
/// a condition or a message is executable, should there be any. These are those first steps, or
/// none where that makes no difference.
pub(super) fn gate(body: &[Statement]) -> Vec<Arc<Step>> {
    let mut guards = Vec::new();
    match &body[0].kind {
        Kind::Block(inner) | Kind::Atomic(inner) | Kind::DStep(inner, _) => {
            return gate(inner);
        }
        Kind::If(options) | Kind::Do(options) => add_guards(options, &mut guards),
        _ => {}
    }
    let moot = guards.len() == body[0].first_steps().len()
        || guards.iter().any(|step| step.never_blocks() || step.is_timed());
    if moot { Vec::new() } else { guards }
}

fn add_guards(options: &[Vec<Statement>], guards: &mut Vec<Arc<Step>>) {
    for option in options {
        match &option[0].kind {
            Kind::Step(step)
                if matches!(
                    step.action,
                    Action::Nothing | Action::Else | Action::Send { .. } | Action::Receive { .. }
                ) =>
            {
                guards.push(step.clone());
            }
            Kind::If(inner) | Kind::Do(inner) => add_guards(inner, guards),
            Kind::Block(body) | Kind::Atomic(body) | Kind::DStep(body, _)
                if let Kind::If(inner) = &body[0].kind =>
            {
                add_guards(inner, guards);
            }
            _ => {}
        }
    }
}

fn is_plain(statements: &[Statement], in_loop: bool, begins_step: bool) -> bool {
    statements.iter().enumerate().all(|(position, statement)| {
        let is_first = begins_step && position == 0;
        statement.labels.is_empty()
            && match &statement.kind {
                Kind::Step(step) => (is_first || !step.is_timed()) && step.run.is_none(),
                Kind::Break => in_loop,
                Kind::Goto(..) | Kind::Unless(..) => false,
                Kind::If(options) => options.iter().all(|option| is_plain(option, in_loop, false)),
                Kind::Do(options) => options.iter().all(|option| is_plain(option, true, false)),
                Kind::Block(body) | Kind::Atomic(body) | Kind::DStep(body, _) => {
                    is_plain(body, in_loop, is_first)
                }
            }
    })
}

fn unbrace(statements: &[Statement], all: &mut Vec<Statement>) {
    for statement in statements {
        match &statement.kind {
            Kind::Block(body) | Kind::Atomic(body) | Kind::DStep(body, _) => unbrace(body, all),
            _ => all.push(statement.clone()),
        }
    }
}

fn begins_with_message(statement: &Statement) -> bool {
    let is_message =
        |step: &Step| matches!(step.action, Action::Send { .. } | Action::Receive { .. });
    statement.first_steps().into_iter().flatten().any(is_message)
}
