//! Why a search ends early, and what that means for its queries.

use tockwise_ir::{Network, Verdict};
use tockwise_semantics::{Abort, Moves};

/// Why a search ended before it had seen everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The handles of the store ran out.
    StoreFull,
    Abort(Abort),
    Unsupported(String),
    NoInitialState,
    /// No run follows the path that was found.
    Spurious,
    /// The method cannot settle the query, for this reason.
    Inconclusive(&'static str),
}

impl From<Abort> for Halt {
    fn from(abort: Abort) -> Self {
        Self::Abort(abort)
    }
}

impl Halt {
    /// The reason in its [`verdict`](Self::verdict).
    pub(crate) fn reason(&self, network: &Network) -> String {
        match self.verdict(network) {
            Verdict::Unknown(reason) | Verdict::Unsupported(reason) | Verdict::Error(reason) => {
                reason
            }
            Verdict::Satisfied | Verdict::Violated => String::new(),
        }
    }

    /// The verdict on each query that was still open.
    pub(crate) fn verdict(&self, network: &Network) -> Verdict {
        let unknown = |reason: &str| Verdict::Unknown(reason.to_owned());
        match self {
            Self::Abort(Abort::Interrupted) => unknown("interrupted"),
            Self::Abort(Abort::TimeLimit) => unknown("the time limit was reached"),
            Self::Abort(Abort::MemoryLimit) => unknown("the memory limit was reached"),
            Self::Abort(Abort::Outgrown(_)) => unknown("there is no room for another process"),
            Self::StoreFull => unknown("there are more states than the store can number"),
            Self::Inconclusive(reason) => unknown(reason),
            Self::Spurious if network.has_stopwatches() => unknown(
                "with stopped clocks, zones hold too much: no real run was found to match theirs",
            ),
            Self::Spurious => Verdict::internal_error("no run follows the path that was found"),
            Self::Unsupported(reason) => Verdict::Unsupported(reason.clone()),
            Self::NoInitialState => Verdict::Error(
                "the model has no initial state: an invariant is false at the start".to_owned(),
            ),
            Self::Abort(Abort::LoopLimit) => Verdict::Unknown(format!(
                "a loop of the model did not end within {} rounds",
                Network::MAX_LOOP_ROUNDS
            )),
            Self::Abort(Abort::TooManyParts) => {
                unknown("tests on clocks cut one state into more zones than fit in memory")
            }
            Self::Abort(Abort::TooManyMoves) => {
                Verdict::Unknown(format!("one state has more than {} moves", Moves::MAX))
            }
            Self::Abort(Abort::StaleMeta(slot) | Abort::Unforeseen(slot)) => {
                Verdict::internal_error(&format!(
                    "`{}` took a value that was ruled out",
                    network.slots[*slot].name
                ))
            }
        }
    }
}
