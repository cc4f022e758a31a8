//! Expressions, as Promela or a query on the output spells them.

use std::collections::BTreeMap;

use tockwise_ir::{
    BinaryOp, ClockConstraint, ClockId, Expr, FaultKind, Id, Interval, LocationId, Place,
    ProcessId, SlotId, UnaryOp,
};

use super::arrays::Arrays;
use super::automata::Automata;
use super::meetings::Handover;
use super::names::{Helper, Names, Usage, Variable};
use super::plan::Plan;
use crate::code::{Code, Level};
use crate::expression::{self, Dialect, standard};
use crate::flatten::bounds::Bounds;
use crate::flatten::build::{self, FALSE, with};
use crate::{Refusable, Refusal};

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Process(ProcessId),
    /// In Promela, but outside the model's processes.
    Outside,
    Query,
}

pub struct Printer<'a> {
    pub plan: &'a Plan<'a>,
    pub automata: &'a Automata,
    pub names: &'a Names,
    /// What the last draft used, and what this one does.
    pub known: &'a Usage,
    pub usage: Usage,
    pub context: Context,
    pub bounds: Bounds<'a>,
    /// By array of channels.
    pub handovers: BTreeMap<usize, Handover>,
    /// Whether `assertions` is asked, to which a bad index is another thing than other faults.
    has_assertions: bool,
    /// Whether another part of the expression looks for overflow.
    is_checked: bool,
}

impl<'a> Printer<'a> {
    pub fn new(plan: &'a Plan, names: &'a Names, known: &'a Usage, has_assertions: bool) -> Self {
        let (automata, context, (usage, handovers)) =
            (plan.automata, Context::Outside, Default::default());
        let bounds = automata.bounds();
        Self {
            plan,
            automata,
            names,
            known,
            usage,
            context,
            bounds,
            handovers,
            has_assertions,
            is_checked: false,
        }
    }

    pub fn helper(&mut self, helper: Helper) -> &'a str {
        self.usage.helpers.insert(helper);
        self.usage.helpers.extend(match helper {
            Helper::Fault | Helper::Invalid => &[Helper::Zero][..],
            Helper::Ranged => &[Helper::Zero, Helper::Fault],
            Helper::Call => &[Helper::Turn],
            _ => &[],
        });
        self.names.helpers.get(&helper).map_or("", String::as_str)
    }

    /// The name of the number of a location. That after the last stands for being lifted.
    pub fn number(&mut self, process: ProcessId, location: usize) -> &'a str {
        self.usage.numbered.insert(process);
        self.names.numbers.get(&process).map_or("", |numbers| &numbers[location])
    }

    pub fn label(&self, process: ProcessId, location: LocationId) -> &'a str {
        &self.names.labels[process.index()][location.index()]
    }

    /// `value` as a location, if it is one that `slot` can hold.
    pub fn location_in(&mut self, slot: &Place<SlotId>, value: &Expr) -> Option<Code> {
        let (slot, value) = (slot.as_fixed()?, value.constant()?);
        let process = self.automata.located_by(slot)?;
        let is_valid = self.automata.network.slots[slot].range.contains(value);
        is_valid.then(|| Code::atom(self.number(process, value as usize)))
    }

    pub fn fault(&mut self, kind: FaultKind) -> Code {
        match kind {
            _ if self.context == Context::Query => Code::new("1 / 0", Level::Product),
            FaultKind::Stated(_) | FaultKind::Limit(_) | FaultKind::Outgrown(_) => {
                Code::atom(self.helper(Helper::Invalid))
            }
            _ => Code::atom(self.helper(Helper::Fault)),
        }
    }

    /// `value`, which is a fault outside `range`.
    pub fn ranged(&mut self, value: &Expr, range: Interval) -> Refusable<Code> {
        if self.bounds.fits(value, range) {
            return self.value(value);
        }
        if self.context == Context::Query {
            let fault = build::fault(FaultKind::NoResult, Default::default());
            return self.value(&build::conditional(
                self.bounds.outside(value, range),
                fault,
                value.clone(),
            ));
        }
        let [low, high] = [range.low, range.high].map(Code::number);
        Ok(Code::atom(format!(
            "{}({}, {low}, {high})",
            self.helper(Helper::Ranged),
            self.value(value)?
        )))
    }

    /// `name`, with the index that makes it `place`.
    pub fn element<I: Id>(
        &mut self,
        arrays: &Arrays<I>,
        name: &str,
        place: &Place<I>,
    ) -> Refusable<Code> {
        let (array, start) = arrays.home(build::base(place));
        let array = &arrays.all[array];
        if !array.is_indexed {
            return Ok(Code::atom(name));
        }
        let uneven = || Refusal::new("an index that runs across variables", None);
        let strides = arrays.strides(place).ok_or_else(uneven)?;
        let (mut terms, mut constant) = (Vec::new(), start as i64);
        for (index, stride) in place.indices.iter().zip(strides) {
            // Promela checks an index that runs over a whole array by itself.
            let term = match index.range.count() == array.members.len() as u64 {
                true => self.value(&index.value)?,
                false => self.ranged(&index.value, index.range)?,
            };
            let factor = Code::number(stride as i32);
            terms.push(if stride == 1 {
                term
            } else {
                Code::infix(factor, "*", Level::Product, term)
            });
            constant -= i64::from(index.range.low) * stride as i64;
        }
        let amount = Code::number(i32::try_from(constant.abs()).map_err(|_| uneven())?);
        let index = match terms.into_iter().reduce(|a, b| Code::infix(a, "+", Level::Sum, b)) {
            Some(sum) if constant == 0 => sum,
            Some(sum) => Code::infix(sum, if constant < 0 { "-" } else { "+" }, Level::Sum, amount),
            None => amount,
        };
        Ok(Code::atom(format!("{name}[{index}]")))
    }

    fn variable<I: Id>(
        &mut self,
        arrays: &Arrays<I>,
        kind: fn(usize) -> Variable,
        place: &Place<I>,
    ) -> Refusable<Code> {
        let array = arrays.home(build::base(place)).0;
        let is_private = match self.context {
            Context::Process(process) => arrays.all[array].owner == Some(process),
            context => context == Context::Query,
        };
        *self.usage.variables.entry(kind(array)).or_default() |= !is_private;
        let name = match self.names.variables.get(&kind(array)) {
            Some((name, Some(home))) if self.context == Context::Query => {
                format!("{}.{name}", self.names.processes[home.index()])
            }
            known => known.map(|(name, _)| name.clone()).unwrap_or_default(),
        };
        self.element(arrays, &name, place)
    }

    /// `place`, without counting as a read.
    pub fn target(&mut self, place: &Place<SlotId>) -> Refusable<Code> {
        self.variable(&self.plan.slots, Variable::Slots, place)
    }

    /// An operator that faults where Promela's would not.
    fn checked(&mut self, expr: &Expr) -> Refusable<Code> {
        let is_native = self.context == Context::Query || self.is_checked || self.has_assertions;
        let faults = if is_native { FALSE } else { self.bounds.operator_faults(expr) };
        let value = standard(self, expr)?;
        if faults == FALSE {
            return Ok(value);
        }
        self.is_checked = true;
        let faults = self.truth(&faults);
        self.is_checked = false;
        let fault = self.fault(FaultKind::Overflow);
        self.conditional(faults?, fault, value)
    }

    fn wrapping(&mut self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Refusable<Code> {
        let plain = build::apply(op, left.clone(), right.clone());
        if self.context == Context::Query && self.bounds.operator_faults(&plain) != FALSE {
            return Err(Refusal::new("arithmetic that may wrap around at 32 bits", None));
        }
        expression::infix(op, self.value(left)?, self.value(right)?)
    }
}

impl Dialect for Printer<'_> {
    fn slot(&mut self, place: &Place<SlotId>) -> Refusable<Code> {
        self.usage.tracked.extend(self.automata.located_by(build::base(place)));
        self.target(place)
    }

    fn clock(&mut self, place: &Place<ClockId>) -> Refusable<Code> {
        self.variable(&self.plan.clocks, Variable::Clocks, place)
    }

    fn at(&mut self, process: ProcessId, location: LocationId) -> Refusable<Code> {
        let (name, label) = (&self.names.processes[process.index()], self.label(process, location));
        Ok(Code::atom(format!(
            "{name}{}{label}",
            if self.context == Context::Query { '.' } else { '@' }
        )))
    }

    fn value(&mut self, expr: &Expr) -> Refusable<Code> {
        let is_promela = self.context != Context::Query;
        match expr {
            _ if let Some(kind) = build::as_fault(expr) => Ok(self.fault(kind)),
            Expr::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), parts, _)
                if let Expr::Load(place) = &parts[0]
                    && let Some(location) = self.location_in(place, &parts[1]) =>
            {
                expression::infix(*op, self.slot(place)?, location)
            }
            Expr::Binary(BinaryOp::WrappingAdd, parts, _) => self.wrapping(BinaryOp::Add, parts),
            Expr::Binary(BinaryOp::WrappingSubtract, parts, _) => {
                self.wrapping(BinaryOp::Subtract, parts)
            }
            Expr::Binary(BinaryOp::WrappingMultiply, parts, _) => {
                self.wrapping(BinaryOp::Multiply, parts)
            }
            Expr::Binary(op @ (BinaryOp::Min | BinaryOp::Max), parts, _) if is_promela => {
                let [left, right] = (**parts).clone();
                let better = if *op == BinaryOp::Min { BinaryOp::Less } else { BinaryOp::Greater };
                self.value(&build::conditional(
                    build::apply(better, left.clone(), right.clone()),
                    left,
                    right,
                ))
            }
            Expr::Unary(UnaryOp::Abs, operand, span) if is_promela => {
                let negated = Expr::unary(UnaryOp::Negate, (**operand).clone(), *span);
                self.value(&build::conditional(
                    with(operand, BinaryOp::Less, 0),
                    negated,
                    (**operand).clone(),
                ))
            }
            _ => self.checked(expr),
        }
    }

    fn conditional(&mut self, test: Code, then: Code, otherwise: Code) -> Refusable<Code> {
        Ok(Code::atom(match self.context {
            Context::Query => format!("({test} ? {then} : {otherwise})"),
            _ => format!("({test} -> {then} : {otherwise})"),
        }))
    }

    fn constraint(&mut self, constraint: &ClockConstraint) -> Refusable<Code> {
        let constraint = self.automata.since_start(constraint);
        let mut left = self.clock(&constraint.clock)?;
        if let Some(minus) = &constraint.minus {
            left = Code::infix(left, "-", Level::Sum, self.clock(minus)?);
        }
        let relation = expression::relation(constraint.relation);
        Ok(Code::infix(left, relation, Level::Comparison, self.value(&constraint.bound)?))
    }
}
