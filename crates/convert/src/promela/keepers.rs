//! Upper bounds that hold only under a condition.
//!
//! A `within` holds wherever its process waits. So each such bound gets a process of its own, which
//! every move that may change the condition has go to the label with the bound or the one without.

use std::collections::BTreeSet;

use tockwise_ir::{
    ChannelKind, ClockConstraint, EdgeRef, Expr, LocationId, ProcessId, Span, Sync, Test,
};

use super::automata::{Automata, Clause, stands_still};
use super::guards::{self, is_ceiling};
use crate::flatten::build::{self, FALSE, TRUE, any};
use crate::flatten::symbolic::Effect;
use crate::flatten::walk::{self, Slots};
use crate::{Refusable, Refusal};

pub struct Keeper {
    pub name: String,
    /// Where the bound holds.
    pub condition: Expr,
    pub bound: ClockConstraint,
    pub starts_on: bool,
    /// What it keeps. The one without a clause stops time for urgent channels.
    pub clause: Option<Clause>,
    /// The locations and the slots that the condition depends on.
    locations: BTreeSet<(ProcessId, LocationId)>,
    inputs: Slots,
}

impl Keeper {
    /// Whether a move needs it, which may take `edges`, write `written` and break `touched`.
    pub fn is_concerned(
        &self,
        automata: &Automata,
        edges: &[EdgeRef],
        written: &Slots,
        touched: &BTreeSet<Clause>,
    ) -> bool {
        let crosses = |&at: &EdgeRef| {
            let edge = automata.network.edge(at);
            let mut ends = [edge.source, edge.target].into_iter();
            edge.source != edge.target
                && ends.any(|end| self.locations.contains(&(at.process, end)))
        };
        edges.iter().any(crosses)
            || !self.inputs.is_disjoint(written)
            || self.clause.is_some_and(|clause| touched.contains(&clause))
    }
}

/// Those that `automata` need. It is also where the invariants are checked at the start.
pub fn needed(automata: &Automata) -> Refusable<Vec<Keeper>> {
    let mut keepers = Vec::new();
    for clause @ (process, at, _) in automata.clauses() {
        let (conjunct, owner) = (automata.clause(clause), &automata.network.processes[process]);
        let when = conjunct.when.clone().unwrap_or(TRUE);
        let holds = match &conjunct.test {
            Test::Data(test) => test.clone(),
            Test::Clock(it) => guards::compare(FALSE, it.relation, it.bound.clone()),
        };
        let holds = any([build::not(when.clone()), holds]);
        let is_valid = build::not(guards::faults(&automata.bounds(), conjunct));
        if at == owner.initial[0] && !initially(automata, &build::all([is_valid, holds])) {
            return Err(Refusal::new("an invariant that is false at the start", conjunct.span));
        }
        if let Test::Clock(bound) = &conjunct.test
            && is_ceiling(conjunct)
            && conjunct.when.is_some()
        {
            let name = format!("{}_{}_bound", owner.name, owner.locations[at].name);
            let condition = build::all([automata.is_at(process, at), when]);
            let locations = [(process, at)].into();
            keepers.push(keeper(automata, name, condition, bound.clone(), Some(clause), locations));
        }
    }
    keepers.extend(urgency(automata)?);
    Ok(keepers)
}

fn keeper(
    automata: &Automata,
    name: String,
    condition: Expr,
    bound: ClockConstraint,
    clause: Option<Clause>,
    locations: BTreeSet<(ProcessId, LocationId)>,
) -> Keeper {
    let (starts_on, inputs) = (initially(automata, &condition), walk::reads([&condition]));
    Keeper { name, condition, bound, starts_on, clause, locations, inputs }
}

fn initially(automata: &Automata, test: &Expr) -> bool {
    let value = Effect::initial(automata.bounds()).value(test);
    value.and_then(|value| value.constant()).is_some_and(|value| value != 0)
}

fn urgency(automata: &Automata) -> Refusable<Option<Keeper>> {
    let (network, bounds) = (&automata.network, automata.bounds());
    let Some(instant) = automata.instant else { return Ok(None) };
    let (mut senders, mut receivers) = (Vec::new(), Vec::new());
    for at in automata.edges() {
        let edge = network.edge(at);
        let (Sync::Send(channel) | Sync::Receive(channel)) = &edge.sync else { continue };
        if !network.channels[build::base(channel)].urgent {
            continue;
        }
        let test = guards::data(&edge.guard);
        let faults = any([bounds.faults(&test), all_of(&test, bounds.misses(channel))]);
        let side = if matches!(edge.sync, Sync::Send(_)) { &mut senders } else { &mut receivers };
        side.push((at, channel, faults, test));
    }
    if senders.len() * receivers.len() > 1_000_000 {
        return Err(Refusal::new("an urgent channel with so many edges", Span::default()));
    }
    let (mut candidates, mut locations) = (Vec::new(), BTreeSet::new());
    for (sender, sent, faults, test) in &senders {
        let overlaps = |it| walk::reach(it).iter().any(|it| walk::reach(sent).contains(it));
        let others = receivers.iter().filter(|it| it.0.process != sender.process && overlaps(it.1));
        let mut involved = vec![*sender];
        let has_partner = match network.channels[build::base(sent)].kind {
            ChannelKind::Broadcast => TRUE,
            ChannelKind::Binary => any(others.map(|(receiver, received, faults, test)| {
                involved.push(*receiver);
                let meets = build::all([test.clone(), guards::same_channel(sent, received)]);
                build::all([automata.is_at_source(*receiver), any([faults.clone(), meets])])
            })),
        };
        let is_candidate = any([faults.clone(), all_of(test, has_partner)]);
        if is_candidate != FALSE {
            candidates.push(build::all([automata.is_at_source(*sender), is_candidate]));
            locations.extend(involved.into_iter().map(|it| (it.process, network.edge(it).source)));
        }
    }
    let (name, bound) = ("Urgency".to_owned(), stands_still(instant));
    let is_needed = !candidates.is_empty();
    Ok(is_needed.then(|| keeper(automata, name, any(candidates), bound, None, locations)))
}

/// `test && more`, for a test whose faults are seen to elsewhere.
fn all_of(test: &Expr, more: Expr) -> Expr {
    if more == FALSE { FALSE } else { build::all([test.clone(), more]) }
}
