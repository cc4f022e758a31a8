//! Statements.

use tockwise_ir::{Base, Expr, FaultKind, Id, Place, SetClock, SlotId, Span, Statement};

use super::Printer;
use super::expression::Definition;
use super::types::bounded;
use crate::code::{Code, Level, comment_text};
use crate::expression::Dialect;
use crate::uppaal::plan::{ObjectId, Part, Table};
use crate::uppaal::walk::{Node, any_in};
use crate::{Refusable, Refusal};

/// A printed statement.
pub enum Line {
    /// One that can also be part of a label or of the head of a `for`. It has no `;` yet.
    Expression(String),
    /// An `if`.
    Branch(String),
    Other(String),
}

/// The statements of a block, one below another.
pub fn join(lines: &[Line]) -> String {
    let text = |line: &Line| match line {
        Line::Expression(text) => format!("{text};\n"),
        Line::Branch(text) | Line::Other(text) => format!("{text}\n"),
    };
    lines.iter().map(text).collect()
}

/// Lines of text in braces.
pub fn braced(text: &str) -> String {
    format!("{{\n{}}}", indent(text))
}

pub fn indent(text: &str) -> String {
    let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    text.lines().map(line).collect()
}

/// The parts of a label or of the head of a `for`, if all lines can be such.
pub fn list(lines: &[Line]) -> Option<String> {
    let parts = lines.iter().map(|line| match line {
        Line::Expression(text) => Some(text.as_str()),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join(", "))
}

impl Printer<'_> {
    pub(super) fn block(&mut self, mut statements: &[Statement]) -> Refusable<Vec<Line>> {
        let mut lines = Vec::new();
        while !statements.is_empty() {
            statements = self.next_statements(statements, &mut lines)?;
        }
        Ok(lines)
    }

    /// Prints the first statement, or the first few if they are one in UPPAAL, and gives the rest.
    fn next_statements<'s>(
        &mut self,
        statements: &'s [Statement],
        lines: &mut Vec<Line>,
    ) -> Refusable<&'s [Statement]> {
        if let Some((id, call @ Definition::Result(_), rest)) = self.definition(statements) {
            return self.use_result(id, call, rest, lines);
        }
        if let [store, Statement::Return, rest @ ..] = statements
            && let Some(value) = self.returned(store)?
        {
            lines.push(Line::Other(format!("return {value};")));
            return Ok(rest);
        }
        self.statement(&statements[0], lines)?;
        Ok(&statements[1..])
    }

    /// A call whose struct a frontend keeps in the temporary `id` for the `rest` of the block.
    fn use_result<'s>(
        &mut self,
        id: ObjectId,
        call: Definition,
        rest: &'s [Statement],
        lines: &mut Vec<Line>,
    ) -> Refusable<&'s [Statement]> {
        let is_kept = |place: &Place<SlotId>| self.object_of(place) == Some(id);
        let is_read = |statements| {
            any_in(statements, |it| matches!(it, Node::Slots(place, _) if is_kept(place)))
        };
        let is_passed_on = match rest {
            [Statement::Copy { target, source, len, .. }, later @ ..] => {
                target.as_fixed().is_some()
                    && is_kept(source)
                    && self.is_whole(target, *len)
                    && !is_read(later)
            }
            _ => false,
        };
        if is_passed_on {
            return self.replacing(&[(id, call)], |this| this.next_statements(rest, lines));
        }
        let is_read = is_read(rest);
        let call = self.defined(id, call)?;
        lines.push(Line::Expression(if is_read {
            format!("{} = {call}", self.local(id).name)
        } else {
            call.text
        }));
        Ok(rest)
    }

    /// The value, if all that `store` does is to set the result of the function.
    fn returned(&mut self, store: &Statement) -> Refusable<Option<Code>> {
        let Some(id) = self.frame.result else { return Ok(None) };
        let Some((definition, span)) = self.filling(id, store) else { return Ok(None) };
        self.within(span, |this| this.defined(id, definition)).map(Some)
    }

    /// What `store` gives the whole of an object, if that is what it does.
    pub(super) fn filling<'s>(
        &self,
        id: ObjectId,
        store: &'s Statement,
    ) -> Option<(Definition<'s>, Span)> {
        let (target, len, definition, span) = match store {
            Statement::Eval(Expr::Assign(it)) if it.op.is_none() => {
                (&it.target, 1, Definition::Value(&it.value), it.span)
            }
            Statement::Copy { target, source, len, span } => {
                (target, *len, Definition::Copy(source), *span)
            }
            _ => return None,
        };
        let shape = &self.plan.objects.all[id].shape;
        let is_whole = shape.size(Table::Slots) == len as usize
            && shape.is_simple() == matches!(definition, Definition::Value(_));
        (is_whole && target.indices.is_empty() && self.object_of(target) == Some(id))
            .then_some((definition, span))
    }

    fn statement(&mut self, statement: &Statement, lines: &mut Vec<Line>) -> Refusable<()> {
        let line = match statement {
            Statement::Eval(Expr::After(statements, value)) => {
                lines.append(&mut self.block(statements)?);
                return self.statement(&Statement::Eval((**value).clone()), lines);
            }
            Statement::Eval(Expr::Const(_)) => return Ok(()),
            Statement::Eval(Expr::Assign(it)) => {
                Line::Expression(self.within(it.span, |this| this.assignment(it, false))?.text)
            }
            Statement::Eval(Expr::SlotAddress(place)) => Line::Expression(self.slot(place)?.text),
            Statement::Eval(Expr::ClockAddress(place)) => {
                let indices =
                    place.indices.iter().map(|index| Statement::Eval(index.value.clone()));
                return indices.into_iter().try_for_each(|it| self.statement(&it, lines));
            }
            Statement::Eval(value) => Line::Expression(self.value(value)?.text),
            Statement::Copy { target, source, len, span } => {
                return self.within(*span, |this| this.copy(target, source, *len, lines));
            }
            Statement::SetClock(set) => {
                Line::Expression(self.within(set.span, |this| this.set_clock(set))?)
            }
            Statement::If(test, then, otherwise) => self.branch(test, then, otherwise)?,
            Statement::Loop { condition, skip_first_test, body, step, .. } => {
                let (test, body, step) =
                    (self.truth(condition)?, self.block(body)?, self.block(step)?);
                repeat(test, *skip_first_test, body, step, lines)
            }
            Statement::ForEach { slot, range, body, .. } => {
                let (name, body) = self.binding(*slot, |this| this.block(body))?;
                Line::Other(format!("for ({name} : {}) {}", bounded(*range), braced(&join(&body))))
            }
            Statement::Return => Line::Other(match self.frame.result {
                Some(result) => format!("return {};", self.local(result).name),
                None => "return;".to_owned(),
            }),
            Statement::Assert(test, span) => {
                Line::Other(format!("assert({});", self.within(*span, |this| this.truth(test))?))
            }
            Statement::Fail(kind, _) => self.fail(*kind),
            Statement::Break
            | Statement::Continue
            | Statement::Expect(..)
            | Statement::Require(_)
            | Statement::Print(_) => {
                return Err(Refusal::new(
                    "a jump, an assertion or output within an expression",
                    None,
                ));
            }
        };
        lines.push(line);
        Ok(())
    }

    pub(super) fn fail(&self, kind: FaultKind) -> Line {
        Line::Other(format!(
            "assert(false); // {}",
            comment_text(&kind.describe(self.plan.network))
        ))
    }

    fn copy(
        &mut self,
        target: &Place<SlotId>,
        source: &Place<SlotId>,
        len: u32,
        lines: &mut Vec<Line>,
    ) -> Refusable<()> {
        let is_whole = self.is_whole(target, len) && self.is_whole(source, len);
        let (count, part) =
            if is_whole { (1, Part::Sized(len as usize)) } else { (len, Part::Sized(1)) };
        for past in 0..count {
            let (target, _) = self.target(&further(target, past), part)?;
            let (source, _) = self.place(Table::Slots, &further(source, past), part)?;
            lines.push(Line::Expression(Code::infix(target, "=", Level::Assignment, source).text));
        }
        Ok(())
    }

    fn set_clock(&mut self, set: &SetClock) -> Refusable<String> {
        let clock = self.clock(&set.clock)?;
        // An offset is no hole, since it must not be negative even where the edge is disabled.
        let value = match (&set.from, set.value.constant()) {
            (None, _) => self.value(&set.value)?,
            (Some(from), Some(0)) => self.clock(from)?,
            (Some(from), Some(offset @ 1..)) => {
                Code::infix(self.clock(from)?, "+", Level::Sum, Code::number(offset))
            }
            (Some(_), _) => {
                return Err(Refusal::new(
                    "a copy of a clock with an offset that may be negative",
                    None,
                ));
            }
        };
        Ok(Code::infix(clock, "=", Level::Assignment, value).text)
    }

    fn branch(
        &mut self,
        test: &Expr,
        then: &[Statement],
        otherwise: &[Statement],
    ) -> Refusable<Line> {
        let (test, then) = (self.truth(test)?, braced(&join(&self.block(then)?)));
        Ok(Line::Branch(match &self.block(otherwise)?[..] {
            [] => format!("if ({test}) {then}"),
            [Line::Branch(next)] => format!("if ({test}) {then} else {next}"),
            lines => format!("if ({test}) {then} else {}", braced(&join(lines))),
        }))
    }
}

/// A loop. A `for` takes the last of the lines `before` it, since its head can have no gap.
fn repeat(
    test: Code,
    skip_first_test: bool,
    mut body: Vec<Line>,
    mut step: Vec<Line>,
    before: &mut Vec<Line>,
) -> Line {
    if let Some(step) = list(&step).filter(|it| !it.is_empty() && !skip_first_test)
        && let Some(Line::Expression(start)) = before.pop_if(|it| matches!(it, Line::Expression(_)))
    {
        return Line::Other(format!("for ({start}; {test}; {step}) {}", braced(&join(&body))));
    }
    body.append(&mut step);
    let body = braced(&join(&body));
    Line::Other(if skip_first_test {
        format!("do {body} while ({test});")
    } else {
        format!("while ({test}) {body}")
    })
}

fn further(place: &Place<SlotId>, count: u32) -> Place<SlotId> {
    let base = match &place.base {
        Base::Fixed(first) => Base::Fixed(first.plus(count as usize)),
        Base::Computed(address, past) => Base::Computed(address.clone(), past + count),
    };
    Place { base, indices: place.indices.clone() }
}
