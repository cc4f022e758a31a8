//! Why work ends early.

use tockwise_ir::Verdict;
use tockwise_semantics::Abort;

/// Why a result is missing or not exact.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The network or the predicate has this construct.
    #[error("the parametric engine does not handle {0}")]
    Unsupported(&'static str),
    /// The effort or the budget of states is spent.
    #[error("the search over the parameters did not end within its budget")]
    Budget,
    /// The user asked for it.
    #[error("interrupted")]
    Interrupted,
    /// The deadline has passed.
    #[error("the time limit was reached")]
    TimeLimit,
    /// Too much memory is in use.
    #[error("the memory limit was reached")]
    MemoryLimit,
    /// A number is too great.
    #[error("a term over the parameters does not fit in 64 bits")]
    Overflow,
    /// An assumption, a region or a predicate has too many alternatives.
    #[error("a condition falls into too many convex parts")]
    TooManyParts,
    /// The solver was needed and gave no answer, for this reason.
    #[error("a condition on the parameters was not decided: {0}")]
    Solver(String),
    /// Evaluating one state was given up.
    #[error("the moves of one state take too much work to list")]
    Moves,
    /// Tockwise caught itself in a mistake.
    #[error("a variable took a value that was ruled out")]
    Internal,
}

impl From<Abort> for Halt {
    fn from(abort: Abort) -> Self {
        match abort {
            Abort::Interrupted => Self::Interrupted,
            Abort::TimeLimit => Self::TimeLimit,
            Abort::MemoryLimit => Self::MemoryLimit,
            Abort::TooManyParts => Self::TooManyParts,
            Abort::LoopLimit | Abort::TooManyMoves => Self::Moves,
            Abort::Outgrown(_) => Self::Unsupported("a growing number of processes"),
            Abort::StaleMeta(_) | Abort::Unforeseen(_) => Self::Internal,
        }
    }
}

impl Halt {
    /// The verdict on a query that this leaves open.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Unsupported(_) => Verdict::Unsupported(self.to_string()),
            Self::Internal => Verdict::internal_error(&self.to_string()),
            _ => Verdict::Unknown(self.to_string()),
        }
    }
}
