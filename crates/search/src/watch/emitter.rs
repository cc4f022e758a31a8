//! Turns a step of a watched graph, and the part of a zone that takes it, into successors.

use tockwise_semantics::{Abort, Move, Reset, Target};
use tockwise_zone::{Bound, Constraint, Width, Zone};

use super::cells::{Cell, Cutter};
use super::{Phase, Tag, Watch, marks};
use crate::graph::{Arrival, Label, Leg, Sink, Source};
use crate::space::Space;

pub(super) struct Emitter<'s, W: Width> {
    watch: &'s Watch<'s>,
    pub(super) cutter: Cutter<'s, W>,
    /// Evaluates the states of a countertrace in targets.
    probe: Option<Source<'s, W>>,
    pub(super) strict: bool,
    pub(super) alternates: bool,
    pub(super) arrival: Arrival<'s, W>,
    zone: Zone<W>,
    key: Vec<u32>,
    invariant: Vec<Constraint>,
    cells: Vec<Cell>,
}

/// One step, apart from the zone that takes it.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    /// The move, which may be the one that stays put.
    pub(super) next: Move<'a>,
    /// What it requires of the clocks besides the guard of the move.
    pub(super) requires: &'a [Constraint],
    /// A delay that comes first.
    pub(super) wait: Option<&'a Leg>,
    pub(super) from: Tag,
    pub(super) phase: Phase,
    pub(super) index: u32,
    pub(super) cell: &'a [Constraint],
    pub(super) marks: u32,
    pub(super) excused: &'a [u32],
}

impl<'s, W: Width> Emitter<'s, W> {
    pub(super) fn new(space: &'s Space<'s>, watch: &'s Watch<'s>, cutter: Cutter<'s, W>) -> Self {
        let (arrival, zone) = (Arrival::new(space), Zone::unbounded(space.clocks));
        Self {
            watch,
            cutter,
            probe: watch.chop.as_ref().map(|_| Source::new(space)),
            strict: false,
            alternates: watch.may_alternate(),
            arrival,
            zone,
            key: Vec::new(),
            invariant: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// Takes `step` into each cell of its target, if it is watched there, and else as it is.
    pub(super) fn enter(
        &mut self,
        source: &Source<W>,
        zone: &Zone<W>,
        step: Step,
        sink: &mut impl Sink<W>,
    ) -> Result<(), Abort> {
        let Ok(target) = step.next.target() else {
            return Ok(());
        };
        if step.phase != Phase::Watched || !self.cutter.may_cut() || target.hidden {
            self.emit(source, zone, step, sink);
            return Ok(());
        }
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        self.cutter.cells(target.key, &mut cells)?;
        for (index, cell) in (0..).zip(&cells) {
            self.emit(source, zone, Step { index, cell: &cell.sides, ..step }, sink);
        }
        let is_move = step.marks & marks::MOVE != 0;
        if is_move && self.alternates && !cells.iter().any(|cell| cell.valid) {
            self.emit_once(source, zone, Step { phase: Phase::Free, ..step }, sink);
        }
        self.cells = cells;
        Ok(())
    }

    /// Takes `step` from `zone`, with a tick first if it is a move that may tick, and then without.
    pub(super) fn emit(
        &mut self,
        source: &Source<W>,
        zone: &Zone<W>,
        step: Step,
        sink: &mut impl Sink<W>,
    ) {
        if step.from.strict && step.marks & marks::MOVE != 0 && self.watch.ticker.is_some() {
            self.emit_once(source, zone, Step { marks: step.marks | marks::TICK, ..step }, sink);
        }
        self.emit_once(source, zone, step, sink);
    }

    fn emit_once(
        &mut self,
        source: &Source<W>,
        zone: &Zone<W>,
        step: Step,
        sink: &mut impl Sink<W>,
    ) {
        let (watch, Ok(target)) = (self.watch, step.next.target()) else {
            return;
        };
        let accepting = Some(step.phase) == watch.accepting_phase();
        let tag = Tag { phase: step.phase, strict: accepting && self.strict, index: step.index };
        let ticks = step.marks & marks::TICK != 0;
        let tick = watch
            .ticker
            .filter(|_| ticks)
            .map(|(ticker, period)| Constraint::new(0, ticker, Bound::weak(-period)));
        let ticker = watch.ticker.filter(|_| ticks || tag.strict && !step.from.strict);
        let timer =
            watch.timer.filter(|_| (step.from.phase, step.phase) == (Phase::Free, Phase::Watched));
        let part = watch.part(tag);
        let chop = watch.chop.as_ref().filter(|_| part.is_some() && tag.index != step.from.index);
        let restarted = || {
            ticker.into_iter().chain(timer).map(|(clock, _)| clock).chain(chop.map(|it| it.clock))
        };

        self.zone.copy_from(zone);
        if !self.zone.constrain_all(step.requires.iter().copied().chain(tick)) {
            return;
        }
        restarted().for_each(|clock| self.zone.assign(clock, 0, 0));
        self.key.clear();
        self.key.extend(target.key.iter().copied().chain([tag.word()]));
        self.invariant.clear();
        self.invariant.extend(target.invariant.iter().chain(step.cell));
        let mut may_delay = target.may_delay;
        if let Some((part, probe)) = part.zip(self.probe.as_mut()) {
            self.invariant.extend(part.ceilings());
            match may_delay.then(|| part.lasts_in(target.key, probe)) {
                Some(Ok(lasts)) => may_delay = lasts,
                Some(Err(abort)) => self.arrival.status = Err(abort),
                None => {}
            }
        }
        let target = Target { key: &self.key, invariant: &self.invariant, may_delay, ..target };
        let watched = accepting && step.from.phase == step.phase;
        let marks = if watched { step.marks | marks::WATCHED } else { 0 };
        let label = Label { edges: step.next.edges(), marks, excused: step.excused };
        let legs = || {
            let mut leg = source.departure(step.next, step.requires);
            leg.guard.extend(tick);
            leg.resets.extend(restarted().map(|clock| Reset { clock, from: 0, offset: 0 }));
            step.wait.cloned().into_iter().chain([leg]).collect()
        };
        self.arrival.follow(source, step.next, &mut self.zone, |arrival, zone| {
            watch.adjust(tag, &mut arrival.limits);
            arrival.stay(zone, target, label, sink, legs);
        });
    }
}

impl<'a> Step<'a> {
    pub(super) fn staying<W: Width>(source: &'a Source<W>, tag: Tag, cells: &'a [Cell]) -> Self {
        Self {
            next: source.here().0,
            requires: &[],
            wait: None,
            from: tag,
            phase: tag.phase,
            index: tag.index,
            cell: cells.get(tag.index as usize).map_or(&[], |cell| &cell.sides),
            marks: 0,
            excused: &[],
        }
    }
}
