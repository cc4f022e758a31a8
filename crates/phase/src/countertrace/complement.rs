//! The automaton of the behaviours that never match: a phase for each set of partial matches.

use foldhash::HashMap;
use tockwise_ir::{Formula, Network, Relation};

use super::Part;
use super::tracking::{Mode, Step, Tracker};
use crate::automaton::{Automaton, Limit, Phase, Transition};
use crate::literals::{Cube, Literals};
use crate::{TooLarge, limits};

/// The union of an automaton for each case of the parameters that the [`Tracker`] cannot join.
pub fn build(parts: &[Part], network: &Network) -> Result<Automaton, TooLarge> {
    let mut automaton = Automaton::default();
    let mut literals = Literals::new(&network.observables, Vec::new());
    for room in parts.iter().filter_map(Part::room).filter(|room| room.negated().may_hold(network))
    {
        let is_certain = !room.may_hold(network);
        let invariant = if is_certain { Vec::new() } else { vec![room.negated()] };
        let name = format!("void{}", automaton.phases.len() + 1);
        automaton.add_phase(Phase { invariant, ..Phase::new(name, Formula::TRUE, true) });
        if is_certain {
            return Ok(automaton);
        }
    }
    automaton.clocks = (1..=parts.len()).map(|number| format!("len{number}")).collect();
    for case in cases(parts, network)? {
        Subsets::explore(&case, &mut literals, network)?.add_to(&mut automaton, &mut literals)?;
    }
    Ok(automaton)
}

/// What a countertrace comes to where the parameters meet some conditions.
#[derive(Clone, Default)]
struct Case {
    parts: Vec<Part>,
    conditions: Vec<Limit>,
}

fn cases(parts: &[Part], network: &Network) -> Result<Vec<Case>, TooLarge> {
    let mut cases = vec![Case::default()];
    for part in parts {
        let readings = readings(part, network);
        if cases.len() * readings.len() > limits::PHASES {
            return Err(TooLarge::Phases);
        }
        let joined = cases.iter().flat_map(|case| {
            readings.iter().map(|reading| Case {
                parts: [&case.parts[..], &reading.parts].concat(),
                conditions: [&case.conditions[..], &reading.conditions].concat(),
            })
        });
        cases = joined.collect();
    }
    Ok(cases)
}

/// The cases of one part: as it is, and simpler where its bound is 0 or less.
fn readings(part: &Part, network: &Network) -> Vec<Case> {
    let case = |parts, conditions| Case { parts, conditions };
    let as_it_is = || vec![part.clone()];
    let unbounded = || vec![Part { length: None, ..part.clone() }];
    let Some(limit) = part.limit(None) else {
        return vec![case(as_it_is(), Vec::new())];
    };
    // `simpler` is right where `test` holds. The tracker copes with some such parts unaided.
    let (test, simpler, copes) = match (&part.state, limit.relation) {
        (None, Relation::LessOrEqual) => (Relation::GreaterOrEqual, Vec::new(), false),
        (None, Relation::Greater) => (Relation::Greater, unbounded(), false),
        (_, Relation::Greater | Relation::GreaterOrEqual) => {
            (Relation::GreaterOrEqual, unbounded(), true)
        }
        _ => return vec![case(as_it_is(), Vec::new())],
    };
    let test = limit.with(test);
    if !test.negated().may_hold(network) {
        vec![case(simpler, Vec::new())]
    } else if copes || !test.may_hold(network) {
        vec![case(as_it_is(), Vec::new())]
    } else {
        vec![case(as_it_is(), vec![test.negated()]), case(simpler, vec![test])]
    }
}

/// The reachable combinations of modes in one case.
struct Subsets<'a> {
    case: &'a Case,
    numbers: HashMap<Vec<Mode>, usize>,
    subsets: Vec<Subset>,
    starts: Vec<Step>,
}

struct Subset {
    modes: Vec<Mode>,
    /// What the steps that lead here demand of the observables.
    entries: Vec<Cube>,
    steps: Vec<Step>,
    /// Its phases, whose cubes are disjoint and each within or outside each entry. An edge cannot
    /// test observables, and phases that overlapped would multiply in a product.
    phases: Vec<(Cube, usize)>,
}

impl<'a> Subsets<'a> {
    fn explore(
        case: &'a Case,
        literals: &mut Literals,
        network: &Network,
    ) -> Result<Self, TooLarge> {
        let tracker = Tracker::new(&case.parts, literals, network);
        let mut this =
            Self { case, numbers: HashMap::default(), subsets: Vec::new(), starts: Vec::new() };
        this.starts = this.enter(tracker.steps(None, literals)?)?;
        let mut done = 0;
        while let Some(subset) = this.subsets.get(done) {
            let steps = tracker.steps(Some(&subset.modes), literals)?;
            this.subsets[done].steps = this.enter(steps)?;
            done += 1;
        }
        Ok(this)
    }

    fn enter(&mut self, steps: Vec<Step>) -> Result<Vec<Step>, TooLarge> {
        for Step { modes, cube, .. } in &steps {
            let number = *self.numbers.entry(modes.clone()).or_insert_with(|| {
                let (entries, steps, phases) = Default::default();
                self.subsets.push(Subset { modes: modes.clone(), entries, steps, phases });
                self.subsets.len() - 1
            });
            if !self.subsets[number].entries.contains(cube) {
                self.subsets[number].entries.push(*cube);
            }
        }
        if self.subsets.len() > limits::PHASES { Err(TooLarge::Phases) } else { Ok(steps) }
    }

    fn add_to(
        mut self,
        automaton: &mut Automaton,
        literals: &mut Literals,
    ) -> Result<(), TooLarge> {
        for number in 0..self.subsets.len() {
            let subset = &self.subsets[number];
            let growing = |part| matches!(subset.modes[part], Mode::Growing { .. });
            let mut invariant = self.limits(growing, Relation::LessOrEqual);
            invariant.extend_from_slice(&self.case.conditions);
            for cube in disjoint(&subset.entries, literals)? {
                let name = format!("s{}", automaton.phases.len() + 1);
                let phase = Phase::new(name, literals.formula(cube)?, false);
                let phase = automaton.add_phase(Phase { invariant: invariant.clone(), ..phase });
                self.subsets[number].phases.push((cube, phase));
            }
            automaton.check_size()?;
        }
        for start in self.starts.iter().flat_map(|step| self.targets(step)) {
            automaton.phases[start].initial = true;
        }
        for subset in &self.subsets {
            for step in &subset.steps {
                self.add_edges(subset, step, automaton);
                automaton.check_size()?;
            }
        }
        Ok(())
    }

    fn add_edges(&self, from: &Subset, step: &Step, automaton: &mut Automaton) {
        let among = |clocks: u64| move |part: usize| clocks >> part & 1 == 1;
        let mut guard = self.limits(among(step.below), Relation::Less);
        guard.extend(self.limits(among(step.reached), Relation::GreaterOrEqual));
        let resets: Vec<_> =
            (0..from.modes.len()).filter(|&part| among(step.resets)(part)).collect();
        for &(_, source) in &from.phases {
            for target in
                self.targets(step).filter(|&target| target != source || !resets.is_empty())
            {
                let (guard, resets) = (guard.clone(), resets.clone());
                automaton.transitions.push(Transition {
                    source,
                    target,
                    guard,
                    resets,
                    span: None,
                });
            }
        }
    }

    fn targets(&self, step: &Step) -> impl Iterator<Item = usize> {
        let phases = self.subsets[self.numbers[&step.modes]].phases.iter();
        phases.filter(|(cube, _)| cube.implies(step.cube)).map(|&(_, phase)| phase)
    }

    /// `clock ~ bound` for each part that is `chosen`.
    fn limits(&self, chosen: impl Fn(usize) -> bool, relation: Relation) -> Vec<Limit> {
        let parts = self.case.parts.iter().enumerate().filter(|(index, _)| chosen(*index));
        parts.filter_map(|(index, part)| Some(part.limit(Some(index))?.with(relation))).collect()
    }
}

/// Disjoint cubes that cover the `entries`, and of which each entry is a union.
fn disjoint(entries: &[Cube], literals: &mut Literals) -> Result<Vec<Cube>, TooLarge> {
    let unsettled = |cube: Cube| {
        let compatible = entries.iter().filter(|entry| !entry.and(cube).is_contradictory());
        let open = compatible.map(|entry| entry.mentioned() & !cube.mentioned());
        open.filter(|&open| open != 0).min_by_key(|open| open.count_ones()).unwrap_or(0)
    };
    let mut cubes = literals.split(Cube::default(), &unsettled)?;
    cubes.retain(|cube| entries.iter().any(|&entry| cube.implies(entry)));
    Ok(cubes)
}
