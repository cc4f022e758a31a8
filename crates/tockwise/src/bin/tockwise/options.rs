//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::error::ErrorKind;
use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand, ValueEnum};
use tockwise::{Definition, Format, Model, Runs, Settings};

use crate::convert::Convert;
use crate::crosscheck::{self, Crosscheck};
use crate::strategy::Strategy;

const EXIT_STATUS: &str = "\
Exit status:
  0  everything is satisfied
  1  something is violated
  2  bad input, or the model made an invalid evaluation
  3  something is unknown or unsupported
With several queries, 2 beats 1 beats 3.";

/// A verifier for real-time models
#[derive(Debug, Parser)]
#[command(version, after_help = EXIT_STATUS)]
pub struct Options {
    #[command(subcommand)]
    pub command: Command,
    /// Log the stages of the work to stderr; twice for details
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    pub verbose: u8,
}

impl Options {
    /// Parses the command line, or exits with a usage error.
    pub fn read() -> Self {
        let options = Self::parse();
        if let Command::Check(check) = &options.command
            && let Some(conflict) = check.strategy.conflict()
        {
            let mut command = Self::command();
            command.build();
            let check = command.find_subcommand_mut("check").expect("it was given");
            check.error(ErrorKind::ArgumentConflict, conflict).exit();
        }
        options
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Answer queries about a model
    #[command(after_help = EXIT_STATUS)]
    Check(Box<Check>),
    /// Find the parameter values for which the queries of a .dc model hold
    #[command(after_help = EXIT_STATUS)]
    Synth(Box<Questions>),
    /// Compare models of one system in several formalisms
    #[command(after_help = crosscheck::EXIT_STATUS)]
    Crosscheck(Crosscheck),
    /// Write a model and its queries in another language
    Convert(Convert),
    /// Load, type-check and warn, without exploring
    Lint(Common),
}

/// What every command takes.
#[derive(Debug, Args)]
pub struct Common {
    /// The model: UPPAAL (.xml, .xta, .ta), TChecker (.tck), Promela (.pml) or Duration Calculus (.dc)
    pub model: PathBuf,
    /// Give a constant, a macro or a parameter a value; NAME alone means NAME=1
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = definition)]
    definitions: Vec<Definition>,
    /// Constrain the parameters of a .dc model, such as 'd <= 2*t'; may be repeated
    #[arg(long = "assume", value_name = "EXPR", allow_hyphen_values = true)]
    assumptions: Vec<String>,
    /// Read the model as xml, xta, ta, tck, pml or dc, whatever its extension
    #[arg(long)]
    format: Option<String>,
    /// Write one JSON document to stdout
    #[arg(long)]
    pub json: bool,
}

impl Common {
    pub fn load(&self) -> Result<Model, tockwise::Error> {
        let format = self.format.as_deref().map(str::parse::<Format>);
        Model::load_assuming(&self.model, format.transpose()?, &self.definitions, &self.assumptions)
    }
}

/// Which queries a command takes.
#[derive(Debug, Args)]
pub struct QueryChoice {
    /// A .q file [default: the model's own queries, else the .q file beside it, else standard checks]
    pub query_file: Option<PathBuf>,
    /// A query, such as 'A[] not deadlock', Promela's 'assertions' or a requirement's name; may be repeated
    #[arg(short, long = "query", value_name = "QUERY", allow_hyphen_values = true)]
    pub queries: Vec<String>,
}

impl QueryChoice {
    pub fn is_default(&self) -> bool {
        self.query_file.is_none() && self.queries.is_empty()
    }
}

/// What `check` and `synth` both take.
#[derive(Debug, Args)]
pub struct Questions {
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub queries: QueryChoice,
    /// Use just these premises of a .dc model, in this order
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    pub only: Option<Vec<String>>,
    #[command(flatten)]
    limits: Limits,
    /// Reach every discrete state, even where that cannot change a verdict
    #[arg(long)]
    no_reductions: bool,
}

impl Questions {
    /// `defaults`, with the limits and switches given.
    pub fn settings(&self, start: Instant, defaults: Settings) -> Settings {
        self.limits.settings(start, Settings { reductions: !self.no_reductions, ..defaults })
    }
}

/// What every command takes that searches.
#[derive(Debug, Args)]
pub struct Limits {
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Stop with `unknown` this long after starting, such as 60 or 0.5
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Stop with `unknown` when states take this much, such as 200M or 2GiB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
}

impl Limits {
    /// `defaults`, with the limits given.
    pub fn settings(&self, start: Instant, defaults: Settings) -> Settings {
        let threads = self.threads.unwrap_or(defaults.threads);
        let safe_share = || tockwise::default_memory_limit(threads);
        Settings {
            threads,
            deadline: self.time_limit.and_then(|limit| start.checked_add(limit)),
            memory_limit: self.memory_limit.or_else(safe_share),
            ..defaults
        }
    }
}

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    pub questions: Questions,
    /// Count only weakly fair runs: no process is passed over for ever while it can move
    #[arg(long)]
    fair: bool,
    /// Count only runs on which time diverges
    #[arg(long)]
    non_zeno: bool,
    /// Write the results with all their traces to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Which traces to show
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    pub show_traces: Traces,
    #[command(flatten)]
    pub strategy: Strategy,
}

impl Check {
    pub fn settings(&self, start: Instant) -> Settings {
        let runs = Runs { fair: self.fair, non_zeno: self.non_zeno };
        self.questions.settings(start, Settings { runs, ..self.strategy.settings() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Traces {
    /// Counterexamples and faults; witnesses too for a lone query, and in JSON
    Auto,
    /// Every trace
    All,
    /// Verdicts only
    None,
}

pub fn definition(text: &str) -> Result<Definition, &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
    if name.is_empty() || value.is_empty() {
        return Err("expected NAME=VALUE, such as N=4, or NAME alone");
    }
    Ok(Definition { name, value })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok();
    number
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 60 or 0.5")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let size = text.parse::<ByteSize>();
    size.map(|size| size.as_u64()).map_err(|_| "expected a size, such as 200M or 2GiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_decimal_unless_they_say_otherwise() {
        assert_eq!(size("200M"), Ok(200_000_000));
        assert_eq!(size("1.5g"), Ok(1_500_000_000));
        assert_eq!(size("2GiB"), Ok(2 << 30));
        assert_eq!(size("4096"), Ok(4096));
    }
}
