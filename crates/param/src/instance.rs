//! A network for one choice of values, which the zone engine can run.

use tockwise_ir::{
    Argument, Base, BinaryOp, ClockConstraint, ClockId, Expr, Formula, Id, Network, Piece, Place,
    Predicate, Relation, Span, Statement, Test, Time,
};

use crate::algebra::common_denominator;

/// `network` with these values for its parameters, and how many of its units of time make one of the
/// original's. Gives `None` if a bound does not fit in 32 bits then, or cannot be rewritten.
///
/// All ids stay as they are: a clock that was fixed becomes one that nothing tests.
pub fn instantiate(network: &Network, values: &[Time]) -> Option<(Network, i128)> {
    let rewriter = Rewriter::new(network, values)?;
    let mut instance = network.clone();
    (instance.parameters, instance.assumption) = (Vec::new(), Formula::TRUE);
    instance.clocks.iter_mut().for_each(|clock| clock.fixed = None);
    for process in &mut instance.processes {
        let invariants = process.locations.iter_mut().flat_map(|location| &mut location.invariant);
        for conjunct in invariants.chain(process.edges.iter_mut().flat_map(|edge| &mut edge.guard))
        {
            if let Test::Clock(constraint) = &conjunct.test {
                conjunct.test = rewriter.constraint(constraint, conjunct.span)?;
            }
        }
        process.edges.iter_mut().try_for_each(|edge| rewriter.statements(&mut edge.update))?;
    }
    instance.functions.iter_mut().try_for_each(|it| rewriter.statements(&mut it.body))?;
    Some((instance, rewriter.scale.into()))
}

/// A predicate on `network` as one on what [`instantiate`] makes of that.
pub fn instantiate_predicate(
    network: &Network,
    values: &[Time],
    predicate: &Predicate,
) -> Option<Predicate> {
    Rewriter::new(network, values)?.predicate(predicate)
}

struct Rewriter {
    scale: i32,
    /// The scaled value of each fixed clock.
    fixed: Vec<Option<i128>>,
}

impl Rewriter {
    fn new(network: &Network, values: &[Time]) -> Option<Self> {
        let mut terms = Vec::new();
        for clock in &network.clocks {
            terms.push(match &clock.fixed {
                Some(term) => Some(term.value(values)?.into()),
                None => None,
            });
        }
        let scale = i32::try_from(common_denominator(terms.iter().flatten()).ok()?).ok()?;
        let mut fixed = vec![None; terms.len()];
        for (value, term) in fixed.iter_mut().zip(terms) {
            if let Some(term) = term {
                *value = Some(term.times(i128::from(scale).into())?.constant.to_integer());
            }
        }
        Some(Self { scale, fixed })
    }

    /// `sign * scale * expr + offset`
    fn scaled(&self, sign: i32, expr: &Expr, offset: i128, span: Span) -> Option<Expr> {
        let factor = sign * self.scale;
        if let Some(value) = expr.constant() {
            let sum = offset.checked_add(i128::from(factor) * i128::from(value))?;
            return Some(Expr::Const(sum.try_into().ok()?));
        }
        let apply = |op, left, right, neutral| match right == neutral {
            true => left,
            false => Expr::binary(op, left, Expr::Const(right), span),
        };
        let product = apply(BinaryOp::Multiply, expr.clone(), factor, 1);
        Some(apply(BinaryOp::Add, product, offset.try_into().ok()?, 0))
    }

    /// `Some(None)` for a running clock, and `None` for a choice among clocks some of which are fixed.
    fn value(&self, place: &Place<ClockId>) -> Option<Option<i128>> {
        match place.as_fixed() {
            Some(clock) => Some(self.fixed[clock.index()]),
            None => place
                .extent()
                .into_iter()
                .flatten()
                .all(|it| self.fixed[it].is_none())
                .then_some(None),
        }
    }

    fn constraint(&self, constraint: &ClockConstraint, span: Span) -> Option<Test> {
        let ClockConstraint { clock, minus, relation, bound } = constraint;
        let test = |clock: &Place<ClockId>, minus, relation, bound| {
            Test::Clock(ClockConstraint { clock: clock.clone(), minus, relation, bound })
        };
        let right = minus.as_ref().map_or(Some(Some(0)), |minus| self.value(minus))?;
        Some(match (self.value(clock)?, right) {
            (None, None) => test(clock, minus.clone(), *relation, self.scaled(1, bound, 0, span)?),
            (None, Some(right)) => {
                test(clock, None, *relation, self.scaled(1, bound, right, span)?)
            }
            (Some(left), None) => test(
                minus.as_ref()?,
                None,
                relation.mirrored(),
                self.scaled(-1, bound, left, span)?,
            ),
            (Some(left), Some(right)) => {
                let slack = self.scaled(-1, bound, left.checked_sub(right)?, span)?;
                Test::Data(Expr::binary(operator(*relation), slack, Expr::Const(0), span))
            }
        })
    }

    fn predicate(&self, predicate: &Predicate) -> Option<Predicate> {
        let all =
            |parts: &[Predicate]| parts.iter().map(|it| self.predicate(it)).collect::<Option<_>>();
        Some(match predicate {
            Predicate::Data(_) | Predicate::Deadlock => predicate.clone(),
            Predicate::Clock(constraint) => match self.constraint(constraint, Span::default())? {
                Test::Clock(constraint) => Predicate::Clock(constraint),
                Test::Data(expr) => Predicate::Data(expr),
            },
            Predicate::Not(inner) => self.predicate(inner)?.negated(),
            Predicate::And(parts) => Predicate::And(all(parts)?),
            Predicate::Or(parts) => Predicate::Or(all(parts)?),
        })
    }

    fn statements(&self, statements: &mut [Statement]) -> Option<()> {
        statements.iter_mut().try_for_each(|statement| match statement {
            Statement::SetClock(set) => {
                let mut offset = 0;
                if let Some(value) =
                    set.from.as_ref().map_or(Some(None), |from| self.value(from))?
                {
                    (set.from, offset) = (None, value);
                }
                set.value = self.scaled(1, &set.value, offset, set.span)?;
                Some(())
            }
            Statement::If(test, first, second)
            | Statement::Loop { condition: test, body: first, step: second, .. } => {
                self.expression(test).and(self.statements(first)).and(self.statements(second))
            }
            Statement::ForEach { body, .. } => self.statements(body),
            Statement::Eval(expr)
            | Statement::Assert(expr, _)
            | Statement::Expect(expr, _)
            | Statement::Require(expr) => self.expression(expr),
            Statement::Copy { target, source, .. } => self.place(target).and(self.place(source)),
            Statement::Print(pieces) => pieces.iter_mut().try_for_each(|piece| match piece {
                Piece::Value(expr, _) => self.expression(expr),
                Piece::Text(_) => Some(()),
            }),
            Statement::Break | Statement::Continue | Statement::Return | Statement::Fail(..) => {
                Some(())
            }
        })
    }

    /// An expression can hold statements, which can set clocks.
    fn expression(&self, expr: &mut Expr) -> Option<()> {
        let all = |parts: &mut [Expr]| parts.iter_mut().try_for_each(|it| self.expression(it));
        match expr {
            Expr::Const(_) | Expr::At(..) => Some(()),
            Expr::Load(place) | Expr::SlotAddress(place) => self.place(place),
            Expr::ClockAddress(place) => self.value(place)?.is_none().then(|| self.place(place))?,
            Expr::Unary(_, inner, _) => self.expression(inner),
            Expr::Binary(_, parts, _) => all(&mut **parts),
            Expr::Conditional(parts) => all(&mut **parts),
            Expr::And(parts) | Expr::Or(parts) => all(parts),
            Expr::Assign(store) => {
                self.place(&mut store.target).and(self.expression(&mut store.value))
            }
            Expr::Call(call) => call.arguments.iter_mut().try_for_each(|argument| match argument {
                Argument::Value(expr) => self.expression(expr),
                Argument::Copy(place) => self.place(place),
            }),
            Expr::Quantified(quantified) => self.expression(&mut quantified.body),
            Expr::SameSlots(places, _) => places.iter_mut().try_for_each(|place| self.place(place)),
            Expr::After(first, then) => self.statements(first).and(self.expression(then)),
        }
    }

    fn place<I>(&self, place: &mut Place<I>) -> Option<()> {
        if let Base::Computed(base, _) = &mut place.base {
            self.expression(base)?;
        }
        place.indices.iter_mut().try_for_each(|index| self.expression(&mut index.value))
    }
}

fn operator(relation: Relation) -> BinaryOp {
    match relation {
        Relation::Less => BinaryOp::Less,
        Relation::LessOrEqual => BinaryOp::LessOrEqual,
        Relation::Equal => BinaryOp::Equal,
        Relation::GreaterOrEqual => BinaryOp::GreaterOrEqual,
        Relation::Greater => BinaryOp::Greater,
    }
}
