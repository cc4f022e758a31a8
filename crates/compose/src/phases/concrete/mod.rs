//! Behaviours for one choice of the parameters.
//!
//! No product is built here. One small search of zones finds a witness of a few automata, tells
//! whether another admits that witness, and extends it to that one.

mod cycles;
mod graph;
mod signal;
mod timed;
mod timing;

use self::cycles::Cycles;
use self::graph::{Graph, Parts};
pub(super) use self::signal::Signal;
pub(super) use self::timed::{Point, Timed};
use self::timing::Lasso;
use super::assertions::Assertions;
use super::limits::{Limits, Stop};

/// The number of nodes at which a search first looks for cycles, if it has found no rest.
const FIRST_LOOK: usize = 64;

/// What a search for a behaviour comes to.
pub(super) enum Outcome<T> {
    Found(T),
    /// There is none.
    Empty,
    /// The graph has cycles, but none that was tried repeats exactly. All may be Zeno.
    Aperiodic,
    OutOfFuel,
}

/// A search among the behaviours that some automata all admit.
pub(super) struct Search<'s, 'a> {
    pub(super) automata: &'s [&'s Timed],
    /// The most steps that one exploration may take.
    pub(super) fuel: usize,
    pub(super) assertions: &'s mut Assertions<'a>,
    pub(super) limits: Limits<'a>,
}

impl Search<'_, '_> {
    /// Whether there surely is none. This is much quicker than finding one.
    pub(super) fn is_empty(&mut self) -> Result<bool, Stop> {
        let outcome = self.explore(true, |_, _| Ok(Some(())))?;
        Ok(matches!(outcome, Outcome::Empty))
    }

    /// One that repeats exactly, and if it is easy to find one that comes to rest.
    pub(super) fn find(&mut self, point: &Point) -> Result<Outcome<Signal>, Stop> {
        let limits = self.limits;
        let timed = |graph: &Graph, lassos: &mut dyn Iterator<Item = Lasso>| {
            let mut signals = lassos.map(|lasso| lasso.time(graph, point.unit, limits));
            signals.find_map(Result::transpose).transpose()
        };
        match self.explore(true, timed)? {
            Outcome::Aperiodic => self.explore(false, timed),
            outcome => Ok(outcome),
        }
    }

    /// Explores until `accept` makes something of some lassos.
    fn explore<T>(
        &mut self,
        covering: bool,
        accept: impl Fn(&Graph, &mut dyn Iterator<Item = Lasso>) -> Result<Option<T>, Stop>,
    ) -> Result<Outcome<T>, Stop> {
        let parts = Parts::new(self.automata);
        let mut graph = Graph::new(&parts, covering, self.fuel, self.limits);
        graph.start(self.assertions)?;
        let (mut next_look, mut going, mut hopeful) = (FIRST_LOOK, true, false);
        loop {
            for node in std::mem::take(&mut graph.resting) {
                hopeful = true;
                let mut lasso = std::iter::once_with(|| {
                    let (start, arcs) = graph.path_to(node);
                    Lasso { start, arcs, repeat_from: None }
                });
                if let Some(found) = accept(&graph, &mut lasso)? {
                    return Ok(Outcome::Found(found));
                }
            }
            if !going || graph.nodes.len() >= next_look {
                next_look = 4 * graph.nodes.len();
                let cycles = Cycles::of(&graph);
                hopeful |= !cycles.is_empty();
                if !cycles.is_empty()
                    && let Some(found) = accept(&graph, &mut cycles.lassos(&graph))?
                {
                    return Ok(Outcome::Found(found));
                }
            }
            if !going {
                return Ok(match (graph.ran_dry(), hopeful) {
                    (true, true) if covering => Outcome::Aperiodic,
                    (true, _) => Outcome::OutOfFuel,
                    (false, true) => Outcome::Aperiodic,
                    (false, false) => Outcome::Empty,
                });
            }
            going = graph.advance(self.assertions)?;
        }
    }
}
