//! Writes a network and its queries in another modelling language.
//!
//! A writer reads a [`Source`] and gives an `Output`, or refuses by name what its language cannot
//! say exactly. All of them share legal [`names`], the printing of [`expression`]s by precedence,
//! and the printing of a [`query`].

pub mod code;
mod dc;
mod dot;
pub mod expression;
pub mod flatten;
pub mod names;
mod promela;
pub mod query;
mod refusal;
mod source;
mod target;
mod tck;
mod uppaal;

use tockwise_ir::Diagnostic;

pub use refusal::{Locate, Refusable, Refusal};
pub use source::{Question, Source};
pub use target::Target;

/// A model in another language.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The text of the model.
    pub model: String,
    /// For each query, in order: how it is asked of the new model, or why it cannot be.
    pub queries: Vec<Result<String, Vec<Diagnostic>>>,
    /// The text of the `.q` file that belongs beside the model, if that has no room for the queries.
    pub query_file: Option<String>,
}

/// What a writer makes of a [`Source`].
#[derive(Clone, Debug)]
pub struct Output {
    /// The text of the model.
    pub model: String,
    /// For each question: the query or the name of the check that asks it of `model`, on one line.
    pub queries: Vec<Refusable<String>>,
    /// Whether those have to be saved beside the model, since it does not hold them.
    pub needs_query_file: bool,
}

/// Writes `source` in the language of `target`. A query that cannot be carried over fails alone.
pub fn convert(source: &Source, target: Target) -> Result<Conversion, Diagnostic> {
    let is_uppaal = matches!(target, Target::UppaalXml | Target::UppaalText);
    if let Some(flaw) = source.flaws.first().filter(|_| !is_uppaal) {
        return Err(flaw.clone());
    }
    let output: Refusable<Output> = match target {
        Target::UppaalXml => uppaal::write_xml(source),
        Target::UppaalText => uppaal::write_text(source),

        Target::Promela => promela::write(source),

        Target::TChecker => tck::write(source),
        Target::DurationCalculus => dc::write(source),
        Target::Graphviz => Ok(dot::write(source)),
    };
    let Output { model, queries, needs_query_file } = output.map_err(|it| it.diagnostic(target))?;
    let query_file = needs_query_file.then(|| query::file(source.questions, &queries));
    let explain = |(written, question): (Refusable<String>, &Question)| {
        written.map_err(|refusal| question.explain(refusal, target))
    };
    let queries = queries.into_iter().zip(source.questions).map(explain).collect();
    Ok(Conversion { model, queries, query_file })
}
