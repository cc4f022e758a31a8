//! The states found so far, and how a new one is filed among them.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Search;
use crate::Halt;
use crate::algebra::{Algebra, Bound, Polyhedron};
use crate::sites::{Site, Step};
use crate::zone::Zone;

/// A node and one of its steps.
pub(super) type Origin = (usize, Rc<Step>);

/// Steps that lead from a discrete state back to it.
pub(super) type Loop = Rc<[Rc<Step>]>;

/// A symbolic state. If its zone is tight, then for each of its values each valuation can do no more
/// than one that is reachable.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) site: Rc<Site>,
    pub(super) values: Polyhedron,
    pub(super) zone: Rc<Zone>,
    pub(super) origin: Option<Origin>,
    pub(super) links: Vec<Link>,
    pub(super) waiting: bool,
}

impl Node {
    fn covers(&self, algebra: &mut Algebra, other: &Self) -> Result<bool, Halt> {
        algebra.meter.charge(1)?;
        Ok(algebra.includes(self.values, other.values)?
            && self.site.frame.simulates(algebra, other.values, &self.zone, &other.zone)?)
    }
}

/// How a successor relates to a node, for some values that both have.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub(super) target: usize,
    pub(super) values: Polyhedron,
    /// With none, the successor is the source itself, which a later node has taken over from.
    pub(super) step: Option<Rc<Step>>,
    /// Steps that may be repeated after it, any number of times.
    pub(super) repeated: Option<Loop>,
    /// The target can do all that the successor can. Every run follows such links.
    pub(super) covering: bool,
    /// The successor can do all that the target can. A run follows every path of such links.
    pub(super) real: bool,
}

/// The nodes of one discrete state.
#[derive(Clone, Debug, Default)]
pub(super) struct Shelf {
    pub(super) all: Vec<usize>,
    /// Those that no later one covers.
    pub(super) maximal: Vec<usize>,
    /// Whether a node stands only for successors that can do just the same.
    pub(super) exacting: bool,
    /// How often acceleration has come to nothing here.
    pub(super) disappointments: u32,
    /// The latest widened node, with the half-spaces that hold of all that it stands for.
    pub(super) summary: Option<(usize, Vec<Bound>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// By the number of the site.
    pub(super) shelves: Vec<Shelf>,
    pub(super) queue: VecDeque<usize>,
    /// Roughly the memory that it holds.
    pub(super) bytes: usize,
}

impl Search<'_, '_> {
    pub(super) fn shelf(&mut self, site: &Site) -> &mut Shelf {
        if self.graph.shelves.len() <= site.number {
            let empty =
                Shelf { exacting: !self.settings.techniques.subsumption, ..Shelf::default() };
            self.graph.shelves.resize(site.number + 1, empty);
        }
        &mut self.graph.shelves[site.number]
    }

    /// Files a successor of `origin`, or an initial state.
    pub(super) fn arrive(
        &mut self,
        site: &Rc<Site>,
        values: Polyhedron,
        zone: Zone,
        origin: Option<&Origin>,
    ) -> Result<(), Halt> {
        if !self.ledger.cares_for(self.algebra, values)? {
            return Ok(());
        }
        let node = Node {
            site: Rc::clone(site),
            values,
            zone: Rc::new(zone),
            origin: origin.cloned(),
            links: Vec::new(),
            waiting: true,
        };
        let target = match self.find_cover(&node)? {
            Some(known) => known,
            None if self.vocabulary.is_some() => self.widen(&node)?,
            None if self.accelerate(&node)? => return Ok(()),
            None => self.store(node.clone())?,
        };
        if let Some((source, step)) = origin {
            let link = self.link_to(target, &node, Some(step))?;
            self.add_link(*source, link);
        }
        Ok(())
    }

    /// The link to a node that covers `successor`.
    pub(super) fn link_to(
        &mut self,
        target: usize,
        successor: &Node,
        step: Option<&Rc<Step>>,
    ) -> Result<Link, Halt> {
        let (Node { site, values, zone, .. }, known) = (successor, &self.graph.nodes[target].zone);
        let real = self.seeks_cycles()
            && self.vocabulary.is_none()
            && site.frame.simulates(self.algebra, *values, zone, known)?;
        Ok(Link {
            target,
            values: *values,
            step: step.cloned(),
            repeated: None,
            covering: true,
            real,
        })
    }

    pub(super) fn add_link(&mut self, source: usize, link: Link) {
        if self.seeks_cycles() {
            self.graph.bytes += size_of::<Link>();
            self.graph.nodes[source].links.push(link);
        }
    }

    /// A node that may stand for `new`.
    pub(super) fn find_cover(&mut self, new: &Node) -> Result<Option<usize>, Halt> {
        let exacting = self.shelf(&new.site).exacting && self.vocabulary.is_none();
        let Self { algebra, graph, .. } = self;
        let (shelf, frame) = (&graph.shelves[new.site.number], &new.site.frame);
        for &known in if exacting { &shelf.all } else { &shelf.maximal }.iter().rev() {
            let node = &graph.nodes[known];
            if node.covers(algebra, new)?
                && (!exacting || frame.simulates(algebra, new.values, &new.zone, &node.zone)?)
            {
                return Ok(Some(known));
            }
        }
        Ok(None)
    }

    /// Adds a node that covers `new`, and lets it take over from those that it covers.
    pub(super) fn store(&mut self, mut new: Node) -> Result<usize, Halt> {
        let (number, site) = (self.graph.nodes.len(), Rc::clone(&new.site));
        self.look_for_goals(&new)?;
        let mut maximal = std::mem::take(&mut self.shelf(&site).maximal);
        self.merge(&mut new, &maximal)?;
        self.graph.bytes += 2 * size_of::<Node>() + size_of_val(&*new.zone.bounds);
        self.graph.nodes.push(new.clone());
        self.graph.queue.push_back(number);
        for position in (0..maximal.len()).rev() {
            if new.covers(self.algebra, &self.graph.nodes[maximal[position]])? {
                self.take_over(number, maximal.remove(position))?;
            }
        }
        maximal.push(number);
        let shelf = self.shelf(&site);
        shelf.maximal = maximal;
        shelf.all.push(number);
        Ok(number)
    }

    /// Adds to the values of `new` those of nodes with the same zone, as long as they stay convex.
    /// That undoes a split into cases once the clocks that caused it are gone.
    fn merge(&mut self, new: &mut Node, others: &[usize]) -> Result<(), Halt> {
        for &other in others.iter().rev() {
            let other = &self.graph.nodes[other];
            if other.zone == new.zone && new.zone.tight {
                new.values = self.algebra.join(other.values, new.values)?.unwrap_or(new.values);
            }
        }
        Ok(())
    }

    /// Spares the node `old` its exploration, if that is still to come.
    fn take_over(&mut self, heir: usize, old: usize) -> Result<(), Halt> {
        let node = &mut self.graph.nodes[old];
        if node.waiting && !self.graph.shelves[node.site.number].exacting {
            node.waiting = false;
            let node = node.clone();
            let link = self.link_to(heir, &node, None)?;
            self.add_link(old, link);
        }
        Ok(())
    }
}
