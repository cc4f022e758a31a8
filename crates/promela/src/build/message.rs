//! Sends, receives, polls and the functions of a channel.
//!
//! A queue has its oldest message first and zeros after its last, so equal queues are equal states.

use tockwise_ir::{
    BinaryOp, Conjunct, Expr, Fold, Id, Interval, Place, Quantified, SlotId, Span, Statement, Sync,
};

use super::Builder;
use super::banks::{Case, Choice};
use super::code::{
    self, FALSE, TRUE, add, all, any, conjunct, element, equal, further, greater, indices, less,
    not, number, repeat, set, store,
};
use super::step::Way;
use crate::ast::Probe;
use crate::program::{Access, Pattern, Receive, Term};

const UNINITIALISED: &str = "the channel is not initialised";
const POLLED: &str = "a rendezvous channel cannot be polled";

/// One buffered channel.
struct Queue {
    length: Place<SlotId>,
    capacity: u32,
    /// The fields of one message.
    width: u32,
    span: Span,
}

impl Queue {
    fn len(&self) -> Expr {
        Expr::Load(self.length.clone())
    }

    fn field(&self, message: Expr, position: usize) -> Place<SlotId> {
        let message = if self.capacity == 1 { Expr::Const(0) } else { message };
        element(
            further(self.length.clone(), 1 + position),
            message,
            indices(self.capacity),
            self.width,
            self.span,
        )
    }

    fn fields(&self, message: &Expr) -> Vec<Expr> {
        (0..self.width as usize)
            .map(|position| Expr::Load(self.field(message.clone(), position)))
            .collect()
    }

    /// Copies `count` messages.
    fn copy(&self, to: Expr, from: Expr, count: u32) -> Statement {
        Statement::Copy {
            target: self.field(to, 0),
            source: self.field(from, 0),
            len: count * self.width,
            span: self.span,
        }
    }
}

fn offset(value: &Expr, by: i32) -> Expr {
    code::apply(BinaryOp::Add, value.clone(), Expr::Const(by))
}

impl Builder<'_> {
    fn queue(&self, case: &Case, span: Span) -> Option<Queue> {
        let format = &self.program[case.format];
        let (capacity, width) = (format.capacity, format.fields.len() as u32);
        (capacity > 0).then(|| Queue {
            length: case.place(format.size(), span),
            capacity,
            width,
            span,
        })
    }

    /// Makes `queue` stay the same whatever an update stores, by what it adds to `update`.
    fn pin(&mut self, queue: &mut Queue, update: &mut Vec<Statement>) {
        for index in &mut queue.length.indices {
            let slot = self.scratch("channel", index.range);
            update.push(set(slot, std::mem::replace(&mut index.value, Expr::slot(slot))));
        }
    }

    /// An expression whose evaluation is a fault.
    pub(super) fn invalid_value(&mut self, message: &str, span: Span) -> Expr {
        Expr::After(vec![self.fail(message, span)], Box::new(FALSE))
    }

    /// What `value` gives for the channel that `choice` is.
    fn value_by_case(
        &mut self,
        choice: Choice,
        span: Span,
        mut value: impl FnMut(&mut Self, &Case) -> Expr,
    ) -> Expr {
        let mut cases: Vec<_> =
            choice.cases.iter().map(|case| (case.test.clone(), value(self, case))).collect();
        let otherwise = match cases.pop_if(|_| choice.invalid == FALSE) {
            Some((_, last)) => last,
            None => self.invalid_value(UNINITIALISED, span),
        };
        code::first_value(cases, otherwise)
    }

    /// To other statements, a rendezvous channel always looks empty and never full.
    pub(super) fn probe(&mut self, probe: Probe, choice: Choice, span: Span) -> Expr {
        self.value_by_case(choice, span, |this, case| {
            let queue = this.queue(case, span);
            let (length, capacity) =
                queue.map_or((FALSE, 1), |it| (this.load(it.length), it.capacity));
            match probe {
                Probe::Len => length,
                Probe::Empty => equal(length, FALSE),
                Probe::NotEmpty => greater(length, FALSE),
                Probe::Full => equal(length, number(capacity)),
                Probe::NotFull => less(length, number(capacity)),
            }
        })
    }

    pub(super) fn poll(&mut self, poll: &Receive) -> Expr {
        let (choice, span) = (self.choice(&poll.channel), poll.channel.span);
        self.value_by_case(choice, span, |this, case| match this.queue(case, span) {
            _ if this.context.starting.is_some() => FALSE,
            None => this.invalid_value(POLLED, span),
            Some(queue) if poll.fields.len() > queue.width as usize => {
                this.invalid_value(&misfit(poll.fields.len(), queue.width as usize), span)
            }
            Some(queue) => all([greater(queue.len(), FALSE), this.has_match(&queue, poll)]),
        })
    }

    /// Whether the values of a message are those that `patterns` ask for.
    pub(super) fn matches(&mut self, patterns: &[Pattern], message: Vec<Expr>) -> Expr {
        all(patterns.iter().zip(message).filter_map(|(pattern, value)| match pattern {
            Pattern::Match(wanted) => Some(equal(value, self.term(wanted))),
            _ => None,
        }))
    }

    /// Whether a receive has to look past the first message.
    fn searches(queue: &Queue, receive: &Receive) -> bool {
        receive.random
            && queue.capacity > 1
            && receive.fields.iter().any(|it| matches!(it, Pattern::Match(_)))
    }

    /// Whether a `queue` that is not empty has a message for `receive`.
    fn has_match(&mut self, queue: &Queue, receive: &Receive) -> Expr {
        if !Self::searches(queue, receive) {
            return self.matches(&receive.fields, queue.fields(&Expr::Const(0)));
        }
        let range = indices(queue.capacity);
        let slot = self.scratch("message", range);
        let message = Expr::slot(slot);
        let body = all([
            less(message.clone(), queue.len()),
            self.matches(&receive.fields, queue.fields(&message)),
        ]);
        Expr::Quantified(Box::new(Quantified {
            fold: Fold::Any,
            slot,
            range,
            body,
            span: queue.span,
        }))
    }

    /// The ways of an operation with `given` fields: what `way` gives for each case, and the faults.
    fn ways_by_case(
        &mut self,
        choice: &Choice,
        given: usize,
        span: Span,
        mut way: impl FnMut(&mut Self, &Case) -> Way,
    ) -> Vec<Way> {
        let mut ways = Vec::new();
        for case in &choice.cases {
            let mut way = way(self, case);
            let width = self.program[case.format].fields.len();
            if given != width {
                way.update = vec![self.fail(&misfit(given, width), span)];
            }
            way.guard.insert(0, conjunct(case.test.clone(), "the channel is of this kind", span));
            ways.push(way);
        }
        ways.extend(self.failing(choice.invalid.clone(), UNINITIALISED, span));
        ways
    }

    fn failing(&mut self, test: Expr, message: &str, span: Span) -> Option<Way> {
        (test != FALSE).then(|| {
            Way::alone(vec![conjunct(test, message, span)], vec![self.fail(message, span)])
        })
    }

    pub(super) fn send(
        &mut self,
        channel: &Access,
        sorted: bool,
        fields: &[Term],
        span: Span,
    ) -> Vec<Way> {
        let choice = self.choice(channel);
        let values: Vec<_> = fields.iter().map(|field| self.term(field)).collect();
        let mut ways = self.ways_by_case(&choice, fields.len(), span, |this, case| {
            let mut values = values.clone();
            values.resize(this.program[case.format].fields.len(), FALSE);
            let mut way = match this.queue(case, channel.span) {
                Some(queue) => this.enqueue(queue, values, sorted, &choice.number),
                None => this.offer(case, values, &choice.number, span),
            };
            way.guard.insert(0, conjunct(not(choice.orphaned.clone()), "the channel exists", span));
            way
        });
        ways.extend(self.failing(
            choice.orphaned,
            "the process that declared the channel has died",
            span,
        ));
        ways
    }

    fn rendezvous_message(&self, case: &Case) -> Vec<Expr> {
        (0..self.program[case.format].fields.len())
            .map(|at| Expr::slot(case.message.plus(at)))
            .collect()
    }

    fn offer(&mut self, case: &Case, values: Vec<Expr>, channel: &Expr, span: Span) -> Way {
        let mut update: Vec<_> =
            values.into_iter().enumerate().map(|(at, it)| set(case.message.plus(at), it)).collect();
        update.extend(self.event(true, channel, self.rendezvous_message(case), span));
        Way { guard: Vec::new(), sync: Sync::Send(case.place(1, span)), update }
    }

    fn enqueue(
        &mut self,
        mut queue: Queue,
        mut values: Vec<Expr>,
        sorted: bool,
        channel: &Expr,
    ) -> Way {
        let span = queue.span;
        let guard = vec![conjunct(
            less(queue.len(), number(queue.capacity)),
            "the channel is not full",
            span,
        )];
        let mut update = Vec::new();
        self.pin(&mut queue, &mut update);
        let mut position = queue.len();
        if sorted && queue.capacity > 1 {
            position = self.make_room(&queue, &mut values, &mut update);
        }
        let stores = values.into_iter().enumerate();
        update.extend(
            stores.map(|(at, value)| store(queue.field(position.clone(), at), None, value, span)),
        );
        update.extend(self.event(true, channel, queue.fields(&position), span));
        update.push(add(queue.length, 1));
        Way::alone(guard, update)
    }

    /// Frees the place before the first message that is greater than `values`, and gives it.
    fn make_room(
        &mut self,
        queue: &Queue,
        values: &mut [Expr],
        update: &mut Vec<Statement>,
    ) -> Expr {
        let kept = self.scratches("field", values.len());
        for (at, value) in values.iter_mut().enumerate() {
            update.push(set(kept.plus(at), std::mem::replace(value, Expr::slot(kept.plus(at)))));
        }
        let [place, hole] =
            [(); 2].map(|()| self.scratch("message", Interval::new(0, queue.capacity as i32)));
        let pairs = values.iter().cloned().zip(queue.fields(&Expr::slot(place)));
        let comes_first = pairs.rfold(FALSE, |rest, (new, old)| {
            any([less(new.clone(), old.clone()), all([equal(new, old), rest])])
        });
        let goes_on = all([less(Expr::slot(place), queue.len()), not(comes_first)]);
        let shift = vec![
            queue.copy(Expr::slot(hole), offset(&Expr::slot(hole), -1), 1),
            add(Place::fixed(hole), -1),
        ];
        update.extend([
            set(place, FALSE),
            repeat(goes_on, vec![add(Place::fixed(place), 1)], queue.span),
            set(hole, queue.len()),
            repeat(greater(Expr::slot(hole), Expr::slot(place)), shift, queue.span),
        ]);
        Expr::slot(place)
    }

    pub(super) fn receive(&mut self, receive: &Receive, keep: bool, span: Span) -> Vec<Way> {
        let choice = self.choice(&receive.channel);
        self.ways_by_case(&choice, receive.fields.len(), span, |this, case| {
            match this.queue(case, receive.channel.span) {
                Some(queue) => this.dequeue(queue, receive, keep, &choice.number),
                None if keep => Way::alone(Vec::new(), vec![this.fail(POLLED, span)]),
                None => this.accept(case, receive, &choice.number, span),
            }
        })
    }

    fn deliver(&mut self, patterns: &[Pattern], message: Vec<Expr>) -> Vec<Statement> {
        let stores = patterns.iter().zip(message).filter_map(|(pattern, value)| match pattern {
            Pattern::Store(target) => Some(store(self.place(target), None, value, target.span)),
            _ => None,
        });
        stores.collect()
    }

    fn accept(&mut self, case: &Case, receive: &Receive, channel: &Expr, span: Span) -> Way {
        let message = self.rendezvous_message(case);
        let fits =
            Some(self.matches(&receive.fields, message.clone())).filter(|fits| *fits != TRUE);
        let mut update = Vec::from_iter(fits.map(Statement::Require));
        update.extend(self.event(false, channel, message.clone(), span));
        update.extend(self.deliver(&receive.fields, message));
        Way { guard: Vec::new(), sync: Sync::Receive(case.place(1, span)), update }
    }

    fn dequeue(&mut self, mut queue: Queue, receive: &Receive, keep: bool, channel: &Expr) -> Way {
        let span = queue.span;
        let guard: Vec<Conjunct> = vec![
            conjunct(greater(queue.len(), FALSE), "the channel is not empty", span),
            conjunct(self.has_match(&queue, receive), "the message matches", span),
        ];
        let mut update = Vec::new();
        self.pin(&mut queue, &mut update);
        let found = Self::searches(&queue, receive)
            .then(|| self.scratch("message", indices(queue.capacity)));
        let position = found.map_or(Expr::Const(0), Expr::slot);
        if let Some(found) = found {
            let differs = not(self.matches(&receive.fields, queue.fields(&position)));
            update.extend([
                set(found, FALSE),
                repeat(differs, vec![add(Place::fixed(found), 1)], span),
            ]);
        }
        if !keep {
            update.extend(self.event(false, channel, queue.fields(&position), span));
        }
        update.extend(self.deliver(&receive.fields, queue.fields(&position)));
        if !keep {
            update.extend(remove(&queue, found));
        }
        Way::alone(guard, update)
    }
}

/// Takes out the first message, or the one at `found`.
fn remove(queue: &Queue, found: Option<SlotId>) -> Vec<Statement> {
    let last = number(queue.capacity - 1);
    let shift = match found {
        None => (queue.capacity > 1)
            .then(|| queue.copy(Expr::Const(0), Expr::Const(1), queue.capacity - 1)),
        Some(found) => {
            let at = Expr::slot(found);
            let round =
                vec![queue.copy(at.clone(), offset(&at, 1), 1), add(Place::fixed(found), 1)];
            Some(repeat(less(at, last.clone()), round, queue.span))
        }
    };
    let clear = (0..queue.width as usize)
        .map(|at| store(queue.field(last.clone(), at), None, FALSE, queue.span));
    shift.into_iter().chain(clear).chain([add(queue.length.clone(), -1)]).collect()
}

fn misfit(given: usize, width: usize) -> String {
    let plural = if width == 1 { "" } else { "s" };
    format!("a message of this channel has {width} field{plural}, not {given}")
}
