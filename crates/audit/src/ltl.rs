//! Temporal formulas, evaluated directly on a lasso. No automaton is involved.

use tockwise_ir::{Expr, Ltl};

use crate::Flaw;
use crate::path::Path;

/// An infinite word, in which the position `start` follows the last.
pub(crate) struct Word<'f> {
    /// Each atom of a formula, with its truth at each position.
    atoms: Vec<(&'f Expr, Vec<bool>)>,
    len: usize,
    start: usize,
}

impl<'f> Word<'f> {
    /// What the atoms of `formula` say of the visible states of `path`.
    pub fn read(path: &Path, formula: &'f Ltl) -> Result<Self, Flaw> {
        let interpreter = path.interpreter;
        let atoms = atoms(formula).into_iter().map(|atom| (atom, Vec::new())).collect();
        let mut word = Self { atoms, len: 0, start: 0 };
        let repeated = path.first_repeated()?;
        path.each_visible_state(|moves, state| {
            // The last state of a loop is its first again.
            if path.loop_start().is_some() && moves == path.steps.len() {
                return Ok(());
            }
            for (atom, truths) in &mut word.atoms {
                let value = interpreter.value(state, atom)?;
                truths.push(value.map_err(|fault| interpreter.unclaimed(fault))? != 0);
            }
            word.len += 1;
            word.start += usize::from(moves < repeated);
            Ok(())
        })?;
        if word.start < word.len { Ok(word) } else { Err(Flaw::Unsettled) }
    }

    pub fn satisfies(&self, formula: &Ltl) -> bool {
        self.truths(formula)[0]
    }

    /// Whether `formula` holds from each position on.
    fn truths(&self, formula: &Ltl) -> Vec<bool> {
        match formula {
            Ltl::Atom(expr) => {
                let known = self.atoms.iter().find(|(atom, _)| *atom == expr);
                known.expect("the word was read for this formula").1.clone()
            }
            Ltl::Not(f) => self.unary(f, false, |f, _| !f),
            Ltl::Next(f) => {
                let f = self.truths(f);
                [&f[1..], &[f[self.start]]].concat()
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

    fn unary(&self, f: &Ltl, undecided: bool, rule: fn(bool, bool) -> bool) -> Vec<bool> {
        let f = self.truths(f);
        self.solve(undecided, |at, next| rule(f[at], next))
    }

    fn binary(
        &self,
        [f, g]: &[Ltl; 2],
        undecided: bool,
        rule: fn(bool, bool, bool) -> bool,
    ) -> Vec<bool> {
        let (f, g) = (self.truths(f), self.truths(g));
        self.solve(undecided, |at, next| rule(f[at], g[at], next))
    }

    /// The truths that `rule` gives, at each position, from that at the next. Those that it puts
    /// off for ever are `undecided`.
    fn solve(&self, undecided: bool, rule: impl Fn(usize, bool) -> bool) -> Vec<bool> {
        let len = self.len;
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
