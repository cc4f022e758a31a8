//! A network compiled for exploration: its code, and its edges indexed by location and channel.

use std::ops::Range;

use foldhash::HashMap;
use tockwise_ir::{
    ChannelId, ClockConstraint, Conjunct, EdgeId, EdgeRef, Id, LocationId, Network, Place,
    Precedence, Process, ProcessId, SlotId, Sync, Test,
};
use tockwise_zone::Constraint;

use crate::Ranges;
use crate::clocks::{clock_number, require, sides};
use crate::code::{Assembler, Code, Register, Within};
use crate::interactions::{EdgesByEvent, Lead, Party};
use crate::layout::Layout;
use crate::stance::Stance;

/// A compiled network. Locations are numbered through all its processes.
#[derive(Debug)]
pub struct Program<'n> {
    pub(crate) code: Assembler<'n>,
    pub(crate) layout: Layout,
    pub(crate) locations: Vec<Location>,
    pub(crate) edges: Vec<Edge>,
    /// For each channel, the edges that may receive on it, by process and then falling rank.
    pub(crate) listeners: Vec<Vec<Listener>>,
    pub(crate) interactions: Vec<Vec<Party>>,
    /// The interactions without a required participant, which no location leads.
    pub(crate) open_interactions: Vec<u32>,
    /// The processes with an invariant or rate that has to be evaluated.
    pub(crate) watchers: Vec<u32>,
    /// The processes that can send on an urgent channel.
    pub(crate) urgent_senders: Vec<u32>,
    /// The patiences above 0 that some edge has, rising.
    pub(crate) patiences: Vec<u8>,
    pub(crate) prioritised: bool,
    pub(crate) has_precedence: bool,
    /// Whether what blocks a move never depends on clocks or priorities. Blocked moves are then not
    /// listed, and a move goes on through hidden states.
    pub(crate) settled: bool,
    /// Whether some sender may find a committed receiver.
    pub(crate) has_committed_receivers: bool,
    /// For each process, whether it has such an edge.
    pub(crate) sends_to_committed: Vec<bool>,
}

#[derive(Debug, Default)]
pub(crate) struct Location {
    pub(crate) stance: Stance,
    /// The whole invariant, if that only bounds known clocks from above by numbers.
    pub(crate) ceilings: Vec<Constraint>,
    /// The whole invariant otherwise.
    pub(crate) invariant: Option<Guard>,
    pub(crate) rates: Option<Code>,
    /// The internal and the sending edges without patience and with it, each by falling rank.
    pub(crate) active: Vec<Choice>,
    pub(crate) patient: Vec<Choice>,
    pub(crate) urgent_sends: Vec<u32>,
    /// The interactions to try while a process is here.
    pub(crate) leads: Vec<Lead>,
}

/// An edge that may begin a move, with what mostly rules it out without a look at the edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) first_test: Within,
    pub(crate) rank: i32,
    pub(crate) edge: u32,
}

/// A guard whose leading conjuncts, as far as they are simple, need no code.
#[derive(Debug, Default)]
pub(crate) struct Guard {
    pub(crate) tests: Vec<Within>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) rest: Option<Code>,
}

/// What an edge does to the locations.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The edge.
    pub edge: EdgeRef,
    /// The number of its source.
    pub source: u32,
    /// The number of its target.
    pub target: u32,
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) jump: Jump,
    pub(crate) location_register: Register,
    /// Whether its source is committed.
    pub(crate) committed: bool,
    pub(crate) change: Stance,
    pub(crate) precedence: Precedence,
    /// Whether it is internal or sends, and so is the first of its move.
    pub(crate) initiates: bool,
    pub(crate) guard: Guard,
    /// The channels that it may use; none for an edge without one.
    pub(crate) channels: Range<u32>,
    /// What picks among them, unless that is known.
    pub(crate) channel_code: Option<Code>,
    /// Whether it sends on a channel on which some committed location receives.
    pub(crate) may_meet_committed: bool,
    pub(crate) update: Option<Code>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    pub(crate) location_register: Register,
    pub(crate) source: u32,
    pub(crate) edge: u32,
}

impl<'n> Program<'n> {
    /// Compiles `network`. The `meta` slots for which `kept` is false stay out of the state.
    pub fn new(network: &'n Network, ranges: &Ranges, kept: impl Fn(SlotId) -> bool) -> Self {
        let code = Assembler::new(network, ranges, kept);
        let mut program = Self {
            layout: Layout::new(&code.image, network),
            code,
            locations: Vec::new(),
            edges: Vec::new(),
            listeners: vec![Vec::new(); network.channels.len()],
            interactions: Vec::new(),
            open_interactions: Vec::new(),
            watchers: Vec::new(),
            urgent_senders: Vec::new(),
            patiences: Vec::new(),
            prioritised: network.has_priorities(),
            has_precedence: network.has_precedence(),
            settled: network.clocks.is_empty()
                && network.interactions.is_empty()
                && !network.has_priorities(),
            has_committed_receivers: false,
            sends_to_committed: vec![false; network.processes.len()],
        };
        let mut by_event = HashMap::default();
        for (id, process) in network.processes() {
            program.add_process(id, process, &mut by_event);
        }
        program.add_interactions(&by_event);
        program.mark_senders_to_committed();
        program.patiences.sort_unstable();
        program.patiences.dedup();
        program
    }

    /// The network that was compiled.
    pub fn network(&self) -> &'n Network {
        self.code.network
    }

    /// The length of the key of a discrete state.
    pub fn key_words(&self) -> usize {
        self.layout.words
    }

    /// Whether a listed move can be blocked.
    pub fn lists_blocked_moves(&self) -> bool {
        self.prioritised || self.has_precedence && !self.settled
    }

    /// Whether a listed move can be blocked by one that is possible only after a delay.
    pub fn looks_ahead(&self) -> bool {
        !self.settled && self.edges.iter().any(|edge| edge.precedence.patience > 0)
    }

    /// The number of a location among those of all processes.
    pub fn location_number(&self, process: ProcessId, location: LocationId) -> u32 {
        self.code.location_number(process, location)
    }

    /// The invariant of a location, if that only bounds known clocks from above by numbers. Such
    /// invariants are left to the clock domain, which can keep their conjunction up to date.
    #[inline]
    pub fn ceilings(&self, location: u32) -> &[Constraint] {
        &self.locations[location as usize].ceilings
    }

    /// What the edge with this number in a [`Move`](crate::Move) does to the locations.
    #[inline]
    pub fn jump(&self, edge: u32) -> Jump {
        self.edges[edge as usize].jump
    }

    /// The number of edges.
    pub fn edge_count(&self) -> u32 {
        self.edges.len() as u32
    }

    /// The key of each initial discrete state, whether or not its invariants hold.
    pub fn initial_keys(&self) -> impl Iterator<Item = Vec<u32>> {
        let processes = &self.network().processes;
        let counts = processes.iter().map(|process| process.initial.len() as u64);
        (0..counts.fold(1, u64::saturating_mul)).map(|mut choice| {
            let mut registers = self.code.image.registers.clone();
            for (id, process) in self.network().processes() {
                let count = process.initial.len() as u64;
                let location = self.location_number(id, process.initial[(choice % count) as usize]);
                registers[self.code.location_register(id) as usize] = location as i32;
                choice /= count;
            }
            self.layout.pack(&registers)
        })
    }

    fn add_process(&mut self, id: ProcessId, process: &Process, by_event: &mut EdgesByEvent) {
        let first = self.locations.len();
        for location in &process.locations {
            let invariant = self.guard(&location.invariant);
            let fixed = invariant.tests.is_empty()
                && invariant.rest.is_none()
                && invariant.constraints.iter().all(|constraint| constraint.right == 0);
            let (ceilings, invariant) =
                if fixed { (invariant.constraints, None) } else { (Vec::new(), Some(invariant)) };
            let rates = self.code.rate_code(&location.rates);
            self.locations.push(Location {
                stance: Stance::of(location.urgency),
                ceilings,
                invariant,
                rates,
                ..Location::default()
            });
        }
        let mut by_rank: Vec<usize> = (0..process.edges.len()).collect();
        by_rank.sort_by_key(|&index| std::cmp::Reverse(process.edges[index].precedence.rank));
        for index in by_rank {
            self.add_edge(EdgeRef { process: id, edge: EdgeId::new(index) }, by_event);
        }
        let own = &self.locations[first..];
        if own.iter().any(|location| location.invariant.is_some() || location.rates.is_some()) {
            self.watchers.push(id.index() as u32);
        }
        if own.iter().any(|location| !location.urgent_sends.is_empty()) {
            self.urgent_senders.push(id.index() as u32);
        }
    }

    fn add_edge(&mut self, at: EdgeRef, by_event: &mut EdgesByEvent) {
        let (network, number) = (self.network(), self.edges.len() as u32);
        let edge = network.edge(at);
        let [source, target] =
            [edge.source, edge.target].map(|l| self.location_number(at.process, l));
        let location_register = self.code.location_register(at.process);
        let (channels, channel_code) = match &edge.sync {
            Sync::Send(place) | Sync::Receive(place) => self.channel(place),
            Sync::Internal | Sync::Event(_) => (0..0, None),
        };
        let guard = self.guard(&edge.guard);
        let location = &mut self.locations[source as usize];
        match edge.sync {
            Sync::Internal | Sync::Send(_) => {
                let first_test = guard.tests.first().copied().unwrap_or(Within::ALWAYS);
                let choice = Choice { first_test, rank: edge.precedence.rank, edge: number };
                if edge.precedence.patience == 0 {
                    location.active.push(choice);
                } else {
                    location.patient.push(choice);
                    self.patiences.push(edge.precedence.patience);
                }
                if !channels.is_empty() && network.channels[channels.start as usize].urgent {
                    location.urgent_sends.push(number);
                }
            }
            Sync::Receive(_) => channels.clone().for_each(|channel| {
                self.listeners[channel as usize].push(Listener {
                    location_register,
                    source,
                    edge: number,
                });
            }),
            Sync::Event(event) => {
                by_event.entry((at.process, event)).or_default().push((source, number))
            }
        }
        let [from, to] =
            [edge.source, edge.target].map(|l| network.processes[at.process].locations[l].urgency);
        let edge = Edge {
            jump: Jump { edge: at, source, target },
            location_register,
            committed: from.is_committed(),
            change: Stance::change(from, to),
            precedence: edge.precedence,
            initiates: matches!(edge.sync, Sync::Internal | Sync::Send(_)),
            guard,
            channels,
            channel_code,
            may_meet_committed: false,
            update: self.code.update_code(&edge.update),
        };
        self.edges.push(edge);
    }

    fn channel(&mut self, place: &Place<ChannelId>) -> (Range<u32>, Option<Code>) {
        let extent = place.extent().expect("the base of a channel is fixed");
        let code = place.as_fixed().is_none().then(|| self.code.address_code(place));
        (*extent.start() as u32..*extent.end() as u32 + 1, code)
    }

    fn guard(&mut self, conjuncts: &[Conjunct]) -> Guard {
        let mut guard = Guard::default();
        let simple = conjuncts.iter().take_while(|conjunct| match &conjunct.test {
            _ if conjunct.when.is_some() => false,
            Test::Data(test) => {
                self.code.simple_test(test, true).map(|test| guard.tests.push(test)).is_some()
            }
            Test::Clock(constraint) => {
                fixed_constraints(constraint).map(|fixed| guard.constraints.extend(fixed)).is_some()
            }
        });
        let simple = simple.count();
        guard.rest = self.code.guard_code(&conjuncts[simple..]);
        guard
    }

    fn mark_senders_to_committed(&mut self) {
        let is_committed = |listener: &Listener| self.edges[listener.edge as usize].committed;
        let heard: Vec<bool> =
            self.listeners.iter().map(|all| all.iter().any(is_committed)).collect();
        self.has_committed_receivers = heard.contains(&true);
        for edge in &mut self.edges {
            edge.may_meet_committed = edge.channels.clone().any(|channel| heard[channel as usize]);
            self.sends_to_committed[edge.jump.edge.process.index()] |= edge.may_meet_committed;
        }
    }
}

/// What `constraint` comes to, if it depends on no data and some valuation meets it.
fn fixed_constraints(constraint: &ClockConstraint) -> Option<Vec<Constraint>> {
    let clock = clock_number(constraint.clock.as_fixed()?);
    let minus =
        constraint.minus.as_ref().map_or(Some(0), |minus| minus.as_fixed().map(clock_number))?;
    let mut sides = sides(clock, minus, constraint.relation, constraint.bound.constant()?.into());
    let mut fixed = Vec::new();
    sides.all(|side| require(&mut fixed, side)).then_some(fixed)
}
