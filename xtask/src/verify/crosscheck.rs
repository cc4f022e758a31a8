//! Running `tockwise crosscheck` on a study of the fixtures, and reading its report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::tally::Finding;

/// The name of a study's file in its folder.
pub const STUDY: &str = "study.toml";

/// A study, and the binary to check it with.
pub struct Study<'a> {
    pub binary: &'a Path,
    pub folder: &'a Path,
}

impl Study<'_> {
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The report with these options, if it has `status` and the exit status that goes with it.
    pub fn crosscheck(&self, options: &[String], status: &str) -> Result<Finding<Report>> {
        let output = Command::new(self.binary)
            .current_dir(self.folder)
            .args(["crosscheck", STUDY, "--json", "--time-limit", "60"])
            .args(options)
            .output()
            .with_context(|| format!("cannot run {}", self.binary.display()))?;
        let code = i32::from(status != "agree");
        let got = match serde_json::from_slice::<Report>(&output.stdout) {
            Ok(report) if report.status == status && output.status.code() == Some(code) => {
                return Ok(Ok(report));
            }
            Ok(report) => format!("`{}`", report.status),
            Err(error) => format!("no report ({error})"),
        };
        let complaint = String::from_utf8_lossy(&output.stderr);
        let message = format!("expected `{status}`, got {got} and {}\n{complaint}", output.status);
        Ok(Err(message.trim_end().to_owned()))
    }
}

/// What is needed here of the document that `docs/studies.md` describes.
#[derive(Deserialize)]
pub struct Report {
    status: String,
    pub models: Vec<Model>,
    pub points: Vec<Point>,
    #[serde(default)]
    proofs: Vec<Proof>,
}

#[derive(Deserialize)]
pub struct Model {
    pub name: String,
    pub file: String,
}

#[derive(Deserialize)]
pub struct Point {
    #[serde(default)]
    properties: Vec<Question>,
    #[serde(default)]
    pub words: Vec<Question>,
    valuations: Option<Search>,
    samples: Option<Search>,
    pub difference: Option<Difference>,
}

#[derive(Deserialize)]
struct Search {
    status: String,
}

/// A property or a word, and what each model says to it.
#[derive(Deserialize)]
pub struct Question {
    name: String,
    status: String,
    results: BTreeMap<String, Reply>,
}

#[derive(Deserialize)]
struct Reply {
    verdict: String,
}

#[derive(Deserialize)]
struct Proof {
    name: String,
    status: String,
}

#[derive(Deserialize)]
pub struct Difference {
    pub word: String,
    pub allowed_by: Vec<String>,
    pub refused_by: Vec<String>,
}

impl Point {
    /// Whether a search found a difference without help from the study's own words.
    pub fn differs_unaided(&self) -> bool {
        [&self.valuations, &self.samples].into_iter().flatten().any(|it| it.status == "differ")
    }
}

impl Question {
    /// The models that gave `verdict`.
    pub fn models_with(&self, verdict: &str) -> Vec<String> {
        let replies = self.results.iter().filter(|(_, reply)| reply.verdict == verdict);
        replies.map(|(model, _)| model.clone()).collect()
    }
}

impl Report {
    /// How much a report of agreement covers.
    pub fn extent(&self) -> String {
        let properties = self.points.first().map_or(0, |point| point.properties.len());
        let grid = match self.points.len() {
            1 => String::new(),
            points => format!(" at {points} points"),
        };
        format!("{} models agree on {properties} properties{grid}", self.models.len())
    }

    /// The properties on which the models part somewhere on the grid, or whose proof fails.
    pub fn disputed(&self) -> Finding<BTreeSet<&str>> {
        let properties = self.points.iter().flat_map(|point| &point.properties);
        let properties = properties.map(|property| (&property.name, &property.status));
        let proofs = self.proofs.iter().map(|proof| (&proof.name, &proof.status));
        let mut disputed = BTreeSet::new();
        for (name, status) in properties.chain(proofs) {
            match status.as_str() {
                "agree" => {}
                "differ" | "unexpected" => _ = disputed.insert(name.as_str()),
                _ => return Err(format!("{name} gave `{status}`")),
            }
        }
        Ok(disputed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(property: &str, proof: &str) -> Report {
        let document = format!(
            r#"{{"status": "differ", "models": [],
                 "points": [{{"properties": [{{"name": "A", "status": "{property}", "results": {{}}}}]}}],
                 "proofs": [{{"name": "B", "status": "{proof}"}}]}}"#
        );
        serde_json::from_str(&document).unwrap()
    }

    #[test]
    fn a_failed_proof_is_a_changed_verdict() {
        assert_eq!(report("agree", "unexpected").disputed(), Ok(["B"].into()));
    }

    #[test]
    fn an_unsettled_property_is_neither_changed_nor_unchanged() {
        assert!(report("unknown", "agree").disputed().is_err());
    }
}
