//! A behaviour as a timing diagram: a row for each signal, and a column for each change.
//!
//! Columns are as wide as their labels, so the axis is not to scale. A diagram that is too wide
//! goes on in a new band below.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;

use tockwise_ir::{Behaviour, FreeVariable, Network, PhaseQuery, ProcessId, Time};
use unicode_width::UnicodeWidthStr;

use crate::terminal::{DOUBTFUL, FAINT, PLAIN, STRONG, TIME};
use crate::{Style, behaviour, printable};

const MOST_OBSERVABLES: usize = 12;
const LINE_WIDTH: usize = 100;
/// A longer name gets a line of its own, so as not to push all rows to the right.
const WIDEST_NAME: usize = 30;
const AXIS: &str = "time";

struct Row {
    name: String,
    /// One for each piece.
    labels: Vec<String>,
    look: anstyle::Style,
}

/// Pieces that look the same.
struct Column {
    /// The first of them.
    piece: usize,
    time: String,
    /// Its left border included.
    width: usize,
    repeats: bool,
}

pub(crate) struct Diagram {
    rows: Vec<Row>,
    columns: Vec<Column>,
    /// What the axis says at its right end.
    end: String,
    notes: Vec<String>,
    style: Style,
}

/// Draws signals that have these values for these lengths of time, one piece after another.
pub fn write_signals(
    out: &mut impl io::Write,
    signals: &[FreeVariable],
    pieces: &[(Vec<Time>, Time)],
    style: Style,
) -> io::Result<()> {
    let row = |(index, signal): (usize, &FreeVariable)| {
        let labels = pieces.iter().map(|(values, _)| behaviour::value(signal, values[index]));
        Row::new(&signal.name, labels, STRONG)
    };
    let rows: Vec<_> = signals.iter().enumerate().map(row).collect();
    let (mut columns, mut now) = (Vec::new(), Time::ZERO);
    for (piece, (_, length)) in pieces.iter().enumerate() {
        columns.push(Column::new(&rows, piece, now, false));
        now += length;
    }
    Diagram { rows, columns, end: now.to_string(), notes: Vec::new(), style }.write(out)
}

impl Diagram {
    pub fn new(network: &Network, query: &PhaseQuery, behaviour: &Behaviour, style: Style) -> Self {
        let shown = observables_shown(network, query, behaviour);
        let signals = shown.iter().map(|&index| {
            let observable = &network.observables[index];
            let values = behaviour.pieces.iter().map(|piece| piece.values[index]);
            let labels = values.map(|value| behaviour::value(observable, value));
            Row::new(&observable.name, labels, STRONG)
        });
        let subject = query.subject.map(|subject| {
            let phases = behaviour::phases(network, behaviour, subject);
            Row::new(&network.processes[subject].name, phases, DOUBTFUL)
        });
        let rows: Vec<_> = signals.chain(subject).collect();
        let times = behaviour::times(behaviour);
        let (from, count) = (behaviour.repeat_from, behaviour.pieces.len());
        let changes = |piece: usize| rows.iter().any(|row| row.changes_at(piece));
        let cycles = (from + 1..count).any(changes);
        let starts = (0..count).filter(|&piece| changes(piece) || cycles && piece == from);
        let columns = starts.chain(rows.is_empty().then_some(0));
        let columns: Vec<_> = columns
            .map(|piece| Column::new(&rows, piece, times[piece], cycles && piece >= from))
            .collect();
        let last = columns.last().map_or(0, |column| column.piece);
        let (end, ending) = if cycles {
            let (from, to) = (times[from], times[count]);
            (to.to_string(), format!("the part from {from} to {to} repeats for ever"))
        } else {
            ("for ever".to_owned(), format!("from {} on, these rows stay as they are", times[last]))
        };
        let (shown, all) = (shown.len(), network.observables.len());
        let omission = (shown < all)
            .then(|| format!("{shown} of {all} observables are shown; `--json` has them all"));
        Self { rows, columns, end, notes: [ending].into_iter().chain(omission).collect(), style }
    }

    pub fn write(&self, out: &mut impl io::Write) -> io::Result<()> {
        let names = self.rows.iter().map(|row| row.name.width());
        let margin = names.filter(|&width| width <= WIDEST_NAME).fold(AXIS.len(), usize::max);
        let room = LINE_WIDTH.saturating_sub(margin + 4 + self.end.len());
        for band in self.bands(room) {
            writeln!(out)?;
            self.write_band(out, band, margin)?;
        }
        for note in &self.notes {
            writeln!(out, "  {}", self.style.paint(PLAIN, note))?;
        }
        writeln!(out)
    }

    fn bands(&self, room: usize) -> Vec<Range<usize>> {
        let (mut bands, mut used) = (Vec::<Range<usize>>::new(), 0);
        for (position, column) in self.columns.iter().enumerate() {
            used += column.width;
            match bands.last_mut() {
                Some(band) if used <= room => band.end += 1,
                _ => {
                    bands.push(position..position + 1);
                    used = column.width;
                }
            }
        }
        bands
    }

    fn write_band(
        &self,
        out: &mut impl io::Write,
        band: Range<usize>,
        margin: usize,
    ) -> io::Result<()> {
        let paint = |look, text: &str| self.style.paint(look, text);
        let end = self.columns.get(band.end).map_or(&self.end, |next| &next.time);
        let columns = &self.columns[band];
        let axis: String = columns.iter().map(|column| pad(&column.time, column.width)).collect();
        writeln!(out, "  {}  {}", paint(FAINT, &pad(AXIS, margin)), paint(TIME, &(axis + end)))?;
        for row in &self.rows {
            let mut name = pad(&row.name, margin);
            if name.width() > margin {
                writeln!(out, "  {}", paint(row.look, &name))?;
                name = pad("", margin);
            }
            writeln!(out, "  {}  {}|", paint(row.look, &name), paint(PLAIN, &row.draw(columns)))?;
        }
        let width = |repeats| -> usize {
            columns.iter().filter(|it| it.repeats == repeats).map(|it| it.width).sum()
        };
        if width(true) > 0 {
            let marks = paint(TIME, &"^".repeat(width(true) + 1));
            writeln!(out, "  {}{marks}", pad("", margin + 2 + width(false)))?;
        }
        Ok(())
    }
}

impl Row {
    fn new(name: &str, labels: impl IntoIterator<Item: AsRef<str>>, look: anstyle::Style) -> Self {
        let labels = labels.into_iter().map(|label| printable(label.as_ref())).collect();
        Self { name: printable(name), labels, look }
    }

    fn changes_at(&self, piece: usize) -> bool {
        piece == 0 || self.labels[piece] != self.labels[piece - 1]
    }

    /// A label stands where it changes, where the band starts and where the repetition starts.
    fn draw(&self, columns: &[Column]) -> String {
        let cells = columns.iter().enumerate().map(|(position, column)| {
            let continues = position > 0 && columns[position - 1].repeats == column.repeats;
            match continues && !self.changes_at(column.piece) {
                true => pad("", column.width),
                false => pad(&format!("| {}", self.labels[column.piece]), column.width),
            }
        });
        cells.collect()
    }
}

impl Column {
    fn new(rows: &[Row], piece: usize, time: Time, repeats: bool) -> Self {
        let time = time.to_string();
        let labels = rows.iter().map(|row| row.labels[piece].width() + "|  ".len());
        Self { piece, width: labels.fold(time.len() + 2, usize::max), time, repeats }
    }
}

fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// All observables if they are few. Otherwise those of the subject, then those that share a
/// premise with one of them, and then any that change; those that change come first in each group.
fn observables_shown(network: &Network, query: &PhaseQuery, behaviour: &Behaviour) -> Vec<usize> {
    let mut shown: Vec<_> = (0..network.observables.len()).collect();
    if shown.len() <= MOST_OBSERVABLES {
        return shown;
    }
    let asked = query.subject.map(|subject| mentioned(network, subject)).unwrap_or_default();
    let premises = query.premises.iter().map(|&premise| mentioned(network, premise));
    let near: BTreeSet<_> = premises.filter(|own| !own.is_disjoint(&asked)).flatten().collect();
    let remoteness = |index: &usize| {
        let mut pairs = behaviour.pieces.windows(2);
        let constant = pairs.all(|pair| pair[0].values[*index] == pair[1].values[*index]);
        (!asked.contains(index), !near.contains(index), constant)
    };
    if !asked.is_empty() {
        shown.retain(|index| remoteness(index) != (true, true, true));
    }
    shown.sort_by_cached_key(remoteness);
    shown.truncate(MOST_OBSERVABLES.max(asked.len()));
    shown.sort_unstable();
    shown
}

/// The observables in the assertions of `process`.
fn mentioned(network: &Network, process: ProcessId) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for assertion in network.processes[process].locations.iter().flat_map(|it| &it.assertion) {
        assertion.for_each_comparison(&mut |term, _| found.extend(term.factors.keys()));
    }
    found
}
