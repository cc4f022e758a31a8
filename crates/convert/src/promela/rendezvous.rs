//! Binary channels that can be Promela's own, with each partner seeing to its own edge.
//!
//! That is exact where each side can tell beforehand that its part will succeed, whoever the partner
//! is, and where no edge concerns the invariant of another process.

use std::collections::{BTreeMap, HashMap};

use tockwise_ir::{ChannelKind, EdgeRef, Guard, ProcessId, Statement, Storage, Sync};

use super::arrival::{Depth, arrival};
use super::automata::{Automata, is_committed, is_hidden};
use super::guards;
use super::moves::Part;
use crate::flatten::build::{self, FALSE, TRUE, conjunct};
use crate::flatten::stop::Stop;
use crate::flatten::symbolic::{Effect, Outline};
use crate::flatten::walk;

/// One channel, or an array of them.
pub struct Rendezvous {
    pub senders: Vec<EdgeRef>,
    pub receivers: Vec<EdgeRef>,
    /// The guard of each option that an edge becomes.
    pub guards: BTreeMap<EdgeRef, Vec<Guard>>,
    /// Whether the sender tells, in a second field, if it meets the committed rule by itself.
    pub tells_permission: bool,
}

/// Who sees to the committed rule.
#[derive(Clone, Copy, PartialEq)]
enum Permission {
    Sender,
    Receiver,
    Message,
}

impl Rendezvous {
    /// `edges` are all that use the channels.
    pub fn new(automata: &Automata, edges: &[EdgeRef]) -> Option<Self> {
        if !edges.iter().all(|&edge| is_self_contained(automata, edge)) {
            return None;
        }
        let sends = |&edge: &EdgeRef| matches!(automata.network.edge(edge).sync, Sync::Send(_));
        let (senders, receivers): (Vec<_>, Vec<_>) = edges.iter().copied().partition(sends);
        let any_committed =
            |side: &[EdgeRef]| side.iter().any(|&it| is_committed(automata.source(it)));
        let permission = match (any_committed(&senders), any_committed(&receivers)) {
            (_, false) => Permission::Sender,
            (false, true) => Permission::Receiver,
            (true, true) => Permission::Message,
        };
        let (mut guards, mut partners) = (BTreeMap::new(), HashMap::new());
        for edge in edges {
            let others = if sends(edge) { &receivers } else { &senders };
            let partner = (partners.entry((edge.process, sends(edge))))
                .or_insert_with(|| outline(automata, others, edge.process));
            guards.insert(*edge, side(automata, *edge, partner, permission)?);
        }
        Some(Self {
            senders,
            receivers,
            guards,
            tells_permission: permission == Permission::Message,
        })
    }
}

fn is_self_contained(automata: &Automata, at: EdgeRef) -> bool {
    let (network, edge) = (&automata.network, automata.network.edge(at));
    let (Sync::Send(channel) | Sync::Receive(channel)) = &edge.sync else { return false };
    let (written, touched) = (walk::writes(&edge.update), automata.touched(&edge.update));
    let is_partners = |slot: &_| {
        automata.located_by(*slot).is_some()
            || network.slots[*slot].storage == Storage::Scratch && !written.contains(slot)
    };
    let mut siblings =
        network.processes[at.process].edges.iter().filter(|it| it.source == edge.source);
    let resets_by_index =
        walk::clock_writes(&edge.update).any(|set| set.clock.as_fixed().is_none());
    network.channels[build::base(channel)].kind == ChannelKind::Binary
        && !is_hidden(automata.source(at))
        && !is_hidden(automata.target(at))
        && edge.precedence.patience == 0
        && siblings.all(|it| it.precedence.rank == edge.precedence.rank)
        && touched.iter().all(|&(process, ..)| process == at.process)
        && !automata.keepers.iter().any(|it| it.is_concerned(automata, &[at], &written, &touched))
        && !walk::reads(walk::expressions(&edge.update)).iter().any(is_partners)
        && !automata.bounds().may_stop(&edge.update, Stop::Disable)
        && !(resets_by_index && matches!(edge.sync, Sync::Receive(_)))
}

/// What a partner of `process` may do, which takes one of `edges`.
fn outline(automata: &Automata, edges: &[EdgeRef], process: ProcessId) -> Outline {
    let (bounds, mut outline) = (automata.bounds(), Outline::default());
    for edge in edges.iter().filter(|it| it.process != process).map(|&it| automata.network.edge(it))
    {
        outline.include(&bounds, &edge.update);
        if let Sync::Receive(channel) = &edge.sync {
            outline.faults |=
                guards::may_fault(&bounds, &edge.guard) || bounds.misses(channel) != FALSE;
        }
    }
    outline
}

fn side(
    automata: &Automata,
    at: EdgeRef,
    partner: &Outline,
    permission: Permission,
) -> Option<Vec<Guard>> {
    let (edge, bounds) = (automata.network.edge(at), automata.bounds());
    let (Sync::Send(channel) | Sync::Receive(channel)) = &edge.sync else { return None };
    let sends = matches!(edge.sync, Sync::Send(_));
    let ahead = foresee(automata, at, partner, sends)?;
    let own_duty = if sends { Permission::Sender } else { Permission::Receiver };
    let is_exempt = is_committed(automata.source(at));
    let is_free = if permission == own_duty && !is_exempt { automata.is_free() } else { TRUE };
    let guard = [&[conjunct(is_free)], &edge.guard[..], &ahead].concat();
    let ways = guards::ways(&bounds, &guard)?;
    // A fault must not show where the rest of the move would have kept it from being met.
    let (guard_faults, index_faults) =
        (guards::may_fault(&bounds, &guard), bounds.misses(channel) != FALSE);
    let is_ruled = permission == Permission::Sender || is_exempt || permission == own_duty;
    let is_plain = sends && ways.iter().all(|way| way.guard.is_empty());
    let faults_rightly = is_ruled
        && (automata.is_timed() || !guard_faults)
        && (!index_faults || ahead.is_empty() && (automata.is_timed() || is_plain))
        && !(sends && guards::may_fault(&bounds, &ahead));
    let is_exact =
        (faults_rightly || !guard_faults && !index_faults) && !ways.iter().any(|way| way.faults);
    is_exact.then(|| ways.into_iter().map(|way| way.guard).collect())
}

fn foresee(automata: &Automata, at: EdgeRef, partner: &Outline, sends: bool) -> Option<Guard> {
    let guard = guards::data(&automata.network.edge(at).guard);
    let run = |update: &[Statement]| {
        let mut effect = Effect::new(automata.bounds().given(&guard, true));
        if sends {
            effect.run(update);
            effect.blur(partner);
        } else {
            effect.blur(partner);
            effect.run(update);
        }
        effect
    };
    let ahead = |depth| arrival(automata, &[Part::Sure(at)], depth, run).ahead;
    ahead(Depth::Invariants).filter(Guard::is_empty).or_else(|| ahead(Depth::Full))
}
