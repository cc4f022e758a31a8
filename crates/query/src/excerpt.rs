//! Text taken from a file, perhaps unescaped, that remembers where each part of it stood.

use std::ops::Range;

use tockwise_ir::{FileId, Sources, Span};

/// Text to be parsed, with the way back to the file as saved.
#[derive(Clone, Debug)]
pub struct Excerpt {
    text: String,
    file: FileId,
    /// Where text and file line up again, rising in both. The first is at the start of the text.
    anchors: Vec<Anchor>,
}

#[derive(Clone, Copy, Debug)]
struct Anchor {
    in_text: usize,
    in_file: usize,
}

impl Excerpt {
    /// `text`, which stands unchanged at `offset` in `file`.
    pub fn new(file: FileId, offset: usize, text: &str) -> Self {
        Self { text: text.to_owned(), file, anchors: vec![Anchor { in_text: 0, in_file: offset }] }
    }

    /// All of a file.
    pub fn whole(sources: &Sources, file: FileId) -> Self {
        Self::new(file, 0, &sources.file(file).text)
    }

    /// Appends `text`, for which the file has the bytes `saved`.
    pub fn push(&mut self, text: &str, saved: Range<usize>) {
        self.anchor(saved.start);
        self.text.push_str(text);
        self.anchor(saved.end);
    }

    fn anchor(&mut self, in_file: usize) {
        let in_text = self.text.len();
        if self.in_file(in_text) != in_file {
            self.anchors.push(Anchor { in_text, in_file });
        }
    }

    /// The bytes `range` of the text, as an excerpt of their own.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut part = Self::new(self.file, self.in_file(range.start), &self.text[range.clone()]);
        let within = self
            .anchors
            .iter()
            .filter(|anchor| range.start < anchor.in_text && anchor.in_text <= range.end);
        part.anchors.extend(
            within.map(|&anchor| Anchor { in_text: anchor.in_text - range.start, ..anchor }),
        );
        part
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the bytes `range` of the text stand in the file.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.in_file(range.start)..self.in_file(range.end))
    }

    /// The text that `span` covers, without comments and on one line.
    pub fn quote(&self, span: Span) -> String {
        let range = span.range();
        one_line(&self.text[self.in_text(range.start)..self.in_text(range.end)])
    }

    fn in_file(&self, offset: usize) -> usize {
        let anchor = self.anchors[self.anchors.partition_point(|a| a.in_text <= offset) - 1];
        anchor.in_file + (offset - anchor.in_text)
    }

    fn in_text(&self, offset: usize) -> usize {
        let anchor = self.anchors[self.anchors.partition_point(|a| a.in_file <= offset) - 1];
        anchor.in_text + (offset - anchor.in_file)
    }
}

/// `text` without comments and continuation marks, each run of white space made one blank.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let gap = if rest.starts_with("//") {
            Some(rest.find(['\n', '\r']).unwrap_or(rest.len()))
        } else if let Some(body) = rest.strip_prefix("/*") {
            let Some(end) = body.find("*/") else {
                // An open comment is a fault to be shown, not a gap.
                line.push_str("/*");
                break;
            };
            Some(end + 4)
        } else if first == '\\' {
            let after = rest[1..].trim_start_matches([' ', '\t']);
            after.starts_with(['\n', '\r']).then_some(1)
        } else {
            (first.is_whitespace() || first == '\u{feff}').then_some(first.len_utf8())
        };
        match gap {
            Some(_) if line.is_empty() || line.ends_with(' ') => {}
            Some(_) => line.push(' '),
            None => line.push(first),
        }
        rest = &rest[gap.unwrap_or(first.len_utf8())..];
    }
    line.truncate(line.trim_end().len());
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_pass_through_escapes_and_back() {
        let mut excerpt = Excerpt::new(FileId::default(), 10, "x ");
        excerpt.push("<", 12..16);
        excerpt.push(" /* ms */\n 5", 16..28);
        assert_eq!(excerpt.span(2..3).range(), 12..16);
        assert_eq!(excerpt.span(14..15).range(), 27..28);
        assert_eq!(excerpt.quote(excerpt.span(0..15)), "x < 5");
    }
}
