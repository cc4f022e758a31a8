//! Reads TChecker models.

mod attributes;
mod declaration;
mod expression;
mod statement;
mod syntax;
mod system;
mod variables;

use tockwise_ir::{Diagnostic, FileId, Severity, Sources};
use tockwise_query::{Definition, Model};

use crate::syntax::Text;

/// Reading stops after this many errors: a suggestion for each would take quadratic time.
const MOST_ERRORS: usize = 50;

/// Loads the `.tck` text `file`. The format has no constants, so any definition is an error.
pub fn load(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
) -> Result<Model, Vec<Diagnostic>> {
    let text = Text::whole(sources, file);
    let read = declaration::read(text);
    let (mut model, mut errors) = system::build(read.declarations);
    // A name is not at fault for having stood in a declaration that could not be read.
    errors.retain(|error| {
        let blamed = error.span.map(|span| &text.source[span.range()]);
        blamed.map_or(read.errors.is_empty(), |name| !read.doubtful.contains(name))
    });
    errors.extend(read.errors);
    errors.extend(definitions.iter().map(|definition| {
        let message =
            format!("cannot define `{}`: a TChecker model has no constants", definition.name);
        Diagnostic::error(None, message)
    }));
    errors.append(&mut model.diagnostics);
    errors.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
    if errors.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(errors);
    }
    model.diagnostics = errors;
    Ok(model)
}
