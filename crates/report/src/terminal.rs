//! Colour, and text that is safe to print.

use std::fmt::Display;

use anstyle::AnsiColor;

/// How to write for a terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Whether to use ANSI colours.
    pub color: bool,
}

/// The look of ordinary text.
pub const PLAIN: anstyle::Style = anstyle::Style::new();
/// The look of what is as it should be.
pub const GOOD: anstyle::Style = AnsiColor::Green.on_default().bold();
/// The look of what is not.
pub const BAD: anstyle::Style = AnsiColor::Red.on_default().bold();
/// The look of what is not settled.
pub const DOUBTFUL: anstyle::Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const TIME: anstyle::Style = AnsiColor::Cyan.on_default();
pub(crate) const OUTPUT: anstyle::Style = AnsiColor::Green.on_default();
/// The look of what is to be read first.
pub const STRONG: anstyle::Style = PLAIN.bold();
/// The look of what may be skipped.
pub const FAINT: anstyle::Style = PLAIN.dimmed();

impl Style {
    /// `text`, made [printable], in `look`.
    pub fn paint(self, look: anstyle::Style, text: impl Display) -> String {
        let look = if self.color { look } else { PLAIN };
        format!("{look}{}{look:#}", printable(&text.to_string()))
    }
}

/// `text` on one line, with an escape for each character that could command a terminal.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\t' | '\n' | '\r' => safe.push(' '),
            _ if character.is_control() || reorders => safe.extend(character.escape_unicode()),
            _ => safe.push(character),
        }
    }
    safe
}
