//! Stores that wrap or disable, assertions that do not stop a move, and printing.

use tockwise_ir::{
    Assignment, Base, BinaryOp, Expr, Id, Network, Overflow, Place, SlotId, Span, Statement,
    Storage, Type,
};
use tockwise_passes::footprint::Footprints;

use super::build;
use crate::flatten::build::{all, not, set, store, with, wrapped};
use crate::uppaal::walk::{Node, Walk, any_in, may_act, printed_value};
use crate::{Refusable, Refusal};

/// Afterwards each store is in range or a fault. Gives the flag of failed assertions, if any.
pub fn spell_out(network: &mut Network) -> Refusable<Option<SlotId>> {
    let expects = |node: Node| matches!(node, Node::Statement(Statement::Expect(..)));
    let has_assertions = blocks(network).any(|block| any_in(block, expects));
    let failure =
        has_assertions.then(|| build::add_slot(network, "assertion_failed", 1, Storage::State));
    for variable in &network.variables {
        // Guards keep the length of a queue in range.
        if let Type::Queue { .. } = variable.ty {
            network.slots[variable.first].overflow = Overflow::Fault;
        }
    }
    let original = network.clone();
    let rewrite = Rewrite { network: &original, footprints: Footprints::new(&original), failure };
    for block in blocks(network) {
        rewrite.block(block)?;
    }
    for slot in network.slots.iter_mut().filter(|slot| slot.overflow != Overflow::Fault) {
        slot.overflow = Overflow::Fault;
        // UPPAAL would forget it between moves, whether or not it is read later.
        if slot.storage == Storage::Meta {
            slot.storage = Storage::State;
        }
    }
    Ok(failure)
}

fn blocks(network: &mut Network) -> impl Iterator<Item = &mut Vec<Statement>> {
    let edges = network.processes.iter_mut().flat_map(|process| &mut process.edges);
    edges.map(|edge| &mut edge.update).chain(network.functions.iter_mut().map(|it| &mut it.body))
}

struct Rewrite<'a> {
    network: &'a Network,
    footprints: Footprints<'a>,
    failure: Option<SlotId>,
}

impl Rewrite<'_> {
    fn block(&self, block: &mut Vec<Statement>) -> Refusable<()> {
        for mut statement in std::mem::take(block) {
            if let Some(stores) = self.unrolled_clearing(&statement) {
                block.extend(stores);
                continue;
            }
            build::blocks_mut(&mut statement).into_iter().try_for_each(|it| self.block(it))?;
            match statement {
                Statement::Eval(Expr::Assign(assignment)) => block.extend(self.store(*assignment)?),
                Statement::Expect(test, span) => {
                    let flag = self.failure.expect("there is a flag if there is an assertion");
                    let value = Expr::Or(vec![Expr::slot(flag), not(test)]);
                    block.push(store(Place::fixed(flag), value, span));
                }
                Statement::Print(pieces) => {
                    let values =
                        pieces.iter().filter_map(printed_value).filter(|it| self.matters(it));
                    block.extend(values.cloned().map(Statement::Eval));
                }
                Statement::Eval(value) if !self.matters(&value) => {}
                other => block.push(other),
            }
        }
        Ok(())
    }

    /// A frontend's own loop that clears a struct slot by slot, which no index of UPPAAL can do.
    fn unrolled_clearing(&self, statement: &Statement) -> Option<Vec<Statement>> {
        let Statement::ForEach { slot, range, body, span } = statement else { return None };
        let [Statement::Eval(Expr::Assign(assignment))] = &body[..] else { return None };
        let Assignment { target, op: None, value: Expr::Const(0), .. } = &**assignment else {
            return None;
        };
        let (&Base::Fixed(first), [index]) = (&target.base, &target.indices[..]) else {
            return None;
        };
        let is_plain_array = |ty: &Type| matches!(ty, Type::Array { element, .. } if !matches!(**element, Type::Record(_)));
        let is_struct =
            self.network.variables.iter().any(|it| it.first == first && !is_plain_array(&it.ty));
        let sweeps = (&index.value, index.range, index.stride) == (&Expr::slot(*slot), *range, 1);
        let clear = |at| set(first.plus(at), Expr::Const(0));
        (*span == Span::default() && sweeps && is_struct)
            .then(|| (0..range.count() as usize).map(clear).collect())
    }

    fn matters(&self, value: &Expr) -> bool {
        may_act(value) || self.footprints.of_expression(value).can_fault
    }

    fn store(&self, assignment: Assignment) -> Refusable<Vec<Statement>> {
        let unchanged = |it| Ok(vec![Statement::Eval(Expr::Assign(Box::new(it)))]);
        let slot = match assignment.target.base {
            Base::Fixed(first) if self.network.slots[first].overflow != Overflow::Fault => {
                &self.network.slots[first]
            }
            _ => return unchanged(assignment),
        };
        let Assignment { target, op, value, span, .. } = assignment.clone();
        let value = match op {
            Some(op) => Expr::binary(op, Expr::Load(target.clone()), value, span),
            None => value,
        };
        let (values, range) = (self.footprints.values_of(&value), slot.range);
        if range.contains(values.low) && range.contains(values.high) {
            return unchanged(assignment);
        }
        let mut stores = false;
        Walk(|node| stores |= matches!(node, Node::Expr(Expr::Assign(_)))).expr(&value);
        if stores {
            return Err(Refusal::new("an assignment within one that may leave its range", span));
        }
        if slot.overflow == Overflow::Wrap {
            let value = match i32::try_from(range.count()) {
                Ok(count) if range.low == 0 && values.low >= 0 => {
                    with(&value, BinaryOp::Remainder, count)
                }
                _ => wrapped(value, range),
            };
            return Ok(vec![store(target, value, span)]);
        }
        let low = (values.low < range.low).then_some((BinaryOp::GreaterOrEqual, range.low));
        let high = (values.high > range.high).then_some((BinaryOp::LessOrEqual, range.high));
        let tests = low.into_iter().chain(high).map(|(op, bound)| with(&value, op, bound));
        Ok([vec![Statement::Require(all(tests))], unchanged(assignment)?].concat())
    }
}
