//! Random models keep their answers as `.tck`, for Tockwise and for TChecker itself.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use tockwise::{Conversion, Target, Verdict};

use crate::generate::{Promela, automata};
use crate::terms::{Family, Terms};
use crate::{answers, assert_varied, compare, convert, models, queries, seeds};

/// A model and its queries.
pub type Case = (String, Vec<String>);

const ON_DATA: [&str; 6] = [
    "E<> g == 2 && h == 1",
    "A[] g + h != 3",
    "A[] not deadlock",
    "E<> g == 1 && not deadlock",
    "sup{h != 1}: g",
    "g == 1 --> h == 1",
];

fn of_family(seed: u64, family: Family) -> Case {
    let mut terms = Terms::new(seed, family);
    let model = models::model(&mut terms);
    let mut queries = queries::queries(&mut terms, &model);
    queries.push(format!("E<> P0.l1 && !P{}.l0", model.processes.len() - 1));
    (model.to_string(), queries)
}

fn on_data(model: String, more: &[&str]) -> Case {
    (model, ON_DATA.iter().chain(more).map(|&it| it.to_owned()).collect())
}

pub const GENERATORS: [fn(u64) -> Case; 4] = [
    |seed| of_family(seed, Family::Uppaal),
    |seed| of_family(seed, Family::TChecker),
    |seed| {
        on_data(automata(&mut Rng::with_seed(seed)), &["E<> Q.s2 && g == 1", "E<> P.s2 && Q.s1"])
    },
    |seed| {
        let mut model = Promela::model(&mut Rng::with_seed(seed));
        if model.contains("clock") {
            model = model.replace("timeout", "g > h");
        }
        on_data(model, &["assertions", "end-states"])
    },
];

fn conversions(generate: fn(u64) -> Case, count: u64) -> impl Iterator<Item = (Case, Conversion)> {
    seeds(count).map(generate).filter_map(|case| {
        match convert(&case.0, &case.1, Target::TChecker) {
            Ok(conversion) => Some((case, conversion)),
            Err(message) => {
                let is_expected =
                    message.contains("priority") || !message.contains("cannot be written");
                assert!(is_expected, "{message}\n{}", case.0);
                None
            }
        }
    })
}

fn keep_their_answers(generate: fn(u64) -> Case, count: u64) {
    let compare =
        |((model, queries), conversion): (Case, _)| compare(&model, &queries, &conversion);
    let verdicts: Vec<_> = conversions(generate, count).flat_map(compare).collect();
    assert_varied(&verdicts, count as usize);
}

#[test]
fn random_uppaal_models_keep_their_answers() {
    keep_their_answers(GENERATORS[0], 200);
}

#[test]
fn random_tchecker_models_keep_their_answers() {
    keep_their_answers(GENERATORS[1], 60);
}

#[test]
fn random_automata_with_many_channels_keep_their_answers() {
    keep_their_answers(GENERATORS[2], 100);
}

#[test]
fn random_promela_models_keep_their_answers() {
    keep_their_answers(GENERATORS[3], 60);
}

/// Each query that the heading of `model` says how to ask: its labels, and what finding them means.
fn searches(model: &str) -> Vec<(&str, &str, bool)> {
    let pairs = model.lines().zip(model.lines().skip(1));
    let searches = pairs.filter_map(|(query, how)| {
        let how = how.strip_prefix("#   holds if `tck-reach -a covreach -l ")?;
        let (labels, wanted) = how.split_once("` says REACHABLE ")?;
        Some((query.strip_prefix("# ")?, labels, wanted == "true"))
    });
    searches.collect()
}

/// Each search with the verdict of its query on the original, where that is yes or no.
fn decided<'c>(model: &str, conversion: &'c Conversion) -> Vec<(&'c str, bool)> {
    let searches = searches(&conversion.model);
    let verdicts = answers(model, &searches.iter().map(|it| it.0).collect::<Vec<_>>());
    let is_found = |((_, labels, satisfies), (verdict, _)): ((_, _, bool), _)| match verdict {
        Verdict::Satisfied => Some((labels, satisfies)),
        Verdict::Violated => Some((labels, !satisfies)),
        _ => None,
    };
    searches.into_iter().zip(verdicts).filter_map(is_found).collect()
}

#[test]
fn the_labels_of_a_query_are_reachable_just_if_the_heading_says_so() {
    let mut verdicts = Vec::new();
    for ((model, _), conversion) in GENERATORS.into_iter().flat_map(|it| conversions(it, 50)) {
        let searches = decided(&model, &conversion);
        let asked: Vec<_> =
            searches.iter().map(|it| format!("E<> {}", it.0.replace(',', " && "))).collect();
        for ((labels, is_found), (verdict, _)) in
            searches.iter().zip(answers(&conversion.model, &asked))
        {
            let wrong = if *is_found { Verdict::Violated } else { Verdict::Satisfied };
            assert_ne!(verdict, wrong, "{labels}\n{model}\n{}", conversion.model);
            verdicts.push(Some(verdict));
        }
    }
    assert_varied(&verdicts, 100);
}

/// TChecker runs an update before it tests the clocks of the guard, and has no disabling stores.
fn stop(model: &str) -> &'static str {
    match answers(model, &["A[] true"])[0].0 {
        Verdict::Error(_) => "stops at a fault that the model has",
        _ => "stops at a move that does not exist",
    }
}

#[test]
#[ignore = "needs TChecker's tck-reach, and timeout, on PATH"]
fn tck_reach_gives_the_answers_of_the_originals() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (family, generate) in GENERATORS.into_iter().enumerate() {
        let mut counts = BTreeMap::<_, u32>::new();
        for ((model, _), conversion) in conversions(generate, 100) {
            std::fs::write(&file, &conversion.model).unwrap();
            for (labels, is_found) in decided(&model, &conversion) {
                let mut command = Command::new("timeout");
                command.args(["1", "tck-reach", "-a", "covreach", "-l", labels]).arg(file.path());
                let output = command.output().unwrap();
                let [stdout, stderr] =
                    [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
                let outcome = match output.status.code() {
                    _ if stdout.contains(&format!("REACHABLE {is_found}")) => "agrees",
                    Some(124) => "does not end",
                    _ if stderr.contains("diagonal") => "has differences of clocks",
                    _ if stderr.contains("should not have guards") && family == 1 => {
                        "has weak guards"
                    }
                    _ if stderr.contains("Synchronization already") && family == 1 => {
                        "repeats a sync"
                    }
                    _ if stderr.contains("annot") && stderr.contains("compute") => {
                        "finds no clock bounds"
                    }
                    None | Some(136) => stop(&model),
                    _ if stderr.contains("out-of-bounds") => stop(&model),
                    _ => panic!("{labels}: {stdout}{stderr}\n{model}\n{}", conversion.model),
                };
                *counts.entry(outcome).or_default() += 1;
            }
        }
        println!("generator {family}: {counts:?}");
        assert!(counts["agrees"] > 20);
    }
}
