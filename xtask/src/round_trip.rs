//! `cargo xtask round-trip`: converted models against the known answers of their originals.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::product::{self, Answer};
use crate::table;

#[derive(clap::Args)]
pub struct Options {
    /// Folders of models, each with an expected.tsv of model, query, options, expected and size
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The extensions to convert to
    #[arg(long, required = true, value_name = "EXTENSION,…", value_delimiter = ',')]
    to: Vec<String>,
    /// Put up with refusals whose message has this text; may be repeated, and '' allows all
    #[arg(long, value_name = "TEXT")]
    may_refuse: Vec<String>,
    /// Take only `E<>` and `A[]` queries without `deadlock`
    #[arg(long)]
    reachability: bool,
    /// Ask the queries as the rows write them, and not as they were translated
    #[arg(long)]
    untranslated: bool,
    /// Take only the models whose path has this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// The time limit for all queries on one model
    #[arg(long, default_value = "60")]
    seconds: String,
    #[command(flatten)]
    binary: product::Choice,
}

#[derive(Deserialize)]
struct Row {
    model: String,
    query: String,
    #[serde(default)]
    options: String,
    /// `true`, `false`, `bounds …`, or `loads` for a model without a query. Others are passed over.
    expected: String,
    size: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Outcome {
    Kept,
    /// The original is beyond Tockwise, or is invalid.
    Unreadable,
    /// As `--may-refuse` allows.
    Excused,
    Refused,
    Changed,
}

/// Whether every row kept its answer, or was excused.
pub fn run(options: &Options) -> Result<bool> {
    let (binary, scratch) = (options.binary.binary()?, tempfile::tempdir()?);
    let mut is_well = true;
    for extension in &options.to {
        let converted = scratch.path().join(format!("converted.{extension}"));
        let mut counts = BTreeMap::new();
        for folder in &options.folders {
            for rows in groups(folder, options)?.values() {
                let trip = Trip { binary: &binary, folder, converted: &converted, options, rows };
                for (row, (outcome, detail)) in rows.iter().zip(trip.outcomes()?) {
                    *counts.entry(outcome).or_insert(0) += 1;
                    if outcome >= Outcome::Refused {
                        println!("{outcome:?}\t{}\t{}\t{detail}", row.model, row.query);
                    }
                }
            }
        }
        let tally = |(outcome, count)| format!("{count} {outcome:?}").to_lowercase();
        println!("{extension}: {}", counts.iter().map(tally).collect::<Vec<_>>().join(", "));
        is_well &= counts.contains_key(&Outcome::Kept);
        is_well &= counts.keys().all(|&outcome| outcome < Outcome::Refused);
    }
    Ok(is_well)
}

/// The rows to take, by their model, their options and whether they have a query.
fn groups(folder: &Path, options: &Options) -> Result<BTreeMap<(String, String, bool), Vec<Row>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in table::read::<Row>(&folder.join("expected.tsv"))? {
        let kind = row.expected.split(' ').next().unwrap_or_default();
        let is_reachability = ["E<>", "A[]"].iter().any(|it| row.query.starts_with(it))
            && !row.query.contains("deadlock");
        let is_asked = ["true", "false", "bounds"].contains(&kind)
            && (is_reachability || !options.reachability);
        if (is_asked || kind == "loads") && row.size == "small" && row.model.contains(&options.only)
        {
            groups.entry((row.model.clone(), row.options.clone(), is_asked)).or_default().push(row);
        }
    }
    Ok(groups)
}

/// One conversion, with all the queries that are asked of one model under the same options.
struct Trip<'a> {
    binary: &'a Path,
    folder: &'a Path,
    converted: &'a Path,
    options: &'a Options,
    rows: &'a [Row],
}

#[derive(Default, Deserialize)]
struct Document {
    results: Vec<Answer>,
    #[serde(default)]
    queries: Vec<Translation>,
}

#[derive(Deserialize)]
struct Translation {
    written: Option<String>,
    reason: Option<String>,
}

impl Trip<'_> {
    /// What became of each row, with what there is to say about it.
    fn outcomes(&self) -> Result<Vec<(Outcome, String)>> {
        let has_queries = self.rows[0].expected != "loads";
        let queries = self.rows.iter().filter(|_| has_queries).map(|row| row.query.as_str());
        let mut command = self.on_original("convert", queries);
        let conversion = output(command.args(self.row_options().0).arg("-o").arg(self.converted))?;
        let translations = document(&conversion).queries;
        if translations.is_empty() {
            return Ok(vec![self.failure(&conversion)?; self.rows.len()]);
        }
        if !has_queries {
            return Ok(vec![self.reload(&translations)?; self.rows.len()]);
        }
        let mut command = self.command("check", self.converted);
        for (row, translation) in self.rows.iter().zip(&translations) {
            let written = translation.written.as_ref();
            let asked = written.map(|it| if self.options.untranslated { &row.query } else { it });
            command.args(asked.map(|query| format!("--query={query}")));
        }
        let check = output(command.args(self.row_options().1))?;
        let mut answers = document(&check).results.into_iter();
        let outcome = |(row, translation): (&Row, &Translation)| match &translation.reason {
            Some(reason) => Ok(self.refusal(reason.clone())),
            None => match answers.next() {
                Some(answer) => self.compare(row, &answer),
                None => Ok((Outcome::Changed, complaint(&check))),
            },
        };
        self.rows.iter().zip(&translations).map(outcome).collect()
    }

    /// Why nothing was written.
    fn failure(&self, conversion: &Output) -> Result<(Outcome, String)> {
        let message = complaint(conversion);
        Ok(match conversion.status.code() {
            Some(3) if message.contains("cannot be written for") => self.refusal(message),
            Some(2 | 3) if !self.is_readable()? => (Outcome::Unreadable, message),
            _ => (Outcome::Changed, message),
        })
    }

    fn is_readable(&self) -> Result<bool> {
        let mut command = self.on_original("check", ["E<> true"]);
        Ok(output(command.args(self.row_options().0))?.status.success())
    }

    fn refusal(&self, message: String) -> (Outcome, String) {
        let is_excused = self.options.may_refuse.iter().any(|text| message.contains(text));
        (if is_excused { Outcome::Excused } else { Outcome::Refused }, message)
    }

    /// Whether the output is as sound as the original, with as many queries as were carried over.
    fn reload(&self, translations: &[Translation]) -> Result<(Outcome, String)> {
        let check_for =
            |seconds| output(self.command("check", self.converted).args(["--time-limit", seconds]));
        // No search is wanted, but a large output needs time to load.
        let mut check = check_for("0")?;
        for seconds in ["5", &self.options.seconds] {
            if String::from_utf8_lossy(&check.stdout).contains("while loading") {
                check = check_for(seconds)?;
            }
        }
        let answers = document(&check).results;
        let carried = translations.iter().filter(|it| it.written.is_some()).count();
        let is_sound = !String::from_utf8_lossy(&check.stderr).lines().any(is_complaint) || {
            let original = output(&mut self.on_original("check", ["E<> true"]))?;
            complaint(&original) == complaint(&check)
        };
        let is_complete = if carried == 0 { !answers.is_empty() } else { answers.len() == carried };
        Ok((
            if is_sound && is_complete { Outcome::Kept } else { Outcome::Changed },
            complaint(&check),
        ))
    }

    /// An answer is kept if it is as expected, or as the original's own: an expectation can be wrong.
    fn compare(&self, row: &Row, answer: &Answer) -> Result<(Outcome, String)> {
        let got = stated(answer);
        let is_kept = got == row.expected || {
            let (loading, checking) = self.row_options();
            let mut command = self.on_original("check", [row.query.as_str()]);
            let original = document(&output(command.args(loading).args(checking))?).results;
            answer.reason.is_none() && original.first().is_some_and(|it| stated(it) == got)
        };
        let outcome = if is_kept { Outcome::Kept } else { Outcome::Changed };
        Ok((outcome, format!("expected {}, got {got}", row.expected)))
    }

    /// The options of the rows that say how to read the model, and those that say how to check it.
    fn row_options(&self) -> (Vec<&str>, Vec<&str>) {
        let (mut loading, mut checking) = (Vec::new(), vec!["--time-limit", &self.options.seconds]);
        let mut words = self.rows[0].options.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "-D" | "--assume" | "--format" => {
                    loading.extend([word].into_iter().chain(words.next()))
                }
                _ => checking.push(word),
            }
        }
        (loading, checking)
    }

    fn on_original<'q>(&self, verb: &str, queries: impl IntoIterator<Item = &'q str>) -> Command {
        let mut command = self.command(verb, &self.folder.join(&self.rows[0].model));
        command.args(queries.into_iter().map(|query| format!("--query={query}")));
        command
    }

    fn command(&self, verb: &str, model: &Path) -> Command {
        let mut command = Command::new(self.binary);
        command.arg(verb).arg(model).arg("--json");
        command
    }
}

fn output(command: &mut Command) -> Result<Output> {
    command.output().with_context(|| format!("cannot run {:?}", command.get_program()))
}

fn document(output: &Output) -> Document {
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn is_complaint(line: &str) -> bool {
    line.starts_with("error") || line.starts_with("unsupported") || line.contains("panicked")
}

/// The first thing that a command found fault with.
fn complaint(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let first = stderr.lines().find(|line| is_complaint(line));
    first.map_or_else(|| output.status.to_string(), str::to_owned)
}

/// An answer in the words of `expected.tsv`.
fn stated(answer: &Answer) -> String {
    match (answer.verdict.as_str(), &answer.reason) {
        (verdict, Some(reason)) => format!("{verdict}: {reason}"),
        ("satisfied", _) if !answer.bounds.is_empty() => {
            format!("bounds {}", answer.bounds.join(", "))
        }
        (verdict, _) => (verdict == "satisfied").to_string(),
    }
}
