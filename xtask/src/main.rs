//! Tasks for working on Tockwise: `cargo xtask --help`.
//!
//! This crate knows the product only as a command, so it builds even when the product does not.

mod bench;
mod crossing;
mod product;
mod round_trip;
mod table;
mod verify;
mod z3;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use z3::Z3;

/// Tests, fixtures and benchmarks of Tockwise
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check every fixture, study and mutant against what is stated of it
    VerifyAll(product::Choice),
    /// Run all tests, those in the documentation included
    Test {
        /// Passed on to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Run the tests of the solver against the Z3 that is fetched where the system has none
    TestZ3Wheel,
    /// Convert models with known answers, and check that they keep them
    RoundTrip(round_trip::Options),
    /// Time Tockwise beside each peer found on PATH
    Bench(bench::Options),
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether the task found all to be well.
fn run(task: Task) -> Result<bool> {
    match task {
        Task::VerifyAll(choice) => verify::run(&choice.binary()?),
        Task::Test { arguments } => {
            let mut cargo = product::cargo("test", Z3::Any)?;
            cargo.args(["--workspace", "--no-fail-fast"]);
            Ok(cargo.args(arguments).status()?.success())
        }
        Task::TestZ3Wheel => {
            let mut cargo = product::cargo("test", Z3::Wheel)?;
            Ok(cargo.args(["--package", "tockwise-smt"]).status()?.success())
        }
        Task::RoundTrip(options) => round_trip::run(&options),
        Task::Bench(options) => bench::run(&options).map(|()| true),
    }
}
