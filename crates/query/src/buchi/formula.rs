//! Formulas in negation normal form, stored once each and simplified as they are built.
//!
//! The rules about eventual and universal formulas are from Etessami and Holzmann, "Optimizing
//! Büchi automata" (2000). Each rule has a dual, so all are written for a [`Mode`].

use std::collections::BTreeSet;

use foldhash::HashMap;
use tockwise_ir::{Expr, Ltl, UnaryOp};

use super::{Budget, TooLarge, atoms};

/// A formula in [`Formulas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Formula(pub(super) usize);

/// Which of two dual operators is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    /// `&&`, `true`, `V` and `[]`.
    All,
    /// `||`, `false`, `U` and `<>`.
    Any,
}

use Mode::{All, Any};

impl Mode {
    fn dual(self) -> Self {
        match self {
            All => Any,
            Any => All,
        }
    }

    /// The junction of no parts.
    fn neutral(self) -> Formula {
        Formula(self as usize)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// That the atom of this number has this value.
    Literal(usize, bool),
    /// No part is a junction of the same mode.
    Junction(Mode, BTreeSet<Formula>),
    Next(Formula),
    /// `V` or `U`.
    Temporal(Mode, Formula, Formula),
}

/// A formula and its negation. Building both at once keeps nested `<->` linear.
#[derive(Clone, Copy)]
pub(super) struct Both {
    holds: Formula,
    pub(super) fails: Formula,
}

impl Both {
    fn constant(value: bool) -> Self {
        let mode = if value { All } else { Any };
        Self { holds: mode.neutral(), fails: mode.dual().neutral() }
    }

    fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }
}

pub(super) struct Formulas<'a> {
    atoms: Vec<Expr>,
    nodes: Vec<Node>,
    /// For each node and mode, whether it is known to equal `[]` or `<>` of itself.
    absorbs: Vec<[bool; 2]>,
    known: HashMap<Node, Formula>,
    budget: &'a Budget,
}

impl<'a> Formulas<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        let mut formulas = Self {
            atoms: Vec::new(),
            nodes: Vec::new(),
            absorbs: Vec::new(),
            known: HashMap::default(),
            budget,
        };
        for mode in [All, Any] {
            formulas.store(Node::Junction(mode, BTreeSet::new()));
        }
        formulas
    }

    pub(super) fn node(&self, formula: Formula) -> &Node {
        &self.nodes[formula.0]
    }

    pub(super) fn into_atoms(self) -> Vec<Expr> {
        self.atoms
    }

    pub(super) fn read(&mut self, formula: &Ltl) -> Result<Both, TooLarge> {
        self.budget.spend_on_building(2)?;
        match formula {
            Ltl::Atom(atom) => self.atom(atom),
            Ltl::Not(inner) => Ok(self.read(inner)?.negated()),
            Ltl::And(pair) => self.read_pair(pair).and_then(|it| self.join(All, it)),
            Ltl::Or(pair) => self.read_pair(pair).and_then(|it| self.join(Any, it)),
            Ltl::Equivalent(pair) => {
                let pair = self.read_pair(pair)?;
                let (both, neither) = (self.join(All, pair)?, self.join(Any, pair)?.negated());
                self.join(Any, [both, neither])
            }
            Ltl::Next(inner) => self
                .read(inner)
                .map(|inner| Both { holds: self.next(inner.holds), fails: self.next(inner.fails) }),
            Ltl::Eventually(inner) => {
                let pair = [Both::constant(true), self.read(inner)?];
                Ok(self.relate(Any, pair))
            }
            Ltl::Always(inner) => {
                let pair = [Both::constant(false), self.read(inner)?];
                Ok(self.relate(All, pair))
            }
            Ltl::Until(pair) => self.read_pair(pair).map(|it| self.relate(Any, it)),
            Ltl::Release(pair) => self.read_pair(pair).map(|it| self.relate(All, it)),
            Ltl::WeakUntil(pair) => {
                let pair = self.read_pair(pair)?;
                let either = self.join(Any, pair)?;
                Ok(self.relate(All, [pair[1], either]))
            }
        }
    }

    fn read_pair(&mut self, [left, right]: &[Ltl; 2]) -> Result<[Both; 2], TooLarge> {
        Ok([self.read(left)?, self.read(right)?])
    }

    fn atom(&mut self, atom: &Expr) -> Result<Both, TooLarge> {
        Ok(match atom {
            Expr::Const(value) => Both::constant(*value != 0),
            Expr::Unary(UnaryOp::Not, inner, _) => self.atom(inner)?.negated(),
            _ => {
                let number = atoms::number(&mut self.atoms, atom)?;
                Both {
                    holds: self.store(Node::Literal(number, true)),
                    fails: self.store(Node::Literal(number, false)),
                }
            }
        })
    }

    fn join(&mut self, mode: Mode, pair: [Both; 2]) -> Result<Both, TooLarge> {
        Ok(Both {
            holds: self.junction(mode, &pair.map(|part| part.holds))?,
            fails: self.junction(mode.dual(), &pair.map(|part| part.fails))?,
        })
    }

    fn relate(&mut self, mode: Mode, [left, right]: [Both; 2]) -> Both {
        Both {
            holds: self.temporal(mode, left.holds, right.holds),
            fails: self.temporal(mode.dual(), left.fails, right.fails),
        }
    }

    fn next(&mut self, inner: Formula) -> Formula {
        match self.absorbs[inner.0] {
            [true, true] => inner,
            _ => self.store(Node::Next(inner)),
        }
    }

    fn temporal(&mut self, mode: Mode, left: Formula, right: Formula) -> Formula {
        if left == right || left == mode.neutral() || self.absorbs[right.0][mode as usize] {
            return right;
        }
        match *self.node(right) {
            // `a U (a U b)` is `a U b`, and `<> (a U b)` is `<> b`.
            Node::Temporal(inner, first, last)
                if inner == mode && (left == first || left == mode.dual().neutral()) =>
            {
                self.temporal(mode, left, last)
            }
            _ => self.store(Node::Temporal(mode, left, right)),
        }
    }

    fn junction(&mut self, mode: Mode, operands: &[Formula]) -> Result<Formula, TooLarge> {
        let mut parts = BTreeSet::new();
        for &operand in operands {
            match self.node(operand) {
                Node::Junction(inner, nested) if *inner == mode => parts.extend(nested),
                _ => drop(parts.insert(operand)),
            }
        }
        self.budget.spend_on_building(parts.len())?;
        let decisive = mode.dual().neutral();
        if parts.contains(&decisive) || self.has_opposite_literals(&parts) {
            return Ok(decisive);
        }
        for operator in [All, Any] {
            if let Some(fewer) = self.factor_out(operator, mode, &parts)? {
                return self.junction(mode, &fewer);
            }
        }
        Ok(match parts.first() {
            Some(&only) if parts.len() == 1 => only,
            _ => self.store(Node::Junction(mode, parts)),
        })
    }

    fn has_opposite_literals(&self, parts: &BTreeSet<Formula>) -> bool {
        parts.iter().any(|&part| match *self.node(part) {
            Node::Literal(atom, true) => parts.contains(&self.known[&Node::Literal(atom, false)]),
            _ => false,
        })
    }

    /// `[] a && [] b` is `[] (a && b)`, and `<> [] a && <> [] b` is `<> ([] a && [] b)`.
    fn factor_out(
        &mut self,
        operator: Mode,
        mode: Mode,
        parts: &BTreeSet<Formula>,
    ) -> Result<Option<Vec<Formula>>, TooLarge> {
        let unary = operator.dual().neutral();
        let (mut bodies, mut others) = (Vec::new(), Vec::new());
        for &part in parts {
            match *self.node(part) {
                Node::Temporal(inner, left, body)
                    if (inner, left) == (operator, unary)
                        && (operator == mode || self.absorbs[body.0][mode as usize]) =>
                {
                    bodies.push(body);
                }
                _ => others.push(part),
            }
        }
        if bodies.len() < 2 {
            return Ok(None);
        }
        let body = self.junction(mode, &bodies)?;
        others.push(self.temporal(operator, unary, body));
        Ok(Some(others))
    }

    fn store(&mut self, node: Node) -> Formula {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let formula = Formula(self.nodes.len());
        let absorbs = [All, Any].map(|mode| self.would_absorb(&node, mode));
        self.absorbs.push(absorbs);
        self.nodes.push(node.clone());
        self.known.insert(node, formula);
        formula
    }

    fn would_absorb(&self, node: &Node, mode: Mode) -> bool {
        let absorbs = |part: &Formula| self.absorbs[part.0][mode as usize];
        match node {
            Node::Literal(..) => false,
            Node::Junction(_, parts) => parts.iter().all(absorbs),
            Node::Next(inner) => absorbs(inner),
            Node::Temporal(inner, left, _) if *inner == mode => *left == mode.dual().neutral(),
            Node::Temporal(_, left, right) => absorbs(left) && absorbs(right),
        }
    }
}
