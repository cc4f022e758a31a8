//! How a run goes on for ever, or fails to, in words.

use tockwise_ir::{Answer, Run, RunEnd};

const ZENO: &str = "the trace ends in a Zeno loop, which makes infinitely many moves in a bounded time; \
                    `--non-zeno` leaves such runs out";
const TIMELOCK: &str = "the trace ends in a timelock, where nothing can move and time cannot pass for ever; \
                        `--non-zeno` leaves such runs out";

/// The warnings of `answer`, and one more if its evidence is a run on which time stops.
pub(crate) fn warnings(answer: &Answer<Run>) -> impl Iterator<Item = &str> {
    let stops = answer.evidence.as_ref().and_then(|run| match run.end {
        RunEnd::Loop { zeno: true, .. } => Some(ZENO),
        RunEnd::Stuck(_) => Some(TIMELOCK),
        _ => None,
    });
    answer.warnings.iter().map(String::as_str).chain(stops)
}

/// How the steps numbered from `first` to `last` repeat.
pub(crate) fn repetition(first: usize, last: usize, periodic: bool, zeno: bool) -> String {
    let steps = if first == last {
        format!("step {first} repeats")
    } else {
        format!("steps {first} to {last} repeat")
    };
    let delays = match (periodic, zeno) {
        (true, false) => "with the same delays",
        (false, false) => "with delays that may change from round to round",
        (true, true) => "while no time passes",
        (false, true) => "with delays that shrink towards 0",
    };
    format!("{steps} for ever, {delays}")
}
