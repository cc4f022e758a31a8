//! The fastest run to a goal, by branch and bound on a clock that is never reset.
//!
//! Only lower bounds on that clock are kept, and only up to the time of the run already known.

use std::cmp::Reverse;
use std::sync::Mutex;

use tockwise_ir::{Answer, Ending, Time, Trace};
use tockwise_zone::{Bound, ClockLimit, Constraint, Width};

use super::Goal;
use super::find::path_to;
use crate::abstraction::{Interest, Precision};
use crate::explore::{Next, NodeId, Search, Visitor};
use crate::graph::PlainGraph;
use crate::halt::Halt;
use crate::session::Session;
use crate::space::{Space, with_width};

/// Replaces the witness of `answer` with a fastest one, or says why it cannot.
pub(super) fn improve(session: &Session, goal: Goal, mut answer: Answer<Trace>) -> Answer<Trace> {
    let duration =
        |trace: &Trace| trace.steps.iter().map(|step| step.delay).sum::<Time>() + trace.final_delay;
    let Some(known) = answer
        .evidence
        .as_ref()
        .and_then(|trace| i64::try_from(duration(trace).ceil().to_integer()).ok())
    else {
        return answer;
    };
    let mut session = session.plain();
    if goal.mentions_deadlock() {
        session.precision = Precision::Maximal;
    }
    match session.persist(|session| attempt(session, goal, known)) {
        Ok(trace) => answer.evidence = Some(trace),
        Err(halt) => answer
            .warnings
            .push(format!("the trace may not be the fastest: {}", halt.reason(session.network))),
    }
    answer
}

fn attempt(session: &Session, goal: Goal, known: i64) -> Result<Trace, Halt> {
    let limit = ClockLimit { upper: known + 1, ..ClockLimit::INACTIVE };
    let space = Space::new(session, &[Interest::new(goal.predicate, Some(goal.sought))], &[limit])?;
    let race = Race {
        space: &space,
        goal,
        clock: space.clocks as u32,
        best: Mutex::new((Bound::strict(-known), None)),
    };
    with_width!(space, W => race.run::<W>(session))
}

struct Race<'s> {
    space: &'s Space<'s>,
    goal: Goal<'s>,
    clock: u32,
    /// The bound on minus the time that has to be beaten, and the state that set it.
    best: Mutex<(Bound, Option<NodeId>)>,
}

impl Race<'_> {
    fn best(&self) -> std::sync::MutexGuard<'_, (Bound, Option<NodeId>)> {
        self.best.lock().expect("no thread has panicked")
    }

    fn run<W: Width>(&self, session: &Session) -> Result<Trace, Halt> {
        let search = Search::<W>::run(session, self)?;
        search.halt().cloned().map_or(Ok(()), Err)?;
        let (bound, node) = *self.best();
        let (path, mut graph) = path_to(self, &search, node.ok_or(Halt::Spurious)?)?;
        let parts =
            graph.source.partition(&self.space.conditions[0], Vec::from_iter(path.exact_zone()));
        let mut ends = parts?.take(self.goal.sought);
        let soon = if bound.is_strict() {
            Bound::strict(1 - bound.value())
        } else {
            Bound::weak(-bound.value())
        };
        ends.retain_mut(|end| end.constrain(Constraint::new(self.clock, 0, soon)));
        ends.sort_unstable_by_key(|end| Reverse(end.bound(0, self.clock)));
        path.trace_into(&ends, &Ending::Witness).ok_or(Halt::Spurious)
    }
}

impl<'s, W: Width> Visitor<W> for Race<'s> {
    type Graph = PlainGraph<'s, W>;

    fn space(&self) -> &Space<'_> {
        self.space
    }

    fn graph(&self) -> Self::Graph {
        PlainGraph::new(self.space)
    }

    fn visit(&self, graph: &mut Self::Graph, node: NodeId, _: &Search<W>) -> Result<Next, Halt> {
        let (source, condition) = (&mut graph.source, &self.space.conditions[0]);
        if source.zone.bound(0, self.clock) <= self.best().0 {
            return Ok(Next::Skip);
        }
        if source.offers(condition, self.goal.sought)?.witness {
            let parts =
                source.partition(condition, vec![source.zone.clone()])?.take(self.goal.sought);
            let mut best = self.best();
            for bound in parts.iter().map(|part| part.bound(0, self.clock)) {
                if bound > best.0 {
                    *best = (bound, Some(node));
                }
            }
        }
        Ok(Next::Expand)
    }
}
