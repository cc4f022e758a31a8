//! What is known about a query once an engine has stopped.

use std::time::Duration;

/// The outcome of one query, with evidence of type `E`: a `Trace` before its audit, a `Run` after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer<E> {
    /// The outcome.
    pub verdict: Verdict,
    /// A witness, a counterexample, or the way to a fault.
    pub evidence: Option<E>,
    /// Further evidence that the verdict rests on, each with the query that it settles. It is
    /// audited and not shown: a run that attains a bound, say.
    pub support: Vec<(crate::Query, E)>,
    /// For `sup` and `inf`, one for each quantity. Under `Unknown`, safe but perhaps not tight.
    pub extremes: Vec<Extreme>,
    /// What the user should know besides, a sentence each.
    pub warnings: Vec<String>,
    /// The work done up to the answer. Queries that share an exploration share its counts.
    pub statistics: Statistics,
    /// What a [`FaultKind::Outgrown`](crate::FaultKind::Outgrown) asked for, if that cut the search
    /// short. The query should be asked again of a larger network.
    pub outgrown: Option<u32>,
    /// What there is to say of parameters, behaviours and the processes that a proof needs.
    pub findings: crate::Findings,
}

impl<E> Answer<E> {
    /// A verdict and nothing else.
    pub fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            evidence: None,
            support: Vec::new(),
            extremes: Vec::new(),
            warnings: Vec::new(),
            statistics: Statistics::default(),
            outgrown: None,
            findings: crate::Findings::default(),
        }
    }
}

/// The outcome of a query. The first two are exact claims; the others carry their reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds, or its bounds were found.
    Satisfied,
    /// It does not hold.
    Violated,
    /// It was not settled.
    Unknown(String),
    /// Tockwise does not answer such a query, or none on such a model.
    Unsupported(String),
    /// The query or the model is invalid, or Tockwise caught itself in a mistake.
    Error(String),
}

impl Verdict {
    /// The verdict when Tockwise catches itself in a mistake.
    pub fn internal_error(what: &str) -> Self {
        Self::Error(format!("internal error: {what}"))
    }
}

/// The result of `sup` or `inf` for one quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// No state counts.
    Empty,
    /// There is no bound or, under `Unknown`, none is known.
    Unbounded,
    /// The tightest bound: `<= 125`, say.
    Bound(crate::Relation, i64),
}

/// How much work a search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Distinct combinations of locations and values reached.
    pub discrete_states: u64,
    /// Symbolic states kept, none of which includes another.
    pub stored_states: u64,
    /// Symbolic states whose successors were computed.
    pub explored_states: u64,
    /// Wall-clock time.
    pub elapsed: Duration,
}
