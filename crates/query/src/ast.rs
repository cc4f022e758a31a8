//! Expressions, types and queries as written.

use tockwise_ir::{BinaryOp, Direction, Fold, Ltl, Relation, Span, UnaryOp, Yield};

/// An identifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Its spelling.
    pub text: String,
    /// Its place.
    pub span: Span,
}

/// An operator with its operands, or a leaf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    /// What it is.
    pub kind: Kind,
    /// As many as its kind says, from left to right.
    pub operands: Vec<Expression>,
    /// Its text, with any brackets round it.
    pub span: Span,
    pub(crate) height: u32,
}

impl Expression {
    /// An expression without operands.
    pub fn leaf(kind: Kind, span: Span) -> Self {
        Self { kind, operands: Vec::new(), span, height: 1 }
    }

    /// Whether `test` is true of it or of any operand within it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }
}

/// The forms of expression. `a`, `b` and `c` stand for the operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole number, which may not fit in 32 bits.
    Integer(i64),
    /// `true` or `false`
    Boolean(bool),
    /// A number with a point or an exponent, as written.
    Real(String),
    /// Text in quotes.
    String,
    /// An identifier.
    Name(Name),
    /// `a[b]`
    Index,
    /// `a.name`
    Member(Name),
    /// `a(b, …)`
    Call,
    /// `a'`
    Rate,
    /// `spawn a`
    Spawn,
    /// `-a` or `!a`
    Unary(UnaryOp),
    /// `a op b`
    Binary(BinaryOp),
    /// `a && b && …`
    And,
    /// `a || b || …`
    Or,
    /// `a imply b`
    Imply,
    /// `a xor b`
    Xor,
    /// `a ? b : c`
    Conditional,
    /// `a = b` or `a op= b`
    Assign(Option<BinaryOp>),
    /// `++a`, `a--` and so on.
    Step(BinaryOp, Yield),
    /// `forall (name : type) a`, or the same with `exists` or `sum`.
    Quantified(Fold, Box<Binder>),
    /// An operator that only `ltl` has.
    Temporal(Temporal),
}

/// The operators that only `ltl` has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    /// `[] a`
    Always,
    /// `<> a`
    Eventually,
    /// `X a`
    Next,
    /// `a U b`
    Until,
    /// `a W b`
    WeakUntil,
    /// `a V b` or `a R b`
    Release,
    /// `a <-> b`
    Equivalent,
}

impl Temporal {
    /// The formula that it makes of as many operands as it takes.
    pub fn apply(self, mut operands: Vec<Ltl>) -> Ltl {
        let mut next = || operands.remove(0);
        match self {
            Self::Always => Ltl::Always(Box::new(next())),
            Self::Eventually => Ltl::Eventually(Box::new(next())),
            Self::Next => Ltl::Next(Box::new(next())),
            Self::Until => Ltl::Until(Box::new([next(), next()])),
            Self::WeakUntil => Ltl::WeakUntil(Box::new([next(), next()])),
            Self::Release => Ltl::Release(Box::new([next(), next()])),
            Self::Equivalent => Ltl::Equivalent(Box::new([next(), next()])),
        }
    }
}

/// `name : type`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binder {
    /// The name bound.
    pub name: Name,
    /// The values that it takes.
    pub domain: TypeSpec,
}

/// A type as written before a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeSpec {
    /// Its prefixes.
    pub qualifiers: Vec<Qualifier>,
    /// The rest.
    pub base: BaseType,
    /// Its text.
    pub span: Span,
}

/// A prefix of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    /// `const`
    Const,
    /// `meta`
    Meta,
    /// `urgent`
    Urgent,
    /// `broadcast`
    Broadcast,
    /// `hybrid`
    Hybrid,
}

/// A type without its prefixes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BaseType {
    /// `int` or `int[low, high]`
    Int(Option<Box<[Expression; 2]>>),
    /// `scalar[size]`
    Scalar(Box<Expression>),
    /// `bool`
    Bool,
    /// `clock`
    Clock,
    /// `chan`
    Channel,
    /// `void`
    Void,
    /// `struct { … }`
    Record(Vec<(TypeSpec, Vec<Declarator>)>),
    /// The name of a type.
    Named(Name),
}

/// A name being declared, with the dimensions after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declarator {
    /// The name.
    pub name: Name,
    /// Its dimensions, the outermost first.
    pub dimensions: Vec<Dimension>,
}

/// What stands between the brackets of an array declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// A size, or the name of a type.
    Size(Expression),
    /// A type that is spelt out.
    Type(TypeSpec),
}

/// One interval of a countertrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// The `S` of `[S]`; `true` has none.
    pub state: Option<Expression>,
    /// The bound on its length. The relation is never `Equal`.
    pub length: Option<(Relation, Expression)>,
    /// Its text, or that of the formula if it is only implied.
    pub span: Span,
}

/// What stands before the predicate of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// `E<>`
    Reachable,
    /// `A[]`
    Invariant,
    /// `E[]`
    PotentiallyAlways,
    /// `A<>`
    Inevitable,
    /// `E[]<>`
    Recurrent,
}

/// A query as written.
#[derive(Debug)]
pub enum Query {
    /// `A[] p` and its like.
    Path(Path, Expression),
    /// `p --> q` or `p -->[<=t] q`
    LeadsTo {
        /// `p`
        trigger: Expression,
        /// `t`
        deadline: Option<Expression>,
        /// `q`
        response: Expression,
    },
    /// `sup{p}: e, …` or `inf{p}: e, …`
    Measure {
        /// Which of the two.
        direction: Direction,
        /// `p`
        among: Option<Expression>,
        /// `e, …`
        quantities: Vec<Expression>,
    },
    /// `ltl { f }`
    Ltl(Expression),
    /// `dc { f }`, as the parts that no initial interval may be chopped into.
    Countertrace(Vec<Part>),
}
