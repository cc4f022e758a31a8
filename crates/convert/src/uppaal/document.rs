//! An UPPAAL model as the texts that both of its file formats consist of.

use tockwise_ir::Urgency;

use super::adapt::adapt;
use super::plan::Plan;
use super::print::Common;
use super::{declarations, queries, template};

use crate::{Refusable, Source};

pub struct Document {
    pub declarations: String,
    pub templates: Vec<Template>,
    pub system: String,
    /// One for each question.
    pub queries: Vec<Refusable<String>>,
}

/// A text that it does not have is empty.
pub struct Template {
    pub name: String,
    pub parameters: String,
    pub declarations: String,
    pub locations: Vec<Location>,
    pub initial: usize,
    pub transitions: Vec<Transition>,
}

pub struct Location {
    pub name: String,
    pub invariant: String,
    pub urgency: Urgency,
}

pub struct Transition {
    pub source: usize,
    pub target: usize,
    pub select: String,
    pub guard: String,
    pub sync: String,
    pub update: String,
    /// What the source called the edge. It is on one line, and safe in a comment.
    pub comment: String,
}

impl Document {
    pub fn new(source: &Source) -> Refusable<Self> {
        let adapted = adapt(source.network)?;
        let asked: Vec<_> = source.questions.iter().filter_map(|it| it.query().ok()).collect();
        let (plan, words) = Plan::new(source, &adapted, &asked)?;
        let (mut common, mut tables) = (Common::new(&plan, words), declarations::tables(&plan));
        let globals = declarations::globals(&plan, &mut common)?;

        let (mut templates, mut processes, mut system) = (Vec::new(), Vec::new(), String::new());
        let mut previous = None;
        for (group, name) in &plan.groups {
            for (template, names) in
                template::templates(&plan, &mut common, &mut tables, group, name)?
            {
                let priority = plan.network.processes[..][processes.len()].priority;
                system += match previous.replace(priority) {
                    None => "system ",
                    Some(lower) if lower < priority => " < ",
                    Some(_) => ", ",
                };
                system += &template.name;
                templates.push(template);
                processes.extend(names);
            }
        }
        system += ";\n";
        system += &queries::progress(&plan, &mut common, &processes)?;
        let queries = queries::translate(source, &adapted, &plan, &mut common, &processes);
        let heading = declarations::heading(&plan, source.name);
        let declarations = declarations::assemble(heading, globals, &mut common, &tables);
        Ok(Self { declarations, templates, system, queries })
    }
}

/// `text` in lines of about `width`, broken after commas and before `&&` and `||`.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let commas = text.match_indices(", ").map(|(at, _)| at + 1);
    let operators = [" && ", " || ", " imply "].into_iter().flat_map(|it| text.match_indices(it));
    let mut breaks: Vec<_> =
        commas.chain(operators.map(|(at, _)| at)).chain([text.len()]).collect();
    breaks.sort_unstable();
    let (mut lines, mut start, mut last) = (Vec::new(), 0, 0);
    for at in breaks {
        if at - start > width && last > start {
            lines.push(text[start..last].trim().to_owned());
            start = last;
        }
        last = at;
    }
    lines.extend((start < text.len()).then(|| text[start..].trim().to_owned()));
    lines
}
