//! A query that has been read against a model.

use std::sync::Arc;

use tockwise_ir::{self as ir, Diagnostic, Network, Verdict};
use tockwise_query::QueryText;

/// A query that has been read against one [`Model`](crate::Model), and means nothing to another.
///
/// It may be invalid or unsupported. Checking it then says so, and leaves the others unaffected.
#[derive(Clone, Debug)]
pub struct Query {
    /// Kept to be read again when the network grows.
    pub(crate) written: QueryText,
    pub(crate) meaning: Result<Meaning, Vec<Diagnostic>>,
}

/// What a query asks, and of what.
#[derive(Clone, Debug)]
pub(crate) struct Meaning {
    /// The network to ask, if that is not the model's own.
    pub network: Option<Arc<Network>>,
    pub query: ir::Query,
}

impl Query {
    /// Its text, on one line.
    pub fn text(&self) -> &str {
        &self.written.text
    }

    /// Why it cannot be answered; empty if it can.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.meaning.as_ref().err().map_or(&[], Vec::as_slice)
    }

    /// The network that it asks, given the model's own.
    pub(crate) fn network<'a>(&'a self, own: &'a Network) -> Option<&'a Network> {
        Some(self.meaning.as_ref().ok()?.network.as_deref().unwrap_or(own))
    }

    /// What it asks of a network of phases.
    pub(crate) fn phases(&self) -> Option<&ir::PhaseQuery> {
        match &self.meaning {
            Ok(Meaning { query: ir::Query::Phases(query), .. }) => Some(query),
            _ => None,
        }
    }

    /// What `verdict` means, for a check whose name alone does not tell.
    pub(crate) fn gloss(&self, verdict: &Verdict) -> Option<&'static str> {
        let [satisfied, violated] = match (&self.meaning.as_ref().ok()?.query, self.text()) {
            (ir::Query::Assertions, _) => ["no assertion can fail", "an assertion fails"],
            (ir::Query::Progress(_), _) => {
                ["every cycle makes progress", "a cycle makes no progress"]
            }
            (ir::Query::Never { .. }, _) => ["no run matches the claim", "a run matches the claim"],
            (_, "end-states") => {
                ["no run ends in an invalid state", "a run ends in an invalid state"]
            }
            _ => return None,
        };
        match verdict {
            Verdict::Satisfied => Some(satisfied),
            Verdict::Violated => Some(violated),
            _ => None,
        }
    }

    /// The texts of the expressions that a `sup` or `inf` measures.
    pub(crate) fn quantities(&self) -> Vec<String> {
        let Ok(Meaning { query: ir::Query::Extremes(measure), .. }) = &self.meaning else {
            return Vec::new();
        };
        let quantities = measure.quantities.iter();
        quantities.map(|(text, _)| text.clone()).collect()
    }
}
