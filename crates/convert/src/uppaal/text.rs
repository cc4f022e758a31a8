//! The XTA format.

use tockwise_ir::Urgency;

use super::declarations::paragraphs;
use super::document::{Document, Location, Template, Transition, wrap};
use super::print::{braced, indent};

/// The room on a line, after the indentation of an edge.
const WIDTH: usize = 88;

pub fn write(document: &Document) -> String {
    let templates = document.templates.iter().map(template);
    let parts = [document.declarations.clone()].into_iter().chain(templates);
    paragraphs(parts.chain([document.system.clone()]).collect())
}

fn template(template: &Template) -> String {
    let locations = &template.locations;
    let mut automaton = section("state", locations.iter().map(location).collect());
    for (keyword, urgency) in [("commit", Urgency::Committed), ("urgent", Urgency::Urgent)] {
        let names = locations.iter().filter(|it| it.urgency == urgency).map(|it| it.name.as_str());
        let names = names.collect::<Vec<_>>().join(", ");
        if !names.is_empty() {
            automaton += &(lines(&format!("{keyword} {names};")) + "\n");
        }
    }
    automaton += &format!("init {};\n", locations[template.initial].name);
    automaton += &section(
        "trans",
        template.transitions.iter().map(|it| transition(it, locations)).collect(),
    );
    let body = paragraphs(vec![template.declarations.clone(), automaton]);
    format!("process {}({}) {}\n", template.name, template.parameters, braced(&body))
}

fn section(keyword: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        String::new()
    } else {
        format!("{keyword}\n{}", indent(&(items.join(",\n") + ";")))
    }
}

fn lines(text: &str) -> String {
    wrap(text, WIDTH).join("\n    ")
}

fn location(Location { name, invariant, .. }: &Location) -> String {
    if invariant.is_empty() { name.clone() } else { lines(&format!("{name} {{ {invariant} }}")) }
}

fn transition(transition: &Transition, locations: &[Location]) -> String {
    let Transition { source, target, select, guard, sync, update, comment } = transition;
    let labels = [("select", select), ("guard", guard), ("sync", sync), ("assign", update)];
    let labels = labels.iter().filter(|(_, text)| !text.is_empty());
    let labels: Vec<_> = labels.map(|(keyword, text)| format!("{keyword} {text};")).collect();
    let comment = if comment.is_empty() { String::new() } else { format!("// {comment}\n") };
    let ends = format!("{} -> {}", locations[*source].name, locations[*target].name);
    let body = match labels.join(" ") {
        line if line.is_empty() => "{ }".to_owned(),
        line if ends.len() + line.len() <= WIDTH => format!("{{ {line} }}"),
        _ => braced(&labels.iter().map(|label| lines(label) + "\n").collect::<String>()),
    };
    format!("{comment}{ends} {body}")
}
