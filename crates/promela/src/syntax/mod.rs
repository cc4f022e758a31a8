//! From text to the trees of [`crate::ast`].

use std::io;
use std::path::Path;

use tockwise_ir::{Diagnostic, FileId, Sources};
use tockwise_query::{Definition, Excerpt};

use crate::ast::{Expr, Ltl, Name, Unit};

/// A model that is free of syntax errors.
#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    /// In the order written.
    pub units: Vec<Unit>,
    /// Its warnings, and the embedded C that makes it unsupported.
    pub diagnostics: Vec<Diagnostic>,
    /// The macros without parameters that stand for an expression of numbers only.
    pub constants: Vec<(Name, Expr)>,
}

impl Parsed {
    /// Reads `ltl name { formula }`, whose name is optional, with the model's macros in force.
    pub fn ltl(&self, _query: &Excerpt) -> Result<Ltl, Vec<Diagnostic>> {
        Err(vec![Diagnostic::unsupported(None, "Promela cannot be read yet")])
    }
}

/// Reads the model in `file`, and adds the files that it includes to `sources`.
pub(crate) fn parse(
    _sources: &mut Sources,
    _file: FileId,
    _definitions: &[Definition],
    _read: &dyn Fn(&Path) -> io::Result<String>,
) -> Result<Parsed, Vec<Diagnostic>> {
    Err(vec![Diagnostic::unsupported(None, "Promela cannot be read yet")])
}
