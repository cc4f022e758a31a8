//! What is wrong with a model or a query, and where.

use crate::Span;

/// What a diagnostic means for the model or query that it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth a look; checking goes ahead.
    Warning,
    /// Valid, but beyond Tockwise. It loads, and checking it gives `unsupported`.
    Unsupported,
    /// Well formed, but without a meaning. It loads, and checking it gives `error`.
    Unsound,
    /// It does not load.
    Error,
}

/// One message about one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// What follows from it.
    pub severity: Severity,
    /// One sentence, without a capital or a full stop.
    pub message: String,
    /// The text at fault, if there is one.
    pub span: Option<Span>,
    /// The enclosing construct, such as ``in the guard of `Train: Appr -> Cross` ``.
    pub context: Option<String>,
    /// What to do about it, such as ``did you mean `count`?``.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with neither context nor help.
    pub fn new(
        severity: Severity,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity, message: message.into(), span: span.into(), context: None, help: None }
    }

    /// A [`Severity::Error`].
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// A [`Severity::Warning`].
    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// A [`Severity::Unsupported`].
    pub fn unsupported(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Unsupported, span, message)
    }

    /// Adds advice.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    /// Names the enclosing construct, unless a nearer one is named already.
    #[must_use]
    pub fn within(mut self, context: impl Into<String>) -> Self {
        self.context.get_or_insert_with(|| context.into());
        self
    }
}
