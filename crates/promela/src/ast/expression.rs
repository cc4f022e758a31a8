//! Expressions, and the variables and patterns that they share with statements.

use tockwise_ir::Span;

use super::Name;

/// What a receive and a poll have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Receive {
    /// Where from.
    pub channel: Reference,
    /// `??`, which takes the first message that matches.
    pub random: bool,
    /// The fields, with the parentheses of `a(b,c)` gone.
    pub arguments: Vec<Pattern>,
}

/// One argument of a receive or a poll.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// A variable to store into, or the name of an `mtype` value to match.
    Reference(Reference),
    /// `eval(value)` or a number, which the field must equal.
    Match(Expr),
    /// `_`
    Discard(Span),
}

/// `a[i].b.c[j]`. The names `_`, `_pid`, `_nr_pr`, `_last` and `_priority` and those of `mtype`
/// values are references like any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// The variable and then its fields. There is at least one.
    pub path: Vec<Selector>,
    /// All of it.
    pub span: Span,
}

/// `name` or `name[index]`
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    /// A variable, a field or a proctype.
    pub name: Name,
    /// The element, or the pid.
    pub index: Option<Box<Expr>>,
}

/// An expression where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it stands.
    pub span: Span,
}

/// The expressions.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A number, a character, `true`, `false` or `skip`.
    Number(i32),
    /// A variable or an `mtype` value.
    Reference(Reference),
    /// `-a`
    Unary(Unary, Box<Expr>),
    /// `a + b`
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// `(condition -> then : otherwise)`
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `len(channel)` and the like.
    Probe(Probe, Reference),
    /// `channel?[a,b]`
    Poll(Receive),
    /// `run proctype(arguments) priority 3`
    Run {
        /// What to start.
        proctype: Name,
        /// The values of its parameters.
        arguments: Vec<Expr>,
        /// Its priority.
        priority: Option<Box<Expr>>,
    },
    /// `timeout`
    Timeout,
    /// `np_`
    NonProgress,
    /// `enabled(pid)`
    Enabled(Box<Expr>),
    /// `pc_value(pid)`
    PcValue(Box<Expr>),
    /// `get_priority(pid)`
    GetPriority(Box<Expr>),
    /// `proctype@label` or `proctype[pid]@label`
    RemoteLabel(Selector, Name),
    /// `proctype:variable` or `proctype[pid]:variable`
    RemoteVariable(Selector, Reference),
    /// `c_expr { .. }`, which has been reported as unsupported.
    EmbeddedC,
}

/// The operators with one operand. The temporal ones occur only in an [`Ltl`] formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `-`
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
    /// `[]` or `always`
    Always,
    /// `<>` or `eventually`
    Eventually,
    /// `X` or `next`
    Next,
}

/// The operators with two operands. Those from `Implies` on occur only in an [`Ltl`] formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `&`
    BitAnd,
    /// `^`
    BitXor,
    /// `|`
    BitOr,
    /// `&&`
    And,
    /// `||`
    Or,
    /// `->` or `implies`
    Implies,
    /// `<->` or `equivalent`
    Equivalent,
    /// `U`, `until` or `stronguntil`
    Until,
    /// `W` or `weakuntil`
    WeakUntil,
    /// `V` or `release`
    Release,
}

/// The functions of a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// `len`
    Len,
    /// `empty`
    Empty,
    /// `nempty`
    NotEmpty,
    /// `full`
    Full,
    /// `nfull`
    NotFull,
}
