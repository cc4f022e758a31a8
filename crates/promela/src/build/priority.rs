//! Priorities, and `enabled`, which they are defined by.
//!
//! A process may move only if no process with a higher priority is enabled. That is a guard, unless
//! clocks take part; then it is the priority of the IR's process, which cannot change.

use std::collections::BTreeSet;

use tockwise_ir::{Conjunct, Expr, Interval, Place, Span, Statement};

use super::code::{self, FALSE, TRUE, all, any, between, conjunct, greater, not, set};
use super::{Builder, call};
use crate::program::{ProctypeId, Term};

const PRIORITIES: Interval = Interval::new(1, 255);

impl Builder<'_> {
    /// The priority of every process of `proctype`, if there is just one.
    fn fixed_priority(&self, proctype: ProctypeId) -> Option<i32> {
        let declared = &self.program[proctype];
        let runs =
            self.program.runs().filter(|run| run.proctype == proctype).map(|run| run.priority);
        let all: BTreeSet<_> =
            runs.chain((declared.active > 0).then_some(declared.priority)).collect();
        (all.len() <= 1 && !self.program.uses.set_priority)
            .then(|| all.first().copied().unwrap_or(1))
    }

    pub(super) fn lay_out_priorities(&mut self) {
        for instance in (0..self.instances.len()).filter(|_| self.program.uses.priorities.is_some())
        {
            let about = &self.instances[instance];
            if let Some(fixed) = self.fixed_priority(about.proctype) {
                self.instances[instance].fixed_priority = fixed;
            } else if about.pid.is_some() {
                let initial = if about.initial { self.program[about.proctype].priority } else { 0 };
                let slot = self.add_counter(
                    "_priority",
                    Some(instance),
                    PRIORITIES.high as usize,
                    initial as usize,
                );
                self.instances[instance].priority = Some(slot);
            }
        }
    }

    /// Whether clocks can decide if a step is possible.
    fn is_timed(&self) -> bool {
        self.program.steps().any(|step| step.tests_clocks() || !step.within.is_empty())
    }

    pub(super) fn check_priorities(&mut self) {
        let Some(span) = self.program.uses.priorities else { return };
        if self.program.has_rendezvous() {
            self.refuse(span, "a priority in a model with rendezvous channels");
        } else if self.is_timed() && self.instances.iter().any(|it| it.priority.is_some()) {
            self.refuse(span, "a priority that varies in a model with clock constraints");
        }
    }

    fn priority(&self, instance: usize) -> Expr {
        let about = &self.instances[instance];
        match about.priority {
            Some(slot) => self.load(Place::fixed(slot)),
            None => Expr::Const(about.fixed_priority),
        }
    }

    /// The priority that the IR's process has.
    pub(super) fn process_priority(&self) -> i32 {
        let used = self.program.uses.priorities.is_some() && self.is_timed();
        used.then(|| self.priority(self.current()).constant()).flatten().unwrap_or(0)
    }

    pub(super) fn priority_by_pid(&mut self, pid: &Term) -> Expr {
        let meant = self.by_pid(pid).into_iter();
        let cases = meant.map(|(it, test)| (all([test, self.alive(it)]), self.priority(it)));
        code::first_value(cases.collect(), FALSE)
    }

    pub(super) fn set_priority(
        &mut self,
        pid: &Term,
        priority: &Term,
        span: Span,
    ) -> Vec<Statement> {
        let (value, invalid) =
            (self.term(priority), self.fail("a priority must be from 1 to 255", span));
        let meant = self.by_pid(pid);
        let case = |(instance, test): (usize, Expr)| {
            let store = set(self.instances[instance].priority?, value.clone());
            let checked = code::first_case(
                vec![(between(&value, PRIORITIES), vec![store])],
                vec![invalid.clone()],
            );
            Some((all([test, self.alive(instance)]), checked))
        };
        code::first_case(meant.into_iter().filter_map(case).collect(), Vec::new())
    }

    /// What each step of the present process needs besides its own guard.
    pub(super) fn permission(&mut self) -> Vec<Conjunct> {
        let own = self.current();
        let mut guard = Vec::from_iter(self.provided(own));
        let Some(span) = self.program.uses.priorities else { return guard };
        if self.is_timed() || self.program.has_rendezvous() {
            return guard;
        }
        // A timeout only enables more, so it never lifts what a priority forbids.
        let saw_timeout = self.saw_timeout;
        for other in (0..self.instances.len()).filter(|&other| other != own) {
            let higher = greater(self.priority(other), self.priority(own));
            if higher != FALSE && self.instances[other].pid.is_some() {
                let provided = self.provided(other).map_or(TRUE, |it| super::step::holds(&[it]));
                let preempts = all([higher, provided, self.enabled(other, span)]);
                let text = format!(
                    "{}, which has a higher priority, cannot move",
                    self.instances[other].name
                );
                guard.push(conjunct(not(preempts), text, span));
            }
        }
        self.saw_timeout = saw_timeout;
        guard
    }

    fn provided(&mut self, instance: usize) -> Option<Conjunct> {
        let provided = self.program[self.instances[instance].proctype].provided.as_ref()?;
        Some(self.as_process(Some(instance), |this| this.condition(provided)))
    }

    pub(super) fn enabled_by_pid(&mut self, pid: &Term, span: Span) -> Expr {
        if self.program.has_rendezvous() || self.is_timed() {
            self.refuse(span, "`enabled` in a model with rendezvous channels or clock constraints");
            return FALSE;
        }
        let mut cases = Vec::new();
        for (instance, test) in self.by_pid(pid) {
            let value = match self.context.instance == Some(instance) {
                true => {
                    self.invalid_value("a process cannot ask whether it is enabled itself", span)
                }
                false => self.enabled(instance, span),
            };
            cases.push((all([test, self.alive(instance)]), value));
        }
        code::first_value(cases, FALSE)
    }

    /// Whether `instance` has a statement that it can execute.
    fn enabled(&mut self, instance: usize, span: Span) -> Expr {
        let key = (instance, self.context.timeout);
        let (function, reads_timeout) = match self.enabled.get(&key) {
            Some(&Some(known)) => known,
            // Nothing else is known while the initial state is worked out.
            _ if self.context.starting.is_some() => {
                return self.invalid_value("nothing runs yet", span);
            }
            Some(None) => {
                self.refuse(span, "`enabled` in processes that ask it of each other");
                return FALSE;
            }
            None => {
                self.enabled.insert(key, None);
                let before = std::mem::take(&mut self.saw_timeout);
                let value = self.as_process(Some(instance), Self::has_executable_step);
                let reads_timeout = std::mem::replace(&mut self.saw_timeout, before);
                let name = format!("enabled({})", self.instances[instance].name);
                let (function, _) = self.add_valued_function(name, Vec::new(), value);
                self.enabled.insert(key, Some((function, reads_timeout)));
                (function, reads_timeout)
            }
        };
        self.saw_timeout |= reads_timeout;
        call(function, [], span)
    }

    fn has_executable_step(&mut self) -> Expr {
        let instance = self.current();
        let nodes = self.graph(instance).nodes.iter().enumerate();
        any(nodes.map(|(index, node)| {
            let steps = any(node.transitions.iter().map(|it| self.can_take(it)));
            if steps == FALSE { FALSE } else { all([self.at(instance, index), steps]) }
        }))
    }
}
