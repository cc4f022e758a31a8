//! Answers a list of queries: all `E<>` and `A[]` in one search, and the others each in its own.

mod extremes;
mod fastest;
mod find;
mod gauges;
mod liveness;
mod safety;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tockwise_ir::{Answer, Ending, Network, Part, Predicate, Query, Trace, Verdict};
use tockwise_semantics::Abort;

use crate::halt::Halt;
use crate::resources::Resources;
use crate::session::Session;
use crate::{Monitor, Settings};
use liveness::Question;

/// The part of a countertrace that any interval matches.
const ANYTHING: Part = Part { state: None, length: None };

/// A predicate, and the value that a search is after.
#[derive(Clone, Copy, Debug)]
struct Goal<'q> {
    predicate: &'q Predicate,
    sought: bool,
    /// Whether it is after a move that fails an assertion instead.
    assertions: bool,
}

impl<'q> Goal<'q> {
    fn new(predicate: &'q Predicate, sought: bool) -> Self {
        Self { predicate, sought, assertions: false }
    }

    /// That of `E<> p`, `A[] p` or the assertions.
    fn of(query: &'q Query) -> Option<Self> {
        match query {
            Query::Reachable(predicate) => Some(Self::new(predicate, true)),
            Query::Invariant(predicate) => Some(Self::new(predicate, false)),
            Query::Assertions => {
                Some(Self { assertions: true, ..Self::new(const { &Predicate::TRUE }, false) })
            }
            _ => None,
        }
    }

    /// Whether its value can differ within a zone.
    fn is_timed(self) -> bool {
        self.predicate.any_atom(&|atom| !matches!(atom, Predicate::Data(_)))
    }

    fn mentions_deadlock(self) -> bool {
        self.predicate.any_atom(&|atom| *atom == Predicate::Deadlock)
    }
}

fn verdict(holds: bool) -> Verdict {
    if holds { Verdict::Satisfied } else { Verdict::Violated }
}

/// Answers each query, in order. The traces have not been audited.
pub fn check(
    network: &Network,
    queries: &[Query],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<Answer<Trace>> {
    if network.has_phases() || network.has_fixed_clocks() {
        let reason = "the zone engine does not run phases or parametric bounds".to_owned();
        return vec![Answer::bare(Verdict::Unsupported(reason)); queries.len()];
    }
    let resources = Resources::new(settings);
    let session = Session::new(network, settings, monitor, &resources);
    let (shared, single): (Vec<usize>, Vec<usize>) =
        (0..queries.len()).partition(|&index| Goal::of(&queries[index]).is_some());
    let tasks: Vec<&[usize]> = std::iter::once(&shared[..])
        .filter(|group| !group.is_empty())
        .chain(single.chunks(1))
        .collect();
    let perform =
        |task: &[usize]| answer_together(&session, task.iter().map(|&index| &queries[index]));

    // Threads take one task each. One that finds none left is spare, and joins a running search.
    let results: Vec<OnceLock<Vec<Answer<Trace>>>> =
        tasks.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&index| index < tasks.len())
        {
            results[index].get_or_init(|| perform(tasks[index]));
        }
    };
    let helpers = std::thread::scope(|scope| {
        let helpers = (1..tasks.len()).take_while(|_| resources.spawn(scope, work)).count();
        work();
        resources.lend_own_thread(true);
        helpers
    });
    resources.lend_own_thread(false);

    let out_of_memory = Halt::from(Abort::MemoryLimit).verdict(network);
    let mut answers: Vec<(usize, Answer<Trace>)> = Vec::new();
    for (task, result) in tasks.iter().zip(results) {
        for (&index, answer) in
            task.iter().zip(result.into_inner().expect("each task was performed"))
        {
            // It may fit now that it has the memory to itself.
            let crowded = helpers > 0 && answer.verdict == out_of_memory;
            answers.push((index, if crowded { perform(&[index]).remove(0) } else { answer }));
        }
    }
    answers.sort_unstable_by_key(|&(index, _)| index);
    let outgrown = |answer: &Answer<Trace>| {
        resources.outgrown.get().copied().filter(|_| answer.evidence.is_none())
    };
    answers
        .into_iter()
        .map(|(_, answer)| Answer { outgrown: outgrown(&answer), ..answer })
        .collect()
}

/// Answers any number of `E<>` and `A[]`, or one query of another kind.
fn answer_together<'q>(
    session: &Session,
    queries: impl Iterator<Item = &'q Query>,
) -> Vec<Answer<Trace>> {
    let mut goals = Vec::new();
    for query in queries {
        let (question, shows) = match query {
            Query::Reachable(_) | Query::Invariant(_) | Query::Assertions => {
                goals.extend(Goal::of(query));
                continue;
            }
            Query::Countertrace(parts) => {
                let parts = if parts.is_empty() { const { &[ANYTHING] }.as_slice() } else { parts };
                (Question { parts: Some(parts), ..Question::default() }, false)
            }
            Query::Phases(_) => {
                let reason = "the zone engine does not answer such a query".to_owned();
                return vec![Answer::bare(Verdict::Unsupported(reason))];
            }
            Query::Extremes(measure) => return vec![extremes::answer(session, measure)],
            Query::PotentiallyAlways(p) => {
                (Question { within: Some(Goal::new(p, true)), ..Question::default() }, true)
            }
            Query::Inevitable(p) => {
                (Question { within: Some(Goal::new(p, false)), ..Question::default() }, false)
            }
            Query::LeadsTo(p, q) => (Question::response(p, None, q), false),
            Query::BoundedResponse(p, time, q) => (Question::response(p, Some(*time), q), false),
            Query::Recurrent(p) => {
                let recurrence = Some(Goal::new(p, true));
                (Question { recurrence, endless: true, ..Question::default() }, true)
            }
            Query::Ltl(_, automaton) => {
                (Question { automaton: Some(automaton), ..Question::default() }, false)
            }
            Query::Progress(p) => {
                let [trigger, within] = [Some(Goal::new(p, false)); 2];
                (Question { trigger, within, endless: true, ..Question::default() }, false)
            }
            Query::Never { reached, repeated } => {
                let [forbidden, recurrence] = [reached, repeated].map(|p| Some(Goal::new(p, true)));
                (Question { forbidden, recurrence, endless: true, ..Question::default() }, false)
            }
        };
        let mut answer = liveness::answer(session, &question, shows);
        if question.forbidden.is_some() {
            answer = doubt_under_non_zeno(session, answer);
        }
        let saw_everything = question.trigger.is_some()
            || question.recurrence.is_some()
            || question.parts.is_some_and(|parts| parts[0] == ANYTHING);
        let is_proof = answer.verdict == verdict(!shows);
        return vec![if is_proof && !saw_everything {
            sweep_for_faults(session, answer)
        } else {
            answer
        }];
    }
    reach(session, &goals)
}

/// A proof that followed paths only as far as they mattered has not seen a fault further on. The
/// rest of the model may be far too large to explore just for that, so this has a budget.
fn sweep_for_faults(session: &Session, mut proof: Answer<Trace>) -> Answer<Trace> {
    const BUDGET: u64 = 500_000;
    let mut session = session.plain();
    session.settings.budget = Some(BUDGET);
    let sweep = safety::answer(&session, &[Goal::new(&Predicate::TRUE, false)]).remove(0);
    match sweep.verdict {
        Verdict::Error(_) => return sweep,
        Verdict::Unknown(reason) => proof.warnings.push(format!(
            "states that do not matter to this query were not all checked for invalid evaluations: {reason}"
        )),
        _ => {}
    }
    proof
}

/// A run that just stops at a violation does not show that time can diverge afterwards, unless no
/// invariant can keep it from that.
fn doubt_under_non_zeno(session: &Session, answer: Answer<Trace>) -> Answer<Trace> {
    const REASON: &str = "a violation was found, but not whether time can diverge after it";
    let mut locations = session.network.processes.iter().flat_map(|process| &process.locations);
    let stops = answer.evidence.as_ref().is_some_and(|it| !matches!(it.ending, Ending::Loop(_)));
    if session.settings.runs.non_zeno
        && answer.verdict == Verdict::Violated
        && stops
        && locations.any(|location| !location.invariant.is_empty())
    {
        return Answer { verdict: Verdict::Unknown(REASON.to_owned()), evidence: None, ..answer };
    }
    answer
}

/// Looks for a state that meets each goal, on a path that counts.
fn reach(session: &Session, goals: &[Goal]) -> Vec<Answer<Trace>> {
    let answers = safety::answer(session, goals).into_iter().zip(goals);
    let refine = |(answer, &goal): (Answer<Trace>, &Goal)| {
        if answer.verdict != verdict(goal.sought) {
            answer
        } else if goal.assertions {
            doubt_under_non_zeno(session, answer)
        } else if session.settings.runs.non_zeno {
            liveness::answer(
                session,
                &Question { trigger: Some(goal), ..Question::default() },
                goal.sought,
            )
        } else if session.settings.trace == crate::TraceKind::Fastest {
            fastest::improve(session, goal, answer)
        } else {
            answer
        }
    };
    answers.map(refine).collect()
}
