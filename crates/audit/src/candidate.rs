//! Enabled edges, and the candidates that they make up.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use tockwise_ir::{
    Attendance, ChannelId, ChannelKind, Edge, EdgeRef, Fault, Id, Interaction, Network,
    Participant, ProcessId, State, Sync,
};

use crate::eval::{Evaluator, Stop, settle};
use crate::{Interpreter, Limit};

/// An enabled edge.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub at: EdgeRef,
    /// The numbers of the channels on which it is enabled: several only with a fault.
    pub channels: Option<RangeInclusive<usize>>,
    /// The invalid evaluation in its guard or channel.
    pub fault: Option<Fault>,
}

/// The candidates that take one offer from each of `choices`. They have the same first edge,
/// processes and channel, so all but their updates is judged once, however many they are.
pub(crate) struct Family<'o> {
    pub channel: Option<ChannelId>,
    pub choices: Vec<Vec<&'o Offer>>,
}

impl<'o> Family<'o> {
    fn alone(offer: &'o Offer, channel: Option<ChannelId>) -> Self {
        Self { channel, choices: vec![vec![offer]] }
    }

    fn processes(&self) -> impl Iterator<Item = ProcessId> {
        self.choices.iter().map(|offers| offers[0].at.process)
    }

    /// The first edge of each of its candidates.
    pub fn leader(&self) -> EdgeRef {
        self.choices[0][0].at
    }

    pub fn patience(&self, network: &Network) -> u8 {
        network.edge(self.leader()).precedence.patience
    }

    /// Its candidate with exactly these edges.
    pub fn member(&self, edges: &[EdgeRef]) -> Option<Vec<&'o Offer>> {
        if edges.len() != self.choices.len() {
            return None;
        }
        let pairs = self.choices.iter().zip(edges);
        pairs.map(|(offers, &at)| offers.iter().copied().find(|offer| offer.at == at)).collect()
    }

    pub fn priority(&self, network: &Network) -> Priority {
        let of_channel = |channel: ChannelId| network.channels[channel].priority;
        Priority {
            channel: self.channel.map_or(network.default_priority, of_channel),
            process: self.processes().map(|process| network.processes[process].priority).max(),
        }
    }
}

/// Compared field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Priority {
    channel: i32,
    process: Option<i32>,
}

impl Priority {
    pub fn top(network: &Network) -> Self {
        let channels = network.channels.iter().map(|channel| channel.priority);
        Self {
            channel: channels.fold(network.default_priority, i32::max),
            process: network.processes.iter().map(|process| process.priority).max(),
        }
    }
}

/// The numbers of the channels that an edge may use.
pub(crate) fn extent(edge: &Edge) -> Option<RangeInclusive<usize>> {
    match &edge.sync {
        Sync::Send(channel) | Sync::Receive(channel) => channel.extent(),
        Sync::Internal | Sync::Event(_) => None,
    }
}

/// Whether `edge` may receive on one of `channels`.
pub(crate) fn may_receive(edge: &Edge, channels: &RangeInclusive<usize>) -> bool {
    matches!(edge.sync, Sync::Receive(_))
        && extent(edge)
            .is_some_and(|own| own.start() <= channels.end() && channels.start() <= own.end())
}

impl Interpreter<'_> {
    /// The enabled ones among `edges`, which leave current locations and come in process order.
    pub(crate) fn offers(
        &self,
        evaluator: &mut Evaluator,
        edges: impl Iterator<Item = EdgeRef>,
    ) -> Result<Vec<Offer>, Limit> {
        let mut offers = Vec::new();
        for at in edges {
            match settle(self.offer(evaluator.afresh(), at))? {
                Ok(offer) => offers.extend(offer),
                Err(fault) => offers.push(Offer {
                    at,
                    channels: extent(self.network.edge(at)),
                    fault: Some(fault),
                }),
            }
        }
        Ok(offers)
    }

    fn offer(&self, evaluator: &mut Evaluator, at: EdgeRef) -> Result<Option<Offer>, Stop> {
        let edge = self.network.edge(at);
        if evaluator.first_false(&edge.guard)?.is_some() {
            return Ok(None);
        }
        let channel = match &edge.sync {
            Sync::Send(place) | Sync::Receive(place) => Some(evaluator.place(place)?.index()),
            Sync::Internal | Sync::Event(_) => None,
        };
        let channels = channel.map(|channel| channel..=channel);
        Ok(Some(Offer { at, channels, fault: None }))
    }

    /// The candidates that `offers` make up, before the committed rule.
    pub(crate) fn families<'o>(&self, state: &State, offers: &'o [Offer]) -> Vec<Family<'o>> {
        let sync = |offer: &Offer| &self.network.edge(offer.at).sync;
        let mut receivers = BTreeMap::<usize, Vec<&Offer>>::new();
        for offer in offers.iter().filter(|offer| matches!(sync(offer), Sync::Receive(_))) {
            for channel in offer.channels.clone().into_iter().flatten() {
                receivers.entry(channel).or_default().push(offer);
            }
        }
        let mut families = Vec::new();
        for offer in offers {
            match (sync(offer), &offer.channels) {
                (Sync::Internal, _) => families.push(Family::alone(offer, None)),
                (Sync::Send(_), Some(channels)) => {
                    if offer.fault.is_some() {
                        families
                            .push(Family::alone(offer, Some(ChannelId::new(*channels.start()))));
                    }
                    for channel in channels.clone() {
                        let receivers = receivers.get(&channel).map_or(&[][..], Vec::as_slice);
                        families.extend(self.send(offer, ChannelId::new(channel), receivers));
                    }
                }
                _ => {}
            }
        }
        if offers.iter().any(|offer| matches!(sync(offer), Sync::Event(_))) {
            let interactions = self.network.interactions.iter();
            let ready = interactions.filter_map(|each| self.interact(state, each, offers).ok());
            for choices in ready {
                let Some((leaders, others)) = choices.split_first() else { continue };
                families.extend(leaders.iter().map(|&leader| Family {
                    channel: None,
                    choices: [&[vec![leader]], others].concat(),
                }));
            }
        }
        families
    }

    fn send<'o>(
        &self,
        sender: &'o Offer,
        channel: ChannelId,
        receivers: &[&'o Offer],
    ) -> Vec<Family<'o>> {
        let others = receivers
            .chunk_by(|a, b| a.at.process == b.at.process)
            .filter(|offers| offers[0].at.process != sender.at.process)
            .map(<[_]>::to_vec);
        let family = |choices| Family { channel: Some(channel), choices };
        match self.network.channels[channel].kind {
            ChannelKind::Binary => others.map(|other| family(vec![vec![sender], other])).collect(),
            ChannelKind::Broadcast => {
                vec![family([vec![sender]].into_iter().chain(others).collect())]
            }
        }
    }

    /// The choices of those who attend, or the first of them that has no enabled edge.
    pub(crate) fn interact<'o>(
        &self,
        state: &State,
        interaction: &Interaction,
        offers: &'o [Offer],
    ) -> Result<Vec<Vec<&'o Offer>>, ProcessId> {
        let mut choices = Vec::new();
        for &Participant { process, event, attendance } in &interaction.participants {
            let carries = |at: EdgeRef| self.network.edge(at).sync == Sync::Event(event);
            if attendance == Attendance::IfPresent && !self.edges_of(state, process).any(carries) {
                continue;
            }
            let own = offers[offers.partition_point(|offer| offer.at.process < process)..]
                .iter()
                .take_while(|offer| offer.at.process == process);
            let enabled: Vec<_> = own.filter(|offer| carries(offer.at)).collect();
            if enabled.is_empty() {
                return Err(process);
            }
            choices.push(enabled);
        }
        Ok(choices)
    }

    /// A committed process, if there is one and `family` does not meet the committed rule.
    pub(crate) fn passed_over(&self, state: &State, family: &Family) -> Option<ProcessId> {
        let is_committed = |process| self.location(state, process).urgency.is_committed();
        if family.processes().any(is_committed) {
            return None;
        }
        let mut committed = self.processes().filter(|&process| is_committed(process));
        if let [only] = &family.choices[..]
            && let Offer { fault: Some(_), channels: Some(channels), .. } = only[0]
        {
            let mut waiting = self.edges(state).filter(|at| is_committed(at.process));
            if waiting.any(|at| may_receive(self.network.edge(at), channels)) {
                return None;
            }
        }
        committed.next()
    }
}
