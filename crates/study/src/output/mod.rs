//! Writes a [`Report`]: for a terminal, as JSON, and for JUnit's readers.
//!
//! The terminal and JUnit show the same *checks*, the one grouped in a table and the other one by one.

mod json;
mod junit;
mod places;
mod table;
mod terminal;

use tockwise_ir::Verdict;

use crate::report::{Difference, Findings, Proof, Question, Report, Status, Trial, Valuations};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Property,
    Word,
    Behaviour,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Property => "property",
            Self::Word => "word",
            Self::Behaviour => "behaviour",
        }
    }

    /// What `verdict` is called of such a thing, and its reason.
    fn verdict(self, verdict: &Verdict) -> (&'static str, Option<&str>) {
        match (self, verdict) {
            (Self::Word | Self::Behaviour, Verdict::Satisfied) => ("allowed", None),
            (Self::Word | Self::Behaviour, Verdict::Violated) => ("refused", None),
            _ => tockwise_report::verdict(verdict),
        }
    }

    fn expectation(self, holds: bool) -> &'static str {
        self.verdict(if holds { &Verdict::Satisfied } else { &Verdict::Violated }).0
    }
}

/// One thing that was compared at one point.
struct Check<'a> {
    kind: Kind,
    name: &'a str,
    status: Status,
    /// One for each model.
    cells: Vec<Cell<'a>>,
    question: Option<&'a Question>,
    difference: Option<&'a Difference>,
}

#[derive(Clone, Copy)]
enum Cell<'a> {
    NotAsked,
    Verdict(&'a Verdict),
    /// A number of valuations.
    Count(usize),
    /// A number of words, along which the model does as the others do.
    Alike(u64),
}

impl<'a> Check<'a> {
    /// Every point has the same checks, in the same order.
    fn all(findings: &'a Findings) -> Vec<Self> {
        let properties = findings.properties.iter().map(|it| Self::question(Kind::Property, it));
        let words = findings.words.iter().map(|it| Self::question(Kind::Word, it));
        let behaviour = findings.behaviour.iter().flat_map(|it| {
            let trials = [("witnesses", &it.witnesses), ("samples", &it.samples)];
            let trials = trials.map(|(name, trial)| Self::trial(name, trial));
            [Self::valuations(&it.valuations)].into_iter().chain(trials)
        });
        properties.chain(words).chain(behaviour).collect()
    }

    fn question(kind: Kind, question: &'a Question) -> Self {
        let cells =
            question.verdicts.iter().map(|it| it.as_ref().map_or(Cell::NotAsked, Cell::Verdict));
        let (name, status, cells) = (question.name.as_str(), question.status(), cells.collect());
        Self { kind, name, status, cells, question: Some(question), difference: None }
    }

    fn valuations(valuations: &'a Valuations) -> Self {
        let cell = |count: &'a Result<_, _>| {
            count.as_ref().map_or_else(Cell::Verdict, |&it| Cell::Count(it))
        };
        Self {
            kind: Kind::Behaviour,
            name: "valuations",
            status: valuations.status(),
            cells: valuations.counts.iter().map(cell).collect(),
            question: None,
            difference: valuations.difference.as_ref(),
        }
    }

    fn trial(name: &'a str, trial: &'a Trial) -> Self {
        let difference = trial.difference.as_ref();
        let cell = |(model, stop): (usize, &'a Option<Verdict>)| {
            let verdict = stop.as_ref().or(difference.map(|it| &it.verdicts[model]));
            verdict.map_or(Cell::Alike(trial.words), Cell::Verdict)
        };
        let cells = trial.stops.iter().enumerate().map(cell).collect();
        Self {
            kind: Kind::Behaviour,
            name,
            status: trial.status(),
            cells,
            question: None,
            difference,
        }
    }

    /// `expected violated`, if some answer is another.
    fn disappointment(&self) -> Option<String> {
        let expected = self.question?.expected?;
        let is_off = matches!(self.status, Status::Unexpected | Status::Differ);
        is_off.then(|| format!("expected {}", self.kind.expectation(expected)))
    }
}

impl Report {
    /// The names of the models that say `verdict` of a word.
    fn saying<'a>(&'a self, difference: &'a Difference, verdict: &'a Verdict) -> Vec<&'a str> {
        let pairs = self.models.iter().zip(&difference.verdicts);
        pairs.filter(|(_, own)| *own == verdict).map(|(model, _)| model.name.as_str()).collect()
    }
}

impl Proof {
    /// `for all k, t`
    fn scope(&self) -> String {
        format!("for all {}", self.for_all.join(", "))
    }

    /// What there is to say besides the verdict, a sentence each.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let is_refuted = self.verdict == Verdict::Violated;
        let region = self.region.iter().filter(move |_| is_refuted);
        let lead = if self.condition.is_some() { "that is not as expected" } else { "it fails" };
        let reason = tockwise_report::verdict(&self.verdict).1.map(str::to_owned);
        let found = region.map(|region| format!("it holds exactly when {region}"));
        let values = self.refutation.iter().map(move |values| format!("{lead} for {values}"));
        reason.into_iter().chain(found).chain(values)
    }
}

/// `k = 2, t = 3`
fn assignment<N: std::fmt::Display>(pairs: impl IntoIterator<Item = (N, i32)>) -> String {
    let pairs = pairs.into_iter().map(|(name, value)| format!("{name} = {value}"));
    pairs.collect::<Vec<_>>().join(", ")
}
