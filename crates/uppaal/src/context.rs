//! How diagnostics name the construct that encloses them.

use tockwise_query::ast::Name;

use crate::ast::{Location, Template};

pub fn template(name: &str) -> String {
    format!("in the template `{name}`")
}

pub fn function(name: &str) -> String {
    format!("in the function `{name}`")
}

pub fn invariant(template: &str, location: &str) -> String {
    format!("in the invariant of `{template}.{location}`")
}

/// `label` is "guard", "update" and so on.
pub fn edge(label: &str, template: &Template, source: &Name, target: &Name) -> String {
    let title = |key: &Name| {
        let location = template.locations.iter().find(|location| location.key.text == key.text);
        location.map_or_else(|| key.text.clone(), Location::title)
    };
    format!("in the {label} of `{}: {} -> {}`", template.name.text, title(source), title(target))
}
