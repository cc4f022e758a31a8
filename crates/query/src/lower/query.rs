//! From queries as written to queries of the IR.

use tockwise_ir::{Expr, Fold, Ltl, Measure, Part, Predicate, Quantity, Query, UnaryOp};

use super::condition::{Condition, Junction};
use super::quantifier::balanced;
use super::{Lowered, Lowerer, Reported, Value, all};
use crate::ast::{self, Expression, Kind, Path};
use crate::{Excerpt, buchi};

impl Lowerer<'_> {
    pub(crate) fn query(&mut self, query: &ast::Query, source: &Excerpt) -> Lowered<Query> {
        self.in_query = true;
        self.pure = Some("a query");
        Ok(match query {
            ast::Query::Path(path, predicate) => {
                let predicate = self.predicate(predicate)?;
                match path {
                    Path::Reachable => Query::Reachable(predicate),
                    Path::Invariant => Query::Invariant(predicate),
                    Path::PotentiallyAlways => Query::PotentiallyAlways(predicate),
                    Path::Inevitable => Query::Inevitable(predicate),
                    Path::Recurrent => Query::Recurrent(predicate),
                }
            }
            ast::Query::LeadsTo { trigger, deadline, response } => {
                let (trigger, response) = (self.predicate(trigger), self.predicate(response));
                match deadline {
                    Some(deadline) => Query::BoundedResponse(
                        trigger?,
                        self.time(deadline, "a deadline")?,
                        response?,
                    ),
                    None => Query::LeadsTo(trigger?, response?),
                }
            }
            ast::Query::Measure { direction, among, quantities } => {
                let among =
                    among.as_ref().map_or(Ok(Predicate::TRUE), |among| self.predicate(among));
                let quantities = all(quantities
                    .iter()
                    .map(|quantity| Ok((source.quote(quantity.span), self.quantity(quantity)?))));
                Query::Extremes(Measure {
                    direction: *direction,
                    among: among?,
                    quantities: quantities?,
                })
            }
            ast::Query::Ltl(formula) => self.ltl(formula)?,
            ast::Query::Countertrace(parts) => {
                Query::Countertrace(all(parts.iter().map(|part| self.part(part)))?)
            }
        })
    }

    fn part(&mut self, part: &ast::Part) -> Lowered<Part> {
        let state = part.state.as_ref().map(|state| self.untimed(state, "dc"));
        let length = part.length.as_ref();
        let length = length.map(|(relation, bound)| Ok((*relation, self.time(bound, "a length")?)));
        Ok(Part { state: state.transpose()?, length: length.transpose()? })
    }

    fn predicate(&mut self, expression: &Expression) -> Lowered<Predicate> {
        let value = self.value(expression)?;
        let condition = self.condition(value, expression.span)?;
        self.state_test(condition)
    }

    fn state_test(&mut self, condition: Condition) -> Lowered<Predicate> {
        Ok(match condition {
            Condition::Data(expr) => Predicate::Data(expr),
            Condition::Clock(constraint) => Predicate::Clock(*constraint),
            Condition::Deadlock => Predicate::Deadlock,
            Condition::Rate(rate) => return self.misplaced_rate(rate.span),
            Condition::Not(inner) => self.state_test(*inner)?.negated(),
            Condition::Junction(junction, parts) => {
                let parts = all(parts.into_iter().map(|part| self.state_test(part)))?;
                match junction {
                    Junction::And => Predicate::And(parts),
                    Junction::Or => Predicate::Or(parts),
                }
            }
        })
    }

    fn time(&mut self, expression: &Expression, what: &str) -> Lowered<i32> {
        match self.constant(expression)? {
            time @ 0.. => Ok(time),
            time => self
                .error(expression.span, format!("{what} cannot be negative, but this is {time}")),
        }
    }

    fn quantity(&mut self, expression: &Expression) -> Lowered<Quantity> {
        let sum = match self.value(expression).map(|value| self.read(value))? {
            Value::Clocks(sum) => sum,
            other => return self.number(other, expression.span).map(Quantity::Data),
        };
        match (&sum.plus[..], &sum.minus[..], sum.offset) {
            ([clock], [], Expr::Const(0)) if let Some(clock) = clock.as_fixed() => {
                Ok(Quantity::Clock(clock))
            }
            _ => {
                self.refuse(
                    expression.span,
                    "measuring a clock expression other than one fixed clock",
                );
                Err(Reported)
            }
        }
    }

    fn ltl(&mut self, expression: &Expression) -> Lowered<Query> {
        let formula = self.formula(expression)?;
        let automaton = buchi::refuting(&formula).map_err(|limit| {
            self.refuse(expression.span, limit);
            Reported
        })?;
        Ok(Query::Ltl(formula, automaton))
    }

    fn formula(&mut self, expression: &Expression) -> Lowered<Ltl> {
        if !expression.any(&|part| matches!(part.kind, Kind::Temporal(_))) {
            return self.atom(expression);
        }
        let (fold, mut parts) = match &expression.kind {
            Kind::Quantified(fold @ (Fold::All | Fold::Any), binder) => {
                let (ty, range) = self.domain(&binder.domain)?;
                (
                    *fold,
                    self.unroll(binder, &ty, range, |this| this.formula(&expression.operands[0]))?,
                )
            }
            Kind::And => (Fold::All, self.formulas(expression)?),
            Kind::Or | Kind::Imply => (Fold::Any, self.formulas(expression)?),
            Kind::Unary(UnaryOp::Not) => {
                return Ok(Ltl::Not(Box::new(self.formula(&expression.operands[0])?)));
            }
            Kind::Temporal(operator) => return Ok(operator.apply(self.formulas(expression)?)),
            _ => return self.atom(expression),
        };
        if parts.is_empty() {
            return Ok(Ltl::Atom(Expr::Const(i32::from(fold == Fold::All))));
        }
        let mut first = parts.remove(0);
        if expression.kind == Kind::Imply {
            first = Ltl::Not(Box::new(first));
        }
        let join = if fold == Fold::All { Ltl::And } else { Ltl::Or };
        balanced(first, parts, |left, right| Ok(join(Box::new([left, right]))))
    }

    fn formulas(&mut self, expression: &Expression) -> Lowered<Vec<Ltl>> {
        all(expression.operands.iter().map(|operand| self.formula(operand)))
    }

    fn atom(&mut self, expression: &Expression) -> Lowered<Ltl> {
        self.untimed(expression, "ltl").map(Ltl::Atom)
    }

    /// A predicate on the discrete state, which is all that a query of this `kind` can read.
    fn untimed(&mut self, expression: &Expression, kind: &str) -> Lowered<Expr> {
        match self.predicate(expression)? {
            Predicate::Data(expr) => Ok(expr),
            timed => {
                let deadlock = timed.any_atom(&|atom| *atom == Predicate::Deadlock);
                let what = if deadlock { "`deadlock`" } else { "a clock constraint" };
                self.refuse(expression.span, format!("{what} within `{kind}`"));
                Err(Reported)
            }
        }
    }
}
