//! Guards, invariants and the channels of edges.

use tockwise_ir::{
    ChannelId, Conjunct, Diagnostic, Expr, Guard, Place, Rate, Relation, Span, Test, UnaryOp,
};

use super::condition::{Condition, Junction, is_plain};
use super::inspect::{is_harmless, weight};
use super::{Lowered, Lowerer, Object, Value, all};
use crate::Excerpt;
use crate::ast::{Expression, Kind};
use crate::types::Type;

/// What a convex condition is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It enables an edge.
    Guard,
    /// It holds in a location.
    Invariant,
}

impl Role {
    fn noun(self) -> &'static str {
        match self {
            Self::Guard => "a guard",
            Self::Invariant => "an invariant",
        }
    }
}

/// A lowered guard or invariant.
#[derive(Debug, Default)]
pub struct Constraints {
    /// What must hold.
    pub conjuncts: Guard,
    /// How fast clocks run.
    pub rates: Vec<Rate>,
}

impl Constraints {
    /// Whether it is false in every state, with no invalid evaluation on the way.
    pub fn never_hold(&self) -> bool {
        let harmless = |conjunct: &&Conjunct| {
            conjunct.when.as_ref().is_none_or(is_harmless)
                && match &conjunct.test {
                    Test::Data(expr) => is_harmless(expr),
                    Test::Clock(constraint) => is_plain(constraint),
                }
        };
        self.conjuncts.iter().take_while(harmless).any(is_false)
    }
}

fn is_false(conjunct: &Conjunct) -> bool {
    conjunct.when.is_none() && conjunct.test == Test::Data(Expr::Const(0))
}

/// One operand of the outermost `&&`, whose text all its conjuncts share.
struct Clause<'a> {
    role: Role,
    text: String,
    span: Span,
    into: &'a mut Constraints,
}

impl Lowerer<'_> {
    /// Lowers the conjunction of `parts`, which were read from `source`.
    pub fn constraints(
        &mut self,
        parts: &[Expression],
        source: &Excerpt,
        role: Role,
    ) -> Lowered<Constraints> {
        let mut constraints = Constraints::default();
        let clauses = parts.iter().flat_map(|part| match part.kind {
            Kind::And => &part.operands[..],
            _ => std::slice::from_ref(part),
        });
        all(clauses.map(|clause| {
            let span = clause.span;
            let value = self.purely(role.noun(), |this| this.value(clause))?;
            let condition = self.condition(value, span)?;
            self.split(
                condition,
                true,
                None,
                &mut Clause { role, text: source.quote(span), span, into: &mut constraints },
            )
        }))?;
        if let Some(last) = constraints.conjuncts.iter().position(is_false) {
            constraints.conjuncts.truncate(last + 1);
        }
        Ok(constraints)
    }

    /// Adds the conjuncts that make `condition` equal to `wanted`, wherever `when` is true.
    fn split(
        &mut self,
        condition: Condition,
        wanted: bool,
        when: Option<&Expr>,
        clause: &mut Clause,
    ) -> Lowered<()> {
        let span = clause.span;
        self.spend(when.map_or(0, weight) + clause.text.len() as u64 / 32, span)?;
        let test = match condition {
            Condition::Not(inner) => return self.split(*inner, !wanted, when, clause),
            Condition::Junction(junction, parts) if (junction == Junction::And) == wanted => {
                return parts
                    .into_iter()
                    .try_for_each(|part| self.split(part, wanted, when, clause));
            }
            Condition::Junction(_, parts) => {
                return self.split_alternatives(parts, wanted, when, clause);
            }
            Condition::Data(expr) => match polarised(expr, wanted, span) {
                Expr::Const(1) => return Ok(()),
                expr => Test::Data(expr),
            },
            Condition::Clock(mut constraint) => {
                constraint.relation = self.relation(constraint.relation, wanted, clause)?;
                Test::Clock(*constraint)
            }
            Condition::Rate(mut rate) if wanted && clause.role == Role::Invariant => {
                if let Some(when) = when {
                    rate.value =
                        Expr::Conditional(Box::new([when.clone(), rate.value, Expr::Const(1)]));
                }
                clause.into.rates.push(*rate);
                return Ok(());
            }
            Condition::Rate(_) | Condition::Deadlock => return self.misplaced_rate(span),
        };
        clause.into.conjuncts.push(Conjunct {
            when: when.cloned(),
            test,
            text: clause.text.clone(),
            span,
        });
        Ok(())
    }

    pub(super) fn misplaced_rate<T>(&mut self, span: Span) -> Lowered<T> {
        self.error(span, "a clock rate can only be required by an invariant")
    }

    /// Of alternatives, one may have clocks. It is required when all the others fail.
    fn split_alternatives(
        &mut self,
        parts: Vec<Condition>,
        wanted: bool,
        when: Option<&Expr>,
        clause: &mut Clause,
    ) -> Lowered<()> {
        let mut when = when.cloned();
        let mut timed = Vec::new();
        for part in parts {
            let Condition::Data(expr) = part else {
                timed.push(part);
                continue;
            };
            let fails = polarised(expr, !wanted, clause.span);
            when = Some(match when {
                Some(earlier) => Junction::And.join(earlier, fails),
                None => fails,
            });
        }
        if timed.len() > 1 {
            return self.not_convex("a disjunction of clock constraints", clause);
        }
        timed.into_iter().try_for_each(|part| self.split(part, wanted, when.as_ref(), clause))
    }

    fn relation(&mut self, relation: Relation, wanted: bool, clause: &Clause) -> Lowered<Relation> {
        Ok(match (relation, wanted) {
            (Relation::Equal, false) => return self.not_convex("`!=` on clocks", clause),
            (Relation::Equal, true) if clause.role == Role::Invariant => {
                return self
                    .error(clause.span, "an invariant cannot have `==` on clocks; use `<=`");
            }
            (_, true) => relation,
            (Relation::Less, _) => Relation::GreaterOrEqual,
            (Relation::LessOrEqual, _) => Relation::Greater,
            (Relation::Greater, _) => Relation::LessOrEqual,
            (Relation::GreaterOrEqual, _) => Relation::Less,
        })
    }

    fn not_convex<T>(&mut self, what: &str, clause: &Clause) -> Lowered<T> {
        let error =
            Diagnostic::error(clause.span, format!("{} cannot have {what}", clause.role.noun()));
        let help =
            (clause.role == Role::Guard).then(|| "use one edge for each alternative".to_owned());
        Err(self.report(error.with_help(help)))
    }

    /// The channels that the synchronisation `expression`, read from `source`, can use, each with
    /// what chooses it. There are several where it has `c ? a : b`.
    pub fn channels(
        &mut self,
        expression: &Expression,
        source: &Excerpt,
    ) -> Lowered<Vec<(Guard, Place<ChannelId>)>> {
        let span = expression.span;
        let cases = self.purely("a synchronisation", |this| this.cases(expression, source))?;
        all(cases.into_iter().map(|(chosen, value)| match value {
            Value::Object(object @ Object { ty: Type::Channel { .. }, .. }) => {
                match object.channel_place() {
                    Some(channel) => Ok((chosen, channel)),
                    None => self.error(span, "this does not name a channel directly"),
                }
            }
            other => self.mismatch("a channel", other, span),
        }))
    }

    fn cases(&mut self, expression: &Expression, source: &Excerpt) -> Lowered<Vec<(Guard, Value)>> {
        let (operands, span) = (&expression.operands, expression.span);
        match expression.kind {
            Kind::Conditional => {
                let (test, span) = (self.boolean(&operands[0])?, operands[0].span);
                let text = source.quote(span);
                let mut cases = Vec::new();
                for (wanted, text, branch) in [
                    (true, text.clone(), &operands[1]),
                    (false, format!("!({text})"), &operands[2]),
                ] {
                    let test = Test::Data(polarised(test.clone(), wanted, span));
                    let conjunct = Conjunct { when: None, test, text, span };
                    for (mut chosen, value) in self.cases(branch, source)? {
                        self.spend(1, span)?;
                        chosen.insert(0, conjunct.clone());
                        cases.extend((!is_false(&conjunct)).then_some((chosen, value)));
                    }
                }
                Ok(cases)
            }
            Kind::Index => {
                all(self.cases(&operands[0], source)?.into_iter().map(|(chosen, array)| {
                    let index = (self.value(&operands[1])?, operands[1].span);
                    Ok((chosen, Value::Object(self.element(array, index, span)?)))
                }))
            }
            _ => Ok(vec![(Guard::new(), self.value(expression)?)]),
        }
    }
}

/// An expression that is true where the truth value `expr` is `wanted`.
fn polarised(expr: Expr, wanted: bool, span: Span) -> Expr {
    match expr {
        _ if wanted => expr,
        Expr::Unary(UnaryOp::Not, inner, _) => *inner,
        _ => Expr::unary(UnaryOp::Not, expr, span),
    }
}
