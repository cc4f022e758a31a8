//! Watching a search: Ctrl-C and the progress line.

use std::io::{self, IsTerminal};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use tockwise::{Monitor, Progress};

use crate::guard::Guard;
use crate::output::to_stderr;

/// How long a search runs before the line appears, and between its updates.
const PERIOD: Duration = Duration::from_millis(400);

/// What a shell reports for a command that SIGINT ended.
const KILLED_BY_INTERRUPT: i32 = 130;

/// Runs `search` with the monitor of `guard`, which Ctrl-C interrupts, showing its progress on a terminal.
pub fn watch<T>(guard: Guard, search: impl FnOnce(&Monitor) -> T) -> T {
    let monitor = guard.monitor();
    interrupt_on_ctrl_c(Arc::clone(monitor));
    // Log lines would be written into the middle of the progress line.
    if !io::stderr().is_terminal() || tracing::enabled!(tracing::Level::INFO) {
        return search(monitor);
    }
    thread::scope(|scope| {
        // Dropping the sender wakes the thread at once, also if the search panics.
        let (_running, ended) = mpsc::channel();
        let show = || show_progress(monitor, ended);
        // Without a thread to spare there is no progress line, and nothing else is lost.
        let _ = thread::Builder::new().spawn_scoped(scope, show);
        search(monitor)
    })
}

fn interrupt_on_ctrl_c(monitor: Arc<Monitor>) {
    let installed = ctrlc::set_handler(move || {
        if monitor.is_interrupted() {
            std::process::exit(KILLED_BY_INTERRUPT);
        }
        monitor.interrupt();
    });
    if let Err(error) = installed {
        tracing::warn!("Ctrl-C will discard the answers found: {error}");
    }
}

fn show_progress(monitor: &Monitor, ended: mpsc::Receiver<()>) {
    let start = Instant::now();
    let mut width = 0;
    while ended.recv_timeout(PERIOD) == Err(mpsc::RecvTimeoutError::Timeout) {
        let line = progress_line(start.elapsed(), monitor.progress());
        width = line.len().max(width);
        to_stderr(&format!("\r{line:width$}"));
    }
    if width > 0 {
        // The terminal echoes Ctrl-C as two more characters.
        to_stderr(&format!("\r{:width$}  \r", ""));
    }
}

fn progress_line(elapsed: Duration, progress: Progress) -> String {
    format!(
        "{:.1} s: {} states explored, {} waiting, {}",
        elapsed.as_secs_f64(),
        progress.explored,
        progress.waiting,
        ByteSize(progress.bytes).display().si()
    )
}
