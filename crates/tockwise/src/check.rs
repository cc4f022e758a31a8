//! Answering queries: one search for all of them, and an audit of each trace.

use std::sync::Arc;

use tockwise_ir::{
    self as ir, Answer, Diagnostic, Network, Run, RunEnd, Runs, Severity, Trace, Verdict,
};
use tockwise_report::Outcome;
use tockwise_search::{Monitor, Settings};
use tockwise_smt::Z3;

use crate::stack::with_deep_stack;
use crate::{Error, Model, Query};

impl Model {
    /// Answers each query, in order. Those given in one call share an exploration.
    ///
    /// Another thread may watch or stop the search through `monitor`. Unless `settings` name another
    /// solver, Z3 finds the delays of runs with stopwatches.
    pub fn check(
        &self,
        queries: &[Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Error> {
        with_deep_stack(|| {
            let admitted: Vec<_> = queries.iter().map(|query| self.admit(query)).collect();
            let open: Vec<_> = admitted.iter().flatten().copied().cloned().collect();
            let mut answers = search(self.network(), &open, settings, monitor).into_iter();
            let outcome = |(query, admitted): (&Query, Result<_, _>)| Outcome {
                query: query.text.clone(),
                quantities: query.quantities(),
                answer: match admitted {
                    Ok(meaning) => {
                        let answer = answers.next().expect("a search answers every query");
                        audit(self.network(), meaning, settings.runs, answer)
                    }
                    Err(refusal) => Answer::bare(refusal),
                },
            };
            queries.iter().zip(admitted).map(outcome).collect()
        })
    }

    /// What to search for, or the verdict of a query that no search can answer.
    fn admit<'q>(&self, query: &'q Query) -> Result<&'q ir::Query, Verdict> {
        let meaning = query.meaning.as_ref().map_err(|diagnostics| {
            refusal(diagnostics)
                .unwrap_or_else(|| Verdict::internal_error("a query failed for no reason"))
        })?;
        refusal(self.diagnostics()).map_or(Ok(meaning), Err)
    }
}

/// The verdict that follows from the first of the gravest diagnostics, unless all are warnings.
fn refusal(diagnostics: &[Diagnostic]) -> Option<Verdict> {
    let gravest = diagnostics.iter().rev().max_by_key(|it| it.severity)?;
    let reason = gravest.message.clone();
    match gravest.severity {
        Severity::Warning => None,
        Severity::Unsupported => Some(Verdict::Unsupported(reason)),
        Severity::Unsound | Severity::Error => Some(Verdict::Error(reason)),
    }
}

fn search(
    network: &Network,
    queries: &[ir::Query],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<Answer<Trace>> {
    if queries.is_empty() {
        return Vec::new();
    }
    tracing::info!(
        queries = queries.len(),
        threads = settings.threads,
        memory_limit = settings.memory_limit,
        "searching"
    );
    let mut settings = settings.clone();
    settings.solver.get_or_insert_with(|| Arc::new(Z3));
    let answers = tockwise_search::check(network, queries, &settings, monitor);
    tracing::info!("search ended");
    answers
}

/// Replays the traces of an answer. If that fails, nothing that the engine claimed is kept.
fn audit(network: &Network, query: &ir::Query, runs: Runs, answer: Answer<Trace>) -> Answer<Run> {
    replay_all(network, query, runs, answer)
        .unwrap_or_else(|flaw| Answer::bare(Verdict::internal_error(&flaw)))
}

fn replay_all(
    network: &Network,
    query: &ir::Query,
    runs: Runs,
    answer: Answer<Trace>,
) -> Result<Answer<Run>, String> {
    let replay = |query: &ir::Query, trace: Trace, what: &str| {
        tracing::debug!(steps = trace.steps.len(), "replaying a trace");
        tockwise_audit::replay(network, query, runs, &trace)
            .map_err(|rejection| format!("{what} does not replay: {rejection}"))
    };
    let evidence =
        answer.evidence.map(|trace| replay(query, trace, "the trace found")).transpose()?;
    let mut support = Vec::new();
    for (query, trace) in answer.support {
        let run = replay(&query, trace, "a supporting trace")?;
        if matches!(run.end, RunEnd::Fault(..)) {
            return Err("a supporting trace ends in a fault and settles nothing".to_owned());
        }
        support.push((query, run));
    }
    Ok(Answer {
        verdict: name_the_fault(network, answer.verdict, evidence.as_ref()),
        evidence,
        support,
        extremes: answer.extremes,
        warnings: answer.warnings,
        statistics: answer.statistics,
    })
}

/// The engine says that an evaluation is invalid, and the replay says which.
fn name_the_fault(network: &Network, verdict: Verdict, run: Option<&Run>) -> Verdict {
    match (verdict, run.map(|run| &run.end)) {
        (Verdict::Error(reason), Some(RunEnd::Fault(_, fault))) => {
            Verdict::Error(format!("{reason}: {}", fault.kind.describe(network)))
        }
        (verdict, _) => verdict,
    }
}

#[cfg(test)]
mod tests {
    use tockwise_ir::{Ending, Id, LocationId, Time};

    use super::*;
    use crate::Format;

    /// The audited verdict when an engine claims that each query is witnessed by waiting that long.
    /// The first is the one asked, and the others support it.
    fn verdict_after_waiting(claims: &[(i128, &str)]) -> Verdict {
        let text = "clock x; process P() { state a { x <= 5 }; init a; } system P;";
        let mut model = Model::parse("m", text, Format::UppaalText, &[]).unwrap();
        let claim = |&(delay, query): &(i128, &str)| {
            let trace = Trace {
                initial: vec![LocationId::new(0)],
                steps: Vec::new(),
                final_delay: Time::from(delay),
                ending: Ending::Witness,
            };
            (model.queries([query]).unwrap().remove(0).meaning.unwrap(), trace)
        };
        let mut support: Vec<_> = claims.iter().map(claim).collect();
        let (query, trace) = support.remove(0);
        let answer = Answer { evidence: Some(trace), support, ..Answer::bare(Verdict::Satisfied) };
        audit(model.network(), &query, Runs::default(), answer).verdict
    }

    #[test]
    fn traces_that_replay_keep_their_verdict() {
        let verdict = verdict_after_waiting(&[(5, "E<> x > 4"), (1, "E<> x == 1")]);
        assert_eq!(verdict, Verdict::Satisfied);
    }

    #[test]
    fn a_trace_that_does_not_replay_is_an_internal_error() {
        for claims in
            [&[(6, "E<> x > 5")][..], &[(4, "E<> x > 4")], &[(5, "E<> x > 4"), (5, "E<> x == 1")]]
        {
            let verdict = verdict_after_waiting(claims);
            assert!(
                matches!(&verdict, Verdict::Error(reason) if reason.starts_with("internal error: ")),
                "{verdict:?}"
            );
        }
    }
}
