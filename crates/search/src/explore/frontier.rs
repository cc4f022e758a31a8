//! The states that wait to be explored, and the threads that wait for them.
//!
//! Each state has a *turn*, and a turn is finished by all threads before the next begins. So threads
//! hardly disturb the order, on which the number of zones explored in vain depends. A small turn
//! goes to one thread and wakes no other.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard};

use super::NodeId;

/// The most states taken at once, and the fewest that are worth sharing.
const MOST: usize = 128;
const FEWEST: usize = 12;

#[derive(Debug)]
pub(super) struct Frontier {
    queue: Mutex<Queue>,
    /// Changes whenever resting threads should look again.
    signal: AtomicU32,
    wake: Condvar,
    threads: usize,
    /// The most states that fit into one thread's hands.
    handful: usize,
    /// Whether the newest state goes first, alone. Turns then only order what one step added.
    newest_first: bool,
}

#[derive(Debug, Default)]
struct Queue {
    turn: u32,
    current: VecDeque<NodeId>,
    later: BTreeMap<u32, VecDeque<NodeId>>,
    waiting: usize,
    /// The threads that may still add states.
    busy: usize,
    asleep: usize,
    closed: bool,
}

/// Some states of one turn.
#[derive(Debug, Default)]
pub(super) struct Work {
    pub(super) nodes: Vec<NodeId>,
    pub(super) turn: u32,
    /// How many states were left waiting: in this turn, and in all.
    pub(super) left_in_turn: usize,
    pub(super) waiting: usize,
}

impl Frontier {
    pub(super) fn new(threads: usize, handful: usize, newest_first: bool) -> Self {
        Self {
            queue: Mutex::default(),
            signal: AtomicU32::new(0),
            wake: Condvar::new(),
            threads,
            handful: if newest_first { 1 } else { handful },
            newest_first,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Counts one more thread as busy. Each must be counted before it asks for work.
    pub(super) fn enlist(&self) {
        self.lock().busy += 1;
    }

    /// Ends the search for all threads.
    pub(super) fn close(&self) {
        let mut queue = self.lock();
        queue.closed = true;
        self.announce(&queue);
    }

    fn announce(&self, queue: &Queue) {
        self.signal.fetch_add(1, Relaxed);
        if queue.asleep > 0 {
            self.wake.notify_all();
        }
    }

    /// Hands in `added`, and takes more of the current turn if there is any.
    pub(super) fn exchange(&self, added: &mut Vec<(u32, NodeId)>, work: &mut Work) -> bool {
        let mut queue = self.lock();
        queue.add(added, self.newest_first);
        self.take(&mut queue, work)
    }

    /// Hands in `added`, the last that this thread has, and waits for work. False at the end.
    pub(super) fn rest(&self, added: &mut Vec<(u32, NodeId)>, work: &mut Work) -> bool {
        let mut queue = self.lock();
        queue.add(added, self.newest_first);
        queue.busy -= 1;
        while !queue.closed {
            if queue.current.is_empty() && queue.busy == 0 {
                match queue.later.pop_first() {
                    Some(next) => (queue.turn, queue.current) = next,
                    None => queue.closed = true,
                }
            }
            if self.take(&mut queue, work) {
                queue.busy += 1;
                return true;
            }
            if queue.closed {
                self.announce(&queue);
            } else {
                queue = self.wait(queue);
            }
        }
        false
    }

    fn take(&self, queue: &mut Queue, work: &mut Work) -> bool {
        let share = (queue.current.len() / (2 * self.threads)).clamp(FEWEST, MOST);
        let share = if self.threads == 1 { MOST } else { share };
        let share = share.min(self.handful);
        let count = if queue.closed { 0 } else { share.min(queue.current.len()) };
        work.nodes.clear();
        work.nodes.extend(queue.current.drain(..count));
        queue.waiting -= count;
        (work.turn, work.left_in_turn, work.waiting) =
            (queue.turn, queue.current.len(), queue.waiting);
        if work.left_in_turn >= FEWEST && queue.busy < self.threads {
            self.announce(queue);
        }
        count > 0
    }

    /// The end of a turn is usually microseconds away, so a thread spins before it sleeps.
    fn wait<'a>(&'a self, queue: MutexGuard<'a, Queue>) -> MutexGuard<'a, Queue> {
        let seen = self.signal.load(Relaxed);
        drop(queue);
        for spin in 0..20_000 {
            if self.signal.load(Relaxed) != seen {
                break;
            }
            if spin % 512 == 511 { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
        let mut queue = self.lock();
        queue.asleep += 1;
        let woken = self.wake.wait_while(queue, |_| self.signal.load(Relaxed) == seen);
        let mut queue = woken.unwrap_or_else(std::sync::PoisonError::into_inner);
        queue.asleep -= 1;
        queue
    }
}

impl Queue {
    fn add(&mut self, added: &mut Vec<(u32, NodeId)>, newest_first: bool) {
        self.waiting += added.len();
        if newest_first {
            added.sort_unstable_by_key(|&(turn, _)| std::cmp::Reverse(turn));
            added.drain(..).for_each(|(_, node)| self.current.push_front(node));
        }
        for run in added.chunk_by(|a, b| a.0 == b.0) {
            let turn = run[0].0;
            let queue = if turn == self.turn {
                &mut self.current
            } else {
                self.later.entry(turn).or_default()
            };
            queue.extend(run.iter().map(|&(_, node)| node));
        }
        added.clear();
    }
}
