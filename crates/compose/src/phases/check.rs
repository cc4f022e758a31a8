//! Answers a query on a network of phases.

use std::time::{Duration, Instant};

use tockwise_ir::{
    Answer, Claim, Findings, Network, PhaseQuery, Regions, Statistics, Trace, Verdict,
};
use tockwise_search::{Monitor, Settings};

use super::Table;
use super::automaton::sorted;
use super::inquiry::{Goal, Inquiry};
use super::limits::{Limits, Stop};
use super::parametric::{Effort, within};
use super::session::Session;

/// How long a query without a deadline may take. The problem is undecidable.
const PATIENCE: Duration = Duration::from_secs(20);
/// The time after a limit in which what is known is still put into regions.
const GRACE: Duration = Duration::from_millis(500);

/// Decides `query`, from as few of its premises as it can. The evidence is in `findings`.
///
/// With `want_regions` it gives the values of the parameters for which the claim holds instead, and
/// the verdict is `Satisfied` if those are exact.
pub fn check_phases(
    network: &Network,
    query: &PhaseQuery,
    want_regions: bool,
    settings: &Settings,
    monitor: &Monitor,
) -> Answer<Trace> {
    let started = Instant::now();
    let premises: Table<_> = query.premises.iter().copied().collect();
    let premises: Vec<_> = premises.into_iter().filter(|it| Some(*it) != query.subject).collect();
    let processes = query.subject.into_iter().chain(premises.iter().copied());
    let mut session =
        match Session::new(network, processes, Limits::new(settings, monitor, PATIENCE)) {
            Ok(session) => session,
            Err(stop) => return Answer::bare(stop.verdict()),
        };
    let goal = match query.claim {
        _ if want_regions => Goal::Regions,
        Claim::Impossible => Goal::Behaviour,
        Claim::Possible => Goal::Emptiness,
    };
    let mut inquiry = Inquiry::new(&mut session, query.subject, &premises, goal);
    let taken_up = if query.ordered { inquiry.take_up(&premises, Effort::Glance) } else { Ok(()) };
    let ending = taken_up.and_then(|()| inquiry.pursue());
    let result = match goal {
        Goal::Behaviour => ending.map(|()| impossible(inquiry)),
        Goal::Emptiness => possible(inquiry, ending),
        Goal::Regions => regions(&inquiry, query.claim, ending),
    };
    let (verdict, findings) = result.unwrap_or_else(|stop| (stop.verdict(), Findings::default()));
    let statistics = Statistics { elapsed: started.elapsed(), ..session.parametric.statistics };
    Answer { findings, statistics, ..Answer::bare(verdict) }
}

fn impossible(mut inquiry: Inquiry) -> (Verdict, Findings) {
    if let Some(behaviour) = inquiry.example {
        return (Verdict::Violated, Findings { behaviour: Some(behaviour), ..Findings::default() });
    }
    let used = sorted(inquiry.proofs.iter().flat_map(|(premises, _)| premises).copied());
    (Verdict::Satisfied, Findings { core: Some(inquiry.core(used, None)), ..Findings::default() })
}

fn possible(mut inquiry: Inquiry, ending: Result<(), Stop>) -> Result<(Verdict, Findings), Stop> {
    let Some((premises, outer)) = inquiry.proofs.first().cloned() else {
        // The claim does not hang on the example.
        if let Err(stop) = ending
            && !inquiry.session.parametric.complement(&inquiry.inner).is_ok_and(|it| it.is_empty())
        {
            return Err(stop);
        }
        return Ok((Verdict::Satisfied, Findings { behaviour: inquiry.example, ..<_>::default() }));
    };
    let mut tried = inquiry.samples.iter().map(|sample| &sample.point.values);
    let values = match tried.find(|values| within(&outer, values) == Ok(false)) {
        Some(values) => values.clone(),
        None => {
            let empty = inquiry.session.parametric.complement(&outer)?;
            inquiry.session.parametric.sample(&empty)?.expect("a proof rules some values out")
        }
    };
    let sample = inquiry.session.sample(values.clone())?;
    let core = Some(inquiry.core(premises, Some(&sample)));
    Ok((Verdict::Violated, Findings { parameters: Some(values), core, ..Findings::default() }))
}

fn regions(
    inquiry: &Inquiry,
    claim: Claim,
    ending: Result<(), Stop>,
) -> Result<(Verdict, Findings), Stop> {
    let Session { network, limits, .. } = *inquiry.session;
    let (settings, monitor) =
        (Settings { deadline: None, ..limits.settings.clone() }, Monitor::default());
    let limits = Limits::new(&settings, &monitor, limits.time_left().max(GRACE));
    let mut parametric = super::parametric::Parametric::new(network, limits)?;
    let mut holds = |possible| {
        let region = match claim {
            Claim::Possible => Clone::clone(possible),
            Claim::Impossible => parametric.complement(possible)?,
        };
        parametric.simplified(&region)
    };
    let (verdict, regions) = match (ending, claim) {
        (Ok(()), _) => (Verdict::Satisfied, Regions::Exact(holds(&inquiry.outer)?)),
        (Err(stop), Claim::Possible) => {
            (stop.verdict(), Regions::Between(holds(&inquiry.inner)?, holds(&inquiry.outer)?))
        }
        (Err(stop), Claim::Impossible) => {
            (stop.verdict(), Regions::Between(holds(&inquiry.outer)?, holds(&inquiry.inner)?))
        }
    };
    let behaviour = inquiry.example.clone();
    Ok((verdict, Findings { regions: Some(regions), behaviour, ..Findings::default() }))
}
