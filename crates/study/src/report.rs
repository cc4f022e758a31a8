//! What a study has found.
//!
//! A list of verdicts has one for each model, in the order of the study. Of a word, `Satisfied`
//! says that the model allows it, and `Violated` that it refuses it.

use std::path::PathBuf;
use std::time::Duration;

use tockwise_ir::{Diagnostic, Sources, Verdict};

use crate::word::{Alphabet, Word};

/// How a comparison has come out. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    /// No difference was found, and all is as expected.
    #[default]
    Agree,
    /// Something was not settled, or is unsupported.
    Unknown,
    /// A verdict is not the one that the study expects.
    Unexpected,
    /// Two models part.
    Differ,
    /// A query or a model is invalid.
    Error,
}

impl Status {
    /// That of the answers of several models to one question.
    pub(crate) fn of<'v>(
        verdicts: impl IntoIterator<Item = &'v Verdict>,
        expected: Option<bool>,
    ) -> Self {
        let mut first = None;
        let status = |verdict: &Verdict| {
            let holds = match verdict {
                Verdict::Error(_) => return Self::Error,
                Verdict::Unknown(_) | Verdict::Unsupported(_) => return Self::Unknown,
                Verdict::Satisfied | Verdict::Violated => *verdict == Verdict::Satisfied,
            };
            match (*first.get_or_insert(holds) == holds, expected != Some(!holds)) {
                (false, _) => Self::Differ,
                (_, false) => Self::Unexpected,
                _ => Self::Agree,
            }
        };
        Self::worst(verdicts.into_iter().map(status))
    }

    fn worst(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().max().unwrap_or_default()
    }

    /// What the output calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agree => "agree",
            Self::Unknown => "unknown",
            Self::Unexpected => "unexpected",
            Self::Differ => "differ",
            Self::Error => "error",
        }
    }
}

/// All that a study has found.
#[derive(Clone, Debug)]
pub struct Report {
    /// What the study is called.
    pub title: String,
    /// Its observables.
    pub alphabet: Alphabet,
    /// The names of its constants.
    pub constants: Vec<String>,
    /// Its models.
    pub models: Vec<Input>,
    /// One for each point of the grid.
    pub points: Vec<Findings>,
    /// The properties that were checked for all values of some constants.
    pub proofs: Vec<Proof>,
    /// Wall-clock time.
    pub elapsed: Duration,
}

/// A model, as it was read at the first point.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name in the study.
    pub name: String,
    /// Its file.
    pub path: PathBuf,
    /// The texts of that file and of those that it includes.
    pub sources: Sources,
    /// What was found in them.
    pub diagnostics: Vec<Diagnostic>,
}

/// What was found at one point of the grid.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The value of each constant.
    pub values: Vec<i32>,
    /// The verdicts on each property.
    pub properties: Vec<Question>,
    /// The verdicts on each word of the study.
    pub words: Vec<Question>,
    /// How the models behave, unless only words were asked about.
    pub behaviour: Option<Behaviour>,
}

/// A property or a word, with the answer of each model that was asked.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Its name.
    pub name: String,
    /// The query or the word.
    pub text: String,
    /// Whether it should be satisfied.
    pub expected: Option<bool>,
    /// The condition on the constants that this follows from.
    pub condition: Option<String>,
    /// The answers.
    pub verdicts: Vec<Option<Verdict>>,
    /// What else to know about them: the number of a model, and a sentence.
    pub warnings: Vec<(usize, String)>,
}

/// The comparison of what the models can do.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// Of the values that they can show.
    pub valuations: Valuations,
    /// Along the witnesses and counterexamples of the properties.
    pub witnesses: Trial,
    /// Along sampled words.
    pub samples: Trial,
    /// The plainest word that was found to tell them apart.
    pub difference: Option<Difference>,
}

/// The valuations that models can show for a positive time.
#[derive(Clone, Debug)]
pub struct Valuations {
    /// How many each model has, or why that is not known.
    pub counts: Vec<Result<usize, Verdict>>,
    /// Whether one has a valuation that another has not.
    pub differ: bool,
    /// A word that ends in such a valuation.
    pub difference: Option<Difference>,
}

/// A comparison of the models along some words.
#[derive(Clone, Debug)]
pub struct Trial {
    /// How many, up to the first difference.
    pub words: u64,
    /// For each model that could not be followed to the end, why.
    pub stops: Vec<Option<Verdict>>,
    /// The first difference.
    pub difference: Option<Difference>,
}

/// A word with what the models say of it. In a report, one allows it and another refuses it.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The word.
    pub word: Word,
    /// What each model says of it.
    pub verdicts: Vec<Verdict>,
}

/// A property of one `.dc` model, for all values of some constants.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The name of the property.
    pub name: String,
    /// The number of the model.
    pub model: usize,
    /// The constants that were left free.
    pub for_all: Vec<String>,
    /// The others, with their values.
    pub constants: Vec<(String, i32)>,
    /// The condition under which, and only under which, it is claimed to hold.
    pub condition: Option<String>,
    /// Whether the claim should be true.
    pub expected: bool,
    /// Whether it is.
    pub verdict: Verdict,
    /// The values for which the property holds, if those were worked out.
    pub region: Option<String>,
    /// Values that refute the claim: `k = 2, t = 3/2`.
    pub refutation: Option<String>,
    /// Why a proof may say less than it seems to.
    pub warnings: Vec<String>,
}

impl Report {
    /// The worst of all that it holds.
    pub fn status(&self) -> Status {
        let points = self.points.iter().map(Findings::status);
        Status::worst(points.chain(self.proofs.iter().map(Proof::status)))
    }
}

impl Findings {
    /// The worst of all that it holds.
    pub fn status(&self) -> Status {
        let behaviour = self
            .behaviour
            .iter()
            .flat_map(|it| [it.valuations.status(), it.witnesses.status(), it.samples.status()]);
        let questions = self.properties.iter().chain(&self.words).map(Question::status);
        Status::worst(questions.chain(behaviour))
    }

    /// The plainest word that tells the models apart here.
    pub fn difference(&self) -> Option<&Difference> {
        self.behaviour.as_ref()?.difference.as_ref()
    }
}

impl Question {
    /// Whether the answers agree, with each other and with what is expected.
    pub fn status(&self) -> Status {
        Status::of(self.verdicts.iter().flatten(), self.expected)
    }
}

impl Valuations {
    /// Whether all models have the same.
    pub fn status(&self) -> Status {
        let stops = Status::of(self.counts.iter().filter_map(|count| count.as_ref().err()), None);
        stops.max(if self.differ { Status::Differ } else { Status::Agree })
    }
}

impl Trial {
    /// Whether all models were followed, and no difference was found.
    pub fn status(&self) -> Status {
        let found = self.difference.iter().flat_map(|difference| &difference.verdicts);
        Status::of(self.stops.iter().flatten().chain(found), None)
    }
}

impl Proof {
    /// Whether the verdict is as expected.
    pub fn status(&self) -> Status {
        Status::of([&self.verdict], Some(self.expected))
    }
}
