//! From candidates to moves: updates and target invariants.

use tockwise_ir::{ChannelId, ChannelKind, EdgeRef, Id, SlotId, Span, State, Sync};

use crate::candidate::{Family, Offer, extent, may_receive};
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
    /// What its updates print.
    pub output: String,
    /// The first [`Expect`](tockwise_ir::Statement::Expect) of its updates that is false.
    pub disappointed: Option<Span>,
}

/// What becomes of a candidate.
pub(crate) enum Attempt<'a> {
    Move(Move),
    Unmet,
    Disabled(SlotId),
    Breach(Breach<'a>),
}

impl<'a> Interpreter<'a> {
    /// The move with exactly these edges, if it is one of [`moves`](Self::moves).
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
                outcome = self.take(state, &family, &candidate);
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

    fn take(&self, state: &State, family: &Family, candidate: &[&Offer]) -> Result<Move, Flaw> {
        if let Some(process) = self.passed_over(state, family) {
            return Err(Flaw::Committed(self.name(process)));
        }
        match self.attempt(state, family, candidate, None)? {
            Attempt::Disabled(slot) => Err(Flaw::Disabled(self.network.slots[slot].name.clone())),
            Attempt::Breach(breach) => Err(self.broken(breach)),
            Attempt::Unmet => Err(Flaw::Unmet),
            Attempt::Move(made) => self.check_unblocked(state, family, &made.edges).map(|()| made),
        }
    }

    /// Whether some candidate that both filters let through is a move, blocked or not.
    pub(crate) fn has_move(
        &self,
        state: &State,
        watch: Option<&Watch>,
        by_family: impl Fn(&Family) -> bool,
        by_edges: impl Fn(&[EdgeRef]) -> bool,
    ) -> Result<bool, Limit> {
        let offers = self.offers(&mut self.watched(state, watch), self.edges(state))?;
        for family in self.permitted(state, &offers).into_iter().filter(by_family) {
            for candidate in combinations(&family.choices) {
                if by_edges(&edges_of(&candidate))
                    && let Attempt::Move(_) = self.attempt(state, &family, &candidate, watch)?
                {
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

    /// Runs a candidate of `family`.
    pub(crate) fn attempt(
        &self,
        state: &State,
        family: &Family,
        candidate: &[&Offer],
        watch: Option<&Watch>,
    ) -> Result<Attempt<'a>, Limit> {
        let mut evaluator = self.watched(state, watch);
        let successor = match candidate.iter().find_map(|offer| offer.fault) {
            Some(fault) => Err(fault),
            None => match self.fire(&mut evaluator, candidate) {
                Ok(None) => Ok(self.without_scratch(evaluator.state.into_owned())),
                Ok(Some(breach)) => return Ok(Attempt::Breach(breach)),
                Err(Stop::Unmet) => return Ok(Attempt::Unmet),
                Err(Stop::Limit(limit)) => return Err(limit),
                Err(Stop::Fault(fault)) => match disabling_slot(self.network, fault) {
                    Some(slot) => return Ok(Attempt::Disabled(slot)),
                    None => Err(fault),
                },
            },
        };
        Ok(Attempt::Move(Move {
            edges: edges_of(candidate),
            channel: family.channel,
            successor,
            output: evaluator.output,
            disappointed: evaluator.disappointed,
        }))
    }

    fn without_scratch(&self, mut state: State) -> State {
        for &slot in &self.scratch {
            state.values[slot.index()] = self.network.slots[slot].initial;
        }
        state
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

fn edges_of(candidate: &[&Offer]) -> Vec<EdgeRef> {
    candidate.iter().map(|offer| offer.at).collect()
}
