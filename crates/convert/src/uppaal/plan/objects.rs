//! The variables, clocks and channels that the flat tables of a network are cut into.

use std::collections::HashMap;
use std::ops::Range;

use tockwise_ir::{ClockId, Function, Id, Network, ProcessId, SlotId, Span, Storage};
use tockwise_query::Symbol;
use tockwise_query::lower::{Passing, Signature};

use super::leaves::{self, Leaf};
use super::shape::{Shape, Table, indices};
use super::symbols::Symbols;
use crate::{Refusable, Refusal};

pub type ObjectId = usize;

/// Something to declare.
#[derive(Clone, Debug)]
pub struct Object {
    /// What the model calls it, without its process or function.
    pub name: String,
    pub owner: Option<ProcessId>,
    pub shape: Shape,
    /// Its first place in each table that it has a part of.
    pub start: [usize; 3],
    pub storage: Storage,
    pub role: Role,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The model declares it, so queries may name it.
    Declared,
    /// A local, a temporary or a table of the frontend's own.
    Auxiliary,
    /// A parameter. For a reference, `shape` is that of the argument, and its slots are addresses.
    Parameter(Passing),
    Result,
}

/// What a function takes and gives.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Each parameter, with the position of its argument in a call.
    pub parameters: Vec<(ObjectId, usize)>,
    pub result: Option<ObjectId>,
}

/// What one access can reach.
#[derive(Clone, Debug)]
pub struct Extent {
    pub table: Table,
    pub places: Range<usize>,
    /// That of its first index, if it has one.
    pub stride: Option<usize>,
}

pub struct Objects {
    pub all: Vec<Object>,
    /// By function.
    pub interfaces: Vec<Interface>,
    /// The object of each place, by table.
    cover: [Vec<Option<ObjectId>>; 3],
}

/// Who a full name says that something belongs to.
pub struct Owners<'a>(HashMap<&'a str, Option<ProcessId>>);

impl<'a> Owners<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut owners = Self(network.processes().map(|(id, it)| (&*it.name, Some(id))).collect());
        for function in &network.functions {
            let owner = owners.split(&function.name).0;
            owners.0.entry(&function.name).or_insert(owner);
        }
        owners
    }

    /// The process, and what follows the names of the process and the function.
    pub fn split<'n>(&self, name: &'n str) -> (Option<ProcessId>, &'n str) {
        let split = |(at, _)| Some((*self.0.get(&name[..at])?, &name[at + 1..]));
        name.rmatch_indices('.').find_map(split).unwrap_or((None, name))
    }
}

impl Objects {
    pub fn new(network: &Network, symbols: &Symbols, owners: &Owners) -> Self {
        let sizes = [network.slots.len(), network.clocks.len(), network.channels.len()];
        let cover = sizes.map(|size| vec![None; size]);
        let mut this = Self { all: Vec::new(), interfaces: Vec::new(), cover };
        this.add_mixed_structs(network, symbols);
        for variable in &network.variables {
            let first = variable.first.index();
            if this.cover[0].get(first) == Some(&None) {
                this.add(Object {
                    name: variable.name.clone(),
                    owner: variable.owner,
                    shape: Shape::of_variable(&variable.ty, &network.slots[..][first..]),
                    start: [first, 0, 0],
                    storage: network.slots[variable.first].storage,
                    role: Role::Declared,
                    span: variable.span,
                });
            }
        }
        for (function, signature) in network.functions.iter().zip(&symbols.signatures) {
            let interface = this.interface(network, owners, function, *signature);
            this.interfaces.push(interface);
        }
        for table in Table::ALL {
            for at in 0..sizes[table as usize] {
                if this.cover[table as usize][at].is_none() {
                    this.add(this.by_names(network, owners, table, at));
                }
            }
        }
        this
    }

    /// The object that a place is part of.
    pub fn at(&self, table: Table, place: usize) -> ObjectId {
        self.cover[table as usize][place].expect("each place has been given an object")
    }

    fn add(&mut self, object: Object) -> ObjectId {
        for table in Table::ALL {
            self.cover[table as usize][object.extent(table)].fill(Some(self.all.len()));
        }
        self.all.push(object);
        self.all.len() - 1
    }

    /// Only the scope tells that some integers and some clocks are one struct.
    fn add_mixed_structs(&mut self, network: &Network, symbols: &Symbols) {
        for (owner, name, symbol) in symbols.all() {
            if let Symbol::Object(object) = symbol
                && let (size, Some(start)) = (object.ty.size(), object.start())
                && size.slots > 0
                && size.clocks > 0
                && self.cover[Table::Clocks as usize][start.clocks as usize].is_none()
                && let Some(shape) = Shape::of_type(&object.ty)
            {
                self.add(Object {
                    name: name.to_owned(),
                    owner,
                    shape,
                    start: [start.slots, start.clocks, start.channels].map(|it| it as usize),
                    storage: Storage::State,
                    role: Role::Declared,
                    span: network.clocks[ClockId::new(start.clocks as usize)].span,
                });
            }
        }
    }

    /// Without a signature, parameters and the result are single integers.
    fn interface(
        &mut self,
        network: &Network,
        owners: &Owners,
        function: &Function,
        signature: Option<&Signature>,
    ) -> Interface {
        let scratch = |name: &str, shape, first: SlotId, role| Object {
            name: leaves::root(name).to_owned(),
            owner: None,
            shape,
            start: [first.index(), 0, 0],
            storage: Storage::Scratch,
            role,
            span: function.span,
        };
        let simple = |slot: SlotId| Shape::of_slot(&network.slots[slot]);
        let formals: Vec<_> = match signature {
            Some(signature) => {
                let formals = signature.formals.iter();
                formals.filter_map(|it| Some((Shape::of_type(&it.ty)?, it.passing))).collect()
            }
            None => {
                function.parameters.iter().map(|it| (simple(it.first), Passing::Value)).collect()
            }
        };
        let (mut interface, mut position) = (Interface::default(), 0);
        for (shape, passing) in formals {
            // A reference has one address for its integers and one for its clocks. A channel has none.
            let count =
                [Table::Slots, Table::Clocks].iter().filter(|&&it| shape.size(it) > 0).count();
            let slots = &function.parameters[position..position + count];
            if let Some(parameter) = slots.first() {
                let name =
                    owners.split(network.slots[parameter.first].name.trim_start_matches('&')).1;
                let id = self.add(scratch(name, shape, parameter.first, Role::Parameter(passing)));
                slots.iter().for_each(|it| self.cover[0][it.first.index()] = Some(id));
                interface.parameters.push((id, position));
            }
            position += count;
        }
        interface.result = function.result.map(|first| {
            let shape = signature.and_then(|it| Shape::of_type(&it.result.ty));
            self.add(scratch("result", shape.unwrap_or_else(|| simple(first)), first, Role::Result))
        });
        interface
    }

    /// The object that starts at place `first`, as far as the names of its parts tell.
    fn by_names(&self, network: &Network, owners: &Owners, table: Table, first: usize) -> Object {
        let storage = |at: usize| match table {
            Table::Slots => network.slots[..][at].storage,
            _ => Storage::State,
        };
        let leaf = |at: usize| {
            let is_free = self.cover[table as usize].get(at) == Some(&None);
            (is_free && storage(at) == storage(first)).then(|| leaf(network, table, at))
        };
        let (full, simple) = self::leaf(network, table, first);
        let (mut owner, local) = owners.split(full);
        let (mut name, mut span) = (leaves::root(local), Span::default());
        let root = &full[..full.len() - local.len() + name.len()];
        let shape = leaves::shape(root, &mut first.clone(), &leaf).unwrap_or_else(|| {
            name = local;
            simple
        });
        if table == Table::Clocks {
            let clock = &network.clocks[ClockId::new(first)];
            (owner, span) = (clock.owner, clock.span);
        }
        let role = if table == Table::Slots { Role::Auxiliary } else { Role::Declared };
        let mut start = [0; 3];
        start[table as usize] = first;
        Object { name: name.to_owned(), owner, shape, start, storage: storage(first), role, span }
    }

    /// Makes one array of the objects that one access can reach, as one to a channel variable can.
    pub fn join(&mut self, &Extent { table, ref places, stride }: &Extent) -> Refusable<()> {
        let mut ids: Vec<_> = [places.start, places.end - 1].map(|at| self.at(table, at)).into();
        let shape = &self.all[ids[0]].shape;
        let mut takes_index =
            |part: &Shape| matches!(part, Shape::Array(_, it) if Some(it.size(table)) == stride);
        if ids[0] == ids[1] && (stride != Some(shape.size(table)) || shape.any(&mut takes_index)) {
            return Ok(());
        }
        let extent = self.all[ids[0]].extent(table).start..self.all[ids[1]].extent(table).end;
        ids = extent.clone().map(|at| self.at(table, at)).collect();
        ids.dedup();
        let first = self.all[ids[0]].clone();
        let parts = || ids.iter().map(|&id| &self.all[id]);
        let element = first.shape.element();
        if parts().any(|it| it.shape.element() != element || it.storage != first.storage) {
            return Err(Refusal::new("an index that reaches across variables", first.span));
        }
        let stem = |name: &str| name.split(['[', '(']).next().unwrap_or_default().to_owned();
        let is_one_name = parts().all(|it| stem(&it.name) == stem(&first.name));
        self.add(Object {
            name: if is_one_name { stem(&first.name) } else { "(channels)".to_owned() },
            owner: first.owner.filter(|_| parts().all(|it| it.owner == first.owner)),
            shape: Shape::array(indices(extent.len() / element.size(table)), element.clone()),
            ..first.clone()
        });
        Ok(())
    }

    /// The objects that have not been joined into others.
    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        let is_live = |&id: &ObjectId| {
            let extents = Table::ALL.map(|table| (table, self.all[id].extent(table)));
            extents.iter().any(|(table, it)| !it.is_empty() && self.at(*table, it.start) == id)
        };
        (0..self.all.len()).filter(is_live)
    }
}

impl Object {
    pub fn is_reference(&self) -> bool {
        matches!(self.role, Role::Parameter(Passing::Reference | Passing::ConstReference))
    }

    pub fn extent(&self, table: Table) -> Range<usize> {
        let start = self.start[table as usize];
        match self.is_reference() {
            true => start..start + usize::from(table == Table::Slots),
            false => start..start + self.shape.size(table),
        }
    }
}

fn leaf(network: &Network, table: Table, at: usize) -> Leaf<'_> {
    match table {
        Table::Slots => (&network.slots[..][at].name, Shape::of_slot(&network.slots[..][at])),
        Table::Clocks => (&network.clocks[..][at].name, Shape::Clock),
        Table::Channels => {
            let channel = &network.channels[..][at];
            (&channel.name, Shape::channel(channel.kind, channel.urgent))
        }
    }
}
