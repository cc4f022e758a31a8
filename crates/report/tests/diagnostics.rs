//! How diagnostics look.

use tockwise_ir::{Diagnostic, Sources, Span};
use tockwise_report::{Style, diagnostic};

fn render(text: &str, range: std::ops::Range<usize>, edit: fn(Diagnostic) -> Diagnostic) -> String {
    let mut sources = Sources::default();
    let span = Span::new(sources.add("m.xta", text), range);
    diagnostic(&sources, &edit(Diagnostic::error(span, "unknown name")), Style::default())
}

#[test]
fn a_diagnostic_has_its_place_context_and_help() {
    let text = render("int å;\r\nå = cont + 1;\r\n", 14..18, |error| {
        error.within("in an update").with_help("did you mean `count`?".to_owned())
    });
    let expected = "\
error: unknown name
 --> m.xta:2:5
  |
2 | å = cont + 1;
  |     ^^^^
  = note: in an update
  = help: did you mean `count`?";
    assert_eq!(text, expected);
}

#[test]
fn an_endless_line_is_shown_through_a_window_with_its_true_column() {
    let line = format!("{}oops{}", "é".repeat(30_000), "b".repeat(20_000));
    for end in [60_004, 80_000] {
        let text = render(&line, 60_000..end, |error| error);
        assert!(text.contains("m.xta:1:30001") && text.contains("éoopsb"), "{text}");
        assert!(text.lines().all(|line| line.chars().count() < 140), "{text}");
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = render("a\x1b[2J\u{9b}\u{202e} b", 1..5, |error| {
        error.within("in \x1b[31m").with_help("\x07\u{9b}".to_owned())
    });
    assert!(!text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'));
    assert!(text.contains(r"a\u{1b}[2J\u{9b}"), "{text}");
}

#[test]
fn any_span_can_be_shown() {
    for text in ["", "\n", "å\r\n\r\nb", "\tå\u{200d}\r"] {
        for start in 0..9 {
            for end in 0..9 {
                assert!(render(text, start..end, |error| error).contains("--> m.xta:"));
            }
        }
    }
}

#[test]
fn the_arrow_lines_up_with_a_wide_line_number() {
    let text = render(&format!("{}a", "\n".repeat(120)), 120..121, |error| error);
    assert!(text.contains("\n   --> m.xta:121:1\n    |\n121 | a\n"), "{text}");
}
