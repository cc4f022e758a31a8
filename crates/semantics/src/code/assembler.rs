//! Collects instructions, and hands out registers and labels.

use foldhash::HashMap;
use tockwise_ir::{FaultKind, Id, Interval, LocationId, Network, ProcessId, SlotId, Span, Storage};

use super::{Code, NOWHERE, Op, Register, STALE};
use crate::Ranges;

/// Compiled code, with the registers that it starts from.
#[derive(Debug, Default)]
pub(crate) struct Image {
    pub(super) ops: Vec<Op>,
    /// The text that each instruction came from.
    pub(super) spans: Vec<Span>,
    pub(crate) registers: Vec<i32>,
    pub(crate) cells: Vec<Cell>,
}

/// What a store to one register has to know.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// The values foreseen; within the declared range.
    pub(crate) range: Interval,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Part of the state.
    Kept,
    /// A `meta` slot outside the state: stale at the start of each move.
    Dropped,
    /// Neither: a store need not be undone.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Label(pub(super) u32);

/// Where `Break` and `Continue` go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exits {
    pub(super) next_round: Label,
    pub(super) done: Label,
}

/// Compiles the code of one network.
#[derive(Debug)]
pub(crate) struct Assembler<'n> {
    pub(crate) network: &'n Network,
    pub(crate) image: Image,
    /// Locations are numbered through all processes; this is the first of each.
    pub(crate) first_locations: Vec<u32>,
    pub(super) functions: Vec<Code>,
    pub(super) loops: Vec<Exits>,
    constants: HashMap<i32, Register>,
    labels: Vec<u32>,
    temporaries: Vec<Register>,
    pub(super) temporaries_in_use: usize,
}

impl<'n> Assembler<'n> {
    /// Starts with the functions. `kept` tells which `meta` slots belong to the state.
    pub(crate) fn new(
        network: &'n Network,
        ranges: &Ranges,
        kept: impl Fn(SlotId) -> bool,
    ) -> Self {
        let mut assembler = Self {
            network,
            image: Image::default(),
            first_locations: Vec::new(),
            functions: Vec::new(),
            loops: Vec::new(),
            constants: HashMap::default(),
            labels: Vec::new(),
            temporaries: Vec::new(),
            temporaries_in_use: 0,
        };
        for (index, slot) in network.slots.iter().enumerate() {
            let id = SlotId::new(index);
            let (role, initial) = match slot.storage {
                Storage::Meta if !kept(id) => (Role::Dropped, STALE),
                Storage::State | Storage::Meta => (Role::Kept, slot.initial),
                Storage::Constant | Storage::Scratch => (Role::Other, slot.initial),
            };
            let range = ranges.of_slot(id).unwrap_or(Interval::new(1, 0));
            assembler.add_register(initial, Cell { range, role });
        }
        let mut first = 0;
        for process in &network.processes {
            let range = Interval::new(first, first + process.locations.len() as i32 - 1);
            assembler.first_locations.push(first as u32);
            assembler.add_register(first, Cell { range, role: Role::Kept });
            first = range.high + 1;
        }
        for function in &network.functions {
            let entry = assembler.unit(|assembler| {
                assembler.statements(&function.body);
                match function.result {
                    Some(_) => {
                        assembler.emit(Op::Fail { kind: FaultKind::NoResult }, function.span)
                    }
                    None => assembler.emit(Op::Return, NOWHERE),
                }
            });
            assembler.functions.push(entry);
            // Its callers' temporaries live while it runs.
            assembler.temporaries.clear();
        }
        assembler
    }

    /// The register that holds the location of `process`.
    pub(crate) fn location_register(&self, process: ProcessId) -> Register {
        (self.network.slots.len() + process.index()) as Register
    }

    /// The number of a location among those of all processes.
    pub(crate) fn location_number(&self, process: ProcessId, location: LocationId) -> u32 {
        self.first_locations[process.index()] + location.index() as u32
    }

    pub(super) fn is_dropped(&self, slot: SlotId) -> bool {
        self.image.cells[slot.index()].role == Role::Dropped
    }

    /// Compiles one piece of code, whose labels are all its own.
    pub(super) fn unit(&mut self, body: impl FnOnce(&mut Self)) -> Code {
        let entry = self.image.ops.len();
        body(self);
        for op in &mut self.image.ops[entry..] {
            if let Op::Jump { to }
            | Op::JumpIfWithin { to, .. }
            | Op::JumpIfOrdered { to, .. }
            | Op::Next { to, .. }
            | Op::JumpIfStale { to, .. } = op
            {
                *to = self.labels[*to as usize];
            }
        }
        self.labels.clear();
        self.temporaries_in_use = 0;
        Code(entry as u32)
    }

    pub(super) fn emit(&mut self, op: Op, span: impl Into<Option<Span>>) {
        self.image.ops.push(op);
        self.image.spans.push(span.into().unwrap_or_default());
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(u32::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes `label` mean the next instruction.
    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.image.ops.len() as u32;
    }

    pub(super) fn jump(&mut self, to: Label) {
        self.emit(Op::Jump { to: to.0 }, NOWHERE);
    }

    fn add_register(&mut self, initial: i32, cell: Cell) -> Register {
        self.image.registers.push(initial);
        self.image.cells.push(cell);
        self.image.registers.len() as Register - 1
    }

    /// A register that nothing else uses.
    pub(super) fn own_register(&mut self, initial: i32) -> Register {
        self.add_register(initial, Cell { range: Interval::ALL, role: Role::Other })
    }

    pub(super) fn constant(&mut self, value: i32) -> Register {
        if let Some(&register) = self.constants.get(&value) {
            return register;
        }
        let register = self.own_register(value);
        self.constants.insert(value, register);
        register
    }

    /// A register that is free until the enclosing statement ends.
    pub(super) fn temporary(&mut self) -> Register {
        if self.temporaries_in_use == self.temporaries.len() {
            let register = self.own_register(0);
            self.temporaries.push(register);
        }
        self.temporaries_in_use += 1;
        self.temporaries[self.temporaries_in_use - 1]
    }

    /// Runs `body`, and then frees the temporaries that it took.
    pub(super) fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let in_use = self.temporaries_in_use;
        body(self);
        self.temporaries_in_use = in_use;
    }
}
