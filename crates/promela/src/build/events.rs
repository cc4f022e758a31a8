//! `trace` and `notrace`: an automaton in one slot, which sends and receives move on.
//!
//! It sees only the operations on those channels for which it has one of the same direction.

use tockwise_ir::{Expr, FunctionId, Id, Parameter, SlotId, Span, Statement};

use super::code::{self, FALSE, TRUE, all, any, equal, number, set};
use super::{Builder, call};
use crate::ast::ProcessKind;
use crate::flow::{Graph, Transition};
use crate::program::{Action, Marks, ProctypeId, Receive, Term};

#[derive(Clone, Copy, Debug)]
pub(super) struct Events {
    trace: ProctypeId,
    /// Its node.
    state: SlotId,
    /// How many fields of a message it looks at.
    width: usize,
    /// What a receive and a send call, with the channel and those fields.
    functions: [Option<FunctionId>; 2],
}

fn awaited(action: &Action) -> Option<(bool, &Receive)> {
    match action {
        Action::Event { sent, message } => Some((*sent, message)),
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn follow_events(&mut self) {
        let is_trace = |kind| matches!(kind, ProcessKind::Trace | ProcessKind::Notrace);
        let Some((trace, proctype)) = self.program.proctypes().find(|(_, it)| is_trace(it.kind))
        else {
            return;
        };
        let graph = &self.graphs[trace.0];
        let messages = proctype.steps.iter().filter_map(|step| awaited(&step.action));
        let width = messages.map(|(_, message)| message.fields.len()).max().unwrap_or(0);
        let state = self.add_counter(
            &format!("({})", proctype.name.text),
            None,
            graph.nodes.len() - 1,
            graph.entry,
        );
        let events = Events { trace, state, width, functions: [None; 2] };
        let functions = [false, true].map(|sent| self.event_function(events, sent));
        self.events = Some(Events { functions, ..events });
    }

    fn event_function(&mut self, events: Events, sent: bool) -> Option<FunctionId> {
        let (proctype, graph) = (&self.program[events.trace], &self.graphs[events.trace.0]);
        let first = self.scratches("event", 1 + events.width);
        let messages = proctype.steps.iter().filter_map(|step| awaited(&step.action));
        let watched = messages
            .filter(|it| it.0 == sent)
            .map(|(_, message)| self.is_channel_of(message, first));
        let in_scope = Some(any(watched)).filter(|test| *test != FALSE)?;
        let violation = Statement::Expect(FALSE, proctype.name.span);
        let negated = proctype.kind == ProcessKind::Notrace;
        let ambiguous =
            self.fail("the event matches more than one statement of the trace", proctype.name.span);
        // All but one test of each node fail, so the cases need no nesting.
        let mut body = code::only_if(code::not(in_scope), vec![Statement::Return]);
        for (index, node) in graph.nodes.iter().enumerate() {
            let tests: Vec<_> = node
                .transitions
                .iter()
                .map(|it| self.is_event_of(it, sent, events, first))
                .collect();
            let mut moves = Vec::new();
            for (position, transition) in node.transitions.iter().enumerate() {
                let mut step = code::only_if(
                    any(tests[position + 1..].iter().cloned()),
                    vec![ambiguous.clone()],
                );
                step.extend(
                    (negated && transition.target == Graph::END).then(|| violation.clone()),
                );
                step.extend([set(events.state, number(transition.target)), Statement::Return]);
                moves.extend(code::only_if(tests[position].clone(), step));
            }
            body.extend(code::only_if(equal(Expr::slot(events.state), number(index)), moves));
        }
        body.push(if negated { set(events.state, number(Graph::END)) } else { violation });
        let parameters =
            (0..=events.width).map(|at| Parameter { first: first.plus(at), len: 1 }).collect();
        let name = format!("{} {}", proctype.name.text, if sent { "send" } else { "receive" });
        Some(self.add_function(name, parameters, None, body))
    }

    fn is_channel_of(&mut self, message: &Receive, channel: SlotId) -> Expr {
        equal(Expr::slot(channel), self.term(&Term::Load(message.channel.clone())))
    }

    /// Whether the event in the slots from `first` on is what `transition` waits for. A jump at the
    /// start of an option takes any.
    fn is_event_of(
        &mut self,
        transition: &Transition,
        sent: bool,
        events: Events,
        first: SlotId,
    ) -> Expr {
        match awaited(&transition.step.action) {
            Some((direction, _)) if direction != sent => FALSE,
            Some((_, message)) => {
                let fields = (1..=events.width).map(|at| Expr::slot(first.plus(at))).collect();
                all([self.is_channel_of(message, first), self.matches(&message.fields, fields)])
            }
            None => TRUE,
        }
    }

    /// What tells the trace of one send or receive.
    pub(super) fn event(
        &self,
        sent: bool,
        channel: &Expr,
        mut fields: Vec<Expr>,
        span: Span,
    ) -> Option<Statement> {
        let events = self.events?;
        fields.resize(events.width, FALSE);
        let arguments = [channel.clone()].into_iter().chain(fields);
        Some(Statement::Eval(call(events.functions[usize::from(sent)]?, arguments, span)))
    }

    pub(super) fn trace_marked(&self, mark: fn(Marks) -> bool) -> Expr {
        let Some(events) = self.events else { return FALSE };
        let nodes = self.graphs[events.trace.0].nodes.iter().enumerate();
        any(nodes
            .filter(|(_, node)| mark(node.marks))
            .map(|(index, _)| equal(Expr::slot(events.state), number(index))))
    }
}
