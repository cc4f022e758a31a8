//! Puts a property into the terms of one model.
//!
//! A predicate of a study is read as a `.dc` model would read it, into a linear formula over the
//! observables. That is written out again with nothing but brackets, `!`, `&&`, `||` and comparisons
//! of whole numbers, which mean the same in every language.

use std::ops::Range;

use num_integer::Integer;
use tockwise_ir::{
    Affine, Diagnostic, FileId, Formula, FreeVariable, Relation, Sort, Span, Time, UnaryOp,
};
use tockwise_phase::Vocabulary;
use tockwise_query::Excerpt;
use tockwise_query::ast::{Expression, Kind, Part, Path, Query, Temporal};
use tockwise_query::syntax::Reader;

use crate::grid::Point;
use crate::study::{Member, Property, Reading, Text};
use crate::word::Alphabet;

/// The most combinations of values that one comparison is taken apart into.
const MOST_CASES: u64 = 4_096;

type Written = Result<String, Diagnostic>;

/// A text for a model, with the place in the study that it comes from.
pub(crate) type Placed = (String, Span);

pub(crate) struct Translator<'a> {
    alphabet: &'a Alphabet,
    vocabulary: Vocabulary,
    /// The free constants, by their names in the model.
    parameters: Vec<FreeVariable>,
    /// Only an integer is ever `Whole` here.
    pub readings: Vec<Reading<Placed>>,
}

impl<'a> Translator<'a> {
    /// The constants in `free`, which the model has, stay names.
    pub fn new(alphabet: &'a Alphabet, member: &Member, point: &Point, free: &[usize]) -> Self {
        let mut vocabulary = point.vocabulary(free);
        alphabet.observables().iter().for_each(|it| vocabulary.add_observable(it.clone()));
        let spelling = |constant: usize| member.spellings[constant].clone().unwrap_or_default();
        let constant = |name: &str| {
            let constant = point.names.iter().position(|known| known == name)?;
            let value = || format!("({})", point.values[constant]);
            Some(if free.contains(&constant) { spelling(constant) } else { value() })
        };
        let place = |text: &Text| (substituted(text, &constant), text.expression.span);
        let reading = |(reading, observable): (&Reading<Text>, &FreeVariable)| match reading {
            Reading::Cases(cases) => {
                Reading::Cases(cases.iter().map(|case| case.as_ref().map(place)).collect())
            }
            Reading::Whole(text) => by_cases(place(text), &observable.sort),
        };
        let parameter =
            |&free| FreeVariable { name: spelling(free), sort: Sort::Real, span: Span::default() };
        Self {
            alphabet,
            vocabulary,
            parameters: free.iter().map(parameter).collect(),
            readings: member.readings.iter().zip(alphabet.observables()).map(reading).collect(),
        }
    }

    /// A condition on the free constants.
    pub fn assumption(&self, condition: &Expression) -> Written {
        Ok(self.vocabulary.assumption(condition)?.display(&self.parameters).to_string())
    }

    pub fn property(&self, property: &Property) -> Written {
        Ok(match &property.query {
            Query::Path(path, predicate) => {
                let quantifier = match path {
                    Path::Reachable => "E<>",
                    Path::Invariant => "A[]",
                    Path::PotentiallyAlways => "E[]",
                    Path::Inevitable => "A<>",
                    Path::Recurrent => "E[]<>",
                };
                format!("{quantifier} {}", self.predicate(predicate)?)
            }
            Query::LeadsTo { trigger, deadline, response } => {
                let deadline = deadline.as_ref().map(|it| self.bound(it)).transpose()?;
                let deadline = deadline.map(|it| format!("[<={it}]")).unwrap_or_default();
                format!("{} -->{deadline} {}", self.predicate(trigger)?, self.predicate(response)?)
            }
            Query::Ltl(formula) => format!("ltl {{ {} }}", self.predicate(formula)?),
            Query::Countertrace(parts) => {
                let parts = parts.iter().map(|part| self.part(part));
                format!("dc {{ not ({}) }}", parts.collect::<Result<Vec<_>, _>>()?.join("; "))
            }
            Query::Measure { .. } => {
                let message = "`sup` and `inf` have no verdict for models to agree on";
                let help = "state the bound, as in `A[] count <= 2` or `p -->[<=5] q`";
                return Err(
                    Diagnostic::unsupported(property.span, message).with_help(help.to_owned())
                );
            }
        })
    }

    fn part(&self, part: &Part) -> Written {
        let state = part.state.as_ref().map(|state| self.predicate(state)).transpose()?;
        let state = state.map_or("true".to_owned(), |state| format!("[{state}]"));
        let Some((relation, bound)) = &part.length else { return Ok(state) };
        Ok(format!("{state} && len {} {}", relation.symbol(), self.bound(bound)?))
    }

    fn bound(&self, written: &Expression) -> Written {
        let bound = self.vocabulary.bound(written)?;
        if bound.as_constant().is_some_and(|number| !number.is_integer()) {
            let message = format!("a bound is a whole number, but this is {}", bound.constant);
            return Err(Diagnostic::error(written.span, message));
        }
        Ok(format!("({})", bound.display(&self.parameters)))
    }

    fn predicate(&self, written: &Expression) -> Written {
        let is_deadlock =
            |it: &Expression| matches!(&it.kind, Kind::Name(name) if name.text == "deadlock");
        if !written.any(&|it| is_deadlock(it) || matches!(it.kind, Kind::Temporal(_))) {
            return self.formula(&self.vocabulary.assertion(written)?, written.span);
        }
        let operands = written.operands.iter().map(|operand| self.predicate(operand));
        let operands = operands.collect::<Result<Vec<_>, _>>();
        let (prefix, infix) = match written.kind {
            Kind::Name(_) => ("deadlock", ""),
            Kind::Unary(UnaryOp::Not) => ("!", ""),
            Kind::And => ("", " && "),
            Kind::Or => ("", " || "),
            Kind::Imply => ("!", " || "),
            Kind::Temporal(Temporal::Always) => ("[] ", ""),
            Kind::Temporal(Temporal::Eventually) => ("<> ", ""),
            Kind::Temporal(Temporal::Next) => ("X ", ""),
            Kind::Temporal(Temporal::Until) => ("", " U "),
            Kind::Temporal(Temporal::WeakUntil) => ("", " W "),
            Kind::Temporal(Temporal::Release) => ("", " V "),
            Kind::Temporal(Temporal::Equivalent) => ("", " <-> "),
            _ => {
                let message = "only logical operators apply to `deadlock` and temporal formulas";
                return Err(Diagnostic::error(written.span, message));
            }
        };
        Ok(format!("({prefix}{})", operands?.join(infix)))
    }

    fn formula(&self, formula: &Formula, span: Span) -> Written {
        match formula {
            Formula::Compare(term, relation) => {
                let tabled = term.factors.keys().filter(|&&it| self.cases(it).is_some());
                let count = tabled.map(|&it| self.alphabet.size(it)).fold(1, u64::saturating_mul);
                let written = (count <= MOST_CASES).then(|| self.comparison(term, *relation));
                written.flatten().ok_or_else(|| {
                    Diagnostic::error(span, "a comparison here has too many cases to write out")
                })
            }
            Formula::Not(inner) => Ok(format!("(!{})", self.formula(inner, span)?)),
            Formula::And(parts) | Formula::Or(parts) => {
                let parts = parts.iter().map(|part| self.formula(part, span));
                Ok(joined(matches!(formula, Formula::And(_)), parts.collect::<Result<_, _>>()?))
            }
        }
    }

    fn cases(&self, observable: usize) -> Option<&[Option<Placed>]> {
        let Reading::Cases(cases) = &self.readings[observable] else { return None };
        Some(cases)
    }

    /// `term ~ 0`, by cases on each observable that is no number in the model.
    fn comparison(&self, term: &Affine, relation: Relation) -> Option<String> {
        let mut tabled = term.factors.keys().filter_map(|&it| Some((it, self.cases(it)?)));
        let Some((observable, cases)) = tabled.next() else {
            return self.arithmetic(term, relation);
        };
        let mut alternatives = Vec::new();
        for (value, case) in self.alphabet.range(observable).zip(cases) {
            let rest = term.substitute(&|other| match other == observable {
                true => Affine::integer(value.into()),
                false => Affine::variable(other),
            })?;
            let others = || cases.iter().flatten().map(|(text, _)| text.clone()).collect();
            let otherwise = || format!("(!{})", joined(false, others()));
            let case = case.as_ref().map_or_else(otherwise, |(text, _)| text.clone());
            match Formula::compare(rest.clone(), relation).as_truth() {
                Some(false) => {}
                Some(true) => alternatives.push(case),
                None => {
                    alternatives.push(joined(true, vec![case, self.comparison(&rest, relation)?]));
                }
            }
        }
        Some(joined(false, alternatives))
    }

    fn arithmetic(&self, term: &Affine, relation: Relation) -> Option<String> {
        let mut numbers = term.factors.values().chain([&term.constant]);
        let common = numbers.try_fold(1_i128, |common, number| {
            Some(common.lcm(number.denom())).filter(|&common| common <= i32::MAX.into())
        })?;
        let named = |(reading, observable): (&Reading<Placed>, &FreeVariable)| match reading {
            Reading::Whole((text, _)) => FreeVariable { name: text.clone(), ..observable.clone() },
            Reading::Cases(_) => observable.clone(),
        };
        let names = self.readings.iter().zip(self.alphabet.observables()).map(named);
        let whole = Formula::Compare(term.times(Time::from(common))?, relation);
        Some(format!("({})", whole.display(&names.collect::<Vec<_>>())))
    }
}

/// The conjunction if `all`, else the disjunction.
fn joined(all: bool, mut parts: Vec<String>) -> String {
    match parts.len() {
        0 => all.to_string(),
        1 => parts.remove(0),
        _ => format!("({})", parts.join(if all { " && " } else { " || " })),
    }
}

/// What an expression says of each value, unless those are numbers.
fn by_cases((text, span): Placed, sort: &Sort) -> Reading<Placed> {
    match sort {
        Sort::Bool => Reading::Cases(vec![None, Some((text, span))]),
        Sort::Named(names) => {
            let case = |name| Some((format!("({text} == {name})"), span));
            Reading::Cases(names.iter().map(case).collect())
        }
        Sort::Int(_) | Sort::Real => Reading::Whole((text, span)),
    }
}

/// `text` in brackets, with each name replaced that `replacement` knows.
fn substituted(text: &Text, replacement: &impl Fn(&str) -> Option<String>) -> String {
    type Edits = Vec<(Range<usize>, String)>;
    fn collect(at: &Expression, replacement: &dyn Fn(&str) -> Option<String>, edits: &mut Edits) {
        let within = |name: &str| match &at.kind {
            Kind::Quantified(_, binder) if binder.name.text == name => None,
            _ => replacement(name),
        };
        if let Kind::Name(name) = &at.kind {
            edits.extend(replacement(&name.text).map(|new| (name.span.range(), new)));
        }
        at.operands.iter().for_each(|operand| collect(operand, &within, edits));
    }
    let (mut written, mut edits) = (text.source.text().to_owned(), Vec::new());
    // Read on its own, its places are those in `written`.
    let alone = Reader::default()
        .expression(&Excerpt::new(FileId::default(), 0, &written), 0..written.len());
    collect(&alone.expect("it has been read before"), replacement, &mut edits);
    edits.sort_by_key(|(range, _)| range.start);
    edits.into_iter().rev().for_each(|(range, new)| written.replace_range(range, &new));
    // The line break ends any comment.
    format!("({written}\n)")
}
