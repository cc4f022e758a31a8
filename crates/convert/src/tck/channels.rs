//! Channels as events and `sync` lines, in which the sender comes first.

use std::collections::{BTreeMap, BTreeSet};

use tockwise_ir::{
    Attendance, ChannelId, ChannelKind, Edge, EventId, Expr, FaultKind, Guard, Id, LocationId,
    Network, Participant, Place, Process, ProcessId, Statement, Sync,
};

use super::draft::{self, Draft, required};
use super::guards;
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, TRUE, all, any, conditional, conjunct};
use crate::{Locate, Refusable};

/// Gives each channel that an index can select an edge of its own.
pub fn fix_indices(network: &mut Network) {
    for process in &mut network.processes {
        for edge in std::mem::take(&mut process.edges) {
            let (Sync::Send(place) | Sync::Receive(place)) = &edge.sync else {
                process.edges.push(edge);
                continue;
            };
            let bounds = guards::knowing(&edge.guard, &network.slots);
            let (misses, sends) = (bounds.misses(place), matches!(edge.sync, Sync::Send(_)));
            let and = |tests: &[Expr]| -> Guard {
                let tests = tests.iter().filter(|&test| *test != TRUE).cloned();
                edge.guard.iter().cloned().chain(tests.map(conjunct)).collect()
            };
            // A sender whose guard or channel is invalid needs no partner to make that a fault.
            if sends && (misses != FALSE || guards::may_fault(&edge.guard, &network.slots)) {
                let update = vec![Statement::Fail(FaultKind::NoResult, edge.span)];
                let guard = and(std::slice::from_ref(&misses));
                process.edges.push(Edge { guard, sync: Sync::Internal, update, ..edge.clone() });
            }
            let outside = any(place.indices.iter().map(|it| bounds.outside(&it.value, it.range)));
            let valid = conditional(outside, build::fault(FaultKind::NoResult, edge.span), TRUE);
            for (test, channel) in build::cases(place) {
                if misses != FALSE || bounds.decide(&test) != Some(false) {
                    let sync =
                        if sends { Sync::Send } else { Sync::Receive }(Place::fixed(channel));
                    process.edges.push(Edge {
                        guard: and(&[valid.clone(), test]),
                        sync,
                        ..edge.clone()
                    });
                }
            }
        }
    }
}

/// The edges of each process that send on one channel, and those that receive.
#[derive(Default)]
struct Users {
    senders: BTreeMap<ProcessId, Vec<Edge>>,
    receivers: BTreeMap<ProcessId, Vec<Edge>>,
}

fn users(network: &Network) -> BTreeMap<ChannelId, Users> {
    let mut users = BTreeMap::<_, Users>::new();
    for (id, process) in network.processes() {
        for edge in &process.edges {
            let side = match &edge.sync {
                Sync::Send(place) => &mut users.entry(build::base(place)).or_default().senders,
                Sync::Receive(place) => &mut users.entry(build::base(place)).or_default().receivers,
                _ => continue,
            };
            side.entry(id).or_default().push(edge.clone());
        }
    }
    users
}

/// The test that some urgent channel can be used. It never faults.
pub fn urgency(network: &Network) -> Expr {
    let bounds = Bounds::new(&network.slots);
    let is_ready = |(&process, edges): (&ProcessId, &Vec<Edge>)| {
        any(edges.iter().map(|edge| {
            let test = all(guards::data(&edge.guard).cloned());
            all([Expr::At(process, edge.source), any([bounds.faults(&test), test])])
        }))
    };
    let mut cases = Vec::new();
    for (channel, Users { senders, receivers }) in users(network) {
        let channel = &network.channels[channel];
        for sender in senders.iter().filter(|_| channel.urgent) {
            let partner = match channel.kind {
                ChannelKind::Binary => {
                    any(receivers.iter().filter(|it| it.0 != sender.0).map(is_ready))
                }
                ChannelKind::Broadcast => TRUE,
            };
            cases.extend((partner != FALSE).then(|| all([is_ready(sender), partner])));
        }
    }
    any(cases)
}

/// Gives every edge an event. One that can never have a partner is left out.
pub fn to_syncs(draft: &mut Draft) -> Refusable<()> {
    let users = users(&draft.network);
    let named = draft.network.events.iter().enumerate();
    let named: BTreeMap<_, _> = named.map(|(id, it)| (it.name.clone(), EventId::new(id))).collect();
    let tau = named.get("tau").copied().unwrap_or_else(|| draft.add_event("tau"));
    for process in &mut draft.network.processes {
        process.edges.retain(|edge| matches!(edge.sync, Sync::Internal | Sync::Event(_)));
        for edge in process.edges.iter_mut().filter(|edge| edge.sync == Sync::Internal) {
            let own = edge.note.take_if(|note| named.contains_key(note));
            edge.sync = Sync::Event(own.map_or(tau, |name| named[&name]));
        }
    }
    let processes = draft.network.processes.clone();
    for (channel, users) in users {
        let (name, kind) =
            (&draft.network.channels[channel].name, draft.network.channels[channel].kind);
        let (name, events, written) = (name.clone(), BTreeMap::new(), BTreeSet::new());
        let mut lines = Lines { draft, processes: &processes, name, events, written };
        match kind {
            ChannelKind::Binary => lines.binary(&users),
            ChannelKind::Broadcast => lines.broadcast(&users)?,
        }
    }
    for process in &mut draft.network.processes {
        process.edges.sort_by_key(|edge| edge.source);
    }
    Ok(())
}

/// The `sync` lines of one channel.
struct Lines<'d> {
    draft: &'d mut Draft,
    /// For their locations.
    processes: &'d [Process],
    name: String,
    events: BTreeMap<&'static str, EventId>,
    written: BTreeSet<(ProcessId, EventId)>,
}

/// How one process hears a broadcast.
struct Listener<'u> {
    process: ProcessId,
    edges: &'u [Edge],
    /// Loops for when none of `edges` is enabled. Without guards it needs none: it joins weakly.
    misses: Option<Vec<Edge>>,
}

impl Lines<'_> {
    /// `process` in a `role`, which it plays with `edges`.
    fn part<'e>(
        &mut self,
        process: ProcessId,
        role: &'static str,
        edges: impl IntoIterator<Item = &'e Edge>,
    ) -> Participant {
        let add = || self.draft.add_event(format!("{}.{role}", self.name));
        let event = *self.events.entry(role).or_insert_with(add);
        if self.written.insert((process, event)) {
            let edges = edges.into_iter().map(|it| Edge { sync: Sync::Event(event), ..it.clone() });
            self.draft.network.processes[process].edges.extend(edges);
        }
        required(process, event)
    }

    fn binary(&mut self, Users { senders, receivers }: &Users) {
        for (&sender, sends) in senders {
            for (&receiver, receives) in receivers.iter().filter(|it| *it.0 != sender) {
                let pair =
                    vec![self.part(sender, "send", sends), self.part(receiver, "recv", receives)];
                self.draft.add_sync(pair);
            }
        }
    }

    /// TChecker lets any move go ahead that has a committed process in it, even one that only
    /// misses the broadcast. So such a process may miss it only on a line whose *leader* really
    /// moves from a committed location.
    fn broadcast(&mut self, Users { senders, receivers }: &Users) -> Refusable<()> {
        let processes = self.processes;
        let is_committed = |process: ProcessId, edge: &Edge| {
            processes[process.index()].locations[edge.source].urgency.is_committed()
        };
        let mut listeners = Vec::new();
        for (&process, edges) in receivers {
            let is_guarded = edges.iter().any(|edge| !edge.guard.is_empty());
            let misses =
                is_guarded.then(|| misses(&processes[process.index()], edges, &self.draft.network));
            listeners.push(Listener { process, edges, misses: misses.transpose()? });
        }
        for (&sender, sends) in senders {
            let listeners: Vec<_> = listeners.iter().filter(|it| it.process != sender).collect();
            let idles = |it: &Listener| {
                it.misses.iter().flatten().any(|edge| is_committed(it.process, edge))
            };
            let leads =
                |it: &&&Listener| it.edges.iter().any(|edge| is_committed(it.process, edge));
            let mut leaders = vec![None];
            if listeners.iter().any(|it| idles(it)) {
                if sends.iter().all(|edge| is_committed(sender, edge)) {
                    leaders.clear();
                } else {
                    leaders.extend(listeners.iter().filter(leads).map(|it| Some(it.process)));
                }
                leaders.extend(
                    sends.iter().any(|edge| is_committed(sender, edge)).then_some(Some(sender)),
                );
            }
            for leader in leaders {
                let committed = |process| move |edge: &&Edge| is_committed(process, edge);
                let mut line = vec![match leader == Some(sender) {
                    true => {
                        self.part(sender, "send_committed", sends.iter().filter(committed(sender)))
                    }
                    false => self.part(sender, "send", sends),
                }];
                for &it @ &Listener { process, edges, ref misses } in &listeners {
                    line.push(match misses {
                        _ if leader == Some(process) => self.part(
                            process,
                            "recv_committed",
                            edges.iter().filter(committed(process)),
                        ),
                        None => Participant {
                            attendance: Attendance::IfPresent,
                            ..self.part(process, "recv", edges)
                        },
                        Some(misses) if leader.is_some() && idles(it) => {
                            self.part(process, "recv_led", edges.iter().chain(misses))
                        }
                        Some(misses) => {
                            let free = misses.iter().filter(|edge| !is_committed(process, edge));
                            self.part(process, "recv", edges.iter().chain(free))
                        }
                    });
                }
                if line.len() > 1 {
                    self.draft.add_sync(line);
                }
            }
        }
        Ok(())
    }
}

/// The loops by which `process` stays where it is, just when none of `edges` is enabled.
fn misses(process: &Process, edges: &[Edge], network: &Network) -> Refusable<Vec<Edge>> {
    let mut loops = Vec::new();
    for location in (0..process.locations.len()).map(LocationId::new) {
        let mut ways = vec![Guard::new()];
        for edge in edges.iter().filter(|edge| edge.source == location) {
            ways = guards::both(&ways, &guards::complement(&edge.guard), &network.slots)
                .at(edge.span)?;
        }
        let note = Some("does not receive".to_owned());
        loops.extend(guards::copies(
            &Edge { note, ..draft::edge(location, location, Sync::Internal) },
            ways,
        ));
    }
    Ok(loops)
}
