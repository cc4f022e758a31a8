//! The edges that one written edge stands for: one for each `select` value and each channel.

use tockwise_ir::{Base, Edge, Guard, LocationId, Sync, Test};
use tockwise_query::lower::{Constraints, Lowered, Lowerer, Role};
use tockwise_query::syntax::too_deep;
use tockwise_query::{Symbol, limits};

use super::statement::effects;
use crate::ast::{self, Template};
use crate::context;

/// What an edge or location counts for against the limit on expansion, beside its expressions.
pub const EDGE_COST: u64 = 8;

const MAX_SELECTIONS: u64 = 1_000_000;

/// The edges that can be enabled, their source and target yet to be filled in.
pub fn expand(lower: &mut Lowerer, template: &Template, written: &ast::Edge) -> Lowered<Vec<Edge>> {
    let mut expansion = Expansion { template, written, values: Vec::new(), edges: Vec::new() };
    lower.within(expansion.context("select"), |lower| expansion.select(lower, 1))?;
    Ok(expansion.edges)
}

struct Expansion<'a> {
    template: &'a Template,
    written: &'a ast::Edge,
    /// `e = 2` for each select that has a value so far.
    values: Vec<String>,
    edges: Vec<Edge>,
}

impl<'a> Expansion<'a> {
    fn context(&self, label: &'static str) -> impl Fn() -> String + use<'a> {
        let (template, written) = (self.template, self.written);
        move || context::edge(label, template, &written.source, &written.target)
    }

    /// Goes through the values of the next select, whose range may depend on those before it.
    fn select(&mut self, lower: &mut Lowerer, copies: u64) -> Lowered<()> {
        let Some(binder) = self.written.selects.get(self.values.len()) else {
            return self.labels(lower);
        };
        if self.values.len() >= limits::NESTING as usize {
            return Err(lower.report(too_deep(binder.name.span)));
        }
        let (ty, mut range) = lower.domain(&binder.domain)?;
        if lower.is_trial() {
            range.high = range.low;
        }
        let copies = copies * range.count();
        if copies > MAX_SELECTIONS {
            return lower.error(
                binder.domain.span,
                format!("this select makes more than the limit of {MAX_SELECTIONS} edges"),
            );
        }
        for value in range.values() {
            lower.spend(1, binder.name.span)?;
            self.values.push(format!("{} = {value}", binder.name.text));
            lower.with_name(&binder.name, Symbol::Constant(value, ty.clone()), |lower| {
                self.select(lower, copies)
            })?;
            self.values.pop();
        }
        Ok(())
    }

    fn labels(&mut self, lower: &mut Lowerer) -> Lowered<()> {
        let written = self.written;
        let guard = lower.within(self.context("guard"), |lower| match &written.guard {
            Some(guard) => lower.constraints(&guard.parts, &guard.source, Role::Guard),
            None => Ok(Constraints::default()),
        });
        let syncs = lower.within(self.context("synchronisation"), |lower| syncs(lower, written));
        let update = lower.within(self.context("update"), |lower| effects(lower, &written.update));
        let (guard, syncs, update) = (guard?, syncs?, update?);
        if guard.never_hold() {
            return Ok(());
        }
        let edge = Edge {
            guard: guard.conjuncts,
            update,
            note: (!self.values.is_empty()).then(|| self.values.join(", ")),
            ..Edge::new(LocationId::default(), LocationId::default(), written.span)
        };
        for (mut edge, (mut chosen, sync)) in std::iter::repeat_n(edge, syncs.len()).zip(syncs) {
            lower.spend(EDGE_COST, written.span)?;
            edge.guard.append(&mut chosen);
            edge.sync = sync;
            lower.within(self.context("guard"), |lower| check_urgency(lower, &edge));
            self.edges.push(edge);
        }
        Ok(())
    }
}

/// Each way in which the edge can synchronise, with what chooses it.
fn syncs(lower: &mut Lowerer, written: &ast::Edge) -> Lowered<Vec<(Guard, Sync)>> {
    let Some(sync) = &written.sync else {
        return Ok(vec![(Guard::new(), Sync::Internal)]);
    };
    let direction = if sync.sends { Sync::Send } else { Sync::Receive };
    let channels = lower.channels(&sync.channel, &sync.source)?;
    Ok(channels.into_iter().map(|(chosen, channel)| (chosen, direction(channel))).collect())
}

pub fn check_urgency(lower: &mut Lowerer, edge: &Edge) {
    if let Sync::Send(channel) | Sync::Receive(channel) = &edge.sync
        && let Base::Fixed(first) = channel.base
        && lower.network.channels[first].urgent
        && let Some(timed) =
            edge.guard.iter().find(|conjunct| matches!(conjunct.test, Test::Clock(_)))
    {
        lower.refuse(timed.span, "a clock guard on an edge with an urgent channel");
    }
}
