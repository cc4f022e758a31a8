//! What names stand for.

use std::sync::Arc;

use tockwise_ir::{ClockId, Expr, Id, Interval, LocationId, Process, ProcessId, SlotId};

use crate::lower::{Object, Signature};
use crate::syntax::Binding;
use crate::types::{Qualified, Size, Type};

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    /// A known integer, boolean or scalar.
    Constant(i32, Type),
    /// A `const double` whose value is known.
    Real(f64),
    /// A variable, clock, channel or constant table.
    Object(Object),
    /// A type.
    Type(Qualified),
    /// A function.
    Function(Arc<Signature>),
    /// The function being declared, which may not call itself.
    Unfinished,
    /// A template or instance, by the frontend's own numbering.
    Template(usize),
    /// A process.
    Process(Arc<Members>),
    /// The processes made from the free parameters of one template.
    Family(Arc<Family>),
    /// A test of the state that gives 0 or 1, such as a location.
    Proposition(Expr),
    /// Something of the language itself.
    Builtin(Builtin),
    /// Something whose value verification cannot know, and what to call it.
    Opaque(&'static str),
    /// A name whose declaration had an error. Its uses add no more.
    Invalid,
}

/// The predeclared names that need code of their own.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    /// `abs`
    Abs,
    /// `deadlock`
    Deadlock,
    /// `exit` and `numOf`
    Dynamic,
}

/// The names of one block, template or process.
pub type Names = foldhash::HashMap<String, Symbol>;

/// What can follow a process's name and a dot.
#[derive(Debug)]
pub struct Members {
    pub(crate) process: String,
    pub(crate) names: Names,
}

impl Members {
    /// The locations of `process` and its `locals`.
    pub fn new(id: ProcessId, process: &Process, mut locals: Names) -> Self {
        for (index, location) in process.locations.iter().enumerate() {
            let test = Expr::At(id, LocationId::new(index));
            locals.insert(location.name.clone(), Symbol::Proposition(test));
        }
        Self::named(process.name.clone(), locals)
    }

    /// Exactly these `names`, in a process that messages call `process`.
    pub fn named(process: String, names: Names) -> Self {
        Self { process, names }
    }

    /// The name of the process.
    pub fn process(&self) -> &str {
        &self.process
    }

    /// Each name with what it stands for, in alphabetical order.
    pub fn symbols(&self) -> Vec<(&str, &Symbol)> {
        let mut symbols: Vec<_> = self.names.iter().map(|(name, it)| (name.as_str(), it)).collect();
        symbols.sort_unstable_by_key(|&(name, _)| name);
        symbols
    }
}

/// `P(0)`, `P(1)` and so on.
#[derive(Debug)]
pub struct Family {
    /// The values of each parameter.
    pub ranges: Vec<Interval>,
    /// One process for each combination, the last parameter changing fastest. Never empty.
    pub processes: Vec<Arc<Members>>,
}

/// The global names of a model, which are the ones that a query may use.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Each with how many were declared before it.
    globals: foldhash::HashMap<String, (usize, Symbol)>,
    pub(crate) has_dotted_names: bool,
    pub(crate) scalar_sets: u32,
    /// How the model's queries are read.
    pub binding: Binding,
}

impl Scope {
    /// Adds an integer variable, or an array of them indexed from 0.
    pub fn add_integer(
        &mut self,
        name: &str,
        first: SlotId,
        range: Interval,
        array_len: Option<u32>,
    ) {
        let start = Size { slots: first.index() as u32, ..Size::default() };
        self.add_object(name, Type::bounded(range), start, array_len);
    }

    /// Adds a clock, or an array of them indexed from 0.
    pub fn add_clock(&mut self, name: &str, first: ClockId, array_len: Option<u32>) {
        let start = Size { clocks: first.index() as u32, ..Size::default() };
        self.add_object(name, Type::Clock, start, array_len);
    }

    fn add_object(&mut self, name: &str, mut ty: Type, start: Size, array_len: Option<u32>) {
        if let Some(len) = array_len {
            let range = Interval::new(0, len as i32 - 1);
            ty = Type::array(Type::bounded(range), range, ty);
        }
        self.set(name, Symbol::Object(Object::shared(ty, start)));
    }

    /// Makes `P.location` a test. Any other meaning of the same spelling wins.
    pub fn add_process(&mut self, id: ProcessId, process: &Process) {
        let members = Arc::new(Members::new(id, process, Names::default()));
        let locations = members
            .names
            .iter()
            .map(|(name, test)| (format!("{}.{name}", process.name), test.clone()));
        for (name, symbol) in
            locations.chain([(process.name.clone(), Symbol::Process(members.clone()))])
        {
            if !self.globals.contains_key(&name) {
                self.set(&name, symbol);
            }
        }
    }

    /// Makes `name` a test. `holds` gives 0 or 1.
    pub fn add_proposition(&mut self, name: &str, holds: Expr) {
        self.set(name, Symbol::Proposition(holds));
    }

    /// The names that are tests, in alphabetical order.
    pub fn propositions(&self) -> Vec<(&str, &Expr)> {
        let tests = self.globals.iter().filter_map(|(name, (_, symbol))| match symbol {
            Symbol::Proposition(holds) => Some((name.as_str(), holds)),
            _ => None,
        });
        let mut tests: Vec<_> = tests.collect();
        tests.sort_by_key(|(name, _)| *name);
        tests
    }

    /// Gives `name` a meaning, in place of any that it has.
    pub fn set(&mut self, name: &str, symbol: Symbol) {
        self.has_dotted_names |= name.contains('.');
        let position = self.get(name).map_or(self.count(), |(position, _)| position);
        self.globals.insert(name.to_owned(), (position, symbol));
    }

    /// How many names have been declared.
    pub fn count(&self) -> usize {
        self.globals.len()
    }

    /// Each name with what it stands for, in the order of declaration.
    pub fn symbols(&self) -> Vec<(&str, &Symbol)> {
        let mut entries: Vec<_> = self.globals.iter().collect();
        entries.sort_unstable_by_key(|(_, (position, _))| position);
        entries.into_iter().map(|(name, (_, symbol))| (name.as_str(), symbol)).collect()
    }

    pub(crate) fn get(&self, name: &str) -> Option<(usize, &Symbol)> {
        self.globals.get(name).map(|(position, symbol)| (*position, symbol))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.globals.keys().map(String::as_str)
    }
}
