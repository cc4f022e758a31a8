//! The control-flow graph of a proctype, with the states that Spin's verifier has.
//!
//! A jump is no step unless it begins an option. A choice has the transitions of the first
//! statements of its options, and each state within an `unless` also has those of the escape.

mod indivisible;
mod points;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use points::{Link, Points};
use tockwise_ir::{Diagnostic, Span};

use crate::program::{Action, Condition, Marks, ProctypeId, Program, Step};

#[derive(Debug)]
pub(crate) struct Graph {
    /// Those that can be reached, and [`Self::DORMANT`] and [`Self::END`] in any case.
    pub nodes: Vec<Node>,
    pub entry: usize,
    /// The node that each label names, if it names one that can be reached.
    pub labels: Vec<(String, usize)>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub name: String,
    pub span: Span,
    pub marks: Marks,
    /// Those of escapes come first.
    pub transitions: Vec<Transition>,
    /// The `within` of every statement that a process waits for here.
    pub invariant: Vec<Condition>,
    pub in_d_step: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub step: Arc<Step>,
    pub target: usize,
    /// Whether it ends within an `atomic` or `d_step` that it has not left on the way.
    pub keeps_control: bool,
    pub in_d_step: bool,
    /// It gives way to the transitions of its node with a higher rank.
    pub rank: i32,
    /// The others that it gives way to.
    pub rivals: Range<usize>,
    /// If there are any, one of these has to be executable too.
    pub gate: Vec<Arc<Step>>,
}

impl Graph {
    pub const DORMANT: usize = 0;
    pub const END: usize = 1;

    pub fn new(program: &Program, proctype: ProctypeId) -> Result<Self, Diagnostic> {
        let points = Points::new(program, proctype)?;
        let mut walk =
            Walk { points: &points, reached: Vec::new(), numbers: vec![None; points.all.len()] };
        walk.number(Points::DORMANT);
        walk.number(Points::END);
        let entry = walk.settle(points.first, false)?.0;
        let entry = walk.number(entry);
        let mut nodes = Vec::new();
        while let Some(&point) = walk.reached.get(nodes.len()) {
            nodes.push(walk.node(point)?);
        }
        walk.spread_marks(&mut nodes)?;
        for at in 0..nodes.len() {
            separate_elses(&mut nodes, at, program.has_rendezvous());
        }
        Ok(Self { nodes, entry, labels: walk.labels()? })
    }

    /// Whether a process can come to its closing brace.
    pub fn can_end(&self) -> bool {
        let mut transitions = self.nodes.iter().flat_map(|node| &node.transitions);
        self.entry == Self::END || transitions.any(|transition| transition.target == Self::END)
    }

    /// The nodes marked `accept` or `progress` that a process can enter without letting go of control.
    pub fn hidden_marks(&self) -> impl Iterator<Item = &Node> {
        let transitions = self.nodes.iter().flat_map(|node| &node.transitions);
        let held: BTreeSet<_> =
            transitions.filter(|it| it.keeps_control).map(|it| it.target).collect();
        held.into_iter().map(|at| &self.nodes[at]).filter(|it| it.marks.accept || it.marks.progress)
    }

    pub fn has_mark(&self, mark: fn(Marks) -> bool) -> bool {
        self.nodes.iter().any(|node| mark(node.marks))
    }
}

/// No guard can say that a rival with a partner or a clock constraint is not executable. So such an
/// `else` becomes a hidden step to a node of its own, where it ranks below copies of its rivals.
fn separate_elses(nodes: &mut Vec<Node>, at: usize, rendezvous: bool) {
    for index in 0..nodes[at].transitions.len() {
        let Node { name, span, transitions, .. } = &nodes[at];
        let own = transitions[index].clone();
        let mut rivals = transitions[own.rivals.clone()].to_vec();
        let is_bounded = |it: &Transition| !nodes[it.target].invariant.is_empty();
        let is_opaque = |rival: &Transition| {
            rival.step.tests_clocks()
                || is_bounded(rival)
                || rendezvous && matches!(rival.step.action, Action::Send { .. })
        };
        let plain = rivals.iter().all(|rival| rival.rivals.is_empty());
        if !own.step.never_blocks() || is_bounded(&own) || !plain || !rivals.iter().any(is_opaque) {
            continue;
        }
        rivals.push(Transition { rank: own.rank - 1, ..own.clone() });
        rivals.iter_mut().for_each(|transition| transition.rivals = 0..0);
        let (name, span, marks) = (name.clone(), *span, Marks::default());
        nodes.push(Node {
            name,
            span,
            marks,
            transitions: rivals,
            invariant: Vec::new(),
            in_d_step: false,
        });
        let step = Arc::new(Step::new(Action::Else, "", own.step.span));
        let target = nodes.len() - 1;
        nodes[at].transitions[index] =
            Transition { step, target, keeps_control: true, rivals: 0..0, ..own };
    }
}

struct Walk<'a> {
    points: &'a Points,
    /// The point of each node.
    reached: Vec<usize>,
    /// The node of each point.
    numbers: Vec<Option<usize>>,
}

/// A step that a point offers.
struct Offer {
    step: Arc<Step>,
    source: usize,
    next: usize,
    /// The earliest offer that it gives way to; it then does so to all from there on.
    yields_from: Option<usize>,
    gate: Vec<Arc<Step>>,
}

impl Walk<'_> {
    fn number(&mut self, point: usize) -> usize {
        *self.numbers[point].get_or_insert_with(|| {
            self.reached.push(point);
            self.reached.len() - 1
        })
    }

    /// Where control comes to rest from `start`, and whether it is still `held` there.
    fn settle(&self, start: usize, mut held: bool) -> Result<(usize, bool), Diagnostic> {
        let (mut at, mut last_chance) = (start, None);
        for _ in 0..self.points.all.len() {
            let point = &self.points.all[at];
            if held && !point.region.atomic {
                // An escape can still take over at the jump that leaves an `atomic`.
                if let Some(jump) = last_chance {
                    return Ok((jump, true));
                }
                held = false;
            }
            match point.link {
                Link::Jump(_, next) => {
                    last_chance = Some(at).filter(|_| !point.region.escapes.is_empty());
                    at = next;
                }
                Link::Join(next) => at = next,
                _ => return Ok((at, held)),
            }
        }
        Err(Diagnostic::error(
            self.points.all[at].span,
            "these jumps form a loop without a statement",
        ))
    }

    /// Adds the steps that `at` offers, and the escapes around them.
    fn offers(
        &self,
        at: usize,
        d_step: Option<usize>,
        all: &mut Vec<Offer>,
        escapes: &mut Vec<usize>,
    ) {
        let point = &self.points.all[at];
        for escape in &point.region.escapes {
            if !escapes.contains(escape) {
                escapes.push(*escape);
            }
        }
        // A `d_step` takes the first of its options that can be taken.
        let d_step = d_step.or(point.region.d_step.map(|_| all.len()));
        let (step, next) = match &point.link {
            Link::Step(step, next) => (step.clone(), *next),
            Link::Jump(text, next) => {
                (Arc::new(Step::new(Action::Nothing, text, point.span)), *next)
            }
            Link::Choice(options) => {
                let shared = escapes.len();
                for &option in options {
                    let before = escapes.len();
                    self.offers(option, d_step, all, escapes);
                    // As in Spin, the escapes of a later option come first.
                    escapes[shared..].rotate_left(before - shared);
                }
                return;
            }
            Link::Block(first) | Link::Join(first) => {
                let before = all.len();
                self.offers(*first, d_step, all, escapes);
                return all[before..]
                    .iter_mut()
                    .for_each(|offer| offer.gate.extend_from_slice(&point.gate));
            }
            Link::Nowhere => return,
        };
        let yields_from = d_step.filter(|&first| first < all.len());
        let yields_from = yields_from.or(matches!(step.action, Action::Else).then_some(0));
        all.push(Offer { step, source: at, next, yields_from, gate: point.gate.clone() });
    }

    fn node(&mut self, at: usize) -> Result<Node, Diagnostic> {
        let (mut own, mut escapes) = (Vec::new(), Vec::new());
        self.offers(at, None, &mut own, &mut escapes);
        let mut levels = Vec::new();
        for escape in escapes {
            let mut offers = Vec::new();
            self.offers(self.settle(escape, false)?.0, None, &mut offers, &mut Vec::new());
            levels.push(offers);
        }
        levels.push(own);
        let point = &self.points.all[at];
        let invariant =
            levels.iter().flatten().flat_map(|offer| offer.step.within.clone()).collect();
        let mut transitions = Vec::new();
        for level in levels {
            self.add_level(level, &mut transitions)?;
        }
        Ok(Node {
            name: point.labels.first().map_or(&point.name, |label| &label.name.text).clone(),
            span: point.span,
            marks: point.marks,
            transitions,
            invariant,
            in_d_step: point.region.d_step.is_some(),
        })
    }

    /// Adds transitions that give way to all that are there already.
    fn add_level(
        &mut self,
        offers: Vec<Offer>,
        all: &mut Vec<Transition>,
    ) -> Result<(), Diagnostic> {
        // Ranks say it for the offers from here on, since each gives way to all before it.
        let ranked =
            offers.iter().rposition(|offer| offer.yields_from != Some(0)).map_or(0, |at| at + 1);
        let below = |all: &[Transition]| all.last().map_or(0, |last| last.rank - 1);
        let shared = below(all);
        let mut positions = Vec::new();
        for (index, Offer { step, source, next, yields_from, gate }) in
            offers.into_iter().enumerate()
        {
            let here = all.len();
            positions.push(here);
            if step.is_impossible() {
                continue;
            }
            let (rank, rivals) = match yields_from {
                _ if index >= ranked => (below(all), here..here),
                Some(first) => (shared, positions[first]..here),
                None => (shared, here..here),
            };
            let region = &self.points.all[source].region;
            let (target, keeps_control) = self.settle(next, region.atomic)?;
            let (target, in_d_step) = (self.number(target), region.d_step.is_some());
            all.push(Transition { step, target, keeps_control, in_d_step, rank, rivals, gate });
        }
        Ok(())
    }

    /// A label at the start of an option names no state, so Spin marks the one after that step.
    fn spread_marks(&self, nodes: &mut [Node]) -> Result<(), Diagnostic> {
        for point in &self.points.all {
            let Link::Choice(options) = &point.link else { continue };
            for &option in options {
                let marks = self.points.all[option].marks;
                if marks == Marks::default() {
                    continue;
                }
                let mut offers = Vec::new();
                self.offers(option, None, &mut offers, &mut Vec::new());
                for Offer { source, next, .. } in offers {
                    let held = self.points.all[source].region.atomic;
                    if let Some(node) = self.numbers[self.settle(next, held)?.0] {
                        nodes[node].marks = nodes[node].marks.with(marks);
                    }
                }
            }
        }
        Ok(())
    }

    fn labels(&self) -> Result<Vec<(String, usize)>, Diagnostic> {
        let mut labels = Vec::new();
        for (at, point) in self.points.all.iter().enumerate() {
            // A label just inside braces also names the state before them.
            let mut inner = Some(point);
            while let Some(labelled) = inner {
                for label in &labelled.labels {
                    let node = self.numbers[at].or(self.numbers[self.settle(at, false)?.0]);
                    labels.extend(node.map(|node| (label.name.text.clone(), node)));
                }
                inner = match labelled.link {
                    Link::Block(first) => Some(&self.points.all[first]),
                    _ => None,
                };
            }
        }
        Ok(labels)
    }
}
