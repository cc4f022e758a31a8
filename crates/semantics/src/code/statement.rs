//! Compiles updates, function bodies, guards and rates.

use tockwise_ir::{
    ClockConstraint, ClockId, Conjunct, Expr, FaultKind, Id, Interval, Piece, Place, Rate, SlotId,
    Span, Statement, Test,
};

use super::assembler::{Exits, Label};
use super::{Assembler, Code, NOWHERE, Op, Register};

impl Assembler<'_> {
    /// Code that runs an update, unless that is empty.
    pub(crate) fn update_code(&mut self, update: &[Statement]) -> Option<Code> {
        (!update.is_empty()).then(|| self.true_after(|this| this.statements(update)))
    }

    /// Code that lists the clocks that `rates` stop, unless there are none.
    pub(crate) fn rate_code(&mut self, rates: &[Rate]) -> Option<Code> {
        rates.iter().any(|rate| rate.value != Expr::Const(1)).then(|| {
            self.true_after(|this| {
                for Rate { clock, value, span } in rates {
                    let (clock, rate) = (this.address(clock), this.value(value));
                    this.emit(Op::Rate { clock, rate }, *span);
                }
            })
        })
    }

    /// Code that lists the constraints of `constraint`, and gives 0 if nothing meets them.
    pub(crate) fn constraint_code(&mut self, constraint: &ClockConstraint) -> Code {
        self.true_after(|this| this.constraint(constraint))
    }

    /// Code that lists the clock constraints of some conjuncts, and gives 0 if one is false.
    pub(crate) fn guard_code(&mut self, conjuncts: &[Conjunct]) -> Option<Code> {
        (!conjuncts.is_empty()).then(|| {
            self.unit(|this| {
                let fails = this.label();
                for conjunct in conjuncts {
                    let next = this.label();
                    conjunct.when.iter().for_each(|when| this.branch(when, false, next));
                    match &conjunct.test {
                        Test::Data(test) => this.branch(test, false, fails),
                        Test::Clock(constraint) => this.constraint(constraint),
                    }
                    this.bind(next);
                }
                this.finish(1);
                this.bind(fails);
                this.finish(0);
            })
        })
    }

    fn true_after(&mut self, body: impl FnOnce(&mut Self)) -> Code {
        self.unit(|this| {
            body(this);
            this.finish(1);
        })
    }

    fn finish(&mut self, value: i32) {
        let value = self.constant(value);
        self.emit(Op::Finish { value }, NOWHERE);
    }

    fn constraint(&mut self, constraint: &ClockConstraint) {
        self.scoped(|this| {
            let clock = this.address(&constraint.clock);
            let minus = this.clock_or_reference(constraint.minus.as_ref());
            let bound = this.value(&constraint.bound);
            this.emit(
                Op::Constrain { clock, minus, relation: constraint.relation, bound },
                NOWHERE,
            );
        });
    }

    fn clock_or_reference(&mut self, clock: Option<&Place<ClockId>>) -> Register {
        match clock {
            Some(clock) => self.address(clock),
            None => self.constant(-1),
        }
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.scoped(|this| this.statement(statement)));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Eval(Expr::Assign(assignment)) => self.assign_statement(assignment),
            Statement::Eval(expr) => _ = self.value(expr),
            Statement::Copy { target, source, len, span } => {
                let (target, source) = (self.address(target), self.address(source));
                self.emit(Op::Copy { target, source, len: *len }, *span);
            }
            Statement::SetClock(set) => {
                let clock = self.address(&set.clock);
                let from = self.clock_or_reference(set.from.as_ref());
                let offset = self.value(&set.value);
                self.emit(Op::SetClock { clock, from, offset }, set.span);
            }
            Statement::If(test, then, otherwise) => {
                let (other, done) = (self.label(), self.label());
                self.branch(test, false, other);
                self.statements(then);
                if !otherwise.is_empty() {
                    self.jump(done);
                }
                self.bind(other);
                self.statements(otherwise);
                self.bind(done);
            }
            Statement::Loop { condition, skip_first_test, body, step, span } => {
                let test = self.label();
                if !skip_first_test {
                    self.jump(test);
                }
                let (round, done) = self.round(*span, |this| this.statements(body));
                self.statements(step);
                self.bind(test);
                self.branch(condition, true, round);
                self.bind(done);
            }
            Statement::ForEach { slot, range, body, span } => {
                self.for_each(*slot, *range, *span, |this| this.statements(body));
            }
            Statement::Break => self.jump(self.nearest_loop().done),
            Statement::Continue => self.jump(self.nearest_loop().next_round),
            Statement::Return => self.emit(Op::Return, NOWHERE),
            Statement::Assert(test, span) => {
                self.unless(test, Op::Fail { kind: FaultKind::Assertion }, *span);
            }
            Statement::Expect(test, _) => self.unless(test, Op::Disappoint, NOWHERE),
            Statement::Require(test) => self.unless(test, Op::Disable, NOWHERE),
            Statement::Fail(kind, span) => self.emit(Op::Fail { kind: *kind }, *span),
            Statement::Print(pieces) => {
                for piece in pieces {
                    if let Piece::Value(value, _) = piece {
                        self.value(value);
                    }
                }
            }
        }
    }

    fn unless(&mut self, test: &Expr, op: Op, span: impl Into<Option<Span>>) {
        let holds = self.label();
        self.branch(test, true, holds);
        self.emit(op, span);
        self.bind(holds);
    }

    fn nearest_loop(&self) -> Exits {
        *self.loops.last().expect("frontends put jumps only inside loops")
    }

    /// One round of a loop. Gives its start, and the label of its exit for the caller to bind.
    fn round(&mut self, span: Span, body: impl FnOnce(&mut Self)) -> (Label, Label) {
        let (start, exits) = (self.label(), Exits { next_round: self.label(), done: self.label() });
        self.bind(start);
        self.emit(Op::Round, span);
        self.loops.push(exits);
        body(self);
        self.loops.pop();
        self.bind(exits.next_round);
        (start, exits.done)
    }

    pub(super) fn for_each(
        &mut self,
        slot: SlotId,
        range: Interval,
        span: Span,
        body: impl FnOnce(&mut Self),
    ) {
        if range.count() == 0 {
            return;
        }
        let counter = self.temporary();
        let low = self.constant(range.low);
        self.emit(Op::Move { to: counter, from: low }, NOWHERE);
        let (start, done) = self.round(span, |this| {
            this.emit(Op::Move { to: slot.index() as Register, from: counter }, NOWHERE);
            body(this);
        });
        self.emit(Op::Next { counter, last: range.high, to: start.0 }, NOWHERE);
        self.bind(done);
    }
}
