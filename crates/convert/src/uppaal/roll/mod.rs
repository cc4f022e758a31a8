//! Folds copies of a piece of code back into one.
//!
//! A frontend makes a process for each argument of a template, and an edge for each value of a
//! `select`, and works out their constants. Here each copy is a *point*: its arguments and values.
//! Copies whose text differs only in numbers form a *class*. A class is written once, with each
//! number as an expression that gives it at each point, and with a condition that holds at just its
//! points. So the result is right whatever the copies are, and short where they are alike.

mod chain;
mod fit;
mod membership;
mod pattern;
mod tables;

use indexmap::IndexMap;
use tockwise_ir::Interval;

pub use chain::quantify;
use pattern::Pattern;
pub use pattern::hole;
pub use tables::Tables;

use crate::code::Code;

/// A parameter or a select.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub range: Interval,
}

/// A value for each axis.
pub type Point = Vec<i32>;

/// Copies with one skeleton, at different points.
pub struct Class<T> {
    /// What came with the first copy.
    pub tag: T,
    copies: Vec<(Point, Pattern)>,
}

/// Sorts copies into classes, in the order of their first members.
pub fn classes<T>(copies: impl IntoIterator<Item = (Point, String, T)>) -> Vec<Class<T>> {
    let (mut classes, mut repeats) = (IndexMap::new(), IndexMap::new());
    for (point, text, tag) in copies {
        let pattern = Pattern::new(&text);
        let skeleton = classes.entry(pattern.skeleton.clone());
        let repeat = repeats.entry((skeleton.index(), point.clone())).or_insert(0);
        let alike: &mut Vec<Class<T>> = skeleton.or_default();
        if *repeat == alike.len() {
            alike.push(Class { tag, copies: Vec::new() });
        }
        alike[*repeat].copies.push((point, pattern));
        *repeat += 1;
    }
    classes.into_values().flatten().collect()
}

impl<T> Class<T> {
    pub fn points(&self) -> Vec<&Point> {
        self.copies.iter().map(|(point, _)| point).collect()
    }

    /// All text that can be part of [`text`](Self::text), but for axes and tables.
    pub fn vocabulary(&self) -> String {
        let pattern = &self.copies[0].1;
        pattern.fill(|at| Code::atom(pattern.holes[at].names.join(" ")))
    }

    /// Leaves out of each point the coordinates that `keep` does not mark.
    pub fn project(&mut self, keep: &[bool]) {
        for (point, _) in &mut self.copies {
            let mut keep = keep.iter();
            point.retain(|_| keep.next() == Some(&true));
        }
    }

    /// The code that is each copy at its point.
    pub fn text(&self, axes: &[Axis], tables: &mut Tables) -> String {
        let patterns: Vec<_> = self.copies.iter().map(|(_, pattern)| pattern).collect();
        patterns[0].fill(|at| match pattern::common_names(&patterns, at)[..] {
            [name] => Code::atom(name),
            _ => {
                let samples: Vec<_> =
                    self.copies.iter().map(|(point, it)| (point, it.holes[at].value)).collect();
                fit::fit(axes, &samples, tables)
            }
        })
    }

    /// What holds at just its points. None if it has them all.
    pub fn condition(&self, axes: &[Axis], tables: &mut Tables) -> Option<Code> {
        membership::condition(axes, &self.points(), tables)
    }
}

/// Code of which there is only one copy.
pub fn settle(text: &str) -> String {
    let pattern = Pattern::new(text);
    pattern.fill(|at| match &pattern.holes[at].names[..] {
        [name] => Code::atom(name),
        _ => Code::number(pattern.holes[at].value),
    })
}

/// Each combination of values, the last axis changing fastest.
fn all_points(axes: &[Axis]) -> impl Iterator<Item = Point> {
    let count: u64 = axes.iter().map(|axis| axis.range.count()).product();
    (0..count).map(move |mut number| {
        let mut point = vec![0; axes.len()];
        for (value, axis) in point.iter_mut().zip(axes).rev() {
            *value = (i64::from(axis.range.low) + (number % axis.range.count()) as i64) as i32;
            number /= axis.range.count();
        }
        point
    })
}
