//! The statements of a move.

use std::collections::BTreeSet;

use tockwise_ir::{
    Assignment, BinaryOp, ClockId, EdgeRef, Expr, Id, Interval, Notation, Overflow, Piece, Place,
    SlotId, Statement, Storage,
};

use super::automata::is_committed;
use super::moves::{self, Part};
use super::names::Helper;
use super::printer::{Context, Printer};
use super::text::Text;
use crate::Refusable;
use crate::expression::Dialect;
use crate::flatten::build::{self, TRUE, set, store, with};
use crate::flatten::stop::Stop;
use crate::flatten::walk;

/// What a move does. A `d_step` with a later `reset` would not be one step, so the clocks are kept apart.
pub struct Update {
    /// The clocks that can be reset before all else.
    pub resets: Vec<Place<ClockId>>,
    pub code: Vec<Statement>,
    /// The clocks that `code` may mark to be reset after it.
    pub due: BTreeSet<ClockId>,
}

impl Printer<'_> {
    /// If the move `is_doubtful`, what would disable it sets a flag. Otherwise that cannot happen.
    pub fn update(&self, parts: &[Part], is_doubtful: bool) -> Update {
        let automata = self.automata;
        let mut all = moves::for_each(automata, parts, |part, edge| match part {
            Part::Sure(_) => automata.network.edge(edge).update.clone(),
            Part::Open(..) => {
                [automata.network.edge(edge).update.clone(), self.bookkeeping(edge)].concat()
            }
        });
        let sure = parts
            .iter()
            .filter_map(|it| if let Part::Sure(edge) = it { Some(*edge) } else { None });
        all.extend(sure.flat_map(|edge| self.bookkeeping(edge)));
        if is_doubtful {
            all = automata.bounds().flagged(&all, Stop::Disable, automata.disabled);
        }
        let mut update = Update { resets: Vec::new(), code: Vec::new(), due: BTreeSet::new() };
        let mut written = walk::Slots::new();
        for statement in all {
            let is_early = matches!(&statement, Statement::SetClock(set)
                if walk::reads(walk::indices(&set.clock)).is_disjoint(&written));
            let list = [statement];
            written.extend(walk::writes(&list));
            let code = walk::map_simple(&list, &mut |statement| match statement {
                Statement::SetClock(set) => {
                    let start =
                        automata.start(&set.clock).map(|it| store(it, set.value.clone(), set.span));
                    if is_early {
                        update.resets.extend(
                            (!update.resets.contains(&set.clock)).then(|| set.clock.clone()),
                        );
                        return Vec::from_iter(start);
                    }
                    update.due.extend(walk::reach(&set.clock));
                    start
                        .into_iter()
                        .chain([store(automata.due(&set.clock), TRUE, set.span)])
                        .collect()
                }
                Statement::Require(_) => Vec::new(),
                other => vec![other.clone()],
            });
            update.code.extend(code);
        }
        update
    }

    /// Keeps the variables right that tell where processes are.
    fn bookkeeping(&self, at: EdgeRef) -> Vec<Statement> {
        let (automata, edge) = (self.automata, self.automata.network.edge(at));
        let moves = self.known.tracked.contains(&at.process) && edge.source != edge.target;
        let location =
            moves.then(|| set(automata.at(at.process), Expr::Const(edge.target.index() as i32)));
        let op = match (is_committed(automata.source(at)), is_committed(automata.target(at))) {
            (false, true) => Some(BinaryOp::Add),
            (true, false) => Some(BinaryOp::Subtract),
            _ => None,
        };
        let count = automata
            .committed
            .zip(op)
            .map(|(count, op)| set(count, with(&Expr::slot(count), op, 1)));
        location.into_iter().chain(count).collect()
    }

    /// The resets that were not known beforehand.
    pub fn late_resets(&mut self, update: &Update) -> Refusable<Vec<Text>> {
        let reset = |&clock: &ClockId| {
            let (name, clock) = (self.helper(Helper::ResetIf), Place::fixed(clock));
            let due = self.slot(&self.automata.due(&clock))?;
            Ok(Text::Simple(format!("{name}({due}, {})", self.clock(&clock)?)))
        };
        update.due.iter().map(reset).collect()
    }

    /// The `inline` that `list` begins with, and how many statements it stands for.
    fn inline(&mut self, list: &[Statement]) -> Option<(Text, usize)> {
        let slot = build::as_store(list.first()?)?.target.as_fixed()?;
        let code = self.plan.inlines.get(&slot).filter(|code| list.starts_with(code))?;
        self.usage.inlines.insert(slot);
        self.bounds = self.automata.bounds();
        let name = self.names.inlines.get(&slot).map_or("", String::as_str);
        Some((Text::Simple(format!("{name}()")), code.len()))
    }

    pub fn statements(&mut self, mut list: &[Statement]) -> Refusable<Vec<Text>> {
        let mut texts = Vec::new();
        while let Some(statement) = list.first() {
            if matches!(self.context, Context::Process(_))
                && let Some((call, len)) = self.inline(list)
            {
                texts.push(call);
                list = &list[len..];
                continue;
            }
            list = &list[1..];
            let written = walk::writes(std::slice::from_ref(statement));
            match statement {
                Statement::Eval(Expr::Assign(store)) => texts.push(self.store(store)?),
                Statement::If(test, then, otherwise) => {
                    texts.push(Text::If(vec![
                        self.way(test, true, then)?,
                        self.way(test, false, otherwise)?,
                    ]));
                }
                Statement::Loop { condition, body, .. } => {
                    self.bounds.forget(&written);
                    let exit = vec![Text::guard("else"), Text::simple("break")];
                    // Spin takes a `break` to the end of a `d_step` for a jump out of it.
                    texts.extend([
                        Text::Do(vec![self.way(condition, true, body)?, exit]),
                        Text::simple("skip"),
                    ]);
                }
                Statement::Expect(test, _) => {
                    texts.push(Text::Simple(format!("assert({})", self.truth(test)?)))
                }
                Statement::Fail(kind, _) => {
                    texts.push(Text::Comment(kind.describe(&self.automata.network)));
                    texts.push(Text::Simple(format!("_ = {}", self.fault(*kind))));
                }
                Statement::Print(pieces) => texts.push(self.print(pieces)?),
                _ => unreachable!("an update is flat, and without clocks and requirements"),
            }
            self.bounds.forget(&written);
        }
        Ok(texts)
    }

    /// The option for where `test` is `truth`.
    fn way(&mut self, test: &Expr, truth: bool, body: &[Statement]) -> Refusable<Vec<Text>> {
        let guard = if truth { self.truth(test)?.text } else { "else".to_owned() };
        let narrower = self.bounds.given(test, truth);
        let outer = std::mem::replace(&mut self.bounds, narrower);
        let body = self.statements(body)?;
        self.bounds = outer;
        Ok([Text::Guard(guard)].into_iter().chain(body).collect())
    }

    fn store(&mut self, Assignment { target, value, .. }: &Assignment) -> Refusable<Text> {
        let (first, name) = (build::base(target), self.target(target)?);
        let slot = &self.automata.network.slots[first];
        let native = self.type_of(self.plan.slots.home(first).0).1;
        let value = match slot.overflow {
            _ if let Some(location) = self.location_in(target, value) => location,
            Overflow::Fault => self.ranged(value, slot.range)?,
            Overflow::Wrap if slot.range != native && !self.bounds.fits(value, slot.range) => {
                self.value(&build::wrapped(value.clone(), slot.range))?
            }
            Overflow::Wrap | Overflow::Disable => self.value(value)?,
        };
        Ok(Text::Simple(match value.text.strip_prefix(&name.text) {
            Some(" + 1") => format!("{name}++"),
            Some(" - 1") => format!("{name}--"),
            _ => format!("{name} = {value}"),
        }))
    }

    /// Promela's type for an array of slots, and the values that it wraps into.
    pub fn type_of(&self, array: usize) -> (&'static str, Interval) {
        let (array, slots) = (&self.plan.slots.all[array], &self.automata.network.slots);
        let fits = |range: Interval| {
            let within = |it: &SlotId| self.automata.bounds().fits(&Expr::slot(*it), range);
            array.members.iter().all(within)
        };
        let (byte, short) =
            (Interval::new(0, 255), Interval::new(i16::MIN.into(), i16::MAX.into()));
        match slots[array.members[0]].storage {
            Storage::State if fits(Interval::BOOL) => {
                ("bool", if array.is_indexed { byte } else { Interval::BOOL })
            }
            _ if fits(byte) => ("byte", byte),
            _ if fits(short) => ("short", short),
            _ => ("int", Interval::ALL),
        }
    }

    fn print(&mut self, pieces: &[Piece]) -> Refusable<Text> {
        let (mut format, mut values) = (String::new(), String::new());
        for piece in pieces {
            match piece {
                Piece::Text(text) => format.extend(text.chars().map(escaped)),
                Piece::Value(value, notation) => {
                    format += match notation {
                        Notation::Unsigned(8) => "%o",
                        Notation::Unsigned(16) => "%x",
                        Notation::Unsigned(_) => "%u",
                        Notation::Character => "%c",
                        Notation::Signed | Notation::Named(_) => "%d",
                    };
                    values += &format!(", {}", self.value(value)?);
                }
            }
        }
        Ok(Text::Simple(format!("printf(\"{format}\"{values})")))
    }
}

fn escaped(character: char) -> String {
    match character {
        '%' => "%%".to_owned(),
        '\n' | '\t' | '\\' | '"' => character.escape_default().collect(),
        _ if character.is_control() => " ".to_owned(),
        _ => character.into(),
    }
}
