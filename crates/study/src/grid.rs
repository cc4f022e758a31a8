//! The constants of a study, and the combinations of their values that are tried.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use tockwise_ir::{Affine, Diagnostic, Span};
use tockwise_phase::Vocabulary;
use tockwise_query::ast::Expression;

use crate::study::unknown;

/// The most combinations, before `where` drops any.
const MOST_POINTS: usize = 10_000;

/// For each constant, the values that it takes.
pub(crate) type Choices = Vec<Vec<i32>>;

#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub names: Arc<[String]>,
    pub choices: Choices,
    /// What the combinations of `choices` have to meet.
    pub filter: Option<Expression>,
    /// Further combinations.
    pub added: Vec<Choices>,
    /// The constants that a caller has given one value.
    pub fixed: Vec<usize>,
}

/// A value for each constant.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub names: Arc<[String]>,
    pub values: Vec<i32>,
}

impl Grid {
    pub fn number(&self, name: &str, span: impl Into<Option<Span>>) -> Result<usize, Diagnostic> {
        let names = self.names.iter().map(String::as_str);
        let found = names.clone().position(|known| known == name);
        found.ok_or_else(|| unknown("constant", name, span, names))
    }

    pub fn fix(&mut self, name: &str, value: &str) -> Result<(), Diagnostic> {
        let constant = self.number(name, None)?;
        let value: i32 = value.parse().map_err(|_| {
            Diagnostic::error(None, format!("`{name}` takes a 32-bit integer, not `{value}`"))
        })?;
        self.added.retain(|choices| choices[constant].contains(&value));
        for choices in self.added.iter_mut().chain([&mut self.choices]) {
            choices[constant] = vec![value];
        }
        self.fixed.push(constant);
        Ok(())
    }

    /// At least one point, and none twice.
    pub fn points(&self) -> Result<Vec<Point>, Diagnostic> {
        let point = |values| Point { names: Arc::clone(&self.names), values };
        let own = combinations(&self.choices)?;
        let is_picked = own.len() == 1 && !self.fixed.is_empty();
        let filter = self.filter.as_ref().filter(|_| !is_picked);
        let mut all = IndexSet::<_, foldhash::fast::RandomState>::default();
        for values in own {
            if filter.map_or(Ok(true), |filter| point(values.clone()).meets(filter))? {
                all.insert(values);
            }
        }
        for choices in &self.added {
            all.extend(combinations(choices)?);
        }
        if all.is_empty() {
            let span = filter.map(|filter| filter.span);
            return Err(Diagnostic::error(span, "no point of the grid meets this"));
        }
        Ok(all.into_iter().map(point).collect())
    }
}

fn combinations(choices: &Choices) -> Result<Vec<Vec<i32>>, Diagnostic> {
    if choices.iter().map(Vec::len).fold(1, usize::saturating_mul) > MOST_POINTS {
        let message = format!("the grid has more points than the limit of {MOST_POINTS}");
        return Err(Diagnostic::error(None, message));
    }
    Ok(choices.iter().fold(vec![Vec::new()], |starts, values| {
        let longer = |start: &Vec<i32>| {
            Vec::from_iter(values.iter().map(|&value| [start.as_slice(), &[value]].concat()))
        };
        starts.iter().flat_map(longer).collect()
    }))
}

impl Point {
    /// The constants as names for numbers, except that those in `free` are parameters.
    pub fn vocabulary(&self, free: &[usize]) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for (constant, (name, &value)) in self.names.iter().zip(&self.values).enumerate() {
            let parameter = free.iter().position(|&it| it == constant).map(Affine::variable);
            vocabulary.add_parameter(name, parameter.unwrap_or(Affine::integer(value.into())));
        }
        vocabulary
    }

    pub fn meets(&self, condition: &Expression) -> Result<bool, Diagnostic> {
        Ok(self.vocabulary(&[]).assumption(condition)?.holds(&[]) == Some(true))
    }

    /// ` at k = 2, t = 3`, to end a sentence; nothing if there are no constants.
    pub fn suffix(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let leads = std::iter::once(" at").chain(std::iter::repeat(","));
            let mut pairs = leads.zip(self.names.iter().zip(&self.values));
            pairs.try_for_each(|(lead, (name, value))| write!(f, "{lead} {name} = {value}"))
        })
    }
}
