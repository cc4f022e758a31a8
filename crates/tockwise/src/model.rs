//! Loading a model and choosing its queries.

use std::path::{Path, PathBuf};

use tockwise_ir::{Diagnostic, Network, Sources};
use tockwise_query::{Definition, QueryText};

use crate::loaded::Loaded;
use crate::stack::with_deep_stack;
use crate::{Error, Format, Monitor, Query, text};

/// A loaded model, with the texts that it and its queries came from.
#[derive(Clone, Debug)]
pub struct Model {
    path: Option<PathBuf>,
    sources: Sources,
    pub(crate) format: Format,
    pub(crate) loaded: Loaded,
    /// The names of the premises to use, if not all.
    pub(crate) only: Option<Vec<String>>,
    queries_given: usize,
}

impl Model {
    /// Loads a file. Without a `format`, its extension decides. `definitions` override constants.
    pub fn load(
        path: impl AsRef<Path>,
        format: Option<Format>,
        definitions: &[Definition],
    ) -> Result<Self, Error> {
        Self::load_assuming(path, format, definitions, &[])
    }

    /// As [`load`](Self::load), with further conditions on the parameters of a `.dc` model.
    pub fn load_assuming(
        path: impl AsRef<Path>,
        format: Option<Format>,
        definitions: &[Definition],
        assumptions: &[String],
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let format = format.map_or_else(|| Format::of_path(path), Ok)?;
        let name = path.to_string_lossy();
        let model = Self::from_text(&name, read(path)?, format, definitions, assumptions)?;
        Ok(Self { path: Some(path.to_owned()), ..model })
    }

    /// Loads a text, which diagnostics will call `name`. Files that it includes are sought beside that.
    pub fn parse(
        name: &str,
        text: impl AsRef<[u8]>,
        format: Format,
        definitions: &[Definition],
    ) -> Result<Self, Error> {
        Self::parse_assuming(name, text, format, definitions, &[])
    }

    /// As [`parse`](Self::parse), with further conditions on the parameters of a `.dc` model.
    pub fn parse_assuming(
        name: &str,
        text: impl AsRef<[u8]>,
        format: Format,
        definitions: &[Definition],
        assumptions: &[String],
    ) -> Result<Self, Error> {
        Self::from_text(name, text::decode(text.as_ref()), format, definitions, assumptions)
    }

    fn from_text(
        name: &str,
        text: String,
        format: Format,
        definitions: &[Definition],
        assumptions: &[String],
    ) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text);
        let add = |(text, number): (&String, _)| sources.add(format!("assumption {number}"), text);
        let assumptions: Vec<_> = assumptions.iter().zip(1..).map(add).collect();
        let settle = |model| Loaded::new(model).settled(None, &Monitor::default());
        let load = || format.load(&mut sources, file, definitions, &assumptions).map(settle);
        let loaded = match with_deep_stack(load)? {
            Ok(loaded) => loaded,
            Err(diagnostics) => return Err(Error::Invalid { sources, diagnostics }),
        };
        let network = &loaded.network;
        tracing::info!(
            processes = network.processes.len(),
            clocks = network.clocks.len(),
            integers = network.slots.len(),
            "loaded {name:?}"
        );
        Ok(Self { path: None, sources, format, loaded, only: None, queries_given: 0 })
    }

    /// The automata. A trace refers to [those of its outcome](crate::Outcome::network), which may be more.
    pub fn network(&self) -> &Network {
        &self.loaded.network
    }

    /// The texts that diagnostics and traces point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What was found while loading. Anything graver than a warning keeps queries from being answered.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.loaded.diagnostics()
    }

    /// Reads one query from each text that is not blank.
    pub fn queries(
        &mut self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Query>, Error> {
        let mut written = Vec::new();
        for text in texts {
            self.queries_given += 1;
            if !text.as_ref().trim().is_empty() {
                let name = format!("query {}", self.queries_given);
                let file = self.sources.add(name, text.as_ref());
                written.push(QueryText::whole(&self.sources, file));
            }
        }
        self.resolve(&written)
    }

    /// Reads the queries of a `.q` file.
    pub fn queries_in_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Query>, Error> {
        let path = path.as_ref();
        let text = read(path)?;
        let file = self.sources.add(path.to_string_lossy(), text);
        let written = with_deep_stack(|| tockwise_query::read_query_file(&self.sources, file))?
            .map_err(|diagnostics| Error::Invalid { sources: self.sources.clone(), diagnostics })?;
        tracing::info!(queries = written.len(), "read {path:?}");
        self.resolve(&written)
    }

    /// The model's own queries, else those of the `.q` file beside it, else its language's
    /// standard checks. Never empty.
    pub fn default_queries(&mut self) -> Result<Vec<Query>, Error> {
        let mut queries = self.resolve(&Vec::from(self.loaded.queries()))?;
        if queries.is_empty()
            && let Some(path) = self.query_file_beside()
        {
            queries = self.queries_in_file(path)?;
        }
        if queries.is_empty() {
            queries = self.queries(self.loaded.standard_checks())?;
        }
        Ok(queries)
    }

    fn query_file_beside(&self) -> Option<PathBuf> {
        let path = self.path.as_ref()?;
        let candidates = ["q", "Q"].map(|extension| path.with_extension(extension));
        candidates.into_iter().find(|file| file.is_file())
    }

    fn resolve(&mut self, written: &[QueryText]) -> Result<Vec<Query>, Error> {
        if written.is_empty() {
            return Ok(Vec::new());
        }
        with_deep_stack(|| written.iter().map(|query| self.loaded.resolve(query)).collect())
    }
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    text::read(path).map_err(|source| Error::Read { path: path.to_owned(), source })
}
