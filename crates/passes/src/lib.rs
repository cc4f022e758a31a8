//! Rewrites of a network that leave fewer states, and the same verdicts for some given queries.
//!
//! All ids keep their meaning, so the queries need no change. Each pass says when it is sound:
//! `merge` hides the states between local steps, and `reset` forgets values that nothing will read.

pub mod footprint;
mod merge;
mod observed;
mod reset;
mod usage;

use std::collections::BTreeSet;

use tockwise_ir::{EdgeRef, Ending, Network, Query, Runs, Trace, Urgency};

use crate::usage::Usage;

/// A network that answers some queries as its original does.
#[derive(Clone, Debug)]
pub struct Reduced {
    network: Network,
    /// The edges that write a slot which is reset somewhere.
    forgetful: BTreeSet<EdgeRef>,
}

/// A network with the same answers to `queries` over `runs`, or `None` if no pass changes anything.
///
/// Its shortest trace need not be the shortest of `network`, since a merged step is always taken:
/// do not reduce where the fewest moves are wanted. The least time to a witness stays the same.
pub fn reduce(network: &Network, queries: &[Query], runs: Runs) -> Option<Reduced> {
    let usage = Usage::new(network, queries, runs);
    let merged = merge::locations(network, &usage, runs);
    let resets = reset::plan(network, &usage);
    if merged.is_empty() && resets.stores.is_empty() {
        return None;
    }
    let mut network = network.clone();
    for (process, location) in merged {
        network.processes[process].locations[location].urgency = Urgency::Transient;
    }
    for (at, store) in resets.stores {
        network.processes[at.process].edges[at.edge].update.push(store);
    }
    Some(Reduced { network, forgetful: resets.writers })
}

impl Reduced {
    /// What to search.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Turns a trace of the reduced network into one of the original that shows the same.
    ///
    /// There a loop may begin with other dead values than it ends with. Its second round does not.
    pub fn restore(&self, mut trace: Trace) -> Trace {
        if let Ending::Loop(start) = trace.ending {
            let mut edges = trace.steps.iter().skip(start).flat_map(|step| &step.edges);
            if edges.any(|edge| self.forgetful.contains(edge)) {
                trace.ending = Ending::Loop(trace.steps.len());
                trace.steps.extend_from_within(start..);
            }
        }
        trace
    }
}
