//! When a check gives up, and why.

use std::fmt;
use std::time::{Duration, Instant};

use tockwise_ir::Verdict;
use tockwise_search::{Monitor, Settings};

/// Why some work was not finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Interrupted,
    TimeLimit,
    /// The time that a check allows itself is up.
    Patience(Duration),
    MemoryLimit,
    /// A product outgrew its room. Another way may still work.
    TooLarge,
    Overflow,
    NoParameters,
    Unsupported(String),
    /// Tockwise caught itself in a mistake.
    Internal(String),
    Other(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupted => "interrupted",
            Self::TimeLimit => "the time limit was reached",
            Self::Patience(time) => {
                return write!(f, "not settled in {time:?}; a time limit can allow more");
            }
            Self::MemoryLimit => "the memory limit was reached",
            Self::TooLarge => "the product of the premises grew too large",
            Self::Overflow => "the numbers grew too large",
            Self::NoParameters => "no values of the parameters meet the assumptions",
            Self::Unsupported(reason) | Self::Internal(reason) | Self::Other(reason) => reason,
        })
    }
}

impl Stop {
    pub(super) fn verdict(&self) -> Verdict {
        match self {
            Self::NoParameters => Verdict::Error(self.to_string()),
            Self::Unsupported(_) => Verdict::Unsupported(self.to_string()),
            Self::Internal(reason) => Verdict::internal_error(reason),
            _ => Verdict::Unknown(self.to_string()),
        }
    }
}

/// Turns [`Stop::TooLarge`] into `None`.
pub(super) fn if_small<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::TooLarge) => Ok(None),
        other => other.map(Some),
    }
}

/// The limits of one check.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits<'a> {
    pub(super) settings: &'a Settings,
    pub(super) monitor: &'a Monitor,
    pub(super) deadline: Instant,
    /// The time that it allowed itself, if that is what the deadline comes from.
    patience: Option<Duration>,
}

impl<'a> Limits<'a> {
    /// Stops after `patience`, unless the settings have a deadline.
    pub(super) fn new(settings: &'a Settings, monitor: &'a Monitor, patience: Duration) -> Self {
        let deadline = settings.deadline.unwrap_or_else(|| Instant::now() + patience);
        Self {
            settings,
            monitor,
            deadline,
            patience: settings.deadline.is_none().then_some(patience),
        }
    }

    /// Also stops after `patience`.
    pub(super) fn at_most(self, patience: Duration) -> Self {
        let deadline = Instant::now() + patience;
        if deadline < self.deadline {
            Self { deadline, patience: Some(patience), ..self }
        } else {
            self
        }
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub(super) fn out_of_time(&self) -> Stop {
        self.patience.map_or(Stop::TimeLimit, Stop::Patience)
    }

    pub(super) fn poll(&self) -> Result<(), Stop> {
        if self.monitor.is_interrupted() {
            Err(Stop::Interrupted)
        } else if self.monitor.is_short_of_memory() {
            Err(Stop::MemoryLimit)
        } else if Instant::now() >= self.deadline {
            Err(self.out_of_time())
        } else {
            Ok(())
        }
    }

    /// Polls on behalf of work that holds about this many bytes.
    pub(super) fn hold(&self, bytes: usize) -> Result<(), Stop> {
        match self.settings.memory_limit {
            Some(limit) if bytes as u64 > limit => Err(Stop::MemoryLimit),
            _ => self.poll(),
        }
    }
}
