//! Each operation against a textbook matrix with a full closure, on seeded random zones.

use std::ops::ControlFlow;

use fastrand::Rng;
use tockwise_zone::{
    Bound, ClockLimit, Constraint, Inclusion, Limits, PACKED_SLACK, Packed, Width, Zone,
};

#[derive(Clone, Debug, PartialEq)]
struct Plain(Vec<Vec<Bound>>);

impl Plain {
    fn of<W: Width>(zone: &Zone<W>) -> Self {
        let all = || 0..=zone.clocks() as u32;
        Self(all().map(|i| all().map(|j| zone.bound(i, j)).collect()).collect())
    }

    fn closed(mut self) -> Option<Self> {
        let size = self.0.len();
        for k in 0..size {
            for i in 0..size {
                for j in 0..size {
                    self.0[i][j] = self.0[i][j].min(self.0[i][k].plus(self.0[k][j]));
                }
                if self.0[i][i] < Bound::ZERO {
                    return None;
                }
            }
        }
        Some(self)
    }

    fn and(mut self, constraints: impl IntoIterator<Item = Constraint>) -> Option<Self> {
        for constraint in constraints {
            let cell = &mut self.0[constraint.left as usize][constraint.right as usize];
            *cell = constraint.bound.min(*cell);
        }
        self.closed()
    }

    fn free_where(mut self, free: impl Fn(usize, usize) -> bool) -> Self {
        for (i, row) in self.0.iter_mut().enumerate() {
            for (j, cell) in row.iter_mut().enumerate() {
                if i != j && free(i, j) {
                    *cell = Bound::NONE;
                }
            }
        }
        self
    }
}

fn constraint(rng: &mut Rng, clocks: u32) -> Constraint {
    let left = rng.u32(0..=clocks);
    let right = (left + rng.u32(1..=clocks)) % (clocks + 1);
    Constraint::new(left, right, Bound::new(rng.i64(-8..=8), rng.bool()))
}

fn zone<W: Width>(rng: &mut Rng, clocks: u32) -> Zone<W> {
    let mut zone = Zone::origin(clocks as usize);
    for _ in 0..rng.u32(0..4 * clocks) {
        match rng.u32(0..4) {
            0 => zone.elapse(&[]),
            1 => zone.assign(rng.u32(1..=clocks), 0, rng.i64(0..3)),
            _ => _ = zone.constrain(constraint(rng, clocks)),
        }
    }
    zone
}

fn limits<W: Width>(rng: &mut Rng, clocks: u32) -> Limits<W> {
    let mut limits = Limits::new(clocks as usize);
    for clock in 1..=clocks {
        let bounded = rng.u32(0..clocks + 2) < 2;
        let ceiling = if bounded { Bound::new(rng.i64(1..12), rng.bool()) } else { Bound::NONE };
        let (lower, upper) = (rng.i64(-3..8).max(-1), rng.i64(-3..8).max(-1));
        limits.set(clock, ClockLimit { lower, upper, ceiling });
    }
    limits
}

/// Runs `check` at each width, with clock counts on both sides of each vector and word boundary.
macro_rules! on_random_zones {
    ($check:ident) => {
        let mut rng = Rng::with_seed(1);
        for (clocks, rounds) in [(1, 200), (3, 400), (4, 300), (8, 60), (15, 20), (16, 20), (66, 1)]
        {
            for _ in 0..rounds {
                $check::<i16>(&mut rng, clocks);
                $check::<i32>(&mut rng, clocks);
                $check::<i64>(&mut rng, clocks);
            }
        }
    };
}

#[test]
fn constraining_equals_a_full_closure() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let mut zone = zone::<W>(rng, clocks);
        if rng.bool() {
            _ = zone.settle(&limits(rng, clocks), true);
        }
        let (before, constraint) = (Plain::of(&zone), constraint(rng, clocks));
        let expected = before.clone().and([constraint]);
        assert_eq!(zone.constrain(constraint), expected.is_some());
        assert_eq!(Plain::of(&zone), expected.unwrap_or(before));
    }
    on_random_zones!(check);
}

#[test]
fn assigning_moves_the_bounds_of_the_clock_copied() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let mut zone = zone::<W>(rng, clocks);
        _ = zone.settle(&limits(rng, clocks), true);
        let before = zone.clone();
        let (clock, from, offset) = (rng.u32(1..=clocks), rng.u32(0..=clocks), rng.i64(0..4));
        zone.assign(clock, from, offset);
        let origin = |x| if x == clock { (from, offset) } else { (x, 0) };
        for (i, j) in (0..=clocks).flat_map(|i| (0..=clocks).map(move |j| (i, j))) {
            let ((left, ahead), (right, behind)) = (origin(i), origin(j));
            let expected = before.bound(left, right).plus(Bound::weak(ahead - behind));
            assert_eq!(zone.bound(i, j), expected);
        }
    }
    on_random_zones!(check);
}

#[test]
fn time_passing_past_stopped_clocks_leaves_a_closed_zone() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let mut zone = zone::<W>(rng, clocks);
        let stopped: Vec<u32> = (1..=clocks).filter(|_| rng.bool()).collect();
        let still = |x: usize| x == 0 || stopped.contains(&(x as u32));
        let expected = Plain::of(&zone).free_where(|i, j| !still(i) && still(j)).closed();
        zone.elapse(&stopped);
        assert_eq!(Some(Plain::of(&zone)), expected);
    }
    on_random_zones!(check);
}

#[test]
fn settling_equals_a_delay_and_one_constraint_for_each_ceiling() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let (mut zone, limits, elapse) = (zone::<W>(rng, clocks), limits(rng, clocks), rng.bool());
        let ceilings = || (1..=clocks).map(|x| Constraint::new(x, 0, limits.get(x).ceiling));
        let expected = Plain::of(&zone)
            .and(ceilings())
            .and_then(|plain| plain.free_where(|_, j| elapse && j == 0).and(ceilings()))
            .map(|plain| plain.free_where(|i, _| limits.get(i as u32).lower < 0));
        assert_eq!(zone.settle(&limits, elapse).then(|| Plain::of(&zone)), expected);
    }
    on_random_zones!(check);
}

#[test]
fn extrapolation_follows_its_definition_and_survives_packing() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let (mut zone, limits) = (zone::<W>(rng, clocks), limits(rng, clocks));
        if !zone.settle(&limits, rng.bool()) {
            return;
        }
        let before = Plain::of(&zone);
        let (lower, upper) = (|x| limits.get(x as u32).lower, |x| limits.get(x as u32).upper);
        let above = |x: usize, limit: i64| limit < 0 || before.0[0][x] <= Bound::strict(-limit);
        let mut expected = before.clone().free_where(|i, j| {
            above(j, upper(j)) || above(i, lower(i)) || before.0[i][j] > Bound::weak(lower(i))
        });
        for j in (1..=clocks as usize).filter(|&j| upper(j) >= 0) {
            expected.0[0][j] = before.0[0][j].max(Bound::strict(-upper(j)));
        }
        let widened = zone.extrapolate(&limits);
        assert_eq!(Some(Plain::of(&zone)), expected.closed());
        assert!(widened || Plain::of(&zone) == before.free_where(|_, j| upper(j) < 0));

        let mut unpacked = Zone::<W>::origin(clocks as usize);
        unpacked.unpack(&limits, &packed(&zone, &limits).0);
        assert_eq!(Plain::of(&unpacked), Plain::of(&zone));
    }
    on_random_zones!(check);
}

fn packed<W: Width>(zone: &Zone<W>, limits: &Limits<W>) -> (Vec<u32>, usize) {
    let mut words = vec![0; zone.packed_room(limits)];
    let len = zone.pack(limits, &mut words);
    words.truncate(len);
    words.extend((0..PACKED_SLACK).map(|_| fastrand::u32(..)));
    (words, len)
}

#[test]
fn packed_zones_compare_as_whole_ones_do() {
    fn check<W: Width>(rng: &mut Rng, clocks: u32) {
        let (mut new, limits) = (zone::<W>(rng, clocks), limits(rng, clocks));
        let mut stored = new.clone();
        for zone in [&mut new, &mut stored] {
            _ = zone.constrain(constraint(rng, clocks));
            if !zone.settle(&limits, false) {
                return;
            }
            zone.extrapolate(&limits);
        }
        let expected = match (stored.includes(&new), new.includes(&stored)) {
            (true, true) => Some((0, Inclusion::Equal)),
            (true, false) => Some((0, Inclusion::Larger)),
            (false, true) => Some((0, Inclusion::Smaller)),
            (false, false) => None,
        };
        let ((new, len), (stored, _)) = (packed(&new, &limits), packed(&stored, &limits));
        assert_eq!(Packed::<W>::default().find_related(&new, len, &stored, len, 1), expected);
    }
    on_random_zones!(check);
}

#[test]
fn each_point_outside_the_holes_lies_in_exactly_one_piece() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let zone = zone::<i16>(&mut rng, 2);
        let mut hole = || (0..rng.u32(1..4)).map(|_| constraint(&mut rng, 2)).collect::<Vec<_>>();
        let holes = [hole(), hole(), hole()];
        let mut pieces = Vec::new();
        _ = zone.outside::<()>(&holes.each_ref().map(Vec::as_slice), &mut |piece, cuts| {
            pieces.push((piece.constraints().collect::<Vec<_>>(), cuts.to_vec()));
            ControlFlow::Continue(())
        });
        // Thirds reach every region of two clocks.
        for point in (0..30).flat_map(|x| (0..30).map(move |y| [0, x, y])) {
            let meets = |all: &[Constraint]| {
                all.iter().all(|c| {
                    let difference = point[c.left as usize] - point[c.right as usize];
                    Bound::weak(difference) <= Bound::new(3 * c.bound.value(), c.bound.is_strict())
                })
            };
            let free = !holes.iter().any(|hole| meets(hole));
            let expected = free && meets(&zone.constraints().collect::<Vec<_>>());
            assert_eq!(pieces.iter().filter(|(piece, _)| meets(piece)).count(), expected.into());
            assert!(free || !pieces.iter().any(|(_, cuts)| meets(cuts)));
        }
    }
}

#[test]
fn bounds_at_the_limit_of_a_width_stay_exact() {
    fn check<W: Width>() {
        // Two bounds of the greatest size must still add up in 64 bits.
        let limit = W::LIMIT.min(1 << 60);
        let mut zone = Zone::<W>::origin(2);
        zone.elapse(&[]);
        assert!(zone.constrain(Constraint::new(1, 0, Bound::weak(limit))));
        zone.assign(2, 0, 0);
        assert!(zone.constrain(Constraint::new(0, 1, Bound::weak(-limit))));
        assert_eq!(zone.bound(1, 2), Bound::weak(limit));
        assert_eq!(zone.bound(2, 1), Bound::weak(-limit));
        assert!(!zone.constrain(Constraint::new(1, 2, Bound::strict(limit))));
    }
    check::<i16>();
    check::<i32>();
    check::<i64>();
}
