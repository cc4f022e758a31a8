//! Everything about a zone graph that is settled before exploring it.

use tockwise_ir::{ClockId, Predicate};
use tockwise_semantics::{Condition, Program, Ranges};
use tockwise_zone::{ClockLimit, Width, Zone};

use crate::abstraction::{Bounds, Diagonals, Interest, LimitTable, greatest_offset};
use crate::halt::Halt;
use crate::order::Weights;
use crate::resources::Governor;
use crate::session::Session;

/// A network compiled for some predicates at some precision.
#[derive(Debug)]
pub(crate) struct Space<'a> {
    pub(crate) program: Program<'a>,
    /// One for each interest.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) limits: LimitTable,
    pub(crate) diagonals: Diagonals,
    pub(crate) weights: Weights,
    pub(crate) governor: Governor<'a>,
    pub(crate) clocks: usize,
    pub(crate) has_stopwatches: bool,
    pub(crate) has_precedence: bool,
    /// See [`Program::looks_ahead`].
    pub(crate) looks_ahead: bool,
    pub(crate) remembers_moves: bool,
    /// The greatest constant that each clock is tested against anywhere, or a negative number.
    pub(crate) constants: Vec<i64>,
    /// A positive time on the scale of the least constant that is tested.
    pub(crate) grain: i64,
    /// The clocks that may be set from another.
    pub(crate) copies: Vec<ClockId>,
    /// No bound of any zone has a greater constant.
    pub(crate) magnitude: i64,
}

impl<'a> Space<'a> {
    /// `extra_clocks` are numbered after those of the network.
    pub(crate) fn new(
        session: &Session<'a>,
        interests: &[Interest],
        extra_clocks: &[ClockLimit],
    ) -> Result<Self, Halt> {
        let (network, techniques) = (session.network, session.settings.techniques);
        let clocks = network.clocks.len() + extra_clocks.len();
        if clocks > Zone::<i16>::MAX_CLOCKS {
            return Err(Halt::Unsupported(format!("more than {} clocks", Zone::<i16>::MAX_CLOCKS)));
        }
        let predicates: Vec<&Predicate> =
            interests.iter().map(|interest| interest.predicate).collect();
        let ranges = Ranges::new(network, &predicates, techniques.range_analysis);
        let precision = session.precision;
        let mut bounds =
            Bounds::new(network, &ranges, interests, precision, techniques.local_bounds)
                .map_err(Halt::Unsupported)?;
        bounds.extend(extra_clocks);
        let mut program = Program::new(network, &ranges, |slot| session.keeps(slot));
        let conditions = predicates.iter().map(|predicate| program.condition(predicate)).collect();
        let constants: Vec<i64> =
            bounds.greatest().iter().map(|limit| limit.lower.max(limit.upper)).collect();
        let copies = ranges.clock_writes().iter().filter(|write| !write.from.is_empty());
        let copies: Vec<ClockId> = copies.flat_map(|write| write.clocks.iter().copied()).collect();
        let magnitude = if techniques.narrow_zones && copies.is_empty() {
            magnitude(&constants, greatest_offset(&ranges), &bounds.diagonals)
        } else {
            i64::MAX
        };
        tracing::debug!(clocks, ?precision, magnitude, key_words = program.key_words(), "compiled");
        Ok(Self {
            limits: LimitTable::new(&program, &bounds),
            weights: Weights::new(&program),
            grain: bounds.finest.unwrap_or(1),
            has_stopwatches: network.has_stopwatches(),
            has_precedence: network.has_precedence(),
            looks_ahead: program.looks_ahead(),
            remembers_moves: techniques.move_memo,
            governor: session.governor(),
            diagonals: bounds.diagonals,
            program,
            conditions,
            clocks,
            constants,
            copies,
            magnitude,
        })
    }

    /// How many zones fit in `bytes`; at least one.
    pub(crate) fn zones_in(&self, bytes: usize) -> usize {
        (bytes / (256 + 8 * (self.clocks + 1).pow(2))).max(1)
    }

    /// The most zones that one state may be cut into.
    pub(crate) fn most_parts(&self) -> usize {
        let bytes = self.governor.memory_limit.unwrap_or(u64::MAX).min(1 << 30) / 4;
        self.zones_in(bytes as usize).max(16)
    }

    /// Whether zones of this width can hold every bound.
    pub(crate) fn fits<W: Width>(&self) -> bool {
        self.magnitude <= W::LIMIT
    }
}

/// A bound of a zone is the length of a simple path, on which each clock adds at most its greatest
/// constant. Within one move, the reference clock and an assigned clock each count twice more.
/// Copying clocks has no such bound.
fn magnitude(constants: &[i64], offset: i64, diagonals: &Diagonals) -> i64 {
    let sum: i64 = constants.iter().map(|&constant| constant.max(0)).sum();
    let greatest = constants.iter().copied().fold(0, i64::max);
    let twice = if diagonals.is_empty() { 1 } else { 2 };
    twice * sum + 4 * (greatest + offset) + 1
}

/// Evaluates `$body` with `$width` as the narrowest type that fits `$space`.
macro_rules! with_width {
    ($space:expr, $width:ident => $body:expr) => {
        if $space.fits::<i16>() {
            type $width = i16;
            $body
        } else if $space.fits::<i32>() {
            type $width = i32;
            $body
        } else {
            type $width = i64;
            $body
        }
    };
}
pub(crate) use with_width;
