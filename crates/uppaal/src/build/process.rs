//! One process, from a template whose parameters have been bound.

use tockwise_ir::{Edge, Location, Process, Sync};
use tockwise_query::lower::{Constraints, Lowered, Lowerer, Role, all};

use super::edge::{self, EDGE_COST};
use super::graph::{Graph, Node};
use super::variable::Owner;
use crate::ast::{self, Template};
use crate::context;

/// The process, under the name and place of its template and without a priority.
pub fn build(
    lower: &mut Lowerer,
    owner: &Owner,
    template: &Template,
    graph: &Graph,
) -> Lowered<Process> {
    let name = &template.name;
    template.locals.iter().for_each(|local| owner.declare(lower, local));
    let mut seen = foldhash::HashSet::default();
    let locations = all(template.locations.iter().zip(&graph.names).map(|(written, title)| {
        if let Some(given) = &written.name
            && (lower.declares(title) || !seen.insert(title))
        {
            return lower.error(given.span, format!("`{title}` is already declared"));
        }
        lower.within(
            || context::invariant(&name.text, title),
            |lower| location(lower, written, title),
        )
    }));
    let expanded = all(template.edges.iter().map(|written| edge::expand(lower, template, written)));
    let initial = match graph.initial {
        Some(initial) => vec![initial],
        None => {
            return lower.bad_value(name.span, format!("`{}` has no initial location", name.text));
        }
    };
    let edges = connect(lower, template, graph, expanded?)?;
    Ok(Process {
        must_leave: Vec::new(),
        name: name.text.clone(),
        locations: locations?,
        initial,
        edges,
        priority: 0,
        span: name.span,
    })
}

fn location(lower: &mut Lowerer, written: &ast::Location, name: &str) -> Lowered<Location> {
    let span = written.name.as_ref().unwrap_or(&written.key).span;
    lower.spend(EDGE_COST, span)?;
    let Constraints { conjuncts, rates } = match &written.invariant {
        Some(invariant) => {
            lower.constraints(&invariant.parts, &invariant.source, Role::Invariant)?
        }
        None => Constraints::default(),
    };
    Ok(Location {
        assertion: None,
        name: name.to_owned(),
        invariant: conjuncts,
        rates,
        urgency: written.urgency,
        span,
    })
}

/// Gives the edges their ends, joining each one into a branchpoint with each one out of it.
fn connect(
    lower: &mut Lowerer,
    template: &Template,
    graph: &Graph,
    expanded: Vec<Vec<Edge>>,
) -> Lowered<Vec<Edge>> {
    let mut branches = vec![Vec::new(); template.branchpoints.len()];
    let mut stems = Vec::new();
    for ((edges, &ends), written) in expanded.into_iter().zip(&graph.ends).zip(&template.edges) {
        match ends {
            [Node::Location(source), target] => {
                stems.extend(edges.into_iter().map(|edge| (Edge { source, ..edge }, target)))
            }
            [Node::Branchpoint(point), Node::Location(target)] => {
                branches[point].extend(edges.into_iter().map(|edge| Edge { target, ..edge }))
            }
            _ => lower.refuse(written.span, "an edge between two branchpoints"),
        }
    }
    let mut edges = Vec::new();
    for (stem, target) in stems {
        match target {
            Node::Location(target) => edges.push(Edge { target, ..stem }),
            Node::Branchpoint(point) => {
                for branch in &branches[point] {
                    edges.push(join(lower, &stem, branch)?);
                }
            }
        }
    }
    Ok(edges)
}

fn join(lower: &mut Lowerer, stem: &Edge, branch: &Edge) -> Lowered<Edge> {
    lower.spend(
        EDGE_COST * (1 + stem.guard.len() + stem.update.len() + branch.update.len()) as u64,
        branch.span,
    )?;
    if let Some(conjunct) = branch.guard.first() {
        lower.refuse(conjunct.span, "a guard on an edge out of a branchpoint");
    }
    let sync = match (&stem.sync, &branch.sync) {
        (sync, Sync::Internal) => sync,
        (Sync::Internal, sync @ (Sync::Send(channel) | Sync::Receive(channel))) => {
            if channel.as_fixed().is_none() && !stem.update.is_empty() {
                lower.refuse(
                    branch.span,
                    "an update before a branchpoint with a variable channel after it",
                );
            }
            sync
        }
        (sync, _) => {
            lower.refuse(branch.span, "synchronising both before and after a branchpoint");
            sync
        }
    };
    let notes: Vec<&str> = stem.note.iter().chain(&branch.note).map(String::as_str).collect();
    let edge = Edge {
        guard: stem.guard.clone(),
        sync: sync.clone(),
        update: [&stem.update[..], &branch.update].concat(),
        note: (!notes.is_empty()).then(|| notes.join(", ")),
        ..Edge::new(stem.source, branch.target, branch.span)
    };
    edge::check_urgency(lower, &edge);
    Ok(edge)
}
