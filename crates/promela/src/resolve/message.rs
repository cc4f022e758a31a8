//! Channels, and the lists of values that are sent, received or passed to a process.

use super::expression::last_name;
use super::{Resolved, Resolver, error};
use crate::ast::{self, Expr, ExprKind, Reference};
use crate::limits;
use crate::program::{Access, Action, Meaning, Pattern, Receive, Scalar, Shape, Term};

impl Resolver<'_> {
    pub(super) fn channel(&mut self, reference: &Reference) -> Resolved<Access> {
        match self.scalar(reference)? {
            (access, Scalar::Channel) => Ok(access),
            _ => error(reference.span, format!("`{}` is not a channel", last_name(reference))),
        }
    }

    /// The integers of the variable that `reference` names: several if it is a record.
    fn integers(&mut self, reference: &Reference) -> Resolved<Vec<Access>> {
        match self.part(reference)? {
            (_, Shape::Record(record)) if record.size > limits::FIELDS => error(
                reference.span,
                format!("at most {} values can be passed at once", limits::FIELDS),
            ),
            (first, Shape::Record(record)) => {
                Ok((0..record.size).map(|at| first.plus(at)).collect())
            }
            (access, Shape::Scalar(_)) => Ok(vec![access]),
            _ => Ok(vec![self.scalar(reference)?.0]),
        }
    }

    fn is_variable(&self, reference: &Reference) -> bool {
        matches!(self.meaning(&reference.path[0].name), Some(Meaning::Variable(_)))
    }

    /// The arguments of a send or a `run`.
    pub(super) fn values(&mut self, arguments: &[Expr]) -> Resolved<Vec<Term>> {
        let mut values = Vec::new();
        for argument in arguments {
            match &argument.kind {
                ExprKind::Reference(reference) if self.is_variable(reference) => {
                    values.extend(self.integers(reference)?.into_iter().map(Term::Load));
                }
                _ => values.push(self.term_without_run(argument)?),
            }
        }
        Ok(values)
    }

    /// A poll, or else a receive, which `stores`.
    pub(super) fn receive(&mut self, written: &ast::Receive, stores: bool) -> Resolved<Receive> {
        let channel = self.channel(&written.channel)?;
        let mut fields = Vec::new();
        for argument in &written.arguments {
            match argument {
                ast::Pattern::Discard(_) => fields.push(Pattern::Discard),
                ast::Pattern::Match(value) => {
                    fields.push(Pattern::Match(self.term_without_run(value)?))
                }
                ast::Pattern::Reference(reference) => {
                    fields.extend(self.patterns(reference, stores)?)
                }
            }
        }
        Ok(Receive { channel, random: written.random, fields })
    }

    fn patterns(&mut self, reference: &Reference, stores: bool) -> Resolved<Vec<Pattern>> {
        if last_name(reference) == "_" {
            return Ok(vec![Pattern::Discard]);
        }
        match self.predefined(reference)? {
            Some(name @ Term::Const(_)) => return Ok(vec![Pattern::Match(name)]),
            Some(_) if !stores => return Ok(vec![Pattern::Discard]),
            _ => {}
        }
        let integers = self.integers(reference)?;
        let pattern = |access: Access| {
            self.program.variables[access.variable.0].written |= stores;
            if stores { Pattern::Store(access) } else { Pattern::Discard }
        };
        Ok(integers.into_iter().map(pattern).collect())
    }

    /// A send in a `trace`, where constants have to match and variables stand for any value.
    pub(super) fn sent_event(
        &mut self,
        channel: &Reference,
        arguments: &[Expr],
    ) -> Resolved<Action> {
        let pattern = |argument: &Expr| match &argument.kind {
            ExprKind::Reference(reference) => ast::Pattern::Reference(reference.clone()),
            _ => ast::Pattern::Match(argument.clone()),
        };
        let arguments = arguments.iter().map(pattern).collect();
        let written = ast::Receive { channel: channel.clone(), random: false, arguments };
        Ok(Action::Event { sent: true, message: self.receive(&written, false)? })
    }
}
