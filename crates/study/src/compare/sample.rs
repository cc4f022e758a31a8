//! Chooses the words after which the menus of the models are compared.
//!
//! A *survey* goes breadth first, and takes a step only if that leads to something new: another
//! combination of discrete states or, after those, clock values more extreme than a state has had.
//! It finds short words, whatever the seed. *Random walks* then go deeper.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use fastrand::Rng;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use tockwise_zone::Bound;

use super::panel::{Panel, Position, View, Walked};
use super::window::{FOREVER, ROOM, Window};
use crate::Sampling;
use crate::graph::{SPARE, SiteId, Spare};
use crate::word::Valuation;

/// An open end of a window is approached to this part of the grain.
const NEARNESS: i64 = 16;

/// The work that a stage may put into each word of its share. It tries fewer words if much is hidden.
const WORK_PER_WORD: usize = 100_000;

pub(super) fn sample(panel: &mut Panel, sampling: Sampling) -> Walked<()> {
    let Sampling { seed, runs, length } = sampling;
    let words = (runs as usize).saturating_mul(length as usize);
    let limit = |panel: &Panel| words.saturating_mul(WORK_PER_WORD).saturating_add(panel.work);
    survey(panel, words, limit(panel))?;
    let (random, most_work, (taken, fatal)) =
        (Rng::with_seed(seed), limit(panel), Default::default());
    let mut walker = Walker { random, most_work, taken, fatal };
    for _ in 0..runs {
        if panel.work >= most_work {
            break;
        }
        walker.walk(panel, length)?;
    }
    Ok(())
}

fn survey(panel: &mut Panel, words: usize, most_work: usize) -> Walked<()> {
    let (mut seen, mut hulls) = (HashSet::default(), Hulls::default());
    let (mut fresh, mut extreme) = (VecDeque::from([panel.start()]), VecDeque::new());
    for left in (0..words).rev() {
        let position = fresh.pop_front().or_else(|| extreme.pop_front());
        let Some(position) = position.filter(|_| panel.work < most_work) else { break };
        let Some(view) = panel.look(position)? else { continue };
        for &next in view.changes.keys() {
            for length in ends(panel, &view, next) {
                let position = panel.advance(&view, next, length);
                let is_extreme = hulls.stretch(panel, &position);
                if seen.insert(signature(&position)) {
                    fresh.push_back(position);
                } else if is_extreme {
                    extreme.push_back(position);
                }
            }
        }
        fresh.truncate(left);
        extreme.truncate(left);
    }
    Ok(())
}

/// Stands for the discrete states of a position.
fn signature(position: &Position) -> u64 {
    let sites = position.entries.iter().enumerate();
    let sites = sites.flat_map(|(seat, all)| all.iter().map(move |entry| (seat, entry.site)));
    let mut sites: Vec<_> = sites.collect();
    sites.sort_unstable();
    sites.dedup();
    FixedState::default().hash_one(sites)
}

/// For each state of each model, bounds in whole grains around all zones that have entered it.
#[derive(Default)]
struct Hulls(HashMap<(usize, SiteId), Vec<Bound>>);

impl Hulls {
    /// Takes in the zones of `position`, and tells whether any was outside.
    fn stretch(&mut self, panel: &Panel, position: &Position) -> bool {
        let rounded = |bound: Bound| match bound.value().rem_euclid(panel.grain) {
            rest if rest > 0 && bound.is_finite() => {
                Bound::strict(bound.value() - rest + panel.grain)
            }
            _ => bound,
        };
        let mut has_grown = false;
        for (seat, (entries, (_, graph))) in position.entries.iter().zip(&panel.seats).enumerate() {
            for entry in entries {
                let clocks = || (0..=entry.zone.clocks() as u32).filter(|&clock| clock != SPARE);
                let hull = self.0.entry((seat, entry.site)).or_default();
                hull.resize(entry.zone.clocks().pow(2), Bound::strict(-FOREVER));
                for zone in graph[entry.site].widen(entry.zone.clone(), Spare::Unused) {
                    let pairs = clocks().flat_map(|left| clocks().map(move |right| (left, right)));
                    for (known, (left, right)) in hull.iter_mut().zip(pairs) {
                        if zone.bound(left, right) > *known {
                            (*known, has_grown) = (rounded(zone.bound(left, right)), true);
                        }
                    }
                }
            }
        }
        has_grown
    }
}

/// The lengths at which each way of changing to `next` begins and ends to be possible, rising.
fn ends(panel: &Panel, view: &View, next: Valuation) -> Vec<i64> {
    let common = &view.changes[&next];
    let own = (0..panel.seats.len()).flat_map(|seat| panel.windows(view, seat, next));
    let windows = own.flat_map(|own| common.0.iter().filter_map(move |it| it.within(own)));
    let mut lengths: Vec<_> = windows.flat_map(|window| ends_of(panel, window)).collect();
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// The first and the last length of `window`, or lengths just inside where it is open.
fn ends_of(panel: &Panel, window: Window) -> impl Iterator<Item = i64> {
    let Window { first, last } = window;
    let near = ((panel.grain / NEARNESS).min((last - first + 2) / 2) / ROOM * ROOM).max(ROOM);
    let early = if first % ROOM == 0 { first } else { first - 1 + near };
    let late = match last % ROOM {
        _ if last == FOREVER => first / panel.grain * panel.grain + panel.horizon,
        0 => last,
        _ => last + 1 - near,
    };
    [early, late].into_iter().filter(move |&length| window.contains(length) && length % ROOM == 0)
}

/// The lengths at and around which a clock of some model reaches one of its constants.
fn borders(panel: &Panel, view: &View) -> Vec<i64> {
    let mut borders = Vec::new();
    for (stay, (_, graph)) in view.stays.iter().zip(&panel.seats) {
        for (_, node) in view.valuation.into_iter().flat_map(|now| stay.nodes_showing(now)) {
            for (clock, constant) in graph[node.site].constants() {
                let leads =
                    [(node.zone.bound(SPARE, clock), 1), (node.zone.bound(clock, SPARE), -1)];
                let leads = leads.into_iter().filter(|(bound, _)| bound.is_finite());
                borders.extend(leads.map(|(bound, sign)| constant + sign * bound.value()));
            }
        }
    }
    let near = panel.grain / NEARNESS;
    borders.into_iter().flat_map(|border| [border - near, border, border + near]).collect()
}

/// How a walk likes to choose lengths. Bounds that add up show only if many choices go one way.
#[derive(Clone, Copy)]
enum Temper {
    Early,
    Late,
    Borderline,
    Anywhere,
}

/// A change of the values, from a combination of discrete states.
type Change = (u64, Valuation);

struct Walker {
    random: Rng,
    /// The work of the panel at which walks end.
    most_work: usize,
    /// How often each change has been made.
    taken: HashMap<Change, u32>,
    /// The changes after which a walk has soon come to an end.
    fatal: HashSet<Change>,
}

impl Walker {
    fn walk(&mut self, panel: &mut Panel, pieces: u32) -> Walked<()> {
        let (usual, mut position, mut last) = (self.temper(), panel.start(), None);
        for _ in 0..=pieces {
            if panel.work >= self.most_work {
                break;
            }
            let here = signature(&position);
            let view = panel.look(position)?;
            let all = Vec::from_iter(view.iter().flat_map(|view| view.changes.keys().copied()));
            let mut lasting = all.clone();
            lasting.retain(|&next| !self.fatal.contains(&(here, next)));
            self.fatal.extend(last.filter(|_| lasting.is_empty()));
            let among =
                if lasting.is_empty() || self.random.u32(..=pieces) == 0 { all } else { lasting };
            let Some((view, next)) = view.zip(self.change(here, &among)) else { break };
            let temper = if self.random.u8(..4) == 0 { self.temper() } else { usual };
            let Some(length) = self.length(panel, &view, next, temper) else { break };
            (position, last) = (panel.advance(&view, next, length), Some((here, next)));
        }
        Ok(())
    }

    fn temper(&mut self) -> Temper {
        let tempers = [Temper::Early, Temper::Late, Temper::Borderline, Temper::Anywhere];
        tempers[self.random.usize(..tempers.len())]
    }

    /// The less usual of two changes drawn at random.
    fn change(&mut self, here: u64, among: &[Valuation]) -> Option<Valuation> {
        let drawn = [(); 2].map(|()| self.random.choice(among).copied());
        let next = drawn.into_iter().flatten().min_by_key(|&it| self.taken.get(&(here, it)))?;
        *self.taken.entry((here, next)).or_default() += 1;
        Some(next)
    }

    fn length(
        &mut self,
        panel: &Panel,
        view: &View,
        next: Valuation,
        temper: Temper,
    ) -> Option<i64> {
        let mut lengths = ends(panel, view, next);
        let (&first, &last) = lengths.first().zip(lengths.last())?;
        let others = match temper {
            Temper::Early => return Some(first),
            Temper::Late => return Some(last),
            Temper::Borderline => borders(panel, view),
            Temper::Anywhere => {
                let near = panel.grain / NEARNESS;
                Vec::from([(); 8].map(|()| self.random.i64(first..=last) / near * near))
            }
        };
        lengths.extend(others.into_iter().filter(|&length| view.changes[&next].contains(length)));
        self.random.choice(lengths)
    }
}
