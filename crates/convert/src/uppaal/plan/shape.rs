//! The types of the output, and the way from a variable to one of its parts.

use std::rc::Rc;

use tockwise_ir::{self as ir, ChannelKind, Index, Interval};
use tockwise_query::types::Type;

/// One of the flat tables of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Slots,
    Clocks,
    Channels,
}

impl Table {
    pub const ALL: [Self; 3] = [Self::Slots, Self::Clocks, Self::Channels];
}

/// A type. A scalar set is a range of integers, since the network has numbered its members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Bool,
    Int(Interval),
    Clock,
    Channel { broadcast: bool, urgent: bool },
    Array(Interval, Rc<Shape>),
    Record(Rc<[(String, Shape)]>),
}

/// Which of the parts that start at one place is meant.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// The innermost of this size.
    Sized(usize),
    /// The one that is built like this.
    Like(&'a Shape),
}

/// From a whole to a part.
pub enum Step<'a> {
    Field(&'a str),
    Element(i32),
    /// The element at this position of an array over this range, or as much further as the index adds.
    Indexed(&'a Index, Interval, i32),
}

/// `0..count`
pub fn indices(count: usize) -> Interval {
    Interval::new(0, count as i32 - 1)
}

impl Shape {
    pub fn array(range: Interval, element: Self) -> Self {
        Self::Array(range, Rc::new(element))
    }

    /// The shape of `ty` without the parts that verification ignores, if any are left.
    pub fn of_type(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Void | Type::Ignored(_) => return None,
            Type::Bool => Self::Bool,
            Type::Int { .. } | Type::Scalar { .. } => Self::Int(ty.range()?),
            Type::Clock => Self::Clock,
            &Type::Channel { kind, urgent } => Self::channel(kind, urgent),
            Type::Array(array) => Self::array(array.range, Self::of_type(&array.element)?),
            Type::Record(record) => {
                let fields = record.fields.iter();
                let fields: Rc<[_]> = fields
                    .filter_map(|it| Some((it.name.clone(), Self::of_type(&it.ty)?)))
                    .collect();
                (!fields.is_empty()).then_some(Self::Record(fields))?
            }
        })
    }

    /// The shape of a variable of type `ty` whose slots are the first of `slots`.
    pub fn of_variable(ty: &ir::Type, slots: &[ir::Slot]) -> Self {
        match ty {
            ir::Type::Array { index, element } => {
                let range = match **index {
                    ir::Type::Int(range) => range,
                    ir::Type::Scalar { size, .. } => indices(size as usize),
                    _ => Interval::BOOL,
                };
                Self::array(range, Self::of_variable(element, slots))
            }
            ir::Type::Record(fields) => {
                Self::record(fields.iter().map(|it| (it.name.clone(), &it.ty)), slots)
            }
            ir::Type::Queue { capacity, message } => {
                let message = match &message[..] {
                    [only] => Self::of_variable(only, &slots[1..]),
                    _ => {
                        Self::record((0..).map(|at| format!("field{at}")).zip(message), &slots[1..])
                    }
                };
                let messages = Self::array(indices(*capacity as usize), message);
                let fields = [("len", Self::of_slot(&slots[0])), ("message", messages)];
                Self::Record(fields.map(|(name, shape)| (name.to_owned(), shape)).into())
            }
            _ => Self::of_slot(&slots[0]),
        }
    }

    fn record<'t>(
        fields: impl Iterator<Item = (String, &'t ir::Type)>,
        mut slots: &[ir::Slot],
    ) -> Self {
        let field = |(name, ty)| {
            let shape = Self::of_variable(ty, slots);
            slots = &slots[shape.size(Table::Slots)..];
            (name, shape)
        };
        Self::Record(fields.map(field).collect())
    }

    pub fn of_slot(slot: &ir::Slot) -> Self {
        if slot.boolean { Self::Bool } else { Self::Int(slot.range) }
    }

    pub fn channel(kind: ChannelKind, urgent: bool) -> Self {
        Self::Channel { broadcast: kind == ChannelKind::Broadcast, urgent }
    }

    /// How many places of `table` it takes.
    pub fn size(&self, table: Table) -> usize {
        match self {
            Self::Bool | Self::Int(_) => usize::from(table == Table::Slots),
            Self::Clock => usize::from(table == Table::Clocks),
            Self::Channel { .. } => usize::from(table == Table::Channels),
            Self::Array(range, element) => range.count() as usize * element.size(table),
            Self::Record(fields) => fields.iter().map(|(_, shape)| shape.size(table)).sum(),
        }
    }

    /// Whether it is one integer or truth value.
    pub fn is_simple(&self) -> bool {
        matches!(self, Self::Bool | Self::Int(_))
    }

    /// What is left of it without its array dimensions.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(_, element) => element.element(),
            other => other,
        }
    }

    /// Whether `test` is true of it or of a part of it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(_, element) => element.any(test),
                Self::Record(fields) => fields.iter().any(|(_, shape)| shape.any(test)),
                _ => false,
            }
    }

    /// Whether the two differ only in the ranges of their integers.
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(range, element), Self::Array(other_range, other)) => {
                range == other_range && element.is_like(other)
            }
            (Self::Record(a), Self::Record(b)) => {
                a.len() == b.len()
                    && a.iter().zip(&**b).all(|(a, b)| a.0 == b.0 && a.1.is_like(&b.1))
            }
            _ => self.is_simple() && other.is_simple() || self == other,
        }
    }

    /// The steps to the `part` that lies `offset` places into `table`, plus what `indices` add.
    pub fn path<'a>(
        &'a self,
        table: Table,
        mut offset: usize,
        mut indices: &[&'a Index],
        part: Part,
    ) -> Option<(Vec<Step<'a>>, &'a Self)> {
        let (mut steps, mut shape, mut found) = (Vec::new(), self, None);
        loop {
            if offset == 0 && indices.is_empty() {
                match part {
                    Part::Like(wanted) if shape.is_like(wanted) => return Some((steps, shape)),
                    Part::Sized(size) if shape.size(table) == size => {
                        found = Some((steps.len(), shape))
                    }
                    _ => {}
                }
            }
            match shape {
                Self::Array(range, element) => {
                    let stride = element.size(table);
                    let position = offset.checked_div(stride)? as i32;
                    let fits = |index: &&&Index| {
                        index.stride as usize == stride
                            && position as u64 + index.range.count() <= range.count()
                    };
                    let index = indices.first().filter(fits).copied();
                    indices = &indices[usize::from(index.is_some())..];
                    steps.push(match index {
                        Some(index) => Step::Indexed(index, *range, range.low + position),
                        None => Step::Element(range.low + position),
                    });
                    (shape, offset) = (element, offset % stride);
                }
                Self::Record(fields) => {
                    let position = fields.iter().position(|(_, field)| {
                        offset.checked_sub(field.size(table)).map(|rest| offset = rest).is_none()
                    })?;
                    steps.push(Step::Field(&fields[position].0));
                    shape = &fields[position].1;
                }
                _ => break,
            }
        }
        let (depth, shape) = found?;
        steps.truncate(depth);
        Some((steps, shape))
    }
}
