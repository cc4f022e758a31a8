//! What a language cannot say.

use tockwise_ir::{Diagnostic, Span};

use crate::Target;

/// A result, or the construct that stands in its way.
pub type Refusable<T> = Result<T, Refusal>;

/// A construct that a writer cannot express exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What completes "… cannot be written for UPPAAL": `a stopwatch`, ``the urgent channel `go` ``.
    pub construct: String,
    /// Where the model has it.
    pub span: Option<Span>,
}

impl Refusal {
    /// Refuses `construct`. An empty span counts as none.
    pub fn new(construct: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        Self { construct: construct.into(), span: span.into().filter(|it| it.start < it.end) }
    }

    pub(crate) fn diagnostic(self, target: Target) -> Diagnostic {
        let message = format!("{} cannot be written for {target}", self.construct);
        Diagnostic::unsupported(self.span, message)
    }
}

/// Gives a refusal the place of what encloses it.
pub trait Locate {
    /// Points a refusal at `span`, unless it has a nearer place already.
    #[must_use]
    fn at(self, span: Span) -> Self;
}

impl<T> Locate for Refusable<T> {
    fn at(self, span: Span) -> Self {
        self.map_err(|refusal| Refusal::new(refusal.construct, refusal.span.unwrap_or(span)))
    }
}
