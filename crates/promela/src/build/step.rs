//! The ways in which one step can be taken.

use tockwise_ir::{ClockId, Conjunct, Expr, Piece, Place, SetClock, Span, Statement, Sync, Test};

use super::Builder;
use super::code::{self, FALSE, TRUE, all, any, conjunct, store};
use crate::program::{self, Action, Kind, Printed, Step};

pub(super) const BLOCKED: &str = "a statement within a `d_step` is not executable";

/// An edge without its ends.
#[derive(Clone, Debug)]
pub(super) struct Way {
    pub guard: Vec<Conjunct>,
    pub sync: Sync,
    pub update: Vec<Statement>,
}

impl Way {
    pub fn alone(guard: Vec<Conjunct>, update: Vec<Statement>) -> Self {
        Self { guard, sync: Sync::Internal, update }
    }

    /// Leaves out what is known to hold, and gives nothing if something is known not to.
    pub fn tidied(mut self) -> Option<Self> {
        let known = |conjunct: &Conjunct| match &conjunct.test {
            Test::Data(test) => test.constant(),
            Test::Clock(_) => None,
        };
        self.guard.retain(|conjunct| known(conjunct).is_none_or(|value| value == 0));
        self.guard.iter().all(|conjunct| known(conjunct).is_none()).then_some(self)
    }
}

/// The part of `guard` that is about data.
pub(super) fn holds(guard: &[Conjunct]) -> Expr {
    all(guard.iter().filter_map(|conjunct| match &conjunct.test {
        Test::Data(test) => Some(test.clone()),
        Test::Clock(_) => None,
    }))
}

pub(super) fn reset(clock: Place<ClockId>, span: Span) -> Statement {
    Statement::SetClock(Box::new(SetClock { clock, from: None, value: Expr::Const(0), span }))
}

impl Builder<'_> {
    pub(super) fn ways(&mut self, step: &Step) -> Vec<Way> {
        let mut ways = self.first_ways(step);
        if !ways.is_empty() {
            let rest = self.sequence(&step.rest);
            ways.iter_mut().for_each(|way| way.update.extend(rest.iter().cloned()));
        }
        ways
    }

    /// The ways of a step without the rest of its `d_step`.
    pub(super) fn first_ways(&mut self, step: &Step) -> Vec<Way> {
        let guard: Vec<_> = step.guard.iter().map(|condition| self.condition(condition)).collect();
        let resets: Vec<_> =
            step.reset.iter().map(|clock| reset(self.place(clock), clock.span)).collect();
        let mut ways = self.action(step);
        if let Some(run) = &step.run {
            let effect = ways.pop().map_or_else(Vec::new, |way| way.update);
            ways = self.start(run, effect, step.span);
        }
        let complete = |mut way: Way| {
            way.guard.extend(guard.iter().cloned());
            // Clocks are reset before the effect, which may change their indices.
            let first = usize::from(matches!(way.update.first(), Some(Statement::Require(_))));
            way.update.splice(first..first, resets.iter().cloned());
            way.tidied()
        };
        ways.into_iter().filter_map(complete).collect()
    }

    fn action(&mut self, step: &Step) -> Vec<Way> {
        let span = step.span;
        let update = match &step.action {
            Action::Nothing | Action::Else | Action::Event { .. } => Vec::new(),
            Action::Assign(stores) => (stores.iter())
                .map(|(target, op, value)| store(self.place(target), *op, self.term(value), span))
                .collect(),
            Action::Evaluate(value) => vec![Statement::Eval(self.term(value))],
            Action::Assert(condition) => match self.term(condition) {
                Expr::Const(value) if value != 0 => Vec::new(),
                condition => vec![Statement::Expect(condition, span)],
            },
            Action::Print(pieces) => self.print(pieces),
            Action::SetPriority(pid, priority) => self.set_priority(pid, priority, span),
            Action::Send { channel, sorted, fields } => {
                return self.send(channel, *sorted, fields, span);
            }
            Action::Receive { receive, keep } => return self.receive(receive, *keep, span),
            Action::Die => return Vec::from_iter(self.death(span)),
            Action::Choose(choice) => {
                let guard =
                    conjunct(self.can_begin(choice), "an option is executable", choice.span);
                return vec![Way::alone(vec![guard], self.sequence(std::slice::from_ref(choice)))];
            }
        };
        vec![Way::alone(Vec::new(), update)]
    }

    fn print(&mut self, printed: &[Printed]) -> Vec<Statement> {
        let (mut pieces, mut update) = (Vec::new(), Vec::new());
        for part in printed {
            match part {
                Printed::Text(text) => pieces.push(Piece::Text(text.clone())),
                Printed::Value(value, notation) => {
                    pieces.push(Piece::Value(self.term(value), notation.clone()))
                }
                Printed::Unused(value) => update.push(Statement::Eval(self.term(value))),
            }
        }
        update.push(Statement::Print(pieces));
        update
    }

    /// The test and the update of each way that needs no partner.
    fn lone_ways(&mut self, step: &Step) -> Vec<(Expr, Vec<Statement>)> {
        let ways = self.first_ways(step).into_iter().filter(|way| way.sync == Sync::Internal);
        ways.map(|way| (holds(&way.guard), way.update)).collect()
    }

    /// Whether the present process can take `step` alone, or with a process that it starts.
    pub(super) fn executable(&mut self, step: &Step) -> Expr {
        if step.never_blocks() {
            return TRUE;
        }
        let ways = self.first_ways(step).into_iter();
        any(ways
            .filter(|way| way.sync == Sync::Internal || step.run.is_some())
            .map(|way| holds(&way.guard)))
    }

    fn can_begin(&mut self, statement: &program::Statement) -> Expr {
        let firsts = statement.first_steps();
        if firsts.iter().any(|step| step.is_none_or(Step::never_blocks)) {
            return TRUE;
        }
        any(firsts.into_iter().flatten().map(|step| self.executable(step)))
    }

    /// Statements within a `d_step` that is one step.
    fn sequence(&mut self, statements: &[program::Statement]) -> Vec<Statement> {
        let mut update = Vec::new();
        for statement in statements {
            update.extend(match &statement.kind {
                Kind::Step(step) => {
                    let ways = self.lone_ways(step);
                    self.first_or_blocked(ways, step.span)
                }
                Kind::If(options) => self.choose(options, statement.span),
                Kind::Do(options) => {
                    vec![code::repeat(TRUE, self.choose(options, statement.span), statement.span)]
                }
                Kind::Break => vec![Statement::Break],
                Kind::Block(body) | Kind::Atomic(body) | Kind::DStep(body, _) => {
                    self.sequence(body)
                }
                Kind::Goto(..) | Kind::Unless(..) => {
                    unreachable!("such a `d_step` is not one step")
                }
            });
        }
        update
    }

    /// Runs the first of `options` that can begin.
    fn choose(&mut self, options: &[Vec<program::Statement>], span: Span) -> Vec<Statement> {
        let mut cases = Vec::new();
        for option in options {
            let Some(first) = option[0].step() else {
                cases.push((self.can_begin(&option[0]), self.sequence(option)));
                continue;
            };
            let mut ways = self.lone_ways(first);
            // With several ways the test is made twice, so that what follows is written once.
            let (test, mut body) = match ways.len() {
                0 => (FALSE, Vec::new()),
                1 => ways.remove(0),
                _ => (
                    any(ways.iter().map(|(test, _)| test.clone())),
                    code::first_case(ways, Vec::new()),
                ),
            };
            body.extend(self.sequence(&option[1..]));
            cases.push((test, body));
        }
        self.first_or_blocked(cases, span)
    }

    fn first_or_blocked(
        &mut self,
        cases: Vec<(Expr, Vec<Statement>)>,
        span: Span,
    ) -> Vec<Statement> {
        code::first_case(cases, vec![self.fail(BLOCKED, span)])
    }
}
