//! What each kind of query means, on the region graph.

use std::cell::OnceCell;

use tockwise::ir::{Buchi, Extreme, Measure, Predicate, Quantity, Query, Runs};

use crate::extremes;
use crate::graph::Graph;
use crate::paths::{MOVE, PASS, Paths, TICK};

/// What is so of one query.
#[derive(Clone, Debug)]
pub struct Truth {
    /// Whether some run shows an `E` query or refutes any other.
    pub witnessed: bool,
    /// Whether an invalid evaluation is the answer, if no run is.
    pub fault: Fault,
    pub extremes: Vec<Extreme>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Absent,
    /// One is reachable, but only off the paths that matter to the query.
    Aside,
    Met,
}

pub struct Oracle<'a> {
    graph: Graph<'a>,
    untimed: Paths,
    timed: Paths,
    /// The regions that lie on a path on which time diverges.
    divergent: OnceCell<Vec<bool>>,
}

impl<'a> Oracle<'a> {
    pub fn new(graph: Graph<'a>) -> Self {
        Self {
            untimed: Paths::untimed(&graph),
            timed: Paths::timed(&graph),
            divergent: OnceCell::new(),
            graph,
        }
    }

    pub fn truth(&self, query: &Query, runs: Runs) -> Truth {
        let not = |p: &Predicate| p.clone().negated();
        let (witnessed, fault) = match query {
            Query::Reachable(p) => self.reachable(p, runs),
            Query::Invariant(p) => self.reachable(&not(p), runs),
            Query::PotentiallyAlways(p) => self.always(p, runs),
            Query::Inevitable(p) => self.always(&not(p), runs),
            Query::LeadsTo(p, q) => self.unanswered(p, None, q, runs),
            Query::BoundedResponse(p, time, q) => self.unanswered(p, Some(*time), q, runs),
            Query::Recurrent(p) => self.recurrent(p, runs),
            Query::Ltl(_, buchi) => self.accepted(buchi, runs),
            Query::Extremes(measure) => return self.measure(measure, runs),
            Query::Assertions | Query::Progress(_) | Query::Never { .. } => {
                unreachable!("no query text stands for these")
            }
            Query::Countertrace(_) | Query::Phases(_) => {
                unreachable!("these have their own oracle")
            }
        };
        Truth { witnessed, fault, extremes: Vec::new() }
    }

    /// The fewest moves to a state that satisfies `goal`.
    pub fn fewest_moves(&self, goal: &Predicate) -> Option<u64> {
        let walks = self.untimed.walks(self.initial(), |_| true, MOVE);
        let regions = walks.least().into_iter().zip(self.graph.truth(goal));
        (regions.filter_map(|(moves, goal)| moves.filter(|_| goal == Some(true)))).min()
    }

    /// The least time to a state that satisfies `goal`, in halves: 5 is just above 2.
    pub fn least_time(&self, goal: &Predicate) -> Option<u64> {
        let goal = self.graph.truth(goal);
        let walks = self.timed.walks(self.initial(), |_| true, TICK);
        let arrivals = self.timed.durations(walks.least());
        (arrivals.filter_map(|(region, time)| (goal[region]?).then_some(time))).min()
    }

    fn initial(&self) -> impl Iterator<Item = usize> {
        self.graph.initial.iter().copied()
    }

    fn paths(&self, runs: Runs) -> &Paths {
        if runs.non_zeno { &self.timed } else { &self.untimed }
    }

    fn counts(&self, region: usize, runs: Runs) -> bool {
        let divergent = || self.timed.lasting(TICK, |_| Some(0));
        !runs.non_zeno || self.divergent.get_or_init(divergent)[region]
    }

    /// The regions that count and in which a predicate holds.
    fn satisfying(&self, truth: &[Option<bool>], runs: Runs) -> Vec<usize> {
        let holds = |&region: &usize| truth[region] == Some(true) && self.counts(region, runs);
        (0..truth.len()).filter(holds).collect()
    }

    /// The gravest among faulty moves and the regions in which a query's `values` are invalid.
    fn fault<T>(&self, values: &[Option<T>], matters: impl Fn(usize) -> bool) -> Fault {
        let regions = self.graph.nodes.iter().zip(values).enumerate();
        let faulty = regions.filter(|(_, (node, value))| node.faulty || value.is_none());
        let gravity = |region| match matters(region) {
            true => Fault::Met,
            false => Fault::Aside,
        };
        let faults = faulty.map(|(region, _)| gravity(region));
        let at_start = self.graph.starts_faulty.then_some(Fault::Met);
        faults.chain(at_start).max().unwrap_or(Fault::Absent)
    }

    /// For each region, whether `truth` holds all along some path from it that counts.
    fn staying(&self, truth: &[Option<bool>], runs: Runs) -> Vec<bool> {
        let paths = self.paths(runs);
        paths.lasting(paths.required(runs), |region| truth[region]?.then_some(0))
    }

    fn reachable(&self, p: &Predicate, runs: Runs) -> (bool, Fault) {
        let p = self.graph.truth(p);
        let fault = self.fault(&p, |region| self.counts(region, runs));
        (!self.satisfying(&p, runs).is_empty(), fault)
    }

    fn always(&self, p: &Predicate, runs: Runs) -> (bool, Fault) {
        let p = self.graph.truth(p);
        let stays = self.staying(&p, runs);
        let within = |region: usize| p[region] == Some(true);
        let candidates = self.untimed.walks(self.initial(), within, 0).least();
        let matters = |region: usize| candidates[region].is_some() && self.counts(region, runs);
        let witnessed = self.initial().any(|region| stays[region]);
        (witnessed, self.fault(&p, matters))
    }

    /// Whether after some `p` there is no `q`: for more than `time`, or else on a maximal path.
    fn unanswered(
        &self,
        p: &Predicate,
        time: Option<i32>,
        q: &Predicate,
        runs: Runs,
    ) -> (bool, Fault) {
        let (p, pending) = (self.graph.truth(p), self.graph.truth(&q.clone().negated()));
        let requests = self.satisfying(&p, runs);
        let witnessed = if let Some(time) = time {
            let within = |region: usize| pending[region] == Some(true);
            let ticks = self.timed.walks(requests, within, TICK).greatest();
            let mut waits = self.timed.durations(ticks);
            waits.any(|(region, halves)| halves > 2 * time as u64 && self.counts(region, runs))
        } else {
            let stays = self.staying(&pending, runs);
            requests.iter().any(|&region| stays[region])
        };
        let fault = self.fault(&p, |region| self.counts(region, runs));
        (witnessed, fault.max(self.fault(&pending, |_| false)))
    }

    fn recurrent(&self, p: &Predicate, runs: Runs) -> (bool, Fault) {
        let (p, paths) = (self.graph.truth(p), self.paths(runs));
        let visit = |region: usize| Some(u64::from(p[region] == Some(true)) * PASS);
        let recurs = paths.lasting(paths.required(runs) | MOVE | PASS, visit);
        let fault = self.fault(&p, |region| self.counts(region, runs));
        (recurs.contains(&true), fault)
    }

    fn accepted(&self, buchi: &Buchi, runs: Runs) -> (bool, Fault) {
        let mut letters = vec![Some(0); self.graph.nodes.len()];
        for (bit, atom) in buchi.atoms.iter().enumerate() {
            for (letter, value) in letters.iter_mut().zip(self.graph.values(atom)) {
                *letter = (letter.zip(value)).map(|(old, new)| old | u64::from(new != 0) << bit);
            }
        }
        let witnessed = (self.paths(runs)).accepted(&self.graph.initial, buchi, &letters, runs);
        (witnessed, self.fault(&letters, |_| false))
    }

    fn measure(&self, measure: &Measure, runs: Runs) -> Truth {
        let p = self.graph.truth(&measure.among);
        let among = self.satisfying(&p, runs);
        let extreme = |(_, quantity): &(_, Quantity)| match quantity {
            Quantity::Clock(it) => extremes::of_clock(&self.graph, *it, measure.direction, &among),
            Quantity::Data(expr) => {
                let values = self.graph.values(expr);
                let values = among.iter().map(|&region| values[region].unwrap());
                extremes::of_integers(values, measure.direction)
            }
        };
        Truth {
            witnessed: false,
            fault: self.fault(&p, |region| self.counts(region, runs)),
            extremes: measure.quantities.iter().map(extreme).collect(),
        }
    }
}
