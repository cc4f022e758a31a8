//! Why a model or a file of queries could not be used.

use std::io;
use std::path::PathBuf;

use tockwise_ir::{Diagnostic, Sources};

/// Why a model or a file of queries could not be used. A bad query is no such error: it fails alone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read `{}`: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The extension of this file names no language.
    #[error("cannot tell the language of `{}` from its extension", .0.display())]
    UnknownExtension(PathBuf),
    /// This is not the name of a format.
    #[error("`{0}` is not a format; the formats are xml, xta, ta, tck, pml and dc")]
    UnknownFormat(String),
    /// Tockwise knows this language by name only.
    #[error("{0} models are not supported")]
    UnsupportedLanguage(&'static str),
    /// A text has mistakes. [`report::diagnostic`](crate::report::diagnostic) shows each in place.
    #[error("{}", list(sources, diagnostics))]
    Invalid {
        /// The texts that the diagnostics point into.
        sources: Sources,
        /// The mistakes, and any warnings found with them.
        diagnostics: Vec<Diagnostic>,
    },
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(#[source] io::Error),
}

fn list(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let line = |diagnostic: &Diagnostic| match diagnostic.span {
        Some(span) => {
            let (file, at) = (&sources.file(span.file).name, sources.position(span));
            format!("{file}:{}:{}: {diagnostic}", at.line, at.column)
        }
        None => diagnostic.to_string(),
    };
    diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}
