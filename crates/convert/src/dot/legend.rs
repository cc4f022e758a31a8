//! What a drawing says beside its automata: the declarations and the queries.

use tockwise_ir::{Attendance, ChannelKind, Interaction, Network, Storage};

use super::label::{Ink, Label};
use crate::Source;
use crate::dc::syntax;

pub fn of(source: &Source) -> Label {
    let network = source.network;
    let running = network.clocks.iter().filter(|it| it.fixed.is_none());
    let functions: Vec<_> = network.functions.iter().map(|it| format!("{}()", it.name)).collect();
    let sections = [
        ("Observables", syntax::observables(&network.observables)),
        ("Parameters", syntax::parameters(network)),
        ("Clocks", vec![ranges(running.map(|it| (&*it.name, String::new()))).join(", ")]),
        ("Variables", vec![variables(network).join("; ")]),
        ("Channels", vec![channels(network).join("; ")]),
        ("Synchronisations", network.interactions.iter().map(|it| sync(it, network)).collect()),
        ("Functions", vec![functions.join(", ")]),
        ("Queries", source.questions.iter().map(|it| it.text.to_owned()).collect()),
    ];
    let filled = sections.into_iter().filter(|(_, lines)| lines.iter().any(|it| !it.is_empty()));
    filled.fold(Label::default().with(Ink::Name, source.name), |label, (title, lines)| {
        label.with(Ink::Remark, title).with_all(Ink::Note, lines)
    })
}

fn variables(network: &Network) -> Vec<String> {
    let lasting = network.slots.iter().filter(|slot| slot.storage != Storage::Scratch);
    ranges(lasting.map(|slot| {
        let facts = match (slot.storage, slot.boolean) {
            (Storage::Constant, _) => format!(": const = {}", slot.initial),
            (_, true) => format!(": bool = {}", slot.initial != 0),
            (_, false) => format!(": {} = {}", slot.range, slot.initial),
        };
        (&*slot.name, facts)
    }))
}

fn channels(network: &Network) -> Vec<String> {
    ranges(network.channels.iter().map(|channel| {
        let above = i64::from(channel.priority) - i64::from(network.default_priority);
        let facts = [
            channel.urgent.then(|| "urgent".to_owned()),
            (channel.kind == ChannelKind::Broadcast).then(|| "broadcast".to_owned()),
            (above != 0).then(|| format!("priority {above:+}")),
        ];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        let colon = if facts.is_empty() { "" } else { ": " };
        (&*channel.name, format!("{colon}{}", facts.join(", ")))
    }))
}

fn sync(interaction: &Interaction, network: &Network) -> String {
    let parts = interaction.participants.iter().map(|it| {
        let weak = if it.attendance == Attendance::IfPresent { "?" } else { "" };
        format!("{}@{}{weak}", network.processes[it.process].name, network.events[it.event].name)
    });
    parts.collect::<Vec<_>>().join(" : ")
}

/// Each name followed by its facts, with one entry for a run of elements that are alike.
fn ranges<'a>(named: impl Iterator<Item = (&'a str, String)>) -> Vec<String> {
    let named: Vec<_> = named.collect();
    let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let alike = |a: &(&str, String), b: &(&str, String)| {
        a.1 == b.1 && a.0.contains(['[', '(']) && stem(a.0) == stem(b.0)
    };
    let entry = |run: &[(&str, String)]| match run {
        [first, _, .., last] => vec![format!("{} … {}{}", first.0, last.0, first.1)],
        few => few.iter().map(|(name, facts)| format!("{name}{facts}")).collect(),
    };
    named.chunk_by(alike).flat_map(entry).collect()
}
