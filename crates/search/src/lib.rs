//! Explores the zone graph of a network.
//!
//! `abstraction` decides what zones must remember, `graph` computes successors, `explore` visits
//! them all on several threads, and `witness` turns a path into a run. Each kind of query has a
//! module that puts these together.

mod abstraction;
mod explore;
mod graph;
mod monitor;
mod order;
mod safety;
mod session;
mod settings;
mod space;
mod witness;

pub use monitor::{Monitor, Progress};
pub use settings::{Keep, Order, Representation, Settings, Techniques, TraceKind};

use tockwise_ir::{Answer, Network, Query, Trace, Verdict};

use safety::Goal;
use session::Session;

/// Answers each query, in order. The traces have not been audited.
pub fn check(
    network: &Network,
    queries: &[Query],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<Answer<Trace>> {
    let session = &mut Session::new(network, settings, monitor);
    let goals: Vec<Goal> = queries.iter().filter_map(goal).collect();
    let mut shared = safety::answer(session, &goals).into_iter();
    let answer = |query| match goal(query) {
        Some(_) => shared.next().expect("each goal has an answer"),
        None => Answer::bare(Verdict::Unsupported(
            "only `E<>` and `A[]` queries are answered".to_owned(),
        )),
    };
    queries.iter().map(answer).collect()
}

fn goal(query: &Query) -> Option<Goal<'_>> {
    match query {
        Query::Reachable(predicate) => Some(Goal {
            predicate,
            sought: true,
        }),
        Query::Invariant(predicate) => Some(Goal {
            predicate,
            sought: false,
        }),
        _ => None,
    }
}
