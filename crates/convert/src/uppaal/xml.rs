//! The XML format, with a position for everything that UPPAAL draws.

use std::collections::HashSet;
use std::io;

use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesDecl, BytesText, Event};
use tockwise_ir::Urgency;

use super::document::{Document, Template, wrap};
use super::layout::{self, Point, Route, Size};
use super::plan::words;
use crate::query::left_out;
use crate::{Question, Refusable};

const DOCTYPE: &str = "nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' \
    'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'";

/// The room that UPPAAL's editor takes for one character.
const CHARACTER: Size = Size { width: 8, height: 17 };
const LABEL_COLUMNS: usize = 36;

type Xml = Writer<Vec<u8>>;

/// Texts that are drawn one below another, each with its kind and its lines.
struct Caption(Vec<(&'static str, Vec<String>)>);

pub fn write(document: &Document, questions: &[Question]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), '\t', 1);
    model(&mut xml, document, questions).expect("writing to memory cannot fail");
    String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
}

fn model(xml: &mut Xml, document: &Document, questions: &[Question]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("utf-8"), None)))?;
    xml.write_event(Event::DocType(BytesText::from_escaped(DOCTYPE)))?;
    let asked: HashSet<_> = document
        .queries
        .iter()
        .flatten()
        .chain([&document.system])
        .flat_map(|it| words(it))
        .collect();
    nest(xml, "nta", &[], |xml| {
        element(xml, "declaration", &[], &document.declarations)?;
        let mut first_id = 0;
        for it in &document.templates {
            nest(xml, "template", &[], |xml| template(xml, it, first_id, &asked))?;
            first_id += it.locations.len();
        }
        element(xml, "system", &[], &document.system)?;
        let mut queries = questions.iter().zip(&document.queries);
        nest(xml, "queries", &[], |xml| {
            queries.try_for_each(|(question, written)| query(xml, question, written))
        })
    })
}

fn query(xml: &mut Xml, question: &Question, written: &Refusable<String>) -> io::Result<()> {
    let (formula, comment) = match written {
        Ok(text) => (text.as_str(), question.comment.unwrap_or_default().to_owned()),
        Err(refusal) => ("", left_out(question, refusal)),
    };
    nest(xml, "query", &[], |xml| {
        element(xml, "formula", &[], formula)?;
        element(xml, "comment", &[], &comment)
    })
}

fn template(
    xml: &mut Xml,
    template: &Template,
    first_id: usize,
    asked: &HashSet<&str>,
) -> io::Result<()> {
    let captions = template.locations.iter().map(|it| {
        let name = if is_made_up(&it.name) && !asked.contains(&*it.name) { "" } else { &it.name };
        Caption::new([("name", name), ("invariant", &it.invariant)])
    });
    let labels = template.transitions.iter().map(|it| {
        Caption::new([
            ("select", &it.select),
            ("guard", &it.guard),
            ("synchronisation", &it.sync),
            ("assignment", &it.update),
        ])
    });
    let (captions, labels): (Vec<_>, Vec<_>) = (captions.collect(), labels.collect());
    let edges = template
        .transitions
        .iter()
        .zip(&labels)
        .map(|(it, label)| ([it.source, it.target], label.size()));
    let drawing = layout::draw(
        &Vec::from_iter(captions.iter().map(Caption::size)),
        template.initial,
        &Vec::from_iter(edges),
    );
    let id = |location: usize| format!("id{}", first_id + location);

    element(xml, "name", &[], &template.name)?;
    for (tag, text) in
        [("parameter", &template.parameters), ("declaration", &template.declarations)]
    {
        if !text.is_empty() {
            element(xml, tag, &[], text)?;
        }
    }
    for (at, (location, site)) in template.locations.iter().zip(&drawing.sites).enumerate() {
        nest(xml, "location", &[&[("id", id(at))], &position(site.centre)[..]].concat(), |xml| {
            captions[at].write(xml, site.caption)?;
            match location.urgency {
                Urgency::Normal => Ok(()),
                Urgency::Urgent => element(xml, "urgent", &[], ""),
                Urgency::Committed | Urgency::Transient => element(xml, "committed", &[], ""),
            }
        })?;
    }
    element(xml, "init", &[("ref", id(template.initial))], "")?;
    for ((transition, label), Route { nails, caption }) in
        template.transitions.iter().zip(&labels).zip(&drawing.routes)
    {
        nest(xml, "transition", &[], |xml| {
            element(xml, "source", &[("ref", id(transition.source))], "")?;
            element(xml, "target", &[("ref", id(transition.target))], "")?;
            label.write(xml, *caption)?;
            if !transition.comment.is_empty() {
                element(xml, "label", &[("kind", "comments".to_owned())], &transition.comment)?;
            }
            nails.iter().try_for_each(|&nail| element(xml, "nail", &position(nail), ""))
        })?;
    }
    Ok(())
}

/// Whether it is what a reader of XML calls a location without a name: `_id7`.
fn is_made_up(name: &str) -> bool {
    name.strip_prefix("_id").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Caption {
    fn new<const N: usize>(texts: [(&'static str, &str); N]) -> Self {
        let present = texts.into_iter().filter(|(_, text)| !text.is_empty());
        Self(present.map(|(kind, text)| (kind, wrap(text, LABEL_COLUMNS))).collect())
    }

    fn size(&self) -> Size {
        let lines = || self.0.iter().flat_map(|(_, lines)| lines);
        let columns = lines().map(String::len).max().unwrap_or(0);
        Size {
            width: columns as i32 * CHARACTER.width,
            height: lines().count() as i32 * CHARACTER.height,
        }
    }

    fn write(&self, xml: &mut Xml, mut corner: Point) -> io::Result<()> {
        for (kind, lines) in &self.0 {
            let (text, at) = (lines.join("\n"), position(corner));
            match *kind {
                "name" => element(xml, kind, &at, &text)?,
                _ => element(
                    xml,
                    "label",
                    &[&[("kind", (*kind).to_owned())], &at[..]].concat(),
                    &text,
                )?,
            }
            corner.y += lines.len() as i32 * CHARACTER.height;
        }
        Ok(())
    }
}

fn position(point: Point) -> [(&'static str, String); 2] {
    [("x", point.x.to_string()), ("y", point.y.to_string())]
}

fn nest(
    xml: &mut Xml,
    tag: &str,
    attributes: &[(&str, String)],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

/// Characters that XML cannot hold, which only a comment can have, become spaces.
fn element(xml: &mut Xml, tag: &str, attributes: &[(&str, String)], text: &str) -> io::Result<()> {
    let is_illegal =
        |c: char| c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    let element = xml.create_element(tag).with_attributes(attributes);
    match text.trim_end().replace(is_illegal, " ") {
        text if text.is_empty() => element.write_empty(),
        text => element.write_text_content(BytesText::from_escaped(partial_escape(text))),
    }
    .map(drop)
}
