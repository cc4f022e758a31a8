//! Statements.

use std::sync::Arc;

use tockwise_ir::{BinaryOp, Diagnostic, Span};

use super::expression::last_name;
use super::{Block, Resolved, Resolver, RunState, error};
use crate::ast::{self, Binary, Expr, ExprKind, ProcessKind, Reference, StatementKind};
use crate::program::{Action, Condition, Kind, Label, Marks, Statement, Step, Term, Test};

impl Resolver<'_> {
    /// Only a faulty declaration ends the reading, since it would cause more errors.
    pub(super) fn statements(&mut self, written: &[ast::Statement]) -> Resolved<Vec<Statement>> {
        let mut all = Vec::new();
        for statement in written {
            let labels = self.labels(statement);
            let mut parts = self.parts(statement)?;
            if parts.is_empty() && !labels.is_empty() {
                parts.push(self.skip(statement.span));
            }
            let position = if self.labels_its_loop(statement) { parts.len() - 1 } else { 0 };
            if let Some(labelled) = parts.get_mut(position) {
                labelled.labels.splice(0..0, labels);
            }
            all.append(&mut parts);
        }
        Ok(all)
    }

    fn labels(&mut self, statement: &ast::Statement) -> Vec<Label> {
        let block = self.blocks.last().map_or(0, |block| block.number);
        let labels: Vec<_> =
            statement.labels.iter().map(|name| Label { name: name.clone(), block }).collect();
        self.proctype().labels.extend(labels.iter().cloned());
        labels
    }

    /// A sequence that is part of a statement. It is never empty.
    fn nested(&mut self, written: &[ast::Statement], span: Span) -> Resolved<Vec<Statement>> {
        let mut all = self.statements(written)?;
        if all.is_empty() {
            all.push(self.skip(span));
        }
        Ok(all)
    }

    /// A sequence in braces, which end the variables declared in it.
    pub(super) fn block(
        &mut self,
        written: &[ast::Statement],
        span: Span,
    ) -> Resolved<Vec<Statement>> {
        let body = self.open_body();
        body.blocks += 1;
        let number = body.blocks;
        self.blocks.push(Block { number, variables: Default::default() });
        let all = self.nested(written, span);
        self.blocks.pop();
        all
    }

    pub(super) fn statement(&self, kind: Kind, span: Span) -> Statement {
        Statement { labels: Vec::new(), kind, span, line: self.sources.position(span).line }
    }

    pub(super) fn simple(&mut self, step: Step) -> Statement {
        let step = Arc::new(step);
        self.proctype().steps.push(step.clone());
        self.statement(Kind::Step(step.clone()), step.span)
    }

    fn skip(&mut self, span: Span) -> Statement {
        self.simple(Step::new(Action::Nothing, "skip", span))
    }

    /// The statements that one written statement stands for.
    fn parts(&mut self, written: &ast::Statement) -> Resolved<Vec<Statement>> {
        let span = written.span;
        if !matches!(written.kind, StatementKind::Declaration(_) | StatementKind::Exclusive(..)) {
            self.open_body().begun = true;
        }
        let kind = match &written.kind {
            StatementKind::Declaration(declaration) => {
                let mut all = Vec::new();
                for variable in &declaration.variables {
                    let step = self.local(declaration, variable)?;
                    all.extend(step.map(|step| self.simple(step)));
                }
                return Ok(all);
            }
            StatementKind::Exclusive(_, channels) => {
                channels.iter().try_for_each(|channel| self.channel(channel).map(drop))?;
                return Ok(Vec::new());
            }
            StatementKind::For { variable, domain, body } => {
                return self.for_loop(variable, domain, body, span);
            }
            StatementKind::Select { variable, low, high } => {
                return self.select(variable, low, high, span);
            }
            StatementKind::Goto(label) => {
                Kind::Goto(label.clone(), self.blocks.iter().map(|block| block.number).collect())
            }
            StatementKind::Break => Kind::Break,
            StatementKind::If(options) => Kind::If(self.options(options, span)?),
            StatementKind::Do(options) => Kind::Do(self.options(options, span)?),
            StatementKind::Block(body) => Kind::Block(self.block(body, span)?),
            StatementKind::Atomic(body) => Kind::Atomic(self.block(body, span)?),
            StatementKind::DStep(body) => {
                Kind::DStep(self.block(body, span)?, written.text.clone())
            }
            StatementKind::Unless { body, escape } => {
                return Ok(vec![self.unless(body, escape, span)?]);
            }
            _ => return Ok(Vec::from_iter(self.checked_step(written))),
        };
        // A jump is no step, so its time parts make one before it.
        let step = (!written.time.is_empty()).then(|| self.checked_step(written)).flatten();
        Ok(step.into_iter().chain([self.statement(kind, span)]).collect())
    }

    fn options(&mut self, written: &[ast::Sequence], span: Span) -> Resolved<Vec<Vec<Statement>>> {
        let mut options = Vec::new();
        for option in written {
            let mut option = self.nested(option, span)?;
            if let Some(Label { name, .. }) = option[0].labels.first()
                && Marks::of(&name.text) != Marks::default()
            {
                let message = "as in Spin, a label at the start of an option marks the state after that statement";
                let help = "to mark the choice itself, put the label before its `if` or `do`";
                self.diagnostics
                    .push(Diagnostic::warning(name.span, message).with_help(help.to_owned()));
            }
            if self.in_process() {
                drop_redundant_skips(&mut option);
            }
            options.push(option);
        }
        let is_else = |option: &Vec<Statement>| {
            option[0].step().is_some_and(|step| matches!(step.action, Action::Else))
        };
        if let Some(second) = options.iter().filter(|option| is_else(option)).nth(1) {
            self.diagnostics
                .push(Diagnostic::error(second[0].span, "a choice can have only one `else`"));
        }
        options.sort_by_key(is_else);
        Ok(options)
    }

    /// Plain braces on either side add no state. Spin moves labelled ones around the whole.
    fn unless(
        &mut self,
        body: &ast::Statement,
        escape: &ast::Statement,
        span: Span,
    ) -> Resolved<Statement> {
        let mut body = self.nested(std::slice::from_ref(body), span)?;
        let escape = unbraced(self.nested(std::slice::from_ref(escape), span)?);
        if let [Statement { labels, kind: Kind::Block(inner) | Kind::Atomic(inner), .. }] =
            &mut body[..]
            && !labels.is_empty()
        {
            *inner = vec![self.statement(Kind::Unless(std::mem::take(inner), escape), span)];
            return Ok(body.remove(0));
        }
        Ok(self.statement(Kind::Unless(unbraced(body), escape), span))
    }

    fn checked_step(&mut self, written: &ast::Statement) -> Option<Statement> {
        let step = self.step(written);
        self.run = RunState::Forbidden;
        let step = self.note(step)?;
        Some(self.simple(step))
    }

    fn step(&mut self, written: &ast::Statement) -> Resolved<Step> {
        let mut step = Step::new(Action::Nothing, &written.text, written.span);
        if matches!(self.proctype().kind, ProcessKind::Trace | ProcessKind::Notrace) {
            step.action = self.event(written)?;
            return Ok(step);
        }
        self.run = if self.in_process() { RunState::Allowed } else { RunState::Forbidden };
        step.action = self.action(&written.kind, &mut step)?;
        if let RunState::Found(run) = std::mem::replace(&mut self.run, RunState::Forbidden) {
            step.run = Some(run);
        }
        self.time_parts(&written.time, &mut step)?;
        Ok(step)
    }

    fn action(&mut self, kind: &StatementKind, step: &mut Step) -> Resolved<Action> {
        Ok(match kind {
            StatementKind::Condition(run @ Expr { kind: ExprKind::Run { .. }, .. }) => {
                self.term(run)?;
                Action::Nothing
            }
            StatementKind::Condition(condition) => {
                self.conjuncts(condition, step)?;
                Action::Nothing
            }
            StatementKind::Assign(target, value) => self.assignment(target, None, Some(value))?,
            StatementKind::Increment(target) => {
                self.assignment(target, Some(BinaryOp::WrappingAdd), None)?
            }
            StatementKind::Decrement(target) => {
                self.assignment(target, Some(BinaryOp::WrappingSubtract), None)?
            }
            StatementKind::Send { channel, sorted, arguments } => Action::Send {
                channel: self.channel(channel)?,
                sorted: *sorted,
                fields: self.values(arguments)?,
            },
            StatementKind::Receive { receive, keep } => {
                Action::Receive { receive: self.receive(receive, true)?, keep: *keep }
            }
            StatementKind::Assert(condition) => Action::Assert(self.term(condition)?),
            StatementKind::Print { format, arguments } => {
                Action::Print(self.print(format, arguments)?)
            }
            StatementKind::SetPriority(pid, priority) => {
                let (pid, value) = (self.term_without_run(pid)?, self.term_without_run(priority)?);
                self.set_priority(pid, value, priority.span)
            }
            StatementKind::Else => Action::Else,
            _ => Action::Nothing,
        })
    }

    fn event(&mut self, written: &ast::Statement) -> Resolved<Action> {
        match &written.kind {
            _ if !written.time.is_empty() => {
                error(written.span, "a `trace` cannot have time parts")
            }
            StatementKind::Send { channel, sorted: false, arguments } => {
                self.sent_event(channel, arguments)
            }
            StatementKind::Receive { receive, keep: false } if !receive.random => {
                Ok(Action::Event { sent: false, message: self.receive(receive, false)? })
            }
            _ => error(written.span, "a `trace` can have only plain sends and receives"),
        }
    }

    fn conjuncts(&mut self, condition: &Expr, step: &mut Step) -> Resolved<()> {
        if let ExprKind::Binary(Binary::And, left, right) = &condition.kind {
            self.conjuncts(left, step)?;
            return self.conjuncts(right, step);
        }
        let term = self.term_without_run(condition)?;
        if term.value(None).is_none_or(|value| value == 0) {
            let text = self.quote(condition.span, &step.text);
            step.guard.push(Condition { test: Test::Data(term), text, span: condition.span });
        }
        Ok(())
    }

    /// `target = value`, or without a value `target = target op 1`.
    fn assignment(
        &mut self,
        target: &Reference,
        op: Option<BinaryOp>,
        value: Option<&Expr>,
    ) -> Resolved<Action> {
        match (last_name(target), value) {
            ("_", Some(value)) => Ok(Action::Evaluate(self.term(value)?)),
            ("_priority", Some(value)) if self.in_process() => {
                let value = self.term_without_run(value)?;
                Ok(self.set_priority(Term::Pid, value, target.span))
            }
            _ => {
                let target = self.target(target)?;
                let value = value.map_or(Ok(Term::Const(1)), |value| self.term(value))?;
                Ok(Action::Assign(vec![(target, op, value)]))
            }
        }
    }

    fn set_priority(&mut self, pid: Term, priority: Term, span: Span) -> Action {
        self.program.uses.priorities.get_or_insert(span);
        self.program.uses.set_priority = true;
        Action::SetPriority(pid, priority)
    }
}

fn unbraced(mut statements: Vec<Statement>) -> Vec<Statement> {
    match &mut statements[..] {
        [Statement { labels, kind: Kind::Block(inner), .. }] if labels.is_empty() => {
            std::mem::take(inner)
        }
        _ => statements,
    }
}

/// Spin leaves out a `skip` that follows a `skip` or a `printf` in the middle of an option.
fn drop_redundant_skips(option: &mut Vec<Statement>) {
    let (mut left, mut after_idle) = (option.len(), false);
    option.retain(|statement| {
        left -= 1;
        let action = statement
            .step()
            .filter(|step| step.guard.is_empty() && !step.is_timed() && step.run.is_none())
            .filter(|_| statement.labels.is_empty())
            .map(|step| &step.action);
        let redundant = after_idle && left > 0 && matches!(action, Some(Action::Nothing));
        after_idle = matches!(action, Some(Action::Nothing | Action::Print(_)));
        !redundant
    });
}
