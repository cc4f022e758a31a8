//! Answering queries: one search for all of them, and an audit of each trace.

use tockwise_ir::{self as ir, Answer, Diagnostic, Network, Run, RunEnd, Severity, Trace, Verdict};
use tockwise_report::Outcome;
use tockwise_search::{Monitor, Settings};

use crate::stack::with_deep_stack;
use crate::{Error, Model, Query};

impl Model {
    /// Answers each query, in order. Those given in one call share an exploration.
    ///
    /// Another thread may watch or stop the search through `monitor`.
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
                        audit(self.network(), meaning, answer)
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
            refusal(diagnostics).unwrap_or_else(|| internal_error("a query failed for no reason"))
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
    let answers = tockwise_search::check(network, queries, settings, monitor);
    tracing::info!("search ended");
    answers
}

/// Replays the trace of an answer. If that fails, nothing that the engine claimed is kept.
fn audit(network: &Network, query: &ir::Query, answer: Answer<Trace>) -> Answer<Run> {
    let replay = |trace: Trace| {
        tracing::debug!(steps = trace.steps.len(), "replaying a trace");
        tockwise_audit::replay(network, query, &trace)
    };
    match answer.evidence.map(replay).transpose() {
        Ok(evidence) => Answer {
            verdict: name_the_fault(network, answer.verdict, evidence.as_ref()),
            evidence,
            extremes: answer.extremes,
            warnings: answer.warnings,
            statistics: answer.statistics,
        },
        Err(rejection) => Answer::bare(internal_error(&format!(
            "the trace found does not replay: {rejection}"
        ))),
    }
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

fn internal_error(what: &str) -> Verdict {
    Verdict::Error(format!("internal error: {what}"))
}

#[cfg(test)]
mod tests {
    use tockwise_ir::{Ending, Id, LocationId, Time};

    use super::*;
    use crate::Format;

    /// The audited verdict when an engine claims that `query` is witnessed by waiting for `delay`.
    fn verdict_after_waiting(delay: i128, query: &str) -> Verdict {
        let text = "clock x; process P() { state a { x <= 5 }; init a; } system P;";
        let mut model = Model::parse("m", text, Format::UppaalText, &[]).unwrap();
        let query = model.queries([query]).unwrap().remove(0).meaning.unwrap();
        let claim = Answer {
            evidence: Some(Trace {
                initial: vec![LocationId::new(0)],
                steps: Vec::new(),
                final_delay: Time::from(delay),
                ending: Ending::Witness,
            }),
            ..Answer::bare(Verdict::Satisfied)
        };
        audit(model.network(), &query, claim).verdict
    }

    #[test]
    fn a_trace_that_replays_keeps_its_verdict() {
        assert_eq!(verdict_after_waiting(5, "E<> x > 4"), Verdict::Satisfied);
    }

    #[test]
    fn a_trace_that_does_not_replay_is_an_internal_error() {
        for (delay, query) in [(6, "E<> x > 5"), (4, "E<> x > 4")] {
            let verdict = verdict_after_waiting(delay, query);
            assert!(
                matches!(&verdict, Verdict::Error(reason) if reason.starts_with("internal error: ")),
                "{verdict:?}"
            );
        }
    }
}
