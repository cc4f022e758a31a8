//! Room for recursion over deeply nested input.

use std::{panic, thread};

use crate::Error;

/// Address space only: a page takes memory once it is touched.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a thread with a large stack, whatever the caller's is.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, work).map_err(Error::Thread)?;
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
