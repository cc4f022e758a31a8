//! A study as written, and what a caller may change in it.

use std::path::{Path, PathBuf};

use tockwise_ir::{Diagnostic, Sources, Span};
use tockwise_query::ast::{self, Expression};
use tockwise_query::{Excerpt, did_you_mean};

use crate::grid::{Grid, Point};
use crate::word::{Alphabet, Pattern};

/// Several models of one system, and what is to be asked of them.
#[derive(Debug)]
pub struct Study {
    /// The first is the study's own file.
    pub(crate) sources: Sources,
    pub(crate) title: String,
    pub(crate) grid: Grid,
    pub(crate) alphabet: Alphabet,
    pub(crate) members: Vec<Member>,
    pub(crate) properties: Vec<Property>,
    pub(crate) words: Vec<Listed>,
    /// Whether more is wanted than the answers about `words`.
    pub(crate) is_whole: bool,
    /// How words are sampled.
    pub sampling: Sampling,
}

/// How many random words are tried at each point, and which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The same seed gives the same words.
    pub seed: u64,
    /// The number of words.
    pub runs: u32,
    /// The most pieces in one.
    pub length: u32,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { seed: 0, runs: 40, length: 40 }
    }
}

/// Mistakes in a study or in one of its models.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", diagnostics.first().map_or("the study is invalid", |first| &first.message))]
pub struct Invalid {
    /// The texts that the diagnostics point into.
    pub sources: Sources,
    /// The mistakes.
    pub diagnostics: Vec<Diagnostic>,
}

/// One model of a study.
#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub path: PathBuf,
    /// Where the study names the file, unless it has been replaced.
    pub named_at: Option<Span>,
    /// Its name for each constant that it has.
    pub spellings: Vec<Option<String>>,
    /// One for each observable.
    pub readings: Vec<Reading<Text>>,
}

/// What an observable is in one model.
#[derive(Clone, Debug)]
pub(crate) enum Reading<T> {
    /// An expression with its value.
    Whole(T),
    /// A condition for each value. One without holds where no other does.
    Cases(Vec<Option<T>>),
}

/// An expression that a study holds.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub source: Excerpt,
    pub expression: Expression,
}

#[derive(Debug)]
pub(crate) struct Property {
    pub name: String,
    pub text: String,
    pub span: Span,
    pub query: ast::Query,
    pub expect: Option<Expectation>,
    /// Whether each model is asked.
    pub asked: Vec<bool>,
    pub non_zeno: bool,
    /// The constants that a proof leaves free, by number.
    pub for_all: Vec<usize>,
    pub assume: Option<Expression>,
}

/// A word that is asked of every model.
#[derive(Debug)]
pub(crate) struct Listed {
    pub name: String,
    pub pattern: Pattern,
    pub expect: Option<Expectation>,
}

/// Whether a property is satisfied, or a word allowed.
#[derive(Debug)]
pub(crate) enum Expectation {
    Always(bool),
    When(Text),
}

impl Expectation {
    pub fn at(&self, point: &Point) -> Result<bool, Diagnostic> {
        match self {
            Self::Always(truth) => Ok(*truth),
            Self::When(condition) => point.meets(&condition.expression),
        }
    }

    /// The text of its condition, if it has one.
    pub fn condition(&self) -> Option<String> {
        let Self::When(Text { source, expression }) = self else { return None };
        Some(source.quote(expression.span))
    }
}

impl Study {
    /// Gives a constant this one value, whether or not the grid has it.
    pub fn define(&mut self, name: &str, value: &str) -> Result<(), Invalid> {
        self.grid.fix(name, value).map_err(|mistake| self.invalid(mistake))
    }

    /// Reads the model with this name from another file.
    pub fn replace_model(&mut self, name: &str, path: &Path) -> Result<(), Invalid> {
        let Some(member) = self.members.iter_mut().find(|member| member.name == name) else {
            let names = self.members.iter().map(|member| member.name.as_str());
            return Err(self.invalid(unknown("model", name, None, names)));
        };
        (member.path, member.named_at) = (path.to_owned(), None);
        Ok(())
    }

    /// Has the study ask nothing but which models allow these words.
    pub fn only_words(
        &mut self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Invalid> {
        let mut words = Vec::new();
        for text in texts {
            let name = format!("word {}", words.len() + 1);
            let file = self.sources.add(&name, text.as_ref());
            let pattern = Pattern::read(&Excerpt::whole(&self.sources, file), &self.alphabet);
            let pattern = pattern.map_err(|mistake| self.invalid(mistake))?;
            words.push(Listed { name, pattern, expect: None });
        }
        (self.words, self.properties, self.is_whole) = (words, Vec::new(), false);
        Ok(())
    }

    /// The study's own file, and that of each model.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let own = self.sources.files().take(1).map(|file| Path::new(&file.name));
        own.chain(self.members.iter().map(|member| member.path.as_path()))
    }

    pub(crate) fn invalid(&self, mistake: Diagnostic) -> Invalid {
        Invalid { sources: self.sources.clone(), diagnostics: vec![mistake] }
    }
}

/// The mistake of naming a `kind` of thing that is not among `known`.
pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    span: impl Into<Option<Span>>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let all: Vec<_> = known.clone().collect();
    let listed = || (!all.is_empty()).then(|| format!("expected `{}`", all.join("`, `")));
    let help = did_you_mean(name, known).or_else(listed);
    Diagnostic::error(span, format!("there is no {kind} `{name}`")).with_help(help)
}
