//! Reads arrays and structs off the names of their parts: `a[0].x`, `a[0].y`, `a[1].x` and so on.
//!
//! That is all that a network tells of its clocks, its channels and the locals of its functions.

use tockwise_ir::Interval;

use super::shape::Shape;

/// One place of a table: its full name, and its shape.
pub type Leaf<'a> = (&'a str, Shape);

/// The shape of the object called `name`, of which `leaf(at)` is the first part.
///
/// `at` moves past its parts. `leaf` gives none for a place that cannot belong to it.
pub fn shape<'a>(
    name: &str,
    at: &mut usize,
    leaf: &impl Fn(usize) -> Option<Leaf<'a>>,
) -> Option<Shape> {
    let (full, simple) = leaf(*at)?;
    let rest = full.strip_prefix(name)?;
    if rest.is_empty() {
        *at += 1;
        return Some(simple);
    }
    match rest.strip_prefix('[') {
        Some(rest) => array(name, rest.split_once(']')?.0.parse().ok()?, at, leaf),
        None => record(name, at, leaf),
    }
}

fn array<'a>(
    name: &str,
    low: i32,
    at: &mut usize,
    leaf: &impl Fn(usize) -> Option<Leaf<'a>>,
) -> Option<Shape> {
    let element = shape(&format!("{name}[{low}]"), at, leaf)?;
    let (mut high, mut next) = (low, *at);
    while high < i32::MAX
        && shape(&format!("{name}[{}]", high + 1), &mut next, leaf).as_ref() == Some(&element)
    {
        (high, *at) = (high + 1, next);
    }
    Some(Shape::array(Interval::new(low, high), element))
}

fn record<'a>(
    name: &str,
    at: &mut usize,
    leaf: &impl Fn(usize) -> Option<Leaf<'a>>,
) -> Option<Shape> {
    let mut fields: Vec<(String, Shape)> = Vec::new();
    while let Some((full, _)) = leaf(*at)
        && let Some(field) =
            full.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')).map(root)
        && fields.iter().all(|(known, _)| known != field)
    {
        fields.push((field.to_owned(), shape(&format!("{name}.{field}"), at, leaf)?));
    }
    (!fields.is_empty()).then(|| Shape::Record(fields.into()))
}

/// `name` up to its first index or field.
pub fn root(name: &str) -> &str {
    name.split(['[', '.']).next().unwrap_or(name)
}
