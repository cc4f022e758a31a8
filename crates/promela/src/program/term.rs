//! Expressions whose names are resolved.

use tockwise_ir::{BinaryOp, Span};

use super::{ProctypeId, VariableId};
use crate::ast::{Name, Probe};

/// An expression. What it reads depends on the process that evaluates it.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Const(i32),
    Load(Access),
    Pid,
    /// `_nr_pr`
    Running,
    /// The value of a `run`.
    Started,
    Last,
    Timeout(Span),
    NonProgress,
    Not(Box<Term>),
    Binary(BinaryOp, Box<[Term; 2]>, Span),
    And(Vec<Term>),
    Or(Vec<Term>),
    Conditional(Box<[Term; 3]>),
    Probe(Probe, Access),
    Poll(Box<Receive>),
    Enabled(Box<Term>, Span),
    Priority(Box<Term>),
    PcValue(Span),
    RemoteLabel(Box<Remote>, Name),
    RemoteVariable(Box<Remote>, Access),
}

impl Term {
    /// Its value in process `pid`, if that does not depend on the state.
    pub fn value(&self, pid: Option<i32>) -> Option<i32> {
        let truths = |terms: &[Self]| -> Option<Vec<bool>> {
            terms.iter().map(|term| Some(term.value(pid)? != 0)).collect()
        };
        match self {
            Self::Const(value) => Some(*value),
            Self::Pid => pid,
            Self::Not(operand) => Some(i32::from(operand.value(pid)? == 0)),
            Self::Binary(op, operands, _) => {
                op.apply(operands[0].value(pid)?, operands[1].value(pid)?).ok()
            }
            Self::And(terms) => Some(i32::from(!truths(terms)?.contains(&false))),
            Self::Or(terms) => Some(i32::from(truths(terms)?.contains(&true))),
            Self::Conditional(parts) => {
                parts[if parts[0].value(pid)? != 0 { 1 } else { 2 }].value(pid)
            }
            _ => None,
        }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self, span: Span) -> Self {
        Self::Binary(op, Box::new([left, right]), span)
    }
}

/// One integer or clock of a variable.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub variable: VariableId,
    /// What its fields add.
    pub offset: u32,
    pub subscripts: Vec<Subscript>,
    pub span: Span,
}

impl Access {
    /// The first integer of `variable`.
    pub fn first(variable: VariableId, span: Span) -> Self {
        Self { variable, offset: 0, subscripts: Vec::new(), span }
    }

    /// The integer `count` places further on.
    pub fn plus(&self, count: u32) -> Self {
        Self { offset: self.offset + count, ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Subscript {
    pub index: Term,
    pub length: u32,
    pub stride: u32,
}

/// The process that a remote reference means: the one with `pid`, or else the oldest of its kind.
#[derive(Clone, Debug)]
pub(crate) struct Remote {
    pub proctype: ProctypeId,
    pub pid: Option<Term>,
}

/// What a receive and a poll have in common.
#[derive(Clone, Debug)]
pub(crate) struct Receive {
    pub channel: Access,
    pub random: bool,
    pub fields: Vec<Pattern>,
}

/// What a receive does with one field.
#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Store(Access),
    Match(Term),
    Discard,
}

/// An LTL formula. `->` has become `||`.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Atom(Term),
    Unary(fn(Box<tockwise_ir::Ltl>) -> tockwise_ir::Ltl, Box<Formula>),
    Binary(fn(Box<[tockwise_ir::Ltl; 2]>) -> tockwise_ir::Ltl, Box<[Formula; 2]>),
}
