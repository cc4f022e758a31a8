//! Expressions, as one process evaluates them.

use tockwise_ir::{BinaryOp, ClockConstraint, Conjunct, Expr, Id, Place, SlotId, Storage, Test};

use super::code::{self, FALSE, element, indices, number};
use super::{Builder, Observer};
use crate::program::{self, Access, Condition, Term, VariableId};

impl Builder<'_> {
    pub(super) fn term(&mut self, term: &Term) -> Expr {
        match term {
            Term::Const(value) => Expr::Const(*value),
            Term::Load(access) => {
                let place = self.place(access);
                self.load(place)
            }
            Term::Pid => number(self.pid().unwrap_or(0)),
            Term::Running if self.observer == Observer::None => self.running(),
            Term::Running => code::apply(BinaryOp::Add, self.running(), Expr::Const(1)),
            Term::Started => self.running(),
            Term::Last => self.last.map_or(FALSE, |last| self.load(Place::fixed(last))),
            Term::Timeout(span) => {
                if self.pid().is_none() && self.context.starting.is_none() {
                    self.refuse(*span, "`timeout` in a never claim or a formula");
                }
                self.saw_timeout = true;
                number(self.context.timeout)
            }
            Term::NonProgress => code::not(self.marked(|marks| marks.progress)),
            Term::Not(operand) => code::not(self.term(operand)),
            Term::Binary(op, operands, span) => {
                Expr::binary(*op, self.term(&operands[0]), self.term(&operands[1]), *span)
            }
            Term::And(terms) => code::all(terms.iter().map(|term| self.term(term))),
            Term::Or(terms) => code::any(terms.iter().map(|term| self.term(term))),
            Term::Conditional(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.term(part));
                code::conditional(condition, then, otherwise)
            }
            Term::Probe(probe, channel) => {
                let choice = self.choice(channel);
                self.probe(*probe, choice, channel.span)
            }
            Term::Poll(receive) => self.poll(receive),
            Term::Enabled(pid, span) => self.enabled_by_pid(pid, *span),
            Term::Priority(pid) => self.priority_by_pid(pid),
            Term::PcValue(span) => {
                self.refuse(*span, "`pc_value`, which gives Spin's own numbers for states,");
                FALSE
            }
            Term::RemoteLabel(remote, label) => self.remote_label(remote, &label.text),
            Term::RemoteVariable(remote, access) => self.remote_variable(remote, access),
        }
    }

    /// `_nr_pr`
    pub(super) fn running(&self) -> Expr {
        match (self.context.starting, self.running) {
            (Some(count), _) => number(count),
            (None, Some(slot)) => Expr::slot(slot),
            (None, None) => number(self.roster.initial.len()),
        }
    }

    pub(super) fn load(&self, place: Place<SlotId>) -> Expr {
        match place.as_fixed().map(|slot| &self.network.slots[slot]) {
            Some(slot) if slot.storage == Storage::Constant || self.context.starting.is_some() => {
                Expr::Const(slot.initial)
            }
            _ => Expr::Load(place),
        }
    }

    /// The first slot or clock of a global, or of a variable of the present process.
    pub(super) fn home(&self, variable: VariableId) -> usize {
        let local = self.homes.get(&(self.context.instance, variable));
        *local.unwrap_or_else(|| &self.homes[&(None, variable)])
    }

    pub(super) fn place<I: Id>(&mut self, access: &Access) -> Place<I> {
        self.saw_variables.insert(access.variable);
        self.place_from(self.home(access.variable), access)
    }

    /// The place of `access`, if its variable starts at `home`.
    pub(super) fn place_from<I: Id>(&mut self, home: usize, access: &Access) -> Place<I> {
        let first = Place::fixed(I::new(home + access.offset as usize));
        access.subscripts.iter().fold(first, |place, subscript| {
            let index = self.term(&subscript.index);
            element(place, index, indices(subscript.length), subscript.stride, access.span)
        })
    }

    pub(super) fn condition(&mut self, condition: &Condition) -> Conjunct {
        let test = match &condition.test {
            program::Test::Data(term) => Test::Data(self.term(term)),
            program::Test::Clock { clock, minus, relation, bound } => {
                Test::Clock(ClockConstraint {
                    clock: self.place(clock),
                    minus: minus.as_ref().map(|minus| self.place(minus)),
                    relation: *relation,
                    bound: self.term(bound),
                })
            }
        };
        Conjunct { when: None, test, text: condition.text.clone(), span: condition.span }
    }
}
