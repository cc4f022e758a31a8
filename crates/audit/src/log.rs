//! What the evaluations that justify a loop depend on, and what its moves write.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use tockwise_ir::{Relation, SlotId};

/// A clock's value in terms of an earlier state: that of the clock `from`, or 0, plus `offset`.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub from: Option<usize>,
    pub offset: i64,
}

/// The test `clock - minus ~ bound`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Difference {
    pub clock: usize,
    pub minus: usize,
    pub relation: Relation,
    pub bound: i64,
}

/// The record of one round of a loop.
#[derive(Default)]
pub(crate) struct Log {
    /// For each clock that was compared with a number, the greatest.
    pub constants: BTreeMap<usize, i64>,
    pub differences: HashSet<Difference>,
    /// The slots whose values from before the round were read.
    pub read: BTreeSet<SlotId>,
    /// The slots that no longer depend on those values.
    overwritten: BTreeSet<SlotId>,
    /// Each clock that a move set, in terms of the state before that move.
    pub assignments: Vec<(usize, Origin)>,
    /// For each of those clocks, the one from before the round that it now derives from, if any.
    pub lineage: BTreeMap<usize, Option<usize>>,
    /// The clocks that stood still while time passed.
    pub stopped: BTreeSet<usize>,
}

impl Log {
    /// Takes in the writes of a move that the loop makes.
    pub fn commit(&mut self, writes: Writes) {
        self.overwritten.extend(writes.slots);
        let ancestor = |from| self.lineage.get(&from).copied().unwrap_or(Some(from));
        let clocks = writes.clocks.iter();
        let lineage: Vec<_> =
            clocks.map(|(&clock, origin)| (clock, origin.from.and_then(ancestor))).collect();
        self.lineage.extend(lineage);
        self.assignments.extend(writes.clocks);
    }

    fn raise(&mut self, clock: usize, constant: i64) {
        let greatest = self.constants.entry(clock).or_insert(constant);
        *greatest = constant.max(*greatest);
    }
}

/// What one evaluator has written. That of a move which is only tried is forgotten.
#[derive(Default)]
pub(crate) struct Writes {
    slots: BTreeSet<SlotId>,
    clocks: BTreeMap<usize, Origin>,
}

/// Logs the work of one evaluator, in terms of the state that it started from.
pub(crate) struct Recorder<'a> {
    log: &'a RefCell<Log>,
    pub writes: Writes,
    /// The slot that is being given a value which is used for nothing else, and whether that
    /// value has been found to depend on the old one.
    own_update: Option<(SlotId, bool)>,
}

impl<'a> Recorder<'a> {
    pub fn new(log: &'a RefCell<Log>) -> Self {
        Self { log, writes: Writes::default(), own_update: None }
    }

    /// Until the update ends, the value of `slot` flows only into `slot`, as a counter's does.
    pub fn begin_own_update(&mut self, slot: SlotId) {
        self.own_update = Some((slot, false));
    }

    pub fn end_own_update(&mut self) {
        self.own_update = None;
    }

    pub fn read(&mut self, slot: SlotId) {
        if let Some((own, depends)) = &mut self.own_update
            && *own == slot
        {
            *depends = true;
            return;
        }
        let mut log = self.log.borrow_mut();
        if !self.writes.slots.contains(&slot) && !log.overwritten.contains(&slot) {
            log.read.insert(slot);
        }
    }

    pub fn write(&mut self, slot: SlotId) {
        if self.own_update != Some((slot, true)) {
            self.writes.slots.insert(slot);
        }
    }

    pub fn set_clock(&mut self, clock: usize, from: Option<usize>, value: i32) {
        let mut origin = self.origin(from);
        origin.offset += i64::from(value);
        self.writes.clocks.insert(clock, origin);
    }

    pub fn compare(&self, clock: usize, minus: Option<usize>, relation: Relation, bound: i32) {
        let (left, right) = (self.origin(Some(clock)), self.origin(minus));
        let bound = i64::from(bound) - left.offset + right.offset;
        let mut log = self.log.borrow_mut();
        match (left.from, right.from) {
            (Some(clock), None) => log.raise(clock, bound),
            (None, Some(minus)) => log.raise(minus, -bound),
            (Some(clock), Some(minus)) if clock != minus => {
                log.differences.insert(Difference { clock, minus, relation, bound });
            }
            _ => {}
        }
    }

    fn origin(&self, clock: Option<usize>) -> Origin {
        let set = clock.and_then(|clock| self.writes.clocks.get(&clock));
        set.copied().unwrap_or(Origin { from: clock, offset: 0 })
    }
}
