//! Floating-point numbers that are known while the model loads, as in `fint(ceil(N / 2.0))`.
//!
//! Whatever is not worked out here is left to be ignored or refused, like any other `double`.

use tockwise_ir::{BinaryOp, Expr};

use super::{Lowerer, Value};
use crate::types::Type;

impl Value {
    fn finite(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self::Real(number))
    }

    fn whole(number: f64) -> Option<Self> {
        let integer = number as i32;
        (f64::from(integer) == number).then(|| Self::integer(Expr::Const(integer)))
    }
}

impl Lowerer<'_> {
    /// The number that `value` is, if that is known by now.
    pub fn known_real(&self, value: &Value) -> Option<f64> {
        match value {
            Value::Real(number) => Some(*number),
            Value::Data(Expr::Const(number), Type::Int { .. }) => Some(f64::from(*number)),
            Value::Object(object) if object.ty.range().is_some() => {
                self.known_real(&self.read(value.clone()))
            }
            _ => None,
        }
    }

    /// `left op right`, if both are known and one is floating-point.
    pub(super) fn real_binary(&self, op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
        if !matches!((left, right), (Value::Real(_), _) | (_, Value::Real(_))) {
            return None;
        }
        let (a, b) = (self.known_real(left)?, self.known_real(right)?);
        let truth = |holds: bool| Some(Value::boolean(Expr::Const(holds.into())));
        match op {
            BinaryOp::Add => Value::finite(a + b),
            BinaryOp::Subtract => Value::finite(a - b),
            BinaryOp::Multiply => Value::finite(a * b),
            BinaryOp::Divide => Value::finite(a / b),
            BinaryOp::Less => truth(a < b),
            BinaryOp::LessOrEqual => truth(a <= b),
            BinaryOp::Greater => truth(a > b),
            BinaryOp::GreaterOrEqual => truth(a >= b),
            BinaryOp::Equal => truth(a == b),
            BinaryOp::NotEqual => truth(a != b),
            _ => None,
        }
    }

    /// The result of the predeclared function `name`, if its arguments are known.
    pub(super) fn real_call(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let known = arguments.iter().map(|argument| self.known_real(argument));
        Value::finite(match (name, &known.collect::<Option<Vec<_>>>()?[..]) {
            ("fint", &[a]) => return Value::whole(a.trunc()),
            ("ceil", &[a]) => a.ceil(),
            ("floor", &[a]) => a.floor(),
            ("round", &[a]) => a.round(),
            ("trunc", &[a]) => a.trunc(),
            ("fabs", &[a]) => a.abs(),
            ("sqrt", &[a]) => a.sqrt(),
            ("exp", &[a]) => a.exp(),
            ("ln", &[a]) => a.ln(),
            ("log2", &[a]) => a.log2(),
            ("log10", &[a]) => a.log10(),
            ("pow", &[a, b]) => a.powf(b),
            ("fmin", &[a, b]) => a.min(b),
            ("fmax", &[a, b]) => a.max(b),
            ("fmod", &[a, b]) => a % b,
            _ => return None,
        })
    }
}
