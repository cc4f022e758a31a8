//! The text of a query, and files of them.

use pest::Parser;
use tockwise_ir::{Diagnostic, FileId, Sources};

use crate::Excerpt;
use crate::excerpt::one_line;
use crate::syntax::{Grammar, Rule, next, syntax_error};

/// A query that has not been parsed yet, so that a fault in it concerns no other.
#[derive(Clone, Debug)]
pub struct QueryText {
    /// The query on one line, for display.
    pub text: String,
    /// What its author says of it.
    pub comment: Option<String>,
    /// The query as written, with its place.
    pub source: Excerpt,
}

impl QueryText {
    /// The query in `source`. A blank comment counts as none.
    pub fn new(source: Excerpt, comment: Option<&str>) -> Self {
        let comment = comment.map(str::trim).filter(|comment| !comment.is_empty());
        Self {
            text: one_line(source.text()),
            comment: comment.map(|comment| comment.replace("\r\n", "\n")),
            source,
        }
    }

    /// The query that is all of `file`, as one from the command line is.
    pub fn whole(sources: &Sources, file: FileId) -> Self {
        Self::new(Excerpt::whole(sources, file), None)
    }
}

/// Splits a `.q` file into its queries, each with the comment just before it.
pub fn read_query_file(sources: &Sources, file: FileId) -> Result<Vec<QueryText>, Vec<Diagnostic>> {
    let whole = Excerpt::whole(sources, file);
    let mut pairs = Grammar::parse(Rule::query_file, whole.text())
        .map_err(|error| vec![syntax_error(&whole, 0..whole.text().len(), &error)])?;
    let mut queries = Vec::new();
    let mut comment = None;
    for pair in next(&mut pairs).into_inner() {
        let text = pair.as_str();
        match pair.as_rule() {
            Rule::block_comment => comment = Some(&text[2..text.len() - 2]),
            // UPPAAL saves this in place of an empty query, whose comment then belongs to no other.
            Rule::line_comment if text.starts_with("//NO_QUERY") => comment = None,
            Rule::query_line => {
                let source = Excerpt::new(file, pair.as_span().start(), text);
                queries.push(QueryText::new(source, comment.take()));
            }
            _ => {}
        }
    }
    Ok(queries)
}
