//! `for` and `select`, spelt out as Spin does, since other processes can see each of their steps.

use tockwise_ir::{BinaryOp, Interval, Span};

use super::expression::last_name;
use super::{Resolved, Resolver, error};
use crate::ast::{self, Domain, Expr, ExprKind, Reference, StatementKind};
use crate::program::{
    Access, Action, Condition, Kind, Pattern, Receive, Scalar, Shape, Statement, Step, Term, Test,
    Variable, VariableId,
};

/// The widest range of a `select` that is one choice.
const SHORT_SELECT: i32 = 32;

/// A value, and what a trace calls it.
struct Quoted<T>(T, String);

impl Resolver<'_> {
    fn counter(&mut self, variable: &Reference) -> Resolved<Quoted<Access>> {
        Ok(Quoted(self.target(variable)?, self.quote(variable.span, last_name(variable))))
    }

    fn bound(&mut self, expr: &Expr) -> Resolved<Quoted<Term>> {
        Ok(Quoted(self.term(expr)?, self.quote(expr.span, "…")))
    }

    pub(super) fn for_loop(
        &mut self,
        variable: &Reference,
        domain: &Domain,
        body: &[ast::Statement],
        span: Span,
    ) -> Resolved<Vec<Statement>> {
        let (low, high) = match domain {
            Domain::Range(low, high) => (self.bound(low)?, self.bound(high)?),
            Domain::In(collection) => match self.part(collection)? {
                (_, Shape::Array(_, length)) => (number(0), number(length as i32 - 1)),
                (channel, Shape::Scalar(Scalar::Channel)) => {
                    let channel =
                        Quoted(channel, self.quote(collection.span, last_name(collection)));
                    return self.for_messages(variable, channel, body, span);
                }
                _ => {
                    let name = last_name(collection);
                    return error(
                        collection.span,
                        format!("`{name}` is neither an array nor a channel"),
                    );
                }
            },
        };
        let counter = self.counter(variable)?;
        let test = self.compare(&counter, BinaryOp::LessOrEqual, high, span);
        let round = [vec![test], self.block(body, span)?].concat();
        Ok(self.count(&counter, low, round, span))
    }

    /// Each round takes the oldest message and puts it back as the newest.
    fn for_messages(
        &mut self,
        variable: &Reference,
        Quoted(channel, name): Quoted<Access>,
        body: &[ast::Statement],
        span: Span,
    ) -> Resolved<Vec<Statement>> {
        let (first, Shape::Record(record)) = self.part(variable)? else {
            return error(
                variable.span,
                "a loop over a channel needs a record, to hold each message",
            );
        };
        self.program.variables[first.variable.0].written = true;
        let message = self.quote(variable.span, last_name(variable));
        let fields = || (0..record.size).map(|at| first.plus(at));
        let receive = Receive {
            channel: channel.clone(),
            random: false,
            fields: fields().map(Pattern::Store).collect(),
        };
        let take = Action::Receive { receive, keep: false };
        let fields = fields().map(Term::Load).collect();
        let put = Action::Send { channel: channel.clone(), sorted: false, fields };
        let counter = self.round_counter(span);
        let length = Quoted(Term::Probe(ast::Probe::Len, channel), format!("len({name})"));
        let head = vec![
            self.compare(&counter, BinaryOp::Less, length, span),
            self.simple(Step::new(take, format!("{name}?{message}"), span)),
            self.simple(Step::new(put, format!("{name}!{message}"), span)),
        ];
        let round = [head, self.block(body, span)?].concat();
        Ok(self.count(&counter, number(0), round, span))
    }

    fn round_counter(&mut self, span: Span) -> Quoted<Access> {
        let id = VariableId(self.program.variables.len());
        let name = "(round)".to_owned();
        self.program.variables.push(Variable {
            name: name.clone(),
            shape: Shape::Scalar(Scalar::Int(Interval::new(0, crate::limits::VALUES as i32))),
            initial: Vec::new(),
            hidden: false,
            written: true,
            span,
        });
        self.proctype().locals.push(id);
        Quoted(Access::first(id, span), name)
    }

    /// `counter = low; do :: round; counter++ :: else -> break od`
    fn count(
        &mut self,
        counter: &Quoted<Access>,
        low: Quoted<Term>,
        mut round: Vec<Statement>,
        span: Span,
    ) -> Vec<Statement> {
        round.push(self.increment(counter, span));
        let done = self.simple(Step::new(Action::Else, "else", span));
        let options = vec![round, vec![done, self.statement(Kind::Break, span)]];
        vec![self.set(counter, low, span), self.statement(Kind::Do(options), span)]
    }

    pub(super) fn select(
        &mut self,
        variable: &Reference,
        low: &Expr,
        high: &Expr,
        span: Span,
    ) -> Resolved<Vec<Statement>> {
        let counter = self.counter(variable)?;
        let literal = self.literal_range(variable, low, high, span);
        match literal {
            Some(range) if range.count() == 0 => {
                return error(span, "the range of this `select` is empty");
            }
            Some(range) if range.high - range.low <= SHORT_SELECT => {
                let options =
                    range.values().map(|it| vec![self.set(&counter, number(it), span)]).collect();
                return Ok(vec![self.statement(Kind::If(options), span)]);
            }
            _ => {}
        }
        let (low, high) = (self.bound(low)?, self.bound(high)?);
        let further = vec![
            self.compare(&counter, BinaryOp::Less, high, span),
            self.increment(&counter, span),
        ];
        let mut options = vec![vec![self.statement(Kind::Break, span)], further];
        // The order shows in a `d_step`, which takes the first option.
        if literal.is_some() {
            options.reverse();
        }
        Ok(vec![self.set(&counter, low, span), self.statement(Kind::Do(options), span)])
    }

    /// Whether Spin puts the labels of `statement` after the step that sets its variable.
    pub(super) fn labels_its_loop(&mut self, statement: &ast::Statement) -> bool {
        match &statement.kind {
            StatementKind::For { .. } => true,
            StatementKind::Select { variable, low, high } => {
                self.literal_range(variable, low, high, statement.span).is_none()
            }
            _ => false,
        }
    }

    /// The range of a `select` that Spin's lexer expands: a plain one that is not in an inline.
    fn literal_range(
        &mut self,
        variable: &Reference,
        low: &Expr,
        high: &Expr,
        span: Span,
    ) -> Option<Interval> {
        let body = self.open_body().span;
        let in_inline = span.file != body.file || !body.range().contains(&(span.start as usize));
        let plain = matches!(&variable.path[..], [ast::Selector { name, index: None }] if !name.text.contains('_'));
        match (&low.kind, &high.kind) {
            (&ExprKind::Number(low @ 0..), &ExprKind::Number(high @ 0..))
                if plain && !in_inline =>
            {
                Some(Interval::new(low, high))
            }
            _ => None,
        }
    }

    fn set(&mut self, counter: &Quoted<Access>, value: Quoted<Term>, span: Span) -> Statement {
        let action = Action::Assign(vec![(counter.0.clone(), None, value.0)]);
        self.simple(Step::new(action, format!("{} = {}", counter.1, value.1), span))
    }

    fn increment(&mut self, counter: &Quoted<Access>, span: Span) -> Statement {
        let store = (counter.0.clone(), Some(BinaryOp::WrappingAdd), Term::Const(1));
        self.simple(Step::new(Action::Assign(vec![store]), format!("{}++", counter.1), span))
    }

    fn compare(
        &mut self,
        counter: &Quoted<Access>,
        op: BinaryOp,
        bound: Quoted<Term>,
        span: Span,
    ) -> Statement {
        let sign = if op == BinaryOp::Less { "<" } else { "<=" };
        let text = format!("{} {sign} {}", counter.1, bound.1);
        let test = Test::Data(Term::binary(op, Term::Load(counter.0.clone()), bound.0, span));
        let mut step = Step::new(Action::Nothing, &text, span);
        step.guard.push(Condition { test, text, span });
        self.simple(step)
    }
}

fn number(value: i32) -> Quoted<Term> {
    Quoted(Term::Const(value), value.to_string())
}
