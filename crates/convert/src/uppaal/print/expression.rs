//! Expressions.

use tockwise_ir::{
    Argument, Assignment, BinaryOp, Call, ClockId, Expr, Fold, Id, LocationId, Place, ProcessId,
    Quantified, SlotId, Span, Statement, Yield,
};
use tockwise_passes::footprint::Footprint;
use tockwise_query::lower::Passing;

use super::types::bounded;
use super::wrapping::checked;
use super::{Printer, Subject};
use crate::code::{Code, Level};
use crate::expression::{Dialect, operator, standard};
use crate::uppaal::plan::{Home, ObjectId, Part, Role, Shape, Table};
use crate::uppaal::walk::{Node, Walk, may_act};
use crate::{Refusable, Refusal};

/// What a frontend puts in a temporary, where UPPAAL takes the value itself.
#[derive(Clone, Copy)]
pub enum Definition<'e> {
    Value(&'e Expr),
    Copy(&'e Place<SlotId>),
    Result(&'e Call),
}

impl Dialect for Printer<'_> {
    fn slot(&mut self, place: &Place<SlotId>) -> Refusable<Code> {
        Ok(self.place(Table::Slots, place, Part::Sized(1))?.0)
    }

    fn clock(&mut self, place: &Place<ClockId>) -> Refusable<Code> {
        Ok(self.place(Table::Clocks, place, Part::Like(&Shape::Clock))?.0)
    }

    fn at(&mut self, process: ProcessId, location: LocationId) -> Refusable<Code> {
        let Subject::Queries(processes) = self.subject else {
            return Err(Refusal::new("a test of where a process is, outside a query,", None));
        };
        let location = &self.plan.local[process.index()].locations[location.index()];
        Ok(Code::atom(format!("{}.{location}", processes[process.index()])))
    }

    fn value(&mut self, expr: &Expr) -> Refusable<Code> {
        match expr {
            Expr::Const(value) => Ok(self.number(*value)),
            Expr::Binary(op, operands, span) if checked(*op).is_some() => {
                self.within(*span, |this| this.wrapping(*op, operands))
            }
            Expr::Binary(.., span) => self.within(*span, |this| standard(this, expr)),
            Expr::And(parts) if parts.len() > 1 => self.junction(parts, Fold::All),
            Expr::Or(parts) if parts.len() > 1 => self.junction(parts, Fold::Any),
            Expr::Assign(it) => self.within(it.span, |this| this.assignment(it, true)),
            Expr::Call(call) => self.call(call),
            Expr::Quantified(it) => self.within(it.span, |this| this.quantified(it)),
            Expr::SameSlots(pair, len) => {
                let (left, _) = self.place(Table::Slots, &pair[0], Part::Sized(*len as usize))?;
                let (right, _) = self.place(Table::Slots, &pair[1], Part::Sized(*len as usize))?;
                self.binary(BinaryOp::Equal, left, right)
            }
            Expr::After(statements, value) => match self.definitions(statements) {
                Some(definitions) if self.reads_each_once(expr, value, &definitions) => {
                    self.replacing(&definitions, |this| this.value(value))
                }
                _ => self.outline(statements, value),
            },
            _ => standard(self, expr),
        }
    }
}

impl Printer<'_> {
    /// A value that is stored in a `shape`.
    pub(super) fn stored(&mut self, value: &Expr, shape: &Shape) -> Refusable<Code> {
        match (value, shape) {
            (&Expr::Const(value @ (0 | 1)), Shape::Bool) => Ok(self.truth_value(value)),
            _ => self.value(value),
        }
    }

    pub(super) fn truth_value(&self, value: i32) -> Code {
        self.number_among(value, ["false", "true"].into_iter())
    }

    fn junction(&mut self, parts: &[Expr], fold: Fold) -> Refusable<Code> {
        // UPPAAL allows no effects under a quantifier.
        let has_effects = parts.iter().any(|part| self.has_effects(part));
        let parts = parts.iter().map(|part| self.truth(part)).collect::<Refusable<_>>()?;
        let parts = if has_effects { parts } else { self.quantify(parts, quantifier(fold)) };
        Ok(if fold == Fold::All { Code::all(parts) } else { Code::any(parts) }
            .expect("there are parts"))
    }

    /// Whether evaluating it can change anything but the locals of the functions that it calls.
    pub(super) fn has_effects(&self, expr: &Expr) -> bool {
        let mut stores = false;
        Walk(|node| stores |= matches!(node, Node::Expr(Expr::Assign(_) | Expr::After(..))))
            .expr(expr);
        stores
            || may_act(expr) && {
                let Footprint { writes, timed, .. } = self.plan.footprints.of_expression(expr);
                timed || writes.indirect.is_some() || !writes.direct.is_empty()
            }
    }

    fn quantified(&mut self, quantified: &Quantified) -> Refusable<Code> {
        let (name, body) = self.binding(quantified.slot, |this| this.value(&quantified.body))?;
        let (quantifier, domain) = (quantifier(quantified.fold), bounded(quantified.range));
        Ok(Code::new(format!("{quantifier} ({name} : {domain}) {body}"), Level::Loosest))
    }

    fn wrapping(&mut self, op: BinaryOp, operands: &[Expr; 2]) -> Refusable<Code> {
        let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
        match self.never_wrapping(op, &operands[0], &operands[1]) {
            Some(op) => self.binary(op, left, right),
            None => {
                let function = self.common.wrapping.function(op, &mut self.common.words);
                Ok(Code::atom(format!("{function}({left}, {right})")))
            }
        }
    }

    /// The plain operator that does as `op` does on these operands, if there is one.
    fn never_wrapping(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<BinaryOp> {
        let Some(plain) = checked(op) else { return Some(op) };
        let [left, right] = [left, right].map(|it| self.plan.footprints.values_of(it));
        let fits = |a| [right.low, right.high].iter().all(|&b| plain.apply(a, b).is_ok());
        (fits(left.low) && fits(left.high)).then_some(plain)
    }

    pub(super) fn assignment(&mut self, assignment: &Assignment, is_read: bool) -> Refusable<Code> {
        let Assignment { target, op, value, yields, .. } = assignment;
        let old = Expr::Load(target.clone());
        let (code, shape) = self.target(target, Part::Sized(1))?;
        let wants_old = is_read && *yields == Yield::Old;
        let plain = op.map(|op| {
            self.never_wrapping(op, &old, value).filter(|_| shape != Shape::Bool).ok_or(op)
        });
        let (symbol, value) = match (plain, value) {
            (Some(Ok(op @ (BinaryOp::Add | BinaryOp::Subtract))), Expr::Const(1)) => {
                let step = if op == BinaryOp::Add { "++" } else { "--" };
                let text = if is_read && !wants_old {
                    format!("{step}{code}")
                } else {
                    format!("{code}{step}")
                };
                return Ok(Code::new(text, Level::Prefix));
            }
            _ if wants_old => {
                return Err(Refusal::new("an assignment that gives the old value", None));
            }
            (Some(Ok(op)), _) => (format!("{}=", operator(op)?.0), self.value(value)?),
            (Some(Err(op)), _) => {
                let combined = Expr::Binary(op, Box::new([old, value.clone()]), Span::default());
                ("=".to_owned(), self.value(&combined)?)
            }
            (None, _) => ("=".to_owned(), self.stored(value, &shape)?),
        };
        Ok(Code::infix(code, &symbol, Level::Assignment, value))
    }

    pub(super) fn call(&mut self, call: &Call) -> Refusable<Code> {
        let (plan, function) = (self.plan, call.function.index());
        let argument = |this: &mut Self, &(parameter, position): &(ObjectId, usize)| {
            let parameter = &plan.objects.all[parameter];
            let code = match &call.arguments[position] {
                Argument::Copy(place) => {
                    this.place(Table::Slots, place, Part::Like(&parameter.shape))?.0
                }
                Argument::Value(address) if parameter.is_reference() => {
                    let writes = parameter.role == Role::Parameter(Passing::Reference);
                    this.referent(address, &parameter.shape, writes)?
                }
                Argument::Value(value) => this.stored(value, &parameter.shape)?,
            };
            Ok(code.text)
        };
        let parameters = &plan.objects.interfaces[function].parameters;
        let arguments: Vec<_> = self
            .within(call.span, |this| parameters.iter().map(|it| argument(this, it)).collect())?;
        let owner = match (plan.usage.function_homes[function], &self.subject) {
            (Home::Process(owner), Subject::Queries(processes)) => {
                format!("{}.", processes[owner.index()])
            }
            _ => String::new(),
        };
        Ok(Code::atom(format!(
            "{owner}{}({})",
            plan.function_names[function],
            arguments.join(", ")
        )))
    }

    /// The temporary that `statements` start by filling, and the statements after that.
    pub(super) fn definition<'e>(
        &self,
        statements: &'e [Statement],
    ) -> Option<(ObjectId, Definition<'e>, &'e [Statement])> {
        let (target, len, definition, rest) = match statements {
            [
                Statement::Eval(Expr::Call(call)),
                Statement::Copy { target, source, len, .. },
                rest @ ..,
            ] if source.as_fixed().is_some_and(|it| {
                Some(it) == self.plan.network.functions[call.function].result
            }) =>
            {
                (target, *len, Definition::Result(call), rest)
            }
            [Statement::Copy { target, source, len, .. }, rest @ ..] => {
                (target, *len, Definition::Copy(source), rest)
            }
            [Statement::Eval(Expr::Assign(it)), rest @ ..] if it.op.is_none() => {
                (&it.target, 1, Definition::Value(&it.value), rest)
            }
            _ => return None,
        };
        let id = self.object_of(target).filter(|_| target.indices.is_empty())?;
        let object = &self.plan.objects.all[id];
        // The model's own locals have names without brackets.
        let is_temporary =
            self.plan.usage.object_homes[id] == Home::Frame && object.name.starts_with('(');
        (is_temporary && object.shape.size(Table::Slots) == len as usize)
            .then_some((id, definition, rest))
    }

    /// The temporaries that `statements` fill, if that is all they do.
    pub(super) fn definitions<'e>(
        &self,
        mut statements: &'e [Statement],
    ) -> Option<Vec<(ObjectId, Definition<'e>)>> {
        let mut definitions = Vec::new();
        while !statements.is_empty() {
            let (id, definition, rest) = self.definition(statements)?;
            definitions.push((id, definition));
            statements = rest;
        }
        Some(definitions)
    }

    /// Whether `whole` fills each temporary and reads it once, in a `value` that reads all its parts.
    fn reads_each_once(
        &self,
        whole: &Expr,
        value: &Expr,
        definitions: &[(ObjectId, Definition)],
    ) -> bool {
        let mut mentioned = Vec::new();
        Walk(|node| {
            if let Node::Slots(place, _) = node {
                mentioned.extend(self.object_of(place))
            }
        })
        .expr(whole);
        let count = |id| mentioned.iter().filter(|&&it| it == id).count();
        matches!(value, Expr::Load(_) | Expr::SameSlots(..))
            && definitions.iter().all(|&(id, _)| count(id) == 2)
    }

    /// Prints with each temporary replaced by what it is filled with.
    pub(super) fn replacing<T>(
        &mut self,
        definitions: &[(ObjectId, Definition)],
        print: impl FnOnce(&mut Self) -> Refusable<T>,
    ) -> Refusable<T> {
        for &(id, definition) in definitions {
            let code = self.defined(id, definition)?;
            self.frame.replaced.insert(id, Some(code));
        }
        let printed = print(self)?;
        let unused = definitions.iter().filter_map(|(id, _)| self.frame.replaced.remove(id)?);
        match unused.count() {
            0 => Ok(printed),
            _ => Err(Refusal::new("a reference with an unused part", None)),
        }
    }

    pub(super) fn defined(&mut self, id: ObjectId, definition: Definition) -> Refusable<Code> {
        let shape = &self.plan.objects.all[id].shape;
        match definition {
            Definition::Value(value) => self.stored(value, shape),
            Definition::Copy(source) => Ok(self.place(Table::Slots, source, Part::Like(shape))?.0),
            Definition::Result(call) => self.call(call),
        }
    }
}

fn quantifier(fold: Fold) -> &'static str {
    match fold {
        Fold::All => "forall",
        Fold::Any => "exists",
        Fold::Sum => "sum",
    }
}
