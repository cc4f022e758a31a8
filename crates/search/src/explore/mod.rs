//! Visits every state of a zone graph that no other includes, on all threads.

mod batch;
mod bits;
mod flat;
mod folding;
mod frontier;
mod outboxes;
mod pages;
mod shard;
mod store;
mod table;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use tockwise_ir::Statistics;
use tockwise_zone::Width;

pub(crate) use batch::{Batch, hash_key};
use frontier::Frontier;
pub(crate) use shard::{Candidate, Interned, Overlap, Shard};
pub(crate) use store::{Hop, Link, NodeId, Store};
use worker::Worker;

use crate::graph::Graph;
use crate::halt::Halt;
use crate::session::Session;
use crate::space::Space;
use crate::{Order, TraceKind};

/// What a search is for. All threads share it.
pub(crate) trait Visitor<W: Width>: Sync {
    type Graph: Graph<W>;

    /// Whether the search is to keep its [`Link`]s.
    const LINKS: bool = false;

    fn space(&self) -> &Space<'_>;

    /// The graph, for one more thread.
    fn graph(&self) -> Self::Graph;

    /// Looks at the state that `graph` has just loaded.
    fn visit(
        &self,
        graph: &mut Self::Graph,
        node: NodeId,
        search: &Search<W>,
    ) -> Result<Next, Halt>;
}

/// What a visitor wants done after a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Expand,
    Skip,
    Stop,
}

/// One exploration.
#[derive(Debug)]
pub(crate) struct Search<'a, W> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) store: Store<'a, W>,
    order: Order,
    frontier: Frontier,
    explored: AtomicU64,
    stopping: AtomicBool,
    halt: OnceLock<Halt>,
    fault: OnceLock<NodeId>,
    links: Mutex<Vec<Vec<Link>>>,
}

impl<'a, W: Width> Search<'a, W> {
    /// Explores until nothing is left, `visitor` has seen enough, or something halts it.
    pub(crate) fn run(session: &'a Session<'a>, visitor: &impl Visitor<W>) -> Result<Self, Halt> {
        let (graph, settings) = (visitor.graph(), &session.settings);
        let clocks = visitor.space().clocks;
        // Without zones there is nothing for a topological order to spare.
        let order = if settings.trace == TraceKind::Shortest
            || clocks == 0 && settings.order == Order::Topological
        {
            Order::BreadthFirst
        } else {
            settings.order
        };
        let search = Self {
            session,
            store: Store::new(session, graph.key_words(), clocks)?,
            order,
            frontier: Frontier::new(
                settings.threads.get(),
                visitor.space().zones_in(4 << 20),
                order.is_depth_first(),
            ),
            explored: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
            halt: OnceLock::new(),
            fault: OnceLock::new(),
            links: Mutex::default(),
        };
        std::thread::scope(|scope| Worker::new(&search, visitor, graph).lead(scope));
        let Statistics { discrete_states, stored_states, explored_states, .. } =
            search.statistics();
        tracing::info!(
            discrete_states,
            stored_states,
            explored_states,
            bytes = session.resources.bytes(),
            "explored"
        );
        Ok(search)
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

    /// The links, in one list for each thread.
    pub(crate) fn take_links(&self) -> Vec<Vec<Link>> {
        std::mem::take(&mut self.links.lock().expect("no thread has panicked"))
    }

    /// The work done so far.
    pub(crate) fn statistics(&self) -> Statistics {
        Statistics {
            explored_states: self.explored.load(Relaxed),
            elapsed: self.session.resources.started.elapsed(),
            ..self.store.statistics()
        }
    }
}

impl Order {
    fn is_depth_first(self) -> bool {
        matches!(self, Self::DepthFirst | Self::Random(_))
    }
}
