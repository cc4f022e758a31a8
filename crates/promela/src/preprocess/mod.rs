//! The C preprocessor, as Spin runs it with `gcc -std=gnu99 -E`, from text to tokens.
//!
//! It departs from gcc in that `-D` wins over the file's own `#define` and `#undef`, and that the
//! only predefined macros are `__LINE__` and `__FILE__`.

mod condition;
mod directive;
mod expand;
mod lexer;
mod macros;
pub mod operator;
#[cfg(test)]
mod tests;
mod token;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tockwise_ir::{Diagnostic, FileId, Sources, Span};
use tockwise_query::{Definition, Excerpt, did_you_mean};

use directive::OpenFile;
pub use expand::wrong_count;
use macros::Macro;
pub use macros::Macros;
pub use token::{Budget, Gap, Kind, Token, stretch};

/// A result, or the first fault in the text.
pub type Outcome<T> = Result<T, Diagnostic>;

/// Bytes of expansion after which a macro is no longer taken for a constant.
const CONSTANT_BYTES: usize = 10_000;

/// Turns one text, and those that it includes, into tokens.
#[derive(Default)]
pub struct Preprocessor<'a> {
    pub macros: Macros,
    pub warnings: Vec<Diagnostic>,
    pub budget: Budget,
    /// None for a query.
    files: Option<Files<'a>>,
    /// The innermost is last.
    open: Vec<OpenFile>,
    /// The files that say `#pragma once`.
    once: Vec<FileId>,
    /// A token that was taken from the file in vain, in search of a `(`.
    unread: Option<Token>,
    /// The macros whose replacements are being read.
    hidden: HashSet<Arc<str>>,
    /// Arguments that are being expanded within each other.
    depth: u32,
    /// Every word of every file, if there is a `-D` to look for.
    words: Option<HashSet<Arc<str>>>,
}

struct Files<'a> {
    sources: &'a mut Sources,
    read: &'a dyn Fn(&Path) -> io::Result<String>,
    included: HashMap<PathBuf, FileId>,
}

impl<'a> Preprocessor<'a> {
    /// For a model, whose included files are read by `read` and added to `sources`.
    pub fn for_model(
        sources: &'a mut Sources,
        read: &'a dyn Fn(&Path) -> io::Result<String>,
    ) -> Self {
        let files = Files { sources, read, included: HashMap::default() };
        Self { files: Some(files), ..Self::default() }
    }

    /// For a query about a model that has left these macros.
    pub fn for_query(macros: Macros) -> Self {
        Self { macros, ..Self::default() }
    }

    /// The tokens of `text`, in which `definitions` are in force throughout.
    pub fn run(
        &mut self,
        text: &Excerpt,
        definitions: &[Definition],
    ) -> Result<Vec<Token>, Vec<Diagnostic>> {
        let set = definitions.iter().map(|definition| self.set(definition));
        let names = set.collect::<Outcome<Vec<_>>>().map_err(|error| vec![error])?;
        self.words = (!names.is_empty()).then(HashSet::default);
        let tokens = self.tokens(text).map_err(|error| vec![error])?;
        let words = self.words.take().unwrap_or_default();
        let unused = definitions.iter().zip(&names).filter(|(_, name)| !words.contains(*name));
        let faults: Vec<_> = unused
            .map(|(definition, name)| {
                refusal(definition, &format!("the model never mentions `{name}`"))
                    .with_help(did_you_mean(name, words.iter().map(|word| &**word)))
            })
            .collect();
        if faults.is_empty() { Ok(tokens) } else { Err(faults) }
    }

    /// Obeys a `-D`, and gives the name of its macro.
    fn set(&mut self, definition: &Definition) -> Outcome<Arc<str>> {
        let read = || {
            let lex = |text| lexer::tokens(&Excerpt::new(FileId::default(), 0, text));
            let (mut line, value) = (lex(&definition.name)?, lex(&definition.value)?);
            if !Macro::read(Span::default(), &line)?.body.is_empty() {
                return Err(Diagnostic::error(None, "this is not the name of a macro"));
            }
            line.extend(value);
            line.iter_mut().for_each(|token| token.span = Span::default());
            Macro::read(Span::default(), &line)
        };
        let read = read().map_err(|error| refusal(definition, &error.message))?;
        let name = read.name.text.clone();
        self.macros.insert(name.clone(), Arc::new(Macro { fixed: true, ..read }));
        Ok(name)
    }

    fn tokens(&mut self, text: &Excerpt) -> Outcome<Vec<Token>> {
        self.open(text, None)?;
        let mut output = Vec::with_capacity(text.text().len() / 4);
        let mut gap = Gap::None;
        while let Some(mut token) = self.next_in_file()? {
            token.gap = token.gap.max(gap);
            gap = if self.is_macro(&token) {
                self.expand_use(token, &mut output)?
            } else {
                output.push(token);
                Gap::None
            };
        }
        Ok(output)
    }

    fn is_macro(&self, name: &Token) -> bool {
        name.kind == Kind::Word
            && (self.macros.contains_key(&name.text) || self.predefined(name, name.span).is_some())
    }

    /// What `name` stands for at `site`, if it is a predefined macro.
    fn predefined(&self, name: &Token, site: Span) -> Option<Token> {
        let sources = &self.files.as_ref()?.sources;
        match &*name.text {
            "__LINE__" => {
                Some(name.replaced(Kind::Number, &sources.position(site).line.to_string()))
            }
            "__FILE__" => {
                let path = expand::escape(&sources.file(site.file).name);
                Some(name.replaced(Kind::String, &format!("\"{path}\"")))
            }
            _ => None,
        }
    }

    /// Each macro without parameters that expands to no name, with that expansion, by name.
    pub fn nameless_macros(&mut self) -> Vec<(Token, Vec<Token>)> {
        let plain = self.macros.values().filter(|definition| definition.parameters.is_none());
        let mut names: Vec<_> = plain.map(|definition| definition.name.clone()).collect();
        names.sort_unstable_by(|a, b| a.text.cmp(&b.text));
        let expand = |name: Token| {
            self.budget = Budget::of(CONSTANT_BYTES);
            self.hidden.clear();
            let mut body = self.expand_alone(std::slice::from_ref(&name), name.span).ok()?;
            body.iter_mut().for_each(|token| token.span = name.span);
            let is_name = |t: &Token| t.kind == Kind::Word && !t.is("true") && !t.is("false");
            (!body.iter().any(is_name)).then_some((name, body))
        };
        names.into_iter().filter_map(expand).collect()
    }
}

fn refusal(Definition { name, value }: &Definition, why: &str) -> Diagnostic {
    Diagnostic::error(None, format!("-D {name}={value}: {why}"))
}
