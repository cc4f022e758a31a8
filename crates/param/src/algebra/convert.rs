//! Between polyhedra and the formulas and regions of the IR.

use num_integer::Integer;
use tockwise_ir::{Affine, Formula, Region, Relation, Time};

use super::{Algebra, Bound, Polyhedron, narrow};
use crate::Halt;

/// The most convex parts that a formula may fall into.
const MOST_PARTS: usize = 4096;

/// The least positive number whose product with each of `terms` has whole coefficients.
pub(crate) fn common_denominator<'t>(
    terms: impl IntoIterator<Item = &'t Affine>,
) -> Result<i64, Halt> {
    let mut numbers =
        terms.into_iter().flat_map(|term| term.factors.values().chain([&term.constant]));
    numbers.try_fold(1, |lcm, number| narrow(i128::from(lcm).lcm(&narrow(*number.denom())?.into())))
}

impl Algebra<'_> {
    /// `<= scale * term`, which has whole coefficients.
    pub(crate) fn scaled(&mut self, term: &Affine, scale: i64) -> Result<Bound, Halt> {
        let term = term.times(i128::from(scale).into()).ok_or(Halt::Overflow)?;
        let whole = |(&index, factor): (&usize, &Time)| Ok((index, narrow(factor.to_integer())?));
        let slope = self.terms.slope(term.factors.iter().map(whole).collect::<Result<_, Halt>>()?);
        Ok(Bound { slope, constant: narrow(term.constant.to_integer())?, strict: false })
    }

    /// The points of `parts` at which `formula` has the value `truth`.
    pub(crate) fn select(
        &mut self,
        parts: Vec<Polyhedron>,
        formula: &Formula,
        truth: bool,
    ) -> Result<Vec<Polyhedron>, Halt> {
        let mut selected = Vec::new();
        match formula {
            Formula::Not(inner) => return self.select(parts, inner, !truth),
            Formula::And(all) | Formula::Or(all) if truth == matches!(formula, Formula::And(_)) => {
                return all.iter().try_fold(parts, |parts, it| self.select(parts, it, truth));
            }
            Formula::And(any) | Formula::Or(any) => {
                for alternative in any {
                    selected.extend(self.select(parts.clone(), alternative, truth)?);
                }
                selected.sort_unstable();
                selected.dedup();
            }
            Formula::Compare(term, relation) => {
                let halves = self.halves_of(term, *relation)?;
                for part in parts {
                    if truth {
                        selected.extend(self.cut_all(part, &halves)?);
                        continue;
                    }
                    for half in halves {
                        selected.extend(self.split(part, half)?[1]);
                    }
                }
            }
        }
        if selected.len() > MOST_PARTS { Err(Halt::TooManyParts) } else { Ok(selected) }
    }

    /// The half-spaces that make up `term ~ 0`.
    fn halves_of(&mut self, term: &Affine, relation: Relation) -> Result<[Bound; 2], Halt> {
        let scale = common_denominator([term])?;
        let (above, below) = (self.scaled(term, scale)?, self.scaled(term, -scale)?);
        Ok(match relation {
            Relation::Less => [below.with_strictness(true), Bound::NONE],
            Relation::LessOrEqual => [below, Bound::NONE],
            Relation::Equal => [below, above],
            Relation::GreaterOrEqual => [above, Bound::NONE],
            Relation::Greater => [above.with_strictness(true), Bound::NONE],
        })
    }

    pub(super) fn comparison(&self, half: Bound) -> (Affine, Relation) {
        let number = |value: i64| Time::from(i128::from(value));
        let factors = self.terms.factors(half.slope).iter();
        let term = Affine {
            factors: factors.map(|&(index, factor)| (index, number(factor))).collect(),
            constant: number(half.constant),
        };
        (term, if half.strict { Relation::Greater } else { Relation::GreaterOrEqual })
    }

    /// The union of `parts` in a fixed order, bounds on single parameters first.
    pub(crate) fn region(&self, parts: &[Polyhedron]) -> Region {
        let conjunction = |&part: &Polyhedron| {
            let mut all: Vec<(Affine, Relation)> = Vec::new();
            for &half in self.halves(part) {
                let (term, relation) = self.comparison(half);
                let opposite = term.times((-1).into());
                match all.iter_mut().find(|(known, _)| Some(known) == opposite.as_ref()) {
                    Some((_, relation)) => *relation = Relation::Equal,
                    None => all.push((term, relation)),
                }
            }
            all.sort_by_cached_key(|(term, _)| {
                let signed = term.factors.iter().map(|(&index, &factor)| (index, -factor));
                (term.factors.len(), signed.collect::<Vec<_>>())
            });
            all
        };
        let mut conjunctions: Vec<_> = parts.iter().map(conjunction).collect();
        conjunctions.sort_by(|a, b| a.iter().map(|it| &it.0).cmp(b.iter().map(|it| &it.0)));
        Region(conjunctions)
    }
}
