//! The writers of other languages. `TOCKWISE_MODELS=5000` tries more random models.

mod dc;
mod dot;
mod programs;
mod promela;
mod promela_random;
mod tck;
mod tck_random;
mod uppaal;
mod uppaal_random;

#[path = "../passes/generate.rs"]
mod generate;
#[path = "../oracle/models.rs"]
mod models;
#[path = "../oracle/queries.rs"]
#[allow(dead_code)]
mod queries;
#[path = "../oracle/region.rs"]
#[allow(dead_code)]
mod region;
#[path = "../oracle/sketch.rs"]
#[allow(dead_code)]
mod sketch;
#[path = "../oracle/terms.rs"]
#[allow(dead_code)]
mod terms;

use std::ops::Range;

use tockwise::ir::Extreme;
use tockwise::{Conversion, Error, Format, Model, Monitor, Settings, Target, Verdict};

type Answer = (Verdict, Vec<Extreme>);

fn seeds(by_default: u64) -> Range<u64> {
    0..std::env::var("TOCKWISE_MODELS").map_or(by_default, |it| it.parse().unwrap())
}

#[track_caller]
fn load(text: &str) -> Model {
    let format = match text {
        _ if text.starts_with("<?xml") => Format::UppaalXml,
        _ if text.lines().any(|line| line.starts_with("system:")) => Format::TChecker,
        _ if text.contains("observable") => Format::DurationCalculus,
        _ if text.contains("proctype") => Format::Promela,
        _ => Format::UppaalText,
    };
    Model::parse("model", text, format, &[]).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// The conversion, or the message that refuses it.
#[track_caller]
fn convert(text: &str, queries: &[impl AsRef<str>], target: Target) -> Result<Conversion, String> {
    let mut model = load(text);
    let queries = model.queries(queries).unwrap();
    model.convert(target, &queries).map_err(|error| match error {
        Error::Invalid { mut diagnostics, .. } => diagnostics.remove(0).message,
        other => panic!("{other}"),
    })
}

#[track_caller]
fn answers_under(text: &str, queries: &[impl AsRef<str>], settings: &Settings) -> Vec<Answer> {
    let mut model = load(text);
    let queries = model.queries(queries).unwrap();
    let outcomes = model.check(&queries, settings, &Monitor::default()).unwrap();
    outcomes.into_iter().map(|it| (it.answer.verdict, it.answer.extremes)).collect()
}

#[track_caller]
fn answers(text: &str, queries: &[impl AsRef<str>]) -> Vec<Answer> {
    // The bound of a clock that is copied can take very long to find.
    answers_under(text, queries, &Settings { budget: Some(100_000), ..Settings::default() })
}

/// Asserts that each query that `conversion` carries has kept its answer, and gives the verdicts.
#[track_caller]
fn compare(
    text: &str,
    queries: &[impl AsRef<str>],
    conversion: &Conversion,
) -> Vec<Option<Verdict>> {
    let carried: Vec<_> = conversion.queries.iter().flatten().collect();
    let mut after = answers(&conversion.model, &carried).into_iter();
    let verdict = |((query, written), before): ((&str, &Result<String, _>), Answer)| {
        let (written, after) = (written.as_ref().ok()?, after.next().unwrap());
        let is_kept = match (&before.0, &after.0) {
            (Verdict::Error(_), Verdict::Error(reason)) => !reason.contains("internal"),
            // A bad index is a failed assertion to Promela, and an error to any other language.
            (Verdict::Violated, Verdict::Error(_)) => query == "assertions",
            (Verdict::Unknown(_), _) | (_, Verdict::Unknown(_)) => true,
            // The output may have a constant where the model has a variable, and so ask less.
            (Verdict::Unsupported(_), _) => true,
            _ => before == after,
        };
        assert!(is_kept, "{query}: {before:?}\n{text}\n{written}: {after:?}\n{}", conversion.model);
        Some(before.0)
    };
    let pairs = queries.iter().map(AsRef::as_ref).zip(&conversion.queries);
    pairs.zip(answers(text, queries)).map(verdict).collect()
}

/// Asserts that each query is carried, with this verdict before and after, and gives the output.
#[track_caller]
fn keeps(text: &str, target: Target, expected: &[(&str, bool)]) -> String {
    let queries: Vec<_> = expected.iter().map(|it| it.0).collect();
    let conversion = convert(text, &queries, target).unwrap();
    let verdict = |holds| Some(if holds { Verdict::Satisfied } else { Verdict::Violated });
    let expected: Vec<_> = expected.iter().map(|it| verdict(it.1)).collect();
    assert_eq!(compare(text, &queries, &conversion), expected, "{:?}", conversion.queries);
    conversion.model
}

#[track_caller]
fn refuses(text: &str, target: Target, construct: &str) {
    let message = convert(text, &[""; 0], target).expect_err("it converts");
    assert!(message.starts_with(construct), "{message}");
}

/// Agreement would say little if few queries were carried, or all had one answer.
#[track_caller]
fn assert_varied(verdicts: &[Option<Verdict>], least: usize) {
    let counts = [Verdict::Satisfied, Verdict::Violated]
        .map(|wanted| verdicts.iter().flatten().filter(|&it| *it == wanted).count());
    println!("{counts:?} of {} are satisfied and violated", verdicts.len());
    assert!(counts.iter().all(|&it| it >= least), "{counts:?}");
}
