//! Runs bytecode.

use tockwise_ir::{BinaryOp, ClockId, Fault, FaultKind, Id, Network, Overflow, SlotId};
use tockwise_zone::Constraint;

use super::assembler::Role;
use super::{Code, Image, Op, Register, STALE, Within};
use crate::clocks::{Reset, require, sides};
use crate::layout::{Layout, Touches};
use crate::{Abort, Supervisor};

/// Why code ended without a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    Fault(Fault),
    /// A store disabled the move.
    Disabled,
    Abort(Abort),
}

/// One thread's registers, and what its code has said about clocks.
#[derive(Debug)]
pub(crate) struct Machine<'p> {
    network: &'p Network,
    image: &'p Image,
    supervisor: &'p dyn Supervisor,
    ticks: u32,
    pub(crate) registers: Vec<i32>,
    /// Each store to be undone, with the value that it replaced.
    pub(crate) journal: Vec<(Register, i32)>,
    /// The entries before this one belong to earlier steps of the same move.
    pub(crate) floor: usize,
    returns: Vec<u32>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) resets: Vec<Reset>,
    pub(crate) stopped: Vec<u32>,
    /// Whether an `Expect` was false.
    pub(crate) disappointed: bool,
    pub(crate) touches: Touches<'p>,
}

impl<'p> Machine<'p> {
    pub(crate) fn new(
        network: &'p Network,
        image: &'p Image,
        layout: &'p Layout,
        supervisor: &'p dyn Supervisor,
    ) -> Self {
        Self {
            network,
            image,
            supervisor,
            ticks: 0,
            registers: image.registers.clone(),
            journal: Vec::new(),
            floor: 0,
            returns: Vec::new(),
            constraints: Vec::new(),
            resets: Vec::new(),
            stopped: Vec::new(),
            disappointed: false,
            touches: Touches::new(layout),
        }
    }

    /// Writes a register so that [`undo`](Self::undo) takes it back.
    #[inline(always)]
    pub(crate) fn set(&mut self, register: Register, value: i32) {
        let old = std::mem::replace(&mut self.registers[register as usize], value);
        self.journal.push((register, old));
    }

    /// Takes back the stores of the current step.
    #[inline(always)]
    pub(crate) fn undo(&mut self) {
        for &(register, old) in self.journal[self.floor..].iter().rev() {
            self.registers[register as usize] = old;
        }
        self.journal.truncate(self.floor);
    }

    #[inline(always)]
    pub(crate) fn tick(&mut self) -> Result<(), Abort> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(1024) { self.pause() } else { Ok(()) }
    }

    /// Also keeps the journal of a long loop short: only the first entry for a register counts.
    #[cold]
    fn pause(&mut self) -> Result<(), Abort> {
        if self.journal.len() - self.floor > 2 * self.registers.len() {
            let mut seen = vec![false; self.registers.len()];
            let mut step = self.journal.split_off(self.floor);
            step.retain(|&(register, _)| !std::mem::replace(&mut seen[register as usize], true));
            self.journal.append(&mut step);
        }
        self.supervisor.poll()
    }

    #[inline(always)]
    pub(crate) fn holds(&self, test: Within) -> bool {
        self.touches.note(test.register as usize);
        test.holds(&self.registers)
    }

    #[inline(always)]
    pub(crate) fn run(&mut self, code: Code) -> Result<i32, Stop> {
        match self.touches.are_wanted {
            true => self.execute::<true>(code),
            false => self.execute::<false>(code),
        }
    }

    /// The index of a register, which counts as touched if that is `NOTED`.
    #[inline(always)]
    fn touch<const NOTED: bool>(&self, register: usize) -> usize {
        if NOTED {
            self.touches.note(register);
        }
        register
    }

    #[inline(never)]
    fn execute<const NOTED: bool>(&mut self, code: Code) -> Result<i32, Stop> {
        let ops = self.image.ops.as_slice();
        let mut next = code.0 as usize;
        let mut rounds = 0;
        self.returns.clear();
        loop {
            let at = next;
            next += 1;
            macro_rules! register {
                ($index:expr) => {
                    self.registers[self.touch::<NOTED>($index as usize)]
                };
            }
            // Only a store writes the state, so a result goes to a register outside it.
            macro_rules! result {
                ($index:expr) => {
                    self.registers[$index as usize]
                };
            }
            macro_rules! valid {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(kind) => return Err(self.fault(kind, at)),
                    }
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {
                    if $condition {
                        next = $to as usize;
                    }
                };
            }
            match ops[at] {
                Op::Move { to, from } => result!(to) = register!(from),
                Op::Unary { op, to, a } => result!(to) = valid!(op.apply(register!(a))),
                Op::Add { to, a, b } => {
                    result!(to) = valid!(BinaryOp::Add.apply(register!(a), register!(b)));
                }
                Op::Binary { op, to, a, b } => {
                    result!(to) = valid!(op.apply(register!(a), register!(b)));
                }
                Op::Index { to, base, value, range, stride } => {
                    let value = register!(value);
                    if !range.contains(value) {
                        return Err(self.fault(FaultKind::BadIndex { value, range }, at));
                    }
                    result!(to) = register!(base) + value.wrapping_sub(range.low) * stride as i32;
                }
                Op::Load { to, address } => {
                    result!(to) = self.load::<NOTED>(register!(address) as usize)?
                }
                Op::Fresh { slot } => _ = self.load::<NOTED>(slot as usize)?,
                Op::Store { slot, from } => {
                    self.store::<NOTED>(slot as usize, register!(from), at)?
                }
                Op::StoreAt { address, from } => {
                    self.store::<NOTED>(register!(address) as usize, register!(from), at)?;
                }
                Op::Copy { target, source, len } => {
                    self.copy::<NOTED>(
                        register!(target) as usize,
                        register!(source) as usize,
                        len,
                        at,
                    )?;
                }
                Op::Same { to, a, b, len } => {
                    result!(to) = self
                        .same::<NOTED>(register!(a) as usize, register!(b) as usize, len)?
                        .into();
                }
                Op::Jump { to } => next = to as usize,
                Op::JumpIfWithin { test, to } => {
                    self.touch::<NOTED>(test.register as usize);
                    jump_if!(test.holds(&self.registers), to);
                }
                Op::JumpIfOrdered { a, b, orders, to } => {
                    jump_if!(orders.hold(register!(a), register!(b)), to);
                }
                Op::JumpIfStale { address, to } => {
                    jump_if!(self.load::<NOTED>(register!(address) as usize).is_err(), to);
                }
                Op::Next { counter, last, to } => {
                    if register!(counter) != last {
                        result!(counter) += 1;
                        next = to as usize;
                    }
                }
                Op::Round => {
                    self.tick().map_err(Stop::Abort)?;
                    rounds += 1;
                    if rounds > Network::MAX_LOOP_ROUNDS {
                        return Err(Stop::Abort(Abort::LoopLimit));
                    }
                }
                Op::Call { entry } => {
                    self.tick().map_err(Stop::Abort)?;
                    self.returns.push(next as u32);
                    next = entry as usize;
                }
                Op::Return => next = self.returns.pop().expect("only functions return") as usize,
                Op::Finish { value } => return Ok(register!(value)),
                Op::Fail { kind: FaultKind::Outgrown(wanted) } => {
                    return Err(Stop::Abort(Abort::Outgrown(wanted)));
                }
                Op::Fail { kind } => return Err(self.fault(kind, at)),
                Op::Disappoint => self.disappointed = true,
                Op::Disable => return Err(Stop::Disabled),
                Op::Constrain { clock, minus, relation, bound } => {
                    let (clock, minus) = (self.clock(clock), self.clock(minus));
                    let mut sides = sides(clock, minus, relation, register!(bound).into());
                    if !sides.all(|side| require(&mut self.constraints, side)) {
                        return Ok(0);
                    }
                }
                Op::SetClock { clock, from, offset } => valid!(self.set_clock(clock, from, offset)),
                Op::Rate { clock, rate } => match register!(rate) {
                    0 => self.stopped.push(self.clock(clock)),
                    1 => {}
                    rate => return Err(self.fault(FaultKind::Rate(rate), at)),
                },
            }
        }
    }

    #[inline(always)]
    fn clock(&self, register: Register) -> u32 {
        (self.registers[register as usize] + 1) as u32
    }

    #[inline(always)]
    fn set_clock(
        &mut self,
        clock: Register,
        from: Register,
        offset: Register,
    ) -> Result<(), FaultKind> {
        let (clock, from) = (self.clock(clock), self.clock(from));
        let offset = self.registers[offset as usize];
        if offset < 0 {
            return Err(FaultKind::NegativeClock(ClockId::new(clock as usize - 1)));
        }
        self.resets.push(Reset { clock, from, offset });
        Ok(())
    }

    #[inline(always)]
    fn load<const NOTED: bool>(&self, slot: usize) -> Result<i32, Stop> {
        let value = self.registers[self.touch::<NOTED>(slot)];
        if value == STALE && self.image.cells[slot].role == Role::Dropped {
            return Err(Stop::Abort(Abort::StaleMeta(SlotId::new(slot))));
        }
        Ok(value)
    }

    #[inline(always)]
    fn store<const NOTED: bool>(
        &mut self,
        slot: usize,
        mut value: i32,
        at: usize,
    ) -> Result<(), Stop> {
        let cell = self.image.cells[self.touch::<NOTED>(slot)];
        if !cell.range.contains(value) {
            value = self.overflow(SlotId::new(slot), value, at)?;
        }
        if cell.role == Role::Other {
            self.registers[slot] = value;
        } else if self.registers[slot] != value {
            self.set(slot as Register, value);
        }
        Ok(())
    }

    fn copy<const NOTED: bool>(
        &mut self,
        target: usize,
        source: usize,
        len: u32,
        at: usize,
    ) -> Result<(), Stop> {
        (0..len as usize)
            .try_for_each(|n| self.store::<NOTED>(target + n, self.load::<NOTED>(source + n)?, at))
    }

    fn same<const NOTED: bool>(&self, a: usize, b: usize, len: u32) -> Result<bool, Stop> {
        for offset in 0..len as usize {
            if self.load::<NOTED>(a + offset)? != self.load::<NOTED>(b + offset)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What to store in place of a value outside the range foreseen, if anything.
    #[cold]
    fn overflow(&self, slot: SlotId, value: i32, at: usize) -> Result<i32, Stop> {
        let (declared, unforeseen) =
            (&self.network.slots[slot], Stop::Abort(Abort::Unforeseen(slot)));
        match declared.overflow {
            _ if declared.range.contains(value) => Err(unforeseen),
            Overflow::Disable => Err(Stop::Disabled),
            Overflow::Fault => Err(self.fault(FaultKind::OutOfRange { slot, value }, at)),
            Overflow::Wrap => Some(declared.range.wrap(value))
                .filter(|&wrapped| self.image.cells[slot.index()].range.contains(wrapped))
                .ok_or(unforeseen),
        }
    }

    #[cold]
    fn fault(&self, kind: FaultKind, at: usize) -> Stop {
        Stop::Fault(Fault { kind, span: self.image.spans[at] })
    }
}
