//! Counts work, and enforces the limits on it.

use std::time::{Duration, Instant};

use tockwise_search::Monitor;
use tockwise_semantics::{Abort, Supervisor};

use crate::Halt;

/// The work between two looks at the clock.
const BETWEEN_POLLS: u64 = 4096;
/// The longest that one call of the solver may take.
const PATIENCE: Duration = Duration::from_secs(10);

/// The limits that come from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overseer<'a> {
    pub(crate) monitor: &'a Monitor,
    pub(crate) deadline: Option<Instant>,
}

impl Supervisor for Overseer<'_> {
    fn poll(&self) -> Result<(), Abort> {
        match self.deadline {
            _ if self.monitor.is_interrupted() => Err(Abort::Interrupted),
            _ if self.monitor.is_short_of_memory() => Err(Abort::MemoryLimit),
            Some(deadline) if deadline <= Instant::now() => Err(Abort::TimeLimit),
            _ => Ok(()),
        }
    }
}

/// Work is counted rather than timed, so that a result does not depend on the machine. One unit is
/// about one comparison of two zones.
#[derive(Debug)]
pub(crate) struct Meter<'a> {
    pub(crate) overseer: Overseer<'a>,
    work: u64,
    limit: u64,
    next_poll: u64,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(overseer: Overseer<'a>) -> Self {
        Self { overseer, work: 0, limit: 0, next_poll: 0 }
    }

    /// Starts a task that may take this much work.
    pub(crate) fn restart(&mut self, limit: u64) {
        (self.work, self.limit, self.next_poll) = (0, limit, 0);
    }

    /// The work that the task has taken.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    #[inline]
    pub(crate) fn charge(&mut self, work: u64) -> Result<(), Halt> {
        self.work += work;
        if self.work < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.work + BETWEEN_POLLS;
        self.overseer.poll()?;
        if self.work > self.limit { Err(Halt::Budget) } else { Ok(()) }
    }

    /// How long the solver may take.
    pub(crate) fn patience(&self) -> Duration {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        self.overseer.deadline.map_or(PATIENCE, left).min(PATIENCE)
    }
}
