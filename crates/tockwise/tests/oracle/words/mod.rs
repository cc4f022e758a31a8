//! Compares what a study says of two random models with their languages in the region graph.

mod language;
mod phases;

use std::ops::Range;

use fastrand::Rng;
use tockwise::ir::Time;
use tockwise::study::{Findings, Report, Status, Study};
use tockwise::{Definition, Monitor, Settings, Verdict};

use self::language::{Language, Letters, Source};
use self::phases::Phases;
use crate::region::Horizon;
use crate::sketch::Language as Syntax;
use crate::terms::{Family, Terms};
use crate::{chosen_seeds, models};

/// A model as a study gets it, and its true language.
struct Side {
    file: &'static str,
    text: String,
    /// What the one observable is in it, as TOML.
    observe: &'static str,
    language: Language,
}

/// Two models whose observable has `count` values. The oracle has `parts` letters to a unit of time.
struct Pair {
    sides: [Side; 2],
    count: i32,
    parts: i128,
}

/// How often each case has come up. Agreement would say little if one never did.
#[derive(Debug, Default)]
struct Tally {
    allowed: usize,
    refused: usize,
    doomed: usize,
    alike: usize,
    different: usize,
}

impl Pair {
    fn run(&self, words: &[Letters]) -> Report {
        let folder = tempfile::tempdir().unwrap();
        let mut text = format!("version = 1\nobservables.o = 'int[0,{}]'\n", self.count - 1);
        text += "sampling = { runs = 10, length = 8 }\n";
        for (number, Side { file, text: model, observe, .. }) in self.sides.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{number}{file}")), model).unwrap();
            text += &format!(
                "models.m{number} = {{ file = '{number}{file}', observe.o = {observe} }}\n"
            );
        }
        for (number, letters) in words.iter().enumerate() {
            let pieces = letters.iter().map(|letter| format!("o={letter} for 1/{}; ", self.parts));
            text += &format!("words.w{number}.word = '{}'\n", pieces.collect::<String>());
        }
        let study = Study::parse(folder.path().join("study.toml"), &text).unwrap();
        let settings = Settings { threads: std::num::NonZeroUsize::MIN, ..Settings::default() };
        tockwise::crosscheck(&study, &settings, &Monitor::default()).unwrap()
    }

    fn truth(&self, letters: &[i32]) -> [Verdict; 2] {
        let verdict = |side: &Side| match side.language.allows(letters) {
            true => Verdict::Satisfied,
            false => Verdict::Violated,
        };
        self.sides.each_ref().map(verdict)
    }

    fn compare(&self, seed: u64, tally: &mut Tally) {
        let mut rng = Rng::with_seed(seed);
        let words = (0..16).map(|n| self.sides[n % 2].language.random_word(&mut rng, self.count));
        let words: Vec<_> = words.collect();
        let report = self.run(&words);
        let findings = &report.points[0];
        let case = format!("seed {seed}\n{}\n{}", self.sides[0].text, self.sides[1].text);
        for (letters, question) in words.iter().zip(&findings.words) {
            let truth = self.truth(letters);
            assert_eq!(question.verdicts, truth.clone().map(Some), "{} in {case}", question.text);
            tally.allowed += usize::from(truth[0] == Verdict::Satisfied);
            tally.refused += usize::from(truth[0] == Verdict::Violated);
            tally.doomed += usize::from(self.sides[0].language.is_doomed(letters));
        }
        let counts = self.sides.each_ref().map(|side| side.language.valuations());
        if counts != [0, 0] {
            self.compare_behaviour(&report, findings, counts, &case);
            tally.different += usize::from(findings.difference().is_some());
            tally.alike += usize::from(findings.difference().is_none());
        }
    }

    fn compare_behaviour(
        &self,
        report: &Report,
        findings: &Findings,
        counts: [usize; 2],
        case: &str,
    ) {
        let behaviour = findings.behaviour.as_ref().unwrap();
        assert_eq!(behaviour.valuations.counts, counts.map(Ok), "{case}");
        let expected = if findings.difference().is_some() { Status::Differ } else { Status::Agree };
        assert_eq!(report.status(), expected, "{findings:?} in {case}");
        // Sampling may miss a difference, but hardly one that a few words stumble on.
        let is_plain = findings.words.iter().any(|word| word.status() == Status::Differ);
        assert!(!is_plain || behaviour.samples.difference.is_some(), "{findings:?} in {case}");
        let found = [
            &behaviour.difference,
            &behaviour.valuations.difference,
            &behaviour.samples.difference,
        ];
        for difference in found.into_iter().flatten() {
            let pieces = difference.word.pieces().iter();
            let pieces =
                pieces.map(|it| (report.alphabet.value(it.valuation, 0), it.length * self.parts));
            if pieces.clone().all(|(_, length)| Time::is_integer(&length)) {
                let letters =
                    pieces.flat_map(|(letter, length)| vec![letter; length.to_integer() as usize]);
                assert_eq!(
                    difference.verdicts,
                    self.truth(&letters.collect::<Letters>()),
                    "{case}"
                );
            }
        }
    }
}

fn compare(seeds: Range<u64>, pair: impl Fn(u64) -> Option<Pair>) {
    let mut tally = Tally::default();
    for seed in chosen_seeds().unwrap_or(seeds) {
        pair(seed).into_iter().for_each(|pair| pair.compare(seed, &mut tally));
    }
    println!("{tally:?}");
    let Tally { allowed, refused, doomed, alike, different } = tally;
    assert!(allowed.min(refused) > 30 && doomed.min(alike).min(different) > 1, "{tally:?}");
}

/// A random network, and the same without one of its pieces.
fn network_and_mutant(seed: u64, family: Family) -> Option<Pair> {
    let mut terms = Terms::new(seed, family);
    let model = models::model(&mut terms);
    let mutant = model.without(terms.rng.usize(..16))?;
    // Where the oracle's unit of time `T` is 2, words can have halves.
    let parts = if family == Family::Stretched { 2 } else { 1 };
    let unit = (parts > 1).then(|| Definition { name: "T".into(), value: parts.to_string() });
    let Horizon { bound, difference, reset } = terms.horizon;
    let horizon =
        Horizon { bound: parts * bound, difference: parts * difference, reset: parts * reset };
    let [first, second] = [model, mutant].map(|sketch| {
        let (text, syntax) = (sketch.to_string(), sketch.language);
        let (shown, definitions) = ("P0.l0 + 2 * (v == 1)", unit.as_slice());
        let language = Language::of(&Source {
            text: &text,
            syntax,
            definitions,
            horizon,
            shown,
            duties: &[],
        })?;
        let file = if syntax == Syntax::Uppaal { ".xta" } else { ".tck" };
        Some(Side { file, text, observe: "'P0.l0 + 2 * (v == 1)'", language })
    });
    Some(Pair { sides: [first?, second?], count: 4, parts: parts.into() })
}

/// Random phase automata of which `b` is hidden, and their product without its duties.
fn phases_and_product(seed: u64) -> Option<Pair> {
    let phases = Phases::random(&mut Rng::with_seed(seed));
    let (text, horizon) = (phases.as_xta(), Horizon { bound: 2, ..Horizon::default() });
    let language = |duties| {
        let (syntax, shown) = (Syntax::Uppaal, "v % 2");
        Language::of(&Source { text: &text, syntax, definitions: &[], horizon, shown, duties })
    };
    let (duties, observe) = (phases.duties(), "{ 0 = '!a', 1 = 'a' }");
    let dc = Side { file: ".dc", text: phases.as_dc(), observe, language: language(&duties)? };
    let product = Side { file: ".xta", language: language(&[])?, text, observe: "'v % 2'" };
    Some(Pair { sides: [dc, product], count: 2, parts: 1 })
}

#[test]
fn uppaal_models_allow_the_words_of_their_region_graphs() {
    compare(0..60, |seed| network_and_mutant(seed, Family::Uppaal));
}

#[test]
fn tchecker_models_allow_the_words_of_their_region_graphs() {
    compare(0..40, |seed| network_and_mutant(seed, Family::TChecker));
}

#[test]
fn words_with_halves_are_allowed_as_if_all_constants_were_doubled() {
    compare(0..40, |seed| network_and_mutant(seed, Family::Stretched));
}

#[test]
fn phase_automata_allow_the_words_of_their_product() {
    compare(0..60, phases_and_product);
}
