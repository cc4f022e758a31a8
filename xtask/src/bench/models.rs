//! The protocols of `fixtures/` in TChecker's format, which has no templates to scale them with.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// Writes models that take a peer some seconds each.
pub fn generate(folder: &Path) -> Result<Vec<PathBuf>> {
    let models = [
        ("fischer-9", fischer(9)),
        ("csmacd-10", csmacd(10)),
        ("fddi-12", fddi(12)),
    ];
    let write = |(name, text)| {
        let path = folder.join(name).with_extension("tck");
        fs::write(&path, text)?;
        Ok(path)
    };
    models.into_iter().map(write).collect()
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
        ] {
            let path = crate::product::root().join(format!("fixtures/{name}/{name}-3.tck"));
            let fixture = fs::read_to_string(path).unwrap();
            let code = fixture.lines().filter(|line| !line.starts_with('#'));
            assert_eq!(code.collect::<Vec<_>>(), text.lines().collect::<Vec<_>>());
        }
    }
}
