//! Keeps the answers of queries, and lets `tck-reach` find those about reachability.

use tockwise_ir::{
    Conventions, Expr, Id, Interval, LocationId, Ltl, Network, Predicate, Query, Statement, Urgency,
};

use super::draft::Draft;
use super::labels::{self, Label, Places};
use super::observer::{self, Observer};
use crate::flatten::build::{self, TRUE, not, set};
use crate::flatten::{query_parts, walk};
use crate::{Question, Refusable, Refusal};

/// A search by `tck-reach` that answers a query.
pub struct Search {
    /// The position of the query.
    pub query: usize,
    /// The positions of the labels to look for.
    pub labels: Vec<usize>,
    /// Whether finding them means that the query is satisfied, and not that it is violated.
    pub satisfies: bool,
}

/// What `question` asks, if that can mean the same of the output.
pub fn carried<'a>(question: &Question<'a>, network: &Network) -> Refusable<&'a Query> {
    let query = question.query()?;
    let has_plain_paths =
        network.conventions == Conventions::default() && !network.has_hidden_states();
    match query {
        Query::Reachable(_) | Query::Invariant(_) | Query::Extremes(_) | Query::Assertions => {
            Ok(query)
        }
        _ if has_plain_paths => Ok(query),
        _ => Err(Refusal::new("a query about whole runs of a Promela model", None)),
    }
}

/// Adds the labels and the observer that `queries` need, and rewrites those to fit.
pub fn prepare(draft: &mut Draft, queries: &mut [Refusable<Query>]) -> Vec<Search> {
    let failed = queries.contains(&Ok(Query::Assertions)).then(|| flag_assertions(draft));
    let hidden = label_hidden_states(draft);
    let (mut observer, mut searches) = (None, Vec::new());
    for (position, query) in queries.iter_mut().enumerate() {
        let Ok(query) = query else { continue };
        let sees_hidden = *query == Query::Assertions;
        if let Some(failed) = failed.clone().filter(|_| sees_hidden) {
            *query = Query::Invariant(Predicate::Data(not(failed)));
        }
        let sought = match query {
            Query::Reachable(p) => Some((p.clone(), true)),
            Query::Invariant(p) => Some((p.clone().negated(), false)),
            _ => None,
        };
        if let Some((sought, satisfies)) = sought {
            let name = format!("query_{}", position + 1);
            let clauses = labels::clauses(&sought, &draft.network)
                .filter(|_| hidden.is_none())
                .or_else(|| {
                    let ways = observer::ways(&sought, &draft.network.slots)?;
                    let observer = observer.get_or_insert_with(|| Observer::new(draft));
                    let goal =
                        observer.add_goal(draft, &name, ways, sees_hidden && hidden.is_some());
                    Some(vec![Places::from([(observer.process, goal)])])
                });
            let labels = clauses.map(|clauses| label(draft, &name, clauses));
            searches.extend(labels.map(|labels| Search { query: position, labels, satisfies }));
        }
        if let Some(hidden) = hidden.as_ref().filter(|_| !sees_hidden) {
            confine(query, not(hidden.clone()));
        }
    }
    if let Some(observer) = observer {
        let mut off = None;
        for query in queries.iter_mut().flatten() {
            if notices_observer(query) {
                let off = *off.get_or_insert_with(|| observer.add_start(draft, "off"));
                confine(query, Expr::At(observer.process, off));
            }
        }
    }
    searches
}

/// The test that an assertion has failed.
fn flag_assertions(draft: &mut Draft) -> Expr {
    let failed = draft.add_variable("assertion_failed", Interval::BOOL, 0);
    for edge in draft.network.edges_mut() {
        edge.update = walk::map_simple(&edge.update, &mut |statement| match statement {
            Statement::Expect(test, _) => {
                build::branch(not(test.clone()), vec![set(failed, TRUE)], Vec::new())
            }
            other => vec![other.clone()],
        });
    }
    Expr::slot(failed)
}

/// The test that a state is hidden, if any can be.
fn label_hidden_states(draft: &mut Draft) -> Option<Expr> {
    let mut places = Places::new();
    for (id, process) in draft.network.processes() {
        let hidden =
            process.locations.iter().enumerate().filter(|it| it.1.urgency == Urgency::Transient);
        places.extend(hidden.map(|(index, _)| (id, LocationId::new(index))));
    }
    places.first()?;
    draft.labels.push(Label { name: "in_atomic".to_owned(), places, is_spoken: true });
    draft.labels.last().map(Label::holds)
}

/// A label for each of `clauses`, which is one of the model's own where that says the same.
fn label(draft: &mut Draft, name: &str, clauses: Vec<Places>) -> Vec<usize> {
    let is_alone = clauses.len() == 1;
    let label = |(places, letter): (Places, char)| {
        draft.labels.iter().position(|it| it.is_spoken && it.places == places).unwrap_or_else(
            || {
                let name = if is_alone { name.to_owned() } else { format!("{name}{letter}") };
                draft.labels.push(Label { name, places, is_spoken: false });
                draft.labels.len() - 1
            },
        )
    };
    clauses.into_iter().zip('a'..).map(label).collect()
}

/// Whether a move of the observer could change the answer. It can put off a deadlock, though it
/// cannot prevent one, and it is a step to `X`.
fn notices_observer(query: &mut Query) -> bool {
    let has_deadlock = |p: &Predicate| p.any_atom(&|it| *it == Predicate::Deadlock);
    match query {
        Query::Reachable(p) => has_deadlock(p) && !is_lasting(p, true),
        Query::Invariant(p) => has_deadlock(p) && !is_lasting(p, false),
        Query::Ltl(formula, _) => formula.has_next(),
        _ => query_parts(query).0.into_iter().any(|p| has_deadlock(p)),
    }
}

/// Whether `predicate`, once it is `truth`, stays so while time passes.
fn is_lasting(predicate: &Predicate, truth: bool) -> bool {
    match predicate {
        Predicate::Data(_) => true,
        Predicate::Clock(_) => false,
        Predicate::Deadlock => truth,
        Predicate::Not(inner) => is_lasting(inner, !truth),
        Predicate::And(parts) | Predicate::Or(parts) => {
            parts.iter().all(|it| is_lasting(it, truth))
        }
    }
}

/// Makes `query` speak only of states in which `test` holds. For a query about whole runs, no
/// move may change `test`.
fn confine(query: &mut Query, test: Expr) {
    let [inside, outside] = [test.clone(), not(test.clone())].map(Predicate::Data);
    match query {
        Query::Invariant(p) | Query::Inevitable(p) => *p = Predicate::Or(vec![outside, p.clone()]),
        Query::Ltl(formula, _) => {
            *formula = Ltl::Or(Box::new([Ltl::Atom(not(test)), formula.clone()]))
        }
        _ => {
            if let Some(p) = query_parts(query).0.into_iter().next() {
                *p = if *p == Predicate::TRUE {
                    inside
                } else {
                    Predicate::And(vec![inside, p.clone()])
                };
            }
        }
    }
}
