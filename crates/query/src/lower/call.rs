//! Functions as their callers see them, and calls.

use std::collections::BTreeSet;

use tockwise_ir::{
    Argument, Call, Diagnostic, Expr, FunctionId, Parameter, Span, Statement, Storage, UnaryOp,
};

use super::expression::Meaning;
use super::object::Access;
use super::value::after;
use super::{Home, Lowered, Lowerer, Object, Value, all};
use crate::ast::{Expression, Kind};
use crate::evaluate::Evaluator;
use crate::types::{FLOATING_POINT, Qualified, Type};
use crate::{Builtin, Symbol, limits};

/// How long a call with constant arguments is tried for, where no constant is required.
const FOLDING_STEPS: u64 = 2_000;

/// What a caller needs to know of a function.
#[derive(Debug)]
pub struct Signature {
    /// The function.
    pub id: FunctionId,
    /// Its parameters as declared.
    pub formals: Vec<Formal>,
    /// Where it leaves its result.
    pub result: Object,
    /// What it does.
    pub effects: Effects,
}

/// A parameter as declared.
#[derive(Debug)]
pub struct Formal {
    /// Its type.
    pub ty: Type,
    /// How it gets its argument.
    pub passing: Passing,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As a copy.
    Value,
    /// As an address that may be stored to.
    Reference,
    /// As an address, which may be that of a temporary.
    ConstReference,
}

/// What running a function's body involves.
#[derive(Debug, Default)]
pub struct Effects {
    /// Whether it may change a variable or clock of the state by name.
    pub writes_state: bool,
    pub(super) written_references: BTreeSet<usize>,
    /// The first thing in it that is not supported.
    pub(super) refusal: Option<Diagnostic>,
    /// How deeply it nests, through the functions that it calls.
    pub(super) depth: u32,
}

impl Effects {
    /// Whether the body is all there. Otherwise it has stand-ins, and calling it is refused.
    pub fn is_supported(&self) -> bool {
        self.refusal.is_none()
    }

    fn writes_nothing(&self) -> bool {
        !self.writes_state && self.written_references.is_empty()
    }
}

/// The arguments of a call, as far as they have been lowered.
#[derive(Default)]
struct Passed {
    arguments: Vec<Argument>,
    /// The effects of arguments that are not passed, being of ignored types.
    pending: Vec<Statement>,
}

impl Lowerer<'_> {
    /// Walks the body of a function, and finds out what it does.
    pub fn in_function<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, Effects) {
        self.function = Some(Effects::default());
        let result = walk(self);
        (result, self.function.take().unwrap_or_default())
    }

    /// Makes room for parameter number `position`, and gives what its name stands for in the body.
    pub fn formal(
        &mut self,
        home: Home,
        declared: &Qualified,
        by_reference: bool,
        position: usize,
        parameters: &mut Vec<Parameter>,
    ) -> Lowered<(Formal, Object)> {
        let (ty, size) = (declared.ty.clone(), declared.ty.size());
        let (passing, object) = if by_reference {
            let [slots, clocks] = [size.slots, size.clocks].map(|len| {
                if len == 0 {
                    return Ok(Expr::Const(0));
                }
                let (first, _) =
                    self.counter(&format!("&{}", home.name), &Type::ANY_INT, home.span)?;
                parameters.push(Parameter { first, len: 1 });
                Ok(Expr::slot(first))
            });
            let passing =
                if declared.constant { Passing::ConstReference } else { Passing::Reference };
            (passing, Object::behind(ty.clone(), slots?, clocks?, position))
        } else {
            let first = self.next_slot();
            parameters.extend((size.slots > 0).then_some(Parameter { first, len: size.slots }));
            (Passing::Value, self.allocate(home, &ty, Storage::Scratch)?)
        };
        Ok((Formal { ty, passing }, object.read_only_if(declared.constant)))
    }

    /// Reports a call or instantiation with the wrong number of arguments.
    pub fn check_arity(&mut self, wanted: usize, given: usize, span: Span) -> Lowered<()> {
        if wanted == given {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        self.error(span, format!("expected {wanted} argument{plural}, found {given}"))
    }

    pub(super) fn call(&mut self, call: &Expression) -> Lowered<Meaning> {
        let (callee, arguments, span) = (&call.operands[0], &call.operands[1..], call.span);
        let value = match self.meaning(callee)? {
            Meaning::Symbol(Symbol::Function(signature)) => {
                self.invoke(&signature, arguments, span)?
            }
            Meaning::Symbol(Symbol::Family(family)) => {
                return self.select(&family, arguments, span);
            }
            process @ Meaning::Symbol(Symbol::Process(_)) if arguments.is_empty() => {
                return Ok(process);
            }
            Meaning::Symbol(Symbol::Builtin(Builtin::Abs)) => {
                self.check_arity(1, arguments.len(), span)?;
                let operand = self.value(&arguments[0])?;
                self.sign(UnaryOp::Abs, operand, span)?
            }
            Meaning::Symbol(Symbol::Builtin(Builtin::Dynamic)) => self.dynamic(span),
            Meaning::Symbol(Symbol::Opaque(cause)) => {
                let values = self.values(arguments)?.into_iter();
                let values: Vec<_> = values.map(|(value, _)| value).collect();
                let known = match &callee.kind {
                    Kind::Name(name) if cause == FLOATING_POINT => {
                        self.real_call(&name.text, &values)
                    }
                    _ => None,
                };
                known.unwrap_or_else(|| Value::ignoring(cause, values))
            }
            Meaning::Symbol(Symbol::Unfinished) => {
                return self.error(span, "a function cannot call itself");
            }
            Meaning::Symbol(Symbol::Process(_)) => {
                return self.error(span, "this process takes no arguments");
            }
            other => {
                let found = self.value_of(other, callee.span)?;
                return self.mismatch("a function", found, callee.span);
            }
        };
        Ok(Meaning::Value(value))
    }

    fn invoke(
        &mut self,
        signature: &Signature,
        arguments: &[Expression],
        span: Span,
    ) -> Lowered<Value> {
        self.check_arity(signature.formals.len(), arguments.len(), span)?;
        let effects = &signature.effects;
        let mut passed = Passed::default();
        all(signature.formals.iter().zip(arguments).enumerate().map(
            |(position, (formal, argument))| {
                self.pass(
                    formal,
                    argument,
                    effects.written_references.contains(&position),
                    &mut passed,
                )
            },
        ))?;
        self.note_access(&Access { shared: effects.writes_state, ..Access::default() }, span)?;
        let depth = self.depth + effects.depth;
        if depth > limits::CALL_NESTING {
            return self.error(
                span,
                format!("calls nest more deeply than the limit of {} levels", limits::CALL_NESTING),
            );
        }
        self.reach(depth);

        let Passed { arguments, pending: mut statements } = passed;
        let result = &signature.result;
        let call = Call { function: signature.id, arguments, span };
        if result.ty.size().slots > 0 {
            effects.refusal.iter().for_each(|refusal| self.raise(refusal.clone()));
            return self.result_of(signature, call, statements);
        }
        match &effects.refusal {
            // All that it computes is ignored, so it does not matter how.
            Some(_) if effects.writes_nothing() => {
                statements.extend(call.arguments.into_iter().flat_map(argument_effects))
            }
            refusal => {
                refusal.iter().for_each(|refusal| self.raise(refusal.clone()));
                statements.push(Statement::Eval(Expr::Call(Box::new(call))));
            }
        }
        Ok(match result.ty {
            Type::Void => Value::Void(statements),
            _ => Value::Object(result.clone().after(statements)),
        })
    }

    fn result_of(
        &mut self,
        signature: &Signature,
        call: Call,
        mut statements: Vec<Statement>,
    ) -> Lowered<Value> {
        let (ty, span) = (&signature.result.ty, call.span);
        let foldable = signature.effects.writes_nothing() && call.arguments.iter().all(is_known);
        let mut call = Expr::Call(Box::new(call));
        if ty.range().is_some() {
            if foldable && let Ok(value) = Evaluator::new(self.network, FOLDING_STEPS).value(&call)
            {
                call = Expr::Const(value);
            }
            return Ok(Value::Data(after(statements, call), ty.clone()));
        }
        // The next call of the function overwrites its result, as in `f(1) == f(2)`.
        statements.push(Statement::Eval(call));
        let copy = self.temporary(ty, Value::Object(signature.result.clone()), span, statements)?;
        Ok(Value::Object(copy))
    }

    /// A fresh, read-only object that gets `value` after `statements`.
    fn temporary(
        &mut self,
        ty: &Type,
        value: Value,
        span: Span,
        mut statements: Vec<Statement>,
    ) -> Lowered<Object> {
        let copy =
            self.allocate(Home { name: "(temporary)", owner: None, span }, ty, Storage::Scratch)?;
        statements.append(&mut self.initialise(copy.clone(), value, span)?);
        Ok(copy.read_only_if(true).after(statements))
    }

    fn pass(
        &mut self,
        formal: &Formal,
        argument: &Expression,
        written: bool,
        passed: &mut Passed,
    ) -> Lowered<()> {
        let (ty, span) = (&formal.ty, argument.span);
        let value = match formal.passing {
            Passing::Value => self.value(argument)?,
            _ => self.reference(argument)?,
        };
        if ty.size().slots == 0 && ty.size().clocks == 0 {
            if matches!(&value, Value::Object(object) if object.ty.size().clocks > 0)
                && formal.passing == Passing::Reference
            {
                self.refuse(span, "passing a clock as a reference to a double or hybrid clock");
            }
            passed.pending.append(&mut value.into_effects());
            return Ok(());
        }
        let pending = std::mem::take(&mut passed.pending);
        let object = match (formal.passing, value) {
            (Passing::Value, value) => {
                passed.arguments.push(match ty.range() {
                    Some(_) => Argument::Value(after(pending, self.convert(value, ty, span)?)),
                    None => {
                        Argument::Copy(self.aggregate(value, ty, span)?.after(pending).slot_place())
                    }
                });
                return Ok(());
            }
            (Passing::ConstReference, Value::Object(object)) if object.ty.same_shape(ty) => object,
            (Passing::ConstReference, value) => self.temporary(ty, value, span, Vec::new())?,
            (Passing::Reference, Value::Object(Object { ty: Type::Ignored(cause), .. }))
                if matches!(ty, Type::Clock) =>
            {
                self.refuse(span, format_args!("passing {cause} as a reference to a clock"));
                Object::local(Type::Clock, Default::default())
            }
            (Passing::Reference, value) => self.variable(value, ty, span)?,
        };
        if written {
            self.note_store(&object, span)?;
        }
        let addresses = self.addresses(object.after(pending), span);
        passed.arguments.extend(addresses.into_iter().flatten().map(Argument::Value));
        Ok(())
    }

    /// `value` as the argument for a reference to `ty` that is not `const`.
    pub fn variable(&mut self, value: Value, ty: &Type, span: Span) -> Lowered<Object> {
        match value {
            Value::Object(object) if !object.is_read_only() => {
                self.aggregate(Value::Object(object), ty, span)
            }
            _ => self
                .error(span, "this parameter is a reference, so its argument must be a variable"),
        }
    }
}

fn is_known(argument: &Argument) -> bool {
    match argument {
        Argument::Value(Expr::SlotAddress(place)) | Argument::Copy(place) => {
            place.as_fixed().is_some()
        }
        Argument::Value(value) => value.constant().is_some(),
    }
}

fn argument_effects(argument: Argument) -> Vec<Statement> {
    match argument {
        Argument::Value(value) => Value::integer(value),
        Argument::Copy(place) => Value::integer(Expr::SlotAddress(place)),
    }
    .into_effects()
}
