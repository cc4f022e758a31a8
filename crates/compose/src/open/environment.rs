//! One process that stands for all the absent ones.
//!
//! It is idle or *busy*, and can change between the two at any moment. Only while busy does it
//! write tracked cells and offer synchronisations. So an open synchronisation is never urgent and
//! never compulsory; and since being busy is being committed, it meets the committed rule.

use std::collections::BTreeMap;

use tockwise_ir::{
    Assignment, Attendance, Channel, ChannelId, ChannelKind, Edge, Event, EventId, Expr, Id,
    Location, LocationId, Network, Participant, Place, Process, ProcessId, SetClock, Span,
    Statement, Sync, Urgency, Yield,
};

use super::foreign::{Foreign, Subset};
use super::kept::Kept;
use super::survey::{Cell, Survey, sends};

pub(super) struct Environment {
    /// Each with the absent processes that it stands for.
    edges: Vec<(Edge, Subset)>,
}

const IDLE: usize = 0;
const BUSY: usize = 1;

impl Environment {
    pub fn new(survey: &Survey, kept: &Kept, foreign: &Foreign) -> Self {
        let mut this = Self { edges: Vec::new() };
        this.add_writes(survey, kept, foreign);
        this.add_offers(survey, kept);
        this
    }

    fn add(&mut self, [from, to]: [usize; 2], sync: Sync, processes: Subset) -> &mut Edge {
        let edge = Edge::new(LocationId::new(from), LocationId::new(to), Span::default());
        &mut self.edges.push_mut((Edge { sync, ..edge }, processes)).0
    }

    fn add_writes(&mut self, survey: &Survey, kept: &Kept, foreign: &Foreign) {
        let tracked = foreign.tracked.iter().filter(|(cell, _)| !kept.unknown.contains_key(cell));
        for (&cell, stores) in tracked {
            for (&value, writers) in stores {
                let update = vec![store(survey.cell(cell), Expr::Const(value))];
                self.add([BUSY, BUSY], Sync::Internal, writers.clone()).update = update;
            }
        }
    }

    fn add_offers(&mut self, survey: &Survey, kept: &Kept) {
        let network = survey.network;
        let mut offers: BTreeMap<(usize, bool), Subset> = BTreeMap::new();
        for (&at, partners) in &kept.partners {
            let own = network.edge(at).channels();
            for &partner in partners.iter().filter(|it| !kept.edges.contains_key(it)) {
                let edge = network.edge(partner);
                // A broadcast goes ahead without a receiver, unless it needs a committed one.
                let source = &network.processes[partner.process].locations[edge.source];
                if sends(edge) || !survey.is_broadcast(edge) || source.urgency.is_committed() {
                    for channel in edge.channels().filter(|it| own.contains(it)) {
                        offers.entry((channel, sends(edge))).or_default().insert(partner.process);
                    }
                }
            }
        }
        for ((channel, sending), processes) in offers {
            let role = if sending { Sync::Send } else { Sync::Receive };
            self.add([BUSY, IDLE], role(Place::fixed(ChannelId::new(channel))), processes);
        }
    }

    /// Becomes the last process of `network`. Gives what each of its edges stands for.
    pub fn join(mut self, network: &mut Network, kept: &Subset) -> Vec<Subset> {
        self.take_part_in_interactions(network, kept);
        if !self.edges.is_empty() {
            self.add([IDLE, BUSY], Sync::Internal, Subset::new());
            self.add([BUSY, IDLE], Sync::Internal, Subset::new());
            let wake = let_committed_processes_wake(network, kept);
            self.add([IDLE, BUSY], Sync::Send(wake), Subset::new());
        }
        let location = |(name, urgency): (&str, Urgency)| Location {
            name: name.to_owned(),
            invariant: Vec::new(),
            rates: Vec::new(),
            urgency,
            assertion: None,
            span: Span::default(),
        };
        let (edges, processes) = self.edges.into_iter().unzip();
        network.processes.push(Process {
            name: "(environment)".to_owned(),
            locations: [("idle", Urgency::Normal), ("busy", Urgency::Committed)]
                .map(location)
                .into(),
            initial: vec![LocationId::new(IDLE)],
            edges,
            priority: 0,
            must_leave: Vec::new(),
            span: Span::default(),
        });
        processes
    }

    fn take_part_in_interactions(&mut self, network: &mut Network, kept: &Subset) {
        let process = ProcessId::new(network.processes.len());
        let is_kept = |it: &Participant| kept.contains(&it.process);
        network.interactions.retain(|it| it.participants.iter().any(is_kept));
        for interaction in &mut network.interactions {
            let absent = interaction.participants.extract_if(.., |it| !is_kept(it));
            let absent = Subset::from_iter(absent.map(|it| it.process));
            if !absent.is_empty() {
                let event = EventId::new(network.events.len());
                network.events.push(Event { name: "(open)".to_owned() });
                let attendance = Attendance::Required;
                interaction.participants.push(Participant { process, event, attendance });
                self.add([BUSY, IDLE], Sync::Event(event), absent);
            }
        }
    }
}

/// Adds a channel on which each committed location receives without effect. The loop is on the
/// receiving side so that no rank of its process blocks it.
fn let_committed_processes_wake(network: &mut Network, kept: &Subset) -> Place<ChannelId> {
    let wake = Place::fixed(ChannelId::new(network.channels.len()));
    let name = "(wake)".to_owned();
    network.channels.push(Channel { name, kind: ChannelKind::Binary, urgent: false, priority: 0 });
    for &id in kept {
        let process = &mut network.processes[id];
        for (index, location) in process.locations.iter().enumerate() {
            if location.urgency.is_committed() {
                let stay = Edge::new(LocationId::new(index), LocationId::new(index), location.span);
                process.edges.push(Edge { sync: Sync::Receive(wake.clone()), ..stay });
            }
        }
    }
    wake
}

fn store(cell: Cell, value: Expr) -> Statement {
    let span = Span::default();
    match cell {
        Cell::Slot(slot) => {
            let (target, yields) = (Place::fixed(slot), Yield::New);
            let assignment = Assignment { target, op: None, value, yields, span };
            Statement::Eval(Expr::Assign(Box::new(assignment)))
        }
        Cell::Clock(clock) => {
            let clock = Place::fixed(clock);
            Statement::SetClock(Box::new(SetClock { clock, from: None, value, span }))
        }
        Cell::Location(_) => unreachable!("the location of an absent process is never tracked"),
    }
}
