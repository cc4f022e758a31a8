//! Dead-variable reset: a local slot takes its initial value where it dies.
//!
//! A slot is *live* at a location if its process can read it from there on before overwriting it.
//! States that differ only in dead slots have the same moves, faults and delays, and no query can
//! tell them apart, since none reads a local slot. So this is sound for every query.
//!
//! The stores come last in an edge's update. The updates of its partners run later but touch no
//! slot that is local to it, and what the target's invariant or rates read is live there.
//!
//! A lasso has to go round once more to close on the original network. Its delays need not be valid
//! a second time, so a network with clocks is left alone if any trace can be a lasso. `meta` slots
//! are left alone too: they are mostly no part of the state.

use std::collections::BTreeSet;
use std::ops::Range;

use tockwise_ir::{
    Assignment, Edge, EdgeId, EdgeRef, Expr, Id, Network, Place, Process, SlotId, Statement,
    Storage, Yield,
};

use crate::footprint::Footprint;
use crate::usage::{ProcessUsage, Usage};

/// A longer array is not worth clearing, slot by slot, on each edge where it dies.
const LONGEST_ARRAY: usize = 32;

#[derive(Default)]
pub struct Resets {
    /// What to append to updates.
    pub stores: Vec<(EdgeRef, Statement)>,
    /// The edges that write a slot which one of `stores` resets.
    pub writers: BTreeSet<EdgeRef>,
}

pub fn plan(network: &Network, usage: &Usage) -> Resets {
    let mut resets = Resets::default();
    if usage.observed.whole_paths && !network.clocks.is_empty() {
        return resets;
    }
    for ((id, process), code) in network.processes().zip(&usage.processes) {
        let at = |edge| EdgeRef { process: id, edge: EdgeId::new(edge) };
        for group in candidates(network, usage, &code.whole).chunks(Set::BITS as usize).map(Group) {
            let live = group.live(process, code);
            let writes = |edge: usize| group.among(&code.edges[edge].writes.direct);
            let mut reset = 0;
            for (index, edge) in process.edges.iter().enumerate() {
                let dying =
                    (live[edge.source.index()] | writes(index)) & !live[edge.target.index()];
                for (bit, slot) in group.members(dying) {
                    let initial = network.slots[slot].initial;
                    if last_constant(edge, slot) != Some(initial) {
                        resets.stores.push((at(index), store(edge, slot, initial)));
                        reset |= bit;
                    }
                }
            }
            let writers = (0..process.edges.len()).filter(|&edge| writes(edge) & reset != 0);
            resets.writers.extend(writers.map(at));
        }
    }
    resets
}

/// The local slots that a process writes, rising.
fn candidates(network: &Network, usage: &Usage, whole: &Footprint) -> Vec<usize> {
    let short = whole.writes.direct.iter().filter(|extent| extent.len() <= LONGEST_ARRAY);
    let mut slots: Vec<_> = short.cloned().flatten().collect();
    slots.retain(|&slot| usage.is_local(slot) && network.slots[slot].storage == Storage::State);
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Some members of a group, one bit each.
type Set = u64;

/// Slots that are analysed together, rising.
struct Group<'a>(&'a [usize]);

impl Group<'_> {
    fn among(&self, extents: &[Range<usize>]) -> Set {
        extents.iter().fold(0, |set, extent| set | self.within(extent))
    }

    fn within(&self, extent: &Range<usize>) -> Set {
        let below = |end| ((1u128 << self.0.partition_point(|&slot| slot < end)) - 1) as Set;
        below(extent.end) & !below(extent.start)
    }

    fn members(&self, set: Set) -> impl Iterator<Item = (Set, SlotId)> {
        let all = self.0.iter().enumerate().map(|(bit, &slot)| (1 << bit, SlotId::new(slot)));
        all.take_while(move |&(bit, _)| bit <= set).filter(move |(bit, _)| set & bit != 0)
    }

    /// The live members at each location.
    fn live(&self, process: &Process, code: &ProcessUsage) -> Vec<Set> {
        let mut live: Vec<_> =
            code.locations.iter().map(|it| self.among(&it.reads.direct)).collect();
        let mut arrivals = vec![Vec::new(); live.len()];
        for (edge, footprint) in process.edges.iter().zip(&code.edges) {
            live[edge.source.index()] |= self.among(&footprint.reads.direct);
            let overwritten = footprint.overwrites.iter().map(|it| it.index()..it.index() + 1);
            let overwritten = overwritten.fold(0, |set, extent| set | self.within(&extent));
            arrivals[edge.target.index()].push((edge.source.index(), overwritten));
        }
        let mut changed = Vec::from_iter(0..live.len());
        while let Some(target) = changed.pop() {
            for &(source, overwritten) in &arrivals[target] {
                let more = live[target] & !overwritten & !live[source];
                if more != 0 {
                    live[source] |= more;
                    changed.push(source);
                }
            }
        }
        live
    }
}

/// What `slot` gets from the stores of numbers, if any, with which the update ends.
fn last_constant(edge: &Edge, slot: SlotId) -> Option<i32> {
    let mut stores = edge.update.iter().rev().map_while(|statement| match statement {
        Statement::Eval(Expr::Assign(it)) if it.op.is_none() => {
            it.target.as_fixed().zip(it.value.constant())
        }
        _ => None,
    });
    stores.find_map(|(target, value)| (target == slot).then_some(value))
}

fn store(edge: &Edge, slot: SlotId, value: i32) -> Statement {
    Statement::Eval(Expr::Assign(Box::new(Assignment {
        target: Place::fixed(slot),
        op: None,
        value: Expr::Const(value),
        yields: Yield::New,
        span: edge.span,
    })))
}
