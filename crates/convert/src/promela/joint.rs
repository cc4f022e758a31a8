//! Lists the moves that one process makes for all who take part.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tockwise_ir::{
    Attendance, ChannelId, ChannelKind, EdgeRef, Guard, Id, Interaction, Participant, Place,
    ProcessId, Sync,
};

use super::arrival::{Arrival, Depth, arrival};
use super::automata::{Automata, is_committed};
use super::guards::{self, OPTIONS, Way};
use super::moves::{Doubts, Move, Part};
use crate::flatten::build::{self, FALSE, any, conjunct, not};
use crate::flatten::symbolic::Effect;
use crate::flatten::walk;
use crate::{Refusable, Refusal};

/// The most combinations of edges in one interaction.
const COMBINATIONS: usize = 20_000;

pub struct Joiner<'a> {
    automata: &'a Automata,
    receivers: HashMap<ChannelId, Vec<EdgeRef>>,
    pub moves: Vec<Move>,
}

impl<'a> Joiner<'a> {
    pub fn new(automata: &'a Automata) -> Self {
        let mut receivers = HashMap::<_, Vec<_>>::new();
        for at in automata.edges() {
            if let Sync::Receive(channel) = &automata.network.edge(at).sync {
                walk::reach(channel)
                    .into_iter()
                    .for_each(|it| receivers.entry(it).or_default().push(at));
            }
        }
        Self { automata, receivers, moves: Vec::new() }
    }

    /// Adds the moves that begin with `lead`, other than those of interactions.
    pub fn lead(&mut self, lead: EdgeRef) -> Refusable<()> {
        let edge = self.automata.network.edge(lead);
        match &edge.sync {
            Sync::Internal => {
                let guard = [&self.permission(&[lead])[..], &edge.guard].concat();
                self.add(lead, vec![Part::Sure(lead)], guard)
            }
            Sync::Send(channel) => self.send(lead, channel),
            Sync::Receive(_) | Sync::Event(_) => Ok(()),
        }
    }

    /// The committed rule, for a move of just these edges.
    fn permission(&self, edges: &[EdgeRef]) -> Guard {
        let is_exempt = edges.iter().any(|&edge| is_committed(self.automata.source(edge)));
        Vec::from_iter((!is_exempt).then(|| conjunct(self.automata.is_free())))
    }

    /// The committed rule, where any of `others` whose guard on data holds takes part too.
    fn shared_permission(&self, edges: &[EdgeRef], others: &[(EdgeRef, Guard)]) -> Guard {
        let committed = others.iter().filter(|(edge, _)| is_committed(self.automata.source(*edge)));
        let mut tests = Vec::from_iter(committed.map(|(_, guard)| guards::data(guard)));
        tests.dedup();
        vec![conjunct(any([guards::data(&self.permission(edges))].into_iter().chain(tests)))]
    }

    fn send(&mut self, lead: EdgeRef, channel: &Place<ChannelId>) -> Refusable<()> {
        let automata = self.automata;
        let heard = walk::reach(channel).into_iter().filter_map(|it| self.receivers.get(&it));
        let heard: BTreeSet<_> =
            heard.flatten().filter(|it| it.process != lead.process).copied().collect();
        let mut own = automata.network.edge(lead).guard.clone();
        own.push(guards::faulting(automata.bounds().misses(channel)));
        let present = heard.iter().map(|&it| (it, vec![conjunct(automata.is_at_source(it))]));
        // A sender that faults needs no partner.
        let alone =
            [self.shared_permission(&[lead], &Vec::from_iter(present)), own.clone()].concat();
        if automata.network.channels[build::base(channel)].kind == ChannelKind::Broadcast {
            let guard = if guards::may_fault(&automata.bounds(), &own) { alone } else { own };
            return self.broadcast(lead, channel, &heard, guard);
        }
        if guards::may_fault(&automata.bounds(), &own) {
            self.add(lead, Vec::new(), [alone, vec![conjunct(FALSE)]].concat())?;
        }
        for receiver in heard {
            let (present, permission) =
                (automata.is_at_source(receiver), self.permission(&[lead, receiver]));
            let guard =
                [vec![conjunct(present)], permission, own.clone(), self.hears(receiver, channel)];
            self.add(lead, vec![Part::Sure(lead), Part::Sure(receiver)], guard.concat())?;
        }
        Ok(())
    }

    /// That the guard of `receiver` holds, and that its channel is the one `sent` on.
    fn hears(&self, receiver: EdgeRef, sent: &Place<ChannelId>) -> Guard {
        let edge = self.automata.network.edge(receiver);
        let Sync::Receive(channel) = &edge.sync else { return vec![conjunct(FALSE)] };
        let same = vec![conjunct(guards::same_channel(sent, channel))];
        let is_valid = vec![guards::faulting(self.automata.bounds().misses(channel))];
        match channel.as_fixed() {
            Some(_) => [same, edge.guard.clone()].concat(),
            None => [edge.guard.clone(), is_valid, same].concat(),
        }
    }

    fn broadcast(
        &mut self,
        lead: EdgeRef,
        channel: &Place<ChannelId>,
        heard: &BTreeSet<EdgeRef>,
        guard: Guard,
    ) -> Refusable<()> {
        let mut options = BTreeMap::<ProcessId, Vec<_>>::new();
        for &receiver in heard {
            let present = conjunct(self.automata.is_at_source(receiver));
            let test = [vec![present], self.hears(receiver, channel)].concat();
            let ways = self.ways(receiver, &test)?.into_iter().map(|mut way| {
                way.guard.extend(way.faults.then(|| guards::faulting(build::TRUE)));
                (receiver, way.guard)
            });
            ways.for_each(|way| options.entry(receiver.process).or_default().push(way));
        }
        let all = options.values().flatten().cloned();
        let (timed, untimed): (Vec<_>, Vec<_>) = all.partition(|it| guards::tests_clocks(&it.1));
        let others = options.into_iter().map(|(process, options)| Part::Open(process, options));
        let parts: Vec<_> = [Part::Sure(lead)].into_iter().chain(others).collect();
        // No test on data tells that such a receiver lifts the committed rule, so each gets an option.
        let is_ruled = !self.permission(&[lead]).is_empty();
        let exemptions =
            timed.into_iter().filter(|it| is_ruled && is_committed(self.automata.source(it.0)));
        let mut permissions = vec![self.shared_permission(&[lead], &untimed)];
        permissions.extend(exemptions.map(|(_, guard)| guard));
        permissions
            .iter()
            .try_for_each(|it| self.add(lead, parts.clone(), [&guard[..], it].concat()))
    }

    fn ways(&self, edge: EdgeRef, guard: &Guard) -> Refusable<Vec<Way>> {
        guards::ways(&self.automata.bounds(), guard).ok_or_else(|| {
            let span = self.automata.network.edge(edge).span;
            Refusal::new("a guard with so many conditional clock constraints", span)
        })
    }

    pub fn interaction(&mut self, interaction: &Interaction) -> Refusable<()> {
        let has_leader =
            interaction.participants.iter().any(|it| it.attendance == Attendance::Required);
        let mut combinations = vec![(Vec::new(), Guard::new())];
        for participant in &interaction.participants {
            let roles = self.roles(participant, has_leader);
            if combinations.len() * roles.len() > COMBINATIONS {
                let construct =
                    format!("a `sync` of more than {COMBINATIONS} combinations of edges");
                return Err(Refusal::new(construct, interaction.span));
            }
            let extend = |(parts, guard): (Vec<Part>, Guard)| {
                roles.iter().map(move |(part, more)| {
                    ([&parts, part.as_slice()].concat(), [&guard[..], more].concat())
                })
            };
            combinations = combinations.into_iter().flat_map(extend).collect();
        }
        combinations.into_iter().try_for_each(|(parts, absences)| self.meet(parts, absences))
    }

    /// Each way for `participant` to attend or to stay out, and what staying out takes.
    fn roles(&self, participant: &Participant, has_leader: bool) -> Vec<(Option<Part>, Guard)> {
        let (automata, process) = (self.automata, participant.process);
        let own = automata.network.processes[process].edges.iter().enumerate();
        let own = own.filter(|(_, edge)| edge.sync == Sync::Event(participant.event));
        let edges: Vec<_> = own.map(|(edge, _)| EdgeRef { process, edge: Id::new(edge) }).collect();
        let mut roles: Vec<_> =
            edges.iter().map(|&it| (Some(Part::Sure(it)), Guard::new())).collect();
        if participant.attendance == Attendance::IfPresent {
            let present = edges.iter().map(|&it| (it, automata.is_at_source(it)));
            if has_leader && edges.iter().all(|&it| automata.network.edge(it).guard.is_empty()) {
                let options = present.map(|(edge, test)| (edge, vec![conjunct(test)])).collect();
                return vec![(
                    (!edges.is_empty()).then_some(Part::Open(process, options)),
                    Guard::new(),
                )];
            }
            roles.push((None, present.map(|(_, test)| conjunct(not(test))).collect()));
        }
        roles
    }

    fn meet(&mut self, parts: Vec<Part>, mut guard: Guard) -> Refusable<()> {
        let (automata, bounds) = (self.automata, self.automata.bounds());
        let (mut sure, mut open) = (Vec::new(), Vec::new());
        for part in &parts {
            match part {
                Part::Sure(edge) => sure.push(*edge),
                Part::Open(_, options) => open.extend(options.iter().cloned()),
            }
        }
        let Some(&lead) = sure.first() else { return Ok(()) };
        guard.extend(sure[1..].iter().map(|&edge| conjunct(automata.is_at_source(edge))));
        guard.extend(self.shared_permission(&sure, &open));
        // A guard that faults counts as true, so it matters only if no other one is false.
        let own = sure.iter().map(|&edge| &automata.network.edge(edge).guard);
        let (risky, safe): (Vec<_>, Vec<_>) = own.partition(|it| guards::may_fault(&bounds, it));
        guard.extend(safe.into_iter().flatten().cloned());
        for later in risky.iter().skip(1) {
            let faults =
                guards::faulty_prefixes(&bounds, later).into_iter().map(|it| guards::data(&it));
            guard.push(conjunct(any(faults.chain([guards::data(later)]))));
        }
        guard.extend(risky.into_iter().flatten().cloned());
        self.add(lead, parts, guard)
    }

    fn add(&mut self, lead: EdgeRef, parts: Vec<Part>, guard: Guard) -> Refusable<()> {
        let (mut moves, mut tries) = (Vec::new(), 4 * OPTIONS);
        if self.foresee(lead, &parts, &guard, &mut moves, &mut tries).is_some() {
            self.moves.append(&mut moves);
            return Ok(());
        }
        if !self.automata.is_timed() {
            let construct =
                "a move that a long update may turn out to disable, in a model without clocks,";
            return Err(Refusal::new(construct, self.automata.network.edge(lead).span));
        }
        let after = self.arrival(&parts, &guard, Depth::Invariants).checks;
        let (ways, before) = match guards::ways(&self.automata.bounds(), &guard) {
            Some(ways) => (ways, Guard::new()),
            None => {
                let plain = guard.iter().position(|it| it.when.is_some()).unwrap_or(guard.len());
                (self.ways(lead, &guard[..plain].to_vec())?, guard[plain..].to_vec())
            }
        };
        let doubts = Some(Doubts { before, after });
        self.moves.extend(ways.into_iter().map(|way| Move::new(lead, &parts, way, doubts.clone())));
        Ok(())
    }

    /// Adds options that are executable just where the move exists, if a few of them can say that.
    fn foresee(
        &self,
        lead: EdgeRef,
        parts: &[Part],
        guard: &Guard,
        moves: &mut Vec<Move>,
        tries: &mut usize,
    ) -> Option<()> {
        *tries = tries.checked_sub(1)?;
        let mut ahead = self.arrival(parts, guard, Depth::Invariants).ahead;
        let mut open = self.decisive(parts, ahead.as_ref());
        if open.is_empty() && ahead.as_ref().is_some_and(|ahead| !ahead.is_empty()) {
            ahead = self.arrival(parts, guard, Depth::Full).ahead;
            open = self.decisive(parts, ahead.as_ref());
        }
        let count = open.iter().fold(1usize, |count, it| count.saturating_mul(it.1.len() + 1));
        if count > *tries {
            return None;
        }
        let Some(&(position, options)) = open.first() else {
            let ways = guards::ways(&self.automata.bounds(), &[&guard[..], &ahead?].concat())?;
            moves.extend(ways.into_iter().map(|way| Move::new(lead, parts, way, None)));
            return (moves.len() <= OPTIONS).then_some(());
        };
        let absences = guards::neither(&self.automata.bounds(), options.iter().map(|it| &it.1))?;
        let joins = options.iter().map(|(edge, guard)| (Some(Part::Sure(*edge)), guard.clone()));
        joins.chain(absences.into_iter().map(|guard| (None, guard))).try_for_each(
            |(part, more): (_, Guard)| {
                let parts = [&parts[..position], part.as_slice(), &parts[position + 1..]].concat();
                self.foresee(lead, &parts, &[&guard[..], &more].concat(), moves, tries)
            },
        )
    }

    /// The open parts on whose choice `ahead` depends, each with its position.
    fn decisive<'p>(
        &self,
        parts: &'p [Part],
        ahead: Option<&Guard>,
    ) -> Vec<(usize, &'p [(EdgeRef, Guard)])> {
        let asked = ahead.map(|ahead| walk::reads(ahead.iter().flat_map(walk::parts)));
        let may_fault = |(_, guard): &(_, Guard)| guards::may_fault(&self.automata.bounds(), guard);
        let matters = |process, options: &[_]| {
            asked.as_ref().is_none_or(|asked| asked.contains(&self.automata.choice(process)))
                || ahead.is_some_and(|ahead| !ahead.is_empty()) && options.iter().any(may_fault)
        };
        let open = parts.iter().enumerate().filter_map(|(position, part)| match part {
            Part::Open(process, options) if matters(*process, options) => {
                Some((position, &options[..]))
            }
            _ => None,
        });
        open.collect()
    }

    fn arrival(&self, parts: &[Part], guard: &Guard, depth: Depth) -> Arrival {
        arrival(self.automata, parts, depth, |update| {
            let mut effect = Effect::new(self.automata.bounds().given(&guards::data(guard), true));
            effect.run(update);
            effect
        })
    }
}
