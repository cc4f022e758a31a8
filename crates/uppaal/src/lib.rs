//! Reads UPPAAL models: XML, XTA and the TA files of version 3.
//!
//! Each format is read into one `ast::Document`, which `build` turns into a network. Expressions
//! are the business of [`tockwise_query`].

mod ast;
mod build;
mod context;
mod syntax;
mod xml;

use std::rc::Rc;

use tockwise_ir::{Diagnostic, FileId, Sources};
use tockwise_query::syntax::Binding;
use tockwise_query::{Definition, Excerpt, Model};

use ast::Document;
use syntax::Syntax;

/// Loads a model in UPPAAL's XML format.
pub fn load_xml(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
) -> Result<Model, Vec<Diagnostic>> {
    let root = xml::parse(file, &sources.file(file).text).map_err(|error| vec![error])?;
    load(definitions, |syntax| xml::document(&root, syntax))
}

/// Loads a model in the XTA or TA format.
pub fn load_text(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
) -> Result<Model, Vec<Diagnostic>> {
    let text = Rc::new(Excerpt::whole(sources, file));
    load(definitions, |syntax| {
        let mut document = Document::ending_at(&text);
        let read = syntax.model(&text, &mut document);
        syntax.recover(read).map(|()| document)
    })
}

/// `read` gives no document if it missed declarations, whose loss would cause more errors.
fn load(
    definitions: &[Definition],
    read: impl Fn(&mut Syntax) -> Option<Document>,
) -> Result<Model, Vec<Diagnostic>> {
    let mut syntax = Syntax::new(Binding::Tight);
    let mut document = read(&mut syntax);
    let binding = syntax.binding_of_version();
    if binding == Binding::Loose && syntax.binding_matters() {
        syntax = Syntax::new(binding);
        document = read(&mut syntax);
    }
    let settings =
        build::Settings { definitions, binding, implicit_references: !syntax.is_modern() };
    match document {
        Some(document) => build::model(&document, &settings, syntax.finish()),
        None => Err(syntax.finish()),
    }
}
