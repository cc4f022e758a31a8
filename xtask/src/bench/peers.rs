//! The checkers that Tockwise is compared with. Another takes one more entry in [`PEERS`].

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::measure::{Cost, measure};

/// Another checker, a job that both can do, and how much better Tockwise means to do it.
pub struct Peer {
    /// Its name on PATH.
    pub program: &'static str,
    /// The extension of the models that it reads.
    extension: &'static str,
    /// What makes `tockwise check` do the same job.
    pub our_arguments: &'static [&'static str],
    /// Does the job once, given the program and a model.
    pub run: fn(&Path, &Path) -> Result<Cost>,
    pub targets: Targets,
}

/// The least ratios aimed for.
pub struct Targets {
    /// Its time over ours on one thread, in the geometric mean.
    pub mean_speed: f64,
    /// The same on every model.
    pub least_speed: f64,
    /// Our time on one thread over ours on two, in the geometric mean.
    pub second_thread: f64,
    /// Its peak memory over ours, on every model.
    pub memory: f64,
}

pub const PEERS: &[Peer] = &[Peer {
    program: "tck-reach",
    extension: "tck",
    our_arguments: &["-q", "A[] true", "--no-reductions"],
    run: tck_reach,
    targets: Targets { mean_speed: 15.0, least_speed: 8.0, second_thread: 1.6, memory: 3.0 },
}];

impl Peer {
    pub fn reads(&self, model: &Path) -> bool {
        let extension = model.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case(self.extension)
    }
}

/// With no label to look for, it explores everything.
fn tck_reach(program: &Path, model: &Path) -> Result<Cost> {
    let mut command = Command::new(program);
    command.args(["-a", "covreach", "-s", "bfs"]).arg(model);
    measure(&mut command, 0, tchecker_stored_states)
}

pub fn tchecker_stored_states(stdout: &str) -> Result<u64> {
    let mut lines = stdout.lines();
    let count = lines.find_map(|line| line.strip_prefix("STORED_STATES "));
    Ok(count.context("no STORED_STATES in the output")?.parse()?)
}
