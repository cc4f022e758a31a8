//! TOML values that know their place, and tables that know which keys they may have.

use tockwise_ir::{Diagnostic, FileId, Span};
use tockwise_query::Excerpt;
use tockwise_query::syntax::Reader;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::study::{Text, unknown};

pub(super) type Read<T> = Result<T, Diagnostic>;

/// A value, with the key under which it stands.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub key: &'a str,
    pub key_span: Span,
    pub span: Span,
    pub content: &'a DeValue<'a>,
    file: &'a str,
}

/// A table whose keys have been checked.
pub(super) struct Record<'a> {
    whole: Value<'a>,
    entries: Vec<Value<'a>>,
}

fn span(range: std::ops::Range<usize>) -> Span {
    Span::new(FileId::default(), range)
}

/// The document in `file`, which is the first of its sources.
pub(super) fn parse(file: &str) -> Read<DeValue<'_>> {
    let table = DeTable::parse(file).map_err(|error| {
        Diagnostic::error(error.span().map(span), format!("this is not TOML: {}", error.message()))
    })?;
    Ok(DeValue::Table(table.into_inner()))
}

impl<'a> Value<'a> {
    pub fn root(content: &'a DeValue<'a>, file: &'a str) -> Self {
        Self { key: "", key_span: span(0..0), span: span(0..0), content, file }
    }

    fn within(self, content: &'a Spanned<DeValue<'a>>) -> Self {
        Self { span: span(content.span()), content: content.get_ref(), ..self }
    }

    pub fn mistake(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }

    pub fn expected(self, what: &str) -> Diagnostic {
        let found = self.content.type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.mistake(format!("expected {what}, found {article} {found}"))
    }

    /// The entries of a table, in the order written.
    pub fn entries(self) -> Read<Vec<Self>> {
        let table = self.content.as_table().ok_or_else(|| self.expected("a table"))?;
        let mut entries = Vec::new();
        for (key, value) in table {
            entries.push(Self {
                key: key.get_ref(),
                key_span: span(key.span()),
                ..self.within(value)
            });
        }
        entries.sort_by_key(|entry| entry.key_span.start);
        Ok(entries)
    }

    pub fn record(self, keys: &[&str]) -> Read<Record<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(entry) => Err(unknown("key", entry.key, entry.key_span, keys.iter().copied())),
            None => Ok(Record { whole: self, entries }),
        }
    }

    /// The items of a list that is not empty.
    pub fn items(self) -> Read<Vec<Self>> {
        let items = self.content.as_array().ok_or_else(|| self.expected("a list"))?;
        if items.is_empty() {
            return Err(self.mistake("this list is empty"));
        }
        Ok(items.iter().map(|item| self.within(item)).collect())
    }

    pub fn integer<T: TryFrom<i128>>(self) -> Read<T> {
        let written = self.content.as_integer().ok_or_else(|| self.expected("an integer"))?;
        let number = i128::from_str_radix(written.as_str(), written.radix()).ok();
        let fitting = number.and_then(|number| number.try_into().ok());
        fitting.ok_or_else(|| self.mistake("this number is out of range"))
    }

    pub fn boolean(self) -> Read<bool> {
        self.content.as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn string(self) -> Read<&'a str> {
        self.content.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// A string to be parsed. Each character is taken to stand where it next occurs in the file,
    /// which sees through quotes and continued lines.
    pub fn excerpt(self) -> Read<Excerpt> {
        let (text, range) = (self.string()?, self.span.range());
        if let Some(offset) = self.file[range.clone()].find(text) {
            return Ok(Excerpt::new(self.span.file, range.start + offset, text));
        }
        let (mut excerpt, mut at) = (Excerpt::new(self.span.file, range.start, ""), range.start);
        for (offset, character) in text.char_indices() {
            // An escape is longer than its character, so the rest of the text still has room.
            let latest = self
                .file
                .floor_char_boundary(range.end - (text.len() - offset) + character.len_utf8());
            at += self.file[at..latest.max(at)].find(character).unwrap_or(0);
            let written = &text[offset..offset + character.len_utf8()];
            excerpt.push(written, at..at + written.len());
            at = self.file.ceil_char_boundary(at + written.len());
        }
        Ok(excerpt)
    }

    pub fn expression(self) -> Read<Text> {
        expression(self.excerpt()?)
    }
}

pub(super) fn expression(source: Excerpt) -> Read<Text> {
    let expression = Reader::default().expression(&source, 0..source.text().len())?;
    Ok(Text { source, expression })
}

impl<'a> Record<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().copied().find(|entry| entry.key == key)
    }

    pub fn required(&self, key: &str) -> Read<Value<'a>> {
        self.get(key).ok_or_else(|| {
            let message = match self.whole.key {
                "" => format!("the study has no `{key}`"),
                name => format!("`{name}` has no `{key}`"),
            };
            Diagnostic::error(self.whole.key_span, message)
        })
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The entries of the table under `key`, if there is one.
    pub fn entries(&self, key: &str) -> Read<Vec<Value<'a>>> {
        Ok(self.optional(key, Value::entries)?.unwrap_or_default())
    }

    /// The items of the list under `key`, if there is one.
    pub fn items(&self, key: &str) -> Read<Vec<Value<'a>>> {
        Ok(self.optional(key, Value::items)?.unwrap_or_default())
    }
}
