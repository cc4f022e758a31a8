//! Types, and how their values are laid out.
//!
//! A value occupies consecutive slots, consecutive clocks and consecutive channels. Parts that
//! verification ignores occupy nothing.

use std::sync::Arc;

use tockwise_ir::{self as ir, ChannelKind, Interval};

pub(crate) const FLOATING_POINT: &str = "a floating-point value";
pub(crate) const STRING: &str = "a string";

/// The type of a variable or expression.
#[derive(Clone, Debug)]
pub enum Type {
    /// No value.
    Void,
    /// False or true.
    Bool,
    /// An integer.
    Int {
        /// Its values; empty for some quantifiers, selects and loops.
        range: Interval,
        /// Whether the model gave the range.
        declared: bool,
    },
    /// A member of a scalar set.
    Scalar {
        /// Tells the set from all others.
        set: u32,
        /// How many members it has.
        size: u32,
    },
    /// A clock.
    Clock,
    /// A channel.
    Channel {
        /// Who takes part.
        kind: ChannelKind,
        /// Whether it stops time.
        urgent: bool,
    },
    /// Something that verification leaves out, and what to call it.
    Ignored(&'static str),
    /// An array.
    Array(Arc<Array>),
    /// A struct.
    Record(Arc<Record>),
}

/// An array type.
#[derive(Debug)]
pub struct Array {
    /// An integer or scalar type.
    pub index: Type,
    /// The valid indices.
    pub range: Interval,
    /// What each element is.
    pub element: Type,
    layout: Layout,
}

/// A struct type.
#[derive(Debug)]
pub struct Record {
    /// Its fields, in order.
    pub fields: Vec<Field>,
    layout: Layout,
}

/// A part of a struct.
#[derive(Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    pub(crate) offset: Size,
}

/// A type with the prefixes that say how a variable of it is stored.
#[derive(Clone, Debug)]
pub struct Qualified {
    /// The type.
    pub ty: Type,
    /// Whether it is `const`.
    pub constant: bool,
    /// Whether it is `meta`.
    pub meta: bool,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self { ty, constant: false, meta: false }
    }
}

/// How much of each table a value occupies, or where in each it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Integers.
    pub slots: u32,
    /// Clocks.
    pub clocks: u32,
    /// Channels.
    pub channels: u32,
}

impl Size {
    /// This and `count` times `step`. Types beyond the limits saturate, and are then refused.
    #[must_use]
    pub(crate) fn plus(self, step: Self, count: u32) -> Self {
        let add = |base: u32, step: u32| base.saturating_add(step.saturating_mul(count));
        Self {
            slots: add(self.slots, step.slots),
            clocks: add(self.clocks, step.clocks),
            channels: add(self.channels, step.channels),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub size: Size,
    /// Its simple parts, the ignored ones too.
    pub leaves: u64,
    pub depth: u32,
}

impl Type {
    /// The type of arithmetic and of `const int`.
    pub const ANY_INT: Self = Self::Int { range: Interval::ALL, declared: false };
    /// Plain `int`.
    pub const INT: Self = Self::Int { range: Interval::new(-32768, 32767), declared: false };
    /// `double`
    pub const DOUBLE: Self = Self::Ignored(FLOATING_POINT);
    /// `hybrid clock`
    pub const HYBRID_CLOCK: Self = Self::Ignored("a hybrid clock");
    /// `string`
    pub const STRING: Self = Self::Ignored(STRING);

    /// `int[low, high]`
    pub const fn bounded(range: Interval) -> Self {
        Self::Int { range, declared: true }
    }

    /// An array with one `element` for each of `range`, which are the values of `index`.
    pub fn array(index: Self, range: Interval, element: Self) -> Self {
        let each = element.layout();
        let layout = Layout {
            size: Size::default().plus(each.size, u32::try_from(range.count()).unwrap_or(u32::MAX)),
            leaves: each.leaves.saturating_mul(range.count()),
            depth: each.depth + 1,
        };
        Self::Array(Arc::new(Array { index, range, element, layout }))
    }

    /// A struct of these fields.
    pub fn record(parts: Vec<(String, Self)>) -> Self {
        let mut layout = Layout::default();
        let mut fields = Vec::new();
        for (name, ty) in parts {
            let part = ty.layout();
            fields.push(Field { name, ty, offset: layout.size });
            layout = Layout {
                size: layout.size.plus(part.size, 1),
                leaves: layout.leaves + part.leaves,
                depth: layout.depth.max(part.depth + 1),
            };
        }
        Self::Record(Arc::new(Record { fields, layout }))
    }

    pub(crate) fn layout(&self) -> Layout {
        let mut size = Size::default();
        match self {
            Self::Array(array) => return array.layout,
            Self::Record(record) => return record.layout,
            Self::Bool | Self::Int { .. } | Self::Scalar { .. } => size.slots = 1,
            Self::Clock => size.clocks = 1,
            Self::Channel { .. } => size.channels = 1,
            Self::Void | Self::Ignored(_) => {}
        }
        Layout { size, leaves: 1, depth: 0 }
    }

    /// How much a value occupies.
    pub fn size(&self) -> Size {
        self.layout().size
    }

    /// Whether it has clocks or channels, which can be shared but never copied.
    pub fn has_identity(&self) -> bool {
        self.size().clocks > 0 || self.size().channels > 0
    }

    /// The values of a type that is one integer.
    pub fn range(&self) -> Option<Interval> {
        match *self {
            Self::Bool => Some(Interval::BOOL),
            Self::Int { range, .. } => Some(range),
            Self::Scalar { size, .. } => Some(Interval::new(0, size as i32 - 1)),
            _ => None,
        }
    }

    /// Whether the two are alike but for integer ranges and kinds of channel.
    pub fn same_shape(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar { set: a, .. }, Self::Scalar { set: b, .. }) => a == b,
            (Self::Array(a), Self::Array(b)) => {
                a.range == b.range
                    && a.index.same_shape(&b.index)
                    && a.element.same_shape(&b.element)
            }
            (Self::Record(a), Self::Record(b)) => {
                let alike = |(a, b): (&Field, &Field)| a.name == b.name && a.ty.same_shape(&b.ty);
                a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(alike)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether it is `double`, rather than another ignored type.
    pub fn is_double(&self) -> bool {
        matches!(self, Self::Ignored(FLOATING_POINT))
    }

    /// The shape of its slots, if it has any.
    pub fn to_ir(&self) -> Option<ir::Type> {
        Some(match self {
            Self::Bool => ir::Type::Bool,
            Self::Int { range, .. } => ir::Type::Int(*range),
            &Self::Scalar { set, size } => ir::Type::Scalar { set, size },
            _ if self.size().slots == 0 => return None,
            Self::Array(array) => ir::Type::Array {
                index: Box::new(array.index.to_ir()?),
                element: Box::new(array.element.to_ir()?),
            },
            Self::Record(record) => {
                let field = |field: &Field| {
                    Some(ir::Field { name: field.name.clone(), ty: field.ty.to_ir()? })
                };
                ir::Type::Record(record.fields.iter().filter_map(field).collect())
            }
            _ => return None,
        })
    }
}

/// What a message calls a value of the type.
impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Void => f.write_str("no value"),
            Self::Bool => f.write_str("a boolean"),
            Self::Int { .. } => f.write_str("an integer"),
            Self::Scalar { size, .. } => write!(f, "a member of a `scalar[{size}]`"),
            Self::Clock => f.write_str("a clock"),
            Self::Channel { .. } => f.write_str("a channel"),
            Self::Ignored(what) => f.write_str(what),
            Self::Array(array) => {
                write!(f, "an array over {} (each {})", array.range, array.element)
            }
            Self::Record(record) => {
                let names: Vec<&str> = record.fields.iter().map(|field| &*field.name).collect();
                write!(f, "a `struct {{ {} }}`", names.join(", "))
            }
        }
    }
}
