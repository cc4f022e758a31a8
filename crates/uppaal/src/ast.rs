//! A model as written, whichever format it was saved in.

use std::rc::Rc;

use tockwise_ir::{Diagnostic, Span, Urgency};
use tockwise_query::ast::{Binder, Declarator, Expression, Name, TypeSpec};
use tockwise_query::{Excerpt, QueryText, did_you_mean};

pub struct Document {
    pub declarations: Vec<Declaration>,
    pub system: Option<System>,
    pub queries: Vec<QueryText>,
    /// Where the system line belongs.
    pub end: Span,
}

impl Document {
    /// An empty document whose system line belongs at the end of `text`.
    pub fn ending_at(text: &Excerpt) -> Self {
        let end = text.text().trim_end().len();
        Self {
            declarations: Vec::new(),
            system: None,
            queries: Vec::new(),
            end: text.span(end..end),
        }
    }
}

pub enum Declaration {
    Local(Local),
    Template(Template),
    Instance(Instance),
    /// `chan priority`: the levels from the lowest up. `None` is `default`.
    ChannelPriority(Vec<Vec<Option<Expression>>>, Span),
    /// `before_update` or `after_update`
    Hook(Name, Vec<Expression>),
    /// Names whose meaning lies beyond verification, and what to call such a thing.
    Foreign(Vec<Name>, &'static str),
}

/// A declaration that may stand within a template too.
pub enum Local {
    Variables(TypeSpec, Vec<Variable>),
    Types(TypeSpec, Vec<Declarator>),
    Function(Function),
}

pub struct Variable {
    pub declarator: Declarator,
    pub initialiser: Option<Initialiser>,
}

pub enum Initialiser {
    Expression(Expression),
    /// `{ a, field: b }`
    List(Vec<(Option<Name>, Initialiser)>, Span),
}

pub struct Function {
    pub result: TypeSpec,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

pub struct Parameter {
    pub spec: TypeSpec,
    pub by_reference: bool,
    pub declarator: Declarator,
}

pub struct Statement {
    pub kind: StatementKind,
    /// Its first word.
    pub span: Span,
}

/// A list of expressions is one joined by commas: all are evaluated, and the last gives the value.
pub enum StatementKind {
    Block(Vec<Statement>),
    Declaration(Local),
    Expressions(Vec<Expression>),
    If(Vec<Expression>, Box<Statement>, Option<Box<Statement>>),
    Loop(Loop),
    ForEach(Binder, Box<Statement>),
    Return(Option<Expression>),
    Assert(Expression),
    Break,
    Continue,
}

/// `for`, `while` or `do`
pub struct Loop {
    pub start: Vec<Expression>,
    pub condition: Vec<Expression>,
    pub skip_first_test: bool,
    pub step: Vec<Expression>,
    pub body: Box<Statement>,
}

pub struct Template {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub locals: Vec<Local>,
    pub locations: Vec<Location>,
    pub branchpoints: Vec<Name>,
    pub initial: Option<Name>,
    pub edges: Vec<Edge>,
}

pub struct Location {
    /// What edges call it: its id in XML, and its name otherwise.
    pub key: Name,
    pub name: Option<Name>,
    pub invariant: Option<Conjunction>,
    pub urgency: Urgency,
}

impl Location {
    /// Its name, or for want of one its id after an underscore, as UPPAAL has it.
    pub fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| format!("_{}", self.key.text), |name| name.text.clone())
    }
}

/// The error for a `key` that none of `locations` has.
pub fn unknown_location(key: &Name, locations: &[Location]) -> Diagnostic {
    let help = did_you_mean(&key.text, locations.iter().map(|location| &*location.key.text));
    Diagnostic::error(key.span, format!("unknown location `{}`", key.text)).with_help(help)
}

pub struct Edge {
    pub source: Name,
    pub target: Name,
    pub selects: Vec<Binder>,
    pub guard: Option<Conjunction>,
    pub sync: Option<Synchronisation>,
    pub update: Vec<Expression>,
    pub span: Span,
}

/// A guard or an invariant, which in 3.x has commas between its parts.
pub struct Conjunction {
    pub parts: Vec<Expression>,
    pub source: Rc<Excerpt>,
}

pub struct Synchronisation {
    pub channel: Expression,
    /// Whether it has `!` rather than `?`.
    pub sends: bool,
    pub source: Rc<Excerpt>,
}

/// `name(parameters) = template(arguments);`
pub struct Instance {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub template: Name,
    pub arguments: Vec<Expression>,
}

pub struct System {
    /// The names on the system line, by priority from the lowest up.
    pub levels: Vec<Vec<Name>>,
    /// Each progress measure, after its guard if it has one.
    pub progress: Vec<Vec<Expression>>,
}
