//! Finds out, without a solver, that a formula plainly never holds.
//!
//! The numbers that a variable is compared with cut its values into points and open stretches. The
//! search picks one such cell for each variable in turn, and judges comparisons by interval
//! arithmetic. So its cost follows the formula, never the number of values of a variable.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, Signed, Zero};
use tockwise_ir::{Affine, Formula, FreeVariable, Network, Relation, Sort, Time};

/// The comparisons that one search may judge before it gives up.
const EFFORT: usize = 20_000;

/// False only if no values of the variables satisfy `formula`.
pub fn may_hold(variables: &[FreeVariable], formula: &Formula) -> bool {
    Search::new(variables, formula, |_| true).may_hold(0)
}

/// False only if no values of the parameters that meet the assumption make `0 ~ bound` true.
pub fn zero_may_be(relation: Relation, bound: &Affine, network: &Network) -> bool {
    let test = Formula::compare(bound.clone(), relation.mirrored());
    test.as_truth().unwrap_or_else(|| {
        let formula = Formula::all([test, network.assumption.clone()]);
        Search::new(&network.parameters, &formula, |index| bound.factors.contains_key(&index))
            .may_hold(0)
    })
}

/// One number if the ends are equal, else those strictly between them. `None` is no end.
#[derive(Clone, Copy, Default)]
struct Cell {
    low: Option<Time>,
    high: Option<Time>,
}

impl Cell {
    fn point(value: Time) -> Self {
        Self { low: Some(value), high: Some(value) }
    }

    fn as_point(self) -> Option<Time> {
        self.low.filter(|_| self.low == self.high)
    }

    /// `self + factor * other`. An end that overflows is given up.
    fn plus(self, factor: &Time, other: Self) -> Self {
        let (low, high) =
            if factor.is_negative() { (other.high, other.low) } else { (other.low, other.high) };
        let add =
            |sum: Option<Time>, end: Option<Time>| sum?.checked_add(&factor.checked_mul(&end?)?);
        Self { low: add(self.low, low), high: add(self.high, high) }
    }

    /// Whether all its numbers stand in `relation` to 0, or none does.
    fn relates(self, relation: Relation) -> Option<bool> {
        let sign = match self.as_point() {
            Some(value) => value.numer().signum(),
            None if self.low.is_some_and(|low| !low.is_negative()) => 1,
            None if self.high.is_some_and(|high| !high.is_positive()) => -1,
            None => return None,
        };
        Some(relation.relates(sign, 0))
    }

    fn has_value_of(self, sort: &Sort) -> bool {
        let (least, greatest) = match sort {
            Sort::Real => return true,
            Sort::Int(None) => (i128::MIN, i128::MAX),
            Sort::Int(Some(range)) => (range.low.into(), range.high.into()),
            Sort::Bool => (0, 1),
            Sort::Named(values) => (0, values.len() as i128 - 1),
        };
        if let Some(value) = self.as_point() {
            return value.is_integer() && (least..=greatest).contains(value.numer());
        }
        let first = self.low.map_or(least, |low| least.max(low.floor().numer() + 1));
        first <= self.high.map_or(greatest, |high| greatest.min(high.ceil().numer() - 1))
    }
}

struct Search<'a> {
    formula: &'a Formula,
    /// Each variable to be tried, with its cells.
    choices: Vec<(usize, Vec<Cell>)>,
    chosen: BTreeMap<usize, Cell>,
    effort: usize,
}

impl<'a> Search<'a> {
    fn new(
        variables: &[FreeVariable],
        formula: &'a Formula,
        tried: impl Fn(usize) -> bool,
    ) -> Self {
        let mut cuts: BTreeMap<usize, BTreeSet<Time>> = BTreeMap::new();
        formula.for_each_comparison(&mut |term, _| {
            for (&index, factor) in term.factors.iter().filter(|(index, _)| tried(**index)) {
                let root =
                    if term.factors.len() == 1 { term.constant.checked_div(factor) } else { None };
                cuts.entry(index).or_default().insert(-root.unwrap_or_else(Time::zero));
            }
        });
        let choices =
            cuts.into_iter().map(|(index, cuts)| (index, cells(&cuts, &variables[index].sort)));
        Self { formula, choices: choices.collect(), chosen: BTreeMap::new(), effort: 0 }
    }

    fn may_hold(&mut self, depth: usize) -> bool {
        if let Some(truth) = self.judge(self.formula) {
            return truth;
        }
        if depth == self.choices.len() || self.effort > EFFORT {
            return true;
        }
        let variable = self.choices[depth].0;
        let found = (0..self.choices[depth].1.len()).any(|cell| {
            self.chosen.insert(variable, self.choices[depth].1[cell]);
            self.effort > EFFORT || self.may_hold(depth + 1)
        });
        self.chosen.remove(&variable);
        found
    }

    /// The truth of `formula`, if that is the same throughout the chosen cells.
    fn judge(&mut self, formula: &Formula) -> Option<bool> {
        match formula {
            Formula::Compare(term, relation) => {
                self.effort += term.factors.len();
                let cell = |index| self.chosen.get(index).copied().unwrap_or_default();
                let add = |sum: Cell, (index, factor)| sum.plus(factor, cell(index));
                term.factors.iter().fold(Cell::point(term.constant), add).relates(*relation)
            }
            Formula::Not(inner) => self.judge(inner).map(|truth| !truth),
            Formula::And(parts) | Formula::Or(parts) => {
                let decisive = matches!(formula, Formula::Or(_));
                let mut truth = Some(!decisive);
                for part in parts {
                    match self.judge(part) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => truth = None,
                    }
                }
                truth
            }
        }
    }
}

fn cells(cuts: &BTreeSet<Time>, sort: &Sort) -> Vec<Cell> {
    let ends = cuts.iter().copied().map(Some);
    let lows = std::iter::once(None).chain(ends.clone());
    let stretches = lows.zip(ends.chain([None])).map(|(low, high)| Cell { low, high });
    let points = cuts.iter().copied().map(Cell::point);
    stretches.chain(points).filter(|cell| cell.has_value_of(sort)).collect()
}
