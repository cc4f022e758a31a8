//! How a run goes on for ever, or fails to, in words.

use std::cmp::Ordering;

use tockwise_ir::RunEnd;

use crate::{Outcome, names};

const ZENO: &str = "the trace ends in a Zeno loop, which makes infinitely many moves in a bounded time; \
                    `--non-zeno` leaves such runs out";
const TIMELOCK: &str = "the trace ends in a timelock, where nothing can move and time cannot pass for ever; \
                        `--non-zeno` leaves such runs out";

/// The warnings of `outcome`, and one more if its evidence is a run on which time stops.
pub(crate) fn warnings(outcome: &Outcome) -> impl Iterator<Item = &str> {
    let Outcome { answer, network, .. } = outcome;
    let stops = answer.evidence.as_ref().filter(|_| names::is_timed(network)).and_then(|run| {
        match run.end {
            RunEnd::Loop { zeno: true, .. } => Some(ZENO),
            RunEnd::Stuck(_) => Some(TIMELOCK),
            _ => None,
        }
    });
    answer.warnings.iter().map(String::as_str).chain(stops)
}

/// That the steps numbered from `first` to `last` repeat.
pub(crate) fn repetition(first: usize, last: usize) -> String {
    match first.cmp(&last) {
        Ordering::Less => format!("steps {first} to {last} repeat for ever"),
        Ordering::Equal => format!("step {first} repeats for ever"),
        Ordering::Greater => "nothing more happens".to_owned(),
    }
}

/// How time passes in a loop.
pub(crate) fn pace(periodic: bool, zeno: bool) -> &'static str {
    match (periodic, zeno) {
        (true, false) => "with the same delays",
        (false, false) => "with delays that may change from round to round",
        (true, true) => "while no time passes",
        (false, true) => "with delays that shrink towards 0",
    }
}
