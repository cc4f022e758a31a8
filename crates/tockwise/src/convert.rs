//! Writing a model in another language.

use std::num::NonZeroUsize;
use std::path::Path;

use tockwise_convert::{Conversion, Question, Source, Target};
use tockwise_ir::{Diagnostic, Severity};

use crate::stack::with_deep_stack;
use crate::{Error, Model, Monitor, Order, Query, Settings};

/// The most states in which the creation of processes is looked for, and the memory for them.
const SURVEYED_STATES: u64 = 1_000_000;
const SURVEY_BYTES: u64 = 512 << 20;

impl Model {
    /// Writes the model and `queries` in the language of `target`.
    ///
    /// What that cannot express gives [`Error::Invalid`] with a [`Severity::Unsupported`] diagnostic.
    /// A query that cannot be carried over fails alone, in [`Conversion::queries`].
    pub fn convert(&self, target: Target, queries: &[Query]) -> Result<Conversion, Error> {
        if target == Target::Graphviz || !self.loaded.can_grow() {
            return self.write(target, queries);
        }
        // The output cannot grow, so it needs room now for each process that can be created.
        let settings = Settings {
            threads: NonZeroUsize::MIN,
            budget: Some(SURVEYED_STATES),
            memory_limit: Some(SURVEY_BYTES),
            order: Order::BreadthFirst,
            ..Settings::default()
        };
        let mut grown = self.clone();
        let queries = with_deep_stack(|| {
            grown.loaded = self.loaded.clone().grown_by_search(&settings, &Monitor::default());
            queries.iter().map(|query| grown.loaded.resolve(&query.written)).collect::<Vec<_>>()
        })?;
        grown.write(target, &queries)
    }

    fn write(&self, target: Target, queries: &[Query]) -> Result<Conversion, Error> {
        let invalid = |diagnostics| Error::Invalid { sources: self.sources().clone(), diagnostics };
        let found = |severity| -> Vec<Diagnostic> {
            self.diagnostics().iter().filter(|it| it.severity == severity).cloned().collect()
        };
        // The network has a stand-in for whatever is unsupported.
        let unsupported = found(Severity::Unsupported);
        if !unsupported.is_empty() {
            return Err(invalid(unsupported));
        }
        let file = self.sources().files().next().map_or("", |file| &file.name);
        let source = Source {
            name: &Path::new(file).file_stem().unwrap_or_default().to_string_lossy(),
            sources: self.sources(),
            network: self.network(),
            scope: self.loaded.scope(),
            outline: self.loaded.outline(),
            flaws: &found(Severity::Unsound),
            questions: &queries.iter().map(question).collect::<Vec<_>>(),
        };
        with_deep_stack(|| tockwise_convert::convert(&source, target))?
            .map_err(|refusal| invalid(vec![refusal]))
    }
}

fn question(query: &Query) -> Question<'_> {
    let (written, meaning) = (&query.written, query.meaning.as_ref());
    Question {
        text: &written.text,
        comment: written.comment.as_deref(),
        span: written.source.span(0..written.source.text().trim_end().len()),
        meaning: meaning.map(|it| &it.query).map_err(Vec::as_slice),
        network: meaning.ok().and_then(|it| it.network.as_deref()),
    }
}
