//! What merging means for the processes that a process synchronises with.

use std::collections::BTreeSet;

use tockwise_ir::{
    Attendance, Channel, ChannelKind, Edge, EventId, Id, Network, Process, ProcessId, Sync, Urgency,
};

pub struct Partners<'a> {
    network: &'a Network,
    channels: Vec<Ends>,
    /// The parts in interactions that are played only by a process that is ready.
    optional: BTreeSet<(ProcessId, EventId)>,
    /// Whether any offer to synchronise can take something away.
    offers_matter: bool,
    /// Whether it matters to some process that an interaction is not ready.
    awaited_events: bool,
    /// The processes that have a committed or transient location.
    committing: Vec<ProcessId>,
    /// Whether two processes can be committed at once.
    joint_commitment: bool,
}

/// The two sides of a channel.
#[derive(Clone, Copy, Default)]
struct Ends {
    senders: Side,
    receivers: Side,
}

/// What is true of some edge on one side of a channel.
#[derive(Clone, Copy, Default)]
struct Side {
    /// It matters to its process that no partner is ready.
    minds_partners: bool,
    /// It leads to a committed or transient location.
    commits: bool,
}

impl<'a> Partners<'a> {
    /// `fair` tells whether a process without a ready partner is thereby excused from moving.
    pub fn new(network: &'a Network, fair: bool) -> Self {
        let parts = network.interactions.iter().flat_map(|it| &it.participants);
        let optional = parts.filter(|part| part.attendance == Attendance::IfPresent);
        let commits =
            |process: &Process| process.locations.iter().any(|it| it.urgency.is_committed());
        let mut this = Self {
            network,
            channels: vec![Ends::default(); network.channels.len()],
            optional: optional.map(|part| (part.process, part.event)).collect(),
            offers_matter: fair,
            awaited_events: false,
            committing: network.processes().filter(|it| commits(it.1)).map(|it| it.0).collect(),
            joint_commitment: false,
        };
        network.processes.iter().for_each(|process| this.survey(process));
        let starts_committed = |process: &&Process| {
            process.initial.iter().any(|&it| process.locations[it].urgency.is_committed())
        };
        this.joint_commitment |= network.processes.iter().filter(starts_committed).count() > 1
            || this.channels.iter().zip(&network.channels).any(|(ends, channel)| {
                ends.receivers.commits
                    && (ends.senders.commits || channel.kind == ChannelKind::Broadcast)
            });
        this
    }

    fn survey(&mut self, process: &Process) {
        let mut lowest_rank = vec![i32::MAX; process.locations.len()];
        for edge in &process.edges {
            let lowest = &mut lowest_rank[edge.source.index()];
            *lowest = edge.precedence.rank.min(*lowest);
        }
        for edge in &process.edges {
            let source = process.locations[edge.source].urgency;
            let commits = process.locations[edge.target].urgency.is_committed();
            let outranks = edge.precedence.rank > lowest_rank[edge.source.index()];
            // Without a partner, a committed process can end in a deadlock that queries see.
            let waits = source == Urgency::Committed;
            // A merged step keeps a patient move waiting anyway, unless somebody is committed.
            self.offers_matter |= edge.precedence.patience > 0
                && (source.is_committed() || edge.sync != Sync::Internal);
            match edge.sync {
                Sync::Internal => {}
                Sync::Event(_) => {
                    self.awaited_events |= waits || outranks;
                    self.joint_commitment |= commits;
                }
                Sync::Send(_) | Sync::Receive(_) => {
                    let sends = matches!(edge.sync, Sync::Send(_));
                    for channel in edge.channels() {
                        let ends = &mut self.channels[channel];
                        let side = if sends { &mut ends.senders } else { &mut ends.receivers };
                        side.minds_partners |= waits || sends && outranks;
                        side.commits |= commits;
                    }
                }
            }
        }
    }

    /// Whether the others lose no move, delay, deadlock or excuse if `edge` is on offer earlier.
    pub fn can_offer_early(&self, process: ProcessId, edge: &Edge) -> bool {
        match edge.sync {
            Sync::Internal => true,
            _ if self.offers_matter => false,
            Sync::Event(event) => {
                !(self.awaited_events || self.optional.contains(&(process, event)))
            }
            Sync::Send(_) | Sync::Receive(_) => self.partners(edge).all(|(channel, partners)| {
                let must_join =
                    channel.kind == ChannelKind::Broadcast && matches!(edge.sync, Sync::Receive(_));
                !(channel.urgent || must_join || partners.minds_partners)
            }),
        }
    }

    /// Whether a move with `edge` leaves nobody else committed, and moves at most one other.
    pub fn can_go_on_after(&self, process: ProcessId, edge: &Edge) -> bool {
        let source = self.network.processes[process].locations[edge.source].urgency;
        // A bystander can be committed only if somebody who moves is committed too.
        let no_bystander = !self.joint_commitment
            || self.committing.iter().all(|&it| it == process)
            || edge.sync == Sync::Internal && !source.is_committed();
        no_bystander
            && !matches!(edge.sync, Sync::Event(_))
            && self
                .partners(edge)
                .all(|(channel, partners)| channel.kind == ChannelKind::Binary && !partners.commits)
    }

    /// Each channel that `edge` can use, with its other side.
    fn partners(&self, edge: &Edge) -> impl Iterator<Item = (&Channel, Side)> {
        let sends = matches!(edge.sync, Sync::Send(_));
        edge.channels().map(move |index| {
            let Ends { senders, receivers } = self.channels[index];
            (&self.network.channels[index], if sends { receivers } else { senders })
        })
    }
}
