//! Holds the whole process to its limits.
//!
//! A search counts its own store, but not the model, the allocator's waste or a solver. So a thread
//! watches the resident memory, and past the limit the monitor tells each search to stop. Some work
//! cannot be told, such as loading. If that goes on, the thread ends the command itself.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tockwise::ir::Statistics;
use tockwise::{Monitor, default_memory_limit, resident_memory};

use crate::status::Status;

/// The program itself needs some of this, so a lower limit holds only for the stored states.
const LEAST_LIMIT: u64 = 32_000_000;
/// The most that memory is expected to grow in a microsecond, which sets the time between two looks.
const GROWTH: u64 = 8_000;
const BETWEEN_LOOKS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(50)];

/// How far loading may go past the deadline, so that a short limit does not hide a mistake in a model.
const GRACE: Duration = Duration::from_secs(1);

/// Says that the command was cut short for this reason, after this much work.
pub type LastWords = Box<dyn Fn(&str, Statistics) + Send>;

/// It stands down when it is dropped, so that results are written undisturbed.
pub struct Guard(Arc<Post>);

struct Post {
    monitor: Arc<Monitor>,
    stage: Mutex<Option<Stage>>,
}

struct Stage {
    last_words: LastWords,
    is_loading: bool,
}

/// What a command may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub start: Instant,
    pub deadline: Option<Instant>,
    /// If none is given, a safe share of what is available.
    pub memory: Option<u64>,
}

impl Guard {
    pub fn start(allowance: Allowance, last_words: LastWords) -> Self {
        // The limit while it is exceeded, else 0. Another look tells whether memory was freed since.
        let exceeded = Arc::new(AtomicU64::new(0));
        let seen = Arc::clone(&exceeded);
        let monitor = Arc::new(Monitor::with_memory_gauge(move || match seen.load(Relaxed) {
            0 => false,
            limit => resident_memory().is_some_and(|bytes| bytes > limit),
        }));
        let stage = Mutex::new(Some(Stage { last_words, is_loading: true }));
        let post = Arc::new(Post { monitor, stage });
        let watcher = Arc::clone(&post);
        if let Err(error) =
            thread::Builder::new().spawn(move || watcher.watch(allowance, &exceeded))
        {
            tracing::warn!("the memory limit holds only for the stored states: {error}");
        }
        Self(post)
    }

    pub fn monitor(&self) -> &Arc<Monitor> {
        &self.0.monitor
    }

    /// Notes that the work left is a search, which keeps to the deadline by itself.
    pub fn has_loaded(&self, last_words: LastWords) {
        *self.0.stage() = Some(Stage { last_words, is_loading: false });
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        *self.0.stage() = None;
    }
}

impl Post {
    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, allowance: Allowance, exceeded: &AtomicU64) {
        // Most commands have ended by then.
        thread::sleep(Duration::from_millis(4));
        let limit = allowance.memory.or_else(|| default_memory_limit(NonZeroUsize::MIN));
        let limit = limit.unwrap_or(u64::MAX).max(LEAST_LIMIT);
        loop {
            let bytes = resident_memory().unwrap_or(0);
            exceeded.store(if bytes > limit { limit } else { 0 }, Relaxed);
            let stage = self.stage();
            let Some(Stage { last_words, is_loading }) = &*stage else { return };
            let is_late = allowance.deadline.is_some_and(|deadline| deadline.elapsed() > GRACE);
            let reason = match is_loading {
                true if bytes > limit => "the memory limit was reached while loading",
                true if is_late => "the time limit was reached while loading",
                false if bytes > limit.saturating_add(limit / 8) => "the memory limit was reached",
                _ => {
                    drop(stage);
                    let pause = Duration::from_micros(limit.saturating_sub(bytes) / GROWTH);
                    thread::sleep(pause.clamp(BETWEEN_LOOKS[0], BETWEEN_LOOKS[1]));
                    continue;
                }
            };
            let (explored_states, elapsed) =
                (self.monitor.progress().explored, allowance.start.elapsed());
            last_words(reason, Statistics { explored_states, elapsed, ..Statistics::default() });
            std::process::exit(Status::Unanswered.code().into());
        }
    }
}
