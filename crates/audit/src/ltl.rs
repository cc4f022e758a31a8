//! Temporal formulas, evaluated directly on a lasso. No automaton is involved.

use tockwise_ir::{Expr, Ltl, State};

use crate::{Flaw, Interpreter};

/// The infinite word of `states`, in which the one at `start` follows the last.
pub(crate) struct Word<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub states: &'a [State],
    pub start: usize,
}

impl Word<'_> {
    pub fn satisfies(&self, formula: &Ltl) -> Result<bool, Flaw> {
        Ok(self.truths(formula)?[0])
    }

    /// Whether `formula` holds from each position on.
    fn truths(&self, formula: &Ltl) -> Result<Vec<bool>, Flaw> {
        match formula {
            Ltl::Atom(expr) => self.states.iter().map(|state| self.atom(state, expr)).collect(),
            Ltl::Not(f) => self.unary(f, false, |f, _| !f),
            Ltl::Next(f) => {
                let f = self.truths(f)?;
                Ok([&f[1..], &[f[self.start]]].concat())
            }
            Ltl::Eventually(f) => self.unary(f, false, |f, next| f || next),
            Ltl::Always(f) => self.unary(f, true, |f, next| f && next),
            Ltl::And(parts) => self.binary(parts, false, |f, g, _| f && g),
            Ltl::Or(parts) => self.binary(parts, false, |f, g, _| f || g),
            Ltl::Equivalent(parts) => self.binary(parts, false, |f, g, _| f == g),
            Ltl::Until(parts) => self.binary(parts, false, |f, g, next| g || (f && next)),
            Ltl::WeakUntil(parts) => self.binary(parts, true, |f, g, next| g || (f && next)),
            Ltl::Release(parts) => self.binary(parts, true, |f, g, next| g && (f || next)),
        }
    }

    fn atom(&self, state: &State, expr: &Expr) -> Result<bool, Flaw> {
        let value = self.interpreter.value(state, expr)?;
        Ok(value.map_err(|fault| self.interpreter.unclaimed(fault))? != 0)
    }

    fn unary(
        &self,
        f: &Ltl,
        undecided: bool,
        rule: fn(bool, bool) -> bool,
    ) -> Result<Vec<bool>, Flaw> {
        let f = self.truths(f)?;
        Ok(self.solve(undecided, |at, next| rule(f[at], next)))
    }

    fn binary(
        &self,
        [f, g]: &[Ltl; 2],
        undecided: bool,
        rule: fn(bool, bool, bool) -> bool,
    ) -> Result<Vec<bool>, Flaw> {
        let (f, g) = (self.truths(f)?, self.truths(g)?);
        Ok(self.solve(undecided, |at, next| rule(f[at], g[at], next)))
    }

    /// The truths that `rule` gives, at each position, from that at the next. Those that it puts
    /// off for ever are `undecided`.
    fn solve(&self, undecided: bool, rule: impl Fn(usize, bool) -> bool) -> Vec<bool> {
        let len = self.states.len();
        let mut truths = vec![undecided; len];
        // The first round of the loop decides what is ever decided at its start.
        let mut next = (self.start..len).rfold(undecided, |next, at| rule(at, next));
        for at in (0..len).rev() {
            next = rule(at, next);
            truths[at] = next;
        }
        truths
    }
}

/// The atoms of `formula`, from left to right.
pub(crate) fn atoms(formula: &Ltl) -> Vec<&Expr> {
    match formula {
        Ltl::Atom(expr) => vec![expr],
        Ltl::Not(f) | Ltl::Next(f) | Ltl::Eventually(f) | Ltl::Always(f) => atoms(f),
        Ltl::And(parts)
        | Ltl::Or(parts)
        | Ltl::Equivalent(parts)
        | Ltl::Until(parts)
        | Ltl::WeakUntil(parts)
        | Ltl::Release(parts) => parts.iter().flat_map(atoms).collect(),
    }
}
