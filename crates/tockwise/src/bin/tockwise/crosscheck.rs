//! `tockwise crosscheck`

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use tockwise::study::{self, Report, Study};
use tockwise::{Definition, Error, Settings, Sources};

use crate::options::{Limits, definition};
use crate::output::{diagnose, explain, style_of, to_stdout};
use crate::output_file::OutputFile;
use crate::status::Status;
use crate::watch::watch;

pub const EXIT_STATUS: &str = "\
Exit status:
  0  the models agree, and every verdict is as expected
  1  two models part, or a verdict is not as expected
  2  the study or a model is invalid
  3  something is unknown or unsupported
2 beats 1 beats 3.";

#[derive(Debug, Args)]
pub struct Crosscheck {
    /// The study: a TOML file that names models, observables and properties
    study: PathBuf,
    /// Give a constant of the study this one value; one for each picks a point of the grid
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    definitions: Vec<Definition>,
    /// Read a model of the study from another file; may be repeated
    #[arg(long = "model", value_name = "NAME=FILE", value_parser = replacement)]
    models: Vec<(String, PathBuf)>,
    /// Only ask which models allow this word, such as 'Lamp=Off for 1; Lamp=On for 5/2'; may be repeated
    #[arg(long = "word", value_name = "WORD", conflicts_with_all = ["seed", "runs"])]
    words: Vec<String>,
    /// The seed of the random words [default: the study's, else 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of random words at each point [default: the study's, else 40]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Write one JSON document to stdout
    #[arg(long)]
    json: bool,
    /// Also write a JUnit report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

fn replacement(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    let (name, file) = parts.ok_or("expected NAME=FILE, such as uppaal=mutant.xta")?;
    Ok((name.to_owned(), file.into()))
}

pub fn run(options: &Crosscheck, start: Instant) -> Status {
    carry_out(options, start).unwrap_or_else(|error| {
        let status = Status::from(&error);
        let (sources, diagnostics) = explain(error);
        diagnose(&sources, &diagnostics);
        let found =
            if status == Status::Invalid { study::Status::Error } else { study::Status::Unknown };
        let written = options.json.then(|| to_stdout(|out| Report::write_empty_json(out, found)));
        written.into_iter().fold(status, Status::max)
    })
}

fn carry_out(options: &Crosscheck, start: Instant) -> Result<Status, Error> {
    let study = prepare(options)?;
    let inputs = named(study.files());
    let junit = options.junit.as_deref().map(|path| OutputFile::new(path, &inputs)).transpose()?;

    let settings = options.limits.settings(start, Settings::default());
    let report = watch(|monitor| tockwise::crosscheck(&study, &settings, monitor))?;

    report.models.iter().for_each(|model| diagnose(&model.sources, &model.diagnostics));
    if let Some(path) = &options.junit {
        // Only now is it known what the models include.
        report.models.iter().try_for_each(|model| OutputFile::spare(path, &model.sources))?;
    }
    let saved = junit.map_or(Status::Success, |file| file.write(|out| report.write_junit(out)));
    let written = to_stdout(|out| match options.json {
        true => report.write_json(out),
        false => report.write(out, style_of(&io::stdout())),
    });
    let found = match report.status() {
        study::Status::Agree => Status::Success,
        study::Status::Unknown => Status::Unanswered,
        study::Status::Unexpected | study::Status::Differ => Status::Violated,
        study::Status::Error => Status::Invalid,
    };
    Ok(found.max(saved).max(written))
}

fn prepare(options: &Crosscheck) -> Result<Study, Error> {
    let mut study = tockwise::load_study(&options.study)?;
    for Definition { name, value } in &options.definitions {
        study.define(name, value)?;
    }
    for (name, path) in &options.models {
        study.replace_model(name, path)?;
    }
    if !options.words.is_empty() {
        study.only_words(&options.words)?;
    }
    study.sampling.seed = options.seed.unwrap_or(study.sampling.seed);
    study.sampling.runs = options.runs.unwrap_or(study.sampling.runs);
    Ok(study)
}

/// Sources with these names and no text.
fn named<'a>(paths: impl Iterator<Item = &'a Path>) -> Sources {
    let mut sources = Sources::default();
    paths.for_each(|path| _ = sources.add(path.to_string_lossy(), ""));
    sources
}
