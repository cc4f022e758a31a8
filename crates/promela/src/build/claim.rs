//! A never claim as a process.
//!
//! Each step of the system that ends in a visible state goes on to send a tick, and the claim moves
//! by receiving it. So the claim reads each state at the instant it is entered. When nothing else
//! can ever move, the claim moves alone: a run that ends repeats its last state.

use tockwise_ir::{Edge, Expr, LocationId, Place, Statement, Sync};

use super::Builder;
use super::code::{FALSE, conjunct, not};
use super::process::edge;
use super::sites::Mode;
use super::step::Way;
use crate::flow::{Graph, Node, Transition};

/// More than that of `timeout`.
const STUTTER: u8 = 2;

impl Builder<'_> {
    /// Whether the claim has come to its end, which is also where a failed assertion leads.
    pub fn claim_ended(&self) -> Expr {
        let claim = self.instances.iter().position(|instance| instance.pid.is_none());
        claim.map_or(FALSE, |claim| self.at(claim, Graph::END))
    }

    pub(super) fn claim_edges(&mut self, source: LocationId, node: &Node, mode: Mode) -> Vec<Edge> {
        let mut edges = Vec::new();
        for transition in &node.transitions {
            for (way, target) in self.claim_ways(node, transition) {
                let Some(tick) = self.tick.filter(|_| mode == Mode::Waiting) else {
                    edges.push(edge(source, target, transition, way, 0));
                    continue;
                };
                let on_tick = Way { sync: Sync::Receive(Place::fixed(tick)), ..way.clone() };
                edges.push(edge(source, target, transition, on_tick, 0));
                edges.push(edge(source, target, transition, way, STUTTER));
            }
        }
        edges
    }

    fn claim_ways(&mut self, node: &Node, transition: &Transition) -> Vec<(Way, LocationId)> {
        let (step, sites) = (&transition.step, self.sites(self.current()));
        let mode = if transition.keeps_control { Mode::Holding } else { Mode::Waiting };
        let (target, end) =
            (sites.get(transition.target, mode), sites.get(Graph::END, Mode::Waiting));
        let restrictions = self.restrictions(node, transition);
        let mut all = Vec::new();
        for mut way in self.ways(step) {
            if way.sync != Sync::Internal {
                self.refuse(step.span, "a rendezvous in a never claim");
            }
            way.guard.splice(0..0, restrictions.clone());
            let assertion = way.update.pop_if(|last| matches!(last, Statement::Expect(..)));
            if let Some(Statement::Expect(holds, span)) = assertion {
                let mut failing = way.clone();
                failing.guard.push(conjunct(not(holds.clone()), "the assertion fails", span));
                all.extend(failing.tidied().map(|way| (way, end)));
                way.guard.push(conjunct(holds, &step.text, span));
            }
            all.extend(way.tidied().map(|way| (way, target)));
        }
        all
    }
}
