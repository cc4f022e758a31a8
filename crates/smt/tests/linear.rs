//! Z3 as a solver of linear constraints.

use std::time::Duration;

use tockwise_ir::Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
use tockwise_ir::{Linear, LinearSolver, Relation, Solution, Time};
use tockwise_smt::Z3;

fn linear(terms: &[(i64, usize)], relation: Relation, bound: i64) -> Linear {
    Linear { terms: terms.to_vec(), relation, bound }
}

fn solve(variables: usize, constraints: &[Linear]) -> Solution {
    Z3.solve(variables, constraints, Duration::MAX)
}

fn is_met(constraint: &Linear, values: &[Time]) -> bool {
    let terms = constraint.terms.iter();
    let sum: Time = terms.map(|&(factor, n)| values[n] * i128::from(factor)).sum();
    let order = sum.cmp(&Time::from(i128::from(constraint.bound)));
    match constraint.relation {
        Less => order.is_lt(),
        LessOrEqual => order.is_le(),
        Equal => order.is_eq(),
        GreaterOrEqual => order.is_ge(),
        Greater => order.is_gt(),
    }
}

#[test]
fn strictness_decides() {
    let between = |low, high| solve(1, &[linear(&[(1, 0)], low, 3), linear(&[(1, 0)], high, 3)]);
    assert_eq!(between(GreaterOrEqual, LessOrEqual), Solution::Found(vec![3.into()]));
    assert_eq!(between(Greater, LessOrEqual), Solution::Impossible);
    assert_eq!(between(GreaterOrEqual, Less), Solution::Impossible);
}

#[test]
fn a_variable_may_come_twice_or_never() {
    let Solution::Found(values) = solve(2, &[linear(&[(5, 1), (-2, 1)], Equal, -7)]) else {
        panic!("it has a solution");
    };
    assert_eq!(values[1..], [Time::new(-7, 3)]);
}

#[test]
fn an_empty_sum_is_zero() {
    assert_eq!(solve(0, &[linear(&[], Less, 1)]), Solution::Found(vec![]));
    assert_eq!(solve(0, &[linear(&[], Less, 0)]), Solution::Impossible);
}

#[test]
fn whole_numbers_are_preferred() {
    let constraints = [
        linear(&[(2, 0)], GreaterOrEqual, 1),
        linear(&[(2, 1), (-2, 0)], GreaterOrEqual, 1),
        linear(&[(1, 1)], Less, 3),
    ];
    assert_eq!(solve(2, &constraints), Solution::Found(vec![1.into(), 2.into()]));
}

#[test]
fn values_are_exact_up_to_128_bits_and_unknown_beyond() {
    let powers = [
        linear(&[(1, 0)], Equal, i64::MIN),
        linear(&[(i64::MAX, 0), (-3, 1)], Equal, 0),
        linear(&[(i64::MAX, 1), (-1, 2)], Equal, 0),
    ];
    let (least, most) = (i128::from(i64::MIN), i128::from(i64::MAX));
    let exact = vec![least.into(), Time::new(least * most, 3)];
    assert_eq!(solve(2, &powers[..2]), Solution::Found(exact));
    let beyond = solve(3, &powers);
    assert!(matches!(&beyond, Solution::Unknown(why) if why.contains("128 bits")), "{beyond:?}");
}

/// Constraints that a hidden point meets, some of them tightly.
fn solvable(rng: &mut fastrand::Rng, variables: usize, count: usize, width: usize) -> Vec<Linear> {
    let point: Vec<Time> = (0..variables).map(|_| Time::new(rng.i128(-9..9), 2)).collect();
    let candidates = std::iter::repeat_with(|| {
        let terms: Vec<_> = (0..width).map(|_| (rng.i64(-4..5), rng.usize(..variables))).collect();
        let relation = rng.choice([Less, LessOrEqual, Equal, GreaterOrEqual, Greater]);
        linear(&terms, relation.unwrap(), rng.i64(-9..9))
    });
    candidates.filter(|it| is_met(it, &point)).take(count).collect()
}

#[test]
fn solvable_systems_are_solved_on_any_thread() {
    let check = |seed| {
        let constraints = solvable(&mut fastrand::Rng::with_seed(seed), 4, 12, 3);
        match solve(4, &constraints) {
            Solution::Found(values) => assert!(constraints.iter().all(|it| is_met(it, &values))),
            other => panic!("seed {seed}: {other:?}"),
        }
    };
    std::thread::scope(|scope| {
        for seeds in [0..20, 20..40] {
            scope.spawn(move || seeds.for_each(check));
        }
    });
}

#[test]
fn a_hard_system_with_no_time_is_unknown() {
    let constraints = solvable(&mut fastrand::Rng::with_seed(0), 200, 600, 30);
    let solution = Z3.solve(200, &constraints, Duration::ZERO);
    assert_eq!(solve(0, &[]), Solution::Found(vec![]), "the next call is unaffected");
    assert!(matches!(&solution, Solution::Unknown(why) if why.contains("gave up")), "{solution:?}");
}
