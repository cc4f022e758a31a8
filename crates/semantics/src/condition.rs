//! Predicates and measured expressions of queries, compiled.

use tockwise_ir::{Expr, Fault, Predicate};
use tockwise_zone::Constraint;

use crate::Abort;
use crate::code::Code;
use crate::stepper::Outcome;
use crate::{Program, Stepper};

/// A compiled [`Predicate`].
#[derive(Clone, Debug)]
pub enum Condition {
    /// A test of data or a clock constraint, for [`Stepper::read`].
    Atom(Code),
    /// No move is possible, now or after any delay.
    Deadlock,
    /// The opposite.
    Not(Box<Condition>),
    /// All of the parts if the flag is false, else any: the flag is the value that settles it.
    Chain(bool, Vec<Condition>),
}

impl Condition {
    /// Its code, if it is an atom.
    pub fn as_atom(&self) -> Option<Code> {
        match *self {
            Self::Atom(code) => Some(code),
            _ => None,
        }
    }
}

/// What some code comes to in one discrete state.
#[derive(Clone, Copy, Debug)]
pub enum Reading<'s> {
    /// A value. An atom holds where that is not 0 and the constraints hold.
    Value(i32, &'s [Constraint]),
    /// An invalid evaluation.
    Invalid(Fault),
}

impl Program<'_> {
    /// Compiles a predicate that the [`Ranges`](crate::Ranges) of this program were told of.
    pub fn condition(&mut self, predicate: &Predicate) -> Condition {
        match predicate {
            Predicate::Data(expr) => Condition::Atom(self.expression(expr)),
            Predicate::Clock(constraint) => Condition::Atom(self.code.constraint_code(constraint)),
            Predicate::Deadlock => Condition::Deadlock,
            Predicate::Not(inner) => Condition::Not(Box::new(self.condition(inner))),
            Predicate::And(parts) | Predicate::Or(parts) => Condition::Chain(
                matches!(predicate, Predicate::Or(_)),
                parts.iter().map(|part| self.condition(part)).collect(),
            ),
        }
    }

    /// Compiles an expression that the [`Ranges`](crate::Ranges) of this program were told of.
    fn expression(&mut self, expr: &Expr) -> Code {
        self.code.value_code(expr)
    }
}

impl Stepper<'_> {
    /// Evaluates an atom or an expression in the current state.
    #[inline]
    pub fn read(&mut self, code: Code) -> Result<Reading<'_>, Abort> {
        self.machine.constraints.clear();
        Ok(match self.run(code)? {
            Outcome::False => Reading::Value(0, &[]),
            Outcome::True(value) => Reading::Value(value, &self.machine.constraints),
            Outcome::Invalid(fault) => Reading::Invalid(fault),
        })
    }
}
