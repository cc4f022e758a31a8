//! Draws a network for Graphviz: the declarations, and below them a box for each process.

mod label;
mod legend;
mod words;

use std::fmt::Write;

use tockwise_ir::{Edge, Id, Location, Process, ProcessId, Urgency};

use crate::dc::syntax;
use crate::{Output, Source};
use label::{Ink, Label};
use words::Words;

const STYLE: &str =
    "  graph [fontname=Helvetica, fontsize=14, labelloc=t, nodesep=0.4, ranksep=0.3];
  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\", fillcolor=white];
  edge [fontname=Helvetica, fontsize=10, arrowsize=0.7];
";

pub(crate) fn write(source: &Source) -> Output {
    let legend = legend::of(source).flush_left();
    let mut text = format!("digraph model {{\n{STYLE}  labeljust=l; label={legend};\n");
    for (id, process) in source.network.processes() {
        draw(&mut text, source, id, process);
    }
    text.push_str("}\n");
    let queries = source.questions.iter().map(|it| Ok(it.text.to_owned())).collect();
    Output { model: text, queries, needs_query_file: false }
}

fn draw(text: &mut String, source: &Source, id: ProcessId, process: &Process) {
    let (number, mut words) = (id.index(), Words::within(source.network, process));
    _ = writeln!(text, "\n  subgraph cluster_{number} {{");
    _ = writeln!(text, "    labeljust=c; label={};", heading(source, id, process).centred());
    _ = writeln!(text, "    style=\"rounded,filled\"; color=gray70; fillcolor=gray97;");
    for start in process.initial.iter().map(|it| it.index()) {
        let node = format!("p{number}_start{start}");
        _ = writeln!(text, "    {node} [shape=point, width=0.08, fillcolor=black, label=\"\"];");
        _ = writeln!(text, "    {node} -> p{number}_{start};");
    }
    for (index, location) in process.locations.iter().enumerate() {
        let mut label = location_label(location, &mut words);
        for (set, _) in (1..).zip(&process.must_leave).filter(|it| it.1.contains(&Id::new(index))) {
            let which =
                if process.must_leave.len() > 1 { format!(" ({set})") } else { String::new() };
            label = label.with(Ink::Remark, format!("must leave{which}"));
        }
        let fill = match location.urgency {
            Urgency::Normal => "",
            Urgency::Urgent => ", fillcolor=\"#fff0c2\"",
            Urgency::Committed | Urgency::Transient => ", fillcolor=\"#ffdcd6\"",
        };
        _ = writeln!(text, "    p{number}_{index} [label={}{fill}];", label.centred());
    }
    // The edges that one `select` or statement stands for share an arrow.
    let is_twin = |a: &Edge, b: &Edge| (a.source, a.target, a.span) == (b.source, b.target, b.span);
    for edges in process.edges.chunk_by(is_twin) {
        let [from, to] = [edges[0].source, edges[0].target].map(Id::index);
        let mut labels: Vec<_> = edges.iter().map(|it| edge_label(it, &mut words)).collect();
        labels.dedup();
        let label = Label::alternatives(labels);
        let attributes = if label.is_empty() {
            String::new()
        } else {
            format!(" [label={}]", label.flush_left())
        };
        _ = writeln!(text, "    p{number}_{from} -> p{number}_{to}{attributes};");
    }
    text.push_str("  }\n");
}

fn heading(source: &Source, id: ProcessId, process: &Process) -> Label {
    let network = source.network;
    let mut label = Label::default().with(Ink::Name, &process.name);
    if network.processes.iter().any(|other| other.priority != process.priority) {
        label = label.with(Ink::Remark, format!("priority {}", process.priority));
    }
    if let Some(component) = source.outline.and_then(|it| it.components.get(id.index())) {
        let role = match (component.is_requirement, &component.forbidden) {
            (true, Some(_)) => "what breaks the requirement",
            _ => syntax::keyword(component),
        };
        let formula = component.forbidden.iter().map(|parts| syntax::formula(parts, network));
        label = label.with(Ink::Remark, role).with_all(Ink::Small, formula);
    }
    label
}

fn location_label(location: &Location, words: &mut Words) -> Label {
    let urgency = match location.urgency {
        Urgency::Normal => "",
        Urgency::Urgent => "urgent",
        Urgency::Committed => "committed",
        Urgency::Transient => "committed, hidden",
    };
    let observables = &words.network.observables;
    let assertion = location.assertion.iter().map(|it| syntax::condition(it, observables).text);
    Label::default()
        .with(Ink::Name, &location.name)
        .with_all(Ink::Plain, assertion)
        .with(Ink::Invariant, words.guard(&location.invariant))
        .with_all(Ink::Invariant, location.rates.iter().map(|rate| words.rate(rate)))
        .with(Ink::Remark, urgency)
}

fn edge_label(edge: &Edge, words: &mut Words) -> Label {
    match edge.text.as_deref() {
        Some("") | None => Label::default()
            .with_all(Ink::Remark, &edge.note)
            .with(Ink::Guard, words.guard(&edge.guard))
            .with(Ink::Sync, words.sync(&edge.sync))
            .with(Ink::Update, words.statements(&edge.update)),
        Some(statement) => Label::default().with(Ink::Plain, statement),
    }
}
