//! The audit of an answer about phases: no verdict that rests on a behaviour is given unless that
//! is one.

use tockwise_audit::{check_behaviour, check_parameters};
use tockwise_ir::{Answer, Claim, Findings, Network, PhaseQuery, Regions, Run, Trace, Verdict};

/// Checks the findings of an answer. If that fails, nothing that the engine claimed is kept.
pub(crate) fn audit(
    network: &Network,
    query: &PhaseQuery,
    want_regions: bool,
    answer: Answer<Trace>,
) -> Answer<Run> {
    let Answer { verdict, findings, warnings, statistics, .. } = answer;
    let judged = confirm(network, query, &findings).and_then(|()| match want_regions {
        true => judge_regions(query, verdict, findings),
        false => judge(network, query, verdict, findings),
    });
    match judged {
        Ok((verdict, findings)) => {
            Answer { findings, warnings, statistics, ..Answer::bare(verdict) }
        }
        Err(flaw) => Answer::bare(Verdict::internal_error(&flaw)),
    }
}

fn confirm(network: &Network, query: &PhaseQuery, findings: &Findings) -> Result<(), String> {
    if let Some(behaviour) = &findings.behaviour {
        check_behaviour(network, query, behaviour)
            .map_err(|rejection| format!("the behaviour found does not replay: {rejection}"))?;
    }
    let values = findings.parameters.as_ref();
    values
        .map_or(Ok(()), |values| check_parameters(network, values))
        .map_err(|flaw| format!("the values found are no refutation: {flaw}"))
}

/// A violation needs its evidence, and then names its parameter values.
fn judge(
    network: &Network,
    query: &PhaseQuery,
    verdict: Verdict,
    mut findings: Findings,
) -> Result<(Verdict, Findings), String> {
    let is_parametric = !network.parameters.is_empty();
    let flaw = match (query.claim, &verdict, &findings.behaviour) {
        (Claim::Impossible, Verdict::Violated, Some(behaviour)) => {
            findings.parameters = Some(behaviour.parameters.clone());
            None
        }
        (Claim::Impossible, Verdict::Violated, None) => Some("a violation has no behaviour"),
        (Claim::Impossible, Verdict::Satisfied, Some(_)) => Some("a behaviour refutes the proof"),
        (Claim::Possible, Verdict::Violated, _) if is_parametric => {
            findings.parameters.is_none().then_some("a violation has no parameter values")
        }
        _ => None,
    };
    findings.parameters.take_if(|_| !is_parametric);
    flaw.map_or(Ok((verdict, findings)), |flaw| Err(flaw.to_owned()))
}

/// A synthesis is satisfied once its region is exact, and reports nothing but regions.
fn judge_regions(
    query: &PhaseQuery,
    verdict: Verdict,
    findings: Findings,
) -> Result<(Verdict, Findings), String> {
    let (verdict, inner, outer) = match (verdict, &findings.regions) {
        (Verdict::Satisfied | Verdict::Violated, None) => {
            return Err("a synthesis has no region".to_owned());
        }
        (verdict @ (Verdict::Unsupported(_) | Verdict::Error(_)), _) | (verdict, None) => {
            return Ok((verdict, Findings::default()));
        }
        (_, Some(Regions::Exact(region))) => (Verdict::Satisfied, region, region),
        (verdict @ Verdict::Unknown(_), Some(Regions::Between(inner, outer))) => {
            (verdict, inner, outer)
        }
        (_, Some(Regions::Between(inner, outer))) => {
            (Verdict::Unknown("the exact region was not found".to_owned()), inner, outer)
        }
    };
    let contradicted = findings.behaviour.is_some_and(|behaviour| match query.claim {
        Claim::Impossible => inner.contains(&behaviour.parameters) == Some(true),
        Claim::Possible => outer.contains(&behaviour.parameters) == Some(false),
    });
    if contradicted {
        return Err("a behaviour contradicts the region".to_owned());
    }
    Ok((verdict, Findings { regions: findings.regions, ..Findings::default() }))
}

#[cfg(test)]
mod tests {
    use tockwise_ir::{Affine, Behaviour, Formula, FreeVariable, Region, Relation, Sort, Stretch};

    use super::*;

    /// Whether the audit lets `verdict` stand, on a network with nothing but a positive parameter.
    fn stands(claim: Claim, verdict: Verdict, findings: Findings) -> bool {
        let parameter = FreeVariable { name: "t".into(), sort: Sort::Real, span: <_>::default() };
        let network = Network {
            parameters: vec![parameter],
            assumption: Formula::Compare(Affine::variable(0), Relation::Greater),
            ..Network::default()
        };
        let query = PhaseQuery { premises: Vec::new(), ordered: false, subject: None, claim };
        let want_regions = findings.regions.is_some();
        let answer = Answer { findings, ..Answer::bare(verdict.clone()) };
        match audit(&network, &query, want_regions, answer).verdict {
            Verdict::Error(reason) if reason.starts_with("internal error: ") => false,
            audited => {
                assert_eq!(audited, verdict);
                true
            }
        }
    }

    fn behaviour(t: i128) -> Findings {
        let pieces = vec![Stretch { values: Vec::new(), length: 1.into(), edges: Vec::new() }];
        let behaviour =
            Behaviour { parameters: vec![t.into()], initial: Vec::new(), pieces, repeat_from: 0 };
        Findings { behaviour: Some(behaviour), ..Findings::default() }
    }

    #[test]
    fn a_violated_requirement_needs_a_behaviour_that_replays() {
        let violated = |findings| stands(Claim::Impossible, Verdict::Violated, findings);
        assert!(violated(behaviour(1)));
        assert!(!violated(behaviour(0)));
        assert!(!violated(Findings::default()));
    }

    #[test]
    fn an_example_must_replay_and_must_not_refute_the_verdict() {
        assert!(stands(Claim::Possible, Verdict::Satisfied, behaviour(1)));
        assert!(!stands(Claim::Possible, Verdict::Satisfied, behaviour(0)));
        assert!(!stands(Claim::Impossible, Verdict::Satisfied, behaviour(1)));
    }

    #[test]
    fn refuting_values_must_meet_the_assumption() {
        let refuted = |t: Option<i128>| {
            let findings = Findings { parameters: t.map(|t| vec![t.into()]), ..<_>::default() };
            stands(Claim::Possible, Verdict::Violated, findings)
        };
        assert_eq!([Some(1), Some(0), None].map(refuted), [true, false, false]);
    }

    #[test]
    fn a_region_must_agree_with_the_behaviour_found() {
        let exact = |claim, parts| {
            let findings =
                Findings { regions: Some(Regions::Exact(Region(parts))), ..behaviour(1) };
            stands(claim, Verdict::Satisfied, findings)
        };
        let (everywhere, nowhere) = (|| vec![Vec::new()], Vec::new);
        assert!(exact(Claim::Impossible, nowhere()) && exact(Claim::Possible, everywhere()));
        assert!(!exact(Claim::Impossible, everywhere()) && !exact(Claim::Possible, nowhere()));
    }
}
