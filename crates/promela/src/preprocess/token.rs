//! Tokens, which remember how the user wrote them, and the bound on how many may be made.

use std::sync::Arc;

use tockwise_ir::{Diagnostic, Span};

/// One token of Promela or of a directive.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Arc<str>,
    pub span: Span,
    /// What separates it from the token before.
    pub gap: Gap,
    /// It named a macro within that macro's own expansion, so it is never expanded.
    pub spent: bool,
    /// The outermost use of a macro that it came from.
    pub origin: Option<Arc<MacroUse>>,
    /// Whether it is the first token from there.
    pub starts_origin: bool,
    /// The calls of inlines that lead to where it is written. An argument keeps its caller's count.
    pub calls: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A digit and any letters and digits after it.
    Number,
    Character,
    String,
    Punctuation,
    /// The `{` that opens the expansion of an inline.
    Call,
    /// Anything else, which is a fault only where it is read as Promela.
    Stray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    /// A line break in a comment or after a backslash. It can end a statement but not a directive.
    Break,
    Line,
}

/// A macro with its arguments, where it is used.
#[derive(Debug)]
pub struct MacroUse {
    pub name: Arc<str>,
    /// As written, on one line.
    pub text: String,
    /// How many tokens it stands for.
    pub length: usize,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span, gap: Gap) -> Self {
        Self {
            kind,
            text: text.into(),
            span,
            gap,
            spent: false,
            origin: None,
            starts_origin: false,
            calls: 0,
        }
    }

    /// Another token in the place of this one.
    pub fn replaced(&self, kind: Kind, text: &str) -> Self {
        Self::new(kind, text, self.span, self.gap)
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn starts_line(&self) -> bool {
        self.gap >= Gap::Break
    }

    /// The code of a character constant. As in Spin, any escape but these four means its letter.
    pub fn character(&self) -> Option<u8> {
        match *self.text.as_bytes() {
            [_, b'\\', b'n', _] => Some(b'\n'),
            [_, b'\\', b'r', _] => Some(b'\r'),
            [_, b'\\', b't', _] => Some(b'\t'),
            [_, b'\\', b'f', _] => Some(0x0c),
            [_, b'\\', code, _] | [_, code, _] => Some(code),
            _ => None,
        }
    }

    /// Its text in backquotes, fit for a message.
    pub fn quoted(&self) -> String {
        let visible = |c: char| match c {
            ' '..='~' => c.to_string(),
            _ => c.escape_debug().to_string(),
        };
        format!("`{}`", self.text.chars().take(60).map(visible).collect::<String>())
    }
}

/// `tokens` on one line, with a blank wherever there was a gap.
pub fn spell(tokens: &[Token]) -> String {
    let mut line = String::new();
    for token in tokens {
        if token.gap != Gap::None && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&token.text);
    }
    line
}

/// From `first` through `last`, or only `first` if macros, inlines or includes have parted them.
pub fn stretch(first: Span, last: Span) -> Span {
    if first.file == last.file && first.end <= last.end { first.through(last) } else { first }
}

/// How much more text may be made by macros, inlines and repeated includes.
#[derive(Debug)]
pub struct Budget {
    limit: usize,
    spent: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(8_000_000)
    }
}

impl Budget {
    pub fn of(bytes: usize) -> Self {
        Self { limit: bytes, spent: 0 }
    }

    /// Pays for a copy of `tokens` that the text at `site` asks for.
    pub fn spend(&mut self, tokens: &[Token], site: Span) -> Result<(), Diagnostic> {
        self.spend_bytes(tokens.iter().map(|token| token.text.len() + 1).sum(), site)
    }

    pub fn spend_bytes(&mut self, bytes: usize, site: Span) -> Result<(), Diagnostic> {
        self.spent += bytes;
        if self.spent <= self.limit {
            return Ok(());
        }
        let limit = self.limit;
        let message =
            format!("macros, inlines and includes expand to more than the limit of {limit} bytes");
        Err(Diagnostic::error(site, message))
    }
}
