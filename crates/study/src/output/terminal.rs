//! The table of properties by models, and the word on which models part.

use std::io;

use indexmap::{IndexMap, IndexSet};
use tockwise_ir::{Time, Verdict};
use tockwise_report::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, Style, thousands};

use super::table::{Entry, Table};
use super::{Cell, Check, Kind, assignment};
use crate::report::{Difference, Proof, Question, Report, Status};

/// One check at each of some points, with the same outcome at all.
type Group<'a> = Vec<(usize, &'a Check<'a>)>;

struct Layout<'a> {
    report: &'a Report,
    table: Table,
    /// What does not fit into the table, a sentence each.
    notes: IndexSet<String>,
}

impl Report {
    /// Writes it for a terminal.
    pub fn write(&self, out: &mut impl io::Write, style: Style) -> io::Result<()> {
        let grid = Some(self.describe_grid()).filter(|grid| !grid.is_empty());
        let grid = grid.map(|grid| format!("  {}", style.paint(FAINT, format!("({grid})"))));
        writeln!(out, "{}{}\n", style.paint(STRONG, &self.title), grid.unwrap_or_default())?;
        let layout = Layout::of(self);
        layout.table.write(out, style)?;
        writeln!(out)?;
        for note in &layout.notes {
            writeln!(out, "{}", style.paint(PLAIN, note))?;
        }
        if !layout.notes.is_empty() {
            writeln!(out)?;
        }
        let found =
            self.points.iter().enumerate().filter_map(|(at, it)| Some((at, it.difference()?)));
        if let Some((point, shortest)) = found.min_by_key(|(_, it)| it.word.pieces().len()) {
            let at = Some(self.describe_point(point)).filter(|_| self.points.len() > 1);
            let at = at.map(|at| format!(", at {at}")).unwrap_or_default();
            writeln!(out, "The shortest word found on which they part{at}:")?;
            self.write_difference(out, shortest, style)?;
            writeln!(out)?;
        }
        self.write_conclusion(out, style)
    }

    pub(super) fn write_difference(
        &self,
        out: &mut impl io::Write,
        difference: &Difference,
        style: Style,
    ) -> io::Result<()> {
        let observables = self.alphabet.observables();
        let pieces = difference.word.pieces().iter().map(|piece| {
            let value = |it| Time::from(i128::from(self.alphabet.value(piece.valuation, it)));
            ((0..observables.len()).map(value).collect(), piece.length)
        });
        tockwise_report::write_signals(out, observables, &pieces.collect::<Vec<_>>(), style)?;
        for (lead, verdict) in
            [("allowed by", Verdict::Satisfied), ("refused by", Verdict::Violated)]
        {
            let names = self.saying(difference, &verdict).join(", ");
            writeln!(out, "  {lead}  {}", style.paint(STRONG, names))?;
        }
        writeln!(out, "  written as  {}", difference.word.display(&self.alphabet))
    }

    fn write_conclusion(&self, out: &mut impl io::Write, style: Style) -> io::Result<()> {
        let (status, all) = (self.status(), self.points.len());
        let count = self.points.iter().filter(|point| point.status() == status).count();
        let at = match (count, all) {
            (0, _) | (_, 1) => String::new(),
            _ if count == all => format!(" at all {all} points"),
            _ => format!(" at {count} of {all} points"),
        };
        let sentence = match status {
            Status::Agree => format!("The models agree{at}."),
            Status::Unknown => {
                format!("No difference was found, but something is not settled{at}.")
            }
            Status::Unexpected => format!("A verdict is not as expected{at}."),
            Status::Differ => format!("The models differ{at}."),
            Status::Error => format!("There is an error{at}."),
        };
        let is_sampled = self.points.iter().any(|point| point.behaviour.is_some());
        let caveat = match is_sampled && status < Status::Differ {
            true => " Sampling words is no proof that they are equivalent.",
            false => "",
        };
        writeln!(out, "{}{caveat}", style.paint(mark(status).1, sentence))
    }
}

impl<'a> Layout<'a> {
    fn of(report: &'a Report) -> Self {
        let mut layout = Self { report, table: Table::default(), notes: IndexSet::new() };
        let checks: Vec<_> = report.points.iter().map(Check::all).collect();
        let place = if report.points.len() > 1 { "where" } else { "" };
        let names = report.models.iter().map(|model| (model.name.clone(), STRONG));
        let first = checks[0].first().map_or("", |check| check.kind.name());
        let head = [first, place].map(|text| (text.to_owned(), FAINT)).into_iter().chain(names);
        layout.table.row(Entry::default(), head, Entry::default());
        for (number, check) in checks[0].iter().enumerate() {
            if number == 0 || checks[0][number - 1].kind != check.kind {
                layout.table.rule();
            }
            layout.add(checks.iter().map(|all| &all[number]).enumerate().collect());
            if check.kind == Kind::Property {
                let proofs = report.proofs.iter().filter(|proof| proof.name == check.name);
                proofs.for_each(|proof| layout.add_proof(proof));
            }
        }
        layout.add_warnings();
        layout
    }

    /// What is wrong with a model concerns many properties, and is said once.
    fn add_warnings(&mut self) {
        let Report { points, proofs, models, .. } = self.report;
        let mut concerned = IndexMap::<_, IndexSet<&str>>::new();
        for Question { name, warnings, .. } in points.iter().flat_map(|point| &point.properties) {
            for (model, warning) in warnings {
                concerned.entry((*model, warning)).or_default().insert(name);
            }
        }
        for Proof { name, model, warnings, .. } in proofs {
            for warning in warnings {
                concerned.entry((*model, warning)).or_default().insert(name);
            }
        }
        self.notes.extend(concerned.into_iter().map(|((model, warning), names)| {
            let names = Vec::from_iter(names).join(", ");
            format!("warning in {}, on {names}: {warning}", models[model].name)
        }));
    }

    /// Adds a row for each outcome that one check has.
    fn add(&mut self, everywhere: Group) {
        let mut groups = IndexMap::<_, Group>::new();
        for &(point, check) in &everywhere {
            let verdicts = check.cells.iter().map(|cell| match cell {
                Cell::Verdict(verdict) => check.kind.verdict(verdict).0,
                _ => "",
            });
            let key = (expected(check) == Some(false), check.status, verdicts.collect::<Vec<_>>());
            groups.entry(key).or_default().push((point, check));
        }
        groups.sort_by_key(|&(is_denied, status, _), _| (is_denied, status));
        let mut follows_condition = false;
        for (position, group) in groups.values().enumerate() {
            let check = group[0].1;
            let alike = everywhere.iter().filter(|(_, it)| expected(it) == expected(check));
            let condition = check.question.and_then(|question| question.condition.as_ref());
            let is_just_those = alike.count() == group.len() && group.len() < everywhere.len();
            let place = match condition.filter(|_| is_just_those) {
                Some(condition) if expected(check) == Some(true) => {
                    follows_condition = true;
                    condition.clone()
                }
                Some(_) if follows_condition => "otherwise".to_owned(),
                Some(condition) => format!("not ({condition})"),
                None => self.report.describe_points(&Vec::from_iter(group.iter().map(|it| it.0))),
            };
            let name = if position == 0 { check.name } else { "" };
            let cells = (0..check.cells.len()).map(|model| self.cell(group, model));
            let cells: Vec<_> =
                [(name.to_owned(), PLAIN), (place, FAINT)].into_iter().chain(cells).collect();
            self.table.row(
                mark(check.status),
                cells,
                (check.disappointment().unwrap_or_default(), BAD),
            );
        }
    }

    fn cell(&mut self, group: &Group, model: usize) -> Entry {
        let (check, cells) = (group[0].1, group.iter().map(|(_, check)| check.cells[model]));
        let (mut counts, mut words) = (Vec::new(), 0);
        for cell in cells {
            match cell {
                Cell::Count(count) => counts.push(count as u64),
                Cell::Alike(more) => words += more,
                Cell::Verdict(verdict)
                    if let (word, Some(reason)) = check.kind.verdict(verdict) =>
                {
                    self.notes
                        .insert(format!("{word} in {}: {reason}", self.report.models[model].name));
                }
                _ => {}
            }
        }
        let text = match (check.cells[model], counts.iter().min().zip(counts.iter().max())) {
            (Cell::Verdict(verdict), _) => {
                return (check.kind.verdict(verdict).0.to_owned(), look(check, verdict));
            }
            (_, Some((least, most))) if least == most => thousands(*least),
            (_, Some((least, most))) => format!("{} to {}", thousands(*least), thousands(*most)),
            (Cell::Alike(_), _) => format!("{} alike", thousands(words)),
            _ => String::new(),
        };
        (text, PLAIN)
    }

    fn add_proof(&mut self, proof: &Proof) {
        let varying = proof.constants.iter().filter(|(name, _)| self.report.varies(name)).cloned();
        let parts = [proof.scope(), assignment(varying)];
        let place =
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" at ");
        let text = match (&proof.verdict, &proof.condition) {
            (Verdict::Satisfied, Some(condition)) => format!("iff {condition}"),
            (Verdict::Satisfied, None) => "proved".to_owned(),
            (Verdict::Violated, _) => "refuted".to_owned(),
            (verdict, _) => tockwise_report::verdict(verdict).0.to_owned(),
        };
        let name = &self.report.models[proof.model].name;
        self.notes
            .extend(proof.remarks().map(|it| format!("{} {place}, in {name}: {it}", proof.name)));
        let mut cells = vec![Entry::default(); 2 + self.report.models.len()];
        let status = proof.status();
        cells[1] = (place, FAINT);
        cells[2 + proof.model] =
            (text, if status == Status::Agree { PLAIN } else { mark(status).1 });
        self.table.row(mark(status), cells, Entry::default());
    }
}

fn expected(check: &Check) -> Option<bool> {
    check.question?.expected
}

fn mark(status: Status) -> Entry {
    let (mark, look) = match status {
        Status::Agree => ("✓", GOOD),
        Status::Unknown => ("?", DOUBTFUL),
        Status::Unexpected | Status::Differ => ("✗", BAD),
        Status::Error => ("!", BAD),
    };
    (mark.to_owned(), look)
}

/// A verdict stands out if it is not the expected one or, without that, if no more models share it
/// than oppose it.
fn look(check: &Check, verdict: &Verdict) -> anstyle::Style {
    let count = |holds: bool| {
        let wanted = if holds { Verdict::Satisfied } else { Verdict::Violated };
        check
            .cells
            .iter()
            .filter(|cell| matches!(cell, Cell::Verdict(it) if **it == wanted))
            .count()
    };
    let holds = *verdict == Verdict::Satisfied;
    match (Status::of([verdict], expected(check)), expected(check)) {
        (Status::Agree, None) if count(holds) <= count(!holds) => BAD,
        (Status::Agree, _) => PLAIN,
        (status, _) => mark(status).1,
    }
}
