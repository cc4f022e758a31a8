//! Guards and updates as register bytecode.
//!
//! The registers are one array of integers: the slots of the network under their own numbers, then
//! the location of each process, then constants and temporaries. So a variable is an operand as it
//! stands, and a reference is an index.

mod assembler;
mod expression;
mod machine;
mod statement;

use tockwise_ir::{BinaryOp, Expr, FaultKind, Interval, Place, Relation, Span, UnaryOp};

pub(crate) use assembler::{Assembler, Image, Role};
pub(crate) use machine::{Machine, Stop};

/// The index of a register.
pub(crate) type Register = u32;

/// What a `meta` slot that is left out of the state holds until a move writes it.
pub(crate) const STALE: i32 = i32::MIN;

/// The entry point of a piece of compiled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(u32);

#[derive(Clone, Copy, Debug)]
enum Op {
    Move {
        to: Register,
        from: Register,
    },
    Unary {
        op: UnaryOp,
        to: Register,
        a: Register,
    },
    Add {
        to: Register,
        a: Register,
        b: Register,
    },
    Binary {
        op: BinaryOp,
        to: Register,
        a: Register,
        b: Register,
    },
    /// `to = base + (value - range.low) * stride`
    Index {
        to: Register,
        base: Register,
        value: Register,
        range: Interval,
        stride: u32,
    },
    Load {
        to: Register,
        address: Register,
    },
    /// Aborts if the slot is stale.
    Fresh {
        slot: Register,
    },
    Store {
        slot: Register,
        from: Register,
    },
    StoreAt {
        address: Register,
        from: Register,
    },
    Copy {
        target: Register,
        source: Register,
        len: u32,
    },
    Same {
        to: Register,
        a: Register,
        b: Register,
        len: u32,
    },
    Jump {
        to: u32,
    },
    JumpIfWithin {
        test: Within,
        to: u32,
    },
    JumpIfOrdered {
        a: Register,
        b: Register,
        orders: Orders,
        to: u32,
    },
    JumpIfStale {
        address: Register,
        to: u32,
    },
    /// Unless `counter` is at `last`, adds 1 to it and jumps.
    Next {
        counter: Register,
        last: i32,
        to: u32,
    },
    /// Counts one round of a loop.
    Round,
    Call {
        entry: u32,
    },
    Return,
    Finish {
        value: Register,
    },
    Fail {
        kind: FaultKind,
    },
    /// Notes that an assertion has failed, and goes on.
    Disappoint,
    Disable,
    /// Clock operands hold the ids of clocks, or -1 for the reference clock.
    Constrain {
        clock: Register,
        minus: Register,
        relation: Relation,
        bound: Register,
    },
    SetClock {
        clock: Register,
        from: Register,
        offset: Register,
    },
    Rate {
        clock: Register,
        rate: Register,
    },
}

/// Whether a register is at most `reach` above `low`, wrapping round: any comparison with a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Within {
    pub(crate) register: Register,
    low: i32,
    reach: u32,
}

impl Within {
    /// Holds whatever the registers are.
    pub(crate) const ALWAYS: Self = Self { register: 0, low: 0, reach: u32::MAX };

    /// The test `register ~ value`, unless its result is the same for every 32-bit integer.
    pub(crate) fn new(register: Register, orders: Orders, value: i32) -> Option<Self> {
        let (low, high) = match (orders.less(), orders.equal(), orders.greater()) {
            (true, false, true) => (value.wrapping_add(1), value.wrapping_sub(1)),
            (less, equal, greater) => (
                if less { i32::MIN } else { value.checked_add(i32::from(!equal))? },
                if greater { i32::MAX } else { value.checked_sub(i32::from(!equal))? },
            ),
        };
        Some(Self { register, low, reach: high.wrapping_sub(low) as u32 })
    }

    #[inline(always)]
    pub(crate) fn holds(self, registers: &[i32]) -> bool {
        registers[self.register as usize].wrapping_sub(self.low) as u32 <= self.reach
    }
}

/// A comparison, as the set of orders under which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orders(u8);

impl Orders {
    pub(crate) const EQUAL: Self = Self(0b010);

    pub(crate) fn of(op: BinaryOp) -> Option<Self> {
        Some(Self(match op {
            BinaryOp::Less => 0b001,
            BinaryOp::Equal => 0b010,
            BinaryOp::LessOrEqual => 0b011,
            BinaryOp::Greater => 0b100,
            BinaryOp::NotEqual => 0b101,
            BinaryOp::GreaterOrEqual => 0b110,
            _ => return None,
        }))
    }

    pub(crate) fn less(self) -> bool {
        self.0 & 0b001 != 0
    }

    pub(crate) fn equal(self) -> bool {
        self.0 & 0b010 != 0
    }

    pub(crate) fn greater(self) -> bool {
        self.0 & 0b100 != 0
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0 ^ 0b111)
    }

    /// The same comparison with its operands swapped.
    pub(crate) fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }

    #[inline(always)]
    fn hold(self, a: i32, b: i32) -> bool {
        self.0 >> (a.cmp(&b) as i32 + 1) & 1 != 0
    }
}

/// Whether evaluating `expr` may write a slot, a scratch one included.
pub(crate) fn has_effects(expr: &Expr) -> bool {
    match expr {
        Expr::Const(_) | Expr::At(..) => false,
        Expr::Load(place) | Expr::SlotAddress(place) => place_has_effects(place),
        Expr::ClockAddress(place) => place_has_effects(place),
        Expr::Unary(_, operand, _) => has_effects(operand),
        Expr::Binary(_, operands, _) => operands.iter().any(has_effects),
        Expr::And(parts) | Expr::Or(parts) => parts.iter().any(has_effects),
        Expr::Conditional(parts) => parts.iter().any(has_effects),
        Expr::SameSlots(places, _) => places.iter().any(place_has_effects),
        Expr::Assign(_) | Expr::Call(_) | Expr::Quantified(_) | Expr::After(..) => true,
    }
}

fn place_has_effects<I>(place: &Place<I>) -> bool {
    matches!(&place.base, tockwise_ir::Base::Computed(base, _) if has_effects(base))
        || place.indices.iter().any(|index| has_effects(&index.value))
}

/// The span of an instruction that cannot fault.
const NOWHERE: Option<Span> = None;
