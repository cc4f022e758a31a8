//! Unfolds a formula into what must hold now and what from the next state on.
//!
//! This is the construction of Couvreur, "On-the-fly verification of linear temporal logic" (1999),
//! with lists of edges in place of decision diagrams. `a U b` is `b`, or else `a`, `X (a U b)` and a
//! promise. `a V b` is `b`, and `a` or `X (a V b)`.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::automaton::Automaton;
use super::edge::{Edge, Target, drop_redundant};
use super::formula::{Formula, Formulas, Mode, Node};
use super::{Budget, TooLarge};
use crate::limits;

/// Formulas that must all hold. With `a V b` it has `b`, so that `[] <> p` is one state whether or
/// not `p` is awaited.
type Obligations = BTreeSet<Formula>;

type Choices = Vec<Edge<Obligations>>;

/// The choices of `true`.
fn free() -> Choices {
    vec![Edge::default()]
}

impl Target for Obligations {
    fn is_as_good_as(&self, other: &Self) -> bool {
        self.is_subset(other)
    }

    fn size(&self) -> usize {
        self.len()
    }
}

/// An automaton that accepts what satisfies `formula`.
pub(super) fn unfold(
    formulas: &Formulas,
    formula: Formula,
    budget: &Budget,
) -> Result<Automaton, TooLarge> {
    let mut tableau = Tableau { formulas, unfolded: HashMap::default(), budget };
    let mut found = vec![tableau.obligations(formula)?];
    let mut numbers: HashMap<_, _> = [(found[0].clone(), 0)].into_iter().collect();
    let mut states = Vec::new();
    while let Some(obligations) = found.get(states.len()) {
        if found.len() > limits::LTL_STATES {
            return Err(TooLarge::States);
        }
        let choices = tableau.all(free(), tableau.outermost(obligations)?)?;
        let numbered = choices.iter().map(|edge| {
            edge.leading_to(*numbers.entry(edge.next.clone()).or_insert_with(|| {
                found.push(edge.next.clone());
                found.len() - 1
            }))
        });
        states.push(numbered.collect());
    }
    Ok(Automaton { states })
}

struct Tableau<'a> {
    formulas: &'a Formulas<'a>,
    unfolded: HashMap<Formula, Rc<Choices>>,
    budget: &'a Budget,
}

impl Tableau<'_> {
    fn obligations(&self, formula: Formula) -> Result<Obligations, TooLarge> {
        let (mut obligations, mut waiting) = (Obligations::new(), vec![formula]);
        while let Some(formula) = waiting.pop() {
            self.budget.spend_on_building(0)?;
            match self.formulas.node(formula) {
                Node::Junction(Mode::All, parts) => waiting.extend(parts),
                node => {
                    if obligations.insert(formula)
                        && let Node::Temporal(Mode::All, _, right) = node
                    {
                        waiting.push(*right);
                    }
                }
            }
        }
        Ok(obligations)
    }

    /// Those that are not unfolded anyway as part of another.
    fn outermost(&self, obligations: &Obligations) -> Result<Obligations, TooLarge> {
        let mut outermost = obligations.clone();
        // A formula comes after its parts.
        for formula in obligations.iter().rev() {
            if outermost.contains(formula) {
                for part in self.obligations(*formula)?.range(..formula) {
                    outermost.remove(part);
                }
            }
        }
        Ok(outermost)
    }

    fn choices(&mut self, formula: Formula) -> Result<Rc<Choices>, TooLarge> {
        if let Some(known) = self.unfolded.get(&formula) {
            return Ok(Rc::clone(known));
        }
        let mut choices = match *self.formulas.node(formula) {
            Node::Literal(atom, value) => vec![Edge {
                positive: u64::from(value) << atom,
                negative: u64::from(!value) << atom,
                ..Edge::default()
            }],
            Node::Junction(Mode::All, ref parts) => self.all(free(), parts.iter().copied())?,
            Node::Junction(Mode::Any, ref parts) => self.any(parts.iter().copied())?,
            Node::Next(inner) => vec![self.later(inner)?],
            Node::Temporal(Mode::All, left, right) => {
                let mut released_or_not = self.any([left])?;
                released_or_not.push(self.later(formula)?);
                // Part by part, edges that differ only in what they put off are dropped early.
                match self.formulas.node(right) {
                    Node::Junction(Mode::All, parts) => {
                        self.all(released_or_not, parts.iter().copied())?
                    }
                    _ => self.all(released_or_not, [right])?,
                }
            }
            Node::Temporal(Mode::Any, left, right) => {
                let mut put_off = self.later(formula)?;
                put_off.promises.insert(formula.0);
                let meanwhile = self.choices(left)?;
                [self.any([right])?, self.product(&meanwhile, &[put_off])?].concat()
            }
        };
        drop_redundant(&mut choices, self.budget)?;
        let choices = Rc::new(choices);
        self.unfolded.insert(formula, Rc::clone(&choices));
        Ok(choices)
    }

    fn later(&self, formula: Formula) -> Result<Edge<Obligations>, TooLarge> {
        Ok(Edge { next: self.obligations(formula)?, ..Edge::default() })
    }

    fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Result<Choices, TooLarge> {
        let mut union = Vec::new();
        for part in parts {
            let choices = self.choices(part)?;
            union.append(&mut self.product(&choices, &free())?);
        }
        Ok(union)
    }

    /// Narrows `product` by each of `parts`.
    fn all(
        &mut self,
        mut product: Choices,
        parts: impl IntoIterator<Item = Formula>,
    ) -> Result<Choices, TooLarge> {
        for part in parts {
            let choices = self.choices(part)?;
            product = self.product(&product, &choices)?;
            drop_redundant(&mut product, self.budget)?;
        }
        Ok(product)
    }

    /// Each consistent way to make one choice of `left` and one of `right`.
    fn product(
        &self,
        left: &[Edge<Obligations>],
        right: &[Edge<Obligations>],
    ) -> Result<Choices, TooLarge> {
        let mut product = Vec::new();
        for a in left {
            self.budget.spend(right.len())?;
            for b in right {
                let (positive, negative) = (a.positive | b.positive, a.negative | b.negative);
                if positive & negative == 0 {
                    let (next, promises) = (&a.next | &b.next, &a.promises | &b.promises);
                    self.budget.spend_on_building(next.len() + promises.len())?;
                    product.push(Edge { positive, negative, next, promises });
                }
            }
        }
        Ok(product)
    }
}
