//! `cargo xtask bench`: Tockwise beside its peers, on the same files in the same run.

mod dc;
mod dc_models;
mod liveness;
mod measure;
mod models;
mod peers;
mod promela;
mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::product::{self, Answer};
use crate::table;
use measure::{Cost, measure};
use peers::{PEERS, Peer};
use summary::Row;

#[derive(clap::Args)]
pub struct Options {
    /// The models to explore [default: generated ones]
    models: Vec<PathBuf>,
    /// A table of models: its `covreach` rows for `reach`, its `no` rows for `promela`
    #[arg(long, value_name = "FILE.tsv", required_if_eq("only", "promela"))]
    baseline: Option<PathBuf>,
    /// Run just this comparison [default: all but `promela`, or `reach` if models are given]
    #[arg(long, value_name = "SUITE", conflicts_with = "models")]
    only: Option<Suite>,
    /// How often to run each command; the median counts
    #[arg(long, value_name = "N", default_value = "3")]
    repetitions: NonZeroUsize,
    #[command(flatten)]
    product: product::Choice,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Exploring everything, beside tck-reach
    Reach,
    /// Finding no cycle, beside tck-liveness
    Cycles,
    /// A `-->` that holds, beside a deadlock check
    LeadsTo,
    /// The assertions of the models in `--baseline`, beside Spin
    Promela,
    /// Duration Calculus and compositional proofs, against fixed targets
    Dc,
}

pub fn run(options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let repetitions = options.repetitions.get();
    match (options.only, &options.baseline) {
        (Some(Suite::Promela), Some(baseline)) => {
            let entries = promela::entries(baseline)?;
            let binary = options.product.binary()?;
            println!("{}", promela::compare(&binary, &entries, scratch.path(), repetitions)?);
            return Ok(());
        }
        (Some(Suite::Cycles | Suite::LeadsTo | Suite::Dc), Some(_)) => {
            bail!("that suite takes no --baseline")
        }
        _ => {}
    }
    let models = choose_models(options, scratch.path())?;
    let binary = options.product.binary()?;
    let given = !options.models.is_empty() || options.baseline.is_some();
    let only = options.only.or(given.then_some(Suite::Reach));
    let wanted = |suite| only.is_none_or(|only| only == suite);
    if wanted(Suite::Reach) {
        reach(&binary, &models, repetitions)?;
    }
    if wanted(Suite::Cycles) {
        println!("{}", liveness::cycles(&binary, scratch.path(), repetitions)?);
    }
    if wanted(Suite::LeadsTo) {
        println!("{}", liveness::leads_to(&binary, repetitions)?);
    }
    if wanted(Suite::Dc) {
        println!("{}", dc::run(&binary, scratch.path(), repetitions)?);
    }
    Ok(())
}

/// Where a peer is installed, if it is.
fn find_peer(program: &str) -> Option<PathBuf> {
    let path = which::which(program).ok();
    if path.is_none() {
        eprintln!("{program} is not on PATH, so Tockwise runs alone.");
    }
    path
}

/// One `tockwise check` of one query, which must exit with `status`.
fn check(
    binary: &Path,
    model: &Path,
    arguments: &[&str],
    threads: u32,
    status: i32,
) -> Result<Cost> {
    let mut command = Command::new(binary);
    command.arg("check").arg(model).args(arguments);
    command.args(["--json", "--threads", &threads.to_string()]);
    measure(&mut command, status, |stdout| {
        Ok(Answer::parse(stdout.as_bytes())?.stats.stored_states)
    })
}

fn reach(binary: &Path, models: &[PathBuf], repetitions: usize) -> Result<()> {
    for peer in PEERS {
        let models: Vec<_> = models.iter().filter(|model| peer.reads(model)).collect();
        if models.is_empty() {
            continue;
        }
        let program = find_peer(peer.program);
        let race = Race { binary, peer, program: program.as_deref(), repetitions };
        let rows: Result<Vec<_>> = models.iter().map(|model| race.run(model)).collect();
        println!("{}", summary::render(peer, &rows?, race.repetitions));
    }
    Ok(())
}

fn choose_models(options: &Options, scratch: &Path) -> Result<Vec<PathBuf>> {
    let mut models = options.models.clone();
    if let Some(baseline) = &options.baseline {
        models.extend(baseline_models(baseline)?);
    }
    if models.is_empty() {
        return models::generate(scratch);
    }
    for model in &models {
        let name = model.display();
        ensure!(model.is_file(), "{name} is not a file");
        let known = PEERS.iter().any(|peer| peer.reads(model));
        ensure!(known, "no peer reads {name}");
    }
    Ok(models)
}

fn baseline_models(path: &Path) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Entry {
        model: PathBuf,
        best_algorithm: String,
    }

    let folder = path.parent().unwrap_or(path);
    let mut entries: Vec<Entry> = table::read(path)?;
    entries.retain(|entry| entry.best_algorithm == "covreach");
    ensure!(!entries.is_empty(), "{} has no covreach row", path.display());
    Ok(entries.iter().map(|it| folder.join(&it.model)).collect())
}

/// The median cost of each contestant that takes part. In a round each runs once.
fn medians<const N: usize>(
    name: &str,
    repetitions: usize,
    round: impl Fn() -> Result<[Option<Cost>; N]>,
) -> Result<[Option<Cost>; N]> {
    let mut rounds = Vec::new();
    for number in 1..=repetitions {
        eprintln!("{name}: round {number} of {repetitions}");
        rounds.push(round().with_context(|| name.to_owned())?);
    }
    let runs = |contestant: usize| Vec::from_iter(rounds.iter().filter_map(|it| it[contestant]));
    Ok(std::array::from_fn(|contestant| Cost::median(&runs(contestant))))
}

/// Tockwise against one peer.
struct Race<'a> {
    binary: &'a Path,
    peer: &'a Peer,
    /// Where the peer is installed, if it is.
    program: Option<&'a Path>,
    repetitions: usize,
}

impl Race<'_> {
    /// The contestants take turns, so that a change in the machine's speed meets them all.
    fn run(&self, model: &Path) -> Result<Row> {
        let name = model.file_stem().unwrap_or_default().to_string_lossy();
        let [one, two, theirs] = medians(&name, self.repetitions, || {
            let [one, two] = [self.run_ours(model, 1)?, self.run_ours(model, 2)?];
            let theirs = self.program.map(|program| (self.peer.run)(program, model));
            Ok([Some(one), Some(two), theirs.transpose()?])
        })?;
        Ok(Row {
            model: name.into_owned(),
            one_thread: one.context("no run")?,
            two_threads: two.context("no run")?,
            peer: theirs,
            end_to_end: None,
        })
    }

    fn run_ours(&self, model: &Path, threads: u32) -> Result<Cost> {
        check(self.binary, model, self.peer.our_arguments, threads, 0)
    }
}
