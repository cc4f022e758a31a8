//! The moves of one discrete state, in buffers that are used again for the next.

use std::ops::Range;

use tockwise_ir::Fault;
use tockwise_zone::Constraint;

use crate::Program;
use crate::clocks::{Reset, before, require};

/// A stretch of one of the buffers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stretch {
    start: u32,
    end: u32,
}

impl Stretch {
    #[inline(always)]
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline(always)]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Appends `items` to `buffer`. They are few, so a loop beats a call of `memcpy`.
    #[inline(always)]
    pub(crate) fn append<T: Copy>(buffer: &mut Vec<T>, items: &[T]) -> Self {
        let start = buffer.len();
        items.iter().for_each(|&item| buffer.push(item));
        Self::new(start..buffer.len())
    }

    /// The same for a key, whose length is always the same and may be great.
    #[inline(always)]
    pub(crate) fn append_key(buffer: &mut Vec<u32>, key: &[u32]) -> Self {
        let start = buffer.len();
        match *key {
            [a] => buffer.push(a),
            [a, b] => buffer.extend_from_slice(&[a, b]),
            [a, b, c] => buffer.extend_from_slice(&[a, b, c]),
            [a, b, c, d] => buffer.extend_from_slice(&[a, b, c, d]),
            _ => buffer.extend_from_slice(key),
        }
        Self::new(start..buffer.len())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) edges: Stretch,
    pub(crate) guard: Stretch,
    pub(crate) resets: Stretch,
    pub(crate) invariant: Stretch,
    pub(crate) stopped: Stretch,
    pub(crate) key: Stretch,
    pub(crate) priority: (i32, i32),
    pub(crate) may_delay: bool,
    pub(crate) hidden: bool,
    pub(crate) fails_assertion: bool,
    pub(crate) fault: Option<u32>,
}

/// A list of moves.
#[derive(Debug, Default)]
pub struct Moves {
    pub(crate) entries: Vec<Entry>,
    /// Edges, stopped clocks and keys.
    pub(crate) words: Vec<u32>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) resets: Vec<Reset>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) contested: bool,
    pub(crate) fail_assertion: bool,
}

impl Moves {
    /// The most moves that one state may have.
    pub const MAX: usize = 1 << 22;

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.words.clear();
        self.constraints.clear();
        self.resets.clear();
        self.faults.clear();
        (self.contested, self.fail_assertion) = (false, false);
    }

    /// False only if none of them is blocked.
    #[inline]
    pub fn are_contested(&self) -> bool {
        self.contested
    }

    /// Whether any of them [fails an assertion](Move::fails_assertion).
    #[inline]
    pub fn fail_assertion(&self) -> bool {
        self.fail_assertion
    }

    /// Each move, in an order that depends only on the state and the clock filter.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Move<'_>> + Clone {
        self.entries.iter().map(|entry| Move { moves: self, entry })
    }
}

/// One move, for the valuations that meet its guard. Without clocks it may stand for several
/// [steps](Program::steps), between which all states are hidden.
#[derive(Clone, Copy, Debug)]
pub struct Move<'m> {
    moves: &'m Moves,
    entry: &'m Entry,
}

/// The discrete state that a move leads to, and how time behaves there.
#[derive(Clone, Copy, Debug)]
pub struct Target<'m> {
    /// Its key.
    pub key: &'m [u32],
    /// Its invariants, other than the [ceilings](Program::ceilings) of its locations.
    pub invariant: &'m [Constraint],
    /// Whether time may pass.
    pub may_delay: bool,
    /// Whether queries pass over it.
    pub hidden: bool,
    /// The clocks that stand still.
    pub stopped: &'m [u32],
}

/// What a [`Target`] says besides clocks.
#[derive(Clone, Copy, Debug)]
pub struct Outline<'m> {
    /// Its key.
    pub key: &'m [u32],
    /// Whether time may pass.
    pub may_delay: bool,
    /// Whether queries pass over it.
    pub hidden: bool,
}

impl Target<'_> {
    /// Whether `clock` advances here.
    #[inline]
    pub fn runs(&self, clock: u32) -> bool {
        self.may_delay && clock != 0 && !self.stopped.contains(&clock)
    }

    /// Whether waiting here makes `constraint` false in the end.
    #[inline]
    pub fn outlasts(&self, constraint: &Constraint) -> bool {
        self.runs(constraint.left) && !self.runs(constraint.right)
    }
}

impl<'m> Move<'m> {
    /// Its edges, in the order of their updates, as numbers for [`Program::jump`].
    #[inline]
    pub fn edges(self) -> &'m [u32] {
        &self.moves.words[self.entry.edges.range()]
    }

    /// The constraints of its guards, and those under which other receivers stay out.
    #[inline]
    pub fn guard(self) -> &'m [Constraint] {
        &self.moves.constraints[self.entry.guard.range()]
    }

    /// Its assignments to clocks, in order.
    #[inline]
    pub fn resets(self) -> &'m [Reset] {
        &self.moves.resets[self.entry.resets.range()]
    }

    /// A move blocks those with a lower one.
    #[inline]
    pub fn priority(self) -> (i32, i32) {
        self.entry.priority
    }

    /// Whether its last step is what [`Query::Assertions`](tockwise_ir::Query::Assertions) rules out.
    #[inline]
    pub fn fails_assertion(self) -> bool {
        self.entry.fails_assertion
    }

    /// Where it leads, or the invalid evaluation that it makes.
    #[inline(always)]
    pub fn target(self) -> Result<Target<'m>, Fault> {
        let (moves, entry) = (self.moves, self.entry);
        match entry.fault {
            Some(fault) => Err(moves.faults[fault as usize]),
            None => Ok(Target {
                key: &moves.words[entry.key.range()],
                invariant: &moves.constraints[entry.invariant.range()],
                may_delay: entry.may_delay,
                hidden: entry.hidden,
                stopped: &moves.words[entry.stopped.range()],
            }),
        }
    }

    /// Where it leads, unless it is faulty.
    #[inline(always)]
    pub fn outline(self) -> Option<Outline<'m>> {
        let Entry { key, may_delay, hidden, fault, .. } = *self.entry;
        fault.is_none().then(|| Outline { key: &self.moves.words[key.range()], may_delay, hidden })
    }

    /// Appends the constraints under which a valuation that meets the invariants of `locations`,
    /// the source, can take this move if nothing blocks it. Gives false if none can.
    #[must_use]
    pub fn enabling(self, program: &Program, locations: &[i32], out: &mut Vec<Constraint>) -> bool {
        out.extend_from_slice(self.guard());
        let Ok(target) = self.target() else {
            return true;
        };
        let jumps = || self.edges().iter().map(|&edge| program.jump(edge));
        let entered = jumps().flat_map(|jump| program.ceilings(jump.target));
        // Only an assignment that can raise a clock can break the ceiling of a process that stays.
        let raises = self.resets().iter().any(|reset| reset.from != 0 || reset.offset != 0);
        let stayed = if raises { locations } else { &[] }.iter().map(|&location| location as u32);
        let stayed = stayed.filter(|&location| jumps().all(|jump| jump.source != location));
        let kept = stayed.flat_map(|location| program.ceilings(location));
        let mut invariants = target.invariant.iter().chain(entered).chain(kept);
        invariants.all(|&after| require(out, before(self.resets(), after)))
    }
}
