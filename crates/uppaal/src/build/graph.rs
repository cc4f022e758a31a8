//! The shape of a template, which all its processes share.

use foldhash::{HashMap, HashSet};
use tockwise_ir::{Id, LocationId};
use tockwise_query::ast::Name;
use tockwise_query::lower::{Lowered, Lowerer, all};

use crate::ast::{Template, unknown_location};
use crate::context;

pub struct Graph {
    /// One for each location, all different.
    pub names: Vec<String>,
    pub initial: Option<LocationId>,
    /// The source and target of each edge.
    pub ends: Vec<[Node; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Node {
    Location(LocationId),
    Branchpoint(usize),
}

impl Graph {
    pub fn new(lower: &mut Lowerer, template: &Template) -> Lowered<Self> {
        lower.within(
            || context::template(&template.name.text),
            |lower| Self::resolve(lower, template),
        )
    }

    fn resolve(lower: &mut Lowerer, template: &Template) -> Lowered<Self> {
        let locations = template
            .locations
            .iter()
            .enumerate()
            .map(|(index, location)| (&location.key, Node::Location(LocationId::new(index))));
        let branchpoints = template
            .branchpoints
            .iter()
            .enumerate()
            .map(|(index, key)| (key, Node::Branchpoint(index)));
        let mut nodes = HashMap::default();
        all(locations.chain(branchpoints).map(|(key, node)| {
            match nodes.insert(key.text.as_str(), node) {
                Some(_) => lower.error(key.span, format!("`{}` is already declared", key.text)),
                None => Ok(()),
            }
        }))?;
        let find = |lower: &mut Lowerer, key: &Name| {
            nodes
                .get(key.text.as_str())
                .copied()
                .ok_or_else(|| lower.report(unknown_location(key, &template.locations)))
        };
        let initial = template.initial.as_ref().map(|key| match find(lower, key)? {
            Node::Location(location) => Ok(location),
            Node::Branchpoint(_) => {
                lower.error(key.span, "a process cannot start at a branchpoint")
            }
        });
        let ends = all(template.edges.iter().map(|edge| {
            let (source, target) = (find(lower, &edge.source), find(lower, &edge.target));
            Ok([source?, target?])
        }));
        Ok(Self { names: names(template), initial: initial.transpose()?, ends: ends? })
    }
}

fn names(template: &Template) -> Vec<String> {
    let given =
        template.locations.iter().filter_map(|location| Some(location.name.as_ref()?.text.clone()));
    let mut taken: HashSet<String> = given.collect();
    let names = template.locations.iter().map(|location| {
        let mut name = location.title();
        while location.name.is_none() && !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    });
    names.collect()
}
