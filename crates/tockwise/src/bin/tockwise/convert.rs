//! `tockwise convert`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use tockwise::{Conversion, Diagnostic, Error, Model, Query, Severity, Sources, Target};

use crate::check::choose_queries;
use crate::options::{Common, QueryChoice};
use crate::output::{diagnose, to_stdout};
use crate::output_file::{OutputFile, is_same_file};
use crate::status::Status;

#[derive(Debug, Args)]
pub struct Convert {
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    queries: QueryChoice,
    /// The file to write: .xml, .xta, .pml, .tck, .dc or .dot
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(options: &Convert) -> Result<Status, Error> {
    let target = target_of(&options.output)?;
    let mut model = options.common.load()?;
    let queries = choose_queries(&mut model, &options.queries)?;
    let conversion = model.convert(target, &queries)?;
    diagnose(model.sources(), model.diagnostics());

    let mut files = vec![(options.output.clone(), &conversion.model)];
    if let Some(text) = &conversion.query_file {
        let path = query_file(options, &model, &queries, &conversion)?;
        files.extend(path.map(|path| (path, text)));
    }
    let open = |(path, _): &'_ (PathBuf, _)| OutputFile::new(path, model.sources());
    let opened = files.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    for (file, (_, text)) in opened.into_iter().zip(&files) {
        if file.write(|out| out.write_all(text.as_bytes())) != Status::Success {
            return Ok(Status::Invalid);
        }
    }

    let status = name_what_is_left_out(options, &model, &queries, &conversion);
    let paths: Vec<_> = files.iter().map(|(path, _)| path.display().to_string()).collect();
    Ok(status.max(to_stdout(|out| match options.common.json {
        true => writeln!(out, "{:#}", json(&paths, &queries, &conversion)),
        false => writeln!(out, "{}", summary(&paths, &conversion)),
    })))
}

fn target_of(output: &Path) -> Result<Target, Error> {
    let extension = output.extension().unwrap_or_default().to_string_lossy();
    Target::of_extension(&extension).ok_or_else(|| {
        let message = format!("the extension of `{}` names no format to write", output.display());
        usage_error(message, "end it in .xml, .xta, .pml, .tck, .dc or .dot")
    })
}

/// Where the queries go, or nowhere if they already stand there as the input's own.
fn query_file(
    options: &Convert,
    model: &Model,
    queries: &[Query],
    conversion: &Conversion,
) -> Result<Option<PathBuf>, Error> {
    let path = options.output.with_extension("q");
    let input = &options.common.model;
    let is_own =
        is_same_file(directory(input), directory(&path)) && input.file_stem() == path.file_stem();
    let own = ["q", "Q"].map(|extension| input.with_extension(extension));
    // A new `m.q` would hide an `m.Q`.
    let existing = own.into_iter().find(|own| is_own && own.exists() || is_same_file(own, &path));
    let is_read =
        |path: &Path| model.sources().files().any(|it| is_same_file(path, Path::new(&it.name)));
    if existing.is_none() && !is_read(&path) {
        if is_own {
            let message = format!("`{}` is also the query file of the input now", path.display());
            diagnose(model.sources(), &[Diagnostic::warning(None, message)]);
        }
        return Ok(Some(path));
    }
    let is_kept = |(query, written): (&Query, &Result<String, _>)| {
        !query.diagnostics().is_empty() || written.as_ref().is_ok_and(|text| text == query.text())
    };
    let has_all = is_read(existing.as_ref().unwrap_or(&path)) && options.queries.queries.is_empty();
    if has_all && queries.iter().zip(&conversion.queries).all(is_kept) {
        return Ok(None);
    }
    let message = format!("cannot write `{}`: it holds the queries of the input", path.display());
    Err(usage_error(message, "give the output another name, or put it in another directory"))
}

fn directory(file: &Path) -> &Path {
    file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn usage_error(message: String, help: &str) -> Error {
    let diagnostic = Diagnostic::error(None, message).with_help(help.to_owned());
    Error::Invalid { sources: Sources::default(), diagnostics: vec![diagnostic] }
}

/// A query that was asked for fails the command. One that only came with the model is a warning.
fn name_what_is_left_out(
    options: &Convert,
    model: &Model,
    queries: &[Query],
    conversion: &Conversion,
) -> Status {
    let mut status = Status::Success;
    for (query, written) in queries.iter().zip(&conversion.queries) {
        for reason in written.as_ref().err().into_iter().flatten() {
            let severity =
                if options.queries.is_default() { Severity::Warning } else { reason.severity };
            let message = format!("the query `{}` is left out: {}", query.text(), reason.message);
            diagnose(model.sources(), &[Diagnostic { severity, message, ..reason.clone() }]);
            status = status.max(match severity {
                Severity::Warning => Status::Success,
                Severity::Unsupported => Status::Unanswered,
                Severity::Unsound | Severity::Error => Status::Invalid,
            });
        }
    }
    status
}

/// `Wrote a.tck and a.q, with 2 of 3 queries.`
fn summary(paths: &[String], conversion: &Conversion) -> String {
    let (all, carried) = (conversion.queries.len(), conversion.queries.iter().flatten().count());
    let count = if carried == all { all.to_string() } else { format!("{carried} of {all}") };
    let noun = if all == 1 { "query" } else { "queries" };
    format!("Wrote {}, with {count} {noun}.", paths.join(" and "))
}

fn json(paths: &[String], queries: &[Query], conversion: &Conversion) -> serde_json::Value {
    let entry = |(query, written): (&Query, &Result<String, Vec<Diagnostic>>)| match written {
        Ok(text) => serde_json::json!({"query": query.text(), "written": text}),
        Err(reasons) => {
            let reason = reasons.iter().rev().max_by_key(|it| it.severity).map(|it| &it.message);
            serde_json::json!({"query": query.text(), "reason": reason})
        }
    };
    let queries: Vec<_> = queries.iter().zip(&conversion.queries).map(entry).collect();
    serde_json::json!({"version": 1, "results": [], "files": paths, "queries": queries})
}
