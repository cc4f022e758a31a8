//! Constant arrays, for numbers that follow no formula.

use std::collections::HashMap;

use indexmap::IndexMap;
use tockwise_ir::Interval;

use super::{Axis, Point, all_points};
use crate::code::Code;
use crate::uppaal::plan::Shape;

/// One name for each table is made from the stem and a number, so the stem must begin no other name.
pub struct Tables {
    stem: String,
    /// Constant arrays of the model that nothing hides: the name, the indices and the values.
    own: Vec<(String, Interval, Vec<i32>)>,
    /// Those to declare, with their names.
    pub added: IndexMap<(Shape, Vec<i32>), String>,
}

impl Tables {
    pub fn new(stem: String, own: Vec<(String, Interval, Vec<i32>)>) -> Self {
        Self { stem, own, added: IndexMap::new() }
    }

    /// Whether a table has this name, or may get it.
    pub fn uses(&self, name: &str) -> bool {
        name.starts_with(&self.stem) || self.own.iter().any(|(own, ..)| own == name)
    }

    /// The model's own array that has these values at these indices.
    pub(super) fn known(&self, axis: &Axis, values: &[(i32, i32)]) -> Option<Code> {
        let (name, ..) = self.own.iter().find(|(_, range, own)| {
            let has = |&(at, value): &(i32, i32)| own[at.abs_diff(range.low) as usize] == value;
            range.contains(axis.range.low)
                && range.contains(axis.range.high)
                && values.iter().all(has)
        })?;
        Some(Code::atom(format!("{name}[{}]", axis.name)))
    }

    /// An array over `axes` that has `values`, and `filler` at all other points.
    pub(super) fn add(&mut self, axes: &[Axis], values: &HashMap<Point, i32>, filler: i32) -> Code {
        let shape =
            axes.iter().rfold(Shape::Int(Interval::ALL), |it, axis| Shape::array(axis.range, it));
        let values = all_points(axes).map(|point| *values.get(&point).unwrap_or(&filler));
        let next = format!("{}{}", self.stem, self.added.len() + 1);
        let name = self.added.entry((shape, values.collect())).or_insert(next);
        Code::atom(axes.iter().fold(name.clone(), |text, axis| format!("{text}[{}]", axis.name)))
    }
}
