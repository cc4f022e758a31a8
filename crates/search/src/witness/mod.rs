//! From a path of the zone graph to a run with exact delays.

mod timing;

use tockwise_ir::{Ending, Step, Time, Trace};
use tockwise_semantics::Abort;
use tockwise_zone::{ClockLimit, Limits, Width, Zone};

use crate::explore::Batch;
use crate::graph::{Graph, Leg, Sink, Successor};

/// A path of the zone graph, spelt out.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub(crate) legs: Vec<Leg>,
}

/// Picks one successor, or the first fault.
struct Picker {
    skip: Option<u32>,
    state: Batch<0>,
    legs: Option<Vec<Leg>>,
}

impl<W: Width> Sink<W> for Picker {
    fn accept(&mut self, successor: Successor<W>, explain: impl FnOnce() -> Vec<Leg>) {
        if self.skip == Some(0) {
            self.state.pack([], &successor);
            self.legs = Some(explain());
        }
        self.skip = self.skip.map(|skip| skip.wrapping_sub(1));
    }

    fn fault(&mut self, explain: impl FnOnce() -> Leg) {
        if self.skip.is_none() {
            self.legs.get_or_insert_with(|| vec![explain()]);
        }
    }
}

impl Path {
    /// Follows `positions` from the roots, and leaves `graph` in the last state.
    pub(crate) fn follow<W: Width>(
        graph: &mut impl Graph<W>,
        positions: &[u32],
    ) -> Result<Self, Abort> {
        let mut path = Self { legs: Vec::new() };
        positions
            .iter()
            .try_for_each(|&position| path.step(graph, Some(position)))?;
        Ok(path)
    }

    /// Goes on to the successor at `position` or, with none, into the first faulty move.
    pub(crate) fn step<W: Width>(
        &mut self,
        graph: &mut impl Graph<W>,
        position: Option<u32>,
    ) -> Result<(), Abort> {
        let mut picker = Picker {
            skip: position,
            state: Batch::new(graph.key_words()),
            legs: None,
        };
        if self.legs.is_empty() {
            graph.roots(&mut picker)?
        } else {
            graph.successors(&mut picker)?
        }
        self.legs.extend(
            picker
                .legs
                .expect("a state has the same successors each time"),
        );
        picker
            .state
            .iter()
            .try_for_each(|state| graph.load(state.key, state.zone))
    }

    /// The valuations that the path really reaches, if any; with stopped clocks, perhaps more.
    pub(crate) fn exact_zone(&self, clocks: usize) -> Option<Zone<i64>> {
        let mut all_rows = Limits::new(clocks);
        (1..=clocks as u32).for_each(|clock| {
            all_rows.set(
                clock,
                ClockLimit {
                    lower: 0,
                    ..ClockLimit::INACTIVE
                },
            )
        });
        let (mut zone, mut limits) = (Zone::origin(clocks), all_rows.clone());
        let followed = self.legs.iter().all(|leg| {
            if !zone.constrain_all(leg.guard.iter().copied()) {
                return false;
            }
            leg.resets
                .iter()
                .for_each(|reset| zone.assign(reset.clock, reset.from, reset.offset.into()));
            if !zone.constrain_all(leg.entry.iter().copied()) {
                return false;
            }
            if leg.may_delay {
                zone.elapse(&leg.stopped);
            }
            limits.copy_from(&all_rows);
            let ceilings = leg.exit.iter().filter(|constraint| constraint.right == 0);
            ceilings.for_each(|ceiling| limits.lower_ceiling(ceiling.left, ceiling.bound));
            zone.settle(&limits, false) && zone.constrain_all(leg.exit.iter().copied())
        });
        followed.then_some(zone)
    }

    /// The earliest run along the path, if there is one.
    pub(crate) fn trace(&self, clocks: usize, ending: Ending) -> Option<Trace> {
        let delays = timing::earliest_delays(&self.legs, clocks)?;
        let (mut steps, mut waited) = (Vec::new(), Time::ZERO);
        let faulty = usize::from(matches!(ending, Ending::FaultyMove(_)));
        for (leg, delay) in self.legs[..self.legs.len() - faulty].iter().zip(delays) {
            if !leg.edges.is_empty() {
                steps.push(Step {
                    delay: std::mem::replace(&mut waited, Time::ZERO),
                    edges: leg.edges.clone(),
                });
            }
            waited += delay;
        }
        Some(Trace {
            initial: self.legs[0].initial.clone(),
            steps,
            final_delay: waited,
            ending,
        })
    }

    /// The run that ends with the faulty move, or in the faulty initial state, of the last leg.
    pub(crate) fn trace_to_fault(&self, clocks: usize) -> Option<Trace> {
        let edges = self.legs.last()?.edges.clone();
        self.trace(
            clocks,
            if edges.is_empty() {
                Ending::FaultyState
            } else {
                Ending::FaultyMove(edges)
            },
        )
    }
}
