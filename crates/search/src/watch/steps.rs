//! The steps of a watched graph: the network's moves, and the watcher's own steps between them.

use tockwise_ir::BuchiEdge;
use tockwise_semantics::Abort;
use tockwise_zone::{Bound, Constraint, Width, Zone};

use super::cells::Cell;
use super::emitter::Step;
use super::fairness::Idleness;
use super::{Phase, Tag, Test, WatchedGraph, marks};
use crate::graph::{Glance, Leg, Sink};

impl<W: Width> WatchedGraph<'_, W> {
    pub(super) fn enter_initial(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        self.tag = Tag::default();
        let phase = if self.watch.trigger.is_some() { Phase::Free } else { Phase::Watched };
        self.take_moves(phase, &[UNCONDITIONAL], &[], Reach::Any, sink)?;
        self.emitter.arrival.status
    }

    /// The index that a move leads to, before any cell or automaton has its say.
    fn lasting_index(&self) -> u32 {
        if self.watch.chop.is_some() { self.tag.index } else { 0 }
    }

    /// The watcher stands still in a hidden state.
    fn pass_hidden_state(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let (target, reach) = match &self.watch.automaton {
            None => (self.lasting_index(), Reach::Any),
            Some((automaton, _)) if (self.tag.index as usize) < automaton.states.len() => {
                (self.tag.index, Reach::Unread)
            }
            Some(_) => return self.stay_hidden(sink),
        };
        self.take_moves(self.tag.phase, &[BuchiEdge { target, ..UNCONDITIONAL }], &[], reach, sink)
    }

    /// Guesses that the run stays in hidden states for ever, which the automaton accepts.
    fn stay_hidden(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let Some((automaton, _)) = &self.watch.automaton else { return Ok(()) };
        let (target, marks) = (automaton.states.len() as u32, (1 << automaton.sets) - 1);
        let edge = BuchiEdge { target, marks, ..UNCONDITIONAL };
        self.take_moves(self.tag.phase, &[edge], &[], Reach::Hidden, sink)
    }

    pub(super) fn take_steps(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        if self.source.stepper.is_hidden() {
            return self.pass_hidden_state(sink).and(self.emitter.arrival.status);
        }
        let (watch, accepting) = (self.watch, self.is_accepting());
        let idleness = if self.tag.strict && watch.runs.fair {
            Idleness::of(&self.source)
        } else {
            Idleness::default()
        };
        if let Some(trigger) = watch.trigger.filter(|_| self.tag.phase == Phase::Free) {
            self.step_where(trigger, Phase::Watched, 0, sink)?;
            if self.emitter.alternates && self.meets(watch.trigger)? && self.meets(watch.within)? {
                return Ok(());
            }
        }
        self.end_part(sink)?;
        let mut always = BuchiEdge { target: self.lasting_index(), ..UNCONDITIONAL };
        if let Some(recurrence) = watch.recurrence {
            match self.source.glance(recurrence.condition)? {
                Glance::Always(truth) if truth == recurrence.truth => {
                    always.marks = marks::RECURRENCE
                }
                Glance::Always(_) => {}
                _ => self.step_where(recurrence, self.tag.phase, marks::RECURRENCE, sink)?,
            }
        }
        let always = [always];
        let edges = watch
            .automaton
            .as_ref()
            .map_or(&always[..], |(automaton, _)| &automaton.states[self.tag.index as usize]);
        self.take_moves(self.tag.phase, edges, &idleness.throughout, Reach::Any, sink)?;
        // No time passes in hidden states.
        if watch.automaton.is_some()
            && watch.ticker.is_none()
            && self.source.moves.iter().any(|next| next.target().is_ok_and(|to| to.hidden))
            && self.accepts_stuttering()
        {
            self.stay_hidden(sink)?;
        }
        for (process, part) in &idleness.somewhere {
            self.stay_put(sink, |step| Step {
                requires: part,
                excused: std::slice::from_ref(process),
                ..step
            })?;
        }
        if let Some(late) = self.overdue().filter(|_| watch.runs.non_zeno) {
            let requires = &[late];
            self.stay_put(sink, |step| Step {
                requires,
                phase: Phase::Overdue,
                index: 0,
                cell: &[],
                ..step
            })?;
        }
        if let Some((_, goal)) = watch.growing.filter(|_| accepting) {
            self.step_where(goal, Phase::Watched, marks::GOAL, sink)?;
            if self.can_idle()? {
                self.wait_for_ever(sink)?;
            }
        }
        self.cross_to_other_cells(sink)?;
        self.emitter.arrival.status
    }

    /// Whether there is a `test`, and all of the current state meets it.
    pub(super) fn meets(&mut self, test: Option<Test>) -> Result<bool, Abort> {
        let Some(test) = test else { return Ok(false) };
        Ok(self.source.glance(test.condition)? == Glance::Always(test.truth))
    }

    /// Takes each move together with each of `edges` that the current state admits.
    fn take_moves(
        &mut self,
        phase: Phase,
        edges: &[BuchiEdge],
        excused: &[u32],
        reach: Reach,
        sink: &mut impl Sink<W>,
    ) -> Result<(), Abort> {
        let Self { source, emitter, scratch, tag, watch, valuation, .. } = self;
        let edges = edges.iter().filter(|edge| edge.admits(valuation.unwrap_or(0)));
        let spared = watch.growing.filter(|_| phase == Phase::Watched).map(|(clock, _)| clock);
        let counted = if reach == Reach::Unread { 0 } else { marks::MOVE };
        let mut result = Ok(());
        emitter.arrival.begin(source);
        source.for_each_unblocked(scratch, |next, zone, requires| {
            let Ok(target) = next.target() else {
                return sink.fault(|| source.departure(next, requires));
            };
            if next.resets().iter().any(|reset| Some(reset.clock) == spared)
                || reach == Reach::Hidden && !target.hidden
            {
                return;
            }
            for edge in edges.clone() {
                let (index, marks) = (edge.target, counted | edge.marks);
                let step = Step {
                    next,
                    requires,
                    wait: None,
                    from: *tag,
                    phase,
                    index,
                    cell: &[],
                    marks,
                    excused,
                };
                result = result.and_then(|()| emitter.enter(source, zone, step, sink));
            }
        });
        result
    }

    /// Takes the step that `change` makes of the one that changes nothing.
    pub(super) fn stay_put<'a>(
        &'a mut self,
        sink: &mut impl Sink<W>,
        change: impl FnOnce(Step<'a>) -> Step<'a>,
    ) -> Result<(), Abort> {
        self.source.look_around()?;
        let Self { source, emitter, tag, cells, .. } = self;
        emitter.arrival.begin(source);
        emitter.emit(source, &source.zone, change(Step::staying(source, *tag, cells)), sink);
        Ok(())
    }

    /// Steps into `phase` from wherever `test` is met.
    fn step_where(
        &mut self,
        test: Test,
        phase: Phase,
        marks: u32,
        sink: &mut impl Sink<W>,
    ) -> Result<(), Abort> {
        let parts: Vec<Vec<Constraint>> = match self.source.glance(test.condition)? {
            Glance::Always(truth) if truth == test.truth => vec![Vec::new()],
            Glance::Always(_) => return Ok(()),
            _ => {
                let mut parts =
                    self.source.partition(test.condition, vec![self.source.zone.clone()])?;
                let cuts = |part: &Zone<W>| {
                    part.constraints().filter(|&side| !self.source.zone.entails(side)).collect()
                };
                parts.take(test.truth).iter().map(cuts).collect()
            }
        };
        self.source.look_around()?;
        let Self { source, emitter, tag, cells, .. } = self;
        emitter.arrival.begin(source);
        parts.iter().try_for_each(|requires| {
            let step = Step { requires, phase, marks, ..Step::staying(source, *tag, cells) };
            emitter.enter(source, &source.zone, step, sink)
        })
    }

    /// Waits until no upper bound can be met any more, so that a second wait changes nothing.
    fn wait_for_ever(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let uppers = (1..=self.source.space.clocks as u32)
            .map(|clock| (clock, self.source.limits.get(clock).upper));
        let beyond = |(clock, upper): (u32, i64)| {
            (upper >= 0).then(|| Constraint::new(0, clock, Bound::strict(-upper)))
        };
        let requires: Vec<Constraint> = uppers.filter_map(beyond).collect();
        self.stay_put(sink, |step| Step { requires: &requires, marks: marks::MOVE, ..step })
    }

    /// Time carries a run into another cell at a point on the border, which belongs to one of them.
    fn cross_to_other_cells(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        if self.cells.len() < 2 {
            return Ok(());
        }
        self.source.look_around()?;
        let Self { source, emitter, tag, cells, scratch, .. } = self;
        let (here, staying) = (source.here().1, Step::staying(source, *tag, cells));
        let closure =
            |sides: &[Constraint]| sides.iter().map(|side| side.weakened()).collect::<Vec<_>>();
        for (index, Cell { sides, .. }) in
            (0..).zip(cells.iter()).filter(|(index, _)| here.may_delay && *index != tag.index)
        {
            let border_is_ours = (closure(sides), sides.clone());
            let border_is_theirs = (Vec::new(), [&closure(staying.cell), &sides[..]].concat());
            for (guard, exit) in [border_is_ours, border_is_theirs] {
                scratch.copy_from(&source.zone);
                if !scratch.constrain_all(guard.iter().copied()) {
                    continue;
                }
                scratch.elapse(here.stopped);
                if scratch.constrain_all(exit.iter().copied()) {
                    let wait = Leg {
                        guard,
                        may_delay: true,
                        stopped: here.stopped.to_vec(),
                        exit,
                        ..Leg::default()
                    };
                    emitter.emit(
                        source,
                        scratch,
                        Step { wait: Some(&wait), index, cell: sides, ..staying },
                        sink,
                    );
                }
            }
        }
        Ok(())
    }
}

/// Which moves are taken, and whether they can make a cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Any,
    /// All, but the automaton reads nothing, so they make no cycle on their own.
    Unread,
    /// Only those into hidden states.
    Hidden,
}

/// What stands in for the edges of an automaton where there is none.
const UNCONDITIONAL: BuchiEdge = BuchiEdge { positive: 0, negative: 0, target: 0, marks: 0 };
