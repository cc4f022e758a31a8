//! Finds the sets of edges that can move together.
//!
//! A guard is evaluated at most once in a state, and only if its edge could matter. Partners are
//! chosen one process at a time, and the clock filter cuts off each choice that no valuation allows.
//! So a broadcast to `n` receivers with clock guards does not try 2ⁿ subsets.

use tockwise_ir::{Attendance, ChannelKind, Fault};
use tockwise_zone::Constraint;

use crate::Abort;
use crate::clocks::{ClockFilter, Unfiltered};
use crate::memo::Recall;
use crate::moves::{Moves, Stretch};
use crate::program::{Choice, Edge};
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
    /// How many of `groups` belong to earlier steps of the same move.
    earlier_groups: usize,
}

#[derive(Clone, Copy, Debug)]
struct Offer {
    edge: u32,
    /// The channel or, if the evaluation was invalid, the number of the fault.
    channel: Result<u32, u32>,
    guard: Stretch,
}

/// What holds for all the moves of one synchronisation.
pub(crate) struct Round<'a, F> {
    filter: &'a F,
    pub(crate) moves: &'a mut Moves,
    pub(crate) priority: i32,
    /// Whether a process stays out when none of its edges is enabled.
    optional: bool,
}

impl<'a, F> Round<'a, F> {
    pub(crate) fn new(filter: &'a F, moves: &'a mut Moves) -> Self {
        Self { filter, moves, priority: 0, optional: false }
    }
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
            earlier_groups: 0,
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
        self.groups.truncate(self.earlier_groups);
        self.partners.truncate(self.groups.last().map_or(0, |group| group.range().end));
    }
}

impl Stepper<'_> {
    /// Replaces `moves` with those of the current state, perhaps with some that are blocked.
    pub fn list(&mut self, filter: &impl ClockFilter, moves: &mut Moves) -> Result<(), Abort> {
        self.begin(moves);
        self.offers.listing += 1;
        self.offers.earlier_groups = 0;
        self.offers.constraints.clear();
        self.offers.faults.clear();
        match self.program.settled {
            true => self.list_all(&mut Round::new(&Unfiltered::<true>, moves)),
            false => self.list_all(&mut Round::new(filter, moves)),
        }
    }

    /// Lists the next steps of a move whose last step, from `last_step` on, led to a hidden state.
    #[inline(always)]
    pub(crate) fn list_within(
        &mut self,
        last_step: usize,
        outer: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let (program, round) = (self.program, &mut Round::new(outer.filter, outer.moves));
        let groups = self.offers.groups.len();
        let earlier_groups = std::mem::replace(&mut self.offers.earlier_groups, groups);
        self.offers.listing += 1;
        let mut entered = self.edges[last_step..]
            .iter()
            .map(|&edge| &program.locations[program.jump(edge).target as usize]);
        // Mostly, only the process that has just moved can go on.
        match entered.find(|location| location.stance.is_hidden()) {
            Some(location)
                if self.stance.committed() == 1
                    && !program.has_committed_receivers
                    && location.patient.is_empty() =>
            {
                self.list_by_rank(location.active.iter(), round)?
            }
            _ => self.list_all(round)?,
        }
        self.offers.listing += 1;
        self.offers.clear_groups();
        self.offers.earlier_groups = earlier_groups;
        Ok(())
    }

    fn list_all<F: ClockFilter>(&mut self, round: &mut Round<F>) -> Result<(), Abort> {
        let (program, committed) = (self.program, self.stance.committed() > 0);
        let listed = round.moves.entries.len();
        let is_first_step = F::SETTLED && self.edges.is_empty();
        for process in 0..self.locations().len() {
            let number = self.locations()[process] as usize;
            let (location, first) = (&program.locations[number], round.moves.entries.len());
            let recall = match &mut self.memo {
                _ if F::SETTLED && location.active.is_empty() => Recall::Skip,
                Some(memo) if is_first_step && !self.stance.is_timeless() => {
                    memo.recall(number, &self.key, round.moves)
                }
                _ => Recall::Skip,
            };
            if recall == Recall::Hit {
                continue;
            } else if recall == Recall::Miss {
                // A receiver's guard must be seen to be evaluated.
                self.offers.listing += 1;
                self.machine.touches.are_wanted = true;
            }
            if is_first_step {
                self.refill_budget();
            }
            if F::SETTLED && (is_first_step || program.sends_to_committed[process]) {
                self.touch_location(process);
            }
            let free = !committed || location.stance.committed() > 0;
            let allowed = |it: &&Choice| free || program.edges[it.edge as usize].may_meet_committed;
            self.list_by_rank(location.active.iter().filter(allowed), round)?;
            if let (Recall::Miss, Some(memo)) = (recall, &mut self.memo) {
                memo.store(number, &self.key, self.machine.touches.take(), round.moves, first);
            }
            for lead in if F::SETTLED { &[] } else { &location.leads[..] } {
                if lead.is_promising(&self.machine.registers, committed) {
                    self.interact(lead.interaction, round)?;
                }
            }
        }
        for &interaction in &program.open_interactions {
            self.interact(interaction, round)?;
        }
        for &patience in &program.patiences {
            if F::SETTLED && round.moves.entries.len() > listed {
                break;
            }
            self.list_patient(patience, round)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn list_patient(
        &mut self,
        patience: u8,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let program = self.program;
        let is_due = |it: &&Choice| program.edges[it.edge as usize].precedence.patience == patience;
        (0..self.locations().len()).try_for_each(|process| {
            self.touch_location(process);
            let location = &program.locations[self.locations()[process] as usize];
            self.list_by_rank(location.patient.iter().filter(is_due), round)
        })
    }

    /// Lists the moves that begin with some edges of one process, which come by falling rank.
    #[inline(always)]
    fn list_by_rank<'c, F: ClockFilter>(
        &mut self,
        choices: impl Iterator<Item = &'c Choice>,
        round: &mut Round<F>,
    ) -> Result<(), Abort> {
        let mut least = i32::MIN;
        for &Choice { first_test, rank, edge } in choices {
            if !self.machine.holds(first_test) || rank < least {
                continue;
            }
            let listed = round.moves.entries.len();
            if F::SETTLED && self.program.edges[edge as usize].channels.is_empty() {
                self.move_alone(edge, round)?;
            } else {
                self.start_from(edge, round)?;
            }
            if F::SETTLED && round.moves.entries.len() > listed {
                least = rank;
            }
        }
        Ok(())
    }

    /// The short way for an internal edge without clocks, which needs no offer.
    #[inline(always)]
    fn move_alone(
        &mut self,
        number: u32,
        round: &mut Round<impl ClockFilter>,
    ) -> Result<(), Abort> {
        let edge = &self.program.edges[number as usize];
        let outcome = self.test(&edge.guard)?;
        if matches!(outcome, Outcome::False) || self.stance.committed() > 0 && !edge.committed {
            return Ok(());
        }
        self.edges.push(number);
        match outcome {
            Outcome::Invalid(fault) => self.add_move(Some(fault), round)?,
            _ => self.add_move_here(None, round)?,
        }
        self.edges.pop();
        Ok(())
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
        let mut chosen = Chosen { meets_committed_rule: self.stance.committed() == 0, fault: None };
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
        self.join(offer, self.offers.earlier_groups, chosen, round)
    }

    fn has_committed_listener(&self, sender: &Edge) -> bool {
        let program = self.program;
        let mut listeners =
            sender.channels.clone().flat_map(|channel| &program.listeners[channel as usize]);
        listeners.any(|listener| {
            self.is_at(listener.location_register, listener.source)
                && program.edges[listener.edge as usize].committed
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
        self.choose(
            0,
            Chosen { meets_committed_rule: self.stance.committed() == 0, fault: None },
            round,
        )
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
            self.add_move(fault, round)
        } else {
            Ok(())
        }
    }

    fn choose_in<F: ClockFilter>(
        &mut self,
        group: usize,
        chosen: Chosen,
        round: &mut Round<F>,
    ) -> Result<(), Abort> {
        if !chosen.meets_committed_rule && !self.can_meet_committed_rule(group) {
            return Ok(());
        }
        let members = self.offers.groups[group].range();
        let mut taken = None;
        for member in members.clone() {
            let (offer, listed) = (self.offers.partners[member], round.moves.entries.len());
            if taken.is_none_or(|taken| !self.program.edge_outranks(taken, offer.edge)) {
                self.join(offer, group + 1, chosen, round)?;
                if F::SETTLED && round.moves.entries.len() > listed {
                    taken = Some(offer.edge);
                }
            }
        }
        if round.optional { self.stay_out(members, group + 1, chosen, round) } else { Ok(()) }
    }

    fn can_meet_committed_rule(&self, group: usize) -> bool {
        let undecided = &self.offers.partners[self.offers.groups[group].range().start..];
        undecided.iter().any(|offer| self.program.edges[offer.edge as usize].committed)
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
            chosen.meets_committed_rule |= self.program.edges[offer.edge as usize].committed;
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
