//! Follows one word in all models at once, and compares every way in which it can go on.
//!
//! After a word, each model has a *menu*: how long the current values can stay, and when they can
//! change to which others. Menus are exact, so one look covers all lengths of the next piece. They
//! take no account of timelocks: whether time can diverge is asked apart, of the current values and
//! wherever menus differ.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{Time, Verdict};

use super::membership::Ticked;
use super::stay::{Entry, Outlook, Stay};
use super::window::{FOREVER, Window, Windows};
use crate::graph::{Graph, SPARE, Settled};
use crate::word::{Piece, Valuation, Word};

/// The graphs of the models that can be compared, all with one unit.
pub(super) struct Panel<'a> {
    /// Each with the number of its model in the study.
    pub seats: Vec<(usize, Graph<'a>)>,
    pub unit: i64,
    /// Every constant of every model is a multiple of this many ticks.
    pub grain: i64,
    pub horizon: i64,
    /// The number of words after which menus have been compared.
    pub looks: u64,
    /// The [work](Stay::work) that all those have taken.
    pub work: usize,
}

/// Why a walk does not go on.
pub(super) enum Interruption {
    /// One model allows this word and another does not.
    Difference(Word),
    /// The model with this number cannot be followed.
    Stop(usize, Verdict),
}

pub(super) type Walked<T> = Result<T, Interruption>;

/// A word whose last piece has just begun, with the states that each model can then be in.
#[derive(Clone)]
pub(super) struct Position {
    pub pieces: Ticked,
    pub valuation: Option<Valuation>,
    pub entries: Vec<Vec<Entry>>,
}

/// What can follow a [`Position`].
pub(super) struct View {
    pieces: Ticked,
    pub valuation: Option<Valuation>,
    pub stays: Vec<Stay>,
    /// The lengths of the last piece after which all models can change to each other valuation.
    pub changes: BTreeMap<Valuation, Windows>,
}

impl Panel<'_> {
    pub fn start(&self) -> Position {
        let entries = vec![Entry::start(); self.seats.len()];
        Position { pieces: Vec::new(), valuation: None, entries }
    }

    /// Ends the last piece after `length`, and begins one with the values `next`.
    pub fn advance(&self, view: &View, next: Valuation, length: i64) -> Position {
        let stays = view.stays.iter().zip(&self.seats);
        Position {
            pieces: view.ended(length),
            valuation: Some(next),
            entries: stays.map(|(stay, (_, graph))| stay.entries(graph, next, length)).collect(),
        }
    }

    /// Compares the menus at `position`. Gives nothing if every model runs into a timelock.
    pub fn look(&mut self, position: Position) -> Walked<Option<View>> {
        self.looks += 1;
        let (Position { pieces, valuation, entries }, horizon) = (position, self.horizon);
        let stays = self.seats.iter_mut().zip(entries).map(|((model, graph), entries)| {
            Stay::new(graph, entries, valuation, Outlook::Open { horizon }).map_err(stop(*model))
        });
        let stays = stays.collect::<Walked<_>>()?;
        let mut view = View { pieces, valuation, stays, changes: BTreeMap::new() };
        self.work += view.stays.iter().map(|stay| stay.work).sum::<usize>();
        if !self.is_live(&view, Window::POSITIVE)? {
            return Ok(None);
        }
        let shown = view.stays.iter().flat_map(|stay| stay.showing.keys().copied());
        for then in shown.collect::<BTreeSet<_>>() {
            let common = self.compare(&view, then)?;
            match common.0.last() {
                Some(&longest) if valuation == Some(then) => self.compare_doom(&view, longest)?,
                Some(_) => _ = view.changes.insert(then, common),
                None => {}
            }
        }
        Ok(Some(view))
    }

    /// Follows `pieces` for as long as all models do.
    pub fn follow(&mut self, pieces: &Ticked) -> Walked<()> {
        let (mut position, mut length) = (self.start(), 0);
        for &(next, next_length) in pieces {
            let Some(view) = self.look(position)? else { return Ok(()) };
            position = self.advance(&view, next, length);
            if position.entries.iter().any(Vec::is_empty) {
                return Ok(());
            }
            length = next_length;
        }
        self.look(position).map(drop)
    }

    /// The times at which the nodes of one model show `then`, and can go on to show it.
    pub fn windows(
        &self,
        view: &View,
        seat: usize,
        then: Valuation,
    ) -> impl Iterator<Item = Window> {
        let known = view.stays.iter().map(|stay| stay.known).fold(FOREVER, i64::min);
        let lengths = Window { first: i64::from(view.valuation.is_some()), last: known };
        view.stays[seat].nodes_showing(then).filter_map(move |(_, node)| {
            let site = &self.seats[seat].1[node.site];
            let window = match view.valuation == Some(then) {
                true => Window::of(&node.zone, SPARE),
                false => Window::of(&*site.with_time_left(&node.zone)?, SPARE),
            };
            window?.within(lengths)
        })
    }

    /// Compares how long the last piece can be, within `lengths`, before a timelock is certain.
    fn compare_doom(&mut self, view: &View, lengths: Window) -> Walked<()> {
        let longest = if lengths.last == FOREVER { self.horizon } else { lengths.last };
        let (mut live, mut doomed, mut tried) = (0, longest + 1, longest);
        // A beginning of an allowed word is allowed, so there is one border to find.
        while tried > live {
            let is_live = self.is_live(view, Window { first: tried, ..lengths })?;
            *(if is_live { &mut live } else { &mut doomed }) = tried;
            tried = live.midpoint(doomed);
        }
        Ok(())
    }

    /// Whether the last piece is allowed for one of `lengths`. The models have to agree on that.
    fn is_live(&mut self, view: &View, lengths: Window) -> Walked<bool> {
        let Some(valuation) = view.valuation else { return Ok(true) };
        let mut live = Vec::new();
        for (seat, (stay, (model, graph))) in view.stays.iter().zip(&mut self.seats).enumerate() {
            let end = stay.live_end(graph, valuation, lengths).map_err(stop(*model))?;
            live.extend(end.map(|_| seat));
        }
        if let Some(&seat) = live.first().filter(|_| live.len() < self.seats.len()) {
            self.rule_out(view, seat, valuation, lengths)?;
        }
        Ok(!live.is_empty())
    }

    /// The times at which all models can show `then`. Any other has to lead into a timelock.
    fn compare(&mut self, view: &View, then: Valuation) -> Walked<Windows> {
        let menu = |seat| self.windows(view, seat, then).collect::<Windows>();
        let menus: Vec<_> = (0..self.seats.len()).map(menu).collect();
        if menus.iter().all(|menu| *menu == menus[0]) {
            return Ok(menus.into_iter().next().unwrap_or_default());
        }
        let common = menus.iter().fold(menus[0].clone(), |common, menu| common.within(menu));
        for (seat, menu) in menus.iter().enumerate() {
            for window in menu.without(&common).0 {
                self.rule_out(view, seat, then, window)?;
            }
        }
        Ok(common)
    }

    /// Fails with a word if one model can show `then` at a time in `window`, and time then diverge.
    fn rule_out(
        &mut self,
        view: &View,
        seat: usize,
        then: Valuation,
        window: Window,
    ) -> Walked<()> {
        let (unit, horizon, (model, graph)) = (self.unit, self.horizon, &mut self.seats[seat]);
        let pick = |graph: &mut Graph, stay: &Stay, window: Window| {
            window.pick(unit, |part| Ok(stay.live_end(graph, then, part)?.is_some()))
        };
        let mut find = || -> Settled<Option<Ticked>> {
            let stay = &view.stays[seat];
            let Some(length) = pick(graph, stay, window)? else { return Ok(None) };
            let mut pieces = view.ended(length);
            if view.valuation != Some(then) {
                let entries = stay.entries(graph, then, length);
                let next = Stay::new(graph, entries, Some(then), Outlook::Open { horizon })?;
                let length = pick(graph, &next, Window::POSITIVE)?;
                pieces.push((then, length.ok_or_else(crate::graph::too_fine)?));
            }
            Ok(Some(pieces))
        };
        let Some(pieces) = find().map_err(stop(*model))? else { return Ok(()) };
        let piece = |(valuation, ticks): (_, i64)| Piece {
            valuation,
            length: Time::new(ticks.into(), unit.into()),
        };
        Err(Interruption::Difference(pieces.into_iter().map(piece).collect()))
    }
}

impl View {
    /// The word, if its last piece has this length.
    fn ended(&self, length: i64) -> Ticked {
        self.pieces.iter().copied().chain(self.valuation.map(|last| (last, length))).collect()
    }
}

fn stop(model: usize) -> impl Fn(Verdict) -> Interruption {
    move |verdict| Interruption::Stop(model, verdict)
}
