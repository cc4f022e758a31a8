//! Goes through code in the order of evaluation. A slot may hold anything in its declared range.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;

use tockwise_ir::{
    Argument, Assignment, Base, BinaryOp, Call, ClockConstraint, ClockId, Expr, FaultKind, Fold,
    Function, Guard, Id, Interval, Network, Overflow, Piece, Place, Predicate, Rate, Slot, SlotId,
    Statement, Storage, Test, UnaryOp, Yield,
};

use super::bounds::{exactly, hull, if_always_valid, within};
use super::{Accesses, Footprint};

/// The ranges of more slots than this are not looked up for one access.
const MOST_INSPECTED: usize = 256;

pub struct Walk<'a> {
    network: &'a Network,
    functions: &'a [Footprint],
    found: Footprint,
    overwritten: BTreeSet<SlotId>,
    /// Whether the present code runs whenever the whole does.
    certain: bool,
    /// Whether it has met a store, even one in a scratch slot, outside the functions called.
    stored: bool,
}

/// Where an access can land.
#[derive(Clone)]
pub enum Reach {
    Direct(Range<usize>),
    /// Up to this many places past an address.
    Indirect(usize),
}

impl<'a> Walk<'a> {
    pub fn new(network: &'a Network, functions: &'a [Footprint]) -> Self {
        let (found, overwritten) = Default::default();
        Self { network, functions, found, overwritten, certain: true, stored: false }
    }

    pub fn finish(self) -> Footprint {
        Footprint { overwrites: Vec::from_iter(self.overwritten), ..self.found }
    }

    fn perhaps<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let certain = mem::replace(&mut self.certain, false);
        let result = code(self);
        self.certain = certain;
        result
    }

    pub fn function(&mut self, function: &Function) {
        self.perhaps(|walk| walk.statements(&function.body));
        self.found.can_fault |= function.result.is_some() && !always_returns(&function.body);
    }

    pub fn guard(&mut self, guard: &Guard) {
        for conjunct in guard {
            self.values(&conjunct.when);
            match &conjunct.test {
                Test::Data(expr) => self.values([expr]),
                Test::Clock(constraint) => self.constraint(constraint),
            }
        }
    }

    pub fn rate(&mut self, rate: &Rate) {
        self.found.timed = true;
        let (clocks, values) = (self.reach(&rate.clock, 1), self.value(&rate.value));
        self.found.can_fault |= !within(values, Interval::BOOL);
        if values.contains(0) {
            self.found.clock_writes.add(clocks);
            self.found.skews_clocks = true;
        }
    }

    pub fn predicate(&mut self, predicate: &Predicate) {
        match predicate {
            Predicate::Data(expr) => self.values([expr]),
            Predicate::Clock(constraint) => self.constraint(constraint),
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.predicate(inner),
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter().for_each(|part| self.predicate(part));
            }
        }
    }

    pub fn constraint(&mut self, constraint: &ClockConstraint) {
        self.found.timed = true;
        for clock in [&constraint.clock].into_iter().chain(&constraint.minus) {
            self.read_clock(clock);
        }
        self.value(&constraint.bound);
    }

    fn read_clock(&mut self, clock: &Place<ClockId>) {
        let reach = self.reach(clock, 1);
        self.found.clock_reads.add(reach);
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Eval(expr) | Statement::Expect(expr, _) => _ = self.value(expr),
            Statement::Copy { target, source, len, .. } => {
                let reach = self.reach(target, *len);
                let values = self.load(source, *len);
                self.store(target, &reach, values);
            }
            Statement::SetClock(set) => {
                self.found.timed = true;
                let clocks = self.reach(&set.clock, 1);
                self.found.clock_writes.add(clocks);
                set.from.iter().for_each(|from| self.read_clock(from));
                let values = self.value(&set.value);
                self.found.can_fault |= values.low < 0;
                self.found.skews_clocks |= set.from.is_some() || values != exactly(0);
            }
            Statement::If(condition, then, otherwise) => {
                self.value(condition);
                self.perhaps(|walk| [then, otherwise].map(|branch| walk.statements(branch)));
            }
            Statement::Loop { condition, body, step, .. } => {
                self.found.can_fault = true;
                self.values([condition]);
                self.perhaps(|walk| [body, step].map(|part| walk.statements(part)));
            }
            Statement::ForEach { body, .. } => self.perhaps(|walk| walk.statements(body)),
            Statement::Break | Statement::Continue | Statement::Return => {}
            Statement::Assert(expr, _) => self.found.can_fault |= self.value(expr).contains(0),
            Statement::Require(expr) => self.found.can_disable |= self.value(expr).contains(0),
            Statement::Fail(kind, _) => {
                self.found.can_fault = true;
                self.found.can_outgrow |= matches!(kind, FaultKind::Outgrown(_));
            }
            Statement::Print(pieces) => pieces.iter().for_each(|piece| self.print(piece)),
        }
    }

    fn print(&mut self, piece: &Piece) {
        let Piece::Value(expr, _) = piece else { return };
        let mut alone = Self::new(self.network, self.functions);
        alone.values([expr]);
        let Footprint { writes, can_fault, can_disable, timed, .. } = &alone.found;
        let writes = alone.stored || !writes.direct.is_empty() || writes.indirect.is_some();
        if writes || *can_fault || *can_disable || *timed {
            self.found.include(&alone.found);
        }
    }

    /// Expressions of which some may go unevaluated.
    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        self.perhaps(|walk| exprs.into_iter().for_each(|expr| _ = walk.value(expr)));
    }

    /// An interval around the values of `expr`.
    pub fn value(&mut self, expr: &Expr) -> Interval {
        match expr {
            Expr::Const(value) => exactly(*value),
            Expr::Load(place) => self.load(place, 1),
            Expr::SlotAddress(place) => {
                let extent = self.point_at(place);
                self.found.addresses.extend(extent);
                address(self.network.slots.len())
            }
            Expr::ClockAddress(place) => {
                let extent = self.point_at(place);
                self.found.clock_addresses.extend(extent);
                address(self.network.clocks.len())
            }
            Expr::At(process, location) => {
                self.found.locations.push((*process, *location));
                Interval::BOOL
            }
            Expr::Unary(op, operand, _) => {
                let operand = self.value(operand);
                match op {
                    UnaryOp::Not => Interval::BOOL,
                    UnaryOp::Negate => self.apply(BinaryOp::Subtract, exactly(0), operand),
                    UnaryOp::Abs => {
                        hull(operand, self.apply(BinaryOp::Subtract, exactly(0), operand))
                    }
                }
            }
            Expr::Binary(op, operands, _) => {
                let [left, right] = operands.each_ref().map(|operand| self.value(operand));
                self.apply(*op, left, right)
            }
            Expr::And(parts) | Expr::Or(parts) => {
                self.values(parts);
                Interval::BOOL
            }
            Expr::Conditional(parts) => {
                self.value(&parts[0]);
                self.perhaps(|walk| hull(walk.value(&parts[1]), walk.value(&parts[2])))
            }
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Call(call) => self.call(call),
            Expr::Quantified(it) => {
                let term = self.perhaps(|walk| walk.value(&it.body));
                let count = i32::try_from(it.range.count()).unwrap_or(i32::MAX);
                match it.fold {
                    Fold::All | Fold::Any => Interval::BOOL,
                    Fold::Sum => self.apply(BinaryOp::Multiply, term, exactly(count)),
                }
            }
            Expr::SameSlots(places, len) => {
                places.iter().for_each(|place| _ = self.load(place, *len));
                Interval::BOOL
            }
            Expr::After(statements, expr) => {
                self.statements(statements);
                self.value(expr)
            }
        }
    }

    fn apply(&mut self, op: BinaryOp, left: Interval, right: Interval) -> Interval {
        let result = if_always_valid(op, left, right);
        self.found.can_fault |= result.is_none();
        result.unwrap_or(Interval::ALL)
    }

    fn assign(&mut self, assignment: &Assignment) -> Interval {
        let reach = self.reach(&assignment.target, 1);
        let mut value = self.value(&assignment.value);
        if let Some(op) = assignment.op {
            let old = self.read(&reach);
            value = self.apply(op, old, value);
        }
        if assignment.op.is_none() && assignment.yields == Yield::Old {
            self.read(&reach);
        }
        self.store(&assignment.target, &reach, value);
        self.range(&reach)
    }

    fn call(&mut self, call: &Call) -> Interval {
        let function = &self.network.functions[call.function];
        for (argument, parameter) in call.arguments.iter().zip(&function.parameters) {
            let values = match argument {
                Argument::Value(expr) => self.value(expr),
                Argument::Copy(place) => self.load(place, parameter.len),
            };
            let first = parameter.first.index();
            self.fit(&Reach::Direct(first..first + parameter.len as usize), values);
        }
        self.found.include(&self.functions[call.function.index()]);
        function.result.map_or(exactly(0), |slot| self.network.slots[slot].range)
    }

    /// Evaluates a place, and tells how far past its base it can be.
    pub fn place<I: Id>(&mut self, place: &Place<I>) -> usize {
        if let Base::Computed(address, _) = &place.base {
            self.value(address);
        }
        let mut farthest = 0;
        for index in &place.indices {
            self.found.can_fault |= !within(self.value(&index.value), index.range);
            farthest += (index.range.count() as usize - 1) * index.stride as usize;
        }
        farthest
    }

    /// Takes the address of a place, and gives its extent unless it lies behind a reference.
    fn point_at<I: Id>(&mut self, place: &Place<I>) -> Option<Range<usize>> {
        match self.reach(place, 1) {
            Reach::Direct(extent) => Some(extent),
            Reach::Indirect(past) => {
                self.found.drift = self.found.drift.saturating_add(past);
                None
            }
        }
    }

    fn reach<I: Id>(&mut self, place: &Place<I>, len: u32) -> Reach {
        let count = self.place(place) + len as usize;
        match place.base {
            Base::Fixed(first) => Reach::Direct(first.index()..first.index() + count),
            Base::Computed(_, offset) => Reach::Indirect((offset as usize + count).max(1) - 1),
        }
    }

    fn load(&mut self, place: &Place<SlotId>, len: u32) -> Interval {
        let reach = self.reach(place, len);
        self.read(&reach)
    }

    fn read(&mut self, reach: &Reach) -> Interval {
        let fresh = |slot| self.overwritten.contains(&SlotId::new(slot));
        if !matches!(reach, Reach::Direct(extent) if extent.clone().all(fresh)) {
            note(self.network, &mut self.found.reads, reach);
            if let Reach::Direct(extent) = reach
                && has(self.network, extent, &[Storage::Scratch])
            {
                self.found.scratch_reads.push(extent.clone());
            }
        }
        self.range(reach)
    }

    fn store(&mut self, place: &Place<SlotId>, reach: &Reach, values: Interval) {
        self.stored = true;
        self.fit(reach, values);
        note(self.network, &mut self.found.writes, reach);
        if let Reach::Direct(extent) = reach {
            self.found.stores.push((extent.clone(), values));
        }
        if let (true, Some(_), Reach::Direct(extent)) = (self.certain, place.as_fixed(), reach) {
            self.overwritten.extend(extent.clone().map(SlotId::new));
        }
    }

    /// Notes what happens if one of `values` is too much for a slot.
    fn fit(&mut self, reach: &Reach, values: Interval) {
        let slots = self.slots(reach);
        let overflows = |way| {
            let does = |slot: &Slot| slot.overflow == way && !within(values, slot.range);
            slots.is_none_or(|slots| slots.iter().any(does))
        };
        self.found.can_fault |= overflows(Overflow::Fault);
        self.found.can_disable |= overflows(Overflow::Disable);
    }

    fn range(&self, reach: &Reach) -> Interval {
        let ranges = self.slots(reach).into_iter().flatten().map(|slot| slot.range);
        ranges.reduce(hull).unwrap_or(Interval::ALL)
    }

    fn slots(&self, reach: &Reach) -> Option<&'a [Slot]> {
        match reach {
            Reach::Direct(extent) if extent.len() <= MOST_INSPECTED => {
                self.network.slots.get(extent.clone())
            }
            _ => None,
        }
    }
}

fn note(network: &Network, accesses: &mut Accesses, reach: &Reach) {
    match reach {
        Reach::Direct(extent) if has(network, extent, &[Storage::State, Storage::Meta]) => {
            accesses.direct.push(extent.start..extent.end.min(network.slots.len()));
        }
        Reach::Direct(_) => {}
        Reach::Indirect(_) => accesses.add(reach.clone()),
    }
}

/// Whether some slot of `extent` has one of these kinds of storage.
fn has(network: &Network, extent: &Range<usize>, kinds: &[Storage]) -> bool {
    let slots = &network.slots[extent.start..extent.end.min(network.slots.len())];
    slots.iter().any(|slot| kinds.contains(&slot.storage))
}

/// The numbers of `count` slots or clocks.
fn address(count: usize) -> Interval {
    Interval::new(0, count.saturating_sub(1) as i32)
}

fn always_returns(body: &[Statement]) -> bool {
    body.last().is_some_and(|last| match last {
        Statement::Return => true,
        Statement::If(_, then, otherwise) => always_returns(then) && always_returns(otherwise),
        _ => false,
    })
}
