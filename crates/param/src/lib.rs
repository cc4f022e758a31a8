//! For which values of the parameters does a network have a run of some kind?
//!
//! `algebra` reasons about the parameters, and `zone` about clocks with bounds that depend on them.
//! `sites` turns the moves that `semantics` lists into steps on such zones, and `search` explores
//! them. The question is undecidable, so a [`Survey`] may only enclose the answer.

mod algebra;
mod context;
mod halt;
mod instance;
mod meter;
mod search;
mod sites;
mod survey;
mod zone;

pub use context::Context;
pub use halt::Halt;
pub use instance::{instantiate, instantiate_predicate};
pub use survey::{Scope, Survey, Usable};

type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
