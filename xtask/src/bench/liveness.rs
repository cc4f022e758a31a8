//! What liveness costs on one thread: beside `tck-liveness`, and beside a deadlock check.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::measure::{Cost, measure};
use super::summary::{result, times};
use super::{check, find_peer, medians, models, peers};
use crate::{product, table};

/// The time of the faster algorithm of `tck-liveness` over ours, at least, on every model.
const CYCLE_SPEED: f64 = 15.0;

/// The time of a `-->` that holds over that of `A[] not deadlock`, at most, on every model.
const LEADS_TO_COST: f64 = 3.0;

const SATISFIED: i32 = 0;
const VIOLATED: i32 = 1;

/// Fixtures, each with a size at which a deadlock check takes about a second, and a true `-->`.
const RESPONSES: [(&str, &str, &str); 4] = [
    ("fischer/fischer.xta", "N=10", "P(1).writing --> P(1).waiting"),
    ("train-gate/train-gate.xml", "N=8", "Train(0).Appr --> Train(0).Cross"),
    ("csmacd/csmacd.xta", "N=13", "Bus.collision --> Bus.idle"),
    ("fddi/fddi.xta", "N=60", "Station(0).sync_a --> Station(0).idle_b"),
];

/// Compares searches that find no accepting cycle.
pub fn cycles(binary: &Path, scratch: &Path, repetitions: usize) -> Result<String> {
    let peer = find_peer("tck-liveness");
    let mut rows = vec![table::row([
        "model",
        "couvscc",
        "ndfs",
        "1 thread",
        "its states",
        "our states",
        "faster",
        "result",
    ])];
    for model in models::generate_without_cycles(scratch)? {
        let name = model.file_stem().unwrap_or_default().to_string_lossy();
        let arguments = ["-q", "E[]<> seen", "--no-reductions"];
        let theirs =
            |algorithm| peer.as_ref().map(|it| tck_liveness(it, algorithm, &model)).transpose();
        let [couvscc, ndfs, ours] = medians(&name, repetitions, || {
            let ours = check(binary, &model, &arguments, 1, VIOLATED)?;
            Ok([theirs("couvscc")?, theirs("ndfs")?, Some(ours)])
        })?;
        let best = couvscc.into_iter().chain(ndfs).min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let speed = ratio(best, ours);
        rows.push(table::row([
            &name,
            &seconds(couvscc),
            &seconds(ndfs),
            &seconds(ours),
            &states(best),
            &states(ours),
            &speed.map(times).unwrap_or_default(),
            result(speed.map(|speed| speed >= CYCLE_SPEED)),
        ]));
    }
    let target = format!("at least {CYCLE_SPEED}x faster than its faster algorithm");
    Ok(section("Tockwise and tck-liveness", &target, repetitions, &rows))
}

/// Compares a `-->` that holds with a deadlock check of the same model.
pub fn leads_to(binary: &Path, repetitions: usize) -> Result<String> {
    let mut rows = vec![table::row(["model", "query", "deadlock", "-->", "cost", "result"])];
    for (file, size, query) in RESPONSES {
        let (model, name) = (product::root().join("fixtures").join(file), format!("{file} {size}"));
        let run = |query| check(binary, &model, &["-D", size, "-q", query], 1, SATISFIED).map(Some);
        let [deadlock, response] =
            medians(&name, repetitions, || Ok([run("A[] not deadlock")?, run(query)?]))?;
        let cost = ratio(response, deadlock);
        rows.push(table::row([
            &name,
            query,
            &seconds(deadlock),
            &seconds(response),
            &cost.map(times).unwrap_or_default(),
            result(cost.map(|cost| cost <= LEADS_TO_COST)),
        ]));
    }
    let target =
        format!("at most {LEADS_TO_COST}x the time of `A[] not deadlock`, both on one thread");
    Ok(section("A `-->` that holds", &target, repetitions, &rows))
}

fn tck_liveness(program: &Path, algorithm: &str, model: &Path) -> Result<Cost> {
    let mut command = Command::new(program);
    command.args(["-a", algorithm, "-l", "seen"]).arg(model);
    measure(&mut command, 0, |stdout| {
        ensure!(stdout.lines().any(|line| line == "CYCLE false"), "it did not say `CYCLE false`");
        peers::tchecker_stored_states(stdout)
    })
}

fn ratio(above: Option<Cost>, below: Option<Cost>) -> Option<f64> {
    Some(above?.seconds / below?.seconds)
}

fn seconds(cost: Option<Cost>) -> String {
    cost.map(|it| format!("{:.3}", it.seconds)).unwrap_or_default()
}

fn states(cost: Option<Cost>) -> String {
    cost.map(|it| format!("{:.0}", it.stored)).unwrap_or_default()
}

fn section(title: &str, target: &str, repetitions: usize, rows: &[Vec<String>]) -> String {
    let table = table::markdown(rows);
    format!(
        "## {title}\n\nWall-clock seconds (median of {repetitions}). The target is {target}.\n\n{table}"
    )
}
