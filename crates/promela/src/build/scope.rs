//! The names that the common queries may use.

use std::sync::Arc;

use tockwise_ir::{Expr, Id, Interval, Parameter, SlotId, Span, Storage};
use tockwise_query::lower::{Effects, Formal, Object, Passing, Signature};
use tockwise_query::types::{Size, Type};
use tockwise_query::{Family, Members, Names, Scope, Symbol};

use super::Builder;
use super::code::{FALSE, indices};
use crate::ast::Probe;
use crate::limits;
use crate::program::{Meaning, ProctypeId, Remote, Scalar, Shape};

impl Builder<'_> {
    /// `constants` are the macros that stand for a number.
    pub fn scope(&mut self, constants: &[(String, i32)]) -> Scope {
        let mut scope = Scope::default();
        for (name, value) in constants {
            scope.set(name, Symbol::Constant(*value, Type::ANY_INT));
        }
        if self.channels.count() > 0 {
            scope.set("len", self.length_function());
        }
        let running = self.running.map(|slot| self.counter(slot));
        let fixed = || Symbol::Constant(self.roster.initial.len() as i32, Type::ANY_INT);
        scope.set("_nr_pr", running.unwrap_or_else(fixed));
        if let Some(last) = self.last {
            scope.set("_last", self.counter(last));
        }
        for (name, meaning) in &self.program.names {
            match *meaning {
                Meaning::Variable(id) => {
                    scope.set(name, self.object(&self.program[id].shape, self.homes[&(None, id)]))
                }
                Meaning::Mtype { value, .. } => {
                    scope.set(name, Symbol::Constant(value, Type::ANY_INT))
                }
                Meaning::Proctype => {}
            }
        }
        for (id, _) in self.program.proctypes().filter(|(_, proctype)| !proctype.is_observer()) {
            self.add_proctype(id, &mut scope);
        }
        scope
    }

    fn counter(&self, slot: SlotId) -> Symbol {
        self.object(&Shape::Scalar(Scalar::Int(self.network.slots[slot].range)), slot.index())
    }

    fn object(&self, shape: &Shape, first: usize) -> Symbol {
        let mut start = Size::default();
        *(if shape.is_clock() { &mut start.clocks } else { &mut start.slots }) = first as u32;
        Symbol::Object(Object::shared(self.query_type(shape), start))
    }

    fn query_type(&self, shape: &Shape) -> Type {
        match shape {
            Shape::Scalar(Scalar::Bool) => Type::Bool,
            Shape::Scalar(scalar) => Type::bounded(self.range(*scalar)),
            Shape::Clock => Type::Clock,
            Shape::Array(element, length) => Type::array(
                Type::bounded(indices(*length)),
                indices(*length),
                self.query_type(element),
            ),
            Shape::Record(record) => {
                let fields = record
                    .fields
                    .iter()
                    .map(|(_, it)| (it.name.clone(), self.query_type(&it.shape)));
                Type::record(fields.collect())
            }
        }
    }

    /// `len(channel)`, which is 0 for what is no channel.
    fn length_function(&mut self) -> Symbol {
        let range = self.range(Scalar::Channel);
        let first = self.scratch("channel", range);
        let choice = self.choice_among(Expr::slot(first), &self.anything());
        let invalid = choice.invalid.clone();
        let valid = super::banks::Choice { invalid: FALSE, ..choice };
        let length = super::code::conditional(
            invalid,
            FALSE,
            self.probe(Probe::Len, valid, Span::default()),
        );
        let (id, result) =
            self.add_valued_function("len".to_owned(), vec![Parameter { first, len: 1 }], length);
        Symbol::Function(Arc::new(Signature {
            id,
            formals: vec![Formal { ty: Type::bounded(range), passing: Passing::Value }],
            result: Object::shared(
                Type::ANY_INT,
                Size { slots: result.index() as u32, ..Size::default() },
            ),
            effects: Effects::default(),
        }))
    }

    /// A query is resolved before it is known which pids a `run` gives out. So such a proctype
    /// has a member for every pid, and `P.label` is Promela's `P@label` however many there are.
    fn add_proctype(&mut self, id: ProctypeId, scope: &mut Scope) {
        let (name, instances) = (&self.program[id].name.text, self.instances_of(id));
        let mut members: Vec<_> = (instances.iter())
            .map(|&it| Arc::new(Members::named(self.instances[it].name.clone(), self.members(it))))
            .collect();
        let pids: Vec<_> = self.roster.pids(id).collect();
        if self.program.runs().all(|run| run.proctype != id) {
            match pids[..] {
                [] => {}
                [_] => scope.set(name, Symbol::Process(members.remove(0))),
                [low, .., high] => {
                    scope.set(name, family(Interval::new(low as i32, high as i32), members))
                }
            }
            return;
        }
        let absent = self.absent_members(id);
        if instances.len() <= 1 {
            for (member, symbol) in
                instances.first().map_or_else(|| absent.clone(), |&it| self.members(it))
            {
                scope.set(&format!("{name}.{member}"), symbol);
            }
        }
        for label in &self.program[id].labels {
            let test = self.remote_label(&Remote { proctype: id, pid: None }, &label.name.text);
            scope.add_proposition(&format!("{name}.{}", label.name.text), test);
        }
        let absent = Arc::new(Members::named(format!("{name}(1)"), absent));
        let mut all = vec![absent; limits::PROCESSES];
        pids.into_iter().zip(members).for_each(|(pid, members)| all[pid] = members);
        scope.set(name, family(indices(limits::PROCESSES as u32), all));
    }

    /// Of several variables with one name, a query means the first.
    fn members(&self, instance: usize) -> Names {
        let proctype = &self.program[self.instances[instance].proctype];
        let variables = proctype.locals.iter().rev().map(|&id| {
            let variable = &self.program[id];
            (variable.name.clone(), self.object(&variable.shape, self.homes[&(Some(instance), id)]))
        });
        let labels = proctype.labels.iter().map(|label| label.name.text.clone());
        let labels = labels
            .map(|label| (label.clone(), Symbol::Proposition(self.at_label(instance, &label))));
        variables.chain(labels).collect()
    }

    /// The members of a process that never exists: it is nowhere, and its variables are 0.
    fn absent_members(&mut self, id: ProctypeId) -> Names {
        let (proctype, some) = (&self.program[id], self.instances_of(id).first().copied());
        let zeros = self.network.slots.len();
        let sizes = proctype.locals.iter().map(|&local| self.program[local].shape.size());
        for index in 0..sizes.max().unwrap_or(0) {
            self.add_slot(format!("(absent)[{index}]"), Interval::BOOL, Storage::Constant);
        }
        let variables = proctype.locals.iter().rev().filter_map(|&local| {
            let variable = &self.program[local];
            let first =
                if variable.shape.is_clock() { self.homes[&(Some(some?), local)] } else { zeros };
            Some((variable.name.clone(), self.object(&variable.shape, first)))
        });
        let labels = proctype
            .labels
            .iter()
            .map(|label| (label.name.text.clone(), Symbol::Proposition(FALSE)));
        variables.chain(labels).collect()
    }
}

fn family(pids: Interval, processes: Vec<Arc<Members>>) -> Symbol {
    Symbol::Family(Arc::new(Family { ranges: vec![pids], processes }))
}
