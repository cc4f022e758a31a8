//! Phase automata without parameters, with their bounds as whole numbers.

use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;
use num_traits::CheckedMul;
use tockwise_ir::{
    ClockId, Conjunct, Edge, EdgeId, EdgeRef, Guard, Id, Network, ProcessId, Relation, Time,
    Verdict,
};
use tockwise_semantics::{clock_number, sides};
use tockwise_zone::{ClockLimit, Constraint};

use super::assertion::{Assertion, Domains};
use crate::graph::{MOST_TICKS, Settled, too_fine};
use crate::observer::Signal;

pub(in crate::graph) struct Premises {
    pub(super) list: Vec<Premise>,
    pub(super) domains: Domains,
    /// For each observable, the premises that mention it.
    pub(super) readers: Vec<Vec<usize>>,
    /// Bounds count in parts of a unit of time, of which there are this many.
    pub denominator: i64,
}

pub(super) struct Premise {
    pub phases: Vec<Phase>,
    pub starts: Vec<Choice>,
}

pub(super) struct Phase {
    pub assertion: Assertion,
    pub invariant: Vec<Constraint>,
    /// How each clock may be tested before it is reset.
    pub limits: BTreeMap<u32, ClockLimit>,
    pub debts: Vec<u32>,
    /// To stay, and then its edges.
    pub choices: Vec<Choice>,
}

/// One way to come to a phase whose invariant can hold.
#[derive(Default)]
pub(super) struct Choice {
    pub target: usize,
    pub guard: Vec<Constraint>,
    pub resets: Vec<u32>,
    pub edge: Option<EdgeRef>,
}

impl Premises {
    pub fn new(network: &Network, premises: &[ProcessId], signals: &[Signal]) -> Settled<Self> {
        let processes = || premises.iter().map(|&premise| &network.processes[premise]);
        let phases = || processes().flat_map(|process| &process.locations);
        let assertions = phases().filter_map(|phase| phase.assertion.as_ref());
        let domains = Domains::new(&network.observables, assertions, signals)?;

        let guards = processes().flat_map(|process| &process.edges).map(|edge| &edge.guard);
        let mut denominator = 1;
        for conjunct in guards.chain(phases().map(|phase| &phase.invariant)).flatten() {
            denominator = read_test(network, conjunct)?.2.denom().lcm(&denominator);
            if denominator > u32::MAX.into() {
                return Err(too_fine());
            }
        }
        let mut reader = Reader { network, domains: &domains, denominator, sets: 0 };
        let list = premises.iter().map(|&it| reader.premise(it)).collect::<Settled<_>>()?;

        let mut readers = vec![BTreeSet::new(); network.observables.len()];
        for (premise, process) in processes().enumerate() {
            for assertion in process.locations.iter().flat_map(|phase| &phase.assertion) {
                assertion.for_each_comparison(&mut |term, _| {
                    term.factors.keys().for_each(|&it| _ = readers[it].insert(premise));
                });
            }
        }
        let readers = readers.into_iter().map(Vec::from_iter).collect();
        Ok(Self { list, domains, readers, denominator: denominator as i64 })
    }

    pub fn greatest(&self) -> i64 {
        let phases = self.list.iter().flat_map(|premise| &premise.phases);
        let limits = phases.flat_map(|phase| phase.limits.values());
        limits.map(|limit| limit.lower.max(limit.upper)).fold(0, i64::max)
    }
}

struct Reader<'a> {
    network: &'a Network,
    domains: &'a Domains,
    denominator: i128,
    /// The number of sets of phases so far that have to be left.
    sets: u32,
}

impl Reader<'_> {
    fn premise(&mut self, id: ProcessId) -> Settled<Premise> {
        let process = &self.network.processes[id];
        let (mut phases, mut habitable) = (Vec::new(), Vec::new());
        for (target, location) in process.locations.iter().enumerate() {
            let invariant = self.constraints(&location.invariant)?;
            habitable.push(invariant.is_some());
            phases.push(Phase {
                assertion: self
                    .domains
                    .compile(location.assertion.as_ref().ok_or_else(foreign)?)?,
                invariant: invariant.unwrap_or_default(),
                limits: BTreeMap::new(),
                debts: Vec::new(),
                choices: vec![Choice { target, ..Choice::default() }],
            });
        }
        for (number, edge) in process.edges.iter().enumerate() {
            let (target, guard) = (edge.target.index(), self.constraints(&edge.guard)?);
            if let Some(guard) = guard.filter(|_| habitable[target]) {
                let at = Some(EdgeRef { process: id, edge: EdgeId::new(number) });
                let choice = Choice { target, guard, resets: resets(edge)?, edge: at };
                phases[edge.source.index()].choices.push(choice);
            }
        }
        for set in &process.must_leave {
            BTreeSet::from_iter(set).iter().for_each(|it| phases[it.index()].debts.push(self.sets));
            self.sets += 1;
        }
        find_limits(&mut phases);
        let starts = process.initial.iter().map(|phase| phase.index()).filter(|&it| habitable[it]);
        let starts = starts.map(|target| Choice { target, ..Choice::default() }).collect();
        Ok(Premise { phases, starts })
    }

    /// What `guard` asks of the clocks, unless it is plainly false.
    fn constraints(&self, guard: &Guard) -> Settled<Option<Vec<Constraint>>> {
        let mut constraints = Vec::new();
        for conjunct in guard {
            match read_test(self.network, conjunct)? {
                (Some(clock), relation, bound) if bound >= Time::ZERO => {
                    let whole = bound.checked_mul(&self.denominator.into());
                    let whole =
                        whole.map(|it| it.to_integer()).filter(|&it| it <= MOST_TICKS.into());
                    let whole = whole.ok_or_else(too_fine)? as i64;
                    constraints.extend(sides(clock_number(clock), 0, relation, whole));
                }
                (_, relation, bound) if relation.relates(Time::ZERO, bound) => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(constraints))
    }
}

/// `clock ~ bound` or, without a clock, `0 ~ bound`.
fn read_test(network: &Network, conjunct: &Conjunct) -> Settled<(Option<ClockId>, Relation, Time)> {
    let test = tockwise_compose::clock_test(network, conjunct).ok_or_else(foreign)?;
    Ok((test.clock, test.relation, test.limit.as_constant().ok_or_else(foreign)?))
}

fn resets(edge: &Edge) -> Settled<Vec<u32>> {
    let clocks = edge.update.iter().map(tockwise_compose::clock_reset);
    clocks.map(|clock| clock.map(clock_number).ok_or_else(foreign)).collect()
}

fn foreign() -> Verdict {
    Verdict::internal_error("a premise is no phase automaton with fixed bounds")
}

fn find_limits(phases: &mut [Phase]) {
    for Phase { invariant, choices, limits, .. } in &mut *phases {
        for test in invariant.iter().chain(choices.iter().flat_map(|choice| &choice.guard)) {
            let limit = limits.entry(test.left.max(test.right)).or_insert(ClockLimit::INACTIVE);
            let side = if test.left == 0 { &mut limit.lower } else { &mut limit.upper };
            *side = test.bound.value().abs().max(*side);
        }
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for source in (0..phases.len()).rev() {
            let mut limits = phases[source].limits.clone();
            for Choice { target, resets, .. } in &phases[source].choices {
                for (&clock, &later) in &phases[*target].limits {
                    if !resets.contains(&clock) {
                        limits.entry(clock).and_modify(|it| *it = it.and(later)).or_insert(later);
                    }
                }
            }
            changed |= limits != phases[source].limits;
            phases[source].limits = limits;
        }
    }
}
