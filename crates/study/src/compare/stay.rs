//! Every state that a model can be in during one piece of a word.
//!
//! The spare clock shows the time since the piece began. Time passes only in states that show the
//! values of the piece. The others are passed through, or are where the next piece could begin.

use std::collections::BTreeMap;

use foldhash::HashMap;
use tockwise_ir::Verdict;

use super::window::{FOREVER, Window};
use crate::graph::{Graph, SPARE, Settled, Site, SiteId, Spare, Zone};
use crate::word::Valuation;

/// The most [work](Stay::work) for one piece.
const MOST_WORK: usize = 30_000_000;

/// A state at the start of a piece.
#[derive(Clone)]
pub(super) struct Entry {
    pub site: SiteId,
    pub zone: Zone,
    /// The node of the piece before that it comes from.
    origin: usize,
}

impl Entry {
    /// What comes before the first piece.
    pub fn start() -> Vec<Self> {
        vec![Self { site: SiteId::START, zone: Graph::origin(), origin: 0 }]
    }
}

pub(super) struct Node {
    pub site: SiteId,
    pub zone: Zone,
    /// A node of this piece and the number of its jump or, without that, a node of the piece before.
    pub parent: (usize, Option<u32>),
    is_covered: bool,
}

/// How far a piece is followed.
#[derive(Clone, Copy)]
pub(super) enum Outlook {
    /// As far as it goes. Cycles of hidden moves are followed for this long after the last new state.
    Open { horizon: i64 },
    /// For this long, and into no other piece than the `next`. Zones may be kept `exact`.
    Fixed { length: i64, next: Option<Valuation>, exact: bool },
}

pub(super) struct Stay {
    /// The values of the piece. Before the first there are none, and no time passes.
    pub valuation: Option<Valuation>,
    pub nodes: Vec<Node>,
    /// The nodes that show each valuation, none of which another includes.
    pub showing: BTreeMap<Valuation, Vec<usize>>,
    /// Nothing is missing up to this time.
    pub known: i64,
    /// The comparisons of zones that it took, where a new zone counts as a hundred.
    pub work: usize,
}

struct Closure {
    stay: Stay,
    outlook: Outlook,
    by_site: HashMap<SiteId, Vec<usize>>,
    /// The latest time at which a discrete state has been new.
    news: i64,
}

impl Stay {
    pub fn new(
        graph: &mut Graph,
        entries: Vec<Entry>,
        valuation: Option<Valuation>,
        outlook: Outlook,
    ) -> Settled<Self> {
        let stay = Self {
            valuation,
            nodes: Vec::new(),
            showing: BTreeMap::new(),
            known: FOREVER,
            work: 0,
        };
        let mut closure = Closure { stay, outlook, by_site: HashMap::default(), news: 0 };
        for Entry { site, zone, origin } in entries {
            closure.arrive(graph, site, zone, (origin, None));
        }
        closure.complete(graph)?;
        let mut stay = closure.stay;
        for (number, node) in stay.nodes.iter().enumerate().filter(|(_, node)| !node.is_covered) {
            if let Some(shown) = graph[node.site].valuation() {
                stay.showing.entry(shown).or_default().push(number);
            }
        }
        Ok(stay)
    }

    /// Whether time passes in `site` during this piece.
    pub fn waits_in(&self, site: &Site) -> bool {
        self.valuation.is_some() && site.valuation() == self.valuation
    }

    /// The nodes that show `valuation`, with their numbers.
    pub fn nodes_showing(&self, valuation: Valuation) -> impl Iterator<Item = (usize, &Node)> {
        self.showing.get(&valuation).into_iter().flatten().map(|&it| (it, &self.nodes[it]))
    }

    /// The states in which a piece with the values `next` begins, if this one has that `length`.
    pub fn entries(&self, graph: &Graph, next: Valuation, length: i64) -> Vec<Entry> {
        let entry = |(origin, node): (usize, &Node)| {
            let zone = Window::point(length).cut(&node.zone, SPARE)?;
            let mut zone = graph[node.site].with_time_left(&zone)?.into_owned();
            zone.assign(SPARE, 0, 0);
            Some(Entry { site: node.site, zone, origin })
        };
        self.nodes_showing(next).filter_map(entry).collect()
    }

    /// A node at which a piece of some length in `window` ends, and from which time can diverge.
    /// Unless `then` is this piece's own valuation, that has to be shown for a while first.
    pub fn live_end(
        &self,
        graph: &mut Graph,
        then: Valuation,
        window: Window,
    ) -> Settled<Option<usize>> {
        for (number, node) in self.nodes_showing(then) {
            let Some(zone) = window.cut(&node.zone, SPARE) else { continue };
            let is_live = match self.valuation == Some(then) {
                true => graph.is_live(node.site, &zone)?,
                false => graph.lasts(node.site, &zone)?,
            };
            if is_live {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}

impl Closure {
    fn complete(&mut self, graph: &mut Graph) -> Settled<()> {
        let (valuation, outlook) = (self.stay.valuation, self.outlook);
        let matters = |site: &Site| match outlook {
            Outlook::Fixed { next, .. } if site.dwells => {
                [valuation, next].contains(&site.valuation())
            }
            _ => true,
        };
        let mut number = 0;
        while let Some(node) = self.stay.nodes.get(number) {
            let site = &graph[node.site];
            if !node.is_covered && (!site.dwells || self.stay.waits_in(site)) {
                for arrival in graph.arrivals(node.site, &node.zone, matters)? {
                    self.arrive(graph, arrival.site, arrival.zone, (number, Some(arrival.via)));
                }
            }
            if number % 256 == 0 {
                graph.poll()?;
            }
            if self.stay.work > MOST_WORK {
                let reason = "too many states are consistent with one word";
                return Err(Verdict::Unknown(reason.to_owned()));
            }
            number += 1;
        }
        Ok(())
    }

    fn arrive(&mut self, graph: &Graph, id: SiteId, mut zone: Zone, parent: (usize, Option<u32>)) {
        let site = &graph[id];
        if self.stay.waits_in(site) && !site.wait(&mut zone) {
            return;
        }
        if let Outlook::Fixed { length, exact, .. } = self.outlook {
            if !zone.constrain_all(Window { first: 0, last: length }.constraints(SPARE)) {
                return;
            }
            if exact {
                return self.add(id, zone, parent);
            }
        }
        site.widen(zone, Spare::Measuring).for_each(|zone| self.add(id, zone, parent));
    }

    fn add(&mut self, site: SiteId, mut zone: Zone, parent: (usize, Option<u32>)) {
        if self.is_known(site, &zone) {
            return;
        }
        if let Outlook::Open { horizon } = self.outlook
            && tells_times_beyond(&zone, self.news + horizon)
            && self.comes_round_to(site, parent)
        {
            self.stay.known = self.stay.known.min(self.news + horizon);
            let early = Window { first: 0, last: self.stay.known }.constraints(SPARE);
            if !zone.constrain_all(early) || self.is_known(site, &zone) {
                return;
            }
        }
        let (nodes, known) = (&mut self.stay.nodes, self.by_site.entry(site).or_default());
        if known.is_empty() {
            self.news = self.news.max(-zone.bound(0, SPARE).value());
        }
        known.retain(|&old| {
            nodes[old].is_covered = zone.includes(&nodes[old].zone);
            !nodes[old].is_covered
        });
        known.push(nodes.len());
        nodes.push(Node { site, zone, parent, is_covered: false });
    }

    fn is_known(&mut self, site: SiteId, zone: &Zone) -> bool {
        let known = self.by_site.get(&site).map_or(&[][..], Vec::as_slice);
        self.stay.work += 100 + known.len();
        known.iter().any(|&old| self.stay.nodes[old].zone.includes(zone))
    }

    /// Whether the way that leads on from `parent` has been through `site` in this piece.
    fn comes_round_to(&self, site: SiteId, parent: (usize, Option<u32>)) -> bool {
        let node = |(number, via): (usize, Option<u32>)| via.map(|_| &self.stay.nodes[number]);
        std::iter::successors(node(parent), |it| node(it.parent)).any(|it| it.site == site)
    }
}

/// Zones of which this is false are finitely many.
fn tells_times_beyond(zone: &Zone, horizon: i64) -> bool {
    let mut timing = zone.constraints().filter(|it| it.left == SPARE || it.right == SPARE);
    timing.any(|it| it.bound.value().abs() > horizon)
}
