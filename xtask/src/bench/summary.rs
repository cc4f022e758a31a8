//! The results of a benchmark, as Markdown.

use super::measure::Cost;
use super::peers::{Peer, Targets};
use crate::table;

/// The median costs of one model.
pub struct Row {
    pub model: String,
    pub one_thread: Cost,
    pub two_threads: Cost,
    /// Absent if the peer is not installed.
    pub peer: Option<Cost>,
    /// The peer's time from model to verdict, if it compiles a verifier first.
    pub end_to_end: Option<f64>,
}

/// One number about a model, unless it needs a peer that is absent.
pub type Figure = fn(&Row) -> Option<f64>;

pub const SPEED: Figure = |row| Some(row.peer?.seconds / row.one_thread.seconds);
const SPEED_ON_TWO: Figure = |row| Some(row.peer?.seconds / row.two_threads.seconds);
pub const SECOND_THREAD: Figure = |row| Some(row.one_thread.seconds / row.two_threads.seconds);
pub const MEMORY: Figure = |row| Some(row.peer?.megabytes / row.one_thread.megabytes);
pub const MEMORY_ON_TWO: Figure = |row| Some(row.peer?.megabytes / row.two_threads.megabytes);

pub enum Column {
    /// Shown with this many decimals.
    Amount(usize, Figure),
    /// Shown with its geometric mean.
    Ratio(Figure),
}

use Column::{Amount, Ratio};

pub fn render(peer: &Peer, rows: &[Row], repetitions: usize) -> String {
    let name = peer.program;
    let time = [
        (name, Amount(3, |row| Some(row.peer?.seconds))),
        ("1 thread", Amount(3, |row| Some(row.one_thread.seconds))),
        ("2 threads", Amount(3, |row| Some(row.two_threads.seconds))),
        ("faster on 1", Ratio(SPEED)),
        ("faster on 2", Ratio(SPEED_ON_TWO)),
        ("2 against 1", Ratio(SECOND_THREAD)),
    ];
    section(name, &time, &targets(&peer.targets, rows), rows, repetitions)
}

/// The tables of one comparison: these columns on time, those on memory, and the judged `targets`.
pub fn section(
    name: &str,
    time: &[(&str, Column)],
    targets: &[Vec<String>],
    rows: &[Row],
    repetitions: usize,
) -> String {
    let memory = [
        (name, Amount(1, |row| Some(row.peer?.megabytes))),
        ("1 thread", Amount(1, |row| Some(row.one_thread.megabytes))),
        ("2 threads", Amount(1, |row| Some(row.two_threads.megabytes))),
        ("smaller on 1", Ratio(MEMORY)),
        ("smaller on 2", Ratio(MEMORY_ON_TWO)),
        ("its states", Amount(0, |row| Some(row.peer?.stored))),
        ("our states", Amount(0, |row| Some(row.one_thread.stored))),
    ];
    [
        format!("## Tockwise and {name}\n"),
        format!("Wall-clock seconds (median of {repetitions}):\n"),
        figures(time, rows),
        "Peak resident megabytes, and states stored:\n".to_owned(),
        figures(&memory, rows),
        table::markdown(targets),
    ]
    .join("\n")
}

fn figures(columns: &[(&str, Column)], rows: &[Row]) -> String {
    let line = |first: &str, cell: &dyn Fn(&str, &Column) -> Option<String>| {
        let cells = columns.iter().map(|(title, column)| cell(title, column));
        let cells = cells.map(Option::unwrap_or_default);
        std::iter::once(first.to_owned()).chain(cells).collect()
    };
    let mut lines = vec![line("model", &|title, _| Some(title.to_owned()))];
    for row in rows {
        lines.push(line(&row.model, &|_, column| match *column {
            Amount(decimals, figure) => figure(row).map(|value| format!("{value:.decimals$}")),
            Ratio(figure) => figure(row).map(times),
        }));
    }
    lines.push(line("geometric mean", &|_, column| match *column {
        Amount(..) => None,
        Ratio(figure) => geometric_mean(rows, figure).map(times),
    }));
    table::markdown(&lines)
}

fn targets(targets: &Targets, rows: &[Row]) -> Vec<Vec<String>> {
    let Targets { mean_speed, least_speed, second_thread, memory } = *targets;
    judge(&[
        ("faster on 1, mean", mean_speed, geometric_mean(rows, SPEED)),
        ("faster on 1, worst", least_speed, least(rows, SPEED)),
        ("2 against 1, mean", second_thread, geometric_mean(rows, SECOND_THREAD)),
        ("smaller on 1, worst", memory, least(rows, MEMORY)),
        ("smaller on 2, worst", memory, least(rows, MEMORY_ON_TWO)),
    ])
}

/// A table of targets, each with the least ratio wanted and the one measured.
pub fn judge(targets: &[(&str, f64, Option<f64>)]) -> Vec<Vec<String>> {
    let line = |&(aim, wanted, measured): &(&str, f64, Option<f64>)| {
        let met = result(measured.map(|measured| measured >= wanted));
        let measured = measured.map(times).unwrap_or_default();
        table::row([aim, &format!("{wanted}x"), &measured, met])
    };
    let header = table::row(["target", "at least", "measured", "result"]);
    std::iter::once(header).chain(targets.iter().map(line)).collect()
}

pub fn least(rows: &[Row], figure: Figure) -> Option<f64> {
    rows.iter().filter_map(figure).reduce(f64::min)
}

/// Whether a target is met, in words.
pub fn result(met: Option<bool>) -> &'static str {
    match met {
        Some(true) => "met",
        Some(false) => "NOT MET",
        None => "not measured",
    }
}

pub fn geometric_mean(rows: &[Row], figure: Figure) -> Option<f64> {
    let logarithms: Option<f64> = rows.iter().map(|row| figure(row).map(f64::ln)).sum();
    Some((logarithms? / rows.len() as f64).exp())
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

#[cfg(test)]
mod tests {
    use super::super::peers::PEERS;
    use super::*;

    /// The last two columns of the targets, where Tockwise takes 1 s on one thread and 0.5 on two.
    fn judged(peer_seconds: &[Option<f64>]) -> Vec<String> {
        let cost = |seconds, megabytes| Cost { seconds, megabytes, stored: 1.0 };
        let row = |seconds: &Option<f64>| Row {
            model: "m".to_owned(),
            one_thread: cost(1.0, 10.0),
            two_threads: cost(0.5, 20.0),
            peer: seconds.map(|seconds| cost(seconds, 30.0)),
            end_to_end: None,
        };
        let rows: Vec<_> = peer_seconds.iter().map(row).collect();
        let lines = targets(&PEERS[0].targets, &rows);
        lines[1..].iter().map(|line| line[2..].join(" ")).collect()
    }

    #[test]
    fn a_good_mean_does_not_hide_a_slow_model() {
        let expected = ["20.00x met", "4.00x NOT MET", "2.00x met", "3.00x met", "1.50x NOT MET"];
        assert_eq!(judged(&[Some(4.0), Some(100.0)]), expected);
    }

    #[test]
    fn without_the_peer_only_the_second_thread_is_judged() {
        let absent = " not measured";
        assert_eq!(judged(&[None]), [absent, absent, "2.00x met", absent, absent]);
    }
}
