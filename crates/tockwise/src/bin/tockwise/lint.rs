//! `tockwise lint`

use std::io::Write;

use tockwise::{Diagnostic, Error, Query, Severity, Sources};

use crate::options::Common;
use crate::output::{diagnose, explain, json_without_results, to_stdout};
use crate::status::Status;

/// Once the model has loaded, all that is wrong with it or its queries is a warning.
pub fn run(options: &Common) -> Result<Status, Error> {
    let mut model = options.load()?;
    let queries = model.default_queries();
    let mut warnings = warn(model.sources(), model.diagnostics());
    warnings += match queries {
        Ok(queries) => warn(model.sources(), queries.iter().flat_map(Query::diagnostics)),
        Err(error) => {
            let (sources, diagnostics) = explain(error);
            warn(&sources, &diagnostics)
        }
    };
    if options.json {
        return Ok(json_without_results());
    }
    Ok(to_stdout(|out| match warnings {
        0 => writeln!(out, "The model loads, with no warnings."),
        1 => writeln!(out, "The model loads, with 1 warning."),
        _ => writeln!(out, "The model loads, with {warnings} warnings."),
    }))
}

/// Shows diagnostics as warnings, and counts them.
fn warn<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> usize {
    let soften =
        |diagnostic: &Diagnostic| Diagnostic { severity: Severity::Warning, ..diagnostic.clone() };
    let warnings: Vec<_> = diagnostics.into_iter().map(soften).collect();
    diagnose(sources, &warnings);
    warnings.len()
}
