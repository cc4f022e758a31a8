//! `E<>` and `A[]`: one exploration looks for the witnesses of all such queries.
//!
//! It first uses lower and upper bounds, also for `deadlock`. Their zones hold every reachable
//! valuation, so finding nothing is a proof. A find counts only if a real run leads to it; if none
//! does, that query alone is asked again with maximal bounds.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tockwise_ir::{Answer, Ending, Statistics, Trace};
use tockwise_semantics::Condition;
use tockwise_zone::Width;

use super::Goal;
use super::find::{Find, conclude, path_to};
use crate::Representation;
use crate::abstraction::Interest;
use crate::explore::{Next, NodeId, Search, Visitor};
use crate::graph::{Offer, PlainGraph};
use crate::halt::Halt;
use crate::session::Session;
use crate::space::{Space, with_width};

const HULL_TOO_WIDE: &str =
    "the convex hull holds too much, so what is found in it may not be real";
const BITS_TOO_FEW: &str = "bit-state hashing found no witness, but may have missed states";

pub(super) fn answer(session: &Session, goals: &[Goal]) -> Vec<Answer<Trace>> {
    let mut session = session.clone();
    let mut answers = vec![None; goals.len()];
    loop {
        let open: Vec<usize> = (0..goals.len()).filter(|&index| answers[index].is_none()).collect();
        if open.is_empty() {
            return answers.into_iter().flatten().collect();
        }
        let tried = session.clone();
        let (results, statistics) =
            attempt(&tried, &Vec::from_iter(open.iter().map(|&index| goals[index])))
                .unwrap_or_else(|halt| (vec![Err(halt); open.len()], Statistics::default()));
        for (index, result) in open.into_iter().zip(results) {
            match result {
                Ok(answer) => answers[index] = Some(answer),
                Err(halt) if tried.clone().recover(&halt) => _ = session.recover(&halt),
                Err(halt) => {
                    answers[index] =
                        Some(Answer { statistics, ..Answer::bare(halt.verdict(session.network)) })
                }
            }
        }
    }
}

type Results = Vec<Result<Answer<Trace>, Halt>>;

fn attempt(session: &Session, goals: &[Goal]) -> Result<(Results, Statistics), Halt> {
    let interests: Vec<Interest> =
        goals.iter().map(|goal| Interest::new(goal.predicate, Some(goal.sought))).collect();
    let space = Space::new(session, &interests, &[])?;
    let quarries = goals.iter().zip(&space.conditions).map(|(&goal, condition)| Quarry {
        goal,
        condition,
        witness: Find::default(),
        invalid: Find::default(),
        in_hull: AtomicBool::new(false),
    });
    let hunt = Hunt { space: &space, quarries: quarries.collect() };
    with_width!(space, W => {
        let search = Search::<W>::run(session, &hunt)?;
        Ok((hunt.quarries.iter().map(|quarry| hunt.conclude(quarry, &search)).collect(), search.statistics()))
    })
}

struct Hunt<'s> {
    space: &'s Space<'s>,
    quarries: Vec<Quarry<'s>>,
}

struct Quarry<'s> {
    goal: Goal<'s>,
    condition: &'s Condition,
    witness: Find,
    invalid: Find,
    /// Whether either was seen in a convex hull, to which no one path leads.
    in_hull: AtomicBool,
}

impl Quarry<'_> {
    #[inline]
    fn is_open(&self) -> bool {
        self.witness.is_open() && !self.in_hull.load(Relaxed)
    }
}

impl<'s, W: Width> Visitor<W> for Hunt<'s> {
    type Graph = PlainGraph<'s, W>;

    fn space(&self) -> &Space<'_> {
        self.space
    }

    fn graph(&self) -> Self::Graph {
        PlainGraph::new(self.space)
    }

    #[inline]
    fn visit(
        &self,
        graph: &mut Self::Graph,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<Next, Halt> {
        let mut next = Next::Stop;
        for quarry in self.quarries.iter().filter(|quarry| quarry.is_open()) {
            let offer = match quarry.goal.assertions {
                true => Offer { witness: graph.source.failing_move().is_some(), fault: false },
                false => graph.source.offers(quarry.condition, quarry.goal.sought)?,
            };
            if offer.fault && quarry.invalid.is_open() {
                self.sight(quarry, Ending::FaultyState, node, search)?;
            }
            if offer.witness {
                self.sight(quarry, Ending::Witness, node, search)?;
            }
            if quarry.is_open() {
                next = Next::Expand;
            }
        }
        Ok(next)
    }
}

impl Hunt<'_> {
    /// Looks for a run to a valuation of `node` that settles `quarry`, or makes it invalid.
    #[cold]
    fn sight<W: Width>(
        &self,
        quarry: &Quarry,
        ending: Ending,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<(), Halt> {
        if search.session.settings.representation == Representation::ConvexHull {
            quarry.in_hull.store(true, Relaxed);
            return Ok(());
        }
        let (path, mut graph) = path_to(self, search, node)?;
        let find = if ending == Ending::Witness { &quarry.witness } else { &quarry.invalid };
        let trace = if quarry.goal.assertions {
            graph.source.failing_move().and_then(|leg| path.trace_to_move(leg))
        } else if quarry.goal.is_timed() {
            let mut parts =
                graph.source.partition(quarry.condition, Vec::from_iter(path.exact_zone()))?;
            let ends = if ending == Ending::Witness {
                parts.take(quarry.goal.sought)
            } else {
                parts.invalid
            };
            path.trace_into(&ends, &ending)
        } else {
            path.trace(ending)
        };
        find.note(trace.filter(|_| !graph.source.deadlocks_are_doubtful()), search);
        Ok(())
    }

    fn conclude<W: Width>(
        &self,
        quarry: &Quarry,
        search: &Search<W>,
    ) -> Result<Answer<Trace>, Halt> {
        let representation = search.session.settings.representation;
        if representation == Representation::ConvexHull
            && (quarry.in_hull.load(Relaxed) || search.fault().is_some())
        {
            return Err(Halt::Inconclusive(HULL_TOO_WIDE));
        }
        let mut answer =
            conclude(self, search, [&quarry.witness, &quarry.invalid], quarry.goal.sought)?;
        if quarry.goal.assertions {
            // The fault that it would warn of may be the very one that it shows.
            answer.warnings.clear();
        }
        match representation {
            Representation::BitState(_) if answer.evidence.is_none() => {
                Err(Halt::Inconclusive(BITS_TOO_FEW))
            }
            _ => Ok(answer),
        }
    }
}
