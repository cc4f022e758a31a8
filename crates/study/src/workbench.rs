//! What a study needs of whoever loads models and answers queries.

use std::path::Path;

use tockwise_ir::{Diagnostic, Network, Query, Sources, Verdict};
use tockwise_query::Definition;
use tockwise_report::Outcome;
use tockwise_search::{Monitor, Settings};

use crate::Invalid;

/// Loads models of any language.
pub trait Workbench: Sync {
    /// A loaded model.
    type Subject: Subject;

    /// Whether the model in this file is a [network of phases](tockwise_ir::phases).
    fn is_of_phases(&self, path: &Path) -> bool;

    /// Loads a file, with room for every process that it can create. Only a network of phases takes
    /// `assumptions`.
    fn load(
        &self,
        path: &Path,
        definitions: &[Definition],
        assumptions: &[String],
    ) -> Result<Self::Subject, Invalid>;
}

/// A loaded model.
pub trait Subject: Send + Sync {
    /// A query that has been read against it.
    type Query: Send + Sync;

    /// Its automata.
    fn network(&self) -> &Network;

    /// The texts that it was read from, and what was found in them.
    fn sources(&self) -> (&Sources, &[Diagnostic]);

    /// The verdict of every query, if the model is unsupported or has no meaning.
    fn refusal(&self) -> Option<Verdict>;

    /// Reads a query from each text, none of which is blank.
    fn read(&mut self, texts: &[String]) -> Result<Vec<Self::Query>, Invalid>;

    /// What `query` asks, or why it cannot be answered.
    fn meaning(query: &Self::Query) -> Result<&Query, &[Diagnostic]>;

    /// Answers each query, without asking whether a proof is hollow.
    fn check(
        &self,
        queries: &[&Self::Query],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Outcome>, Invalid>;

    /// Answers `query` for all values of the parameters, and warns if a proof is hollow.
    fn prove(
        &self,
        query: &Self::Query,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Outcome, Invalid>;

    /// Finds the values of the parameters for which `query` holds.
    fn synth(
        &self,
        query: &Self::Query,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Outcome, Invalid>;
}
