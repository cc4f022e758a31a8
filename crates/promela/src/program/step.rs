//! Statements whose names are resolved, with `for`, `select` and declarations spelt out.

use std::sync::Arc;

use tockwise_ir::{BinaryOp, Notation, Relation, Span};

use super::{Access, ProctypeId, Receive, Term};
use crate::ast::Name;

/// A statement and its labels.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub labels: Vec<Label>,
    pub kind: Kind,
    pub span: Span,
    pub line: usize,
}

/// A label where it is declared.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub name: Name,
    /// The braces that it stands in. Each expansion of an inline has its own labels.
    pub block: usize,
}

/// What the labels of a state say of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub end: bool,
    pub progress: bool,
    pub accept: bool,
}

impl Marks {
    pub fn of(label: &str) -> Self {
        let [end, progress, accept] = ["end", "progress", "accept"].map(|it| label.starts_with(it));
        Self { end, progress, accept }
    }

    pub fn with(self, more: Self) -> Self {
        Self {
            end: self.end || more.end,
            progress: self.progress || more.progress,
            accept: self.accept || more.accept,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Step(Arc<Step>),
    /// With the blocks around it, from the outermost in.
    Goto(Name, Vec<usize>),
    Break,
    /// An option that begins with `else` is the last.
    If(Vec<Vec<Statement>>),
    Do(Vec<Vec<Statement>>),
    Block(Vec<Statement>),
    Atomic(Vec<Statement>),
    /// With its text.
    DStep(Vec<Statement>, String),
    /// The body and the escape.
    Unless(Vec<Statement>, Vec<Statement>),
}

impl Statement {
    pub fn step(&self) -> Option<&Step> {
        match &self.kind {
            Kind::Step(step) => Some(step),
            _ => None,
        }
    }

    /// The steps that it can begin with, and `None` for each jump that it can begin with.
    pub fn first_steps(&self) -> Vec<Option<&Step>> {
        match &self.kind {
            Kind::Step(step) => vec![Some(step)],
            Kind::Goto(..) | Kind::Break => vec![None],
            Kind::If(options) | Kind::Do(options) => {
                options.iter().flat_map(|option| option[0].first_steps()).collect()
            }
            Kind::Block(body)
            | Kind::Atomic(body)
            | Kind::DStep(body, _)
            | Kind::Unless(body, _) => body[0].first_steps(),
        }
    }
}

/// What a process does in one transition.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// A condition, split at its `&&`, and then the conjuncts of `when`.
    pub guard: Vec<Condition>,
    pub action: Action,
    pub reset: Vec<Access>,
    pub within: Vec<Condition>,
    /// The process that it starts.
    pub run: Option<Run>,
    /// What follows it in a `d_step` that is one transition. There are no jumps out of it.
    pub rest: Vec<Statement>,
    pub text: String,
    pub span: Span,
}

impl Step {
    pub fn new(action: Action, text: impl Into<String>, span: Span) -> Self {
        let (guard, reset, within, rest) = Default::default();
        Self { guard, action, reset, within, run: None, rest, text: text.into(), span }
    }

    /// Whether it has a time part.
    pub fn is_timed(&self) -> bool {
        self.tests_clocks() || !self.reset.is_empty() || !self.within.is_empty()
    }

    pub fn tests_clocks(&self) -> bool {
        self.guard.iter().any(|condition| !matches!(condition.test, Test::Data(_)))
    }

    /// Whether its guard is false whatever the state.
    pub fn is_impossible(&self) -> bool {
        matches!(self.guard.first(), Some(Condition { test: Test::Data(term), .. })
            if term.value(None) == Some(0))
    }

    /// Whether a process that has this step to take can always move.
    pub fn never_blocks(&self) -> bool {
        let waits = matches!(
            self.action,
            Action::Send { .. } | Action::Receive { .. } | Action::Die | Action::Choose(_)
        );
        self.guard.is_empty() && !waits
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Nothing,
    Else,
    /// `target = value`, or `target = target op value`.
    Assign(Vec<(Access, Option<BinaryOp>, Term)>),
    /// `_ = value`
    Evaluate(Term),
    Send {
        channel: Access,
        sorted: bool,
        fields: Vec<Term>,
    },
    Receive {
        receive: Receive,
        keep: bool,
    },
    /// A send or a receive that a `trace` or `notrace` waits for.
    Event {
        sent: bool,
        message: Receive,
    },
    Assert(Term),
    Print(Vec<Printed>),
    /// A process and its new priority.
    SetPriority(Term, Term),
    /// An `if` or a `do` that begins a `d_step`.
    Choose(Box<Statement>),
    Die,
}

/// One conjunct of a guard or an invariant.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub test: Test,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    Data(Term),
    Clock { clock: Access, minus: Option<Access>, relation: Relation, bound: Term },
}

/// `run proctype(arguments) priority 3`, with records taken apart.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub proctype: ProctypeId,
    pub arguments: Vec<Term>,
    pub priority: i32,
}

/// Part of a `printf`.
#[derive(Clone, Debug)]
pub(crate) enum Printed {
    Text(String),
    Value(Term, Notation),
    /// An argument that the format has no use for.
    Unused(Term),
}
