//! A Promela model as written, with its macros and inlines expanded and no name resolved.
//!
//! Every span lies in a real source text. Text from a macro has the span of the macro's use, and
//! the body of an inline has its own. Nothing is checked here but the syntax, so the trees allow
//! more than Spin does: any expression may stand where Spin wants a constant, for one.

mod expression;

use tockwise_ir::Span;

pub use expression::{Binary, Expr, ExprKind, Pattern, Probe, Receive, Reference, Selector, Unary};

/// A name where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Its spelling.
    pub text: String,
    /// Where it stands.
    pub span: Span,
}

/// What stands at the top level of a model.
#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    /// Global variables, channels or clocks.
    Declaration(Declaration),
    /// `mtype = { a, b }` or `mtype:set = { a, b }`
    Mtype {
        /// The name of the set.
        set: Option<Name>,
        /// In the order written.
        names: Vec<Name>,
    },
    /// `typedef name { fields }`
    Typedef {
        /// The name of the type.
        name: Name,
        /// Its fields.
        fields: Vec<Declaration>,
    },
    /// `proctype`, `D_proctype`, `init`, `never`, `trace` or `notrace`
    Process(Box<Process>),
    /// `ltl name { formula }`
    Ltl(Ltl),
}

/// `ltl name { formula }`
#[derive(Clone, Debug, PartialEq)]
pub struct Ltl {
    /// Spin calls the nameless ones `ltl_0`, `ltl_1` and so on.
    pub name: Option<Name>,
    /// The only kind of expression that has temporal operators, `->` or `<->`.
    pub formula: Expr,
    /// The formula on one line.
    pub text: String,
    /// From `ltl` to the closing brace.
    pub span: Span,
}

/// Anything with a body of statements.
#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    /// The keyword that introduces it.
    pub kind: ProcessKind,
    /// The keyword itself, if it has no name of its own.
    pub name: Name,
    /// How many instances start with the model: 1 for a bare `active`. Only a proctype has it.
    pub active: Option<Expr>,
    /// Its parameters.
    pub parameters: Vec<Declaration>,
    /// `priority 3`
    pub priority: Option<Expr>,
    /// `provided (condition)`
    pub provided: Option<Expr>,
    /// Its statements.
    pub body: Sequence,
    /// The closing brace.
    pub end: Span,
}

/// The keyword that introduces a [`Process`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    /// `proctype`
    Proctype,
    /// `D_proctype`
    DeterministicProctype,
    /// `init`
    Init,
    /// `never`
    Never,
    /// `trace`
    Trace,
    /// `notrace`
    Notrace,
}

/// `hidden byte a, b[2] = 1`
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// The word before the type.
    pub visibility: Option<Visibility>,
    /// The type of all its variables.
    pub ty: Type,
    /// At least one.
    pub variables: Vec<Variable>,
    /// All of it.
    pub span: Span,
}

/// The word before the type in a [`Declaration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// `hidden`
    Hidden,
    /// `show`
    Show,
    /// `local`
    Local,
}

/// A type where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// Which one.
    pub kind: TypeKind,
    /// Where it stands.
    pub span: Span,
}

/// The types.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `bit`
    Bit,
    /// `bool`
    Bool,
    /// `byte`
    Byte,
    /// `pid`
    Pid,
    /// `short`
    Short,
    /// `int`
    Int,
    /// `unsigned`, whose variables each have a [`Variable::width`].
    Unsigned,
    /// `mtype` or `mtype:set`
    Mtype(Option<Name>),
    /// `chan`
    Chan,
    /// `clock`, unless the model has a `typedef` of that name.
    Clock,
    /// The name of a `typedef`, which may not exist.
    Named(Name),
}

/// One variable of a [`Declaration`].
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its name.
    pub name: Name,
    /// `name[length]`
    pub length: Option<Expr>,
    /// `name : width`
    pub width: Option<Expr>,
    /// What follows `=`.
    pub initialiser: Option<Initialiser>,
    /// From the name through the initialiser.
    pub span: Span,
    /// The type and this variable on one line, such as `byte b[2] = 1`.
    pub text: String,
}

/// What follows `=` in a [`Variable`].
#[derive(Clone, Debug, PartialEq)]
pub enum Initialiser {
    /// One value, for each element if it is an array.
    Value(Expr),
    /// `{ 1, 2, 3 }`
    List(Vec<Expr>),
    /// `[capacity] of { fields }`
    Channel {
        /// 0 for a rendezvous.
        capacity: Expr,
        /// The types in one message.
        fields: Vec<Type>,
    },
}

/// Statements in a row. It is never empty, though it may hold only declarations.
pub type Sequence = Vec<Statement>;

/// A statement, or a declaration among statements.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// The labels before it. Those of `l: a unless b` belong to `a`, as in Spin.
    pub labels: Vec<Name>,
    /// What it is.
    pub kind: StatementKind,
    /// Its time parts. Only a statement that is one step has any: no block, `if`, `do`, `for`,
    /// `select`, `unless` or declaration.
    pub time: TimeParts,
    /// All of it, with the time parts and without the labels.
    pub span: Span,
    /// The same on one line, with an inline's arguments for its parameters. It is empty for a
    /// statement that holds others, except a `d_step`.
    pub text: String,
}

/// `when{..} reset{..} within{..}`. Parts that are repeated are joined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeParts {
    /// The conjuncts of the guard.
    pub when: Vec<Constraint>,
    /// The clocks to set to zero.
    pub reset: Vec<Reference>,
    /// The conjuncts of the invariant.
    pub within: Vec<Constraint>,
}

impl TimeParts {
    /// Whether the statement is plain Promela.
    pub fn is_empty(&self) -> bool {
        self.when.is_empty() && self.reset.is_empty() && self.within.is_empty()
    }
}

/// One conjunct of a `when` or `within`, which are split at `,` and at `&&`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// Any expression.
    pub expr: Expr,
    /// The same on one line.
    pub text: String,
}

/// The statements.
#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// Local variables, visible up to the end of the enclosing braces.
    Declaration(Declaration),
    /// `xr a, b` or `xs a, b`
    Exclusive(Direction, Vec<Reference>),
    /// An expression, which blocks while it is zero. `skip` is the number 1, and so is the
    /// statement that is understood after a label with nothing to follow it.
    Condition(Expr),
    /// `target = value`, and `return value` in an inline that is called as `target = f()`.
    Assign(Reference, Expr),
    /// `target++`
    Increment(Reference),
    /// `target--`
    Decrement(Reference),
    /// `channel!a,b` or `channel!a(b)`
    Send {
        /// Where to.
        channel: Reference,
        /// `!!`
        sorted: bool,
        /// The fields.
        arguments: Vec<Expr>,
    },
    /// `channel?a,b`
    Receive {
        /// What to receive from where.
        receive: Receive,
        /// `channel?<a,b>`, which leaves the message where it is.
        keep: bool,
    },
    /// `assert(condition)`
    Assert(Expr),
    /// `printf("format", arguments)`, or `printm(a)` with the format `%e`.
    Print {
        /// What stands between the quotes, with its escapes as written.
        format: String,
        /// The values.
        arguments: Vec<Expr>,
    },
    /// `set_priority(process, priority)`
    SetPriority(Expr, Expr),
    /// `else`
    Else,
    /// `break`
    Break,
    /// `goto label`. Several blocks may have a label of that name, and the nearest counts.
    Goto(Name),
    /// `if :: a :: b fi`
    If(Vec<Sequence>),
    /// `do :: a :: b od`
    Do(Vec<Sequence>),
    /// `for (variable : low .. high) { body }` or `for (variable in collection) { body }`
    For {
        /// What takes each value.
        variable: Reference,
        /// The values.
        domain: Domain,
        /// What is done for each.
        body: Sequence,
    },
    /// `select (variable : low .. high)`
    Select {
        /// What takes the value.
        variable: Reference,
        /// The least value.
        low: Expr,
        /// The greatest value.
        high: Expr,
    },
    /// `atomic { .. }`
    Atomic(Sequence),
    /// `d_step { .. }`
    DStep(Sequence),
    /// `{ .. }`, or the expansion of an inline.
    Block(Sequence),
    /// `body unless escape`
    Unless {
        /// What runs until the escape can.
        body: Box<Statement>,
        /// What takes over.
        escape: Box<Statement>,
    },
    /// `c_code { .. }` or `c_decl { .. }`, which has been reported as unsupported.
    EmbeddedC,
}

/// Which end of a channel a process claims for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// `xr`
    Receive,
    /// `xs`
    Send,
}

/// What a `for` runs over.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// `low .. high`
    Range(Expr, Expr),
    /// `in array` or `in channel`
    In(Reference),
}
