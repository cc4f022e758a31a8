//! Building the `tockwise` binary and reading its answers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::z3::Z3;

/// The top of the repository.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask lies in the workspace")
}

/// A subcommand of the cargo that runs this task, at the top of the repository and with a Z3 to link.
pub fn cargo(subcommand: &str, z3: Z3) -> Result<Command> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root()).arg(subcommand);
    z3.provide(&mut cargo)?;
    Ok(cargo)
}

/// Which binary a task runs.
#[derive(clap::Args)]
pub struct Choice {
    /// Run this binary instead of making a release build
    #[arg(long, value_name = "FILE")]
    bin: Option<PathBuf>,
}

impl Choice {
    pub fn binary(&self) -> Result<PathBuf> {
        match &self.bin {
            Some(path) => which::which(path).with_context(|| format!("{}", path.display())),
            None => build_release(),
        }
    }
}

/// Asks cargo where the binary went, since configuration can move the target directory.
fn build_release() -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    let build = cargo("build", Z3::Any)?
        .args(["--release", "--bin", "tockwise"])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(build.status.success(), "the release build failed");
    let mut messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Message>();
    let binary = messages.find_map(|message| message.ok()?.executable);
    binary.context("cargo built no binary")
}

/// One result of `check --json`.
#[derive(Deserialize)]
pub struct Answer {
    pub verdict: String,
    pub reason: Option<String>,
    #[serde(default)]
    pub bounds: Vec<String>,
    pub region: Option<String>,
    pub core: Option<Vec<String>>,
    #[serde(default)]
    pub core_minimal: bool,
    #[serde(default)]
    pub stats: Statistics,
}

#[derive(Default, Deserialize)]
pub struct Statistics {
    pub discrete_states: u64,
    pub stored_states: u64,
}

impl Answer {
    /// The names in its core, with a remark unless that is minimal.
    pub fn sorted_core(&self) -> String {
        let mut names = self.core.clone().unwrap_or_default();
        names.sort();
        names.extend((!self.core_minimal).then(|| "(not minimal)".to_owned()));
        names.join(" ")
    }

    /// Reads the output of a check of one query.
    pub fn parse(stdout: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            results: [Answer; 1],
        }

        let Document { results: [answer] } =
            serde_json::from_slice(stdout).context("the output is not one result in JSON")?;
        Ok(answer)
    }
}
