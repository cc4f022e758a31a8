//! Verdicts, traces and diagnostics for terminals and as JSON.

mod behaviour;
mod deadlock;
mod diagnostic;
mod diagram;
mod ending;
mod findings;
mod json;
mod listing;
mod names;
mod outcome;
mod script;
mod terminal;
mod trace;
mod values;

pub use diagnostic::diagnostic;
pub use json::write_json;
pub use outcome::{Outcome, write_outcome};
pub use terminal::{Style, printable};
