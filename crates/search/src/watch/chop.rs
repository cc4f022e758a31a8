//! An observer that chops a run into the parts of a countertrace.
//!
//! The index of a tag is the part that the run is in, and one clock measures its length. Where the
//! state of the part is false, moves go on but time does not. After the last part the run is overdue.

use tockwise_ir::Part;
use tockwise_semantics::{Abort, Condition, sides};
use tockwise_zone::{Bound, ClockLimit, Constraint, Width};

use super::emitter::Step;
use super::{Phase, Tag, WatchedGraph};
use crate::graph::{Glance, Sink, Source};

/// The parts of a countertrace; at least one.
#[derive(Clone, Debug)]
pub(crate) struct Chop<'s> {
    pub(super) clock: u32,
    parts: Vec<Stage<'s>>,
}

/// One part, compiled.
#[derive(Clone, Debug)]
pub(super) struct Stage<'s> {
    pub(super) state: Option<&'s Condition>,
    /// What the clock meets when the part ends.
    length: Vec<Constraint>,
    pub(super) limit: ClockLimit,
}

impl<'s> Chop<'s> {
    /// `states` has a condition for each part with a state.
    pub(crate) fn new(
        clock: u32,
        parts: &[Part],
        mut states: impl Iterator<Item = &'s Condition>,
    ) -> Self {
        let compile = |part: &Part| {
            let length = lengths(part, clock);
            let state = part.state.as_ref().and_then(|_| states.next());
            Stage { state, limit: limit(&length), length }
        };
        Self { clock, parts: parts.iter().map(compile).collect() }
    }

    /// The limits of the clock over all of `parts`.
    pub(crate) fn greatest_limit(parts: &[Part]) -> ClockLimit {
        limit(&Vec::from_iter(parts.iter().flat_map(|part| lengths(part, 1))))
    }

    /// The part that a run is in, unless it has been through all.
    pub(super) fn part(&self, tag: Tag) -> Option<&Stage<'s>> {
        (tag.phase == Phase::Watched).then(|| &self.parts[tag.index as usize])
    }
}

impl Stage<'_> {
    /// A part that has become too long cannot end any more.
    pub(super) fn ceilings(&self) -> impl Iterator<Item = &Constraint> {
        self.length.iter().filter(|side| side.right == 0)
    }

    /// Whether time may pass in the discrete state `key`, which `probe` goes to.
    pub(super) fn lasts_in<W: Width>(
        &self,
        key: &[u32],
        probe: &mut Source<W>,
    ) -> Result<bool, Abort> {
        let Some(state) = self.state else { return Ok(true) };
        probe.stepper.peek(key);
        Ok(probe.glance(state)? == Glance::Always(true))
    }
}

/// What a part asks of its length. No constant is negative.
fn lengths(part: &Part, clock: u32) -> Vec<Constraint> {
    let bounds = part.length.into_iter().flat_map(|(relation, value)| {
        let impossible = Constraint::new(clock, 0, Bound::strict(0));
        sides(clock, 0, relation, value.into()).filter_map(move |side| match value {
            0.. => Some(side),
            _ => (side.right == 0).then_some(impossible),
        })
    });
    let no_point = part.state.as_ref().map(|_| Constraint::new(0, clock, Bound::strict(0)));
    bounds.chain(no_point).collect()
}

fn limit(lengths: &[Constraint]) -> ClockLimit {
    let greatest = |upper: bool| {
        let sides = lengths.iter().filter(|side| (side.right == 0) == upper);
        sides.map(|side| side.bound.value().abs()).max().unwrap_or(-1)
    };
    ClockLimit { lower: greatest(false), upper: greatest(true), ..ClockLimit::INACTIVE }
}

impl<W: Width> WatchedGraph<'_, W> {
    /// Ends the current part, wherever its length allows that.
    pub(super) fn end_part(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let (watch, next) = (self.watch, self.tag.index + 1);
        let Some((chop, part)) = watch.chop.as_ref().zip(watch.part(self.tag)) else {
            return Ok(());
        };
        let is_last = next as usize == chop.parts.len();
        let (phase, index) = if is_last { (Phase::Overdue, 0) } else { (Phase::Watched, next) };
        self.stay_put(sink, |step| Step { requires: &part.length, phase, index, ..step })
    }

    /// Whether the state of the current part is invalid here, and time could pass.
    pub(super) fn part_is_invalid(&mut self) -> Result<bool, Abort> {
        let Some(state) = self.watch.part(self.tag).and_then(|part| part.state) else {
            return Ok(false);
        };
        Ok(self.source.glance(state)? == Glance::MayBeInvalid && {
            self.source.look_around()?;
            self.source.here().1.may_delay
        })
    }
}
