//! Values as a terminal shows them: by name where they have one, and a queue as a whole.

use std::fmt::Write;

use tockwise_ir::{Change, Id, Network, ProcessId, SlotId, State, Type, Variable};

use crate::listing::condense;
use crate::names;

/// The most messages shown of one queue.
const MOST_MESSAGES: usize = 16;

/// A variable, queue or clock, and its value.
pub(crate) struct Entry<'a> {
    pub owner: Option<ProcessId>,
    /// False for what the language keeps count of by itself.
    pub declared: bool,
    pub name: &'a str,
    pub value: String,
}

#[derive(Clone, Copy, Default)]
enum Look<'a> {
    #[default]
    Plain,
    Named(&'a [String]),
    /// Part of the queue with this number.
    Queued(usize),
}

struct Queue<'a> {
    name: String,
    first: usize,
    message: &'a [Type],
}

/// How each slot of a network is shown.
pub(crate) struct Values<'a> {
    network: &'a Network,
    slots: Vec<(Option<&'a Variable>, Look<'a>)>,
    queues: Vec<Queue<'a>>,
}

impl<'a> Values<'a> {
    pub fn new(network: &'a Network) -> Self {
        let slots = vec![Default::default(); network.slots.len()];
        let mut values = Self { network, slots, queues: Vec::new() };
        for variable in &network.variables {
            let first = variable.first.index();
            for slot in values.slots.iter_mut().skip(first).take(size(&variable.ty)) {
                slot.0 = Some(variable);
            }
            let owner = variable.owner.map(|owner| format!("{}.", network.processes[owner].name));
            values.learn(&variable.ty, first, &(owner.unwrap_or_default() + &variable.name));
        }
        values
    }

    fn learn(&mut self, ty: &'a Type, mut first: usize, name: &str) {
        match ty {
            Type::Bool | Type::Int(_) | Type::Scalar { .. } => {}
            Type::Named(names) => self.slots[first].1 = Look::Named(names),
            Type::Array { index, element } => {
                let (stride, mut indexed) = (size(element), String::new());
                for position in 0..count(index) {
                    indexed.clear();
                    _ = write!(indexed, "{name}[{position}]");
                    self.learn(element, first + position * stride, &indexed);
                }
            }
            Type::Record(fields) => {
                for field in fields {
                    self.learn(&field.ty, first, &format!("{name}.{}", field.name));
                    first += size(&field.ty);
                }
            }
            Type::Queue { message, .. } => {
                for slot in &mut self.slots[first..first + size(ty)] {
                    slot.1 = Look::Queued(self.queues.len());
                }
                self.queues.push(Queue { name: name.to_owned(), first, message });
            }
        }
    }

    /// What `changes` made of `state`, but for what belongs to processes that do not exist there.
    pub fn entries(&self, changes: &[Change], state: &State) -> Vec<Entry<'_>> {
        let entries = changes.iter().map(|change| match *change {
            Change::Slot(slot, value) => self.slot(slot, value, state),
            Change::Clock(clock, value) => {
                let clock = &self.network.clocks[clock];
                Entry {
                    owner: clock.owner,
                    declared: true,
                    name: &clock.name,
                    value: value.to_string(),
                }
            }
        });
        let exists = |process| names::exists(self.network, state, process);
        let mut entries: Vec<_> = entries.filter(|entry| entry.owner.is_none_or(exists)).collect();
        entries.dedup_by_key(|entry| entry.name);
        entries
    }

    fn slot(&self, id: SlotId, value: i32, state: &State) -> Entry<'_> {
        let (slot, (variable, look)) = (&self.network.slots[id], self.slots[id.index()]);
        let (name, value) = match look {
            Look::Plain if slot.boolean => (&slot.name, (value != 0).to_string()),
            Look::Plain => (&slot.name, value.to_string()),
            Look::Named(names) => (&slot.name, named(names, value)),
            Look::Queued(queue) => (&self.queues[queue].name, self.queues[queue].show(state)),
        };
        let declared = variable.is_some_and(|variable| names::located(variable.span).is_some());
        Entry { owner: variable.and_then(|variable| variable.owner), declared, name, value }
    }
}

impl Queue<'_> {
    /// `[(one, 3), (two, 4)]`, or `[3, 4]` if a message has one field.
    fn show(&self, state: &State) -> String {
        let mut values = state.values[self.first..].iter().copied();
        let len = values.next().unwrap_or(0) as usize;
        let message = |_| match self.message {
            [only] => show(only, &mut values),
            fields => format!("({})", show_all(fields, &mut values)),
        };
        let mut messages: Vec<_> = (0..len.min(MOST_MESSAGES)).map(message).collect();
        if len > MOST_MESSAGES {
            messages.push(format!("and {} more", len - MOST_MESSAGES));
        }
        format!("[{}]", messages.join(", "))
    }
}

/// `name = value` for each entry, with ranges for numbered names that have one value.
pub(crate) fn equations<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Vec<String> {
    let entries = condense(entries.into_iter().map(|entry| (entry.name, entry.value)));
    entries.into_iter().map(|(name, value)| format!("{name} = {value}")).collect()
}

/// Takes one value of type `ty` from `values`.
fn show(ty: &Type, values: &mut impl Iterator<Item = i32>) -> String {
    match ty {
        Type::Bool => (values.next() != Some(0)).to_string(),
        Type::Int(_) | Type::Scalar { .. } => values.next().unwrap_or(0).to_string(),
        Type::Named(names) => named(names, values.next().unwrap_or(0)),
        Type::Array { index, element } => {
            format!("[{}]", show_all(std::iter::repeat_n(&**element, count(index)), values))
        }
        Type::Record(fields) => {
            format!("{{{}}}", show_all(fields.iter().map(|field| &field.ty), values))
        }
        Type::Queue { .. } => format!("{:?}", Vec::from_iter(values.take(size(ty)))),
    }
}

fn show_all<'t>(
    types: impl IntoIterator<Item = &'t Type>,
    values: &mut impl Iterator<Item = i32>,
) -> String {
    types.into_iter().map(|ty| show(ty, values)).collect::<Vec<_>>().join(", ")
}

fn named(names: &[String], value: i32) -> String {
    let name = usize::try_from(value).ok().and_then(|index| names.get(index));
    name.filter(|name| !name.is_empty()).map_or_else(|| value.to_string(), String::clone)
}

/// How many slots a value of type `ty` takes.
fn size(ty: &Type) -> usize {
    match ty {
        Type::Bool | Type::Int(_) | Type::Named(_) | Type::Scalar { .. } => 1,
        Type::Array { index, element } => count(index) * size(element),
        Type::Record(fields) => fields.iter().map(|field| size(&field.ty)).sum(),
        Type::Queue { capacity, message } => {
            1 + *capacity as usize * message.iter().map(size).sum::<usize>()
        }
    }
}

/// How many values the index of an array has.
fn count(index: &Type) -> usize {
    match index {
        Type::Int(range) => range.count() as usize,
        Type::Scalar { size, .. } => *size as usize,
        _ => 0,
    }
}
