//! Lets another thread watch a search and stop it.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Shared between a search and whoever started it.
#[derive(Debug, Default)]
pub struct Monitor {
    interrupted: AtomicBool,
    explored: AtomicU64,
    waiting: AtomicU64,
    bytes: AtomicU64,
    gauge: Option<Gauge>,
}

struct Gauge(Box<dyn Fn() -> bool + Send + Sync>);

impl fmt::Debug for Gauge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Gauge")
    }
}

/// How far the current exploration has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Symbolic states whose successors were computed.
    pub explored: u64,
    /// Symbolic states still to explore.
    pub waiting: u64,
    /// The memory that stored states take.
    pub bytes: u64,
}

impl Monitor {
    /// A monitor under which a search stops as at its memory limit whenever `is_short` says so. That
    /// is asked many thousands of times a second.
    pub fn with_memory_gauge(is_short: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { gauge: Some(Gauge(Box::new(is_short))), ..Self::default() }
    }

    /// Whether the [gauge](Self::with_memory_gauge) says that memory has run short.
    pub fn is_short_of_memory(&self) -> bool {
        self.gauge.as_ref().is_some_and(|gauge| gauge.0())
    }

    /// Asks the search to stop soon. Open queries become `unknown`; answers found are kept.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    /// Whether [`interrupt`](Self::interrupt) was called.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    /// The latest counts.
    pub fn progress(&self) -> Progress {
        Progress {
            explored: self.explored.load(Relaxed),
            waiting: self.waiting.load(Relaxed),
            bytes: self.bytes.load(Relaxed),
        }
    }

    pub(crate) fn publish(&self, progress: Progress) {
        self.explored.store(progress.explored, Relaxed);
        self.waiting.store(progress.waiting, Relaxed);
        self.bytes.store(progress.bytes, Relaxed);
    }
}
