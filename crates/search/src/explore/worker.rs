//! One thread of an exploration: takes waiting states, expands them, and stores what is new.

use std::sync::atomic::Ordering::Relaxed;
use std::thread::Scope;

use tockwise_zone::Width;

use super::batch::Batch;
use super::frontier::Work;
use super::outboxes::Outboxes;
use super::{Next, NodeId, Search, Visitor};
use crate::Progress;
use crate::graph::Graph;
use crate::halt::Halt;

/// More threads start once a turn has this many states to spare.
const WORTH_THREADS: usize = 64;

pub(super) struct Worker<'a, W: Width, V: Visitor<W>> {
    visitor: &'a V,
    graph: V::Graph,
    work: Work,
    states: Batch<1>,
    outboxes: Outboxes<'a, W>,
}

impl<'a, W: Width, V: Visitor<W>> Worker<'a, W, V> {
    pub(super) fn new(search: &'a Search<'a, W>, visitor: &'a V, graph: V::Graph) -> Self {
        let outboxes = Outboxes::new(search, &visitor.space().weights, V::LINKS);
        search.frontier.enlist();
        Self { visitor, graph, work: Work::default(), states: search.store.batch(), outboxes }
    }

    /// Starts from the roots, and calls in spare threads when there is enough to share.
    pub(super) fn lead<'scope>(mut self, scope: &'scope Scope<'scope, 'a>) {
        let (search, visitor) = (self.outboxes.search, self.visitor);
        if let Err(halt) = self.graph.roots(&mut self.outboxes) {
            search.stop(Some(halt));
        }
        let help = move || Worker::new(search, visitor, visitor.graph()).run(|| {});
        self.run(|| {
            while !search.order.is_depth_first() && search.session.resources.spawn(scope, help) {}
        });
    }

    fn run(mut self, mut on_surplus: impl FnMut()) {
        let search = self.outboxes.search;
        while self.take_work() {
            if self.work.left_in_turn >= WORTH_THREADS {
                on_surplus();
            }
            if let Err(halt) = self.expand() {
                search.stop(Some(halt));
            }
        }
        search
            .links
            .lock()
            .expect("no thread has panicked")
            .extend(self.outboxes.receipts.links.take());
    }

    fn take_work(&mut self) -> bool {
        let search = self.outboxes.search;
        if !search.order.is_depth_first()
            && search.frontier.exchange(&mut self.outboxes.receipts.added, &mut self.work)
        {
            return true;
        }
        self.outboxes.send_all();
        search.frontier.rest(&mut self.outboxes.receipts.added, &mut self.work)
    }

    fn expand(&mut self) -> Result<(), Halt> {
        let search = self.outboxes.search;
        self.states.clear();
        search.store.fetch(&self.work.nodes, &mut self.states);
        let count = self.states.len() as u64;
        let explored = search.explored.fetch_add(count, Relaxed) + count;
        let (waiting, bytes) = (self.work.waiting as u64, search.session.resources.bytes());
        search.session.monitor.publish(Progress { explored, waiting, bytes });
        if search.session.settings.budget.is_some_and(|budget| explored > budget) {
            return Err(Halt::Inconclusive("there are too many states"));
        }
        for (index, state) in self.states.iter().enumerate() {
            if index % 16 == 0 {
                search.session.poll()?;
            }
            let node = NodeId(state.header[0]);
            let folder = self.outboxes.folder.as_mut();
            self.graph.load(folder.map_or(state.key, |it| it.unfold(state.key)), state.zone)?;
            let next = self.visitor.visit(&mut self.graph, node, search)?;
            if next == Next::Stop || search.stopping.load(Relaxed) {
                search.stop(None);
                break;
            }
            if next == Next::Expand {
                self.outboxes.begin(node, self.work.turn);
                self.graph.successors(&mut self.outboxes)?;
            }
        }
        Ok(())
    }
}

impl<W: Width, V: Visitor<W>> Drop for Worker<'_, W, V> {
    /// The others would wait for ever for a thread that has panicked.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.outboxes.search.stop(None);
        }
    }
}
