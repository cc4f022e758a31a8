//! Bounds on what a model may ask for. Going past one is an error that names it.

/// Processes that exist at once, as in Spin.
pub(crate) const PROCESSES: usize = 255;

/// Integers in all variables and channels of all processes.
pub(crate) const VALUES: u32 = 1_000_000;

/// Clocks of all processes.
pub(crate) const CLOCKS: u32 = 4_096;

/// Channels of all processes.
pub(crate) const CHANNELS: usize = 4_095;

/// Names in one `mtype` set, as in Spin.
pub(crate) const MTYPES: usize = 255;

/// Levels of `typedef` within each other.
pub(crate) const RECORD_DEPTH: u32 = 64;

/// Integers in one message, or in the parameters of one proctype.
pub(crate) const FIELDS: u32 = 4_096;

/// Transitions of all processes.
pub(crate) const TRANSITIONS: usize = 2_000_000;

/// Levels of polls, functions of channels and remote variables within each other's operands.
pub(crate) const INQUIRY_DEPTH: u32 = 3;
