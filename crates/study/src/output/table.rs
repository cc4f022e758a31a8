//! Rows of cells in aligned columns.

use std::io;

use tockwise_report::{FAINT, Style, printable};
use unicode_width::UnicodeWidthStr;

const GAP: usize = 3;

/// A text and its look.
pub(super) type Entry = (String, anstyle::Style);

#[derive(Default)]
pub(super) struct Table {
    /// A row without cells is a rule.
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    /// What stands in the margin.
    mark: Entry,
    cells: Vec<Entry>,
    /// What stands to the right of the table.
    remark: Entry,
}

impl Table {
    pub fn rule(&mut self) {
        self.rows.push(Row::default());
    }

    pub fn row(&mut self, mark: Entry, cells: impl IntoIterator<Item = Entry>, remark: Entry) {
        let cells = cells.into_iter().map(|(text, look)| (printable(&text), look)).collect();
        self.rows.push(Row { mark, cells, remark });
    }

    /// A column in which nothing stands is left out.
    pub fn write(&self, out: &mut impl io::Write, style: Style) -> io::Result<()> {
        let mut widths = Vec::new();
        for row in &self.rows {
            widths.resize(widths.len().max(row.cells.len()), 0);
            for (width, (text, _)) in widths.iter_mut().zip(&row.cells) {
                *width = if text.is_empty() { *width } else { (text.width() + GAP).max(*width) };
            }
        }
        for Row { mark, cells, remark } in &self.rows {
            if cells.is_empty() {
                let length = (2 + widths.iter().sum::<usize>()).saturating_sub(GAP);
                writeln!(out, "{}", style.paint(FAINT, "─".repeat(length)))?;
                continue;
            }
            let (mut line, mut owed) = (String::new(), 0);
            let entries = cells.iter().zip(widths.iter().copied());
            for ((text, look), width) in [(mark, 2)].into_iter().chain(entries).chain([(remark, 0)])
            {
                if !text.is_empty() {
                    line += &" ".repeat(std::mem::take(&mut owed));
                    line += &style.paint(*look, text);
                }
                owed += width.saturating_sub(text.width());
            }
            writeln!(out, "{line}")?;
        }
        Ok(())
    }
}
