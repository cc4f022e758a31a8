//! Reads UPPAAL models.
#![allow(missing_docs, unused_variables)]
use tockwise_ir::{Diagnostic, FileId, Sources};
use tockwise_query::{Definition, Model};
pub fn load_xml(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
) -> Result<Model, Vec<Diagnostic>> {
    Err(vec![Diagnostic::unsupported(
        None,
        "XML models are not read yet",
    )])
}
pub fn load_text(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
) -> Result<Model, Vec<Diagnostic>> {
    Err(vec![Diagnostic::unsupported(
        None,
        "XTA models are not read yet",
    )])
}
