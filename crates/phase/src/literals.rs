//! Conjunctions of the few assertions that one formula mentions, and of their opposites.

use foldhash::HashMap;
use tockwise_ir::{Formula, FreeVariable};

use crate::TooLarge;
use crate::limits::Budget;
use crate::plain::may_hold;

/// What judging a new cube counts as, in steps.
const JUDGING: usize = 50;

/// A conjunction. Bit `n` stands for assertion `n` of the [`Literals`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    pub positive: u64,
    pub negative: u64,
}

impl Cube {
    fn literal(assertion: u32) -> Self {
        Self { positive: 1 << assertion, negative: 0 }
    }

    pub fn and(self, other: Self) -> Self {
        Self { positive: self.positive | other.positive, negative: self.negative | other.negative }
    }

    /// Each literal turned round.
    pub fn opposite(self) -> Self {
        Self { positive: self.negative, negative: self.positive }
    }

    pub fn implies(self, other: Self) -> bool {
        self.and(other) == self
    }

    /// The assertions that it settles.
    pub fn mentioned(self) -> u64 {
        self.positive | self.negative
    }

    fn within(self, assertions: u64) -> Self {
        Self { positive: self.positive & assertions, negative: self.negative & assertions }
    }

    pub fn is_contradictory(self) -> bool {
        self.positive & self.negative != 0
    }
}

/// At most 64 assertions, and the budget of the translation that uses them.
pub struct Literals<'a> {
    observables: &'a [FreeVariable],
    assertions: Vec<Formula>,
    judged: HashMap<Cube, bool>,
    pub budget: Budget,
}

impl<'a> Literals<'a> {
    pub fn new(observables: &'a [FreeVariable], assertions: Vec<Formula>) -> Self {
        Self { observables, assertions, judged: HashMap::default(), budget: Budget::new() }
    }

    /// The cube that says `assertion`, which is added unless it or its opposite is known.
    pub fn literal(&mut self, assertion: &Formula) -> Cube {
        let opposite = assertion.clone().negated();
        let known =
            self.assertions.iter().position(|known| known == assertion || *known == opposite);
        let number = known.unwrap_or_else(|| {
            self.assertions.push(assertion.clone());
            self.assertions.len() - 1
        });
        let literal = Cube::literal(number as u32);
        if self.assertions[number] == *assertion { literal } else { literal.opposite() }
    }

    pub fn may_hold(&mut self, cube: Cube) -> Result<bool, TooLarge> {
        if cube.is_contradictory() {
            return Ok(false);
        }
        if let Some(&known) = self.judged.get(&cube) {
            return Ok(known);
        }
        self.budget.spend(JUDGING)?;
        let possible = may_hold(self.observables, &self.conjunction(cube));
        self.judged.insert(cube, possible);
        Ok(possible)
    }

    /// Cuts `cube` into disjoint ones, until `unsettled` names no assertion that one leaves open.
    pub fn split(
        &mut self,
        cube: Cube,
        unsettled: &impl Fn(Cube) -> u64,
    ) -> Result<Vec<Cube>, TooLarge> {
        let (mut done, mut waiting) = (Vec::new(), vec![cube]);
        while let Some(cube) = waiting.pop() {
            self.budget.spend(1)?;
            if !self.may_hold(cube)? {
                continue;
            }
            match unsettled(cube) & !cube.mentioned() {
                0 => done.push(cube),
                open => {
                    let literal = Cube::literal(open.trailing_zeros());
                    waiting.extend([cube.and(literal.opposite()), cube.and(literal)]);
                }
            }
        }
        Ok(done)
    }

    /// `cube` as a formula, without the literals that the others plainly imply.
    pub fn formula(&mut self, mut cube: Cube) -> Result<Formula, TooLarge> {
        for number in (0..self.assertions.len()).rev() {
            let (literal, rest) = (cube.within(1 << number), cube.within(!(1 << number)));
            if rest != cube && !self.may_hold(rest.and(literal.opposite()))? {
                cube = rest;
            }
        }
        Ok(self.conjunction(cube))
    }

    fn conjunction(&self, cube: Cube) -> Formula {
        let numbered = self.assertions.iter().enumerate();
        let mentioned = numbered.filter(|(number, _)| cube.mentioned() >> number & 1 == 1);
        Formula::all(mentioned.map(|(number, assertion)| match cube.positive >> number & 1 {
            1 => assertion.clone(),
            _ => assertion.clone().negated(),
        }))
    }
}
