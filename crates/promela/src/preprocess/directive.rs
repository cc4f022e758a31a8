//! Reads files line by line, and obeys the lines that start with `#`.

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tockwise_ir::{Diagnostic, FileId, Span};
use tockwise_query::{Excerpt, did_you_mean};

use super::macros::{Macro, macro_name};
use super::token::{Gap, Kind, Token, spell, stretch};
use super::{Outcome, Preprocessor, condition, lexer};

/// Files that are being included within each other, which is gcc's limit too.
const INCLUDE_DEPTH: usize = 200;

const DIRECTIVES: [&str; 10] =
    ["define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "error"];

/// A text that has been read in part.
pub struct OpenFile {
    /// None unless it is included.
    id: Option<FileId>,
    tokens: Peekable<std::vec::IntoIter<Token>>,
    /// The `#if`s that await their `#endif`, outermost first.
    groups: Vec<Group>,
}

struct Group {
    opening: Span,
    state: Branch,
    seen_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No condition has held so far.
    Sought,
    /// An earlier branch was taken, or the whole group is skipped.
    Past,
}

impl OpenFile {
    fn is_skipping(&self) -> bool {
        self.groups.last().is_some_and(|group| group.state != Branch::Taken)
    }
}

impl Preprocessor<'_> {
    /// Goes on with `text` until it ends.
    pub(super) fn open(&mut self, text: &Excerpt, id: Option<FileId>) -> Outcome<()> {
        let tokens = lexer::tokens(text)?;
        if let Some(words) = &mut self.words {
            let names = tokens.iter().filter(|token| token.kind == Kind::Word);
            words.extend(names.map(|token| token.text.clone()));
        }
        self.open.push(OpenFile { id, tokens: tokens.into_iter().peekable(), groups: Vec::new() });
        Ok(())
    }

    /// The next token that is neither part of a directive nor skipped.
    pub(super) fn next_in_file(&mut self) -> Outcome<Option<Token>> {
        if self.unread.is_some() {
            return Ok(self.unread.take());
        }
        while let Some(file) = self.open.last_mut() {
            let Some(token) = file.tokens.next() else {
                if let Some(group) = file.groups.last() {
                    return Err(Diagnostic::error(group.opening, "this has no `#endif`"));
                }
                self.open.pop();
                continue;
            };
            if token.gap == Gap::Line && token.is("#") {
                let line = std::iter::from_fn(|| file.tokens.next_if(|next| next.gap != Gap::Line));
                if let [name, rest @ ..] = &line.collect::<Vec<_>>()[..] {
                    self.directive(stretch(token.span, name.span), name, rest)?;
                }
            } else if !file.is_skipping() {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("a directive stands in a file")
    }

    fn directive(&mut self, span: Span, name: &Token, rest: &[Token]) -> Outcome<()> {
        let skipping = self.file().is_skipping();
        match &*name.text {
            test @ ("if" | "ifdef" | "ifndef") => {
                let state = if skipping { Branch::Past } else { self.branch(span, test, rest)? };
                self.file().groups.push(Group { opening: span, state, seen_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                self.next_branch(span, &name.text, rest)?;
            }
            _ if skipping => {}
            "define" => self.define(Macro::read(span, rest)?)?,
            "undef" => {
                let name = &macro_name(span, rest)?.text;
                if self.macros.get(name).is_some_and(|known| !known.fixed) {
                    self.macros.remove(name);
                }
            }
            "include" => self.include(span, rest)?,
            "error" => return Err(Diagnostic::error(span, said(name, rest))),
            "warning" => self.warnings.push(Diagnostic::warning(span, said(name, rest))),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                self.once.push(span.file);
            }
            // Messages name the lines of the real file, whatever a `#line` says.
            "pragma" | "ident" | "line" => {}
            _ if name.kind == Kind::Number => {}
            unknown => {
                let message = format!("there is no directive {}", name.quoted());
                let help = did_you_mean(unknown, DIRECTIVES)
                    .unwrap_or_else(|| "a comment is written `/* … */` or `// …`".to_owned());
                return Err(Diagnostic::error(span, message).with_help(help));
            }
        }
        Ok(())
    }

    fn branch(&mut self, span: Span, test: &str, rest: &[Token]) -> Outcome<Branch> {
        let holds = match test {
            "else" => true,
            "if" | "elif" => {
                let line = stretch(span, rest.last().map_or(span, |last| last.span));
                condition::holds(&self.expand_condition(rest, line)?, line)?
            }
            _ => self.is_macro(macro_name(span, rest)?) != test.ends_with("ndef"),
        };
        Ok(if holds { Branch::Taken } else { Branch::Sought })
    }

    fn next_branch(&mut self, span: Span, test: &str, rest: &[Token]) -> Outcome<()> {
        let Some(group) = self.file().groups.pop() else {
            return Err(Diagnostic::error(span, format!("this `#{test}` has no `#if`")));
        };
        if test == "endif" {
            return Ok(());
        }
        if group.seen_else {
            return Err(Diagnostic::error(span, format!("`#{test}` cannot follow `#else`")));
        }
        let state = match group.state {
            Branch::Sought => self.branch(span, test, rest)?,
            Branch::Taken | Branch::Past => Branch::Past,
        };
        self.file().groups.push(Group { state, seen_else: test == "else", ..group });
        Ok(())
    }

    fn define(&mut self, definition: Macro) -> Outcome<()> {
        let Token { text: name, span, .. } = &definition.name;
        match self.macros.get(name) {
            Some(known) if known.fixed => {
                if known.parameters.is_none() && definition.parameters.is_some() {
                    let message = format!("`{name}` has parameters, so `-D {name}` cannot set it");
                    return Err(Diagnostic::error(*span, message));
                }
                return Ok(());
            }
            Some(known) if !known.means_the_same_as(&definition) => {
                let message = format!("the macro `{name}` is defined again, differently");
                self.warnings.push(Diagnostic::warning(*span, message));
            }
            _ => {}
        }
        self.macros.insert(name.clone(), Arc::new(definition));
        Ok(())
    }

    fn include(&mut self, directive: Span, rest: &[Token]) -> Outcome<()> {
        let span = stretch(directive, rest.last().map_or(directive, |last| last.span));
        let expanded = self.expand_alone(rest, span)?;
        let Some(name) = expanded.first().filter(|name| name.kind == Kind::String) else {
            return Err(Diagnostic::error(span, "expected a file name in double quotes"));
        };
        let (id, is_new) = self.find(&name.text[1..name.text.len() - 1], span)?;
        let files = self.files.as_ref().expect("only a model finds files");
        let source = files.sources.file(id);
        // By its text, as gcc does, since many paths lead to one file.
        let same = |other: FileId| files.sources.file(other).text == source.text;
        if self.once.iter().copied().any(same) {
            return Ok(());
        }
        let allowed = if self.open.len() >= INCLUDE_DEPTH {
            let limit =
                format!("includes nest more deeply than the limit of {INCLUDE_DEPTH} levels");
            Err(Diagnostic::error(span, limit))
        } else {
            self.budget.spend_bytes(if is_new { 0 } else { source.text.len() }, span)
        };
        // A file may include itself if a guard ends that, so a cycle shows only at a limit.
        if allowed.is_err() && self.open.iter().filter_map(|file| file.id).any(same) {
            return Err(Diagnostic::error(span, format!("`{}` includes itself", source.name)));
        }
        allowed?;
        self.open(&Excerpt::whole(files.sources, id), Some(id))
    }

    /// The file that the `#include` at `span` calls `name`, and whether its text is new.
    fn find(&mut self, name: &str, span: Span) -> Outcome<(FileId, bool)> {
        let Some(files) = &mut self.files else {
            return Err(Diagnostic::error(span, "a query cannot include a file"));
        };
        let folder = Path::new(&files.sources.file(span.file).name).parent();
        let path: PathBuf = folder.unwrap_or(Path::new("")).join(name).components().collect();
        if let Some(&id) = files.included.get(&path) {
            return Ok((id, false));
        }
        let shown = path.to_string_lossy().into_owned();
        let text = (files.read)(&path).map_err(|error| {
            Diagnostic::error(span, format!("cannot include `{shown}`: {error}"))
        })?;
        let is_new = files.sources.files().all(|known| known.text != text);
        let id = files.sources.add(shown, text);
        files.included.insert(path, id);
        Ok((id, is_new))
    }
}

/// The message of an `#error` or a `#warning`.
fn said(directive: &Token, words: &[Token]) -> String {
    let words = spell(words).replace(char::is_control, " ");
    format!("#{} {words}", directive.text).trim_end().to_owned()
}
