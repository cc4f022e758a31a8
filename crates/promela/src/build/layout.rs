//! The slots and clocks of variables, and the initial state.

use tockwise_ir::{
    self as ir, Clock, Diagnostic, Field, Id, Interval, ProcessId, SlotId, Span, Storage, Type,
};

use super::code::indices;
use super::{Builder, Context};
use crate::limits;
use crate::program::{Initial, Scalar, Shape, Start, VariableId};

/// A variable, and the instance that has it unless it is global.
pub(super) type Home = (Option<usize>, VariableId);

impl Builder<'_> {
    pub(super) fn lay_out(&mut self) -> Result<(), Diagnostic> {
        let homes = self.all_homes();
        self.check_limits(&homes)?;
        self.lay_out_channels(&homes);
        for &home in &homes {
            self.allocate(home);
        }
        self.lay_out_bookkeeping();
        for &home in &homes {
            self.initialise(home)?;
        }
        self.context = Context::default();
        Ok(())
    }

    /// The globals, and then the variables of each process: the order in which Spin makes them.
    pub(super) fn all_homes(&self) -> Vec<Home> {
        let globals = self.program.globals.iter().map(|&variable| (None, variable));
        let locals = self.instances.iter().enumerate().flat_map(|(index, instance)| {
            self.program[instance.proctype]
                .locals
                .iter()
                .map(move |&variable| (Some(index), variable))
        });
        globals.chain(locals).collect()
    }

    fn check_limits(&self, homes: &[Home]) -> Result<(), Diagnostic> {
        let beyond = |count: u64, limit: u64, what: &str, span| match count > limit {
            true => Err(Diagnostic::error(
                span,
                format!("with this, the model has more than {limit} {what}"),
            )),
            false => Ok(()),
        };
        let (mut values, mut clocks, mut channels, mut transitions) = (0, 0, 0, 0);
        for &(_, id) in homes {
            let variable = &self.program[id];
            *(if variable.shape.is_clock() { &mut clocks } else { &mut values }) +=
                u64::from(variable.shape.size());
            for Initial { len, value, .. } in &variable.initial {
                if let Start::Channel(format) = value {
                    channels += u64::from(*len);
                    values += u64::from(*len) * u64::from(self.program[*format].size());
                }
            }
            beyond(clocks, limits::CLOCKS.into(), "clocks", variable.span)?;
            beyond(channels, limits::CHANNELS as u64, "channels", variable.span)?;
            beyond(values, limits::VALUES.into(), "values", variable.span)?;
        }
        for (index, instance) in self.instances.iter().enumerate() {
            transitions += self
                .graph(index)
                .nodes
                .iter()
                .map(|node| node.transitions.len() as u64)
                .sum::<u64>();
            beyond(
                transitions,
                limits::TRANSITIONS as u64,
                "transitions",
                self.program[instance.proctype].name.span,
            )?;
        }
        Ok(())
    }

    /// `name` as a query would write it.
    pub(super) fn full_name(&self, owner: Option<usize>, name: &str) -> String {
        owner.map_or_else(
            || name.to_owned(),
            |owner| format!("{}.{name}", self.instances[owner].name),
        )
    }

    pub(super) fn range(&self, scalar: Scalar) -> Interval {
        match scalar {
            Scalar::Bit | Scalar::Bool => Interval::BOOL,
            Scalar::WideBit | Scalar::Mtype(_) => Scalar::BYTE,
            Scalar::Int(range) => range,
            Scalar::Channel => Interval::new(0, Scalar::BYTE.high.max(self.channels.count())),
        }
    }

    pub(super) fn add_scalar(&mut self, name: String, scalar: Scalar, storage: Storage) -> SlotId {
        let slot = self.add_slot(name, self.range(scalar), storage);
        self.network.slots[slot].boolean = scalar == Scalar::Bool;
        slot
    }

    pub(super) fn shown_as(&self, shape: &Shape) -> Type {
        match shape {
            Shape::Scalar(Scalar::Bool) => Type::Bool,
            Shape::Scalar(Scalar::Mtype(set)) => {
                Type::Named(self.program.mtypes[*set].values.clone())
            }
            Shape::Scalar(Scalar::Channel) => Type::Named(self.channels.names.clone()),
            Shape::Scalar(scalar) => Type::Int(self.range(*scalar)),
            Shape::Clock => Type::Record(Vec::new()),
            Shape::Array(element, length) => Type::Array {
                index: Box::new(Type::Int(indices(*length))),
                element: Box::new(self.shown_as(element)),
            },
            Shape::Record(record) => {
                let fields = record.fields.iter();
                let field = |(_, it): &(u32, crate::program::Variable)| Field {
                    name: it.name.clone(),
                    ty: self.shown_as(&it.shape),
                };
                Type::Record(fields.map(field).collect())
            }
        }
    }

    pub(super) fn show(
        &mut self,
        name: String,
        owner: Option<usize>,
        ty: Type,
        first: SlotId,
        span: Span,
    ) {
        let owner = owner.map(ProcessId::new);
        self.network.variables.push(ir::Variable { name, owner, ty, first, span });
    }

    /// Whether it only gives names to the channels that it declares.
    pub(super) fn only_names_channels(&self, id: VariableId) -> bool {
        let variable = &self.program[id];
        !variable.written
            && matches!(variable.shape.element(), Shape::Scalar(_))
            && matches!(variable.initial[..], [Initial { value: Start::Channel(_), .. }])
    }

    /// Whether it has one value in all states.
    pub(super) fn is_constant(&self, (owner, id): Home) -> bool {
        let lasting =
            owner.is_none_or(|it| !self.instances[it].spawned && !self.instances[it].mortal);
        self.only_names_channels(id) || lasting && !self.program[id].written
    }

    fn allocate(&mut self, home @ (owner, id): Home) {
        let variable = &self.program[id];
        let storage = match variable.hidden {
            _ if self.is_constant(home) => Storage::Constant,
            true => Storage::Meta,
            false => Storage::State,
        };
        let is_clock = variable.shape.is_clock();
        let first = if is_clock { self.network.clocks.len() } else { self.network.slots.len() };
        self.homes.insert(home, first);
        for (name, scalar) in variable.shape.leaves(&self.full_name(owner, &variable.name)) {
            let Some(scalar) = scalar else {
                let owner = owner.map(ProcessId::new);
                self.network.clocks.push(Clock { fixed: None, name, owner, span: variable.span });
                continue;
            };
            let slot = self.add_scalar(name, scalar, storage);
            if scalar == Scalar::Channel {
                self.aliases.track(slot);
            }
        }
        if !is_clock && !self.only_names_channels(id) {
            let ty = self.shown_as(&variable.shape);
            self.show(variable.name.clone(), owner, ty, SlotId::new(first), variable.span);
        }
    }

    /// A counter of the language's own, from 0 to `high`.
    pub(super) fn add_counter(
        &mut self,
        name: &str,
        owner: Option<usize>,
        high: usize,
        initial: usize,
    ) -> SlotId {
        let range = Interval::new(0, high as i32);
        let slot = self.add_slot(self.full_name(owner, name), range, Storage::State);
        self.network.slots[slot].initial = initial as i32;
        self.show(name.to_owned(), owner, Type::Int(range), slot, Span::default());
        slot
    }

    fn lay_out_bookkeeping(&mut self) {
        let capacity = self.roster.capacity();
        if self.instances.iter().any(|instance| instance.spawned || instance.mortal) {
            self.running =
                Some(self.add_counter("_nr_pr", None, capacity, self.roster.initial.len()));
        }
        if self.program.uses.last {
            self.last = Some(self.add_counter("_last", None, capacity.saturating_sub(1), 0));
        }
        self.lay_out_priorities();
    }

    fn initialise(&mut self, home @ (owner, id): Home) -> Result<(), Diagnostic> {
        let instance = owner.map(|owner| &self.instances[owner]);
        if instance.is_some_and(|it| !it.initial) && !self.is_constant(home) {
            return Ok(());
        }
        let running = instance.and_then(|it| it.pid).map_or(0, |pid| pid + 1);
        self.context = Context { instance: owner, timeout: false, starting: Some(running) };
        let variable = &self.program[id];
        for Initial { offset, len, value } in &variable.initial {
            for offset in *offset..offset + len {
                let value = match value {
                    Start::Value(term) => self.term(term).constant(),
                    Start::Channel(_) => Some(self.channels.declared(home, offset)),
                };
                let Some(value) = value else {
                    let message = format!("`{}` has no valid first value", variable.name);
                    let help = "an initialiser must not divide by zero, index outside an array, or ask about processes";
                    return Err(
                        Diagnostic::error(variable.span, message).with_help(help.to_owned())
                    );
                };
                let slot =
                    &mut self.network.slots[SlotId::new(self.homes[&home] + offset as usize)];
                slot.initial = slot.range.wrap(value);
            }
        }
        Ok(())
    }
}
