//! Exploring all states of Promela models, beside Spin without partial-order reduction.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::measure::{Cost, measure};
use super::summary::Column::{Amount, Ratio};
use super::summary::{self, Figure, MEMORY, MEMORY_ON_TWO, Row, SECOND_THREAD, SPEED};
use super::summary::{geometric_mean, least};
use super::{check, find_peer, medians};
use crate::table;

/// The time of pan alone over ours on one thread, at least, in the geometric mean.
const SEARCH_SPEED: f64 = 1.5;

/// The time of Spin, gcc and pan over ours on two threads, at least, in the geometric mean.
const END_TO_END_SPEED: f64 = 3.0;

/// The peak memory of pan over ours, at least, on every model.
const MEMORY_SAVING: f64 = 3.0;

const END_TO_END: Figure = |row| Some(row.end_to_end? / row.two_threads.seconds);

/// A model, and how Spin checks it.
#[derive(Deserialize)]
pub struct Entry {
    model: PathBuf,
    partial_order: String,
    gcc_flags: String,
    pan_flags: String,
}

/// The rows of a baseline that use no partial-order reduction, with absolute paths.
pub fn entries(baseline: &Path) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = table::read(baseline)?;
    entries.retain(|entry| entry.partial_order == "no");
    ensure!(!entries.is_empty(), "{} has no row whose partial_order is `no`", baseline.display());
    for entry in &mut entries {
        entry.model = std::path::absolute(baseline.with_file_name(&entry.model))?;
        ensure!(entry.model.is_file(), "{} is not a file", entry.model.display());
    }
    Ok(entries)
}

pub fn compare(
    binary: &Path,
    entries: &[Entry],
    scratch: &Path,
    repetitions: usize,
) -> Result<String> {
    let spin = find_peer("spin");
    let mut rows = Vec::new();
    for entry in entries {
        let name = entry.model.file_stem().unwrap_or_default().to_string_lossy();
        let arguments = ["-q", "assertions", "--no-reductions"];
        let ours = |threads| check(binary, &entry.model, &arguments, threads, 0).map(Some);
        let [one, two, pan, whole] = medians(&name, repetitions, || {
            let (one, two) = (ours(1)?, ours(2)?);
            let theirs = spin.as_ref().map(|spin| run_spin(spin, entry, scratch));
            let (pan, whole) = theirs.transpose()?.unzip();
            Ok([one, two, pan, whole])
        })?;
        rows.push(Row {
            model: name.into_owned(),
            one_thread: one.context("no run")?,
            two_threads: two.context("no run")?,
            peer: pan,
            end_to_end: whole.map(|it| it.seconds),
        });
    }
    Ok(render(&rows, repetitions))
}

/// The cost of pan, and the same with the time to generate and compile it.
fn run_spin(spin: &Path, entry: &Entry, scratch: &Path) -> Result<(Cost, Cost)> {
    let build = |command: &mut Command| measure(command.current_dir(scratch), 0, |_| Ok(0));
    let generate = build(Command::new(spin).arg("-a").arg(&entry.model))?;
    let flags = entry.gcc_flags.split_whitespace();
    let compile = build(Command::new("gcc").args(flags).args(["-w", "-o", "pan", "pan.c"]))?;
    let mut pan = Command::new(scratch.join("pan"));
    pan.args(entry.pan_flags.split_whitespace()).current_dir(scratch);
    let search = measure(&mut pan, 0, stored_states)?;
    Ok((search, Cost { seconds: generate.seconds + compile.seconds + search.seconds, ..search }))
}

/// Pan exits with 0 also if it has found an error or left states out.
fn stored_states(stdout: &str) -> Result<u64> {
    for sign in ["max search depth too small", "Search not completed"] {
        ensure!(!stdout.contains(sign), "pan says: {sign}");
    }
    ensure!(stdout.lines().any(|line| line.ends_with("errors: 0")), "pan has found an error");
    let count = stdout.lines().find_map(|line| Some(line.split_once(" states, stored")?.0));
    let count: f64 = count.context("pan gives no number of states")?.trim().parse()?;
    Ok(count as u64)
}

fn render(rows: &[Row], repetitions: usize) -> String {
    let time = [
        ("pan", Amount(3, |row| Some(row.peer?.seconds))),
        ("end to end", Amount(3, |row| row.end_to_end)),
        ("1 thread", Amount(3, |row| Some(row.one_thread.seconds))),
        ("2 threads", Amount(3, |row| Some(row.two_threads.seconds))),
        ("1 against pan", Ratio(SPEED)),
        ("2 against end to end", Ratio(END_TO_END)),
        ("2 against 1", Ratio(SECOND_THREAD)),
    ];
    let targets = summary::judge(&[
        ("1 against pan, mean", SEARCH_SPEED, geometric_mean(rows, SPEED)),
        ("2 against end to end, mean", END_TO_END_SPEED, geometric_mean(rows, END_TO_END)),
        ("smaller on 1, worst", MEMORY_SAVING, least(rows, MEMORY)),
        ("smaller on 2, worst", MEMORY_SAVING, least(rows, MEMORY_ON_TWO)),
    ]);
    summary::section("Spin", &time, &targets, rows, repetitions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_search_without_errors_has_a_count() {
        let report =
            |errors| format!("depth reached 9, errors: {errors}\n 1.2e+08 states, stored\n");
        assert_eq!(stored_states(&report(0)).unwrap(), 120_000_000);
        assert!(stored_states(&report(1)).is_err());
        assert!(
            stored_states(&format!("error: max search depth too small\n{}", report(0))).is_err()
        );
    }
}
