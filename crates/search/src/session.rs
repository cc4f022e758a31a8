//! What the searches for one call of [`check`](crate::check) share, and why one stops early.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::Scope;
use std::time::Instant;

use tockwise_ir::{Id, Network, SlotId, Storage, Verdict};
use tockwise_semantics::{Abort, Moves};

use crate::abstraction::Precision;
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
            Self::Interrupted => unknown("interrupted"),
            Self::TimeLimit => unknown("the time limit was reached"),
            Self::MemoryLimit => unknown("the memory limit was reached"),
            Self::StoreFull => unknown("there are more states than the store can number"),
            Self::Inconclusive(reason) => unknown(reason),
            Self::Spurious if network.has_stopwatches() => unknown(
                "with stopped clocks, zones hold too much: no real run was found to match theirs",
            ),
            Self::Spurious => internal_error("no run follows the path that was found"),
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
fn internal_error(what: &str) -> Verdict {
    Verdict::Error(format!("internal error: {what}"))
}

/// The threads and the memory that all the searches of one call draw on.
#[derive(Debug)]
pub(crate) struct Resources {
    pub(crate) started: Instant,
    spare_threads: AtomicUsize,
    bytes: AtomicU64,
}

impl Resources {
    /// The caller's thread is not spare.
    pub(crate) fn new(settings: &Settings) -> Self {
        let spare_threads = AtomicUsize::new(settings.threads.get() - 1);
        Self {
            started: Instant::now(),
            spare_threads,
            bytes: AtomicU64::new(0),
        }
    }

    /// Runs `work` on a new thread, if one is spare. A thread that cannot start only costs time.
    pub(crate) fn spawn<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() + Send + 'scope,
    ) -> bool {
        // Predicates are evaluated recursively.
        const STACK_BYTES: usize = 64 << 20;
        let work = || {
            work();
            self.spare_threads.fetch_add(1, Relaxed);
        };
        self.spare_threads
            .fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1))
            .is_ok()
            && std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .is_ok()
    }

    /// Lends the caller's thread out, as it is only going to wait; or takes it back.
    pub(crate) fn lend_own_thread(&self, lent: bool) {
        self.spare_threads
            .fetch_add(if lent { 1 } else { usize::MAX }, Relaxed);
    }
}

/// Memory that counts against the limit until this is dropped.
#[derive(Debug)]
pub(crate) struct Holding<'a> {
    resources: &'a Resources,
    bytes: AtomicU64,
}

impl Holding<'_> {
    /// Counts a change in size from `before` to `after`.
    pub(crate) fn resize(&self, before: usize, after: usize) {
        let change = (after as u64).wrapping_sub(before as u64);
        if change != 0 {
            self.bytes.fetch_add(change, Relaxed);
            self.resources.bytes.fetch_add(change, Relaxed);
        }
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.resources
            .bytes
            .fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

/// What one query, or one group of them, is answered under.
#[derive(Clone, Debug)]
pub(crate) struct Session<'a> {
    pub(crate) network: &'a Network,
    pub(crate) settings: Settings,
    pub(crate) monitor: &'a Monitor,
    pub(crate) resources: &'a Resources,
    /// Coarse until that has led to a path that no run follows.
    pub(crate) precision: Precision,
    /// The `meta` slots that have turned out to carry values from move to move.
    kept_meta: Vec<bool>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        network: &'a Network,
        settings: &Settings,
        monitor: &'a Monitor,
        resources: &'a Resources,
    ) -> Self {
        let kept_meta = vec![false; network.slots.len()];
        let precision = if settings.techniques.lower_upper_bounds {
            Precision::LowerUpper
        } else {
            Precision::Maximal
        };
        Self {
            network,
            settings: settings.clone(),
            monitor,
            resources,
            precision,
            kept_meta,
        }
    }

    /// This session without the options that concern only the witnesses of `E<>` and `A[]`.
    pub(crate) fn plain(&self) -> Self {
        let mut plain = self.clone();
        (plain.settings.trace, plain.settings.representation) = Default::default();
        plain
    }

    pub(crate) fn holding(&self) -> Holding<'a> {
        Holding {
            resources: self.resources,
            bytes: AtomicU64::new(0),
        }
    }

    /// The memory that all searches hold.
    pub(crate) fn bytes(&self) -> u64 {
        self.resources.bytes.load(Relaxed)
    }

    /// Runs `attempt` until it ends for a reason that a new one could not get past.
    pub(crate) fn persist<T>(
        &mut self,
        mut attempt: impl FnMut(&Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        loop {
            match attempt(self) {
                Err(halt) if self.recover(&halt) => {}
                result => return result,
            }
        }
    }

    pub(crate) fn keeps(&self, slot: SlotId) -> bool {
        self.kept_meta[slot.index()]
    }

    /// Learns from `halt`, and gives whether a new search would get further.
    pub(crate) fn recover(&mut self, halt: &Halt) -> bool {
        if *halt == Halt::Spurious {
            return std::mem::replace(&mut self.precision, Precision::Maximal)
                != Precision::Maximal;
        }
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

    /// Whether searches may go on.
    pub(crate) fn poll(&self) -> Result<(), Halt> {
        if self.monitor.is_interrupted() {
            Err(Halt::Interrupted)
        } else if self
            .settings
            .memory_limit
            .is_some_and(|limit| self.bytes() > limit)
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
