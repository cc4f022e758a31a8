//! Reads phase automata and Duration Calculus, and lowers both to a
//! [network of phases](tockwise_ir::phases).
//!
//! `syntax` reads the declarations and `vocabulary` gives their expressions a meaning. A `drawn`
//! automaton and a [`Countertrace`] each become an [`Automaton`], which is one process. `queries`
//! then answers for the model, with one more automaton where a query needs it.

mod automaton;
mod countertrace;
mod declarations;
mod drawn;
pub mod limits;
mod literals;
mod ltl;
mod plain;
mod queries;
mod syntax;
mod terms;
mod vocabulary;

use std::sync::Arc;

use tockwise_ir::phases::{self, Chop, Outline};
use tockwise_ir::{Diagnostic, FileId, Network, ProcessId, Severity, Sources};
use tockwise_query::{Definition, Excerpt, Model, Scope};

pub use automaton::Automaton;
pub use countertrace::{Countertrace, Part};
pub use limits::TooLarge;
pub use vocabulary::Vocabulary;

use queries::Specification;
use syntax::{Body, Component, Role};

/// Loads the `.dc` model in `file`. Each of `assumptions` is one more condition on its parameters.
///
/// A parameter that `definitions` set is a number from then on, and no parameter of the network.
pub fn load(
    sources: &Sources,
    file: FileId,
    definitions: &[Definition],
    assumptions: &[FileId],
) -> Result<Model, Vec<Diagnostic>> {
    let mut written = syntax::file(&Excerpt::whole(sources, file)).map_err(|error| vec![error])?;
    for &text in assumptions {
        let condition = syntax::expression(&Excerpt::whole(sources, text));
        written.assumptions.push(condition.map_err(|error| vec![error])?);
    }
    let (mut network, vocabulary) = declarations::declare(&written, definitions)?;

    let mut diagnostics = Vec::new();
    let (mut premises, mut requirements) = (Vec::new(), Vec::new());
    for component in &written.components {
        let mut found = Vec::new();
        match (add(component, &vocabulary, &mut network, &mut found), component.role) {
            (Ok(process), Role::Premise) => premises.push(process),
            (Ok(process), Role::Requirement) => requirements.push(process),
            (Err(error), _) => found.push(error),
        }
        let context = format!("in `{}`", component.name.text);
        diagnostics.extend(found.into_iter().map(|diagnostic| diagnostic.within(&context)));
    }
    if written.components.is_empty() && written.observables.is_empty() {
        diagnostics
            .push(Diagnostic::error(None, "the model has no observable, formula or automaton"));
    } else if written.components.is_empty() {
        diagnostics.push(Diagnostic::warning(None, "the model has no formula and no automaton"));
    }
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(diagnostics);
    }
    let outline = outline(&written.components, &vocabulary).map_err(|error| vec![error])?;
    let specification =
        Specification { network: network.clone(), vocabulary, premises, requirements, outline };
    Ok(Model {
        network,
        scope: Scope::default(),
        queries: Vec::new(),
        diagnostics,
        frontend: Some(Arc::new(specification)),
    })
}

fn outline(components: &[Component], vocabulary: &Vocabulary) -> Result<Outline, Diagnostic> {
    let chop = |Part { state, length, .. }| Chop { state, length };
    let component = |component: &Component| {
        let forbidden = match &component.body {
            Body::Automaton(_) => None,
            Body::Formula(parts) => {
                Some(vocabulary.countertrace(parts)?.0.into_iter().map(chop).collect())
            }
        };
        let is_requirement = matches!(component.role, Role::Requirement);
        Ok(phases::Component { is_requirement, forbidden })
    };
    let components = components.iter().map(component).collect::<Result<_, Diagnostic>>()?;
    Ok(Outline { components, constants: vocabulary.constants() })
}

/// Adds the process that admits what a premise allows, or what a requirement forbids.
fn add(
    component: &Component,
    vocabulary: &Vocabulary,
    network: &mut Network,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ProcessId, Diagnostic> {
    let name = &component.name;
    let automaton = match &component.body {
        Body::Automaton(drawing) => {
            drawn::lower(drawing, name.span, vocabulary, network, warnings)?
        }
        Body::Formula(parts) => {
            let trace = vocabulary.countertrace(parts)?;
            if let Some(part) = trace.impossible_part(network) {
                let message = "no interval is like this, so the formula always holds";
                warnings.push(Diagnostic::warning(part.span, message));
            }
            match component.role {
                Role::Premise => trace.avoiding(network).map_err(|limit| limit.at(name.span))?,
                Role::Requirement => trace.matching(network),
            }
        }
    };
    Ok(automaton.add_to(network, &name.text, name.span))
}
