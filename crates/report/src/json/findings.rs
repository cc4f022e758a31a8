//! Regions, cores, parameter values and behaviours.

use serde::Serialize;
use tockwise_ir::{self as ir, FreeVariable, Region, Regions, Sort, Time};

use super::{Edge, Model, Named};
use crate::behaviour;

#[derive(Serialize)]
pub(super) struct Findings<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inner_region: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outer_region: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    core_minimal: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Named<'a, String>>,
}

#[derive(Serialize)]
pub(super) struct Behaviour<'a> {
    parameters: Named<'a, String>,
    initial: Named<'a, &'a str>,
    pieces: Vec<Piece<'a>>,
    repeat_from: usize,
}

#[derive(Serialize)]
struct Piece<'a> {
    start: String,
    length: String,
    values: Named<'a, serde_json::Value>,
    edges: Vec<Edge<'a>>,
}

impl<'a> Model<'a> {
    pub(super) fn findings(&self, findings: &ir::Findings) -> Findings<'a> {
        let (region, inner, outer) = match &findings.regions {
            Some(Regions::Exact(region)) => (Some(region), None, None),
            Some(Regions::Between(inner, outer)) => (None, Some(inner), Some(outer)),
            None => (None, None, None),
        };
        let text = |region: &Region| region.display(&self.network.parameters).to_string();
        let names = |core: &ir::Core| {
            core.processes.iter().map(|&process| &*self.network.processes[process].name).collect()
        };
        Findings {
            region: region.map(text),
            inner_region: inner.map(text),
            outer_region: outer.map(text),
            core: findings.core.as_ref().map(names),
            core_minimal: findings.core.as_ref().map(|core| core.minimal),
            parameters: findings.parameters.as_ref().map(|values| self.parameters(values)),
        }
    }

    pub(super) fn behaviour(&self, given: &ir::Behaviour) -> Behaviour<'a> {
        let initial = given.initial.iter().map(|&(process, phase)| {
            let process = &self.network.processes[process];
            (&*process.name, &*process.locations[phase].name)
        });
        let pieces = given.pieces.iter().zip(behaviour::times(given)).map(|(piece, start)| Piece {
            start: start.to_string(),
            length: piece.length.to_string(),
            values: Named(self.network.observables.iter().zip(&piece.values).map(entry).collect()),
            edges: piece.edges.iter().map(|&at| self.edge(at)).collect(),
        });
        Behaviour {
            parameters: self.parameters(&given.parameters),
            initial: Named(initial.collect()),
            pieces: pieces.collect(),
            repeat_from: given.repeat_from,
        }
    }

    fn parameters(&self, values: &[Time]) -> Named<'a, String> {
        Named(behaviour::valuation(&self.network.parameters, values))
    }
}

/// Numbers are strings, as times are, since they can be fractions or very large.
fn entry<'a>((observable, &value): (&'a FreeVariable, &Time)) -> (&'a str, serde_json::Value) {
    let value = match observable.sort {
        Sort::Bool => (value != Time::ZERO).into(),
        _ => behaviour::value(observable, value).into(),
    };
    (&observable.name, value)
}
