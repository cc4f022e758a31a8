//! Expressions, and the references to variables in them.

use tockwise_ir::{BinaryOp, Diagnostic, Span};
use tockwise_query::did_you_mean;

use super::{Resolved, Resolver, RunState, error};
use crate::ast::{Binary, Expr, ExprKind, Name, Reference, Selector, Unary};
use crate::limits;
use crate::program::{
    Access, Meaning, ProctypeId, Remote, Run, Scalar, Shape, Subscript, Term, VariableId,
};

const TEMPORAL: &str = "a temporal operator cannot stand inside an expression";

impl Resolver<'_> {
    pub(super) fn term(&mut self, expr: &Expr) -> Resolved<Term> {
        // These repeat their operands for each channel or process that they can mean.
        let inquiry = u32::from(matches!(
            expr.kind,
            ExprKind::Probe(..) | ExprKind::Poll(_) | ExprKind::RemoteVariable(..)
        ));
        if self.inquiries + inquiry > limits::INQUIRY_DEPTH {
            let depth = limits::INQUIRY_DEPTH;
            return error(
                expr.span,
                format!(
                    "questions about channels and remote variables can be at most {depth} levels deep"
                ),
            );
        }
        self.inquiries += inquiry;
        let term = self.any_term(expr);
        self.inquiries -= inquiry;
        term
    }

    fn any_term(&mut self, expr: &Expr) -> Resolved<Term> {
        let span = expr.span;
        Ok(match &expr.kind {
            ExprKind::Number(value) => Term::Const(*value),
            ExprKind::Reference(reference) => self.value(reference)?,
            ExprKind::Unary(op, operand) => unary(*op, self.term(operand)?, span)?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span)?,
            ExprKind::Conditional(condition, then, otherwise) => Term::Conditional(Box::new([
                self.term(condition)?,
                self.term_without_run(then)?,
                self.term_without_run(otherwise)?,
            ])),
            ExprKind::Probe(probe, channel) => Term::Probe(*probe, self.channel(channel)?),
            ExprKind::Poll(receive) => Term::Poll(Box::new(self.receive(receive, false)?)),
            ExprKind::Run { proctype, arguments, priority } => {
                self.start(proctype, arguments, priority.as_deref(), span)?
            }
            ExprKind::Timeout => Term::Timeout(span),
            ExprKind::NonProgress => Term::NonProgress,
            ExprKind::Enabled(pid) => Term::Enabled(Box::new(self.term(pid)?), span),
            ExprKind::PcValue(_) => Term::PcValue(span),
            ExprKind::GetPriority(pid) => {
                self.program.uses.priorities.get_or_insert(span);
                Term::Priority(Box::new(self.term(pid)?))
            }
            ExprKind::RemoteLabel(process, label) => {
                let remote = self.remote(process)?;
                self.program.watched.push((remote.proctype, label.clone()));
                Term::RemoteLabel(remote, label.clone())
            }
            ExprKind::RemoteVariable(process, variable) => {
                self.remote_variable(process, variable)?
            }
            // The model is refused already.
            ExprKind::EmbeddedC => Term::Const(1),
        })
    }

    /// An expression that may go unevaluated, or be evaluated twice.
    pub(super) fn term_without_run(&mut self, expr: &Expr) -> Resolved<Term> {
        let before = std::mem::replace(&mut self.run, RunState::Forbidden);
        let term = self.term(expr);
        self.run = before;
        term
    }

    fn binary(&mut self, op: Binary, left: &Expr, right: &Expr, span: Span) -> Resolved<Term> {
        let left = self.term(left)?;
        let not = |term| Term::Not(Box::new(term));
        let op = match op {
            Binary::And => {
                let mut all = if let Term::And(terms) = left { terms } else { vec![left] };
                all.push(self.term_without_run(right)?);
                return Ok(Term::And(all));
            }
            Binary::Or => {
                let mut any = if let Term::Or(terms) = left { terms } else { vec![left] };
                any.push(self.term_without_run(right)?);
                return Ok(Term::Or(any));
            }
            Binary::Implies => return Ok(Term::Or(vec![not(left), self.term(right)?])),
            Binary::Equivalent => {
                return Ok(Term::binary(BinaryOp::Equal, not(left), not(self.term(right)?), span));
            }
            Binary::Until | Binary::WeakUntil | Binary::Release => return error(span, TEMPORAL),
            Binary::Multiply => BinaryOp::WrappingMultiply,
            Binary::Divide => BinaryOp::Divide,
            Binary::Remainder => BinaryOp::Remainder,
            Binary::Add => BinaryOp::WrappingAdd,
            Binary::Subtract => BinaryOp::WrappingSubtract,
            Binary::ShiftLeft => BinaryOp::ShiftLeft,
            Binary::ShiftRight => BinaryOp::ShiftRight,
            Binary::Less => BinaryOp::Less,
            Binary::LessEqual => BinaryOp::LessOrEqual,
            Binary::Greater => BinaryOp::Greater,
            Binary::GreaterEqual => BinaryOp::GreaterOrEqual,
            Binary::Equal => BinaryOp::Equal,
            Binary::NotEqual => BinaryOp::NotEqual,
            Binary::BitAnd => BinaryOp::BitAnd,
            Binary::BitXor => BinaryOp::BitXor,
            Binary::BitOr => BinaryOp::BitOr,
        };
        Ok(Term::binary(op, left, self.term(right)?, span))
    }

    fn start(
        &mut self,
        name: &Name,
        written: &[Expr],
        priority: Option<&Expr>,
        span: Span,
    ) -> Resolved<Term> {
        match std::mem::replace(&mut self.run, RunState::Forbidden) {
            RunState::Allowed => {}
            RunState::Found(_) => return error(span, "a statement can have only one `run`"),
            RunState::Forbidden => {
                let help = "a process can use `run` as a statement, or as in `child = run P()`";
                return Err(
                    Diagnostic::error(span, "`run` cannot be used here").with_help(help.to_owned())
                );
            }
        }
        let proctype = self.proctype_named(name)?;
        let arguments = self.values(written)?;
        let callee = &self.program[proctype];
        let parameters = callee.locals[..callee.parameters].iter();
        let wanted: u32 = parameters.map(|&id| self.program[id].shape.size()).sum();
        if wanted as usize != arguments.len() {
            let plural = if wanted == 1 { "" } else { "s" };
            let given = arguments.len();
            return error(
                span,
                format!("`{}` takes {wanted} value{plural}, but is given {given}", name.text),
            );
        }
        self.run = RunState::Found(Run { proctype, arguments, priority: self.priority(priority)? });
        Ok(Term::Started)
    }

    fn proctype_named(&self, name: &Name) -> Resolved<ProctypeId> {
        let processes = || self.program.proctypes().filter(|(_, it)| !it.is_observer());
        let found = processes().find(|(_, proctype)| proctype.name.text == name.text);
        found.map(|(id, _)| id).ok_or_else(|| {
            let help = did_you_mean(&name.text, processes().map(|(_, it)| it.name.text.as_str()));
            Diagnostic::error(name.span, format!("there is no proctype `{}`", name.text))
                .with_help(help)
        })
    }

    fn remote(&mut self, process: &Selector) -> Resolved<Box<Remote>> {
        let proctype = self.proctype_named(&process.name)?;
        let pid = process.index.as_ref().map(|pid| self.term_without_run(pid)).transpose()?;
        Ok(Box::new(Remote { proctype, pid }))
    }

    fn remote_variable(&mut self, process: &Selector, reference: &Reference) -> Resolved<Term> {
        let remote = self.remote(process)?;
        let name = &reference.path[0].name;
        let locals = || self.program[remote.proctype].locals.iter().copied();
        let Some(variable) = locals().find(|&id| self.program[id].name == name.text) else {
            let message =
                format!("`{}` has no variable `{}` at this point", process.name.text, name.text);
            let help = did_you_mean(&name.text, locals().map(|id| self.program[id].name.as_str()));
            return Err(Diagnostic::error(name.span, message).with_help(help));
        };
        let (access, shape) = self.path(variable, reference)?;
        self.integer(&shape, reference)?;
        Ok(Term::RemoteVariable(remote, access))
    }

    pub(super) fn meaning(&self, name: &Name) -> Option<Meaning> {
        let local = self.blocks.iter().rev().find_map(|block| block.variables.get(&name.text));
        local
            .map(|&id| Meaning::Variable(id))
            .or_else(|| self.program.names.get(&name.text).copied())
    }

    /// The value of a reference that is no variable.
    pub(super) fn predefined(&mut self, reference: &Reference) -> Resolved<Option<Term>> {
        let [Selector { name, index: None }] = &reference.path[..] else { return Ok(None) };
        Ok(Some(match name.text.as_str() {
            "_" => return error(name.span, "`_` can be stored into, but not read"),
            "_pid" | "_priority" if !self.in_process() => {
                return error(name.span, format!("only a process has a `{}`", name.text));
            }
            "_pid" => Term::Pid,
            "_priority" => {
                self.program.uses.priorities.get_or_insert(name.span);
                Term::Priority(Box::new(Term::Pid))
            }
            "_nr_pr" => {
                self.program.uses.running.get_or_insert(name.span);
                Term::Running
            }
            "_last" => {
                self.program.uses.last = true;
                Term::Last
            }
            _ => match self.meaning(name) {
                Some(Meaning::Mtype { value, .. }) => Term::Const(value),
                _ => return Ok(None),
            },
        }))
    }

    fn value(&mut self, reference: &Reference) -> Resolved<Term> {
        match self.predefined(reference)? {
            Some(term) => Ok(term),
            None => Ok(Term::Load(self.scalar(reference)?.0)),
        }
    }

    /// The part of a variable that `reference` names.
    pub(super) fn part(&mut self, reference: &Reference) -> Resolved<(Access, Shape)> {
        let name = &reference.path[0].name;
        match self.meaning(name) {
            Some(Meaning::Variable(variable)) => self.path(variable, reference),
            None if self.predefined(reference)?.is_none() => {
                let locals = self.blocks.iter().flat_map(|block| block.variables.keys());
                let known = locals.chain(self.program.names.keys()).map(String::as_str);
                Err(Diagnostic::error(name.span, format!("`{}` is not declared", name.text))
                    .with_help(did_you_mean(&name.text, known)))
            }
            _ => error(name.span, format!("`{}` is not a variable", name.text)),
        }
    }

    fn path(&mut self, variable: VariableId, reference: &Reference) -> Resolved<(Access, Shape)> {
        let mut access = Access::first(variable, reference.span);
        let mut shape = self.program[variable].shape.clone();
        for (position, Selector { name, index }) in reference.path.iter().enumerate() {
            if position > 0 {
                let owner = &reference.path[position - 1].name;
                let (offset, field) = field(self.first_element(&shape, owner), owner, name)?;
                access.offset += offset;
                shape = field;
            }
            let Some(index) = index else { continue };
            let Shape::Array(element, length) = shape else {
                return error(name.span, format!("`{}` is not an array", name.text));
            };
            let index = self.term_without_run(index)?;
            access.subscripts.push(Subscript { index, length, stride: element.size() });
            shape = *element;
        }
        Ok((access, shape))
    }

    /// The one integer that `reference` names.
    pub(super) fn scalar(&mut self, reference: &Reference) -> Resolved<(Access, Scalar)> {
        let (access, shape) = self.part(reference)?;
        Ok((access, self.integer(&shape, reference)?))
    }

    fn integer(&mut self, shape: &Shape, reference: &Reference) -> Resolved<Scalar> {
        let name = &reference.path[reference.path.len() - 1].name;
        let fault = match self.first_element(shape, name) {
            Shape::Scalar(scalar) => return Ok(*scalar),
            Shape::Clock => "is a clock, which only `when`, `within` and `reset` can use",
            _ => "is a record: name one of its fields",
        };
        error(reference.span, format!("`{}` {fault}", name.text))
    }

    /// Spin complains of an array without an index, but goes on with its first element.
    fn first_element<'s>(&mut self, shape: &'s Shape, name: &Name) -> &'s Shape {
        if matches!(shape, Shape::Array(..)) {
            let message = format!("`{0}` has no index, so it means `{0}[0]`", name.text);
            self.diagnostics.push(Diagnostic::warning(name.span, message));
        }
        shape.element()
    }

    /// The one integer that a statement stores into.
    pub(super) fn target(&mut self, reference: &Reference) -> Resolved<Access> {
        let (access, _) = self.scalar(reference)?;
        self.program.variables[access.variable.0].written = true;
        Ok(access)
    }
}

fn unary(op: Unary, operand: Term, span: Span) -> Resolved<Term> {
    Ok(match op {
        Unary::Not => Term::Not(Box::new(operand)),
        Unary::Negate => Term::binary(BinaryOp::WrappingSubtract, Term::Const(0), operand, span),
        Unary::Complement => Term::binary(BinaryOp::BitXor, operand, Term::Const(-1), span),
        Unary::Always | Unary::Eventually | Unary::Next => return error(span, TEMPORAL),
    })
}

/// The offset and the shape of `owner.name`.
fn field(shape: &Shape, owner: &Name, name: &Name) -> Resolved<(u32, Shape)> {
    let Shape::Record(record) = shape else {
        return error(owner.span, format!("`{}` is not a record", owner.text));
    };
    let found = record.fields.iter().find(|(_, field)| field.name == name.text);
    found.map(|(offset, field)| (*offset, field.shape.clone())).ok_or_else(|| {
        let help = did_you_mean(&name.text, record.fields.iter().map(|(_, it)| it.name.as_str()));
        Diagnostic::error(name.span, format!("`{}` has no field `{}`", owner.text, name.text))
            .with_help(help)
    })
}

pub(super) fn last_name(reference: &Reference) -> &str {
    reference.path.last().map_or("", |selector| &selector.name.text)
}
