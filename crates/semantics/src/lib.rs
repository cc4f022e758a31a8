//! Compiles a network and lists the moves of a discrete state.
//!
//! This is the engine's one implementation of the discrete semantics in [`tockwise_ir::network`].
//! It never holds clock values: a move comes with the constraints under which it is possible and
//! the assignments that it makes, and a clock domain applies them. Clock `n` of the network is
//! number `n + 1` in a [`Constraint`](tockwise_zone::Constraint).

mod abort;
mod clocks;
mod code;
mod condition;
mod interactions;
mod layout;
mod memo;
mod moves;
mod precedence;
mod program;
mod ranges;
mod stance;
mod stepper;
mod synchronise;

pub use abort::{Abort, Supervisor};
pub use clocks::{ClockFilter, Reset, clock_number, sides};
pub use code::Code;
pub use condition::{Condition, Reading};
pub use moves::{Move, Moves, Outline, Target};
pub use program::{Jump, Program};
pub use ranges::{ClockWrite, Ranges};
pub use stepper::Stepper;
