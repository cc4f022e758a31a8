//! The automaton that guesses a match: it stays in one phase for each part, and then anywhere.

use tockwise_ir::{Formula, Network};

use super::Part;
use crate::automaton::{Automaton, Limit, Phase, Transition};

/// The one clock, which measures the present part.
const LENGTH: usize = 0;

pub fn build(parts: &[Part], network: &Network) -> Automaton {
    let mut automaton = Automaton { clocks: vec!["len".to_owned()], ..Automaton::default() };
    let has_prefix =
        parts.first().is_some_and(|first| first.is_open_ended() && first.length.is_none());
    for (index, part) in parts.iter().enumerate() {
        let name = match index + usize::from(!has_prefix) {
            0 => "before".to_owned(),
            number => format!("part{number}"),
        };
        automaton.add_phase(Phase {
            invariant: part
                .limit(Some(LENGTH))
                .filter(|_| part.has_upper_bound())
                .into_iter()
                .collect(),
            span: Some(part.span),
            ..Phase::new(name, part.state.clone().unwrap_or_default(), false)
        });
    }
    let after = automaton.add_phase(Phase::new("after", Formula::TRUE, false));

    // Which part each phase stands for. A start that depends on the parameters needs a phase of its
    // own, as only an invariant can test them then.
    let mut origins: Vec<_> = (0..=after).collect();
    for (first, conditions) in next_parts(parts, 0, network) {
        if conditions.is_empty() {
            automaton.phases[first].initial = true;
        } else {
            let mut start = Phase { initial: true, ..automaton.phases[first].clone() };
            start.name.push_str("_at_start");
            start.invariant.extend(conditions);
            automaton.add_phase(start);
            origins.push(first);
        }
    }

    let mut unfinished = Vec::new();
    for (source, &origin) in origins.iter().enumerate().filter(|(_, origin)| **origin != after) {
        unfinished.push(source);
        let part = &parts[origin];
        let lower =
            part.limit(Some(LENGTH)).filter(|limit| !part.has_upper_bound() && !limit.is_idle());
        for (target, mut guard) in next_parts(parts, origin + 1, network) {
            guard.extend(lower.clone());
            let resets = parts.get(target).and_then(|next| next.length.as_ref()).map(|_| LENGTH);
            let resets = resets.into_iter().collect();
            automaton.transitions.push(Transition {
                source,
                target,
                guard,
                resets,
                span: Some(part.span),
            });
        }
    }
    automaton.must_leave.push(unfinished);
    automaton
}

/// Each part from `first` on that can be the next to take time, or the end, with what the
/// parameters must meet for the parts before it to be points.
fn next_parts(parts: &[Part], first: usize, network: &Network) -> Vec<(usize, Vec<Limit>)> {
    let mut conditions = Vec::new();
    let mut found = vec![(first, Vec::new())];
    for (index, part) in parts.iter().enumerate().skip(first) {
        let condition = part.limit(None);
        if part.state.is_some() || condition.as_ref().is_some_and(|it| !it.may_hold(network)) {
            break;
        }
        conditions.extend(condition.filter(|it| it.negated().may_hold(network)));
        found.push((index + 1, conditions.clone()));
    }
    found
}
