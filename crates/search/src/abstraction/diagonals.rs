//! Tests on the difference of two clocks, which extrapolation alone would get wrong (Bouyer,
//! "Forward analysis of updatable timed automata").
//!
//! A zone is split until each such test has one answer all over each piece, and a piece keeps its
//! answers when it is extrapolated (Bengtsson and Yi, "On clock difference constraints and
//! termination in reachability analysis of timed automata"). Only pairs of active clocks count.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{Interval, Network, Relation};
use tockwise_semantics::{Abort, Ranges, clock_number, sides};
use tockwise_zone::{Bound, Constraint, Limits, Width, Zone};

/// For each pair `x < y`, the bounds that `x - y` is tested against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Diagonals(BTreeMap<(u32, u32), BTreeSet<Cuts>>);

/// The bounds of one strictness with constants from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cuts {
    low: i64,
    high: i64,
    strict: bool,
}

impl Cuts {
    /// The tightest of them that is at least as loose as `bound`.
    fn first_from(self, bound: Bound) -> Option<Bound> {
        let value = bound.value() + i64::from(self.strict && !bound.is_strict());
        (value <= self.high).then(|| Bound::new(value.max(self.low), self.strict))
    }

    /// The same tests, as bounds on the opposite difference.
    fn mirrored(self) -> Self {
        Self { low: -self.high, high: -self.low, strict: !self.strict }
    }
}

impl Diagonals {
    pub(super) fn add(&mut self, clock: u32, minus: u32, relation: Relation, values: Interval) {
        let ends =
            [values.low, values.high].map(|value| sides(clock, minus, relation, value.into()));
        let [lows, highs] = ends;
        for (a, b) in lows.zip(highs) {
            let (low, high) = (a.bound.min(b.bound).value(), a.bound.max(b.bound).value());
            self.insert(a.left, a.right, Cuts { low, high, strict: a.bound.is_strict() });
        }
    }

    fn insert(&mut self, left: u32, right: u32, cuts: Cuts) {
        if left > right {
            self.insert(right, left, cuts.mirrored());
        } else if left < right {
            self.0.entry((left, right)).or_default().insert(cuts);
        }
    }

    /// After `x = y + d`, a test of `x - z` against `c` was one of `y - z` against `c - d`.
    pub(super) fn follow_copies(
        &mut self,
        network: &Network,
        ranges: &Ranges,
    ) -> Result<(), String> {
        const MOST_TESTS: usize = 100_000;
        for _ in 0..=2 * network.clocks.len() {
            let before = self.clone();
            for write in ranges.clock_writes().iter().filter(|write| !write.from.is_empty()) {
                let (least, most) = (i64::from(write.offset.low), i64::from(write.offset.high));
                for (left, right, cuts) in before.both_ways() {
                    if write.clocks.iter().any(|&clock| clock_number(clock) == left) {
                        let cuts = Cuts { low: cuts.low - most, high: cuts.high - least, ..cuts };
                        write
                            .from
                            .iter()
                            .for_each(|&from| self.insert(clock_number(from), right, cuts));
                    }
                }
            }
            if *self == before {
                return Ok(());
            }
            if self.both_ways().count() > MOST_TESTS {
                break;
            }
        }
        Err("a tested difference of clocks can be shifted without end by assignments `x = y + d`"
            .to_owned())
    }

    /// Zones are split at every value that a bound can take, so there must not be too many.
    pub(super) fn check_size(&self) -> Result<(), String> {
        const MOST_VALUES: i64 = 1 << 17;
        match self.both_ways().any(|(_, _, cuts)| cuts.high - cuts.low >= MOST_VALUES) {
            true => Err(format!(
                "a difference of clocks is compared with an expression that may take more than {MOST_VALUES} values; give its variables narrower ranges"
            )),
            false => Ok(()),
        }
    }

    fn both_ways(&self) -> impl Iterator<Item = (u32, u32, Cuts)> {
        let tests =
            self.0.iter().flat_map(|(&(x, y), all)| all.iter().map(move |&cuts| (x, y, cuts)));
        tests.flat_map(|(x, y, cuts)| [(x, y, cuts), (y, x, cuts.mirrored())])
    }

    /// Each clock of a difference, with the greatest constant that one is tested against.
    pub(super) fn magnitudes(&self) -> BTreeMap<u32, i64> {
        let mut magnitudes = BTreeMap::new();
        for (clock, _, cuts) in self.both_ways() {
            let most: &mut i64 = magnitudes.entry(clock).or_default();
            *most = cuts.low.abs().max(cuts.high.abs()).max(*most);
        }
        magnitudes
    }

    /// Every test that is made.
    pub(crate) fn tests(&self) -> impl Iterator<Item = Constraint> {
        let cuts = self.0.iter().flat_map(|(&pair, all)| all.iter().map(move |&cuts| (pair, cuts)));
        cuts.flat_map(|((x, y), Cuts { low, high, strict })| {
            (low..=high).map(move |value| Constraint::new(x, y, Bound::new(value, strict)))
        })
    }

    /// Each pair of clocks whose difference is tested.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.keys().copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Visits extrapolated zones that cover `zone`, each with the constraints that cut it out.
    pub(crate) fn extrapolate<W: Width>(
        &self,
        zone: &Zone<W>,
        limits: &Limits<W>,
        most: usize,
        mut visit: impl FnMut(&Zone<W>, &[Constraint]),
    ) -> Result<(), Abort> {
        // An exact zone needs no splitting, and there are only finitely many that stay exact.
        let mut whole = zone.clone();
        if !whole.extrapolate(limits) {
            visit(&whole, &[]);
            return Ok(());
        }
        let is_active = |clock| limits.get(clock).lower >= 0;
        let mut pieces = vec![(zone.clone(), Vec::new())];
        for (&(x, y), tests) in self.0.iter().filter(|((x, y), _)| is_active(*x) && is_active(*y)) {
            for (piece, answers) in std::mem::take(&mut pieces) {
                split(piece, answers, (x, y), tests, most, &mut pieces)?;
            }
        }
        for (mut piece, answers) in pieces {
            piece.extrapolate(limits);
            let kept = piece.constrain_all(answers.iter().copied());
            assert!(kept, "a zone is part of its own extrapolation");
            visit(&piece, &answers);
        }
        Ok(())
    }
}

/// Cuts `rest` into slices along `x - y`, from below, and notes the two tests that enclose each.
fn split<W: Width>(
    mut rest: Zone<W>,
    answers: Vec<Constraint>,
    (x, y): (u32, u32),
    tests: &BTreeSet<Cuts>,
    most: usize,
    slices: &mut Vec<(Zone<W>, Vec<Constraint>)>,
) -> Result<(), Abort> {
    let tightest = |bound: Bound, mirrored: bool| {
        let cuts = tests.iter().map(|&cuts| if mirrored { cuts.mirrored() } else { cuts });
        cuts.filter_map(|cuts| cuts.first_from(bound)).min()
    };
    while slices.len() < most {
        let from_below = rest.bound(y, x);
        // The tightest bound on `x - y` that `rest` admits is one step looser than the one it refutes.
        let first_admitted = match from_below.is_finite() {
            true => Bound::new(
                i64::from(from_below.is_strict()) - from_below.value(),
                from_below.is_strict(),
            ),
            false => Bound::weak(i64::MIN / 4),
        };
        let above = tightest(first_admitted, false).map(|bound| Constraint::new(x, y, bound));
        let below = from_below.is_finite().then(|| tightest(from_below, true)).flatten();
        let below = below.map(|bound| Constraint::new(y, x, bound));
        let mut slice = rest.clone();
        if slice.constrain_all(above) {
            slices.push((slice, answers.iter().copied().chain(above).chain(below).collect()));
        }
        if !above.is_some_and(|cut| rest.constrain(cut.negated())) {
            return Ok(());
        }
    }
    Err(Abort::TooManyParts)
}
