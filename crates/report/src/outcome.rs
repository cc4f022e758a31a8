//! The answer to one query, for a terminal.

use std::io;
use std::sync::Arc;

use tockwise_ir::{
    Answer, Extreme, Network, PhaseQuery, Run, RunEnd, Sources, Statistics, Verdict,
};

use crate::diagram::Diagram;
use crate::terminal::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG};
use crate::trace::TraceWriter;
use crate::{Style, deadlock, ending, findings, names};

/// A query and its audited answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The query, on one line.
    pub query: String,
    /// What the verdict means, for a query that is only a name.
    pub gloss: Option<String>,
    /// The texts of its `sup` or `inf` expressions.
    pub quantities: Vec<String>,
    /// The network that was asked, to which the runs of the answer refer.
    pub network: Arc<Network>,
    /// What was asked, if the network is one of phases.
    pub phases: Option<PhaseQuery>,
    /// What is known about it.
    pub answer: Answer<Run>,
}

/// Writes the verdict line of `outcome`, its reason, findings and warnings, and perhaps its trace.
pub fn write_outcome(
    out: &mut impl io::Write,
    sources: &Sources,
    outcome: &Outcome,
    show_trace: bool,
    style: Style,
) -> io::Result<()> {
    let Outcome { network, answer, .. } = outcome;
    let (word, reason) = names::verdict(&answer.verdict);
    let look = match answer.verdict {
        Verdict::Satisfied => GOOD,
        Verdict::Violated | Verdict::Error(_) => BAD,
        Verdict::Unknown(_) | Verdict::Unsupported(_) => DOUBTFUL,
    };
    let gloss = outcome.gloss.as_ref().map(|gloss| format!(": {gloss}")).unwrap_or_default();
    let word = style.paint(look, format!("{word:<11}"));
    let query = style.paint(PLAIN, format!("{}{gloss}", outcome.query));
    match effort(&answer.statistics) {
        Some(effort) => writeln!(out, "{word} {query}  {}", style.paint(FAINT, effort))?,
        None => writeln!(out, "{word} {query}")?,
    }
    let mut detail = |text: String| writeln!(out, "{:11} {text}", "");
    for line in reason.into_iter().flat_map(str::lines) {
        detail(style.paint(PLAIN, line))?;
    }
    if !show_trace
        && let (None, Some(Run { end: RunEnd::Fault(_, fault), .. })) = (reason, &answer.evidence)
    {
        let place = deadlock::place(sources, fault.span);
        detail(style.paint(PLAIN, fault.kind.describe(network) + &place))?;
    }
    let tight = names::bounds_are_tight(&answer.verdict);
    for (quantity, &extreme) in outcome.quantities.iter().zip(&answer.extremes) {
        let text = match extreme {
            Extreme::Empty => format!("{quantity} has no value: no reachable state counts"),
            Extreme::Unbounded if !tight => format!("{quantity} has no known bound"),
            Extreme::Bound(..) if !tight => {
                format!("{quantity} {} (safe, but perhaps not tight)", names::bound(extreme))
            }
            Extreme::Unbounded => format!("{quantity} is unbounded"),
            Extreme::Bound(..) => format!("{quantity} {}", names::bound(extreme)),
        };
        detail(style.paint(STRONG, text))?;
    }
    for line in findings::lines(outcome, show_trace) {
        detail(style.paint(PLAIN, line))?;
    }
    for warning in ending::warnings(outcome) {
        detail(format!("{} {}", style.paint(DOUBTFUL, "warning:"), style.paint(PLAIN, warning)))?;
    }
    match (&answer.evidence, &answer.findings.behaviour, &outcome.phases) {
        _ if !show_trace => Ok(()),
        (Some(run), ..) => TraceWriter::new(out, network, sources, run, style).write(),
        (_, Some(behaviour), Some(query)) => {
            Diagram::new(network, query, behaviour, style).write(out)
        }
        _ => Ok(()),
    }
}

/// `(1,234 states, 56 ms)`, if there was a search.
fn effort(statistics: &Statistics) -> Option<String> {
    let states = match statistics.stored_states {
        0 => return None,
        1 => "1 state".to_owned(),
        count => format!("{} states", thousands(count)),
    };
    Some(match statistics.elapsed.as_millis() {
        0 => format!("({states}, <1 ms)"),
        millis @ 1..1000 => format!("({states}, {millis} ms)"),
        _ => format!("({states}, {:.1} s)", statistics.elapsed.as_secs_f64()),
    })
}

/// `1,234`
pub fn thousands(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}
