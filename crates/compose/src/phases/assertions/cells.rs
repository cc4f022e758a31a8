//! The values of one observable, split at the constants that it is compared with.

use std::collections::BTreeSet;

use num_traits::{CheckedAdd, CheckedDiv};
use tockwise_ir::{Affine, Formula, Interval, Relation, Sort, Time};

/// Values that no comparison of the observable with a constant tells apart.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// A simple one of them.
    pub(super) value: Time,
    /// The constants just below and above it, unless it is one itself.
    between: Option<[Option<Time>; 2]>,
}

impl Cell {
    /// That `observable` lies in it.
    pub(super) fn formula(&self, observable: usize) -> Formula {
        let compare = |constant: Time, relation| {
            let term = Affine { constant: -constant, ..Affine::variable(observable) };
            Formula::Compare(term, relation)
        };
        match self.between {
            None => compare(self.value, Relation::Equal),
            Some([low, high]) => {
                let low = low.map(|low| compare(low, Relation::Greater));
                Formula::all(low.into_iter().chain(high.map(|high| compare(high, Relation::Less))))
            }
        }
    }
}

/// The values of a sort that has only finitely many.
pub fn finite_range(sort: &Sort) -> Option<Interval> {
    match sort {
        Sort::Bool => Some(Interval::BOOL),
        Sort::Named(names) => Some(Interval::new(0, names.len() as i32 - 1)),
        Sort::Int(range) => *range,
        Sort::Real => None,
    }
}

/// A value of `sort` from each class that comparisons with `constants` tell apart, rising. `None` if
/// the numbers are too large.
pub fn representatives(sort: &Sort, constants: BTreeSet<Time>) -> Option<Vec<Time>> {
    Some(split(sort, constants)?.into_iter().map(|cell| cell.value).collect())
}

/// The cells that have a value of `sort`, rising. `None` if the numbers are too large.
pub(super) fn split(sort: &Sort, mut constants: BTreeSet<Time>) -> Option<Vec<Cell>> {
    let whole = |number: i32| Time::from(i128::from(number));
    let range = finite_range(sort);
    match (sort, range) {
        (Sort::Named(_), Some(range)) => constants.extend((range.low..=range.high).map(whole)),
        (_, Some(range)) => constants.extend([range.low, range.high].map(whole)),
        (_, None) => {}
    }
    let mut cells = Vec::new();
    let mut low = None;
    for high in constants.into_iter().map(Some).chain([None]) {
        cells.push(Cell { value: simple_between(low, high)?, between: Some([low, high]) });
        cells.extend(high.map(|value| Cell { value, between: None }));
        low = high;
    }
    cells.retain(|Cell { value, .. }| {
        (*sort == Sort::Real || value.is_integer())
            && range.is_none_or(|range| (whole(range.low)..=whole(range.high)).contains(value))
    });
    Some(cells)
}

/// A number strictly between the two; a whole one, if there is any.
fn simple_between(low: Option<Time>, high: Option<Time>) -> Option<Time> {
    let whole = match (low, high) {
        (Some(low), _) if low >= Time::ZERO => low.floor().checked_add(&Time::ONE)?,
        (_, Some(high)) if high <= Time::ZERO => high.ceil().checked_add(&-Time::ONE)?,
        _ => Time::ZERO,
    };
    match low.zip(high) {
        Some((low, high)) if whole <= low || whole >= high => {
            low.checked_add(&high)?.checked_div(&Time::from(2))
        }
        _ => Some(whole),
    }
}
