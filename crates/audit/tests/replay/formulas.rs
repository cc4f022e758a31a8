//! Counterexamples to `ltl`.

use crate::build::*;

/// Whether `formula` is refuted by `v` being 0 and then `values`, with this ending.
fn refutes(values: &[i32], ending: Ending, formula: Ltl) -> bool {
    let mut net = network(1);
    let steps: Vec<_> =
        values.iter().map(|&value| ("1", net.cycle(vec![], vec![set_v(value)]))).collect();
    match outcome(&net, &ltl(formula), &Trace { ending, ..lasso(&net, 0, &steps) }) {
        Ok(_) => true,
        Err(Flaw::Unsettled) => false,
        Err(flaw) => panic!("{flaw}"),
    }
}

/// On the word 0, 1, 2, 1, 2, …
fn holds(formula: Ltl) -> bool {
    !refutes(&[1, 2, 1], Ending::Loop(1), formula)
}

fn is(value: i32) -> Ltl {
    Ltl::Atom(v_is(value))
}

fn not(f: Ltl) -> Ltl {
    Ltl::Not(f.into())
}

fn next(f: Ltl) -> Ltl {
    Ltl::Next(f.into())
}

fn often(f: Ltl) -> Ltl {
    Ltl::Always(Ltl::Eventually(f.into()).into())
}

#[test]
fn the_start_of_the_loop_follows_its_end() {
    assert!(holds(next(next(next(is(1))))));
    assert!(holds(next(next(next(next(is(2)))))));
    assert!(!holds(next(next(next(is(0))))));
}

#[test]
fn only_the_loop_recurs() {
    assert_eq!([0, 1, 2, 3].map(|n| holds(often(is(n)))), [false, true, true, false]);
}

#[test]
fn until_needs_its_goal_and_weak_until_does_not() {
    assert!(holds(Ltl::Until([not(is(3)), is(2)].into())));
    assert!(!holds(Ltl::Until([not(is(3)), is(3)].into())));
    assert!(holds(Ltl::WeakUntil([not(is(3)), is(3)].into())));
    assert!(!holds(Ltl::WeakUntil([is(0), is(2)].into())));
}

#[test]
fn release_includes_the_releasing_state() {
    assert!(holds(Ltl::Release([is(1), not(is(2))].into())));
    assert!(!holds(Ltl::Release([is(2), not(is(2))].into())));
    assert!(holds(Ltl::Release([is(3), not(is(3))].into())));
}

#[test]
fn connectives_read_one_position() {
    let truths =
        |a, b| [Ltl::And, Ltl::Or, Ltl::Equivalent].map(|op| holds(op([is(a), is(b)].into())));
    assert_eq!(truths(0, 0), [true, true, true]);
    assert_eq!(truths(0, 1), [false, true, false]);
    assert_eq!(truths(1, 2), [false, false, true]);
}

#[test]
fn a_path_that_idles_repeats_its_last_state() {
    assert!(refutes(&[1, 2], Ending::Idle, often(is(1))));
    assert!(!refutes(&[1, 2], Ending::Idle, often(is(2))));
    assert!(!refutes(&[], Ending::Idle, next(is(0))));
}

#[test]
fn an_invalid_atom_refutes_nothing() {
    let net = network(1);
    let end = outcome(&net, &ltl(Ltl::Atom(invalid())), &ending(&net, Ending::Idle));
    assert!(matches!(end, Err(Flaw::Fault(_))));
}
