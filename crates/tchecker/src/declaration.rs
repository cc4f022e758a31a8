//! Splits a file into declarations, and carries on after one that is malformed.

use std::collections::HashSet;

use tockwise_ir::Diagnostic;
use tockwise_query::did_you_mean;

use crate::MOST_ERRORS;
use crate::syntax::{Node, Rule, Text, is_name_part};

/// What follows each keyword.
const FORMS: [(&str, &str); 8] = [
    ("system", "NAME"),
    ("process", "NAME"),
    ("event", "NAME"),
    ("clock", "SIZE:NAME"),
    ("int", "SIZE:MIN:MAX:INITIAL:NAME"),
    ("location", "PROCESS:NAME{KEY: VALUE : …}"),
    ("edge", "PROCESS:SOURCE:TARGET:EVENT{KEY: VALUE : …}"),
    ("sync", "PROCESS@EVENT:PROCESS@EVENT…"),
];

pub(crate) struct Declaration<'a> {
    /// All before the attributes. Its rule tells the kind.
    pub head: Node<'a>,
    pub attributes: Vec<Attribute<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub key: Text<'a>,
    pub value: Text<'a>,
}

#[derive(Default)]
pub(crate) struct File<'a> {
    pub declarations: Vec<Declaration<'a>>,
    pub errors: Vec<Diagnostic>,
    /// The words of malformed declarations, any of which they may have declared.
    pub doubtful: HashSet<&'a str>,
}

pub(crate) fn read(mut rest: Text<'_>) -> File<'_> {
    let mut file = File::default();
    let mut is_first = true;
    while file.errors.len() < MOST_ERRORS {
        rest = rest.after(rest.parse(Rule::gap).map_or(0, |gap| gap.len()));
        if rest.source.is_empty() {
            break;
        }
        let len = match rest.parse(Rule::declaration) {
            Ok(node) => {
                let declaration = declaration(&node);
                if is_first != (declaration.head.rule() == Rule::system) {
                    let message = "a model has one `system:NAME` declaration, before all others";
                    file.errors.push(declaration.head.text().error(message));
                }
                file.declarations.push(declaration);
                node.len()
            }
            Err(error) => file.recover(rest, error),
        };
        (rest, is_first) = (rest.after(len), false);
    }
    if !rest.source.is_empty() {
        // What was not read may declare anything.
        file.declarations.clear();
    }
    file
}

fn declaration<'a>(node: &Node<'a>) -> Declaration<'a> {
    let mut parts = node.parts();
    let head = parts.required();
    let attributes = parts.flat_map(|list| list.parts()).map(|attribute| {
        let mut parts = attribute.parts();
        Attribute { key: parts.required().text(), value: parts.required().text() }
    });
    Declaration { head, attributes: attributes.collect() }
}

impl<'a> File<'a> {
    /// Records the malformed declaration at the start of `rest`, and gives its length.
    fn recover(&mut self, rest: Text<'a>, error: Diagnostic) -> usize {
        let source = rest.source;
        let find = |from: usize, marks: &[char]| {
            source[from..].find(marks).map_or(source.len(), |at| from + at)
        };
        let head_end = find(0, &['{', '#', '\r', '\n']);
        self.doubtful.extend(source[..head_end].split(|c| !is_name_part(c)));
        let keyword = rest.first_token();
        let mut error = match FORMS.iter().find(|(word, _)| *word == keyword.source) {
            Some((word, form)) => error.with_help(format!("the form is `{word}:{form}`")),
            None => keyword
                .error(format!("expected a declaration, found `{}`", keyword.source))
                .with_help(did_you_mean(keyword.source, FORMS.map(|(word, _)| word))),
        };
        let mut last = head_end;
        if source[head_end..].starts_with('{') {
            let brace = find(head_end + 1, &['{', '}']);
            if source[brace..].starts_with('}') {
                last = brace;
            } else {
                error = rest.slice(head_end..head_end + 1).error("this `{` is not closed");
            }
        }
        self.errors.push(error);
        find(last, &['\r', '\n'])
    }
}
