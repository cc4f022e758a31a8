//! Decides whether time can diverge from some valuation of a zone.
//!
//! It can if a state is reachable in which a run may rest, or a cycle of the zone graph that has a
//! *beat* and leaves each set of states that has to be left. A beat is a move before which the spare
//! clock has reached a positive constant, and which resets it (Tripakis, Yovine and Bouajjani,
//! "Checking timed Büchi automata emptiness efficiently"). Cycles are found by Couvreur's search.
//!
//! What a search finds out is kept: a zone is live if it includes a live one, and dead if it lies
//! within a dead one. So most questions take no search at all.

use foldhash::HashMap;
use tockwise_zone::{Bound, Constraint};

use super::{Graph, SPARE, Settled, SiteId, Spare, Zone, narrowed};

/// The most zones of either fate that one state remembers.
const MOST_KNOWN: usize = 64;

/// What is known of the zones of one state, whatever their spare clock shows.
#[derive(Default)]
pub(super) struct Fates {
    live: Vec<Zone>,
    dead: Vec<Zone>,
}

fn covers(outer: &Zone, inner: &Zone) -> bool {
    outer.constraints().all(|it| it.left == SPARE || it.right == SPARE || inner.entails(it))
}

/// Adds `zone` in place of those that it makes needless.
fn remember(known: &mut Vec<Zone>, zone: Zone, implies: impl Fn(&Zone, &Zone) -> bool) {
    if !known.iter().any(|old| implies(old, &zone)) {
        known.retain(|old| !implies(&zone, old));
        known.drain(..known.len().saturating_sub(MOST_KNOWN - 1));
        known.push(zone);
    }
}

struct Successor {
    site: SiteId,
    zone: Zone,
    beats: bool,
}

/// The nodes from `first` on, which are strongly connected.
struct Component {
    first: usize,
    /// The sets that none of them is outside.
    debts: Vec<u32>,
    /// Whether a move within it is a beat, and whether the move into it is.
    beats: bool,
    entered_by_beat: bool,
}

#[derive(Default)]
struct Search {
    /// Those whose fate is open. Each can reach the newest.
    nodes: Vec<(SiteId, Zone)>,
    open: HashMap<SiteId, Vec<usize>>,
    /// All dead zones that it has found, of which the graph may forget some.
    dead: HashMap<SiteId, Vec<Zone>>,
    components: Vec<Component>,
    /// Each node on the current path, with its successors that are yet to be tried.
    path: Vec<(usize, Vec<Successor>)>,
}

impl Search {
    fn find(&self, Successor { site, zone, .. }: &Successor) -> Option<usize> {
        let is_equal = |other: &Zone| other.includes(zone) && zone.includes(other);
        self.open.get(site)?.iter().copied().find(|&node| is_equal(&self.nodes[node].1))
    }

    /// Closes a cycle through `node`, and gives whether time diverges on it.
    fn merge(&mut self, node: usize, mut beats: bool) -> bool {
        loop {
            let top = self.components.pop().expect("an open node has a component");
            beats |= top.beats;
            if top.first <= node {
                let diverges = beats && top.debts.is_empty();
                self.components.push(Component { beats, ..top });
                return diverges;
            }
            beats |= top.entered_by_beat;
            let below = self.components.last_mut().expect("an open node has a component");
            below.debts.retain(|debt| top.debts.contains(debt));
        }
    }
}

impl Graph<'_> {
    /// The time of a beat. A short one is slow to reach a deadline, a long one to fill with a cycle.
    pub(super) fn beat(&self) -> Settled<i64> {
        self.ticks(self.plan.greatest.isqrt().max(1))
    }

    /// Whether some valuation of `zone` can stay a positive time, and time diverge after that.
    pub fn lasts(&mut self, site: SiteId, zone: &Zone) -> Settled<bool> {
        self[site].after_a_while(zone).map_or(Ok(false), |later| self.is_live(site, &later))
    }

    /// Whether time can diverge from some valuation of `zone`.
    pub fn is_live(&mut self, site: SiteId, zone: &Zone) -> Settled<bool> {
        let mut zone = zone.clone();
        zone.assign(SPARE, 0, 0);
        let mut roots = Vec::new();
        self.settle(site, zone, false, &mut roots);
        let mut search = Search { path: vec![(usize::MAX, Vec::new())], ..Search::default() };
        let is_live = self.offer(roots, &mut search) || self.explore(&mut search)?;
        for (site, zone) in search.nodes {
            remember(&mut self.fates(site).live, zone, |known, other| covers(other, known));
        }
        Ok(is_live)
    }

    fn fates(&mut self, site: SiteId) -> &mut Fates {
        &mut self.places[site.0 as usize].fates
    }

    fn settle(&self, site: SiteId, mut zone: Zone, beats: bool, out: &mut Vec<Successor>) {
        if self[site].wait(&mut zone) {
            let parts = self[site].widen(zone, Spare::Beating);
            out.extend(parts.map(|zone| Successor { site, zone, beats }));
        }
    }

    /// Gives the newest node its successors, and tells whether one is known to be live.
    fn offer(&mut self, successors: Vec<Successor>, search: &mut Search) -> bool {
        let is_live = successors.iter().any(|Successor { site, zone, .. }| {
            self[*site].rests() || self.fates(*site).live.iter().any(|live| covers(zone, live))
        });
        search.path.last_mut().expect("the path starts before the roots").1 = successors;
        is_live
    }

    fn explore(&mut self, search: &mut Search) -> Settled<bool> {
        let mut meter = self.plan.allowance.meter();
        while let Some((node, successors)) = search.path.last_mut() {
            let Some(next) = successors.pop() else {
                let node = *node;
                self.retreat(node, search);
                continue;
            };
            let found_dead = search.dead.get(&next.site).into_iter().flatten();
            if found_dead.chain(&self.fates(next.site).dead).any(|dead| covers(dead, &next.zone)) {
                continue;
            }
            let is_live = match search.find(&next) {
                Some(node) => search.merge(node, next.beats),
                None => {
                    let successors = self.successors(&next)?;
                    meter.add((successors.len() + 1) * super::size_of_zone(&next.zone))?;
                    self.advance(next, search);
                    self.offer(successors, search)
                }
            };
            if is_live {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those with a beat come last, to be tried first.
    fn successors(&mut self, from: &Successor) -> Settled<Vec<Successor>> {
        let due = Constraint::new(0, SPARE, Bound::weak(-self.beat()?));
        let mut successors = Vec::new();
        for (condition, beats) in [(&[][..], false), (&[due], true)] {
            let Some(zone) = narrowed(&from.zone, condition) else { continue };
            for mut arrival in self.arrivals(from.site, &zone, |_| true)? {
                if beats {
                    arrival.zone.assign(SPARE, 0, 0);
                }
                self.settle(arrival.site, arrival.zone, beats, &mut successors);
            }
        }
        Ok(successors)
    }

    fn advance(&self, Successor { site, zone, beats }: Successor, search: &mut Search) {
        let (first, debts) = (search.nodes.len(), self[site].debts.clone());
        search.components.push(Component { first, debts, beats: false, entered_by_beat: beats });
        search.open.entry(site).or_default().push(first);
        search.nodes.push((site, zone));
        search.path.push((first, Vec::new()));
    }

    /// Leaves a node that has no more successors. If it began a component, all of that is dead.
    fn retreat(&mut self, node: usize, search: &mut Search) {
        search.path.pop();
        if search.components.pop_if(|top| top.first == node).is_some() {
            for (site, zone) in search.nodes.drain(node..) {
                search.open.entry(site).or_default().pop();
                let found = search.dead.entry(site).or_default();
                found.retain(|old| !covers(&zone, old));
                found.push(zone.clone());
                remember(&mut self.fates(site).dead, zone, covers);
            }
        }
    }
}
