//! Builds the templates of XTA files, and the labels that XML files have too.

use tockwise_ir::{Diagnostic, Urgency};
use tockwise_query::ast::{Binder, Name};
use tockwise_query::syntax::{Parsed, child, children};

use super::{Builder, Pair, Rule, has, only};
use crate::ast::{Conjunction, Edge, Location, Synchronisation, Template, unknown_location};

impl Builder<'_> {
    pub(super) fn template(&mut self, pair: &Pair) -> Parsed<Template> {
        self.syntax.old |= !has(pair, Rule::parameter_list);
        let mut template = Template {
            name: self.first_name(pair),
            parameters: self.parameters_of(pair)?,
            locals: self
                .all(pair, Rule::local_declaration, |this, local| this.local(&only(local)))?,
            locations: self.all(pair, Rule::location, Self::location)?,
            branchpoints: self.listed(pair, Rule::branchpoints),
            initial: self.listed(pair, Rule::initial).pop(),
            edges: Vec::new(),
        };
        for (rule, urgency) in
            [(Rule::urgent, Urgency::Urgent), (Rule::committed, Urgency::Committed)]
        {
            for name in self.listed(pair, rule) {
                let marked = mark(&mut template.locations, &name, urgency);
                self.syntax.recover(marked);
            }
        }
        for edge in children(pair, Rule::edge) {
            let edge = self.edge(&edge, template.edges.last())?;
            template.edges.push(edge);
        }
        Ok(template)
    }

    /// The names in all the lists of one kind.
    fn listed(&self, template: &Pair, rule: Rule) -> Vec<Name> {
        children(template, rule).flat_map(|list| self.names(&list)).collect()
    }

    fn location(&mut self, pair: &Pair) -> Parsed<Location> {
        let name = self.first_name(pair);
        Ok(Location {
            key: name.clone(),
            name: Some(name),
            invariant: self.maybe(pair, Rule::expressions, Self::conjunction)?,
            urgency: Urgency::Normal,
        })
    }

    fn edge(&mut self, pair: &Pair, previous: Option<&Edge>) -> Parsed<Edge> {
        let mut ends = self.names(pair);
        let target = ends.remove(ends.len() - 1);
        let span = self.span(&only(pair)).through(target.span);
        let source = ends.pop().or_else(|| Some(previous?.source.clone()));
        let guard = self.maybe(pair, Rule::guard, |this, guard| {
            this.conjunction(&child(guard, Rule::expressions))
        });
        Ok(Edge {
            source: source
                .ok_or_else(|| Diagnostic::error(span, "the first edge needs a source location"))?,
            target,
            selects: self.maybe(pair, Rule::selects, Self::selects)?.unwrap_or_default(),
            guard: guard?,
            sync: self.maybe(pair, Rule::synchronisation, Self::synchronisation)?,
            update: self.maybe(pair, Rule::update, Self::list)?.unwrap_or_default(),
            span,
        })
    }

    pub(super) fn selects(&mut self, pair: &Pair) -> Parsed<Vec<Binder>> {
        self.syntax.modern = true;
        self.all(pair, Rule::binder, Self::binder)
    }

    pub(super) fn conjunction(&mut self, pair: &Pair) -> Parsed<Conjunction> {
        let parts = self.expressions(pair)?;
        self.syntax.old |= parts.len() > 1;
        Ok(Conjunction { parts, source: self.text.clone() })
    }

    pub(super) fn synchronisation(&mut self, pair: &Pair) -> Parsed<Synchronisation> {
        let channel = self.expression(&only(pair))?;
        let direction = children(pair, Rule::sync_direction).next();
        let direction = direction.ok_or_else(|| {
            Diagnostic::error(channel.span, "a synchronisation needs `!` or `?` after its channel")
        })?;
        Ok(Synchronisation { channel, sends: direction.as_str() == "!", source: self.text.clone() })
    }
}

fn mark(locations: &mut [Location], name: &Name, urgency: Urgency) -> Parsed<()> {
    match locations.iter_mut().find(|location| location.key.text == name.text) {
        Some(location) => location.urgency = urgency,
        None => return Err(unknown_location(name, locations)),
    }
    Ok(())
}
