//! Decides conjunctions of assertions, without listing the valuations of the observables.
//!
//! Conditions that share no observable are decided apart. Only a comparison among several
//! observables needs the solver.

mod cells;
mod clause;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use num_traits::CheckedDiv;
use tockwise_ir::{Formula, Network, Solution, Sort, Time};

use self::cells::Cell;
pub use self::cells::{finite_range, representatives};
use self::clause::{Clause, Conjunction};
use super::Table;
use super::groups::linked;
use super::limits::{Limits, Stop};

/// A satisfiable condition on the observables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Assertion(u32);

impl Assertion {
    pub(super) const TRUE: Self = Self(0);
}

/// The assertions on the observables of one network.
pub(super) struct Assertions<'a> {
    limits: Limits<'a>,
    sorts: Vec<Sort>,
    cells: Vec<Vec<Cell>>,
    /// The number of cells of each observable.
    sizes: Vec<usize>,
    comparisons: Table<Formula>,
    known: Table<Conjunction>,
    conjunctions: HashMap<[Assertion; 2], Option<Assertion>>,
    solved: HashMap<Formula, Option<Vec<Time>>>,
}

impl<'a> Assertions<'a> {
    pub(super) fn new(network: &Network, limits: Limits<'a>) -> Result<Self, Stop> {
        let mut constants = vec![BTreeSet::new(); network.observables.len()];
        let mut too_large = false;
        let phases = network.processes.iter().flat_map(|process| &process.locations);
        for assertion in phases.filter_map(|phase| phase.assertion.as_ref()) {
            assertion.for_each_comparison(&mut |term, _| {
                if let (1, Some((&at, factor))) = (term.factors.len(), term.factors.iter().next()) {
                    let root = term.constant.checked_div(&-factor);
                    too_large |= root.is_none();
                    constants[at].extend(root);
                }
            });
        }
        let sorts: Vec<Sort> = network.observables.iter().map(|it| it.sort.clone()).collect();
        let cells = sorts.iter().zip(constants).map(|(sort, at)| cells::split(sort, at));
        let cells: Vec<_> =
            cells.collect::<Option<_>>().filter(|_| !too_large).ok_or(Stop::Overflow)?;
        Ok(Self {
            limits,
            sorts,
            sizes: cells.iter().map(Vec::len).collect(),
            cells,
            comparisons: Table::default(),
            known: [Conjunction::default()].into_iter().collect(),
            conjunctions: HashMap::default(),
            solved: HashMap::default(),
        })
    }

    /// An assertion of the network, if it is satisfiable.
    pub(super) fn read(&mut self, formula: &Formula) -> Result<Option<Assertion>, Stop> {
        let clause = self.clause(formula, true)?;
        self.intern(Conjunction::default().and([clause], &self.sizes))
    }

    /// The conjunction, if it is satisfiable.
    pub(super) fn and(&mut self, a: Assertion, b: Assertion) -> Result<Option<Assertion>, Stop> {
        let key = [a.min(b), a.max(b)];
        if a == b || key[0] == Assertion::TRUE {
            return Ok(Some(key[1]));
        }
        if let Some(&known) = self.conjunctions.get(&key) {
            return Ok(known);
        }
        let both = self.get(a).clone().and(self.get(b).parts(), &self.sizes);
        let both = self.intern(both)?;
        self.conjunctions.insert(key, both);
        Ok(both)
    }

    /// The observables that `assertion` depends on, some perhaps twice.
    pub(super) fn observables(&self, assertion: Assertion) -> impl Iterator<Item = usize> {
        let Conjunction { allowed, clauses } = self.get(assertion);
        allowed.keys().copied().chain(clauses.iter().flat_map(Clause::observables))
    }

    /// One value from each class of the values of `observable` that constants tell apart.
    pub(super) fn classes(&self, observable: usize) -> Vec<Time> {
        self.cells[observable].iter().map(|cell| cell.value).collect()
    }

    /// That `observable` lies in the [class](Self::classes) of `value`, if `value` stands for one.
    pub(super) fn class_of(&mut self, observable: usize, value: Time) -> Option<Assertion> {
        let clause = Clause::In(observable, vec![self.cell_of(observable, value)?]);
        let conjunction = Conjunction::default().and([clause], &self.sizes)?;
        Some(Assertion(self.known.insert_full(conjunction).0 as u32))
    }

    /// Whether some assertion read so far compares `observable` with another.
    pub(super) fn is_in_arithmetic(&self, observable: usize) -> bool {
        let mut found = false;
        for comparison in &self.comparisons {
            comparison.for_each_comparison(&mut |term, _| {
                found |= term.factors.contains_key(&observable)
            });
        }
        found
    }

    /// Some value for each observable.
    pub(super) fn first_values(&self) -> Vec<Time> {
        let first = |cells: &Vec<Cell>| {
            let values = cells.iter().map(|cell| cell.value);
            values.min_by_key(|value| *value < Time::ZERO).unwrap_or_default()
        };
        self.cells.iter().map(first).collect()
    }

    /// Changes few of `values` so that they meet `assertion`.
    pub(super) fn meet(&mut self, assertion: Assertion, values: &mut [Time]) -> Result<(), Stop> {
        let met = self.solve(self.get(assertion).clone(), values)?;
        debug_assert!(met, "only satisfiable assertions have a number");
        Ok(())
    }

    fn get(&self, assertion: Assertion) -> &Conjunction {
        &self.known[assertion.0 as usize]
    }

    fn cell_of(&self, observable: usize, value: Time) -> Option<u32> {
        let found = self.cells[observable].binary_search_by(|cell| cell.value.cmp(&value));
        found.ok().map(|cell| cell as u32)
    }

    fn intern(&mut self, conjunction: Option<Conjunction>) -> Result<Option<Assertion>, Stop> {
        let Some(conjunction) = conjunction else {
            return Ok(None);
        };
        let satisfiable = conjunction.clauses.is_empty()
            || self.known.contains(&conjunction)
            || self.solve(conjunction.clone(), &mut self.first_values())?;
        Ok(satisfiable.then(|| Assertion(self.known.insert_full(conjunction).0 as u32)))
    }

    /// That `formula` has the truth value `wanted`.
    fn clause(&mut self, formula: &Formula, wanted: bool) -> Result<Clause, Stop> {
        Ok(match formula {
            Formula::Not(inner) => self.clause(inner, !wanted)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let parts = parts.iter().map(|part| self.clause(part, wanted));
                let all = matches!(formula, Formula::And(_)) == wanted;
                Clause::chain(all, parts.collect::<Result<_, _>>()?)
            }
            Formula::Compare(term, relation) => {
                let observables: Vec<usize> = term.factors.keys().copied().collect();
                let meets = |value: Time| relation.relates(value, Time::ZERO) == wanted;
                match observables[..] {
                    [] => Clause::chain(meets(term.constant), Vec::new()),
                    [only] => {
                        let mut cells = Vec::new();
                        for (number, cell) in (0..).zip(&self.cells[only]) {
                            let value = term.substitute(&|_| cell.value.into());
                            if meets(value.ok_or(Stop::Overflow)?.constant) {
                                cells.push(number);
                            }
                        }
                        Clause::In(only, cells)
                    }
                    _ => {
                        let formula = formula.clone();
                        let formula = if wanted { formula } else { formula.negated() };
                        Clause::Arithmetic(self.comparisons.insert_full(formula).0, observables)
                    }
                }
            }
        })
    }

    fn formula(&self, clause: &Clause) -> Formula {
        match clause {
            Clause::In(at, cells) => {
                Formula::any(cells.iter().map(|&cell| self.cells[*at][cell as usize].formula(*at)))
            }
            Clause::Arithmetic(number, _) => self.comparisons[*number].clone(),
            Clause::All(parts) => Formula::all(parts.iter().map(|part| self.formula(part))),
            Clause::Any(parts) => Formula::any(parts.iter().map(|part| self.formula(part))),
        }
    }

    /// Makes `values` meet `conjunction`, if any do. Only those that it mentions change.
    fn solve(&mut self, conjunction: Conjunction, values: &mut [Time]) -> Result<bool, Stop> {
        let Conjunction { allowed, clauses } = conjunction;
        for (&at, cells) in &allowed {
            if !self.cell_of(at, values[at]).is_some_and(|cell| cells.contains(&cell)) {
                values[at] = self.cells[at][cells[0] as usize].value;
            }
        }
        for group in linked(clauses.iter().map(Clause::observables)) {
            let clauses: Vec<Clause> = group.iter().map(|&at| clauses[at].clone()).collect();
            let mentioned = clauses.iter().flat_map(Clause::observables);
            let allowed = mentioned.filter_map(|at| Some((at, allowed.get(&at)?.clone())));
            if !self.solve_linked(Conjunction { allowed: allowed.collect(), clauses }, values)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// [`solve`](Self::solve), by cases on the observable that occurs most.
    fn solve_linked(&mut self, linked: Conjunction, values: &mut [Time]) -> Result<bool, Stop> {
        self.limits.poll()?;
        let whole = Formula::all(linked.parts().map(|part| self.formula(&part)));
        if whole.holds(values) == Some(true) {
            return Ok(true);
        }
        let mut mentions = BTreeMap::new();
        for atom in linked.clauses.iter().flat_map(Clause::atoms) {
            let Clause::In(at, cells) = atom else {
                return self.solve_arithmetic(whole, values);
            };
            mentions.entry(*at).or_insert((0, cells)).0 += 1;
        }
        let most = mentions.into_iter().max_by_key(|(_, (count, _))| *count);
        let (at, (_, cells)) = most.expect("a simplified clause has atoms");
        let others = (0..self.sizes[at] as u32).filter(|cell| !cells.contains(cell)).collect();
        for cells in [cells.clone(), others] {
            if let Some(case) = linked.clone().and([Clause::In(at, cells)], &self.sizes)
                && self.solve(case, values)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn solve_arithmetic(&mut self, formula: Formula, values: &mut [Time]) -> Result<bool, Stop> {
        if !self.solved.contains_key(&formula) {
            let missing = || Stop::Other("comparing observables needs a solver".to_owned());
            let solver = self.limits.settings.solver.as_ref().ok_or_else(missing)?;
            let solution = match solver.satisfy(&self.sorts, &formula, self.limits.time_left()) {
                Solution::Found(values) => Some(values),
                Solution::Impossible => None,
                Solution::Unknown(reason) => {
                    return self.limits.poll().and(Err(Stop::Other(reason)));
                }
            };
            self.solved.insert(formula.clone(), solution);
        }
        let Some(solution) = &self.solved[&formula] else {
            return Ok(false);
        };
        formula.for_each_comparison(&mut |term, _| {
            term.factors.keys().for_each(|&at| values[at] = solution[at]);
        });
        Ok(true)
    }
}
