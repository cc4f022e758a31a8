//! Tables: tab-separated ones in, Markdown out.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// The rows of a tab-separated file with a header. Quotes are ordinary characters.
pub fn read<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(b'\t').quoting(false).comment(Some(b'#'));
    let rows = format.from_path(path);
    rows.and_then(|rows| rows.into_deserialize().collect())
        .with_context(|| format!("cannot read {}", path.display()))
}

/// A Markdown table whose first row is the header, padded to read well as plain text too.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let escape = |row: &Vec<String>| row.iter().map(|cell| cell.replace('|', r"\|")).collect();
    let mut rows: Vec<Vec<String>> = rows.iter().map(escape).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        let cells: String = cells.map(|(cell, width)| format!(" {cell:width$} |")).collect();
        format!("|{cells}\n")
    };
    rows.iter().map(line).collect()
}

/// A row of such a table.
pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_in_a_cell_does_not_start_a_column() {
        let table = markdown(&[row(["query", "n"]), row(["a || b", "12"])]);
        let lines = ["| query    | n  |", "| -------- | -- |", r"| a \|\| b | 12 |"];
        assert_eq!(table.lines().collect::<Vec<_>>(), lines);
    }
}
