//! What ends a whole search rather than one path.

use tockwise_ir::SlotId;

/// Why an evaluation, or the listing of moves, was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// The user asked for it.
    Interrupted,
    /// The time is up.
    TimeLimit,
    /// Too much memory is in use.
    MemoryLimit,
    /// Loops took more than [`MAX_LOOP_ROUNDS`](tockwise_ir::Network::MAX_LOOP_ROUNDS).
    LoopLimit,
    /// One state has more than [`Moves::MAX`](crate::Moves::MAX) moves.
    TooManyMoves,
    /// Tests on clocks cut one state into more parts than the clock domain has room for.
    TooManyParts,
    /// This `meta` slot was read in a later move than the one that wrote it: it has to be kept.
    StaleMeta(SlotId),
    /// This slot took a value that the range analysis had ruled out.
    Unforeseen(SlotId),
    /// The network has [no room](tockwise_ir::FaultKind::Outgrown) for this process.
    Outgrown(u32),
}

/// Is asked now and then, during long work on one state, whether that may go on.
pub trait Supervisor: std::fmt::Debug + Sync {
    /// An error if it may not.
    fn poll(&self) -> Result<(), Abort>;
}
