//! One discrete state, and what happens to zones in it.

use std::borrow::Cow;

use tockwise_zone::{Bound, ClockLimit, Constraint, Limits};

use super::{SPARE, Zone};
use crate::observer::Sight;
use crate::word::Valuation;

/// What a search does with the [`SPARE`] clock.
#[derive(Clone, Copy)]
pub(crate) enum Spare {
    Unused,
    /// It is only asked whether it has reached one beat.
    Beating,
    /// Its value is read, however great.
    Measuring,
}

pub(crate) struct Site {
    /// What is seen here, if time may pass.
    pub sight: Option<Sight>,
    pub invariant: Vec<Constraint>,
    /// Whether it can be left only after a positive time.
    pub dwells: bool,
    /// The model's number for each clock after the spare one.
    pub(super) clocks: Vec<u32>,
    pub(super) diagonals: Vec<Constraint>,
    pub(super) debts: Vec<u32>,
    /// One for each use of the spare clock.
    pub(super) limits: [Limits<i64>; 3],
}

pub(super) fn limits(own: &[ClockLimit], beat: i64) -> [Limits<i64>; 3] {
    const NEVER: i64 = 1 << 60;
    [(-1, -1), (beat, -1), (NEVER, NEVER)].map(|(lower, upper)| {
        let spare = ClockLimit { lower, upper, ..ClockLimit::INACTIVE };
        let mut limits = Limits::new(1 + own.len());
        (SPARE..).zip([&spare].into_iter().chain(own)).for_each(|(at, &it)| limits.set(at, it));
        limits
    })
}

/// The part of `zone` that meets `constraints`, if there is one.
pub(crate) fn narrowed<'z>(zone: &'z Zone, constraints: &[Constraint]) -> Option<Cow<'z, Zone>> {
    if !constraints.iter().all(|&constraint| zone.admits(constraint)) {
        return None;
    }
    let mut zone = Cow::Borrowed(zone);
    for &constraint in constraints {
        if !zone.entails(constraint) && !zone.to_mut().constrain(constraint) {
            return None;
        }
    }
    Some(zone)
}

impl Site {
    /// The values of the observables, if time may pass here and they are valid.
    pub fn valuation(&self) -> Option<Valuation> {
        self.sight.as_ref()?.as_ref().ok().copied()
    }

    /// Whether a run may stay here for ever.
    pub(super) fn rests(&self) -> bool {
        self.sight.is_some() && self.debts.is_empty() && self.ceilings().next().is_none()
    }

    fn ceilings(&self) -> impl Iterator<Item = &Constraint> {
        self.invariant.iter().filter(|constraint| constraint.right == 0)
    }

    /// The part of `zone` from which some time can pass, if it may at all.
    pub fn with_time_left<'z>(&self, zone: &'z Zone) -> Option<Cow<'z, Zone>> {
        let strict = |it: &Constraint| Constraint { bound: Bound::strict(it.bound.value()), ..*it };
        narrowed(zone, &self.ceilings().map(strict).collect::<Vec<_>>())
    }

    /// Lets any time pass that may. Gives false if no valuation meets the invariant.
    #[must_use]
    pub fn wait(&self, zone: &mut Zone) -> bool {
        if self.sight.is_some() {
            zone.elapse(&[]);
        }
        zone.constrain_all(self.invariant.iter().copied())
    }

    /// What `zone` comes to after a positive time, which the spare clock then shows.
    pub fn after_a_while(&self, zone: &Zone) -> Option<Zone> {
        let mut zone = zone.clone();
        zone.assign(SPARE, 0, 0);
        let positive = Constraint::new(0, SPARE, Bound::strict(0));
        (self.wait(&mut zone) && zone.constrain(positive)).then_some(zone)
    }

    /// Each clock of the model with each greatest constant that it is still tested against.
    pub fn constants(&self) -> impl Iterator<Item = (u32, i64)> {
        let clocks = (SPARE + 1..).take(self.clocks.len());
        let limits = clocks.map(|clock| (clock, self.limits[0].get(clock)));
        let both = limits.flat_map(|(clock, limit)| [(clock, limit.lower), (clock, limit.upper)]);
        both.filter(|&(_, constant)| constant > 0)
    }

    /// Zones that cover `zone`, of which only finitely many arise. Each valuation that they add is
    /// simulated by one of `zone`, delay for delay, so they allow the same words.
    pub fn widen(&self, zone: Zone, spare: Spare) -> impl Iterator<Item = Zone> {
        let (mut first, mut others) = (zone, Vec::<Zone>::new());
        for &test in &self.diagonals {
            let parts = std::iter::once(&mut first).chain(&mut others);
            let split = parts.filter_map(|part| {
                let beyond = narrowed(part, &[test.negated()])?.into_owned();
                part.constrain(test).then_some(beyond)
            });
            let split: Vec<_> = split.collect();
            others.extend(split);
        }
        let limits = &self.limits[spare as usize];
        std::iter::once(first).chain(others).map(move |mut part| {
            let answer =
                |&test: &Constraint| if part.entails(test) { test } else { test.negated() };
            let answers: Vec<_> = self.diagonals.iter().map(answer).collect();
            let is_whole = part.settle(limits, false) && {
                part.extrapolate(limits);
                part.constrain_all(answers)
            };
            assert!(is_whole, "a zone is part of its own extrapolation");
            part
        })
    }
}
