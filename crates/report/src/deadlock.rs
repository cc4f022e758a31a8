//! What blocks each process, in words.

use std::collections::HashSet;

use tockwise_ir::{Blocked, Id, Network, Obstacle, ProcessId, Sources, Span, State, Urgency};

use crate::listing::condense;
use crate::names;

/// The most edges shown for one process; a `select` can make thousands.
const MOST_EDGES: usize = 12;

/// A heading for each process, or each range of processes that fare alike, and its edges below.
pub(crate) fn lines(
    network: &Network,
    sources: &Sources,
    state: &State,
    blocked: &[Blocked],
) -> Vec<String> {
    let entries = blocked.iter().map(|blocked| {
        let name = &*network.processes[blocked.process].name;
        (name, (heading(network, sources, state, blocked), edges(network, sources, blocked)))
    });
    let mut lines = Vec::new();
    for (name, (heading, edges)) in condense(entries) {
        lines.push(format!("{name} at {heading}"));
        lines.extend(edges);
    }
    lines
}

fn heading(network: &Network, sources: &Sources, state: &State, blocked: &Blocked) -> String {
    let process = &network.processes[blocked.process];
    let location = &process.locations[state.locations[blocked.process.index()]];
    let mut text = location.name.clone();
    text += match location.urgency {
        Urgency::Normal => "",
        Urgency::Urgent => ", which is urgent",
        Urgency::Committed | Urgency::Transient => ", which is committed",
    };
    if let Some((invariant, span)) = &blocked.time_limit {
        text += &format!(", where the invariant `{invariant}` stops time{}", place(sources, *span));
    }
    if blocked.edges.is_empty() {
        text += ": no edge leaves it";
    }
    text
}

fn edges(network: &Network, sources: &Sources, blocked: &Blocked) -> Vec<String> {
    let mut seen = HashSet::new();
    let lines = blocked.edges.iter().map(|(at, obstacle)| {
        let edge = network.edge(*at);
        let target = &network.processes[at.process].locations[edge.target].name;
        let (reason, span) = describe(network, at.process, obstacle);
        format!("  -> {target}: {reason}{}", place(sources, span.unwrap_or(edge.span)))
    });
    let mut lines: Vec<_> = lines.filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > MOST_EDGES + 1 {
        let left_out = lines.drain(MOST_EDGES..).count();
        lines.push(format!("  and {left_out} more edges"));
    }
    lines
}

/// What stops an edge of `owner`, and the text at fault if that is not the edge as a whole.
pub(crate) fn describe(
    network: &Network,
    owner: ProcessId,
    obstacle: &Obstacle,
) -> (String, Option<Span>) {
    let name = |process: &ProcessId| &network.processes[*process].name;
    match obstacle {
        Obstacle::Guard(text, span) => (format!("the guard `{text}` is false"), Some(*span)),
        Obstacle::Invariant(process, text, span) => {
            let whose =
                if *process == owner { String::new() } else { format!(" of {}", name(process)) };
            (format!("it would break the invariant `{text}`{whose}"), Some(*span))
        }
        Obstacle::Range(slot) => {
            let slot = &network.slots[*slot];
            (format!("`{}` would leave its range {}", slot.name, slot.range), None)
        }
        Obstacle::Unmet => ("the message does not match".to_owned(), None),
        Obstacle::NoPartner(channel) => {
            (format!("no partner is ready on `{}`", network.channels[*channel].name), None)
        }
        Obstacle::Absent(process) => (format!("{} is not ready to join", name(process)), None),
        Obstacle::Committed(process) => {
            (format!("{} is committed and must move first", name(process)), None)
        }
    }
}

/// ` (model.xml:12:3)`
pub(crate) fn place(sources: &Sources, span: Span) -> String {
    names::located(span).map_or_else(String::new, |span| {
        let position = sources.position(span);
        format!(" ({}:{}:{})", sources.file(span.file).name, position.line, position.column)
    })
}
