//! Model text and a query in, a verdict out.
//!
//! A text that starts with `<` is UPPAAL XML, one with a `system:` line is TChecker's, one with
//! `proctype` or `init {` is Promela, and any other is XTA.

// Each test file is a crate of its own, and uses only some of these.
#![allow(dead_code)]

pub mod engine;

use tockwise::{Diagnostic, Error, Format, Model, Monitor, Outcome, Settings, Verdict};

fn try_load(text: &str) -> Result<Model, Error> {
    let starts = |line: &str, prefix| line.trim_start().starts_with(prefix);
    let format = if starts(text, "<") {
        Format::UppaalXml
    } else if text.lines().any(|line| starts(line, "system:")) {
        Format::TChecker
    } else if text.contains("proctype") || text.contains("init {") {
        Format::Promela
    } else {
        Format::UppaalText
    };
    Model::parse("model", text, format, &[])
}

/// A model that must load.
#[track_caller]
pub fn load(text: &str) -> Model {
    match try_load(text) {
        Ok(model) => model,
        Err(error) => panic!("the model does not load:\n{error}"),
    }
}

/// The diagnostics of a model that must not load.
#[track_caller]
pub fn rejection(text: &str) -> Vec<Diagnostic> {
    match try_load(text) {
        Err(Error::Invalid { diagnostics, .. }) => diagnostics,
        Err(error) => panic!("{error}"),
        Ok(_) => panic!("the model loads"),
    }
}

/// The outcomes of queries that are checked together.
#[track_caller]
pub fn outcomes_with(model: &str, queries: &[&str], settings: &Settings) -> Vec<Outcome> {
    let mut model = load(model);
    let queries = model.queries(queries).unwrap();
    let outcomes = model.check(&queries, settings, &Monitor::default());
    outcomes.unwrap()
}

/// The outcome of one query, with its replayed trace.
#[track_caller]
pub fn outcome(model: &str, query: &str) -> Outcome {
    outcomes_with(model, &[query], &Settings::default()).remove(0)
}

/// The verdict of one query.
#[track_caller]
pub fn verdict(model: &str, query: &str) -> Verdict {
    outcome(model, query).answer.verdict
}

/// Asserts that `query` is satisfied.
#[track_caller]
pub fn holds(model: &str, query: &str) {
    assert_eq!(verdict(model, query), Verdict::Satisfied, "{query}");
}

/// Asserts that `query` is violated.
#[track_caller]
pub fn fails(model: &str, query: &str) {
    assert_eq!(verdict(model, query), Verdict::Violated, "{query}");
}

/// The reason of a query whose verdict must be `error`, and not an internal one.
#[track_caller]
pub fn error(model: &str, query: &str) -> String {
    match verdict(model, query) {
        Verdict::Error(reason) if !reason.starts_with("internal error") => reason,
        other => panic!("{query}: {other:?}"),
    }
}
