//! The zone graph of the network itself, with nothing watching it.

use tockwise_semantics::Abort;
use tockwise_zone::{Width, Zone};

use super::arrival::Arrival;
use super::{Graph, Sink, Source};
use crate::space::Space;

pub(crate) struct PlainGraph<'s, W: Width> {
    pub(crate) source: Source<'s, W>,
    arrival: Arrival<'s, W>,
    scratch: Zone<W>,
}

impl<'s, W: Width> PlainGraph<'s, W> {
    pub(crate) fn new(space: &'s Space<'s>) -> Self {
        let scratch = Zone::unbounded(space.clocks);
        Self {
            source: Source::new(space),
            arrival: Arrival::new(space),
            scratch,
        }
    }
}

impl<W: Width> Graph<W> for PlainGraph<'_, W> {
    fn key_words(&self) -> usize {
        self.source.space.program.key_words()
    }

    fn roots(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        for key in self.source.space.program.initial_keys() {
            self.source.start(&key)?;
            self.successors(sink)?;
        }
        Ok(())
    }

    #[inline]
    fn load(&mut self, key: &[u32], zone: &[u32]) -> Result<(), Abort> {
        self.source.enter(key);
        self.source.unpack(zone)
    }

    fn successors(&mut self, sink: &mut impl Sink<W>) -> Result<(), Abort> {
        let Self {
            source,
            arrival,
            scratch,
        } = self;
        arrival.begin(source);
        source.for_each_unblocked(scratch, |next, zone, cuts| {
            let departure = || source.departure(next, cuts);
            match next.target() {
                Err(_) => sink.fault(departure),
                Ok(target) => arrival.follow(source, next, zone, |arrival, zone| {
                    arrival.stay(zone, target, next.edges(), sink, || vec![departure()]);
                }),
            }
        });
        Ok(())
    }
}
