//! What the searches for one call of [`check`](crate::check) share, and why one stops early.

use std::time::Instant;

use tockwise_ir::{Id, Network, SlotId, Storage, Verdict};
use tockwise_semantics::{Abort, Moves};

use crate::{Monitor, Settings};

/// Why a search ended before it had seen everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Interrupted,
    TimeLimit,
    MemoryLimit,
    /// The handles of the store ran out.
    StoreFull,
    Abort(Abort),
    Unsupported(String),
    NoInitialState,
}

impl From<Abort> for Halt {
    fn from(abort: Abort) -> Self {
        Self::Abort(abort)
    }
}

impl Halt {
    /// The verdict on each query that was still open.
    pub(crate) fn verdict(&self, network: &Network) -> Verdict {
        let unknown = |reason: &str| Verdict::Unknown(reason.to_owned());
        match self {
            Self::Interrupted => unknown("interrupted"),
            Self::TimeLimit => unknown("the time limit was reached"),
            Self::MemoryLimit => unknown("the memory limit was reached"),
            Self::StoreFull => unknown("there are more states than the store can number"),
            Self::Unsupported(reason) => Verdict::Unsupported(reason.clone()),
            Self::NoInitialState => Verdict::Error(
                "the model has no initial state: an invariant is false at the start".to_owned(),
            ),
            Self::Abort(Abort::LoopLimit) => Verdict::Unknown(format!(
                "a loop of the model did not end within {} rounds",
                Network::MAX_LOOP_ROUNDS
            )),
            Self::Abort(Abort::TooManyMoves) => {
                Verdict::Unknown(format!("one state has more than {} moves", Moves::MAX))
            }
            Self::Abort(Abort::StaleMeta(slot) | Abort::Unforeseen(slot)) => {
                internal_error(&format!(
                    "`{}` took a value that was ruled out",
                    network.slots[*slot].name
                ))
            }
        }
    }
}

/// The verdict when the engine catches itself in a mistake.
pub(crate) fn internal_error(what: &str) -> Verdict {
    Verdict::Error(format!("internal error: {what}"))
}

#[derive(Clone, Debug)]
pub(crate) struct Session<'a> {
    pub(crate) network: &'a Network,
    pub(crate) settings: Settings,
    pub(crate) monitor: &'a Monitor,
    pub(crate) started: Instant,
    /// The `meta` slots that have turned out to carry values from move to move.
    kept_meta: Vec<bool>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(network: &'a Network, settings: &Settings, monitor: &'a Monitor) -> Self {
        let kept_meta = vec![false; network.slots.len()];
        Self {
            network,
            settings: settings.clone(),
            monitor,
            started: Instant::now(),
            kept_meta,
        }
    }

    pub(crate) fn keeps(&self, slot: SlotId) -> bool {
        self.kept_meta[slot.index()]
    }

    /// Learns from `halt`, and gives whether a new search would get further.
    pub(crate) fn recover(&mut self, halt: &Halt) -> bool {
        let &Halt::Abort(Abort::StaleMeta(slot)) = halt else {
            return false;
        };
        tracing::debug!(
            slot = self.network.slots[slot].name,
            "keeping a meta variable in the state"
        );
        // The rest of its variable would most likely follow, one new search each.
        let firsts = || self.network.variables.iter().map(|variable| variable.first);
        let start = firsts()
            .filter(|&first| first <= slot)
            .max()
            .unwrap_or(slot);
        let end = firsts()
            .filter(|&first| first > slot)
            .min()
            .map_or(self.kept_meta.len(), Id::index);
        for index in start.index()..end {
            self.kept_meta[index] |= self.network.slots[index].storage == Storage::Meta;
        }
        true
    }

    /// Whether a search that holds this many bytes may go on.
    pub(crate) fn poll(&self, bytes: u64) -> Result<(), Halt> {
        if self.monitor.is_interrupted() {
            Err(Halt::Interrupted)
        } else if self
            .settings
            .memory_limit
            .is_some_and(|limit| bytes > limit)
        {
            Err(Halt::MemoryLimit)
        } else if self
            .settings
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Halt::TimeLimit)
        } else {
            Ok(())
        }
    }
}
