//! What declared ranges, and the tests in force, tell of the value of a flat expression.

use tockwise_ir::{BinaryOp, Expr, Id, Interval, Slot, SlotId, Storage, UnaryOp};

use super::build::{self, not};
use super::walk::{self, Slots};

/// The most operators and operands in a test that is worth remembering.
const LARGEST_FACT: usize = 150;

/// What is known at one point of some code. It says nothing of evaluations that fault.
#[derive(Clone, Debug)]
pub struct Bounds<'n> {
    /// The slots of the network.
    pub slots: &'n [Slot],
    /// Expressions, and intervals that their values lie in.
    narrowed: Vec<(Expr, Interval)>,
    /// Expressions that are true.
    facts: Vec<Expr>,
}

/// The least and the greatest result of an operator, which need not fit in 32 bits.
pub type Ends = (i64, i64);

impl<'n> Bounds<'n> {
    /// Knows only the declared ranges.
    pub fn new(slots: &'n [Slot]) -> Self {
        Self { slots, narrowed: Vec::new(), facts: Vec::new() }
    }

    /// The values that `expr` can have.
    pub fn of(&self, expr: &Expr) -> Interval {
        let (low, high) = self.ends(expr);
        let clip = |end: i64| end.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let known = self.narrowed.iter().filter(|(known, _)| known == expr);
        known.fold(Interval::new(clip(low), clip(high)), |range, &(_, known)| {
            let low = range.low.max(known.low).min(range.high);
            Interval::new(low, range.high.min(known.high).max(low))
        })
    }

    /// Whether every value of `expr` lies in `range`.
    pub fn fits(&self, expr: &Expr, range: Interval) -> bool {
        let values = self.of(expr);
        range.low <= values.low && values.high <= range.high
    }

    /// Whether `test` is true, if that is known.
    pub fn decide(&self, test: &Expr) -> Option<bool> {
        match self.of(test) {
            Interval { low: 0, high: 0 } => Some(false),
            values => (!values.contains(0) || self.facts.contains(test)).then_some(true),
        }
    }

    /// The results of the outermost operator of `expr`, those that overflow included.
    pub fn ends(&self, expr: &Expr) -> Ends {
        let truth = |known: Option<bool>| {
            let known = known.or(self.facts.contains(expr).then_some(true));
            known.map_or((0, 1), |value| (value.into(), value.into()))
        };
        match expr {
            Expr::Const(value) => wide(Interval::new(*value, *value)),
            Expr::Load(place) => {
                let ranges = walk::reach(place).into_iter().map(|slot| self.declared(slot));
                ranges.map(wide).reduce(hull).unwrap_or((0, 0))
            }
            Expr::Unary(UnaryOp::Not, operand, _) => truth(self.decide(operand).map(|it| !it)),
            Expr::Unary(op, operand, _) => match (op, wide(self.of(operand))) {
                (UnaryOp::Negate, (low, high)) => (-high, -low),
                (_, ends) => (0, magnitude(ends)),
            },
            Expr::Binary(op, parts, _) => {
                let (left, right) = (wide(self.of(&parts[0])), wide(self.of(&parts[1])));
                match op.opposite() {
                    Some(negated) => truth(match always(*op, left, right) {
                        true => Some(true),
                        false => always(negated, left, right).then_some(false),
                    }),
                    None => arithmetic(*op, left, right),
                }
            }
            Expr::And(parts) => truth(self.junction(false, parts)),
            Expr::Or(parts) => truth(self.junction(true, parts)),
            Expr::Conditional(parts) => {
                let known = self.decide(&parts[0]);
                let ways = [(true, &parts[1]), (false, &parts[2])].into_iter();
                ways.filter(|(way, it)| known != Some(!way) && build::as_fault(it).is_none())
                    .map(|(_, value)| wide(self.of(value)))
                    .reduce(hull)
                    .unwrap_or((0, 0))
            }
            Expr::At(..) => truth(None),
            _ => (0, 0),
        }
    }

    fn declared(&self, slot: SlotId) -> Interval {
        match self.slots[slot.index()] {
            Slot { storage: Storage::Constant, initial, .. } => Interval::new(initial, initial),
            Slot { range, .. } => range,
        }
    }

    fn junction(&self, decisive: bool, parts: &[Expr]) -> Option<bool> {
        let known: Vec<_> = parts.iter().map(|part| self.decide(part)).collect();
        match known.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!known.contains(&None)).then_some(!decisive),
        }
    }

    /// `expr` with all that is known worked out. It may no longer fault where `expr` does.
    pub fn simplify(&self, expr: &Expr) -> Expr {
        let simpler = match expr {
            Expr::And(parts) => build::all(parts.iter().map(|part| self.simplify_test(part))),
            Expr::Or(parts) => build::any(parts.iter().map(|part| self.simplify_test(part))),
            _ => match self.of(expr) {
                Interval { low, high } if low == high => return Expr::Const(low),
                _ => walk::map_operands(expr, &mut |operand| self.simplify(operand)),
            },
        };
        match &simpler {
            Expr::Conditional(parts) if let Some(test) = self.decide(&parts[0]) => {
                parts[if test { 1 } else { 2 }].clone()
            }
            _ => match self.of(&simpler) {
                Interval { low, high } if low == high => Expr::Const(low),
                _ => simpler,
            },
        }
    }

    /// As [`Self::simplify`], where only the truth of `test` matters.
    pub fn simplify_test(&self, test: &Expr) -> Expr {
        self.decide(test).map_or_else(|| self.simplify(test), |it| Expr::Const(it.into()))
    }

    /// What is known where `test` is `truth` too.
    #[must_use]
    pub fn given(&self, test: &Expr, truth: bool) -> Self {
        let mut bounds = self.clone();
        bounds.assume(test, truth);
        bounds
    }

    /// Notes that `test` is `truth`.
    pub fn assume(&mut self, test: &Expr, truth: bool) {
        match test {
            Expr::Const(_) => {}
            Expr::Unary(UnaryOp::Not, inner, _) => self.assume(inner, !truth),
            Expr::And(parts) | Expr::Or(parts)
                if parts.len() == 1 || truth == matches!(test, Expr::And(_)) =>
            {
                parts.iter().for_each(|part| self.assume(part, truth));
            }
            _ if walk::size(test) > LARGEST_FACT => {}
            Expr::Binary(op, ..) if !truth && op.opposite().is_some() => {
                self.assume(&not(test.clone()), true);
            }
            _ if !truth => self.narrowed.push((test.clone(), Interval::new(0, 0))),
            Expr::Binary(op, parts, _) if op.opposite().is_some() => {
                self.narrow(&parts[0], *op, self.of(&parts[1]), false);
                self.narrow(&parts[1], *op, self.of(&parts[0]), true);
                self.narrowed.push((not(test.clone()), Interval::new(0, 0)));
                self.facts.push(test.clone());
            }
            _ => {
                self.narrow(test, BinaryOp::NotEqual, Interval::new(0, 0), false);
                self.facts.push(test.clone());
            }
        }
    }

    /// Notes that `value op other` holds, or `other op value` if `mirrored`.
    fn narrow(&mut self, value: &Expr, op: BinaryOp, other: Interval, mirrored: bool) {
        use BinaryOp::{Equal, Greater, Less, LessOrEqual, NotEqual};
        let own = self.of(value);
        let strict = i32::from(matches!(op, Less | Greater));
        let excluded = |end| i32::from(other == Interval::new(end, end) && own.low < own.high);
        let range = match op {
            Equal => other,
            NotEqual => Interval::new(own.low + excluded(own.low), own.high - excluded(own.high)),
            _ if matches!(op, Less | LessOrEqual) != mirrored => {
                Interval::new(own.low, other.high.saturating_sub(strict))
            }
            _ => Interval::new(other.low.saturating_add(strict), own.high),
        };
        if value.constant().is_none() && range != own {
            self.narrowed.push((value.clone(), range));
        }
    }

    /// How many things it knows.
    pub fn weight(&self) -> usize {
        self.narrowed.len() + self.facts.len()
    }

    /// Forgets all that depends on slots that are `written`.
    pub fn forget(&mut self, written: &Slots) {
        let lasts = |known: &Expr| walk::reads([known]).is_disjoint(written);
        self.narrowed.retain(|(known, _)| lasts(known));
        self.facts.retain(lasts);
    }
}

fn wide(range: Interval) -> Ends {
    (range.low.into(), range.high.into())
}

fn hull(a: Ends, b: Ends) -> Ends {
    (a.0.min(b.0), a.1.max(b.1))
}

fn magnitude((low, high): Ends) -> i64 {
    low.abs().max(high.abs())
}

/// Whether the comparison holds of all members.
fn always(op: BinaryOp, a: Ends, b: Ends) -> bool {
    match op {
        BinaryOp::Less => a.1 < b.0,
        BinaryOp::LessOrEqual => a.1 <= b.0,
        BinaryOp::Greater => a.0 > b.1,
        BinaryOp::GreaterOrEqual => a.0 >= b.1,
        BinaryOp::Equal => a.0 == a.1 && a == b,
        _ => a.1 < b.0 || b.1 < a.0,
    }
}

fn arithmetic(op: BinaryOp, a: Ends, b: Ends) -> Ends {
    let everything = wide(Interval::ALL);
    let corners = |b: Ends, op: fn(i64, i64) -> i64| {
        let [p, q, r, s] = [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)];
        (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
    };
    let wrapping = |ends| if hull(ends, everything) == everything { ends } else { everything };
    let counts = (b.0.clamp(0, 31), b.1.clamp(0, 31));
    match op {
        BinaryOp::Add => corners(b, |a, b| a + b),
        BinaryOp::Subtract => corners(b, |a, b| a - b),
        BinaryOp::Multiply => corners(b, |a, b| a * b),
        BinaryOp::Min => corners(b, i64::min),
        BinaryOp::Max => corners(b, i64::max),
        BinaryOp::WrappingAdd => wrapping(arithmetic(BinaryOp::Add, a, b)),
        BinaryOp::WrappingSubtract => wrapping(arithmetic(BinaryOp::Subtract, a, b)),
        BinaryOp::WrappingMultiply => wrapping(arithmetic(BinaryOp::Multiply, a, b)),
        BinaryOp::ShiftLeft => wrapping(corners(counts, |a, b| a << b)),
        BinaryOp::ShiftRight => corners(counts, |a, b| a >> b),
        BinaryOp::Divide if b.0 > 0 || b.1 < 0 => corners(b, |a, b| a / b),
        BinaryOp::Divide => (-magnitude(a), magnitude(a)),
        BinaryOp::Remainder => {
            let most = (magnitude(b) - 1).max(0);
            (a.0.min(0).max(-most), a.1.max(0).min(most))
        }
        BinaryOp::BitAnd if a.0 >= 0 || b.0 >= 0 => {
            (0, [a, b].iter().filter(|it| it.0 >= 0).map(|it| it.1).fold(i64::MAX, i64::min))
        }
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
            let most = a.1.max(b.1).max(-a.0 - 1).max(-b.0 - 1);
            let limit = (most as u64 + 1).next_power_of_two() as i64;
            (if a.0 >= 0 && b.0 >= 0 { 0 } else { -limit }, limit - 1)
        }
        _ => everything,
    }
}
