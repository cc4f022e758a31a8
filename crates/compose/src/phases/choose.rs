//! Picks the premises that matter for one choice of the parameters, from spurious witnesses.
//!
//! A witness of the chosen premises is shown to the others. If all admit it, it is a behaviour.
//! Otherwise any proof needs one of those that reject it, so the chosen ones are kept a small set
//! that hits every such rejection. Only the speed of a check depends on which they are.

use foldhash::{HashMap, HashSet};
use tockwise_ir::{Behaviour, ProcessId};

use super::automaton::sorted;
use super::concrete::{Outcome, Signal, Timed};
use super::groups::linked;
use super::limits::{Stop, if_small};
use super::session::{Sample, Session};

/// The steps that a search may take before another choice of premises is tried, at first.
pub(super) const FUEL: usize = 20_000;
const MOST_FUEL: usize = 4_000_000;
/// The most premises that extend a witness together, since they share observables that it lacks.
const LARGEST_TEAM: usize = 6;
/// The most pieces that a witness may be cut and unrolled into.
const MOST_PIECES: usize = 20_000;

pub(super) enum Choice {
    /// The subject and all premises admit it.
    Behaviour(Behaviour),
    /// With these premises the subject has no behaviour.
    Empty(Vec<ProcessId>),
    /// With these premises none was found.
    Suspects(Vec<ProcessId>),
}

pub(super) struct Chooser {
    subject: Option<ProcessId>,
    premises: Vec<ProcessId>,
    chosen: Vec<ProcessId>,
    /// For each spurious witness at the current values: the premises that reject it, rising.
    rejections: Vec<Vec<ProcessId>>,
    /// Each witness shares out one point among those that reject it.
    merits: HashMap<ProcessId, f64>,
    /// Those that have made way for another. None does so twice, so that choosing ends.
    replaced: HashSet<ProcessId>,
    random: fastrand::Rng,
}

impl Chooser {
    pub(super) fn new(subject: Option<ProcessId>, premises: &[ProcessId]) -> Self {
        let (chosen, rejections, merits, replaced) = Default::default();
        let (premises, random) = (premises.to_vec(), fastrand::Rng::with_seed(0));
        Self { subject, premises, chosen, rejections, merits, replaced, random }
    }

    pub(super) fn choose(
        &mut self,
        session: &mut Session,
        sample: &Sample,
    ) -> Result<Choice, Stop> {
        self.rejections.clear();
        let mut fuel = FUEL;
        loop {
            session.limits.poll()?;
            let automata = sample.automata(self.with_subject(&self.chosen));
            match session.search(&automata, fuel).find(&sample.point)? {
                Outcome::Found(signal) => match self.offer(session, sample, signal)? {
                    Ok(signal) => {
                        let behaviour = signal.to_behaviour(&sample.point, &mut session.assertions);
                        return behaviour.map(Choice::Behaviour);
                    }
                    Err(rejecters) => {
                        let chosen = session.names(&self.chosen);
                        let rejecting = rejecters.len();
                        tracing::info!(rejecting, "a witness of {{{chosen}}} is spurious");
                        self.learn(rejecters);
                    }
                },
                Outcome::Empty => {
                    self.shrink(session, sample, fuel)?;
                    let kind = if sample.point.exact { Choice::Empty } else { Choice::Suspects };
                    return Ok(kind(self.chosen.clone()));
                }
                outcome @ (Outcome::Aperiodic | Outcome::OutOfFuel) => {
                    let afresh = self.hitting_set();
                    if afresh.len() < self.chosen.len() && fuel < MOST_FUEL {
                        self.chosen = afresh;
                    } else if matches!(outcome, Outcome::Aperiodic) || fuel >= MOST_FUEL {
                        return Ok(Choice::Suspects(self.chosen.clone()));
                    }
                    fuel += fuel / 2;
                }
            }
        }
    }

    fn with_subject(&self, premises: &[ProcessId]) -> impl Iterator<Item = ProcessId> {
        self.subject.into_iter().chain(premises.iter().copied())
    }

    /// Extends a witness to all premises, or gives some that reject it.
    fn offer(
        &self,
        session: &mut Session,
        sample: &Sample,
        mut signal: Signal,
    ) -> Result<Result<Signal, Vec<ProcessId>>, Stop> {
        let teams = self.teams(session);
        let rejecters = rejecters(session, sample, &signal, &teams)?;
        if !rejecters.is_empty() {
            return Ok(Err(rejecters));
        }
        for (at, team) in teams.iter().enumerate() {
            let timed = signal.to_timed();
            let automata = beside(&timed, sample, team);
            match if_small(session.search(&automata, fuel_along(&signal)).find(&sample.point))? {
                Some(Outcome::Found(longer)) if longer.len() <= MOST_PIECES => signal = longer,
                _ => {
                    let later = self::rejecters(session, sample, &signal, &teams[at + 1..])?;
                    return Ok(Err(sorted(later.into_iter().chain(team.iter().copied()))));
                }
            }
        }
        Ok(Ok(signal))
    }

    /// The premises not chosen, in teams that share observables which no chosen one mentions.
    /// Those without such observables come first.
    fn teams(&self, session: &Session) -> Vec<Vec<ProcessId>> {
        let observables = |process| session.components[&process].observables.iter().copied();
        let inside: HashSet<usize> =
            self.with_subject(&self.chosen).flat_map(observables).collect();
        let outside = |&process: &ProcessId| observables(process).filter(|it| !inside.contains(it));
        let mut others = self.premises.clone();
        others.retain(|premise| !self.chosen.contains(premise));
        others.sort_by_key(|premise| outside(premise).count());
        let mut teams = Vec::new();
        for group in linked(others.iter().map(outside)) {
            let size = if group.len() <= LARGEST_TEAM { LARGEST_TEAM } else { 1 };
            teams.extend(group.chunks(size).map(|it| it.iter().map(|&at| others[at]).collect()));
        }
        teams
    }

    /// Takes up the rejecter with most merit, in place of any that has rejected nothing more.
    fn learn(&mut self, rejecters: Vec<ProcessId>) {
        for &premise in &rejecters {
            *self.merits.entry(premise).or_default() += 1.0 / rejecters.len() as f64;
        }
        let best = best(&self.merits, rejecters.clone(), &mut self.random);
        self.rejections.push(rejecters);
        self.chosen.retain(|premise| {
            let mut own = self.rejections.iter().filter(|set| set.contains(premise)).peekable();
            let outdone = own.peek().is_some() && own.all(|set| set.contains(&best));
            !(outdone && self.replaced.insert(*premise))
        });
        self.chosen.push(best);
    }

    /// A small set with a member of each rejection, found greedily.
    fn hitting_set(&mut self) -> Vec<ProcessId> {
        let mut missed: Vec<&Vec<ProcessId>> = self.rejections.iter().collect();
        let mut hitters = Vec::new();
        while !missed.is_empty() {
            let mut merits: HashMap<ProcessId, f64> = HashMap::default();
            for set in &missed {
                set.iter().for_each(|&it| *merits.entry(it).or_default() += 1.0 / set.len() as f64);
            }
            let best = best(&merits, sorted(merits.keys().copied()), &mut self.random);
            missed.retain(|set| !set.contains(&best));
            hitters.push(best);
        }
        hitters
    }

    /// Drops each chosen premise without which there is still no behaviour.
    fn shrink(&mut self, session: &mut Session, sample: &Sample, fuel: usize) -> Result<(), Stop> {
        let mut candidates = self.chosen.clone();
        candidates.sort_by(|a, b| self.merits[a].total_cmp(&self.merits[b]));
        for candidate in candidates {
            let others: Vec<_> =
                self.chosen.iter().copied().filter(|it| *it != candidate).collect();
            if session.search(&sample.automata(self.with_subject(&others)), fuel).is_empty()? {
                self.chosen = others;
            }
        }
        Ok(())
    }
}

/// Ties are broken at random, so that the strictest of many like premises is met in few rounds.
fn best(
    merits: &HashMap<ProcessId, f64>,
    mut candidates: Vec<ProcessId>,
    random: &mut fastrand::Rng,
) -> ProcessId {
    random.shuffle(&mut candidates);
    let best = candidates.into_iter().max_by(|a, b| merits[a].total_cmp(&merits[b]));
    best.expect("a rejection has a member")
}

/// The members of each team that surely cannot admit `signal`, rising.
fn rejecters(
    session: &mut Session,
    sample: &Sample,
    signal: &Signal,
    teams: &[Vec<ProcessId>],
) -> Result<Vec<ProcessId>, Stop> {
    let timed = signal.to_timed();
    let mut rejecters = Vec::new();
    for team in teams {
        if session.search(&beside(&timed, sample, team), fuel_along(signal)).is_empty()? {
            rejecters.extend(team);
        }
    }
    Ok(sorted(rejecters))
}

fn beside<'t>(signal: &'t Timed, sample: &'t Sample, team: &[ProcessId]) -> Vec<&'t Timed> {
    [signal].into_iter().chain(sample.automata(team.iter().copied())).collect()
}

fn fuel_along(signal: &Signal) -> usize {
    4 * FUEL + 200 * signal.len()
}
