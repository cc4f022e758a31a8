//! Regions: finitely many states that stand for all others.
//!
//! Two states behave alike if their clocks have their fractions in the same order, and agree in
//! whole units on each clock and each difference as far as any test can tell.

use tockwise::ir::{LocationId, State, Time};

/// How far the tests of a model and its queries can see.
#[derive(Clone, Copy, Debug, Default)]
pub struct Horizon {
    /// The greatest number that a clock is compared with.
    pub bound: i64,
    /// The greatest magnitude that a difference of clocks is compared with.
    pub difference: i64,
    /// The greatest number that a clock is set to.
    pub reset: i64,
}

/// The state that stands for a region. Its clocks count in steps of `1 / Scale::unit`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region {
    locations: Vec<LocationId>,
    values: Vec<i32>,
    pub clocks: Vec<i64>,
}

/// Turns states into regions and back. A region's fractions are 0, 2, 4, … steps.
#[derive(Clone, Copy)]
pub struct Scale {
    /// The steps in one unit of time.
    pub unit: i64,
    /// Up to this many steps, a clock of a region has its true whole part.
    pub exact: i64,
    gap: i64,
}

impl Scale {
    pub fn new(clocks: usize, horizon: Horizon) -> Self {
        let unit = 2 * (clocks as i64 + 1);
        Self {
            unit,
            // After `x = r`, the test `y - x < d` asks whether `y < d + r`.
            exact: unit * horizon.bound.max(horizon.difference + horizon.reset),
            gap: unit * horizon.difference,
        }
    }

    pub fn time(self, steps: i64) -> Time {
        Time::new(steps.into(), self.unit.into())
    }

    pub fn steps(self, state: &State) -> Vec<i64> {
        let steps = |time: &Time| *time.numer() as i64 * self.unit / *time.denom() as i64;
        state.clocks.iter().map(steps).collect()
    }

    /// The fractions other than 0, rising.
    pub fn fractions(self, clocks: &[i64]) -> Vec<i64> {
        let mut fractions: Vec<_> = clocks.iter().map(|clock| clock % self.unit).collect();
        fractions.retain(|&fraction| fraction != 0);
        fractions.sort_unstable();
        fractions.dedup();
        fractions
    }

    pub fn state(self, region: &Region) -> State {
        State {
            locations: region.locations.clone(),
            values: region.values.clone(),
            clocks: region.clocks.iter().map(|&it| self.time(it)).collect(),
        }
    }

    pub fn region(self, state: State) -> Region {
        let mut clocks = self.steps(&state);
        let fractions = self.fractions(&clocks);
        for clock in &mut clocks {
            let fraction = *clock % self.unit;
            *clock += 2 * fractions.partition_point(|&it| it <= fraction) as i64 - fraction;
        }
        self.close_gaps(&mut clocks);
        Region { locations: state.locations, values: state.values, clocks }
    }

    /// Lowers each clock by as many whole units as no test would notice.
    fn close_gaps(self, clocks: &mut [i64]) {
        let mut rising: Vec<_> = clocks.iter_mut().collect();
        rising.sort_unstable();
        let (mut below, mut lowered) = (0, 0);
        for clock in rising {
            if *clock > self.exact && *clock - below > self.gap {
                let floor = self.exact.max(below - lowered + self.gap);
                lowered = (*clock - floor - 1) / self.unit * self.unit;
            }
            below = *clock;
            *clock -= lowered;
        }
    }
}
