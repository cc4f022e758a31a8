//! A loaded model, against which queries are resolved.

use std::sync::Arc;

use tockwise_ir::phases::Outline;
use tockwise_ir::{Diagnostic, Network, Query, Severity};

use crate::lower::Lowerer;
use crate::syntax::Reader;
use crate::{QueryText, Scope};

/// `-D NAME=VALUE`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// The constant to set.
    pub name: String,
    /// Its value, as typed.
    pub value: String,
}

/// What a frontend makes of a file.
#[derive(Clone, Debug)]
pub struct Model {
    /// The automata.
    pub network: Network,
    /// The names that queries may use.
    pub scope: Scope,
    /// The queries saved with it, blank ones left out.
    pub queries: Vec<QueryText>,
    /// Its warnings, and whatever makes it unsupported or unsound.
    pub diagnostics: Vec<Diagnostic>,
    /// What its language has to offer beyond a fixed network and the common queries.
    pub frontend: Option<Arc<dyn Frontend>>,
}

/// The part of a frontend that stays with a loaded model.
pub trait Frontend: std::fmt::Debug + Send + Sync {
    /// The texts of the queries that are checked when nobody has written one.
    fn standard_checks(&self) -> Vec<String>;

    /// What `query` means, if it is a check by name or is written in the model's own language.
    fn check(&self, query: &QueryText) -> Option<Result<Check, Vec<Diagnostic>>>;

    /// How the model declares its processes, if they are phase automata.
    fn outline(&self) -> Option<&Outline> {
        None
    }

    /// Whether the network can be [outgrown](tockwise_ir::FaultKind::Outgrown).
    fn can_grow(&self) -> bool;

    /// The same model, with room for what an [outgrown](tockwise_ir::FaultKind::Outgrown) network
    /// asked for. Queries have to be resolved against it again.
    fn grown(&self, wanted: u32) -> Result<Model, Vec<Diagnostic>>;
}

/// A query that a [`Frontend`] has resolved.
#[derive(Clone, Debug)]
pub struct Check {
    /// The network to ask, if that is not the model's own: one with an observer, say.
    pub network: Option<Network>,
    /// What to ask.
    pub query: Query,
}

impl Model {
    /// Parses a query and resolves its names, which may add scratch slots to the network.
    ///
    /// Warnings about a query that resolves are appended to [`Self::diagnostics`].
    pub fn resolve(&mut self, query: &QueryText) -> Result<Query, Vec<Diagnostic>> {
        let mut reader = Reader::new(self.scope.binding);
        let written = reader.query(&query.source).map_err(|error| vec![error])?;
        let mut lowerer = Lowerer::new(&mut self.network, &mut self.scope);
        let lowered = lowerer.query(&written, &query.source);
        let mut diagnostics = lowerer.finish();
        let sound = diagnostics.iter().all(|diagnostic| diagnostic.severity == Severity::Warning);
        diagnostics.append(&mut reader.warnings);
        match lowered {
            Ok(query) if sound => {
                self.diagnostics.append(&mut diagnostics);
                Ok(query)
            }
            _ => Err(diagnostics),
        }
    }
}
