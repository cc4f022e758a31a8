//! Stands in one discrete state, and works out where a given set of edges leads from there.
//!
//! An update runs on the registers of the source and is then undone, and the key of the target is
//! that of the source with the written slots patched. So a move costs what it writes.
//!
//! Without clocks, a move into a hidden state goes straight on from those same registers, and only
//! where it ends gets a key. That has a budget, past which a hidden state is a target like any other.

use tockwise_ir::{ChannelKind, Fault, Id, Precedence};
use tockwise_zone::Constraint;

use crate::Program;
use crate::clocks::{ClockFilter, Unfiltered, before, require};
use crate::code::{Code, Machine, Stop};
use crate::memo::Memo;
use crate::moves::{Entry, Moves, Stretch};
use crate::program::{Edge, Guard};
use crate::stance::Stance;
use crate::synchronise::{Offers, Round};
use crate::{Abort, Supervisor};

/// The work that the moves of one process may put into hidden states. Less if the state is hidden
/// itself, since it may well lie on a cycle of such states, each of which would use it all.
const BUDGET: [usize; 2] = [1 << 14, 1 << 8];
/// The most edges of one move, which bounds the recursion.
const LONGEST_MOVE: usize = 1 << 11;

/// One thread's means of evaluating a [`Program`].
#[derive(Debug)]
pub struct Stepper<'p> {
    pub(crate) program: &'p Program<'p>,
    pub(crate) machine: Machine<'p>,
    location_registers: std::ops::Range<usize>,
    pub(crate) key: Vec<u32>,
    pub(crate) stance: Stance,
    budget: usize,
    pub(crate) offers: Offers,
    /// The edges and the constraints of the move being put together.
    pub(crate) edges: Vec<u32>,
    pub(crate) guard: Vec<Constraint>,
    /// How many of `edges` belong to earlier steps.
    earlier_edges: usize,
    pub(crate) memo: Option<Memo>,
}

/// What came of evaluating a guard and a channel, or the invariants of a state.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome<T> {
    False,
    True(T),
    Invalid(Fault),
}

impl<'p> Stepper<'p> {
    /// A stepper that has yet to [`enter`](Self::enter) a state.
    pub fn new(program: &'p Program<'p>, supervisor: &'p dyn Supervisor) -> Self {
        let (slots, processes) = (program.network().slots.len(), program.network().processes.len());
        Self {
            program,
            location_registers: slots..slots + processes,
            machine: Machine::new(
                program.network(),
                &program.code.image,
                &program.layout,
                supervisor,
            ),
            key: program.layout.pack(&program.code.image.registers),
            stance: Stance::default(),
            budget: 0,
            offers: Offers::new(program.edges.len()),
            edges: Vec::new(),
            guard: Vec::new(),
            earlier_edges: 0,
            memo: None,
        }
    }

    /// Has it remember the moves that it lists, where that is sound and pays.
    pub fn remember_moves(&mut self) {
        let Program { settled, watchers, urgent_senders, locations, .. } = self.program;
        let is_sound = *settled && watchers.is_empty() && urgent_senders.is_empty();
        self.memo = is_sound.then(|| Memo::new(locations.len()));
    }

    /// Takes the values of the discrete state with this key, which is enough to [`read`](Self::read).
    #[inline]
    pub fn peek(&mut self, key: &[u32]) {
        // An abort may have left a move half made.
        (self.machine.floor, self.earlier_edges) = (0, 0);
        self.machine.touches.are_wanted = false;
        self.machine.undo();
        self.program.layout.unpack(key, &mut self.key, &mut self.machine.registers);
    }

    /// Goes to the discrete state with this key.
    pub fn enter(&mut self, key: &[u32]) {
        self.peek(key);
        let own = |&location: &i32| self.program.locations[location as usize].stance;
        self.stance = self.locations().iter().map(own).fold(Stance::default(), Stance::plus);
    }

    /// Counts a small piece of work, and now and then asks the supervisor whether to go on.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Abort> {
        self.machine.tick()
    }

    /// Whether some process is in an urgent or committed location.
    pub fn is_timeless(&self) -> bool {
        self.stance.is_timeless()
    }

    /// Whether some process is in a transient location.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        self.stance.is_hidden()
    }

    /// The number of each process's location.
    #[inline]
    pub fn locations(&self) -> &[i32] {
        &self.machine.registers[self.location_registers.clone()]
    }

    /// Notes that what is being listed depends on where `process` is.
    #[inline(always)]
    pub(crate) fn touch_location(&self, process: usize) {
        self.machine.touches.note(self.location_registers.start + process);
    }

    /// Replaces `moves` with the move of no edges, whose target says how time behaves here. There
    /// is none if the invariants are false for every valuation.
    pub fn stay(&mut self, moves: &mut Moves) -> Result<(), Abort> {
        self.begin(moves);
        self.add_move(None, &mut Round::new(&Unfiltered::<false>, moves))
    }

    /// Gets ready to list moves.
    #[inline(always)]
    pub(crate) fn begin(&mut self, moves: &mut Moves) {
        moves.clear();
        self.edges.clear();
        self.guard.clear();
        self.refill_budget();
    }

    /// Each process gets a budget of its own, so that its moves do not depend on those of others.
    #[inline(always)]
    pub(crate) fn refill_budget(&mut self) {
        self.budget = BUDGET[usize::from(self.is_hidden())];
    }

    /// Runs code that gives a truth value or a number.
    #[inline(always)]
    pub(crate) fn run(&mut self, code: Code) -> Result<Outcome<i32>, Abort> {
        match self.machine.run(code) {
            Ok(value) => Ok(Outcome::True(value)),
            Err(Stop::Disabled) => Ok(Outcome::False),
            Err(Stop::Fault(fault)) => Ok(Outcome::Invalid(fault)),
            Err(Stop::Abort(abort)) => Err(abort),
        }
    }

    /// Evaluates `guard`, adding the clock constraints that it reads to those of the machine.
    #[inline(always)]
    pub(crate) fn test(&mut self, guard: &Guard) -> Result<Outcome<i32>, Abort> {
        if !guard.tests.iter().all(|&test| self.machine.holds(test)) {
            return Ok(Outcome::False);
        }
        Stretch::append(&mut self.machine.constraints, &guard.constraints);
        Ok(match guard.rest.map_or(Ok(Outcome::True(1)), |code| self.run(code))? {
            Outcome::True(0) => Outcome::False,
            outcome => outcome,
        })
    }

    /// Evaluates the guard of `edge` and then its channel, which is the result.
    #[inline(always)]
    pub(crate) fn enable(&mut self, edge: &Edge) -> Result<Outcome<i32>, Abort> {
        match (self.test(&edge.guard)?, edge.channel_code) {
            (Outcome::True(_), Some(code)) => self.run(code),
            (Outcome::True(_), None) => Ok(Outcome::True(edge.channels.start as i32)),
            (outcome, _) => Ok(outcome),
        }
    }

    /// Adds the move of the chosen edges, if they make one. `fault` is one in their guards.
    #[inline(never)]
    pub(crate) fn add_move(
        &mut self,
        fault: Option<Fault>,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        self.add_move_here(fault, round)
    }

    #[inline(always)]
    pub(crate) fn add_move_here<F: ClockFilter>(
        &mut self,
        fault: Option<Fault>,
        round: &mut Round<F>,
    ) -> Result<(), Abort> {
        self.tick()?;
        if !F::SETTLED {
            self.machine.constraints.clear();
            self.machine.resets.clear();
            self.machine.stopped.clear();
        }
        self.machine.disappointed = false;
        let outcome = match fault {
            None => self.arrive()?,
            Some(fault) => Outcome::Invalid(fault),
        };
        match outcome {
            Outcome::False => {}
            Outcome::True(stance)
                if F::SETTLED && stance.is_hidden() && self.go_through(stance, round)? => {}
            Outcome::True(stance) => {
                let urgent = stance.is_timeless()
                    || !self.program.urgent_senders.is_empty() && self.has_urgent_candidate()?;
                self.record(Ok((!urgent, stance.is_hidden())), round);
            }
            Outcome::Invalid(fault) => self.record_fault(fault, round),
        }
        self.machine.undo();
        if round.moves.entries.len() > Moves::MAX { Err(Abort::TooManyMoves) } else { Ok(()) }
    }

    /// Lists the ways on from the hidden state just reached, if it may. Gives whether there were any.
    #[inline(never)]
    fn go_through(
        &mut self,
        stance: Stance,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<bool, Abort> {
        if self.budget == 0 || self.machine.disappointed || self.edges.len() >= LONGEST_MOVE {
            return Ok(false);
        }
        self.budget -= 1;
        let (outer, listed) =
            ((self.stance, self.earlier_edges, self.machine.floor), round.moves.entries.len());
        (self.stance, self.earlier_edges, self.machine.floor) =
            (stance, self.edges.len(), self.machine.journal.len());
        self.list_within(outer.1, round)?;
        (self.stance, self.earlier_edges, self.machine.floor) = outer;
        self.machine.disappointed = false;
        Ok(round.moves.entries.len() > listed)
    }

    /// Runs the updates, moves the processes, and reads the invariants.
    #[inline(always)]
    fn arrive(&mut self) -> Result<Outcome<Stance>, Abort> {
        let program = self.program;
        for index in self.earlier_edges..self.edges.len() {
            let Some(update) = program.edges[self.edges[index] as usize].update else {
                continue;
            };
            match self.run(update)? {
                Outcome::True(_) => {}
                Outcome::False => return Ok(Outcome::False),
                Outcome::Invalid(fault) => return Ok(Outcome::Invalid(fault)),
            }
        }
        let mut stance = self.stance;
        for &edge in &self.edges[self.earlier_edges..] {
            let edge = &program.edges[edge as usize];
            self.machine.set(edge.location_register, edge.jump.target as i32);
            stance = stance.plus(edge.change);
        }
        if !program.watchers.is_empty() {
            match self.read_invariants_and_rates()? {
                Outcome::True(()) => {}
                Outcome::False => return Ok(Outcome::False),
                Outcome::Invalid(fault) => return Ok(Outcome::Invalid(fault)),
            }
        }
        Ok(Outcome::True(stance))
    }

    fn read_invariants_and_rates(&mut self) -> Result<Outcome<()>, Abort> {
        let program = self.program;
        let location = |this: &Self, process: u32| {
            &program.locations[this.locations()[process as usize] as usize]
        };
        for &process in &program.watchers {
            let Some(invariant) = &location(self, process).invariant else {
                continue;
            };
            match self.test(invariant)? {
                Outcome::True(_) => {}
                Outcome::False => return Ok(Outcome::False),
                Outcome::Invalid(fault) => return Ok(self.fault_after(process as usize, fault)),
            }
        }
        for &process in &program.watchers {
            if let Some(rates) = location(self, process).rates
                && let Outcome::Invalid(fault) = self.run(rates)?
            {
                return Ok(self.fault_after(self.locations().len(), fault));
            }
        }
        Ok(Outcome::True(()))
    }

    /// A fault that comes after the invariants of this many processes, their ceilings included.
    #[cold]
    fn fault_after(&mut self, processes: usize, fault: Fault) -> Outcome<()> {
        for process in 0..processes {
            let ceilings = self.program.ceilings(self.locations()[process] as u32);
            self.machine.constraints.extend_from_slice(ceilings);
        }
        Outcome::Invalid(fault)
    }

    fn has_urgent_candidate(&mut self) -> Result<bool, Abort> {
        let program = self.program;
        for &process in &program.urgent_senders {
            let location = &program.locations[self.locations()[process as usize] as usize];
            for &sender in &location.urgent_sends {
                let sender = &program.edges[sender as usize];
                let found = match self.enable(sender)? {
                    Outcome::False => false,
                    Outcome::Invalid(_) => true,
                    Outcome::True(channel) => {
                        program.network().channels[channel as usize].kind == ChannelKind::Broadcast
                            || self.has_receiver(sender, channel)?
                    }
                };
                if found {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn has_receiver(&mut self, sender: &Edge, channel: i32) -> Result<bool, Abort> {
        let program = self.program;
        for listener in &program.listeners[channel as usize] {
            if self.is_at(listener.location_register, listener.source)
                && listener.location_register != sender.location_register
            {
                match self.enable(&program.edges[listener.edge as usize])? {
                    Outcome::True(heard) if heard == channel => return Ok(true),
                    Outcome::Invalid(_) => return Ok(true),
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    #[inline(always)]
    pub(crate) fn is_at(&self, location_register: u32, location: u32) -> bool {
        self.machine.touches.note(location_register as usize);
        self.machine.registers[location_register as usize] as u32 == location
    }

    #[cold]
    fn record_fault(&mut self, fault: Fault, round: &mut Round<impl ClockFilter>) {
        // The invariants read on the way to the fault are conditions for reaching it.
        let (depth, Machine { constraints, resets, .. }) = (self.guard.len(), &self.machine);
        if constraints.iter().all(|&read| require(&mut self.guard, before(resets, read))) {
            self.machine.disappointed |= fault.kind.is_assertion();
            round.moves.faults.push(fault);
            self.record(Err(round.moves.faults.len() as u32 - 1), round);
        }
        self.guard.truncate(depth);
    }

    /// `end` tells whether time may pass afterwards and the target is hidden, or numbers a fault.
    #[inline(always)]
    fn record<F: ClockFilter>(&mut self, end: Result<(bool, bool), u32>, round: &mut Round<F>) {
        let (program, machine, moves) = (self.program, &self.machine, &mut *round.moves);
        self.budget = self.budget.saturating_sub(self.earlier_edges);
        let key = Stretch::append_key(&mut moves.words, &self.key);
        let words = &mut moves.words[key.range()];
        for &(register, _) in &machine.journal {
            program.layout.patch(words, register, machine.registers[register as usize]);
        }
        let mut priority = (0, 0);
        if !F::SETTLED && program.lists_blocked_moves() {
            let edges = || self.edges.iter().map(|&edge| &program.edges[edge as usize]);
            let processes = &program.network().processes;
            let own = edges().map(|edge| processes[edge.jump.edge.process.index()].priority);
            priority = (round.priority, own.max().unwrap_or(0));
            moves.contested |=
                program.prioritised || edges().any(|edge| edge.precedence != Precedence::default());
        }
        let (may_delay, hidden) = end.unwrap_or_default();
        moves.fail_assertion |= machine.disappointed;
        let [guard, resets, invariant, stopped] = match F::SETTLED {
            true => Default::default(),
            false => [
                Stretch::append(&mut moves.constraints, &self.guard),
                Stretch::append(&mut moves.resets, &machine.resets),
                Stretch::append(&mut moves.constraints, &machine.constraints),
                Stretch::append(&mut moves.words, &machine.stopped),
            ],
        };
        moves.entries.push(Entry {
            edges: Stretch::append(&mut moves.words, &self.edges),
            guard,
            resets,
            invariant,
            stopped,
            key,
            priority,
            may_delay,
            hidden,
            fails_assertion: machine.disappointed,
            fault: end.err(),
        });
    }
}
