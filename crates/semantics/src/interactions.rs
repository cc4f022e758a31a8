//! Indexes interactions by location, so that a state tries few that cannot happen.

use foldhash::HashMap;
use tockwise_ir::{Attendance, EventId, Participant, ProcessId};

use crate::Program;
use crate::code::Register;

/// The edges of a process that carry an event, each as the number of its source and its own.
pub(crate) type EdgesByEvent = HashMap<(ProcessId, EventId), Vec<(u32, u32)>>;

/// A participant of an interaction.
#[derive(Debug)]
pub(crate) struct Party {
    pub(crate) location_register: Register,
    pub(crate) attendance: Attendance,
    /// Its edges with the right event, each after the number of its source.
    pub(crate) edges: Vec<(u32, u32)>,
}

/// An interaction to try from a location, with a quick test of a second participant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub(crate) interaction: u32,
    partner: Register,
    /// One bit for each location number, modulo 64, at which that partner may be ready.
    ready: u64,
    /// Whether any of its edges leaves a committed location.
    may_be_committed: bool,
}

impl Lead {
    #[inline(always)]
    pub(crate) fn is_promising(&self, registers: &[i32], committed: bool) -> bool {
        (self.ready.wrapping_shr(registers[self.partner as usize] as u32) & 1 != 0)
            & (self.may_be_committed | !committed)
    }
}

impl Program<'_> {
    pub(crate) fn add_interactions(&mut self, by_event: &EdgesByEvent) {
        for interaction in &self.network().interactions {
            let party = |participant: &Participant| Party {
                location_register: self.code.location_register(participant.process),
                attendance: participant.attendance,
                edges: by_event
                    .get(&(participant.process, participant.event))
                    .cloned()
                    .unwrap_or_default(),
            };
            let parties: Vec<Party> = interaction.participants.iter().map(party).collect();
            self.index(&parties, &interaction.participants);
            self.interactions.push(parties);
        }
    }

    /// Files the next interaction under the required participant that is most seldom ready.
    fn index(&mut self, parties: &[Party], participants: &[Participant]) {
        let interaction = self.interactions.len() as u32;
        let readiness = |&(party, participant): &(&Party, &Participant)| {
            1024 * party.edges.len() / self.network().processes[participant.process].locations.len()
        };
        let mut required: Vec<_> = parties.iter().zip(participants).collect();
        required.retain(|(party, _)| party.attendance == Attendance::Required);
        required.sort_unstable_by_key(readiness);
        let Some(&(leader, _)) = required.first() else {
            return self.open_interactions.push(interaction);
        };
        let partner = required.get(1).map_or(leader, |&(party, _)| party);
        let mut edges = parties.iter().flat_map(|party| &party.edges);
        let lead = Lead {
            interaction,
            partner: partner.location_register,
            ready: partner.edges.iter().fold(0, |ready, &(source, _)| ready | 1 << (source % 64)),
            may_be_committed: edges.any(|&(_, edge)| self.edges[edge as usize].committed),
        };
        for &(source, _) in &leader.edges {
            let leads = &mut self.locations[source as usize].leads;
            if leads.last().is_none_or(|last| last.interaction != interaction) {
                leads.push(lead);
            }
        }
    }
}
