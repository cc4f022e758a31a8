//! Carrying out a study with the frontends and engines of this crate.

use std::path::Path;
use std::sync::Arc;

use tockwise_ir::{self as ir, Diagnostic, Network, Severity, Sources, Verdict};
use tockwise_smt::Z3;
use tockwise_study::{Invalid, Report, Study, Subject, Workbench};

use crate::loaded::refusal;
use crate::stack::with_deep_stack;
use crate::{Definition, Error, Format, Model, Monitor, Outcome, Query, Settings};

/// Reads a study. Its models are not read until it is [carried out](crosscheck).
pub fn load_study(path: impl AsRef<Path>) -> Result<Study, Error> {
    let (path, text) = (path.as_ref(), crate::model::read(path.as_ref())?);
    Ok(with_deep_stack(|| Study::parse(path, &text))??)
}

/// Asks each property of `study` of every model, and compares what the models can do.
///
/// ```no_run
/// use tockwise::study::Status;
/// use tockwise::{Monitor, Settings};
///
/// let mut study = tockwise::load_study("fixtures/fischer/study.toml")?;
/// study.define("k", "2")?;
/// let report = tockwise::crosscheck(&study, &Settings::default(), &Monitor::default())?;
/// assert_eq!(report.status(), Status::Agree);
/// # Ok::<(), tockwise::Error>(())
/// ```
pub fn crosscheck(study: &Study, settings: &Settings, monitor: &Monitor) -> Result<Report, Error> {
    let mut settings = settings.clone();
    settings.solver.get_or_insert_with(|| Arc::new(Z3));
    Ok(study.run(&Frontends { settings: &settings, monitor }, &settings, monitor)?)
}

impl From<Invalid> for Error {
    fn from(Invalid { sources, diagnostics }: Invalid) -> Self {
        Self::Invalid { sources, diagnostics }
    }
}

fn invalid(error: Error) -> Invalid {
    let severity = match error {
        Error::Invalid { sources, diagnostics } => return Invalid { sources, diagnostics },
        Error::UnsupportedLanguage(_) => Severity::Unsupported,
        _ => Severity::Error,
    };
    let diagnostics = vec![Diagnostic::new(severity, None, error.to_string())];
    Invalid { sources: Sources::default(), diagnostics }
}

struct Frontends<'a> {
    settings: &'a Settings,
    monitor: &'a Monitor,
}

struct Member(Model);

impl Workbench for Frontends<'_> {
    type Subject = Member;

    fn is_of_phases(&self, path: &Path) -> bool {
        Format::of_path(path).is_ok_and(|format| format == Format::DurationCalculus)
    }

    fn load(
        &self,
        path: &Path,
        definitions: &[Definition],
        assumptions: &[String],
    ) -> Result<Member, Invalid> {
        let mut model =
            Model::load_assuming(path, None, definitions, assumptions).map_err(invalid)?;
        let settings = Settings { threads: std::num::NonZeroUsize::MIN, ..self.settings.clone() };
        model.loaded = model.loaded.grown_by_search(&settings, self.monitor);
        Ok(Member(model))
    }
}

impl Subject for Member {
    type Query = Query;

    fn network(&self) -> &Network {
        self.0.network()
    }

    fn sources(&self) -> (&Sources, &[Diagnostic]) {
        (self.0.sources(), self.0.diagnostics())
    }

    fn refusal(&self) -> Option<Verdict> {
        refusal(self.0.diagnostics())
    }

    fn read(&mut self, texts: &[String]) -> Result<Vec<Query>, Invalid> {
        self.0.queries(texts).map_err(invalid)
    }

    fn meaning(query: &Query) -> Result<&ir::Query, &[Diagnostic]> {
        query.meaning.as_ref().map(|meaning| &meaning.query).map_err(Vec::as_slice)
    }

    fn check(
        &self,
        queries: &[&Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Invalid> {
        let queries: Vec<_> = queries.iter().copied().cloned().collect();
        self.0.verdicts(&queries, settings, monitor).map_err(invalid)
    }

    fn prove(
        &self,
        query: &Query,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Outcome, Invalid> {
        let outcomes = self.0.check(std::slice::from_ref(query), settings, monitor);
        Ok(outcomes.map_err(invalid)?.remove(0))
    }

    fn synth(
        &self,
        query: &Query,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Outcome, Invalid> {
        let outcomes = self.0.synth(std::slice::from_ref(query), settings, monitor);
        Ok(outcomes.map_err(invalid)?.remove(0))
    }
}
