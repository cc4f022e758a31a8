//! From text to the trees of [`crate::ast`].
//!
//! The preprocessor makes tokens, `inline` expands the inlines among them, `layout` writes them out
//! for the grammar, and a `Builder` turns what the grammar matched into trees.

mod brackets;
mod builder;
mod error;
mod expression;
mod inline;
mod layout;
mod statement;
#[cfg(test)]
mod tests;
mod unit;

use std::io;
use std::path::Path;

use foldhash::HashSet;
use tockwise_ir::{Diagnostic, FileId, Severity, Sources, Span};
use tockwise_query::syntax::next;
use tockwise_query::{Definition, Excerpt};

use crate::ast::{Expr, Ltl, Name, Unit};
use crate::preprocess::{Macros, Preprocessor, Token};
use builder::{Rule, build};

/// A model that is free of syntax errors.
#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    /// In the order written.
    pub units: Vec<Unit>,
    /// Its warnings, and the embedded C that makes it unsupported.
    pub diagnostics: Vec<Diagnostic>,
    /// The macros without parameters that stand for an expression of numbers only.
    pub constants: Vec<(Name, Expr)>,
    macros: Macros,
    proctypes: Vec<String>,
}

impl Parsed {
    /// Reads `ltl name { formula }`, whose name is optional, with the model's macros in force.
    pub fn ltl(&self, query: &Excerpt) -> Result<Ltl, Vec<Diagnostic>> {
        let tokens = Preprocessor::for_query(self.macros.clone()).run(query, &[])?;
        let (ltl, diagnostics) = build(
            Rule::whole_ltl,
            &tokens,
            &self.proctypes,
            end_of(query),
            |builder, mut pairs| builder.ltl(next(&mut pairs)),
        )
        .map_err(|error| vec![error])?;
        let refused = diagnostics.iter().any(|found| found.severity != Severity::Warning);
        if refused { Err(diagnostics) } else { Ok(ltl) }
    }
}

/// Reads the model in `file`, and adds the files that it includes to `sources`.
pub(crate) fn parse(
    sources: &mut Sources,
    file: FileId,
    definitions: &[Definition],
    read: &dyn Fn(&Path) -> io::Result<String>,
) -> Result<Parsed, Vec<Diagnostic>> {
    let text = Excerpt::whole(sources, file);
    let mut preprocessor = Preprocessor::for_model(sources, read);
    let tokens = preprocessor.run(&text, definitions)?;
    let mut diagnostics = std::mem::take(&mut preprocessor.warnings);
    let tokens = inline::expand(tokens, &mut preprocessor.budget, &mut diagnostics)
        .map_err(|error| vec![error])?;
    let proctypes: Vec<_> = layout::proctypes(&tokens).map(str::to_owned).collect();
    let (units, noticed) =
        build(Rule::model, &tokens, &proctypes, end_of(&text), |builder, pairs| {
            builder.units(pairs)
        })
        .map_err(|error| vec![error])?;
    diagnostics.extend(noticed);
    // The body of an inline is read once for each call.
    let mut seen = HashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    let constants = preprocessor.nameless_macros().into_iter().filter_map(constant).collect();
    Ok(Parsed { units, diagnostics, constants, macros: preprocessor.macros, proctypes })
}

fn constant((name, body): (Token, Vec<Token>)) -> Option<(Name, Expr)> {
    let built = build(Rule::whole_constant, &body, &[], name.span, |builder, mut pairs| {
        builder.expression(next(&mut pairs))
    });
    Some((builder::name(&name), built.ok()?.0))
}

fn end_of(text: &Excerpt) -> Span {
    let end = text.text().trim_end().len();
    text.span(end..end)
}
