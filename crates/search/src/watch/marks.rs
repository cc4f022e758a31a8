//! What a step can contribute to a cycle. The low bits are the acceptance sets of the query.

/// It joins two states of the phase in which cycles count. No other step has any mark.
pub(crate) const WATCHED: u32 = 1 << 31;
/// It is a move of the network.
pub(crate) const MOVE: u32 = 1 << 30;
/// At least one unit of time has passed since the last tick.
pub(crate) const TICK: u32 = 1 << 29;
/// It stays in a state in which a growing clock is measured.
pub(crate) const GOAL: u32 = 1 << 28;
/// It passes the `p` of `E[]<> p`, which has no other acceptance set.
pub(crate) const RECURRENCE: u32 = 1;
