//! One random model with its queries and settings, put to both the engine and the oracle.

use std::fmt::{self, Display, Formatter};

use tockwise::{Definition, Format, Model, Runs, Sources, Verdict, ir};
use tockwise_query::QueryText;

use crate::graph::Graph;
use crate::judge::Question;
use crate::region::Horizon;
use crate::sketch::{Language, Sketch};
use crate::terms::{Family, Terms};
use crate::trial::Trial;
use crate::truth::Oracle;
use crate::{models, queries};

/// A model with more regions is passed over.
const MOST_REGIONS: usize = 2500;

#[derive(Clone)]
pub struct Case {
    model: Sketch,
    /// The unit of time `T` for the engine. For the oracle it is 1.
    stretch: i64,
    horizon: Horizon,
    copies_clocks: bool,
    queries: Vec<String>,
    trials: Vec<Trial>,
}

/// A wrong answer, and a case with just the trial that gives it.
pub struct Failure {
    case: Case,
    query: String,
    objection: String,
}

impl Case {
    pub fn random(seed: u64, family: Family) -> Self {
        let mut terms = Terms::new(seed, family);
        // Most random models come to a halt within a move or two, so a few are drawn to choose from.
        let wanted = terms.pick(&[1, 4, 4, 8, 8]);
        let drafts = std::iter::repeat_with(|| {
            terms.horizon = Horizon::default();
            (models::model(&mut terms), terms.horizon)
        });
        let is_lively = |(model, horizon): &(Sketch, Horizon)| {
            let network = load(model, &mut Sources::default()).network;
            Graph::explore(&network, *horizon, MOST_REGIONS)
                .is_some_and(|graph| graph.discrete_states() >= wanted)
        };
        let mut drafts = drafts.enumerate();
        let (_, (model, horizon)) = (drafts.find(|(n, it)| *n == 20 || is_lively(it))).unwrap();
        terms.horizon = horizon;
        let queries = queries::queries(&mut terms, &model);
        let mut trials = Vec::new();
        for (fair, non_zeno) in [(false, false), (true, false), (false, true), (true, true)] {
            for mut trial in [Trial::plain(), Trial::random(&mut terms)] {
                trial.settings.runs = Runs { fair, non_zeno };
                trials.push(trial);
            }
        }
        // Most options matter only where all runs count.
        trials.extend([Trial::random(&mut terms), Trial::random(&mut terms)]);
        let mut stretch = 1;
        if family == Family::Stretched {
            let octave = terms.pick(&[8, 9, 10, 11, 12, 24, 25, 26]);
            stretch = terms.rng.i64(1 << octave..2 << octave);
        } else if family == Family::Stopwatches {
            trials.retain(|trial| trial.settings.runs == Runs::default());
        }
        Self {
            model,
            stretch,
            horizon: terms.horizon,
            copies_clocks: terms.features.copies,
            queries,
            trials,
        }
    }

    /// The verdicts that were found right, each with the number of its query.
    pub fn run(&self) -> Result<Vec<(usize, Verdict)>, Box<Failure>> {
        let mut model = self.model_for_engine();
        let asked = model.queries(&self.queries).unwrap();
        let (network, meanings) = self.meaning();
        let Some(graph) = Graph::explore(&network, self.horizon, MOST_REGIONS) else {
            return Ok(Vec::new());
        };
        let oracle = Oracle::new(graph);
        let mut truths = Vec::<(Runs, Vec<_>)>::new();
        let mut verdicts = Vec::new();
        for trial in &self.trials {
            let runs = trial.settings.runs;
            if truths.iter().all(|(known, _)| *known != runs) {
                let all = meanings.iter().map(|query| oracle.truth(query, runs));
                truths.push((runs, all.collect()));
            }
            let (_, truths) = truths.iter().find(|(known, _)| *known == runs).unwrap();
            for (number, outcome) in trial.outcomes(&model, &asked).into_iter().enumerate() {
                let fail = |objection| self.failure(trial, number, objection);
                let outcome = outcome.map_err(|what| fail(what.to_owned()))?;
                let question = Question {
                    oracle: &oracle,
                    query: &meanings[number],
                    truth: &truths[number],
                    settings: &trial.settings,
                    copies_clocks: self.copies_clocks,
                    stops_clocks: network.has_stopwatches(),
                    stretch: self.stretch,
                };
                if let Some(objection) = question.objection(&outcome.answer) {
                    return Err(fail(objection));
                }
                verdicts.push((number, outcome.answer.verdict));
            }
        }
        Ok(verdicts)
    }

    fn model_for_engine(&self) -> Model {
        let format = match self.model.language {
            Language::Uppaal => Format::UppaalText,
            Language::TChecker => Format::TChecker,
        };
        let unit = (self.stretch != 1)
            .then(|| Definition { name: "T".to_owned(), value: self.stretch.to_string() });
        Model::parse("model", self.model.to_string(), format, unit.as_slice()).unwrap()
    }

    /// The network and the queries for the oracle.
    fn meaning(&self) -> (ir::Network, Vec<ir::Query>) {
        let mut sources = Sources::default();
        let mut model = load(&self.model, &mut sources);
        let resolve = |query: &String| {
            let file = sources.add("query", query.as_str());
            let resolved = model.resolve(&QueryText::whole(&sources, file));
            resolved.unwrap_or_else(|errors| panic!("{query}: {errors:?}"))
        };
        let queries = self.queries.iter().map(resolve).collect();
        (model.network, queries)
    }

    fn failure(&self, trial: &Trial, number: usize, objection: String) -> Box<Failure> {
        Box::new(Failure {
            case: Self { trials: vec![trial.clone()], ..self.clone() },
            query: self.queries[number].clone(),
            objection,
        })
    }

    /// This without its `n`th query or piece of the model, if it has that many.
    fn without(&self, n: usize) -> Option<Self> {
        let mut smaller = self.clone();
        match n.checked_sub(self.queries.len()) {
            Some(n) => smaller.model = self.model.without(n)?,
            None => drop(smaller.queries.remove(n)),
        }
        Some(smaller)
    }
}

fn load(model: &Sketch, sources: &mut Sources) -> tockwise_query::Model {
    let file = sources.add("model", model.to_string());
    let loaded = match model.language {
        Language::Uppaal => tockwise_uppaal::load_text(sources, file, &[]),
        Language::TChecker => tockwise_tchecker::load(sources, file, &[]),
    };
    loaded.unwrap_or_else(|errors| panic!("{model}{errors:?}"))
}

impl Failure {
    /// Drops each query and each piece of the model that it can fail without.
    pub fn shrink(mut self: Box<Self>) -> Box<Self> {
        let mut n = 0;
        while let Some(smaller) = self.case.without(n) {
            match smaller.run() {
                Err(failure) => self = failure,
                Ok(_) => n += 1,
            }
        }
        self
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { case, query, .. } = self;
        writeln!(f, "{query}\n{}\n{}", self.objection, case.model)?;
        if case.queries.len() > 1 {
            writeln!(f, "among {:?}", case.queries)?;
        }
        writeln!(f, "T = {}, {:?}", case.stretch, case.trials[0].settings)
    }
}
