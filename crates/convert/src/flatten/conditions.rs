//! Guards, invariants and queries, where no statement can run.

use tockwise_ir::{
    Base, ClockConstraint, ClockId, Conjunct, Expr, FaultKind, Guard, Id, Ltl, Place, Predicate,
    Quantity, Query, Span, Statement, Test,
};

use super::build::{self, TRUE, all, is};
use super::expressions::Out;
use super::inliner::Inliner;
use super::symbolic::Effect;
use super::target::{Target, cast};
use super::walk;
use crate::{Locate, Refusable, Refusal};

/// How many calls back one is looked for whose expression can be used again.
const REMEMBERED: usize = 256;

impl Inliner<'_> {
    pub fn pure(&mut self, expr: &Expr) -> Refusable<Expr> {
        self.begin(true);
        self.expr(expr, &mut Vec::new())
    }

    pub fn pure_place<I: Id>(&mut self, place: &Place<I>) -> Refusable<Place<I>> {
        self.begin(true);
        if let Base::Fixed(_) = place.base
            && let Target::Place(place) = self.target(place, &mut Vec::new())?
        {
            return Ok(cast(place));
        }
        Err(Refusal::new("a choice between clocks or channels", None))
    }

    /// The value that `lift` gives after its statements, as an expression alone.
    pub fn purified(
        &mut self,
        name: &str,
        lift: impl FnOnce(&mut Self, Out) -> Refusable<Expr>,
    ) -> Refusable<Expr> {
        self.begin(false);
        let mut code = Vec::new();
        let value = lift(self, &mut code)?;
        self.pure = true;
        if code.is_empty() {
            return Ok(value);
        }
        let source = (code, value);
        if let Some((_, known)) =
            self.purified.iter().rev().take(REMEMBERED).find(|it| it.0 == source)
        {
            return Ok(known.clone());
        }
        let value = match self.closed_form(&source.0, &source.1) {
            Some(value) => value,
            None => self.derive(name, source.0.clone(), source.1.clone())?,
        };
        self.purified.push((source, value.clone()));
        Ok(value)
    }

    /// `value` after `code` in terms of the state before, unless that is too large.
    fn closed_form(&self, code: &[Statement], value: &Expr) -> Option<Expr> {
        let mut checked = code.to_vec();
        self.discard(value, Span::default(), &mut checked);
        let mut effect = Effect::new(self.bounds());
        effect.run(&checked);
        let (value, faults) = effect.value(value).zip(effect.faults)?;
        if self.bounds().faults(&value) == faults {
            return Some(value);
        }
        Some(build::conditional(faults, build::fault(FaultKind::NoResult, Span::default()), value))
    }

    /// The flat places that `place` can be, each with the test of whether it is.
    fn clock_cases(&mut self, place: &Place<ClockId>) -> Refusable<Vec<(Expr, Place<ClockId>)>> {
        if let Base::Fixed(_) = place.base {
            return Ok(vec![(TRUE, self.pure_place(place)?)]);
        }
        let mut clocks = walk::Slots::new();
        let address = self.purified("clock", |this, out| {
            let target = this.target(place, out)?;
            this.discard_target(&target, out);
            clocks.extend(target.places().iter().flat_map(walk::reach));
            Ok(target.value(build::address))
        })?;
        let case = |clock: tockwise_ir::SlotId| {
            (is(&address, clock.index() as i32), cast(Place::fixed(clock)))
        };
        Ok(clocks.into_iter().map(case).collect())
    }

    fn constraints(&mut self, it: &ClockConstraint) -> Refusable<Vec<(Expr, ClockConstraint)>> {
        let clocks = self.clock_cases(&it.clock)?;
        let subtracted = match &it.minus {
            Some(minus) => {
                self.clock_cases(minus)?.into_iter().map(|(a, b)| (a, Some(b))).collect()
            }
            None => vec![(TRUE, None)],
        };
        let (relation, bound) = (it.relation, self.pure(&it.bound)?);
        self.spend(clocks.len() * subtracted.len())?;
        let mut cases = Vec::new();
        for (first, clock) in clocks {
            cases.extend(subtracted.iter().cloned().map(|(second, minus)| {
                let (clock, bound) = (clock.clone(), bound.clone());
                (all([first.clone(), second]), ClockConstraint { clock, minus, relation, bound })
            }));
        }
        Ok(cases)
    }

    pub fn guard(&mut self, guard: &Guard) -> Refusable<Guard> {
        let mut flat = Guard::new();
        for Conjunct { when, test, text, span } in guard {
            let when = when.as_ref().map_or(Ok(TRUE), |when| self.pure(when)).at(*span)?;
            let cases = match test {
                Test::Data(test) => vec![(TRUE, Test::Data(self.pure(test).at(*span)?))],
                Test::Clock(constraint) => (self.constraints(constraint).at(*span)?.into_iter())
                    .map(|(case, constraint)| (case, Test::Clock(constraint)))
                    .collect(),
            };
            flat.extend(cases.into_iter().map(|(case, test)| {
                let when = Some(all([when.clone(), case])).filter(|when| *when != TRUE);
                Conjunct { when, test, text: text.clone(), span: *span }
            }));
        }
        Ok(flat)
    }

    fn predicate(&mut self, predicate: &mut Predicate) -> Refusable<()> {
        match predicate {
            Predicate::Data(test) => *test = self.pure(test)?,
            Predicate::Clock(constraint) => {
                let mut cases = self.constraints(constraint)?;
                let case =
                    |(test, it)| Predicate::And(vec![Predicate::Data(test), Predicate::Clock(it)]);
                *predicate = match &cases[..] {
                    [(test, _)] if *test == TRUE => Predicate::Clock(cases.remove(0).1),
                    _ => Predicate::Or(cases.into_iter().map(case).collect()),
                };
            }
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.predicate(inner)?,
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter_mut().try_for_each(|part| self.predicate(part))?;
            }
        }
        Ok(())
    }

    pub fn query(&mut self, query: &Query) -> Refusable<Query> {
        let mut query = query.clone();
        let (predicates, exprs) = query_parts(&mut query);
        predicates.into_iter().try_for_each(|predicate| self.predicate(predicate))?;
        for expr in exprs {
            *expr = self.pure(expr)?;
        }
        Ok(query)
    }
}

/// The predicates of `query`, and the expressions outside them.
pub fn query_parts(query: &mut Query) -> (Vec<&mut Predicate>, Vec<&mut Expr>) {
    match query {
        Query::Reachable(p)
        | Query::Invariant(p)
        | Query::PotentiallyAlways(p)
        | Query::Inevitable(p)
        | Query::Recurrent(p)
        | Query::Progress(p) => (vec![p], Vec::new()),
        Query::LeadsTo(p, q)
        | Query::BoundedResponse(p, _, q)
        | Query::Never { reached: p, repeated: q } => (vec![p, q], Vec::new()),
        Query::Ltl(formula, _) => (Vec::new(), atoms(formula)),
        Query::Extremes(measure) => {
            let values = measure.quantities.iter_mut().filter_map(|(_, it)| match it {
                Quantity::Data(value) => Some(value),
                Quantity::Clock(_) => None,
            });
            (vec![&mut measure.among], values.collect())
        }
        Query::Countertrace(parts) => {
            (Vec::new(), parts.iter_mut().filter_map(|part| part.state.as_mut()).collect())
        }
        Query::Assertions | Query::Phases(_) => (Vec::new(), Vec::new()),
    }
}

fn atoms(formula: &mut Ltl) -> Vec<&mut Expr> {
    match formula {
        Ltl::Atom(atom) => vec![atom],
        Ltl::Not(it) | Ltl::Next(it) | Ltl::Eventually(it) | Ltl::Always(it) => atoms(it),
        Ltl::And(pair)
        | Ltl::Or(pair)
        | Ltl::Equivalent(pair)
        | Ltl::Until(pair)
        | Ltl::WeakUntil(pair)
        | Ltl::Release(pair) => pair.iter_mut().flat_map(atoms).collect(),
    }
}
