//! What some queries can tell about a run.

use tockwise_ir::{LocationId, Predicate, ProcessId, Quantity, Query, Runs};

use crate::footprint::{Footprint, Footprints};

#[derive(Default)]
pub struct Observed {
    /// All that the queries evaluate.
    pub footprint: Footprint,
    /// The locations that they test in states which need not be deadlocks.
    pub locations: Vec<(ProcessId, LocationId)>,
    /// Whether a state that repeats all tested values can change an answer.
    pub counts_steps: bool,
    /// Whether it can matter that a state is *not* a deadlock.
    pub sees_activity: bool,
    /// Whether some trace can be a lasso.
    pub whole_paths: bool,
}

impl Observed {
    pub fn new(footprints: &Footprints, queries: &[Query], runs: Runs) -> Self {
        let mut this = Self { whole_paths: runs.non_zeno, ..Self::default() };
        for query in queries {
            this.whole_paths |= !matches!(
                query,
                Query::Reachable(_)
                    | Query::Invariant(_)
                    | Query::Assertions
                    | Query::Countertrace(_)
            );
            this.query(footprints, query);
        }
        this
    }

    fn query(&mut self, footprints: &Footprints, query: &Query) {
        match query {
            Query::Assertions | Query::Phases(_) => {}
            Query::Countertrace(parts) => {
                let states = parts.iter().filter_map(|part| part.state.as_ref());
                states.for_each(|state| self.see(&footprints.of_expression(state)));
            }
            Query::Reachable(p) => self.goal(footprints, p, true),
            Query::Invariant(p) => self.goal(footprints, p, false),
            Query::PotentiallyAlways(p)
            | Query::Inevitable(p)
            | Query::Recurrent(p)
            | Query::Progress(p) => self.along_paths(footprints, [p]),
            Query::LeadsTo(p, q) | Query::BoundedResponse(p, _, q) => {
                self.along_paths(footprints, [p, q]);
            }
            Query::Never { reached, repeated } => {
                // A claim takes a step with each step of the system.
                self.counts_steps = true;
                self.along_paths(footprints, [reached, repeated]);
            }
            Query::Ltl(formula, buchi) => {
                self.counts_steps |= formula.has_next();
                buchi.atoms.iter().for_each(|atom| self.see(&footprints.of_expression(atom)));
            }
            Query::Extremes(measure) => {
                self.goal(footprints, &measure.among, true);
                for (_, quantity) in &measure.quantities {
                    if let Quantity::Data(expr) = quantity {
                        self.see(&footprints.of_expression(expr));
                    }
                }
            }
        }
    }

    fn along_paths<const N: usize>(&mut self, footprints: &Footprints, all: [&Predicate; N]) {
        for predicate in all {
            self.sees_activity |= predicate.any_atom(&|atom| *atom == Predicate::Deadlock);
            self.see(&footprints.of_predicate(predicate));
        }
    }

    /// A search for states in which `predicate` has the value `wanted`.
    fn goal(&mut self, footprints: &Footprints, predicate: &Predicate, wanted: bool) {
        match predicate {
            Predicate::Deadlock => self.sees_activity |= !wanted,
            Predicate::Not(inner) => self.goal(footprints, inner, !wanted),
            Predicate::And(parts) | Predicate::Or(parts) => {
                let needs_all = matches!(predicate, Predicate::And(_)) == wanted;
                let deadlock = parts.iter().position(|part| means_deadlock(part, wanted));
                // Elsewhere than in a deadlock, all that can come of it is a fault on the way.
                let only_in_deadlocks = deadlock.filter(|_| needs_all).is_some_and(|position| {
                    parts[..position].iter().all(|part| !footprints.of_predicate(part).can_fault)
                });
                if only_in_deadlocks {
                    self.footprint.include(&footprints.of_predicate(predicate));
                } else {
                    parts.iter().for_each(|part| self.goal(footprints, part, wanted));
                }
            }
            Predicate::Data(_) | Predicate::Clock(_) => {
                self.see(&footprints.of_predicate(predicate));
            }
        }
    }

    fn see(&mut self, footprint: &Footprint) {
        self.locations.extend_from_slice(&footprint.locations);
        self.footprint.include(footprint);
    }
}

/// Whether `predicate` has that value in deadlocks only.
fn means_deadlock(predicate: &Predicate, value: bool) -> bool {
    match predicate {
        Predicate::Deadlock => value,
        Predicate::Not(inner) => means_deadlock(inner, !value),
        _ => false,
    }
}
