//! Text in, and the shape of its trees or the message about it out.

mod faults;
mod outline;
mod shapes;
mod texts;

use super::*;
use crate::ast::Process;

fn read(text: &str) -> Result<Parsed, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let file = sources.add("m", text);
    parse(&mut sources, file, &[], &|_| Err(io::Error::other("no such file")))
}

fn last_process(text: &str) -> Process {
    match read(text).unwrap().units.pop() {
        Some(Unit::Process(process)) => *process,
        other => panic!("{other:?} is no process"),
    }
}

/// The shape of `statements`, in a process that follows `before`.
#[track_caller]
fn check_after(before: &str, statements: &str, shape: &str) {
    let process = last_process(&format!("{before}\ninit {{ {statements} }}"));
    assert_eq!(outline::sequence(&process.body), shape);
}

#[track_caller]
fn check(statements: &str, shape: &str) {
    check_after("", statements, shape);
}

/// Each diagnostic, after the text that it points at.
fn said(text: &str) -> Vec<String> {
    let show = |found: Diagnostic| format!("{} ← {found}", &text[found.span.unwrap().range()]);
    read(text)
        .map_or_else(|errors| errors, |parsed| parsed.diagnostics)
        .into_iter()
        .map(show)
        .collect()
}
