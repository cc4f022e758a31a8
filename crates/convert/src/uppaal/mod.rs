//! UPPAAL's XML and XTA.
//!
//! [`adapt`] rewrites what UPPAAL lacks into what it has. [`plan`] finds the arrays and structs
//! behind the flat tables, and gives everything a scope and a name. [`print`] spells out each
//! process, and [`roll`] folds the copies that a frontend made back into templates and `select`s.

mod adapt;
mod declarations;
mod document;
mod layout;
mod plan;
mod print;
mod queries;
mod roll;
mod template;
mod text;
mod walk;
mod xml;

use document::Document;

use crate::{Output, Refusable, Source};

pub(crate) fn write_xml(source: &Source) -> Refusable<Output> {
    let document = Document::new(source)?;
    let model = xml::write(&document, source.questions);
    Ok(Output { model, queries: document.queries, needs_query_file: false })
}

/// Only the latest UPPAAL reads queries within an XTA file, so they go beside it.
pub(crate) fn write_text(source: &Source) -> Refusable<Output> {
    let document = Document::new(source)?;
    let model = text::write(&document);
    Ok(Output { model, queries: document.queries, needs_query_file: true })
}
