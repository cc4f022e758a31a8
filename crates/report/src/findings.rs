//! What a verdict rests on and for which parameter values it is given, in words.

use tockwise_ir::{Claim, Core, Network, Regions, Time, Verdict};

use crate::listing::wrap;
use crate::{Outcome, behaviour};

/// The lines to go below the verdict of `outcome`.
pub(crate) fn lines(outcome: &Outcome, shows_behaviour: bool) -> Vec<String> {
    let Outcome { network, answer, phases, .. } = outcome;
    let findings = &answer.findings;
    let mut lines = Vec::new();
    let parameters = &network.parameters;
    match &findings.regions {
        Some(Regions::Exact(region)) if region.is_empty() && !parameters.is_empty() => {
            lines.push("holds for no parameter values".to_owned());
        }
        Some(Regions::Exact(region)) if parameters.is_empty() => {
            let verb = if region.is_empty() { "does not hold" } else { "holds" };
            lines.push(format!("{verb}; no parameter is free"));
        }
        Some(Regions::Exact(region)) => {
            lines.extend(alternatives("holds exactly when", region.display(parameters)));
        }
        Some(Regions::Between(inner, outer)) => {
            lines.extend(alternatives("holds at least when", inner.display(parameters)));
            lines.extend(alternatives("holds at most when", outer.display(parameters)));
        }
        None if answer.verdict == Verdict::Satisfied && !parameters.is_empty() => {
            lines.push("for all parameter values that meet the assumptions".to_owned());
        }
        None => {}
    }
    match (&findings.parameters, &findings.behaviour) {
        (Some(values), _) => lines.extend(valuation("for", network, values)),
        (None, Some(example)) if shows_behaviour => {
            lines.extend(valuation("an example, for", network, &example.parameters));
        }
        _ => {}
    }
    if let Some(core) = &findings.core {
        lines.extend(describe(core, network, phases.as_ref().map(|query| query.claim)));
    }
    lines
}

/// A union with a line for each of its parts.
fn alternatives(lead: &str, region: impl ToString) -> Vec<String> {
    let (text, width) = (region.to_string(), lead.len());
    let leads = std::iter::once(lead).chain(std::iter::repeat("||"));
    leads.zip(text.split(" || ")).map(|(lead, part)| format!("{lead:>width$} {part}")).collect()
}

fn valuation(lead: &str, network: &Network, values: &[Time]) -> Vec<String> {
    let pairs = behaviour::valuation(&network.parameters, values).into_iter();
    list(lead, pairs.map(|(name, value)| format!("{name} = {value}")).collect())
}

fn describe(core: &Core, network: &Network, claim: Option<Claim>) -> Vec<String> {
    let (lead, [one, many]) = match claim {
        Some(Claim::Impossible) => ("proved from", ["premise", "premises"]),
        Some(Claim::Possible) => ("ruled out by", ["premise", "premises"]),
        None => ("proved from", ["process", "processes"]),
    };
    let size = match (core.processes.len(), core.minimal) {
        (0, _) => return vec![format!("this needs no {one}")],
        (1, true) => format!("1 {one}, which is needed"),
        (1, false) => format!("1 {one}, which may not be needed"),
        (count, true) => format!("a minimal set of {count} {many}"),
        (count, false) => format!("{count} {many}, perhaps not a minimal set"),
    };
    let names = core.processes.iter().map(|&process| network.processes[process].name.clone());
    list(&format!("{lead} {size}:"), names.collect())
}

/// `lead` and the items on as many lines as they need; nothing if there are none.
fn list(lead: &str, mut items: Vec<String>) -> Vec<String> {
    if let Some(first) = items.first_mut() {
        *first = format!("{lead} {first}");
    }
    let lines = wrap(items).into_iter().enumerate();
    lines.map(|(position, line)| if position == 0 { line } else { format!("  {line}") }).collect()
}
