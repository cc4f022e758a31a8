//! Lowered code as a `.tck` file spells it, and as a query on one does.
//!
//! The format has no `||`, its `!` takes no conjunction, and a condition is not a number.

use std::cell::Cell;

use tockwise_ir::{
    ClockId, Conjunct, Expr, Id, LocationId, Place, ProcessId, SlotId, Statement, Test, UnaryOp,
};

use super::labels::{self, Places};
use super::layout::Layout;
use crate::Refusable;
use crate::code::{Code, Level};
use crate::expression::{self, Dialect};
use crate::flatten::build::{self, not};

/// What everything is called.
pub struct Names {
    /// By variable of the layout.
    pub integers: Vec<String>,
    pub clocks: Vec<String>,
    pub processes: Vec<String>,
    pub locations: Vec<Vec<String>>,
    pub labels: Vec<String>,
    /// A variable of one element, which is 0. Its second element is an invalid evaluation.
    pub invalid: String,
    pub uses_invalid: Cell<bool>,
}

pub struct Syntax<'a> {
    pub names: &'a Names,
    pub integers: &'a Layout<SlotId>,
    pub clocks: &'a Layout<ClockId>,
    /// In a query, the labels that it may use. Without them, this is the model's own syntax.
    pub labels: Option<Vec<(&'a Places, &'a str)>>,
}

impl Syntax<'_> {
    fn element<I: Id>(
        &mut self,
        place: &Place<I>,
        layout: &Layout<I>,
        names: &[String],
    ) -> Refusable<Code> {
        let (variable, position) = layout.home(build::base(place));
        let (name, is_single) = (&names[variable], layout.variables[variable].elements.len() == 1);
        Ok(Code::atom(match place.indices.first() {
            None if is_single => name.clone(),
            None => format!("{name}[{position}]"),
            // To a query, a variable of one element is no array.
            Some(index) if is_single && self.labels.is_some() => {
                format!(
                    "({} ? {} : {name})",
                    self.value(&index.value)?.above(Level::Conditional),
                    self.invalid()
                )
            }
            Some(index) => format!("{name}[{}]", self.value(&index.value)?),
        }))
    }

    fn invalid(&self) -> Code {
        self.names.uses_invalid.set(true);
        match self.labels {
            Some(_) => Code::new(format!("1 / {}", self.names.invalid), Level::Product),
            None => Code::atom(format!("{}[1]", self.names.invalid)),
        }
    }

    /// `test` as a conjunction.
    fn condition(&mut self, test: &Expr) -> Refusable<String> {
        Ok(match test {
            Expr::And(parts) if !parts.is_empty() => {
                let parts = parts.iter().map(|part| self.condition(part));
                parts.collect::<Refusable<Vec<_>>>()?.join(" && ")
            }
            Expr::Or(parts) if parts.len() == 1 => self.condition(&parts[0])?,
            Expr::Binary(op, ..) if op.opposite().is_some() => {
                expression::standard(self, test)?.text
            }
            Expr::Unary(UnaryOp::Not, inner, _) => match &**inner {
                Expr::Or(parts) => self.condition(&build::all(parts.iter().cloned().map(not)))?,
                Expr::And(parts) if parts.len() != 1 => self.choice(inner, 0, 1)?.text,
                Expr::Const(_) | Expr::And(_) | Expr::Unary(UnaryOp::Not, ..) => {
                    self.condition(&not((**inner).clone()))?
                }
                Expr::Binary(op, ..) if op.opposite().is_some() => {
                    self.condition(&not((**inner).clone()))?
                }
                _ => Code::prefix("!", self.value(inner)?).text,
            },
            _ => self.value(test)?.text,
        })
    }

    fn choice(&mut self, test: &Expr, then: i32, otherwise: i32) -> Refusable<Code> {
        Ok(Code::atom(format!("(if {} then {then} else {otherwise})", self.condition(test)?)))
    }

    pub fn guard(&mut self, guard: &[Conjunct]) -> Refusable<String> {
        let parts = guard.iter().map(|conjunct| match &conjunct.test {
            Test::Data(test) => self.condition(test),
            Test::Clock(constraint) => Ok(self.constraint(constraint)?.text),
        });
        Ok(parts.collect::<Refusable<Vec<_>>>()?.join(" && "))
    }

    /// One line for each simple statement and for each head and end of a block, indented.
    pub fn statements(&mut self, list: &[Statement]) -> Refusable<Vec<String>> {
        let mut lines: Vec<String> = Vec::new();
        for statement in list {
            if let Some(last) = lines.last_mut() {
                last.push(';');
            }
            lines.extend(self.statement(statement)?);
        }
        Ok(lines)
    }

    fn statement(&mut self, statement: &Statement) -> Refusable<Vec<String>> {
        Ok(match statement {
            Statement::Eval(Expr::Assign(it)) => {
                vec![format!("{} = {}", self.slot(&it.target)?, self.value(&it.value)?)]
            }
            Statement::SetClock(set) => {
                let mut value = self.value(&set.value)?;
                if let Some(from) = &set.from {
                    let from = self.clock(from)?;
                    value = if set.value == build::FALSE {
                        from
                    } else {
                        Code::infix(value, "+", Level::Sum, from)
                    };
                }
                vec![format!("{} = {value}", self.clock(&set.clock)?)]
            }
            Statement::If(test, then, otherwise) => {
                let head = format!("if {} then", self.condition(test)?);
                let mut lines = self.block(head, then)?;
                if !otherwise.is_empty() {
                    lines.extend(self.block("else".to_owned(), otherwise)?);
                }
                ended(lines)
            }
            Statement::Loop { condition, body, .. } => {
                let head = format!("while {} do", self.condition(condition)?);
                ended(self.block(head, body)?)
            }
            _ => vec![format!("{} = 0", self.invalid())],
        })
    }

    fn block(&mut self, head: String, body: &[Statement]) -> Refusable<Vec<String>> {
        let body = if body.is_empty() { vec!["nop".to_owned()] } else { self.statements(body)? };
        Ok([head].into_iter().chain(body.into_iter().map(|line| format!("  {line}"))).collect())
    }
}

/// A block with its `end`, on one line if it is short.
fn ended(mut lines: Vec<String>) -> Vec<String> {
    const SHORT: usize = 80;
    lines.push("end".to_owned());
    if lines.iter().map(String::len).sum::<usize>() < SHORT {
        vec![one_line(&lines)]
    } else {
        lines
    }
}

pub fn one_line(lines: &[String]) -> String {
    lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>().join(" ")
}

impl Dialect for Syntax<'_> {
    fn slot(&mut self, place: &Place<SlotId>) -> Refusable<Code> {
        self.element(place, self.integers, &self.names.integers)
    }

    fn clock(&mut self, place: &Place<ClockId>) -> Refusable<Code> {
        self.element(place, self.clocks, &self.names.clocks)
    }

    fn at(&mut self, process: ProcessId, location: LocationId) -> Refusable<Code> {
        let (names, process) = (self.names, process.index());
        Ok(Code::atom(format!(
            "{}.{}",
            names.processes[process],
            names.locations[process][location.index()]
        )))
    }

    fn value(&mut self, expr: &Expr) -> Refusable<Code> {
        if build::as_fault(expr).is_some() {
            return Ok(self.invalid());
        }
        if let Some(labels) = &self.labels {
            let places = labels::places(expr);
            return match labels.iter().find(|it| Some(it.0) == places.as_ref()) {
                Some((_, name)) => Ok(Code::atom(*name)),
                None => expression::standard(self, expr),
            };
        }
        match expr {
            Expr::And(parts) | Expr::Or(parts) if parts.is_empty() => {
                Ok(Code::number(matches!(expr, Expr::And(_)).into()))
            }
            Expr::Or(parts) => self.choice(&build::all(parts.iter().cloned().map(not)), 0, 1),
            Expr::Conditional(parts) => {
                let (test, then) = (self.condition(&parts[0])?, self.value(&parts[1])?);
                Ok(Code::atom(format!("(if {test} then {then} else {})", self.value(&parts[2])?)))
            }
            Expr::Const(_) => expression::standard(self, expr),
            _ if expr.is_truth() => self.choice(expr, 1, 0),
            _ => expression::standard(self, expr),
        }
    }
}
