//! From characters to tokens: continued lines are joined and comments dropped.
//!
//! The tokens are those of Promela, not of C, so `1..N` is three of them and `N` can be a macro.

use tockwise_ir::Diagnostic;
use tockwise_query::Excerpt;

use super::token::{Gap, Kind, Token};

/// The tokens of `source`.
pub fn tokens(source: &Excerpt) -> Result<Vec<Token>, Diagnostic> {
    let (joined, joints) = join_lines(source);
    let text = joined.text();
    let mut joints = joints.into_iter().peekable();
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut at, mut gap) = (0, Gap::Line);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if is_line_end(first) {
            (at, gap) = (at + 1, Gap::Line);
        } else if first.is_whitespace() || first == '\u{feff}' {
            (at, gap) = (at + first.len_utf8(), gap.max(Gap::Space));
        } else if rest.starts_with("//") {
            at += line_length(rest);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed =
                || Diagnostic::error(joined.span(at..at + 2), "this comment is never closed");
            let comment = &comment[..comment.find("*/").ok_or_else(unclosed)?];
            gap = gap.max(if comment.contains(is_line_end) { Gap::Break } else { Gap::Space });
            at += comment.len() + 4;
        } else {
            while gap != Gap::None && joints.next_if(|&joint| joint <= at).is_some() {
                gap = gap.max(Gap::Break);
            }
            let (kind, length) = first_token(rest);
            tokens.push(Token::new(kind, &rest[..length], joined.span(at..at + length), gap));
            (at, gap) = (at + length, Gap::None);
        }
    }
    Ok(tokens)
}

/// The kind and the length of the token that `text`, which is not empty, starts with.
pub fn first_token(text: &str) -> (Kind, usize) {
    let word = || text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
    match text.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, word()),
        [b'0'..=b'9', ..] => {
            // Spin ends a number at its last digit, which lets `fi` and `od` follow without a gap.
            let (digits, all) = (text.bytes().take_while(u8::is_ascii_digit).count(), word());
            (Kind::Number, if matches!(&text[digits..all], "fi" | "od") { digits } else { all })
        }
        [b'"', ..] => quotation(text, Kind::String),
        [b'\'', ..] => quotation(text, Kind::Character),
        [b'.', b'.', b'.', ..] | [b'<' | b'-', b'-', b'>', ..] => (Kind::Punctuation, 3),
        [b'-' | b'<', b'>', ..]
        | [b'<' | b'>' | b'=' | b'!', b'=', ..]
        | [b'[', b']', ..]
        | [b'/', b'\\', ..]
        | [b'\\', b'/', ..] => (Kind::Punctuation, 2),
        [first, second, ..] if first == second && b":-+<>!?&|.#".contains(first) => {
            (Kind::Punctuation, 2)
        }
        [first, ..] if b"(){}[]<>=!?+-*/%&|^~,;:.@#".contains(first) => (Kind::Punctuation, 1),
        _ => (Kind::Stray, text.ceil_char_boundary(1)),
    }
}

/// As in gcc, a quotation that is not closed takes the rest of its line.
fn quotation(text: &str, kind: Kind) -> (Kind, usize) {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if is_line_end(char::from(byte)) {
            break;
        }
        if byte == text.as_bytes()[0] && !escaped {
            return (kind, at + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (Kind::Stray, line_length(text))
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

fn line_length(text: &str) -> usize {
    text.find(is_line_end).unwrap_or(text.len())
}

/// `source` without its backslashes at the ends of lines, and where in the result they were.
fn join_lines(source: &Excerpt) -> (Excerpt, Vec<usize>) {
    let text = source.text();
    let (mut joined, mut joints, mut from) = (source.part(0..0), Vec::new(), 0);
    for (at, _) in text.match_indices('\\') {
        let after = text[at + 1..].trim_start_matches([' ', '\t']);
        if let Some(next) = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(is_line_end)) {
            joined.push(&text[from..at], source.span(from..at).range());
            joints.push(joined.text().len());
            from = text.len() - next.len();
        }
    }
    joined.push(&text[from..], source.span(from..text.len()).range());
    (joined, joints)
}
