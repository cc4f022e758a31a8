//! What a writer is given.

use tockwise_ir::phases::Outline;
use tockwise_ir::{Diagnostic, Network, Query, Sources, Span};
use tockwise_query::Scope;

use crate::{Refusable, Refusal, Target};

/// A loaded model and its queries.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The name of its file, without directory or extension. It can be any text.
    pub name: &'a str,
    /// The texts that spans point into.
    pub sources: &'a Sources,
    /// The automata.
    pub network: &'a Network,
    /// The names that queries on it may use, constants and types among them.
    pub scope: &'a Scope,
    /// How it declares its processes, if they are phase automata.
    pub outline: Option<&'a Outline>,
    /// What makes the model [unsound](tockwise_ir::Severity::Unsound). Only UPPAAL can repeat that.
    pub flaws: &'a [Diagnostic],
    /// The queries to carry over.
    pub questions: &'a [Question<'a>],
}

/// A query to carry over.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// As its author wrote it, on one line.
    pub text: &'a str,
    /// What its author says of it.
    pub comment: Option<&'a str>,
    /// Its text.
    pub span: Span,
    /// What it asks, or why it could not be read.
    pub meaning: Result<&'a Query, &'a [Diagnostic]>,
    /// The network that it asks, if that is not the model's own: one with an observer, say.
    pub network: Option<&'a Network>,
}

impl<'a> Question<'a> {
    /// What it asks of the model's own network.
    pub fn query(&self) -> Refusable<&'a Query> {
        match (self.meaning, self.network) {
            (Ok(query), None) => Ok(query),
            (Ok(_), Some(_)) => Err(Refusal::new("a query with an observer of its own", self.span)),
            (Err(_), _) => Err(Refusal::new("an invalid or unsupported query", self.span)),
        }
    }

    /// Why it is left out. What kept it from being read comes before any refusal.
    pub(crate) fn explain(&self, refusal: Refusal, target: Target) -> Vec<Diagnostic> {
        match self.meaning {
            Err(diagnostics) => diagnostics.to_vec(),
            Ok(_) => {
                let span = refusal.span.unwrap_or(self.span);
                vec![Refusal::new(refusal.construct, span).diagnostic(target)]
            }
        }
    }
}
