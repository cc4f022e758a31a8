//! Behaviours that leave open whatever their processes do not care about.

use tockwise_ir::{Behaviour, EdgeRef, LocationId, ProcessId, Stretch, Time};
use tockwise_zone::{Bound, ClockLimit, Constraint};

use super::timed::{Point, Timed, TimedEdge, TimedPhase};
use crate::phases::assertions::{Assertion, Assertions};
use crate::phases::automaton::sorted;
use crate::phases::limits::Stop;

/// A run of some processes with all its times. They admit any values that meet its assertions.
#[derive(Clone, Debug)]
pub(in crate::phases) struct Signal {
    pub(super) initial: Vec<(ProcessId, LocationId)>,
    pub(super) pieces: Vec<Piece>,
    /// Where its loop starts. Without one, the last piece lasts for ever.
    pub(super) repeat_from: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) assertion: Assertion,
    pub(super) ticks: i64,
    pub(super) taken: Vec<EdgeRef>,
}

impl Signal {
    pub(in crate::phases) fn len(&self) -> usize {
        self.pieces.len()
    }

    /// The automaton that has just this run. A run of it beside others extends the signal to them:
    /// it cuts pieces, narrows assertions and unrolls the loop as they need.
    pub(in crate::phases) fn to_timed(&self) -> Timed {
        let last = self.pieces.len() - 1;
        let phases = self.pieces.iter().enumerate().map(|(at, piece)| {
            let next = if at < last { Some(at + 1) } else { self.repeat_from };
            let at_most = Constraint::new(1, 0, Bound::weak(piece.ticks));
            let edge = next.map(|target| TimedEdge {
                target,
                guard: vec![Constraint::new(0, 1, Bound::weak(-piece.ticks))],
                resets: vec![1],
                taken: piece.taken.clone(),
            });
            TimedPhase {
                assertion: piece.assertion,
                invariant: next.map(|_| at_most).into_iter().collect(),
                must_leave: Vec::new(),
                edges: edge.into_iter().collect(),
                limits: vec![ClockLimit::INACTIVE],
                distance: 2 * self.repeat_from.unwrap_or(last).saturating_sub(at),
            }
        });
        let initial = vec![(0, self.initial.clone())];
        let mut timed = Timed { clocks: 1, initial, phases: phases.collect() };
        timed.find_limits();
        timed
    }

    /// One of its behaviours, in which observables change seldom.
    pub(in crate::phases) fn to_behaviour(
        &self,
        point: &Point,
        assertions: &mut Assertions,
    ) -> Result<Behaviour, Stop> {
        let mut values = assertions.first_values();
        for piece in self.pieces.iter().rev() {
            assertions.meet(piece.assertion, &mut values)?;
        }
        let mut pieces = Vec::new();
        for piece in &self.pieces {
            assertions.meet(piece.assertion, &mut values)?;
            let length = Time::new(piece.ticks.into(), point.unit.into());
            let edges = sorted(piece.taken.iter().copied());
            pieces.push(Stretch { values: values.clone(), length, edges });
        }
        Ok(Behaviour {
            parameters: point.values.clone(),
            initial: sorted(self.initial.iter().copied()),
            pieces,
            repeat_from: self.repeat_from.unwrap_or(self.pieces.len() - 1),
        })
    }
}
