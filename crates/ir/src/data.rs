//! Data: bounded integers in flat slots, and the variables that group them.
//!
//! Functions cannot recurse, so their parameters and locals are slots too, and a reference is
//! just the number of a slot or of a clock.

use std::sync::Arc;

use crate::{ProcessId, SlotId, Span};

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    /// The least.
    pub low: i32,
    /// The greatest.
    pub high: i32,
}

impl Interval {
    /// Every 32-bit integer.
    pub const ALL: Self = Self::new(i32::MIN, i32::MAX);
    /// False and true.
    pub const BOOL: Self = Self::new(0, 1);

    /// From `low` to `high`.
    pub const fn new(low: i32, high: i32) -> Self {
        Self { low, high }
    }

    /// Whether `value` is one of them.
    #[inline]
    pub fn contains(self, value: i32) -> bool {
        self.low <= value && value <= self.high
    }

    /// How many there are.
    pub fn count(self) -> u64 {
        (i64::from(self.high) - i64::from(self.low) + 1).max(0) as u64
    }

    /// The one of them that equals `value` modulo their count. There must be some.
    pub fn wrap(self, value: i32) -> i32 {
        let above = (i64::from(value) - i64::from(self.low)).rem_euclid(self.count() as i64);
        (i64::from(self.low) + above) as i32
    }

    /// Each of them, rising.
    pub fn values(self) -> std::ops::RangeInclusive<i32> {
        self.low..=self.high
    }
}

impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{}, {}]", self.low, self.high)
    }
}

/// How long a slot keeps its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Part of the state.
    State,
    /// Means the same as `State`, but is not expected to be read in a later move than the one
    /// that wrote it. A search leaves it out of the state for as long as that proves true.
    Meta,
    /// Never written: an element of a constant table.
    Constant,
    /// A parameter, local or temporary. Always written before it is read within one evaluation, or
    /// within the updates of one move: that is how a sender hands a message to a receiver.
    Scratch,
}

/// What storing a value outside a slot's range does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// It is an invalid evaluation.
    Fault,
    /// The move does not exist.
    Disable,
    /// The value is [wrapped](Interval::wrap) into the range. An assignment yields what was stored.
    Wrap,
}

/// One bounded integer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The full name, as a query would write it: `Gate.queue.items[2]`.
    pub name: String,
    /// The values that it may hold.
    pub range: Interval,
    /// Its first value, within `range`.
    pub initial: i32,
    /// Whether it is shown as `true` and `false`. Frontends convert what they store in it.
    pub boolean: bool,
    /// How long it keeps a value.
    pub storage: Storage,
    /// What a store outside `range` does.
    pub overflow: Overflow,
}

/// The shape of a run of consecutive slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// False or true.
    Bool,
    /// A bounded integer.
    Int(Interval),
    /// An integer that is shown as the name at its index, if there is one that is not empty.
    Named(Arc<[String]>),
    /// One of `0..size`, where the values of one `set` are interchangeable.
    Scalar {
        /// Tells this set from the others of the network.
        set: u32,
        /// How many values it has.
        size: u32,
    },
    /// Elements one after another.
    Array {
        /// An `Int` or a `Scalar`.
        index: Box<Type>,
        /// What each element is.
        element: Box<Type>,
    },
    /// Fields one after another.
    Record(Vec<Field>),
    /// One slot for the number of messages, and then room for them, the oldest first.
    Queue {
        /// The most messages.
        capacity: u32,
        /// The fields of one message, one after another.
        message: Vec<Type>,
    },
}

/// A named part of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its shape.
    pub ty: Type,
}

/// A declared variable: the slots from `first` on, in the shape of `ty`. Only slots carry meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The name as declared, without its process.
    pub name: String,
    /// The process that it is local to.
    pub owner: Option<ProcessId>,
    /// Its shape.
    pub ty: Type,
    /// Its first slot.
    pub first: SlotId,
    /// Its declaration.
    pub span: Span,
}
