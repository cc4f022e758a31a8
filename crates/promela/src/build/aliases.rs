//! Which channels each variable and each field of a message can hold.
//!
//! The analysis tells processes and constant indices apart, and ignores the order of statements.
//! The number 0 stands for all values that are no channel.

use std::collections::BTreeSet;

use foldhash::HashMap;
use tockwise_ir::{Id, SlotId};

use super::Builder;
use super::layout::Home;
use crate::program::{Access, Action, Initial, Pattern, Run, Scalar, Start, Step, Term};

type Numbers = BTreeSet<i32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Cell {
    Slot(SlotId),
    /// One field of all messages of one channel.
    Field(i32, usize),
}

#[derive(Debug, Default)]
pub(super) struct Aliases {
    /// Every slot of type `chan` is here.
    cells: HashMap<Cell, Numbers>,
    changed: bool,
}

impl Aliases {
    pub fn track(&mut self, slot: SlotId) {
        self.cells.insert(Cell::Slot(slot), Numbers::new());
    }

    fn is_tracked(&self, slot: SlotId) -> bool {
        self.cells.contains_key(&Cell::Slot(slot))
    }

    fn add(&mut self, cell: Cell, numbers: &Numbers) {
        let known = self.cells.entry(cell).or_default();
        if !numbers.is_subset(known) {
            known.extend(numbers);
            self.changed = true;
        }
    }
}

impl Builder<'_> {
    pub(super) fn find_aliases(&mut self) {
        let homes = self.all_homes();
        homes.iter().for_each(|&home| self.add_first_values(home));
        self.aliases.changed = !self.aliases.cells.is_empty();
        while std::mem::take(&mut self.aliases.changed) {
            for instance in 0..self.instances.len() {
                self.as_process(Some(instance), Self::add_flows);
            }
        }
    }

    /// What a variable holds in the initial state, or before a new process initialises it.
    fn add_first_values(&mut self, home @ (owner, id): Home) {
        let variable = &self.program[id];
        let instance = owner.map(|owner| &self.instances[owner]);
        let exists = instance.is_none_or(|it| it.initial);
        let unset = instance.is_some_and(|it| {
            let proctype = &self.program[it.proctype];
            it.spawned && !proctype.locals[..proctype.parameters].contains(&id)
        });
        for offset in (0..variable.shape.size()).filter(|_| !variable.shape.is_clock()) {
            let slot = SlotId::new(self.homes[&home] + offset as usize);
            if !self.aliases.is_tracked(slot) {
                continue;
            }
            if exists {
                self.aliases.add(Cell::Slot(slot), &self.exactly(self.network.slots[slot].initial));
            }
            let next = variable.initial.partition_point(|it| it.offset + it.len <= offset);
            if unset && variable.initial.get(next).is_none_or(|it| it.offset > offset) {
                self.aliases.add(Cell::Slot(slot), &Numbers::from([0]));
            }
        }
    }

    fn add_flows(&mut self) {
        let instance = self.current();
        let proctype = &self.program[self.instances[instance].proctype];
        if self.instances[instance].spawned {
            proctype
                .locals
                .iter()
                .for_each(|&local| self.add_initialisers((Some(instance), local)));
        }
        proctype.steps.iter().for_each(|step| self.add_step(step));
    }

    fn add_initialisers(&mut self, home: Home) {
        for Initial { offset, len, value } in &self.program[home.1].initial {
            for offset in *offset..offset + len {
                let slot = SlotId::new(self.homes[&home] + offset as usize);
                self.add_to_slots(vec![slot], |this| match value {
                    Start::Value(term) => this.values(term),
                    Start::Channel(_) => Numbers::from([this.channels.declared(home, offset)]),
                });
            }
        }
    }

    fn add_step(&mut self, step: &Step) {
        if let Some(run) = &step.run {
            self.add_arguments(run);
        }
        match &step.action {
            Action::Assign(stores) => {
                for (target, op, value) in stores {
                    let values = |this: &Self| {
                        if op.is_some() { this.anything() } else { this.values(value) }
                    };
                    self.add_to_slots(self.slots_of(target), values);
                }
            }
            Action::Send { channel, fields, .. } => {
                for number in self.held_by(channel) {
                    for (position, field) in fields.iter().enumerate() {
                        if self.field_type(number, position) == Some(Scalar::Channel) {
                            self.aliases.add(Cell::Field(number, position), &self.values(field));
                        }
                    }
                }
            }
            Action::Receive { receive, .. } => {
                for (position, field) in receive.fields.iter().enumerate() {
                    let Pattern::Store(target) = field else { continue };
                    self.add_to_slots(self.slots_of(target), |this| {
                        this.received(&receive.channel, position)
                    });
                }
            }
            _ => {}
        }
    }

    fn add_arguments(&mut self, run: &Run) {
        for child in self.children(run.proctype) {
            for (slot, argument) in self.parameter_slots(child).into_iter().zip(&run.arguments) {
                self.add_to_slots(vec![slot], |this| this.values(argument));
            }
        }
    }

    fn add_to_slots(&mut self, slots: Vec<SlotId>, values: impl FnOnce(&Self) -> Numbers) {
        if slots.first().is_some_and(|&slot| self.aliases.is_tracked(slot)) {
            let values = values(self);
            slots.into_iter().for_each(|slot| self.aliases.add(Cell::Slot(slot), &values));
        }
    }

    fn field_type(&self, channel: i32, position: usize) -> Option<Scalar> {
        self.program[self.channels.format(channel)?].fields.get(position).copied()
    }

    fn received(&self, channel: &Access, position: usize) -> Numbers {
        let mut all = Numbers::new();
        for number in self.held_by(channel) {
            match self.field_type(number, position) {
                Some(Scalar::Channel) => all.extend(
                    self.aliases.cells.get(&Cell::Field(number, position)).into_iter().flatten(),
                ),
                Some(_) => return self.anything(),
                None => {}
            }
        }
        all
    }

    /// The slots that `access` can name, or none if it is not of type `chan`.
    fn slots_of(&self, access: &Access) -> Vec<SlotId> {
        let mut slots = vec![SlotId::new(self.home(access.variable) + access.offset as usize)];
        if !self.aliases.is_tracked(slots[0]) {
            return Vec::new();
        }
        for subscript in &access.subscripts {
            let all = 0..subscript.length as i32;
            let known = subscript.index.value(self.pid().map(|pid| pid as i32));
            let indices = known.filter(|it| all.contains(it)).map_or(all, |it| it..it + 1);
            let step = |index| index as usize * subscript.stride as usize;
            slots = slots
                .iter()
                .flat_map(|slot| indices.clone().map(move |it| slot.plus(step(it))))
                .collect();
        }
        slots
    }

    /// The numbers that `access` can hold.
    pub(super) fn held_by(&self, access: &Access) -> Numbers {
        match self.slots_of(access) {
            slots if slots.is_empty() => self.anything(),
            slots => slots
                .into_iter()
                .flat_map(|slot| &self.aliases.cells[&Cell::Slot(slot)])
                .copied()
                .collect(),
        }
    }

    fn values(&self, term: &Term) -> Numbers {
        match term {
            Term::Const(value) => self.exactly(*value),
            Term::Load(access) => self.held_by(access),
            Term::Conditional(parts) => &self.values(&parts[1]) | &self.values(&parts[2]),
            _ => self.anything(),
        }
    }

    fn exactly(&self, value: i32) -> Numbers {
        let stored = self.range(Scalar::Channel).wrap(value);
        Numbers::from([if stored > self.channels.count() { 0 } else { stored }])
    }

    pub(super) fn anything(&self) -> Numbers {
        (0..=self.channels.count()).collect()
    }
}
