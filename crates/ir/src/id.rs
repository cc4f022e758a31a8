//! Typed indices. Each one indexes the `Vec` of the thing that it names.

use crate::{Channel, Clock, Edge, Event, Function, Location, Process, Slot, SourceFile};

/// An index into one of the tables of a network.
pub trait Id: Copy + Eq + Ord + std::hash::Hash + std::fmt::Debug {
    /// The id at `index`. Frontends bound their tables, so it fits in 31 bits.
    fn new(index: usize) -> Self;

    /// The position in the table.
    fn index(self) -> usize;

    /// The id `count` places further on.
    #[must_use]
    fn plus(self, count: usize) -> Self {
        Self::new(self.index() + count)
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident => $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(i32::try_from(index).is_ok());
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for Vec<$item> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $name) -> &$item {
                &self[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$name> for Vec<$item> {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.0 as usize]
            }
        }
    )*};
}

ids! {
    /// A file of [`Sources`](crate::Sources).
    FileId => SourceFile;
    /// An integer slot of a network.
    SlotId => Slot;
    /// A clock of a network.
    ClockId => Clock;
    /// A channel of a network.
    ChannelId => Channel;
    /// An event of a network.
    EventId => Event;
    /// A function of a network.
    FunctionId => Function;
    /// A process of a network.
    ProcessId => Process;
    /// A location, counted within its process.
    LocationId => Location;
    /// An edge, counted within its process.
    EdgeId => Edge;
}
