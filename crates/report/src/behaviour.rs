//! Reading an audited behaviour, for the terminal and JSON alike.

use tockwise_ir::{Behaviour, FreeVariable, Network, ProcessId, Sort, Time};

/// The time at which each piece starts, and that at which the last one ends.
pub(crate) fn times(behaviour: &Behaviour) -> Vec<Time> {
    let ends = behaviour.pieces.iter().scan(Time::ZERO, |now, piece| {
        *now += piece.length;
        Some(*now)
    });
    std::iter::once(Time::ZERO).chain(ends).collect()
}

/// The name of the phase that `process` is in during each piece.
pub(crate) fn phases<'a>(
    network: &'a Network,
    behaviour: &Behaviour,
    process: ProcessId,
) -> Vec<&'a str> {
    let start = behaviour.initial.iter().find(|(id, _)| *id == process);
    let mut phase = start.expect("an audited behaviour has each process of its query").1;
    let names = behaviour.pieces.iter().map(|piece| {
        let name = &*network.processes[process].locations[phase].name;
        if let Some(&at) = piece.edges.iter().find(|at| at.process == process) {
            phase = network.edge(at).target;
        }
        name
    });
    names.collect()
}

/// A value as a model would write it.
pub fn value(variable: &FreeVariable, value: Time) -> String {
    match &variable.sort {
        Sort::Bool => (value != Time::ZERO).to_string(),
        Sort::Named(names) => names[value.to_integer() as usize].clone(),
        Sort::Int(_) | Sort::Real => value.to_string(),
    }
}

/// The name of each variable, with its value.
pub(crate) fn valuation<'a>(
    variables: &'a [FreeVariable],
    values: &[Time],
) -> Vec<(&'a str, String)> {
    let pairs = variables.iter().zip(values);
    pairs.map(|(variable, &number)| (&*variable.name, value(variable, number))).collect()
}
