//! Slots and clocks as TChecker's variables: arrays of one dimension whose elements are all alike.
//!
//! The elements of an array or of one field of an array of records are a variable if they have the
//! same range and the same initial value. Otherwise each is a variable of its own.

use std::collections::BTreeMap;

use tockwise_ir::{Id, Place};

use crate::flatten::{build, walk};

pub struct Variable<I> {
    pub name: String,
    pub elements: Vec<I>,
}

pub struct Layout<I> {
    pub variables: Vec<Variable<I>>,
    /// For each id, its variable and its position there.
    homes: BTreeMap<I, (usize, usize)>,
}

/// How a place selects within one variable.
pub struct Selection {
    /// The position at which each index is least.
    pub start: i32,
    /// What each index adds to the position.
    pub strides: Vec<i32>,
    /// Whether every index that is invalid gives a position outside the variable.
    pub is_checked: bool,
}

impl<I: Id> Layout<I> {
    /// Each item is an id, its full name, and what has to be the same throughout an array.
    pub fn new<'a, K: PartialEq>(items: impl Iterator<Item = (I, &'a str, K)>) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (id, name, kind) in items {
            groups
                .entry((stem(name), (!name.contains('[')).then_some(id)))
                .or_default()
                .push((id, name, kind));
        }
        let mut variables = Vec::new();
        for ((name, _), group) in groups {
            if group.iter().all(|it| it.2 == group[0].2) {
                variables.push(Variable { name, elements: group.iter().map(|it| it.0).collect() });
            } else {
                variables.extend(
                    group.iter().map(|it| Variable { name: it.1.to_owned(), elements: vec![it.0] }),
                );
            }
        }
        variables.sort_by_key(|variable| variable.elements[0]);
        let homes = variables.iter().enumerate().flat_map(|(variable, it)| {
            it.elements.iter().enumerate().map(move |(position, &id)| (id, (variable, position)))
        });
        Self { homes: homes.collect(), variables }
    }

    /// The number of the variable of `id`, and its position there.
    pub fn home(&self, id: I) -> (usize, usize) {
        self.homes[&id]
    }

    /// None if `place` can name elements of several variables, or of none.
    pub fn selection(&self, place: &Place<I>) -> Option<Selection> {
        let first = build::base(place);
        let &(variable, start) = self.homes.get(&first)?;
        let position = |id| self.homes.get(&id).filter(|it| it.0 == variable).map(|it| it.1 as i32);
        let (mut strides, mut expected) = (Vec::new(), vec![start as i32]);
        for index in &place.indices {
            let count = index.range.count() as i32;
            let next = if count > 1 {
                position(first.plus(index.stride as usize))? - start as i32
            } else {
                1
            };
            expected = expected
                .iter()
                .flat_map(|at| (0..count).map(move |step| at + step * next))
                .collect();
            strides.push(next);
        }
        let is_checked =
            strides == [1] && expected.len() == self.variables[variable].elements.len();
        let is_regular =
            walk::reach(place).into_iter().map(position).eq(expected.into_iter().map(Some));
        is_regular.then_some(Selection { start: start as i32, strides, is_checked })
    }
}

/// `Gate.queue[2].id` without its indices.
fn stem(name: &str) -> String {
    name.split('[').map(|part| part.split_once(']').map_or(part, |it| it.1)).collect()
}
