//! Matches `{ … }` to the parts of an array or struct.

use tockwise_ir::{Diagnostic, Expr, Span};
use tockwise_query::ast::{Expression, Name};
use tockwise_query::did_you_mean;
use tockwise_query::lower::{Lowered, Lowerer, Object, all};
use tockwise_query::types::{Record, Type};

use crate::ast::Initialiser;

type Item = (Option<Name>, Initialiser);

/// Each part of `object` that `initialiser` has an expression for, in the order written.
pub fn parts<'i>(
    lower: &mut Lowerer,
    object: Object,
    initialiser: &'i Initialiser,
) -> Lowered<Vec<(Object, &'i Expression)>> {
    let (items, span) = match initialiser {
        Initialiser::Expression(expression) => return Ok(vec![(object, expression)]),
        Initialiser::List(items, span) => (items, *span),
    };
    let targets: Vec<Object> = match &object.ty {
        Type::Array(array) => {
            if let Some(name) = items.iter().find_map(|(name, _)| name.as_ref()) {
                return lower.error(name.span, "the elements of an array have no names");
            }
            let (wanted, given) = (array.range.count(), items.len() as u64);
            if wanted != given {
                return lower.bad_value(
                    span,
                    format!("the array has {wanted} elements, but this gives {given}"),
                );
            }
            array
                .range
                .values()
                .map(|index| object.clone().element(array, Expr::Const(index), span))
                .collect()
        }
        Type::Record(record) => {
            let positions = field_positions(lower, record, items, span)?;
            positions
                .into_iter()
                .map(|position| object.clone().field(&record.fields[position]))
                .collect()
        }
        ty => return lower.mismatch(ty, "a list", span),
    };
    let nested =
        all(targets.into_iter().zip(items).map(|(target, (_, item))| parts(lower, target, item)))?;
    Ok(nested.into_iter().flatten().collect())
}

/// Which field each item is for: the one that it names, or else the one after that of the last.
fn field_positions(
    lower: &mut Lowerer,
    record: &Record,
    items: &[Item],
    span: Span,
) -> Lowered<Vec<usize>> {
    let names = || record.fields.iter().map(|field| field.name.as_str());
    let mut given = vec![false; record.fields.len()];
    let mut positions: Vec<usize> = Vec::new();
    for (label, _) in items {
        let position = match label {
            None => positions.last().map_or(0, |last| last + 1),
            Some(label) => names().position(|name| name == label.text).ok_or_else(|| {
                let error = Diagnostic::error(
                    label.span,
                    format!("this struct has no field `{}`", label.text),
                );
                lower.report(error.with_help(did_you_mean(&label.text, names())))
            })?,
        };
        match given.get_mut(position) {
            None => return lower.error(span, "this gives more values than the struct has fields"),
            Some(true) => {
                return lower.error(
                    span,
                    format!("this gives the field `{}` two values", record.fields[position].name),
                );
            }
            Some(seen) => *seen = true,
        }
        positions.push(position);
    }
    match names().zip(given).find(|&(_, given)| !given) {
        Some((name, _)) => lower.error(span, format!("this gives the field `{name}` no value")),
        None => Ok(positions),
    }
}
