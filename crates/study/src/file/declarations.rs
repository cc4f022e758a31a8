//! The constants and observables of a study.

use foldhash::HashSet;
use tockwise_ir::{Diagnostic, FreeVariable, Interval, Sort, Span};
use tockwise_query::Excerpt;
use tockwise_query::ast::Kind;

use super::value::{Read, Record, Value, expression};
use crate::grid::Grid;
use crate::word::Alphabet;

/// Names that mean something else in a query or a word.
const RESERVED: [&str; 3] = ["deadlock", "for", "len"];

pub(super) fn grid(study: &Record) -> Read<Grid> {
    let constants = study.entries("constants")?;
    let names = constants.iter().map(|constant| name(constant.key, constant.key_span));
    let mut grid = Grid {
        names: names.collect::<Read<_>>()?,
        choices: constants.iter().copied().map(values).collect::<Read<_>>()?,
        ..Grid::default()
    };
    let Some(table) = study.optional("grid", |it| it.record(&["where", "points"]))? else {
        return Ok(grid);
    };
    grid.filter = table.optional("where", Value::expression)?.map(|text| text.expression);
    for point in table.items("points")? {
        let mut choices = grid.choices.clone();
        for entry in point.entries()? {
            choices[grid.number(entry.key, entry.key_span)?] = values(entry)?;
        }
        grid.added.push(choices);
    }
    Ok(grid)
}

fn values(constant: Value) -> Read<Vec<i32>> {
    let items = if constant.content.is_array() { constant.items()? } else { vec![constant] };
    items.into_iter().map(Value::integer).collect()
}

pub(super) fn alphabet(table: Value, grid: &Grid) -> Read<Alphabet> {
    let entries = table.entries()?;
    let mut taken: HashSet<&str> = grid.names.iter().map(String::as_str).collect();
    if let Some(entry) = entries.iter().find(|entry| !taken.insert(entry.key)) {
        return Err(twice(entry.key, entry.key_span));
    }
    let observable = |entry: &Value| {
        let name = name(entry.key, entry.key_span)?;
        Ok(FreeVariable { name, sort: sort(*entry, &taken)?, span: entry.key_span })
    };
    let observables: Vec<_> = entries.iter().map(observable).collect::<Read<_>>()?;
    if observables.is_empty() {
        return Err(Diagnostic::error(table.key_span, "a study needs an observable"));
    }
    let too_many = "the observables have 2^64 valuations or more";
    Alphabet::new(observables).ok_or_else(|| Diagnostic::error(table.key_span, too_many))
}

fn sort(entry: Value, taken: &HashSet<&str>) -> Read<Sort> {
    if entry.content.is_array() {
        let mut names = Vec::new();
        for item in entry.items()? {
            let value = name(item.string()?, item.span)?;
            if taken.contains(value.as_str()) || names.contains(&value) {
                return Err(twice(&value, item.span));
            }
            names.push(value);
        }
        return Ok(Sort::Named(names.into()));
    }
    let written: String = entry.content.as_str().unwrap_or_default().split_whitespace().collect();
    let range = || {
        let (low, high) = written.strip_prefix("int[")?.strip_suffix(']')?.split_once(',')?;
        Some(Interval { low: low.parse().ok()?, high: high.parse().ok()? })
    };
    match range() {
        Some(range) if range.low > range.high => Err(entry.mistake("this range is empty")),
        Some(range) => Ok(Sort::Int(Some(range))),
        None if written == "bool" => Ok(Sort::Bool),
        None => Err(entry.mistake("expected the values of an observable").with_help(
            r#"write "bool", a range such as "int[0,3]", or a list such as ["Up", "Down"]"#
                .to_owned(),
        )),
    }
}

/// `text`, if an expression can name something by it.
pub(super) fn name(text: &str, span: Span) -> Read<String> {
    match expression(Excerpt::new(span.file, 0, text)).map(|read| read.expression.kind) {
        Ok(Kind::Name(name)) if name.text == text && !RESERVED.contains(&text) => Ok(name.text),
        _ => Err(Diagnostic::error(span, format!("`{text}` cannot be a name"))
            .with_help("a name is made of letters, digits and `_`, and is no keyword".to_owned())),
    }
}

fn twice(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is declared twice"))
}
