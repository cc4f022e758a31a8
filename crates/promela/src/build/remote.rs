//! What one process can tell of the others: where they are, and what their variables hold.

use tockwise_ir::{Expr, Id, Predicate, ProcessId, Span};

use super::Builder;
use super::code::{self, FALSE, TRUE, all, any, equal, not, number};
use super::sites::Mode;
use crate::flow::Graph;
use crate::program::{Access, Marks, ProctypeId, Remote, Term};

impl Builder<'_> {
    pub(super) fn at(&self, instance: usize, node: usize) -> Expr {
        any(self
            .sites(instance)
            .copies(node)
            .map(|location| Expr::At(ProcessId::new(instance), location)))
    }

    pub(super) fn at_label(&self, instance: usize, label: &str) -> Expr {
        let labels = self.graph(instance).labels.iter().filter(|(name, _)| name == label);
        any(labels.map(|&(_, node)| self.at(instance, node)))
    }

    pub(super) fn alive(&self, instance: usize) -> Expr {
        let about = &self.instances[instance];
        match self.context.starting {
            Some(count) => number(about.initial && about.pid < Some(count)),
            None if about.initial && !about.mortal => TRUE,
            None => not(self.at(instance, Graph::DORMANT)),
        }
    }

    /// Whether `instance` waits at a node with `mark`. It is never asked in a hidden state.
    fn at_mark(&self, instance: usize, mark: fn(Marks) -> bool) -> Expr {
        let nodes = &self.graph(instance).nodes;
        let sites = self.sites(instance).all.iter().enumerate();
        let marked =
            sites.filter(|(_, (node, mode))| *mode != Mode::Holding && mark(nodes[*node].marks));
        any(marked.map(|(location, _)| Expr::At(ProcessId::new(instance), Id::new(location))))
    }

    /// Whether some process, or the trace, is at a node with `mark`.
    pub fn marked(&self, mark: fn(Marks) -> bool) -> Expr {
        let processes = (0..self.instances.len()).map(|instance| self.at_mark(instance, mark));
        any(processes.chain([self.trace_marked(mark)]))
    }

    /// That nothing can move only if every process is at a valid end.
    pub fn ends_validly(&self) -> Predicate {
        let ended =
            (0..self.instances.len()).map(|instance| self.at_mark(instance, |marks| marks.end));
        Predicate::Or(vec![Predicate::Data(all(ended)), Predicate::Deadlock.negated()])
    }

    /// The indices of the instances of `proctype`, by rising pid.
    pub(super) fn instances_of(&self, proctype: ProctypeId) -> Vec<usize> {
        (0..self.instances.len()).filter(|&it| self.instances[it].proctype == proctype).collect()
    }

    /// Each process that `pid` can mean, with the test of whether it does, should it be alive.
    pub(super) fn by_pid(&mut self, pid: &Term) -> Vec<(usize, Expr)> {
        let mut wanted = self.term(pid);
        // Each test repeats the expression, so one that may be large is written once.
        if !matches!(&wanted, Expr::Const(_))
            && !matches!(&wanted, Expr::Load(place) if place.indices.is_empty())
        {
            let (function, _) = self.add_valued_function("pid".to_owned(), Vec::new(), wanted);
            wanted = super::call(function, [], Span::default());
        }
        let pids =
            self.instances.iter().enumerate().filter_map(|(index, it)| Some((index, it.pid?)));
        let tests = pids.map(|(index, pid)| (index, equal(wanted.clone(), number(pid))));
        tests.filter(|(_, test)| *test != FALSE).collect()
    }

    /// What `read` gives for the process that `remote` means, or 0 if there is none.
    fn ask(&mut self, remote: &Remote, mut read: impl FnMut(&mut Self, usize) -> Expr) -> Expr {
        let mut meant = match &remote.pid {
            Some(pid) => self.by_pid(pid),
            None => (0..self.instances.len()).map(|instance| (instance, TRUE)).collect(),
        };
        meant.retain(|&(instance, _)| self.instances[instance].proctype == remote.proctype);
        let case = |(instance, test)| (all([test, self.alive(instance)]), read(self, instance));
        code::first_value(meant.into_iter().map(case).collect(), FALSE)
    }

    pub(super) fn remote_label(&mut self, remote: &Remote, label: &str) -> Expr {
        self.ask(remote, |this, instance| this.at_label(instance, label))
    }

    pub(super) fn remote_variable(&mut self, remote: &Remote, access: &Access) -> Expr {
        self.ask(remote, |this, instance| {
            let place = this.place_from(this.homes[&(Some(instance), access.variable)], access);
            this.load(place)
        })
    }
}
