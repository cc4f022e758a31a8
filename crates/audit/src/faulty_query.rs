//! Whether evaluating a query in a state is invalid.

use tockwise_ir::{Expr, Fault, Quantity, Query, State};

use crate::{Interpreter, Limit, ltl};

impl Interpreter<'_> {
    pub(crate) fn fault_in_query(
        &self,
        state: &State,
        query: &Query,
    ) -> Result<Option<Fault>, Limit> {
        let fault_in = |predicate| Ok(self.holds(state, predicate)?.err());
        match query {
            Query::Reachable(p)
            | Query::Invariant(p)
            | Query::PotentiallyAlways(p)
            | Query::Inevitable(p)
            | Query::Recurrent(p)
            | Query::Progress(p) => fault_in(p),
            Query::Assertions | Query::Phases(_) => Ok(None),
            Query::Countertrace(parts) => {
                self.first_fault(state, parts.iter().filter_map(|part| part.state.as_ref()))
            }
            Query::LeadsTo(p, q)
            | Query::BoundedResponse(p, _, q)
            | Query::Never { reached: p, repeated: q } => match fault_in(p)? {
                None => fault_in(q),
                fault => Ok(fault),
            },
            Query::Ltl(formula, _) => self.first_fault(state, ltl::atoms(formula)),
            Query::Extremes(measure) => match self.holds(state, &measure.among)? {
                Ok(true) => {
                    let quantities = measure.quantities.iter();
                    let data = quantities.filter_map(|(_, quantity)| match quantity {
                        Quantity::Data(expr) => Some(expr),
                        Quantity::Clock(_) => None,
                    });
                    self.first_fault(state, data)
                }
                uncounted => Ok(uncounted.err()),
            },
        }
    }

    /// Evaluates `exprs` up to the first that is invalid.
    pub(crate) fn first_fault<'e>(
        &self,
        state: &State,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Option<Fault>, Limit> {
        for expr in exprs {
            if let Err(fault) = self.value(state, expr)? {
                return Ok(Some(fault));
            }
        }
        Ok(None)
    }
}
