//! The steps of each option of a location.

use std::collections::BTreeSet;

use tockwise_ir::{Conjunct, EdgeRef, Expr, FaultKind, Id, ProcessId, Statement, Sync, Test};

use super::automata::is_hidden;
use super::guards::{self, is_within};
use super::moves::{self, Move, Part};
use super::names::{Follower, Helper};
use super::printer::Printer;
use super::text::Text;
use super::updates::Update;
use crate::Refusable;
use crate::code::Code;
use crate::expression::Dialect;
use crate::flatten::build::{FALSE, conjunct, not};
use crate::flatten::walk;

/// The steps of an option, all of which keep control.
pub struct Steps {
    pub comment: Option<String>,
    pub texts: Vec<Text>,
    /// Whether the last step gives control to another process.
    pub hands_over: bool,
}

/// The time parts of a step.
#[derive(Default)]
pub struct Timing {
    when: Vec<String>,
    pub resets: Vec<String>,
}

impl Timing {
    fn is_empty(&self) -> bool {
        self.when.is_empty() && self.resets.is_empty()
    }

    pub fn before(&self, statement: &str) -> String {
        let parts = [("when", &self.when), ("reset", &self.resets)].into_iter();
        let parts = parts.filter(|(_, items)| !items.is_empty());
        parts.map(|(word, items)| format!("{word}{{{}}} ", items.join(", "))).collect::<String>()
            + statement
    }
}

impl Printer<'_> {
    fn test(&mut self, conjunct: &Conjunct) -> Refusable<Code> {
        match &conjunct.test {
            Test::Data(test) => self.truth(test),
            Test::Clock(constraint) => self.constraint(constraint),
        }
    }

    /// The condition of a step and its `when`, which is read second. `guard` is then known to hold.
    pub fn condition(
        &mut self,
        guard: &[Conjunct],
        only_when: bool,
    ) -> Refusable<(Vec<Code>, Timing)> {
        let (mut condition, mut timing, mut in_order) = (Vec::new(), Timing::default(), false);
        for conjunct in guard {
            let (test, may_fault) =
                (self.test(conjunct)?, guards::faults(&self.bounds, conjunct) != FALSE);
            let may_come_first = timing.when.is_empty() || !may_fault && !in_order;
            if matches!(conjunct.test, Test::Data(_)) && may_come_first && !only_when {
                condition.push(test);
            } else {
                timing.when.push(test.text);
                in_order |= may_fault;
            }
            self.bounds.assume(&guards::data(std::slice::from_ref(conjunct)), true);
        }
        Ok((condition, timing))
    }

    /// A step that waits for `guard`.
    fn wait(&mut self, guard: &[Conjunct]) -> Refusable<Text> {
        let outer = self.bounds.clone();
        let (condition, timing) = self.condition(guard, false)?;
        self.bounds = outer;
        Ok(Text::Guard(
            timing.before(&Code::all(condition).map_or("true".to_owned(), |it| it.text)),
        ))
    }

    pub fn resets(&mut self, update: &Update) -> Refusable<Vec<String>> {
        update.resets.iter().map(|clock| Ok(self.clock(clock)?.text)).collect()
    }

    /// The update as one step, and then the resets that depend on it.
    pub fn work(&mut self, update: &Update) -> Refusable<Vec<Text>> {
        let mut texts = self.statements(&update.code)?;
        if !matches!(texts[..], [] | [Text::Simple(_)]) {
            texts = vec![Text::Braces("d_step", texts)];
        }
        texts.extend(self.late_resets(update)?);
        self.bounds = self.automata.bounds();
        Ok(texts)
    }

    pub fn steps(&mut self, option: &Move) -> Refusable<Steps> {
        self.bounds = self.automata.bounds();
        let mut update = self.update(&option.parts, option.doubts.is_some());
        if option.parts.is_empty() {
            update.code = vec![Statement::Fail(FaultKind::Assertion, Default::default())];
        }
        let (mut condition, mut timing) = self.condition(&option.guard, false)?;
        if self.automata.network.edge(option.lead).precedence.patience > 0 {
            condition.insert(0, Code::atom("timeout"));
        }
        let condition =
            if option.is_else { Some(Code::atom("else")) } else { Code::all(condition) };
        let mut texts = Vec::new();
        for doubt in option.doubts.iter().flat_map(|doubts| &doubts.before) {
            texts.push(self.check(doubt)?);
        }
        texts.extend(self.choices(option)?);
        timing.resets = self.resets(&update)?;
        if !texts.is_empty() && !timing.resets.is_empty() {
            let resets = Timing { resets: std::mem::take(&mut timing.resets), when: Vec::new() };
            texts.push(Text::Simple(resets.before("skip")));
        }
        let (lifted, keepers) = self.bystanders(option, &update);
        texts.extend(self.lifts(&lifted, &keepers));
        let begins_with_update = texts.is_empty() && !update.code.is_empty() && !option.is_else;
        texts.extend(self.work(&update)?);
        if let Some(doubts) = &option.doubts {
            let disabled = self.automata.disabled;
            let is_enabled = walk::writes(&update.code)
                .contains(&disabled)
                .then(|| conjunct(not(Expr::slot(disabled))));
            for doubt in is_enabled.iter().chain(&doubts.after) {
                texts.push(self.check(doubt)?);
            }
        }
        let hands_over = self.landings(option, &lifted, &keepers, &mut texts)?;
        begin(&mut texts, condition, timing, begins_with_update);
        Ok(Steps { comment: self.comment(option.lead, &option.parts), texts, hands_over })
    }

    /// Goes on only if `doubt` holds.
    fn check(&mut self, doubt: &Conjunct) -> Refusable<Text> {
        let own = Conjunct { when: None, ..doubt.clone() };
        let mut options = match (&doubt.when, &doubt.test) {
            (Some(when), Test::Clock(_)) => {
                vec![
                    vec![self.wait(&[conjunct(not(when.clone()))])?],
                    vec![self.wait(&[conjunct(when.clone()), own])?],
                ]
            }
            (None, Test::Clock(_)) => vec![vec![self.wait(&[own])?]],
            (_, Test::Data(_)) => {
                vec![vec![self.wait(&[conjunct(guards::data(std::slice::from_ref(doubt)))])?]]
            }
        };
        options.push(vec![Text::guard("else"), Text::simple(self.helper(Helper::Abandon))]);
        Ok(Text::If(options))
    }

    /// Has each process that may take part choose its edge.
    fn choices(&mut self, option: &Move) -> Refusable<Vec<Text>> {
        let mut texts = Vec::new();
        for part in &option.parts {
            let Part::Open(process, edges) = part else { continue };
            let (choice, mut options) =
                (self.value(&Expr::slot(self.automata.choice(*process)))?, Vec::new());
            for ((_, guard), number) in edges.iter().zip(1..) {
                options.push(vec![self.wait(guard)?, Text::Simple(format!("{choice} = {number}"))]);
            }
            if edges.iter().all(|(_, guard)| !guard.is_empty()) {
                options.push(vec![Text::guard("else")]);
            }
            texts.push(Text::If(options));
        }
        Ok(texts)
    }

    /// The processes whose `within` could stop the move halfway, and the keepers that it concerns.
    fn bystanders(&self, option: &Move, update: &Update) -> (BTreeSet<ProcessId>, Vec<usize>) {
        let (automata, own) = (self.automata, moves::update(self.automata, &option.parts));
        let (touched, written) = (automata.touched(&own), walk::writes(&own));
        let is_gradual = option.doubts.is_some() || !update.due.is_empty();
        let takes_part = |process| option.parts.iter().any(|part| part.process() == process);
        let bounded = touched.iter().filter(|&&it| is_within(automata.clause(it))).map(|it| it.0);
        let lifted =
            bounded.filter(|&it| it != option.lead.process && (is_gradual || takes_part(it)));
        let edges = moves::edges(automata, &option.parts);
        let keepers = (0..automata.keepers.len())
            .filter(|&it| automata.keepers[it].is_concerned(automata, &edges, &written, &touched));
        (lifted.collect(), keepers.collect())
    }

    fn channel_to(&self, follower: Follower) -> &str {
        self.names.calls.get(&follower).map_or("", String::as_str)
    }

    fn call(&mut self, follower: Follower, whither: &str) -> Text {
        Text::Simple(format!(
            "{}({}, {whither})",
            self.helper(Helper::Call),
            self.channel_to(follower)
        ))
    }

    fn lifts(&mut self, lifted: &BTreeSet<ProcessId>, keepers: &[usize]) -> Vec<Text> {
        let mut texts = Vec::new();
        for &process in lifted {
            self.usage.lifted.insert(process);
            let nowhere =
                self.number(process, self.automata.network.processes[process].locations.len());
            texts.push(self.call(Follower::Process(process), nowhere));
        }
        for &keeper in keepers
            .iter()
            .filter(|&&it| self.automata.keepers[it].clause.is_some())
            .collect::<Vec<_>>()
        {
            texts.push(self.call(Follower::Keeper(keeper), "false"));
        }
        texts
    }

    /// Calls everybody to their new labels, and tells whether the last of them keeps control.
    fn landings(
        &mut self,
        option: &Move,
        lifted: &BTreeSet<ProcessId>,
        keepers: &[usize],
        texts: &mut Vec<Text>,
    ) -> Refusable<bool> {
        let (automata, mut successor) = (self.automata, None);
        for part in option.parts.iter().filter(|part| part.process() != option.lead.process) {
            let (process, cases) = (part.process(), part.cases(automata));
            let edges = || cases.iter().map(|&(_, edge)| automata.network.edge(edge));
            let moves = !lifted.contains(&process) && edges().any(|it| it.source != it.target);
            self.usage
                .calls
                .extend(edges().filter(|_| moves).map(|it| (process, it.source, it.target)));
            match part {
                Part::Sure(edge) => {
                    let target = self.number(process, automata.network.edge(*edge).target.index());
                    if is_hidden(automata.target(*edge)) {
                        successor = Some((process, target));
                    } else if moves {
                        texts.push(self.call(Follower::Process(process), target));
                    }
                }
                Part::Open(..) => {
                    let choice = self.value(&Expr::slot(automata.choice(process)))?.text;
                    let clear = Text::Simple(format!("{choice} = 0"));
                    texts.push(match moves {
                        true => Text::If(vec![
                            vec![Text::Guard(choice), clear, self.land(process)?],
                            vec![Text::guard("else")],
                        ]),
                        false => clear,
                    });
                }
            }
        }
        for &process in lifted.iter().filter(|&&it| successor.is_none_or(|(last, _)| last != it)) {
            texts.push(self.land(process)?);
        }
        for &keeper in keepers {
            texts.push(self.call(Follower::Keeper(keeper), "true"));
        }
        texts.extend(successor.map(|(process, target)| {
            Text::Simple(format!("{}!{target}", self.channel_to(Follower::Process(process))))
        }));
        Ok(successor.is_some())
    }

    fn land(&mut self, process: ProcessId) -> Refusable<Text> {
        self.usage.numbered.insert(process);
        let at = self.value(&Expr::slot(self.automata.at(process)))?;
        Ok(self.call(Follower::Process(process), &at.text))
    }

    /// What the steps no longer show: the channel, the partners and the values of a `select`.
    pub fn comment(&self, lead: EdgeRef, parts: &[Part]) -> Option<String> {
        let (network, edge) = (&self.automata.network, self.automata.network.edge(lead));
        let label = match &edge.sync {
            _ if parts.is_empty() => None,
            Sync::Send(channel) => Some(match channel.as_fixed() {
                Some(channel) => format!("{}!", network.channels[channel].name),
                None => format!("{}[]!", self.plan.channels.all[self.plan.channel_of(lead)?].stem),
            }),
            Sync::Event(event) => Some(network.events[*event].name.clone()),
            Sync::Internal | Sync::Receive(_) => None,
        };
        let partners = parts.iter().filter(|it| matches!(it, Part::Sure(edge) if *edge != lead));
        let partners =
            partners.map(|it| format!("with {}", self.names.processes[it.process().index()]));
        let words: Vec<_> = label.into_iter().chain(partners).chain(edge.note.clone()).collect();
        (!words.is_empty()).then(|| words.join(", "))
    }
}

/// Puts the guard before `texts`, in one step with the update where Promela allows.
fn begin(
    texts: &mut Vec<Text>,
    condition: Option<Code>,
    mut timing: Timing,
    begins_with_update: bool,
) {
    let condition = condition.map(|code| code.text);
    match texts.first_mut().filter(|_| begins_with_update) {
        Some(Text::Simple(statement)) if !timing.is_empty() || condition.is_none() => {
            timing.when.splice(0..0, condition);
            *statement = timing.before(statement);
        }
        Some(Text::Braces(_, body)) => {
            let is_needed =
                condition.is_some() || !timing.is_empty() || !matches!(body[0], Text::Simple(_));
            body.splice(
                0..0,
                is_needed
                    .then(|| Text::Guard(timing.before(condition.as_deref().unwrap_or("true")))),
            );
        }
        Some(first @ Text::Simple(_)) => {
            *first = Text::Braces(
                "d_step",
                vec![Text::Guard(condition.unwrap_or_default()), first.clone()],
            );
        }
        _ => texts.insert(0, Text::Guard(timing.before(condition.as_deref().unwrap_or("true")))),
    }
}
