//! Visits every state of a zone graph that no other includes, on all threads.

mod batch;
mod frontier;
mod shard;
mod store;
mod table;
mod worker;

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use tockwise_ir::Statistics;
use tockwise_semantics::Abort;
use tockwise_zone::Width;

pub(crate) use batch::Batch;
use frontier::Frontier;
pub(crate) use store::{NodeId, Store};
use worker::Worker;

use crate::graph::Graph;
use crate::order::Weights;
use crate::session::{Halt, Session};

/// What a search is for. All threads share it.
pub(crate) trait Visitor<W: Width>: Sync {
    type Graph: Graph<W>;

    /// The graph, for one more thread.
    fn graph(&self) -> Self::Graph;

    /// Looks at the state that `graph` has just loaded. `Break` ends the search.
    fn visit(
        &self,
        graph: &mut Self::Graph,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<ControlFlow<()>, Abort>;
}

/// One exploration.
#[derive(Debug)]
pub(crate) struct Search<'a, W> {
    session: &'a Session<'a>,
    weights: &'a Weights,
    pub(crate) store: Store<W>,
    frontier: Frontier,
    explored: AtomicU64,
    stopping: AtomicBool,
    halt: OnceLock<Halt>,
    fault: OnceLock<NodeId>,
}

impl<'a, W: Width> Search<'a, W> {
    /// Explores until nothing is left, `visitor` has seen enough, or something halts it.
    pub(crate) fn run(
        session: &'a Session<'a>,
        weights: &'a Weights,
        visitor: &impl Visitor<W>,
    ) -> Self {
        let (graph, settings) = (visitor.graph(), &session.settings);
        let threads = settings.threads.get();
        let search = Self {
            session,
            weights,
            store: Store::new(graph.key_words(), threads, settings.techniques.subsumption),
            frontier: Frontier::new(threads),
            explored: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
            halt: OnceLock::new(),
            fault: OnceLock::new(),
        };
        std::thread::scope(|scope| Worker::new(&search, visitor, graph).lead(scope));
        let Statistics {
            discrete_states,
            stored_states,
            explored_states,
            ..
        } = search.statistics();
        let bytes = search.store.bytes();
        tracing::info!(
            discrete_states,
            stored_states,
            explored_states,
            bytes,
            "explored"
        );
        if stored_states == 0 && search.fault().is_none() {
            search.stop(Some(Halt::NoInitialState));
        }
        search
    }

    fn stop(&self, halt: Option<Halt>) {
        if let Some(halt) = halt {
            self.halt.get_or_init(|| halt);
        }
        self.stopping.store(true, Relaxed);
        self.frontier.close();
    }

    /// What cut the search short, other than its visitor.
    pub(crate) fn halt(&self) -> Option<&Halt> {
        self.halt.get()
    }

    /// A state with a faulty move, or [`NodeId::START`] if an initial state is faulty.
    pub(crate) fn fault(&self) -> Option<NodeId> {
        self.fault.get().copied()
    }

    /// The work done so far.
    pub(crate) fn statistics(&self) -> Statistics {
        Statistics {
            explored_states: self.explored.load(Relaxed),
            elapsed: self.session.started.elapsed(),
            ..self.store.statistics()
        }
    }
}
