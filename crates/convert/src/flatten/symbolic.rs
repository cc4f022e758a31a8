//! Runs flat statements on unknowns, to say what they do in terms of the state before them.

use std::collections::BTreeMap;

use tockwise_ir::{BinaryOp, ClockId, Expr, Id, Overflow, Place, SlotId, Statement, Storage};

use super::bounds::Bounds;
use super::build::{self, FALSE, TRUE, all, any, conditional, not};
use super::stop::Stop;
use super::walk;

/// The most operators and operands in one value.
const LARGEST: usize = 150;
/// The most rounds of one loop that may or may not take place.
const DOUBTFUL_ROUNDS: u32 = 64;
/// The most work on unknowns, and on numbers: statements, and what is copied to try a branch.
const FUEL: [usize; 2] = [6_000, 5_000_000];

/// An expression over the state before, or none if that would be too large.
pub type Value = Option<Expr>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Slot(SlotId),
    /// Whether the clock has been given a value.
    IsSet(ClockId),
    /// That value.
    SetTo(ClockId),
}

/// Which cell of a slot or clock gets which value.
type Write<I> = (fn(I) -> Cell, Value);

/// The effect of the statements so far. Its values mean something only where they do not stop.
#[derive(Clone, Debug)]
pub struct Effect<'n> {
    /// What is known of the state before.
    pub bounds: Bounds<'n>,
    /// The test that they fault, which never does so itself.
    pub faults: Value,
    /// The test that they disable their move, provided that they do not fault.
    pub disables: Value,
    cells: BTreeMap<Cell, Value>,
    /// Whether the state before is the initial one.
    initially: bool,
    fuel: usize,
}

/// What some statements may do.
#[derive(Debug, Default)]
pub struct Outline {
    slots: walk::Slots,
    /// Each with whether it is only ever set to 0.
    clocks: BTreeMap<ClockId, bool>,
    /// Whether they may fault.
    pub faults: bool,
    disables: bool,
}

impl Outline {
    /// Makes it cover `list` too.
    pub fn include(&mut self, bounds: &Bounds, list: &[Statement]) {
        self.slots.extend(walk::writes(list));
        for set in walk::clock_writes(list) {
            for clock in walk::reach(&set.clock) {
                *self.clocks.entry(clock).or_insert(true) &=
                    set.value == FALSE && set.from.is_none();
            }
        }
        self.faults |= bounds.may_stop(list, Stop::Fault);
        self.disables |= bounds.may_stop(list, Stop::Disable);
    }
}

impl<'n> Effect<'n> {
    /// That of no statements, in any state of which `bounds` is true.
    pub fn new(bounds: Bounds<'n>) -> Self {
        let (faults, disables, cells) = (Some(FALSE), Some(FALSE), BTreeMap::new());
        Self { bounds, faults, disables, cells, initially: false, fuel: FUEL[0] }
    }

    /// That of no statements in the initial state, where all values are numbers.
    pub fn initial(bounds: Bounds<'n>) -> Self {
        Self { initially: true, fuel: FUEL[1], ..Self::new(bounds) }
    }

    /// Adds the effect of some statements of which only the `outline` is known.
    pub fn blur(&mut self, outline: &Outline) {
        self.cells.extend(outline.slots.iter().map(|&slot| (Cell::Slot(slot), None)));
        for (&clock, &only_zero) in &outline.clocks {
            let [is_set, value] = self.clock(clock);
            self.cells.insert(Cell::IsSet(clock), is_set.filter(|it| *it == TRUE));
            self.cells.insert(Cell::SetTo(clock), value.filter(|it| only_zero && *it == FALSE));
        }
        self.stop((!outline.faults).then_some(FALSE), (!outline.disables).then_some(FALSE));
    }

    /// Whether `clock` has been given a value, and which.
    pub fn clock(&self, clock: ClockId) -> [Value; 2] {
        [Cell::IsSet(clock), Cell::SetTo(clock)].map(|cell| self.read(cell))
    }

    /// The value of `expr` now, if evaluating it does not fault.
    pub fn value(&self, expr: &Expr) -> Value {
        self.substitute(|map| map(expr)).and_then(|it| small(self.bounds.simplify(&it)))
    }

    /// What `rebuild` makes with a map from expressions now to those over the state before.
    pub fn substitute<T>(
        &self,
        rebuild: impl FnOnce(&mut dyn FnMut(&Expr) -> Expr) -> T,
    ) -> Option<T> {
        let mut known = true;
        let rebuilt = rebuild(&mut |expr| {
            walk::substitute(expr, &mut |leaf| match &leaf {
                Expr::Load(place) => self.load(place).unwrap_or_else(|| {
                    known = false;
                    leaf.clone()
                }),
                _ => leaf,
            })
        });
        known.then_some(rebuilt)
    }

    fn read(&self, cell: Cell) -> Value {
        match (self.cells.get(&cell), cell) {
            (Some(value), _) => value.as_ref().map(|value| self.bounds.simplify(value)),
            (None, Cell::Slot(id)) => Some(match &self.bounds.slots[id.index()] {
                slot if self.initially || slot.storage == Storage::Scratch => {
                    Expr::Const(slot.initial)
                }
                _ => self.bounds.simplify(&Expr::slot(id)),
            }),
            (None, _) => Some(FALSE),
        }
    }

    /// Faults where the place does.
    fn load(&self, place: &Place<SlotId>) -> Value {
        if let Some(slot) = place.as_fixed() {
            return self.read(Cell::Slot(slot));
        }
        let is_scratch = self.bounds.slots[build::base(place).index()].storage == Storage::Scratch;
        let changed = |slot: &SlotId| is_scratch || self.cells.contains_key(&Cell::Slot(*slot));
        if !walk::reach(place).iter().any(changed) {
            return Some(Expr::Load(place.clone()));
        }
        let rest = match is_scratch {
            true => build::fault(tockwise_ir::FaultKind::NoResult, place.indices[0].span),
            false => Expr::Load(place.clone()),
        };
        let mut cases = build::cases(place).into_iter().filter(|(_, slot)| changed(slot));
        cases.try_rfold(rest, |rest, (test, slot)| {
            small(conditional(test, self.read(Cell::Slot(slot))?, rest))
        })
    }

    /// Adds the effect of `list`.
    pub fn run(&mut self, list: &[Statement]) {
        for statement in list {
            if self.has_stopped() {
                return;
            }
            match statement {
                _ if self.fuel == 0 => self.give_up(statement),
                Statement::Loop { .. } => self.repeat(statement, DOUBTFUL_ROUNDS),
                _ => self.step(statement),
            }
        }
    }

    fn has_stopped(&self) -> bool {
        self.faults == Some(TRUE) || self.disables == Some(TRUE)
    }

    fn step(&mut self, statement: &Statement) {
        self.check(statement);
        match statement {
            Statement::Eval(Expr::Assign(store)) => {
                let slot = &self.bounds.slots[build::base(&store.target).index()];
                let value = self.value(&store.value).map(|value| match slot.overflow {
                    Overflow::Wrap if !self.bounds.fits(&value, slot.range) => {
                        build::wrapped(value, slot.range)
                    }
                    _ => value,
                });
                self.write(&store.target, [(Cell::Slot, value)]);
            }
            Statement::SetClock(set) => {
                let value = self.value(&set.value).filter(|_| set.from.is_none());
                self.write(&set.clock, [(Cell::IsSet, Some(TRUE)), (Cell::SetTo, value)]);
            }
            Statement::If(test, then, otherwise) => {
                self.fork(self.test(test), |it| it.run(then), |it| it.run(otherwise));
            }
            _ => {}
        }
    }

    fn test(&self, test: &Expr) -> Value {
        self.value(test).map(|test| self.bounds.simplify_test(&test))
    }

    /// Notes where `statement` itself stops.
    fn check(&mut self, statement: &Statement) {
        self.fuel = self.fuel.saturating_sub(1);
        let declared = Bounds::new(self.bounds.slots);
        let [faults, disables] =
            [Stop::Fault, Stop::Disable].map(|stop| self.test(&declared.stops(statement, stop)));
        self.stop(faults, disables);
    }

    fn stop(&mut self, faults: Value, disables: Value) {
        if faults != Some(FALSE) {
            self.faults = (|| {
                let later = all([not(self.disables.clone()?), faults.clone()?]);
                small(any([self.faults.clone()?, later]))
            })();
        }
        if disables != Some(FALSE) {
            self.disables = (|| small(any([self.disables.clone()?, disables.clone()?])))();
        }
        faults.iter().chain(&disables).for_each(|test| self.bounds.assume(test, false));
    }

    fn write<I: Id, const N: usize>(&mut self, place: &Place<I>, new: [Write<I>; N]) {
        let known = self.substitute(|map| {
            walk::map_place(place, &mut |index| self.bounds.simplify(&map(index)))
        });
        for (test, id) in build::cases(known.as_ref().unwrap_or(place)) {
            let test = known.as_ref().map(|_| self.bounds.simplify_test(&test));
            for (cell, value) in &new {
                let value = choose(&test, value.clone(), self.read(cell(id)));
                self.cells.insert(cell(id), value);
            }
        }
    }

    fn repeat(&mut self, statement: &Statement, doubtful: u32) {
        let Statement::Loop { condition, body, .. } = statement else { return };
        while !self.has_stopped() {
            self.check(statement);
            match self.test(condition) {
                Some(Expr::Const(0)) => return,
                Some(Expr::Const(_)) if self.fuel > 0 => self.run(body),
                test @ Some(_) if self.fuel > 0 && doubtful > 0 => {
                    let round = |it: &mut Self| {
                        it.run(body);
                        it.repeat(statement, doubtful - 1);
                    };
                    return self.fork(test, round, |_| {});
                }
                _ => return self.give_up(statement),
            }
        }
    }

    /// Loses all that `statement` may change.
    fn give_up(&mut self, statement: &Statement) {
        let mut outline = Outline::default();
        outline.include(&Bounds::new(self.bounds.slots), std::slice::from_ref(statement));
        self.blur(&outline);
    }

    fn fork(
        &mut self,
        test: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match test {
            Some(Expr::Const(0)) => return otherwise(self),
            Some(Expr::Const(_)) => return then(self),
            _ => {}
        }
        let (then, otherwise) = (self.way(&test, true, then), self.way(&test, false, otherwise));
        let cells = then.cells.keys().chain(otherwise.cells.keys());
        let differs = |cell: &&Cell| then.cells.get(cell) != otherwise.cells.get(cell);
        let merged: Vec<_> = cells
            .filter(differs)
            .map(|&it| (it, Self::merge(&test, it, &then, &otherwise)))
            .collect();
        self.cells = then.cells;
        self.cells.extend(merged);
        let faults = choose(&test, then.faults, otherwise.faults);
        self.stop(faults, choose(&test, then.disables, otherwise.disables));
    }

    /// The effect where `test` is `truth`, with only the stops that `run` adds.
    fn way(&mut self, test: &Value, truth: bool, run: impl FnOnce(&mut Self)) -> Self {
        let copied: usize = self.cells.values().flatten().map(walk::size).sum();
        self.fuel = self.fuel.saturating_sub(copied / 4 + self.bounds.weight());
        let mut way = Self { faults: Some(FALSE), disables: Some(FALSE), ..self.clone() };
        test.iter().for_each(|test| way.bounds.assume(test, truth));
        run(&mut way);
        self.fuel = way.fuel;
        way
    }

    fn merge(test: &Value, cell: Cell, then: &Self, otherwise: &Self) -> Value {
        // Nothing reads such a cell before writing it.
        let is_transient = match cell {
            Cell::Slot(slot) => then.bounds.slots[slot.index()].storage == Storage::Scratch,
            Cell::IsSet(_) => false,
            Cell::SetTo(_) => true,
        };
        let is_moot = |it: &Self| it.has_stopped() || is_transient && !it.cells.contains_key(&cell);
        let raw = |it: &Self| it.cells.get(&cell).cloned().unwrap_or_else(|| it.unwritten(cell));
        match (is_moot(then), is_moot(otherwise)) {
            (true, _) => raw(otherwise),
            (_, true) => raw(then),
            _ => choose(test, raw(then), raw(otherwise)),
        }
    }

    fn unwritten(&self, cell: Cell) -> Value {
        match cell {
            Cell::Slot(slot) if self.bounds.slots[slot.index()].storage == Storage::Scratch => {
                self.read(cell)
            }
            Cell::Slot(slot) => Some(Expr::slot(slot)),
            _ => Some(FALSE),
        }
    }
}

fn small(expr: Expr) -> Value {
    (walk::size(&expr) <= LARGEST).then_some(expr)
}

/// `test ? then : otherwise`, with what the two have in common written once.
fn choose(test: &Value, then: Value, otherwise: Value) -> Value {
    match test {
        _ if then == otherwise => return then,
        Some(Expr::Const(test)) => return if *test == 0 { otherwise } else { then },
        _ => {}
    }
    let (test, then, otherwise) = (test.clone()?, then?, otherwise?);
    small(match then {
        Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), parts, span)
            if parts[0] == otherwise =>
        {
            let [_, amount] = *parts;
            build::binary(op, otherwise, conditional(test, amount, FALSE), span)
        }
        then => conditional(test, then, otherwise),
    })
}
