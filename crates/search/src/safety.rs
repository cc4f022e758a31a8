//! `E<>` and `A[]`: one exploration looks for the witnesses of all such queries.
//!
//! It first uses lower and upper bounds, also for `deadlock`. Their zones hold every reachable
//! valuation, so finding nothing is a proof. A find counts only if a real run leads to it; if none
//! does, that query alone is asked again with maximal bounds.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use tockwise_ir::{Answer, Ending, Predicate, Statistics, Trace, Verdict};
use tockwise_semantics::{Abort, Condition};
use tockwise_zone::Width;

use crate::abstraction::{Interest, Precision};
use crate::explore::{NodeId, Search, Visitor};
use crate::graph::{Leg, PlainGraph};
use crate::session::{Halt, Session, internal_error};
use crate::space::{Space, with_width};
use crate::witness::Path;

/// A search for a state in which `predicate` is `sought`: true for `E<>`, false for `A[]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal<'q> {
    pub(crate) predicate: &'q Predicate,
    pub(crate) sought: bool,
}

/// What one exploration made of one goal.
enum Outcome {
    Settled(Answer<Trace>),
    /// What it found is not real.
    Spurious(Statistics),
    Halted(Halt, Statistics),
}

pub(crate) fn answer(session: &mut Session, goals: &[Goal]) -> Vec<Answer<Trace>> {
    let mut answers = vec![None; goals.len()];
    let mut precision = Precision::LowerUpper;
    loop {
        let open: Vec<usize> = (0..goals.len())
            .filter(|&index| answers[index].is_none())
            .collect();
        if open.is_empty() {
            return answers.into_iter().flatten().collect();
        }
        let outcomes = attempt(
            session,
            &open.iter().map(|&index| goals[index]).collect::<Vec<_>>(),
            precision,
        );
        let tried = precision;
        for (index, outcome) in open.into_iter().zip(outcomes) {
            let ending = |verdict, statistics| {
                Some(Answer {
                    statistics,
                    ..Answer::bare(verdict)
                })
            };
            answers[index] = match outcome {
                Outcome::Settled(answer) => Some(answer),
                Outcome::Halted(halt, _) if session.recover(&halt) => None,
                Outcome::Halted(halt, statistics) => {
                    ending(halt.verdict(session.network), statistics)
                }
                Outcome::Spurious(_) if tried == Precision::LowerUpper => {
                    precision = Precision::Maximal;
                    None
                }
                Outcome::Spurious(statistics) if session.network.has_stopwatches() => {
                    let reason = "with stopped clocks, zones hold too much, and the run found in them is not real";
                    ending(Verdict::Unknown(reason.to_owned()), statistics)
                }
                Outcome::Spurious(statistics) => ending(
                    internal_error("no run follows the path that was found"),
                    statistics,
                ),
            };
        }
    }
}

fn attempt(session: &Session, goals: &[Goal], precision: Precision) -> Vec<Outcome> {
    let interests: Vec<Interest> = goals
        .iter()
        .map(|goal| Interest {
            predicate: goal.predicate,
            sought: Some(goal.sought),
        })
        .collect();
    let space = match Space::new(session, &interests, precision) {
        Ok(space) => space,
        Err(halt) => {
            return goals
                .iter()
                .map(|_| Outcome::Halted(halt.clone(), Statistics::default()))
                .collect();
        }
    };
    let quarries = goals
        .iter()
        .zip(&space.conditions)
        .map(|(goal, condition)| Quarry {
            condition,
            sought: goal.sought,
            timed: goal
                .predicate
                .any_atom(&|atom| !matches!(atom, Predicate::Data(_))),
            witness: OnceLock::new(),
            fault: OnceLock::new(),
        });
    let hunt = Hunt {
        space: &space,
        quarries: quarries.collect(),
    };
    with_width!(space, W => {
        let search = Search::<W>::run(session, &space.weights, &hunt);
        let conclude = |quarry| {
            hunt.conclude(quarry, &search).unwrap_or_else(|abort| Outcome::Halted(abort.into(), search.statistics()))
        };
        hunt.quarries.iter().map(conclude).collect()
    })
}

struct Hunt<'s> {
    space: &'s Space<'s>,
    quarries: Vec<Quarry<'s>>,
}

struct Quarry<'s> {
    condition: &'s Condition,
    sought: bool,
    /// Whether its value can differ within a zone.
    timed: bool,
    witness: OnceLock<(NodeId, Statistics)>,
    /// A state in which evaluating it is invalid.
    fault: OnceLock<NodeId>,
}

impl<'s, W: Width> Visitor<W> for Hunt<'s> {
    type Graph = PlainGraph<'s, W>;

    fn graph(&self) -> Self::Graph {
        PlainGraph::new(self.space)
    }

    #[inline]
    fn visit(
        &self,
        graph: &mut Self::Graph,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<ControlFlow<()>, Abort> {
        let mut open = false;
        for quarry in self
            .quarries
            .iter()
            .filter(|quarry| quarry.witness.get().is_none())
        {
            let offer = graph.source.offers(quarry.condition, quarry.sought)?;
            if offer.fault {
                quarry.fault.get_or_init(|| node);
            }
            if offer.witness {
                quarry.witness.get_or_init(|| (node, search.statistics()));
            }
            open |= !offer.witness;
        }
        Ok(if open {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    }
}

impl Hunt<'_> {
    fn conclude<W: Width>(&self, quarry: &Quarry, search: &Search<W>) -> Result<Outcome, Abort> {
        let faulty = search.fault().is_some() || quarry.fault.get().is_some();
        let verdict = |holds| {
            if holds {
                Verdict::Satisfied
            } else {
                Verdict::Violated
            }
        };
        let statistics = quarry
            .witness
            .get()
            .map_or_else(|| search.statistics(), |&(_, then)| then);
        let mut answer = Answer {
            statistics,
            ..Answer::bare(verdict(!quarry.sought))
        };
        if let Some(&(node, _)) = quarry.witness.get() {
            answer.verdict = verdict(quarry.sought);
            answer.evidence = self.trace_to_state(quarry, search, node, Ending::Witness)?;
            if faulty {
                answer.warnings.push("another path ends in an invalid evaluation; `A[] true` shows one of the model's".to_owned());
            }
        } else if let Some(halt) = search
            .halt()
            .filter(|halt| !faulty || matches!(halt, Halt::Abort(Abort::StaleMeta(_))))
        {
            return Ok(Outcome::Halted(halt.clone(), statistics));
        } else if let Some(node) = search.fault() {
            let graph = &mut PlainGraph::<W>::new(self.space);
            let mut path = Path::follow(graph, &search.store.path_to(node))?;
            path.step(graph, None)?;
            answer.verdict = Verdict::Error("the model makes an invalid evaluation".to_owned());
            answer.evidence = path.trace_to_fault(self.space.clocks);
        } else if let Some(&node) = quarry.fault.get() {
            answer.verdict = Verdict::Error("the query makes an invalid evaluation".to_owned());
            answer.evidence = self.trace_to_state(quarry, search, node, Ending::FaultyState)?;
        } else {
            return Ok(Outcome::Settled(answer));
        }
        Ok(if answer.evidence.is_some() {
            Outcome::Settled(answer)
        } else {
            Outcome::Spurious(statistics)
        })
    }

    /// A run to a valuation of `node` that settles `quarry`, or makes it invalid.
    fn trace_to_state<W: Width>(
        &self,
        quarry: &Quarry,
        search: &Search<W>,
        node: NodeId,
        ending: Ending,
    ) -> Result<Option<Trace>, Abort> {
        let (graph, clocks) = (&mut PlainGraph::<W>::new(self.space), self.space.clocks);
        let mut path = Path::follow(graph, &search.store.path_to(node))?;
        if !quarry.timed {
            return Ok(path.trace(clocks, ending));
        }
        let mut parts = graph
            .source
            .partition(quarry.condition, Vec::from_iter(path.exact_zone(clocks)))?;
        let ends = if ending == Ending::Witness {
            parts.take(quarry.sought)
        } else {
            parts.invalid
        };
        Ok(ends.iter().find_map(|end| {
            path.legs.push(Leg::requiring(end.constraints()));
            let trace = path.trace(clocks, ending.clone());
            path.legs.pop();
            trace
        }))
    }
}
