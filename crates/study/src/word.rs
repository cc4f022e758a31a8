//! Timed words over the observables of a study.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use tockwise_ir::{Diagnostic, FreeVariable, Sort, Time};
use tockwise_query::Excerpt;
use tockwise_query::ast::Expression;
use tockwise_query::syntax::Reader;

use crate::grid::Point;
use crate::study::unknown;

/// The observables of a study. Each has finitely many values.
#[derive(Clone, Debug, Default)]
pub struct Alphabet {
    observables: Vec<FreeVariable>,
    /// For each, the number of valuations of those before it.
    weights: Vec<u64>,
}

/// A value for each observable of an [`Alphabet`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Valuation(u64);

impl Alphabet {
    /// Gives nothing if there are too many valuations to number.
    pub(crate) fn new(observables: Vec<FreeVariable>) -> Option<Self> {
        let mut alphabet = Self { observables, weights: Vec::new() };
        let mut weight: u64 = 1;
        for observable in 0..alphabet.observables.len() {
            alphabet.weights.push(weight);
            weight = weight.checked_mul(alphabet.size(observable))?;
        }
        Some(alphabet)
    }

    /// The observables, in the order of the study.
    pub fn observables(&self) -> &[FreeVariable] {
        &self.observables
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.observables.iter().map(|observable| observable.name.as_str())
    }

    pub(crate) fn range(&self, observable: usize) -> RangeInclusive<i32> {
        finite_values(&self.observables[observable].sort).expect("a study has no other sorts")
    }

    pub(crate) fn size(&self, observable: usize) -> u64 {
        let range = self.range(observable);
        u64::from(range.end().abs_diff(*range.start())) + 1
    }

    /// The value of one observable, as a number.
    pub fn value(&self, valuation: Valuation, observable: usize) -> i32 {
        let digit = valuation.0 / self.weights[observable] % self.size(observable);
        self.range(observable).start().wrapping_add_unsigned(digit as u32)
    }

    /// `valuation` with another value, which is in range, for one observable.
    pub(crate) fn with(&self, valuation: Valuation, observable: usize, value: i32) -> Valuation {
        let part = |value: i32| {
            u64::from(value.abs_diff(*self.range(observable).start())) * self.weights[observable]
        };
        Valuation(valuation.0 - part(self.value(valuation, observable)) + part(value))
    }

    pub(crate) fn label(&self, observable: usize, value: i32) -> String {
        tockwise_report::value(&self.observables[observable], i128::from(value).into())
    }

    /// The value that `label` writes.
    pub(crate) fn read_value(
        &self,
        observable: usize,
        label: &str,
        span: tockwise_ir::Span,
    ) -> Result<i32, Diagnostic> {
        let (FreeVariable { name, sort, .. }, range) =
            (&self.observables[observable], self.range(observable));
        if let Sort::Int(_) = sort {
            let message =
                format!("`{name}` is from {} to {}, not `{label}`", range.start(), range.end());
            let value = label.parse().ok().filter(|value| range.contains(value));
            return value.ok_or_else(|| Diagnostic::error(span, message));
        }
        let labels: Vec<_> = range.map(|value| self.label(observable, value)).collect();
        let found = labels.iter().position(|known| known == label).map(|value| value as i32);
        let known = labels.iter().map(String::as_str);
        found.ok_or_else(|| unknown(&format!("value of `{name}` called"), label, span, known))
    }

    /// `Track=A Gate=O`, without what is the same `before`.
    pub fn show(&self, valuation: Valuation, before: Option<Valuation>) -> String {
        let shown = self.names().enumerate().filter_map(|(observable, name)| {
            let value = self.value(valuation, observable);
            let is_new = before.is_none_or(|before| self.value(before, observable) != value);
            is_new.then(|| format!("{name}={}", self.label(observable, value)))
        });
        shown.collect::<Vec<_>>().join(" ")
    }
}

/// The values of a sort that has only finitely many.
pub(crate) fn finite_values(sort: &Sort) -> Option<RangeInclusive<i32>> {
    tockwise_compose::finite_range(sort).map(|range| range.low..=range.high)
}

/// Values that the observables keep for a positive time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The values.
    pub valuation: Valuation,
    /// The time.
    pub length: Time,
}

/// Pieces one after another, each with other values than the one before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(Vec<Piece>);

/// Pieces without length are dropped, and neighbours with equal values joined.
impl FromIterator<Piece> for Word {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        let mut word: Vec<Piece> = Vec::new();
        for piece in pieces.into_iter().filter(|piece| piece.length > Time::ZERO) {
            match word.last_mut() {
                Some(last) if last.valuation == piece.valuation => last.length += piece.length,
                _ => word.push(piece),
            }
        }
        Self(word)
    }
}

impl Word {
    /// Its pieces.
    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// Shows it as a study would write it.
    pub fn display(&self, alphabet: &Alphabet) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let mut before = None;
            for Piece { valuation, length } in &self.0 {
                let gap = if before.is_some() { "; " } else { "" };
                write!(f, "{gap}{} for {length}", alphabet.show(*valuation, before))?;
                before = Some(*valuation);
            }
            Ok(())
        })
    }
}

/// A word whose lengths may depend on the constants.
#[derive(Debug)]
pub(crate) struct Pattern(Vec<(Valuation, Expression)>);

impl Pattern {
    pub fn read(source: &Excerpt, alphabet: &Alphabet) -> Result<Self, Diagnostic> {
        let text = source.text().trim_end();
        let (mut pieces, mut start) = (Vec::<(Valuation, _)>::new(), 0);
        for written in text.strip_suffix(';').unwrap_or(text).split(';') {
            let (range, before) = (start..start + written.len(), pieces.last().map(|it| it.0));
            pieces.push(read_piece(source, range, before, alphabet)?);
            start += written.len() + 1;
        }
        Ok(Self(pieces))
    }

    pub fn at(&self, point: &Point) -> Result<Word, Diagnostic> {
        let (vocabulary, mut total) = (point.vocabulary(&[]), Time::ZERO);
        let piece = |(valuation, written): &(Valuation, Expression)| {
            let length = vocabulary.bound(written)?.constant;
            let mistake = |message| Err(Diagnostic::error(written.span, message));
            if length <= Time::ZERO {
                return mistake(format!("a length is positive, but this is {length}"));
            }
            // So that no sum of lengths overflows.
            total += length;
            if *total.denom() > i128::from(u32::MAX) {
                return mistake("the lengths up to here have too many denominators".to_owned());
            }
            Ok(Piece { valuation: *valuation, length })
        };
        self.0.iter().map(piece).collect()
    }
}

fn read_piece(
    source: &Excerpt,
    range: Range<usize>,
    before: Option<Valuation>,
    alphabet: &Alphabet,
) -> Result<(Valuation, Expression), Diagnostic> {
    let tokens = tokens(source.text(), range.clone());
    let text = |token: &Range<usize>| &source.text()[token.clone()];
    let malformed = |range| {
        Diagnostic::error(source.span(range), "expected values and a length")
            .with_help("a piece is written like `Track=A Gate=O for 3/2`".to_owned())
    };
    let whole = tokens.first().map_or(range.start, |first| first.start)..range.end;
    let end = tokens.iter().position(|token| text(token) == "for").filter(|&end| end > 0);
    let end = end.ok_or_else(|| malformed(whole.clone()))?;
    let (mut valuation, mut given) = (before.unwrap_or_default(), Vec::new());
    for assignment in tokens[..end].chunks(3) {
        let ([name, _, value], Some("=")) = (assignment, assignment.get(1).map(text)) else {
            return Err(malformed(assignment[0].clone()));
        };
        let span = source.span(name.clone());
        let observable = alphabet.names().position(|known| known == text(name));
        let observable =
            observable.ok_or_else(|| unknown("observable", text(name), span, alphabet.names()))?;
        if given.contains(&observable) {
            return Err(Diagnostic::error(span, format!("`{}` has two values", text(name))));
        }
        given.push(observable);
        let value = alphabet.read_value(observable, text(value), source.span(value.clone()))?;
        valuation = alphabet.with(valuation, observable, value);
    }
    let mut missing = alphabet.names().enumerate().filter(|(number, _)| !given.contains(number));
    if let (None, Some((_, name))) = (before, missing.next()) {
        let message = format!("the first piece has to give `{name}` a value");
        return Err(Diagnostic::error(source.span(whole), message));
    }
    Ok((valuation, Reader::default().expression(source, tokens[end].end..range.end)?))
}

/// Each `=`, and what stands between those, blanks and commas.
fn tokens(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let characters = text[range.clone()].char_indices();
    for (offset, character) in characters.filter(|&(_, it)| it != ',' && !it.is_whitespace()) {
        let start = range.start + offset;
        let end = start + character.len_utf8();
        match tokens.last_mut() {
            Some(last) if last.end == start && character != '=' && &text[last.clone()] != "=" => {
                last.end = end;
            }
            _ => tokens.push(start..end),
        }
    }
    tokens
}
