//! Stops a solver on time.
//!
//! Z3's own timeout fires once, and 4.8.12 now and then forgets that it did and works on without
//! end. So a thread interrupts the solver again and again until it returns.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use z3::{SatResult, Solver};

const BETWEEN_INTERRUPTIONS: Duration = Duration::from_millis(5);

/// Whether the assertions can be met, or why that is not known. After a timeout the solver's context
/// is of no more use.
pub(crate) fn check_within(solver: &Solver, timeout: Duration) -> Result<bool, String> {
    let context = solver.get_context().handle();
    let (working, ended) = mpsc::channel::<()>();
    let watch = move || {
        let (mut wait, mut interrupted) = (timeout, false);
        while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            context.interrupt();
            (wait, interrupted) = (BETWEEN_INTERRUPTIONS, true);
        }
        interrupted
    };
    thread::scope(|scope| {
        let watcher = thread::Builder::new().spawn_scoped(scope, watch);
        let watcher = watcher.map_err(|error| format!("cannot start a thread: {error}"))?;
        let result = solver.check();
        drop(working);
        if watcher.join().expect("watching does not panic") {
            return Err("it ran out of time".to_owned());
        }
        match result {
            SatResult::Sat => Ok(true),
            SatResult::Unsat => Ok(false),
            SatResult::Unknown => Err(solver.get_reason_unknown().unwrap_or_default()),
        }
    })
}
