//! What the names in the expressions of a model stand for.

use foldhash::HashMap;
use tockwise_ir::{Affine, Diagnostic, FreeVariable, Sort, Time};
use tockwise_query::ast::{self, Name};
use tockwise_query::did_you_mean;

use crate::{Countertrace, Part};

/// A value, or the first fault in its text.
pub type Lowered<T> = Result<T, Diagnostic>;

/// The observables and parameters that linear expressions may name.
#[derive(Debug, Default)]
pub struct Vocabulary {
    pub(crate) observables: Vec<FreeVariable>,
    pub(crate) variables: HashMap<String, Variable>,
    /// For each name in an enumeration, the observables that have that value, and its number there.
    pub(crate) values: HashMap<String, Vec<(usize, usize)>>,
}

#[derive(Debug)]
pub(crate) enum Variable {
    Observable(usize),
    /// A parameter of the network, or the number that it was set to.
    Parameter(Affine),
}

impl Vocabulary {
    /// Has `name` stand for a term over the parameters, which may be just a number.
    pub fn add_parameter(&mut self, name: &str, term: Affine) {
        self.variables.insert(name.to_owned(), Variable::Parameter(term));
    }

    /// Declares the next observable, and the names of its values.
    pub fn add_observable(&mut self, observable: FreeVariable) {
        let index = self.observables.len();
        if let Sort::Named(values) = &observable.sort {
            for (number, value) in values.iter().enumerate() {
                self.values.entry(value.clone()).or_default().push((index, number));
            }
        }
        self.variables.insert(observable.name.clone(), Variable::Observable(index));
        self.observables.push(observable);
    }

    /// The number of `value` in the enumeration of an observable.
    pub(crate) fn value_of(&self, observable: usize, value: &str) -> Option<usize> {
        let mut owners = self.values.get(value)?.iter();
        owners.find(|(owner, _)| *owner == observable).map(|&(_, number)| number)
    }

    /// The parameters that were set to a number, by name.
    pub fn constants(&self) -> Vec<(String, Time)> {
        let constant = |(name, variable): (&String, &Variable)| match variable {
            Variable::Parameter(term) => Some((name.clone(), term.as_constant()?)),
            Variable::Observable(_) => None,
        };
        let mut constants: Vec<_> = self.variables.iter().filter_map(constant).collect();
        constants.sort();
        constants
    }

    pub(crate) fn undeclared(&self, name: &Name) -> Diagnostic {
        let help = match name.text.as_str() {
            "len" => Some("a length is bounded outside the brackets: `[S] && len > 2`".to_owned()),
            "w" => Some("`w` stands only alone, at the upper end of an interval".to_owned()),
            text => {
                let known = self.variables.keys().chain(self.values.keys());
                did_you_mean(text, known.map(String::as_str))
            }
        };
        Diagnostic::error(name.span, format!("`{}` is not declared", name.text)).with_help(help)
    }

    /// The meaning of a sequence of parts.
    pub fn countertrace(&self, parts: &[ast::Part]) -> Lowered<Countertrace> {
        let part = |part: &ast::Part| {
            let state = part.state.as_ref().map(|state| self.assertion(state)).transpose()?;
            let length = match &part.length {
                Some((relation, bound)) => Some((*relation, self.bound(bound)?)),
                None => None,
            };
            Ok(Part { state, length, span: part.span })
        };
        Ok(Countertrace(parts.iter().map(part).collect::<Lowered<_>>()?))
    }
}
