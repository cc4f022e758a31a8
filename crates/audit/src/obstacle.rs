//! What blocks each process in a deadlock.

use std::collections::BTreeMap;

use tockwise_ir::{Blocked, ChannelId, EdgeRef, Id, Obstacle, ProcessId, State, Sync};

use crate::candidate::Offer;
use crate::eval::settle;
use crate::interpreter::combinations;
use crate::moves::Attempt;
use crate::sweep::Sweep;
use crate::time::advance;
use crate::{Interpreter, Limit};

/// How far an edge gets. The furthest obstacle tells most: waiting overcomes the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Conjunct(usize),
    Partners,
    Committed,
    Target,
}

#[derive(Default)]
struct Furthest(BTreeMap<EdgeRef, (Stage, Obstacle)>);

impl Furthest {
    fn note(&mut self, at: EdgeRef, stage: Stage, obstacle: Obstacle) {
        if self.0.get(&at).is_none_or(|(known, _)| *known < stage) {
            self.0.insert(at, (stage, obstacle));
        }
    }
}

impl Interpreter<'_> {
    /// What blocks each process, if `state` is a deadlock.
    pub fn explain_deadlock(&self, state: &State) -> Result<Option<Vec<Blocked>>, Limit> {
        let wait = self.vain_wait(state)?;
        wait.map(|wait| self.obstacles(state, &wait)).transpose()
    }

    /// What blocks each process during its [`vain_wait`](Self::vain_wait).
    pub(crate) fn obstacles(&self, state: &State, wait: &Sweep<()>) -> Result<Vec<Blocked>, Limit> {
        let running = self.running(state)?;
        let mut furthest = Furthest::default();
        for (stretch, ()) in &wait.stretches {
            let later = advance(state, &running, stretch.sample)?;
            self.note_obstacles(&later, &mut furthest)?;
        }
        let too_late = wait.too_long.map(|delay| advance(state, &running, delay)).transpose()?;
        let mut blocked = Vec::new();
        for process in self.processes() {
            let breach = match &too_late {
                Some(late) => {
                    settle(self.breach(&mut self.evaluator(late), process))?.unwrap_or(None)
                }
                None => None,
            };
            let edges = self.edges_of(state, process);
            blocked.push(Blocked {
                process,
                edges: edges.filter_map(|at| Some((at, furthest.0.remove(&at)?.1))).collect(),
                time_limit: breach
                    .map(|breach| (breach.conjunct.text.clone(), breach.conjunct.span)),
            });
        }
        Ok(blocked)
    }

    fn note_obstacles(&self, state: &State, furthest: &mut Furthest) -> Result<(), Limit> {
        let mut evaluator = self.evaluator(state);
        for at in self.edges(state) {
            let guard = &self.network.edge(at).guard;
            if let Ok(Some(position)) = settle(evaluator.afresh().first_false(guard))? {
                let obstacle = Obstacle::Guard(guard[position].text.clone(), guard[position].span);
                furthest.note(at, Stage::Conjunct(position), obstacle);
            }
        }
        let offers = self.offers(&mut evaluator, self.edges(state))?;
        for offer in &offers {
            let obstacle = match &offer.channels {
                Some(channels) => Obstacle::NoPartner(ChannelId::new(*channels.start())),
                None => Obstacle::Absent(self.absentee(state, offer.at, &offers)),
            };
            furthest.note(offer.at, Stage::Partners, obstacle);
        }
        for family in self.families(state, &offers) {
            if let Some(process) = self.passed_over(state, &family) {
                for offer in family.choices.iter().flatten() {
                    furthest.note(offer.at, Stage::Committed, Obstacle::Committed(process));
                }
                continue;
            }
            for candidate in combinations(&family.choices) {
                let obstacle = match self.attempt(state, &family, &candidate, None)? {
                    Attempt::Move(_) => continue,
                    Attempt::Unmet => Obstacle::Unmet,
                    Attempt::Disabled(slot) => Obstacle::Range(slot),
                    Attempt::Breach(breach) => Obstacle::Invariant(
                        breach.process,
                        breach.conjunct.text.clone(),
                        breach.conjunct.span,
                    ),
                };
                for offer in candidate {
                    furthest.note(offer.at, Stage::Target, obstacle.clone());
                }
            }
        }
        Ok(())
    }

    /// Who holds up an interaction of this edge; its own process if it is in none.
    fn absentee(&self, state: &State, at: EdgeRef, offers: &[Offer]) -> ProcessId {
        let sync = &self.network.edge(at).sync;
        let mut own = self.network.interactions.iter().filter(|interaction| {
            let mut participants = interaction.participants.iter();
            participants.any(|each| each.process == at.process && *sync == Sync::Event(each.event))
        });
        own.find_map(|interaction| self.interact(state, interaction, offers).err())
            .unwrap_or(at.process)
    }
}
