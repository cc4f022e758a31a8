//! Says in few words which points of a grid are meant.

use indexmap::IndexSet;

use super::assignment;
use crate::report::Report;

impl Report {
    /// The values that a constant takes, in order of appearance.
    fn values_of(&self, constant: usize, points: impl Iterator<Item = usize>) -> IndexSet<i32> {
        points.map(|point| self.points[point].values[constant]).collect()
    }

    fn all_values_of(&self, constant: usize) -> IndexSet<i32> {
        self.values_of(constant, 0..self.points.len())
    }

    /// `k = 1, 2, 3; t = 2`
    pub(super) fn describe_grid(&self) -> String {
        const MOST_VALUES: usize = 8;
        let describe = |(constant, name)| {
            let values = self.all_values_of(constant);
            match (values.iter().min(), values.iter().max()) {
                (Some(low), Some(high)) if values.len() > MOST_VALUES => {
                    format!("{name} from {low} to {high}")
                }
                _ => format!(
                    "{name} = {}",
                    Vec::from_iter(values.iter().map(i32::to_string)).join(", ")
                ),
            }
        };
        Vec::from_iter(self.constants.iter().enumerate().map(describe)).join("; ")
    }

    /// Whether the constant with this name has several values.
    pub(super) fn varies(&self, name: &str) -> bool {
        let constant = self.constants.iter().position(|known| known == name);
        constant.is_some_and(|constant| self.all_values_of(constant).len() > 1)
    }

    /// `k = 2, t = 3`, with all constants.
    pub(super) fn describe_point(&self, point: usize) -> String {
        assignment(self.constants.iter().zip(self.points[point].values.iter().copied()))
    }

    /// `everywhere`, `k = 2` or `k = 2, t = 3 and 2 more`; nothing if the grid is one point.
    pub(super) fn describe_points(&self, points: &[usize]) -> String {
        if points.len() == self.points.len() {
            return if points.len() > 1 { "everywhere".to_owned() } else { String::new() };
        }
        let values = &self.points[points[0]].values;
        let varying = || (0..values.len()).filter(|&it| self.all_values_of(it).len() > 1);
        let is_shared = |&it: &usize| self.values_of(it, points.iter().copied()).len() == 1;
        let shared: Vec<_> = varying().filter(is_shared).collect();
        let alike = self
            .points
            .iter()
            .filter(|point| shared.iter().all(|&it| point.values[it] == values[it]));
        let pair = |constant: usize| (&self.constants[constant], values[constant]);
        match alike.count() == points.len() {
            true => assignment(shared.iter().copied().map(pair)),
            false => format!("{} and {} more", assignment(varying().map(pair)), points.len() - 1),
        }
    }
}
