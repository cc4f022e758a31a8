//! Carries out a study: the points of its grid, and the parts of each, in parallel.

use std::num::NonZeroUsize;
use std::time::Instant;

use indexmap::IndexSet;
use rayon::prelude::*;
use tockwise_ir::{Diagnostic, Runs, Verdict};
use tockwise_query::Definition;
use tockwise_report::Outcome;
use tockwise_search::{Allowance, Monitor, Settings};

use crate::compare::{self, Jury};
use crate::graph::Plan;
use crate::grid::Point;
use crate::observer::Observer;
use crate::report::{Behaviour, Difference, Findings, Input, Question, Report, Status};
use crate::study::{Expectation, Invalid, Listed, Member, Property, Study};
use crate::translate::Translator;
use crate::word::Word;
use crate::workbench::{Subject, Workbench};

/// Expressions are evaluated recursively. A page takes memory only once it is touched.
const STACK_BYTES: usize = 64 << 20;

/// One call of [`Study::run`].
pub(crate) struct Session<'a, W> {
    pub study: &'a Study,
    pub workbench: &'a W,
    /// The share of one of the searches that run side by side.
    pub settings: Settings,
    pub monitor: &'a Monitor,
    allowance: Allowance<'a>,
}

/// A model at one point.
struct Prepared<'a, S: Subject> {
    subject: S,
    observer: Observer<'a>,
    /// Each property that it is asked, by number.
    queries: Vec<(usize, S::Query)>,
}

/// What one model says of one property.
#[derive(Clone)]
struct Answer {
    verdict: Verdict,
    warnings: Vec<String>,
    /// The word of its trace.
    witness: Option<Word>,
}

/// One for each property that a model is asked.
type Answers = Vec<Option<Answer>>;

impl Study {
    /// Checks everything that the study asks. `settings` give the limits, and a solver for proofs.
    pub fn run(
        &self,
        workbench: &impl Workbench,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Report, Invalid> {
        let points = self.grid.points().map_err(|mistake| self.invalid(mistake))?;
        let at_once = settings.threads.get().min(points.len() * self.members.len());
        let share = Settings {
            threads: NonZeroUsize::new(settings.threads.get() / at_once)
                .unwrap_or(NonZeroUsize::MIN),
            memory_limit: settings.memory_limit.map(|limit| limit / at_once as u64),
            ..settings.clone()
        };
        let allowance = Allowance::new(settings, monitor);
        let session = Session { study: self, workbench, settings: share, monitor, allowance };
        let threads = settings.threads.get().min(2 * points.len() * (self.members.len() + 1));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(|error| {
            self.invalid(Diagnostic::error(None, format!("cannot start a thread: {error}")))
        })?;
        pool.install(|| session.report(&points))
    }
}

impl<'a, W: Workbench> Session<'a, W> {
    fn report(&self, points: &[Point]) -> Result<Report, Invalid> {
        let (study, start) = (self.study, Instant::now());
        // Most mistakes show here, before any search has begun.
        let first = self.prepare(&points[0])?;
        let input = |(member, prepared): (&Member, &Prepared<W::Subject>)| {
            let (sources, diagnostics) = prepared.subject.sources();
            let (name, path) = (member.name.clone(), member.path.clone());
            Input { name, path, sources: sources.clone(), diagnostics: diagnostics.to_vec() }
        };
        let models = study.members.iter().zip(&first).map(input).collect();
        let examine = |(number, point)| match number {
            0 => self.examine(point, &first),
            _ => self.examine(point, &self.prepare(point)?),
        };
        let (findings, proofs) = rayon::join(
            || in_order(points.par_iter().with_max_len(1).enumerate().map(examine)),
            || self.proofs(points),
        );
        Ok(Report {
            title: study.title.clone(),
            alphabet: study.alphabet.clone(),
            constants: study.grid.names.to_vec(),
            models,
            points: findings?,
            proofs: proofs?,
            elapsed: start.elapsed(),
        })
    }

    fn prepare(&self, point: &Point) -> Result<Vec<Prepared<'a, W::Subject>>, Invalid> {
        let study = self.study;
        let prepare = |(model, member): (usize, &Member)| {
            let translator = Translator::new(&study.alphabet, member, point, &[]);
            let asked = study.properties.iter().enumerate().filter(|(_, it)| it.asked[model]);
            let texts = asked.clone().map(|(_, property)| translator.property(property));
            let texts: Vec<_> = self.at(point, texts.collect())?;
            let mut subject = self.load(member, point, &[], &[])?;
            let (context, is_of_phases) =
                (context(member, point), self.workbench.is_of_phases(&member.path));
            let observer =
                Observer::new(study, &translator.readings, &mut subject, is_of_phases, &context)?;
            let queries = asked.map(|(number, _)| number).zip(subject.read(&texts)?).collect();
            Ok(Prepared { subject, observer, queries })
        };
        in_order(study.members.par_iter().enumerate().map(prepare))
    }

    /// Loads a model with values for all its constants but those in `free`.
    pub fn load(
        &self,
        member: &Member,
        point: &Point,
        free: &[usize],
        assumptions: &[String],
    ) -> Result<W::Subject, Invalid> {
        let definition = |(constant, (name, value)): (usize, (&Option<String>, &i32))| {
            let name = name.clone().filter(|_| !free.contains(&constant))?;
            Some(Definition { name, value: value.to_string() })
        };
        let pairs = member.spellings.iter().zip(&point.values).enumerate();
        let definitions: Vec<_> = pairs.filter_map(definition).collect();
        let loaded = self.workbench.load(&member.path, &definitions, assumptions);
        let subject = loaded.map_err(|invalid| self.placed(invalid, member, point))?;
        let is_free =
            |name: &String| free.iter().any(|&it| member.spellings[it].as_ref() == Some(name));
        if let Some(open) = subject.network().parameters.iter().find(|it| !is_free(&it.name)) {
            let message =
                format!("the parameter `{}` of `{}` has no value", open.name, member.name);
            let mistake = Diagnostic::error(member.named_at, message);
            let help = "give it one under `[constants]`; `for_all` leaves it free for a proof";
            return Err(self.study.invalid(mistake.with_help(help.to_owned())));
        }
        Ok(subject)
    }

    /// Points each mistake in a model that has no place there at where the study names the model.
    fn placed(&self, mut invalid: Invalid, member: &Member, point: &Point) -> Invalid {
        let own = self.study.sources.file(Default::default());
        let file = invalid.sources.add(&own.name, &own.text);
        for mistake in invalid.diagnostics.iter_mut().filter(|it| it.span.is_none()) {
            let is_named = |name: &String| mistake.message.contains(&format!("`{name}`"));
            if member.spellings.iter().flatten().any(is_named) {
                let help = "give the model's name for it in `constants`, or list it in `without`";
                mistake.help.get_or_insert_with(|| help.to_owned());
            }
            mistake.span = member.named_at.map(|span| tockwise_ir::Span { file, ..span });
        }
        for mistake in &mut invalid.diagnostics {
            mistake.context.get_or_insert_with(|| context(member, point));
        }
        invalid
    }

    /// The result of reading part of the study at `point`.
    pub fn at<T>(&self, point: &Point, read: Result<T, Diagnostic>) -> Result<T, Invalid> {
        read.map_err(|mistake| {
            let context = Some(point.suffix().to_string().trim().to_owned());
            self.study
                .invalid(Diagnostic { context: context.filter(|it| !it.is_empty()), ..mistake })
        })
    }

    fn examine(&self, point: &Point, models: &[Prepared<W::Subject>]) -> Result<Findings, Invalid> {
        let study = self.study;
        let words = study.words.iter().map(|listed| listed.pattern.at(point));
        let words: Vec<Word> = self.at(point, words.collect())?;
        let plans =
            models.iter().map(|Prepared { subject, observer, .. }| match subject.refusal() {
                Some(verdict) => Err(verdict),
                None => Plan::new(subject.network(), observer, &self.allowance),
            });
        let plans: Vec<_> = plans.collect();
        let (mut jury, mut answers, mut shown) = (Jury::new(&plans), Ok(Vec::new()), Vec::new());
        let samples = rayon::in_place_scope(|scope| {
            scope.spawn(|_| answers = in_order(models.par_iter().map(|model| self.answer(model))));
            study.is_whole.then(|| {
                scope.spawn(|_| shown = plans.par_iter().map(compare::reachable).collect());
                jury.sample(study.sampling)
            })
        });
        let answers = answers?;
        let properties = self.at(point, self.properties(point, &answers))?;
        let judged = words.into_iter().map(|word| Difference { verdicts: jury.judge(&word), word });
        let mut judged: Vec<_> = judged.collect();
        let words = self.at(point, self.words(point, &judged))?;
        judged.retain(|it| Status::of(&it.verdicts, None) == Status::Differ);
        let behaviour = samples.map(|samples| {
            let traces = answers.iter().flatten().flatten().flat_map(|answer| &answer.witness);
            let distinct: IndexSet<_> = traces.collect();
            let (valuations, witnesses) =
                (jury.valuations(shown), jury.follow(distinct.into_iter()));
            let found = [&valuations.difference, &witnesses.difference, &samples.difference];
            let difference =
                jury.plainest(&study.alphabet, found.into_iter().flatten().chain(&judged));
            Behaviour { valuations, witnesses, samples, difference }
        });
        tracing::info!("compared the models{}", point.suffix());
        Ok(Findings { values: point.values.clone(), properties, words, behaviour })
    }

    fn properties(&self, point: &Point, answers: &[Answers]) -> Result<Vec<Question>, Diagnostic> {
        let ask = |(number, property): (usize, &Property)| {
            let own = || answers.iter().map(|all| all[number].as_ref());
            let warnings = own().enumerate().flat_map(|(model, answer)| {
                answer.into_iter().flat_map(|it| &it.warnings).map(move |it| (model, it.clone()))
            });
            Ok(Question {
                text: property.text.clone(),
                verdicts: own().map(|answer| Some(answer?.verdict.clone())).collect(),
                warnings: warnings.collect(),
                ..question(&property.name, property.expect.as_ref(), point)?
            })
        };
        self.study.properties.iter().enumerate().map(ask).collect()
    }

    fn words(&self, point: &Point, judged: &[Difference]) -> Result<Vec<Question>, Diagnostic> {
        let ask = |(listed, Difference { word, verdicts }): (&Listed, &Difference)| {
            Ok(Question {
                text: word.display(&self.study.alphabet).to_string(),
                verdicts: verdicts.iter().cloned().map(Some).collect(),
                ..question(&listed.name, listed.expect.as_ref(), point)?
            })
        };
        self.study.words.iter().zip(judged).map(ask).collect()
    }

    fn answer(&self, model: &Prepared<W::Subject>) -> Result<Answers, Invalid> {
        let properties = &self.study.properties;
        let mut answers = vec![None; properties.len()];
        for non_zeno in [false, true] {
            let asked = model.queries.iter().filter(|it| properties[it.0].non_zeno == non_zeno);
            let queries: Vec<_> = asked.clone().map(|(_, query)| query).collect();
            if queries.is_empty() {
                continue;
            }
            let settings =
                Settings { runs: Runs { non_zeno, fair: false }, ..self.settings.clone() };
            let outcomes = model.subject.check(&queries, &settings, self.monitor)?;
            for (&(number, _), outcome) in asked.zip(outcomes) {
                let (witness, answer) = (model.witness(&outcome), outcome.answer);
                answers[number] =
                    Some(Answer { verdict: answer.verdict, warnings: answer.warnings, witness });
            }
        }
        Ok(answers)
    }
}

impl<S: Subject> Prepared<'_, S> {
    /// The word of the trace of `outcome`. One on which an observable has no value gives none; that
    /// is reported with the valuations.
    fn witness(&self, Outcome { network, answer, .. }: &Outcome) -> Option<Word> {
        let word = match (&answer.findings.behaviour, &answer.evidence) {
            (Some(behaviour), _) => self.observer.word_of_behaviour(behaviour),
            (_, Some(run)) if network.slots.starts_with(&self.subject.network().slots) => {
                self.observer.word_of_run(network, run)
            }
            _ => return None,
        };
        word.ok()
    }
}

/// A question that nobody has answered yet.
fn question(
    name: &str,
    expect: Option<&Expectation>,
    point: &Point,
) -> Result<Question, Diagnostic> {
    Ok(Question {
        name: name.to_owned(),
        expected: expect.map(|expect| expect.at(point)).transpose()?,
        condition: expect.and_then(Expectation::condition),
        ..Question::default()
    })
}

fn context(member: &Member, point: &Point) -> String {
    format!("in the model `{}`{}", member.name, point.suffix())
}

/// All results, or the first error in their order, whichever came first in time.
pub(crate) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, Invalid>>,
) -> Result<Vec<T>, Invalid> {
    results.collect::<Vec<_>>().into_iter().collect()
}
