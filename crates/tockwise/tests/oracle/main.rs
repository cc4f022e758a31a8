//! Compares the engine with a region graph, on seeded random models and every kind of query.
//!
//! The oracle shares nothing with the engine: it steps single states with the audit's interpreter.
//! `TOCKWISE_SEEDS=1000..50000` tries other models, or more of them.

mod case;
mod digraph;
mod extremes;
mod graph;
mod judge;
mod models;
mod paths;
mod queries;
mod region;
mod sketch;
mod terms;
mod trial;
mod truth;
mod words;

use std::ops::Range;

use tockwise::Verdict;

use crate::case::Case;
use crate::terms::Family;

const MOST_FAILURES: usize = 5;

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("TOCKWISE_SEEDS").ok()?;
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("TOCKWISE_SEEDS is END or FIRST..END");
    Some(number(first)..number(end))
}

fn compare(family: Family, seeds: Range<u64>) {
    let mut failures = 0;
    let mut verdicts = Vec::new();
    for seed in chosen_seeds().unwrap_or(seeds) {
        match Case::random(seed, family).run() {
            Ok(right) => verdicts.extend(right),
            Err(failure) => {
                println!("seed {seed}: {}", failure.shrink());
                failures += 1;
            }
        }
        if failures == MOST_FAILURES {
            break;
        }
    }
    assert_eq!(failures, 0, "the engine and the oracle disagree");
    if chosen_seeds().is_none() {
        assert_varied(&verdicts);
    }
}

/// Agreement would say little if the models were passed over, or all gave one answer.
fn assert_varied(verdicts: &[(usize, Verdict)]) {
    let count =
        |query, verdict| verdicts.iter().filter(|it| it.0 == query && it.1 == verdict).count();
    for query in 0..queries::DECIDED {
        let counts = [Verdict::Satisfied, Verdict::Violated].map(|verdict| count(query, verdict));
        assert!(counts.iter().all(|&it| it >= 10), "query {query}: {counts:?}");
    }
    assert!(verdicts.iter().any(|it| matches!(it.1, Verdict::Error(_))));
}

#[test]
fn random_uppaal_models_get_the_verdicts_of_their_region_graphs() {
    compare(Family::Uppaal, 0..200);
}

#[test]
fn random_tchecker_models_get_the_verdicts_of_their_region_graphs() {
    compare(Family::TChecker, 0..100);
}

#[test]
fn a_longer_unit_of_time_changes_no_verdict() {
    compare(Family::Stretched, 1000..1060);
}

#[test]
fn with_stopwatches_no_run_of_whole_delays_is_denied() {
    compare(Family::Stopwatches, 2000..2040);
}
