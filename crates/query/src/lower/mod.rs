//! Resolves names, checks types and builds the IR, all in one walk.
//!
//! A template is walked once for each process and an edge once for each `select` value, so that
//! every parameter is a plain number by then. An invalid evaluation among constants is left in the
//! IR, since the code that holds it may never run.

mod arithmetic;
mod assignment;
mod call;
mod condition;
mod constant;
mod expression;
mod guard;
mod inspect;
mod logic;
mod names;
mod object;
mod process;
mod quantifier;
mod query;
mod real;
mod storage;
mod types;
mod value;

use tockwise_ir::{Diagnostic, Network, Severity, Span};

use crate::{Names, Scope, limits};

pub use call::{Effects, Formal, Passing, Signature};
pub use guard::{Constraints, Role};
pub use object::Object;
pub use storage::Home;
pub use value::Value;

/// Proof that an error has been recorded, so that whoever gets it need only give up.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

/// The outcome of lowering something.
pub type Lowered<T> = Result<T, Reported>;

/// Runs every item, so that each can report its own errors, and fails if any did.
pub fn all<T>(items: impl IntoIterator<Item = Lowered<T>>) -> Lowered<Vec<T>> {
    let mut outcome = Ok(Vec::new());
    for item in items {
        match (&mut outcome, item) {
            (Ok(done), Ok(item)) => done.push(item),
            _ => outcome = Err(Reported),
        }
    }
    outcome
}

/// The state of a walk.
#[derive(Debug)]
pub struct Lowerer<'a> {
    /// What is being built.
    pub network: &'a mut Network,
    /// The global names.
    pub scope: &'a mut Scope,
    /// The local names, the innermost last.
    frames: Vec<Names>,
    /// How many of the global names are visible.
    horizon: usize,
    diagnostics: Vec<Diagnostic>,
    /// Text that is walked many times is blamed once.
    blamed: foldhash::HashSet<(Span, Severity)>,
    /// Whether parameters have made-up values, so that only names and types can be judged.
    trial: bool,
    in_query: bool,
    /// What the function being lowered does.
    function: Option<Effects>,
    /// What is being lowered, if it must not change the state.
    pure: Option<&'static str>,
    /// How many copies of the present text the enclosing quantifiers make.
    copies: u64,
    depth: u32,
    /// What is left of [`limits::EXPANSION`]; `None` once that has been reported.
    budget: Option<u64>,
}

impl<'a> Lowerer<'a> {
    /// Starts a walk among the global names.
    pub fn new(network: &'a mut Network, scope: &'a mut Scope) -> Self {
        Self {
            network,
            scope,
            frames: Vec::new(),
            horizon: usize::MAX,
            diagnostics: Vec::new(),
            blamed: foldhash::HashSet::default(),
            trial: false,
            in_query: false,
            function: None,
            pure: None,
            copies: 1,
            depth: 0,
            budget: Some(limits::EXPANSION),
        }
    }

    /// All that was reported.
    pub fn finish(self) -> Vec<Diagnostic> {
        self.diagnostics
    }

    /// Records a diagnostic, unless its place has one as severe already.
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let relevant = !self.trial || diagnostic.severity == Severity::Error;
        if relevant
            && diagnostic.span.is_none_or(|span| self.blamed.insert((span, diagnostic.severity)))
        {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    /// Records an error.
    pub fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Lowered<T> {
        Err(self.report(Diagnostic::error(span, message)))
    }

    /// Records an error that other values of the parameters might not have caused.
    pub fn bad_value<T>(&mut self, span: Span, message: impl Into<String>) -> Lowered<T> {
        if self.trial { Err(Reported) } else { self.error(span, message) }
    }

    /// Records that `what` is not supported. Within a function that matters only once it is called.
    pub fn refuse(&mut self, span: Span, what: impl std::fmt::Display) {
        self.raise(Diagnostic::unsupported(span, format!("{what} is not supported")));
    }

    fn raise(&mut self, refusal: Diagnostic) {
        match &mut self.function {
            Some(effects) => drop(effects.refusal.get_or_insert(refusal)),
            None => drop(self.report(refusal)),
        }
    }

    /// Names the construct that encloses whatever `walk` reports.
    pub fn within<T>(
        &mut self,
        context: impl Fn() -> String,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.diagnostics.len();
        let result = walk(self);
        for diagnostic in &mut self.diagnostics[before..] {
            diagnostic.context.get_or_insert_with(&context);
        }
        result
    }

    /// Walks something that the model does not use, keeping only errors of name and type.
    pub fn on_trial<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let network = &self.network;
        let (slots, variables, functions) =
            (network.slots.len(), network.variables.len(), network.functions.len());
        let (clocks, channels, processes) =
            (network.clocks.len(), network.channels.len(), network.processes.len());
        self.trial = true;
        let result = walk(self);
        self.trial = false;
        self.network.slots.truncate(slots);
        self.network.variables.truncate(variables);
        self.network.functions.truncate(functions);
        self.network.clocks.truncate(clocks);
        self.network.channels.truncate(channels);
        self.network.processes.truncate(processes);
        result
    }

    /// Whether the walk is within [`Self::on_trial`].
    pub fn is_trial(&self) -> bool {
        self.trial
    }

    /// Walks `what`, such as "a guard", which must not change the state.
    pub fn purely<T>(&mut self, what: &'static str, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.pure.replace(what);
        let result = walk(self);
        self.pure = outer;
        result
    }

    /// Walks one operator or statement.
    pub fn nested<T>(
        &mut self,
        span: Span,
        walk: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.spend(1, span)?;
        self.depth += 1;
        self.reach(self.depth);
        let result = walk(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, depth: u32) {
        if let Some(effects) = &mut self.function {
            effects.depth = effects.depth.max(depth);
        }
    }

    /// Counts `amount` against [`limits::EXPANSION`].
    pub fn spend(&mut self, amount: u64, span: Span) -> Lowered<()> {
        self.budget = self.budget.ok_or(Reported)?.checked_sub(amount);
        if self.budget.is_some() {
            return Ok(());
        }
        let limit = limits::EXPANSION;
        self.error(span, format!("expanding templates, selects and quantifiers passes the limit of {limit} operations here"))
    }
}
