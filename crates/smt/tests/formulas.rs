//! Z3 as a solver of formulas, and how they are shown.

use std::time::Duration;

use tockwise_ir::Relation::{Equal, Greater, GreaterOrEqual, Less};
use tockwise_ir::{
    Affine, Formula, FreeVariable, Interval, LinearSolver, Relation, Solution, Sort, Span, Time,
};
use tockwise_smt::Z3;

fn compare(factors: &[i128], constant: i128, relation: Relation) -> Formula {
    let add = |sum: Affine, (index, &factor): (usize, &i128)| {
        sum.plus(&Affine::variable(index).times(factor.into())?)
    };
    let term = factors.iter().enumerate().try_fold(Affine::integer(constant), add);
    Formula::compare(term.unwrap(), relation)
}

fn satisfy(sort: Sort, formula: &Formula) -> Solution {
    Z3.satisfy(&[sort], formula, Duration::MAX)
}

#[test]
fn a_variable_keeps_to_its_sort() {
    let half = compare(&[2], 1, Equal);
    assert_eq!(satisfy(Sort::Real, &half), Solution::Found(vec![Time::new(-1, 2)]));
    assert_eq!(satisfy(Sort::Int(None), &half), Solution::Impossible);
    let neither = Formula::any([compare(&[1], 0, Equal), compare(&[1], -1, Equal)]).negated();
    assert_eq!(satisfy(Sort::Bool, &neither), Solution::Impossible);
    let names = ["a", "b", "c"].map(String::from).into();
    for sort in [Sort::Named(names), Sort::Int(Some(Interval { low: 0, high: 2 }))] {
        assert_eq!(satisfy(sort, &neither), Solution::Found(vec![2.into()]));
    }
}

#[test]
fn one_question_leaves_nothing_behind_for_the_next() {
    assert_eq!(satisfy(Sort::Real, &Formula::FALSE), Solution::Impossible);
    Z3.satisfy(&[Sort::Real], &compare(&[1], 0, Less), Duration::ZERO);
    assert_eq!(satisfy(Sort::Real, &compare(&[1], -3, Equal)), Solution::Found(vec![3.into()]));
}

#[test]
fn a_formula_is_shown_without_negative_factors() {
    let variable =
        |name: &str| FreeVariable { name: name.into(), sort: Sort::Real, span: Span::default() };
    let both = Formula::all([compare(&[1], 0, GreaterOrEqual), compare(&[-1, 1], 0, Greater)]);
    let formula = Formula::any([both, compare(&[2], -1, Equal), compare(&[1, -3], 2, Less)]);
    let shown = formula.display(&["a", "b"].map(variable)).to_string();
    assert_eq!(shown, "a >= 0 && a < b || 2*a == 1 || a < 3*b - 2");
}

#[test]
fn arithmetic_reports_an_overflow() {
    assert_eq!(Affine::integer(i128::MAX).plus(&Affine::integer(1)), None);
    assert_eq!(Affine::integer(-i128::MAX).minus(&Affine::integer(1)), None);
}
