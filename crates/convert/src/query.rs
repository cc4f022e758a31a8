//! Queries in the common query language, and `.q` files of them.

use tockwise_ir::{Direction, Expr, Ltl, Measure, Part, Place, Predicate, Quantity, Query};

use crate::code::{Code, Level, comment_text};
use crate::expression::{Dialect, relation};
use crate::{Question, Refusable, Refusal};

/// The text of `query`. `names` spells things as a query on the new model does.
///
/// Checks that exist only by name are refused: a writer whose language has them sees to them first.
pub fn text(names: &mut impl Dialect, query: &Query) -> Refusable<String> {
    let mut path = |quantifier, p| Ok(format!("{quantifier} {}", predicate(names, p)?));
    let refuse = |construct| Err(Refusal::new(construct, None));
    match query {
        Query::Reachable(p) => path("E<>", p),
        Query::Invariant(p) => path("A[]", p),
        Query::PotentiallyAlways(p) => path("E[]", p),
        Query::Inevitable(p) => path("A<>", p),
        Query::Recurrent(p) => path("E[]<>", p),
        Query::LeadsTo(p, q) => leads_to(names, p, "-->", q),
        Query::BoundedResponse(p, time, q) => leads_to(names, p, &format!("-->[<={time}]"), q),
        Query::Ltl(formula, _) => Ok(format!("ltl {{ {} }}", ltl(names, formula)?)),
        Query::Extremes(measure) => extremes(names, measure),
        Query::Countertrace(parts) => {
            let parts = parts.iter().map(|it| part(names, it)).collect::<Refusable<Vec<_>>>()?;
            Ok(format!("dc {{ not ({}) }}", parts.join("; ")))
        }
        Query::Assertions => refuse("the check for failed assertions"),
        Query::Progress(_) => refuse("the check for cycles without progress"),
        Query::Never { .. } => refuse("a never claim"),
        Query::Phases(_) => refuse("a query on phase automata"),
    }
}

/// A property of one state.
pub fn predicate(names: &mut impl Dialect, p: &Predicate) -> Refusable<Code> {
    let mut each = |parts: &[Predicate], neutral| -> Refusable<Vec<Code>> {
        let matters = |part: &&Predicate| **part != Predicate::Data(Expr::Const(neutral));
        parts.iter().filter(matters).map(|part| predicate(names, part)).collect()
    };
    Ok(match p {
        Predicate::And(parts) => Code::all(each(parts, 1)?).unwrap_or_else(|| Code::atom("true")),
        Predicate::Or(parts) => Code::any(each(parts, 0)?).unwrap_or_else(|| Code::atom("false")),
        Predicate::Data(expr) => match expr.constant() {
            Some(value) => Code::atom((value != 0).to_string()),
            None => names.truth(expr)?,
        },
        Predicate::Clock(constraint) => names.constraint(constraint)?,
        Predicate::Deadlock => Code::atom("deadlock"),
        Predicate::Not(inner) if **inner == Predicate::Deadlock => {
            Code::new("not deadlock", Level::Prefix)
        }
        Predicate::Not(inner) => Code::prefix("!", predicate(names, inner)?),
    })
}

fn leads_to(
    names: &mut impl Dialect,
    trigger: &Predicate,
    arrow: &str,
    response: &Predicate,
) -> Refusable<String> {
    let trigger = predicate(names, trigger)?.at_least(Level::Or);
    Ok(format!("{trigger} {arrow} {}", predicate(names, response)?.at_least(Level::Or)))
}

fn extremes(names: &mut impl Dialect, measure: &Measure) -> Refusable<String> {
    let direction = match measure.direction {
        Direction::Supremum => "sup",
        Direction::Infimum => "inf",
    };
    let among = match &measure.among {
        among if *among == Predicate::TRUE => String::new(),
        among => format!("{{{}}}", predicate(names, among)?),
    };
    let quantities = measure.quantities.iter().map(|(_, quantity)| match quantity {
        Quantity::Data(expr) => Ok(names.value(expr)?.at_least(Level::Or)),
        Quantity::Clock(clock) => Ok(names.clock(&Place::fixed(*clock))?.text),
    });
    Ok(format!("{direction}{among}: {}", quantities.collect::<Refusable<Vec<_>>>()?.join(", ")))
}

fn part(names: &mut impl Dialect, part: &Part) -> Refusable<String> {
    let state = match &part.state {
        Some(state) => format!("[{}]", names.truth(state)?),
        None => "true".to_owned(),
    };
    Ok(match part.length {
        Some((compared, bound)) => format!("{state} && len {} {bound}", relation(compared)),
        None => state,
    })
}

/// A formula, with so many brackets that Spin reads it as Tockwise does.
pub fn ltl(names: &mut impl Dialect, formula: &Ltl) -> Refusable<Code> {
    let (symbol, operands) = match formula {
        Ltl::Atom(expr) => return Ok(Code::atom(names.truth(expr)?.above(Level::Prefix))),
        Ltl::Not(inner) => return Ok(Code::prefix("!", ltl(names, inner)?)),
        Ltl::Next(inner) => return modal(names, "X", inner),
        Ltl::Eventually(inner) => return modal(names, "<>", inner),
        Ltl::Always(inner) => return modal(names, "[]", inner),
        Ltl::And(operands) => ("&&", operands),
        Ltl::Or(operands) => ("||", operands),
        Ltl::Equivalent(operands) => ("<->", operands),
        Ltl::Until(operands) => ("U", operands),
        Ltl::WeakUntil(operands) => ("W", operands),
        Ltl::Release(operands) => ("V", operands),
    };
    let left = ltl(names, &operands[0])?.at_least(Level::Prefix);
    let right = ltl(names, &operands[1])?.at_least(Level::Prefix);
    Ok(Code::new(format!("{left} {symbol} {right}"), Level::Loosest))
}

fn modal(names: &mut impl Dialect, symbol: &str, operand: &Ltl) -> Refusable<Code> {
    let operand = ltl(names, operand)?.at_least(Level::Prefix);
    Ok(Code::new(format!("{symbol} {operand}"), Level::Loosest))
}

/// A `.q` file with each query that was `written`, and a comment in place of each other one.
pub fn file(questions: &[Question], written: &[Refusable<String>]) -> String {
    let entry = |(question, written): (&Question, &Refusable<String>)| match written {
        Ok(text) => match question.comment {
            Some(comment) => {
                let lines: Vec<_> = comment.lines().map(comment_text).collect();
                format!("/*\n{}\n*/\n{text}\n", lines.join("\n"))
            }
            None => format!("{text}\n"),
        },
        Err(refusal) => format!("// {}\n", comment_text(&left_out(question, refusal))),
    };
    questions.iter().zip(written).map(entry).collect::<Vec<_>>().join("\n")
}

/// What an output says in place of a query that it cannot carry. It is not yet safe in a comment.
pub fn left_out(question: &Question, refusal: &Refusal) -> String {
    format!("Left out ({}): {}", refusal.construct, question.text)
}
