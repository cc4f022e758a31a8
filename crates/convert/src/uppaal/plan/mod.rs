//! What is declared where, and under which name.
//!
//! A name is kept unless UPPAAL reserves it, or it would hide something that its scope uses.

mod groups;
mod leaves;
mod objects;
mod shape;
mod symbols;
mod usage;
mod words;

use std::collections::HashSet;

use tockwise_ir::{Id, Network, ProcessId, Query, Sources, Span};
use tockwise_passes::footprint::Footprints;
use tockwise_query::Symbol;

pub use groups::Group;
use objects::Owners;
pub use objects::{Object, ObjectId, Objects, Role};
pub use shape::{Part, Shape, Step, Table};
pub use symbols::{Constant, Symbols};
pub use usage::{Home, Mentions, Usage};
pub use words::{Words, words};

use super::adapt::Adapted;
use crate::{Refusable, Source};

pub struct Plan<'a> {
    pub network: &'a Network,
    pub sources: &'a Sources,
    /// The declarations of the variables that lack the initial value which their range calls for.
    pub unset: HashSet<Span>,
    pub footprints: Footprints<'a>,
    pub symbols: Symbols<'a>,
    pub objects: Objects,
    pub usage: Usage,
    /// Each with the name of its template.
    pub groups: Vec<(Group, String)>,
    /// A function chooses the names of its own locals.
    pub object_names: Vec<String>,
    pub function_names: Vec<String>,
    pub global: Space,
    /// By process.
    pub local: Vec<Space>,
    /// The types that the model has named: the original name, the new one, and the shape.
    pub types: Vec<(&'a str, String, Shape)>,
    /// Every name of the model that is not global.
    pub inner_names: HashSet<String>,
}

/// The global scope, or that of a process.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub constants: Vec<Constant>,
    pub objects: Vec<ObjectId>,
    pub functions: Vec<usize>,
    pub locations: Vec<String>,
    pub names: HashSet<String>,
}

impl<'a> Plan<'a> {
    pub fn new(
        source: &Source<'a>,
        adapted: &'a Adapted,
        queries: &[&Query],
    ) -> Refusable<(Self, Words)> {
        let network = &adapted.network;
        let (symbols, owners) = (Symbols::new(network, source.scope), Owners::new(network));
        let mut objects = Objects::new(network, &symbols, &owners);
        let is_kept = |function: usize| {
            adapted.is_native
                && symbols.signatures[function].is_some_and(|it| it.effects.is_supported())
        };
        let usage = Usage::new(network, queries, &mut objects, &owners, is_kept)?;
        let space = |entries| Space { constants: symbols::constants(entries), ..Space::default() };
        let mut plan = Self {
            network,
            sources: source.sources,
            unset: source.flaws.iter().filter_map(|flaw| flaw.span).collect(),
            footprints: Footprints::new(network),
            groups: groups::groups(network).into_iter().map(|it| (it, String::new())).collect(),
            object_names: objects.all.iter().map(|it| it.name.clone()).collect(),
            function_names: network
                .functions
                .iter()
                .map(|it| owners.split(&it.name).1.to_owned())
                .collect(),
            global: space(&symbols.global),
            local: symbols.local.iter().map(space).collect(),
            types: Vec::new(),
            inner_names: HashSet::new(),
            symbols,
            objects,
            usage,
        };
        plan.fill_spaces();
        // A query on an UPPAAL model is no worse off with the names that it had.
        let questions = source.questions.iter().filter(|_| !adapted.is_native);
        let asked = questions.flat_map(|question| words(question.text)).collect();
        let mut words = Words::new(plan.wishes(), &asked);
        plan.name_globals(&mut words);
        for group in 0..plan.groups.len() {
            plan.name_locals(group, &mut words);
        }
        plan.name_types(&mut words);
        Ok((plan, words))
    }

    pub fn space(&self, owner: Option<ProcessId>) -> &Space {
        owner.map_or(&self.global, |owner| &self.local[owner.index()])
    }

    fn space_at(&mut self, home: Home) -> Option<&mut Space> {
        match home {
            Home::Global => Some(&mut self.global),
            Home::Process(id) => Some(&mut self.local[id.index()]),
            Home::Frame | Home::Nowhere => None,
        }
    }

    /// Puts everything in its scope, under the name that it would like.
    fn fill_spaces(&mut self) {
        for (id, object) in self.objects.all.iter().enumerate() {
            if let (Home::Global, Some(owner)) = (self.usage.object_homes[id], object.owner) {
                self.object_names[id] =
                    format!("{}.{}", self.network.processes[owner].name, object.name);
            }
            object.shape.any(&mut |shape| {
                if let Shape::Record(fields) = shape {
                    self.inner_names.extend(fields.iter().map(|(name, _)| name.clone()));
                }
                false
            });
            if self.usage.object_homes[id] == Home::Frame {
                self.inner_names.insert(object.name.clone());
            }
        }
        for id in 0..self.objects.all.len() {
            self.space_at(self.usage.object_homes[id])
                .into_iter()
                .for_each(|it| it.objects.push(id));
        }
        for id in 0..self.network.functions.len() {
            self.space_at(self.usage.function_homes[id])
                .into_iter()
                .for_each(|it| it.functions.push(id));
        }
        for (space, process) in self.local.iter_mut().zip(&self.network.processes) {
            space.locations = process.locations.iter().map(|it| it.name.clone()).collect();
        }
        let local: Vec<_> =
            self.local.iter().flat_map(|space| self.names_in(space)).map(str::to_owned).collect();
        self.inner_names.extend(local);
    }

    fn names_in<'s>(&'s self, space: &'s Space) -> impl Iterator<Item = &'s str> {
        (space.locations.iter())
            .chain(space.constants.iter().map(|it| &it.name))
            .chain(space.objects.iter().map(|&id| &self.object_names[id]))
            .chain(space.functions.iter().map(|&id| &self.function_names[id]))
            .map(String::as_str)
    }

    /// All names of the model.
    pub fn wishes(&self) -> impl Iterator<Item = &str> {
        let types = self.symbols.all().filter(|it| matches!(it.2, Symbol::Type(_))).map(|it| it.1);
        (self.inner_names.iter().map(String::as_str))
            .chain(self.names_in(&self.global))
            .chain(self.groups.iter().map(|(group, _)| group.stem.as_str()))
            .chain(types)
    }

    /// What the edges, locations and functions of a process mention.
    fn mentions_of(&self, process: usize) -> impl Iterator<Item = &Mentions> {
        let functions =
            self.local[process].functions.iter().map(|&id| &self.usage.of_functions[id]);
        functions.chain([&self.usage.of_processes[process]])
    }

    fn name_globals(&mut self, words: &mut Words) {
        // No query names a channel, so that is what gives way to a name within a process.
        let mut hidden = HashSet::new();
        for (process, space) in self.local.iter().enumerate() {
            let own: HashSet<_> = self.names_in(space).collect();
            let used = self.mentions_of(process).flat_map(|mentions| &mentions.objects);
            let channels = used.filter(|&&id| {
                self.usage.object_homes[id] == Home::Global
                    && self.objects.all[id].shape.size(Table::Channels) > 0
            });
            hidden.extend(
                channels
                    .map(|&id| &self.object_names[id])
                    .filter(|it| own.contains(it.as_str()))
                    .cloned(),
            );
        }
        let mut space = std::mem::take(&mut self.global);
        for (group, name) in &mut self.groups {
            *name = words.declare(&group.stem, &mut space.names, |_| false);
        }
        self.name_space(&mut space, words, |name| hidden.contains(name));
        self.global = space;
    }

    fn name_locals(&mut self, group: usize, words: &mut Words) {
        let members: Vec<_> = self.groups[group].0.ids().collect();
        let mentions = members.iter().flat_map(|&process| self.mentions_of(process));
        let used: HashSet<_> =
            mentions.flat_map(|it| self.names_of(it, |home| home == Home::Global)).collect();
        for process in members {
            let mut space = std::mem::take(&mut self.local[process]);
            self.name_space(&mut space, words, |name| used.contains(name));
            self.local[process] = space;
        }
    }

    fn name_space(
        &mut self,
        space: &mut Space,
        words: &mut Words,
        is_blocked: impl Fn(&str) -> bool,
    ) {
        let mut rename =
            |name: &mut String| *name = words.declare(name, &mut space.names, &is_blocked);
        space.locations.iter_mut().for_each(&mut rename);
        space.objects.iter().for_each(|&id| rename(&mut self.object_names[id]));
        space.constants.iter_mut().for_each(|constant| rename(&mut constant.name));
        space.functions.iter().for_each(|&id| rename(&mut self.function_names[id]));
    }

    /// All types become global. UPPAAL's lexer takes the name of a type for one wherever it stands.
    fn name_types(&mut self, words: &mut Words) {
        for (owner, original, symbol) in self.symbols.all() {
            if let Symbol::Type(declared) = symbol
                && let Some(shape) = Shape::of_type(&declared.ty)
                && shape.size(Table::Channels) == 0
                && (owner.is_none()
                    || matches!(shape, Shape::Record(_))
                        && self.types.iter().all(|it| it.2 != shape))
            {
                let is_blocked = |name: &str| self.inner_names.contains(name);
                let name = words.declare(original, &mut self.global.names, is_blocked);
                self.types.push((original, name, shape));
            }
        }
    }

    /// The names of what is mentioned, as far as its home is one that `counts`.
    pub fn names_of(&self, mentions: &Mentions, counts: impl Fn(Home) -> bool) -> Vec<String> {
        let objects = mentions.objects.iter().filter(|&&id| counts(self.usage.object_homes[id]));
        let functions = mentions.functions.iter().map(|id| id.index());
        let functions = functions.filter(|&id| counts(self.usage.function_homes[id]));
        let names = objects.map(|&id| &self.object_names[id]);
        names.chain(functions.map(|id| &self.function_names[id])).cloned().collect()
    }
}
