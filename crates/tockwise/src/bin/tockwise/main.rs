//! The `tockwise` command.

mod check;
mod convert;
mod crosscheck;
mod lint;
mod options;
mod output;
mod output_file;
mod status;
mod strategy;
mod watch;

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use tracing::Level;

use options::{Command, Options};
use status::Status;

fn main() -> ExitCode {
    let start = Instant::now();
    let options = Options::read();
    start_logging(options.verbose);
    let (result, common) = match &options.command {
        Command::Check(check) => (check::run(check, start), &check.questions.common),
        Command::Synth(questions) => (check::synth(questions, start), &questions.common),
        Command::Convert(convert) => (convert::run(convert), &convert.common),
        Command::Crosscheck(study) => return crosscheck::run(study, start).into(),
        Command::Lint(common) => (lint::run(common), common),
    };
    let status = result.unwrap_or_else(|error| fail(error, common.json));
    status.into()
}

fn fail(error: tockwise::Error, json: bool) -> Status {
    let status = Status::from(&error);
    let (sources, diagnostics) = output::explain(error);
    output::diagnose(&sources, &diagnostics);
    if json {
        return status.max(output::json_without_results());
    }
    status
}

fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => Level::INFO,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .init();
}
