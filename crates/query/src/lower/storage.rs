//! Makes room in the network for variables, clocks, channels and temporaries.

use std::fmt::Write;

use tockwise_ir::{
    Channel, Clock, Expr, Id, Interval, Overflow, Place, ProcessId, Slot, SlotId, Span, Statement,
    Storage,
};

use super::assignment::set;
use super::{Lowered, Lowerer, Object};
use crate::limits;
use crate::types::{Size, Type};

/// Whose an object is, and what it is called.
#[derive(Clone, Copy, Debug)]
pub struct Home<'a> {
    /// The full name.
    pub name: &'a str,
    /// The process that it is local to.
    pub owner: Option<ProcessId>,
    /// Its declaration.
    pub span: Span,
}

/// The value that a slot with this range has until it is given one.
fn nearest_zero(range: Interval) -> i32 {
    0.max(range.low).min(range.high)
}

fn slot(name: &str, range: Interval, boolean: bool, storage: Storage) -> Slot {
    Slot {
        name: name.to_owned(),
        range,
        initial: nearest_zero(range),
        boolean,
        storage,
        overflow: Overflow::Fault,
    }
}

impl Lowerer<'_> {
    /// The slot that will be made next.
    pub fn next_slot(&self) -> SlotId {
        SlotId::new(self.network.slots.len())
    }

    /// Makes a new object, each integer of which starts as near to 0 as its range allows.
    pub fn allocate(&mut self, home: Home, ty: &Type, storage: Storage) -> Lowered<Object> {
        let network = &self.network;
        let used = network.slots.len() + network.clocks.len() + network.channels.len();
        let start = Size {
            slots: network.slots.len() as u32,
            clocks: network.clocks.len() as u32,
            channels: network.channels.len() as u32,
        };
        // Each part gets its own copy of the name.
        self.spend(ty.layout().leaves * (1 + home.name.len() as u64 / 64), home.span)?;
        if used as u64 + ty.layout().leaves > limits::ELEMENTS {
            let limit = limits::ELEMENTS;
            return self.bad_value(
                home.span,
                format!(
                    "the model has more than the limit of {limit} integers, clocks and channels"
                ),
            );
        }
        self.add_parts(&mut home.name.to_owned(), ty, home, storage);
        Ok(match storage {
            Storage::State | Storage::Meta => Object::shared(ty.clone(), start),
            Storage::Constant | Storage::Scratch => Object::local(ty.clone(), start),
        })
    }

    fn add_parts(&mut self, name: &mut String, ty: &Type, home: Home, storage: Storage) {
        let mut add_part = |this: &mut Self, suffix: std::fmt::Arguments, ty| {
            let len = name.len();
            name.write_fmt(suffix).expect("a string takes any text");
            this.add_parts(name, ty, home, storage);
            name.truncate(len);
        };
        match ty {
            Type::Array(array) => array
                .range
                .values()
                .for_each(|index| add_part(self, format_args!("[{index}]"), &array.element)),
            Type::Record(record) => record
                .fields
                .iter()
                .for_each(|field| add_part(self, format_args!(".{}", field.name), &field.ty)),
            Type::Clock => self.network.clocks.push(Clock {
                fixed: None,
                name: name.clone(),
                owner: home.owner,
                span: home.span,
            }),
            &Type::Channel { kind, urgent } => self.network.channels.push(Channel {
                name: name.clone(),
                kind,
                urgent,
                priority: 0,
            }),
            _ => self.network.slots.extend(
                ty.range().map(|range| slot(name, range, matches!(ty, Type::Bool), storage)),
            ),
        }
    }

    /// Makes one scratch slot, as a loop needs.
    pub fn counter(&mut self, name: &str, ty: &Type, span: Span) -> Lowered<(SlotId, Object)> {
        let first = self.next_slot();
        Ok((first, self.allocate(Home { name, owner: None, span }, ty, Storage::Scratch)?))
    }

    /// Has `statements` evaluate `value` once, and gives an expression that recalls the result.
    pub(super) fn spill(
        &mut self,
        mut value: Expr,
        span: Span,
        statements: &mut Vec<Statement>,
    ) -> Expr {
        while let Expr::After(mut earlier, result) = value {
            statements.append(&mut earlier);
            value = *result;
        }
        if value.constant().is_some() {
            return value;
        }
        let temporary =
            self.network.add_slot(slot("(temporary)", Interval::ALL, false, Storage::Scratch));
        statements.push(set(Place::fixed(temporary), value, span));
        Expr::slot(temporary)
    }
}
