//! Linear arithmetic over the parameters of a network, or over its observables.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Interval, Relation, Span, Time};

/// A parameter or an observable: a variable that is no part of the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FreeVariable {
    /// Its name.
    pub name: String,
    /// Its values.
    pub sort: Sort,
    /// Its declaration.
    pub span: Span,
}

/// The values of a [`FreeVariable`], all of which are numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    /// 0 for false and 1 for true.
    Bool,
    /// The index of one of these names.
    Named(Arc<[String]>),
    /// The integers, or those of a range.
    Int(Option<Interval>),
    /// The reals.
    Real,
}

/// A constant plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Affine {
    /// The factor of each variable that occurs, by its index; never 0.
    pub factors: BTreeMap<usize, Time>,
    /// The rest.
    pub constant: Time,
}

/// A condition on free variables of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// The term stands in this relation to 0.
    Compare(Affine, Relation),
    /// The opposite.
    Not(Box<Formula>),
    /// All hold.
    And(Vec<Formula>),
    /// At least one holds.
    Or(Vec<Formula>),
}

impl Formula {
    /// Holds everywhere.
    pub const TRUE: Self = Self::And(Vec::new());
    /// Holds nowhere.
    pub const FALSE: Self = Self::Or(Vec::new());
}

impl Default for Formula {
    fn default() -> Self {
        Self::TRUE
    }
}

/// A set of values of the parameters, as a union of conjunctions of terms compared with 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(pub Vec<Vec<(Affine, Relation)>>);
