//! Bounds on what a text may expand to. Going past one is a diagnostic that names it.

use tockwise_ir::{Diagnostic, Span};

/// The numerator and the denominator of any number in a model.
pub const MAGNITUDE: i128 = 1_000_000_000;

/// Comparisons in one assertion, once `==`, `!=` and `xor` between conditions are spelt out.
pub const COMPARISONS: usize = 100_000;

/// Phases of the automaton of one formula.
pub const PHASES: usize = 2_000;

/// Edges of the automaton of one formula.
pub const EDGES: usize = 100_000;

/// Steps in building the automaton of one formula.
pub const STEPS: usize = 2_000_000;

/// The limit that the automaton of a formula passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    /// [`PHASES`]
    #[error("a formula whose automaton has more than {PHASES} phases")]
    Phases,
    /// [`EDGES`]
    #[error("a formula whose automaton has more than {EDGES} edges")]
    Edges,
    /// [`STEPS`]
    #[error("a formula that takes more than {STEPS} steps to translate")]
    Steps,
    /// [`COUNTERTRACE_PARTS`](tockwise_query::limits::COUNTERTRACE_PARTS)
    #[error("a formula of more than {} parts", tockwise_query::limits::COUNTERTRACE_PARTS)]
    Parts,
}

impl TooLarge {
    /// The refusal of the formula at `span`.
    pub fn at(self, span: Span) -> Diagnostic {
        unsupported(span, self)
    }
}

pub(crate) fn unsupported(span: Span, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{what} is not supported"))
}

/// What is left of [`STEPS`].
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(STEPS)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), TooLarge> {
        self.0 = self.0.checked_sub(steps).ok_or(TooLarge::Steps)?;
        Ok(())
    }
}
