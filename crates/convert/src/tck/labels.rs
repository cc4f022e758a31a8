//! Labels, which are all that `tck-reach` can search for: a state that has each of a list of them.

use std::collections::BTreeSet;

use tockwise_ir::{Expr, Id, LocationId, Network, Predicate, ProcessId, UnaryOp};
use tockwise_query::Scope;

/// The most labels in one search. A predicate that needs more is left to the observer.
const MOST_LABELS: usize = 8;

pub type Places = BTreeSet<(ProcessId, LocationId)>;

pub struct Label {
    pub name: String,
    /// The locations that carry it.
    pub places: Places,
    /// Whether queries are written with it.
    pub is_spoken: bool,
}

impl Label {
    pub fn holds(&self) -> Expr {
        Expr::Or(
            self.places.iter().map(|&(process, location)| Expr::At(process, location)).collect(),
        )
    }
}

/// The labels that the model has already.
pub fn of_model(scope: &Scope) -> Vec<Label> {
    let label = |(name, holds): (&str, &Expr)| {
        let places = places(holds).filter(|_| matches!(holds, Expr::Or(_)))?;
        Some(Label { name: name.to_owned(), places, is_spoken: true })
    };
    scope.propositions().into_iter().filter_map(label).collect()
}

/// The locations of a test that says no more than that some process is at one of them.
pub fn places(test: &Expr) -> Option<Places> {
    match test {
        Expr::At(process, location) => Some(Places::from([(*process, *location)])),
        Expr::Or(parts) => {
            let each = parts.iter().map(places).collect::<Option<Vec<_>>>()?;
            Some(each.into_iter().flatten().collect())
        }
        _ => None,
    }
}

/// Sets of locations such that `sought` holds just where each has a process in it.
pub fn clauses(sought: &Predicate, network: &Network) -> Option<Vec<Places>> {
    let clauses = of_test(&as_test(sought)?, true, network)?;
    let is_usable = (1..=MOST_LABELS).contains(&clauses.len()) && !clauses.contains(&Places::new());
    is_usable.then_some(clauses)
}

fn as_test(predicate: &Predicate) -> Option<Expr> {
    let each = |parts: &[Predicate]| parts.iter().map(as_test).collect::<Option<Vec<_>>>();
    match predicate {
        Predicate::Data(test) => Some(test.clone()),
        Predicate::Not(inner) => as_test(inner).map(crate::flatten::build::not),
        Predicate::And(parts) => each(parts).map(Expr::And),
        Predicate::Or(parts) => each(parts).map(Expr::Or),
        Predicate::Clock(_) | Predicate::Deadlock => None,
    }
}

fn of_test(test: &Expr, truth: bool, network: &Network) -> Option<Vec<Places>> {
    match test {
        Expr::At(process, location) => {
            let all = (0..network.processes[*process].locations.len()).map(LocationId::new);
            Some(vec![
                all.filter(|it| (it == location) == truth).map(|it| (*process, it)).collect(),
            ])
        }
        Expr::Unary(UnaryOp::Not, inner, _) => of_test(inner, !truth, network),
        Expr::And(parts) | Expr::Or(parts) => {
            let each = parts.iter().map(|part| of_test(part, truth, network));
            let each = each.collect::<Option<Vec<_>>>()?;
            if matches!(test, Expr::And(_)) == truth || each.len() == 1 {
                return Some(each.concat());
            }
            let is_plain = each.iter().all(|clauses| clauses.len() == 1);
            is_plain.then(|| vec![each.into_iter().flatten().flatten().collect()])
        }
        _ => None,
    }
}
