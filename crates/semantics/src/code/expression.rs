//! Compiles expressions, to a register or to a jump.

use tockwise_ir::{
    Argument, Assignment, Base, BinaryOp, Call, Expr, Fold, Id, Place, Quantified, SlotId, Span,
    UnaryOp, Yield,
};

use super::assembler::Label;
use super::{
    Assembler, Code, NOWHERE, Op, Orders, Register, Within, has_effects, place_has_effects,
};

impl Assembler<'_> {
    /// Code that gives the value of `expr`.
    pub(crate) fn value_code(&mut self, expr: &Expr) -> Code {
        self.unit(|assembler| {
            let value = assembler.value(expr);
            assembler.emit(Op::Finish { value }, NOWHERE);
        })
    }

    /// Code that gives the number of what `place` names.
    pub(crate) fn address_code<I: Id>(&mut self, place: &Place<I>) -> Code {
        self.unit(|assembler| {
            let value = assembler.address(place);
            assembler.emit(Op::Finish { value }, NOWHERE);
        })
    }

    /// The test that `expr` is `truth`, if that compares one register with a number.
    pub(crate) fn simple_test(&self, expr: &Expr, truth: bool) -> Option<Within> {
        let (operand, orders, value) = match expr {
            Expr::Unary(UnaryOp::Not, inner, _) => return self.simple_test(inner, !truth),
            Expr::At(process, location) => {
                let orders = if truth { Orders::EQUAL } else { Orders::EQUAL.negated() };
                let number = self.location_number(*process, *location);
                return Within::new(self.location_register(*process), orders, number as i32);
            }
            Expr::Binary(op, operands, _) => match &**operands {
                [operand, Expr::Const(value)] => (operand, Orders::of(*op)?, *value),
                [Expr::Const(value), operand] => (operand, Orders::of(*op)?.mirrored(), *value),
                _ => return None,
            },
            _ => (expr, Orders::EQUAL.negated(), 0),
        };
        let Expr::Load(place) = operand else {
            return None;
        };
        let slot = place.as_fixed().filter(|&slot| !self.is_dropped(slot))?;
        Within::new(slot.index() as Register, if truth { orders } else { orders.negated() }, value)
    }

    /// Jumps to `to` if `expr` is `truth`.
    pub(super) fn branch(&mut self, expr: &Expr, truth: bool, to: Label) {
        if let Some(test) = self.simple_test(expr, truth) {
            return self.emit(Op::JumpIfWithin { test, to: to.0 }, NOWHERE);
        }
        self.scoped(|this| match expr {
            Expr::Const(value) if (*value != 0) == truth => this.jump(to),
            Expr::Const(_) => {}
            Expr::Unary(UnaryOp::Not, inner, _) => this.branch(inner, !truth, to),
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                this.short_circuit(decisive, truth, to, |this, decided| {
                    parts.iter().for_each(|part| this.branch(part, decisive, decided));
                });
            }
            Expr::Quantified(quantified) if quantified.fold != Fold::Sum => {
                let Quantified { slot, range, body, span, .. } = &**quantified;
                let decisive = quantified.fold == Fold::Any;
                this.short_circuit(decisive, truth, to, |this, decided| {
                    this.for_each(*slot, *range, *span, |this| {
                        this.branch(body, decisive, decided)
                    });
                });
            }
            _ => {
                let (a, b, orders) = match expr {
                    Expr::Binary(op, operands, _) if let Some(orders) = Orders::of(*op) => {
                        let (a, b) = this.operands(operands);
                        (a, b, orders)
                    }
                    _ => (this.value(expr), this.constant(0), Orders::EQUAL.negated()),
                };
                let orders = if truth { orders } else { orders.negated() };
                this.emit(Op::JumpIfOrdered { a, b, orders, to: to.0 }, NOWHERE);
            }
        });
    }

    /// Jumps to `to` if a chain of tests comes to `truth`. `tests` jumps when one is `decisive`.
    fn short_circuit(
        &mut self,
        decisive: bool,
        truth: bool,
        to: Label,
        tests: impl FnOnce(&mut Self, Label),
    ) {
        if decisive == truth {
            return tests(self, to);
        }
        let decided = self.label();
        tests(self, decided);
        self.jump(to);
        self.bind(decided);
    }

    /// The register that holds the value of `expr`. It may be a slot, which a later store changes.
    pub(super) fn value(&mut self, expr: &Expr) -> Register {
        match expr {
            Expr::Const(value) => self.constant(*value),
            Expr::Load(place) => {
                let target = self.target(place);
                self.load(target)
            }
            Expr::SlotAddress(place) => self.address(place),
            Expr::ClockAddress(place) => self.address(place),
            Expr::Unary(op, operand, span) => {
                let (a, to) = (self.value(operand), self.temporary());
                self.emit(Op::Unary { op: *op, to, a }, *span);
                to
            }
            Expr::Binary(op, operands, span) => {
                let (a, b) = self.operands(operands);
                self.binary(*op, a, b, *span)
            }
            Expr::Conditional(parts) => self.choose(&parts[0], &parts[1], &parts[2]),
            Expr::Assign(assignment) => self.assign(assignment, true),
            Expr::Call(call) => self.call(call),
            Expr::Quantified(quantified) if quantified.fold == Fold::Sum => self.sum(quantified),
            Expr::At(..) | Expr::And(_) | Expr::Or(_) | Expr::Quantified(_) => {
                self.choose(expr, &Expr::Const(1), &Expr::Const(0))
            }
            Expr::SameSlots(places, len) => {
                let a = self.run_of_slots(&places[0], *len, place_has_effects(&places[1]));
                let (b, to) = (self.address(&places[1]), self.temporary());
                self.emit(Op::Same { to, a, b, len: *len }, NOWHERE);
                to
            }
            Expr::After(statements, value) => {
                self.statements(statements);
                self.value(value)
            }
        }
    }

    /// A register with the present value of `from`, which a copy protects if `threatened`.
    pub(super) fn held(&mut self, from: Register, threatened: bool) -> Register {
        if !threatened || from as usize >= self.network.slots.len() {
            return from;
        }
        let to = self.temporary();
        self.emit(Op::Move { to, from }, NOWHERE);
        to
    }

    fn operands(&mut self, [left, right]: &[Expr; 2]) -> (Register, Register) {
        let a = self.value(left);
        (self.held(a, has_effects(right)), self.value(right))
    }

    fn binary(&mut self, op: BinaryOp, a: Register, b: Register, span: Span) -> Register {
        let to = self.temporary();
        let op =
            if op == BinaryOp::Add { Op::Add { to, a, b } } else { Op::Binary { op, to, a, b } };
        self.emit(op, span);
        to
    }

    fn choose(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Register {
        let (to, other, done) = (self.temporary(), self.label(), self.label());
        self.branch(test, false, other);
        let from = self.value(then);
        self.emit(Op::Move { to, from }, NOWHERE);
        self.jump(done);
        self.bind(other);
        let from = self.value(otherwise);
        self.emit(Op::Move { to, from }, NOWHERE);
        self.bind(done);
        to
    }

    fn sum(&mut self, Quantified { slot, range, body, span, .. }: &Quantified) -> Register {
        let (total, zero) = (self.temporary(), self.constant(0));
        self.emit(Op::Move { to: total, from: zero }, NOWHERE);
        self.for_each(*slot, *range, *span, |this| {
            let term = this.value(body);
            this.emit(Op::Add { to: total, a: total, b: term }, *span);
        });
        total
    }

    /// A register, never a slot, that holds the number of what `place` names.
    pub(super) fn address<I: Id>(&mut self, place: &Place<I>) -> Register {
        let mut base = match &place.base {
            Base::Fixed(id) => self.constant(id.index() as i32),
            Base::Computed(address, offset) => {
                let (a, b) = (self.value(address), self.constant(*offset as i32));
                self.binary(BinaryOp::Add, a, b, Span::default())
            }
        };
        for index in &place.indices {
            let (value, to) = (self.value(&index.value), self.temporary());
            let (range, stride) = (index.range, index.stride);
            self.emit(Op::Index { to, base, value, range, stride }, index.span);
            base = to;
        }
        base
    }

    /// The address of `len` slots, or of a copy of them if they are `threatened`.
    fn run_of_slots(&mut self, place: &Place<SlotId>, len: u32, threatened: bool) -> Register {
        let source = self.address(place);
        if !threatened {
            return source;
        }
        let first = self.image.registers.len();
        (0..len).for_each(|_| _ = self.own_register(0));
        let target = self.constant(first as i32);
        self.emit(Op::Copy { target, source, len }, NOWHERE);
        target
    }

    fn target(&mut self, place: &Place<SlotId>) -> Target {
        place.as_fixed().map_or_else(|| Target::At(self.address(place)), Target::Slot)
    }

    fn load(&mut self, target: Target) -> Register {
        match target {
            Target::Slot(slot) => {
                if self.is_dropped(slot) {
                    self.emit(Op::Fresh { slot: slot.index() as Register }, NOWHERE);
                }
                slot.index() as Register
            }
            Target::At(address) => {
                let to = self.temporary();
                self.emit(Op::Load { to, address }, NOWHERE);
                to
            }
        }
    }

    fn store(&mut self, target: Target, from: Register, span: Span) {
        match target {
            Target::Slot(slot) => {
                self.emit(Op::Store { slot: slot.index() as Register, from }, span)
            }
            Target::At(address) => self.emit(Op::StoreAt { address, from }, span),
        }
    }

    /// Gives its value, if that is `wanted`.
    fn assign(&mut self, assignment: &Assignment, wanted: bool) -> Register {
        let Assignment { target, op, value, yields, span } = assignment;
        let (target, operand) = (self.target(target), self.value(value));
        let old = (op.is_some() || *yields == Yield::Old).then(|| {
            let old = self.load(target);
            self.held(old, *yields == Yield::Old)
        });
        let new = op.zip(old).map_or(operand, |(op, old)| self.binary(op, old, operand, *span));
        self.store(target, new, *span);
        match old {
            Some(old) if *yields == Yield::Old => old,
            // The store may have wrapped it.
            _ if wanted => self.load(target),
            _ => new,
        }
    }

    /// An assignment whose value nobody wants.
    ///
    /// A `meta` counter stays stale when it is only counted up or down, and so joins the state only
    /// if something else reads it. The price is that its overflow goes unnoticed, so this is kept to
    /// steps of 1 within a range at least as wide as that of `int`.
    pub(super) fn assign_statement(&mut self, assignment: &Assignment) {
        let Assignment { target: place, span, .. } = assignment;
        let (op, operand) = match (assignment.op, &assignment.value) {
            (None, Expr::Binary(op, operands, _)) if matches!(&operands[0], Expr::Load(read) if read == place) => {
                (Some(*op), &operands[1])
            }
            other => other,
        };
        let is_counter =
            |slot| self.is_dropped(slot) && self.network.slots[slot].range.count() >= 1 << 15;
        let counts = *operand == Expr::Const(1)
            && matches!(place.base, Base::Fixed(slot) if is_counter(slot))
            && !place_has_effects(place);
        let Some(op @ (BinaryOp::Add | BinaryOp::Subtract)) = op.filter(|_| counts) else {
            self.assign(assignment, false);
            return;
        };
        let (address, one, done) = (self.address(place), self.constant(1), self.label());
        self.emit(Op::JumpIfStale { address, to: done.0 }, NOWHERE);
        let old = self.load(Target::At(address));
        let new = self.binary(op, old, one, *span);
        self.store(Target::At(address), new, *span);
        self.bind(done);
    }

    fn call(&mut self, call: &Call) -> Register {
        let function = &self.network.functions[call.function];
        let last_effect = call.arguments.iter().rposition(|argument| match argument {
            Argument::Value(value) => has_effects(value),
            Argument::Copy(place) => place_has_effects(place),
        });
        let mut stores = Vec::new();
        for (index, (argument, parameter)) in
            call.arguments.iter().zip(&function.parameters).enumerate()
        {
            let threatened = last_effect.is_some_and(|last| index < last);
            let (first, len) = (parameter.first.index(), parameter.len);
            stores.push(match argument {
                Argument::Value(value) => {
                    let value = self.value(value);
                    Op::Store { slot: first as Register, from: self.held(value, threatened) }
                }
                Argument::Copy(place) => {
                    let source = self.run_of_slots(place, len, threatened);
                    Op::Copy { target: self.constant(first as i32), source, len }
                }
            });
        }
        stores.into_iter().for_each(|store| self.emit(store, call.span));
        self.emit(Op::Call { entry: self.functions[call.function.index()].0 }, NOWHERE);
        function.result.map_or_else(|| self.constant(0), |slot| slot.index() as Register)
    }
}

/// A slot to read or write.
#[derive(Clone, Copy)]
enum Target {
    Slot(SlotId),
    /// The one whose number this register holds.
    At(Register),
}
