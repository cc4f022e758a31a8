//! The zone graph of the network itself, with nothing watching it.

use tockwise_semantics::{Abort, Outline};
use tockwise_zone::{Width, Zone};

use super::{Arrival, Graph, Label, Leg, Sink, Source, Successor, for_each_start};
use crate::halt::Halt;
use crate::space::Space;

pub(crate) struct PlainGraph<'s, W: Width> {
    pub(crate) source: Source<'s, W>,
    arrival: Arrival<'s, W>,
    scratch: Zone<W>,
}

impl<'s, W: Width> PlainGraph<'s, W> {
    pub(crate) fn new(space: &'s Space<'s>) -> Self {
        let scratch = Zone::unbounded(space.clocks);
        Self { source: Source::new(space), arrival: Arrival::new(space), scratch }
    }
}

impl<W: Width> Graph<W> for PlainGraph<'_, W> {
    fn key_words(&self) -> usize {
        self.source.space.program.key_words()
    }

    fn roots(&mut self, sink: &mut impl Sink<W>) -> Result<(), Halt> {
        for_each_start(self, |graph| &mut graph.source, |graph| graph.successors(sink))
    }

    fn source(&self) -> &Source<'_, W> {
        &self.source
    }

    #[inline]
    fn load(&mut self, key: &[u32], zone: &[u32]) -> Result<(), Abort> {
        self.source.enter(key);
        self.source.unpack(zone)
    }

    fn successors(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let Self { source, arrival, scratch } = self;
        if source.space.clocks == 0 && !source.moves.are_contested() {
            hand_over_as_listed(source, sink);
            return Ok(());
        }
        arrival.begin(source);
        source.for_each_unblocked(scratch, |next, zone, cuts| {
            let departure = || source.departure(next, cuts);
            match next.target() {
                Err(_) => sink.fault(departure),
                Ok(target) => arrival.follow(source, next, zone, |arrival, zone| {
                    let label = Label { edges: next.edges(), ..Label::default() };
                    arrival.stay(zone, target, label, sink, || vec![departure()]);
                }),
            }
        });
        arrival.status
    }
}

/// Without clocks, the target of a move is its successor.
#[inline(never)]
fn hand_over_as_listed<W: Width>(source: &Source<W>, sink: &mut impl Sink<W>) {
    let Source { zone, limits, .. } = source;
    for next in source.moves.iter() {
        let departure = || source.departure(next, &[]);
        let Some(Outline { key, may_delay, hidden }) = next.outline() else {
            sink.fault(departure);
            continue;
        };
        let label = Label { edges: next.edges(), ..Label::default() };
        let successor = Successor { key, zone, limits, may_delay, hidden, label };
        sink.accept(successor, || vec![Leg { may_delay, ..departure() }]);
    }
}
