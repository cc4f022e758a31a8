//! Turns guards and resets into clocks over sets of phases.
//!
//! Such a clock starts when its set is entered, and its lower bound holds on every way out. So each
//! limit of a machine gets sets of its own: from a reset until the last time that an upper limit is
//! needed, or the first time that a lower one is. Where the future decides when that is, a phase is
//! copied for each guess. What was drawn with such clocks in the first place needs no guess.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use petgraph::unionfind::UnionFind;
use tockwise_ir::{ClockId, Network};

use super::machine::{Limit, Machine, Step};
use crate::names::Namer;
use crate::{Refusable, Refusal};

/// The most copies of phases that one automaton may need.
const MOST_COPIES: usize = 1_000;

/// What a copy of a phase knows about one limit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// It is in a set. Where a reset leads from a set into the same, two sets take turns.
    Measured { turn: bool },
    /// The lower limit has been passed.
    Passed,
    /// No step that needs the limit is taken before the next reset.
    Waived,
}

/// What lies ahead of each phase, for one limit and up to the next reset of its clock.
struct Outlook<'m> {
    limit: &'m Limit,
    /// Whether the limit can still be needed.
    needed: Vec<bool>,
    /// Whether the reset can come before a lower limit is needed.
    avoidable: Vec<bool>,
    /// Phases have the same number if one measurement can pass through both.
    area: Vec<usize>,
}

impl<'m> Outlook<'m> {
    fn new(machine: &'m Machine, limit: &'m Limit) -> Self {
        let tests = |step: &Step| step.guard.contains(limit);
        let resets = |step: &Step| step.resets.contains(&limit.clock);
        let goes_on = |step: &Step| !resets(step) && (limit.is_upper || !tests(step));
        let leading_to = |mut marked: Vec<bool>, goal: &dyn Fn(&Step) -> bool| {
            let spreads = |step: &&Step, marked: &[bool]| {
                !marked[step.source] && (goal(step) || goes_on(step) && marked[step.target])
            };
            while let Some(step) = machine.steps.iter().find(|step| spreads(step, &marked)) {
                marked[step.source] = true;
            }
            marked
        };
        let bounded = machine.phases.iter().map(|phase| phase.ceilings.contains(limit));
        let needed = leading_to(bounded.collect(), &tests);
        let avoidable = leading_to(vec![false; needed.len()], &|step| resets(step) && !tests(step));
        let mut areas = UnionFind::new(needed.len());
        for step in machine.steps.iter().filter(|step| goes_on(step)) {
            if !limit.is_upper || needed[step.target] {
                areas.union(step.source, step.target);
            }
        }
        Self { limit, needed, avoidable, area: areas.into_labeling() }
    }

    /// The guesses at `phase`, while a measurement can begin or, for an upper limit, end.
    fn guesses(&self, machine: &Machine, phase: usize, turn: bool) -> Vec<Status> {
        let is_certain = match self.limit.is_upper {
            true => {
                let mut leaving = machine.steps.iter().filter(|step| step.source == phase);
                let ceilings = &machine.phases[phase].ceilings;
                ceilings.contains(self.limit)
                    || !ceilings.is_empty() && leaving.all(|step| step.guard.contains(self.limit))
            }
            false => !self.avoidable[phase],
        };
        match (self.needed[phase], is_certain) {
            (false, _) => vec![Status::Waived],
            (true, true) => vec![Status::Measured { turn }],
            (true, false) => vec![Status::Measured { turn }, Status::Waived],
        }
    }

    /// Each status that `step` can lead to from `status`.
    fn after(&self, machine: &Machine, status: Status, step: &Step) -> Vec<Status> {
        let (limit, target) = (self.limit, step.target);
        let tests = step.guard.contains(limit);
        let is_pending = !limit.is_upper && !tests && matches!(status, Status::Measured { .. });
        match status {
            Status::Waived if tests => Vec::new(),
            // The copy that has waived the limit takes these.
            _ if is_pending && step.resets.contains(&limit.clock) => Vec::new(),
            _ if is_pending && !self.needed[target] && self.avoidable[target] => Vec::new(),
            _ if is_pending => vec![status],
            _ if step.resets.contains(&limit.clock) => {
                let returns = self.area[step.source] == self.area[target];
                self.guesses(machine, target, returns && status == Status::Measured { turn: false })
            }
            Status::Waived if machine.phases[target].ceilings.contains(limit) => Vec::new(),
            Status::Measured { turn } if limit.is_upper => self.guesses(machine, target, turn),
            Status::Measured { .. } | Status::Passed if self.needed[target] => vec![Status::Passed],
            _ => vec![Status::Waived],
        }
    }
}

/// A phase, with a status for each limit.
type Copy = (usize, Vec<Status>);

/// The copies that can be entered, each with those that follow it.
struct Unfolding<'m> {
    machine: &'m Machine,
    outlooks: Vec<Outlook<'m>>,
    initial: BTreeSet<Copy>,
    successors: BTreeMap<Copy, BTreeSet<Copy>>,
}

impl<'m> Unfolding<'m> {
    fn new(machine: &'m Machine) -> Refusable<Self> {
        let ceilings = machine.phases.iter().flat_map(|phase| &phase.ceilings);
        let limits: BTreeSet<_> =
            ceilings.chain(machine.steps.iter().flat_map(|it| &it.guard)).collect();
        let outlooks = limits.into_iter().map(|limit| Outlook::new(machine, limit)).collect();
        let mut this =
            Self { machine, outlooks, initial: BTreeSet::new(), successors: BTreeMap::new() };
        let phases = || 0..machine.phases.len();
        for phase in phases().filter(|&it| machine.phases[it].initial) {
            this.initial.extend(this.copies(phase, |_, it| it.guesses(machine, phase, false))?);
        }
        this.explore(this.initial.iter().cloned().collect())?;
        // A phase that is never entered is still its author's.
        for phase in phases() {
            if this.successors.range((phase, Vec::new())..(phase + 1, Vec::new())).next().is_none()
            {
                let first = this.outlooks.iter().map(|it| it.guesses(machine, phase, false)[0]);
                this.explore(vec![(phase, first.collect())])?;
            }
        }
        Ok(this)
    }

    /// The copies of `phase` with each combination of the statuses that `choices` gives.
    fn copies(
        &self,
        phase: usize,
        choices: impl Fn(usize, &Outlook) -> Vec<Status>,
    ) -> Refusable<Vec<Copy>> {
        let mut copies = vec![(phase, Vec::new())];
        for (index, outlook) in self.outlooks.iter().enumerate() {
            let choices = choices(index, outlook);
            let extended = copies.iter().flat_map(|(_, known): &Copy| {
                choices.iter().map(|&status| (phase, [&known[..], &[status]].concat()))
            });
            copies = extended.collect();
            self.allow(copies.len())?;
        }
        Ok(copies)
    }

    fn explore(&mut self, mut waiting: Vec<Copy>) -> Refusable<()> {
        while let Some(copy) = waiting.pop() {
            if self.successors.contains_key(&copy) {
                continue;
            }
            let mut next = BTreeSet::new();
            for step in self.machine.steps.iter().filter(|step| step.source == copy.0) {
                let after =
                    |index: usize, it: &Outlook| it.after(self.machine, copy.1[index], step);
                next.extend(self.copies(step.target, after)?);
            }
            next.remove(&copy);
            waiting.extend(next.iter().cloned());
            self.successors.insert(copy, next);
            self.allow(self.successors.len())?;
        }
        Ok(())
    }

    fn allow(&self, copies: usize) -> Refusable<()> {
        if copies > self.machine.phases.len() + MOST_COPIES {
            let construct =
                format!("an automaton whose clocks need over {MOST_COPIES} more phases");
            return Err(Refusal::new(construct, None));
        }
        Ok(())
    }

    /// The clocks, over sets of positions among the copies.
    fn scopes(&self) -> Vec<Scope<'m>> {
        let mut scopes: Vec<Scope> = Vec::new();
        for (index, Outlook { limit, area, .. }) in self.outlooks.iter().enumerate() {
            let mut sets = BTreeMap::<_, BTreeSet<_>>::new();
            for (position, (phase, statuses)) in self.successors.keys().enumerate() {
                if let Status::Measured { turn } = statuses[index] {
                    sets.entry((area[*phase], turn)).or_default().insert(position);
                }
            }
            let side = usize::from(limit.is_upper);
            for over in sets.into_values() {
                let fits = |it: &Scope| it.clock == Some(limit.clock) && it.ends[side].is_none();
                let scope = Scope::find(&mut scopes, over, fits);
                (scope.clock, scope.ends[side]) = (Some(limit.clock), Some(*limit));
            }
        }
        for set in &self.machine.must_leave {
            let copies = self.successors.keys().enumerate();
            let over = copies.filter(|(_, copy)| set.contains(&copy.0)).map(|it| it.0).collect();
            Scope::find(&mut scopes, over, |it| it.ends[1].is_none()).must_leave = true;
        }
        scopes
    }
}

/// `clock c in interval over phases`
#[derive(Default)]
struct Scope<'m> {
    clock: Option<ClockId>,
    over: BTreeSet<usize>,
    /// The lower and the upper limit.
    ends: [Option<&'m Limit>; 2],
    must_leave: bool,
}

impl Scope<'_> {
    /// A scope `over` these phases that `fits`, which may be a new one.
    fn find(
        scopes: &mut Vec<Self>,
        over: BTreeSet<usize>,
        fits: impl Fn(&Self) -> bool,
    ) -> &mut Self {
        let known = scopes.iter().position(|it| it.over == over && fits(it));
        let position = known.unwrap_or_else(|| {
            scopes.push(Self { over, ..Self::default() });
            scopes.len() - 1
        });
        &mut scopes[position]
    }

    fn interval(&self, network: &Network) -> String {
        let [low, high] = self.ends.map(|end| {
            end.map(|limit| (limit.bound.display(&network.parameters).to_string(), limit.is_closed))
        });
        let (low, starts_closed) = low.unwrap_or(("0".to_owned(), false));
        // Alone, a parameter of this name would mean no bound.
        let high = high
            .map(|(bound, closed)| (if bound == "w" { "1*w".to_owned() } else { bound }, closed));
        let (high, ends_closed) = high.unwrap_or(("w".to_owned(), !self.must_leave));
        let (open, close) =
            (if starts_closed { '[' } else { '(' }, if ends_closed { ']' } else { ')' });
        format!("{open}{low}, {high}{close}")
    }

    /// What the model calls its clock, unless that is the one of every `for`.
    fn name<'n>(&self, network: &'n Network) -> Option<&'n str> {
        let name = network.clocks[self.clock?].name.rsplit('.').next()?;
        (name != "len").then_some(name)
    }
}

/// The body of an automaton that admits what `machine` does.
pub fn draw(machine: &Machine, network: &Network) -> Refusable<String> {
    let unfolding = Unfolding::new(machine)?;
    let copies: Vec<_> = unfolding.successors.keys().collect();
    let names = Namer::default().claim_all(copies.iter().map(|it| &machine.phases[it.0].name));
    let list = |positions: &mut dyn Iterator<Item = usize>| {
        positions.map(|it| names[it].as_str()).collect::<Vec<_>>().join(", ")
    };
    let (mut scopes, mut text) = (unfolding.scopes(), String::new());
    for (position, &copy) in copies.iter().enumerate() {
        let is_own = |it: &Scope| {
            it.over.iter().eq([&position]) && (it.name(network).is_none() || !network.has_phases())
        };
        let own = scopes.iter().position(is_own).map(|it| scopes.remove(it));
        let stay = own.map(|it| format!(" for {}", it.interval(network))).unwrap_or_default();
        let initial = if unfolding.initial.contains(copy) { " initial" } else { "" };
        let assertion = &machine.phases[copy.0].assertion;
        _ = writeln!(text, "  phase {}{initial}{stay} : {assertion};", names[position]);
    }
    let clocks =
        Namer::default().claim_all(scopes.iter().map(|it| it.name(network).unwrap_or("stay")));
    for (scope, name) in scopes.iter().zip(clocks) {
        let over = list(&mut scope.over.iter().copied());
        _ = writeln!(text, "  clock {name} in {} over {over};", scope.interval(network));
    }
    for (name, next) in names.iter().zip(unfolding.successors.values()) {
        if !next.is_empty() {
            let mut targets = next.iter().filter_map(|it| copies.binary_search(&it).ok());
            _ = writeln!(text, "  {name} -> {};", list(&mut targets));
        }
    }
    Ok(text)
}
