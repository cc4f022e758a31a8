//! The text of a finished draft.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use tockwise_ir::{
    Attendance, ClockId, Edge, EventId, Id, LocationId, Network, Participant, Predicate, ProcessId,
    Query, SlotId, Storage, Sync, Urgency,
};

use super::branches;
use super::draft::{self, Draft};
use super::layout::Layout;
use super::lower::Lower;
use super::queries::Search;
use super::syntax::{Names, Syntax, one_line};
use crate::code::comment_text;
use crate::flatten::bounds::Bounds;
use crate::flatten::query_parts;
use crate::flatten::walk::{self, Slots};
use crate::names::Namer;
use crate::{Locate, Refusable, Source, query};

/// The words that begin a declaration.
const DECLARATIONS: &str = "clock edge event int location process sync system";
/// The words of statements, and those of queries.
const KEYWORDS: &str = "if then else end while do local nop and or not imply xor true false bool \
    chan void struct typedef const urgent broadcast forall exists sum foreach spawn deadlock";
/// The longest update that stays on the line of its edge.
const WIDTH: usize = 100;

pub struct Writer<'d> {
    draft: &'d Draft,
    integers: Layout<SlotId>,
    clocks: Layout<ClockId>,
    names: Names,
    events: Vec<String>,
    earlier: BTreeMap<(ProcessId, EventId), Slots>,
}

impl<'d> Writer<'d> {
    pub fn new(draft: &'d Draft) -> Self {
        let network = &draft.network;
        let slots = network.slots.iter().enumerate().filter(|it| it.1.storage != Storage::Constant);
        let integers = Layout::new(slots.map(|(id, it)| {
            let initial = (it.storage != Storage::Scratch).then_some(it.initial);
            (SlotId::new(id), &*it.name, (it.range, it.overflow, initial))
        }));
        let clocks = Layout::new(
            network.clocks.iter().enumerate().map(|(id, it)| (Id::new(id), &*it.name, ())),
        );

        // The model's own names choose before those of locals and of what was added.
        let mut global = Namer::new(&format!("{DECLARATIONS} {KEYWORDS}"));
        let own = network.processes.len() - draft.purposes.len();
        let mut processes = global.claim_all(network.processes[..own].iter().map(|it| &it.name));
        let mut labels =
            global.claim_all(draft.labels.iter().take_while(|it| it.is_spoken).map(|it| &it.name));
        let clock_names = global.claim_all(clocks.variables.iter().map(|it| &it.name));
        let integer_names = global.claim_all(integers.variables.iter().map(|it| &it.name));
        processes.extend(global.claim_all(network.processes[own..].iter().map(|it| &it.name)));
        labels.extend(global.claim_all(draft.labels[labels.len()..].iter().map(|it| &it.name)));
        let locations = network.processes.iter().map(|process| {
            Namer::new(DECLARATIONS).claim_all(process.locations.iter().map(|it| &it.name))
        });
        let names = Names {
            integers: integer_names,
            clocks: clock_names,
            processes,
            locations: locations.collect(),
            labels,
            invalid: global.claim("invalid"),
            uses_invalid: false.into(),
        };
        let events = Namer::new(DECLARATIONS).claim_all(network.events.iter().map(|it| &it.name));
        Self { draft, integers, clocks, names, events, earlier: earlier_writes(network) }
    }

    fn lower(&self) -> Lower<'_> {
        Lower {
            integers: &self.integers,
            clocks: &self.clocks,
            bounds: Bounds::new(&self.draft.network.slots),
        }
    }

    fn syntax(&self) -> Syntax<'_> {
        Syntax { names: &self.names, integers: &self.integers, clocks: &self.clocks, labels: None }
    }

    pub fn query(&self, mut query: Query) -> Refusable<String> {
        let (predicates, exprs) = query_parts(&mut query);
        predicates.into_iter().try_for_each(|predicate| self.lower_predicate(predicate))?;
        for expr in exprs {
            *expr = self.lower().expr(expr)?;
        }
        let labels = self.draft.labels.iter().zip(&self.names.labels).filter(|it| it.0.is_spoken);
        let labels = Some(labels.map(|(label, name)| (&label.places, name.as_str())).collect());
        query::text(&mut Syntax { labels, ..self.syntax() }, &query)
    }

    fn lower_predicate(&self, predicate: &mut Predicate) -> Refusable<()> {
        match predicate {
            Predicate::Data(test) => *test = self.lower().expr(test)?,
            Predicate::Clock(constraint) => *constraint = self.lower().constraint(constraint)?,
            Predicate::Deadlock => {}
            Predicate::Not(inner) => self.lower_predicate(inner)?,
            Predicate::And(parts) | Predicate::Or(parts) => {
                parts.iter_mut().try_for_each(|part| self.lower_predicate(part))?;
            }
        }
        Ok(())
    }

    /// The queries have to be written first, since they may need a declaration.
    pub fn model(
        &self,
        source: &Source,
        searches: &[Search],
        keeps_differences: bool,
    ) -> Refusable<String> {
        let processes = self.draft.network.processes().map(|(id, _)| self.process(id));
        let processes = processes.collect::<Refusable<Vec<_>>>()?;
        let system = format!("system:{}\n", Namer::new(DECLARATIONS).claim(source.name));
        let head = [
            self.heading(source, searches, keeps_differences),
            system,
            self.events(),
            self.variables(),
        ];
        let blocks = head.into_iter().chain(processes).chain([self.syncs()]);
        Ok(blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n"))
    }

    fn heading(&self, source: &Source, searches: &[Search], keeps_differences: bool) -> String {
        let mut text = format!("# {}, converted by Tockwise.\n", comment_text(source.name));
        if keeps_differences {
            text += "# It compares differences of clocks, so tck-reach 0.8 does not explore it.\n";
        }
        for Search { query, labels, satisfies } in searches {
            let labels: Vec<_> = labels.iter().map(|&it| self.names.labels[it].as_str()).collect();
            let (query, labels) = (comment_text(source.questions[*query].text), labels.join(","));
            _ = writeln!(text, "#\n# {query}");
            _ = writeln!(
                text,
                "#   holds if `tck-reach -a covreach -l {labels}` says REACHABLE {satisfies}"
            );
        }
        text
    }

    fn events(&self) -> String {
        let network = &self.draft.network;
        let taken = draft::edges(network).filter_map(event);
        let listed = network.interactions.iter().flat_map(|it| &it.participants).map(|it| it.event);
        let used: BTreeSet<_> = taken.chain(listed).collect();
        used.into_iter().map(|event| format!("event:{}\n", self.events[event.index()])).collect()
    }

    fn variables(&self) -> String {
        let mut text = String::new();
        for (clock, name) in self.clocks.variables.iter().zip(&self.names.clocks) {
            _ = writeln!(text, "clock:{}:{name}", clock.elements.len());
        }
        for (variable, name) in self.integers.variables.iter().zip(&self.names.integers) {
            let (size, slot) =
                (variable.elements.len(), &self.draft.network.slots[variable.elements[0]]);
            if slot.storage != Storage::Scratch {
                _ = writeln!(
                    text,
                    "int:{size}:{}:{}:{}:{name}",
                    slot.range.low, slot.range.high, slot.initial
                );
            }
        }
        if self.names.uses_invalid.get() {
            let name = &self.names.invalid;
            _ = writeln!(
                text,
                "int:1:0:0:0:{name}  # {name}[1] stands where the model makes an invalid evaluation"
            );
        }
        text
    }

    fn process(&self, id: ProcessId) -> Refusable<String> {
        let (process, name) =
            (&self.draft.network.processes[id], &self.names.processes[id.index()]);
        let purpose = self.draft.purposes.get(&id).map(|it| format!("# {}\n", comment_text(it)));
        let mut text = format!("{}process:{name}\n", purpose.unwrap_or_default());
        let locations = &self.names.locations[id.index()];
        for (index, location) in locations.iter().enumerate() {
            _ = writeln!(text, "location:{name}:{location}{}", self.location(id, Id::new(index))?);
        }
        for edge in &process.edges {
            let [source, target] = [edge.source, edge.target].map(|it| &locations[it.index()]);
            let event = &self.events[event(edge).unwrap_or_default().index()];
            let attributes = self.edge(id, edge).at(edge.span)?;
            let remark = edge.text.as_deref().or(edge.note.as_deref()).filter(|it| !it.is_empty());
            let remark = remark.map(|it| format!("  # {}", comment_text(it))).unwrap_or_default();
            _ = writeln!(text, "edge:{name}:{source}:{target}:{event}{attributes}{remark}");
        }
        Ok(text)
    }

    fn location(&self, process: ProcessId, id: LocationId) -> Refusable<String> {
        let owner = &self.draft.network.processes[process];
        let location = &owner.locations[id];
        let flags = [
            ("initial:", owner.initial.contains(&id)),
            ("urgent:", location.urgency == Urgency::Urgent),
            ("committed:", location.urgency.is_committed()),
        ];
        let invariant = self.syntax().guard(&self.lower().guard(&location.invariant)?)?;
        let labels = self.draft.labels.iter().zip(&self.names.labels);
        let labels =
            labels.filter(|it| it.0.places.contains(&(process, id))).map(|it| it.1.as_str());
        let flags = flags.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
        Ok(attributes(
            flags,
            [("invariant: ", invariant), ("labels: ", labels.collect::<Vec<_>>().join(","))],
        ))
    }

    fn edge(&self, process: ProcessId, edge: &Edge) -> Refusable<String> {
        let mut lower = self.lower();
        let guard = self.syntax().guard(&lower.guard(&edge.guard)?)?;
        if let Some(written) = event(edge).and_then(|it| self.earlier.get(&(process, it))) {
            lower.bounds.forget(written);
        }
        let mut update = lower.statements(&edge.update)?;
        let mut used = &walk::writes(&edge.update) | &walk::reads(walk::expressions(&edge.update));
        if !self.clocks.variables.is_empty()
            && let Some(straight) = branches::straightened(&update, self.draft.branch)
        {
            update = straight;
            used.insert(self.draft.branch);
        }
        let mut lines = self.locals(used);
        lines.extend(self.syntax().statements(&update)?);
        let update = match one_line(&lines) {
            _ if update.is_empty() => String::new(),
            short if short.len() <= WIDTH => format!(" {short}"),
            _ => lines.iter().map(|line| format!("\n    {line}")).collect(),
        };
        Ok(attributes([], [("provided: ", guard), ("do:", update)]))
    }

    /// The declarations of the scratch slots among those that are `used`.
    fn locals(&self, used: Slots) -> Vec<String> {
        let scratch =
            used.into_iter().filter(|&it| self.draft.network.slots[it].storage == Storage::Scratch);
        let variables: BTreeSet<_> = scratch.map(|slot| self.integers.home(slot).0).collect();
        let declare = |at: usize| match (
            &self.names.integers[at],
            self.integers.variables[at].elements.len(),
        ) {
            (name, 1) => format!("local {name};"),
            (name, size) => format!("local {name}[{size}];"),
        };
        variables.into_iter().map(declare).collect()
    }

    fn syncs(&self) -> String {
        let part = |it: &Participant| {
            let weak = if it.attendance == Attendance::IfPresent { "?" } else { "" };
            format!(
                ":{}@{}{weak}",
                self.names.processes[it.process.index()],
                self.events[it.event.index()]
            )
        };
        let lines =
            self.draft.network.interactions.iter().map(|it| it.participants.iter().map(part));
        lines.map(|parts| format!("sync{}\n", parts.collect::<String>())).collect()
    }
}

/// For each part in a `sync`, what those before it may write after its guard has been read.
fn earlier_writes(network: &Network) -> BTreeMap<(ProcessId, EventId), Slots> {
    let (mut own, mut earlier) = (BTreeMap::<_, Slots>::new(), BTreeMap::<_, Slots>::new());
    for (id, process) in network.processes() {
        for edge in &process.edges {
            own.entry((id, event(edge))).or_default().extend(walk::writes(&edge.update));
        }
    }
    for interaction in &network.interactions {
        let mut written = Slots::new();
        for &Participant { process, event, .. } in &interaction.participants {
            earlier.entry((process, event)).or_default().extend(&written);
            written.extend(own.get(&(process, Some(event))).into_iter().flatten());
        }
    }
    earlier
}

fn event(edge: &Edge) -> Option<EventId> {
    if let Sync::Event(event) = edge.sync { Some(event) } else { None }
}

/// The `flags`, and each key that has a value.
fn attributes(flags: impl IntoIterator<Item = String>, pairs: [(&str, String); 2]) -> String {
    let pairs =
        pairs.into_iter().filter(|it| !it.1.is_empty()).map(|(key, value)| format!("{key}{value}"));
    let all: Vec<_> = flags.into_iter().chain(pairs).collect();
    if all.is_empty() { String::new() } else { format!("{{{}}}", all.join(" : ")) }
}
