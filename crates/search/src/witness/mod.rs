//! From a path of the zone graph to a run with exact delays.

mod exact;
mod lasso;
mod linear;
mod timing;

use tockwise_ir::{Ending, Step, Time, Trace};
use tockwise_zone::{Width, Zone};

use crate::explore::{Batch, Hop};
use crate::graph::{Graph, Leg, Sink, Successor};
use crate::halt::Halt;
use crate::session::Session;
use crate::space::Space;

/// The delay of each leg in the earliest run along them, if there is one. No clock may stop.
pub fn delays_along(legs: &[Leg], clocks: usize) -> Option<Vec<Time>> {
    timing::earliest_delays(legs, clocks, false)
}

/// A path of the zone graph, spelt out.
#[derive(Clone)]
pub(crate) struct Path<'a> {
    session: &'a Session<'a>,
    space: &'a Space<'a>,
    legs: Vec<Leg>,
    /// The leg at which its loop begins, if it has one.
    loop_start: Option<usize>,
    /// For each clock, the greatest constant against which both outcomes of a test matter in the loop.
    two_sided: Vec<i64>,
}

/// Picks one successor, or the first fault.
struct Picker {
    wanted: Option<Hop>,
    position: u32,
    state: Batch<0>,
    legs: Option<Vec<Leg>>,
}

impl<W: Width> Sink<W> for Picker {
    fn accept(&mut self, successor: Successor<W>, explain: impl FnOnce() -> Vec<Leg>) {
        let is_wanted = match &self.wanted {
            Some(Hop::Position(position)) => *position == self.position,
            Some(Hop::Key(key)) => self.legs.is_none() && **key == *successor.key,
            None => false,
        };
        if is_wanted {
            self.state.pack([], &successor);
            self.legs = Some(explain());
        }
        self.position += 1;
    }

    fn fault(&mut self, explain: impl FnOnce() -> Leg) {
        if self.wanted.is_none() {
            self.legs.get_or_insert_with(|| vec![explain()]);
        }
    }
}

impl<'a> Path<'a> {
    /// The path that stands before the roots.
    pub(crate) fn new(session: &'a Session<'a>, space: &'a Space<'a>) -> Self {
        Self {
            session,
            space,
            legs: Vec::new(),
            loop_start: None,
            two_sided: vec![-1; space.clocks + 1],
        }
    }

    /// Goes on to each successor in turn, and leaves `graph` in the last state.
    pub(crate) fn follow<W: Width>(
        mut self,
        graph: &mut impl Graph<W>,
        hops: impl IntoIterator<Item = Hop>,
    ) -> Result<Self, Halt> {
        hops.into_iter().try_for_each(|hop| self.step(graph, Some(hop)))?;
        Ok(self)
    }

    /// Makes what follows a loop.
    pub(crate) fn begin_loop(mut self) -> Self {
        self.loop_start = Some(self.legs.len());
        self
    }

    /// Goes on to the `wanted` successor or, with none, into the first faulty move.
    fn step<W: Width>(
        &mut self,
        graph: &mut impl Graph<W>,
        wanted: Option<Hop>,
    ) -> Result<(), Halt> {
        let mut picker =
            Picker { wanted, position: 0, state: Batch::new(graph.key_words()), legs: None };
        if self.legs.is_empty() {
            graph.roots(&mut picker)?;
        } else {
            graph.successors(&mut picker)?;
        }
        let legs = picker.legs.expect("a state has the same successors each time");
        legs.into_iter().for_each(|leg| self.push(leg));
        picker.state.iter().try_for_each(|state| graph.load(state.key, state.zone))?;
        if self.loop_start.is_some() {
            for (clock, most) in (0..).zip(&mut self.two_sided) {
                let limit = graph.source().limits.get(clock);
                *most = limit.lower.min(limit.upper).max(*most);
            }
        }
        Ok(())
    }

    /// Adds a leg, after one for each of its earlier moves.
    fn push(&mut self, mut leg: Leg) {
        self.legs.last_mut().into_iter().for_each(|last| last.drop_ceilings_kept_by(&leg));
        let earlier = std::mem::take(&mut leg.earlier).into_iter();
        self.legs.extend(earlier.map(|edges| Leg { edges, ..Leg::default() }));
        self.legs.push(leg);
    }

    /// The valuations that the path really reaches, if any; with stopped clocks, perhaps more.
    pub(crate) fn exact_zone(&self) -> Option<Zone<i64>> {
        exact::zone_after(&self.legs, self.space.clocks)
    }

    /// A run along the path, if one is found.
    pub(crate) fn trace(&self, ending: Ending) -> Option<Trace> {
        let delays = self.delays(&self.legs, self.space.clocks, false)?;
        let faulty = usize::from(matches!(ending, Ending::FaultyMove(_)));
        Some(self.write(&self.legs[..self.legs.len() - faulty], &delays, ending))
    }

    /// A run along the path that ends in one of `ends`, trying them in order.
    pub(crate) fn trace_into(mut self, ends: &[Zone<i64>], ending: &Ending) -> Option<Trace> {
        ends.iter().find_map(|end| {
            self.legs.push(Leg::requiring(end.constraints()));
            let trace = self.trace(ending.clone());
            self.legs.pop();
            trace
        })
    }

    /// A run into the first faulty move of the last state, or into a faulty initial state.
    pub(crate) fn trace_to_fault<W: Width>(
        mut self,
        graph: &mut impl Graph<W>,
    ) -> Result<Option<Trace>, Halt> {
        self.step(graph, None)?;
        Ok(self.trace_to_last_move())
    }

    /// A run that ends by attempting the move of `leg`.
    pub(crate) fn trace_to_move(mut self, leg: Leg) -> Option<Trace> {
        self.push(leg);
        self.trace_to_last_move()
    }

    fn trace_to_last_move(&self) -> Option<Trace> {
        let edges = self.legs.last().map_or(Vec::new(), |leg| leg.edges.clone());
        self.trace(if edges.is_empty() { Ending::FaultyState } else { Ending::FaultyMove(edges) })
    }

    /// The delay of each leg: the earliest that will do or, where clocks stop, any that will.
    fn delays(&self, legs: &[Leg], clocks: usize, creeping: bool) -> Option<Vec<Time>> {
        if legs.iter().any(Leg::stops_clocks) {
            linear::Timeline::along(legs, clocks).solve(self.session)
        } else {
            timing::earliest_delays(legs, clocks, creeping)
        }
    }

    fn write(&self, legs: &[Leg], delays: &[Time], ending: Ending) -> Trace {
        let (mut steps, mut waited) = (Vec::new(), Time::ZERO);
        for (leg, delay) in legs.iter().zip(delays) {
            if !leg.edges.is_empty() {
                steps.push(Step {
                    delay: std::mem::replace(&mut waited, Time::ZERO),
                    edges: leg.edges.clone(),
                });
            }
            waited += delay;
        }
        Trace { initial: self.legs[0].initial.clone(), steps, final_delay: waited, ending }
    }
}
