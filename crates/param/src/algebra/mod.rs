//! Exact reasoning about the parameters: convex polyhedra, open or closed, and unions of them.
//!
//! A question is settled by its syntax, by a cache, by points known to lie in the polyhedron, by
//! elimination or by the solver, whichever comes first.

mod bound;
mod case;
mod convert;
mod elimination;
mod solve;
mod unions;

use foldhash::HashMap;
use tockwise_ir::{LinearSolver, Time};

pub(crate) use bound::{Bound, Slope, Terms, narrow};
pub(crate) use case::Case;
pub(crate) use convert::common_denominator;
use solve::Point;

use crate::meter::Meter;
use crate::{Halt, IndexSet};

/// The most points kept for one polyhedron.
const SAMPLES: usize = 6;

/// A convex set of values that is not empty, interned as half-spaces none of which is redundant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Polyhedron(u32);

impl Polyhedron {
    pub(crate) const EVERYTHING: Self = Self(0);
}

/// All terms and polyhedra, and what is known about them.
#[derive(Debug)]
pub(crate) struct Algebra<'a> {
    pub(crate) terms: Terms,
    pub(crate) meter: Meter<'a>,
    solver: Option<&'a dyn LinearSolver>,
    parameters: usize,
    polyhedra: IndexSet<Box<[Bound]>>,
    points: Vec<Point>,
    /// For each polyhedron, the numbers of at least one of its points.
    samples: Vec<Vec<u32>>,
    witnesses: HashMap<(Polyhedron, [Bound; 3]), Option<u32>>,
    cuts: HashMap<(Polyhedron, Bound), Option<Polyhedron>>,
    inclusions: HashMap<[Polyhedron; 2], bool>,
    meetings: HashMap<[Polyhedron; 2], bool>,
    joins: HashMap<[Polyhedron; 2], Option<Polyhedron>>,
}

impl<'a> Algebra<'a> {
    pub(crate) fn new(
        parameters: usize,
        solver: Option<&'a dyn LinearSolver>,
        meter: Meter<'a>,
    ) -> Self {
        let ones = Point::new(&vec![Time::from(1); parameters + 1]).expect("1 is small");
        Self {
            terms: Terms::new(),
            meter,
            solver,
            parameters,
            polyhedra: [Box::default()].into_iter().collect(),
            points: vec![ones],
            samples: vec![vec![0]],
            witnesses: HashMap::default(),
            cuts: HashMap::default(),
            inclusions: HashMap::default(),
            meetings: HashMap::default(),
            joins: HashMap::default(),
        }
    }

    /// One more parameter than the network has, for a proof about all its values.
    pub(crate) fn spare_parameter(&mut self) -> Bound {
        Bound { slope: self.terms.slope([(self.parameters, 1)].into()), ..Bound::ZERO }
    }

    /// Roughly the memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        let pairs = self.inclusions.len() + self.meetings.len() + self.joins.len();
        let each_point = 8 * self.parameters + 48;
        (self.polyhedra.len() * 2 + self.points.len()) * each_point
            + (self.witnesses.len() + self.cuts.len()) * 96
            + pairs * 24
    }

    pub(crate) fn halves(&self, polyhedron: Polyhedron) -> &[Bound] {
        &self.polyhedra[polyhedron.0 as usize]
    }

    fn any_point(&self, polyhedron: Polyhedron) -> &Point {
        &self.points[self.samples[polyhedron.0 as usize][0] as usize]
    }

    /// The known points of `within` that lie in all of `halves`.
    fn samples_in(&self, within: Polyhedron, halves: &[Bound]) -> impl Iterator<Item = u32> {
        self.samples[within.0 as usize].iter().copied().filter(move |&point| {
            halves.iter().all(|&half| self.points[point as usize].lies_in(half, &self.terms))
        })
    }

    /// Whether some point of `within` lies in `half`.
    #[inline]
    pub(crate) fn admits(&mut self, within: Polyhedron, half: Bound) -> Result<bool, Halt> {
        match half.truth() {
            Some(truth) => Ok(truth),
            None => self.admits_all(within, [half, Bound::NONE, Bound::NONE]),
        }
    }

    /// Whether some point of `within` lies in all three half-spaces.
    pub(crate) fn admits_all(
        &mut self,
        within: Polyhedron,
        halves: [Bound; 3],
    ) -> Result<bool, Halt> {
        Ok(self.witness(within, halves)?.is_some())
    }

    fn witness(&mut self, within: Polyhedron, halves: [Bound; 3]) -> Result<Option<u32>, Halt> {
        let (mut key, mut count) = ([Bound::NONE; 3], 0);
        for half in halves {
            match half.truth() {
                Some(true) => {}
                Some(false) => return Ok(None),
                None => (key[count], count) = (half, count + 1),
            }
        }
        if let Some(&known) = self.witnesses.get(&(within, key)) {
            return Ok(known);
        }
        if let Some(sample) = self.samples_in(within, &key[..count]).next() {
            return Ok(Some(sample));
        }
        let found = self.find_point(within, &key[..count])?.map(|point| {
            let (number, samples) =
                (self.points.len() as u32, &mut self.samples[within.0 as usize]);
            self.points.push(point);
            samples.extend((samples.len() < SAMPLES).then_some(number));
            number
        });
        self.witnesses.insert((within, key), found);
        Ok(found)
    }

    /// Whether all of `within` lies in `half`.
    pub(crate) fn entails(&mut self, within: Polyhedron, half: Bound) -> Result<bool, Halt> {
        if let Some(truth) = half.truth() {
            return Ok(truth);
        }
        if self.halves(within).binary_search(&half).is_ok() {
            return Ok(true);
        }
        let opposite = self.terms.opposite(half)?;
        Ok(!self.admits(within, opposite)?)
    }

    /// The part of `within` that lies in `half`; `within` itself if that is all of it.
    pub(crate) fn cut(
        &mut self,
        within: Polyhedron,
        half: Bound,
    ) -> Result<Option<Polyhedron>, Halt> {
        if let Some(truth) = half.truth() {
            return Ok(truth.then_some(within));
        }
        if let Some(&known) = self.cuts.get(&(within, half)) {
            return Ok(known);
        }
        let part = match self.witness(within, [half, Bound::NONE, Bound::NONE])? {
            None => None,
            Some(_) if self.entails(within, half)? => Some(within),
            Some(point) => Some(self.add_half(within, half, point)?),
        };
        self.cuts.insert((within, half), part);
        Ok(part)
    }

    /// `half` cuts off some of `within`, but not `point`.
    fn add_half(
        &mut self,
        within: Polyhedron,
        half: Bound,
        point: u32,
    ) -> Result<Polyhedron, Halt> {
        let half = self.terms.reduced(half);
        let mut halves = self.halves(within).to_vec();
        let mut system = self.system(&[half], &halves);
        for position in (1..system.halves.len()).rev() {
            let old = system.halves[position];
            system.halves[position] = self.terms.opposite(old)?;
            if self.is_solvable(&system)? {
                system.halves[position] = old;
            } else {
                system.halves.remove(position);
                halves.retain(|&it| it != old);
            }
        }
        halves.insert(halves.partition_point(|&it| it < half), half);
        let (number, is_new) = self.polyhedra.insert_full(halves.into());
        if is_new {
            let mut samples: Vec<u32> = self.samples_in(within, &[half]).collect();
            samples.extend((!samples.contains(&point)).then_some(point));
            self.samples.push(samples);
        }
        Ok(Polyhedron(number as u32))
    }

    /// The part of `within` that lies in all of `halves`.
    pub(crate) fn cut_all(
        &mut self,
        mut within: Polyhedron,
        halves: &[Bound],
    ) -> Result<Option<Polyhedron>, Halt> {
        for &half in halves {
            let Some(part) = self.cut(within, half)? else { return Ok(None) };
            within = part;
        }
        Ok(Some(within))
    }

    /// The half-spaces of `a` that `b` does not list.
    fn own_halves(&self, a: Polyhedron, b: Polyhedron) -> Vec<Bound> {
        let is_own = |half: &&Bound| self.halves(b).binary_search(half).is_err();
        self.halves(a).iter().filter(is_own).copied().collect()
    }

    /// A half-space of `outer` that some of `inner` lies outside.
    pub(crate) fn separating(
        &mut self,
        outer: Polyhedron,
        inner: Polyhedron,
    ) -> Result<Option<Bound>, Halt> {
        for position in 0..self.halves(outer).len() {
            let half = self.halves(outer)[position];
            if !self.entails(inner, half)? {
                return Ok(Some(half));
            }
        }
        Ok(None)
    }

    pub(crate) fn includes(&mut self, outer: Polyhedron, inner: Polyhedron) -> Result<bool, Halt> {
        if outer == inner {
            return Ok(true);
        }
        if let Some(&known) = self.inclusions.get(&[outer, inner]) {
            return Ok(known);
        }
        let included = self.separating(outer, inner)?.is_none();
        self.inclusions.insert([outer, inner], included);
        Ok(included)
    }

    /// Whether they share a point.
    pub(crate) fn meets(&mut self, a: Polyhedron, b: Polyhedron) -> Result<bool, Halt> {
        if a == b {
            return Ok(true);
        }
        let key = [a.min(b), a.max(b)];
        if let Some(&known) = self.meetings.get(&key) {
            return Ok(known);
        }
        let halves = self.own_halves(key[0], key[1]);
        let sampled = self.samples_in(key[1], &halves).next().is_some();
        let meet = sampled || self.is_solvable(&self.system(&halves, self.halves(key[1])))?;
        self.meetings.insert(key, meet);
        Ok(meet)
    }
}
