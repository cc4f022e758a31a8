//! The moves of a language of statements, as a table of source lines.

use std::collections::HashSet;
use std::path::Path;

use tockwise_ir::{
    Blocked, EdgeRef, FileId, Id, Network, Obstacle, Process, ProcessId, Run, RunEnd, Sources,
    Span, State,
};

use crate::diagnostic::shortened;
use crate::listing::wrap;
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
        let mut shown: Vec<_> =
            edges.iter().filter_map(|&at| Some((at, self.cells(at)?))).collect();
        if let [first, ..] = *edges
            && shown.is_empty()
            && !(changes.is_empty() && output.is_empty())
        {
            shown.push((first, [self.name(first.process), String::new(), String::new()]));
        }
        let mut lines = Vec::new();
        for (position, (at, cells)) in shown.iter().enumerate() {
            let is_last = position + 1 == shown.len();
            let own = changes.extract_if(.., |entry| is_last || entry.owner == Some(at.process));
            let mut notes = Vec::new();
            if is_last {
                let born = edges.iter().filter(|&&at| self.starts_process(at));
                notes.extend(born.map(|at| format!("starts {}", self.name(at.process))));
            }
            notes.extend(equations(own.map(|entry| self.seen_from(at.process, entry))));
            lines.extend(self.row(cells, wrap(notes)));
        }
        let indent = self.widths[0] + self.widths[1] + 4;
        lines.extend(output.lines().map(|line| {
            let text = self.style.paint(OUTPUT, line);
            format!("{:indent$}{} {text}", "", self.style.paint(FAINT, "|"))
        }));
        lines
    }

    /// Each process that exists, with the line at which it stands.
    pub fn positions(&self, state: &State) -> Vec<(&'a str, String)> {
        let existing =
            self.network.processes().filter(|(id, _)| names::exists(self.network, state, *id));
        let position = |(id, process): (ProcessId, &'a Process)| {
            let location = &process.locations[state.locations[id.index()]];
            let place = match names::located(location.span) {
                Some(span) if span.file == main_file() => format!("line {}", self.line(span)),
                Some(span) => self.line(span),
                None => location.name.clone(),
            };
            (&*process.name, place)
        };
        existing.map(position).collect()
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
            rows.push((remark(location.span, ""), "has nothing more to do".to_owned()));
        }
        if let Some((invariant, span)) = &blocked.time_limit {
            rows.push((remark(*span, invariant), "stops time".to_owned()));
        }
        rows.iter_mut().skip(1).for_each(|([name, ..], _)| name.clear());
        rows
    }

    fn reason(&self, at: EdgeRef, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Guard(text, _) if Some(text) == self.network.edge(at).text.as_ref() => {
                "is not executable".to_owned()
            }
            Obstacle::Guard(text, _) => format!("`{text}` is false"),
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

    /// A process calls its own variables by their bare names.
    fn seen_from<'e>(&self, process: ProcessId, entry: Entry<'e>) -> Entry<'e> {
        let bare = entry.name.strip_prefix(&self.network.processes[process].name);
        let name = bare.and_then(|rest| rest.strip_prefix('.')).unwrap_or(entry.name);
        Entry { name, ..entry }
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

/// The model is the first text to be read.
fn main_file() -> FileId {
    FileId::new(0)
}
