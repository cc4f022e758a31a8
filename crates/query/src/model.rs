//! A loaded model and its queries.
#![allow(missing_docs, unused_variables)]
use tockwise_ir::*;

#[derive(Clone, Debug, Default)]
pub struct Scope {}
impl Scope {
    pub fn add_integer(
        &mut self,
        name: &str,
        first: SlotId,
        range: Interval,
        array_len: Option<u32>,
    ) {
    }
    pub fn add_clock(&mut self, name: &str, first: ClockId, array_len: Option<u32>) {}
    pub fn add_process(&mut self, id: ProcessId, process: &Process) {}
    pub fn add_proposition(&mut self, name: &str, holds: Expr) {}
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub value: String,
}
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryText {
    pub text: String,
    pub comment: Option<String>,
}
impl QueryText {
    pub fn whole(sources: &Sources, file: FileId) -> Self {
        Self {
            text: sources.file(file).text.clone(),
            comment: None,
        }
    }
}
#[derive(Clone, Debug)]
pub struct Model {
    pub network: Network,
    pub scope: Scope,
    pub queries: Vec<QueryText>,
    pub diagnostics: Vec<Diagnostic>,
}
impl Model {
    pub fn resolve(&mut self, query: &QueryText) -> Result<Query, Vec<Diagnostic>> {
        Err(vec![Diagnostic::unsupported(
            None,
            "queries are not read yet",
        )])
    }
}
pub fn read_query_file(sources: &Sources, file: FileId) -> Result<Vec<QueryText>, Vec<Diagnostic>> {
    Err(vec![Diagnostic::unsupported(
        None,
        "query files are not read yet",
    )])
}
