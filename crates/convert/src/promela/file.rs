//! The file: declarations, a proctype for each process, and the properties for Spin.

use std::collections::BTreeMap;
use std::fmt::Write;

use tockwise_ir::{EdgeId, EdgeRef, Expr, Id, LocationId, ProcessId, Query, Storage, Test};

use super::automata::is_hidden;
use super::guards::is_within;
use super::keepers::Keeper;
use super::names::{Follower, Helper, Variable};
use super::options::Steps;
use super::printer::{Context, Printer};
use super::text::Text;
use crate::code::{Code, comment_text};
use crate::expression::Dialect;
use crate::names::Namer;
use crate::{Output, Refusable, Refusal, Source};

/// The labelled statements of one proctype.
struct Body {
    namer: Namer,
    /// Those where other processes may move.
    open: Vec<(String, Text)>,
    /// Those where the process keeps control.
    held: Vec<(String, Text)>,
    /// Sends that leave `held`, each with its label and where it goes on.
    exits: Vec<(String, Text, Text)>,
}

impl Printer<'_> {
    pub fn file(&mut self, source: &Source, queries: &[Refusable<Query>]) -> Refusable<Output> {
        let handovers = self.plan.rendezvous.iter().map(|(&array, it)| (array, self.handover(it)));
        self.handovers = handovers.collect();
        let mut sections =
            vec![format!("/* Converted from {} by Tockwise. */\n", comment_text(source.name))];
        sections.extend(self.names.numbers.iter().map(|(&process, numbers)| {
            let count = numbers.len() - usize::from(!self.known.lifted.contains(&process));
            let lines = numbers[..count].iter().enumerate();
            lines.map(|(number, name)| format!("#define {name} {number}\n")).collect()
        }));
        sections.extend([self.declarations(None), self.channels(), self.definitions()]);
        sections.push(self.keepers_conditions()?);
        for (slot, name) in &self.names.inlines {
            let mut text = format!(
                "/* Keeps the value of a function, for where it cannot be called. */\ninline {name}()"
            );
            self.bounds = self.automata.bounds();
            Text::Braces("", self.statements(&self.plan.inlines[slot])?).spread(0, &mut text);
            sections.push(text + "\n");
        }
        for (process, _) in self.automata.network.processes() {
            sections.push(self.proctype(process)?);
        }
        for keeper in 0..self.automata.keepers.len() {
            sections.push(self.keeper(keeper)?);
        }
        let written = queries
            .iter()
            .map(|it| self.query(it.as_ref().map_err(Clone::clone)?))
            .collect::<Vec<_>>();
        sections.extend(self.properties(source.questions, queries, &written));
        sections.retain(|section| !section.is_empty());
        Ok(Output { model: sections.join("\n"), queries: written, needs_query_file: true })
    }

    /// The variables of one proctype, or the global ones.
    fn declarations(&mut self, home: Option<ProcessId>) -> String {
        let mut text = String::new();
        for (variable, (name, _)) in self.names.variables.iter().filter(|(_, it)| it.1 == home) {
            let size = |is_indexed, len: usize| {
                if is_indexed { format!("[{len}]") } else { String::new() }
            };
            let line = match *variable {
                Variable::Clocks(array) => {
                    let array = &self.plan.clocks.all[array];
                    format!("clock {name}{}", size(array.is_indexed, array.members.len()))
                }
                Variable::Slots(index) => {
                    let array = &self.plan.slots.all[index];
                    let slots = &self.automata.network.slots;
                    let is_scratch =
                        array.members.iter().all(|&it| slots[it].storage == Storage::Scratch);
                    // Tockwise keeps a hidden variable in the state where it must, but Spin does not.
                    let is_meta = slots[array.members[0]].storage == Storage::Meta;
                    let is_hidden =
                        is_scratch || is_meta && home.is_none() && self.automata.is_timed();
                    let hidden = if is_hidden { "hidden " } else { "" };
                    let initial = if is_scratch { String::new() } else { self.initialiser(index) };
                    let size = size(array.is_indexed, array.members.len());
                    format!("{hidden}{} {name}{size}{initial}", self.type_of(index).0)
                }
            };
            _ = writeln!(text, "{}{line};", if home.is_some() { "  " } else { "" });
        }
        text
    }

    fn initialiser(&mut self, array: usize) -> String {
        let members = &self.plan.slots.all[array].members;
        let values: Vec<_> =
            members.iter().map(|&it| self.automata.network.slots[it].initial).collect();
        if let Some(location) =
            self.location_in(&tockwise_ir::Place::fixed(members[0]), &Expr::Const(values[0]))
        {
            return format!(" = {location}");
        }
        if values.iter().all(|&value| value == values[0]) {
            return if values[0] == 0 {
                String::new()
            } else {
                format!(" = {}", Code::number(values[0]))
            };
        }
        // In a list Spin reads no sign, but a number that wraps around does as well.
        let modulus =
            if self.automata.is_timed() { 0 } else { self.type_of(array).1.count() as i64 };
        let number =
            |&value: &i32| (i64::from(value) + if value < 0 { modulus } else { 0 }).to_string();
        format!(" = {{ {} }}", Vec::from_iter(values.iter().map(number)).join(", "))
    }

    fn channels(&self) -> String {
        let mut text = String::new();
        for (&index, name) in &self.names.channels {
            let array = &self.plan.channels.all[index];
            let size =
                if array.is_indexed { format!("[{}]", array.members.len()) } else { String::new() };
            let fields =
                if self.plan.rendezvous[&index].tells_permission { "byte, bool" } else { "byte" };
            _ = writeln!(text, "chan {name}{size} = [0] of {{ {fields} }};");
        }
        for (follower, name) in &self.names.calls {
            let is_large = matches!(*follower, Follower::Process(it) if self.automata.network.processes[it].locations.len() > 255);
            _ = writeln!(
                text,
                "chan {name} = [0] of {{ {} }};",
                if is_large { "int" } else { "byte" }
            );
        }
        text
    }

    fn definitions(&self) -> String {
        let name = |helper| self.names.helpers.get(&helper).map_or("", String::as_str);
        let (zero, fault, turn) = (name(Helper::Zero), name(Helper::Fault), name(Helper::Turn));
        let definition = |(helper, name): (&Helper, &String)| match helper {
            Helper::Zero => format!("byte {name}[1];\n"),
            Helper::Fault => {
                format!("/* An invalid evaluation. */\n#define {name} {zero}[{zero}[0] + 1]\n")
            }
            Helper::Invalid => {
                format!("/* One that is no failed assertion. */\n#define {name} (1 / {zero}[0])\n")
            }
            Helper::Ranged => format!(
                "#define {name}(value, low, high) ((value) >= (low) && (value) <= (high) -> (value) : {fault})\n"
            ),
            Helper::Turn => format!(
                "/* Passes control on within one move. */\nchan {name} = [0] of {{ byte }};\n"
            ),
            Helper::Call => format!(
                "/* Brings another process to a label. */\n#define {name}(whom, whither) whom!whither; {turn}?0\n"
            ),
            Helper::ResetIf => {
                format!("#define {name}(due, x) if :: due -> reset{{x}} due = 0 :: else fi\n")
            }
            Helper::Abandon => format!(
                "/* Ends a move that turns out not to exist, unseen. It hides a deadlock. */\n#define {name} do :: skip od\n"
            ),
        };
        self.names.helpers.iter().map(definition).collect()
    }

    fn proctype(&mut self, id: ProcessId) -> Refusable<String> {
        let process = &self.automata.network.processes[id];
        let (initial, namer) = (process.initial[0], self.names.local[id.index()].clone());
        if is_hidden(&process.locations[initial]) {
            return Err(Refusal::new("a process that is in control at the start", process.span));
        }
        self.context = Context::Process(id);
        let mut body = Body { namer, open: Vec::new(), held: Vec::new(), exits: Vec::new() };
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for (index, edge) in process.edges.iter().enumerate() {
            edges
                .entry(edge.source)
                .or_default()
                .push(EdgeRef { process: id, edge: EdgeId::new(index) });
        }
        let all = || (0..process.locations.len()).map(LocationId::new);
        for at in [initial].into_iter().chain(all().filter(|&at| at != initial)) {
            let choice =
                self.location(id, at, edges.get(&at).map_or(&[], Vec::as_slice), &mut body)?;
            let section =
                if is_hidden(&process.locations[at]) { &mut body.held } else { &mut body.open };
            section.push((self.label(id, at).to_owned(), choice));
        }
        if self.known.lifted.contains(&id) {
            let options = all().map(|at| self.answer(id, at)).collect();
            body.open.push((
                self.label(id, LocationId::new(process.locations.len())).to_owned(),
                Text::If(options),
            ));
        }
        let mut parts = vec![labelled(&body.open)];
        if !body.held.is_empty() {
            parts.push(format!("  atomic {{\n  skip;\n{}\n  }}", labelled(&body.held)));
        }
        for (label, send, jump) in body.exits {
            let mut text =
                format!("  atomic {{\n  skip;\n{}\n  }};\n  ", labelled(&[(label, send)]));
            jump.spread(2, &mut text);
            parts.push(text);
        }
        let (name, locals) = (&self.names.processes[id.index()], self.declarations(Some(id)));
        Ok(format!("active proctype {name}() {{\n{locals}{}\n}}\n", parts.join(";\n")))
    }

    fn location(
        &mut self,
        id: ProcessId,
        at: LocationId,
        edges: &[EdgeRef],
        body: &mut Body,
    ) -> Refusable<Text> {
        let (plan, process) = (self.plan, &self.automata.network.processes[id]);
        self.bounds = self.automata.bounds();
        let mut bounds = Vec::new();
        for conjunct in process.locations[at].invariant.iter().filter(|it| is_within(it)) {
            let Test::Clock(bound) = &conjunct.test else { continue };
            bounds.push(self.constraint(bound)?.text);
        }
        let within = (!bounds.is_empty())
            .then(|| Text::Simple(format!("within{{{}}} false", bounds.join(", "))));
        let mut options = Vec::from_iter(within.map(|it| vec![it]));
        for &edge in edges {
            let Some((&array, it)) =
                plan.channel_of(edge).and_then(|it| plan.rendezvous.get_key_value(&it))
            else {
                continue;
            };
            for guard in &it.guards[&edge] {
                let steps = self.meeting(array, edge, guard)?;
                options.push(self.option(edge, steps, body));
            }
        }
        let calls = self
            .known
            .calls
            .range((id, at, LocationId::new(0))..)
            .take_while(|it| (it.0, it.1) == (id, at));
        let is_lifted = self.known.lifted.contains(&id) && !is_hidden(&process.locations[at]);
        let targets =
            calls.map(|it| it.2).chain(is_lifted.then(|| LocationId::new(process.locations.len())));
        for target in targets {
            options.push(self.answer(id, target));
        }
        for option in plan.moves.get(&(id, at)).into_iter().flatten() {
            let steps = self.steps(option)?;
            options.push(self.option(option.lead, steps, body));
        }
        Ok(if options.is_empty() { Text::simple("false") } else { Text::If(options) })
    }

    fn option(
        &mut self,
        at: EdgeRef,
        Steps { comment, mut texts, hands_over }: Steps,
        body: &mut Body,
    ) -> Vec<Text> {
        let (automata, edge) = (self.automata, self.automata.network.edge(at));
        let mut jump = Text::goto(self.label(at.process, edge.target));
        // Spin's verifier rejects a loop of nothing but `true`.
        if let [Text::Guard(guard)] = &mut texts[..]
            && guard == "true"
            && edge.source == edge.target
            && !automata.is_timed()
        {
            *guard = "_pid >= 0".to_owned();
        }
        let mut option = Vec::from_iter(comment.map(Text::Comment));
        if is_hidden(automata.source(at)) {
            // A process that has sent waits where it is, so that must be the end of the `atomic`.
            if let Some(send) = texts.pop_if(|_| hands_over) {
                let label = body.namer.claim("handing_over");
                body.exits.push((
                    label.clone(),
                    send,
                    std::mem::replace(&mut jump, Text::goto(&label)),
                ));
            }
            option.extend(texts.into_iter().chain([jump]));
        } else if is_hidden(automata.target(at)) {
            option.push(Text::Braces("atomic", [texts, vec![jump]].concat()));
        } else if texts.len() > 1 {
            option.extend([Text::Braces("atomic", texts), jump]);
        } else {
            option.extend(texts.into_iter().chain([jump]));
        }
        option
    }

    /// The option by which a process follows a call to `target`, which may stand for being lifted.
    fn answer(&mut self, id: ProcessId, target: LocationId) -> Vec<Text> {
        let channel = self.names.calls.get(&Follower::Process(id)).map_or("", String::as_str);
        let heard = format!("{channel}?{}", self.number(id, target.index()));
        let jump = Text::goto(self.label(id, target));
        match self.automata.network.processes[id]
            .locations
            .get(target.index())
            .is_some_and(is_hidden)
        {
            true => vec![Text::Braces("atomic", vec![Text::Simple(heard), jump])],
            false => self.obey(heard, jump),
        }
    }

    fn obey(&mut self, heard: String, jump: Text) -> Vec<Text> {
        let back = Text::Simple(format!("{}!0", self.helper(Helper::Turn)));
        vec![Text::Braces("atomic", vec![Text::Simple(heard), back]), jump]
    }

    fn keepers_conditions(&mut self) -> Refusable<String> {
        let keepers = self.automata.keepers.iter().zip(&self.names.conditions);
        let define = |(keeper, name): (&Keeper, _)| {
            Ok(format!("#define {name} ({})\n", self.value(&keeper.condition)?))
        };
        keepers.map(define).collect()
    }

    fn keeper(&mut self, index: usize) -> Refusable<String> {
        let (keeper, channel) =
            (&self.automata.keepers[index], &self.names.calls[&Follower::Keeper(index)]);
        (self.context, self.bounds) = (Context::Outside, self.automata.bounds());
        let mut namer = self.names.global.clone();
        let [off, on] = ["off", "on"].map(|wish| namer.claim(wish));
        let (purpose, reset) = match keeper.clause {
            Some(_) => ("Keeps an invariant that has a condition.", String::new()),
            None => {
                let reset = format!("reset{{{}}} ", self.clock(&keeper.bound.clock)?);
                ("Stops time while an urgent channel can be used.", reset)
            }
        };
        // A call with `false` lifts the bound, and one with `true` has the condition decide.
        let applies = &self.names.conditions[index];
        let options = vec![
            self.obey(format!("{channel}?0"), Text::goto(&off)),
            self.obey(format!("{channel}?eval(({applies} -> 2 : 1))"), Text::goto(&off)),
            self.obey(format!("{reset}{channel}?eval(({applies} -> 1 : 2))"), Text::goto(&on)),
        ];
        let within =
            vec![Text::Simple(format!("within{{{}}} false", self.constraint(&keeper.bound)?))];
        let mut labels =
            [(off, Text::If(options.clone())), (on, Text::If([vec![within], options].concat()))];
        labels.rotate_left(keeper.starts_on.into());
        let name = &self.names.keepers[index];
        Ok(format!("/* {purpose} */\nactive proctype {name}() {{\n{}\n}}\n", labelled(&labels)))
    }
}

fn labelled(statements: &[(String, Text)]) -> String {
    let one = |(label, statement): &(String, Text)| {
        let mut text = format!("{label}:\n  ");
        statement.spread(2, &mut text);
        text
    };
    Vec::from_iter(statements.iter().map(one)).join(";\n")
}
