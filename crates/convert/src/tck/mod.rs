//! Writes TChecker's `.tck`.
//!
//! The network is made flat, and passes then rewrite a [`Draft`] of it until it has only what the
//! format has. Each keeps the states and the moves of the model: none adds a step in between. Where
//! `tck-reach` takes less than the format says, as with guards on weak participants and differences
//! of clocks, the passes keep to what it takes.

mod arithmetic;
mod branches;
mod channels;
mod diagonals;
mod draft;
mod flags;
mod guards;
mod labels;
mod layout;
mod lower;
mod observer;
mod queries;
mod ranks;
mod scratch;
mod switches;
mod syntax;
mod text;
mod varying;

use tockwise_ir::Network;

use crate::flatten::{Flat, flatten};
use crate::{Output, Refusable, Refusal, Source};
use draft::Draft;

pub(crate) fn write(source: &Source) -> Refusable<Output> {
    check(source.network)?;
    let carried = source.questions.iter().map(|it| queries::carried(it, source.network));
    let Flat { network, mut queries, .. } = flatten(source.network, carried)?;
    let mut draft = Draft::new(network, labels::of_model(source.scope));

    guards::split_conditional(&mut draft.network)?;
    channels::fix_indices(&mut draft.network);
    ranks::resolve(&mut draft.network)?;
    let urgency = channels::urgency(&draft.network);
    let searches = queries::prepare(&mut draft, &mut queries);
    varying::split(&mut draft.network, varying::is_difference);
    let keeps_differences = !diagonals::eliminate(&mut draft);
    switches::add(&mut draft, urgency);
    flags::track(&mut draft)?;
    scratch::hand_over(&mut draft);
    scratch::block_by_invariant(&mut draft)?;
    channels::to_syncs(&mut draft)?;
    draft.attach_followers();
    varying::split(&mut draft.network, varying::is_open_lower_bound);

    let writer = text::Writer::new(&draft);
    let queries: Vec<_> = queries.into_iter().map(|query| writer.query(query?)).collect();
    let model = writer.model(source, &searches, keeps_differences)?;
    Ok(Output { model, queries, needs_query_file: true })
}

/// Refuses what no pass can rewrite.
fn check(network: &Network) -> Refusable<()> {
    let locations = || network.processes.iter().flat_map(|process| &process.locations);
    if let Some(phase) = locations().find(|location| location.assertion.is_some()) {
        return Err(Refusal::new("a phase automaton", phase.span));
    }
    if network.processes.is_empty() {
        return Err(Refusal::new("a model without processes", None));
    }
    let mut rates = locations().flat_map(|location| &location.rates);
    if let Some(rate) = rates.find(|rate| rate.value.constant() != Some(1)) {
        return Err(Refusal::new("a stopwatch", rate.span));
    }
    if let Some(it) = network.channels.iter().find(|it| it.priority != network.default_priority) {
        return Err(Refusal::new(format!("the priority of the channel `{}`", it.name), None));
    }
    let first = network.processes[0].priority;
    if let Some(it) = network.processes.iter().find(|it| it.priority != first) {
        return Err(Refusal::new(format!("the priority of the process `{}`", it.name), it.span));
    }
    Ok(())
}
