//! `cargo xtask verify-all`: every fixture against its stated answer.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::product::{self, Answer};
use crate::table;

/// A row of `fixtures/answers.tsv`, which `fixtures/README.md` explains.
#[derive(Deserialize)]
struct Claim {
    model: String,
    options: String,
    query: String,
    expected: String,
}

/// Whether every answer was as stated.
pub fn run(binary: &Path) -> Result<bool> {
    let fixtures = product::root().join("fixtures");
    let claims: Vec<Claim> = table::read(&fixtures.join("answers.tsv"))?;
    let mut rows = vec![table::row(["", "model", "answer", "seconds", "query"])];
    let mut differences = Vec::new();
    for claim in &claims {
        let start = Instant::now();
        let output = claim.command(binary).current_dir(&fixtures).output();
        let output = output.with_context(|| format!("cannot run {}", binary.display()))?;
        let seconds = format!("{:.3}", start.elapsed().as_secs_f64());
        let (model, query) = (format!("{} {}", claim.model, claim.options), &claim.query);
        let (expected, got) = (&claim.expected, observed(&claim.expected, &output));
        let mark = if got == *expected { "ok" } else { "WRONG" };
        rows.push(table::row([mark, &model, expected, &seconds, query]));
        if got != *expected {
            differences.push(format!("{model}: {query}\n  expected {expected}, got {got}"));
        }
    }
    println!("{}", table::markdown(&rows));
    for difference in &differences {
        println!("{difference}\n");
    }
    let right = claims.len() - differences.len();
    println!("{right} of {} answers are as stated.", claims.len());
    Ok(differences.is_empty() && right > 0)
}

impl Claim {
    fn command(&self, binary: &Path) -> Command {
        let mut command = Command::new(binary);
        command.args(["check", &self.model, "--query", &self.query]);
        command.args(["--json", "--time-limit", "60"]);
        command.args(self.options.split_whitespace());
        command
    }
}

/// What a run said, in the form of `expected`.
fn observed(expected: &str, output: &Output) -> String {
    match Answer::parse(&output.stdout) {
        Ok(answer) => describe(expected, &answer, output.status.code()),
        Err(_) => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            format!("{}\n{}", output.status, complaint.trim_end())
        }
    }
}

fn describe(expected: &str, answer: &Answer, status: Option<i32>) -> String {
    let kind = expected.split(' ').next();
    match (answer.verdict.as_str(), status) {
        ("satisfied", Some(0)) if kind == Some("bounds") => {
            format!("bounds {}", answer.bounds.join(", "))
        }
        ("satisfied", Some(0)) if kind == Some("discrete") => {
            format!("discrete {}", answer.stats.discrete_states)
        }
        ("satisfied", Some(0)) | ("violated", Some(1)) => answer.verdict.clone(),
        (verdict, _) => match &answer.reason {
            Some(reason) => format!("{verdict}: {reason}"),
            None => format!("{verdict} with the wrong exit status"),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(expected: &str, result: &str, status: i32) -> String {
        let document = format!(r#"{{"version": 1, "results": [{{{result}}}]}}"#);
        let answer = Answer::parse(document.as_bytes()).unwrap();
        describe(expected, &answer, Some(status))
    }

    #[test]
    fn bounds_are_compared_with_their_strictness() {
        let result = r#""verdict": "satisfied", "bounds": ["< 125", "unbounded"]"#;
        let got = described("bounds <= 125, unbounded", result, 0);
        assert_eq!(got, "bounds < 125, unbounded");
    }

    #[test]
    fn a_verdict_counts_only_with_its_exit_status() {
        let result = r#""verdict": "violated""#;
        assert_eq!(described("violated", result, 1), "violated");
        assert_ne!(described("violated", result, 0), "violated");
    }

    #[test]
    fn an_unfinished_search_has_no_count() {
        let result = r#""verdict": "unknown", "reason": "out of time""#;
        assert_eq!(described("discrete 0", result, 3), "unknown: out of time");
    }
}
