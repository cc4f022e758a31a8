//! A message with the source text that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use tockwise_ir::{Diagnostic, Severity, Sources, Span};

use crate::{Style, printable};

/// The most characters shown before a span, of it, and after it. XML may be one endless line.
const WINDOW: [usize; 3] = [40, 60, 25];

/// `diagnostic` for a terminal, on several lines and without a final line break.
pub fn diagnostic(sources: &Sources, diagnostic: &Diagnostic, style: Style) -> String {
    let level = match diagnostic.severity {
        Severity::Warning => Level::WARNING,
        Severity::Unsupported => Level::WARNING.with_name("unsupported"),
        Severity::Unsound | Severity::Error => Level::ERROR,
    };
    let mut groups = Vec::new();
    let mut group = Group::with_title(level.clone().primary_title(printable(&diagnostic.message)));
    if let Some(span) = diagnostic.span {
        let (file, position) = (sources.file(span.file), sources.position(span));
        let [before, marked, after] = excerpt(&file.text, span);
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        // The origin is given apart, since the snippet would count columns within the window.
        let origin =
            Origin::path(printable(&file.name)).line(position.line).char_column(position.column);
        let snippet =
            Snippet::source(before + &marked + &after).line_start(position.line).annotation(mark);
        groups.push(group.element(origin));
        group = Group::with_level(level).element(snippet);
    }
    for (level, text) in [(Level::NOTE, &diagnostic.context), (Level::HELP, &diagnostic.help)] {
        group = group.elements(text.iter().map(|text| level.clone().message(printable(text))));
    }
    let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
    groups.push(group);
    let text = renderer.render(&groups);
    // Both groups draw the empty margin at which they meet.
    let mut lines: Vec<_> = text.lines().collect();
    lines.dedup();
    lines.join("\n")
}

/// What is shown of the line on which `span` starts: before it, of it, and after it.
fn excerpt(text: &str, span: Span) -> [String; 3] {
    let (head, tail) = text.split_at(text.floor_char_boundary(span.start as usize));
    let head = head.rsplit('\n').next().unwrap_or_default();
    let tail = tail.lines().next().unwrap_or_default();
    let (marked, after) = tail.split_at(tail.floor_char_boundary(span.range().len()));
    let before = match head.char_indices().nth_back(WINDOW[0]) {
        Some((cut, _)) if head.len() + tail.len() > WINDOW.iter().sum() => {
            format!("...{}", &head[cut..])
        }
        _ => head.to_owned(),
    };
    let room = WINDOW.iter().sum::<usize>().saturating_sub(before.chars().count());
    let (marked, after) = match shortened(marked, room.saturating_sub(WINDOW[2]).max(WINDOW[1])) {
        Some(short) => (short, String::new()),
        None => {
            let room = room.saturating_sub(marked.chars().count());
            (marked.to_owned(), shortened(after, room).unwrap_or_else(|| after.to_owned()))
        }
    };
    [before, marked, after].map(|part| printable(&part))
}

/// The start of `text`, if it has more than `limit` characters.
pub(crate) fn shortened(text: &str, limit: usize) -> Option<String> {
    let (cut, _) = text.char_indices().nth(limit)?;
    Some(format!("{}...", &text[..cut]))
}
