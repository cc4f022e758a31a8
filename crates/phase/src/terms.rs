//! From expressions to linear terms and formulas, over the observables or over the parameters.

use num_traits::{CheckedMul, Zero, checked_pow};
use tockwise_ir::{Affine, BinaryOp, Diagnostic, Formula, Relation, Sort, Span, Time, UnaryOp};
use tockwise_query::ast::{Expression, Kind, Name};
use tockwise_query::did_you_mean;

use crate::limits;
use crate::vocabulary::{Lowered, Variable, Vocabulary};

impl Vocabulary {
    /// A condition on the observables.
    pub fn assertion(&self, expression: &Expression) -> Lowered<Formula> {
        Terms { vocabulary: self, over: Over::Observables }.condition(expression)
    }

    /// A term over the observables.
    pub fn quantity(&self, expression: &Expression) -> Lowered<Affine> {
        Terms { vocabulary: self, over: Over::Observables }.number(expression)
    }

    /// A condition on the parameters.
    pub fn assumption(&self, expression: &Expression) -> Lowered<Formula> {
        Terms { vocabulary: self, over: Over::Parameters }.condition(expression)
    }

    /// A term over the parameters.
    pub fn bound(&self, expression: &Expression) -> Lowered<Affine> {
        Terms { vocabulary: self, over: Over::Parameters }.number(expression)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Over {
    Observables,
    Parameters,
}

enum Value {
    Number(Affine),
    Condition(Formula),
    /// The observable with this index, whose sort is an enumeration.
    Named(usize),
}

struct Terms<'a> {
    vocabulary: &'a Vocabulary,
    over: Over,
}

impl Terms<'_> {
    fn condition(&self, expression: &Expression) -> Lowered<Formula> {
        match self.value(expression)? {
            Value::Condition(formula) => Ok(formula),
            other => Err(self.mismatch(expression.span, "a condition", &other)),
        }
    }

    fn number(&self, expression: &Expression) -> Lowered<Affine> {
        match self.value(expression)? {
            Value::Number(term) => Ok(term),
            other => Err(self.mismatch(expression.span, "a number", &other)),
        }
    }

    fn mismatch(&self, span: Span, expected: &str, found: &Value) -> Diagnostic {
        let help = match *found {
            Value::Named(index) => {
                let name = &self.vocabulary.observables[index].name;
                Some(format!("compare it with a value: `{name} == {}`", self.values(index)[0]))
            }
            _ => None,
        };
        let message = format!("expected {expected}, found {}", self.describe(found));
        Diagnostic::error(span, message).with_help(help)
    }

    fn describe(&self, value: &Value) -> String {
        match *value {
            Value::Number(_) => "a number".to_owned(),
            Value::Condition(_) => "a condition".to_owned(),
            Value::Named(index) => {
                format!("a value of `{}`", self.vocabulary.observables[index].name)
            }
        }
    }

    fn values(&self, observable: usize) -> &[String] {
        match &self.vocabulary.observables[observable].sort {
            Sort::Named(values) => values,
            _ => &[],
        }
    }

    fn value(&self, expression: &Expression) -> Lowered<Value> {
        let (operands, span) = (&expression.operands, expression.span);
        let conditions =
            || operands.iter().map(|it| self.condition(it)).collect::<Lowered<Vec<_>>>();
        let condition = match &expression.kind {
            Kind::Name(name) => return self.name(name),
            Kind::Integer(value) => return number(Some(Affine::integer((*value).into())), span),
            Kind::Real(text) => return number(decimal(text).map(Affine::from), span),
            Kind::Unary(UnaryOp::Negate) => {
                return number(self.number(&operands[0])?.times(Time::from(-1)), span);
            }
            Kind::Binary(op) => return self.binary(*op, &operands[0], &operands[1], span),
            Kind::Boolean(value) => Formula::truth(*value),
            Kind::Unary(UnaryOp::Not) => self.condition(&operands[0])?.negated(),
            Kind::And => bounded(Formula::all(conditions()?), span)?,
            Kind::Or => bounded(Formula::any(conditions()?), span)?,
            Kind::Imply => {
                let cause = self.condition(&operands[0])?;
                bounded(Formula::any([cause.negated(), self.condition(&operands[1])?]), span)?
            }
            Kind::Xor => {
                equivalent(self.condition(&operands[0])?, self.condition(&operands[1])?, span)?
                    .negated()
            }
            Kind::Assign(None) => {
                let error = Diagnostic::error(span, "nothing can be assigned here");
                return Err(error.with_help("compare with `==`".to_owned()));
            }
            _ => return Err(foreign(span)),
        };
        Ok(Value::Condition(condition))
    }

    fn name(&self, name: &Name) -> Lowered<Value> {
        let Name { text, span } = name;
        let values = self.vocabulary.values.get(text).map(Vec::as_slice);
        match (self.over, self.vocabulary.variables.get(text), values) {
            (_, None, None) => Err(self.vocabulary.undeclared(name)),
            (Over::Parameters, Some(Variable::Parameter(term)), _) => {
                Ok(Value::Number(term.clone()))
            }
            (Over::Parameters, ..) => {
                let message = format!("only parameters and numbers can stand here, not `{text}`");
                Err(Diagnostic::error(*span, message))
            }
            (_, Some(&Variable::Observable(index)), _) => {
                Ok(match self.vocabulary.observables[index].sort {
                    Sort::Bool => Value::Condition(has_value(index, 1)),
                    Sort::Named(_) => Value::Named(index),
                    Sort::Int(_) | Sort::Real => Value::Number(Affine::variable(index)),
                })
            }
            (_, _, Some(&[(observable, value)])) => {
                Ok(Value::Condition(has_value(observable, value)))
            }
            (_, _, Some(owners)) => {
                let [first, second] =
                    [0, 1].map(|n| &self.vocabulary.observables[owners[n].0].name);
                let message = format!("`{text}` is a value of both `{first}` and `{second}`");
                Err(Diagnostic::error(*span, message)
                    .with_help(format!("write `{first} == {text}`")))
            }
            (_, Some(Variable::Parameter(term)), _) if term.as_constant().is_some() => {
                Ok(Value::Number(term.clone()))
            }
            _ => {
                let message =
                    format!("the free parameter `{text}` can only bound a length of time");
                Err(Diagnostic::error(*span, message)
                    .with_help(format!("set it with `-D {text}=…`")))
            }
        }
    }

    fn binary(
        &self,
        op: BinaryOp,
        left: &Expression,
        right: &Expression,
        span: Span,
    ) -> Lowered<Value> {
        let relation = match op {
            BinaryOp::Equal => return self.equal(left, right, span).map(Value::Condition),
            BinaryOp::NotEqual => {
                return Ok(Value::Condition(self.equal(left, right, span)?.negated()));
            }
            BinaryOp::Less => Relation::Less,
            BinaryOp::LessOrEqual => Relation::LessOrEqual,
            BinaryOp::GreaterOrEqual => Relation::GreaterOrEqual,
            BinaryOp::Greater => Relation::Greater,
            _ => return arithmetic(op, &self.number(left)?, &self.number(right)?, span),
        };
        let left = match self.value(left)? {
            Value::Number(term) => term,
            found @ Value::Condition(_) => {
                let help = "join comparisons with `&&`; an implication is `a imply b`";
                return Err(self
                    .mismatch(left.span, "a number", &found)
                    .with_help(help.to_owned()));
            }
            found => return Err(self.mismatch(left.span, "a number", &found)),
        };
        compare(&left, relation, &self.number(right)?, span).map(Value::Condition)
    }

    fn equal(&self, left: &Expression, right: &Expression, span: Span) -> Lowered<Formula> {
        if let Some(test) = self.value_test(left, right).or_else(|| self.value_test(right, left)) {
            return test;
        }
        match (self.value(left)?, self.value(right)?) {
            (Value::Number(a), Value::Number(b)) => compare(&a, Relation::Equal, &b, span),
            (Value::Condition(a), Value::Condition(b)) => equivalent(a, b, span),
            (Value::Named(a), Value::Named(b)) if self.values(a) == self.values(b) => {
                compare(&Affine::variable(a), Relation::Equal, &Affine::variable(b), span)
            }
            (a, b) => {
                let (a, b) = (self.describe(&a), self.describe(&b));
                Err(Diagnostic::error(span, format!("{a} cannot be compared with {b}")))
            }
        }
    }

    /// `Track == E`, if the first names an enumeration and the second no other observable.
    fn value_test(&self, observable: &Expression, value: &Expression) -> Option<Lowered<Formula>> {
        let (Kind::Name(observable), Kind::Name(value)) = (&observable.kind, &value.kind) else {
            return None;
        };
        let Ok(Value::Named(index)) = self.name(observable) else {
            return None;
        };
        if let Some(number) = self.vocabulary.value_of(index, &value.text) {
            return Some(Ok(has_value(index, number)));
        }
        if let Some(Variable::Observable(_)) = self.vocabulary.variables.get(&value.text) {
            return None;
        }
        let message = format!("`{}` is not a value of `{}`", value.text, observable.text);
        let help = did_you_mean(&value.text, self.values(index).iter().map(String::as_str));
        Some(Err(Diagnostic::error(value.span, message).with_help(help)))
    }
}

fn has_value(observable: usize, value: usize) -> Formula {
    let term = Affine { constant: -Time::from(value as i128), ..Affine::variable(observable) };
    Formula::Compare(term, Relation::Equal)
}

fn foreign(span: Span) -> Diagnostic {
    let help = "they have `+ - * /`, comparisons, `!`, `&&`, `||`, `imply` and `xor`";
    Diagnostic::error(span, "the expressions of phase automata have no such operation")
        .with_help(help.to_owned())
}

fn arithmetic(op: BinaryOp, left: &Affine, right: &Affine, span: Span) -> Lowered<Value> {
    let result = match (op, left.as_constant(), right.as_constant()) {
        (BinaryOp::Add, ..) => left.plus(right),
        (BinaryOp::Subtract, ..) => left.minus(right),
        (BinaryOp::Multiply, Some(factor), _) => right.times(factor),
        (BinaryOp::Multiply, _, Some(factor)) => left.times(factor),
        (BinaryOp::Divide, _, Some(divisor)) if divisor.is_zero() => {
            return Err(Diagnostic::error(span, "this divides by zero"));
        }
        (BinaryOp::Divide, _, Some(divisor)) => left.times(divisor.recip()),
        (BinaryOp::Multiply | BinaryOp::Divide, ..) => {
            let help = "multiply and divide only by numbers".to_owned();
            return Err(Diagnostic::error(span, "this is not linear").with_help(help));
        }
        _ => return Err(foreign(span)),
    };
    number(result, span)
}

fn compare(left: &Affine, relation: Relation, right: &Affine, span: Span) -> Lowered<Formula> {
    Ok(Formula::compare(left.minus(right).ok_or_else(|| out_of_range(span))?, relation))
}

fn equivalent(left: Formula, right: Formula, span: Span) -> Lowered<Formula> {
    let both = Formula::all([left.clone(), right.clone()]);
    bounded(Formula::any([both, Formula::all([left.negated(), right.negated()])]), span)
}

fn bounded(formula: Formula, span: Span) -> Lowered<Formula> {
    let (mut size, limit) = (0, limits::COMPARISONS);
    formula.for_each_comparison(&mut |_, _| size += 1);
    if size > limit {
        let message = format!("this expands to more comparisons than the limit of {limit}");
        return Err(Diagnostic::error(span, message));
    }
    Ok(formula)
}

/// `term`, unless working it out overflowed or it passes [`limits::MAGNITUDE`].
fn number(term: Option<Affine>, span: Span) -> Lowered<Value> {
    let fits = |value: &Time| value.numer().abs().max(*value.denom()) <= limits::MAGNITUDE;
    let term = term.filter(|term| term.factors.values().chain([&term.constant]).all(fits));
    term.map(Value::Number).ok_or_else(|| out_of_range(span))
}

fn out_of_range(span: Span) -> Diagnostic {
    let limit = limits::MAGNITUDE;
    Diagnostic::error(
        span,
        format!("this needs a numerator or denominator above the limit of {limit}"),
    )
}

/// The exact value of a number such as `2.5` or `1e-3`.
fn decimal(text: &str) -> Option<Time> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = exponent.parse::<isize>().ok()?.checked_sub_unsigned(fraction.len())?;
    let power = Time::from(checked_pow(10_i128, exponent.unsigned_abs())?);
    let digits = Time::from(format!("{whole}{fraction}").parse::<i128>().ok()?);
    digits.checked_mul(&if exponent < 0 { power.recip() } else { power })
}
