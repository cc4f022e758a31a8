//! Single models against their stated answers.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::tally::{Finding, Tally};
use crate::product::{self, Answer};
use crate::{crossing, table};

/// A row of `fixtures/answers.tsv`, which `fixtures/README.md` explains.
#[derive(Deserialize)]
struct Claim {
    model: String,
    options: String,
    query: String,
    expected: String,
}

/// Checks every row of `answers.tsv`, and prints them.
pub fn fixtures(binary: &Path) -> Result<Tally> {
    let fixtures = product::root().join("fixtures");
    let claims: Vec<Claim> = table::read(&fixtures.join("answers.tsv"))?;
    let mut tally = Tally::new("answers of single models");
    let mut rows = vec![table::row(["", "model", "answer", "seconds", "query"])];
    for claim in &claims {
        let (mark, seconds) = tally.check(|| claim.verify(binary, &fixtures))?;
        rows.push(table::row([mark, &claim.subject(), &claim.expected, &seconds, &claim.query]));
    }
    println!("{}", table::markdown(&rows));
    Ok(tally)
}

/// Proves the crossing from each list of premises that MOBY/DC was timed on, and prints the times.
pub fn crossing_table(binary: &Path) -> Result<Tally> {
    let mut tally = Tally::new("proofs of MOBY/DC's Table 1");
    let mut rows =
        vec![table::row(["", "phase automata", "core", "seconds", "MOBY/DC at 296 MHz"])];
    for (requirement, premises, theirs) in crossing::TABLE {
        let core = crossing::core(requirement);
        let claim = Claim {
            model: crossing::AUTOMATA.to_owned(),
            options: format!("--only {premises}"),
            query: requirement.to_owned(),
            expected: format!("core {core}"),
        };
        let (mark, seconds) = tally.check(|| claim.verify(binary, product::root()))?;
        let automata = format!("{requirement},{premises}").replace(',', ", ");
        rows.push(table::row([mark, &automata, core, &seconds, theirs]));
    }
    let title = "Table 1 of the MOBY/DC paper, for all parameter values:";
    println!("{title}\n\n{}", table::markdown(&rows));
    Ok(tally)
}

impl Claim {
    /// Runs it in `folder`.
    fn verify(&self, binary: &Path, folder: &Path) -> Result<Finding> {
        let output = self.command(binary).current_dir(folder).output();
        let output = output.with_context(|| format!("cannot run {}", binary.display()))?;
        let (expected, got) = (&self.expected, observed(&self.expected, &output));
        if got == *expected {
            return Ok(Ok(()));
        }
        let (model, query) = (self.subject(), &self.query);
        Ok(Err(format!("{model}: {query}\n  expected {expected}, got {got}")))
    }

    fn subject(&self) -> String {
        format!("{} {}", self.model, self.options)
    }

    fn command(&self, binary: &Path) -> Command {
        let mut command = Command::new(binary);
        command.arg(if self.expected.starts_with("region ") { "synth" } else { "check" });
        command.args([&self.model, "--query", &self.query]);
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
        ("satisfied", Some(0)) if kind == Some("core") => format!("core {}", answer.sorted_core()),
        ("satisfied", Some(0)) if kind == Some("region") => {
            format!("region {}", sorted_region(answer.region.as_deref().unwrap_or_default()))
        }
        ("satisfied", Some(0)) | ("violated", Some(1)) => answer.verdict.clone(),
        (verdict, _) => match &answer.reason {
            Some(reason) => format!("{verdict}: {reason}"),
            None => format!("{verdict} with the wrong exit status"),
        },
    }
}

/// A region with its comparisons and its parts in alphabetical order.
fn sorted_region(region: &str) -> String {
    let sorted = |mut items: Vec<String>, operator| {
        items.sort();
        items.join(operator)
    };
    let part = |part: &str| sorted(part.split(" && ").map(str::to_owned).collect(), " && ");
    sorted(region.split(" || ").map(part).collect(), " || ")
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
    fn a_core_counts_in_any_order_but_only_if_it_is_minimal() {
        let result = r#""verdict": "satisfied", "core": ["B", "A"], "core_minimal": true"#;
        assert_eq!(described("core A B", result, 0), "core A B");
        assert_ne!(described("core A B", &result.replace("true", "false"), 0), "core A B");
    }

    #[test]
    fn a_region_counts_in_any_order() {
        let result = r#""verdict": "satisfied", "region": "c > 0 || b < 1 && a == 2""#;
        assert_eq!(described("region", result, 0), "region a == 2 && b < 1 || c > 0");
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
