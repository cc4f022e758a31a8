//! XML as a tree of elements whose texts remember their places. No DTD is ever read.

use std::ops::Range;
use std::rc::Rc;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use tockwise_ir::{Diagnostic, FileId, Span};
use tockwise_query::Excerpt;

/// Far more than the format has.
const MAX_DEPTH: usize = 64;

pub struct Element {
    pub name: String,
    /// Its start tag.
    pub span: Span,
    attributes: Vec<(&'static str, String)>,
    pub text: Rc<Excerpt>,
    pub children: Vec<Element>,
}

impl Element {
    /// The value of `id`, `ref` or `kind`. No other attribute has a meaning.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    fn open(tag: &BytesStart, span: Span) -> Result<Self, Diagnostic> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| malformed(span, error))?;
            if let Some(key) = ["id", "ref", "kind"].into_iter().find(|&key| key == attribute.key.0)
            {
                let value = attribute
                    .normalized_value(XmlVersion::Implicit1_0)
                    .map_err(|error| malformed(span, error))?;
                attributes.push((key, value.into_owned()));
            }
        }
        let text = Rc::new(Excerpt::new(span.file, span.range().end, ""));
        Ok(Self { name: tag.name().0.to_owned(), span, attributes, text, children: Vec::new() })
    }
}

/// The root element of `text`.
pub fn parse(file: FileId, text: &str) -> Result<Element, Diagnostic> {
    // The reader would skip a byte order mark without counting it.
    let body = text.trim_start_matches('\u{feff}');
    let offset =
        |position: u64| text.floor_char_boundary(text.len() - body.len() + position as usize);
    let mut reader = Reader::from_str(body);
    let mut open: Vec<Element> = Vec::new();
    let mut root = None;
    loop {
        let start = offset(reader.buffer_position());
        let event = reader.read_event().map_err(|error| {
            let at = offset(reader.error_position());
            malformed(Span::new(file, at..text.ceil_char_boundary(at + 1)), error)
        })?;
        let saved = start..offset(reader.buffer_position());
        let span = Span::new(file, saved.clone());
        match &event {
            Event::Start(_) | Event::Empty(_) if root.is_some() => {
                return Err(malformed(span, "there is a second root element"));
            }
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(Diagnostic::error(
                    span,
                    format!("elements nest more deeply than the limit of {MAX_DEPTH} levels"),
                ));
            }
            Event::Start(tag) | Event::Empty(tag) => open.push(Element::open(tag, span)?),
            Event::Text(_) => append(&mut open, &text[saved.clone()], saved),
            Event::CData(_) => {
                let inner = saved.start + "<![CDATA[".len()..saved.end - "]]>".len();
                append(&mut open, &text[inner.clone()], inner);
            }
            Event::GeneralRef(reference) => append(&mut open, &resolve(reference, span)?, saved),
            Event::Eof => break,
            _ => {}
        }
        if matches!(event, Event::End(_) | Event::Empty(_)) {
            match (open.pop(), open.last_mut()) {
                (closed, Some(parent)) => parent.children.extend(closed),
                (closed, None) => root = closed,
            }
        }
    }
    match open.last() {
        Some(element) => {
            Err(malformed(element.span, format_args!("`<{}>` is never closed", element.name)))
        }
        None => root.ok_or_else(|| malformed(Span::new(file, 0..0), "it has no element")),
    }
}

fn append(open: &mut [Element], text: &str, saved: Range<usize>) {
    if let Some(element) = open.last_mut() {
        Rc::make_mut(&mut element.text).push(text, saved);
    }
}

fn resolve(reference: &BytesRef, span: Span) -> Result<String, Diagnostic> {
    if let Some(character) = reference.resolve_char_ref().map_err(|error| malformed(span, error))? {
        return Ok(character.to_string());
    }
    let name = reference.xml10_content();
    resolve_xml_entity(&name).map(str::to_owned).ok_or_else(|| {
        let help = "only XML's own five entities and character references are expanded".to_owned();
        Diagnostic::error(span, format!("unknown entity `&{name};`")).with_help(help)
    })
}

fn malformed(span: Span, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span, format!("this is not well-formed XML: {cause}"))
}
