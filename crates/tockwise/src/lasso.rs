//! The shortest way to write a run that repeats for ever.
//!
//! The engine passes through many hidden states in one go, so a cycle of them comes out unrolled.

use tockwise_ir::{Ending, Network, Run, RunEnd, RunStep, State, Step, Time, Trace};

/// The same infinite run in fewer steps, if it has no clocks and there is one.
pub(crate) fn rolled_up(network: &Network, run: &Run) -> Option<Trace> {
    let RunEnd::Loop { start, .. } = run.end else { return None };
    if !network.clocks.is_empty() {
        return None;
    }
    let (stem, cycle) = run.steps.split_at(start);
    let after = |mut state: State, steps: &[RunStep]| {
        steps.iter().for_each(|step| state.advance(network, step));
        state
    };
    let same =
        |(one, other): (&RunStep, &RunStep)| one.edges == other.edges && one.delay == other.delay;
    let entry = after(run.initial.clone(), stem);
    let period = (1..=cycle.len()).find(|&period| {
        cycle.len() % period == 0
            && cycle.iter().zip(&cycle[period..]).all(same)
            && after(entry.clone(), &cycle[..period]) == entry
    })?;
    // From here on the moves repeat, but the states may take longer to.
    let repeats = |&at: &usize| same((&run.steps[at], &run.steps[at + period]));
    let mut first = (0..start).rev().take_while(repeats).last().unwrap_or(start);
    let mut behind = after(run.initial.clone(), &run.steps[..first]);
    let mut ahead = after(behind.clone(), &run.steps[first..first + period]);
    while behind != ahead {
        behind.advance(network, &run.steps[first]);
        ahead.advance(network, &run.steps[first + period]);
        first += 1;
    }
    let step = |step: &RunStep| Step { delay: step.delay, edges: step.edges.clone() };
    (first + period < run.steps.len()).then(|| Trace {
        initial: run.initial.locations.clone(),
        steps: run.steps[..first + period].iter().map(step).collect(),
        final_delay: Time::ZERO,
        ending: Ending::Loop(first),
    })
}
