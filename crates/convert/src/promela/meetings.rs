//! The steps of the two sides of a rendezvous.

use tockwise_ir::{Conjunct, EdgeRef, Expr, Storage, Sync};

use super::automata::is_committed;
use super::guards;
use super::moves::Part;
use super::names::Helper;
use super::options::Steps;
use super::printer::Printer;
use super::rendezvous::Rendezvous;
use super::text::Text;
use crate::Refusable;
use crate::code::Level;
use crate::expression::Dialect;
use crate::flatten::build::{self, TRUE, all};
use crate::flatten::walk::{self, Slots};

/// How control passes between the partners after a rendezvous, which leaves it with the receiver.
#[derive(Clone, Copy, PartialEq)]
pub enum Handover {
    /// No sender has anything more to do.
    None,
    /// The receiver does its update, and then the sender. The order does not matter.
    Once,
    /// The sender does its update, and then the receiver.
    Twice,
}

impl Printer<'_> {
    pub fn handover(&self, rendezvous: &Rendezvous) -> Handover {
        let [sent, received] = [&rendezvous.senders, &rendezvous.receivers].map(|edges| {
            Vec::from_iter(
                edges.iter().flat_map(|&edge| self.update(&[Part::Sure(edge)], false).code),
            )
        });
        let matters = |slot: &_| {
            Some(*slot) != self.automata.committed
                && self.automata.network.slots[*slot].storage != Storage::Scratch
        };
        let disturbs = |one, other| {
            let used: Slots = &walk::reads(walk::expressions(other)) | &walk::writes(other);
            walk::writes(one).intersection(&used).any(matters)
        };
        match sent.is_empty() {
            true => Handover::None,
            false if disturbs(&sent, &received) || disturbs(&received, &sent) => Handover::Twice,
            false => Handover::Once,
        }
    }

    /// One option of an edge on the channels of `array`.
    pub fn meeting(&mut self, array: usize, at: EdgeRef, guard: &[Conjunct]) -> Refusable<Steps> {
        let (automata, edge) = (self.automata, self.automata.network.edge(at));
        let sends = matches!(edge.sync, Sync::Send(_));
        self.bounds = automata.bounds();
        // Spin has no `when`, so there the message says whether both are ready.
        let (timed, ready) =
            if automata.is_timed() { (guard, TRUE) } else { (&[][..], guards::data(guard)) };
        let (_, mut timing) = self.condition(timed, true)?;
        let update = self.update(&[Part::Sure(at)], false);
        timing.resets = self.resets(&update)?;
        let first = Text::Simple(timing.before(&self.message(array, at, ready.clone())?));
        self.bounds = if sends { self.bounds.given(&ready, true) } else { automata.bounds() };
        let (work, handover) = (self.work(&update)?, self.handovers[&array]);
        let mut turn = |mark| vec![Text::Simple(format!("{}{mark}0", self.helper(Helper::Turn)))];
        let rest = match (handover, sends) {
            (Handover::None, _) => work,
            (Handover::Once, true) => [turn('?'), work].concat(),
            (Handover::Once, false) => [work, turn('!')].concat(),
            (Handover::Twice, true) => [turn('?'), work, turn('!')].concat(),
            (Handover::Twice, false) => [turn('!'), turn('?'), work].concat(),
        };
        Ok(Steps {
            comment: self.comment(at, &[]),
            texts: [vec![first], rest].concat(),
            hands_over: false,
        })
    }

    fn message(&mut self, array: usize, at: EdgeRef, ready: Expr) -> Refusable<String> {
        let (automata, plan) = (self.automata, self.plan);
        let is_exempt = is_committed(automata.source(at));
        let (channel, mark, first, second) = match &automata.network.edge(at).sync {
            Sync::Send(channel) => {
                let mut field = |it| Refusable::Ok(self.value(&it)?.at_least(Level::Atom));
                (
                    channel,
                    '!',
                    field(all([ready]))?,
                    field(if is_exempt { TRUE } else { automata.is_free() }),
                )
            }
            Sync::Receive(channel) => {
                let wanted =
                    self.value(&build::conditional(ready.clone(), TRUE, Expr::Const(2)))?.text;
                let wanted = if ready == TRUE { wanted } else { format!("eval({wanted})") };
                (channel, '?', wanted, Ok(if is_exempt { "_" } else { "1" }.to_owned()))
            }
            Sync::Internal | Sync::Event(_) => unreachable!("the edge is one of a rendezvous"),
        };
        let channel = self.element(&plan.channels, &self.names.channels[&array], channel)?;
        let second = if plan.rendezvous[&array].tells_permission {
            format!(",{}", second?)
        } else {
            String::new()
        };
        Ok(format!("{channel}{mark}{first}{second}"))
    }
}
