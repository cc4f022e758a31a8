//! Lowers expressions, telling those on integers from those on clocks.

use tockwise_ir::{
    BinaryOp, ClockConstraint, ClockId, Conjunct, Diagnostic, Expr, Guard, Id, Index, Place,
    Relation, Test, UnaryOp,
};

use crate::syntax::{Node, Rule, Text};
use crate::variables::{Array, First, Variables};

/// The most operators above any operand. Evaluation recurses on them.
const MOST_DEPTH: usize = 500;
/// The depth charged for the middle of `a < b < c`. It is copied, so nesting it doubles the tree.
const CHAIN_DEPTH: usize = 100;

/// What an expression turns out to be.
#[derive(Clone)]
pub(crate) enum Value {
    Integer(Expr),
    /// Comparisons, perhaps of clocks.
    Conjuncts(Guard),
    Clock(Place<ClockId>),
    /// `x - y`
    Difference(Place<ClockId>, Place<ClockId>),
    /// `x + n`
    Shifted(Place<ClockId>, Expr),
}

impl Value {
    /// The integer that `text` must be.
    pub fn into_integer(self, text: Text) -> Result<Expr, Diagnostic> {
        let conjuncts = match self {
            Self::Integer(expr) => return Ok(expr),
            Self::Conjuncts(conjuncts) => conjuncts,
            _ => return Err(text.error("expected an integer, found a clock")),
        };
        let parts = conjuncts.into_iter().map(|conjunct| match conjunct.test {
            Test::Data(expr) => Ok(expr),
            Test::Clock(_) => Err(Diagnostic::error(
                conjunct.span,
                "a clock can be compared only in a conjunct of a guard or an invariant",
            )),
        });
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        Ok(<[Expr; 1]>::try_from(parts).map_or_else(Expr::And, |[only]| only))
    }

    fn into_guard(self, text: Text) -> Result<Guard, Diagnostic> {
        match self {
            Self::Conjuncts(conjuncts) => Ok(conjuncts),
            Self::Integer(expr) => Ok(vec![conjunct(Test::Data(expr), text)]),
            _ => Err(text.error("a clock is not a condition until it is compared with something")),
        }
    }
}

/// Lowers the expressions at one depth of a tree.
#[derive(Clone, Copy)]
pub(crate) struct Lowering<'v, 'a> {
    variables: &'v Variables<'a>,
    depth: usize,
}

impl<'v, 'a> Lowering<'v, 'a> {
    pub fn new(variables: &'v Variables<'a>) -> Self {
        Self { variables, depth: 0 }
    }

    pub fn guard(self, node: &Node) -> Result<Guard, Diagnostic> {
        self.value(node)?.into_guard(node.text())
    }

    pub fn integer(self, node: &Node) -> Result<Expr, Diagnostic> {
        self.value(node)?.into_integer(node.text())
    }

    pub fn value(self, node: &Node) -> Result<Value, Diagnostic> {
        let mut node = node.clone();
        // Most levels of precedence have no operator, and are passed without recursion.
        while node.rule() != Rule::access && node.parts().count() == 1 {
            node = node.parts().required();
        }
        let parts: Vec<_> = node.parts().collect();
        match node.rule() {
            Rule::number => Ok(Value::Integer(Expr::Const(node.text().integer()?))),
            Rule::access => self.deeper(1, &node)?.access(&node),
            Rule::conjunction => self.deeper(1, &node)?.conjunction(&parts),
            Rule::conditional => self.deeper(1, &node)?.conditional(&parts),
            Rule::comparison => self.deeper(2, &node)?.comparison(&parts),
            Rule::negation | Rule::signed => self.deeper(parts.len() - 1, &node)?.prefixed(&parts),
            _ => self.deeper(parts.len() / 2, &node)?.arithmetic(&parts),
        }
    }

    fn deeper(self, levels: usize, node: &Node) -> Result<Self, Diagnostic> {
        let depth = self.depth + levels;
        if depth > MOST_DEPTH {
            return Err(node.text().error("this expression is too long or too deeply nested"));
        }
        Ok(Self { depth, ..self })
    }

    /// An integer here is always an [`Expr::Load`].
    fn access(self, node: &Node) -> Result<Value, Diagnostic> {
        let mut parts = node.parts();
        let name = parts.required().text();
        let array = self.variables.find(name)?;
        let index = match parts.next() {
            Some(index) => self.integer(&index)?,
            None if array.len == 1 => Expr::Const(0),
            None => return Err(name.error(format!("the array `{}` needs an index", name.source))),
        };
        Ok(match array.first {
            First::Slot(first) => {
                Value::Integer(Expr::Load(element(first, array, index, node.text())))
            }
            First::Clock(first) => Value::Clock(element(first, array, index, node.text())),
        })
    }

    fn conjunction(self, parts: &[Node]) -> Result<Value, Diagnostic> {
        let mut conjuncts = Vec::new();
        for part in parts {
            conjuncts.extend(self.guard(part)?);
        }
        Ok(Value::Conjuncts(conjuncts))
    }

    fn conditional(self, parts: &[Node]) -> Result<Value, Diagnostic> {
        let [condition, then, otherwise] =
            [self.integer(&parts[0])?, self.integer(&parts[1])?, self.integer(&parts[2])?];
        Ok(Value::Integer(match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Expr::Conditional(Box::new([condition, then, otherwise])),
        }))
    }

    fn comparison(self, parts: &[Node]) -> Result<Value, Diagnostic> {
        let rises = |relation: &Node| relation.text().source.starts_with('<');
        let test = |left, at: usize, right| {
            let text = parts[at - 1].through(&parts[at + 1]);
            compare(left, parts[at].text().source, right, text).map(|test| conjunct(test, text))
        };
        Ok(Value::Conjuncts(match parts {
            [left, _, right] => vec![test(self.value(left)?, 1, self.value(right)?)?],
            [left, first, middle, second, right] if rises(first) && rises(second) => {
                let (left, middle) =
                    (self.value(left)?, self.deeper(CHAIN_DEPTH, middle)?.value(middle)?);
                vec![test(left, 1, middle.clone())?, test(middle, 3, self.value(right)?)?]
            }
            _ => {
                return Err(parts[3]
                    .text()
                    .error("only two comparisons, each `<` or `<=`, can be chained"));
            }
        }))
    }

    fn prefixed(self, parts: &[Node]) -> Result<Value, Diagnostic> {
        let (operators, operand) = (&parts[..parts.len() - 1], &parts[parts.len() - 1]);
        operators.iter().rev().try_fold(self.value(operand)?, |value, operator| {
            let text = operator.through(operand);
            let op = if operator.rule() == Rule::not { UnaryOp::Not } else { UnaryOp::Negate };
            if op == UnaryOp::Not
                && let Value::Conjuncts(conjuncts) = &value
                && let [Conjunct { test: Test::Clock(constraint), .. }] = &conjuncts[..]
            {
                let relation = constraint.relation.negated().ok_or_else(|| unequal_clock(text))?;
                let test = Test::Clock(ClockConstraint { relation, ..constraint.clone() });
                return Ok(Value::Conjuncts(vec![conjunct(test, text)]));
            }
            Ok(Value::Integer(Expr::unary(op, value.into_integer(operand.text())?, text.span())))
        })
    }

    fn arithmetic(self, parts: &[Node]) -> Result<Value, Diagnostic> {
        parts[1..].chunks(2).try_fold(self.value(&parts[0])?, |left, pair| {
            let op = match pair[0].text().source {
                "+" => BinaryOp::Add,
                "-" => BinaryOp::Subtract,
                "*" => BinaryOp::Multiply,
                "/" => BinaryOp::Divide,
                _ => BinaryOp::Remainder,
            };
            combine(left, op, self.value(&pair[1])?, parts[0].through(&pair[1]))
        })
    }
}

fn conjunct(test: Test, text: Text) -> Conjunct {
    let words: Vec<_> = text.source.split_whitespace().collect();
    Conjunct { when: None, test, text: words.join(" "), span: text.span() }
}

/// A constant index outside the array stays, to be a fault if it is ever reached.
fn element<I: Id>(first: I, array: Array, value: Expr, text: Text) -> Place<I> {
    let range = array.indices();
    match value.constant() {
        Some(index) if range.contains(index) => Place::fixed(first.plus(index as usize)),
        _ => Place {
            indices: vec![Index { value, range, stride: 1, span: text.span() }],
            ..Place::fixed(first)
        },
    }
}

fn combine(left: Value, op: BinaryOp, right: Value, text: Text) -> Result<Value, Diagnostic> {
    use BinaryOp::{Add, Subtract};
    use Value::{Clock, Conjuncts, Difference, Integer, Shifted};
    let apply = |a, b| Expr::binary(op, a, b, text.span());
    Ok(match (left, op, right) {
        (a @ (Integer(_) | Conjuncts(_)), _, b @ (Integer(_) | Conjuncts(_))) => {
            Integer(apply(a.into_integer(text)?, b.into_integer(text)?))
        }
        (Clock(x), Subtract, Clock(y)) => Difference(x, y),
        (Clock(x), Add, Integer(n)) | (Integer(n), Add, Clock(x)) => Shifted(x, n),
        (Shifted(x, m), Add | Subtract, Integer(n)) => Shifted(x, apply(m, n)),
        _ => return Err(text.error(
            "the only arithmetic on clocks is `x - y` in a comparison and `y + n` in an assignment",
        )),
    })
}

fn compare(left: Value, symbol: &str, right: Value, text: Text) -> Result<Test, Diagnostic> {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    use Value::{Clock, Conjuncts, Difference, Integer};
    // The relation on clocks, as written and with its sides swapped.
    let (op, relations) = match symbol {
        "<" => (BinaryOp::Less, Some((Less, Greater))),
        "<=" => (BinaryOp::LessOrEqual, Some((LessOrEqual, GreaterOrEqual))),
        "==" => (BinaryOp::Equal, Some((Equal, Equal))),
        ">=" => (BinaryOp::GreaterOrEqual, Some((GreaterOrEqual, LessOrEqual))),
        ">" => (BinaryOp::Greater, Some((Greater, Less))),
        _ => (BinaryOp::NotEqual, None),
    };
    let swapped = matches!(left, Integer(_));
    let (clock, minus, bound) = match (left, right) {
        (a @ (Integer(_) | Conjuncts(_)), b @ (Integer(_) | Conjuncts(_))) => {
            let (a, b) = (a.into_integer(text)?, b.into_integer(text)?);
            return Ok(Test::Data(Expr::binary(op, a, b, text.span())));
        }
        (Clock(x), Integer(n)) | (Integer(n), Clock(x)) => (x, None, n),
        (Difference(x, y), Integer(n)) | (Integer(n), Difference(x, y)) => (x, Some(y), n),
        (Clock(x), Clock(y)) => (x, Some(y), Expr::Const(0)),
        _ => {
            return Err(
                text.error("a clock constraint has the form `x < n`, `x - y < n` or `x < y`")
            );
        }
    };
    let (written, mirrored) = relations.ok_or_else(|| unequal_clock(text))?;
    let relation = if swapped { mirrored } else { written };
    Ok(Test::Clock(ClockConstraint { clock, minus, relation, bound }))
}

fn unequal_clock(text: Text) -> Diagnostic {
    text.error("a clock cannot be required to differ from a value")
        .with_help("use one edge for `<` and one for `>`".to_owned())
}
