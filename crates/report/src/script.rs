//! The moves of a language of statements, as a table of source lines.

use std::collections::HashSet;
use std::path::Path;

use tockwise_ir::{
    Blocked, EdgeRef, FileId, Id, Location, Network, Obstacle, ProcessId, Run, RunEnd, Sources,
    Span, State,
};

use crate::diagnostic::shortened;
use crate::listing::{condense, wrap};
use crate::terminal::{FAINT, OUTPUT, PLAIN, STRONG};
use crate::values::{Entry, equations};
use crate::{Style, deadlock, names, printable};

/// A longer statement has its changes on the next line.
const WIDEST_COLUMN: usize = 44;
/// A longer statement is cut short: one edge can stand for a whole block.
const LONGEST_STATEMENT: usize = 90;

/// The process, the line and the statement.
type Cells = [String; 3];

const HEADINGS: [&str; 3] = ["process", "line", "statement"];

pub(crate) struct Script<'a> {
    network: &'a Network,
    sources: &'a Sources,
    style: Style,
    widths: [usize; 3],
}

impl<'a> Script<'a> {
    /// A table that is wide enough for `run`.
    pub fn new(network: &'a Network, sources: &'a Sources, run: &Run, style: Style) -> Self {
        let mut script = Self { network, sources, style, widths: HEADINGS.map(str::len) };
        let faulty = match &run.end {
            RunEnd::Fault(edges, _) => &edges[..],
            _ => &[],
        };
        let edges: HashSet<_> =
            run.steps.iter().flat_map(|step| &step.edges).chain(faulty).collect();
        let rows: Vec<_> = edges.into_iter().filter_map(|&at| script.cells(at)).collect();
        rows.iter().for_each(|cells| script.widen(cells));
        script
    }

    fn widen(&mut self, cells: &Cells) {
        for (width, cell) in self.widths.iter_mut().zip(cells) {
            let needed = cell.chars().count();
            if needed <= WIDEST_COLUMN {
                *width = needed.max(*width);
            }
        }
    }

    pub fn headings(&self) -> String {
        format!("{}  changes", self.padded(&HEADINGS.map(str::to_owned)).join("  "))
    }

    /// A row for each edge of a move that is worth showing, with the `changes` that are its
    /// process's own, the last one with the rest too, and then the `output`.
    pub fn rows(&self, edges: &[EdgeRef], mut changes: Vec<Entry>, output: &str) -> Vec<String> {
        changes.retain(|entry| entry.declared);
        let mut shown: Vec<_> =
            edges.iter().filter_map(|&at| Some((at, self.cells(at)?))).collect();
        if let [first, ..] = *edges
            && shown.is_empty()
            && !(changes.is_empty() && output.is_empty())
        {
            shown.push((first, [self.name(first.process), String::new(), String::new()]));
        }
        let mut notes: Vec<_> =
            shown.iter().map(|(at, _)| self.take_own(at.process, &mut changes)).collect();
        if let Some(last) = notes.last_mut() {
            let born = edges.iter().filter(|&&at| self.starts_process(at));
            let births: Vec<_> = born.flat_map(|at| self.birth(at.process, &mut changes)).collect();
            last.extend(equations(changes).into_iter().chain(births));
        }
        let rows =
            shown.iter().zip(notes).flat_map(|((_, cells), notes)| self.row(cells, wrap(notes)));
        let mut lines: Vec<_> = rows.collect();
        let indent = self.widths[0] + self.widths[1] + 4;
        lines.extend(output.lines().map(|line| {
            let text = self.style.paint(OUTPUT, line);
            format!("{:indent$}{} {text}", "", self.style.paint(FAINT, "|"))
        }));
        lines
    }

    /// Each process that exists, with its line and its own `contents`, and then the rest of those.
    pub fn state(&self, state: &State, mut contents: Vec<Entry>) -> Vec<String> {
        let existing =
            self.network.processes().filter(|(id, _)| names::exists(self.network, state, *id));
        let processes = existing.map(|(id, process)| {
            let location = &process.locations[state.locations[id.index()]];
            (&*process.name, (self.position(location), self.take_own(id, &mut contents)))
        });
        let (mut bare, mut lines) = (Vec::new(), Vec::new());
        for (name, (position, mut own)) in condense(processes) {
            let heading = format!("{name} at {position}");
            let Some(first) = own.first_mut() else {
                bare.push(heading);
                continue;
            };
            *first = format!("{heading}: {first}");
            let indents = std::iter::once("").chain(std::iter::repeat("  "));
            lines.extend(indents.zip(wrap(own)).map(|(indent, line)| format!("{indent}{line}")));
        }
        [wrap(bare), lines, wrap(equations(contents))].concat()
    }

    /// `line 12`, or `line 12 (retry)` at a label.
    fn position(&self, location: &Location) -> String {
        let word = if location.span.file == main_file() { "line " } else { "" };
        let label = label(location).map(|label| format!(" ({label})")).unwrap_or_default();
        format!("{word}{}{label}", self.line(location.span))
    }

    /// A table of its own: the statements at which each process that exists waits, and why.
    pub fn waiting(&self, state: &State, blocked: &[Blocked]) -> Vec<String> {
        let existing = blocked.iter().filter(|it| names::exists(self.network, state, it.process));
        let rows: Vec<_> = existing.flat_map(|blocked| self.options(state, blocked)).collect();
        let mut table = Self { widths: [0; 3], ..*self };
        rows.iter().for_each(|(cells, _)| table.widen(cells));
        rows.into_iter().flat_map(|(cells, reason)| table.row(&cells, vec![reason])).collect()
    }

    fn options(&self, state: &State, blocked: &Blocked) -> Vec<(Cells, String)> {
        let mut rows: Vec<(Cells, String)> = Vec::new();
        for (at, obstacle) in &blocked.edges {
            // One statement can be many edges, of which most stop at their first test.
            let Some(cells) = self.cells(*at) else { continue };
            let reason = self.reason(*at, obstacle);
            match rows.iter_mut().find(|(known, _)| *known == cells) {
                Some(_) if matches!(obstacle, Obstacle::Guard(..)) => {}
                Some(row) => row.1 = reason,
                None => rows.push((cells, reason)),
            }
        }
        let process = &self.network.processes[blocked.process];
        let location = &process.locations[state.locations[blocked.process.index()]];
        let remark =
            |span, text: &str| [self.name(blocked.process), self.line(span), printable(text)];
        if rows.is_empty() {
            rows.push((remark(location.span, ""), "has no statement left".to_owned()));
        }
        if let Some((invariant, span)) = &blocked.time_limit {
            rows.push((remark(*span, invariant), "stops time".to_owned()));
        }
        if let Some(label) = label(location) {
            rows[0].0[2].insert_str(0, &format!("{}: ", printable(label)));
        }
        rows.iter_mut().skip(1).for_each(|([name, ..], _)| name.clear());
        rows
    }

    fn reason(&self, at: EdgeRef, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Guard(text, _) if Some(text) == self.network.edge(at).text.as_ref() => {
                "is not executable".to_owned()
            }
            Obstacle::Guard(text, _) => format!("waits until {text}"),
            _ => deadlock::describe(self.network, at.process, obstacle).0,
        }
    }

    fn cells(&self, at: EdgeRef) -> Option<Cells> {
        let edge = self.network.edge(at);
        let text =
            edge.text.as_ref().filter(|text| !text.is_empty() && !self.starts_process(at))?;
        let text = shortened(text, LONGEST_STATEMENT).unwrap_or_else(|| text.clone());
        Some([self.name(at.process), self.line(edge.span), printable(&text)])
    }

    fn row(&self, cells: &Cells, notes: Vec<String>) -> Vec<String> {
        let [name, line, padded] = self.padded(cells);
        let overflows = cells[2].chars().count() > self.widths[2];
        let mut notes = notes.into_iter().map(|note| self.style.paint(PLAIN, note));
        let statement = match if overflows { None } else { notes.next() } {
            Some(note) => format!("{padded}  {note}"),
            None => cells[2].clone(),
        };
        let (name, line) = (self.style.paint(STRONG, name), self.style.paint(FAINT, line));
        let indent = self.widths.iter().sum::<usize>() + 6;
        let rest = notes.map(|note| format!("{:indent$}{note}", ""));
        [format!("{name}  {line}  {statement}")].into_iter().chain(rest).collect()
    }

    fn padded(&self, [name, line, statement]: &Cells) -> Cells {
        let [a, b, c] = self.widths;
        [format!("{name:a$}"), format!("{line:>b$}"), format!("{statement:c$}")]
    }

    /// Takes the entries of `process` out of `all`, as equations with the bare names that it uses.
    fn take_own(&self, process: ProcessId, all: &mut Vec<Entry>) -> Vec<String> {
        let prefix = format!("{}.", self.network.processes[process].name);
        let own = all.extract_if(.., |entry| entry.owner == Some(process));
        equations(
            own.map(|it| Entry { name: it.name.strip_prefix(&prefix).unwrap_or(it.name), ..it }),
        )
    }

    /// `starts P(2) with n = 1`, and so on for its other `changes`.
    fn birth(&self, process: ProcessId, changes: &mut Vec<Entry>) -> Vec<String> {
        let mut own = self.take_own(process, changes).into_iter();
        let first = own.next().map(|first| format!(" with {first}")).unwrap_or_default();
        [format!("starts {}{first}", self.name(process))].into_iter().chain(own).collect()
    }

    fn starts_process(&self, at: EdgeRef) -> bool {
        names::is_dormant(self.network, at.process, self.network.edge(at).source)
    }

    fn name(&self, process: ProcessId) -> String {
        printable(&self.network.processes[process].name)
    }

    /// `12`, or `lock.h:12` outside the main file.
    fn line(&self, span: Span) -> String {
        let Some(span) = names::located(span) else {
            return String::new();
        };
        let line = self.sources.position(span).line;
        if span.file == main_file() {
            return line.to_string();
        }
        // The folder of the main file is known, and would only widen the column.
        let name = |file| Path::new(&self.sources.file(file).name);
        let folder = name(main_file()).parent().unwrap_or(Path::new(""));
        let file = name(span.file).strip_prefix(folder).unwrap_or(name(span.file));
        printable(&format!("{}:{line}", file.display()))
    }
}

/// The name of `location`, unless that was made up from its line.
fn label(location: &Location) -> Option<&str> {
    Some(location.name.trim_matches(['(', ')'])).filter(|name| !name.contains(' '))
}

/// The model is the first text to be read.
fn main_file() -> FileId {
    FileId::new(0)
}
