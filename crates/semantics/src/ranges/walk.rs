//! One round of the range analysis: evaluates all code on intervals and notes what it stores.
//!
//! A test such as `n < 5` narrows `n` in the code that it governs, until something may write `n`.

use tockwise_ir::{
    Argument, Assignment, Base, BinaryOp, Call, ClockConstraint, ClockId, Edge, Expr, Fold, Guard,
    Id, Interval, Piece, Place, Predicate, ProcessId, SlotId, Statement, Storage, Sync, Test,
    UnaryOp,
};

use super::arithmetic::{self, EMPTY, exactly, is_empty, join, meet};
use super::{ClockWrite, Ranges};
use crate::code::{Orders, has_effects};

const SLOTS: usize = 0;
const CLOCKS: usize = 1;

/// What one round found.
#[derive(Default)]
pub(super) struct Effects {
    pub(super) stored: Vec<Interval>,
    pub(super) referenced: [Vec<usize>; 2],
    pub(super) written_by: Vec<Vec<usize>>,
    pub(super) clock_writes: Vec<ClockWrite>,
    pub(super) steps: u64,
}

pub(super) struct Walk<'r, 'n> {
    ranges: &'r Ranges<'n>,
    effects: Effects,
    /// The slots written since the current function began.
    written: Vec<usize>,
    /// What the tests in force say about some slots. An entry that was overwritten is `None`.
    known: Vec<Option<(usize, Interval)>>,
}

impl<'r, 'n> Walk<'r, 'n> {
    pub(super) fn new(ranges: &'r Ranges<'n>) -> Self {
        let mut walk = Self::probe(ranges);
        walk.effects.stored = vec![EMPTY; ranges.slots.len()];
        walk
    }

    /// A walk that is asked only for values.
    pub(super) fn probe(ranges: &'r Ranges<'n>) -> Self {
        Self { ranges, effects: Effects::default(), written: Vec::new(), known: Vec::new() }
    }

    pub(super) fn network(mut self, observed: &[&Predicate]) -> Effects {
        let network = self.ranges.network;
        for function in &network.functions {
            self.statements(&function.body);
            self.effects.written_by.push(std::mem::take(&mut self.written));
        }
        let mut owners = vec![None; network.slots.len()];
        for variable in &network.variables {
            owners[variable.first.index()] = variable.owner;
        }
        for (id, process) in network.processes() {
            for location in &process.locations {
                self.guard(&location.invariant);
                self.known.clear();
                for rate in &location.rates {
                    self.clocks(&rate.clock);
                    self.value(&rate.value);
                }
            }
            process.edges.iter().for_each(|edge| self.edge(edge, id, &owners));
        }
        observed.iter().for_each(|predicate| self.predicate(predicate));
        self.effects
    }

    fn edge(&mut self, edge: &Edge, process: ProcessId, owners: &[Option<ProcessId>]) {
        if self.guard(&edge.guard) {
            if let Sync::Send(channel) | Sync::Receive(channel) = &edge.sync {
                channel.indices.iter().for_each(|index| _ = self.value(&index.value));
            }
            // Other processes' updates come between this guard and this update.
            if matches!(edge.sync, Sync::Receive(_) | Sync::Event(_)) {
                self.forget(|slot| owners[slot] != Some(process));
            }
            self.statements(&edge.update);
        }
        self.known.clear();
        self.written.clear();
    }

    /// Gives false if the guard cannot hold.
    fn guard(&mut self, guard: &Guard) -> bool {
        guard.iter().all(|conjunct| {
            conjunct.when.iter().for_each(|when| _ = self.value(when));
            match &conjunct.test {
                Test::Data(test) if conjunct.when.is_none() => return self.assume(test, true),
                Test::Data(test) => _ = self.value(test),
                Test::Clock(constraint) => self.constraint(constraint),
            }
            true
        })
    }

    fn constraint(&mut self, constraint: &ClockConstraint) {
        self.clocks(&constraint.clock);
        constraint.minus.iter().for_each(|clock| _ = self.clocks(clock));
        self.value(&constraint.bound);
    }

    fn predicate(&mut self, predicate: &Predicate) {
        match predicate {
            Predicate::Data(expr) => _ = self.value(expr),
            Predicate::Clock(constraint) => self.constraint(constraint),
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.predicate(inner),
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter().for_each(|part| self.predicate(part));
            }
        }
    }

    /// Evaluates `test` and notes what follows from its being `truth`. Gives false if it cannot be.
    fn assume(&mut self, test: &Expr, truth: bool) -> bool {
        match test {
            Expr::Unary(UnaryOp::Not, inner, _) => self.assume(inner, !truth),
            Expr::And(parts) if truth => parts.iter().all(|part| self.assume(part, true)),
            Expr::Or(parts) if !truth => parts.iter().all(|part| self.assume(part, false)),
            Expr::Binary(op, operands, _) if let Some(orders) = Orders::of(*op) => {
                let orders = if truth { orders } else { orders.negated() };
                let [left, right] = &**operands;
                let (a, b) = (self.value(left), self.value(right));
                let narrowed = arithmetic::narrowed(a, orders, b);
                if !has_effects(right) {
                    self.learn(left, narrowed);
                }
                self.learn(right, arithmetic::narrowed(b, orders.mirrored(), a));
                !is_empty(narrowed)
            }
            _ => {
                let value = self.value(test);
                if truth { !is_empty(value) && value != exactly(0) } else { value.contains(0) }
            }
        }
    }

    fn learn(&mut self, expr: &Expr, range: Interval) {
        if let Expr::Load(place) = expr {
            self.known.extend(place.as_fixed().map(|slot| Some((slot.index(), range))));
        }
    }

    fn forget(&mut self, overwritten: impl Fn(usize) -> bool) {
        self.known.iter_mut().for_each(|entry| _ = entry.take_if(|(slot, _)| overwritten(*slot)));
    }

    /// Runs `governed` if `test` can be `truth`, knowing that it is.
    fn under<T>(
        &mut self,
        test: &Expr,
        truth: bool,
        governed: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let depth = self.known.len();
        let result = self.assume(test, truth).then(|| governed(self));
        self.known.truncate(depth);
        result
    }

    /// Runs the body of a loop, again if it overwrote something that it began by relying on.
    fn repeat<T>(&mut self, mut round: impl FnMut(&mut Self) -> T) -> T {
        loop {
            let facts = self.known.iter().flatten().count();
            let result = round(self);
            if self.known.iter().flatten().count() == facts {
                return result;
            }
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Eval(expr)
            | Statement::Assert(expr, _)
            | Statement::Expect(expr, _)
            | Statement::Require(expr) => _ = self.value(expr),
            Statement::Print(pieces) => {
                for piece in pieces {
                    if let Piece::Value(value, _) = piece {
                        self.value(value);
                    }
                }
            }
            Statement::Copy { target, source, len, .. } => {
                let targets = self.slots(target);
                self.copy(&targets, source, *len);
            }
            Statement::SetClock(set) => {
                let clocks = self.clocks(&set.clock);
                let from = set.from.as_ref().map_or(Vec::new(), |from| self.clocks(from));
                let offset = meet(self.value(&set.value), Interval::new(0, i32::MAX));
                if !is_empty(offset) {
                    self.effects.clock_writes.push(ClockWrite { clocks, from, offset });
                }
            }
            Statement::If(test, then, otherwise) => {
                self.under(test, true, |walk| walk.statements(then));
                self.under(test, false, |walk| walk.statements(otherwise));
            }
            Statement::Loop { condition, skip_first_test, body, step, .. } => self.repeat(|walk| {
                let round =
                    |walk: &mut Self| body.iter().chain(step).for_each(|s| walk.statement(s));
                if *skip_first_test {
                    round(walk);
                    walk.value(condition);
                } else {
                    walk.under(condition, true, round);
                }
            }),
            Statement::ForEach { slot, range, body, .. } => {
                self.store(slot.index(), *range);
                self.repeat(|walk| walk.statements(body));
            }
            Statement::Break | Statement::Continue | Statement::Return | Statement::Fail(..) => {}
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Interval {
        self.effects.steps += 1;
        match expr {
            Expr::Const(value) => exactly(*value),
            Expr::Load(place) => match place.as_fixed() {
                Some(slot) => self.load(slot.index()),
                None => {
                    let slots = self.slots(place);
                    self.load_any(&slots, 0)
                }
            },
            Expr::SlotAddress(place) => self.address(place, SLOTS),
            Expr::ClockAddress(place) => self.address(place, CLOCKS),
            Expr::At(..) => Interval::BOOL,
            Expr::Unary(op, operand, _) => arithmetic::unary(*op, self.value(operand)),
            Expr::Binary(op, operands, _) => {
                arithmetic::binary(*op, self.value(&operands[0]), self.value(&operands[1]))
            }
            Expr::And(parts) | Expr::Or(parts) => {
                parts.iter().for_each(|part| _ = self.value(part));
                Interval::BOOL
            }
            Expr::Conditional(parts) => {
                let mut branch =
                    |truth, part| self.under(&parts[0], truth, |walk| walk.value(part));
                let then = branch(true, &parts[1]).unwrap_or(EMPTY);
                join(then, branch(false, &parts[2]).unwrap_or(EMPTY))
            }
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Call(call) => self.call(call),
            Expr::Quantified(quantified) => {
                self.store(quantified.slot.index(), quantified.range);
                let term = self.repeat(|walk| walk.value(&quantified.body));
                let count = i32::try_from(quantified.range.count()).unwrap_or(i32::MAX);
                match quantified.fold {
                    Fold::Sum if count == 0 => exactly(0),
                    Fold::Sum => arithmetic::binary(BinaryOp::Multiply, term, exactly(count)),
                    Fold::All | Fold::Any => Interval::BOOL,
                }
            }
            Expr::SameSlots(places, _) => {
                places.iter().for_each(|place| _ = self.slots(place));
                Interval::BOOL
            }
            Expr::After(statements, value) => {
                self.statements(statements);
                self.value(value)
            }
        }
    }

    fn assign(&mut self, assignment: &Assignment) -> Interval {
        let targets = self.slots(&assignment.target);
        let operand = self.value(&assignment.value);
        targets.into_iter().fold(EMPTY, |result, slot| {
            let old = self.load(slot);
            let new = assignment.op.map_or(operand, |op| arithmetic::binary(op, old, operand));
            self.store(slot, new);
            let new = arithmetic::stored(new, &self.ranges.network.slots[slot]);
            join(result, if assignment.yields == tockwise_ir::Yield::Old { old } else { new })
        })
    }

    fn call(&mut self, call: &Call) -> Interval {
        let ranges = self.ranges;
        let function = &ranges.network.functions[call.function];
        for (argument, parameter) in call.arguments.iter().zip(&function.parameters) {
            match argument {
                Argument::Value(value) => {
                    let value = self.value(value);
                    self.store(parameter.first.index(), value);
                }
                Argument::Copy(from) => self.copy(&[parameter.first.index()], from, parameter.len),
            }
        }
        let written = &ranges.written_by[call.function.index()];
        self.forget(|slot| written.contains(&slot));
        self.written.extend(written);
        self.effects.steps += written.len() as u64;
        function.result.map_or(exactly(0), |slot| self.load(slot.index()))
    }

    fn copy(&mut self, targets: &[usize], source: &Place<SlotId>, len: u32) {
        let sources = self.slots(source);
        for offset in 0..len as usize {
            let value = self.load_any(&sources, offset);
            targets.iter().for_each(|target| self.store(target + offset, value));
        }
    }

    fn load(&self, slot: usize) -> Interval {
        let facts = self.known.iter().flatten().filter(|(known, _)| *known == slot);
        let range = self.ranges.slots.get(slot).copied().unwrap_or(EMPTY);
        facts.fold(range, |range, &(_, fact)| meet(range, fact))
    }

    fn load_any(&mut self, slots: &[usize], offset: usize) -> Interval {
        self.effects.steps += slots.len() as u64;
        slots.iter().fold(EMPTY, |hull, slot| join(hull, self.load(slot + offset)))
    }

    fn store(&mut self, slot: usize, value: Interval) {
        self.effects.steps += 1;
        self.forget(|known| known == slot);
        self.written.push(slot);
        if let Some(stored) = self.effects.stored.get_mut(slot) {
            let declared = &self.ranges.network.slots[slot];
            if declared.storage != Storage::Constant {
                *stored = join(*stored, arithmetic::stored(value, declared));
            }
        }
    }

    fn address<I: Id>(&mut self, place: &Place<I>, table: usize) -> Interval {
        let addresses = self.candidates(place, table);
        self.effects.referenced[table].extend(&addresses);
        addresses.into_iter().fold(EMPTY, |hull, address| join(hull, exactly(address as i32)))
    }

    fn slots(&mut self, place: &Place<SlotId>) -> Vec<usize> {
        self.candidates(place, SLOTS)
    }

    pub(super) fn clocks(&mut self, place: &Place<ClockId>) -> Vec<ClockId> {
        self.candidates(place, CLOCKS).into_iter().map(ClockId::new).collect()
    }

    /// The numbers that `place` can name in one of the two tables.
    fn candidates<I: Id>(&mut self, place: &Place<I>, table: usize) -> Vec<usize> {
        let network = self.ranges.network;
        let size = [network.slots.len(), network.clocks.len()][table];
        let mut found = match &place.base {
            Base::Fixed(id) => vec![id.index()],
            Base::Computed(address, offset) => {
                let range = meet(self.value(address), Interval::new(0, i32::MAX));
                let end =
                    if is_empty(range) { range.low as usize } else { range.high as usize + 1 };
                let referenced = self.ranges.referenced[table].range(range.low as usize..end);
                referenced.map(|address| address + *offset as usize).collect()
            }
        };
        for index in &place.indices {
            let values = meet(self.value(&index.value), index.range).values();
            let step =
                |value: i32| value.abs_diff(index.range.low) as usize * index.stride as usize;
            let (Some(first), Some(last)) = (values.clone().next(), values.clone().next_back())
            else {
                return Vec::new();
            };
            found = match found[..] {
                // So many combinations name most of what lies between them anyway.
                [least, .., most]
                    if found.len() * (last.abs_diff(first) as usize + 1) > 4 * size =>
                {
                    (least + step(first)..size.min(most + step(last) + 1)).collect()
                }
                _ => {
                    values.flat_map(|value| found.iter().map(move |at| at + step(value))).collect()
                }
            };
            found.sort_unstable();
            found.dedup();
        }
        found.retain(|&number| number < size);
        self.effects.steps += found.len() as u64;
        found
    }
}
