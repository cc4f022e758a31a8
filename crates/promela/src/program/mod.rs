//! A model that is free of static errors: what `resolve` makes and `flow` and `build` read.

mod data;
mod step;
mod term;

use std::sync::Arc;

pub(crate) use data::{Format, Initial, Record, Scalar, Shape, Start, Variable};
use foldhash::HashMap;
pub(crate) use step::{Action, Condition, Kind, Label, Marks, Printed, Run, Statement, Step, Test};
pub(crate) use term::{Access, Formula, Pattern, Receive, Remote, Subscript, Term};
use tockwise_ir::Span;

use crate::ast::{Name, ProcessKind};

/// An index into [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(pub usize);

/// An index into [`Program::proctypes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProctypeId(pub usize);

/// An index into [`Program::formats`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FormatId(pub usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    /// The global and the local ones.
    pub variables: Vec<Variable>,
    pub globals: Vec<VariableId>,
    pub proctypes: Vec<Proctype>,
    /// No two are equal.
    pub formats: Vec<Format>,
    /// The first is plain `mtype`.
    pub mtypes: Vec<MtypeSet>,
    pub properties: Vec<Property>,
    /// What the global variables, `mtype` values and proctypes are called.
    pub names: HashMap<String, Meaning>,
    pub uses: Uses,
    /// The labels that remote references name.
    pub watched: Vec<(ProctypeId, Name)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Variable(VariableId),
    Mtype { set: usize, value: i32 },
    Proctype,
}

#[derive(Clone, Debug)]
pub(crate) struct MtypeSet {
    pub name: String,
    /// The name of each value, of which 0 has none.
    pub values: Arc<[String]>,
}

/// The features that cost a model something.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub last: bool,
    /// The first mention of `_nr_pr`.
    pub running: Option<Span>,
    /// The first mention of a priority.
    pub priorities: Option<Span>,
    pub set_priority: bool,
}

/// `ltl name { formula }`
#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub name: String,
    pub formula: Formula,
    pub span: Span,
}

/// Anything with a body: also `init`, a never claim and a trace.
#[derive(Clone, Debug)]
pub(crate) struct Proctype {
    pub kind: ProcessKind,
    pub name: Name,
    /// How many instances start with the model.
    pub active: usize,
    /// The priority of those.
    pub priority: i32,
    /// Its parameters, and then its other variables.
    pub locals: Vec<VariableId>,
    pub parameters: usize,
    pub provided: Option<Condition>,
    pub body: Vec<Statement>,
    /// Every step in the body.
    pub steps: Vec<Arc<Step>>,
    pub labels: Vec<Label>,
    /// The closing brace.
    pub end: Span,
}

impl Proctype {
    /// Whether it only watches the processes, and has no pid.
    pub fn is_observer(&self) -> bool {
        matches!(self.kind, ProcessKind::Never | ProcessKind::Trace | ProcessKind::Notrace)
    }
}

impl Program {
    pub fn proctypes(&self) -> impl Iterator<Item = (ProctypeId, &Proctype)> {
        self.proctypes.iter().enumerate().map(|(index, proctype)| (ProctypeId(index), proctype))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Arc<Step>> {
        self.proctypes.iter().flat_map(|proctype| &proctype.steps)
    }

    /// Every `run` of the model.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.steps().filter_map(|step| step.run.as_ref())
    }

    pub fn has_rendezvous(&self) -> bool {
        self.formats.iter().any(|format| format.capacity == 0)
    }
}

macro_rules! tables {
    ($($id:ty => $table:ident: $item:ty;)*) => {$(
        impl std::ops::Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0]
            }
        }
    )*};
}

tables! {
    VariableId => variables: Variable;
    ProctypeId => proctypes: Proctype;
    FormatId => formats: Format;
}
