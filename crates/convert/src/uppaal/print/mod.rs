//! Spells out the code of one process, of the global functions, or of the queries.
//!
//! Numbers become [holes](super::roll::hole). A frontend has worked out the constants, so each hole
//! offers the names of those that have its value and stand in its source text.

mod expression;
mod function;
mod place;
mod statement;
mod types;
mod wrapping;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use tockwise_ir::{
    ClockConstraint, Conjunct, Edge, Guard, ProcessId, Rate, Relation, Span, Sync, Test,
};

pub use function::{Helpers, Routine};
pub use statement::{braced, indent};
pub use types::{Common, initialiser};

use super::plan::{ObjectId, Part, Plan, Table, words};
use super::roll::{hole, quantify};
use crate::code::{Code, Level};
use crate::expression::Dialect;
use crate::{Locate, Refusable};

/// Source text longer than this has too many names to tell which one a number was.
const LONGEST_CLUE: usize = 400;

pub struct Printer<'a> {
    plan: &'a Plan<'a>,
    pub common: &'a mut Common,
    subject: Subject<'a>,
    /// The constants in sight, by their original names: the new name and the value.
    constants: HashMap<&'a str, (&'a str, i32)>,
    /// The text of what is being printed.
    span: Span,
    frame: Frame,
    /// The functions so far, each after those that it calls.
    pub routines: Vec<Routine>,
}

/// Whose code is printed.
pub enum Subject<'a> {
    /// That of a process, or with none the global functions.
    Model(Option<ProcessId>, &'a mut Helpers),
    /// Queries, which call each process by its name here.
    Queries(&'a [String]),
}

/// The locals of the function or label being printed.
#[derive(Default)]
struct Frame {
    locals: IndexMap<ObjectId, Local>,
    /// The outer names that a function uses. A label may use any.
    used: Option<HashSet<String>>,
    /// What the enclosing code has declared, if this is a part of it that became a function.
    enclosing: IndexMap<ObjectId, Local>,
    result: Option<ObjectId>,
    /// What each temporary stands for that is used only once, until it is.
    replaced: HashMap<ObjectId, Option<Code>>,
}

#[derive(Clone)]
struct Local {
    name: String,
    /// Whether a loop, a quantifier or a parameter list declares it.
    is_given: bool,
    is_written: bool,
    /// What its declaration sets it to.
    start: Option<String>,
}

/// The labels of an edge.
pub struct Labels {
    pub guard: Option<Code>,
    pub sync: String,
    pub update: String,
}

impl<'a> Printer<'a> {
    pub fn new(plan: &'a Plan, common: &'a mut Common, subject: Subject<'a>) -> Self {
        let mut constants = HashMap::new();
        if let Subject::Model(owner, _) = subject {
            let own = plan.space(owner);
            let in_sight = plan.global.constants.iter().filter(|it| !own.names.contains(&it.name));
            constants.extend(
                in_sight.chain(&own.constants).map(|it| (&*it.original, (&*it.name, it.value))),
            );
        }
        let (span, frame, routines) = Default::default();
        Self { plan, common, subject, constants, span, frame, routines }
    }

    pub fn labels(&mut self, edge: &Edge) -> Refusable<Labels> {
        self.within(edge.span, |this| {
            let guard = this.guard(&edge.guard, false)?;
            let sync = match &edge.sync {
                Sync::Send(channel) | Sync::Receive(channel) => {
                    let mark = if matches!(edge.sync, Sync::Send(_)) { '!' } else { '?' };
                    format!("{}{mark}", this.place(Table::Channels, channel, Part::Sized(1))?.0)
                }
                Sync::Internal | Sync::Event(_) => String::new(),
            };
            Ok(Labels { guard, sync, update: this.update(&edge.update)? })
        })
    }

    /// A guard or an invariant, or none if it asks for nothing.
    pub fn guard(&mut self, guard: &Guard, is_invariant: bool) -> Refusable<Option<Code>> {
        self.frame = Frame::default();
        let parts =
            guard.iter().map(|it| self.within(it.span, |this| this.conjunct(it, is_invariant)));
        let parts = parts.collect::<Refusable<_>>()?;
        Ok(Code::all(self.quantify(parts, "forall")))
    }

    fn conjunct(&mut self, conjunct: &Conjunct, is_invariant: bool) -> Refusable<Code> {
        let when = conjunct.when.as_ref().map(|when| self.truth(when)).transpose()?;
        let test = match &conjunct.test {
            Test::Data(test) => self.truth(test)?,
            Test::Clock(exact) if is_invariant && exact.relation == Relation::Equal => {
                let mut bound =
                    |relation| self.constraint(&ClockConstraint { relation, ..exact.clone() });
                let (low, high) = (bound(Relation::GreaterOrEqual)?, bound(Relation::LessOrEqual)?);
                Code::infix(low, "&&", Level::And, high)
            }
            Test::Clock(constraint) => self.constraint(constraint)?,
        };
        Ok(imply(when, test))
    }

    pub fn rates(&mut self, rates: &[Rate]) -> Refusable<Option<Code>> {
        self.frame = Frame::default();
        let mut rate = |rate: &Rate| {
            let (clock, value) = self.within(rate.span, |this| {
                Ok((this.clock(&rate.clock)?, this.value(&rate.value)?))
            })?;
            Ok(Code::infix(Code::atom(format!("{clock}'")), "==", Level::Comparison, value))
        };
        Ok(Code::all(rates.iter().map(&mut rate).collect::<Refusable<Vec<_>>>()?))
    }

    fn quantify(&mut self, parts: Vec<Code>, quantifier: &str) -> Vec<Code> {
        quantify(parts, quantifier, |body| {
            let is_free = |name: &str| self.is_free(name) && words(body).all(|word| word != name);
            let wish = ["i", "j", "k"].into_iter().find(|it| is_free(it));
            wish.map_or_else(|| self.common.words.fresh("i"), str::to_owned)
        })
    }

    /// Prints what the source has at `span`, which is where a refusal then points.
    fn within<T>(
        &mut self,
        span: Span,
        print: impl FnOnce(&mut Self) -> Refusable<T>,
    ) -> Refusable<T> {
        let outer = self.span;
        if span.start < span.end {
            self.span = span;
        }
        let printed = print(self).at(span);
        self.span = outer;
        printed
    }

    fn clue(&self) -> &'a str {
        let text = self.plan.sources.file(self.span.file).text.get(self.span.range());
        text.filter(|text| text.len() <= LONGEST_CLUE).unwrap_or_default()
    }

    fn number(&self, value: i32) -> Code {
        let literal = value.to_string();
        let is_literal = words(self.clue()).any(|word| word == literal);
        self.number_among(value, words(self.clue()).filter(|_| !is_literal))
    }

    /// A number, which may be written as any of `words` that has its value.
    fn number_among<'w>(&self, value: i32, words: impl Iterator<Item = &'w str>) -> Code {
        if value == i32::MIN || matches!(self.subject, Subject::Queries(_)) {
            return Code::number(value);
        }
        let name = |word| match (word, value) {
            ("false", 0) => Some("false"),
            ("true", 1) => Some("true"),
            _ => self.constants.get(word).filter(|it| it.1 == value).map(|it| it.0),
        };
        let mut names: Vec<_> = words.filter_map(name).collect();
        names.sort_unstable();
        names.dedup();
        hole(value, &names)
    }

    /// Whether a local of this name would hide nothing that the code around it can use.
    fn is_free(&self, name: &str) -> bool {
        self.frame.is_free(name, self.plan, &self.subject)
    }
}

impl Frame {
    fn is_free(&self, name: &str, plan: &Plan, subject: &Subject) -> bool {
        let spaces = match subject {
            Subject::Model(owner, _) => [&plan.global, plan.space(*owner)],
            Subject::Queries(_) => [&plan.global; 2],
        };
        // A hole can be filled with any constant, and the name of a type is one everywhere.
        let is_outer = match &self.used {
            Some(used) => {
                used.contains(name)
                    || plan.types.iter().any(|it| it.1 == name)
                    || spaces.iter().any(|space| space.constants.iter().any(|it| it.name == name))
            }
            None => spaces.iter().any(|space| space.names.contains(name)),
        };
        !is_outer && self.locals.values().chain(self.enclosing.values()).all(|it| it.name != name)
    }
}

/// `when imply test`
pub fn imply(when: Option<Code>, test: Code) -> Code {
    match when {
        Some(when) => Code::new(
            format!("{} imply {}", when.at_least(Level::And), test.at_least(Level::And)),
            Level::Loosest,
        ),
        None => test,
    }
}
