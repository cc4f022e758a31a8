//! `run`, and the death of a process.
//!
//! Pids form a stack. A `run` is a send to the dormant process whose pid is `_nr_pr`, and only the
//! process with the highest pid can die. A dormant process has all its variables at 0.

use tockwise_ir::{
    ChannelId, ClockId, Edge, Expr, FaultKind, Id, Interval, Place, SlotId, Span, Statement, Sync,
};

use super::code::{self, any, between, conjunct, element, equal, indices, not, number, set};
use super::sites::Mode;
use super::step::{Way, reset};
use super::{Builder, Instance};
use crate::flow::Graph;
use crate::limits;
use crate::program::{Action, Initial, ProctypeId, Program, Run, Start};
use crate::roster::Roster;

/// The most slots that are filled one by one rather than by a loop.
const UNROLLED: u32 = 16;

/// How the processes of one proctype are started.
#[derive(Clone, Copy, Debug)]
pub(super) struct Launch {
    /// One channel for each of `pids`.
    first: ChannelId,
    pids: Interval,
    /// Scratch slots for the priority, and then for the arguments.
    values: SlotId,
}

pub(super) fn instances(
    program: &Program,
    graphs: &[Graph],
    roster: &Roster,
    claim: Option<ProctypeId>,
) -> Vec<Instance> {
    // No process below one that never ends can die.
    let lasting = roster.initial.iter().rposition(|proctype| !graphs[proctype.0].can_end());
    let processes = roster.members.iter().map(|&(pid, proctype)| {
        let name = &program[proctype].name.text;
        let initial = roster.initial.get(pid) == Some(&proctype);
        let mortal = graphs[proctype.0].can_end() && lasting < Some(pid);
        let is_run = program.runs().any(|run| run.proctype == proctype);
        Instance {
            proctype,
            pid: Some(pid),
            name: if roster.pids(proctype).count() == 1 {
                name.clone()
            } else {
                format!("{name}({pid})")
            },
            initial,
            spawned: is_run && (!initial || mortal && pid > 0),
            mortal,
            priority: None,
            fixed_priority: 1,
        }
    });
    let claim = claim.map(|proctype| Instance {
        proctype,
        pid: None,
        name: program[proctype].name.text.clone(),
        initial: true,
        spawned: false,
        mortal: false,
        priority: None,
        fixed_priority: 1,
    });
    processes.chain(claim).collect()
}

impl Builder<'_> {
    /// The instances of `proctype` that the present process can start.
    pub(super) fn children(&self, proctype: ProctypeId) -> Vec<usize> {
        let mut children = self.instances_of(proctype);
        children.retain(|&child| {
            self.instances[child].spawned && self.instances[child].pid > self.pid()
        });
        children
    }

    pub(super) fn parameter_slots(&self, instance: usize) -> Vec<SlotId> {
        let proctype = &self.program[self.instances[instance].proctype];
        let slots = |&parameter| {
            let first = self.homes[&(Some(instance), parameter)];
            (first..first + self.program[parameter].shape.size() as usize).map(SlotId::new)
        };
        proctype.locals[..proctype.parameters].iter().flat_map(slots).collect()
    }

    /// There must be an instance of `proctype`.
    fn launch(&mut self, proctype: ProctypeId) -> Launch {
        if let Some(launch) = self.launches.get(&proctype.0) {
            return *launch;
        }
        let (name, pids) = (&self.program[proctype].name.text, ranges(self.roster.pids(proctype)));
        let pids = Interval::new(pids[0].low, pids[pids.len() - 1].high);
        let first = ChannelId::new(self.network.channels.len());
        for pid in pids.values() {
            self.add_channel(format!("run {name}({pid})"));
        }
        let arguments = self.parameter_slots(self.instances_of(proctype)[0]).len();
        let launch =
            Launch { first, pids, values: self.scratches(&format!("run {name}"), 1 + arguments) };
        self.launches.insert(proctype.0, launch);
        launch
    }

    /// The ways to do `run` and then `effect`: with the new process, or asking for room for it.
    pub(super) fn start(&mut self, run: &Run, effect: Vec<Statement>, span: Span) -> Vec<Way> {
        let (children, running) = (self.children(run.proctype), self.running());
        let present: Vec<_> =
            children.iter().filter_map(|&child| self.instances[child].pid).collect();
        let has_room =
            any(ranges(present.iter().copied()).into_iter().map(|it| between(&running, it)));
        let text = "there is room for the process";
        let mut ways = Vec::new();
        if let Some(&child) = children.first() {
            let launch = self.launch(run.proctype);
            let priority = self.instances[child]
                .priority
                .map(|_| set(launch.values, Expr::Const(run.priority)));
            let arguments = run.arguments.iter().enumerate();
            let arguments =
                arguments.map(|(at, it)| set(launch.values.plus(1 + at), self.term(it)));
            let update = priority.into_iter().chain(arguments).chain(effect).collect();
            let channel =
                element(Place::fixed(launch.first), running.clone(), launch.pids, 1, span);
            ways.push(Way {
                guard: vec![conjunct(has_room.clone(), text, span)],
                sync: Sync::Send(channel),
                update,
            });
        }
        let lowest = self.pid().map_or(0, |pid| pid + 1);
        let missing = (lowest..=self.roster.capacity().min(limits::PROCESSES - 1))
            .filter(|pid| !present.contains(pid));
        let ask = |pid| {
            let request =
                Statement::Fail(FaultKind::Outgrown(Roster::request(run.proctype, pid)), span);
            code::only_if(equal(running.clone(), number(pid)), vec![request])
        };
        let mut update: Vec<_> = missing.flat_map(ask).collect();
        let limit = self.message(&format!("more than {} processes would exist", limits::PROCESSES));
        update.push(Statement::Fail(FaultKind::Limit(limit), span));
        ways.push(Way::alone(vec![conjunct(not(has_room), text, span)], update));
        ways
    }

    /// The edge by which a `run` starts the present process.
    pub(super) fn birth(&mut self) -> Edge {
        let instance = self.current();
        let Instance { proctype, pid, priority, .. } = self.instances[instance];
        let (launch, span) = (self.launch(proctype), self.program[proctype].name.span);
        let mut update = Vec::from_iter(self.running.map(|slot| code::add(Place::fixed(slot), 1)));
        update.extend(priority.map(|slot| set(slot, Expr::slot(launch.values))));
        let parameters = self.parameter_slots(instance).into_iter().enumerate();
        update
            .extend(parameters.map(|(at, slot)| set(slot, Expr::slot(launch.values.plus(1 + at)))));
        self.saw_variables.clear();
        update.extend(self.initialisers());
        self.refuse_overtaken_initialisers(proctype);
        let sites = self.sites(instance);
        let entry = sites.get(self.graph(instance).entry, Mode::Waiting);
        let channel =
            element(Place::fixed(launch.first), number(pid.unwrap_or(0)), launch.pids, 1, span);
        let edge = Edge::new(sites.get(Graph::DORMANT, Mode::Waiting), entry, span);
        Edge { sync: Sync::Receive(channel), update, text: Some(String::new()), ..edge }
    }

    fn initialisers(&mut self) -> Vec<Statement> {
        let (instance, mut update) = (self.current(), Vec::new());
        for &local in &self.program[self.instances[instance].proctype].locals {
            let (home, variable) = ((Some(instance), local), &self.program[local]);
            let first = self.homes[&home];
            if variable.shape.is_clock() {
                let clocks = first..first + variable.shape.size() as usize;
                update.extend(
                    clocks.map(|clock| reset(Place::fixed(ClockId::new(clock)), variable.span)),
                );
            } else if !self.is_constant(home) {
                for &Initial { offset, len, ref value } in &variable.initial {
                    let slot = |offset| SlotId::new(first + offset as usize);
                    match value {
                        Start::Value(term) => {
                            let value = self.term(term);
                            update.extend(self.fill(slot(offset), len, value));
                        }
                        Start::Channel(_) => update.extend((offset..offset + len).map(|at| {
                            set(slot(at), Expr::Const(self.channels.declared(home, at)))
                        })),
                    }
                }
            }
        }
        update
    }

    /// In `x = run P()` Spin initialises `P` before it stores into `x`, but a sender's update is first.
    fn refuse_overtaken_initialisers(&mut self, proctype: ProctypeId) {
        for step in self.program.steps() {
            if let (Some(run), Action::Assign(stores)) = (&step.run, &step.action)
                && run.proctype == proctype
                && let stored = stores[0].0.variable
                && self.saw_variables.contains(&stored)
                && self.program.globals.contains(&stored)
            {
                self.refuse(
                    step.span,
                    "storing a pid in a variable that an initialiser of the new process reads",
                );
            }
        }
    }

    /// The last step of the present process, if it can ever take it.
    pub(super) fn death(&mut self, span: Span) -> Option<Way> {
        let instance = self.current();
        let Instance { proctype, pid, priority, mortal, .. } = self.instances[instance];
        let running = self.running.filter(|_| mortal)?;
        let mut owned = self.queues_of(instance);
        for &local in &self.program[proctype].locals {
            let (home, shape) = ((Some(instance), local), &self.program[local].shape);
            if !shape.is_clock() && !self.is_constant(home) {
                owned.push((SlotId::new(self.homes[&home]), shape.size()));
            }
        }
        owned.extend(priority.map(|slot| (slot, 1)));
        let mut update: Vec<_> = owned
            .into_iter()
            .flat_map(|(first, len)| self.fill(first, len, Expr::Const(0)))
            .collect();
        update.push(set(running, number(pid?)));
        let youngest = equal(Expr::slot(running), number(pid? + 1));
        Some(Way::alone(vec![conjunct(youngest, "_nr_pr == _pid + 1", span)], update))
    }

    fn fill(&mut self, first: SlotId, len: u32, value: Expr) -> Vec<Statement> {
        if len <= UNROLLED {
            return (0..len as usize).map(|at| set(first.plus(at), value.clone())).collect();
        }
        let (range, span) = (indices(len), Span::default());
        let slot = self.scratch("index", range);
        let target = element(Place::fixed(first), Expr::slot(slot), range, 1, span);
        vec![Statement::ForEach {
            slot,
            range,
            body: vec![code::store(target, None, value, span)],
            span,
        }]
    }
}

/// Rising `values` as intervals.
fn ranges(values: impl Iterator<Item = usize>) -> Vec<Interval> {
    let mut ranges: Vec<Interval> = Vec::new();
    for value in values.map(|value| value as i32) {
        match ranges.last_mut() {
            Some(last) if last.high + 1 == value => last.high = value,
            _ => ranges.push(Interval::new(value, value)),
        }
    }
    ranges
}
