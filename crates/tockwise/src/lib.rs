//! Checks real-time models: timed automata in UPPAAL's and TChecker's formats, Promela, and phase
//! automata with Duration Calculus.
//!
//! Load a [`Model`], turn texts into [`Query`] values, and [check](Model::check) them together so
//! that they share an exploration. Every trace in an answer has been replayed independently.
//!
//! ```
//! use tockwise::{Format, Model, Monitor, Settings, Verdict};
//!
//! let text = "
//!     process Lamp() {
//!         clock x;
//!         state off, on { x <= 5 };
//!         init off;
//!         trans off -> on { assign x = 0; }, on -> off { guard x >= 3; };
//!     }
//!     system Lamp;";
//! let mut model = Model::parse("lamp.xta", text, Format::UppaalText, &[])?;
//! let queries = model.queries(["A[] not deadlock", "E<> Lamp.on && Lamp.x > 5"])?;
//! let outcomes = model.check(&queries, &Settings::default(), &Monitor::default())?;
//! assert_eq!(outcomes[0].answer.verdict, Verdict::Satisfied);
//! assert_eq!(outcomes[1].answer.verdict, Verdict::Violated);
//! # Ok::<(), tockwise::Error>(())
//! ```

mod check;
mod convert;
mod crosscheck;
mod engine;
mod error;
mod evidence;
mod findings;
mod format;
mod lasso;
mod loaded;
mod memory;
mod model;
mod premises;
mod query;
mod stack;
mod text;

pub use crosscheck::{crosscheck, load_study};
pub use engine::Engine;
pub use error::Error;
pub use format::Format;
pub use memory::default_memory_limit;
pub use model::Model;
pub use query::Query;

pub use tockwise_convert::{Conversion, Target};
pub use tockwise_ir as ir;
pub use tockwise_ir::{Answer, Diagnostic, Run, Runs, Severity, Sources, Verdict};
pub use tockwise_query::Definition;
pub use tockwise_report as report;
pub use tockwise_report::Outcome;
pub use tockwise_search::{
    Keep, Monitor, Order, Progress, Representation, Settings, Techniques, TraceKind,
};
pub use tockwise_study as study;
