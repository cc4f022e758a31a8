//! Builds a network from declarations.

use std::collections::{BTreeMap, HashMap, HashSet};

use tockwise_ir::{
    Attendance, Diagnostic, Edge, Event, EventId, Expr, Id, Interaction, LocationId, Network,
    Participant, Process, ProcessId, Sync, Test,
};
use tockwise_query::{Model, Scope, did_you_mean};

use crate::MOST_ERRORS;
use crate::attributes::values;
use crate::declaration::Declaration;
use crate::syntax::{Node, Rule, Text};
use crate::variables::Variables;

/// The names of one kind, numbered as they are declared.
#[derive(Default)]
struct Names<'a, I>(HashMap<&'a str, I>);

impl<'a, I: Id> Names<'a, I> {
    fn declare(&mut self, kind: &str, name: Text<'a>) -> Result<I, Diagnostic> {
        if self.0.contains_key(name.source) {
            return Err(name.error(format!("the {kind} `{}` is declared already", name.source)));
        }
        let id = I::new(self.0.len());
        self.0.insert(name.source, id);
        Ok(id)
    }

    fn find(&self, kind: &str, name: Text) -> Result<I, Diagnostic> {
        self.0.get(name.source).copied().ok_or_else(|| {
            name.error(format!("there is no {kind} `{}`", name.source))
                .with_help(did_you_mean(name.source, self.0.keys().copied()))
        })
    }
}

#[derive(Default)]
pub(crate) struct Builder<'a> {
    pub variables: Variables<'a>,
    /// For each label, the tests for the locations that carry it.
    pub labels: BTreeMap<&'a str, Vec<Expr>>,
    pub unknown_keys: HashSet<(Rule, &'a str)>,
    pub warnings: Vec<Diagnostic>,
    pub errors: Vec<Diagnostic>,
    processes: Names<'a, ProcessId>,
    events: Names<'a, EventId>,
    locations: Vec<Names<'a, LocationId>>,
    /// The events that are synchronous in a process, and whether weakly so anywhere.
    synchronous: HashMap<(ProcessId, EventId), bool>,
}

/// The model, which is whole only if there are no errors, and the errors.
pub(crate) fn build(mut declarations: Vec<Declaration>) -> (Model, Vec<Diagnostic>) {
    // An edge needs to know all of the syncs, which may follow it.
    declarations.sort_by_key(|declaration| match declaration.head.rule() {
        Rule::location | Rule::sync => 1,
        Rule::edge => 2,
        _ => 0,
    });
    let mut builder = Builder::default();
    for declaration in &declarations {
        builder.warn_of_ignored(declaration);
        if let Err(error) = builder.declare(declaration) {
            builder.errors.push(error);
        }
        if builder.errors.len() >= MOST_ERRORS {
            return builder.finish();
        }
    }
    builder.check_starts();
    builder.finish()
}

impl<'a> Builder<'a> {
    fn network(&mut self) -> &mut Network {
        &mut self.variables.network
    }

    fn declare(&mut self, declaration: &Declaration<'a>) -> Result<(), Diagnostic> {
        let head = &declaration.head;
        match head.rule() {
            Rule::process => self.declare_process(head.parts().required().text()),
            Rule::event => self.declare_event(head.parts().required().text()),
            Rule::clock => self.variables.declare_clock(head),
            Rule::int => self.variables.declare_integer(head),
            Rule::location => self.declare_location(declaration),
            Rule::edge => self.declare_edge(declaration),
            Rule::sync => self.declare_sync(head),
            _ => Ok(()),
        }
    }

    fn declare_process(&mut self, name: Text<'a>) -> Result<(), Diagnostic> {
        self.processes.declare("process", name)?;
        self.locations.push(Names::default());
        self.network().processes.push(Process {
            must_leave: Vec::new(),
            name: name.source.to_owned(),
            locations: Vec::new(),
            initial: Vec::new(),
            edges: Vec::new(),
            priority: 0,
            span: name.span(),
        });
        Ok(())
    }

    fn declare_event(&mut self, name: Text<'a>) -> Result<(), Diagnostic> {
        self.events.declare("event", name)?;
        self.network().events.push(Event { name: name.source.to_owned() });
        Ok(())
    }

    fn declare_location(&mut self, declaration: &Declaration<'a>) -> Result<(), Diagnostic> {
        let (mut parts, attributes) = (declaration.head.parts(), &declaration.attributes);
        let [owner, name] = [(); 2].map(|()| parts.required().text());
        let process = self.processes.find("process", owner)?;
        let id = self.locations[process.index()].declare("location", name)?;
        let location = self.location(owner, name, attributes);
        self.add_labels(attributes, &Expr::At(process, id));
        let process = &mut self.network().processes[process];
        process.locations.push(location);
        process.initial.extend(values(attributes, "initial").next().map(|_| id));
        Ok(())
    }

    fn declare_sync(&mut self, head: &Node<'a>) -> Result<(), Diagnostic> {
        let (mut participants, mut seen) = (Vec::new(), HashSet::new());
        for participant in head.parts() {
            let mut parts = participant.parts();
            let name = parts.required().text();
            let process = self.processes.find("process", name)?;
            let event = self.events.find("event", parts.required().text())?;
            if !seen.insert(process) {
                return Err(name.error(format!("`{}` takes part in this sync twice", name.source)));
            }
            let weak = parts.next().is_some();
            *self.synchronous.entry((process, event)).or_default() |= weak;
            let attendance = if weak { Attendance::IfPresent } else { Attendance::Required };
            participants.push(Participant { process, event, attendance });
        }
        let span = head.text().span();
        self.network().interactions.push(Interaction { participants, span });
        Ok(())
    }

    fn declare_edge(&mut self, declaration: &Declaration<'a>) -> Result<(), Diagnostic> {
        let mut parts = declaration.head.parts();
        let [owner, source, target, label] = [(); 4].map(|()| parts.required().text());
        let process = self.processes.find("process", owner)?;
        let location = |name| {
            let found = self.locations[process.index()].find("location", name);
            found.map_err(|error| error.within(format!("in the process `{}`", owner.source)))
        };
        let (from, to) = (location(source)?, location(target)?);
        let event = self.events.find("event", label)?;
        let weak = self.synchronous.get(&(process, event)).copied();
        let mut edge = Edge {
            sync: weak.map_or(Sync::Internal, |_| Sync::Event(event)),
            note: weak.is_none().then(|| label.source.to_owned()),
            ..Edge::new(from, to, declaration.head.text().span())
        };
        let title = || format!("{}: {} -> {}", owner.source, source.source, target.source);
        self.fill_edge(&mut edge, &declaration.attributes, title);
        if weak == Some(true) {
            self.warn_of_weak_guard(&edge);
        }
        self.network().processes[process].edges.push(edge);
        Ok(())
    }

    fn warn_of_weak_guard(&mut self, edge: &Edge) {
        let may_fail = |test: &Test| !matches!(test, Test::Data(Expr::Const(value)) if *value != 0);
        if let Some(conjunct) = edge.guard.iter().find(|conjunct| may_fail(&conjunct.test)) {
            let message = "a weak participant must join while it has this edge, so a false guard blocks the whole sync";
            let help = "add an edge with the same event for when the guard is false";
            self.warnings
                .push(Diagnostic::warning(conjunct.span, message).with_help(help.to_owned()));
        }
    }

    fn check_starts(&mut self) {
        let processes = &self.variables.network.processes;
        if processes.is_empty() {
            self.errors.push(Diagnostic::error(None, "the model declares no process"));
        }
        let lost = processes.iter().filter(|process| process.initial.is_empty());
        self.errors.extend(lost.take(MOST_ERRORS).map(|process| {
            let message = format!("the process `{}` has no initial location", process.name);
            Diagnostic::error(process.span, message)
                .with_help("add `{initial:}` to one of its locations".to_owned())
        }));
    }

    fn finish(self) -> (Model, Vec<Diagnostic>) {
        let mut scope = Scope::default();
        if self.errors.is_empty() {
            for (id, process) in self.variables.network.processes() {
                scope.add_process(id, process);
            }
            self.variables.export(&mut scope, |name| self.labels.contains_key(name));
            for (label, places) in self.labels {
                scope.add_proposition(label, Expr::Or(places));
            }
        }
        let model = Model {
            network: self.variables.network,
            scope,
            queries: Vec::new(),
            diagnostics: self.warnings,
            frontend: None,
        };
        (model, self.errors)
    }
}
