//! Linear arithmetic over the parameters of a network, or over its observables.
//!
//! All arithmetic is exact, and gives `None` where a number would not fit.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use num_traits::{CheckedAdd, CheckedMul, One, Signed, Zero};

use crate::{Interval, Relation, Span, Time};

/// A parameter or an observable: a variable that is no part of the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FreeVariable {
    /// Its name.
    pub name: String,
    /// Its values.
    pub sort: Sort,
    /// Its declaration.
    pub span: Span,
}

/// The values of a [`FreeVariable`], all of which are numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    /// 0 for false and 1 for true.
    Bool,
    /// The index of one of these names.
    Named(Arc<[String]>),
    /// The integers, or those of a range.
    Int(Option<Interval>),
    /// The reals.
    Real,
}

/// A constant plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Affine {
    /// The factor of each variable that occurs, by its index; never 0.
    pub factors: BTreeMap<usize, Time>,
    /// The rest.
    pub constant: Time,
}

impl From<Time> for Affine {
    fn from(constant: Time) -> Self {
        Self { factors: BTreeMap::new(), constant }
    }
}

impl Affine {
    /// A whole number.
    pub fn integer(value: i128) -> Self {
        Time::from_integer(value).into()
    }

    /// The variable with this index.
    pub fn variable(index: usize) -> Self {
        Self { factors: BTreeMap::from([(index, Time::one())]), constant: Time::zero() }
    }

    /// Its value, if no variable occurs.
    pub fn as_constant(&self) -> Option<Time> {
        self.factors.is_empty().then_some(self.constant)
    }

    /// The sum.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.clone().plus_multiple(Time::one(), other)
    }

    /// The difference.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.clone().plus_multiple(-Time::one(), other)
    }

    /// The product with a number.
    pub fn times(&self, factor: Time) -> Option<Self> {
        Self::default().plus_multiple(factor, self)
    }

    fn plus_multiple(mut self, factor: Time, other: &Self) -> Option<Self> {
        let add = |sum: &mut Time, value: &Time| {
            *sum = sum.checked_add(&factor.checked_mul(value)?)?;
            // The least integer is left out, since it has no opposite.
            sum.numer().checked_neg()
        };
        add(&mut self.constant, &other.constant)?;
        for (&index, value) in &other.factors {
            add(self.factors.entry(index).or_default(), value)?;
        }
        self.factors.retain(|_, factor| !factor.is_zero());
        Some(self)
    }

    /// The term with `replacement(n)` in the place of each variable `n`.
    pub fn substitute(&self, replacement: &impl Fn(usize) -> Self) -> Option<Self> {
        self.factors.iter().try_fold(self.constant.into(), |sum: Self, (&index, &factor)| {
            sum.plus_multiple(factor, &replacement(index))
        })
    }

    /// Its value, given that of each variable.
    pub fn value(&self, values: &[Time]) -> Option<Time> {
        self.factors.iter().try_fold(self.constant, |sum, (&index, factor)| {
            sum.checked_add(&factor.checked_mul(&values[index])?)
        })
    }

    /// Shows it as `2*a - b + 1/2`.
    pub fn display(&self, variables: &[FreeVariable]) -> impl fmt::Display {
        fmt::from_fn(|f| write_sum(f, self.summands(variables)))
    }

    fn summands<'a>(
        &'a self,
        variables: &'a [FreeVariable],
    ) -> impl Iterator<Item = Summand<'a>> + Clone {
        let named = |(&index, &factor): (&usize, &Time)| (factor, Some(&*variables[index].name));
        let constant = (!self.constant.is_zero()).then_some((self.constant, None));
        self.factors.iter().map(named).chain(constant)
    }
}

/// A multiple of the variable with this name, or a constant.
type Summand<'a> = (Time, Option<&'a str>);

fn write_sum<'a>(
    f: &mut fmt::Formatter,
    summands: impl Iterator<Item = Summand<'a>>,
) -> fmt::Result {
    let mut signs = ["", "-"];
    for (factor, name) in summands {
        f.write_str(signs[usize::from(factor.is_negative())])?;
        signs = [" + ", " - "];
        match name {
            Some(name) if factor.abs().is_one() => f.write_str(name)?,
            Some(name) => write!(f, "{}*{name}", factor.abs())?,
            None => write!(f, "{}", factor.abs())?,
        }
    }
    if signs[0].is_empty() { f.write_str("0") } else { Ok(()) }
}

/// Writes `term ~ 0` with a variable on the left, and each variable where its factor is positive.
fn write_comparison(
    f: &mut fmt::Formatter,
    term: &Affine,
    relation: Relation,
    variables: &[FreeVariable],
) -> fmt::Result {
    let turned = term.factors.values().next().is_some_and(Signed::is_negative);
    let is_left = |(factor, name): Summand<'_>| (factor.is_negative() == turned) && name.is_some();
    let summands = term.summands(variables);
    let left = summands.clone().filter(|&it| is_left(it));
    write_sum(f, left.map(|(factor, name)| (factor.abs(), name)))?;
    write!(f, " {} ", if turned { relation.mirrored() } else { relation }.symbol())?;
    let right = summands.filter(|&it| !is_left(it));
    write_sum(f, right.map(|(factor, name)| (if turned { factor } else { -factor }, name)))
}

impl Relation {
    /// The relation with its sides swapped.
    #[must_use]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Equal => Self::Equal,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Greater => Self::Less,
        }
    }

    /// The opposite, which `Equal` lacks.
    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Less => Some(Self::GreaterOrEqual),
            Self::LessOrEqual => Some(Self::Greater),
            Self::Equal => None,
            Self::GreaterOrEqual => Some(Self::Less),
            Self::Greater => Some(Self::LessOrEqual),
        }
    }

    /// Whether `left` stands in this relation to `right`.
    pub fn relates<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Equal => left == right,
            Self::GreaterOrEqual => left >= right,
            Self::Greater => left > right,
        }
    }

    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Equal => "==",
            Self::GreaterOrEqual => ">=",
            Self::Greater => ">",
        }
    }
}

/// A condition on free variables of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// The term stands in this relation to 0.
    Compare(Affine, Relation),
    /// The opposite.
    Not(Box<Formula>),
    /// All hold.
    And(Vec<Formula>),
    /// At least one holds.
    Or(Vec<Formula>),
}

impl Formula {
    /// Holds everywhere.
    pub const TRUE: Self = Self::And(Vec::new());
    /// Holds nowhere.
    pub const FALSE: Self = Self::Or(Vec::new());

    /// `TRUE` or `FALSE`.
    pub fn truth(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// Which of `TRUE` and `FALSE` it is, if either.
    pub fn as_truth(&self) -> Option<bool> {
        match self {
            Self::And(parts) if parts.is_empty() => Some(true),
            Self::Or(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// `term ~ 0`, worked out if the term is a constant.
    pub fn compare(term: Affine, relation: Relation) -> Self {
        match term.as_constant() {
            Some(value) => Self::truth(relation.relates(value, Time::zero())),
            None => Self::Compare(term, relation),
        }
    }

    /// The conjunction, flat and without constants.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(false, parts)
    }

    /// The disjunction, flat and without constants.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(true, parts)
    }

    /// `decisive` is the truth value of a part that settles the whole.
    fn chain(decisive: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (part, decisive) {
                (Self::And(inner), false) | (Self::Or(inner), true) => kept.extend(inner),
                (part, _) if part.as_truth().is_some() => return part,
                (part, _) => kept.push(part),
            }
        }
        match <[Self; 1]>::try_from(kept) {
            Ok([only]) => only,
            Err(kept) if decisive => Self::Or(kept),
            Err(kept) => Self::And(kept),
        }
    }

    /// The opposite, with no `Not` round a constant, an inequality or a `Not`.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::Compare(term, relation) if let Some(opposite) = relation.negated() => {
                Self::Compare(term, opposite)
            }
            _ if let Some(value) = self.as_truth() => Self::truth(!value),
            _ => Self::Not(Box::new(self)),
        }
    }

    /// The formula with `replacement(n)` in the place of each variable `n`, and constants folded.
    pub fn substitute(&self, replacement: &impl Fn(usize) -> Affine) -> Option<Self> {
        Some(match self {
            Self::Compare(term, relation) => {
                Self::compare(term.substitute(replacement)?, *relation)
            }
            Self::Not(inner) => inner.substitute(replacement)?.negated(),
            Self::And(parts) | Self::Or(parts) => {
                let parts = parts.iter().map(|part| part.substitute(replacement));
                Self::chain(matches!(self, Self::Or(_)), parts.collect::<Option<Vec<_>>>()?)
            }
        })
    }

    /// Whether it holds, given the value of each variable.
    pub fn holds(&self, values: &[Time]) -> Option<bool> {
        self.substitute(&|index| values[index].into())?.as_truth()
    }

    /// Runs `visit` on each comparison in it.
    pub fn for_each_comparison<'a>(&'a self, visit: &mut impl FnMut(&'a Affine, Relation)) {
        match self {
            Self::Compare(term, relation) => visit(term, *relation),
            Self::Not(inner) => inner.for_each_comparison(visit),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.for_each_comparison(visit));
            }
        }
    }

    /// Shows it as `a >= 0 && b > a || 2*a == 1`, with all values as numbers.
    pub fn display(&self, variables: &[FreeVariable]) -> impl fmt::Display {
        fmt::from_fn(|f| self.write(f, variables))
    }

    fn write(&self, f: &mut fmt::Formatter, variables: &[FreeVariable]) -> fmt::Result {
        let (parts, operator) = match self {
            _ if let Some(value) = self.as_truth() => return write!(f, "{value}"),
            Self::Compare(term, relation) => {
                return write_comparison(f, term, *relation, variables);
            }
            Self::Not(inner) => return write!(f, "!({})", inner.display(variables)),
            Self::And(parts) => (parts, " && "),
            Self::Or(parts) => (parts, " || "),
        };
        for (position, part) in parts.iter().enumerate() {
            let loose = matches!((self, part), (Self::And(_), Self::Or(_)));
            let (open, close) = if loose { ("(", ")") } else { ("", "") };
            let operator = if position == 0 { "" } else { operator };
            write!(f, "{operator}{open}{}{close}", part.display(variables))?;
        }
        Ok(())
    }
}

impl Default for Formula {
    fn default() -> Self {
        Self::TRUE
    }
}

/// A set of values of the parameters, as a union of conjunctions of terms compared with 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(pub Vec<Vec<(Affine, Relation)>>);

impl Region {
    /// The same set as a formula.
    pub fn to_formula(&self) -> Formula {
        let compare = |(term, relation): &(Affine, _)| Formula::compare(term.clone(), *relation);
        Formula::any(self.0.iter().map(|part| Formula::all(part.iter().map(compare))))
    }

    /// Whether it has no parts. An engine hands out no region with a part that is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has this point.
    pub fn contains(&self, values: &[Time]) -> Option<bool> {
        self.to_formula().holds(values)
    }

    /// Shows it as `a >= 0 && b > a || 2*a == 1`, `true` or `false`.
    pub fn display(&self, parameters: &[FreeVariable]) -> impl fmt::Display {
        fmt::from_fn(|f| self.to_formula().write(f, parameters))
    }
}
