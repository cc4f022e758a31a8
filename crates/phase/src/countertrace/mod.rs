//! Countertraces, and the automata of the behaviours that match one and of those that do not.

mod chain;
mod complement;
mod tracking;

use tockwise_ir::{Affine, Formula, Network, Relation, Span};

use crate::TooLarge;
use crate::automaton::{Automaton, Limit, is_upper};
use crate::plain::{may_hold, zero_may_be};

/// A behaviour *matches* if some interval from time 0 can be chopped into these parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Countertrace(pub Vec<Part>);

/// One interval of a [`Countertrace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What the observables meet throughout; it is then not a point. With none it may be anything.
    pub state: Option<Formula>,
    /// A bound on its length over the parameters. The relation is not `Equal`.
    pub length: Option<(Relation, Affine)>,
    /// Its text.
    pub span: Span,
}

impl Part {
    /// `true`
    pub fn anything(span: Span) -> Self {
        Self { state: None, length: None, span }
    }

    /// `[state]`
    pub fn throughout(state: Formula, span: Span) -> Self {
        Self { state: Some(state), length: None, span }
    }

    /// Its bound, on `clock` or else on the length 0.
    fn limit(&self, clock: Option<usize>) -> Option<Limit> {
        let (relation, bound) = self.length.clone()?;
        Some(Limit { clock, relation, bound, span: self.span })
    }

    fn has_upper_bound(&self) -> bool {
        self.length.as_ref().is_some_and(|(relation, _)| is_upper(*relation))
    }

    /// Whether every long enough interval is one.
    fn is_open_ended(&self) -> bool {
        self.state.is_none() && !self.has_upper_bound()
    }

    /// What the parameters must meet for an interval to be short enough, if it has an upper bound.
    fn room(&self) -> Option<Limit> {
        let limit = self.limit(None).filter(|_| self.has_upper_bound())?;
        Some(if self.state.is_some() { Limit { relation: Relation::Less, ..limit } } else { limit })
    }
}

impl Limit {
    /// Whether this condition on the parameters may hold.
    fn may_hold(&self, network: &Network) -> bool {
        zero_may_be(self.relation, &self.bound, network)
    }

    fn with(&self, relation: Relation) -> Self {
        Self { relation, ..self.clone() }
    }

    fn negated(&self) -> Self {
        self.with(self.relation.negated().expect("a length is never bounded by `==`"))
    }
}

impl Countertrace {
    /// The automaton of the behaviours that match, with about one phase for each part.
    ///
    /// It is exact for all values of the parameters that meet the assumption of `network`.
    pub fn matching(&self, network: &Network) -> Automaton {
        chain::build(self.essential(), network)
    }

    /// The automaton of the behaviours that do not match, as exact as [`Self::matching`].
    pub fn avoiding(&self, network: &Network) -> Result<Automaton, TooLarge> {
        if self.0.len() > tockwise_query::limits::COUNTERTRACE_PARTS {
            return Err(TooLarge::Parts);
        }
        complement::build(self.essential(), network)
    }

    /// A part that plainly no interval is like, so that nothing matches.
    pub fn impossible_part(&self, network: &Network) -> Option<&Part> {
        self.0.iter().find(|part| {
            part.state.as_ref().is_some_and(|state| !may_hold(&network.observables, state))
                || part.room().is_some_and(|room| !room.may_hold(network))
        })
    }

    /// Without the last parts that follow any match of the others, since time diverges.
    fn essential(&self) -> &[Part] {
        let last = self.0.iter().rposition(|part| !part.is_open_ended());
        &self.0[..last.map_or(0, |last| last + 1)]
    }
}
