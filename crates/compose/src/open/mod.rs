//! Proves `A[] p` from a few processes, whatever the others do.
//!
//! `survey` finds who touches what. For a subset of the processes, `foreign` sorts the cells that
//! the others write, `kept` and `weaken` rewrite the code, `ranks` keeps what blocking is certain,
//! and `environment` plays the absent partners; `abstraction` puts that together. `choice` picks
//! the subsets.

mod abstraction;
mod choice;
mod environment;
mod foreign;
mod kept;
mod ranks;
mod survey;
#[cfg(test)]
mod tests;
mod weaken;

use std::time::{Duration, Instant};

use tockwise_ir::{
    Answer, Core, Id, Network, Predicate, ProcessId, Query, Runs, Statistics, Trace, Verdict,
};
use tockwise_search::{Monitor, Settings, TraceKind};

use abstraction::{Abstraction, frozen};
use choice::Blame;
use foreign::Subset;
use survey::Survey;

/// How long to go on if the settings have no deadline.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// The states that a side search may explore, besides a multiple of what the main one did.
const SIDE_BUDGET: u64 = 20_000;

const UNCHECKED: &str = "the processes outside the proof, and code that depends on them, were not checked for invalid evaluations";

/// Whether `invariant` holds in all reachable states. A proof names its processes in the findings.
///
/// A violation comes with a trace of `network`.
pub fn prove_invariant(
    network: &Network,
    invariant: &Predicate,
    settings: &Settings,
    monitor: &Monitor,
) -> Answer<Trace> {
    let refusal =
        |what| Answer::bare(Verdict::Unsupported(format!("the compositional engine {what}")));
    if invariant.any_atom(&|atom| *atom == Predicate::Deadlock) {
        return refusal("does not prove what mentions `deadlock`");
    }
    if network.has_phases() || network.has_fixed_clocks() {
        return refusal("proves no `A[]` of phases or parametric bounds");
    }
    let started = Instant::now();
    let deadline = Some(settings.deadline.unwrap_or(started + DEFAULT_TIME));
    let mut prover = Prover {
        survey: &Survey::new(network, invariant),
        settings: Settings { deadline, ..settings.clone() },
        monitor,
        explored: 0,
        fault: None,
    };
    let mut answer = prover.prove();
    answer.statistics = Statistics {
        explored_states: prover.explored,
        elapsed: started.elapsed(),
        ..answer.statistics
    };
    answer
}

struct Prover<'a> {
    survey: &'a Survey<'a>,
    settings: Settings,
    monitor: &'a Monitor,
    /// By all searches so far.
    explored: u64,
    /// A real invalid evaluation. It is the answer if no violation turns up.
    fault: Option<Answer<Trace>>,
}

impl Prover<'_> {
    fn prove(&mut self) -> Answer<Trace> {
        let survey = self.survey;
        let mut kept = &choice::mentioned(survey) | &self.creators();
        let mut blame = Blame::new(survey);
        let unsettled = loop {
            if kept.len() == survey.members.len() {
                let settings = self.settings.clone();
                match self.search(survey.network, survey.invariant, &settings, &kept) {
                    proof if proof.verdict == Verdict::Satisfied => {
                        return self.shrink(kept, proof);
                    }
                    answer if answer.evidence.is_some() || answer.outgrown.is_some() => {
                        return answer;
                    }
                    answer => break answer,
                }
            }
            let (abstraction, answer) = self.try_subset(&kept, None);
            match answer.verdict {
                Verdict::Satisfied if self.fault.is_none() => return self.shrink(kept, answer),
                Verdict::Satisfied => break answer,
                // With stopped clocks, a search can fail for other reasons than its size.
                Verdict::Unknown(_)
                    if answer.outgrown.is_none()
                        && (self.must_stop() || !abstraction.network.has_stopwatches()) =>
                {
                    break answer;
                }
                _ => {}
            }
            if let Some(real) = self.find_real(&kept, side_budget(&answer)) {
                return real;
            }
            let liberties = answer.evidence.iter().flat_map(|it| abstraction.liberties(it));
            let neighbours = || choice::neighbours(survey, &kept).first().copied();
            let next = blame.culprit(&Vec::from_iter(liberties)).or_else(neighbours);
            if self.must_stop() {
                let reason = if self.monitor.is_interrupted() {
                    "interrupted"
                } else {
                    "the time limit was reached"
                };
                break Answer::bare(Verdict::Unknown(reason.to_owned()));
            }
            match next {
                Some(process) => _ = kept.insert(process),
                None if answer.outgrown.is_some() => return answer,
                None => self.take_up_strangers(&mut kept),
            }
        };
        self.fault.take().unwrap_or(unsettled)
    }

    /// The processes that can ask for a larger network. Without them, a proof could be about too
    /// few processes.
    fn creators(&self) -> Subset {
        self.processes().filter(|it| self.survey.members[it.index()].can_outgrow).collect()
    }

    fn processes(&self) -> impl Iterator<Item = ProcessId> + use<> {
        (0..self.survey.members.len()).map(ProcessId::new)
    }

    /// The rest can matter only by holding up time or by blocking, and nothing tells who does. So
    /// this doubles the subset.
    fn take_up_strangers(&self, kept: &mut Subset) {
        let absent = self.processes().filter(|process| !kept.contains(process));
        kept.extend(Vec::from_iter(absent.take(kept.len().max(1))));
    }

    fn must_stop(&self) -> bool {
        self.monitor.is_interrupted()
            || self.settings.deadline.is_some_and(|it| it <= Instant::now())
    }

    /// For a search on the side, or in an abstraction. What holds on all runs holds on some.
    fn plain_settings(&self, budget: Option<u64>) -> Settings {
        Settings {
            budget: budget.into_iter().chain(self.settings.budget).min(),
            runs: Runs::default(),
            trace: TraceKind::Some,
            representation: Default::default(),
            ..self.settings.clone()
        }
    }

    fn try_subset(&mut self, kept: &Subset, budget: Option<u64>) -> (Abstraction, Answer<Trace>) {
        let (abstraction, settings) =
            (Abstraction::new(self.survey, kept), self.plain_settings(budget));
        let answer = self.search(&abstraction.network, &abstraction.invariant, &settings, kept);
        (abstraction, answer)
    }

    /// One step, as the log shows it.
    fn search(
        &mut self,
        network: &Network,
        invariant: &Predicate,
        settings: &Settings,
        kept: &Subset,
    ) -> Answer<Trace> {
        let answer = self.search_quietly(network, invariant, settings);
        let names = kept.iter().map(|&process| network.processes[process].name.as_str());
        tracing::info!(
            processes = Vec::from_iter(names).join(", "),
            states = answer.statistics.explored_states,
            proved = answer.verdict == Verdict::Satisfied,
            "searched {} of {} processes",
            kept.len(),
            self.survey.members.len(),
        );
        answer
    }

    fn search_quietly(
        &mut self,
        network: &Network,
        invariant: &Predicate,
        settings: &Settings,
    ) -> Answer<Trace> {
        let queries = [Query::Invariant(invariant.clone())];
        let may_reduce = settings.reductions && settings.trace != TraceKind::Shortest;
        let reduced =
            may_reduce.then(|| tockwise_passes::reduce(network, &queries, settings.runs)).flatten();
        let searched = reduced.as_ref().map_or(network, |reduced| reduced.network());
        let mut answer =
            tockwise_search::check(searched, &queries, settings, self.monitor).remove(0);
        if let Some(reduced) = reduced {
            answer.evidence = answer.evidence.map(|trace| reduced.restore(trace));
        }
        self.explored += answer.statistics.explored_states;
        answer
    }

    /// Looks for a run in which only `kept` move, and gives what it settles if the others allow it.
    fn find_real(&mut self, kept: &Subset, budget: u64) -> Option<Answer<Trace>> {
        let Survey { network, invariant, .. } = *self.survey;
        let settings = Settings {
            runs: self.settings.runs,
            trace: self.settings.trace,
            ..self.plain_settings(Some(budget))
        };
        let answer = self.search_quietly(&frozen(network, kept), invariant, &settings);
        if answer.outgrown.is_some() {
            return Some(answer);
        }
        let query = Query::Invariant(invariant.clone());
        tockwise_audit::replay(network, &query, settings.runs, answer.evidence.as_ref()?).ok()?;
        // Its warnings are of paths that have not been replayed.
        let answer = Answer { warnings: Vec::new(), ..answer };
        if answer.verdict == Verdict::Violated {
            return Some(answer);
        }
        self.fault.get_or_insert(answer);
        None
    }

    /// Leaves out one process after another, for as long as the proof goes through.
    fn shrink(&mut self, mut kept: Subset, mut proof: Answer<Trace>) -> Answer<Trace> {
        let (budget, creators) = (side_budget(&proof), self.creators());
        // A proof of the whole network has checked everything, whatever becomes of its core.
        proof
            .warnings
            .extend((kept.len() < self.survey.members.len()).then(|| UNCHECKED.to_owned()));
        let minimal = loop {
            let (size, mut refuted) = (kept.len(), true);
            for process in &kept - &creators {
                if self.must_stop() {
                    refuted = false;
                    break;
                }
                kept.remove(&process);
                let (_, answer) = self.try_subset(&kept, Some(budget));
                if answer.verdict != Verdict::Satisfied {
                    kept.insert(process);
                    refuted &= answer.evidence.is_some();
                }
            }
            if kept.len() == size {
                break refuted;
            }
        };
        proof.findings.core = Some(Core { processes: Vec::from_iter(kept), minimal });
        proof
    }
}

fn side_budget(main: &Answer<Trace>) -> u64 {
    SIDE_BUDGET + 4 * main.statistics.explored_states
}
