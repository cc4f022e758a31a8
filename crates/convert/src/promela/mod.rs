//! Writes RT-Promela, which for a network without clocks is Promela that Spin reads too.
//!
//! A process is a proctype, a location a label, and a move one option of the process that leads it.
//! A move that takes several steps keeps control throughout, so no query sees the states between.
//!
//! Its first step has to be executable just where the whole move is possible, or `deadlock` would
//! change. So [`arrival`] says beforehand whether the invariants will hold afterwards. A simple
//! channel becomes a [`rendezvous`]. Any other [`joint`] move is made by its leader alone, which
//! reads where the others are from variables, and then calls each of them to its new label.

mod arrays;
mod arrival;
mod automata;
mod file;
mod guards;
mod joint;
mod keepers;
mod meetings;
mod moves;
mod names;
mod options;
mod plan;
mod precedence;
mod printer;
mod queries;
mod rendezvous;
mod text;
mod updates;

use tockwise_ir::{Network, Query};

use self::automata::Automata;
use self::names::{Names, Usage};
use self::plan::Plan;
use self::printer::Printer;
use crate::flatten::{Flat, flatten};
use crate::{Output, Question, Refusable, Refusal, Source};

/// The most processes that Promela has room for.
const PROCESSES: usize = 255;

pub(crate) fn write(source: &Source) -> Refusable<Output> {
    refuse_foreign(source.network)?;
    let Flat { network, queries, refreshes } =
        flatten(source.network, source.questions.iter().map(Question::query))?;
    let automata = Automata::new(network, source.network.slots.len())?;
    if automata.network.processes.len() + automata.keepers.len() > PROCESSES {
        return Err(Refusal::new(format!("a model of more than {PROCESSES} processes"), None));
    }
    let plan = Plan::new(&automata, &queries, &refreshes)?;
    let has_assertions = queries.contains(&Ok(Query::Assertions));
    let print = |known: &Usage| {
        let names = Names::new(&plan, known);
        let mut printer = Printer::new(&plan, &names, known, has_assertions);
        let output = printer.file(source, &queries)?;
        Ok((output, printer.usage))
    };
    // A draft shows what is used, and by whom. That settles what is declared, and where.
    // It takes two, since a variable that tells a location is written only once it is read.
    let (_, usage) = print(&print(&Usage::default())?.1)?;
    Ok(print(&usage)?.0)
}

fn refuse_foreign(network: &Network) -> Refusable<()> {
    if network.has_phases() || !network.parameters.is_empty() || network.has_fixed_clocks() {
        return Err(Refusal::new("a model of phases or with parameters", None));
    }
    if network.has_priorities() {
        return Err(Refusal::new("a priority of a process or a channel", None));
    }
    for process in &network.processes {
        let rates = process.locations.iter().flat_map(|location| &location.rates);
        if let Some(rate) = rates.into_iter().find(|rate| rate.value.constant() != Some(1)) {
            return Err(Refusal::new("a stopwatch", rate.span));
        }
        if process.initial.len() > 1 {
            let construct = format!("the choice of `{}` among initial locations", process.name);
            return Err(Refusal::new(construct, process.span));
        }
    }
    Ok(())
}
