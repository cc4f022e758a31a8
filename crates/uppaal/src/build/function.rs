//! Functions and their parameters.

use std::sync::Arc;

use tockwise_ir::{self as ir, Diagnostic, FunctionId, Id, Storage};
use tockwise_query::Symbol;
use tockwise_query::lower::{Formal, Home, Lowered, Lowerer, Signature, all};
use tockwise_query::types::Qualified;

use super::statement::Body;
use super::variable::Owner;
use crate::ast::{self, Parameter};
use crate::context;

/// Functions that UPPAAL calls by itself, before a query or the first state.
const AUTOMATIC: [&str; 2] = ["__ON_CONSTRUCT__", "__ON_BEGIN__"];

pub fn declare(lower: &mut Lowerer, owner: &Owner, function: &ast::Function) {
    let name = &function.name;
    let signature =
        lower.within(|| context::function(&name.text), |lower| define(lower, owner, function));
    if AUTOMATIC.contains(&name.text.as_str())
        && signature.as_ref().is_ok_and(|signature| signature.effects.writes_state)
    {
        lower.refuse(name.span, format_args!("setting variables in `{}`", name.text));
    }
    lower.declare(name, signature.map(|signature| Symbol::Function(Arc::new(signature))));
}

/// The type of a parameter of a function or template.
pub fn parameter_type(
    lower: &mut Lowerer,
    parameter: &Parameter,
    may_share: bool,
) -> Lowered<Qualified> {
    let base = lower.type_spec(&parameter.spec)?;
    let declared = lower.declared_type(&base, &parameter.declarator)?;
    if declared.ty.has_identity() && !parameter.by_reference && !may_share {
        let name = &parameter.declarator.name;
        let error =
            Diagnostic::error(name.span, "clocks and channels can be passed only by reference");
        return Err(lower.report(error.with_help(format!("write `&{}`", name.text))));
    }
    Ok(declared)
}

fn define(lower: &mut Lowerer, owner: &Owner, function: &ast::Function) -> Lowered<Signature> {
    let (name, span) = (format!("{}{}", owner.prefix, function.name.text), function.name.span);
    let ty = lower.type_spec(&function.result)?.ty;
    if ty.has_identity() {
        return lower.error(function.result.span, "a function cannot return clocks or channels");
    }
    let first_result = (ty.size().slots > 0).then_some(lower.next_slot());
    let home = Home { name: &format!("{name}()"), owner: owner.process, span };
    let result = lower.allocate(home, &ty, Storage::Scratch)?;
    let mut body = Body { function: &name, owner: owner.process, result: &result, loops: 0 };
    let mut parameters = Vec::new();
    let mut walk = |lower: &mut Lowerer| {
        let formals = function.parameters.iter().enumerate();
        let formals = all(formals.map(|(position, formal)| {
            declare_formal(&body, lower, formal, position, &mut parameters)
        }));
        let statements = body.block(lower, &function.body);
        Ok((formals?, statements?))
    };
    let (lowered, effects) = lower.in_function(|lower| {
        lower.with_name(&function.name, Symbol::Unfinished, |lower| lower.in_block(&mut walk).0)
    });
    let (formals, body) = lowered?;
    let id = FunctionId::new(lower.network.functions.len());
    lower.network.functions.push(ir::Function {
        name,
        parameters,
        result: first_result,
        body,
        span,
    });
    Ok(Signature { id, formals, result, effects })
}

fn declare_formal(
    body: &Body,
    lower: &mut Lowerer,
    parameter: &Parameter,
    position: usize,
    parameters: &mut Vec<ir::Parameter>,
) -> Lowered<Formal> {
    let name = &parameter.declarator.name;
    let home = Home { name: &body.full_name(name), owner: body.owner, span: name.span };
    let made = parameter_type(lower, parameter, false).and_then(|declared| {
        lower.formal(home, &declared, parameter.by_reference, position, parameters)
    });
    lower.declare(
        name,
        made.as_ref().map(|(_, object)| Symbol::Object(object.clone())).map_err(|&failed| failed),
    );
    Ok(made?.0)
}
