//! Outcomes as one JSON document. `docs/traces.md` describes its traces.

mod findings;

use std::io;

use serde::{Serialize, Serializer};
use tockwise_ir::{
    Blocked, Change, EdgeRef, Id, Network, Run, RunEnd, Sources, Span, State, Sync, Time,
};

use crate::{Outcome, deadlock, ending, names};
use findings::{Behaviour, Findings};

/// Writes `outcomes` as one document, with a final line break.
pub fn write_json(
    out: &mut impl io::Write,
    sources: &Sources,
    outcomes: &[Outcome],
) -> io::Result<()> {
    let results = outcomes
        .iter()
        .map(|outcome| Model { network: &outcome.network, sources }.result(outcome))
        .collect();
    serde_json::to_writer_pretty(&mut *out, &Document { version: 1, results })?;
    writeln!(out)
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    results: Vec<QueryResult<'a>>,
}

#[derive(Serialize)]
struct QueryResult<'a> {
    query: &'a str,
    verdict: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bounds: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds_tight: Option<bool>,
    #[serde(flatten)]
    findings: Findings<'a>,
    warnings: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Evidence<'a>>,
    stats: Stats,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Evidence<'a> {
    Run(Box<Trace<'a>>),
    Behaviour(Behaviour<'a>),
}

#[derive(Serialize)]
struct Stats {
    discrete_states: u64,
    stored_states: u64,
    explored_states: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct Trace<'a> {
    initial: Snapshot<'a>,
    steps: Vec<Step<'a>>,
    final_delay: String,
    time: String,
    last: Snapshot<'a>,
    end: End<'a>,
}

#[derive(Serialize)]
struct Snapshot<'a> {
    locations: Named<'a, &'a str>,
    location_indices: Vec<usize>,
    #[serde(flatten)]
    values: Values<'a>,
}

#[derive(Serialize)]
struct Step<'a> {
    delay: String,
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<&'a str>,
    edges: Vec<Edge<'a>>,
    #[serde(flatten)]
    changes: Values<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    output: &'a str,
}

#[derive(Serialize)]
struct Values<'a> {
    variables: Named<'a, serde_json::Value>,
    clocks: Named<'a, String>,
}

/// An object whose keys keep the model's order.
struct Named<'a, V>(Vec<(&'a str, V)>);

impl<V: Serialize> Serialize for Named<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

#[derive(Serialize)]
struct Edge<'a> {
    process: &'a str,
    from: &'a str,
    to: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statement: Option<Statement<'a>>,
    process_index: usize,
    edge_index: usize,
}

#[derive(Serialize)]
struct Statement<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum End<'a> {
    Witness,
    Deadlock {
        processes: Vec<Stuck<'a>>,
    },
    Loop {
        start: usize,
        periodic: bool,
        zeno: bool,
    },
    Idle,
    Timelock {
        processes: Vec<Stuck<'a>>,
    },
    Fault {
        edges: Vec<Edge<'a>>,
        #[serde(flatten)]
        cause: Cause<'a>,
    },
}

#[derive(Serialize)]
struct Stuck<'a> {
    process: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_limit: Option<Cause<'a>>,
    edges: Vec<StuckEdge<'a>>,
}

#[derive(Serialize)]
struct StuckEdge<'a> {
    #[serde(flatten)]
    edge: Edge<'a>,
    #[serde(flatten)]
    cause: Cause<'a>,
}

#[derive(Serialize)]
struct Cause<'a> {
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source<'a>>,
}

#[derive(Serialize)]
struct Source<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

/// What turns ids and spans into names and places.
struct Model<'a> {
    network: &'a Network,
    sources: &'a Sources,
}

impl<'a> Model<'a> {
    fn result(&self, outcome: &'a Outcome) -> QueryResult<'a> {
        let answer = &outcome.answer;
        let (verdict, reason) = names::verdict(&answer.verdict);
        let run = answer.evidence.as_ref().map(|run| Evidence::Run(Box::new(self.trace(run))));
        let behaviour = answer.findings.behaviour.as_ref();
        QueryResult {
            query: &outcome.query,
            verdict,
            reason,
            bounds: answer.extremes.iter().copied().map(names::bound).collect(),
            bounds_tight: (!answer.extremes.is_empty())
                .then(|| names::bounds_are_tight(&answer.verdict)),
            findings: self.findings(&answer.findings),
            warnings: ending::warnings(outcome).collect(),
            trace: run.or_else(|| behaviour.map(|it| Evidence::Behaviour(self.behaviour(it)))),
            stats: Stats {
                discrete_states: answer.statistics.discrete_states,
                stored_states: answer.statistics.stored_states,
                explored_states: answer.statistics.explored_states,
                seconds: answer.statistics.elapsed.as_secs_f64(),
            },
        }
    }

    fn trace(&self, run: &'a Run) -> Trace<'a> {
        let mut now = Time::ZERO;
        let steps = run.steps.iter().map(|step| {
            now += step.delay;
            Step {
                delay: step.delay.to_string(),
                time: now.to_string(),
                channel: step.channel.map(|channel| &*self.network.channels[channel].name),
                edges: step.edges.iter().map(|&at| self.edge(at)).collect(),
                changes: self.values(&step.changes),
                output: &step.output,
            }
        });
        Trace {
            initial: self.snapshot(&run.initial),
            steps: steps.collect(),
            final_delay: run.final_delay.to_string(),
            time: (now + run.final_delay).to_string(),
            last: self.snapshot(&run.last),
            end: self.end(&run.end),
        }
    }

    fn snapshot(&self, state: &State) -> Snapshot<'a> {
        Snapshot {
            locations: Named(names::locations(self.network, state).collect()),
            location_indices: state.locations.iter().map(|id| id.index()).collect(),
            values: self.values(&names::contents(self.network, state)),
        }
    }

    fn values(&self, changes: &[Change]) -> Values<'a> {
        let (mut variables, mut clocks) = (Vec::new(), Vec::new());
        for change in changes {
            match *change {
                Change::Slot(slot, value) => {
                    let slot = &self.network.slots[slot];
                    let value = if slot.boolean { (value != 0).into() } else { value.into() };
                    variables.push((&*slot.name, value));
                }
                Change::Clock(clock, value) => {
                    clocks.push((&*self.network.clocks[clock].name, value.to_string()))
                }
            }
        }
        Values { variables: Named(variables), clocks: Named(clocks) }
    }

    fn edge(&self, at: EdgeRef) -> Edge<'a> {
        let (process, edge) = (&self.network.processes[at.process], self.network.edge(at));
        let text = edge.text.as_deref().filter(|text| !text.is_empty());
        Edge {
            process: &process.name,
            from: &process.locations[edge.source].name,
            to: &process.locations[edge.target].name,
            event: match edge.sync {
                Sync::Event(event) => Some(&self.network.events[event].name),
                _ => None,
            },
            note: edge.note.as_deref(),
            statement: text.map(|text| Statement { text, source: self.source(edge.span) }),
            process_index: at.process.index(),
            edge_index: at.edge.index(),
        }
    }

    fn end(&self, end: &RunEnd) -> End<'a> {
        let processes = |all: &[Blocked]| all.iter().map(|each| self.stuck(each)).collect();
        match end {
            RunEnd::Witness => End::Witness,
            RunEnd::Deadlock(blocked) => End::Deadlock { processes: processes(blocked) },
            &RunEnd::Loop { start, periodic, zeno } => End::Loop { start, periodic, zeno },
            RunEnd::Idle => End::Idle,
            RunEnd::Stuck(blocked) => End::Timelock { processes: processes(blocked) },
            RunEnd::Fault(edges, fault) => End::Fault {
                edges: edges.iter().map(|&at| self.edge(at)).collect(),
                cause: self.cause(fault.kind.describe(self.network), fault.span),
            },
        }
    }

    fn stuck(&self, blocked: &Blocked) -> Stuck<'a> {
        let edges = blocked.edges.iter().map(|(at, obstacle)| {
            let (reason, span) = deadlock::describe(self.network, at.process, obstacle);
            StuckEdge {
                edge: self.edge(*at),
                cause: self.cause(reason, span.unwrap_or(self.network.edge(*at).span)),
            }
        });
        Stuck {
            process: &self.network.processes[blocked.process].name,
            time_limit: blocked.time_limit.clone().map(|(text, span)| self.cause(text, span)),
            edges: edges.collect(),
        }
    }

    fn cause(&self, reason: String, span: Span) -> Cause<'a> {
        Cause { reason, source: self.source(span) }
    }

    fn source(&self, span: Span) -> Option<Source<'a>> {
        names::located(span).map(|span| {
            let position = self.sources.position(span);
            Source {
                file: &self.sources.file(span.file).name,
                line: position.line,
                column: position.column,
            }
        })
    }
}
