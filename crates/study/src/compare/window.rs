//! Sets of lengths of time, in ticks.
//!
//! An open end is the tick next to it. That loses nothing as long as all bounds and lengths are
//! multiples of [`ROOM`], since there are then ticks between any two of them.

use std::borrow::Cow;

use tockwise_zone::{Bound, Constraint};

use crate::graph::{Settled, Zone, narrowed};

pub(super) const ROOM: i64 = 4;

/// More ticks than any length has.
pub(super) const FOREVER: i64 = 1 << 58;

/// The ticks from `first` to `last`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Window {
    pub first: i64,
    pub last: i64,
}

impl Window {
    pub const POSITIVE: Self = Self { first: 1, last: FOREVER };

    pub fn new(first: i64, last: i64) -> Option<Self> {
        (first <= last).then_some(Self { first, last })
    }

    pub fn point(tick: i64) -> Self {
        Self { first: tick, last: tick }
    }

    /// The values of `clock` in `zone`.
    pub fn of(zone: &Zone, clock: u32) -> Option<Self> {
        let most = |bound: Bound| bound.value().min(FOREVER + 1) - i64::from(bound.is_strict());
        Self::new((-most(zone.bound(0, clock))).max(0), most(zone.bound(clock, 0)).min(FOREVER))
    }

    pub fn within(self, other: Self) -> Option<Self> {
        Self::new(self.first.max(other.first), self.last.min(other.last))
    }

    pub fn contains(self, tick: i64) -> bool {
        (self.first..=self.last).contains(&tick)
    }

    pub fn constraints(self, clock: u32) -> Vec<Constraint> {
        let from = Constraint::new(0, clock, Bound::weak(-self.first));
        let until = Constraint::new(clock, 0, Bound::weak(self.last));
        [from].into_iter().chain((self.last < FOREVER).then_some(until)).collect()
    }

    /// The part of `zone` in which `clock` is in this window.
    pub fn cut(self, zone: &Zone, clock: u32) -> Option<Cow<'_, Zone>> {
        narrowed(zone, &self.constraints(clock))
    }

    /// Its first whole `unit`, or else half, quarter and so on.
    pub fn roundest(self, unit: i64) -> i64 {
        let steps = (0..=unit.trailing_zeros()).map(|halvings| unit >> halvings);
        let mut multiples = steps.map(|step| (self.first + step - 1) / step * step);
        multiples.find(|&tick| tick <= self.last).unwrap_or(self.first)
    }

    /// A round and early tick that is good. `has_good` tells whether a window has any such time.
    pub fn pick(
        mut self,
        unit: i64,
        mut has_good: impl FnMut(Self) -> Settled<bool>,
    ) -> Settled<Option<i64>> {
        if !has_good(self)? {
            return Ok(None);
        }
        loop {
            let tick = self.roundest(unit);
            if has_good(Self::point(tick))? {
                return Ok(Some(tick));
            }
            if self.first == self.last {
                return Ok(None);
            }
            let middle = self.first.midpoint(self.last).min(2 * self.first + unit);
            let early = Self { last: middle, ..self };
            self = if has_good(early)? { early } else { Self { first: middle + 1, ..self } };
        }
    }
}

/// Windows in rising order, with gaps between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Windows(pub Vec<Window>);

impl FromIterator<Window> for Windows {
    fn from_iter<I: IntoIterator<Item = Window>>(windows: I) -> Self {
        let mut windows = Vec::from_iter(windows);
        windows.sort_unstable();
        windows.dedup_by(|next, kept| {
            let touches = next.first <= kept.last + 1;
            kept.last = if touches { kept.last.max(next.last) } else { kept.last };
            touches
        });
        Self(windows)
    }
}

impl Windows {
    pub fn within(&self, other: &Self) -> Self {
        let parts = self.0.iter().flat_map(|one| other.0.iter().filter_map(|it| one.within(*it)));
        parts.collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let firsts = [0].into_iter().chain(other.0.iter().map(|window| window.last + 1));
        let lasts = other.0.iter().map(|window| window.first - 1).chain([FOREVER]);
        self.within(&firsts.zip(lasts).filter_map(|(from, to)| Window::new(from, to)).collect())
    }

    pub fn contains(&self, tick: i64) -> bool {
        self.0.iter().any(|window| window.contains(tick))
    }
}
