//! Linear constraints over the rationals, and what an engine needs of a solver for them.

use std::time::Duration;

use crate::{Formula, Relation, Sort, Time};

/// The sum of `coefficient * variable` over the terms stands in `relation` to `bound`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    /// Each a coefficient and the number of a variable, which may come more than once.
    pub terms: Vec<(i64, usize)>,
    /// The comparison.
    pub relation: Relation,
    /// The right-hand side.
    pub bound: i64,
}

/// What a solver makes of some constraints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solution {
    /// A value for each variable that meets them all.
    Found(Vec<Time>),
    /// There is none.
    Impossible,
    /// It gave up, for this reason.
    Unknown(String),
}

/// Decides linear constraints exactly. Any thread may call it.
pub trait LinearSolver: std::fmt::Debug + Send + Sync {
    /// Solves for the variables `0..variables`, taking about `timeout` at most.
    fn solve(&self, variables: usize, constraints: &[Linear], timeout: Duration) -> Solution;

    /// Solves `formula` for variables of these sorts, taking about `timeout` at most.
    fn satisfy(&self, sorts: &[Sort], formula: &Formula, timeout: Duration) -> Solution;
}
