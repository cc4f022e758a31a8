//! Finds the sets of edges that can move together.
//!
//! A guard is evaluated at most once in a state, and only if its edge could matter. Partners are
//! chosen one process at a time, and the clock filter cuts off each choice that no valuation allows.
//! So a broadcast to `n` receivers with clock guards does not try 2ⁿ subsets.

use tockwise_ir::{Attendance, ChannelKind, Fault, Urgency};
use tockwise_zone::Constraint;

use crate::Abort;
use crate::clocks::ClockFilter;
use crate::moves::{Moves, Stretch};
use crate::program::Edge;
use crate::stepper::{Outcome, Stepper};

/// The edges that are enabled in the current state, as far as they have been evaluated.
#[derive(Debug)]
pub(crate) struct Offers {
    /// Counts listings, so that `evaluated` need not be cleared.
    listing: u64,
    evaluated: Vec<(u64, Option<Offer>)>,
    constraints: Vec<Constraint>,
    faults: Vec<Fault>,
    /// The offers for the synchronisation at hand, and those of each process among them.
    partners: Vec<Offer>,
    groups: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug)]
struct Offer {
    edge: u32,
    /// The channel or, if the evaluation was invalid, the number of the fault.
    channel: Result<u32, u32>,
    guard: Stretch,
}

/// What holds for all the moves of one synchronisation.
struct Round<'a, F> {
    filter: &'a F,
    moves: &'a mut Moves,
    priority: i32,
    /// Whether a process stays out when none of its edges is enabled.
    optional: bool,
}

/// What has been chosen so far, besides edges and constraints.
#[derive(Clone, Copy)]
struct Chosen {
    meets_committed_rule: bool,
    fault: Option<u32>,
}

impl Offers {
    pub(crate) fn new(edges: usize) -> Self {
        Self {
            listing: 0,
            evaluated: vec![(0, None); edges],
            constraints: Vec::new(),
            faults: Vec::new(),
            partners: Vec::new(),
            groups: Vec::new(),
        }
    }

    fn close_group(&mut self) -> bool {
        let start = self.groups.last().map_or(0, |group| group.range().end);
        let any = start < self.partners.len();
        if any {
            self.groups.push(Stretch::new(start..self.partners.len()));
        }
        any
    }

    fn clear_groups(&mut self) {
        self.partners.clear();
        self.groups.clear();
    }
}

impl Stepper<'_> {
    /// Replaces `moves` with those of the current state, blocked ones included.
    pub fn list(&mut self, filter: &impl ClockFilter, moves: &mut Moves) -> Result<(), Abort> {
        let program = self.program;
        moves.clear();
        self.edges.clear();
        self.guard.clear();
        self.offers.listing += 1;
        self.offers.constraints.clear();
        self.offers.faults.clear();
        let round = &mut Round { filter, moves, priority: 0, optional: false };
        for process in 0..program.network().processes.len() {
            let location = &program.locations[self.locations()[process] as usize];
            let free = !self.committed || location.urgency == Urgency::Committed;
            for &edge in &location.active {
                if free || program.edges[edge as usize].may_meet_committed {
                    self.start_from(edge, round)?;
                }
            }
            for lead in &location.leads {
                if lead.is_promising(&self.machine.registers, self.committed) {
                    self.interact(lead.interaction, round)?;
                }
            }
        }
        program
            .open_interactions
            .iter()
            .try_for_each(|&interaction| self.interact(interaction, round))
    }

    /// Lists the moves that begin with an internal or sending edge.
    #[inline(always)]
    fn start_from(
        &mut self,
        number: u32,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let (network, edge) = (self.program.network(), &self.program.edges[number as usize]);
        let Some(offer) = self.evaluate(number, round.filter)? else {
            return Ok(());
        };
        self.offers.clear_groups();
        let mut chosen = Chosen { meets_committed_rule: !self.committed, fault: None };
        (round.priority, round.optional) = (network.default_priority, false);
        if !edge.channels.is_empty() {
            let channel = offer.channel.unwrap_or(edge.channels.start);
            let declared = &network.channels[channel as usize];
            (round.priority, round.optional) =
                (declared.priority, declared.kind == ChannelKind::Broadcast);
            if offer.channel.is_err() {
                chosen.meets_committed_rule |= self.has_committed_listener(edge);
            } else if !self.gather_receivers(edge, channel, round)? && !round.optional {
                return Ok(());
            }
        }
        self.join(offer, 0, chosen, round)
    }

    fn has_committed_listener(&self, sender: &Edge) -> bool {
        let program = self.program;
        let mut listeners =
            sender.channels.clone().flat_map(|channel| &program.listeners[channel as usize]);
        listeners.any(|listener| {
            self.is_at(listener.location_register, listener.source)
                && program.edges[listener.edge as usize].from == Urgency::Committed
        })
    }

    /// Groups the enabled receivers: by process for a broadcast, else all in one. False if none.
    fn gather_receivers(
        &mut self,
        sender: &Edge,
        channel: u32,
        round: &Round<impl ClockFilter>,
    ) -> Result<bool, Abort> {
        let mut previous = sender.location_register;
        for listener in &self.program.listeners[channel as usize] {
            let process = listener.location_register;
            if self.is_at(process, listener.source)
                && process != sender.location_register
                && let Some(offer) = self.offer(listener.edge, round.filter)?
                && offer.channel.unwrap_or(channel) == channel
            {
                if round.optional && std::mem::replace(&mut previous, process) != process {
                    self.offers.close_group();
                }
                self.offers.partners.push(offer);
            }
        }
        Ok(self.offers.close_group())
    }

    fn interact(&mut self, number: u32, round: &mut Round<impl ClockFilter>) -> Result<(), Abort> {
        let program = self.program;
        self.offers.clear_groups();
        for party in &program.interactions[number as usize] {
            let mut attends = party.attendance == Attendance::Required;
            for &(source, edge) in &party.edges {
                if self.is_at(party.location_register, source) {
                    attends = true;
                    let offer = self.offer(edge, round.filter)?;
                    self.offers.partners.extend(offer);
                }
            }
            if attends && !self.offers.close_group() {
                return Ok(());
            }
        }
        if self.offers.groups.is_empty() {
            return Ok(());
        }
        (round.priority, round.optional) = (program.network().default_priority, false);
        self.choose(0, Chosen { meets_committed_rule: !self.committed, fault: None }, round)
    }

    /// Tries each way for the groups from `group` on to take part.
    #[inline(always)]
    fn choose(
        &mut self,
        group: usize,
        chosen: Chosen,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        if group < self.offers.groups.len() {
            self.choose_in(group, chosen, round)
        } else if chosen.meets_committed_rule {
            let fault = chosen.fault.map(|fault| self.offers.faults[fault as usize]);
            self.add_move(round.priority, fault, round.moves)
        } else {
            Ok(())
        }
    }

    fn choose_in(
        &mut self,
        group: usize,
        chosen: Chosen,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        if !chosen.meets_committed_rule && !self.can_meet_committed_rule(group) {
            return Ok(());
        }
        let members = self.offers.groups[group].range();
        for member in members.clone() {
            self.join(self.offers.partners[member], group + 1, chosen, round)?;
        }
        if round.optional { self.stay_out(members, group + 1, chosen, round) } else { Ok(()) }
    }

    fn can_meet_committed_rule(&self, group: usize) -> bool {
        let undecided = &self.offers.partners[self.offers.groups[group].range().start..];
        undecided
            .iter()
            .any(|offer| self.program.edges[offer.edge as usize].from == Urgency::Committed)
    }

    /// Goes on to `next_group` with `offer` taking part.
    #[inline(always)]
    fn join(
        &mut self,
        offer: Offer,
        next_group: usize,
        mut chosen: Chosen,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let depth = self.guard.len();
        Stretch::append(&mut self.guard, &self.offers.constraints[offer.guard.range()]);
        if depth == 0 || round.filter.may_hold(&self.guard, depth) {
            chosen.meets_committed_rule |=
                self.program.edges[offer.edge as usize].from == Urgency::Committed;
            chosen.fault = chosen.fault.or(offer.channel.err());
            self.edges.push(offer.edge);
            self.choose(next_group, chosen, round)?;
            self.edges.pop();
        }
        self.guard.truncate(depth);
        Ok(())
    }

    /// Goes on to `next_group` under each of the disjoint ways for all `members` to be disabled.
    fn stay_out(
        &mut self,
        mut members: std::ops::Range<usize>,
        next_group: usize,
        chosen: Chosen,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let Some(member) = members.next() else {
            return self.choose(next_group, chosen, round);
        };
        let depth = self.guard.len();
        for index in self.offers.partners[member].guard.range() {
            let (constraint, last) = (self.offers.constraints[index], self.guard.len());
            self.guard.push(constraint.negated());
            if round.filter.may_hold(&self.guard, last) {
                self.stay_out(members.clone(), next_group, chosen, round)?;
            }
            self.guard[last] = constraint;
            if !round.filter.may_hold(&self.guard, last) {
                break;
            }
        }
        self.guard.truncate(depth);
        Ok(())
    }

    /// What an edge that several synchronisations may ask for has to offer.
    #[inline(always)]
    fn offer(&mut self, edge: u32, filter: &impl ClockFilter) -> Result<Option<Offer>, Abort> {
        if self.offers.evaluated[edge as usize].0 != self.offers.listing {
            self.offers.evaluated[edge as usize] =
                (self.offers.listing, self.evaluate(edge, filter)?);
        }
        Ok(self.offers.evaluated[edge as usize].1)
    }

    #[inline(always)]
    fn evaluate(&mut self, edge: u32, filter: &impl ClockFilter) -> Result<Option<Offer>, Abort> {
        self.machine.constraints.clear();
        let channel = match self.enable(&self.program.edges[edge as usize])? {
            Outcome::False => return Ok(None),
            Outcome::True(channel) => Ok(channel as u32),
            Outcome::Invalid(fault) => {
                self.offers.faults.push(fault);
                Err(self.offers.faults.len() as u32 - 1)
            }
        };
        let constraints = &self.machine.constraints;
        Ok((constraints.is_empty() || filter.may_hold(constraints, 0)).then(|| Offer {
            edge,
            channel,
            guard: Stretch::append(&mut self.offers.constraints, constraints),
        }))
    }
}
