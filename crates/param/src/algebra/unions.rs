//! Unions of polyhedra.

use super::{Algebra, Bound, Polyhedron};
use crate::Halt;

impl Algebra<'_> {
    /// Whether `part` shares a point with any of `others`.
    pub(crate) fn meets_any(
        &mut self,
        part: Polyhedron,
        others: &[Polyhedron],
    ) -> Result<bool, Halt> {
        for &other in others {
            if self.meets(part, other)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is in `parts` and in none of `removed`.
    pub(crate) fn without(
        &mut self,
        parts: &[Polyhedron],
        removed: &[Polyhedron],
    ) -> Result<Vec<Polyhedron>, Halt> {
        let mut parts = parts.to_vec();
        for &hole in removed {
            self.meter.charge(parts.len() as u64)?;
            for part in std::mem::take(&mut parts) {
                if !self.meets(part, hole)? {
                    parts.push(part);
                    continue;
                }
                let mut rest = part;
                for half in self.own_halves(hole, part) {
                    let [inside, outside] = self.split(rest, half)?;
                    parts.extend(outside);
                    rest = inside.expect("the part meets the hole");
                }
            }
        }
        Ok(parts)
    }

    /// The union of two polyhedra, if that is one.
    pub(crate) fn join(
        &mut self,
        a: Polyhedron,
        b: Polyhedron,
    ) -> Result<Option<Polyhedron>, Halt> {
        let pair = [a.min(b), a.max(b)];
        if let Some(&known) = self.joins.get(&pair) {
            return Ok(known);
        }
        let (envelope, _) = self.envelope(&pair)?;
        let rest = self.without(&[envelope], &pair[..1])?;
        let mut union = Some(envelope);
        for part in rest {
            if union.is_some() && !self.includes(pair[1], part)? {
                union = None;
            }
        }
        self.joins.insert(pair, union);
        Ok(union)
    }

    /// The same set with no part and no half-space that it could do without, and as one part if it is
    /// bounded all round by half-spaces of its parts.
    pub(crate) fn simplified(&mut self, parts: &[Polyhedron]) -> Result<Vec<Polyhedron>, Halt> {
        if parts.len() <= 1 {
            return Ok(parts.to_vec());
        }
        let (envelope, inner_walls) = self.envelope(parts)?;
        let outside = self.without(&[envelope], parts)?;
        if outside.is_empty() {
            return Ok(vec![envelope]);
        }
        let mut grown: Vec<Polyhedron> = Vec::new();
        for &part in parts {
            if !self.without(&[part], &grown)?.is_empty() {
                let walls = self.valid_halves(part, &inner_walls)?;
                grown.push(self.grow(envelope, walls, &outside)?);
            }
        }
        for position in (0..grown.len()).rev() {
            let part = grown.remove(position);
            if !self.without(&[part], &grown)?.is_empty() {
                grown.insert(position, part);
            }
        }
        Ok(grown)
    }

    /// Those of `halves` in which all of `part` lies.
    pub(crate) fn valid_halves(
        &mut self,
        part: Polyhedron,
        halves: &[Bound],
    ) -> Result<Vec<Bound>, Halt> {
        self.meter.charge(halves.len() as u64)?;
        let mut valid = Vec::new();
        for &half in halves {
            valid.extend(self.entails(part, half)?.then_some(half));
        }
        Ok(valid)
    }

    /// The polyhedron of those half-spaces of `parts`, or their closures, in which they all lie;
    /// and the other half-spaces.
    fn envelope(&mut self, parts: &[Polyhedron]) -> Result<(Polyhedron, Vec<Bound>), Halt> {
        let halves = parts.iter().flat_map(|&part| self.halves(part));
        let mut walls: Vec<Bound> =
            halves.flat_map(|&it| [it, it.with_strictness(false)]).collect();
        walls.sort_unstable();
        walls.dedup();
        let mut outer = walls.clone();
        for &part in parts {
            outer = self.valid_halves(part, &outer)?;
        }
        walls.retain(|wall| outer.binary_search(wall).is_err());
        let envelope = self.cut_all(Polyhedron::EVERYTHING, &outer)?;
        Ok((envelope.expect("it includes the parts"), walls))
    }

    /// Takes down as many `walls` round a part of `envelope` as can go without letting in `outside`,
    /// the most complicated first.
    fn grow(
        &mut self,
        envelope: Polyhedron,
        mut walls: Vec<Bound>,
        outside: &[Polyhedron],
    ) -> Result<Polyhedron, Halt> {
        walls.sort_by_key(|wall| {
            let factors = self.terms.factors(wall.slope).iter();
            (factors.map(|(_, factor)| i128::from(factor.abs())).sum::<i128>(), wall.strict)
        });
        for position in (0..walls.len()).rev() {
            let wall = walls.remove(position);
            for &part in outside {
                if self.is_solvable(&self.system(&walls, self.halves(part)))? {
                    walls.insert(position, wall);
                    break;
                }
            }
        }
        Ok(self.cut_all(envelope, &walls)?.expect("it includes the part"))
    }
}
