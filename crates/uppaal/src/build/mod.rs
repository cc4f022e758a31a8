//! From a document to a network.
//!
//! Global declarations are lowered in order. Templates are only noted, and are lowered once for
//! each process when the system line is reached.

mod definitions;
mod edge;
mod function;
mod graph;
mod initialiser;
mod instance;
mod priority;
mod process;
mod statement;
mod variable;

use tockwise_ir::{Diagnostic, Expr, Network, Severity};
use tockwise_query::ast::Expression;
use tockwise_query::lower::{Lowered, Lowerer, all};
use tockwise_query::syntax::Binding;
use tockwise_query::{Definition, Model, Scope, Symbol};

use crate::ast::{Declaration, Document};
use definitions::Overrides;
use instance::Blueprint;
use priority::Priorities;
use variable::Owner;

/// How a document is to be understood.
pub struct Settings<'a> {
    pub definitions: &'a [Definition],
    pub binding: Binding,
    /// Whether a variable given to a template is shared even without `&`, as in 3.x.
    pub implicit_references: bool,
}

/// `diagnostics` are those from reading the document.
pub fn model(
    document: &Document,
    settings: &Settings,
    mut diagnostics: Vec<Diagnostic>,
) -> Result<Model, Vec<Diagnostic>> {
    let (mut network, mut scope) = (Network::default(), Scope::default());
    scope.binding = settings.binding;
    let mut lower = Lowerer::new(&mut network, &mut scope);
    let mut builder = Builder {
        overrides: Overrides::new(settings.definitions),
        implicit_references: settings.implicit_references,
        blueprints: Vec::new(),
        priorities: None,
    };
    builder.document(&mut lower, document);
    diagnostics.append(&mut lower.finish());
    // A declaration that failed may have been the one that a definition names.
    if !has_errors(&diagnostics) {
        diagnostics.extend(builder.overrides.unmatched());
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
    if has_errors(&diagnostics) {
        return Err(diagnostics);
    }
    let queries = document.queries.iter().filter(|query| !query.text.is_empty()).cloned().collect();
    Ok(Model { network, scope, queries, diagnostics, frontend: None })
}

fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

struct Builder<'a> {
    overrides: Overrides<'a>,
    implicit_references: bool,
    /// What each [`Symbol::Template`] stands for.
    blueprints: Vec<Blueprint<'a>>,
    priorities: Option<Priorities>,
}

impl<'a> Builder<'a> {
    fn document(&mut self, lower: &mut Lowerer, document: &'a Document) {
        for declaration in &document.declarations {
            self.declaration(lower, declaration);
        }
        let Some(system) = &document.system else {
            let help = "list the processes at the end, as in `system P, Q;`".to_owned();
            lower.report(
                Diagnostic::error(document.end, "the model has no system line").with_help(help),
            );
            return;
        };
        self.system(lower, system);
        if let Some(priorities) = &self.priorities {
            priorities.apply(lower.network);
        }
        let progress = all(system.progress.iter().map(|measure| progress(lower, measure)));
        lower.network.progress = progress.unwrap_or_default();
    }

    fn declaration(&mut self, lower: &mut Lowerer, declaration: &'a Declaration) {
        match declaration {
            Declaration::Local(local) => Owner::model(&self.overrides).declare(lower, local),
            Declaration::Template(template) => self.note_template(lower, template),
            Declaration::Instance(instance) => self.note_instance(lower, instance),
            Declaration::ChannelPriority(levels, span) => {
                if self.priorities.replace(Priorities::new(lower, levels)).is_some() {
                    lower.refuse(*span, "a second `chan priority`");
                }
            }
            Declaration::Hook(name, updates) => {
                if statement::effects(lower, updates).is_ok_and(|statements| !statements.is_empty())
                {
                    lower.refuse(name.span, format_args!("`{}`", name.text));
                }
            }
            Declaration::Foreign(names, what) => {
                lower.refuse(names[0].span, what);
                names.iter().for_each(|name| lower.declare(name, Ok(Symbol::Opaque(what))));
            }
        }
    }
}

/// A measure, perhaps after the guard without which it counts as 0.
fn progress(lower: &mut Lowerer, parts: &[Expression]) -> Lowered<Expr> {
    let mut parts = lower
        .purely("a progress measure", |lower| all(parts.iter().map(|part| lower.integer(part))))?;
    let measure = parts.remove(parts.len() - 1);
    Ok(match parts.pop() {
        Some(guard) => Expr::Conditional(Box::new([guard, measure, Expr::Const(0)])),
        None => measure,
    })
}
