//! Variables, and how their values are laid out.

use std::sync::Arc;

use tockwise_ir::{Interval, Span};

use super::{FormatId, Term};

/// The type of one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bit,
    Bool,
    /// A bit or boolean in an array or alone in a message, for which Spin's verifier keeps a byte.
    WideBit,
    Int(Interval),
    /// A value of the `mtype` set with this number.
    Mtype(usize),
    /// The number of a channel, or 0.
    Channel,
}

impl Scalar {
    pub const BYTE: Interval = Interval::new(0, 255);
}

/// The type of a variable.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Scalar(Scalar),
    Clock,
    Array(Box<Shape>, u32),
    Record(Arc<Record>),
}

/// A `typedef`.
#[derive(Debug)]
pub(crate) struct Record {
    /// Each with its offset.
    pub fields: Vec<(u32, Variable)>,
    pub size: u32,
    /// How many levels of records it has.
    pub depth: u32,
}

impl Shape {
    /// How many integers it holds, or clocks if it is made of those.
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(_) | Self::Clock => 1,
            Self::Array(element, length) => element.size().saturating_mul(*length),
            Self::Record(record) => record.size,
        }
    }

    /// What its elements are, if it is an array, and else itself.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(element, _) => element,
            other => other,
        }
    }

    pub fn is_clock(&self) -> bool {
        matches!(self.element(), Self::Clock)
    }

    /// The full name of each integer or clock in a variable called `name`, with the integer's type.
    pub fn leaves(&self, name: &str) -> Vec<(String, Option<Scalar>)> {
        match self {
            Self::Scalar(scalar) => vec![(name.to_owned(), Some(*scalar))],
            Self::Clock => vec![(name.to_owned(), None)],
            Self::Array(element, length) => {
                (0..*length).flat_map(|index| element.leaves(&format!("{name}[{index}]"))).collect()
            }
            Self::Record(record) => (record.fields.iter())
                .flat_map(|(_, field)| field.shape.leaves(&format!("{name}.{}", field.name)))
                .collect(),
        }
    }
}

/// A variable, a parameter or a field.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub shape: Shape,
    /// What does not start as 0, by rising offset.
    pub initial: Vec<Initial>,
    pub hidden: bool,
    /// Whether any statement stores into any part of it.
    pub written: bool,
    pub span: Span,
}

/// The first value of some consecutive integers of a variable.
#[derive(Clone, Debug)]
pub(crate) struct Initial {
    pub offset: u32,
    pub len: u32,
    pub value: Start,
}

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Value(Term),
    /// A new channel for each.
    Channel(FormatId),
}

/// `[capacity] of { fields }`, with records taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub capacity: u32,
    pub fields: Vec<Scalar>,
}

impl Format {
    /// The integers of one queue: its length, and then its messages.
    pub fn size(&self) -> u32 {
        self.capacity.saturating_mul(self.fields.len() as u32).saturating_add(1)
    }
}
