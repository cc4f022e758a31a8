//! Graphviz's HTML-like labels, in which any text stays text.

/// The most characters of a word. Graphviz's scanner gives up on some thousands.
const LONGEST_WORD: usize = 200;

/// What a line is, which its look tells. The colours are those that UPPAAL's users know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Name,
    Plain,
    Note,
    Small,
    Remark,
    Guard,
    Sync,
    Update,
    Invariant,
}

impl Ink {
    /// The most characters on a line, unless one word has more.
    fn width(self) -> usize {
        if self == Self::Note { 110 } else { 48 }
    }

    fn apply(self, text: &str) -> String {
        let coloured = |colour| format!("<font color=\"{colour}\">{text}</font>");
        match self {
            Self::Name => format!("<b>{text}</b>"),
            Self::Plain => text.to_owned(),
            Self::Small | Self::Note => format!("<font point-size=\"11\">{text}</font>"),
            Self::Remark => {
                format!("<font color=\"gray35\" point-size=\"10\"><i>{text}</i></font>")
            }
            Self::Guard => coloured("#1a7f37"),
            Self::Sync => coloured("#007a99"),
            Self::Update => coloured("#2b2bb3"),
            Self::Invariant => coloured("#9a2a9a"),
        }
    }
}

/// Lines of pieces of text, as yet unescaped.
#[derive(Default, PartialEq, Eq)]
pub struct Label(Vec<Vec<(Ink, String)>>);

impl Label {
    /// Adds `text` on as many lines as it needs, which is none if it is blank.
    pub fn with(mut self, ink: Ink, text: impl AsRef<str>) -> Self {
        let mut lines: Vec<String> = Vec::new();
        for word in text.as_ref().split_whitespace() {
            let characters: Vec<_> = word.chars().collect();
            for word in characters.chunks(LONGEST_WORD) {
                match lines.last_mut() {
                    Some(line) if line.chars().count() + word.len() < ink.width() => {
                        line.push(' ');
                        line.extend(word);
                    }
                    _ => lines.push(word.iter().collect()),
                }
            }
        }
        self.0.extend(lines.into_iter().map(|line| vec![(ink, line)]));
        self
    }

    pub fn with_all(self, ink: Ink, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        texts.into_iter().fold(self, |label, text| label.with(ink, text))
    }

    /// The only label as it is, or each of several on a line of its own.
    pub fn alternatives(mut labels: Vec<Self>) -> Self {
        if labels.len() == 1 {
            return labels.remove(0);
        }
        let line = |label: Self| match label.0.concat() {
            pieces if pieces.is_empty() => vec![(Ink::Remark, "always".to_owned())],
            pieces => pieces,
        };
        Self(labels.into_iter().map(line).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn centred(&self) -> String {
        format!("<{}>", self.lines().collect::<Vec<_>>().join("<br/>"))
    }

    /// With some room on the left, so that it does not touch its arrow.
    pub fn flush_left(&self) -> String {
        let lines = self.lines().map(|line| format!(" {line} <br align=\"left\"/>"));
        format!("<{}>", lines.collect::<String>())
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|pieces| {
            let pieces = pieces.iter().map(|(ink, text)| ink.apply(&escape(text)));
            pieces.collect::<Vec<_>>().join(" ")
        })
    }
}

/// Graphviz reads a label as XML, and then replaces `\N` and its like by the names of things.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            // Graphviz 2.43 cannot read a line that is just this.
            ']' => escaped.push_str("&#93;"),
            '\\' => escaped.push_str("\\\\"),
            _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => {
                escaped.push(char::REPLACEMENT_CHARACTER);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
