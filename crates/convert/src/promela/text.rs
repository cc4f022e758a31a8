//! Lays out Promela's statements: on one line where they fit, and otherwise indented.

use crate::code::comment_text;

const WIDTH: usize = 100;

#[derive(Clone, Debug)]
pub enum Text {
    Simple(String),
    /// A statement that is followed by an arrow.
    Guard(String),
    Comment(String),
    /// A keyword, and what is in its braces.
    Braces(&'static str, Vec<Text>),
    If(Vec<Vec<Text>>),
    Do(Vec<Vec<Text>>),
}

impl Text {
    pub fn simple(text: impl Into<String>) -> Self {
        Self::Simple(text.into())
    }

    pub fn guard(text: impl Into<String>) -> Self {
        Self::Guard(text.into())
    }

    pub fn goto(label: &str) -> Self {
        Self::Simple(format!("goto {label}"))
    }

    fn separator(&self) -> &'static str {
        match self {
            Self::Guard(_) => " ->",
            Self::Comment(_) => "",
            _ => ";",
        }
    }

    /// It on one line of at most `room` characters.
    fn line(&self, room: usize) -> Option<String> {
        let line = match self {
            Self::Simple(text) | Self::Guard(text) => (text.len() <= room).then(|| text.clone())?,
            Self::Comment(text) => format!("/* {} */", comment_text(text)),
            Self::Braces(word, body) => format!("{word} {{ {} }}", line(body, room)?),
            Self::If(options) if options.len() <= 2 => {
                let options = options.iter().map(|it| Some(format!(":: {} ", line(it, room)?)));
                format!("if {}fi", options.collect::<Option<String>>()?)
            }
            Self::If(_) | Self::Do(_) => return None,
        };
        (line.len() <= room).then_some(line)
    }

    /// Adds it on several lines. The first is indented already.
    pub fn spread(&self, indent: usize, out: &mut String) {
        let margin = " ".repeat(indent);
        let (open, options, close) = match self {
            Self::Simple(text) | Self::Guard(text) => return out.push_str(text),
            Self::Comment(_) => return out.extend(self.line(usize::MAX)),
            Self::Braces(word, body) => {
                out.extend([word, " {\n", &margin, "  "]);
                sequence(body, indent + 2, out);
                return out.extend(["\n", &margin, "}"]);
            }
            Self::If(options) => ("if", options, "fi"),
            Self::Do(options) => ("do", options, "od"),
        };
        out.push_str(open);
        for option in options {
            out.extend(["\n", &margin, ":: "]);
            sequence(option, indent + 3, out);
        }
        out.extend(["\n", &margin, close]);
    }
}

fn line(items: &[Text], room: usize) -> Option<String> {
    let mut line = String::new();
    for (position, item) in items.iter().enumerate() {
        line += &item.line(room.checked_sub(line.len())?)?;
        if position + 1 < items.len() {
            line.extend([item.separator(), " "]);
        }
    }
    Some(line)
}

fn sequence(items: &[Text], indent: usize, out: &mut String) {
    let room = WIDTH.saturating_sub(indent);
    if let Some(line) = line(items, room) {
        return out.push_str(&line);
    }
    for (position, item) in items.iter().enumerate() {
        match item.line(room) {
            Some(line) => out.push_str(&line),
            None => item.spread(indent, out),
        }
        if position + 1 < items.len() {
            out.extend([item.separator(), "\n", &" ".repeat(indent)]);
        }
    }
}
