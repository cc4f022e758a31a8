//! Lowers the statements of `do` attributes.

use tockwise_ir::{Assignment, Diagnostic, Expr, Id, Place, SetClock, SlotId, Statement, Yield};

use crate::expression::{Lowering, Value};
use crate::syntax::{Node, Rule, Text};
use crate::variables::Variables;

/// Lowers `block`, whose locals stay declared.
pub(crate) fn sequence<'a>(
    variables: &mut Variables<'a>,
    block: &Node<'a>,
) -> Result<Vec<Statement>, Diagnostic> {
    let mut statements = Vec::new();
    for node in block.parts() {
        match node.rule() {
            Rule::assignment => statements.push(assignment(variables, &node)?),
            Rule::local => statements.extend(local(variables, &node)?),
            Rule::nop => {}
            _ => statements.push(compound(variables, &node)?),
        }
    }
    Ok(statements)
}

/// An `if` or a `while`.
fn compound<'a>(variables: &mut Variables<'a>, node: &Node<'a>) -> Result<Statement, Diagnostic> {
    let mut parts = node.parts();
    let condition = Lowering::new(variables).integer(&parts.required())?;
    let mut next_block = || match parts.next() {
        Some(block) => variables.scoped(|variables| sequence(variables, &block)),
        None => Ok(Vec::new()),
    };
    Ok(if node.rule() == Rule::branch {
        Statement::If(condition, next_block()?, next_block()?)
    } else {
        Statement::Loop {
            condition,
            skip_first_test: false,
            body: next_block()?,
            step: Vec::new(),
            span: node.text().span(),
        }
    })
}

fn assignment(variables: &Variables, node: &Node) -> Result<Statement, Diagnostic> {
    let lowering = Lowering::new(variables);
    let mut parts = node.parts();
    let (target, source) = (parts.required(), parts.required());
    let clock = match lowering.value(&target)? {
        Value::Clock(clock) => clock,
        Value::Integer(Expr::Load(slot)) => {
            return Ok(store(slot, lowering.integer(&source)?, node.text()));
        }
        _ => unreachable!("an access names a clock or a slot"),
    };
    let (from, value) = match lowering.value(&source)? {
        Value::Clock(from) => (Some(from), Expr::Const(0)),
        Value::Shifted(from, value) => (Some(from), value),
        Value::Difference(..) => {
            return Err(source.text().error("a clock can be set only to `n`, `y` or `y + n`"));
        }
        other => (None, other.into_integer(source.text())?),
    };
    Ok(Statement::SetClock(Box::new(SetClock { clock, from, value, span: node.text().span() })))
}

fn local<'a>(variables: &mut Variables<'a>, node: &Node<'a>) -> Result<Vec<Statement>, Diagnostic> {
    let lowering = Lowering::new(variables);
    let mut parts = node.parts();
    let name = parts.required().text();
    let (len, size, value) = match parts.next() {
        None => (1, name, Expr::Const(0)),
        Some(size) if size.rule() == Rule::size => {
            let len = lowering.integer(&size)?.constant();
            let len =
                len.ok_or_else(|| size.text().error("the size of an array must be a constant"))?;
            (len, size.text(), Expr::Const(0))
        }
        Some(value) => (1, name, lowering.integer(&value)?),
    };
    let first = variables.declare_local(name, len, size)?;
    let slots = (0..len as usize).map(|offset| Place::fixed(first.plus(offset)));
    Ok(slots.map(|slot| store(slot, value.clone(), node.text())).collect())
}

fn store(target: Place<SlotId>, value: Expr, text: Text) -> Statement {
    let assignment = Assignment { target, op: None, value, yields: Yield::New, span: text.span() };
    Statement::Eval(Expr::Assign(Box::new(assignment)))
}
