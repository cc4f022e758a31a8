//! Which values each slot can take: so that `int` need not mean 32767 to a clock bound, nor 16
//! bits to the store.
//!
//! One interval for each slot holds at all times. Intervals grow until no assignment adds to them,
//! jumping to the declared bound if they keep growing, and a few more rounds then shrink them. The
//! machine checks every store against the result, so a mistake here cannot corrupt a state.

mod arithmetic;
mod walk;

use std::collections::BTreeSet;

use foldhash::HashSet;
use tockwise_ir::{ClockId, Expr, Id, Interval, Network, Place, Predicate, SlotId, Storage};

use arithmetic::{EMPTY, exactly, is_empty, join, meet};
use walk::{Effects, Walk};

/// The rounds in which a slot may grow before it is widened.
const PATIENCE: u8 = 6;
/// The rounds that win back what widening gave away.
const SHRINKING_ROUNDS: usize = 6;
/// The steps after which the declared ranges have to do.
const BUDGET: u64 = 30_000_000;

/// What is known, without exploring, about the data of a network.
#[derive(Debug)]
pub struct Ranges<'n> {
    network: &'n Network,
    slots: Vec<Interval>,
    /// The slots and the clocks whose address is taken: all that a reference can hold.
    referenced: [BTreeSet<usize>; 2],
    /// The slots that each function may write.
    written_by: Vec<HashSet<usize>>,
    clock_writes: Vec<ClockWrite>,
}

/// What one assignment to a clock may do.
#[derive(Clone, Debug)]
pub struct ClockWrite {
    /// The clocks that it may write.
    pub clocks: Vec<ClockId>,
    /// The clocks that it may copy; none for a reset.
    pub from: Vec<ClockId>,
    /// The values that it may assign or add.
    pub offset: Interval,
}

impl<'n> Ranges<'n> {
    /// Analyses `network` and the predicates that will be evaluated on it. Unless `precise`, each
    /// variable is taken to range as declared.
    pub fn new(network: &'n Network, observed: &[&Predicate], precise: bool) -> Self {
        let mut ranges = Self {
            network,
            slots: initial_values(network),
            referenced: Default::default(),
            written_by: vec![HashSet::default(); network.functions.len()],
            clock_writes: Vec::new(),
        };
        if precise && ranges.grow(observed, BUDGET) {
            ranges.shrink(observed);
        } else {
            for (range, slot) in ranges.slots.iter_mut().zip(&network.slots) {
                if slot.storage != Storage::Constant {
                    *range = slot.range;
                }
            }
            ranges.grow(observed, u64::MAX);
        }
        ranges
    }

    /// Gives false if the budget ran out.
    fn grow(&mut self, observed: &[&Predicate], budget: u64) -> bool {
        let mut growths = vec![0u8; self.slots.len()];
        let mut steps = 0;
        while steps < budget {
            let effects = Walk::new(self).network(observed);
            steps += effects.steps + self.slots.len() as u64;
            let mut changed = false;
            for (index, &stored) in effects.stored.iter().enumerate() {
                let (old, declared) = (self.slots[index], self.network.slots[index].range);
                let mut new = join(old, stored);
                if new == old {
                    continue;
                }
                growths[index] = growths[index].saturating_add(1);
                if growths[index] > PATIENCE {
                    new.low = if new.low < old.low { declared.low } else { new.low };
                    new.high = if new.high > old.high { declared.high } else { new.high };
                }
                (self.slots[index], changed) = (new, true);
            }
            if !(self.absorb(effects) | changed) {
                return true;
            }
        }
        false
    }

    /// Gives whether the references or the functions' writes grew.
    fn absorb(&mut self, effects: Effects) -> bool {
        let mut changed = false;
        for (known, found) in self.referenced.iter_mut().zip(effects.referenced) {
            found.into_iter().for_each(|address| changed |= known.insert(address));
        }
        for (known, found) in self.written_by.iter_mut().zip(effects.written_by) {
            found.into_iter().for_each(|slot| changed |= known.insert(slot));
        }
        self.clock_writes = effects.clock_writes;
        changed
    }

    fn shrink(&mut self, observed: &[&Predicate]) {
        let initial = initial_values(self.network);
        for _ in 0..SHRINKING_ROUNDS {
            let effects = Walk::new(self).network(observed);
            let mut changed = false;
            for ((range, &stored), &initial) in
                self.slots.iter_mut().zip(&effects.stored).zip(&initial)
            {
                let new = meet(*range, join(initial, stored));
                changed |= std::mem::replace(range, new) != new;
            }
            self.clock_writes = effects.clock_writes;
            if !changed {
                break;
            }
        }
    }

    /// The values that `slot` can hold, if it is ever written.
    pub fn of_slot(&self, slot: SlotId) -> Option<Interval> {
        Some(self.slots[slot.index()]).filter(|&range| !is_empty(range))
    }

    /// The values that `expr` can have, if it can be evaluated at all.
    pub fn of(&self, expr: &Expr) -> Option<Interval> {
        Some(Walk::probe(self).value(expr)).filter(|&range| !is_empty(range))
    }

    /// The clocks that `place` can name.
    pub fn clocks(&self, place: &Place<ClockId>) -> Vec<ClockId> {
        Walk::probe(self).clocks(place)
    }

    /// Every assignment to a clock that can be reached.
    pub fn clock_writes(&self) -> &[ClockWrite] {
        &self.clock_writes
    }
}

fn initial_values(network: &Network) -> Vec<Interval> {
    let initial = |slot: &tockwise_ir::Slot| match slot.storage {
        Storage::Scratch => EMPTY,
        _ => exactly(slot.initial),
    };
    network.slots.iter().map(initial).collect()
}
