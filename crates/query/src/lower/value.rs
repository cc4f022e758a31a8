//! What an expression turns out to be, and the conversions between those things.

use tockwise_ir::{BinaryOp, ClockId, Expr, Place, Span, Statement, Storage};

use super::arithmetic::ClockSum;
use super::condition::Condition;
use super::inspect::may_write;
use super::{Lowered, Lowerer, Object};
use crate::types::{FLOATING_POINT, Type};

/// A lowered expression.
#[derive(Clone, Debug)]
pub enum Value {
    /// An integer, a scalar, or a boolean that is 0 or 1.
    Data(Expr, Type),
    /// Something with an address.
    Object(Object),
    /// Clocks added and subtracted.
    Clocks(ClockSum),
    /// A test that involves clocks or `deadlock`.
    Condition(Condition),
    /// `x'`, without a clock if `x` is one that verification ignores.
    Rate(Option<Place<ClockId>>),
    /// A known floating-point number. Reading it makes it an ignored value.
    Real(f64),
    /// What to call a value that verification cannot know, and what computing it changes.
    Ignored(&'static str, Vec<Statement>),
    /// No value, only effects.
    Void(Vec<Statement>),
}

/// `result`, evaluated after `statements`.
pub(super) fn after(statements: Vec<Statement>, result: Expr) -> Expr {
    if statements.is_empty() { result } else { Expr::After(statements, Box::new(result)) }
}

impl Value {
    pub(super) fn integer(expr: Expr) -> Self {
        Self::Data(expr, Type::ANY_INT)
    }

    pub(super) fn boolean(expr: Expr) -> Self {
        Self::Data(expr, Type::Bool)
    }

    /// What is left of it when nobody wants the value.
    pub fn into_statements(self) -> Vec<Statement> {
        match self {
            Self::Data(Expr::Const(_), _) => Vec::new(),
            Self::Data(Expr::After(mut statements, result), ty) => {
                statements.append(&mut Self::Data(*result, ty).into_statements());
                statements
            }
            Self::Data(expr, _) => vec![Statement::Eval(expr)],
            Self::Object(object) => object.into_effects(),
            Self::Clocks(sum) => sum.into_effects(),
            Self::Condition(condition) => condition.into_effects(),
            Self::Rate(_) | Self::Real(_) => Vec::new(),
            Self::Ignored(_, statements) | Self::Void(statements) => statements,
        }
    }

    /// What is left of it within an ignored computation: only what may store something.
    pub(super) fn into_effects(self) -> Vec<Statement> {
        match self {
            Self::Data(expr, _) if !may_write(&expr) => Vec::new(),
            other => other.into_statements(),
        }
    }

    /// An ignored computation from `parts`.
    pub(super) fn ignoring(cause: &'static str, parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Ignored(cause, parts.into_iter().flat_map(Self::into_effects).collect())
    }

    pub(super) fn cause(&self) -> Option<&'static str> {
        match self {
            Self::Ignored(cause, _) => Some(cause),
            Self::Real(_) => Some(FLOATING_POINT),
            _ => None,
        }
    }
}

/// What a message calls it.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Data(_, ty) | Self::Object(Object { ty, .. }) => ty.fmt(f),
            Self::Clocks(_) => f.write_str("a clock"),
            Self::Condition(_) => f.write_str("a clock constraint or `deadlock`"),
            Self::Rate(_) => f.write_str("a clock rate"),
            Self::Ignored(cause, _) => f.write_str(cause),
            Self::Real(_) => f.write_str(FLOATING_POINT),
            Self::Void(_) => f.write_str("no value"),
        }
    }
}

impl Lowerer<'_> {
    /// Reads a simple object. Arrays, structs and channels stay objects.
    pub(super) fn read(&self, value: Value) -> Value {
        let mut object = match value {
            Value::Object(object) => object,
            Value::Real(_) => return Value::Ignored(FLOATING_POINT, Vec::new()),
            other => return other,
        };
        match object.ty.clone() {
            Type::Clock => Value::Clocks(ClockSum::of(object.clock_place())),
            Type::Ignored(cause) => Value::Ignored(cause, object.into_effects()),
            ty if ty.range().is_some() => {
                let prelude = std::mem::take(&mut object.prelude);
                let place = object.slot_place();
                let load = match place.as_fixed().map(|slot| &self.network.slots[slot]) {
                    Some(slot) if slot.storage == Storage::Constant => Expr::Const(slot.initial),
                    _ => Expr::Load(place),
                };
                Value::Data(after(prelude, load), ty)
            }
            _ => Value::Object(object),
        }
    }

    /// Reports that `found` is not what was `wanted`.
    pub fn mismatch<T>(
        &mut self,
        wanted: impl std::fmt::Display,
        found: impl std::fmt::Display,
        span: Span,
    ) -> Lowered<T> {
        let (wanted, found) = (wanted.to_string(), found.to_string());
        let detail = if wanted == found { " of another type" } else { "" };
        self.error(span, format!("expected {wanted}, found {found}{detail}"))
    }

    /// `value` as what a slot of type `ty` would hold, but for its range.
    pub fn convert(&mut self, value: Value, ty: &Type, span: Span) -> Lowered<Expr> {
        match (self.read(value), ty) {
            (Value::Data(expr, Type::Int { .. }), Type::Bool) => {
                Ok(Expr::binary(BinaryOp::NotEqual, expr, Expr::Const(0), span))
            }
            (Value::Data(expr, Type::Bool), Type::Int { .. }) => Ok(expr),
            (Value::Data(expr, found), _) if found.same_shape(ty) => Ok(expr),
            (Value::Ignored(cause, _), _) => Ok(self.steered(cause, span)),
            // UPPAAL allows this for simulation only.
            (Value::Condition(_), _) if self.function.is_some() => {
                Ok(self.steered("a clock constraint within a function", span))
            }
            (found, _) => self.mismatch(ty, found, span),
        }
    }

    /// Refuses to let an ignored value matter, and gives a stand-in so that the walk can go on.
    pub(super) fn steered(&mut self, cause: &str, span: Span) -> Expr {
        self.refuse(span, format_args!("behaviour that depends on {cause}"));
        Expr::Const(1)
    }

    pub(super) fn number(&mut self, value: Value, span: Span) -> Lowered<Expr> {
        self.convert(value, &Type::ANY_INT, span)
    }

    /// `value` as 0 or 1.
    pub fn truth(&mut self, value: Value, span: Span) -> Lowered<Expr> {
        self.convert(value, &Type::Bool, span)
    }
}
