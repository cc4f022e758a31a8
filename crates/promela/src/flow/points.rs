//! The points of a body and the links between them, before jumps and choices are seen through.

use std::sync::Arc;

use tockwise_ir::{Diagnostic, Location, Span};
use tockwise_query::did_you_mean;

use super::indivisible;
use crate::ast::Name;
use crate::program::{Action, Kind, Label, Marks, Proctype, ProctypeId, Program, Statement, Step};

/// Where control can be: before a statement, or where the options of one meet again.
#[derive(Debug)]
pub(super) struct Point {
    pub link: Link,
    pub region: Region,
    pub labels: Vec<Label>,
    pub marks: Marks,
    /// Before a `d_step`, its [gate](indivisible::gate).
    pub gate: Vec<Arc<Step>>,
    /// Whether it is the last point of an `atomic`.
    closes: bool,
    pub span: Span,
    pub name: String,
}

#[derive(Debug)]
pub(super) enum Link {
    Step(Arc<Step>, usize),
    /// A `goto` or a `break`, which is a step only at the start of an option.
    Jump(String, usize),
    Join(usize),
    Choice(Vec<usize>),
    /// Braces, with the first point in them.
    Block(usize),
    Nowhere,
}

/// What is around a point.
#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// An `atomic` or a `d_step`.
    pub atomic: bool,
    /// The point before the `d_step`.
    pub d_step: Option<usize>,
    /// The first point of each escape, from the outermost in.
    pub escapes: Vec<usize>,
    /// Where a `break` goes.
    exit: Option<usize>,
}

pub(super) struct Points {
    pub all: Vec<Point>,
    pub first: usize,
}

impl Points {
    /// Where a process is before it starts and after it has died.
    pub const DORMANT: usize = 0;
    /// The closing brace.
    pub const END: usize = 1;

    pub fn new(program: &Program, id: ProctypeId) -> Result<Self, Diagnostic> {
        let proctype = &program[id];
        let mut linker = Linker { program, proctype, all: Vec::new(), gotos: Vec::new() };
        let die = Arc::new(Step::new(Action::Die, "(terminates)", proctype.end));
        let end =
            if proctype.is_observer() { Link::Nowhere } else { Link::Step(die, Self::DORMANT) };
        for (link, name) in [(Link::Nowhere, Location::DORMANT), (end, "(end)")] {
            let point = linker.add(link, &Region::default(), proctype.end, name.to_owned());
            linker.all[point].marks.end = true;
        }
        let first = linker.sequence(&proctype.body, Self::END, &Region::default())?;
        linker.aim_gotos()?;
        let mut points = Self { all: linker.all, first };
        let watched = program.watched.iter().filter(|(owner, _)| *owner == id);
        points
            .keep_marked_jumps(&watched.map(|(_, label)| label.text.as_str()).collect::<Vec<_>>());
        points.keep_closing_jumps(program, proctype);
        Ok(points)
    }

    /// In Spin a jump to the last point of an `atomic`, or out of it, is a step. That shows only
    /// where a process can wait at the jump or a label marks it, so only there is it one.
    fn keep_closing_jumps(&mut self, program: &Program, proctype: &Proctype) {
        // A process that waits at a jump would escape the `within` that follows.
        if proctype.is_observer() || proctype.steps.iter().any(|step| !step.within.is_empty()) {
            return;
        }
        let restrained = proctype.provided.is_some() || program.uses.priorities.is_some();
        let rendezvous = program.has_rendezvous();
        let after_pause = |point: &Point| match &point.link {
            Link::Step(step, next)
                if restrained
                    || point.marks != Marks::default()
                    || rendezvous && matches!(step.action, Action::Send { .. }) =>
            {
                Some(*next).filter(|_| point.region.atomic && !point.closes)
            }
            _ => None,
        };
        let starts: Vec<_> = self.all.iter().filter_map(after_pause).collect();
        let jumps: Vec<_> = starts.into_iter().filter_map(|at| self.closing_jump(at)).collect();
        let exits: foldhash::HashSet<_> = self.all.iter().filter_map(|it| it.region.exit).collect();
        for (at, target) in jumps {
            let ends_loop = exits.contains(&at);
            let point = &mut self.all[at];
            // No escape takes over at a `fi`.
            if matches!(point.link, Link::Join(_)) && !ends_loop {
                point.region.escapes.clear();
            }
            let text = match &point.link {
                Link::Jump(text, _) => text,
                Link::Join(_) => "",
                _ => continue,
            };
            point.link = Link::Step(Arc::new(Step::new(Action::Nothing, text, point.span)), target);
        }
    }

    /// The first such jump of those that begin `at`, with its target.
    fn closing_jump(&self, mut at: usize) -> Option<(usize, usize)> {
        let is_inside = |point: &Point| point.region.atomic && point.region.d_step.is_none();
        for _ in 0..self.all.len() {
            let point = Some(&self.all[at]).filter(|point| is_inside(point))?;
            let (Link::Jump(_, next) | Link::Join(next)) = point.link else { return None };
            if self.all[next].closes || !self.all[next].region.atomic {
                return Some((at, next));
            }
            at = next;
        }
        None
    }

    /// Makes a step of each jump whose label has to name a state.
    fn keep_marked_jumps(&mut self, watched: &[&str]) {
        for point in &mut self.all {
            let named =
                point.labels.iter().any(|label| watched.contains(&label.name.text.as_str()));
            if let Link::Jump(text, target) = &point.link
                && (named || point.marks != Marks::default())
            {
                point.link =
                    Link::Step(Arc::new(Step::new(Action::Nothing, text, point.span)), *target);
            }
        }
    }
}

struct Linker<'a> {
    program: &'a Program,
    proctype: &'a Proctype,
    all: Vec<Point>,
    /// Each with its label and the blocks around it.
    gotos: Vec<(usize, &'a Name, &'a [usize])>,
}

impl<'a> Linker<'a> {
    fn add(&mut self, link: Link, region: &Region, span: Span, name: String) -> usize {
        let (labels, marks, gate, closes) = Default::default();
        self.all.push(Point {
            link,
            region: region.clone(),
            labels,
            marks,
            gate,
            closes,
            span,
            name,
        });
        self.all.len() - 1
    }

    /// Links `statements` so that they go on to `next`, and gives their first point.
    fn sequence(
        &mut self,
        statements: &'a [Statement],
        next: usize,
        region: &Region,
    ) -> Result<usize, Diagnostic> {
        statements.iter().rev().try_fold(next, |next, statement| {
            let first = self.statement(statement, next, region)?;
            let point = &mut self.all[first];
            for label in &statement.labels {
                point.marks = point.marks.with(Marks::of(&label.name.text));
            }
            point.labels.splice(0..0, statement.labels.iter().cloned());
            Ok(first)
        })
    }

    fn statement(
        &mut self,
        statement: &'a Statement,
        next: usize,
        region: &Region,
    ) -> Result<usize, Diagnostic> {
        let span = statement.span;
        let add = |this: &mut Self, link| {
            this.add(link, region, span, format!("line {}", statement.line))
        };
        if let Kind::Unless(body, escape) = &statement.kind {
            let join = add(self, Link::Join(next));
            let mut guarded = region.clone();
            guarded.escapes.push(self.sequence(escape, join, region)?);
            return self.sequence(body, join, &guarded);
        }
        let point = add(self, Link::Nowhere);
        if let (Kind::DStep(body, _), None) = (&statement.kind, region.d_step) {
            self.all[point].gate = indivisible::gate(body);
        }
        let mut inner = region.clone();
        self.all[point].link = match &statement.kind {
            Kind::Step(step) => Link::Step(step.clone(), next),
            Kind::Goto(label, blocks) => {
                self.gotos.push((point, label, blocks));
                Link::Nowhere
            }
            Kind::Break => {
                let outside = || Diagnostic::error(span, "this `break` is not in a loop");
                Link::Jump("break".to_owned(), region.exit.ok_or_else(outside)?)
            }
            Kind::If(options) => {
                let join = add(self, Link::Join(next));
                self.choice(options, join, region)?
            }
            Kind::Do(options) => {
                inner.exit = Some(add(self, Link::Join(next)));
                self.choice(options, point, &inner)?
            }
            Kind::DStep(body, text)
                if !self.proctype.is_observer()
                    && let Some(step) = indivisible::merged(self.program, body, text, span) =>
            {
                Link::Step(Arc::new(step), next)
            }
            Kind::Block(body)
            | Kind::Atomic(body)
            | Kind::DStep(body, _)
            | Kind::Unless(body, _) => {
                inner.atomic |= !matches!(statement.kind, Kind::Block(_));
                if matches!(statement.kind, Kind::DStep(..)) {
                    inner.d_step.get_or_insert(point);
                    inner.escapes.clear();
                }
                let before = self.all.len();
                let first = self.sequence(body, next, &inner)?;
                if inner.atomic && !region.atomic {
                    self.close(before, next);
                }
                self.all[point].marks = self.all[first].marks;
                Link::Block(first)
            }
        };
        Ok(point)
    }

    /// Marks the last point of an `atomic` whose points begin at `first`, and which goes on to `next`.
    fn close(&mut self, first: usize, next: usize) {
        // A sequence is linked from its end.
        let last = self.all[first..].iter_mut().find(|point| match point.link {
            Link::Step(_, target) | Link::Join(target) => target == next,
            Link::Jump(..) | Link::Nowhere => true,
            Link::Choice(_) | Link::Block(_) => false,
        });
        last.into_iter().for_each(|point| point.closes = true);
    }

    fn choice(
        &mut self,
        options: &'a [Vec<Statement>],
        next: usize,
        region: &Region,
    ) -> Result<Link, Diagnostic> {
        let firsts = options.iter().map(|option| self.sequence(option, next, region));
        firsts.collect::<Result<_, _>>().map(Link::Choice)
    }

    fn aim_gotos(&mut self) -> Result<(), Diagnostic> {
        // By name, the block and the point of each label.
        let mut labels = foldhash::HashMap::<String, Vec<(usize, usize)>>::default();
        for (index, point) in self.all.iter().enumerate().rev() {
            for Label { name, block } in &point.labels {
                let namesakes = labels.entry(name.text.clone()).or_default();
                if namesakes.iter().any(|(other, _)| other == block) {
                    return Err(Diagnostic::error(
                        name.span,
                        format!("there is already a label `{}`", name.text),
                    ));
                }
                namesakes.push((*block, index));
            }
        }
        for &(point, name, blocks) in &self.gotos {
            let nearness = |(block, _): &&(usize, usize)| blocks.iter().position(|it| it == block);
            let Some(&(_, target)) =
                labels.get(&name.text).and_then(|it| it.iter().max_by_key(nearness))
            else {
                return Err(Diagnostic::error(
                    name.span,
                    format!("there is no label `{}`", name.text),
                )
                .with_help(did_you_mean(&name.text, labels.keys().map(String::as_str))));
            };
            let entered = self.all[target].region.d_step;
            if entered.is_some() && entered != self.all[point].region.d_step {
                return Err(Diagnostic::error(name.span, "a `goto` cannot jump into a `d_step`"));
            }
            self.all[point].link = Link::Jump(format!("goto {}", name.text), target);
        }
        Ok(())
    }
}
