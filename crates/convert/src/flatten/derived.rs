//! Slots that always hold the value of some code, for where only an expression may stand.
//!
//! Each update that may change what the code reads ends by running it again. So such a slot adds no
//! states. The code then runs also where the model would not run it, and therefore must neither
//! fault nor loop for ever: it sets a second slot instead, and reading the first is then the fault.

use tockwise_ir::{BinaryOp, Expr, FaultKind, Interval, SlotId, Span, Statement, Storage};

use super::build::{self, set, with};
use super::inliner::Inliner;
use super::stop::Stop;
use super::symbolic::Effect;
use super::walk::{self, Slots};
use crate::{Refusable, Refusal};

/// The most loop rounds that the code may take. More count as a fault.
const ROUNDS: i32 = 1_000_000;

pub(super) struct Derived {
    /// The code and its value, as they were asked for.
    source: (Vec<Statement>, Expr),
    /// What stands in their place.
    value: Expr,
    inputs: Slots,
    pub refresh: Vec<Statement>,
}

impl Inliner<'_> {
    /// An expression that always has the `value` that running `code` would lead to.
    pub fn derive(&mut self, name: &str, code: Vec<Statement>, value: Expr) -> Refusable<Expr> {
        let source = (code, value);
        if let Some(known) = self.derived.iter().find(|known| known.source == source) {
            return Ok(known.value.clone());
        }
        let read = || walk::expressions(&source.0).chain([&source.1]);
        if read().any(walk::has_location) {
            return Err(Refusal::new("a loop that asks where a process is", None));
        }
        let inputs = walk::reads(read());
        let inputs = inputs.into_iter().filter(|&it| self.slots[it].storage != Storage::Scratch);
        let inputs = inputs.collect();
        let (range, number) = (self.bounds().of(&source.1), self.derived.len() + 1);
        let slot = self.add_slot(format!("{name}_{number}"), range, Storage::State);
        let failed =
            self.add_slot(format!("{name}_{number}_failed"), Interval::BOOL, Storage::State);
        let rounds = self.temporary("rounds", Interval::new(0, ROUNDS));
        let code = [counting(&source.0, rounds), vec![set(slot, source.1.clone())]].concat();
        let start = [slot, failed, rounds].map(|it| set(it, Expr::Const(self.slots[it].initial)));
        let refresh = [start.into(), self.bounds().flagged(&code, Stop::Fault, failed)].concat();
        self.initialise([slot, failed], &refresh)?;
        let fault = build::fault(FaultKind::NoResult, Span::default());
        let value = build::conditional(Expr::slot(failed), fault, Expr::slot(slot));
        self.derived.push(Derived { source, value: value.clone(), inputs, refresh });
        Ok(value)
    }

    fn initialise(&mut self, slots: [SlotId; 2], refresh: &[Statement]) -> Refusable<()> {
        let mut effect = Effect::initial(self.bounds());
        effect.run(refresh);
        let values = slots.map(|slot| effect.value(&Expr::slot(slot))?.constant());
        for (slot, value) in slots.into_iter().zip(values) {
            let refusal = || Refusal::new("a function that runs too long at the start", None);
            self.slots[slot].initial = value.ok_or_else(refusal)?;
        }
        Ok(())
    }

    /// Makes `update` leave all derived slots right.
    pub fn refresh_after(&mut self, update: &mut Vec<Statement>) -> Refusable<()> {
        let (written, before) = (walk::writes(update), update.len());
        let stale = self.derived.iter().filter(|it| !it.inputs.is_disjoint(&written));
        update.extend(stale.flat_map(|it| it.refresh.iter().cloned()));
        self.spend(walk::expressions(&update[before..]).map(walk::size).sum())
    }
}

/// `list` with each round of a loop counted in `rounds`.
fn counting(list: &[Statement], rounds: SlotId) -> Vec<Statement> {
    let count = |statement: &Statement| match statement {
        Statement::If(test, then, otherwise) => {
            vec![Statement::If(test.clone(), counting(then, rounds), counting(otherwise, rounds))]
        }
        Statement::Loop { condition, body, span, .. } => {
            let mut body = counting(body, rounds);
            body.push(set(rounds, with(&Expr::slot(rounds), BinaryOp::Add, 1)));
            build::repeat(condition.clone(), body, *span)
        }
        simple => vec![simple.clone()],
    };
    list.iter().flat_map(count).collect()
}
