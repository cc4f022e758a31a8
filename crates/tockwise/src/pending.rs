//! Refusals in the place of engines that are not wired in.

use tockwise_ir::*;
use tockwise_query::{Definition, Model};
use tockwise_search::{Monitor, Settings};

pub fn load(
    _: &Sources,
    _: FileId,
    _: &[Definition],
    _: &[FileId],
) -> Result<Model, Vec<Diagnostic>> {
    Err(vec![Diagnostic::unsupported(None, "Duration Calculus models are not supported")])
}

pub fn check_phases(
    _: &Network,
    _: &PhaseQuery,
    _: bool,
    _: &Settings,
    _: &Monitor,
) -> Answer<Trace> {
    Answer::bare(Verdict::Unsupported("phases are not supported".to_owned()))
}

pub fn hollow(_: &Network, _: &[ProcessId], _: &Settings, _: &Monitor) -> Vec<String> {
    Vec::new()
}
