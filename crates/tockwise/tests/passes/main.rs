//! Statement merging and dead-variable reset leave fewer states, and change no verdict.

mod generate;
mod merging;
mod random;
mod resetting;

use std::time::{Duration, Instant};

use tockwise::{Answer, Format, Model, Monitor, Run, Runs, Settings, Verdict};

const FAIR: Runs = Runs { fair: true, non_zeno: false };

/// The answers without reductions and with them.
#[track_caller]
fn answers(text: &str, query: &str, runs: Runs) -> [Answer<Run>; 2] {
    let settings = |reductions| Settings { reductions, runs, ..Settings::default() };
    answers_under(text, query, [false, true].map(settings))
}

#[track_caller]
fn answers_under(text: &str, query: &str, settings: [Settings; 2]) -> [Answer<Run>; 2] {
    let format = match text {
        _ if text.contains("proctype") => Format::Promela,
        _ if text.starts_with("system:") => Format::TChecker,
        _ => Format::UppaalText,
    };
    let mut model =
        Model::parse("model", text, format, &[]).unwrap_or_else(|it| panic!("{text}\n{it}"));
    let queries = model.queries([query]).unwrap();
    settings.map(|settings| {
        let deadline = Some(Instant::now() + Duration::from_secs(20));
        let settings = Settings { deadline, ..settings };
        model.check(&queries, &settings, &Monitor::default()).unwrap().remove(0).answer
    })
}

/// Asserts whether `query` holds over `runs`, with and without reductions.
#[track_caller]
fn decides_over(runs: Runs, model: &str, query: &str, holds: bool) {
    let expected = if holds { Verdict::Satisfied } else { Verdict::Violated };
    let verdicts = answers(model, query, runs).map(|answer| answer.verdict);
    assert_eq!(verdicts, [expected.clone(), expected], "{query} on {model}");
}

#[track_caller]
fn decides(model: &str, query: &str, holds: bool) {
    decides_over(Runs::default(), model, query, holds);
}

/// The discrete states that it takes to prove `query`, without reductions and with them.
#[track_caller]
fn states(model: &str, query: &str) -> [u64; 2] {
    answers(model, query, Runs::default()).map(|answer| {
        assert_eq!(answer.verdict, Verdict::Satisfied, "{query}");
        answer.statistics.discrete_states
    })
}
