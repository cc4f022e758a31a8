//! The time and memory that one command takes.

use std::io;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// What one exploration took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// Wall-clock time, from start to exit.
    pub seconds: f64,
    /// Peak resident memory.
    pub megabytes: f64,
    /// The symbolic states kept at the end.
    pub stored: f64,
}

impl Cost {
    /// The median of each figure, if there are any runs.
    pub fn median(runs: &[Self]) -> Option<Self> {
        let median = |figure: fn(&Self) -> f64| {
            let mut values: Vec<_> = runs.iter().map(figure).collect();
            values.sort_by(f64::total_cmp);
            let upper = *values.get(values.len() / 2)?;
            Some(upper.midpoint(values[(values.len() - 1) / 2]))
        };
        Some(Self {
            seconds: median(|run| run.seconds)?,
            megabytes: median(|run| run.megabytes)?,
            stored: median(|run| run.stored)?,
        })
    }
}

/// Runs a command that must exit with `status`. `stored` finds the number of stored states in its output.
///
/// On Linux a child's peak starts from the memory of the process that spawned it. So this process
/// stays at a few megabytes, and never reads a model itself.
pub fn measure(
    command: &mut Command,
    status: i32,
    stored: impl Fn(&str) -> Result<u64>,
) -> Result<Cost> {
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    let start = Instant::now();
    let spawned = command.spawn();
    let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let stdout = io::read_to_string(child.stdout.take().expect("stdout is piped"))?;
    let end = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(end.status.code() == Some(status), "{command:?}: {}\n{stdout}", end.status);
    Ok(Cost {
        seconds,
        megabytes: end.rusage.maxrss as f64 / 1e6,
        stored: stored(&stdout).with_context(|| format!("{command:?}"))? as f64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        let run = |seconds| Cost { seconds, megabytes: 1.0, stored: 1.0 };
        assert_eq!(Cost::median(&[9.0, 1.0, 2.0].map(run)), Some(run(2.0)));
        assert_eq!(Cost::median(&[9.0, 1.0, 2.0, 3.0].map(run)), Some(run(2.5)));
        assert_eq!(Cost::median(&[]), None);
    }
}
