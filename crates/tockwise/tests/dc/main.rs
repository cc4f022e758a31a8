//! Phase automata and Duration Calculus: model text in, verdict, core or region out.

mod direct;
mod language;
mod mistakes;
mod proofs;
mod random;

use std::time::{Duration, Instant};

use tockwise::ir::Regions;
use tockwise::{Definition, Format, Model, Monitor, Outcome, Settings, Verdict};

#[track_caller]
fn load(text: &str, definitions: &[Definition]) -> Model {
    let model = Model::parse("model.dc", text, Format::DurationCalculus, definitions);
    model.unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn settings() -> Settings {
    Settings { deadline: Some(Instant::now() + Duration::from_secs(60)), ..Settings::default() }
}

#[track_caller]
fn check(model: &mut Model, query: &str) -> Outcome {
    let queries = model.queries([query]).unwrap();
    model.check(&queries, &settings(), &Monitor::default()).unwrap().remove(0)
}

#[track_caller]
fn synth(model: &mut Model, query: &str) -> Outcome {
    let queries = model.queries([query]).unwrap();
    model.synth(&queries, &settings(), &Monitor::default()).unwrap().remove(0)
}

fn verdict(holds: bool) -> Verdict {
    if holds { Verdict::Satisfied } else { Verdict::Violated }
}

#[track_caller]
fn decides(text: &str, query: &str, holds: bool) {
    let answer = check(&mut load(text, &[]), query).answer;
    assert_eq!(answer.verdict, verdict(holds), "{query} on {text}");
}

/// The exact region in which `query` holds.
#[track_caller]
fn region(text: &str, query: &str) -> String {
    let Outcome { answer, network, .. } = synth(&mut load(text, &[]), query);
    match answer.findings.regions {
        Some(Regions::Exact(region)) => region.display(&network.parameters).to_string(),
        _ => panic!("{query} on {text}: {:?}", answer.verdict),
    }
}
