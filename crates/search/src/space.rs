//! Everything about a zone graph that is settled before exploring it.

use tockwise_ir::Predicate;
use tockwise_semantics::{Condition, Program, Ranges};
use tockwise_zone::{Width, Zone};

use crate::abstraction::{Bounds, Diagonals, Interest, LimitTable, Precision, greatest_offset};
use crate::order::Weights;
use crate::session::{Halt, Session};

/// A network compiled for some predicates at some precision.
#[derive(Debug)]
pub(crate) struct Space<'a> {
    pub(crate) program: Program<'a>,
    /// One for each interest.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) limits: LimitTable,
    pub(crate) diagonals: Diagonals,
    pub(crate) weights: Weights,
    pub(crate) clocks: usize,
    /// No bound of any zone has a greater constant.
    pub(crate) magnitude: i64,
}

impl<'a> Space<'a> {
    pub(crate) fn new(
        session: &Session<'a>,
        interests: &[Interest],
        precision: Precision,
    ) -> Result<Self, Halt> {
        let (network, techniques) = (session.network, session.settings.techniques);
        let clocks = network.clocks.len();
        if clocks > Zone::<i16>::MAX_CLOCKS {
            return Err(Halt::Unsupported(format!(
                "more than {} clocks",
                Zone::<i16>::MAX_CLOCKS
            )));
        }
        let predicates: Vec<&Predicate> = interests
            .iter()
            .map(|interest| interest.predicate)
            .collect();
        let ranges = Ranges::new(network, &predicates, techniques.range_analysis);
        let precision = if techniques.lower_upper_bounds {
            precision
        } else {
            Precision::Maximal
        };
        let bounds = Bounds::new(
            network,
            &ranges,
            interests,
            precision,
            techniques.local_bounds,
        )
        .map_err(Halt::Unsupported)?;
        let mut program = Program::new(network, &ranges, |slot| session.keeps(slot));
        let conditions = predicates
            .iter()
            .map(|predicate| program.condition(predicate))
            .collect();
        let magnitude = if techniques.narrow_zones {
            magnitude(&bounds, &ranges)
        } else {
            i64::MAX
        };
        tracing::debug!(
            clocks,
            ?precision,
            magnitude,
            key_words = program.key_words(),
            "compiled"
        );
        Ok(Self {
            limits: LimitTable::new(&program, &bounds),
            weights: Weights::new(&program),
            diagonals: bounds.diagonals,
            program,
            conditions,
            clocks,
            magnitude,
        })
    }

    /// Whether zones of this width can hold every bound.
    pub(crate) fn fits<W: Width>(&self) -> bool {
        self.magnitude <= W::LIMIT
    }
}

/// A bound of a zone is the length of a simple path, on which each clock adds at most its greatest
/// constant. Within one move, the reference clock and an assigned clock each count twice more.
fn magnitude(bounds: &Bounds, ranges: &Ranges) -> i64 {
    if ranges
        .clock_writes()
        .iter()
        .any(|write| !write.from.is_empty())
    {
        return i64::MAX;
    }
    let constants = bounds
        .greatest()
        .into_iter()
        .map(|limit| limit.lower.max(limit.upper).max(0));
    let (sum, greatest) = constants.fold((0, 0), |(sum, most), c| (sum + c, c.max(most)));
    let offset = greatest_offset(ranges);
    let twice = if bounds.diagonals.is_empty() { 1 } else { 2 };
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
