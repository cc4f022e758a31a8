//! The JSON document of a study.

use std::io;

use serde::{Serialize, Serializer};
use tockwise_ir::Verdict;

use super::Kind;
use crate::report::{self, Findings, Report, Status};

const VERSION: u32 = 1;

/// An object whose keys keep their order.
struct Object<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Default, Serialize)]
struct Document<'a> {
    version: u32,
    title: &'a str,
    status: &'a str,
    seconds: f64,
    models: Vec<Model<'a>>,
    points: Vec<Point<'a>>,
    proofs: Vec<Proof<'a>>,
}

#[derive(Serialize)]
struct Model<'a> {
    name: &'a str,
    file: String,
}

#[derive(Serialize)]
struct Point<'a> {
    constants: Object<'a, i32>,
    status: &'a str,
    words: Vec<Question<'a>>,
    #[serde(flatten)]
    rest: Option<Rest<'a>>,
}

#[derive(Serialize)]
struct Rest<'a> {
    properties: Vec<Question<'a>>,
    valuations: Comparison<'a>,
    witnesses: Comparison<'a>,
    samples: Comparison<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Difference<'a>>,
}

#[derive(Serialize)]
struct Question<'a> {
    name: &'a str,
    #[serde(flatten)]
    text: Object<'a, &'a str>,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
    results: Object<'a, Answer<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Object<'a, &'a str>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer<'a> {
    Verdict {
        verdict: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a str>,
    },
    Count {
        count: usize,
    },
}

#[derive(Serialize)]
struct Comparison<'a> {
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<u64>,
    results: Object<'a, Answer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Difference<'a>>,
}

#[derive(Serialize)]
struct Difference<'a> {
    word: String,
    allowed_by: Vec<&'a str>,
    refused_by: Vec<&'a str>,
}

#[derive(Serialize)]
struct Proof<'a> {
    name: &'a str,
    model: &'a str,
    for_all: &'a [String],
    constants: Object<'a, i32>,
    status: &'a str,
    #[serde(flatten)]
    answer: Answer<'a>,
    #[serde(flatten)]
    details: Object<'a, &'a str>,
    warnings: &'a [String],
}

impl Report {
    /// Writes it as one JSON document.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        let models = self.models.iter();
        let document = Document {
            version: VERSION,
            title: &self.title,
            status: self.status().name(),
            seconds: self.elapsed.as_secs_f64(),
            models: models
                .map(|it| Model { name: &it.name, file: it.path.display().to_string() })
                .collect(),
            points: self.points.iter().map(|findings| self.point(findings)).collect(),
            proofs: self.proofs.iter().map(|proof| self.proof(proof)).collect(),
        };
        write(out, &document)
    }

    /// Writes the JSON document of a study that could not be carried out.
    pub fn write_empty_json(out: &mut impl io::Write, status: Status) -> io::Result<()> {
        write(out, &Document { version: VERSION, status: status.name(), ..Document::default() })
    }

    fn point<'a>(&'a self, findings: &'a Findings) -> Point<'a> {
        let questions = |kind, all: &'a [report::Question]| {
            all.iter().map(|question| self.question(kind, question)).collect()
        };
        let rest = findings.behaviour.as_ref().map(|behaviour| Rest {
            properties: questions(Kind::Property, &findings.properties),
            valuations: self.valuations(&behaviour.valuations),
            witnesses: self.trial(&behaviour.witnesses),
            samples: self.trial(&behaviour.samples),
            difference: self.difference(&behaviour.difference),
        });
        let names = self.constants.iter().map(String::as_str);
        Point {
            constants: Object(names.zip(findings.values.iter().copied()).collect()),
            status: findings.status().name(),
            words: questions(Kind::Word, &findings.words),
            rest,
        }
    }

    /// The answers of the models that have one.
    fn results<'a>(
        &'a self,
        answers: impl Iterator<Item = Option<Answer<'a>>>,
    ) -> Object<'a, Answer<'a>> {
        let pairs = self.models.iter().zip(answers);
        Object(pairs.filter_map(|(model, answer)| Some((model.name.as_str(), answer?))).collect())
    }

    fn question<'a>(&'a self, kind: Kind, question: &'a report::Question) -> Question<'a> {
        let key = if kind == Kind::Property { "query" } else { "word" };
        let warning = |(model, text): &'a (usize, String)| {
            Object(vec![("model", self.models[*model].name.as_str()), ("text", text)])
        };
        Question {
            warnings: question.warnings.iter().map(warning).collect(),
            name: &question.name,
            text: Object(vec![(key, &question.text)]),
            status: question.status().name(),
            expected: question.expected.map(|holds| kind.expectation(holds)),
            results: self
                .results(question.verdicts.iter().map(|it| Some(answer(kind, it.as_ref()?)))),
        }
    }

    fn valuations<'a>(&'a self, valuations: &'a report::Valuations) -> Comparison<'a> {
        let counts = valuations.counts.iter().map(|count| match count {
            Ok(count) => Some(Answer::Count { count: *count }),
            Err(verdict) => Some(answer(Kind::Behaviour, verdict)),
        });
        let (status, difference) =
            (valuations.status().name(), self.difference(&valuations.difference));
        Comparison { status, words: None, results: self.results(counts), difference }
    }

    fn trial<'a>(&'a self, trial: &'a report::Trial) -> Comparison<'a> {
        let stops = trial.stops.iter().map(|stop| Some(answer(Kind::Behaviour, stop.as_ref()?)));
        let (status, difference) = (trial.status().name(), self.difference(&trial.difference));
        Comparison { status, words: Some(trial.words), results: self.results(stops), difference }
    }

    fn difference<'a>(&'a self, found: &'a Option<report::Difference>) -> Option<Difference<'a>> {
        found.as_ref().map(|found| Difference {
            word: found.word.display(&self.alphabet).to_string(),
            allowed_by: self.saying(found, &Verdict::Satisfied),
            refused_by: self.saying(found, &Verdict::Violated),
        })
    }

    fn proof<'a>(&'a self, proof: &'a report::Proof) -> Proof<'a> {
        let details = [
            ("condition", &proof.condition),
            ("region", &proof.region),
            ("refutation", &proof.refutation),
        ];
        let details = details.into_iter().filter_map(|(key, text)| Some((key, text.as_deref()?)));
        Proof {
            name: &proof.name,
            model: &self.models[proof.model].name,
            for_all: &proof.for_all,
            constants: Object(
                proof.constants.iter().map(|(name, it)| (name.as_str(), *it)).collect(),
            ),
            status: proof.status().name(),
            answer: answer(Kind::Property, &proof.verdict),
            details: Object(details.collect()),
            warnings: &proof.warnings,
        }
    }
}

fn answer(kind: Kind, verdict: &Verdict) -> Answer<'_> {
    let (verdict, reason) = kind.verdict(verdict);
    Answer::Verdict { verdict, reason }
}

fn write(out: &mut impl io::Write, document: &Document) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}
