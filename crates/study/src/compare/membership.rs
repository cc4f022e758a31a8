//! Decides whether one model allows one word.

use tockwise_ir::Verdict;

use super::course::{Course, Hop};
use super::stay::{Entry, Outlook, Stay};
use super::window::Window;
use crate::graph::{Graph, SPARE, Settled};
use crate::word::{Valuation, Word};

/// The pieces of a word, with their lengths in ticks.
pub(super) type Ticked = Vec<(Valuation, i64)>;

/// Whether the model allows `pieces`, of which there is at least one.
pub(super) fn allows(graph: &mut Graph, pieces: &Ticked) -> Settled<bool> {
    Ok(follow(graph, pieces, false)?.is_some())
}

/// As [`allows`], but a yes is given only once `audit` has replayed a run that shows `word`.
pub(super) fn allows_audited(graph: &mut Graph, pieces: &Ticked, word: &Word) -> Settled<bool> {
    // Exact zones can be endless. They are needed only where no run follows the path of wider ones.
    for exact in [false, true] {
        let Some((stays, end)) = follow(graph, pieces, exact)? else { return Ok(false) };
        let hops = path(graph, pieces, &stays, end);
        if let Some(course) = Course::new(graph, hops)? {
            return course.confirm(graph, word).map(|()| true);
        }
    }
    Err(Verdict::internal_error("no run follows the path of a word"))
}

/// The way to the node with this `number` in the last of `stays`.
fn path(graph: &Graph, pieces: &Ticked, stays: &[Stay], mut number: usize) -> Vec<Hop> {
    let lengths = pieces.iter().rev().map(|&(_, length)| length).chain([0]);
    let mut hops = Vec::new();
    for (stay, length) in stays.iter().rev().zip(lengths) {
        let mut ends = Window::point(length).constraints(SPARE);
        loop {
            let (site, (parent, via)) = (stay.nodes[number].site, stay.nodes[number].parent);
            let (waits, ends) = (stay.waits_in(&graph[site]), std::mem::take(&mut ends));
            hops.push(Hop { via, site, waits, ends });
            number = parent;
            if via.is_none() {
                break;
            }
        }
    }
    hops.reverse();
    hops
}

/// The stay before the first piece and that in each, and a node of the last at which a live run ends.
fn follow(graph: &mut Graph, pieces: &Ticked, exact: bool) -> Settled<Option<(Vec<Stay>, usize)>> {
    let mut upcoming = pieces.iter().peekable();
    let (mut entries, mut valuation, mut length) = (Entry::start(), None, 0);
    let mut stays = Vec::new();
    loop {
        let next = upcoming.peek().map(|&&(next, _)| next);
        let stay = Stay::new(graph, entries, valuation, Outlook::Fixed { length, next, exact })?;
        let Some(&(next, next_length)) = upcoming.next() else {
            let last = valuation.expect("the word is not empty");
            let end = stay.live_end(graph, last, Window::point(length))?;
            stays.push(stay);
            return Ok(end.map(|end| (stays, end)));
        };
        (entries, valuation, length) = (stay.entries(graph, next, length), Some(next), next_length);
        if entries.is_empty() {
            return Ok(None);
        }
        stays.push(stay);
    }
}
