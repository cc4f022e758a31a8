//! Expressions and conditions in a language of C's family.

use tockwise_ir::{
    BinaryOp, ClockConstraint, ClockId, Expr, LocationId, Place, ProcessId, Relation, SlotId,
    UnaryOp,
};

use crate::code::{Code, Level};
use crate::{Locate, Refusable, Refusal};

/// How one language spells things. The defaults are UPPAAL's, and so those of queries.
pub trait Dialect {
    /// An integer variable, or a part of one.
    fn slot(&mut self, place: &Place<SlotId>) -> Refusable<Code>;

    /// A clock.
    fn clock(&mut self, place: &Place<ClockId>) -> Refusable<Code>;

    /// The test that a process is at a location.
    fn at(&mut self, process: ProcessId, location: LocationId) -> Refusable<Code>;

    /// An expression, for its value. An override hands what it leaves alone to [`standard`].
    fn value(&mut self, expr: &Expr) -> Refusable<Code> {
        standard(self, expr)
    }

    /// An expression of which only the truth matters.
    fn truth(&mut self, expr: &Expr) -> Refusable<Code> {
        match expr {
            Expr::And(parts) | Expr::Or(parts) if parts.len() == 1 => self.truth(&parts[0]),
            _ => self.value(expr),
        }
    }

    /// `op operand`
    fn unary(&mut self, op: UnaryOp, operand: Code) -> Refusable<Code> {
        Ok(match op {
            UnaryOp::Negate => Code::prefix("-", operand),
            UnaryOp::Not => Code::prefix("!", operand),
            UnaryOp::Abs => Code::atom(format!("abs({operand})")),
        })
    }

    /// `left op right`
    fn binary(&mut self, op: BinaryOp, left: Code, right: Code) -> Refusable<Code> {
        infix(op, left, right)
    }

    /// `test ? then : otherwise`
    fn conditional(&mut self, test: Code, then: Code, otherwise: Code) -> Refusable<Code> {
        let [test, then] = [test, then].map(|part| part.above(Level::Conditional));
        let otherwise = otherwise.at_least(Level::Conditional);
        Ok(Code::new(format!("{test} ? {then} : {otherwise}"), Level::Conditional))
    }

    /// `x - y <= bound`
    fn constraint(&mut self, constraint: &ClockConstraint) -> Refusable<Code> {
        let mut left = self.clock(&constraint.clock)?;
        if let Some(minus) = &constraint.minus {
            left = Code::infix(left, "-", Level::Sum, self.clock(minus)?);
        }
        let bound = self.value(&constraint.bound)?;
        Ok(Code::infix(left, relation(constraint.relation), Level::Comparison, bound))
    }
}

/// Prints numbers, variables, locations and operators, and refuses the rest by name.
pub fn standard<D: Dialect + ?Sized>(dialect: &mut D, expr: &Expr) -> Refusable<Code> {
    match expr {
        Expr::Const(value) => Ok(Code::number(*value)),
        Expr::Load(place) => dialect.slot(place),
        Expr::At(process, location) => dialect.at(*process, *location),
        Expr::Unary(op, operand, span) => {
            let operand = match op {
                UnaryOp::Not => dialect.truth(operand),
                _ => dialect.value(operand),
            };
            operand.and_then(|operand| dialect.unary(*op, operand)).at(*span)
        }
        Expr::Binary(op, operands, span) => {
            let left = dialect.value(&operands[0]).at(*span)?;
            let right = dialect.value(&operands[1]).at(*span)?;
            dialect.binary(*op, left, right).at(*span)
        }
        // Alone, a part still has to become 0 or 1.
        Expr::And(parts) | Expr::Or(parts) if parts.len() == 1 => {
            let part = dialect.value(&parts[0])?;
            dialect.binary(BinaryOp::NotEqual, part, Code::number(0))
        }
        Expr::And(parts) => {
            Code::all(truths(dialect, parts)?).map_or_else(|| dialect.truth(&Expr::Const(1)), Ok)
        }
        Expr::Or(parts) => {
            Code::any(truths(dialect, parts)?).map_or_else(|| dialect.truth(&Expr::Const(0)), Ok)
        }
        Expr::Conditional(parts) => {
            let test = dialect.truth(&parts[0])?;
            let (then, otherwise) = (dialect.value(&parts[1])?, dialect.value(&parts[2])?);
            dialect.conditional(test, then, otherwise)
        }
        Expr::Assign(it) => Err(Refusal::new("an assignment within an expression", it.span)),
        Expr::Call(it) => Err(Refusal::new("a call of a function", it.span)),
        Expr::Quantified(it) => Err(Refusal::new("a quantifier", it.span)),
        Expr::SlotAddress(_) | Expr::ClockAddress(_) => Err(Refusal::new("a reference", None)),
        Expr::SameSlots(..) => Err(Refusal::new("a comparison of arrays or records", None)),
        Expr::After(..) => Err(Refusal::new("a statement within an expression", None)),
    }
}

fn truths<D: Dialect + ?Sized>(dialect: &mut D, parts: &[Expr]) -> Refusable<Vec<Code>> {
    parts.iter().map(|part| dialect.truth(part)).collect()
}

/// `left op right` as UPPAAL spells it, which for all but `<?`, `>?` and `**` is as C does.
pub fn infix(op: BinaryOp, left: Code, right: Code) -> Refusable<Code> {
    let (symbol, level) = operator(op)?;
    Ok(Code::infix(left, symbol, level, right))
}

/// UPPAAL's symbol for `op`, and how tightly that binds.
pub fn operator(op: BinaryOp) -> Refusable<(&'static str, Level)> {
    Ok(match op {
        BinaryOp::Add => ("+", Level::Sum),
        BinaryOp::Subtract => ("-", Level::Sum),
        BinaryOp::Multiply => ("*", Level::Product),
        BinaryOp::Divide => ("/", Level::Product),
        BinaryOp::Remainder => ("%", Level::Product),
        BinaryOp::Power => ("**", Level::Exotic),
        BinaryOp::ShiftLeft => ("<<", Level::Exotic),
        BinaryOp::ShiftRight => (">>", Level::Exotic),
        BinaryOp::BitAnd => ("&", Level::Exotic),
        BinaryOp::BitOr => ("|", Level::Exotic),
        BinaryOp::BitXor => ("^", Level::Exotic),
        BinaryOp::Min => ("<?", Level::Exotic),
        BinaryOp::Max => (">?", Level::Exotic),
        BinaryOp::Equal => ("==", Level::Comparison),
        BinaryOp::NotEqual => ("!=", Level::Comparison),
        BinaryOp::Less => ("<", Level::Comparison),
        BinaryOp::LessOrEqual => ("<=", Level::Comparison),
        BinaryOp::Greater => (">", Level::Comparison),
        BinaryOp::GreaterOrEqual => (">=", Level::Comparison),
        BinaryOp::WrappingAdd | BinaryOp::WrappingSubtract | BinaryOp::WrappingMultiply => {
            return Err(Refusal::new("arithmetic that may wrap around at 32 bits", None));
        }
    })
}

/// The symbol of a comparison.
pub fn relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "<",
        Relation::LessOrEqual => "<=",
        Relation::Equal => "==",
        Relation::GreaterOrEqual => ">=",
        Relation::Greater => ">",
    }
}
