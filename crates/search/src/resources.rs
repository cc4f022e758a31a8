//! The threads, memory and time that the searches of one call share.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::Scope;
use std::time::Instant;

use tockwise_semantics::{Abort, Supervisor};

use crate::{Monitor, Settings};

/// The threads and the memory that all the searches of one call draw on.
#[derive(Debug)]
pub(crate) struct Resources {
    pub(crate) started: Instant,
    /// The process that some search found no room for.
    pub(crate) outgrown: OnceLock<u32>,
    spare_threads: AtomicUsize,
    bytes: AtomicU64,
}

impl Resources {
    /// The caller's thread is not spare.
    pub(crate) fn new(settings: &Settings) -> Self {
        let spare_threads = AtomicUsize::new(settings.threads.get() - 1);
        Self {
            started: Instant::now(),
            outgrown: OnceLock::new(),
            spare_threads,
            bytes: AtomicU64::new(0),
        }
    }

    /// The memory that all searches hold.
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub(crate) fn holding(&self) -> Holding<'_> {
        Holding { resources: self, bytes: AtomicU64::new(0) }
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
        self.spare_threads.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1)).is_ok()
            && std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_ok()
    }

    /// Lends the caller's thread out, as it is only going to wait; or takes it back.
    pub(crate) fn lend_own_thread(&self, lent: bool) {
        self.spare_threads.fetch_add(if lent { 1 } else { usize::MAX }, Relaxed);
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
        self.resources.bytes.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

/// Enforces the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Governor<'a> {
    pub(crate) monitor: &'a Monitor,
    pub(crate) resources: &'a Resources,
    pub(crate) deadline: Option<Instant>,
    pub(crate) memory_limit: Option<u64>,
}

impl Supervisor for Governor<'_> {
    fn poll(&self) -> Result<(), Abort> {
        if self.monitor.is_interrupted() {
            Err(Abort::Interrupted)
        } else if let Some(&wanted) = self.resources.outgrown.get() {
            Err(Abort::Outgrown(wanted))
        } else if self.memory_limit.is_some_and(|limit| self.resources.bytes() > limit)
            || self.monitor.is_short_of_memory()
        {
            Err(Abort::MemoryLimit)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Abort::TimeLimit)
        } else {
            Ok(())
        }
    }
}
