//! Which moves give way to others: by patience, by priority and by rank.

use std::cmp::Reverse;

use tockwise_ir::{EdgeRef, State};

use crate::candidate::{Family, Priority};
use crate::eval::Watch;
use crate::interpreter::combinations;
use crate::moves::Attempt;
use crate::{Flaw, Interpreter, Limit, Move};

/// What the candidates of a family have in common. The least goes first.
type Standing = (u8, Reverse<Priority>);

impl Interpreter<'_> {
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
        families.sort_by_key(|family| self.standing(family));
        for level in families.chunk_by(|a, b| self.standing(a) == self.standing(b)) {
            let mut moves = Vec::new();
            for family in level {
                for candidate in combinations(&family.choices) {
                    if let Attempt::Move(made) = self.attempt(state, family, &candidate, watch)? {
                        moves.push(made);
                    }
                }
            }
            if moves.is_empty() {
                continue;
            }
            // The answer turns only where a less patient move does, and those have been watched.
            if self.must_wait(state, level[0].patience(self.network))? {
                break;
            }
            return Ok(self.highest_ranked(state, moves));
        }
        Ok(Vec::new())
    }

    /// Checks that nothing blocks the move of `family` with these edges.
    ///
    /// Other candidates are tried only if they would block it.
    pub(crate) fn check_unblocked(
        &self,
        state: &State,
        family: &Family,
        edges: &[EdgeRef],
    ) -> Result<(), Flaw> {
        let own @ (patience, Reverse(priority)) = self.standing(family);
        if self.must_wait(state, patience)? {
            return Err(Flaw::Impatient);
        }
        let above =
            |other: &Family| other.patience(self.network) == patience && self.standing(other) < own;
        if priority != self.top_priority && self.has_move(state, None, above, |_| true)? {
            return Err(Flaw::Blocked);
        }
        let rival = |other: &Family| {
            other.leader().process == edges[0].process && self.standing(other) == own
        };
        if self.may_be_outranked(state, edges)
            && self.has_move(state, None, rival, |other| self.outranks(other, edges))?
        {
            return Err(Flaw::Outranked);
        }
        Ok(())
    }

    fn standing(&self, family: &Family) -> Standing {
        (family.patience(self.network), Reverse(family.priority(self.network)))
    }

    /// Whether a move with less than this patience is possible, now or after some delay.
    fn must_wait(&self, state: &State, patience: u8) -> Result<bool, Limit> {
        if patience == 0 {
            return Ok(false);
        }
        self.log_stopped_clocks(state)?;
        Ok(self.vain_wait_for(state, |family| family.patience(self.network) < patience)?.is_none())
    }

    fn highest_ranked(&self, state: &State, moves: Vec<Move>) -> Vec<Move> {
        let stays = |own: &Move| {
            !self.may_be_outranked(state, &own.edges)
                || !moves.iter().any(|other| self.outranks(&other.edges, &own.edges))
        };
        let staying: Vec<bool> = moves.iter().map(stays).collect();
        moves.into_iter().zip(staying).filter_map(|(made, stays)| stays.then_some(made)).collect()
    }

    /// Whether an edge of higher rank leaves the source of one of `edges`.
    fn may_be_outranked(&self, state: &State, edges: &[EdgeRef]) -> bool {
        edges.iter().any(|&own| {
            self.edges_of(state, own.process).any(|other| self.rank(other) > self.rank(own))
        })
    }

    fn outranks(&self, higher: &[EdgeRef], lower: &[EdgeRef]) -> bool {
        let difference = higher.iter().zip(lower).find(|(a, b)| a != b);
        difference.is_some_and(|(&a, &b)| a.process == b.process && self.rank(a) > self.rank(b))
    }

    fn rank(&self, at: EdgeRef) -> i32 {
        self.network.edge(at).precedence.rank
    }
}
