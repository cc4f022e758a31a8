//! The protocols of `fixtures/` in TChecker's format, which has no templates to scale them with.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// Writes models that take a peer some seconds each.
pub fn generate(folder: &Path) -> Result<Vec<PathBuf>> {
    let models = [("fischer-9", fischer(9)), ("csmacd-10", csmacd(10)), ("fddi-12", fddi(12))];
    write(folder, models)
}

/// Writes models in which no cycle passes the label `seen`, and a peer takes some seconds to tell.
///
/// In those named `-once` it is reachable from all over the state space, but cannot recur. In those
/// named `-never` it marks a breach of the protocol's safety property.
pub fn generate_without_cycles(folder: &Path) -> Result<Vec<PathBuf>> {
    let models = [
        ("fischer-8-once", fischer(8) + &watch(&["P1"], "critical")),
        ("fischer-8-never", fischer(8) + &watch(&["P1", "P2"], "critical")),
        ("csmacd-7-once", csmacd(7) + &watch(&["S1"], "sending")),
        ("csmacd-7-never", csmacd(7) + &watch(&["S1", "S2", "S3"], "sending")),
        ("train-gate-8-once", train_gate(8) + &watch(&["T1"], "cross")),
        ("train-gate-8-never", train_gate(8) + &watch(&["T1", "T2"], "cross")),
    ];
    write(folder, models)
}

fn write<const N: usize>(folder: &Path, models: [(&str, String); N]) -> Result<Vec<PathBuf>> {
    let write = |(name, text)| {
        let path = folder.join(name).with_extension("tck");
        fs::write(&path, text)?;
        Ok(path)
    };
    models.into_iter().map(write).collect()
}

/// A process that may pass the label `seen` once, while all of `processes` are at `location`.
///
/// One label, since the algorithms of `tck-liveness` disagree on what several mean.
fn watch(processes: &[&str], location: &str) -> String {
    let edge = |process| format!("edge:{process}:{location}:{location}:look\n");
    let edges: String = processes.iter().map(edge).collect();
    let partners: String = processes.iter().map(|it| format!(":{it}@look")).collect();
    format!(
        "
event:look
event:forget
process:Watch
location:Watch:before{{initial:}}
location:Watch:looking{{committed: : labels: seen}}
location:Watch:after
edge:Watch:before:looking:look
edge:Watch:looking:after:forget
{edges}sync:Watch@look{partners}
"
    )
}

fn fischer(processes: u32) -> String {
    let process = |i| {
        format!(
            "
process:P{i}
clock:1:x{i}
location:P{i}:idle{{initial:}}
location:P{i}:writing{{invariant: x{i} <= 2}}
location:P{i}:waiting
location:P{i}:critical{{labels: critical{i}}}
edge:P{i}:idle:writing:step{{provided: lock == 0 : do: x{i} = 0}}
edge:P{i}:writing:waiting:step{{do: lock = {i}; x{i} = 0}}
edge:P{i}:waiting:writing:step{{provided: lock == 0 : do: x{i} = 0}}
edge:P{i}:waiting:critical:step{{provided: x{i} > 2 && lock == {i}}}
edge:P{i}:critical:idle:step{{do: lock = 0}}
"
        )
    };
    let all: String = (1..=processes).map(process).collect();
    format!("system:fischer\nevent:step\nint:1:0:{processes}:0:lock\n{all}")
}

fn csmacd(stations: u32) -> String {
    let bus = "\
system:csmacd
event:begin
event:finish
event:busy
event:jam

process:Bus
clock:1:y
location:Bus:idle{initial:}
location:Bus:active
location:Bus:collision{invariant: y < 26 : labels: collision}
edge:Bus:idle:active:begin{do: y = 0}
edge:Bus:active:idle:finish
edge:Bus:active:active:busy{provided: y >= 26}
edge:Bus:active:collision:begin{provided: y < 26 : do: y = 0}
edge:Bus:collision:idle:jam
";
    let station = |i| {
        format!(
            "
process:S{i}
clock:1:x{i}
location:S{i}:idle{{initial:}}
location:S{i}:sending{{invariant: x{i} <= 808 : labels: sending{i}}}
location:S{i}:backoff{{invariant: x{i} < 52}}
edge:S{i}:idle:sending:begin{{do: x{i} = 0}}
edge:S{i}:idle:backoff:busy{{do: x{i} = 0}}
edge:S{i}:sending:idle:finish{{provided: x{i} == 808}}
edge:S{i}:sending:backoff:jam{{do: x{i} = 0}}
edge:S{i}:backoff:sending:begin{{do: x{i} = 0}}
edge:S{i}:backoff:backoff:busy{{do: x{i} = 0}}
edge:S{i}:backoff:backoff:jam{{do: x{i} = 0}}
sync:S{i}@begin:Bus@begin
sync:S{i}@finish:Bus@finish
sync:S{i}@busy:Bus@busy
"
        )
    };
    let all: String = (1..=stations).map(station).collect();
    let hearers: String = (1..=stations).map(|i| format!(":S{i}@jam?")).collect();
    format!("{bus}{all}\nsync:Bus@jam{hearers}\n")
}

fn train_gate(trains: u32) -> String {
    let shift: String = (1..trains).map(|i| format!("queue[{}] = queue[{i}]; ", i - 1)).collect();
    let last = trains - 1;
    let gate = format!(
        "\
system:train_gate
int:{trains}:0:{trains}:0:queue
int:1:0:{trains}:0:length

process:Gate
location:Gate:free{{initial:}}
location:Gate:occupied
location:Gate:stopping{{committed:}}
location:Gate:freeing{{committed:}}
event:rest
edge:Gate:freeing:free:rest{{provided: length == 0}}
"
    );
    let train = |i| {
        let enqueue = format!("do: queue[length] = {i}; length = length + 1");
        let dequeue = format!("do: {shift}queue[{last}] = 0; length = length - 1");
        format!(
            "
event:approach{i}
event:stop{i}
event:go{i}
event:enter{i}
event:leave{i}
process:T{i}
clock:1:x{i}
location:T{i}:safe{{initial:}}
location:T{i}:near{{invariant: x{i} <= 20 : labels: near{i}}}
location:T{i}:stopped
location:T{i}:starting{{invariant: x{i} <= 15}}
location:T{i}:cross{{invariant: x{i} <= 5 : labels: cross{i}}}
edge:T{i}:safe:near:approach{i}{{do: x{i} = 0}}
edge:T{i}:near:cross:enter{i}{{provided: x{i} >= 10 : do: x{i} = 0}}
edge:T{i}:near:stopped:stop{i}{{provided: x{i} <= 10}}
edge:T{i}:stopped:starting:go{i}{{do: x{i} = 0}}
edge:T{i}:starting:cross:enter{i}{{provided: x{i} >= 7 : do: x{i} = 0}}
edge:T{i}:cross:safe:leave{i}{{provided: x{i} >= 3}}
edge:Gate:free:occupied:approach{i}{{{enqueue}}}
edge:Gate:occupied:stopping:approach{i}{{{enqueue}}}
edge:Gate:stopping:occupied:stop{i}{{provided: queue[length - 1] == {i}}}
edge:Gate:occupied:freeing:leave{i}{{provided: queue[0] == {i} : {dequeue}}}
edge:Gate:freeing:occupied:go{i}{{provided: queue[0] == {i}}}
sync:T{i}@approach{i}:Gate@approach{i}
sync:T{i}@stop{i}:Gate@stop{i}
sync:T{i}@go{i}:Gate@go{i}
sync:T{i}@leave{i}:Gate@leave{i}
"
        )
    };
    gate + &(1..=trains).map(train).collect::<String>()
}

fn fddi(stations: u32) -> String {
    let rotation = 50 * stations;
    let ring = format!(
        "\
system:fddi
event:take
event:release
event:early
int:1:1:{stations}:1:next

process:Ring
location:Ring:passing{{initial: : urgent:}}
location:Ring:lent
edge:Ring:passing:lent:take
edge:Ring:lent:passing:release{{do: next = next % {stations} + 1}}
"
    );
    let station = |i| {
        let visit = |this, other| {
            format!(
                "\
location:S{i}:sync_{this}{{invariant: held{i} <= 20 : labels: token{i}}}
location:S{i}:async_{this}{{invariant: {this}{i} <= {rotation} : labels: token{i}}}
edge:S{i}:idle_{this}:sync_{this}:take{{provided: next == {i} : do: {other}{i} = 0; held{i} = 0}}
edge:S{i}:sync_{this}:idle_{other}:release{{provided: held{i} >= 20 && {this}{i} >= {rotation}}}
edge:S{i}:sync_{this}:async_{this}:early{{provided: held{i} >= 20 && {this}{i} < {rotation}}}
edge:S{i}:async_{this}:idle_{other}:release
"
            )
        };
        let visits = visit('a', 'b') + &visit('b', 'a');
        format!(
            "
process:S{i}
clock:1:a{i}
clock:1:b{i}
clock:1:held{i}
location:S{i}:idle_a{{initial:}}
location:S{i}:idle_b
{visits}sync:Ring@take:S{i}@take
sync:Ring@release:S{i}@release
"
        )
    };
    ring + &(1..=stations).map(station).collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So the stated answers of the fixtures vouch for the benchmark models.
    #[test]
    fn at_size_three_the_models_are_the_fixtures() {
        for (name, text) in [
            ("fischer", fischer(3)),
            ("csmacd", csmacd(3)),
            ("fddi", fddi(3)),
            ("train-gate", train_gate(3)),
        ] {
            let path = crate::product::root().join(format!("fixtures/{name}/{name}-3.tck"));
            let fixture = fs::read_to_string(path).unwrap();
            let code = fixture.lines().filter(|line| !line.starts_with('#'));
            assert_eq!(code.collect::<Vec<_>>(), text.lines().collect::<Vec<_>>());
        }
    }
}
