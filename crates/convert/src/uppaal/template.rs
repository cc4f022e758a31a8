//! One template for a group of processes, or failing that one for each.

use std::collections::HashMap;

use indexmap::IndexMap;
use tockwise_ir::{Edge, Id, Interval, Process, ProcessId};

use super::declarations::{self, Declaration, paragraphs};
use super::document::{Location, Template, Transition};
use super::plan::{Group, Plan, words};
use super::print::{Common, Helpers, Labels, Printer, Routine, Subject, braced, imply};
use super::roll::{Axis, Class, Point, Tables, classes};
use crate::code::{Code, Level, comment_text};
use crate::{Locate, Refusable};

/// The code of one process, with holes.
struct Draft<'a> {
    process: &'a Process,
    id: ProcessId,
    point: Point,
    declarations: Vec<Declaration>,
    routines: Vec<Routine>,
    /// By location.
    invariants: Vec<Option<Code>>,
    rates: Vec<Option<Code>>,
    /// By edge.
    labels: Vec<Labels>,
}

/// Each template, with what queries call its processes.
pub fn templates(
    plan: &Plan,
    common: &mut Common,
    tables: &mut Tables,
    group: &Group,
    name: &str,
) -> Refusable<Vec<(Template, Vec<String>)>> {
    let mut helpers = Helpers::default();
    let drafts =
        group.members.iter().map(|it| Draft::new(plan, common, &mut helpers, it.id, &it.arguments));
    let drafts = drafts.collect::<Refusable<Vec<_>>>()?;
    if are_alike(&drafts) {
        let axes = parameters(plan, common, group);
        let process = |draft: &Draft| match &draft.point[..] {
            [] => name.to_owned(),
            values => format!(
                "{name}({})",
                values.iter().map(i32::to_string).collect::<Vec<_>>().join(",")
            ),
        };
        let template = Folder { plan, common, tables, drafts: &drafts, axes }.template(name);
        return Ok(vec![(template, drafts.iter().map(process).collect())]);
    }
    let alone = |draft: Draft| {
        let name = common.words.fresh(&draft.process.name);
        let drafts = &[Draft { point: Point::new(), ..draft }];
        (Folder { plan, common, tables, drafts, axes: Vec::new() }.template(&name), vec![name])
    };
    Ok(drafts.into_iter().map(alone).collect())
}

impl<'a> Draft<'a> {
    fn new(
        plan: &'a Plan,
        common: &mut Common,
        helpers: &mut Helpers,
        id: ProcessId,
        point: &Point,
    ) -> Refusable<Self> {
        let (process, space) = (&plan.network.processes[id], plan.space(Some(id)));
        let mut printer = Printer::new(plan, common, Subject::Model(Some(id), helpers));
        let mut declarations: Vec<_> =
            space.constants.iter().map(Declaration::of_constant).collect();
        for &object in &space.objects {
            declarations.push(Declaration::of_object(plan, &mut printer, object).at(process.span)?);
        }
        space.functions.iter().try_for_each(|&function| printer.function(function))?;
        let (mut invariants, mut rates) = (Vec::new(), Vec::new());
        for location in &process.locations {
            invariants.push(printer.guard(&location.invariant, true).at(location.span)?);
            rates.push(printer.rates(&location.rates).at(location.span)?);
        }
        let labels =
            process.edges.iter().map(|edge| printer.labels(edge)).collect::<Refusable<_>>()?;
        let (point, routines) = (point.clone(), printer.routines);
        Ok(Self { process, id, point, declarations, routines, invariants, rates, labels })
    }
}

/// Whether the drafts agree in what no condition on a parameter can choose between.
fn are_alike(drafts: &[Draft]) -> bool {
    let mut types = HashMap::new();
    let mut agrees = |name, text| *types.entry(name).or_insert(text) == text;
    let types_agree = drafts.iter().all(|draft| {
        draft.declarations.iter().all(|it| agrees(&it.name, &it.declarator))
            && draft.routines.iter().all(|it| agrees(&it.name, &it.head))
    });
    let rates_agree = |at: usize| {
        let text =
            |draft: &Draft| draft.rates[at].as_ref().map(|it| it.text.clone()).unwrap_or_default();
        classes(drafts.iter().map(|draft| (draft.point.clone(), text(draft), ()))).len() == 1
    };
    types_agree
        && (0..drafts[0].rates.len()).all(rates_agree)
        && starts(drafts).iter().all(|(_, classes)| classes.len() == 1)
}

/// Each declaration with its initialisers. A process that lacks it takes that of another.
fn starts<'d>(drafts: &'d [Draft]) -> Vec<(&'d Declaration, Vec<Class<()>>)> {
    let mut by_name = IndexMap::<_, Vec<_>>::new();
    for (position, draft) in drafts.iter().enumerate() {
        for declaration in &draft.declarations {
            by_name.entry(&declaration.name).or_insert_with(|| vec![declaration; drafts.len()])
                [position] = declaration;
        }
    }
    let fold = |each: Vec<&'d Declaration>| {
        let copies =
            drafts.iter().zip(&each).map(|(draft, it)| (draft.point.clone(), it.start.clone(), ()));
        (each[0], classes(copies))
    };
    by_name.into_values().map(fold).collect()
}

/// Each parameter is the constant that has its values in the processes, if there is one.
fn parameters(plan: &Plan, common: &mut Common, group: &Group) -> Vec<Axis> {
    let mut axes: Vec<Axis> = Vec::new();
    for (position, &range) in group.ranges.iter().enumerate() {
        let is_free = |name: &str| axes.iter().all(|axis| axis.name != name);
        let is_argument = |name: &&String| {
            group.members.iter().all(|member| {
                let mut constants = plan.space(Some(member.id)).constants.iter();
                constants.any(|it| it.name == **name && it.value == member.arguments[position])
            })
        };
        let constants = plan.space(Some(group.members[0].id)).constants.iter().map(|it| &it.name);
        let name = constants.filter(|name| is_free(name)).find(is_argument).cloned();
        let name = name.unwrap_or_else(|| common.words.pick("(id)", is_free));
        axes.push(Axis { name, range });
    }
    axes
}

struct Folder<'a> {
    plan: &'a Plan<'a>,
    common: &'a mut Common,
    tables: &'a mut Tables,
    drafts: &'a [Draft<'a>],
    /// The parameters.
    axes: Vec<Axis>,
}

impl Folder<'_> {
    fn template(mut self, name: &str) -> Template {
        let first = &self.drafts[0];
        let parameter =
            |axis: &Axis| format!("const {} {}", self.common.domain(axis.range), axis.name);
        let parameters = self.axes.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let declarations = paragraphs([vec![self.variables()], self.functions()].concat());
        let names = self.plan.space(Some(first.id)).locations.iter().zip(&first.process.locations);
        let location = |(at, (name, it)): (usize, (&String, &tockwise_ir::Location))| Location {
            name: name.clone(),
            invariant: self.invariant(at),
            urgency: it.urgency,
        };
        Template {
            name: name.to_owned(),
            parameters,
            declarations,
            locations: names.enumerate().map(location).collect(),
            initial: first.process.initial[0].index(),
            transitions: self.transitions(),
        }
    }

    fn variables(&mut self) -> String {
        let mut text = String::new();
        for (declaration, classes) in starts(self.drafts) {
            if self.axes.iter().all(|axis| axis.name != declaration.name) {
                text += &declaration.text(&classes[0].text(&self.axes, self.tables));
            }
        }
        text
    }

    fn functions(&mut self) -> Vec<String> {
        // Each draft has its functions after their callees, and so has this merger of them.
        let mut merged = IndexMap::<_, Vec<_>>::new();
        for draft in self.drafts {
            let mut next = merged.len();
            for routine in draft.routines.iter().rev() {
                next = merged
                    .get_index_of(&routine.head)
                    .unwrap_or_else(|| merged.insert_before(next, &routine.head, Vec::new()).0);
                merged[next].push((draft.point.clone(), routine.body.clone(), ()));
            }
        }
        let function = |(head, copies): (&String, Vec<_>)| {
            declarations::function(head, &self.body(&classes(copies)))
        };
        merged.into_iter().map(function).collect()
    }

    /// The body of a function that is one of `variants`, as the parameters choose.
    fn body(&mut self, variants: &[Class<()>]) -> String {
        let (last, others) = variants.split_last().expect("some process has the function");
        let mut text = String::new();
        for variant in others {
            let test = variant
                .condition(&self.axes, self.tables)
                .expect("it lacks the points of the last");
            text +=
                &format!("if ({test}) {} else ", braced(&variant.text(&self.axes, self.tables)));
        }
        let last = last.text(&self.axes, self.tables);
        if others.is_empty() { last } else { format!("{text}{}\n", braced(&last)) }
    }

    fn invariant(&mut self, at: usize) -> String {
        let copies = |part: fn(&Draft, usize) -> Option<Code>| {
            let copy =
                |draft: &Draft| part(draft, at).map(|it| (draft.point.clone(), it.text, it.level));
            classes(self.drafts.iter().filter_map(copy))
        };
        let parts =
            [copies(|it, at| it.invariants[at].clone()), copies(|it, at| it.rates[at].clone())];
        let parts = parts.iter().flatten().map(|class| {
            let code = Code::new(class.text(&self.axes, self.tables), class.tag);
            imply(class.condition(&self.axes, self.tables), code)
        });
        Code::all(parts).map(|it| it.text).unwrap_or_default()
    }

    fn transitions(&mut self) -> Vec<Transition> {
        let mut origins = IndexMap::<_, Vec<_>>::new();
        for draft in self.drafts {
            for (edge, Labels { guard, sync, update }) in
                draft.process.edges.iter().zip(&draft.labels)
            {
                let (names, values): (Vec<_>, Point) =
                    selections(edge).unwrap_or_default().into_iter().unzip();
                let text =
                    format!("{}\n{sync}\n{update}", guard.as_ref().map_or("", |it| &it.text));
                let copy = (
                    [&draft.point[..], &values].concat(),
                    text,
                    (edge, guard.as_ref().map(|it| it.level)),
                );
                origins.entry((edge.span, edge.source, edge.target, names)).or_default().push(copy);
            }
        }
        let mut transitions = Vec::new();
        for ((.., selects), copies) in origins {
            transitions.extend(classes(copies).into_iter().map(|it| self.transition(it, &selects)));
        }
        transitions
    }

    fn transition(
        &mut self,
        mut class: Class<(&Edge, Option<Level>)>,
        selects: &[&str],
    ) -> Transition {
        let (axes, (edge, level)) = (self.axes_of(&mut class, selects), class.tag);
        let select = |axis: &Axis| format!("{} : {}", axis.name, self.common.domain(axis.range));
        let text = class.text(&axes, self.tables);
        let mut labels = text.split('\n').map(str::to_owned);
        let mut label = || labels.next().unwrap_or_default();
        let (guard, sync, update) = (label(), label(), label());
        // The condition comes first: at other points, the rest may not even be valid.
        let parts = class
            .condition(&axes, self.tables)
            .into_iter()
            .chain(level.map(|it| Code::new(guard, it)));
        let note = edge.note.as_ref().filter(|_| selects.is_empty());
        Transition {
            source: edge.source.index(),
            target: edge.target.index(),
            select: axes[self.axes.len()..].iter().map(select).collect::<Vec<_>>().join(", "),
            guard: Code::all(parts).map(|it| it.text).unwrap_or_default(),
            sync,
            update,
            comment: edge.text.as_ref().or(note).map(|it| comment_text(it)).unwrap_or_default(),
        }
    }

    /// The parameters, and the selects that take more than one value in `class`. It loses the others.
    fn axes_of<T>(&mut self, class: &mut Class<T>, selects: &[&str]) -> Vec<Axis> {
        let (mut axes, mut keep) = (self.axes.clone(), vec![true; self.axes.len()]);
        let vocabulary = class.vocabulary();
        for wish in selects {
            let (low, high) = class
                .points()
                .iter()
                .map(|point| point[keep.len()])
                .fold((i32::MAX, i32::MIN), |(low, high), it| (low.min(it), high.max(it)));
            keep.push(low < high);
            if low < high {
                let is_free = |name: &str| {
                    words(&vocabulary).all(|word| word != name)
                        && axes.iter().all(|axis| axis.name != name)
                        && self.plan.types.iter().all(|it| it.1 != name)
                        && !self.tables.uses(name)
                };
                axes.push(Axis {
                    name: self.common.words.pick(wish, is_free),
                    range: Interval::new(low, high),
                });
            }
        }
        class.project(&keep);
        axes
    }
}

/// The values of the selects that made an edge, which its note lists as `e = 2, f = 0`.
fn selections(edge: &Edge) -> Option<Vec<(&str, i32)>> {
    let selection =
        |text| str::split_once(text, " = ").and_then(|(name, it)| Some((name, it.parse().ok()?)));
    edge.note.as_ref()?.split(", ").map(selection).collect()
}
