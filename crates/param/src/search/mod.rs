//! Explores parametric zones, closing in on the answer from both sides.
//!
//! A reachable goal, or a cycle of real links, shows that its values have a run. The values that reach
//! no goal and no cycle of covering links have none. Exploration need not end, so it goes in stages of
//! growing length, after each of which a copy of the graph is finished by widening. Where it has ended
//! and only a cycle through subsumption keeps values open, that part is explored again without.

mod accelerate;
mod cycles;
mod graph;
mod ledger;
mod widen;

use std::rc::Rc;

use tockwise_ir::{Id, Process, Statistics};
use tockwise_search::Settings;

use graph::{Graph, Node};
pub(crate) use ledger::Ledger;

use crate::algebra::{Algebra, Bound, Polyhedron};
use crate::sites::{Sites, Sought};
use crate::zone::Side;
use crate::{Halt, Usable};

/// The work of the first stage: so much, and so much more for each edge.
const FIRST_STAGE: (u64, u64) = (10_000, 100);
/// The work allowed for each edge, besides the effort asked for.
const EFFORT_PER_EDGE: u64 = 1000;
/// How many times the effort a search gets if it is bound to end.
const WITHOUT_PARAMETERS: u64 = 30;

pub(crate) struct Search<'s, 'a> {
    algebra: &'s mut Algebra<'a>,
    sites: Sites<'s>,
    ledger: &'s mut Ledger,
    settings: &'s Settings,
    graph: Graph,
    /// Present while a copy of the graph is being widened.
    vocabulary: Option<Vec<Bound>>,
    explored: u64,
    /// By index, whether a step has been taken that starts with that edge of its process.
    taken: Vec<bool>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub(crate) fn new(
        algebra: &'s mut Algebra<'a>,
        sites: Sites<'s>,
        ledger: &'s mut Ledger,
        settings: &'s Settings,
    ) -> Self {
        let (graph, taken) = (Graph::default(), vec![false; sites.edge_count() as usize]);
        Self { algebra, sites, ledger, settings, graph, vocabulary: None, explored: 0, taken }
    }

    fn seeks_cycles(&self) -> bool {
        matches!(self.sites.sought, Sought::Behaviour)
    }

    fn first_stage(&self) -> u64 {
        FIRST_STAGE.0 + FIRST_STAGE.1 * self.sites.edge_count()
    }

    /// Works until the ledger is done, or `effort` is spent.
    pub(crate) fn run(&mut self, effort: u64) -> Result<(), Halt> {
        let factor = if self.sites.are_parametric() { 1 } else { WITHOUT_PARAMETERS };
        let effort =
            effort.saturating_add(EFFORT_PER_EDGE * self.sites.edge_count()).saturating_mul(factor);
        let mut stage = self.first_stage().min(effort);
        self.algebra.meter.restart(effort.saturating_mul(2).saturating_add(4 * self.first_stage()));
        self.plant()?;
        loop {
            self.explore(stage)?;
            self.graph.credit_cycles(self.algebra, self.ledger, |link| link.real)?;
            if self.ledger.is_done() {
                return Ok(());
            }
            let has_ended = self.graph.queue.is_empty();
            let doubtful = self.rule_out(stage / 2 + self.first_stage())?;
            if self.ledger.is_done() {
                return Ok(());
            } else if has_ended {
                self.reopen(&doubtful)?;
            } else if stage == effort || self.is_over_budget() {
                return Err(Halt::Budget);
            } else {
                stage = stage.saturating_mul(4).min(effort);
                self.ledger.open = self.algebra.simplified(&self.ledger.open)?;
            }
        }
    }

    /// Explores for one stage and widens the rest.
    pub(crate) fn usable(&mut self, process: &Process) -> Result<Usable, Halt> {
        self.plant()?;
        self.explore(2 * self.first_stage())?;
        if !self.graph.queue.is_empty() {
            self.vocabulary = Some(self.vocabulary()?);
            self.explore(u64::MAX)?;
        }
        let mut locations = vec![false; process.locations.len()];
        self.graph.nodes.iter().for_each(|node| locations[node.site.location] = true);
        Ok(Usable { locations, edges: std::mem::take(&mut self.taken) })
    }

    pub(crate) fn statistics(&self) -> Statistics {
        let counts = self.graph.shelves.iter().map(|shelf| shelf.maximal.len() as u64);
        Statistics {
            discrete_states: counts.clone().filter(|&count| count > 0).count() as u64,
            stored_states: counts.sum(),
            explored_states: self.explored,
            ..Statistics::default()
        }
    }

    fn plant(&mut self) -> Result<(), Halt> {
        let open = self.ledger.open.clone();
        for key in self.sites.initial_keys() {
            let site = match self.sites.site(&key, self.algebra)? {
                Ok(site) => site,
                Err(fault) => {
                    self.ledger.fault = self.ledger.fault.or(fault);
                    continue;
                }
            };
            for &part in &open {
                for (values, zone) in self.algebra.cases(part, |case| site.start(case))? {
                    self.arrive(&site, values, zone, None)?;
                }
            }
        }
        Ok(())
    }

    fn is_over_budget(&self) -> bool {
        self.vocabulary.is_none()
            && self.settings.budget.is_some_and(|budget| self.explored >= budget)
    }

    /// Explores breadth first until the meter shows `work`.
    fn explore(&mut self, work: u64) -> Result<(), Halt> {
        while !self.ledger.is_done() && self.algebra.meter.work() < work && !self.is_over_budget() {
            let bytes = (self.graph.bytes + self.algebra.bytes()) as u64;
            if self.settings.memory_limit.is_some_and(|limit| bytes > limit) {
                return Err(Halt::MemoryLimit);
            }
            let Some(number) = self.graph.queue.pop_front() else { break };
            let node = &mut self.graph.nodes[number];
            if std::mem::take(&mut node.waiting)
                && self.ledger.cares_for(self.algebra, node.values)?
            {
                self.expand(number)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, number: usize) -> Result<(), Halt> {
        self.explored += u64::from(self.vocabulary.is_none());
        let node = self.graph.nodes[number].clone();
        let exits = self.sites.exits(&node.site, self.algebra)?;
        for (sides, fault) in &exits.faults {
            for values in self.meeting(&node, sides)? {
                match self.vocabulary {
                    None => self.ledger.fault = self.ledger.fault.or(Some(*fault)),
                    // It may be real, so its values must not be ruled out before that is known.
                    Some(_) => self.ledger.credit(self.algebra, values)?,
                }
            }
        }
        for step in &exits.steps {
            let origin = (number, Rc::clone(step));
            for (values, zone) in
                self.algebra.cases(node.values, |case| node.site.take(case, &node.zone, step))?
            {
                self.taken[step.edge.index()] = true;
                self.arrive(&step.target, values, zone, Some(&origin))?;
            }
        }
        Ok(())
    }

    /// The values for which some valuation of `node` meets `sides`.
    fn meeting(&mut self, node: &Node, sides: &[Side]) -> Result<Vec<Polyhedron>, Halt> {
        let cases =
            self.algebra.cases(node.values, |case| node.site.test(case, &node.zone, sides))?;
        Ok(cases.into_iter().map(|(values, ())| values).collect())
    }

    fn look_for_goals(&mut self, node: &Node) -> Result<(), Halt> {
        for goal in &node.site.goals {
            for values in self.meeting(node, goal)? {
                self.ledger.credit(self.algebra, values)?;
            }
        }
        Ok(())
    }

    /// Closes the values that have no run, with at most `work` spent on widening. Gives the links that
    /// keep others open.
    fn rule_out(&mut self, work: u64) -> Result<Vec<(usize, usize)>, Halt> {
        let (mut trial, mut exact) = (Ledger::new(self.ledger.open.clone(), false), None);
        if !self.graph.queue.is_empty() {
            self.vocabulary = Some(self.vocabulary()?);
            exact = Some(self.graph.clone());
        }
        std::mem::swap(self.ledger, &mut trial);
        let outcome = self.explore(self.algebra.meter.work() + work).and_then(|()| {
            if !self.graph.queue.is_empty() {
                return Ok(None);
            }
            self.graph.credit_cycles(self.algebra, self.ledger, |link| link.covering).map(Some)
        });
        std::mem::swap(self.ledger, &mut trial);
        self.vocabulary = None;
        if let Some(exact) = exact {
            self.graph = exact;
        }
        let Some(doubtful) = outcome? else { return Ok(Vec::new()) };
        self.ledger.refute(self.algebra, &trial.open)?;
        Ok(doubtful)
    }

    /// Has the sources of these links explored again, with no subsumption at their targets.
    fn reopen(&mut self, doubtful: &[(usize, usize)]) -> Result<(), Halt> {
        let Graph { nodes, shelves, queue, .. } = &mut self.graph;
        for &(source, target) in doubtful {
            shelves[nodes[target].site.number].exacting = true;
            let node = &mut nodes[source];
            if !std::mem::replace(&mut node.waiting, true) {
                node.links.retain(|link| link.real);
                queue.push_back(source);
            }
        }
        if doubtful.is_empty() { Err(Halt::Internal) } else { Ok(()) }
    }
}
