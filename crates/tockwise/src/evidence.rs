//! The audit of an answer: no verdict that rests on a trace is given unless that replays.

use tockwise_ir::{self as ir, Answer, FaultKind, Network, Run, RunEnd, Runs, Trace, Verdict};

use crate::lasso;

const UNSETTLED: &str = "the trace found ends in a fault and settles nothing";

/// Replays the traces of an answer. If that fails, nothing that the engine claimed is kept.
pub(crate) fn audit(
    network: &Network,
    query: &ir::Query,
    runs: Runs,
    answer: Answer<Trace>,
) -> Answer<Run> {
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
    let evidence = match evidence.as_ref().and_then(|run| lasso::rolled_up(network, run)) {
        Some(trace) => Some(replay(query, trace, "the shortened trace")?),
        None => evidence,
    };
    let mut support = Vec::new();
    for (query, trace) in answer.support {
        let run = replay(&query, trace, "a supporting trace")?;
        if matches!(run.end, RunEnd::Fault(..)) {
            return Err("a supporting trace ends in a fault and settles nothing".to_owned());
        }
        support.push((query, run));
    }
    Ok(Answer {
        verdict: judge(network, query, answer.verdict, evidence.as_ref())?,
        evidence,
        support,
        extremes: answer.extremes,
        warnings: answer.warnings,
        statistics: answer.statistics,
        outgrown: answer.outgrown,
        findings: answer.findings,
    })
}

/// The engine says that an evaluation is invalid, and the replay says which.
fn judge(
    network: &Network,
    query: &ir::Query,
    verdict: Verdict,
    run: Option<&Run>,
) -> Result<Verdict, &'static str> {
    let Some(RunEnd::Fault(edges, fault)) = run.map(|run| &run.end) else {
        return Ok(verdict);
    };
    let fails_assertion =
        *query == ir::Query::Assertions && !edges.is_empty() && fault.kind.is_assertion();
    let description = fault.kind.describe(network);
    match (verdict, fault.kind) {
        (Verdict::Violated, _) if fails_assertion => Ok(Verdict::Violated),
        (Verdict::Satisfied | Verdict::Violated, _) => Err(UNSETTLED),
        (Verdict::Error(_), FaultKind::Limit(_)) => Ok(Verdict::Unknown(description)),
        (Verdict::Error(reason), _) => Ok(Verdict::Error(format!("{reason}: {description}"))),
        (verdict, _) => Ok(verdict),
    }
}

#[cfg(test)]
mod tests {
    use tockwise_ir::{EdgeRef, Ending, Id, LocationId, Statement, Time};

    use super::*;
    use crate::{Format, Model};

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
            (model.queries([query]).unwrap().remove(0).meaning.unwrap().query, trace)
        };
        let mut support: Vec<_> = claims.iter().map(claim).collect();
        let (query, trace) = support.remove(0);
        let answer = Answer { evidence: Some(trace), support, ..Answer::bare(Verdict::Satisfied) };
        audit(model.network(), &query, Runs::default(), answer).verdict
    }

    /// The audited verdict when an engine claims `verdict` because the only move has this fault.
    fn verdict_after_fault(kind: FaultKind, query: ir::Query, verdict: Verdict) -> Verdict {
        let text = "process P() { state a; init a; trans a -> a {}; } system P;";
        let model = Model::parse("m", text, Format::UppaalText, &[]).unwrap();
        let mut network = model.network().clone();
        network.messages.push("too many".to_owned());
        network.processes[0].edges[0].update.push(Statement::Fail(kind, ir::Span::default()));
        let trace = Trace {
            initial: vec![LocationId::new(0)],
            steps: Vec::new(),
            final_delay: Time::ZERO,
            ending: Ending::FaultyMove(vec![EdgeRef::default()]),
        };
        let answer = Answer { evidence: Some(trace), ..Answer::bare(verdict) };
        audit(&network, &query, Runs::default(), answer).verdict
    }

    #[test]
    fn a_fault_violates_only_assertions_and_only_if_it_is_one() {
        let violated = |kind, query| verdict_after_fault(kind, query, Verdict::Violated);
        assert_eq!(violated(FaultKind::Assertion, ir::Query::Assertions), Verdict::Violated);
        let refused = Verdict::internal_error(UNSETTLED);
        assert_eq!(violated(FaultKind::DivisionByZero, ir::Query::Assertions), refused);
        let invariant = ir::Query::Invariant(ir::Predicate::TRUE);
        assert_eq!(violated(FaultKind::Assertion, invariant), refused);
    }

    #[test]
    fn a_limit_of_the_checker_is_no_error_of_the_model() {
        let error = Verdict::Error("invalid".to_owned());
        let verdict = verdict_after_fault(FaultKind::Limit(0), ir::Query::Assertions, error);
        assert_eq!(verdict, Verdict::Unknown("too many".to_owned()));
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
