//! From candidates to moves: updates, target invariants and priorities.

use std::cmp::Reverse;

use tockwise_ir::{ChannelId, ChannelKind, EdgeRef, Id, SlotId, State, Sync};

use crate::candidate::{Family, Offer, Priority, extent, may_receive};
use crate::eval::{Evaluator, Stop, Watch, disabling_slot, settle};
use crate::interpreter::{Breach, combinations};
use crate::{Evaluated, Flaw, Interpreter, Limit};

/// A move, and where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// Its edges, in the order in which their updates run.
    pub edges: Vec<EdgeRef>,
    /// The channel that they use.
    pub channel: Option<ChannelId>,
    /// The next state, or what makes the move faulty.
    pub successor: Evaluated<State>,
}

/// What becomes of a candidate.
pub(crate) enum Attempt<'a> {
    Move(Evaluated<State>),
    Disabled(SlotId),
    Breach(Breach<'a>),
}

impl<'a> Interpreter<'a> {
    /// Every move of `state` that nothing blocks, faulty ones included.
    pub fn moves(&self, state: &State) -> Result<Vec<Move>, Limit> {
        self.watched_moves(state, None)
    }

    pub(crate) fn watched_moves(
        &self,
        state: &State,
        watch: Option<&Watch>,
    ) -> Result<Vec<Move>, Limit> {
        let offers = self.offers(&mut self.watched(state, watch), self.edges(state))?;
        let mut families = self.permitted(state, &offers);
        let priority = |family: &Family| family.priority(self.network);
        families.sort_by_key(|family| Reverse(priority(family)));
        let mut moves = Vec::new();
        for level in families.chunk_by(|a, b| priority(a) == priority(b)) {
            for family in level {
                for candidate in combinations(&family.choices) {
                    if let Attempt::Move(successor) = self.attempt(state, &candidate, watch)? {
                        moves.push(Move {
                            edges: candidate.iter().map(|offer| offer.at).collect(),
                            channel: family.channel,
                            successor,
                        });
                    }
                }
            }
            if !moves.is_empty() {
                break;
            }
        }
        Ok(moves)
    }

    /// The move with exactly these edges, if it is one of [`moves`](Self::moves).
    ///
    /// Other candidates are tried only if they have a higher priority.
    pub fn step(&self, state: &State, edges: &[EdgeRef]) -> Result<Move, Flaw> {
        let mut evaluator = self.evaluator(state);
        for &at in edges {
            self.check_enabled(&mut evaluator, at)?;
        }
        let offers = self.offers(&mut evaluator, self.concerned(state, edges).into_iter())?;
        let mut outcome = Err(Flaw::NotACandidate);
        // Faulty edges can meet on several channels, which need not be equally blocked.
        for family in self.families(state, &offers) {
            if outcome.is_err()
                && let Some(candidate) = family.member(edges)
            {
                outcome = self.take(state, &family, &candidate).map(|successor| Move {
                    edges: edges.to_vec(),
                    channel: family.channel,
                    successor,
                });
            }
        }
        outcome
    }

    fn check_enabled(&self, evaluator: &mut Evaluator, at: EdgeRef) -> Result<(), Flaw> {
        let process = self.network.processes.get(at.process.index());
        let edge = process.and_then(|process| process.edges.get(at.edge.index()));
        let edge = edge.ok_or(Flaw::NoSuchEdge)?;
        if edge.source != evaluator.state.locations[at.process.index()] {
            return Err(Flaw::WrongSource(self.name(at.process)));
        }
        match settle(evaluator.afresh().first_false(&edge.guard))? {
            Ok(Some(position)) => Err(Flaw::Guard {
                process: self.name(at.process),
                text: edge.guard[position].text.clone(),
            }),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// `edges` and those that would have to join them if enabled, in process order.
    fn concerned(&self, state: &State, edges: &[EdgeRef]) -> Vec<EdgeRef> {
        let mut concerned = edges.to_vec();
        if let Some(first) = edges.first().map(|&at| self.network.edge(at))
            && let (Sync::Send(_), Some(channels)) = (&first.sync, extent(first))
            && self.network.channels[*channels.start()].kind == ChannelKind::Broadcast
        {
            let listens = |&at: &EdgeRef| {
                may_receive(self.network.edge(at), &channels)
                    && edges.iter().all(|taken| taken.process != at.process)
            };
            concerned.extend(self.edges(state).filter(listens));
        }
        concerned.sort();
        concerned.dedup();
        concerned
    }

    fn take(
        &self,
        state: &State,
        family: &Family,
        candidate: &[&Offer],
    ) -> Result<Evaluated<State>, Flaw> {
        if let Some(process) = self.passed_over(state, family) {
            return Err(Flaw::Committed(self.name(process)));
        }
        match self.attempt(state, candidate, None)? {
            Attempt::Disabled(slot) => Err(Flaw::Disabled(self.network.slots[slot].name.clone())),
            Attempt::Breach(breach) => Err(self.broken(breach)),
            Attempt::Move(_) if self.has_move_above(state, family.priority(self.network))? => {
                Err(Flaw::Blocked)
            }
            Attempt::Move(successor) => Ok(successor),
        }
    }

    fn has_move_above(&self, state: &State, priority: Priority) -> Result<bool, Limit> {
        if priority == self.top_priority {
            return Ok(false);
        }
        let offers = self.offers(&mut self.evaluator(state), self.edges(state))?;
        let families = self.permitted(state, &offers);
        for family in families.iter().filter(|family| family.priority(self.network) > priority) {
            for candidate in combinations(&family.choices) {
                if let Attempt::Move(_) = self.attempt(state, &candidate, None)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The candidates that meet the committed rule.
    pub(crate) fn permitted<'o>(&self, state: &State, offers: &'o [Offer]) -> Vec<Family<'o>> {
        let mut families = self.families(state, offers);
        families.retain(|family| self.passed_over(state, family).is_none());
        families
    }

    /// Runs a candidate.
    pub(crate) fn attempt(
        &self,
        state: &State,
        candidate: &[&Offer],
        watch: Option<&Watch>,
    ) -> Result<Attempt<'a>, Limit> {
        if let Some(fault) = candidate.iter().find_map(|offer| offer.fault) {
            return Ok(Attempt::Move(Err(fault)));
        }
        let mut evaluator = self.watched(state, watch);
        Ok(match settle(self.fire(&mut evaluator, candidate))? {
            Ok(None) => {
                let mut successor = evaluator.state.into_owned();
                for &slot in &self.scratch {
                    successor.values[slot.index()] = self.network.slots[slot].initial;
                }
                Attempt::Move(Ok(successor))
            }
            Ok(Some(breach)) => Attempt::Breach(breach),
            Err(fault) => disabling_slot(self.network, fault)
                .map_or(Attempt::Move(Err(fault)), Attempt::Disabled),
        })
    }

    fn fire(
        &self,
        evaluator: &mut Evaluator,
        candidate: &[&Offer],
    ) -> Result<Option<Breach<'a>>, Stop> {
        for offer in candidate {
            evaluator.afresh().run(&self.network.edge(offer.at).update)?;
        }
        for &&Offer { at, .. } in candidate {
            evaluator.state.to_mut().locations[at.process.index()] = self.network.edge(at).target;
        }
        self.enter(evaluator)
    }
}
