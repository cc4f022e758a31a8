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

pub use behaviour::value;
pub use diagnostic::diagnostic;
pub use diagram::write_signals;
pub use json::write_json;
pub use names::verdict;
pub use outcome::{Outcome, thousands, write_outcome};
pub use terminal::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, Style, printable};
