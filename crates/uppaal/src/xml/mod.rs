//! Reads a document from the elements of UPPAAL's XML format.

mod tree;

use std::rc::Rc;

use tockwise_ir::{Diagnostic, Urgency};
use tockwise_query::ast::Name;
use tockwise_query::syntax::Parsed;
use tockwise_query::{Excerpt, QueryText};

use crate::ast::{Declaration, Document, Edge, Location, Template};
use crate::context;
use crate::syntax::Syntax;
use tree::Element;
pub use tree::parse;

/// Labels that matter only to people, to simulation or to test generation.
const IGNORED_LABELS: [&str; 6] =
    ["comments", "exponentialrate", "probability", "testcode", "testcodeEnter", "testcodeExit"];

/// Reads all that it can, and gives a document unless declarations or structure were at fault.
pub fn document(root: &Element, syntax: &mut Syntax) -> Option<Document> {
    if root.name != "nta" && root.name != "project" {
        syntax.report(Diagnostic::error(
            root.span,
            format!("expected a UPPAAL model, `<nta>`, found `<{}>`", root.name),
        ));
        return None;
    }
    let mut reader = Reader { syntax, complete: true };
    let mut document = Document::ending_at(&root.all("system").last().unwrap_or(root).text);
    reader.expect_only(
        root,
        &["imports", "declaration", "template", "lsc", "instantiation", "system", "queries"],
        &[],
    );
    reader.globals(root, "declaration", &mut document);
    for template in root.all("template") {
        let template = reader.template(template);
        document.declarations.extend(reader.needed(template).map(Declaration::Template));
    }
    for chart in root.all("lsc") {
        let name = name(chart).and_then(|name| name.ok_or_else(|| missing(chart, "a `<name>`")));
        document.declarations.extend(
            reader
                .needed(name)
                .map(|name| Declaration::Foreign(vec![name], "a live sequence chart")),
        );
    }
    reader.globals(root, "instantiation", &mut document);
    reader.globals(root, "system", &mut document);
    for query in root.all("queries").flat_map(|queries| queries.all("query")) {
        let comment = query.all("comment").next().map(|comment| comment.text.text());
        document.queries.extend(
            query.all("formula").map(|formula| QueryText::new((*formula.text).clone(), comment)),
        );
    }
    reader.complete.then_some(document)
}

struct Reader<'a> {
    syntax: &'a mut Syntax,
    complete: bool,
}

impl Reader<'_> {
    fn needed<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        self.complete &= parsed.is_ok();
        self.syntax.recover(parsed)
    }

    fn globals(&mut self, root: &Element, name: &str, document: &mut Document) {
        for element in root.all(name) {
            let read = text(element).and_then(|text| self.syntax.model(text, document));
            self.needed(read);
        }
    }

    /// Warns of any child that is neither one of `elements` nor a label of one of `kinds`.
    fn expect_only(&mut self, parent: &Element, elements: &[&str], kinds: &[&str]) {
        for child in &parent.children {
            let what = match child.attribute("kind").filter(|_| child.name == "label") {
                Some(kind) if kinds.contains(&kind) || IGNORED_LABELS.contains(&kind) => continue,
                None if elements.contains(&child.name.as_str()) => continue,
                Some(kind) => format!("a label of kind `{kind}`"),
                None => format!("`<{}>`", child.name),
            };
            self.syntax.report(Diagnostic::warning(
                child.span,
                format!("{what} has no meaning in `<{}>` and is ignored", parent.name),
            ));
        }
    }

    fn template(&mut self, element: &Element) -> Parsed<Template> {
        let name = name(element)?.ok_or_else(|| missing(element, "a `<name>`"))?;
        self.expect_only(
            element,
            &["name", "parameter", "declaration", "location", "branchpoint", "init", "transition"],
            &[],
        );
        let parameters = self
            .part(element.all("parameter"), Syntax::parameters, || context::template(&name.text));
        let locals =
            self.part(element.all("declaration"), Syntax::locals, || context::template(&name.text));
        self.complete &= parameters.is_some() && locals.is_some();
        let locations = element.all("location").map(|location| self.location(location, &name.text));
        let mut template = Template {
            parameters: parameters.unwrap_or_default(),
            locals: locals.unwrap_or_default(),
            locations: locations.collect::<Parsed<_>>()?,
            branchpoints: element
                .all("branchpoint")
                .map(|point| key(point, "id"))
                .collect::<Parsed<_>>()?,
            initial: single(element.all("init"))?.map(|init| key(init, "ref")).transpose()?,
            edges: Vec::new(),
            name,
        };
        let edges = element.all("transition").map(|edge| self.edge(edge, &template));
        template.edges = edges.collect::<Parsed<_>>()?;
        Ok(template)
    }

    fn location(&mut self, element: &Element, template: &str) -> Parsed<Location> {
        self.expect_only(element, &["name", "urgent", "committed"], &["invariant"]);
        let marks = [("committed", Urgency::Committed), ("urgent", Urgency::Urgent)];
        let mark = marks.into_iter().find(|(name, _)| element.all(name).next().is_some());
        let mut location = Location {
            key: key(element, "id")?,
            name: name(element)?,
            invariant: None,
            urgency: mark.map_or(Urgency::Normal, |(_, urgency)| urgency),
        };
        let context = || context::invariant(template, &location.title());
        location.invariant =
            self.part(labels(element, "invariant"), Syntax::conjunction, context).flatten();
        Ok(location)
    }

    fn edge(&mut self, element: &Element, template: &Template) -> Parsed<Edge> {
        self.expect_only(
            element,
            &["source", "target", "nail"],
            &["select", "guard", "synchronisation", "assignment"],
        );
        let end = |name| {
            key(
                single(element.all(name))?
                    .ok_or_else(|| missing(element, format_args!("a `<{name}>`")))?,
                "ref",
            )
        };
        let (source, target) = (end("source")?, end("target")?);
        let within = |label| {
            let (source, target) = (&source, &target);
            move || context::edge(label, template, source, target)
        };
        let selects = self.part(labels(element, "select"), Syntax::selects, within("select"));
        self.complete &= selects.is_some();
        Ok(Edge {
            selects: selects.unwrap_or_default(),
            guard: self
                .part(labels(element, "guard"), Syntax::conjunction, within("guard"))
                .flatten(),
            sync: self
                .part(
                    labels(element, "synchronisation"),
                    Syntax::synchronisation,
                    within("synchronisation"),
                )
                .flatten(),
            update: self
                .part(labels(element, "assignment"), Syntax::update, within("update"))
                .unwrap_or_default(),
            source,
            target,
            span: element.span,
        })
    }

    /// Parses the text of an element that may occur once. Gives nothing if that is at fault.
    fn part<'e, T: Default>(
        &mut self,
        elements: impl Iterator<Item = &'e Element>,
        parse: fn(&mut Syntax, &Rc<Excerpt>) -> Parsed<T>,
        context: impl FnOnce() -> String,
    ) -> Option<T> {
        let parsed = single(elements).and_then(|element| match element {
            Some(element) => parse(self.syntax, text(element)?),
            None => Ok(T::default()),
        });
        self.syntax.recover(parsed.map_err(|error| error.within(context())))
    }
}

/// The text of an element that should hold nothing else.
fn text(element: &Element) -> Parsed<&Rc<Excerpt>> {
    match element.children.first() {
        Some(child) => {
            Err(Diagnostic::error(child.span, format!("`<{}>` can hold only text", element.name)))
        }
        None => Ok(&element.text),
    }
}

fn name(parent: &Element) -> Parsed<Option<Name>> {
    let Some(element) = single(parent.all("name"))? else {
        return Ok(None);
    };
    let whole = text(element)?.text();
    let (name, start) = (whole.trim(), whole.len() - whole.trim_start().len());
    Ok((!name.is_empty()).then(|| Name {
        text: name.to_owned(),
        span: element.text.span(start..start + name.len()),
    }))
}

fn key(element: &Element, attribute: &str) -> Parsed<Name> {
    let text = element
        .attribute(attribute)
        .ok_or_else(|| missing(element, format_args!("the attribute `{attribute}`")))?;
    Ok(Name { text: text.to_owned(), span: element.span })
}

fn labels<'a>(parent: &'a Element, kind: &'a str) -> impl Iterator<Item = &'a Element> {
    let blank = |label: &Element| label.text.text().trim().is_empty() && label.children.is_empty();
    parent.all("label").filter(move |label| label.attribute("kind") == Some(kind) && !blank(label))
}

fn single<'a>(mut elements: impl Iterator<Item = &'a Element>) -> Parsed<Option<&'a Element>> {
    let first = elements.next();
    match elements.next() {
        Some(second) => Err(Diagnostic::error(
            second.span,
            format!("this `<{}>` repeats an earlier one", second.name),
        )),
        None => Ok(first),
    }
}

fn missing(element: &Element, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(element.span, format!("this `<{}>` needs {what}", element.name))
}
