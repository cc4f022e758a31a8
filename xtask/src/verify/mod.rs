//! `cargo xtask verify-all`: every fixture, study and mutant against what is stated of it.

mod answers;
mod crosscheck;
mod mutants;
mod tally;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::product;
use crosscheck::{Report, Study};
use tally::Tally;

/// Whether everything was as stated.
pub fn run(binary: &Path) -> Result<bool> {
    let mut tallies = vec![answers::fixtures(binary)?, answers::crossing_table(binary)?];
    for folder in study_folders()? {
        tallies.extend(study(&Study { binary, folder: &folder })?);
    }
    for difference in tallies.iter().flat_map(Tally::differences) {
        println!("{difference}\n");
    }
    print!("{}", tally::summary(&tallies));
    Ok(tallies.iter().all(Tally::passed))
}

/// The folders of `fixtures/` that hold a study, in alphabetical order.
fn study_folders() -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(product::root().join("fixtures"))? {
        folders.push(entry?.path());
    }
    folders.retain(|folder| folder.join(crosscheck::STUDY).is_file());
    folders.sort();
    ensure!(!folders.is_empty(), "no folder of fixtures/ has a {}", crosscheck::STUDY);
    Ok(folders)
}

/// Checks that the models agree and, if they do, that each mutant is found.
fn study(study: &Study) -> Result<Vec<Tally>> {
    let name = study.name();
    let mut tally = Tally::new(format!("{name}: models agree"));
    let mut agreed: Option<Report> = None;
    tally.check(|| {
        let report = study.crosscheck(&[], "agree")?;
        Ok(report.map(|report| agreed = Some(report)).map_err(|why| format!("{name}: {why}")))
    })?;
    let Some(original) = agreed else { return Ok(vec![tally]) };
    tally.subject = format!("{name}: {}", original.extent());
    Ok(vec![tally, mutants::verify(study, &original)?])
}
