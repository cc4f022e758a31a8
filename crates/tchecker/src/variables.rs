//! Integers and clocks by name, and the slots that they take.

use std::collections::HashMap;

use tockwise_ir::{
    Clock, ClockId, Diagnostic, Id, Interval, Network, Overflow, Slot, SlotId, Storage, Type,
    Variable,
};
use tockwise_query::{Scope, did_you_mean};

use crate::syntax::{Node, Text};

const MOST_SLOTS: usize = 1 << 20;
const MOST_CLOCKS: usize = 1 << 12;

/// Where the elements of a variable start.
#[derive(Clone, Copy)]
pub(crate) enum First {
    Slot(SlotId),
    Clock(ClockId),
}

/// Every variable is an array; one of a single element may go without an index.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub first: First,
    pub len: u32,
}

impl Array {
    pub fn indices(self) -> Interval {
        Interval::new(0, self.len as i32 - 1)
    }
}

#[derive(Default)]
pub(crate) struct Variables<'a> {
    /// The slots, variables and clocks so far; the rest is filled in by others.
    pub network: Network,
    by_name: HashMap<&'a str, Array>,
    /// The names in `by_name`, oldest first, so that locals can be forgotten.
    order: Vec<&'a str>,
}

impl<'a> Variables<'a> {
    pub fn find(&self, name: Text) -> Result<Array, Diagnostic> {
        self.by_name.get(name.source).copied().ok_or_else(|| {
            name.error(format!("there is no variable or clock `{}`", name.source))
                .with_help(did_you_mean(name.source, self.order.iter().copied()))
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn declare_clock(&mut self, head: &Node<'a>) -> Result<(), Diagnostic> {
        let mut parts = head.parts();
        let (size, name) = (parts.required().text(), parts.required().text());
        let first = self.network.clocks.len();
        let len = self.name_array(name, First::Clock(ClockId::new(first)), size.integer(), size)?;
        let clocks = element_names(name.source, len).map(|element| Clock {
            fixed: None,
            name: element,
            owner: None,
            span: name.span(),
        });
        self.network.clocks.extend(clocks);
        Ok(())
    }

    pub fn declare_integer(&mut self, head: &Node<'a>) -> Result<(), Diagnostic> {
        let mut parts = head.parts();
        let [size, low, high, start, name] = [(); 5].map(|()| parts.required().text());
        let first = SlotId::new(self.network.slots.len());
        let len = self.name_array(name, First::Slot(first), size.integer(), size)?;
        let (range, initial) = (Interval::new(low.integer()?, high.integer()?), start.integer()?);
        if range.count() == 0 {
            return Err(high.error(format!("the range {range} of `{}` is empty", name.source)));
        }
        if !range.contains(initial) {
            return Err(start.error(format!(
                "the initial value {initial} is outside the range {range} of `{}`",
                name.source
            )));
        }
        self.add_slots(name.source, len, range, initial, Storage::State);
        let element = Type::Int(range);
        let index = Box::new(Type::Int(self.find(name)?.indices()));
        self.network.variables.push(Variable {
            name: name.source.to_owned(),
            owner: None,
            ty: if len == 1 { element } else { Type::Array { index, element: Box::new(element) } },
            first,
            span: name.span(),
        });
        Ok(())
    }

    /// Declares a local of `len` elements, a number written at `size`, and gives its first slot.
    pub fn declare_local(
        &mut self,
        name: Text<'a>,
        len: i32,
        size: Text,
    ) -> Result<SlotId, Diagnostic> {
        let first = SlotId::new(self.network.slots.len());
        let len = self.name_array(name, First::Slot(first), Ok(len), size)?;
        self.add_slots(name.source, len, Interval::ALL, 0, Storage::Scratch);
        Ok(first)
    }

    /// Runs `inner`, and forgets the locals that it declares.
    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.order.len();
        let result = inner(self);
        for local in self.order.drain(outer..) {
            self.by_name.remove(local);
        }
        result
    }

    /// Lets queries use each variable that is not `hidden`.
    pub fn export(&self, scope: &mut Scope, hidden: impl Fn(&str) -> bool) {
        for name in self.order.iter().filter(|name| !hidden(name)) {
            let Array { first, len } = self.by_name[name];
            let array_len = (len > 1).then_some(len);
            match first {
                First::Slot(slot) => {
                    scope.add_integer(name, slot, self.network.slots[slot].range, array_len)
                }
                First::Clock(clock) => scope.add_clock(name, clock, array_len),
            }
        }
    }

    /// Takes the name even if the size is bad, so that its uses are no further errors.
    fn name_array(
        &mut self,
        name: Text<'a>,
        first: First,
        len: Result<i32, Diagnostic>,
        size: Text,
    ) -> Result<u32, Diagnostic> {
        if self.contains(name.source) {
            return Err(name.error(format!("the variable `{}` is declared already", name.source)));
        }
        let (used, most, what) = match first {
            First::Slot(slot) => (slot.index(), MOST_SLOTS, "integers"),
            First::Clock(clock) => (clock.index(), MOST_CLOCKS, "clocks"),
        };
        let len = len.and_then(|len| match u32::try_from(len) {
            Ok(0) | Err(_) => Err(size.error("a size must be at least 1")),
            Ok(len) if used + len as usize > most => {
                Err(size.error(format!("a model may have at most {most} {what}")))
            }
            Ok(len) => Ok(len),
        });
        self.by_name.insert(name.source, Array { first, len: *len.as_ref().unwrap_or(&1) });
        self.order.push(name.source);
        len
    }

    fn add_slots(&mut self, name: &str, len: u32, range: Interval, initial: i32, storage: Storage) {
        let overflow = if storage == Storage::State { Overflow::Disable } else { Overflow::Fault };
        let slots = element_names(name, len).map(|name| Slot {
            name,
            range,
            initial,
            boolean: false,
            storage,
            overflow,
        });
        self.network.slots.extend(slots);
    }
}

fn element_names(name: &str, len: u32) -> impl Iterator<Item = String> {
    (0..len).map(move |index| if len == 1 { name.to_owned() } else { format!("{name}[{index}]") })
}
