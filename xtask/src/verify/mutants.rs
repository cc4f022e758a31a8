//! Seeding a fault in one model of a study, and checking that `crosscheck` finds it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::crosscheck::{Report, Study};
use super::tally::{Finding, Tally};
use crate::table;

/// The fewest mutants that each model must have.
const PER_MODEL: usize = 5;

/// A `mutants.toml`, which `fixtures/README.md` explains.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mutants {
    at: BTreeMap<String, i64>,
    start: Option<String>,
    mutant: Vec<Mutant>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mutant {
    model: String,
    fault: String,
    replace: String,
    with: String,
    at: Option<BTreeMap<String, i64>>,
    word: String,
    allowed_by: Side,
    changes: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Side {
    Mutant,
    Originals,
}

/// Checks the mutants of a study whose models agree as `original` reports, and prints them.
pub fn verify(study: &Study, original: &Report) -> Result<Tally> {
    let path = study.folder.join("mutants.toml");
    let context = || format!("in {}", path.display());
    let text = fs::read_to_string(&path).with_context(context)?;
    let mutants: Mutants = toml::from_str(&text).with_context(context)?;
    for model in &original.models {
        mutants.ensure_enough(&model.name).with_context(context)?;
    }

    let name = study.name();
    let mut tally = Tally::new(format!("{name}: mutants are found"));
    let mut rows = vec![table::row(["", "model", "fault", "seconds", "verdicts changed"])];
    for mutant @ Mutant { model, fault, changes, .. } in &mutants.mutant {
        let subject = format!("{name}, {model}, {fault}");
        let (mark, seconds) = tally.check(|| {
            let finding = mutants.try_out(mutant, study, original).context(subject.clone())?;
            Ok(finding.map_err(|why| format!("{subject}:\n  {why}")))
        })?;
        rows.push(table::row([mark, model, fault, &seconds, &list(changes)]));
    }
    println!("Mutants of the {name} study:\n\n{}", table::markdown(&rows));
    Ok(tally)
}

impl Mutants {
    fn ensure_enough(&self, model: &str) -> Result<()> {
        let own = || self.mutant.iter().filter(|mutant| mutant.model == model);
        ensure!(own().count() >= PER_MODEL, "`{model}` has fewer than {PER_MODEL} mutants");
        ensure!(
            own().any(|mutant| mutant.changes.is_empty()),
            "`{model}` has no mutant that keeps every verdict"
        );
        Ok(())
    }

    /// Runs the study with the mutant in place of its model: with its word, and then without.
    fn try_out(&self, mutant: &Mutant, study: &Study, original: &Report) -> Result<Finding> {
        let model = original.models.iter().find(|model| model.name == mutant.model);
        let file = study.folder.join(&model.context("the study has no such model")?.file);
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join(file.file_name().unwrap_or_default());
        fs::write(&copy, mutant.applied_to(&fs::read_to_string(&file)?)?)?;

        let swap = [format!("--model={}={}", mutant.model, copy.display())];
        let told = study.crosscheck(&[&swap[..], &self.word_options(mutant)].concat(), "differ")?;
        let untold = study.crosscheck(&swap, "differ")?;
        let told = told.map_err(|why| format!("with its word: {why}"));
        Ok(told.and_then(|told| mutant.check_word(&told)).and_then(|()| {
            let untold = untold?;
            mutant.check_found(&untold)?;
            mutant.check_verdicts(&untold)
        }))
    }

    fn word_options(&self, mutant: &Mutant) -> Vec<String> {
        let point = mutant.at.as_ref().unwrap_or(&self.at);
        let start = self.start.as_ref().map_or(String::new(), |start| format!("{start}; "));
        let constants = point.iter().map(|(name, value)| format!("-D{name}={value}"));
        constants.chain([format!("--word={start}{}", mutant.word)]).collect()
    }
}

impl Mutant {
    fn applied_to(&self, text: &str) -> Result<String> {
        let count = text.matches(&self.replace).count();
        ensure!(count == 1, "the model has `{}` {count} times, not once", self.replace);
        Ok(text.replace(&self.replace, &self.with))
    }

    /// Who allows a word, if the word parts the mutant from all other models.
    fn side(&self, allowed_by: &[String], refused_by: &[String], models: usize) -> Option<Side> {
        let is_alone = |side: &[String]| side == [self.model.as_str()];
        let side = is_alone(allowed_by).then_some(Side::Mutant);
        let side = side.or(is_alone(refused_by).then_some(Side::Originals));
        side.filter(|_| allowed_by.len() + refused_by.len() == models)
    }

    fn check_word(&self, report: &Report) -> Finding {
        let mut words = report.points.iter().flat_map(|point| &point.words);
        let word = words.next().ok_or("its word was not asked")?;
        let (allowed_by, refused_by) = (word.models_with("allowed"), word.models_with("refused"));
        if self.side(&allowed_by, &refused_by, report.models.len()) == Some(self.allowed_by) {
            return Ok(());
        }
        Err(format!("its word is {}", sides(&allowed_by, &refused_by)))
    }

    fn check_found(&self, report: &Report) -> Finding {
        let mut found = Err("no word that shows it was found".to_owned());
        let points = report.points.iter().filter(|point| point.differs_unaided());
        for difference in points.filter_map(|point| point.difference.as_ref()) {
            let (allowed_by, refused_by) = (&difference.allowed_by, &difference.refused_by);
            if self.side(allowed_by, refused_by, report.models.len()).is_none() {
                return Err(format!("`{}` is {}", difference.word, sides(allowed_by, refused_by)));
            }
            found = Ok(());
        }
        found
    }

    fn check_verdicts(&self, report: &Report) -> Finding {
        let changed = report.disputed()?;
        if changed.iter().eq(&self.changes) {
            return Ok(());
        }
        Err(format!("verdicts changed: expected {}, got {}", list(&self.changes), list(changed)))
    }
}

fn sides(allowed_by: &[String], refused_by: &[String]) -> String {
    format!("allowed by {} and refused by {}", list(allowed_by), list(refused_by))
}

fn list(names: impl IntoIterator<Item: ToString>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutant(changes: &[&str]) -> Mutant {
        Mutant {
            model: "a".to_owned(),
            fault: "a weaker bound".to_owned(),
            replace: "x < 1".to_owned(),
            with: "x <= 1".to_owned(),
            at: None,
            word: "p=true for 1".to_owned(),
            allowed_by: Side::Mutant,
            changes: changes.iter().map(|&name| name.to_owned()).collect(),
        }
    }

    /// A report on the models `a`, `b` and `c` at one point.
    fn report(point: &str) -> Report {
        let models = ["a", "b", "c"].map(|name| format!(r#"{{"name": "{name}", "file": ""}}"#));
        let models = models.join(", ");
        let text =
            format!(r#"{{"status": "differ", "models": [{models}], "points": [{{{point}}}]}}"#);
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn an_edit_must_have_exactly_one_place() {
        assert_eq!(mutant(&[]).applied_to("y, x < 1").unwrap(), "y, x <= 1");
        assert!(mutant(&[]).applied_to("x < 2").is_err());
        assert!(mutant(&[]).applied_to("x < 1, x < 1").is_err());
    }

    #[test]
    fn a_word_must_part_the_mutant_from_all_others_on_the_stated_side() {
        let check = |[a, b, c]: [&str; 3]| {
            mutant(&[]).check_word(&report(&format!(
                r#""words": [{{"name": "", "status": "differ", "results":
                   {{"a": {{"verdict": "{a}"}}, "b": {{"verdict": "{b}"}}, "c": {{"verdict": "{c}"}}}}}}]"#
            )))
        };
        assert!(check(["allowed", "refused", "refused"]).is_ok());
        assert!(check(["refused", "allowed", "allowed"]).is_err());
        assert!(check(["allowed", "allowed", "refused"]).is_err());
        assert!(check(["allowed", "refused", "unknown"]).is_err());
    }

    #[test]
    fn a_mutant_is_found_only_by_a_search_whose_word_singles_it_out() {
        let check = |samples: &str, allowed_by: &str, refused_by: &str| {
            mutant(&[]).check_found(&report(&format!(
                r#""samples": {{"status": "{samples}"}}, "difference":
                   {{"word": "", "allowed_by": [{allowed_by}], "refused_by": [{refused_by}]}}"#
            )))
        };
        assert!(check("differ", r#""b", "c""#, r#""a""#).is_ok());
        assert!(check("differ", r#""b""#, r#""a", "c""#).is_err());
        assert!(check("agree", r#""b", "c""#, r#""a""#).is_err());
    }

    #[test]
    fn just_the_stated_verdicts_may_change() {
        let report =
            report(r#""properties": [{"name": "Safe", "status": "differ", "results": {}}]"#);
        assert!(mutant(&["Safe"]).check_verdicts(&report).is_ok());
        assert!(mutant(&[]).check_verdicts(&report).is_err());
        assert!(mutant(&["Live", "Safe"]).check_verdicts(&report).is_err());
    }

    #[test]
    fn a_model_needs_five_mutants_and_one_that_keeps_the_verdicts() {
        let enough = |loud: usize, quiet: usize| {
            let loud = (0..loud).map(|_| mutant(&["Safe"]));
            let mutant = loud.chain((0..quiet).map(|_| mutant(&[]))).collect();
            Mutants { at: BTreeMap::new(), start: None, mutant }.ensure_enough("a").is_ok()
        };
        assert_eq!([enough(4, 1), enough(3, 1), enough(5, 0)], [true, false, false]);
    }
}
