//! All that is decided before anything is named or printed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tockwise_ir::{
    ChannelId, ClockId, EdgeRef, Expr, Id, LocationId, Place, Predicate, ProcessId, Query, SlotId,
    Statement, Sync, Test,
};

use super::arrays::Arrays;
use super::automata::{Automata, is_hidden};
use super::joint::Joiner;
use super::moves::{Move, Part};
use super::precedence;
use super::rendezvous::Rendezvous;
use crate::flatten::{build, query_parts, walk};
use crate::{Refusable, Refusal};

/// The most operators and operands that surely fit into an `inline` of Spin's, which has 64 KiB.
const LONGEST_INLINE: usize = 1_000;

pub struct Plan<'a> {
    pub automata: &'a Automata,
    pub slots: Arrays<SlotId>,
    pub clocks: Arrays<ClockId>,
    pub channels: Arrays<ChannelId>,
    /// By array of channels: those that are Promela's own.
    pub rendezvous: BTreeMap<usize, Rendezvous>,
    /// All other moves, by where they begin.
    pub moves: BTreeMap<(ProcessId, LocationId), Vec<Move>>,
    /// Code that many updates have, by the slot that it sets first.
    pub inlines: BTreeMap<SlotId, Vec<Statement>>,
}

/// The places with indices, one of each shape.
#[derive(Default)]
struct Places<'a> {
    slots: Vec<&'a Place<SlotId>>,
    clocks: Vec<&'a Place<ClockId>>,
    channels: Vec<&'a Place<ChannelId>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        automata: &'a Automata,
        queries: &[Refusable<Query>],
        refreshes: &[Vec<Statement>],
    ) -> Refusable<Self> {
        let network = &automata.network;
        let mut queries: Vec<_> = queries.iter().flatten().cloned().collect();
        let places = Places::new(automata, &mut queries);
        let slots = network.slots.iter().map(|it| (it.name.as_str(), it.storage as u8));
        let clocks = network.clocks.iter().map(|it| (it.name.as_str(), ()));
        let channels = network.channels.iter().map(|it| (it.name.as_str(), ()));
        let mut plan = Self {
            automata,
            slots: Arrays::new(network, slots, &distinct(places.slots)),
            clocks: Arrays::new(network, clocks, &distinct(places.clocks)),
            channels: Arrays::new(network, channels, &distinct(places.channels)),
            rendezvous: BTreeMap::new(),
            moves: BTreeMap::new(),
            inlines: inlines(automata, refreshes),
        };
        plan.find_rendezvous();
        plan.find_moves()?;
        plan.rank()?;
        Ok(plan)
    }

    /// The array of the channel of `edge`.
    pub fn channel_of(&self, edge: EdgeRef) -> Option<usize> {
        match &self.automata.network.edge(edge).sync {
            Sync::Send(it) | Sync::Receive(it) => Some(self.channels.home(build::base(it)).0),
            Sync::Internal | Sync::Event(_) => None,
        }
    }

    /// A move that may be abandoned after its first step.
    pub fn doubtful(&self) -> Option<&Move> {
        self.moves.values().flatten().find(|it| it.doubts.is_some())
    }

    fn find_rendezvous(&mut self) {
        let mut users = BTreeMap::<usize, Vec<EdgeRef>>::new();
        for edge in self.automata.edges() {
            self.channel_of(edge)
                .into_iter()
                .for_each(|it| users.entry(it).or_default().push(edge));
        }
        let plain =
            |(array, edges): (_, Vec<_>)| Some((array, Rendezvous::new(self.automata, &edges)?));
        self.rendezvous = users.into_iter().filter_map(plain).collect();
    }

    fn find_moves(&mut self) -> Refusable<()> {
        let (network, mut joiner) = (&self.automata.network, Joiner::new(self.automata));
        for edge in self.automata.edges() {
            if self.channel_of(edge).is_none_or(|array| !self.rendezvous.contains_key(&array)) {
                joiner.lead(edge)?;
            }
        }
        network.interactions.iter().try_for_each(|it| joiner.interaction(it))?;
        for option in joiner.moves {
            self.refuse_shared_control(&option)?;
            let start = (option.lead.process, network.edge(option.lead).source);
            self.moves.entry(start).or_default().push(option);
        }
        Ok(())
    }

    /// Only one process can be in control, and that one leads the next move.
    fn refuse_shared_control(&self, option: &Move) -> Refusable<()> {
        let automata = self.automata;
        let mut holders = 0;
        for part in &option.parts {
            for (_, edge) in part.cases(automata) {
                holders += usize::from(is_hidden(automata.target(edge)))
                    << u8::from(matches!(part, Part::Open(..)));
                if holders > 1 || edge != option.lead && is_hidden(automata.source(edge)) {
                    let span = automata.network.edge(edge).span;
                    return Err(Refusal::new("two processes that are both in control", span));
                }
            }
        }
        Ok(())
    }

    fn rank(&mut self) -> Refusable<()> {
        let (automata, network) = (self.automata, &self.automata.network);
        if !network.has_precedence() {
            return Ok(());
        }
        let waits = automata.edges().any(|edge| network.edge(edge).precedence.patience > 0);
        if let Some(doubtful) = self.doubtful().filter(|_| waits) {
            let span = network.edge(doubtful.lead).span;
            return Err(Refusal::new("`timeout` together with so involved a move", span));
        }
        let receives = |&edge: &EdgeRef| matches!(network.edge(edge).sync, Sync::Receive(_));
        let listening: BTreeSet<_> = automata
            .edges()
            .filter(receives)
            .map(|it| (it.process, network.edge(it).source))
            .collect();
        let mut all = self.moves.iter_mut();
        all.try_for_each(|(at, options)| {
            precedence::rank(automata, options, listening.contains(at))
        })
    }
}

impl<'a> Places<'a> {
    fn new(automata: &'a Automata, queries: &'a mut [Query]) -> Self {
        let mut places = Self::default();
        for process in &automata.network.processes {
            let invariants = process.locations.iter().flat_map(|it| &it.invariant);
            for conjunct in invariants.chain(process.edges.iter().flat_map(|it| &it.guard)) {
                walk::parts(conjunct).into_iter().for_each(|part| places.expr(part));
                if let Test::Clock(constraint) = &conjunct.test {
                    places.clocks.extend(walk::clocks(constraint));
                }
            }
            for edge in &process.edges {
                walk::expressions(&edge.update).for_each(|expr| places.expr(expr));
                let stores = walk::statements(&edge.update).into_iter().filter_map(build::as_store);
                places.slots.extend(stores.map(|store| &store.target));
                places.clocks.extend(walk::clock_writes(&edge.update).map(|set| &set.clock));
                if let Sync::Send(channel) | Sync::Receive(channel) = &edge.sync {
                    walk::indices(channel).for_each(|index| places.expr(index));
                    places.channels.push(channel);
                }
            }
        }
        for (predicates, exprs) in queries.iter_mut().map(query_parts) {
            predicates.into_iter().for_each(|predicate| places.predicate(predicate));
            exprs.into_iter().for_each(|expr| places.expr(expr));
        }
        places
    }

    fn expr(&mut self, expr: &'a Expr) {
        walk::each(expr, &mut |part| {
            if let Expr::Load(place) = part {
                self.slots.push(place);
            }
        });
    }

    fn predicate(&mut self, predicate: &'a Predicate) {
        match predicate {
            Predicate::Data(expr) => self.expr(expr),
            Predicate::Clock(it) => {
                walk::clocks(it)
                    .flat_map(walk::indices)
                    .chain([&it.bound])
                    .for_each(|it| self.expr(it));
            }
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.predicate(inner),
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter().for_each(|it| self.predicate(it))
            }
        }
    }
}

fn inlines(automata: &Automata, refreshes: &[Vec<Statement>]) -> BTreeMap<SlotId, Vec<Statement>> {
    let fits = |code: &&Vec<_>| {
        automata.is_timed()
            || walk::expressions(code).map(walk::size).sum::<usize>() <= LONGEST_INLINE
    };
    // The updates have been rebuilt too, which may have folded something.
    let rebuilt = refreshes
        .iter()
        .filter(fits)
        .map(|it| walk::map_statements(it, &mut |it| walk::substitute(it, &mut |leaf| leaf)));
    rebuilt
        .filter_map(|code| Some((build::base(&build::as_store(code.first()?)?.target), code)))
        .collect()
}

fn distinct<I: Id>(mut places: Vec<&Place<I>>) -> Vec<&Place<I>> {
    let mut seen = HashSet::new();
    places.retain(|place| {
        let shape = Vec::from_iter(place.indices.iter().map(|it| (it.range, it.stride)));
        !shape.is_empty() && seen.insert((build::base(place), shape))
    });
    places
}
