//! The state of a flattening, and its temporaries.

use std::collections::HashMap;

use tockwise_ir::{
    Expr, FaultKind, Id, Interval, Network, Overflow, Slot, SlotId, Span, Statement, Storage,
};

use super::bounds::Bounds;
use super::build::{only_if, set};
use super::derived::Derived;
use super::statements::Jumps;
use super::target::Target;
use super::walk::{self, Slots};
use crate::{Refusable, Refusal};

/// The most expressions and statements that may be written.
const BUDGET: usize = 20_000_000;

pub(super) struct Inliner<'n> {
    pub network: &'n Network,
    /// Those of the network, and then the new ones.
    pub slots: Vec<Slot>,
    /// Whether no statements may be written: in a guard, say.
    pub pure: bool,
    /// What the slots that hold addresses refer to.
    pub references: HashMap<SlotId, Target>,
    /// The values of the variables of the quantifiers that are being unrolled.
    pub bound: HashMap<SlotId, i32>,
    pub jumps: Jumps,
    pub derived: Vec<Derived>,
    /// Code and its value, with the expression that stands for them.
    pub purified: Vec<((Vec<Statement>, Expr), Expr)>,
    /// The temporaries of each name and range, and how many of them are in use.
    temporaries: HashMap<(String, Interval), (Vec<SlotId>, usize)>,
    spent: usize,
}

/// A slot that starts as near to 0 as it can.
pub fn new_slot(name: String, range: Interval, storage: Storage) -> Slot {
    let initial = 0.clamp(range.low, range.high);
    Slot { name, range, initial, boolean: false, storage, overflow: Overflow::Fault }
}

impl<'n> Inliner<'n> {
    pub fn new(network: &'n Network) -> Self {
        let (references, bound, jumps, derived, purified, temporaries) = Default::default();
        let slots = network.slots.clone();
        Self {
            network,
            slots,
            pure: false,
            references,
            bound,
            jumps,
            derived,
            purified,
            temporaries,
            spent: 0,
        }
    }

    pub fn bounds(&self) -> Bounds<'_> {
        Bounds::new(&self.slots)
    }

    pub fn spend(&mut self, amount: usize) -> Refusable<()> {
        self.spent += amount;
        if self.spent <= BUDGET {
            return Ok(());
        }
        let construct = format!("code of more than {BUDGET} operations, once calls are expanded,");
        Err(Refusal::new(construct, None))
    }

    pub fn add_slot(&mut self, name: String, range: Interval, storage: Storage) -> SlotId {
        self.slots.push(new_slot(name, range, storage));
        SlotId::new(self.slots.len() - 1)
    }

    /// Begins code that shares no temporaries with what came before.
    pub fn begin(&mut self, pure: bool) {
        self.pure = pure;
        self.temporaries.values_mut().for_each(|(_, used)| *used = 0);
    }

    /// A scratch slot that nothing else has used since [`Self::begin`].
    pub fn temporary(&mut self, name: &str, range: Interval) -> SlotId {
        let (slots, used) = self.temporaries.entry((name.to_owned(), range)).or_default();
        if *used == slots.len() {
            slots.push(SlotId::new(self.slots.len()));
            let name = format!("{name}{}", self.slots.len() - self.network.slots.len());
            self.slots.push(new_slot(name, range, Storage::Scratch));
        }
        *used += 1;
        slots[*used - 1]
    }

    /// Has `out` evaluate `value` now, and makes that recall the result.
    pub fn spill(&mut self, value: &mut Expr, out: &mut Vec<Statement>) {
        if value.constant().is_none() {
            let slot = self.temporary("temp", self.bounds().of(value));
            out.push(set(slot, std::mem::replace(value, Expr::slot(slot))));
        }
    }

    /// Spills those of `values` that would change when slots are `written`.
    pub fn protect<'e>(
        &mut self,
        values: impl IntoIterator<Item = &'e mut Expr>,
        written: &Slots,
        out: &mut Vec<Statement>,
    ) {
        for value in values {
            if !written.is_empty() && !walk::reads([&*value]).is_disjoint(written) {
                self.spill(value, out);
            }
        }
    }

    /// Adds what `later` writes to `out`, while `earlier` keep the values that they have now.
    pub fn then<'e, T>(
        &mut self,
        earlier: impl IntoIterator<Item = &'e mut Expr>,
        out: &mut Vec<Statement>,
        later: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Refusable<T>,
    ) -> Refusable<T> {
        let mut code = Vec::new();
        let result = later(self, &mut code)?;
        if !code.is_empty() {
            self.protect(earlier, &walk::writes(&code), out);
            out.append(&mut code);
        }
        Ok(result)
    }

    /// Has `out` fault where evaluating `value` would.
    pub fn discard(&self, value: &Expr, span: Span, out: &mut Vec<Statement>) {
        let fail = vec![Statement::Fail(FaultKind::NoResult, span)];
        out.extend(only_if(self.bounds().faults(value), fail));
    }
}
