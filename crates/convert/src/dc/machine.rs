//! A phase automaton with guards and resets.

use std::collections::BTreeSet;

use tockwise_ir::{
    Affine, ClockConstraint, ClockId, Conjunct, Expr, Id, Network, Process, Relation, Statement,
    Test, Time,
};

use super::syntax;
use crate::{Refusable, Refusal};

/// It means what a process of a [network of phases](tockwise_ir::phases) does.
pub struct Machine {
    pub phases: Vec<Phase>,
    pub steps: Vec<Step>,
    pub must_leave: Vec<BTreeSet<usize>>,
}

pub struct Phase {
    pub name: String,
    pub assertion: String,
    pub initial: bool,
    /// The invariant: upper limits only.
    pub ceilings: BTreeSet<Limit>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub source: usize,
    pub target: usize,
    pub guard: BTreeSet<Limit>,
    pub resets: BTreeSet<ClockId>,
}

/// A bound on one clock from one side.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit {
    pub clock: ClockId,
    pub is_upper: bool,
    /// Whether the bound itself is allowed.
    pub is_closed: bool,
    pub bound: Affine,
}

impl Limit {
    /// Whether a clock with this value plainly meets it.
    pub fn admits(&self, value: Time) -> bool {
        self.bound.as_constant().is_some_and(|bound| match bound == value {
            true => self.is_closed,
            false => (value < bound) == self.is_upper,
        })
    }

    /// Whether its bound plainly is above 0.
    pub fn is_positive(&self) -> bool {
        self.bound.as_constant().is_some_and(|bound| bound > Time::ZERO)
    }

    /// Whether all that meets this plainly meets `other`.
    pub fn implies(&self, other: &Self) -> bool {
        (self.clock, self.is_upper) == (other.clock, other.is_upper)
            && (self.bound.as_constant().is_some_and(|bound| other.admits(bound))
                || self.bound == other.bound && !self.is_closed)
    }
}

impl Machine {
    pub fn of_phases(network: &Network, process: &Process) -> Refusable<Self> {
        let mut phases = Vec::new();
        for (index, location) in process.locations.iter().enumerate() {
            let assertion = location.assertion.clone().unwrap_or_default();
            phases.push(Phase {
                name: location.name.clone(),
                assertion: syntax::condition(&assertion, &network.observables).text,
                initial: process.initial.contains(&Id::new(index)),
                ceilings: ceilings(&location.invariant, network)?,
            });
        }
        let sets = process.must_leave.iter();
        let must_leave = sets.map(|set| set.iter().map(|it| it.index()).collect()).collect();
        Ok(Self { phases, steps: steps(process, network)?, must_leave })
    }
}

/// The edges of `process`, without those whose guard is `false`.
pub fn steps(process: &Process, network: &Network) -> Refusable<Vec<Step>> {
    let is_false = |it: &Conjunct| it.when.is_none() && it.test == Test::Data(Expr::Const(0));
    let mut steps = Vec::new();
    for edge in process.edges.iter().filter(|edge| !edge.guard.iter().any(is_false)) {
        let reset = |statement: &Statement| match statement {
            Statement::SetClock(set) => {
                let is_reset = set.from.is_none() && set.value == Expr::Const(0);
                let clock = set.clock.as_fixed().filter(|_| is_reset);
                clock.ok_or_else(|| Refusal::new("any assignment to a clock but `x = 0`", set.span))
            }
            _ => Err(Refusal::new("an update that does more than reset clocks", edge.span)),
        };
        steps.push(Step {
            source: edge.source.index(),
            target: edge.target.index(),
            guard: limits(&edge.guard, network)?,
            resets: edge.update.iter().map(reset).collect::<Refusable<_>>()?,
        });
    }
    Ok(steps)
}

pub fn ceilings(invariant: &[Conjunct], network: &Network) -> Refusable<BTreeSet<Limit>> {
    let limits = limits(invariant, network)?;
    match limits.iter().all(|limit| limit.is_upper) {
        true => Ok(limits),
        false => Err(Refusal::new("a lower bound in an invariant", invariant[0].span)),
    }
}

fn limits(guard: &[Conjunct], network: &Network) -> Refusable<BTreeSet<Limit>> {
    let mut limits = BTreeSet::new();
    for Conjunct { when, test, span, .. } in guard {
        let constraint = match (when, test) {
            (_, Test::Data(Expr::Const(value))) if *value != 0 => continue,
            (None, Test::Clock(constraint)) => constraint,
            _ => return Err(Refusal::new("a condition on integer variables", *span)),
        };
        let (clock, bound) = sides(constraint, network).map_err(|it| Refusal::new(it, *span))?;
        let sides: &[_] = match constraint.relation {
            Relation::Less => &[(true, false)],
            Relation::LessOrEqual => &[(true, true)],
            Relation::Equal => &[(true, true), (false, true)],
            Relation::GreaterOrEqual => &[(false, true)],
            Relation::Greater => &[(false, false)],
        };
        let limit =
            |&(is_upper, is_closed)| Limit { clock, is_upper, is_closed, bound: bound.clone() };
        limits.extend(sides.iter().map(limit));
    }
    Ok(limits)
}

/// The running clock of `constraint` and its bound, or what keeps it from having that form.
fn sides(
    constraint: &ClockConstraint,
    network: &Network,
) -> Result<(ClockId, Affine), &'static str> {
    let running = constraint.clock.as_fixed().filter(|&it| network.clocks[it].fixed.is_none());
    let clock = running.ok_or("a clock that a variable selects")?;
    let number = constraint.bound.constant().ok_or("a bound that depends on a variable")?;
    let number = Affine::integer(number.into());
    let Some(minus) = &constraint.minus else {
        return Ok((clock, number));
    };
    let term = minus.as_fixed().and_then(|it| network.clocks[it].fixed.as_ref()?.plus(&number));
    Ok((clock, term.ok_or("a difference of clocks")?))
}
