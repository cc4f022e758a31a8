//! Replays traces on a plain interpreter that shares no code with the engine.
//!
//! [`Interpreter`] is a second reading of [`tockwise_ir::network`], on single states with exact
//! rational clocks. [`replay`] uses it to accept or reject the evidence for a verdict.
//! [`check_behaviour`] does the same for a network of phases.

mod behaviour;
mod blocking;
mod candidate;
mod claim;
mod countertrace;
mod deadlock;
mod eval;
mod execute;
mod fairness;
mod faulty_query;
mod interpreter;
mod lasso;
mod log;
mod ltl;
mod moves;
mod obstacle;
mod operator;
mod path;
mod print;
mod region;
mod rejection;
mod replay;
mod sweep;
mod time;

pub use behaviour::{check_beginning, check_behaviour, check_parameters};
pub use interpreter::{Evaluated, Interpreter};
pub use moves::Move;
pub use rejection::{Flaw, Limit, Rejection};
pub use replay::replay;
