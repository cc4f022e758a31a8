//! Decides conjunctions of half-spaces: by elimination where that is quick, else by the solver.

use num_integer::Integer;
use tockwise_ir::{Formula, Solution, Sort, Time};

use super::bound::narrow;
use super::elimination::{Row, Triangle, eliminate};
use super::{Algebra, Bound, Polyhedron, Terms};
use crate::Halt;

/// The work that one row of an elimination, and one call of the solver, count for.
const COST: (u64, u64) = (3, 10_000);

/// Values for all parameters, over one denominator.
#[derive(Clone, Debug)]
pub(super) struct Point {
    numerators: Box<[i64]>,
    denominator: i64,
}

impl Point {
    pub(super) fn new(values: &[Time]) -> Result<Self, Halt> {
        let widen =
            |lcm: i64, value: &Time| narrow(i128::from(lcm).lcm(&narrow(*value.denom())?.into()));
        let denominator = values.iter().try_fold(1, widen)?;
        let scale = |value: &Time| {
            narrow(i128::from(narrow(*value.numer())?) * (i128::from(denominator) / value.denom()))
        };
        Ok(Self { numerators: values.iter().map(scale).collect::<Result<_, _>>()?, denominator })
    }

    pub(super) fn values(&self) -> Vec<Time> {
        self.numerators.iter().map(|&it| Time::new(it.into(), self.denominator.into())).collect()
    }

    /// True only if it lies in `half`, which is finite.
    pub(super) fn lies_in(&self, half: Bound, terms: &Terms) -> bool {
        let start = i128::from(half.constant) * i128::from(self.denominator);
        let sum = terms.factors(half.slope).iter().try_fold(start, |sum, &(index, factor)| {
            sum.checked_add(i128::from(factor) * i128::from(self.numerators[index]))
        });
        sum.is_some_and(|sum| sum >= i128::from(half.strict))
    }
}

/// Some half-spaces, and the parameters that occur in them.
#[derive(Debug, Default)]
pub(super) struct System {
    pub(super) halves: Vec<Bound>,
    parameters: Vec<usize>,
}

enum Solved {
    ByElimination(Triangle),
    BySolver(Vec<Time>),
}

impl Algebra<'_> {
    /// `seeds`, and those of `others` that share parameters with them, directly or not.
    pub(super) fn system(&self, seeds: &[Bound], others: &[Bound]) -> System {
        let occurring =
            |half: &Bound| self.terms.factors(half.slope).iter().map(|&(index, _)| index);
        let mut system = System { halves: seeds.to_vec(), parameters: Vec::new() };
        let (mut others, mut done) = (others.to_vec(), 0);
        while done < system.halves.len() {
            system.parameters.extend(system.halves[done..].iter().flat_map(occurring));
            system.parameters.sort_unstable();
            system.parameters.dedup();
            done = system.halves.len();
            let touches = |half: &mut Bound| {
                occurring(half).any(|index| system.parameters.binary_search(&index).is_ok())
            };
            system.halves.extend(others.extract_if(.., touches));
        }
        system
    }

    pub(super) fn is_solvable(&mut self, system: &System) -> Result<bool, Halt> {
        Ok(self.solve(system)?.is_some())
    }

    /// A point of `within` that lies in all of `halves`.
    pub(super) fn find_point(
        &mut self,
        within: Polyhedron,
        halves: &[Bound],
    ) -> Result<Option<Point>, Halt> {
        let system = self.system(halves, self.halves(within));
        let solution = match self.solve(&system)? {
            None => return Ok(None),
            Some(Solved::BySolver(values)) => values,
            Some(Solved::ByElimination(triangle)) => triangle.solution().ok_or(Halt::Overflow)?,
        };
        let mut values = self.any_point(within).values();
        system.parameters.iter().zip(solution).for_each(|(&index, value)| values[index] = value);
        Point::new(&values).map(Some)
    }

    /// A point of `within`, in small whole numbers as far as they are easily found.
    pub(crate) fn pleasant_point(&mut self, within: Polyhedron) -> Result<Vec<Time>, Halt> {
        let mut values = self.any_point(within).values();
        let mut halves = self.halves(within).to_vec();
        while let Some(seed) = halves.pop() {
            let system = self.system(&[seed], &halves);
            halves.retain(|half| !system.halves.contains(half));
            let mut rows = self.rows(&system);
            for row in &mut rows {
                // Among whole numbers, above 0 is at least 1.
                row.constant -=
                    i64::from(std::mem::take(&mut row.strict) && row.constant > -i64::MAX);
            }
            let triangle = eliminate(rows, system.parameters.len(), &mut 0).flatten();
            let mut tried = values.clone();
            let whole = triangle.and_then(|it| it.whole_solution()).unwrap_or_default();
            system.parameters.iter().zip(whole).for_each(|(&index, value)| tried[index] = value);
            let fits =
                |point: Point| system.halves.iter().all(|&it| point.lies_in(it, &self.terms));
            if Point::new(&tried).is_ok_and(fits) {
                values = tried;
            }
        }
        values.truncate(self.parameters);
        Ok(values)
    }

    fn rows(&self, system: &System) -> Vec<Row> {
        let row = |&Bound { slope, constant, strict }: &Bound| {
            let mut factors = vec![0; system.parameters.len()];
            for &(index, factor) in self.terms.factors(slope) {
                factors[system.parameters.partition_point(|&it| it < index)] = factor;
            }
            Row { factors, constant, strict }
        };
        system.halves.iter().map(row).collect()
    }

    fn solve(&mut self, system: &System) -> Result<Option<Solved>, Halt> {
        let mut rows = 0;
        let outcome = eliminate(self.rows(system), system.parameters.len(), &mut rows);
        self.meter.charge(rows * COST.0)?;
        if let Some(triangle) = outcome {
            return Ok(triangle.map(Solved::ByElimination));
        }
        self.meter.charge(COST.1)?;
        let compare = |&half: &Bound| {
            let (term, relation) = self.comparison(half);
            Formula::compare(term, relation)
        };
        let formula = Formula::all(system.halves.iter().map(compare));
        let solver = self.solver.ok_or_else(|| Halt::Solver("there is no solver".to_owned()))?;
        let sorts = vec![Sort::Real; self.parameters + 1];
        match solver.satisfy(&sorts, &formula, self.meter.patience()) {
            Solution::Impossible => Ok(None),
            Solution::Unknown(reason) => Err(Halt::Solver(reason)),
            Solution::Found(values) => {
                Ok(Some(Solved::BySolver(system.parameters.iter().map(|&it| values[it]).collect())))
            }
        }
    }
}
