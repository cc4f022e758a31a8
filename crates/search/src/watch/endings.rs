//! The ways in which a watched run can be complete without a cycle, or go wrong.

use petgraph::graphmap::DiGraphMap;
use tockwise_ir::{Buchi, Ending};
use tockwise_semantics::Abort;
use tockwise_zone::{Bound, Constraint, Width, Zone};

use super::{Phase, Test, WatchedGraph};
use crate::graph::Glance;

/// Something to look for in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    /// A run can end here and settle the query.
    End,
    /// The query makes an invalid evaluation.
    InvalidQuery,
    /// Time stops for good while the timer runs.
    Timelock,
}

impl<'s, W: Width> WatchedGraph<'s, W> {
    /// Whether the current state has `finding`. Most have none, and cost no copy of their zone.
    #[inline]
    pub(crate) fn has(&mut self, finding: Finding) -> Result<bool, Abort> {
        Ok(!self.source.stepper.is_hidden() && self.may_have(finding)? && {
            let zone = self.source.zone.clone();
            !self.locate(finding, zone)?.1.is_empty()
        })
    }

    fn may_have(&mut self, finding: Finding) -> Result<bool, Abort> {
        let timing = self.watch.timer.is_some() && self.tag.phase == Phase::Watched;
        Ok(match finding {
            Finding::InvalidQuery => {
                !self.is_valid()
                    || self.part_is_invalid()?
                    || match self.sampled() {
                        Some(test) => self.source.glance(test.condition)? == Glance::MayBeInvalid,
                        None => false,
                    }
            }
            _ if !self.is_valid() => false,
            Finding::Timelock => timing && self.source.has_deadlock()? && !self.can_idle()?,
            Finding::End if self.is_settled()? => true,
            Finding::End if timing => {
                !self.watch.runs.non_zeno
                    && self.overdue().is_some_and(|late| self.source.zone.admits(late))
            }
            Finding::End => {
                self.is_accepting()
                    && !self.watch.endless
                    && match self.can_idle()? {
                        true => !self.watch.restless || self.source.has_deadlock()?,
                        false => !self.watch.runs.non_zeno && self.source.has_deadlock()?,
                    }
                    && self.accepts_stuttering()
            }
        })
    }

    /// How a trace to `finding` ends, and the parts of `zone` in which it can. `zone` is part of
    /// the current state, which [has](Self::has) that finding.
    pub(crate) fn locate<V: Width>(
        &mut self,
        finding: Finding,
        mut zone: Zone<V>,
    ) -> Result<(Ending, Vec<Zone<V>>), Abort> {
        if finding == Finding::InvalidQuery {
            let invalid = match self.sampled().filter(|_| self.is_valid()) {
                Some(test) => self.source.partition(test.condition, vec![zone])?.invalid,
                None => vec![zone],
            };
            return Ok((Ending::FaultyState, invalid));
        }
        if self.is_settled()? {
            return Ok((Ending::Witness, vec![zone]));
        }
        if let (Finding::End, Some(late)) = (finding, self.overdue()) {
            return Ok((Ending::Witness, Vec::from_iter(zone.constrain(late).then_some(zone))));
        }
        let ending = if self.can_idle()? { Ending::Idle } else { Ending::Stuck };
        if ending == Ending::Idle && !self.watch.restless {
            return Ok((ending, vec![zone]));
        }
        let cell = self.cell().sides.clone();
        Ok((ending, self.source.deadlocks_within(&zone, &cell)?))
    }

    /// Whether having come to the current state is enough, whatever follows.
    fn is_settled(&mut self) -> Result<bool, Abort> {
        let chopped = self.watch.chop.is_some() && self.tag.phase == Phase::Overdue;
        Ok(chopped && !self.watch.runs.non_zeno || self.meets(self.watch.forbidden)?)
    }

    /// The predicate that is evaluated in the current state without confining the run.
    fn sampled(&self) -> Option<Test<'s>> {
        self.watch
            .trigger
            .filter(|_| self.tag.phase == Phase::Free || self.watch.may_alternate())
            .or(self.watch.recurrence)
    }

    /// That the timer has passed its value, if it is running.
    pub(super) fn overdue(&self) -> Option<Constraint> {
        let (timer, deadline) = self.watch.timer.filter(|_| self.tag.phase == Phase::Watched)?;
        Some(Constraint::new(0, timer, Bound::strict(-deadline)))
    }

    /// Whether time can pass for ever in the current state and cell.
    pub(crate) fn can_idle(&mut self) -> Result<bool, Abort> {
        if self.source.is_surely_bounded() {
            return Ok(false);
        }
        self.source.look_around()?;
        let here = self.source.here().1;
        Ok(here.may_delay
            && !self.source.invariants().chain(&self.cell().sides).any(|side| here.outlasts(side)))
    }

    /// Whether the automaton accepts if it reads the current state for ever.
    pub(super) fn accepts_stuttering(&mut self) -> bool {
        let (Some((automaton, _)), Some(valuation)) = (&self.watch.automaton, self.valuation)
        else {
            return true;
        };
        let state = self.tag.index;
        *self
            .stutters
            .entry((state, valuation))
            .or_insert_with(|| accepts_for_ever(automaton, state, valuation))
    }
}

/// Whether `automaton` accepts from `start` when it reads `valuation` again and again.
fn accepts_for_ever(automaton: &Buchi, start: u32, valuation: u64) -> bool {
    let mut graph = DiGraphMap::<u32, u32>::new();
    let mut pending = vec![graph.add_node(start)];
    while let Some(state) = pending.pop() {
        for edge in automaton.states[state as usize].iter().filter(|edge| edge.admits(valuation)) {
            pending.extend((!graph.contains_node(edge.target)).then_some(edge.target));
            let parallel = graph.edge_weight(state, edge.target).copied().unwrap_or(0);
            graph.add_edge(state, edge.target, parallel | edge.marks);
        }
    }
    petgraph::algo::kosaraju_scc(&graph).iter().any(|component| {
        let edges = component.iter().flat_map(|&state| graph.edges(state));
        let inner = edges.filter(|(_, target, _)| component.contains(target));
        inner.map(|(_, _, &marks)| marks).reduce(|a, b| a | b) == Some((1 << automaton.sets) - 1)
    })
}
