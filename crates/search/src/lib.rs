//! Explores the zone graph of a network.

mod monitor;
mod settings;

pub use monitor::{Monitor, Progress};
pub use settings::{Settings, Techniques};

use tockwise_ir::{Answer, Network, Query, Trace, Verdict};

/// Answers each query, in order. The traces have not been audited.
pub fn check(
    _: &Network,
    queries: &[Query],
    _: &Settings,
    monitor: &Monitor,
) -> Vec<Answer<Trace>> {
    monitor.publish(Progress::default());
    let refusal = || Verdict::Unsupported("no engine answers this kind of query".to_owned());
    queries.iter().map(|_| Answer::bare(refusal())).collect()
}
