//! Cross-checks models of one system in several formalisms.
//!
//! `file` reads a [`Study`]. At each point of its `grid`, `translate` puts its properties into the
//! terms of each model, and a [`Workbench`] answers them. To compare behaviour, `graph` makes every
//! model a flat timed automaton whose states show values of the observables, and `compare` works
//! only on those. `run` does all this on several threads, and `output` writes its [`Report`].

mod compare;
mod file;
mod graph;
mod grid;
mod observer;
mod output;
mod proof;
mod report;
mod run;
mod study;
mod translate;
mod word;
mod workbench;

pub use report::{
    Behaviour, Difference, Findings, Input, Proof, Question, Report, Status, Trial, Valuations,
};
pub use study::{Invalid, Sampling, Study};
pub use word::{Alphabet, Piece, Valuation, Word};
pub use workbench::{Subject, Workbench};
