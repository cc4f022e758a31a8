//! Boolean mixes of data and clock constraints, simplified as they are built.

use tockwise_ir::{ClockConstraint, Expr, Rate, Span, Statement, UnaryOp};

use super::Value;
use super::arithmetic::ClockSum;
use super::inspect::is_harmless;

/// A test on its way to becoming a guard, an invariant or a predicate.
#[derive(Clone, Debug)]
pub enum Condition {
    /// An expression that is 0 or 1.
    Data(Expr),
    Clock(Box<ClockConstraint>),
    Rate(Box<Rate>),
    Deadlock,
    Not(Box<Condition>),
    /// At least two parts, of which no two neighbours are both data.
    Junction(Junction, Vec<Condition>),
}

/// `&&` or `||`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junction {
    And,
    Or,
}

impl Junction {
    /// The value of a part that settles the whole.
    fn decisive(self) -> i32 {
        i32::from(self == Self::Or)
    }

    /// `left` joined with `right`, in one flat list.
    pub(super) fn join(self, left: Expr, right: Expr) -> Expr {
        let parts = |expr| match (self, expr) {
            (Self::And, Expr::And(parts)) | (Self::Or, Expr::Or(parts)) => parts,
            (_, other) => vec![other],
        };
        let mut joined = parts(left);
        joined.append(&mut parts(right));
        match self {
            Self::And => Expr::And(joined),
            Self::Or => Expr::Or(joined),
        }
    }
}

impl Condition {
    pub(super) fn negated(self, span: Span) -> Self {
        match self {
            Self::Data(expr) => Self::Data(Expr::unary(UnaryOp::Not, expr, span)),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Joins `parts`, dropping only those that are never read or cannot matter.
    pub(super) fn junction(junction: Junction, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Data(Expr::Const(value)) if value != junction.decisive() => {}
                Self::Data(Expr::Const(_)) => {
                    if kept.iter().all(Self::is_harmless) {
                        return part;
                    }
                    part.append_to(&mut kept, junction);
                    break;
                }
                _ => part.append_to(&mut kept, junction),
            }
        }
        match kept.len() {
            0 => Self::Data(Expr::Const(1 - junction.decisive())),
            1 => kept.remove(0),
            _ => Self::Junction(junction, kept),
        }
    }

    fn append_to(self, parts: &mut Vec<Self>, junction: Junction) {
        match (self, parts.last_mut()) {
            (Self::Junction(inner, nested), _) if inner == junction => {
                nested.into_iter().for_each(|part| part.append_to(parts, junction));
            }
            (Self::Data(right), Some(Self::Data(left))) => {
                *left = junction.join(std::mem::replace(left, Expr::Const(0)), right);
            }
            (part, _) => parts.push(part),
        }
    }

    pub(super) fn is_harmless(&self) -> bool {
        match self {
            Self::Data(expr) => is_harmless(expr),
            Self::Clock(constraint) => is_plain(constraint),
            Self::Rate(_) => false,
            Self::Deadlock => true,
            Self::Not(inner) => inner.is_harmless(),
            Self::Junction(_, parts) => parts.iter().all(Self::is_harmless),
        }
    }

    pub(super) fn into_effects(self) -> Vec<Statement> {
        match self {
            Self::Data(expr) => Value::boolean(expr).into_effects(),
            Self::Clock(constraint) => ClockSum::within(*constraint).into_effects(),
            Self::Rate(_) | Self::Deadlock => Vec::new(),
            Self::Not(inner) => inner.into_effects(),
            Self::Junction(_, parts) => parts.into_iter().flat_map(Self::into_effects).collect(),
        }
    }
}

/// Whether reading the constraint cannot be invalid.
pub(super) fn is_plain(constraint: &ClockConstraint) -> bool {
    let mut clocks = std::iter::once(&constraint.clock).chain(&constraint.minus);
    clocks.all(|clock| clock.as_fixed().is_some()) && is_harmless(&constraint.bound)
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Data(expr) => Self::boolean(expr),
            other => Self::Condition(other),
        }
    }
}
