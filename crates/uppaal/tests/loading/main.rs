//! What models turn into, and what is said of faulty ones.

mod faults;
mod lowering;

use tockwise_ir::*;
use tockwise_query::{Definition, Model};
use tockwise_uppaal::{load_text, load_xml};

const IDLE: &str = "process Idle() { state a; init a; } system Idle;";

fn load_with(
    text: &str,
    definitions: &[(&str, &str)],
) -> (Sources, Result<Model, Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let file = sources.add("model", text);
    let definitions: Vec<_> = definitions
        .iter()
        .map(|&(name, value)| Definition { name: name.into(), value: value.into() })
        .collect();
    let load = if text.contains("<nta") { load_xml } else { load_text };
    let loaded = load(&sources, file, &definitions);
    (sources, loaded)
}

fn network(text: &str) -> Network {
    let model = load_with(text, &[]).1.unwrap();
    assert_eq!(model.diagnostics, []);
    model.network
}

/// `declarations` and one process with one edge.
fn with_edge(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations} process P() {{ state a; init a; trans a -> a {{ {labels} }}; }} system P;"
    )
}

fn diagnostics(text: &str) -> Vec<Diagnostic> {
    load_with(text, &[]).1.map_or_else(|errors| errors, |model| model.diagnostics)
}

/// Asserts that `text` gets just one diagnostic, which underlines `blamed` and says `message`.
fn assert_says(text: &str, severity: Severity, blamed: &str, message: &str) {
    let found = diagnostics(text);
    let [only] = &found[..] else {
        panic!("{text}: {found:?}");
    };
    assert!(format!("{} {:?}", only.message, only.help).contains(message), "{text}: {only:?}");
    assert_eq!((only.severity, &text[only.span.unwrap().range()]), (severity, blamed), "{text}");
}

fn initial(network: &Network, name: &str) -> i32 {
    network.slots.iter().find(|slot| slot.name == name).unwrap().initial
}

fn xml(declarations: &str, template: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<nta><declaration>{declarations}</declaration>\n<template><name>P</name>\
         <location id=\"id0\"><name>Start</name></location><location id=\"id1\"/><init ref=\"id0\"/>\n{template}\
         </template><system>system P;</system></nta>"
    )
}

fn transition(source: &str, target: &str, kind: &str, label: &str) -> String {
    format!(
        "<transition><source ref=\"{source}\"/><target ref=\"{target}\"/><label kind=\"{kind}\">{label}</label></transition>"
    )
}
